"""`read`: load a source, choose how to read it, read it, and validate the result."""

import os
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import numpy as np

from kemeny.io import formats, layouts, sources, validation
from kemeny.io.candidate import Candidate, Evidence
from kemeny.io.cells import BRACKETED, Vocabulary
from kemeny.io.formats import lists, marked, tables
from kemeny.io.formats.foreign import recognise
from kemeny.io.grid import Grid
from kemeny.io.header import find_table
from kemeny.io.hints import ITEMS_IN_ROWS, AmbiguousInput, explain
from kemeny.io.reading import Reading
from kemeny.io.weighting import weighted, weights_by_name
from kemeny.options import READING, Best, Keywords, Layout, takes, with_defaults
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError, KemenyWarning, require_choice
from kemeny.utils.limits import MAX_ITEMS
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

_FOR_TABLES = (
    "columns",
    "best",
    "lower_is_better",
    "items_in_rows",
    "names",
    "counts",
    "drop_brackets",
)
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
            "`kemeny solve`, or in Python kemeny.solve_many(kemeny.io.read_each(...))."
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
    options = completed(options)
    options["aside"] += [] if per is None else [str(per)]
    with sources.located(_name(source)):
        opened = Source(source)
        if per is not None and (parts := opened.boards(options)):
            return parts
        reading = opened.read(options)
        profile = reading.described()
        if (name := reading.per if per is None else str(per)) is None:
            return {"": profile}
        columns = {key.casefold(): cells for key, cells in profile.columns.items()}
        if name.casefold() not in columns:
            raise KemenyError(f"no column {listing([name])} has one value for each judge.")
        return dict(_split(profile, columns[name.casefold()]))


