"""The table of loaders. A file's content decides what it is, and its ending only settles doubts."""

import re
from collections.abc import Callable
from typing import NamedTuple

from kemeny.io.formats import (
    ballots,
    games,
    graphs,
    latex,
    lists,
    marked,
    records,
    runs,
    stacked,
    tables,
)
from kemeny.io.grid import Grid, delimited
from kemeny.io.reading import Reading
from kemeny.options import Keywords
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell


class Format(NamedTuple):
    """A kind of text: a test of its first lines, and a loader that must account for every line."""

    recognise: Callable[[str], object]
    load: Callable[[str, Keywords], Grid | Reading]
    suffixes: tuple[str, ...] = ()


# Workbooks and Parquet, by their first bytes.
CONTAINERS = {
    b"PK\x03\x04": tables.workbook,
    b"\xd0\xcf\x11\xe0": tables.workbook,
    b"PAR1": tables.parquet,
}
_PAGES = (
    Format(tables.HTML.match, tables.html, (".html", ".htm")),
    Format(tables.has_markdown, tables.markdown),
    Format(records.is_json, records.json_value, (".json",)),
    Format(latex.START.match, latex.table, (".tex",)),
)
# The first that fits is taken.
_FORMATS = (
    _PAGES[0],
    Format(runs.TREC.match, runs.trec, (".run", ".trec")),
    Format(runs.LETOR.match, runs.letor),
    Format(graphs.DIMACS.match, graphs.dimacs),
    Format(lists.are_sushi_orders, lists.sushi),
    Format(ballots.PREFLIB.search, ballots.preflib, (".soc", ".soi", ".toc", ".toi", ".cat")),
    Format(ballots.BLT.match, ballots.blt, (".blt",)),
    Format(ballots.TALLIED.match, ballots.tallied),
    Format(ballots.ABIF.search, ballots.abif, (".abif",)),
    Format(ballots.CONDORCET.search, ballots.condorcet, (".cvotes",)),
    Format(ballots.BLT_CSV.match, ballots.blt_csv),
    Format(records.JSON_LINES.match, records.json_lines, (".jsonl", ".ndjson")),
    _PAGES[2],
    Format(games.PGN.match, games.pgn, (".pgn",)),
    Format(tables.ARFF.search, tables.arff),
    Format(ballots.PABULIB.match, ballots.pabulib, (".pb",)),
    Format(lists.BRACKETS.match, lists.brackets),
    Format(graphs.LOLIB.match, graphs.lolib),
    Format(graphs.are_arcs, graphs.arcs, (".edges", ".edgelist", ".arcs")),
    _PAGES[1],
    _PAGES[3],
    Format(lists.are_numbered, lists.numbered),
    Format(games.is_football, games.football),
    Format(stacked.are_stacked, stacked.stacked),
    Format(lists.are_lines, lists.lines),
)
_END = 20_000


def load_text(text: str, suffix: str, options: Keywords) -> Grid | Reading:
    """The reading of a text in a known format, or else its cells."""
    # Text that is pasted from a chat or a README brings its fence along.
    if text.startswith("```") and (fenced := re.fullmatch(r"(?s)```\w*\r?\n(.*\n)```\s*", text)):
        text = "\n" + fenced[1]
    if "\n" not in text:
        text = text.replace("\r", "\n")
    if (delimiter := options["delimiter"]) is not None:
        return delimited(text, {"tab": "\t", "space": " "}.get(delimiter, delimiter))
    if text.startswith(f"{marked.MARK},"):
        return delimited(text, ",")
    if options["sheet"] is not None:
        for page in (page for page in _PAGES if page.recognise(text)):
            return page.load(text, options)
        raise KemenyError(
            f"{spell('sheet')} is for workbooks, pages and JSON, and this is a text file."
        )
    # Whole lines from both ends, since some formats are known by their last lines.
    ends = text
    if len(text) > 2 * _END:
        ends = text[: text.rfind("\n", 0, _END) % _END] + text[text.find("\n", -_END) :][:_END]
    # Options for tables overrule the formats that a table may pass for.
    tabular = options["columns"] is not None
    scored = tabular or options["best"] or options["layout"] not in (None, "pairwise")
    overruled: dict[object, object] = {
        lists.lines: tabular,
        stacked.stacked: tabular or options["layout"] not in (None, "orders"),
        games.football: tabular,
        graphs.arcs: scored,
    }
    for recognise, load, suffixes in _FORMATS:
        fits = suffix in suffixes or recognise(text if load is tables.markdown else ends)
        if fits and not overruled.get(load):
            return load(text, options)
    return delimited(text)
