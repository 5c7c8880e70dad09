"""`read`: tell what a source is, plan how to read it, read it, and doubt the result."""

import os
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from kemeny.io import directions, doubts, foreign, judge_options, remedies, sources, workbooks
from kemeny.io.cells import BRACKETED
from kemeny.io.detect import detect
from kemeny.io.detect.evidence import Evidence
from kemeny.io.detect.headers import find_table
from kemeny.io.detect.text import Reader, recognise
from kemeny.io.grid import Grid
from kemeny.io.hints import Hints, completed, missing_markers, require_no_table_options
from kemeny.io.plan import Remedy, Unsettled
from kemeny.io.readers import carry_out, marked
from kemeny.io.reading import Reading
from kemeny.io.sources import located
from kemeny.io.vocabulary import Vocabulary
from kemeny.io.weighting import load_judge_weights
from kemeny.options import READING, takes
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError, KemenyWarning
from kemeny.utils.limits import MAX_ITEMS
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

_OTHER_COLUMNS = 200


@takes(READING)
def read(source: Any, **hints: Any) -> Profile:
    """Read rankings from a file or a Python object.

    A source is read only if the evidence leaves one way to read it. Otherwise it is refused, with
    each set of keywords that would settle it and what they would give.

    Parameters
    ----------
    source
        A path, ``"-"`` for standard input, a pandas or Polars frame, a directed networkx graph,
        or a profile of pref_voting or preflibtools.

    Returns
    -------
    Profile
        The rankings. Its ``reading`` says how the source was understood, and echoes one judge.

    Raises
    ------
    KemenyError
        If the source cannot be read, is beyond the limits, or could mean more than one thing.

    Examples
    --------
    >>> import pandas as pd
    >>> games = pd.DataFrame({"left": ["a", "b"], "right": ["b", "c"], "winner": ["right", "tie"]})
    >>> read(games)
    <Profile: 2 judges × 3 items>
    """
    return inspect(source, completed(hints)).described()


def inspect(source: Any, hints: Hints) -> Reading:
    """The profile of a source, with the whole account of how it was read."""
    if (reading := foreign.recognise(source)) is not None:
        require_no_table_options(hints, reading.how, reading.layout)
        return _weighted(reading, hints, None)
    if hasattr(source, "columns"):
        with located("The frame"):
            return Source(sources.frame(source)).read(hints)
    if not isinstance(source, str | os.PathLike):
        raise KemenyError("read takes a path or a data frame. For arrays, use Profile.from_ranks.")
    with located("Standard input" if source == "-" else str(source)):
        return Source(sources.load(source), Path(source).suffix.lower()).read(hints)


class Source:
    """A file's bytes, or a frame's cells. It is parsed once, however many options are tried."""

    def __init__(self, content: bytes | Grid, suffix: str = "") -> None:
        self._content, self._suffix = content, suffix
        self._grids: dict[tuple[Any, ...], tuple[Grid, Vocabulary, list[str]]] = {}

    def read(self, hints: Hints) -> Reading:
        """Its reading, or an error with the remedies that work."""
        try:
            return self.attempt(hints)
        except Unsettled as refusal:
            message = remedies.explained(
                refusal, hints, lambda tried: self.attempt(tried, wary=True)
            )
            raise KemenyError(message) from None

    def attempt(self, hints: Hints, *, wary: bool = False) -> Reading:
        """One try. Doubts stop it, unless the user stated the layout and we are not ``wary``."""
        # A cell like 1e999 is refused by its place, once it is known to be ranked.
        with np.errstate(invalid="ignore", over="ignore"):
            reading = self._reading(hints, wary)
        if refusal := doubts.header_is_data(reading):
            raise refusal
        stated = bool(hints["layout"] or hints["best"]) or hints["columns"] is not None
        for doubt in doubts.doubts(reading):
            if wary:
                raise doubt
            if not stated:
                overrule = f"(To read it as it is, pass {spell(layout=reading.layout)}.)"
                raise Unsettled(f"{doubt} {overrule}", *doubt.remedies)
            warnings.warn(str(doubt)[0].upper() + str(doubt)[1:], KemenyWarning, stacklevel=2)
        if wary and reading.profile.wins is None and reading.profile.levels.max() < 2:
            raise Unsettled("no judge puts any item ahead of another.")
        if not wary:
            directions.warn_of_opposite_judges(reading)
        return reading

    def _reading(self, hints: Hints, wary: bool) -> Reading:
        # Only these options bear on what the cells are.
        key = (str(hints["sheet"]), hints["delimiter"], hints["drop_brackets"])
        if key not in self._grids:
            content, notes = self._parse(hints)
            if not isinstance(content, Grid):
                return _weighted(content(hints), hints, None)
            if hints["drop_brackets"]:
                content = content.rewritten(partial(BRACKETED.sub, ""))
            self._grids[key] = content, Vocabulary.of(content.texts), notes
        grid, vocabulary, notes = self._grids[key]
        _require_width(grid, vocabulary, hints)
        if marked.is_marked(grid):
            reading, column = marked.read_marked(grid, vocabulary, hints), None
        else:
            table = find_table(
                grid,
                vocabulary.without(missing_markers(hints)),
                header=hints["header"],
                matrix=hints["layout"] == "pairwise",
            )
            evidence = Evidence(table, hints, labelled=grid.labelled, wary=wary)
            reading, column = carry_out(detect(evidence), table, hints), evidence.weights
        return _weighted(replace(reading, notes=reading.notes + notes), hints, column)

    def _parse(self, hints: Hints) -> tuple[Reader | Grid, list[str]]:
        """The content decides what a file is; its suffix only settles doubts."""
        if isinstance(self._content, Grid):
            return self._content, []
        if workbooks.is_workbook(self._content):
            grid, sheet = workbooks.workbook(self._content, hints["sheet"])
            return grid, [f"sheet {listing([sheet])}"]
        text = sources.decode(self._content)
        if hints["sheet"] is None:
            return recognise(text, self._suffix, hints), []
        if not sources.has_markdown(text):
            raise KemenyError(f"{spell('sheet')} is for workbooks, and this is a text file.")
        return sources.markdown(text, hints["sheet"]), [f"table {hints['sheet']}"]


def _require_width(grid: Grid, vocabulary: Vocabulary, hints: Hints) -> None:
    """Refuse a table too wide for a row to be a judge, before any time is spent on its cells."""
    width = int(grid.codes[:100].any(axis=0).sum())
    if (
        width > MAX_ITEMS + _OTHER_COLUMNS
        and not hints["items_in_rows"]
        and hints["columns"] is None
    ):
        cause = f"{width:,} columns are more than the limit of {MAX_ITEMS:,} items."
        # A trial takes seconds, and is of use only if the cells name few enough items.
        named = 0 < vocabulary.word[np.unique(grid.codes[1:100])].sum() <= MAX_ITEMS
        raise Unsettled(
            cause, *[Remedy("each column is a judge", items_in_rows=True)] * bool(named)
        )


def _weighted(reading: Reading, hints: Hints, column: int | None) -> Reading:
    """The reading with the judge weights that were given by name, and not by this ``column``."""
    given: Any = hints["judge_weights"]
    if given is None or column is not None:
        return reading
    if not judge_options.weights_by_name(given, None):
        raise KemenyError(
            f"{spell(judge_weights=given)} is no file, and this source has no columns."
        )
    if judge_options.is_file(given):
        given = load_judge_weights(given, reading.profile.judge_names())
    return judge_options.weighted(reading, given)
