import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from helpers import as_lines

ATTACK = "<script>document.title='run'</script>"


def write_report(sh, count):
    labels = [ATTACK, *(f"$x^{number}$" for number in range(count - 1))]
    rows = [
        {
            "label": label,
            "prediction": labels[place - (turn == 0)],
            "confidence": 0.5 + turn / 10,
            "text": f"</td>{ATTACK}",
        }
        for turn in range(4)
        for place, label in enumerate(labels)
    ]
    sh("evaluate --report report.html", as_lines(rows))
    return Path("report.html").resolve()


def test_the_page_needs_no_network_and_holds_no_script(sh):
    page = write_report(sh, 2).read_text()
    assert "<script" not in page
    assert not re.search(r'(?:src|href)="(?!#|data:)', page)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium; CI installs it")
@pytest.mark.parametrize("count", [2, 150])
def test_the_page_in_a_browser(sh, count):
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--user-data-dir=profile",
        "--dump-dom",
    ]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)  # Chromium will not start as root otherwise
    page = subprocess.run(
        ["chromium", *flags, write_report(sh, count).as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
    ).stdout
    assert "<title>tellapart evaluation</title>" in page
    assert (page.count("<svg"), page.count("<script"), page.count("<bdi>")) == (3, 0, count)
    assert "&lt;/td&gt;&lt;script&gt;" in page
