"""Judges whose scores run against the others', as error rates do among accuracies."""

import warnings

import numpy as np

from kemeny.io.headings import runs_downward
from kemeny.io.reading import Reading
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyWarning
from kemeny.utils.frames import as_levels
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

_OPPOSITE = -0.7
_MOST_JUDGES = 300
_MOST_PEOPLE = 30


def opposite_judges(values: Array, labels: list[str]) -> list[int]:
    """The rows of judges × items whose ranks correlate strongly and negatively with the rest's.

    Of two such camps, it is the one whose labels say that less is better, or else the smaller.
    """
    if not 3 <= len(values) <= _MOST_JUDGES or values.shape[1] < 3:
        return []
    levels = as_levels(values, 1)
    ranked = levels > 0
    centred = ranked * (levels - (levels.sum(axis=1) / np.maximum(ranked.sum(axis=1), 1))[:, None])
    centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
    correlation = centred @ centred.T
    # The leading eigenvector parts the judges into two camps, if there are two.
    camp = np.linalg.eigh(correlation)[1][:, -1] < 0
    if camp.all() or not camp.any():
        return []
    named = np.array([runs_downward(label) for label in labels])
    if (named[camp].sum(), -camp.sum()) < (named[~camp].sum(), -(~camp).sum()):
        camp = ~camp
    across = correlation[:, ~camp]
    against = camp & (
        (across.mean(axis=1) < _OPPOSITE)
        | (across.min(axis=1) < -0.99) & (across.max(axis=1) < 0.1)
    )
    return np.flatnonzero(against).tolist()


def warn_of_opposite_judges(reading: Reading) -> None:
    """Warn if a table of scores has such judges."""
    profile, roles = reading.profile, {role for _, role in reading.columns}
    judges, items = profile.levels.shape
    scored = reading.layout == "scores" or (reading.layout == "long" and "score" in roles)
    # Rows are mostly people, who do disagree, and on few items may do so wholly by chance.
    suspect = reading.layout == "scores" and "judge" in roles
    suspect = suspect or (judges <= _MOST_PEOPLE and items >= 5)
    if not scored or not suspect or profile.labels is None or judges > _MOST_JUDGES:
        return
    labels = profile.judge_names()
    if opposite := [labels[at] for at in opposite_judges(profile.ranks, labels)]:
        verb = "runs" if len(opposite) == 1 else "run"
        warnings.warn(
            f"{listing(opposite)} {verb} nearly opposite to the other judges. If lower is better "
            f"there and higher elsewhere, pass {spell(lower_is_better=','.join(opposite))}.",
            KemenyWarning,
            stacklevel=2,
        )
