#!/usr/bin/env bash
# Installs the committed tree in each way that the README gives, and runs the main job from each.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

main_job() {
  echo 'Waar is het station?' | "$1/featurize" | "$1/predict" | grep '"prediction":"nl"'
  echo 'photosphere' | "$1/featurize" --features en-nl | "$1/predict" -m origins | grep '"prediction":"greek"'
}

python -m venv tools
tools/bin/pip install --quiet pipx uv
tools/bin/pip wheel --quiet --no-deps --wheel-dir dist "$checkout"
wheel=$(echo "$PWD"/dist/tellapart-*.whl)
bytes=$(wc -c < "$wheel")
echo "wheel: $bytes bytes"
[ "$bytes" -lt 40000000 ]

PIPX_HOME=$PWD/pipx PIPX_BIN_DIR=$PWD/by-pipx PIPX_MAN_DIR=$PWD/man \
  tools/bin/pipx install --quiet "$wheel" 2> /dev/null
main_job by-pipx

UV_TOOL_DIR=$PWD/uv UV_TOOL_BIN_DIR=$PWD/by-uv \
  tools/bin/uv tool install --quiet --python tools/bin/python "$wheel"
main_job by-uv

python -m venv by-git
by-git/bin/pip install --quiet "git+file://$checkout"
main_job by-git/bin
