"""Whether methods differ, from a table of instances × methods in which less is better."""

import math
from itertools import combinations
from typing import Any

import numpy as np
from scipy import stats

from kemeny.utils.arrays import Array

LEVEL = 0.05
# With fewer instances, Wilcoxon's two-sided test cannot reach the 5% level at all.
FEWEST_INSTANCES = 6


def mean_ranks(means: Array) -> Array:
    """Friedman's mean ranks, 1 being best. NaN if there is no instance."""
    if not len(means):
        return np.full(means.shape[1], np.nan)
    ranks: Array = stats.rankdata(means, axis=1).mean(axis=0)
    return ranks


def friedman(means: Array) -> tuple[float, float] | None:
    """The statistic and its p-value, where the test applies."""
    if len(means) < FEWEST_INSTANCES or means.shape[1] < 3 or (means == means[:, :1]).all():
        return None
    statistic, p = stats.friedmanchisquare(*means.T)
    return float(statistic), float(p)


def pairwise_tests(means: Array, methods: list[str]) -> list[dict[str, Any]]:
    """Wilcoxon's signed-rank test for each pair, with Holm's correction."""
    if len(means) < FEWEST_INSTANCES:
        return []
    pairs = list(combinations(range(len(methods)), 2))
    # The test leaves out the instances on which a pair is equal, and so must its winner.
    differences = [d[d != 0] for d in (means[:, i] - means[:, j] for i, j in pairs)]
    raw = np.array([stats.wilcoxon(d).pvalue if len(d) else 1.0 for d in differences])
    tests = []
    for (i, j), d, p, adjusted in zip(pairs, differences, raw, holm(raw), strict=True):
        signed_ranks = np.sign(d) @ stats.rankdata(np.abs(d))
        tests.append(
            {
                "first": methods[i],
                "second": methods[j],
                "wins": int((d < 0).sum()),
                "losses": int((d > 0).sum()),
                "p": float(p),
                "holm_p": float(adjusted),
                "better": methods[i if signed_ranks < 0 else j] if adjusted <= LEVEL else None,
            }
        )
    return tests


def holm(p_values: Array) -> Array:
    """Holm's step-down adjustment, which SciPy does not have."""
    order = p_values.argsort()
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def critical_difference(instances: int, methods: int) -> float:
    """How far apart two mean ranks must be for Nemenyi's test to tell them apart."""
    q = float(stats.studentized_range.ppf(1 - LEVEL, methods, np.inf)) / math.sqrt(2)
    return q * math.sqrt(methods * (methods + 1) / (6 * instances))


def cliques(ranks: Array, difference: float) -> list[tuple[int, int]]:
    """The first and last index of each maximal run of sorted ranks within ``difference``."""
    found: list[tuple[int, int]] = []
    for first, last in enumerate(ranks.searchsorted(ranks + difference) - 1):
        if last > first and not (found and found[-1][1] >= last):
            found.append((first, int(last)))
    return found
