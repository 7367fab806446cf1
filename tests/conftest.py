import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import tellapart

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=100,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def sh():
    """Run a pipeline, and check its exit status and that it shows no traceback."""

    def run(command, stdin="", status=0):
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=200,
            check=False,
        )
        assert "Traceback" not in done.stderr
        assert "Warning" not in done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def languages():
    return tellapart.load("languages")
