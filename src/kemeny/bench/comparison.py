"""Sum up runs by method, and test whether the methods differ."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from kemeny.bench.runs import Row, gap
from kemeny.support.arrays import Array
from kemeny.support.errors import KemenyError
from kemeny.support.text import columns_text, counted, csv_text, listing, printable

# With fewer instances, Wilcoxon's two-sided test cannot reach the 5% level at all.
FEWEST_INSTANCES = 6


@dataclass(frozen=True)
class Section:
    """Some sentences, and a table under them."""

    text: list[str]
    rows: list[list[str]]
    align: str = ""


class Comparison:
    """Runs of several methods. ``by`` is what the tests and ranks go by: ``gap`` or ``seconds``."""

    def __init__(self, rows: list[Row], by: str = "gap") -> None:
        if not rows:
            raise KemenyError("There are no runs to compare.")
        self.rows, self.by = rows, by
        self.methods = list(dict.fromkeys(row.method for row in rows))
        self._best: dict[str, float] = defaultdict(lambda: math.inf)
        problems: dict[str, str] = {}
        for row in rows:
            known = (row.distance, row.best_known, self._best[row.instance])
            self._best[row.instance] = min(value for value in known if value is not None)
            if problems.setdefault(row.instance, row.problem) != row.problem:
                raise KemenyError(
                    f"The runs of {listing([row.instance])} are of different problems."
                )

    def gap(self, row: Row) -> float:
        """The run's gap to the best of all runs and the best known; 1 if it failed."""
        return 1.0 if row.distance is None else gap(row.distance, self._best[row.instance])

    def of(self, method: str) -> list[Row]:
        """A method's runs that did not fail."""
        return [row for row in self.rows if row.method == method and row.distance is not None]

    @cached_property
    def means(self) -> Array:
        """Instances × methods, averaged over seeds, for the instances that every method ran on."""
        cells: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for row in self.rows:
            seconds = math.inf if row.distance is None else row.seconds or 0
            cells[row.instance][row.method].append(self.gap(row) if self.by == "gap" else seconds)
        full = (own for own in cells.values() if len(own) == len(self.methods))
        # Rounded, so that equal gaps averaged over different numbers of seeds stay equal.
        table = [[round(float(np.mean(own[m])), 14) for m in self.methods] for own in full]
        return np.array(table).reshape(-1, len(self.methods)).clip(max=1e12)

    @cached_property
    def mean_ranks(self) -> Array:
        """Friedman's mean ranks, 1 being best. NaN if the methods share no instance."""
        from scipy.stats import rankdata

        if not len(self.means):
            return np.full(len(self.methods), np.nan)
        ranks: Array = rankdata(self.means, axis=1).mean(axis=0)
        return ranks

    def summary(self) -> list[list[str | float | None]]:
        """A header, and a row of figures for each method."""
        header = "method runs failed reached_best proved mean_gap worst_gap mean_seconds mean_rank"
        table: list[list[str | float | None]] = [list(header.split())]
        for method, rank in zip(self.methods, self.mean_ranks.tolist(), strict=True):
            runs, done = sum(row.method == method for row in self.rows), self.of(method)
            gaps = [self.gap(row) for row in done]
            proved = sum(row.status == "optimal" for row in done)
            seconds = float(np.mean([row.seconds or 0 for row in done])) if done else None
            spread = [float(np.mean(gaps)), max(gaps)] if done else [None, None]
            shares = [gaps.count(0) / runs, proved / runs]
            ranked = None if math.isnan(rank) else rank
            table.append([method, runs, runs - len(done), *shares, *spread, seconds, ranked])
        return table

    def tests(self) -> Section:
        """Friedman's test, and Wilcoxon's for each pair of methods with Holm's correction."""
        from scipy.stats import friedmanchisquare, wilcoxon

        means, count = self.means, counted(len(self.means), "instance")
        if len(self.methods) < 2:
            return Section(["There is only one method, so there is nothing to test."], [])
        if len(means) < FEWEST_INSTANCES:
            return Section(
                [
                    f"Too few instances to test: all methods ran on {count}, "
                    f"and the tests need {FEWEST_INSTANCES}."
                ],
                [],
            )
        if (means == means[:, :1]).all():
            return Section(
                [f"All methods are equal in {self.by} on all {count}, so no test is needed."],
                [],
            )
        text = ["Friedman's test needs three methods or more."]
        if len(self.methods) > 2:
            statistic, p = friedmanchisquare(*means.T)
            text = [
                f"Friedman's test on {self.by}, over {count}: χ² = {statistic:.2f}, p = {p:.3g}."
            ]
        pairs = list(combinations(range(len(self.methods)), 2))
        differences = [means[:, i] - means[:, j] for i, j in pairs]
        raw = np.array([wilcoxon(d[d != 0]).pvalue if d.any() else 1.0 for d in differences])
        rows = [["first", "second", "wins", "losses", "p", "Holm p", "better at 5%"]]
        for (i, j), d, p, adjusted in zip(pairs, differences, raw, holm(raw), strict=True):
            lean = (np.sign(d) * np.abs(d).argsort().argsort()).sum()
            better = self.methods[i if lean < 0 else j] if adjusted <= 0.05 else "neither"
            figures = [str((d < 0).sum()), str((d > 0).sum()), f"{p:.3g}", f"{adjusted:.3g}"]
            rows.append(
                [self.methods[i], self.methods[j], *figures, better if d.any() else "all equal"]
            )
        return Section(
            [*text, "Wilcoxon's signed-rank tests, with Holm's correction:"], rows, "<<>>>><"
        )

    def overview(self) -> Section:
        header, *figures = self.summary()
        formats = ("", "d", "d", ".1%", ".1%", ".3%", ".3%", ".4f", ".2f")
        rows = [[str(name).replace("_", " ") for name in header]]
        rows += [
            ["-" if v is None else format(v, f) for v, f in zip(row, formats, strict=True)]
            for row in figures
        ]
        return Section([], rows, "<>>>>>>>>")

    def render(self, style: str) -> str:
        """Everything as a ``table`` or as ``markdown``, or the summary as ``csv``."""
        if style == "csv":
            return csv_text(self.summary()).rstrip("\n")
        return "\n\n".join(render(section, style) for section in (self.overview(), self.tests()))


def render(section: Section, style: str) -> str:
    """A section as a ``table`` or as ``markdown``."""
    parts = list(section.text)
    if section.rows and style == "table":
        parts.append(columns_text(section.rows, section.align))
    elif section.rows:
        cells = [
            [re.sub(r"([\\|*_`<>\[\]&])", r"\\\1", printable(c)) for c in row]
            for row in section.rows
        ]
        cells.insert(1, ["---" if side == "<" else "--:" for side in section.align])
        parts.append("\n".join(f"| {' | '.join(row)} |" for row in cells))
    return "\n\n".join(parts)


def holm(p_values: Array) -> Array:
    """Holm's step-down adjustment, which SciPy does not have."""
    order = p_values.argsort()
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)
