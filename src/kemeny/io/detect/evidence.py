"""What the recognisers go by, and what they find."""

import re
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

from kemeny.io import headings
from kemeny.io.columns import span_text
from kemeny.io.detect.surveys import bookkeeping, is_display_order
from kemeny.io.hints import Hints, Layout, as_list
from kemeny.io.judge_options import weights_by_name
from kemeny.io.plan import Plan, Remedy, Unsettled
from kemeny.io.table import Table
from kemeny.utils.errors import KemenyError, KemenyWarning
from kemeny.utils.names import name_key
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing


class Strength(IntEnum):
    """How much speaks for a reading. Only the strongest claims count."""

    POSSIBLE = 0  # The table has this shape, but only the user can say that it means this.
    LIKELY = 1  # The cells fit, as other data's might.
    EVIDENT = 2  # The cells fit, as only rankings do.
    DECLARED = 3  # The headings say so too, or the user does.


@dataclass(frozen=True)
class Claim:
    """One way to read a table.

    Attributes
    ----------
    remedy
        The options that choose it over other claims.
    settle
        Makes its plan, or raises `Unsettled` if it cannot account for the whole table.
    """

    strength: Strength
    remedy: Remedy
    settle: Callable[[], Plan]


def refusal(cause: str, *remedies: Remedy) -> Callable[[], Plan]:
    """The ``settle`` of a claim that only the user can settle."""

    def settle() -> Plan:
        raise Unsettled(cause, *remedies)

    return settle


class Evidence:
    """A table, with the parts of its plan that the user has filled in.

    Attributes
    ----------
    chosen
        The columns that the user says hold the rankings.
    free
        The columns that nobody has given a role.
    wary
        Whether this is the trial of a remedy, which must leave no doubt.
    """

    def __init__(self, table: Table, hints: Hints, *, labelled: bool, wary: bool) -> None:
        self.table, self.hints, self.wary = table, hints, wary
        self.names = table.select(hints["names"], "names")
        self.index = [0] if labelled and not self.names else []
        self.counts_in_header = hints["items_in_rows"] and hints["counts"] == "header"
        self.counts = None if self.counts_in_header else table.one(hints["counts"], "counts")
        self.weights = None
        weights: Any = hints["judge_weights"]
        if weights is not None and not weights_by_name(weights, table):
            self.weights = table.one(weights, "judge_weights")
        # A column that is set aside by its number is known by that number afterwards.
        self.aside = {
            at: table.names[at] if name_key(table.names[at]) == name_key(given) else given
            for given in as_list(hints["aside"])
            if (at := table.one(given, "")) is not None
        }
        taken = {*self.names, *self.index, self.weights, self.counts, *self.aside}
        self.free = sorted(set(table.used) - taken - bookkeeping(table))
        self.selected = table.select(hints["columns"], "columns")
        chosen = [at for at in self.selected if at not in taken]
        self.chosen = [at for at in chosen if not is_display_order(table, at)] or chosen
        if hints["columns"] is not None and not self.selected:
            raise KemenyError(f"{spell('columns')} leaves no column to rank.")

    @cached_property
    def scored(self) -> bool:
        """Whether the user says that the numbers are scores."""
        directed = self.hints["best"] or self.hints["lower_is_better"] is not None
        return self.hints["layout"] == "scores" or (bool(directed) and not self.stated("ranks"))

    def stated(self, *layouts: Layout) -> bool:
        """Whether the user named one of these layouts."""
        return self.hints["layout"] in layouts

    def allows(self, *layouts: Layout) -> bool:
        """Whether the user named one of these layouts, or none."""
        return self.hints["layout"] is None or self.stated(*layouts)

    def words(self, column: int) -> str:
        """A column's heading, as plain words."""
        return headings.words(self.table.names[column])

    def headed(self, column: int, pattern: re.Pattern[str]) -> bool:
        """Whether a column has such a heading, and is no choice of a survey question."""
        return not self.table.questions[column] and bool(pattern.fullmatch(self.words(column)))

    def numeric(self, column: int) -> bool:
        """Whether a column holds more numbers than words."""
        return bool(self.table.census[0][column] > self.table.census[1][column])

    def worded(self, column: int) -> bool:
        """Whether a column holds words, and no more numbers than words."""
        return bool(self.table.census[1][column]) and not self.numeric(column)

    def others(self, columns: Iterable[int]) -> list[int]:
        """The free columns that a plan of these columns would set aside."""
        used = set(columns)
        return [at for at in self.free if at not in used]

    def looks_like_weights(self, column: int) -> bool:
        """Whether a column of numbers is headed like weights or counts."""
        if not self.headed(column, headings.WEIGHT) or self.table.census[1][column]:
            return False
        # N beside M is a letter, and Wk beside a date is a week.
        rivals = {"n": {"m"}, "wk": {"date", "day", "season", "winner"}}.get(self.words(column))
        return self.numeric(column) and not (rivals and rivals & {*map(name_key, self.table.names)})

    def suspect(self, cause: str, *remedies: Remedy) -> None:
        """A doubt too slight to overrule the user: it warns, but no hint may leave it open."""
        if self.wary:
            raise Unsettled(cause, *remedies)
        advice = f" If {remedies[0].meaning}, pass {spell(**remedies[0].options)}."
        warnings.warn(cause[0].upper() + cause[1:] + advice, KemenyWarning, stacklevel=2)

    def unaccounted(self, column: int, why: str, without: Remedy) -> Unsettled:
        """The refusal for a column of numbers that the remedy ``without`` would leave out."""
        typed = self.table.typed([column])
        return Unsettled(
            f"{self.table.called(column)} {why}.",
            Remedy("it counts the judges", counts=typed),
            Remedy("it weighs the judges", judge_weights=typed),
            Remedy("it has no bearing on the ranking", **without.options),
        )

    def require_no_weights(self, columns: Iterable[int], without: Remedy) -> None:
        """Refuse to set aside a column that may weigh or count the rows."""
        for at in [] if self.selected else self.others(columns):
            values = self.table.vocabulary.value
            if self.looks_like_weights(at) and (values[self.table.codes[:, at]] != 1).any():
                raise self.unaccounted(at, "may weigh or count the rows", without)

    def question(self, columns: list[int]) -> Remedy:
        """The remedy that chooses these columns among several ranking questions."""
        asked = self.table.questions[columns[0]]
        about = listing([asked]) if asked else listing(map(self.table.heading, columns), 4)
        return choosing(columns, f"the question is {about}")

    def plan(self, layout: Layout, columns: list[int], **parts: Any) -> Plan:
        """A plan with the user's parts, and with the rows named by a column that can name them."""
        given: dict[str, Any] = {
            "weights": self.weights,
            "counts": self.counts,
            "aside": self.aside,
        }
        if "names" not in parts:
            used = {*columns, self.weights, self.counts, parts.get("counts")}
            rest = (at for at in self.table.used if at not in used)
            labels = (at for at in rest if at == 0 or self.headed(at, headings.LABEL))
            found = next(([at] for at in labels if self.table.distinct(at)), [])
            parts["names"] = self.names or self.index or found
        return Plan(layout, columns, **given | parts)


def choosing(columns: list[int], meaning: str = "", **options: Any) -> Remedy:
    """The remedy that names a run of columns."""
    return Remedy(meaning, **options, columns=span_text(columns))
