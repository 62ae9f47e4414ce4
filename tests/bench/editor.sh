# An ACP agent that answers a prompt by adding a line to the file `$1`. Given `$2`, it notes its folder in ~/working and
# goes on until it is ended: it says a line every `$2` seconds, and edits again after every tenth.
answer() {
  id=${line#*'"id":'}
  printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "${id%%[,\}]*}" "$1"
}
say() {
  echo '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"Some words, about as many as a model says between two edits. "}}}}'
}
edit() {
  read -r word </proc/sys/kernel/random/uuid
  echo "// $word" >>"$1"
}
work() {
  pwd >>~/working
  while edit "$1"; do
    for _ in 0 1 2 3 4 5 6 7 8 9; do say && sleep "$2" || exit; done
  done
}
while read -r line; do
  case $line in
    *'"initialize"'*) answer '{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}' ;;
    *'"session/new"'*) answer '{"sessionId":"s"}' ;;
    *'"session/load"'*) answer '{}' ;;
    *'"session/prompt"'*)
      [ -z "$2" ] || work "$@"
      edit "$1" && say && answer '{"stopReason":"end_turn"}'
      ;;
  esac
done
