"""Test whether the judges form camps at all.

Even noise can be split. So, as in the gap statistic (Tibshirani, Walther and Hastie, 2001), the
split is compared with those of simulated judges who form one camp: each sees the same merits with
independent normal noise. Merits and noise are fitted so that the items' ranks have the means and
the spread of the data. Each simulated judge copies a real one's ties and omissions.
"""

import numpy as np

from kemeny.analysis.study import (
    Study,
)
from kemeny.profile import Profile
from kemeny.tally import spans
from kemeny.utils.arrays import Array

_REFERENCES = 39
_MOST_JUDGES = 500
_FITTING_STEPS = 30
_SPLITTING_STEPS = 10
# An item's noise is at most this many times the median. Any more spread is evidence of camps.
_MOST_NOISE = 1.2
# No real camp has exactly normal noise, and with many judges that alone would be significant. So
# two clusters must explain this much more variance than the references' mean, or more clusters
# leave this much less.
_LEAST_GAIN = 0.15
_LEAST_DROP = 0.3


def has_camps(study: Study, profile: Profile, count: int) -> bool:
    """Whether 2 or ``count`` clusters fit these judges better than a simulated single camp."""
    rng = np.random.default_rng([study.seed, 0])
    counts = profile.counts * (profile.weights > 0)
    if counts.sum() > _MOST_JUDGES:
        counts = rng.multinomial(_MOST_JUDGES, counts / counts.sum())
    levels = profile.levels[:, study.penalties.kept].repeat(counts, axis=0)
    seen = levels > 0 if study.unranked == "ignore" else np.ones(levels.shape, bool)
    ahead, not_behind = spans(levels)
    lengths = seen.sum(axis=1, keepdims=True)
    scores = (lengths - ahead - not_behind) / (lengths + 1) * seen
    importance = np.sqrt(study.penalties.dense().sum(axis=1))

    def explained(own: Array) -> Array:
        return _explained(_centred(own, seen) * importance, count)

    merits, noise = _fitted_camp(scores, seen, rng)
    references = np.array(
        [explained(_simulated(scores, seen, merits, noise, rng)) for _ in range(_REFERENCES)]
    )
    observed, mean = explained(scores), references.mean(axis=0)
    significant = observed > references.max(axis=0) + 1e-9
    by_two = significant[0] and observed[0] > (1 + _LEAST_GAIN) * mean[0]
    return bool(
        by_two or (significant[-1] and 1 - observed[-1] < (1 - _LEAST_DROP) * (1 - mean[-1]))
    )


def _means(scores: Array, seen: Array) -> Array:
    means: Array = scores.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    return means


def _centred(scores: Array, seen: Array) -> Array:
    centred: Array = (scores - _means(scores, seen)) * seen
    return centred


def _simulated(
    scores: Array, seen: Array, merits: Array, noise: Array, rng: np.random.Generator
) -> Array:
    """Simulate one camp: each judge's scores go to its items in the order of merit plus noise."""
    perceived = np.where(seen, rng.normal(merits, noise, scores.shape), np.inf)
    simulated, own = np.empty_like(scores), np.sort(np.where(seen, scores, np.inf), axis=1)
    np.put_along_axis(simulated, perceived.argsort(axis=1), own, axis=1)
    return np.where(seen, simulated, 0)


def _fitted_camp(scores: Array, seen: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Each item's merit and noise, fitted to the mean and the variance of its scores."""
    repeats = (_MOST_JUDGES // len(scores), 1)
    scores, seen = np.tile(scores, repeats), np.tile(seen, repeats)

    def variances(own: Array) -> Array:
        return _means(_centred(own, seen) ** 2, seen) + 1e-6

    means, wanted = _means(scores, seen), variances(scores)
    spread = np.sqrt(wanted.mean())
    merits, noise = means / spread, np.ones(len(means))
    for _ in range(_FITTING_STEPS):
        simulated = _simulated(scores, seen, merits, noise, rng)
        found = variances(simulated)
        merits += (means - _means(simulated, seen)) / spread / 2
        merits *= np.clip(np.sqrt(found.mean()) / spread, 0.8, 1.25)
        noise *= (wanted / found) ** 0.2
        noise = np.clip(noise / np.median(noise), 1 / _MOST_NOISE, _MOST_NOISE)
    return merits, noise


def _explained(points: Array, count: int) -> Array:
    """The share of the variance that 2, 3, … ``count`` clusters explain, by bisecting 2-means."""
    splits, gains = [_split(points)], []
    for _ in range(count - 1):
        splits.sort(key=lambda split: split[0])
        gain, parts = splits.pop()
        gains.append(gain)
        splits += map(_split, parts if len(gains) < count - 1 else [])
    shares: Array = np.cumsum(gains) / (np.square(points).sum() or 1)
    return shares


def _split(points: Array) -> tuple[float, list[Array]]:
    """Bisect by 2-means, started by PCA: the between-cluster sum of squares, and the clusters."""
    points = points - points.mean(axis=0)
    component = points[:, points.var(axis=0).argmax()]
    for _ in range(_SPLITTING_STEPS):
        component = points @ (component @ points) / (component @ component or 1)
    side = component > 0
    for _ in range(_SPLITTING_STEPS):
        if side.all() or not side.any():
            return 0.0, [points]
        parts = [points[side], points[~side]]
        first, second = (part.mean(axis=0) for part in parts)
        before, side = side, (points - (first + second) / 2) @ (first - second) > 0
        if (side == before).all():
            break
    return len(parts[0]) * first @ first + len(parts[1]) * second @ second, parts
