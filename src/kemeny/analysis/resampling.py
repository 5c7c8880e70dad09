"""Would another sample of judges change the consensus?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np

from kemeny.analysis.study import Study, listed, merged, prepare_for, recounted
from kemeny.api.result import Result
from kemeny.api.settings import Settings
from kemeny.api.written import Written
from kemeny.data.weights import permuted_weighting
from kemeny.measures.distances import require_judges
from kemeny.support.arrays import Array, positions
from kemeny.support.errors import KemenyError, require_whole
from kemeny.support.parallel import run_tasks
from kemeny.support.text import columns_text, counted

MOST_SAMPLES = 1_000_000
MOST_ITEMS = 3_000
_SAMPLES_PER_TASK = 25


@dataclass(frozen=True, repr=False)
class Bootstrap(Written):
    """The consensus of resampled judges. A position is 1 plus the number of items strictly ahead.

    Attributes
    ----------
    positions
        Samples × items, NaN where a sample leaves an item unplaced.
    intervals
        For each item, the least and greatest position of the central ``confidence`` of samples.
    first
        Each item's chance of coming first. Items tied at the top share a sample.
    kept
        Items × items: the share of the samples that place the pair as the consensus does.
    unproved
        How many samples were not solved to proved optimality.
    """

    result: Result
    confidence: float
    positions: Array
    intervals: list[tuple[int, int] | None]
    first: Array
    kept: Array
    unproved: int

    def to_dict(self) -> dict[str, Any]:
        return self.result.to_dict() | {
            "samples": len(self.positions),
            "confidence": self.confidence,
            "intervals": [interval and list(interval) for interval in self.intervals],
            "first": listed(self.first),
            "kept": listed(self.kept),
            "unproved_samples": self.unproved,
        }

    def rows(self) -> list[tuple[int, str, str, str, str]]:
        """Rank, item, interval, chance of first, and how often its place to the next is kept."""
        ranks = self.result.ranks
        order = sorted((rank, item) for item, rank in enumerate(ranks) if rank is not None)
        rows = []
        for at, (rank, item) in enumerate(order):
            span = "–".join(map(str, dict.fromkeys(self.intervals[item] or ())))
            kept = f"{self.kept[item, order[at + 1][1]]:.1%}" if at + 1 < len(order) else ""
            rows.append((rank, self.result.items[item], span, f"{self.first[item]:.1%}", kept))
        return rows

    def table(self) -> list[Sequence[object]]:
        """Each item's rank, interval and chance of coming first."""
        rows = zip(
            self.result.items, self.result.ranks, self.intervals, self.first.tolist(), strict=True
        )
        cells = [(item, rank, *(span or (None, None)), first) for item, rank, span, first in rows]
        return [("item", "rank", "interval from", "interval to", "first"), *cells]

    def __str__(self) -> str:
        header = (
            "rank",
            "item",
            f"{100 * self.confidence:g}% interval",
            "first",
            "order to next kept",
        )
        unproved = f" Of those, {self.unproved:,} were not proved optimal." * bool(self.unproved)
        samples = (
            f"{counted(len(self.positions), 'sample')} of the judges, with replacement.{unproved}"
        )
        table = columns_text([header, *self.rows()], "><>>>")
        return "\n".join([table, "", samples, self.result.summary()])


def bootstrap(
    profile: Any,
    *,
    samples: int = 1000,
    confidence: float = 0.95,
    jobs: int = 1,
    scheduler: str | None = None,
    advance: Callable[[int], None] | None = None,
    **settings: Unpack[Settings],
) -> Bootstrap:
    """Solve for many resamples of the judges, each within the time limit.

    The result depends on the seed, but not on ``jobs``, the Dask ``scheduler``, or the order of
    the rows and columns. ``advance`` is told how many more samples are done.

    >>> bootstrap([["A", "B"], ["A", "B"]], samples=10).intervals
    [(1, 1), (2, 2)]
    """
    study = Study.of(profile, settings)
    return bootstrap_around(study, None, samples, confidence, jobs, scheduler, advance)


