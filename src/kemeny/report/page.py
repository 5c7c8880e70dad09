"""Run the analyses, and fill the template with them."""

import base64
import io
import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Unpack

import jinja2
import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kemeny import plot
from kemeny.analysis import Agreement, Bootstrap, Groups, Optima, all_optima
from kemeny.analysis.grouping import grouping
from kemeny.analysis.groups import groups_around
from kemeny.analysis.listing import side_by_side
from kemeny.analysis.majorities import agreement_with, require_few_items
from kemeny.analysis.resampling import bootstrap_around
from kemeny.analysis.study import Study
from kemeny.api.result import Result
from kemeny.api.settings import Settings
from kemeny.data.weights import SOURCES
from kemeny.solvers.table import find_method
from kemeny.support.budget import Budget
from kemeny.support.errors import require_seconds, require_whole
from kemeny.support.files import write_bytes
from kemeny.support.text import number, printable

_MOST_OPTIMA = 1000
_MOST_DRAWN_IN_DIAGRAM = 25


@dataclass(frozen=True)
class Report:
    """The analyses of a page. All of them speak of the one consensus ``result``."""

    title: str
    result: Result
    agreement: Agreement
    optima: Optima | None
    bootstrap: Bootstrap | None
    groups: Groups | None
    terms: list[str]

    def to_dict(self) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        for part in (self.agreement, self.optima, self.bootstrap, self.groups):
            merged |= {} if part is None else part.to_dict()
        return merged

    def html(self) -> str:
        """The page. It loads nothing, and every name in it is escaped."""
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("kemeny.report", "."),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=lambda value: printable(value) if isinstance(value, str) else value,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters["number"] = number
        compared = [] if self.groups is None else [self.result, *self.groups.groups.values()]
        return environment.get_template("page.html").render(
            vars(self),
            rows=self._rows(),
            figures=self._figures(),
            judge_names=self.result.profile.judge_names(),
            group_rows=side_by_side(compared) if compared else [],
        )

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the page to a file."""
        write_bytes(path, self.html().encode())

    def _rows(self) -> list[dict[str, Any]]:
        result = self.result
        sampled = (
            {} if self.bootstrap is None else {row[1]: row[2:] for row in self.bootstrap.rows()}
        )
        deltas = dict(enumerate(result.delta or (), 1))
        widest = max(deltas.values(), default=0) or 1
        return [
            {
                "rank": rank,
                "tied": len(group) > 1,
                "item": item,
                "delta": deltas.get(rank),
                "bar": 100 * deltas.get(rank, 0) / widest,
                "sampled": sampled.get(item),
            }
            for rank, group in enumerate(result.ranking, 1)
            for item in group
        ]

    def _figures(self) -> dict[str, str]:
        size = len(self.result.items) - len(self.result.unplaced)
        height = max(2, plot.height_for(size))
        figures = {"majority": _picture(plot.majority, self.agreement, max(4, height))}
        if self.result.judges is not None:
            figures["agreement"] = _picture(plot.agreement, self.agreement, 2.8)
        if self.bootstrap is not None:
            figures["intervals"] = _picture(plot.intervals, self.bootstrap, height)
        if self.groups is not None:
            figures["groups"] = _picture(plot.groups, self.groups, height + 1)
        if self.optima and len(self.optima.rankings) > 1 and size <= _MOST_DRAWN_IN_DIAGRAM:
            figures["optima"] = _picture(plot.common_order, self.optima, 1 + 0.4 * size)
        return figures


def build(
    profile: Any,
    *,
    title: str = "Consensus ranking",
    samples: int = 1000,
    group_by: Any = None,
    permutations: int = 999,
    jobs: int = 1,
    scheduler: str | None = None,
    advance: Callable[[int], None] | None = None,
    **settings: Unpack[Settings],
) -> Report:
    """Solve, and run the analyses of a report. ``samples=0`` leaves the bootstrap out.

    The time limit holds for each solve, and the bootstrap's samples share ten times as much.

    >>> "<title>Tea" in build([["A", "B"], ["A", "B"]], title="Tea", samples=10).html()
    True
    """
    samples, study = require_whole("The number of samples", samples, 0), Study.of(profile, settings)
    require_few_items(study)
    keywords: Any = {"unranked": study.unranked, **study.weighting, **study.search}
    optima = groups = sampled = None
    if find_method(study.search.get("method", "auto"))[1].exact:
        optima = all_optima(study.profile, max_optima=_MOST_OPTIMA, **keywords)
    result = study.solve() if optima is None else optima.result
    if group_by is not None:
        groups = groups_around(
            study,
            result,
            grouping(group_by, profile, study.profile),
            {"permutations": permutations},
        )
    if samples and result.judges is not None:
        limit = require_seconds(study.search.get("time_limit", 60))
        hurried = replace(study, search=study.search | {"time_limit": limit * min(1, 10 / samples)})
        sampled = bootstrap_around(
            hurried,
            result,
            Budget(),
            {"samples": samples, "jobs": jobs, "scheduler": scheduler, "advance": advance},
        )
    return Report(
        title, result, agreement_with(study, result), optima, sampled, groups, _terms(study)
    )


def _terms(study: Study) -> list[str]:
    """The weights and constraints, in sentences."""
    terms = ["The consensus may have ties." if study.search["ties"] else "Ties were not allowed."]
    if study.weighting.keys() & SOURCES:
        terms.append("Disagreements are weighted: some pairs of items count for more than others.")
    if require := study.search.get("require"):
        terms.append(f"Required: {require if isinstance(require, str) else '; '.join(require)}.")
    for key, word in (("levels", "exactly"), ("max_levels", "at most")):
        if study.search.get(key):
            terms.append(f"The consensus must have {word} {study.search[key]} levels.")
    return terms


def _picture(draw: Callable[[Any, Axes], Axes], subject: Any, height: float) -> str:
    """A figure as an address that holds it. Its text stays text, set in the reader's own fonts."""
    figure, svg = Figure(figsize=(8, height), layout="constrained"), io.BytesIO()
    draw(subject, figure.subplots())
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "kemeny"}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(svg, format="svg", dpi=150, metadata={"Date": None}, bbox_inches="tight")
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
