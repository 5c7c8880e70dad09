"""List the optima of a problem, given one, and find what they all share.

The problem is first cut into pieces that every optimum keeps in one order, so that its optima are
all the combinations of theirs. The strict shortcut would lose the tied optima, and is not used.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, product

import numpy as np

from kemeny.mip.fixing import FixedOrder, fix_by_reduced_cost
from kemeny.problem.neighbours import equal_neighbours
from kemeny.problem.problem import Problem
from kemeny.problem.reductions import joined, split
from kemeny.problem.run import Run
from kemeny.solvers import subsets
from kemeny.solvers.components import Component
from kemeny.solvers.enumeration.alternatives import Alternatives
from kemeny.solvers.enumeration.common_order import CommonOrder
from kemeny.utils.arrays import Array, dense_ranks
from kemeny.utils.graphs import bit_rows, strong_components

_MOST_FIXED = 1_500


@dataclass(frozen=True)
class Listing:
    """Some optima, whether they are all, what they share, and whether all optima share that."""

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
    # Every piece is listed before the rest of the time goes to those that have too many.
    found = [_list(piece, most + 1, slack, run.share(0.5)) for piece in pieces]
    shared, settled, above = CommonOrder(optimum), True, 0
    for piece, (rankings, complete) in zip(pieces, found, strict=True):
        own = CommonOrder(piece.ranks)
        for ranks in rankings:
            own.add(ranks)
        if not complete:
            alternatives = Alternatives(piece.problem, piece.ranks, piece.fixed, slack)
            settled &= alternatives.settle(own, run.share(0.7))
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
    """What the relaxation fixes in every optimum. The closer it is solved, the more that is."""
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
    """Fewer than ``most`` optima and True, if those are all; else up to ``most`` and False."""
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
        rankings, complete = Alternatives(problem, piece.ranks, piece.fixed, slack).all(most, run)
        complete &= gather(rankings)
    return list(found.values()), complete
