"""Split a problem into parts that can be solved one by one."""

import numpy as np

from kemeny.model.problem import Problem
from kemeny.support.arrays import Array
from kemeny.support.graphs import bit_rows, strong_components


def split(problem: Problem, *, keep_all_optima: bool = False, slack: int = 0) -> list[Array]:
    """Groups of items, best first, such that an optimum ranks each group ahead of the next.

    Between two groups that order is the cheapest for every pair, so sorting any ranking by group
    makes it no worse. With ``keep_all_optima`` it is the only cheapest, so every optimum does it;
    costs within ``slack`` of each other then count as equal.
    """
    forward: list[int] = []
    backward: list[int] = []
    for _, ahead, behind, tied in problem.strips():
        least = problem.cheapest(ahead, behind, tied)
        if keep_all_optima:
            least += slack
            level = (tied <= least) & problem.ties
            forward += bit_rows((ahead <= least) | level)
            backward += bit_rows((behind <= least) | level)
        else:
            forward += bit_rows(behind > least)
            backward += bit_rows(ahead > least)
    return [np.array(group) for group in strong_components(forward, backward)]


def joined(groups: list[Array], ranks: list[Array]) -> Array:
    """One ranking from the dense rankings of groups that follow each other."""
    whole = np.zeros(sum(map(len, groups)), np.int64)
    above = 0
    for group, within in zip(groups, ranks, strict=True):
        whole[group] = within + above
        above += int(within.max())
    return whole
