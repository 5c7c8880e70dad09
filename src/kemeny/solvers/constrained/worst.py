"""The ranking whose farthest judge is nearest, and among those the one of least total distance."""

from dataclasses import replace

import numpy as np

from kemeny.mip.general.incumbent import ModelSolution
from kemeny.mip.general.search import Search, SolverSettings
from kemeny.mip.linear_ordering import OrderingModel
from kemeny.problem.run import Run, Statistics
from kemeny.solvers.constrained.enumeration import Enumeration, can_enumerate
from kemeny.solvers.constrained.objectives import JudgeCosts
from kemeny.utils.arrays import Array


def minimise_worst(
    base: OrderingModel, judges: JudgeCosts, starts: list[Array], means: SolverSettings, run: Run
) -> ModelSolution:
    """Solve for the worst distance, and then for the total that is the objective of ``base``."""
    layout, most = base.layout, None
    if means.aided:
        total = Search(base, replace(means, progress=None), replace(run, log=None).share(0.3))
        total.start_from(starts)
        if total.best.ranks is not None:
            starts = [*starts, total.best.ranks]
            most = judges.worst(layout.point(total.best.ranks))
    search = Search(judges.minimax(base, most), means, run.share(0.9))
    search.start_from(starts, relax=False)
    enumerable = means.backend is None and can_enumerate(base, judges)
    if enumerable and (ranks := _enumerated(search, base, judges, run)) is not None:
        found = search.found()
        value = judges.in_users_terms(judges.worst(layout.point(ranks)))
        return replace(found, ranks=ranks, value=value)
    first = search.solve()
    if first.ranks is None:
        return first

    limited = judges.limited(base, judges.worst(layout.point(first.ranks)))
    search = Search(limited, replace(means, progress=None), run)
    search.start_from([first.ranks], relax=means.backend is None)
    second = search.solve()
    if second.ranks is None:
        second = replace(first, own=first.own[:-1], tolerance=None, statistics=second.statistics)
    assert second.ranks is not None

    proved = first.tolerance is not None and second.tolerance is not None
    return replace(
        first,
        ranks=second.ranks,
        own=second.own,
        value=judges.in_users_terms(judges.worst(layout.point(second.ranks))),
        tolerance=max(first.tolerance or 0.0, second.tolerance or 0.0) if proved else None,
        statistics=_both(first.statistics, second.statistics, shared=means.backend is not None),
    )


def _enumerated(search: Search, base: OrderingModel, judges: JudgeCosts, run: Run) -> Array | None:
    """The ranking, if both its worst and its total are proved. ``search`` gets what is found."""
    best, model = search.best, search.model
    # Rows may have been rescaled, and z's coefficient says by how much.
    duals = np.abs(search.duals() * model.rows.matrix[:, [-1]].toarray()[:, 0])
    if best.proved or best.ranks is None:
        return None
    enumeration = Enumeration(base, judges, best.ranks, run.share(0.8))
    enumeration.search(duals)
    best.offer(enumeration.ranks, run)
    best.raise_bound(model.objective.in_own_terms(enumeration.bound * judges.unit))
    return enumeration.ranks if enumeration.proved and best.proved else None


def _both(first: Statistics, second: Statistics, *, shared: bool) -> Statistics:
    """What two searches did. A back end that they ``shared`` has counted on by itself."""
    if shared:
        return replace(second, root_bound=first.root_bound)
    return Statistics(
        (first.solver_calls or 0) + (second.solver_calls or 0),
        max(first.rows or 0, second.rows or 0),
        max(first.columns or 0, second.columns or 0),
        (first.nodes or 0) + (second.nodes or 0),
        first.root_bound,
    )
