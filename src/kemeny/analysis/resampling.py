"""Would another sample of judges change the consensus?"""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from kemeny.analysis.bootstrap_result import FEWEST_SAMPLES, Bootstrap
from kemeny.analysis.budget import Budget
from kemeny.analysis.intervals import from_samples
from kemeny.analysis.study import Study, levels_of, merged, prepare_for, recounted
from kemeny.measures.distances import require_judges
from kemeny.options import BOOTSTRAP, takes, with_defaults
from kemeny.result import Result
from kemeny.utils.arrays import Array, positions
from kemeny.utils.errors import KemenyError, require_whole
from kemeny.utils.parallel import run_tasks
from kemeny.weights import permuted_weighting

MOST_SAMPLES = 1_000_000
MOST_ITEMS = 3_000
_SAMPLES_PER_TASK = 25
# Under a budget, many samples with good rankings say more than a few with proved ones.
_SAMPLES_TO_FIT = 200


@takes(BOOTSTRAP)
def bootstrap(profile: Any, **options: Any) -> Bootstrap:
    """Solve for many resamples of the judges, and give each item an interval of positions.

    The result depends on the seed, but not on ``jobs``, the Dask ``scheduler``, or the order of
    the rows and columns, unless a time limit or the budget cuts it short.

    Parameters
    ----------
    profile
        The judges, in any form that `kemeny.solve` takes.

    Returns
    -------
    Bootstrap
        The consensus, each sample's positions, and the intervals.

    Raises
    ------
    KemenyError
        For bad input, for pairwise input, which has no judges to draw, and past 3,000 items.

    Examples
    --------
    >>> bootstrap([["A", "B"]] * 12, samples=40).intervals
    [(1, 1), (2, 2)]
    """
    study = Study.of(profile, options)
    return bootstrap_around(study, None, Budget.of(options.get("budget")), options)


def require_samples(study: Study, samples: Any, confidence: float) -> int:
    """The number of samples, if a bootstrap of that size and level can be run."""
    count, size = require_whole("The number of samples", samples, 1), len(study.profile.items)
    require_judges(study.profile)
    if not 0 < confidence < 1:
        raise KemenyError(f"The confidence must be between 0 and 1, not {confidence}.")
    if count > MOST_SAMPLES or size > MOST_ITEMS or count * size > 10**8:
        raise KemenyError(
            f"The bootstrap takes at most {MOST_SAMPLES:,} samples, {MOST_ITEMS:,} items, and "
            "100,000,000 of the two multiplied."
        )
    return count


def bootstrap_around(
    study: Study, result: Result | None, budget: Budget, options: Mapping[str, Any]
) -> Bootstrap:
    """`bootstrap`, with the consensus of all the judges if that is already found."""
    asked, items = with_defaults(BOOTSTRAP, options), study.profile.items
    samples = require_samples(study, asked["samples"], asked["confidence"])
    result = result or study.limited(budget.left / 3).solve()
    by_name = np.array(sorted(range(len(items)), key=items.__getitem__))
    drawn = _permuted(study, by_name).limited(budget.left / min(samples, _SAMPLES_TO_FIT))
    drawn = replace(drawn.in_background(), profile=merged(drawn.profile)[0])

    places, done, unproved = np.empty((samples, len(items))), np.zeros(samples, bool), 0
    tasks = _tasks(drawn, samples, budget)
    for first, found, missed in run_tasks(_solve_samples, tasks, asked["jobs"], asked["scheduler"]):
        part = slice(first, first + len(found))
        places[part, by_name], done[part] = found, True
        unproved += missed
        if asked["advance"] is not None:
            asked["advance"](len(found))
    places, skipped = places[done], samples - int(done.sum())
    usable = places[:0] if skipped and len(places) < FEWEST_SAMPLES else places
    intervals = from_samples(study, result, usable, asked["confidence"])
    first_places, kept = _first_places(places), _kept(result, places)
    return Bootstrap(
        result, asked["confidence"], places, intervals, first_places, kept, unproved, skipped
    )


def _tasks(study: Study, samples: int, budget: Budget) -> Iterator[tuple[Any, ...]]:
    for first in range(0, samples, _SAMPLES_PER_TASK):
        if budget.spent:
            return
        # A task may wait in another process's queue, where only the time of day means the same.
        part = range(samples)[first : first + _SAMPLES_PER_TASK]
        yield study, part, samples, time.time() + budget.left


def _permuted(study: Study, order: Array) -> Study:
    profile = study.profile
    items = tuple(profile.items[item] for item in order)
    return replace(
        study,
        profile=replace(profile, items=items, levels=profile.levels[:, order]),
        weighting=permuted_weighting(study.weighting, profile.items, order),
    )


def _solve_samples(study: Study, part: range, samples: int, until: float) -> tuple[int, Array, int]:
    """The first sample's number, the positions in those that fit in, and how many are unproved."""
    budget = Budget.of(max(0, until - time.time()))
    prepare_for(samples, study.profile)
    places, unproved = np.full((len(part), len(study.profile.items)), np.nan), 0
    for row, sample in enumerate(part):
        if budget.spent:
            return part.start, places[:row], unproved
        unproved += not _solve_sample(study, sample, places[row])
    return part.start, places, unproved


def _solve_sample(study: Study, sample: int, places: Array) -> bool:
    """Fill in the positions of the items that the sample places. False if they are not proved."""
    rng, profile = np.random.default_rng([study.seed, sample]), study.profile
    judges = profile.counts.sum()
    drawn = recounted(profile, rng.multinomial(judges, profile.counts / judges))
    if not drawn.votes.any():
        return True
    # A solver settles equal optima by the items' order, so that order is drawn too.
    order = rng.permutation(len(places))
    try:
        result = _permuted(replace(study, profile=drawn), order).solve(
            seed=int(rng.integers(2**31))
        )
    except KemenyError:
        # The requirements hold for all the judges, but may name an item that this sample lacks.
        if study.constrained:
            return True
        raise
    ranks = levels_of([result])[0]
    places[order[ranks > 0]] = positions(ranks[ranks > 0])
    return result.status == "optimal" or not len(result.ranking)


def _first_places(places: Array) -> Array:
    top = places == 1
    shares = (top / np.maximum(top.sum(axis=1, keepdims=True), 1)).sum(axis=0)
    first: Array = shares / (len(places) or np.nan)
    return first


def _kept(result: Result, places: Array) -> Array:
    ranks, by_item = np.array(result.ranks, float), places.T.astype(np.float32, order="C")
    kept = np.full((len(ranks),) * 2, np.nan)
    for item, own in enumerate(by_item):
        for same in (np.less, np.equal):
            others = np.flatnonzero(same(ranks[item], ranks))
            kept[item, others] = kept[others, item] = same(own, by_item[others]).sum(axis=1)
    kept /= len(places) or np.nan
    return kept
