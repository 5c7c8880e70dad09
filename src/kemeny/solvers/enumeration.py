"""List the optima of a problem, given one, and find the order that they all share.

The problem is first cut into pieces that every optimum keeps in one order, so that its optima are
all the combinations of theirs. Tie variables are kept even where no tie is cheaper, since an
optimum may still have ties.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any

import numpy as np

from kemeny.mip.backends import cpsat
from kemeny.mip.fixing import FixedOrder, fix_by_reduced_cost
from kemeny.mip.formulation import Formulation
from kemeny.mip.levels import MOST_CLAUSES, level_model, order_literals
from kemeny.mip.row_generation import RestrictedProgram
from kemeny.problem.problem import Problem
from kemeny.problem.reductions import joined, split
from kemeny.problem.run import Run
from kemeny.problem.strength import equal_neighbours
from kemeny.solvers import subsets
from kemeny.solvers.components import Component
from kemeny.utils.arrays import Array, dense_ranks, positions
from kemeny.utils.graphs import bit_rows, strong_components

# Reduced-cost fixing splits pieces of up to this many items.
_MOST_FIXED = 1_500
_MOST_ROWS = 300_000
_MOST_NEIGHBOURS = 2_000


class CommonOrder:
    """The pairs that some rankings all put in one order, and each item's range of positions."""

    def __init__(self, ranks: Array) -> None:
        self.ahead = ranks[:, None] < ranks
        self.best, self.worst = positions(ranks), positions(ranks)

    def add(self, ranks: Array) -> None:
        self.ahead &= ranks[:, None] < ranks
        self.best = np.minimum(self.best, positions(ranks))
        self.worst = np.maximum(self.worst, positions(ranks))

    def include(self, part: "CommonOrder", items: Array, above: int) -> None:
        """Fill in the order of some items that always have ``above`` others ahead of them."""
        self.ahead[np.ix_(items, items)] = part.ahead
        self.best[items], self.worst[items] = part.best + above, part.worst + above


@dataclass(frozen=True)
class Listing:
    """Some optima and their ``shared`` order. ``complete`` means that there are no other optima,
    and ``settled`` that every optimum has that order.
    """

    rankings: list[Array]
    complete: bool
    shared: CommonOrder
    settled: bool


@dataclass(frozen=True)
class _Piece:
    items: Array
    problem: Problem
    ranks: Array
    fixed: FixedOrder | None = None


def list_optima(problem: Problem, optimum: Array, most: int, run: Run) -> Listing:
    """Up to ``most`` optima, the given one first."""
    slack = problem.slack
    pieces = list(_pieces(problem, optimum, run))
    # List every piece first. The time that is left goes to those with too many optima to list.
    found = [_list(piece, most + 1, slack, run.share(0.5)) for piece in pieces]
    shared, settled, above = CommonOrder(optimum), True, 0
    for piece, (rankings, complete) in zip(pieces, found, strict=True):
        own = CommonOrder(piece.ranks)
        for ranks in rankings:
            own.add(ranks)
        if not complete:
            settled &= _settle(piece, own, slack, run.share(0.7))
        shared.include(own, piece.items, above)
        above += len(piece.items)

    groups = [piece.items for piece in pieces]
    choices = islice(product(*(rankings for rankings, _ in found)), most + 1)
    rankings = [joined(groups, list(choice)) for choice in choices]
    complete = len(rankings) <= most and all(complete for _, complete in found)
    return Listing(rankings[:most], complete, shared, settled)


def _pieces(problem: Problem, optimum: Array, run: Run) -> Iterator[_Piece]:
    if problem.tiers is not None:
        yield _Piece(np.arange(problem.size), problem, optimum)
        return
    for group in split(problem, keep_all_optima=True, slack=problem.slack):
        part, ranks = problem.among(group), dense_ranks(optimum[group])
        if subsets.fits(part.size, part.ties) or part.size > _MOST_FIXED or run.expired():
            yield _Piece(group, part, ranks)
            continue
        fixed = _fixed_order(part, ranks, problem.slack, run.share(0.25))
        for items in strong_components(bit_rows(~fixed.ahead.T), bit_rows(~fixed.ahead)):
            at = np.array(items)
            yield _Piece(group[at], part.among(at), dense_ranks(ranks[at]), fixed.among(at))


