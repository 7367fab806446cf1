import os
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest
from distributed import LocalCluster

from helpers import SAMPLES, as_lines

COMMENTS = (SAMPLES / "comments.txt").read_text().splitlines()


def make_shards(count, rows):
    Path("in").mkdir()
    for shard in range(count):
        Path(f"in/{shard}.jsonl").write_text(
            as_lines({"text": f"{text} {shard}"} for text in COMMENTS) * rows
        )


def outputs(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def test_a_second_run_redoes_only_what_changed(sh):
    make_shards(3, 1)

    def redone(options=""):
        before = {path.name: path.stat().st_ino for path in Path("out").glob("*.jsonl")}
        sh(f"predict --output-dir out {options} in")
        return sorted(
            path.stem
            for path in Path("out").glob("*.jsonl")
            if path.stat().st_ino != before.get(path.name)
        )

    assert (redone(), redone()) == (["0", "1", "2"], [])
    assert outputs("out")["1.jsonl"].decode() == sh("predict in/1.jsonl").stdout
    Path("in/1.jsonl").write_text('{"text":"new"}\n')
    Path("out/2.jsonl").write_text("spoilt")
    assert redone() == ["1", "2"]
    assert (redone("--top 2"), redone("--top 2 -m origins")) == (["0", "1", "2"],) * 2


def test_a_bad_shard_fails_alone_and_inputs_are_safe(sh):
    make_shards(2, 1)
    Path("in/0.jsonl").write_text('{"text":"a"}\noops\n')
    assert "0.jsonl, line 2" in sh("predict --output-dir out in", status=2).stderr
    assert list(outputs("out")) == ["1.jsonl"]
    assert "also reads" in sh("predict --output-dir in in", status=2).stderr


def test_a_local_cluster_listens_on_loopback_only(sh):
    make_shards(3, 50)
    hosts = set()
    with subprocess.Popen(
        ["predict", "--cluster", "local", "--output-dir", "far", "in"], stderr=subprocess.PIPE
    ) as process:
        while process.poll() is None:
            try:
                own = psutil.Process(process.pid)
                sockets = [
                    one for member in [own, *own.children(True)] for one in member.net_connections()
                ]
            except psutil.Error:
                continue
            hosts |= {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN}
            time.sleep(0.05)
        assert (process.returncode, process.stderr.read()) == (0, b"")
    sh("predict --output-dir near in")
    assert (hosts, outputs("far")) == ({"127.0.0.1"}, outputs("near"))


@pytest.mark.filterwarnings("ignore")
def test_a_worker_killed_midway_loses_nothing(sh):
    make_shards(4, 8000)
    addresses = dict.fromkeys(("dashboard_address", "worker_dashboard_address"), "127.0.0.1:0")
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **addresses) as cluster:
        process = subprocess.Popen(
            ["predict", "--cluster", cluster.scheduler_address, "--output-dir", "far", "in"]
        )
        workers = [psutil.Process(worker.pid) for worker in cluster.workers.values()]
        writing = []
        while not writing:
            assert process.poll() is None
            writing = [
                worker
                for worker in workers
                if any(file.path.endswith(".tmp") for file in worker.open_files())
            ]
        os.kill(writing[0].pid, signal.SIGKILL)
        assert process.wait(120) == 0
    sh("predict --output-dir near in")
    assert outputs("far") == outputs("near")
