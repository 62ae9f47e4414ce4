# shellcheck shell=sh
# A pod's own process. It lasts as long as a keeper, so that the pod ends even if the engine is killed.

is_kept() {
  set -- /tmp/muster/*/link-*
  [ -e "$1" ]
}
trap exit TERM
seconds=120
until is_kept || [ $((seconds -= 1)) -eq 0 ]; do sleep 1; done
while is_kept; do sleep 1; done
