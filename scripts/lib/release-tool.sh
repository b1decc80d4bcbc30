# shellcheck shell=bash
# The program behind check-compatibility, api-diff and release. Source it with $root set.

# shellcheck source=scripts/lib/system.sh
source "${root:?}/scripts/lib/system.sh"

release_tool=(--package-path "$root/scripts/ReleaseTool" --scratch-path "$root/.build/release-tool")

# Builds the tool, and becomes it. The directory stays the caller's, for relative paths.
run_release_tool() {
  require_build_tools
  has_command git || install_packages git
  local log
  log=$(swift build "${release_tool[@]}" --product release-tool 2>&1) || fail "the release tool does not build: $log"
  exec "$root/.build/release-tool/debug/release-tool" "$root" "$@"
}
