# shellcheck shell=bash disable=SC2034 # The variables are for the scripts that source this.
# Sourced by the other scripts, from the repository's root: checks the tools, installs what is missing,
# and builds. It keeps to BSD's tools and to bash 3.2, which macOS ships. There, `set -u` refuses to expand an empty array.

# What Tauri and the C parts of git2 and SQLite compile against, and the programs that Muster runs.
BUILD_PACKAGES=(build-essential pkg-config libwebkit2gtk-4.1-dev git bubblewrap)
# What drives the real window with no screen.
WINDOW_PACKAGES=(webkit2gtk-driver xvfb xauth dbus xdotool openbox dunst)
VIRTUAL_DISPLAY=(xvfb-run --auto-servernum --server-args "-screen 0 1600x1000x24" dbus-run-session --)

say() { printf '\n== %s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n hint: %s\n' "$1" "$2" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

on_a_mac() { [[ $OSTYPE == darwin* ]]; }

# require PROGRAM MAJOR.MINOR HINT
require() {
  has "$1" || fail "$1 is not installed" "$3"
  local found major minor
  found=$("$1" --version)
  [[ $found =~ ([0-9]+)\.([0-9]+) ]] || fail "can't read a version in: $found" "$3"
  major=${BASH_REMATCH[1]} minor=${BASH_REMATCH[2]}
  if ((major < ${2%.*} || (major == ${2%.*} && minor < ${2#*.}))); then
    fail "Muster needs $1 $2 or later, and this is $major.$minor" "$3"
  fi
}

# Installs those of the named Debian packages that are missing, or a Mac's equivalents. Other systems are left to their
# owners.
install_packages() {
  if on_a_mac; then
    install_with_brew "$@"
  elif has apt-get; then
    install_with_apt "$@"
  fi
}

install_with_brew() {
  local package missing=()
  for package in $(printf '%s\n' "$@" | sort -u); do
    # The other packages come with macOS or with Xcode's command line tools, or are only for Linux.
    case $package in
      git | git-lfs | git-crypt | gh) has "$package" || missing+=("$package") ;;
      python3-venv) has python3 || missing+=(python) ;;
    esac
  done
  ((${#missing[@]})) || return 0
  has brew || fail "packages are missing, and there is no Homebrew" \
    "Install it from https://brew.sh, or install these in another way: ${missing[*]}"
  say "Installing ${missing[*]}"
  brew install "${missing[@]}" >&2
}

install_with_apt() {
  local package missing=() as_root=(env)
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    has sudo || fail "packages are missing, and there is no sudo" "As root: apt-get install ${missing[*]}"
    as_root=(sudo env)
  fi
  local apt=("${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if [[ " ${missing[*]} " == *" openssh-server "* ]]; then
    # The tests start servers of their own. The package would also open this machine to logins.
    say "Keeping the system's SSH service off, with /etc/ssh/sshd_not_to_be_run"
    "${as_root[@]}" sh -c 'mkdir -p /etc/ssh && touch /etc/ssh/sshd_not_to_be_run'
  fi
  say "Installing ${missing[*]}"
  # One unreachable source fails the update, though the others may have all that is needed.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
}

oldest_rust() { sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml; }

# prepare_system [PACKAGE...]
prepare_system() {
  local get_node="Install a current Node.js from https://nodejs.org"
  local get_git="Install a newer one: https://git-scm.com/downloads."
  if on_a_mac; then
    # First, since Homebrew needs these tools too, and without them `git` and `python3` only offer to install them.
    xcode-select -p >/dev/null 2>&1 || fail "there is no C compiler" "Run \`xcode-select --install\`."
    get_node+=", or run \`brew install node\`"
    get_git="Run \`brew install git\`."
  fi
  require cargo "$(oldest_rust)" "Install Rust from https://rustup.rs, or run \`rustup update\`."
  require node 20.19 "$get_node."
  # Vite runs on neither 21 nor an early 22.
  [[ $(node --version) == v20.* ]] || require node 22.12 "$get_node."
  has npm || fail "npm is not installed" "Install Node.js from https://nodejs.org, which includes it."
  install_packages "${BUILD_PACKAGES[@]}" "$@"
  if ! on_a_mac && ! pkg-config --exists webkit2gtk-4.1 2>/dev/null; then
    fail "WebKitGTK 4.1's headers are missing" "See https://tauri.app/start/prerequisites for your system."
  fi
  require git 2.38 "$get_git"
}

# install_node_packages FOLDER [NPM_OPTION...]. Does nothing unless the lockfile has changed.
install_node_packages() {
  local folder=$1 installed=$1/node_modules/.installed-lock.json
  shift
  cmp -s "$folder/package-lock.json" "$installed" && return
  say "Installing the packages of $folder/"
  (cd "$folder" && npm ci --no-audit --no-fund "$@" >&2)
  cp "$folder/package-lock.json" "$installed"
}

# install_python_packages VENV REQUIREMENTS. Does nothing unless the requirements have changed.
install_python_packages() {
  local venv=$1 wanted=$2
  cmp -s "$wanted" "$venv/requirements.txt" && return
  say "Installing the packages of $wanted"
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$wanted" >&2
  cp "$wanted" "$venv/requirements.txt"
}

# install_conda_packages FOLDER PACKAGE... from conda-forge. Without micromamba, the tests that need them are skipped.
install_conda_packages() {
  local folder=$1
  shift
  has micromamba || return 0
  [[ $(cat "$folder/.installed" 2>/dev/null) == "$*" ]] && return
  say "Installing $*"
  rm -rf "$folder"
  micromamba create --yes --quiet --prefix "$PWD/$folder" --override-channels -c conda-forge "$@" >&2
  echo "$*" >"$folder/.installed"
}

# ui_types [--check]: writes the UI's types from docs/openapi.json, or only checks that they are current.
ui_types() {
  install_node_packages ui/codegen
  (cd ui/codegen && npm run --silent types -- "$@" >&2)
}

# Only when a source has changed: a new ui/dist makes cargo link both binaries again.
build_ui() {
  install_node_packages ui
  local built=ui/dist/index.html
  if [[ ! -e $built || -n $(find ui/src ui/*.json ui/*.html ui/*.ts -newer $built -print -quit) ]]; then
    say "Building the UI"
    (cd ui && npm run --silent build -- --logLevel warn >&2)
  fi
}

# build [CARGO_OPTION...]. With --workspace, as the tests have, dependencies get the same features and build once.
build() {
  build_ui
  cargo build --locked --workspace "$@"
}

# built PROFILE: the folder that holds the binaries.
built() {
  cargo metadata --format-version 1 --no-deps |
    node -p 'JSON.parse(fs.readFileSync(0)).target_directory + "/" + process.argv[1]' "$1"
}