def bootstrap_around(
    study: Study,
    result: Result | None,
    samples: int,
    confidence: float,
    jobs: int,
    scheduler: str | None,
    advance: Callable[[int], None] | None,
) -> Bootstrap:
    """`bootstrap`, with the consensus of all the judges if that is already found."""
    samples = require_whole("The number of samples", samples, 1)
    require_judges(study.profile)
    items = study.profile.items
    if not 0 < confidence < 1:
        raise KemenyError(f"The confidence must be between 0 and 1, not {confidence}.")
    if samples > MOST_SAMPLES or len(items) > MOST_ITEMS or samples * len(items) > 10**8:
        raise KemenyError(
            f"The bootstrap takes at most {MOST_SAMPLES:,} samples, {MOST_ITEMS:,} items, and "
            "100,000,000 of the two multiplied."
        )
    result = result or study.solve()
    by_name = np.array(sorted(range(len(items)), key=items.__getitem__))
    sorted_study = _permuted(study, by_name)
    quiet = sorted_study.search | {"progress": None, "start": None, "threads": 1}
    sorted_study = replace(sorted_study, profile=merged(sorted_study.profile)[0], search=quiet)
    parts = [
        range(samples)[at : at + _SAMPLES_PER_TASK] for at in range(0, samples, _SAMPLES_PER_TASK)
    ]
    places, unproved = np.empty((samples, len(items))), 0
    tasks = ((sorted_study, part, samples) for part in parts)
    for part, found, missed in run_tasks(_solve_samples, tasks, jobs, scheduler):
        places[part.start : part.stop, by_name] = found
        unproved += missed
        if advance is not None:
            advance(len(part))
    return _summary(result, confidence, places, unproved)


def _permuted(study: Study, order: Array) -> Study:
    profile = study.profile
    items = tuple(profile.items[item] for item in order)
    return replace(
        study,
        profile=replace(profile, items=items, levels=profile.levels[:, order]),
        weighting=permuted_weighting(study.weighting, profile.items, order),
    )


def _solve_samples(study: Study, part: range, samples: int) -> tuple[range, Array, int]:
    profile, size = study.profile, len(study.profile.items)
    prepare_for(samples, profile)
    places, unproved, judges = np.full((len(part), size), np.nan), 0, profile.counts.sum()
    for row, sample in enumerate(part):
        rng = np.random.default_rng([study.seed, sample])
        drawn = recounted(profile, rng.multinomial(judges, profile.counts / judges))
        if not drawn.votes.any():
            continue
        # A solver settles equal optima by the items' order, so that order is drawn too.
        order = rng.permutation(size)
        result = _permuted(replace(study, profile=drawn), order).solve(
            seed=int(rng.integers(2**31))
        )
        ranks = np.array(result.ranks, float)
        placed = ~np.isnan(ranks)
        places[row, order[placed]] = positions(ranks[placed])
        unproved += result.status != "optimal"
    return part, places, unproved


def _summary(result: Result, confidence: float, places: Array, unproved: int) -> Bootstrap:
    intervals: list[tuple[int, int] | None] = []
    ranks, kept = np.array(result.ranks, float), np.empty((places.shape[1],) * 2)
    for item, own in enumerate(places.T):
        seen = np.sort(own[~np.isnan(own)])
        tail = int((1 - confidence) / 2 * len(seen) + 1e-9)
        intervals.append((int(seen[tail]), int(seen[-1 - tail])) if len(seen) else None)
        wanted = np.sign(ranks[item] - ranks)
        kept[item] = (np.sign(own[:, None] - places) == wanted).mean(axis=0) + 0 * wanted
    top = places == 1
    first = (top / np.maximum(top.sum(axis=1, keepdims=True), 1)).mean(axis=0)
    return Bootstrap(result, confidence, places, intervals, first, kept, unproved)
