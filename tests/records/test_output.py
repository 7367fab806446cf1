import gzip
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("command", ["featurize", "predict", "train-markov", "evaluate"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_the_old_file(command, number):
    Path("out").write_text("good")
    # A shell that starts the tests in the background would have Ctrl-C ignored.
    hear = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(
        [command, "-o", "out"], stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=hear
    ) as process:
        process.stdin.write(b'{"text":"half","label":"a","prediction":"a"}\n')
        process.stdin.flush()
        wait_for(lambda: len(os.listdir()) == 2)
        process.send_signal(number)
        assert (process.wait(), process.stderr.read()) == (-number, b"")
    assert Path("out").read_text() == "good"
    assert number == signal.SIGKILL or os.listdir() == ["out"]


def test_a_full_disk_leaves_the_old_file(sh):
    Path("out").write_text("good")
    done = sh("ulimit -f 1; featurize -o out", "some text\n" * 5000, status=2)
    assert "out: cannot write" in done.stderr
    assert (Path("out").read_text(), os.listdir()) == ("good", ["out"])


@pytest.mark.parametrize("command", ["featurize -o /dev/full", "featurize | predict > /dev/full"])
def test_a_failed_write_is_an_error(sh, command):
    assert "No space left" in sh(command, "text\n", status=2).stderr


def test_output_keeps_links_and_permissions_and_compresses_by_name(sh):
    Path("real.gz").touch(0o600)
    Path("link.gz").symlink_to("real.gz")
    sh("featurize -o link.gz", "text\n")
    assert gzip.decompress(Path("real.gz").read_bytes()) == b'{"text":"text"}\n'
    assert Path("real.gz").stat().st_mode & 0o777 == 0o600


def test_a_command_never_replaces_its_input(sh):
    Path("mine.txt").write_text("text\n")
    sh("featurize mine.txt -o ./mine.txt", status=2)
    assert Path("mine.txt").read_text() == "text\n"
