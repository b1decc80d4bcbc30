# shellcheck shell=bash
# Messages and system packages, for the other scripts to source. It must work in macOS's bash 3.2.

# Standard output is left to what a script runs.
say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

fail() {
  say "$@"
  exit 1
}

has_command() { command -v "$1" >/dev/null 2>&1; }

require_swift() {
  has_command swift || fail "Swift 6.1 or later is needed: see https://www.swift.org/install"
}

# Installs the Debian packages named.
install_packages() {
  has_command apt-get ||
    fail "missing, and there is no apt-get: install the equivalent of $* with your package manager"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if [ "$(id -u)" -ne 0 ]; then
    has_command sudo || fail "missing, and there is no sudo: as root, run apt-get install $*"
    apt=(sudo "${apt[@]}")
  fi
  say "installing $* with apt-get"
  # One unreachable repository fails the update, though the others may have what is needed.
  "${apt[@]}" update >&2 </dev/null || say "apt-get update failed; trying the install anyway"
  "${apt[@]}" install -y --no-install-recommends "$@" >&2 </dev/null || fail "could not install $*"
}

# Asks a compiler, so that headers outside /usr/include count too.
has_header() {
  local compiler
  for compiler in clang cc; do
    if has_command "$compiler"; then
      "$compiler" -E -x c - <<<"#include <$1>" >/dev/null 2>&1
      return
    fi
  done
  [ -f "/usr/include/$1" ]
}

# Makes sure of everything that building the package needs.
require_build_tools() {
  require_swift
  local missing=()
  has_header zlib.h || missing+=(zlib1g-dev)
  has_header sqlite3.h || missing+=(libsqlite3-dev)
  [ "${#missing[@]}" -eq 0 ] || install_packages "${missing[@]}"
}
