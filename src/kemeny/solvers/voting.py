"""Baselines that rank the items by a score."""

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution


def borda(problem: Problem, run: Run) -> Solution:
    """Rank items by their total margin over the others: on complete rankings, by mean rank."""
    return Solution(problem.ranking_by(-problem.margins))


def copeland(problem: Problem, run: Run) -> Solution:
    """Rank items by pairwise contests won minus contests lost."""
    record = np.zeros(problem.size, np.int64)
    for rows, ahead, behind, _ in problem.strips():
        record[rows] = np.sign(behind - ahead).sum(axis=1)
    return Solution(problem.ranking_by(-record))