def _split(profile: Profile, values: Any) -> Iterator[tuple[str, Profile]]:
    """The profile of the rows with each value, and of the items that they rank."""
    groups: dict[str, list[int]] = {}
    for row, value in enumerate(values.tolist()):
        groups.setdefault(str(value), []).append(row)
    order = np.concatenate(list(groups.values()))
    whole = profile.take(order)
    (rows, items, levels), start = whole.entries, 0
    ends = np.append(0, whole.lengths.cumsum()).tolist()
    for value, members in groups.items():
        own = slice(start, start + len(members))
        cells = slice(ends[own.start], ends[own.stop])
        ranked, places = np.unique(items[cells], return_inverse=True)
        table = np.zeros((len(members), len(ranked)), levels.dtype)
        table[rows[cells] - start, places] = levels[cells]
        about = {name: getattr(whole, name)[own] for name in ("counts", "weights", "origins")}
        yield (
            value,
            replace(
                whole,
                items=tuple(profile.items[item] for item in ranked.tolist()),
                stored_levels=table,
                labels=None if whole.labels is None else whole.labels[own],
                columns={name: column[own] for name, column in whole.columns.items()},
                reading=profile.reading if len(groups) == 1 else "",
                **about,
            ),
        )
        start = own.stop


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
    """Every option for reading, as given or else its default, if they can go together."""
    options = dict(with_defaults(READING, given))
    for name, choices in _CHOICES.items():
        if options[name] is not None:
            require_choice(f"value for {name}", options[name], choices)
    layout, best = options["layout"], options["best"]
    if best and (layout in ("orders", "pairwise") or (layout, best) == ("ranks", "high")):
        raise KemenyError(f"{spell('best')} is for scores; it does not go with {layout}.")
    if options["lower_is_better"] is not None and (
        best == "low" or layout not in (None, "scores", "long")
    ):
        raise KemenyError(
            f"{spell('lower_is_better')} names the exceptions among scores where higher is "
            f"better; it does not go with {spell(best=best) if best == 'low' else layout}."
        )
    for name in ("aside", "missing"):
        values = [] if options[name] is None else options[name]
        options[name] = (
            [str(values)] if isinstance(values, str | int | float) else list(map(str, values))
        )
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
        self.content, self.suffix, self.encoding = source, suffix, "utf-8"
        self.grids: dict[str, tuple[Grid, Vocabulary]] = {}

    def read(self, options: Keywords) -> Reading:
        """Its reading, or an error with the options that would give one."""
        try:
            reading = self.attempt(options)
        except AmbiguousInput as refusal:
            message = explain(refusal, options, lambda tried: self.attempt(completed(tried), True))
            raise KemenyError(message + self._encoding_note(options, message, "\n")) from None
        if note := self._encoding_note(options, "".join(reading.profile.items)):
            warnings.warn(note, KemenyWarning, stacklevel=2)
        return reading

    def _encoding_note(self, options: Keywords, names: str, before: str = "") -> str:
        if (
            options["encoding"]
            or self.encoding.lower().startswith("utf")
            or names.replace("×", "").isascii()
        ):
            return ""
        taken = f"The text is not Unicode, and was read as {self.encoding}."
        return f"{before}{taken} If names look wrong, pass its {spell('encoding')}, such as cp1250."

    def attempt(self, options: Keywords, strict: bool = False) -> Reading:
        """One try. In ``strict`` mode, what would only be a warning stops it."""
        # A cell like 1e999 is refused by its place, once it is known to be ranked.
        with np.errstate(invalid="ignore", over="ignore"):
            found, weights = self._load(options), options["judge_weights"]
            if isinstance(found, Candidate):
                validation.check_table(found, strict)
                weights = weights if found.evidence.weights is None else None
                found = layouts.read(found)
        if weights is not None:
            found = weighted(found, weights)
        validation.check_profile(found, options, strict)
        return found

    def boards(self, options: Keywords) -> dict[str, Profile]:
        """Where rows are items, the leaderboard for each value of the last column set aside."""
        if not options["items_in_rows"] and options["lower_is_better"] is None:
            return {}
        found = self._load(options)
        if not isinstance(found, Candidate) or found.role not in ("judge", "list"):
            return {}
        values, parts = found.table.text(list(found.evidence.aside)[-1]), {}
        if found.best:  # Ranks start again in each part, and are checked there.
            validation.check_table(found, strict=False)
        for value in dict.fromkeys(values):
            with sources.located(listing([value])):
                part = Evidence(
                    found.table.part(values == value), options, bool(found.evidence.index), None
                )
                reading = layouts.read(layouts.choose(part))
                weights = options["judge_weights"]
                parts[value] = (
                    reading if weights is None else weighted(reading, weights)
                ).described()
        return parts

    def _load(self, options: Keywords) -> Candidate | Reading:
        """The reading of a source that is no table, or else the best candidate for its table."""
        key = str(
            [
                options[name]
                for name in ("sheet", "delimiter", "drop_brackets", "layout")[
                    : 3 + (self.suffix == ".json")
                ]
            ]
        )
        if key not in self.grids:
            if isinstance(found := self._parse(options), Reading):
                for name in _FOR_TABLES:
                    if options[name] not in (None, False) and not (
                        name == "best" and found.takes_best
                    ):
                        raise KemenyError(f"{spell(name)} is for tables, and this is {found.how}.")
                if options["layout"] not in (None, found.layout):
                    raise KemenyError(
                        f"this is {found.how}, so {spell(layout=options['layout'])} does not apply."
                    )
                return found
            if found.texts[1:2] != [marked.MARK]:
                found = tables.without_markup(found)
            if options["drop_brackets"]:
                found = found.rewritten(partial(BRACKETED.sub, ""))
            self.grids[key] = found, Vocabulary.of(found.texts)
        grid, vocabulary = self.grids[key]
        if grid.texts[1:2] == [marked.MARK]:
            if options["counts"] is not None:
                raise KemenyError(f"this file has its own counts, under {marked.MARK}.")
            return marked.read(grid, vocabulary, options)
        width = int(grid.codes[:100].any(axis=0).sum())
        if width > MAX_ITEMS + 200 and not options["items_in_rows"] and options["columns"] is None:
            # A trial takes seconds, and is of use only if the cells name few enough items.
            named = 0 < vocabulary.word[np.unique(grid.codes[1:100])].sum() <= MAX_ITEMS
            cause = f"{width:,} columns are more than the limit of {MAX_ITEMS:,} items."
            raise AmbiguousInput(cause, ITEMS_IN_ROWS if named else None)
        matrix, weights = options["layout"] == "pairwise", options["judge_weights"]
        table = find_table(
            grid, vocabulary.without(options["missing"]), header=options["header"], matrix=matrix
        )
        column = None if weights_by_name(weights, table) else weights
        return layouts.choose(Evidence(table, options, grid.labelled, column))

    def _parse(self, options: Keywords) -> Grid | Reading:
        content = self.content
        if isinstance(content, bytes):
            for signature, load in formats.CONTAINERS.items():
                if content.startswith(signature):
                    return load(content, options)
            text, self.encoding = sources.text_and_encoding(content, options["encoding"])
            return formats.load_text(text, self.suffix, options)
        if hasattr(content, "columns"):
            return Grid.from_frame(content)
        if (
            isinstance(content, list | tuple)
            and content
            and all(isinstance(p, str | os.PathLike) for p in content)
        ):
            files = []
            for path in content:
                with sources.located(str(path)):
                    files.append(
                        (str(path), sources.decode(sources.load(path), options["encoding"]))
                    )
            return lists.trec_runs(files, options)
        if (reading := recognise(content)) is None:
            raise KemenyError(
                "read takes a path or a data frame. For arrays, use Profile.from_ranks."
            )
        return reading
