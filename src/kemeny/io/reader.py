"""`read`: load a source, choose how to read it, read it, and validate the result."""

import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any, get_args

import numpy as np

from kemeny.io import formats, layouts, sources, validation
from kemeny.io.candidate import Candidate, Evidence
from kemeny.io.cells import BRACKETED, Vocabulary
from kemeny.io.formats import foreign, marked, records, runs, tables
from kemeny.io.grid import Grid
from kemeny.io.header import find_table
from kemeny.io.hints import ITEMS_IN_ROWS, Ambiguity, Hint, explain
from kemeny.io.reading import Reading
from kemeny.io.table import DataTable
from kemeny.io.weighting import weighted, weights_by_name
from kemeny.options import READING, Best, Keywords, Layout, takes, with_defaults
from kemeny.profile import Profile
from kemeny.ranking import as_groups
from kemeny.utils.errors import KemenyError, KemenyWarning, require_choice
from kemeny.utils.limits import MAX_ITEMS
from kemeny.utils.names import match_names
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

_FOR_TABLES = "columns best lower_is_better items_in_rows names counts scale drop_brackets"
_CELLS_TO_PARSE_AGAIN = 100_000
# In log-odds. A format that is no table says itself how it is to be read.
_ODDS_OF_A_FORMAT = 6
_CHOICES = {
    "layout": get_args(Layout),
    "best": get_args(Best),
    "delimiter": (",", ";", "|", "tab", "space"),
    "repeats": ("error", "first"),
    "duplicates": ("error", "number"),
}


