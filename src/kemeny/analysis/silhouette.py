"""How well clusters of judges stand apart."""

from dataclasses import replace

import numpy as np

from kemeny.analysis.study import Study
from kemeny.profile import Profile
from kemeny.utils.arrays import Array

_SILHOUETTE_ROWS = 1_000


def silhouette(study: Study, profile: Profile, member: Array) -> float:
    """Rousseeuw's mean silhouette, each row standing for its count of judges."""
    if len(member) > _SILHOUETTE_ROWS:
        rng = np.random.default_rng(study.seed)
        counts = rng.multinomial(_SILHOUETTE_ROWS, profile.counts / profile.counts.sum())
        profile, member = replace(profile, counts=counts).take(counts > 0), member[counts > 0]
    profile, member = profile.take(profile.votes > 0), member[profile.votes > 0]
    present, member = np.unique(member, return_inverse=True)
    if len(present) < 2:
        return 0.0
    votes = (member[:, None] == np.arange(len(present))) * profile.votes[:, None]
    totals, rows = (
        study.pairs(profile.levels, profile.levels).distance @ votes,
        np.arange(len(member)),
    )
    others = votes.sum(axis=0)[member] - profile.weights
    near = totals[rows, member] / np.where(others > 0, others, 1)
    totals[rows, member] = np.inf
    far = (totals / votes.sum(axis=0)).min(axis=1)
    widest = np.maximum(near, far)
    widths = (far - near) / np.where(widest > 0, widest, 1) * (others > 0)
    return float(np.average(widths, weights=profile.votes))
