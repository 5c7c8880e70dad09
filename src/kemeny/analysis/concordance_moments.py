"""The concordance test on data too large to shuffle a thousand times."""

import numpy as np

from kemeny.profile import Profile
from kemeny.tally import spans, tally
from kemeny.utils.arrays import Array, blocks


def approximate_p(profile: Profile, everything: bool, rng: np.random.Generator) -> float:
    """By a shifted chi-square with about the skew of the statistic, and its mean and variance."""
    from scipy.special import chdtrc

    size, ranked = len(profile.items), profile.levels > 0
    counts = tally(profile, "last" if everything else "ignore", np.arange(size))
    observed = np.square((counts.before - counts.before.T) * (float(counts.unit) / 2)).sum() / 2
    shuffled = np.ones_like(ranked) if everything else ranked
    length = shuffled.sum(axis=1).astype(float)
    ahead, not_behind = spans(profile.levels)
    ordered = (ahead * shuffled).sum(axis=1)
    scores = np.square((length[:, None] - not_behind - ahead) * shuffled).sum(axis=1)
    # A shuffled judge's variance on one pair, and its covariance on two with the same first item.
    variance = profile.weights**2 * ordered / (length * (length - 1) / 2)
    triples = np.maximum(length * (length - 1) * (length - 2), 1)
    covariance = profile.weights**2 * (scores - 2 * ordered) / triples
    mean = profile.counts @ (profile.weights**2 * ordered)
    spread = _variance(profile.counts, shuffled, variance, covariance, rng)
    if spread <= 0:
        return 1.0
    load = (profile.counts * variance * length) @ shuffled
    load /= load.max()
    freedom = max(1, (load**2).sum() ** 3 / (load**3).sum() ** 2 - 1)
    chi_square = freedom + (observed - mean) * np.sqrt(2 * freedom / spread)
    return float(chdtrc(freedom, max(0, chi_square)))


def _variance(
    counts: Array, shuffled: Array, variance: Array, covariance: Array, rng: np.random.Generator
) -> float:
    """The statistic's variance: a term for every two judges, by how many items both shuffle."""
    rows, size = shuffled.shape
    if shuffled.all() or not variance.any():
        terms = ((size * (size - 1) / 2, variance), (size * (size - 1) * (size - 2), covariance))
        return 2 * float(sum(n * (counts * own) @ (counts @ own - own) for n, own in terms))
    probes, times = np.arange(rows), counts.astype(float)
    if rows > (most := max(200, 20_000_000 // rows)):
        # Of very many rows, only a sample is held against all the others.
        chances = counts * variance * shuffled.sum(axis=1) ** 2
        probes = rng.choice(rows, most, p=chances / chances.sum())
        times = counts[probes] * chances.sum() / chances[probes] / most
    total, members = 0.0, shuffled.astype(np.float32)
    for some in blocks(len(probes), rows // 4):
        own = probes[some]
        both = (members[own] @ members.T).astype(float)
        pairs = both * (both - 1) / 2
        for shared, moment in ((pairs, variance), (2 * pairs * (both - 2), covariance)):
            others = shared @ (counts * moment) - shared[np.arange(len(own)), own] * moment[own]
            total += (times[some] * moment[own]) @ others
    return 2 * total
