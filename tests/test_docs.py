"""Run the examples of the docs. In their output, "..." stands for any text."""

import doctest
import io
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from tests.oracle import ROOT

PAGES = sorted(page for folder in (".", "models", "docs") for page in (ROOT / folder).glob("*.md"))
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def in_a_shell(command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command,
        shell=True,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PATH": path, "PYTHONUTF8": "1"},
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def as_a_script(script, *arguments):
    """What a Python script prints, if it is run in this process."""
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(io.StringIO()) as out:
        patch.setattr(sys, "argv", [script, *arguments])
        patch.syspath_prepend(Path(script).parent.resolve())
        runpy.run_path(script, run_name="__main__")
    return out.getvalue()


def run_commands(block, cli):
    """With ``cli``, plain calls of kemeny or of a script run here, which saves their imports."""
    for command, shown in re.findall(r"^\$ (?:uv run )?(.*)\n((?:[^$].*\n|\n)*)", block, re.M):
        plain = re.fullmatch(r"""(kemeny|python) ([\w ./=,-]|"[^"$`\\]*")*""", command)
        if cli and plain:
            program, *arguments = shlex.split(command)
            out = cli(*arguments).out if program == "kemeny" else as_a_script(*arguments)
        else:
            out = in_a_shell(command)
        pattern = ".*".join(re.escape(part) for part in re.split(r"(?m)^\.\.\.\n|\.\.\.", shown))
        assert re.fullmatch(pattern, out, re.DOTALL), f"{command}\n{out}"


@each_page
def test_examples(page, tmp_path, monkeypatch, cli):
    for folder in ("instances", "models"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    examples = []
    for kind, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if kind == "console":
            run_commands(block, None if page.name == "README.md" else cli)
        elif module := re.match(r"# (\w+\.py)\n", block):
            Path(module[1]).write_text(block)
        elif kind == "python":
            assert block.startswith(">>> ")
            examples.append(block)
    test = doctest.DocTestParser().get_doctest("\n".join(examples), {}, page.name, str(page), 0)
    assert not doctest.DocTestRunner().run(test).failed


@each_page
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        assert (page.parent / target).exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text("utf-8"))
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
