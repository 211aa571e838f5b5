#!/usr/bin/env bash
# Install the core from a built wheel and from a git URL, and ask a question outside the checkout.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

check() {
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet "$2"
    "$1/bin/dokhae" ask "훈민정음은 누가 만들었나?" --text "훈민정음은 세종이 만들었다." | grep "^세종 "
    "$1/bin/python" -c "import importlib.util as u; assert not u.find_spec('torch')"
    echo "from $1: the venv takes $(du -sm "$1" | cut -f1) MiB"
}

check git "git+file://$repository"
git/bin/pip wheel --quiet --no-deps --wheel-dir dist "$repository"
check wheel dist/dokhae-*.whl
