# shellcheck shell=bash
# The pinned Python tools. Source it after system.sh.

# Makes sure that the virtual environment $1 holds the requirements in the file $2.
require_python_tools() {
  local venv=$1 requirements=$2
  # The copy is made last, so an interrupted install is repeated. A moved environment no longer runs.
  if cmp -s "$requirements" "$venv/requirements.txt" && "$venv/bin/pip" --version >/dev/null 2>&1; then
    return
  fi
  python3 -c 'import ensurepip, venv' 2>/dev/null || install_packages python3-venv
  say "installing the tools of $requirements in $venv"
  python3 -m venv --clear "$venv" >&2
  "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$requirements" >&2
  cp "$requirements" "$venv/requirements.txt"
}