@takes(READING)
def read(source: Any, **options: Any) -> Profile:
    """Read rankings from a file or a Python object.

    A source is read only if the evidence leaves one way to read it. Otherwise it is refused, with
    the likeliest keywords that would settle it and what they would give.

    Parameters
    ----------
    source
        A path, ``"-"`` for standard input, a list of paths of TREC runs, a pandas or Polars frame,
        a directed networkx graph, or a profile of pref_voting or preflibtools.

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
    reading = inspect(source, options)
    queries = set(reading.profile.columns[reading.per]) if reading.per else ()
    if len(queries) > 1 and reading.per not in completed(options)["aside"]:
        raise KemenyError(
            f"These runs answer {len(queries):,} queries, each a problem of its own. Use "
            "`kemeny solve`, or in Python kemeny.solve_many(kemeny.read_each(...))."
        )
    return reading.described()


@takes(READING)
def read_each(source: Any, per: str | int | None = None, **options: Any) -> dict[str, Profile]:
    """Read a profile for each value of a column, from its rows and items alone.

    Parameters
    ----------
    source
        What `read` takes. One layout is chosen for the whole of it.
    per
        The column, by name or number. TREC runs need none, and give a profile for each query.

    Returns
    -------
    dict
        The profiles by value, in order of appearance. With no such column, one under ``""``.

    Raises
    ------
    KemenyError
        If the source cannot be read, or has no such column.
    """
    reading = inspect(source, options | {"per": per})
    profile = reading.described()
    return {"": profile} if reading.per is None else _split(profile, profile.columns[reading.per])


def _split(profile: Profile, values: Any) -> dict[str, Profile]:
    """Split the judges by ``values``, one for each row. A part keeps only the items it ranks."""
    groups: dict[str, list[int]] = {}
    for row, value in enumerate(values.tolist()):
        groups.setdefault(str(value), []).append(row)
    whole, parts, start = profile.take(np.concatenate(list(groups.values()))), {}, 0
    (rows, items, levels), ends = whole.entries, [0, *whole.lengths.cumsum().tolist()]
    for value, members in groups.items():
        own, cells = slice(start, end := start + len(members)), slice(ends[start], ends[end])
        ranked, places = np.unique(items[cells], return_inverse=True)
        table = np.zeros((len(members), len(ranked)), levels.dtype)
        table[rows[cells] - start, places] = levels[cells]
        about = {name: getattr(whole, name)[own] for name in ("counts", "weights", "origins")}
        about["labels"] = None if whole.labels is None else whole.labels[own]
        about["columns"] = {name: column[own] for name, column in whole.columns.items()}
        about["items"] = tuple(whole.items[item] for item in ranked.tolist())
        about["reading"] = profile.reading if len(groups) == 1 else ""
        parts[value], start = replace(whole, stored_levels=table, **about), end
    return parts


def inspect(source: Any, options: Keywords) -> Reading:
    """The profile of a source, with the whole account of how it was read."""
    options = completed(options)
    with sources.located(_name(source)):
        return Source(source).read(options)


def _name(source: Any) -> str:
    if isinstance(source, str | os.PathLike):
        return "Standard input" if source == "-" else str(source)
    return "The frame" if hasattr(source, "columns") else "The input"


def completed(given: Keywords) -> dict[str, Any]:
    """Fill in the defaults of the options for reading, and refuse options that clash."""
    options = dict(with_defaults(READING, given))
    for name, choices in _CHOICES.items():
        if options[name] is not None:
            require_choice(f"value for {name}", options[name], choices)
    layout, best = options["layout"], options["best"]
    if best and (layout in ("orders", "pairwise") or (layout, best) == ("ranks", "high")):
        raise KemenyError(f"{spell('best')} is for scores; it does not go with {layout}.")
    clash = spell(best=best) if best == "low" else layout not in (None, "scores", "long") and layout
    if clash and options["lower_is_better"] is not None:
        cause = f"{spell('lower_is_better')} names the exceptions among scores where high is best"
        raise KemenyError(f"{cause}; it does not go with {clash}.")
    if options["scale"] and (best == "low" or layout not in (None, "scores", "long")):
        clash = spell(best=best) if best == "low" else spell(layout=layout)
        raise KemenyError(
            f"{spell('scale')} gives scores, best first; it does not go with {clash}."
        )
    for name in ("aside", "missing", "scale"):
        values = [] if options[name] is None else options[name]
        options[name] = [*map(str, [values] if isinstance(values, str | int | float) else values)]
    if "per" in given:  # Only some callers can take several problems.
        options["per"] = None if given["per"] is None else str(given["per"])
        options["aside"] = [*dict.fromkeys(filter(None, [*options["aside"], options["per"]]))]
    if len(options["scale"]) == 1:
        options["scale"] = options["scale"][0].split(",")
    # One entry may list several markers.
    parts = (part for entry in options["missing"] for part in (entry, *entry.split(",")))
    return options | {"missing": list(dict.fromkeys(parts))}


class Source:
    """A file's bytes, or a Python object. Its cells are parsed once, whatever options are tried."""

    def __init__(self, source: Any, suffix: str = "") -> None:
        if isinstance(source, list | tuple) and len(source) == 1:
            source = source[0]
        if isinstance(source, str | os.PathLike):
            path = Path(str(source).lower())
            suffix = (path.with_suffix("") if path.suffix in sources.COMPRESSED else path).suffix
            source = sources.load(source)
        self.content, self.suffix, self.text, self.caveat = source, suffix, "", ""
        self.grids: dict[str, tuple[Grid, Vocabulary]] = {}
        cells = len(source) * len(source.columns) if hasattr(source, "columns") else 0
        self.size = 1 + (len(source) // 5 if isinstance(source, bytes) else cells)
        self.tables: dict[str, DataTable] = {}

    def read(self, options: Keywords) -> Reading:
        """Read the source, or raise an error that lists the options with which it can be read."""
        # A cell like 1e999 is refused by its place, once it is known to be ranked.
        with np.errstate(invalid="ignore", over="ignore"):
            try:
                reading = self.attempt(options)
            except Ambiguity as refusal:
                message = explain(refusal, options, self)
                raise KemenyError(f"{message}\n{self.caveat}".strip()) from None
        if self.caveat and not "".join(reading.profile.items).isascii():
            warnings.warn(self.caveat, KemenyWarning, stacklevel=2)
        return reading

    def attempt(self, options: Keywords, strict: bool = False) -> Reading:
        """Read the source once, with no hints. In ``strict`` mode, most warnings are errors."""
        return _checked(self._choose(options), options, strict)

    def trial(self, options: Keywords, least_odds: float) -> Reading | None:
        """Read strictly with these options; None unless the log-odds exceed ``least_odds``."""
        found = self._choose(options := completed(options))
        odds = found.odds() if isinstance(found, Candidate) else _ODDS_OF_A_FORMAT
        return replace(_checked(found, options, True), odds=odds) if odds > least_odds else None

    def guesses(self, options: Keywords) -> list[Hint]:
        """Options for the readings that fit the table's shape, and for other tables in JSON."""
        nested = records.is_json(self.text) and options["sheet"] is None
        found = records.guesses(self.text) if nested else []
        with suppress(KemenyError):
            if isinstance(loaded := self._load(completed(options)), Evidence):
                found += layouts.guesses(loaded)
        return found

    def contents(self, options: Keywords) -> str:
        """The size and the columns of its table, in words; "" if it has none."""
        with suppress(KemenyError):
            if isinstance(loaded := self._load(options), Evidence):
                return loaded.contents()
        return ""

    def _choose(self, options: Keywords) -> Candidate | Reading:
        """The candidate layout of its table; or, if the source is no table, its reading."""
        found = self._load(options)
        return layouts.choose(found) if isinstance(found, Evidence) else found

    def _load(self, options: Keywords) -> Evidence | Reading:
        """Its table, with the roles that the options give; or, if it is no table, its reading."""
        # Only these options bear on what the cells are.
        key = str([options[name] for name in ("sheet", "delimiter", "drop_brackets")])
        # These do too in a text that is a table only because of them, such as JSON lists.
        choices = [options["layout"], options["best"], options["columns"] is not None]
        if key not in self.grids and any(choices) and self.size < _CELLS_TO_PARSE_AGAIN:
            key += str(choices)
        if key not in self.grids:
            if isinstance(found := self._parse(options), Reading):
                return _without_table_options(found, options)
            if options["drop_brackets"]:
                found = found.rewritten(partial(BRACKETED.sub, ""))
            found = found if marked.is_marked(found) else tables.without_markup(found)
            self.grids[key] = found, Vocabulary.of(found.texts)
        grid, vocabulary = self.grids[key]
        if marked.is_marked(grid):
            return marked.read(grid, vocabulary, options)
        width = int(grid.codes[:100].any(axis=0).sum())
        if width > MAX_ITEMS + 200 and not options["items_in_rows"] and options["columns"] is None:
            # A trial takes seconds, and is of use only if the cells name few enough items.
            named = 0 < vocabulary.word[np.unique(grid.codes[1:100])].sum() <= MAX_ITEMS
            cause = f"{width:,} columns are more than the limit of {MAX_ITEMS:,} items."
            raise Ambiguity(cause, ITEMS_IN_ROWS if named else None)
        matrix, weights = options["layout"] == "pairwise", options["judge_weights"]
        key += str([matrix, *(options[name] for name in ("header", "missing", "scale"))])
        if key not in self.tables:
            vocabulary = vocabulary.without(options["missing"]).on_scale(options["scale"])
            self.tables[key] = find_table(grid, vocabulary, options["header"], matrix)
        table = self.tables[key]
        return Evidence(table, options, None if weights_by_name(weights, table) else weights)

    def _parse(self, options: Keywords) -> Grid | Reading:
        content, given = self.content, options["encoding"]
        if isinstance(content, bytes) and content[:4] in formats.CONTAINERS:
            return formats.CONTAINERS[content[:4]](content, options)
        if isinstance(content, bytes):
            self.text, encoding = sources.text_and_encoding(content, given)
            if not given and not encoding.lower().startswith("utf"):
                self.caveat = f"The text is not Unicode, and was read as {encoding}. If names look "
                self.caveat += f"wrong, name its encoding, as in {spell(encoding='cp1250')}."
            return formats.load_text(self.text, self.suffix, options)
        if hasattr(content, "columns"):
            return Grid.from_frame(content)
        if isinstance(content, list | tuple) and all(isinstance(p, str | Path) for p in content):
            return runs.trec_runs({str(p): sources.read_text(p, given) for p in content}, options)
        if (reading := foreign.recognise(content)) is None:
            raise KemenyError("read takes a path or a frame. For arrays, use Profile.from_ranks.")
        return reading


def _checked(found: Candidate | Reading, options: Keywords, strict: bool) -> Reading:
    """The validated reading, with any judge weights that were given by name."""
    weights = options["judge_weights"]
    if isinstance(found, Candidate):
        weights = weights if found.evidence.weights is None else None
        validation.check_table(found, strict)
        found = layouts.read(found)
    validation.check_profile(found, options, strict)
    if (per := options.get("per")) is not None:
        [per] = match_names([per], list(found.profile.columns))
        if per not in found.profile.columns:
            raise KemenyError(f"no column {listing([per])} has one value for each judge.")
        found = replace(found, per=per)
    return found if weights is None else weighted(found, weights)


def _without_table_options(reading: Reading, options: Keywords) -> Reading:
    """Refuse options for tables when the source is no table, since they would be ignored."""
    for name in _FOR_TABLES.split():
        value = (options[name] or None) if name == "scale" else options[name]  # Always a list.
        if value is not None and value is not False and name != reading.takes:
            raise KemenyError(f"{spell(name)} is for tables, and this is {reading.how}.")
    if (layout := options["layout"]) not in (None, reading.layout):
        raise KemenyError(f"this is {reading.how}, so {spell(layout=layout)} does not apply.")
    return reading


def as_profile(data: Any) -> Profile:
    """A profile from any of the things that `solve` takes."""
    if isinstance(data, Profile):
        return data
    if isinstance(data, str | os.PathLike) or hasattr(data, "columns"):
        return read(data)
    if (reading := foreign.recognise(data)) is not None:
        return reading.described()
    if isinstance(data, np.ndarray) and data.dtype.kind in "iuf":
        return Profile.from_ranks(data)
    if not isinstance(data, Iterable):
        raise KemenyError("Expected a Profile, a path, a table of ranks or lists of names.")
    orders = list(data.values() if isinstance(data, Mapping) else data)
    entries = [e for order in orders if isinstance(order, list | tuple | np.ndarray) for e in order]
    if records.are_scored(entries):
        scored = records.from_value(data if isinstance(data, dict) else orders, completed({}))
        assert isinstance(scored, Reading)
        return scored.described()
    if all(e is None or isinstance(e, Real) for e in entries) and as_groups(entries):
        raise KemenyError(
            "Lists of numbers could be ranks or orders of numbered items. Say which, with "
            "Profile.from_ranks(...) or Profile.from_orders(...)."
        )
    return Profile.from_orders(data if isinstance(data, Mapping) else orders)