def _fixed_order(problem: Problem, optimum: Array, slack: int, run: Run) -> FixedOrder:
    """The order that reduced costs fix in every optimum. More accurate duals fix more."""
    items, started = np.arange(problem.size), replace(run, start=optimum)
    component = Component.started(items, problem, started, rounded=False)
    root, formulation = component.root_node(weak=problem.ties)
    root.cutting_planes(run)
    cost, relaxation = problem.cost(optimum), root.relaxation
    for _ in range(10):
        dual_bound = relaxation.dual_bound()
        if run.expired() or cost - dual_bound.value / dual_bound.scale < 1e-3 * formulation.step:
            break
        relaxation.add_rows(root.rng, run)
        relaxation.iterate(200, run)
    return fix_by_reduced_cost(formulation, relaxation, cost + slack).among(root.place)


def _list(piece: _Piece, most: int, slack: int, run: Run) -> tuple[list[Array], bool]:
    """Up to ``most`` optima of a piece, and whether it has no others."""
    problem, found = piece.problem, {piece.ranks.tobytes(): piece.ranks}

    def gather(rankings: Iterable[Array]) -> bool:
        for ranks in rankings:
            found.setdefault(ranks.tobytes(), ranks)
            if len(found) >= most:
                return False
        return True

    if problem.size == 1:
        return [piece.ranks], True
    if problem.tiers is None and subsets.fits(problem.size, problem.ties):
        complete = gather(subsets.optima(problem, problem.ties, slack))
        return list(found.values()), complete
    # Where optima abound, single moves lead from one to the next far sooner than a solver does.
    visited = 0
    while visited < len(found) < most and not run.expired():
        gather(equal_neighbours(problem, list(found.values())[visited]))
        visited += 1
    complete = False
    if len(found) < most:
        rankings, complete = _list_by_solver(piece, most, slack, run)
        complete &= gather(rankings)
    return list(found.values()), complete


def _optima_model(piece: _Piece, slack: int, run: Run) -> tuple[RestrictedProgram, Any] | None:
    """A CP-SAT model whose solutions are the piece's optima; None if it would be too large."""
    problem, size = piece.problem, piece.problem.size
    if run.expired():
        return None
    if problem.tiers is not None:
        if size**2 * problem.tiers[1] > MOST_CLAUSES:
            return None
        restricted, sat = level_model(problem, run)
    else:
        model = Formulation(problem, weak=problem.ties)
        fixed = piece.fixed or FixedOrder(np.zeros((size, size), bool), np.eye(size, dtype=bool))
        if (rows := fixed.open_rows(model, _MOST_ROWS)) is None:
            return None
        restricted = RestrictedProgram(model, np.arange(size))
        restricted.add_all_pairs()
        restricted.add(rows)
        restricted.add(fixed.fixing_rows(model.columns()))
        sat = cpsat.build(restricted.program()[0], run)
    program, constant = restricted.program()
    variables = [sat.get_bool_var_from_proto_index(at) for at in range(len(program.costs))]
    cost = cpsat.library().LinearExpr.weighted_sum(variables, program.costs.tolist())
    sat.add(cost <= problem.cost(piece.ranks) + slack - constant)
    return restricted, sat


def _list_by_solver(piece: _Piece, most: int, slack: int, run: Run) -> tuple[list[Array], bool]:
    """Up to ``most`` optima, and whether the search came to its end."""
    if (built := _optima_model(piece, slack, run)) is None:
        return [], False
    restricted, sat = built
    found: list[Array] = []

    class Collector(cpsat.library().CpSolverSolutionCallback):  # type: ignore[misc]
        def on_solution_callback(self) -> None:
            found.append(restricted.ranks(np.array(list(self.response_proto.solution))))
            if len(found) >= most:
                self.stop_search()

    outcome = cpsat.search(sat, run, Collector(), enumerate_all_solutions=True)
    return found, outcome.finished and len(found) < most


def _settle(piece: _Piece, shared: CommonOrder, slack: int, run: Run) -> bool:
    """Add optima that violate ``shared`` to it. Returns whether it is proved that none is left."""
    if (built := _optima_model(piece, slack, run)) is None:
        return False
    restricted, sat = built
    ahead, items = order_literals(restricted, sat), range(piece.problem.size)
    beaten = [sum(ahead[i, j] for i in items if i != j) for j in items]
    while not run.expired():
        trial = sat.clone()
        departures = [~ahead[i, j] for i, j in np.argwhere(shared.ahead).tolist()]
        for count, best, worst in zip(beaten, shared.best, shared.worst, strict=True):
            for outside in (count <= int(best) - 2, count >= int(worst)):
                departures.append(trial.new_bool_var(""))
                trial.add(outside).only_enforce_if(departures[-1])
        trial.add_bool_or(departures)
        outcome = cpsat.search(trial, run)
        if outcome.values is None:
            return outcome.bound == math.inf
        ranks = restricted.ranks(outcome.values)
        for near in (ranks, *islice(equal_neighbours(piece.problem, ranks), _MOST_NEIGHBOURS)):
            shared.add(near)
    return False
