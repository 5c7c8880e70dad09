"""All the optima, and what they share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kemeny.analysis.study import Study, places_in
from kemeny.definition import Task, prepare
from kemeny.options import SETTINGS, takes
from kemeny.printing import Printable, Section, Table
from kemeny.problem.defaults import alike_classes
from kemeny.problem.run import Run
from kemeny.problem.strength import with_alike_tied
from kemeny.ranking import Ranking, spread
from kemeny.result import Result
from kemeny.solvers.enumeration import CommonOrder, Listing, list_optima
from kemeny.utils import clock
from kemeny.utils.arrays import Array, strict_ranks
from kemeny.utils.errors import Interrupted, KemenyError, require_whole
from kemeny.utils.interrupt import catching_interrupt
from kemeny.utils.text import counted

MOST_ITEMS = 3_000
_SHOWN = 10


@dataclass(frozen=True, repr=False)
class Optima(Printable):
    """The optimal rankings. A position is 1 plus the number of items strictly ahead.

    Attributes
    ----------
    result
        One optimum, with its proof.
    rankings, complete
        The optima found, and whether they are all. There are none if no optimum was proved.
    best_positions, worst_positions
        For each item, its range over the optima; None if it has no rank.
    common_order
        Pairs (a, b) with a ahead of b in every optimum, less those that follow from others.
    shared_complete
        Whether those ranges and pairs hold for all optima, and not just for those that were seen.
    """

    result: Result
    rankings: list[Ranking]
    complete: bool
    best_positions: list[int | None]
    worst_positions: list[int | None]
    common_order: list[tuple[str, str]]
    shared_complete: bool

    def to_dict(self) -> dict[str, Any]:
        """The result's JSON object, with the optima and what they share."""
        return self.result.to_dict() | {
            "optima": [list(ranking.ranks) for ranking in self.rankings],
            "optima_complete": self.complete,
            "best_positions": self.best_positions,
            "worst_positions": self.worst_positions,
            "common_order": [list(pair) for pair in self.common_order],
            "shared_complete": self.shared_complete,
        }

    @property
    def verdict(self) -> str:
        """How many optima there are, in a sentence."""
        count = len(self.rankings)
        if not count:
            return "No optimum was proved in time, so none can be listed."
        if self.complete:
            return "This is the only optimum." if count == 1 else f"There are {count:,} optima."
        found = counted(count, "optimal ranking")
        return f"Found {found}; the search stopped at its limit, so there may be more."

    def table(self) -> list[Sequence[object]]:
        """Each item's range of positions, and its rank in each optimum."""
        header = ["item", "best position", "worst position"]
        header += [f"optimum {at}" for at in range(1, len(self.rankings) + 1)]
        ranges = self.best_positions, self.worst_positions
        rows = zip(self.result.items, *ranges, *places_in(self.result, self.rankings), strict=True)
        return [header, *rows]

    def sections(self, top: int | None = None) -> list[Section]:
        lines = [self.verdict]
        if len(self.rankings) > 1 and len(self.result.items) <= 30 and top is None:
            lines += [f"  {ranking}" for ranking in self.rankings[:_SHOWN]]
            if len(self.rankings) > _SHOWN:
                lines.append(f"  … and {len(self.rankings) - _SHOWN:,} more")
        sections = [*self.result.sections(top), "\n".join(lines)]
        spans = zip(self.best_positions, self.worst_positions, self.result.items, strict=True)
        moving = [span for span in spans if span[0] != span[1]]
        if moving := sorted(span for span in moving if top is None or (span[0] or 0) <= top):
            scope = "all optima" if self.shared_complete else "the optima seen"
            if self.result.unconnected:
                scope += ", counting all the groups together"
            rows = [(f"{best}–{worst}", item) for best, worst, item in moving]
            sections += [f"Items whose position varies over {scope}:"]
            sections += [Table([("positions", "item"), *rows], "><")]
        return sections


@takes(SETTINGS)
def all_optima(profile: Any, *, max_optima: int = 1000, **settings: Any) -> Optima:
    """Solve, and list up to ``max_optima`` optima within the same time limit.

    Parameters
    ----------
    profile
        The judges' rankings, in any form that `kemeny.solve` takes.
    max_optima
        The most optima to list.

    Returns
    -------
    Optima
        The optima, whether they are all, and the order and positions that they share.

    Raises
    ------
    KemenyError
        For bad input, a method that is not exact, or more than 3,000 items.
    Interrupted
        On Ctrl-C. Its ``result`` holds what was found until then.

    Examples
    --------
    >>> all_optima([["A", "B"], ["B", "A"]]).verdict
    'There are 3 optima.'
    """
    most = require_whole("The number of optima", max_optima, 1)
    return optima_of(Study.of(profile, settings, "Listing the optima", MOST_ITEMS), most)


def optima_of(study: Study, most: int) -> Optima:
    """Do the work of `all_optima`: list up to ``most`` optimal rankings."""
    study.require_exact("Listing the optima")
    deadline, task = clock.now() + study.time_limit, prepare(study.definition, study.search)
    if task.constraints is not None and task.constraints.positional:
        raise KemenyError(
            "Optima can be listed under pairs and levels, but not places, quotas or proportions."
        )
    result, costs = study.solve(), task.costs
    with catching_interrupt() as stop:
        found = _listing(task, result, most, Run(study.seed, deadline=deadline, stops=(stop,)))
    shared, names, size = found.shared, costs.names, len(study.profile.items)
    if found.complete or len(found.rankings) > 1:
        result = result._with_uniqueness(len(found.rankings) == 1)
    optima = Optima(
        result,
        [costs.ranking(optimum) for optimum in found.rankings],
        found.complete,
        list(spread(shared.best, costs.placed, size)),
        list(spread(shared.worst, costs.placed, size)),
        [(names[i], names[j]) for i, j in np.argwhere(_covering(shared.ahead))],
        found.settled,
    )
    if stop.is_set():
        raise Interrupted(optima)
    return optima


def _listing(task: Task, result: Result, most: int, run: Run) -> Listing:
    problem, ranks = task.costs.problem, task.costs.ranks(result.ranking)
    if result.status != "optimal":
        return Listing([], False, CommonOrder(ranks), False)
    if problem.size < 2:
        return Listing([ranks], True, CommonOrder(ranks), True)
    problem = problem.dense()
    if problem.rounded:
        # Round at the scale of the optimum, so that no nearly optimal ranking gets the same cost.
        problem = problem.rounded_for([ranks])
    if task.constraints is not None:
        problem = task.constraints.penalised(problem, ranks)
    if problem.ties or not result.ranking.has_ties:
        return list_optima(problem, ranks, most, run)

    # A strict consensus still ties the items that every judge scores alike. Do so in each optimum.
    found = list_optima(problem, strict_ranks(ranks), most, run)
    classes = np.asarray(alike_classes(task.definition.profile))[task.costs.placed]
    tied = (tuple(with_alike_tied(problem, one, classes).tolist()) for one in found.rankings)
    rankings, shared = list(map(np.array, dict.fromkeys(tied))), CommonOrder(ranks)
    for one in rankings:
        shared.add(one)
    return Listing(rankings, found.complete, shared, found.complete)


def _covering(ahead: Array) -> Array:
    """The transitive reduction of a partial order."""
    arcs = ahead.astype(np.float32)
    covering: Array = ahead & (arcs @ arcs == 0)
    return covering
