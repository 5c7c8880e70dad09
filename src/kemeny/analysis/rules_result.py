"""The rankings of several rules side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kemeny.printing import Written
from kemeny.ranking import Ranking
from kemeny.result import Result
from kemeny.utils.text import columns_text, counted, listing, number, percent


@dataclass(frozen=True)
class Rule:
    """What one rule makes of the judges.

    Attributes
    ----------
    name, method
        What the rule is called, and the method of `kemeny.solve` that gives its ranking.
    ranking, distance
        Its ranking from all the judges, and the Kemeny distance of that.
    held_out
        ``followed`` on judges who were left out of the fit; None if none could be.
    """

    name: str
    method: str
    ranking: Ranking
    distance: float
    held_out: float | None

    @property
    def ranks(self) -> list[int | None]:
        """Each item's dense rank, or None if it is unplaced."""
        return list(self.ranking.ranks)


@dataclass(frozen=True, repr=False)
class Rules(Written):
    """Kemeny's consensus beside the rankings of five other rules.

    Attributes
    ----------
    result
        Kemeny's consensus, with its proof.
    rules
        Kemeny, Borda, Copeland, Schulze, ranked pairs and Bradley–Terry.
    folds, folds_planned
        How many parts of the judges were held out in turn, and how many would be with no budget.
    """

    result: Result
    rules: list[Rule]
    folds: int
    folds_planned: int

    def to_dict(self) -> dict[str, Any]:
        """The consensus's JSON object, with ``rules``, ``folds`` and ``folds_planned``."""
        keys = ("name", "method", "ranks", "distance", "held_out")
        return self.result.to_dict() | {
            "rules": [{key: getattr(rule, key) for key in keys} for rule in self.rules],
            "folds": self.folds,
            "folds_planned": self.folds_planned,
        }

    def table(self) -> list[Sequence[object]]:
        """Each item's rank under each rule."""
        rows = zip(self.result.items, *(rule.ranks for rule in self.rules), strict=True)
        ordered = sorted(rows, key=lambda row: row[1] or len(self.result.items) + 1)
        return [("item", *(rule.name for rule in self.rules)), *ordered]

    def findings(self) -> list[str]:
        """What each rule puts first, and how well they predict, in sentences."""
        return [*self._firsts(), *self._predictions()]

    def to_text(self, top: int | None = None) -> str:
        """The rankings side by side, and the `findings` under them.

        Parameters
        ----------
        top
            Show only Kemeny's first so many items, and any tied with the last of them.

        Returns
        -------
        str
            What the command line prints.
        """
        rows = self._leading(self.table(), top)
        rest = len(self.result.items) + 1 - len(rows)
        rows += [(f"… and {rest:,} more", *[""] * len(self.rules))] * bool(rest)
        rows += [[""] * (1 + len(self.rules)), *self._totals()]
        cells = [["-" if cell is None else cell for cell in row] for row in rows]
        table = columns_text(cells, "<" + ">" * len(self.rules))
        return "\n".join([table, "", *self.findings(), "", f"Kemeny: {self.result.summary()}"])

    def __str__(self) -> str:
        return self.to_text()

    def _totals(self) -> list[Sequence[object]]:
        shares = [None if rule.held_out is None else percent(rule.held_out) for rule in self.rules]
        distances = ("distance", *(number(rule.distance) for rule in self.rules))
        return [distances, ("held out", *shares)] if any(shares) else [distances]

    def _firsts(self) -> list[str]:
        firsts: dict[str, list[str]] = {}
        for rule in self.rules:
            if len(rule.ranking):
                firsts.setdefault(listing(rule.ranking[0], 3), []).append(rule.name)
        if len(firsts) == 1:
            same = len({rule.ranking for rule in self.rules}) == 1
            return [f"All the rules put {min(firsts)} first{', and agree throughout' * same}."]
        return [f"First by {', '.join(names)}: {first}." for first, names in firsts.items()]

    def _predictions(self) -> list[str]:
        lines = []
        if shares := [rule.held_out for rule in self.rules if rule.held_out is not None]:
            span = " to ".join(dict.fromkeys(map(percent, (min(shares), max(shares)))))
            lines.append(
                f"Of the comparisons by judges held out of the fit, the rules predict {span} "
                "(chance is 50%)."
            )
        elif not self.folds_planned:
            lines.append("Predictions cannot be tested without two judges' own rankings.")
        if self.folds < self.folds_planned:
            lines.append(
                f"There was time for {self.folds} of {counted(self.folds_planned, 'fold')}."
            )
        return lines
