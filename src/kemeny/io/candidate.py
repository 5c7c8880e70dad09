"""What the layouts go by, and the candidate readings that they propose."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from itertools import islice
from typing import Any

import numpy as np

from kemeny.io import surveys
from kemeny.io.entries import distinct_names, first_mentions
from kemeny.io.hints import HIGH, LOW, Ambiguity, Hint
from kemeny.io.reading import Reading
from kemeny.io.table import Column, Columns, DataTable, select
from kemeny.options import Keywords, Layout
from kemeny.profile import Profile
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import name_key
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted, listing


class Strength(IntEnum):
    """How strong the evidence for a reading is. Only the strongest candidates are considered."""

    POSSIBLE = 0  # The table has this shape, but only the user can say that it means this.
    LIKELY = 1  # The cells fit, as other data's might.
    EVIDENT = 2  # The cells fit, as only rankings do.
    DECLARED = 3  # The headings say so too, or the user does.
    UNIQUE = 4  # The cells fit as in no other layout, such as a column for each row.


class Evidence:
    """A table and the user's options: all that the layouts have to choose a reading by.

    ``selected`` are the columns that the user says hold the rankings, ``chosen`` those of them
    without another role, and ``free`` the columns that nobody has given a role.
    """

    def __init__(self, table: DataTable, options: Keywords, weights: Any = None) -> None:
        self.table, self.options, self.layout = table, options, options["layout"]
        self.names = table.select(options["names"], "names")
        self.index = Columns(table.columns[:1] if table.labelled and not self.names else [])
        self.counts_in_header = options["items_in_rows"] and options["counts"] == "header"
        self.counts = None if self.counts_in_header else table.one(options["counts"], "counts")
        self.weights = table.one(weights, "judge_weights")
        # A column that is set aside by its number is known by that number afterwards.
        found = {c: given for given in options["aside"] if (c := table.one(given)) is not None}
        self.aside = {c: c.name if name_key(c.name) == name_key(s) else s for c, s in found.items()}
        self.per = table.one(options.get("per"), "per")
        taken = {*self.names, *self.index, self.weights, self.counts, *self.aside}
        self.free = table.used - taken - surveys.bookkeeping(table)
        self.selected = table.select(options["columns"], "columns")
        chosen = self.selected - taken
        self.chosen = chosen - chosen.where(surveys.is_display_order) or chosen
        if options["columns"] is not None and not self.chosen:
            raise KemenyError(f"{spell('columns')} leaves no column to rank.")
        directed = options["best"] or options["scale"] or options["lower_is_better"] is not None
        self.scored = self.layout == "scores" or (bool(directed) and self.layout != "ranks")

    def contents(self) -> str:
        """What was seen, for a refusal: "9 rows, with numbers under ..., with text under ..."."""
        columns = self.selected or self.table.used
        kinds = {"numbers": columns.having("numeric"), "text": columns.having("worded")}
        under = "".join(f", with {kind} under {own}" for kind, own in kinds.items() if own)
        return counted(len(self.table.rows), "row") + under


class Candidate(ABC):
    """One way to read a table: a layout, and its columns in the order that gives each its role.

    ``best`` is set for scores, and ``names`` are the columns that name the rows. No column with a
    heading of the kinds in ``bearing`` is set aside unasked, nor any of the ``strays``.
    """

    layout: Layout
    role = ""
    bearing: Sequence[str] = ()
    strays: Sequence[Column] = ()

    def __init__(self, evidence: Evidence, columns: Iterable[Column]) -> None:
        self.evidence, self.columns = evidence, Columns(columns)
        self.table, self.options, self.counts = evidence.table, evidence.options, evidence.counts
        self.others, self.selected = evidence.free - self.columns, bool(evidence.selected)
        self.best = (self.options["best"] or "high") if evidence.scored else None
        rest = self.table.used - {*self.columns, evidence.weights, evidence.counts}
        labels = (c for c in rest if (c == 0 or c.has("label")) and c.distinct)
        self.names: list[Column] = evidence.names or evidence.index or list(islice(labels, 1))

    @abstractmethod
    def read(self) -> Reading:
        """Read the table in this layout, with no further guessing."""

    def objections(self) -> Iterator[Ambiguity]:
        """Reasons to doubt that the table is meant in this layout."""
        return iter(())

    def odds(self) -> float:
        """The log-odds that this reading is meant: about 5 for a good one, 0 for a poor one."""
        return 4

    def choice(self) -> Hint:
        """The options that choose this reading over its rivals."""
        asked = self.columns[0].question
        return self.columns.hint(f"the question is {listing([asked]) if asked else self.columns}")

    def roles(self) -> dict[Column, str]:
        """The role of each column that holds rankings."""
        return dict.fromkeys(self.columns, self.role)

    def ranks(self) -> tuple[Array, int | None] | None:
        """The numbers that are read as ranks, as judges × items, and the largest to expect."""
        return None

    def cell(self, judge: int, item: int) -> str:
        """Where in the file a judge's rank for an item stands, for a message."""
        return self.table.cell(judge, self.columns[item])

    def as_scores(self) -> list[Hint]:
        """Hints for reading the numbers as scores, if they turn out to be no ranks."""
        return [HIGH, LOW]

    def kept(self) -> dict[Column, str]:
        """The columns that are set aside, each with a distinct name to keep it under."""
        aside, used = self.evidence.aside, {*self.columns, self.evidence.weights, self.counts}
        rest = [c for c in self.table.used - (used - set(aside)) if c.codes.any()]
        return dict(zip(rest, distinct_names([aside.get(c, c.heading) for c in rest]), strict=True))

    def about_rows(self, table: DataTable) -> dict[str, Any]:
        """The weights, counts, labels and other columns of the table's rows, for `Profile`."""
        weights = self.evidence.weights
        return {
            "weights": None if weights is None else table.amounts(weights),
            "counts": None if self.counts is None else table.amounts(self.counts, whole=True),
            "labels": table.text(*self.names) if self.names else None,
            "columns": {name: table.text(column) for column, name in self.kept().items()},
        }

    def from_entries(self, rows: Array, cells: Array, levels: Array, items: list[str]) -> Profile:
        """A profile in which the table's row ``rows[k]`` puts ``cells[k]`` at ``levels[k]``."""
        table = self.table
        kept = first_mentions(
            rows, cells, items, self.options, lambda at: f"row {table.rows[rows[at]]}"
        )
        entries = rows[kept], cells[kept], levels[kept]
        profile = Profile._from_entries(*entries, items, len(table.rows), **self.about_rows(table))
        return replace(profile, origins=table.rows[profile.origins - 1])

    def signs(
        self, labels: Sequence[object], where: str, given: Any = None
    ) -> tuple[Array, list[str], str]:
        """A factor of ±1 for each judge, by which lower values become the better ones.

        Also returns the judges whose low scores are best, and the direction in words.
        ``where`` is the numbers' place, for those words. ``given`` overrides ``lower_is_better``.
        """
        signs, given = np.ones(len(labels), np.float32), given or self.options["lower_is_better"]
        if self.best is None:
            return signs, [], f"ranks {where}, 1 is best"
        if given is None:
            lower = list(map(str, labels[:1000])) if self.best == "low" else []
            return signs if lower else -signs, lower, f"scores {where}, {self.best}er is better"
        found = select(given, [[str(label)] for label in labels], "lower_is_better", "judge")
        signs[found], lower = -1, [str(labels[at]) for at in found]
        return -signs, lower, f"scores {where}, higher is better but lower for {listing(lower, 4)}"

    def kind(self, *texts: str) -> str:
        """The profile's kind: scores, ballots or rankings. ``texts`` are the headings to go by."""
        if self.best and not self.columns[-1].has("rank"):
            return "scores"
        marked = re.search(r"(?i)(under|over)[ _-]?vote", " ".join(self.columns.cells))
        chosen = [re.search(r"(?i)(?<![a-z])(choice|pref(erence)?)(?![a-z])", s) for s in texts]
        cast = marked or self.table.used.having("cast vote") or (chosen and all(chosen))
        return "ballots" if cast else "rankings"


# A layout proposes a candidate, or the question that only the user can answer.
Proposal = tuple[Strength, Candidate | Ambiguity]
