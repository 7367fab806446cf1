"""Runs the bats files without bats, so that `make test` needs only Python and bash."""

import re
from pathlib import Path

import pytest

TEST = re.compile(r'^@test "([^\n]*)" \{\n(.*?)^\}\n', re.MULTILINE | re.DOTALL)
# The part of bats that these files use. Any failing command fails a test.
BATS = """set -e
run() {
  status=0
  output=$("$@" 2>&1) || status=$?
  IFS=$'\\n' read -r -d '' -a lines <<< "$output" || true
}
"""


def cases():
    for path in sorted(Path(__file__).parent.glob("*.bats")):
        source = path.read_text()
        assert len(TEST.findall(source)) == source.count("@test")
        for name, body in TEST.findall(source):
            yield pytest.param(
                f"{BATS}{TEST.sub('', source)}\nsetup\n{body}", id=f"{path.stem}: {name}"
            )


@pytest.mark.parametrize("script", list(cases()))
def test_pipeline(script, script_runner, tmp_path, monkeypatch):
    monkeypatch.setenv("BATS_TEST_DIRNAME", str(Path(__file__).parent))
    monkeypatch.setenv("BATS_TEST_TMPDIR", str(tmp_path))
    result = script_runner.run(["bash", "-c", script])
    assert result.success, result.stderr
