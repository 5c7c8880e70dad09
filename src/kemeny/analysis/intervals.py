"""Intervals for positions, from the items that are significantly ahead and behind.

An item's position is at least 1 plus the number of items shown to be ahead of it, and at most the
number of items less those shown not to be (after Mogstad, Romano, Shaikh and Wilhelm, 2024). Holm's
method allows for each item being compared with all the others.
"""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from kemeny.analysis.study import Study
from kemeny.result import Result
from kemeny.tally import tally
from kemeny.utils.arrays import Array

Interval = tuple[int, int] | None


def from_samples(study: Study, result: Result, places: Array, confidence: float) -> list[Interval]:
    """Intervals from samples × items of positions, with NaN where a sample lacks an item.

    A pair's p-value is twice the share of the samples that do not bear out the consensus on it.
    """
    placed, ranks = _placed(result)
    lacking = np.isnan(places[:, placed].T)
    # An item that is lacking might be anywhere, so it bears out nothing in either direction.
    at_worst, at_best = (
        np.where(lacking, end, places[:, placed].T).astype(np.int16, order="C")
        for end in (len(placed) + 1, 0)
    )
    borne_out = np.zeros((len(placed),) * 2)
    for item, rank in enumerate(ranks):
        ahead = ranks < rank
        borne_out[item, ahead] = (at_worst[ahead] < at_best[item]).sum(axis=1)
        borne_out[item, ~ahead] = (at_best[~ahead] >= at_worst[item]).sum(axis=1)
    if not study.constrained:
        linked = _linked(study, placed)
        borne_out *= np.where(ranks < ranks[:, None], linked.T, linked)
    needed = 1 - _holm_levels(len(placed), confidence) - 1e-12
    return _intervals(result, borne_out / max(len(places), 1), needed)


def from_majorities(study: Study, result: Result, confidence: float) -> list[Interval]:
    """Intervals without a solve: a pair counts if a sign test of its majority bears it out."""
    placed, ranks = _placed(result)
    profile = result.profile
    weights = profile.weights / profile.weights.max()
    plain, squared = (
        tally(replace(profile, weights=power), study.unranked, placed)
        for power in (weights, weights**2)
    )
    lead = (plain.before.T - plain.before) * (float(plain.unit) / 2)
    spread = np.sqrt(squared.tie * float(squared.unit))
    score = lead / np.where(spread > 0, spread, 1) * np.where(ranks < ranks[:, None], -1, 1)
    needed = [-NormalDist().inv_cdf(level) for level in _holm_levels(len(placed), confidence)]
    return _intervals(result, score, np.array(needed))


def span_text(interval: Interval) -> str:
    """'3–5', '3', or nothing."""
    return "–".join(map(str, dict.fromkeys(interval or ())))


def _placed(result: Result) -> tuple[Array, Array]:
    ranks = np.array([rank or 0 for rank in result.ranks])
    return np.flatnonzero(ranks), ranks[ranks > 0]


def _holm_levels(size: int, confidence: float) -> Array:
    """The one-sided level for an item's clearest comparison, its next clearest, and so on."""
    return (1 - confidence) / 2 / np.arange(size - 1, 0, -1)


def _intervals(result: Result, evidence: Array, needed: Array) -> list[Interval]:
    """``evidence[i, j]`` is that for j being on the side of i where the consensus has it."""
    placed, ranks = _placed(result)
    np.fill_diagonal(evidence, -np.inf)
    shown = np.zeros(evidence.shape, bool)
    for own, row in zip(shown, evidence, strict=True):
        clearest = (-row).argsort()[:-1]
        own[clearest] = np.logical_and.accumulate(row[clearest] >= needed)
    # Or else an item could seem sure of its place beside one that might take it.
    shown &= shown.T | (ranks == ranks[:, None])
    ahead = ranks < ranks[:, None]
    bests, worsts = 1 + (shown & ahead).sum(axis=1), len(placed) - (shown & ~ahead).sum(axis=1)
    spans = dict(
        zip(placed.tolist(), zip(bests.tolist(), worsts.tolist(), strict=True), strict=True)
    )
    return [spans.get(item) for item in range(len(result.ranks))]


def _linked(study: Study, placed: Array) -> Array:
    """Whether a chain of judgements leads from i down or across to j.

    Without one, a solver that always puts i ahead does so by habit and not on evidence.
    """
    counts = tally(study.profile, study.unranked, placed)
    # before[j, i] is twice the judges with i ahead of j, plus those who tie them.
    linked = np.packbits(counts.before.T > 0, axis=1)
    for through in range(len(placed)):  # Warshall's closure, on rows of bits
        linked[linked[:, through // 8] & (128 >> through % 8) > 0] |= linked[through]
    return np.unpackbits(linked, axis=1, count=len(placed)).astype(bool)
