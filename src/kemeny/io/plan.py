"""What detection hands to the readers: a plan, or else a refusal with the ways out of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from kemeny.io.hints import Best, Layout
from kemeny.utils.errors import KemenyError

Outcome = Literal["winner", "number", "scores", "draw flag", "first wins", "cross-table"]


@dataclass(frozen=True)
class Plan:
    """How to read a table. Columns are indexed from 0.

    Attributes
    ----------
    columns
        Where the rankings are, in the order that the layout gives a meaning: positions best
        first; judge, item and value; the two sides and then their outcome.
    best
        Which numbers are best; None for ranks and names.
    lower_is_better
        Judges' columns whose scores run the other way.
    names, weights, counts
        The columns that name the rows, weigh them and count them.
    repeated
        How many judges gave each of the lists down the columns, if the header says.
    aside
        The columns that the user set aside, each with the name to keep it under.
    separator
        What parts the names, where one cell holds a whole order.
    outcome
        How a row of two names says who won. Pairwise input without one is a matrix.
    partners
        The second column of each side, where a side is a pair or its name has two parts.
    """

    layout: Layout
    columns: list[int]
    items_in_rows: bool = False
    best: Best | None = None
    lower_is_better: list[int] = field(default_factory=list)
    names: list[int] = field(default_factory=list)
    weights: int | None = None
    counts: int | None = None
    repeated: list[int] | None = None
    aside: Mapping[int, str] = field(default_factory=dict)
    separator: str = ""
    outcome: Outcome | None = None
    partners: list[int] = field(default_factory=list)

    def roles(self) -> dict[int, str]:
        """The role of each column that has one."""
        if self.layout == "long":
            ranked = [
                *["judge"] * (len(self.columns) - 2),
                "item",
                "score" if self.best else "rank",
            ]
        elif self.outcome in ("first wins", "draw flag"):
            ranked = ["winner", "loser", "draw"]
        elif self.outcome == "scores":
            ranked = ["side", "side", *["score" if self.layout == "matches" else "wins"] * 2]
        elif self.outcome == "cross-table":
            ranked = ["opponent"] * len(self.columns)
        elif self.outcome:
            ranked = ["side", "side", "outcome"]
        elif self.items_in_rows:
            ranked = ["judge"] * len(self.columns)
        else:
            role = "order" if self.separator else "position" if self.layout == "orders" else "item"
            ranked = [role] * len(self.columns)
        square = self.layout == "pairwise" or self.outcome == "cross-table"
        named = "item name" if self.items_in_rows or square else "judge name"
        roles = dict.fromkeys(self.names, named) | dict(zip(self.columns, ranked, strict=False))
        roles |= dict.fromkeys(self.partners, "side")
        amounts = ((self.weights, "weight"), (self.counts, "count"))
        return roles | {at: role for at, role in amounts if at is not None}


class Remedy:
    """Options that might settle a source, and what a user would mean by them."""

    def __init__(self, meaning: str, **options: Any) -> None:
        self.meaning, self.options = meaning, options

    def then(self, other: "Remedy") -> "Remedy":
        """This remedy and another."""
        further = "" if other.meaning in self.meaning else other.meaning
        meaning = ", and ".join(filter(None, (self.meaning, further)))
        return Remedy(meaning, **self.options | other.options)


class Unsettled(KemenyError):
    """A refusal that options might lift. Its remedies are tried before they are shown."""

    def __init__(self, cause: str, *remedies: Remedy) -> None:
        super().__init__(cause)
        self.remedies = remedies
