"""Real costs as integers, rounded down so that a bound on them stays true."""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from kemeny.problem.problem import FLOAT_ERROR, Problem, total_cost
from kemeny.utils.arrays import (
    Array,
    strict_ranks,
)


def guesses(before: Array) -> list[Array]:
    """Borda's order and Copeland's."""
    margins = before.T - before
    return [strict_ranks(-scores.sum(axis=1)) for scores in (margins, np.sign(margins))]


def rounded_problem(before: Array, tie: Array, ties: bool, known: Iterable[Array] = ()) -> Problem:
    """The problem with these real costs, rounded down to integers that total under 2^53.

    Under constraints, ``known`` must hold a ranking that meets them, and none that does not.
    """
    # No optimum pays more for one pair than a guess pays for all, so the digits can go elsewhere.
    cap = 4 * min(total_cost(before, tie, ranks) for ranks in list(known) or guesses(before))
    cap = cap or min(costs.min(initial=np.inf, where=costs > 0) for costs in (before, tie))
    capped, capped_tie = np.minimum(before, cap), np.minimum(tie, cap)
    largest = max(float(capped.sum()), float(capped_tie.sum()))
    scale = 2.0 ** min(1000, 51 - math.frexp(largest)[1])
    half = np.floor(capped * (scale / 2)).astype(np.int64)
    # Rounding must not make a tie look cheaper than the mean of the two orders where it is not.
    mean, whole_mean = (before + before.T) / 2, half + half.T
    whole_tie = np.floor(capped_tie * scale).astype(np.int64)
    whole_tie = np.where(tie > mean, np.maximum(whole_tie, whole_mean), whole_tie)
    whole_tie = np.where(np.abs(tie - mean) <= mean * (FLOAT_ERROR / 10), whole_mean, whole_tie)
    return Problem(2 * half, whole_tie, ties, 1 / Fraction(scale), (before, tie))
