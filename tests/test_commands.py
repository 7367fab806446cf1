"""What every command has, and the examples in the help and the docs."""

import os
import pty
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tellapart
from helpers import ROOT, SAMPLES
from tellapart_tools import shell

COMMANDS = [
    "featurize",
    "train-tree",
    "train-ada",
    "train-markov",
    "predict",
    "evaluate",
    "show-model",
    "tellapart",
]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_ends_in_an_example_that_runs_and_its_options_are_documented(sh, command):
    text = sh(f"{command} --help").stdout
    sh(text.rpartition("Example:\n")[2].strip() or "false")
    assert sh(f"{command} --version").stdout == f"tellapart {tellapart.__version__}\n"
    manual = (ROOT / "docs/commands.md").read_text()
    assert [option for option in re.findall(r"--[a-z-]+", text) if option not in manual] == []


@pytest.mark.parametrize(
    ("command", "words", "expected"),
    [
        ("predict", "predict --min-c", "--min-confidence"),
        ("tellapart", "tellapart sh", "show-model"),
    ],
)
def test_completion(sh, command, words, expected):
    variables = f"_{command.upper()}_COMPLETE=complete_bash COMP_WORDS='{words}' COMP_CWORD=1"
    assert sh(f"{variables} {command}").stdout.split() == [expected]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def numberless(text):
    """Decimals may differ in their last places between machines."""
    return re.sub(r"\d+\.\d+(?:e-\d+)?", lambda number: f"{float(number[0]):.1f}", text)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "(?:console|python)")],
    ids=lambda page: page.name,
)
def test_the_examples_in_the_docs_give_the_output_shown(sh, page):
    shutil.copytree(SAMPLES, "samples")
    for block in blocks(page, "console"):
        for command, shown in re.findall(
            r"^\$ ((?:.*\\\n)*.*)\n((?:[^$].*\n|\n)*)", block, re.MULTILINE
        ):
            assert numberless(sh(command).stdout) == numberless(shown)
    Path("example.py").write_text("".join(blocks(page, "python")))
    sh(f"{sys.executable} example.py")


def test_links_in_the_docs_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(
    ("call", "module", "extra"),
    [
        ("evaluate --report r.html", "matplotlib", "report"),
        ("predict --cluster local --output-dir o x", "distributed", "cluster"),
    ],
)
def test_a_missing_extra_names_the_install_command(sh, call, module, extra):
    command, options = call.split(" ", 1)
    code = (
        f"import sys; sys.modules['{module}'] = None; from tellapart_tools.{command} import main; "
        "main()"
    )
    assert (
        f'pip install ".[{extra}]"'
        in sh(f'{sys.executable} -c "{code}" {options}', status=2).stderr
    )


def test_the_progress_bar_shows_on_a_terminal_only():
    code = (
        f"from {shell.__name__} import Console; console = Console(); console._bar_from = 0; "
        "console.progress(0.5)"
    )
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stderr == b""
    )
    screen, terminal = pty.openpty()
    subprocess.run([sys.executable, "-c", code], stderr=terminal, check=True)
    assert b"#---------------]  50%" in os.read(screen, 100)
