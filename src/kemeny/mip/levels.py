"""A consensus in a limited number of levels, by CP-SAT.

The problem can be neither split into components nor made strict: components may share a level,
and the limit may force ties that cost more than either order.
"""

from functools import partial
from typing import Any

import numpy as np

from kemeny.mip.backends import Backend, cpsat
from kemeny.mip.formulation import Formulation
from kemeny.mip.row_generation import RestrictedProgram
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution
from kemeny.utils.arrays import Array, dense_ranks

# Transitivity follows from the levels. Its rows only strengthen the LP, so they may be left out.
_MOST_TRANSITIVITY_ROWS = 30_000
MOST_CLAUSES = 600_000


def solve_in_levels(problem: Problem, run: Run, backend: Backend | None = None) -> Solution:
    """The best ranking with as many levels as ``problem.tiers`` allows. ``run.start`` is feasible.

    With a ``backend``, CP-SAT was asked for by name: it is always called, and with its options.
    """
    assert problem.tiers is not None
    assert run.start is not None
    named, backend = backend is not None, backend or Backend("cpsat")
    options = backend.options
    ranks = _moved_between_levels(problem, run.start, run) if options.warm_start else run.start
    cost, bound = problem.cost(ranks), problem.pair_bound
    run.report(cost, bound)
    if (cost == bound and not named) or problem.size**2 * problem.tiers[1] > MOST_CLAUSES:
        return Solution(ranks, statistics=backend.statistics, fallback=named)
    restricted, sat = level_model(problem, run, all_rows=not options.lazy)
    program, constant = restricted.program()
    hint = restricted.values(ranks, run) if options.warm_start else None
    cpsat.set_objective(sat, program.costs, hint)
    size = len(sat.proto.constraints), len(sat.proto.variables)
    outcome = backend.call(partial(cpsat.search, sat, run, None), *size, run)
    if outcome.values is None:
        return Solution(ranks, statistics=backend.statistics, fallback=named)
    found = restricted.ranks(outcome.values)
    best = min(ranks, found, key=problem.cost) if options.warm_start else found
    return Solution(best, int(max(0, constant + outcome.bound)), statistics=backend.statistics)


def level_model(
    problem: Problem, run: Run, *, all_rows: bool = False
) -> tuple[RestrictedProgram, Any]:
    """The weak model in CP-SAT, with clauses that link each item's level to the order."""
    assert problem.tiers is not None
    least, most = problem.tiers
    model = Formulation(problem, weak=True)
    restricted = RestrictedProgram(model, np.arange(model.size))
    restricted.add_all_pairs()
    if all_rows or model.row_count <= _MOST_TRANSITIVITY_ROWS:
        restricted.add_all_rows()
    sat = cpsat.build(restricted.program()[0], run)
    # below[i][k]: item i is on level k + 1 or a later one.
    below = [
        [sat.new_constant(1), *(sat.new_bool_var("") for _ in range(1, most)), sat.new_constant(0)]
        for _ in range(model.size)
    ]
    for (i, j), ahead in order_literals(restricted, sat).items():
        if run.expired():
            break
        first, second = below[i], below[j]
        for k in range(most):
            sat.add_bool_or(~ahead, ~first[k], second[k + 1])
            sat.add_bool_or(ahead, first[k], ~second[k])
    for k in range(most):
        for item in below:
            sat.add_implication(item[k + 1], item[k])
        # No level is empty while a later one is used, so each ranking is one solution.
        on_level = sum(item[k] - item[k + 1] for item in below)
        for item in below[: 1 if k < least else None]:
            sat.add(on_level >= (1 if k < least else item[k + 1]))
    return restricted, sat


def order_literals(restricted: RestrictedProgram, sat: Any) -> dict[tuple[int, int], Any]:
    """CP-SAT's literal for each x_ij of a program that has all pairs."""
    formulation, literals = restricted.formulation, {}
    pairs = np.column_stack(formulation.pairs(restricted.columns)).tolist()
    for variable, (is_tie, i, j) in enumerate(pairs):
        if not is_tie:
            literals[i, j] = sat.get_bool_var_from_proto_index(variable)
            if not formulation.weak:
                literals[j, i] = ~literals[i, j]
    return literals


def cut_into_levels(problem: Problem, keys: Array, least: int, most: int) -> Array:
    """The cheapest ranking that cuts the keys' order into ``least`` to ``most`` tied groups."""
    order, size = keys.argsort(kind="stable"), problem.size
    # best[k, e] is the least cost, above the strict order's, of k levels of the first e items.
    best = np.full((most + 1, size + 1), np.inf)
    best[0, 0] = 0
    cut = np.zeros((most + 1, size + 1), np.int64)
    tying = np.zeros(size)
    for end, item in enumerate(order, 1):
        extra = problem.tie[item, order[:end]] - problem.before[order[:end], item]
        tying[:end] += extra[::-1].cumsum()[::-1]
        totals = best[:-1, :end] + tying[:end]
        cut[1:, end], best[1:, end] = totals.argmin(axis=1), totals.min(axis=1)
    ranks, end = np.zeros(size, np.int64), size
    for level in range(least + int(best[least:, size].argmin()), 0, -1):
        ranks[order[cut[level, end] : end]], end = level, cut[level, end]
    return ranks


def _moved_between_levels(problem: Problem, ranks: Array, run: Run) -> Array:
    """Move single items between tied groups while the cost falls, leaving no group empty."""
    ranks, moved = dense_ranks(ranks), True
    while moved:
        moved = False
        for item in range(problem.size):
            if run.expired():
                return ranks
            ahead, behind, tied = (
                np.bincount(ranks, costs)[1:]
                for costs in (problem.before[item], problem.before[:, item], problem.tie[item])
            )
            totals = tied + behind.cumsum() - behind - ahead.cumsum()
            if totals.min() < totals[ranks[item] - 1] and (ranks == ranks[item]).sum() > 1:
                ranks[item], moved = totals.argmin() + 1, True
    return ranks
