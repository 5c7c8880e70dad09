import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from kemeny.printing import Table, render, write_table
from kemeny.utils.text import columns_text

NAMES = [
    "a|b",
    "*x* _y_",
    "<b>&amp;",
    "[l](u)",
    "`c`",
    "a\\|b",
    "007",
    "1e3",
    "~~s~~",
    "$x^2$ 5% #1",
]


def markdown_table(rows):
    return render([Table(rows)], "markdown")


@pytest.fixture
def latex_table(tmp_path):
    def written(rows):
        write_table(tmp_path / "table.tex", rows)
        return (tmp_path / "table.tex").read_text("utf-8")

    return written


def test_markdown_shows_each_name_as_it_is():
    table = render([Table([("item", "rank"), *((name, 1) for name in NAMES)])], "markdown")
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(table)
    cells = [token.children for token in tokens if token.type == "inline"][2::2]
    assert [[(part.type, part.content) for part in cell] for cell in cells] == [
        [("text", name)] for name in NAMES
    ]


def test_numbers_go_right_and_gaps_stay_empty():
    rows = [
        ("item", "share", "ok"),
        ("a\nb", 1 / 3, True),
        ("c", None, False),
        ("d", 1e7 + 0.5, None),
    ]
    lines = [re.sub(" +", "", line) for line in markdown_table(rows).splitlines()]
    assert re.fullmatch(r"\|:-+\|-+:\|:-+\|", lines[1])
    assert lines[2:] == [r"|a\\nb|0.333|yes|", "|c||no|", "|d|10000000.5||"]


@pytest.mark.parametrize("style", ["text", "html", "markdown", "latex"])
def test_a_table_may_have_no_rows(style):
    assert "item" in render([Table([("item", "rank")])], style)


def test_latex_escapes(latex_table):
    table = latex_table([("item",), ("R&D_1 {50%}",), ("[a]--b",), ("\\input x",), ("TNF-α",)])
    for cell in (r"R\&D\_1 \{50\%\}", "{}[a]-{}-b", r"\textbackslash{}input x", r"TNF-$\alpha$"):
        assert cell in table


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(latex_table, tmp_path):
    table = latex_table([("item", "δ"), *((name, 0.5) for name in [*NAMES, "café λΩ–", "}{"])])
    page = rf"\documentclass{{article}}\begin{{document}}{table}\end{{document}}"
    (tmp_path / "page.tex").write_text(page, encoding="utf-8")
    command = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode", "page.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_column_of_numbers_goes_right_with_its_total(latex_table):
    assert r"{lr}" in latex_table([("item", "rank"), ("007", 1), ("held out", "70%")])


def test_a_column_of_long_names_stays_aligned():
    lines = columns_text([("pair", "n"), ("a" * 70, 1), ("b" * 80, 2)], "<>").splitlines()
    assert set(map(len, lines)) == {83}
