"""Would another sample of judges change the consensus, or the shortlist?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kemeny.analysis import intervals
from kemeny.analysis.grouping import sampling_units
from kemeny.analysis.intervals import FEWEST_SAMPLES, span_text
from kemeny.analysis.study import (
    Budget,
    Study,
    compile_for_tallies,
    group_numbers,
    listed,
    merged,
    recounted,
    spans_in,
)
from kemeny.batch import solve_each
from kemeny.definition import Definition, prepare
from kemeny.options import ADVANCE, BOOTSTRAP, WORKERS, given_of, takes, with_defaults
from kemeny.printing import Printable, Section
from kemeny.result import Result
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError, require_whole
from kemeny.utils.text import counted, listing
from kemeny.weights import pair_penalties, permuted_weighting

MOST_SAMPLES = 1_000_000
MOST_ITEMS = 3_000
# Under a budget, many samples with good rankings say more than a few with proved ones.
_SAMPLES_TO_FIT = 200
_FEWEST_JUDGES = 8


@dataclass(frozen=True, repr=False)
class Bootstrap(Printable):
    """The consensus of resampled judges. A position is 1 plus the number of items strictly ahead.

    Attributes
    ----------
    result
        The consensus of all the judges.
    confidence
        The confidence level of each interval, and of the shortlist as a whole.
    positions
        Samples × items, NaN where a sample leaves an item unplaced.
    intervals
        For each item, the best and worst position that it may have in the consensus of the whole
        population; None if it has no rank.
    kept
        Items × items: the share of the samples that place the pair as the consensus does.
    unproved, skipped
        How many samples were not proved optimal, and how many more did not fit in the budget.
    resample_by, independent
        The column by which judges were resampled in whole groups, if any; and the effective
        sample size, in those groups or else in judges.
    shortlist_size, shortlist
        K, and the names that are surely ``in`` the top K, ``open`` and surely ``out``.
    in_top, next_pairs
        Each item's share of the samples in the top K, and the few pairs whose further comparison
        would settle most. These four are None unless a shortlist was asked for.
    """

    result: Result
    confidence: float
    positions: Array
    intervals: list[tuple[int, int] | None]
    kept: Array
    unproved: int
    skipped: int
    resample_by: str | None
    independent: float
    shortlist_size: int | None = None
    shortlist: dict[str, list[str]] | None = None
    in_top: Array | None = None
    next_pairs: list[tuple[str, str]] | None = None

    @property
    def first(self) -> Array:
        """Each item's share of the samples in first place. Items tied at the top share one."""
        return _mean(_in_top(self.result, self.positions, 1))

    @property
    def absent(self) -> Array:
        """For each item, the share of the samples that do not place it."""
        shares: Array = np.isnan(self.positions).sum(axis=0) / max(len(self.positions), 1)
        return shares

    def to_dict(self) -> dict[str, Any]:
        """The result's JSON object, with the intervals and any shortlist."""
        answer = self.result.to_dict()
        if self.in_top is not None:
            answer |= {"shortlist": self.shortlist, "in_top": listed(self.in_top)}
            answer["next_pairs"] = [list(pair) for pair in self.next_pairs or ()]
        return answer | {
            "notes": answer["notes"] + self.cautions(),
            "samples": len(self.positions),
            "skipped_samples": self.skipped,
            "resample_by": self.resample_by,
            "confidence": self.confidence,
            "intervals": [interval and list(interval) for interval in self.intervals],
            "first": listed(self.first),
            "absent": listed(self.absent),
            "kept": listed(self.kept),
            "unproved_samples": self.unproved,
        }

    def rows(self) -> list[tuple[int, str, str, str, str]]:
        """Best first: rank, item, interval, share in first place, and share ahead of the next."""
        places, items, first = self.result.places, self.result.items, self.first
        order, rows = [item for item in self.result._shown(None) if places[item]], []
        for item, after in zip(order, [*order[1:], None], strict=False):
            share = np.nan if after is None else self.kept[item, after]
            kept = "" if np.isnan(share) else _percent(share)
            span = span_text(self.intervals[item])
            rows.append((places[item] or 0, items[item], span, _percent(first[item]), kept))
        return rows

    def cautions(self) -> list[str]:
        """Sentences on what widens the intervals: the budget, few samples or judges, rare items."""
        done, said = len(self.positions), []
        if self.skipped:
            said.append(
                f"{done:,} of {counted(done + self.skipped, 'sample')} fitted in the budget."
            )
        if done < FEWEST_SAMPLES:
            said.append("There are too few samples to narrow any interval.")
        elif done < _SAMPLES_TO_FIT:
            said.append("More samples may narrow the intervals.")
        if self.independent < _FEWEST_JUDGES - 1e-9:
            by = self.resample_by
            few = "judges" if by is None else f"values of {listing([by])}"
            said.append(f"So few {few} carry the weight that little can be settled.")
        shares = zip(self.result.items, self.absent, self.intervals, strict=True)
        if rare := [item for item, share, span in shares if span and share > 1 - self.confidence]:
            said.append(
                f"Some samples say nothing of {listing(rare, 3)}. Such an item could stand "
                "anywhere, which widens the other intervals too."
            )
        return said

    def table(self) -> list[Sequence[object]]:
        """Each item's rank, interval and share of first places, and any shortlist's verdict."""
        best, worst = zip(*(span or (None, None) for span in self.intervals), strict=True)
        columns: dict[str, Sequence[object]] = {
            "item": self.result.items,
            "rank": self.result.places,
            "interval from": best,
            "interval to": worst,
            "first": listed(self.first),
        }
        if self.in_top is not None:
            columns |= {"in top": listed(self.in_top), "shortlist": self._verdicts()}
        return [tuple(columns), *zip(*columns.values(), strict=True)]

    def sections(self, top: int | None = None) -> list[Section]:
        result, level, by = self.result, f"{100 * self.confidence:g}%", self.resample_by
        rows: list[Sequence[object]]
        titles = "rank", "item", f"{level} interval"
        if self.in_top is None:
            rows = [(*titles, "first", "order to next kept")]
            rows += [*self.rows(), *((None, name, "", "", "") for name in result.provisional)]
        else:
            shares = zip(self.in_top, result.places, strict=True)
            in_top = (_percent(share) if place else "" for share, place in shares)
            columns = result.places, result.items, map(span_text, self.intervals), in_top
            rows = [(*titles, f"in top {self.shortlist_size}", "shortlist")]
            rows += zip(*columns, self._verdicts(), strict=True)
        drawn = "the judges" if by is None else f"whole values of {listing([by])}"
        lines = [f"{counted(len(self.positions), 'sample')} of {drawn}, with replacement."]
        if self.unproved:
            lines[0] += f" Of those, {self.unproved:,} were not proved optimal."
        under = "\n".join([*lines, *self.cautions(), result.summary()])
        return [self._items_table(rows, top, "><>>"), "\n".join(self._decision(level)), under]

    def _verdicts(self) -> list[str | None]:
        verdicts = {name: key for key, names in (self.shortlist or {}).items() for name in names}
        return [verdicts.get(name) for name in self.result.items]

    def _decision(self, level: str) -> list[str]:
        if self.shortlist is None or self.shortlist_size is None:
            return []
        inside, undecided, outside = map(len, self.shortlist.values())
        left = f" for {counted(self.shortlist_size - inside, 'place')}" if undecided else ""
        lines = [
            f"The top {self.shortlist_size}, with {level} confidence: {inside:,} surely in, "
            f"{undecided:,} open{left}, {outside:,} surely out."
        ]
        if pairs := [
            " against ".join(listing([name]) for name in pair) for pair in self.next_pairs or ()
        ]:
            lines.append(f"Compare next: {'; '.join(pairs)}.")
        return lines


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
        The consensus, each sample's positions, the intervals, and any shortlist.

    Raises
    ------
    KemenyError
        For bad input, for pairwise input, which has no judges to draw, and past 3,000 items.

    Examples
    --------
    >>> sampled = bootstrap(["A > B > C", "A > C > B"] * 6, samples=40, shortlist=2)
    >>> sampled.intervals, sampled.shortlist
    ([(1, 1), (2, 3), (2, 3)], {'in': ['A'], 'open': ['B', 'C'], 'out': []})
    """
    study = Study.of(profile, options, "The bootstrap", MOST_ITEMS).with_judges()
    asked, budget = with_defaults(BOOTSTRAP, options), Budget.of(options.get("budget"))
    require_sampling(study, asked)
    units = sampling_units(asked["resample_by"], study.profile)
    return bootstrap_around(study, study.limited(budget.left / 3).solve(), units, budget, asked)


def require_sampling(study: Study, asked: Mapping[str, Any]) -> None:
    """Refuse a bad number of samples, confidence or size of the shortlist."""
    count = require_whole("The number of samples", asked["samples"], 1)
    if not 0 < asked["confidence"] < 1:
        raise KemenyError(f"The confidence must be between 0 and 1, not {asked['confidence']}.")
    if count > MOST_SAMPLES or count * len(study.profile.items) > 10**8:
        raise KemenyError(
            f"The bootstrap takes at most {MOST_SAMPLES:,} samples, and 10^8 samples × items."
        )
    if asked["shortlist"] is not None:
        size = require_whole("The shortlist's size", asked["shortlist"], 1)
        most = len(_rivals(study))
        if size > most:
            raise KemenyError(
                f"A shortlist of {size:,} is longer than the {counted(most, 'item')}."
            )


def bootstrap_around(
    study: Study, result: Result, units: Array | None, budget: Budget, asked: Mapping[str, Any]
) -> Bootstrap:
    """`bootstrap`, given the consensus, each row's sampling unit and the options ``asked``."""
    samples, confidence = int(asked["samples"]), asked["confidence"]
    levels, unproved = _solve_samples(study, units, budget, asked)
    positions = spans_in(result, levels)[0] + 1
    p_values = intervals.bootstrap_p_values(study, result, positions, units, confidence)
    votes, weights = study.profile.votes, study.profile.weights
    squares = votes @ weights if units is None else np.square(np.bincount(units, votes)).sum()
    sampled = Bootstrap(
        result,
        confidence,
        positions,
        intervals.position_intervals(result, p_values, confidence),
        _kept(result, positions),
        unproved,
        samples - len(levels),
        asked["resample_by"],
        float(votes.sum() ** 2 / squares),
    )
    if asked["shortlist"] is None:
        return sampled
    size = int(asked["shortlist"])
    in_top = _in_top(result, positions, size)
    lists, pairs = intervals.shortlist_verdicts(
        result, _rivals(study), p_values, in_top, size, confidence
    )
    return replace(
        sampled, shortlist_size=size, shortlist=lists, in_top=_mean(in_top), next_pairs=pairs
    )


def _rivals(study: Study) -> Array:
    """The items that may be in the true top k: all but those of weight zero."""
    return pair_penalties(study.profile, **study.definition.weighting).kept


def _solve_samples(
    study: Study, units: Array | None, budget: Budget, asked: Mapping[str, Any]
) -> tuple[Array, int]:
    """Samples × items of dense ranks, for those within the budget; and how many are unproved."""
    samples, items = int(asked["samples"]), study.profile.items
    keywords = study.limited(budget.left / min(samples, _SAMPLES_TO_FIT)).for_parts()
    levels, done = np.zeros((samples, len(items)), np.int16), np.zeros(samples, bool)
    orders, unproved = {}, 0

    def problems() -> Iterator[tuple[int, Definition]]:
        for sample, (order, drawn) in zip(range(samples), _resamples(study, units), strict=False):
            if budget.spent:
                return
            if _is_solvable(study, drawn):
                orders[sample] = order
                yield sample, drawn
            else:
                done[sample] = True

    compile_for_tallies(samples, study.profile)
    keywords |= given_of(WORKERS | ADVANCE, asked)
    for sample, (ranks, proved) in solve_each(problems(), keywords, _ranks_and_proof):
        levels[sample, orders.pop(sample)], done[sample] = ranks, True
        unproved += not proved
        if budget.spent:
            break
    return levels[done], unproved


def _resamples(study: Study, units: Array | None) -> Iterator[tuple[Array, Definition]]:
    """Yield endless pairs of a random order of the items and a resample in that order.

    A method may break ties by the order of the items, and a fixed order would look like agreement.
    """
    rng, items = np.random.default_rng(study.seed), study.profile.items
    by_name = np.array(sorted(range(len(items)), key=items.__getitem__))
    whole = _reordered(study.definition, by_name)
    distinct, row = merged(whole.profile)
    sizes = distinct.counts if units is None else np.ones(units.max() + 1, np.int64)
    while True:
        counts = rng.multinomial(sizes.sum(), sizes / sizes.sum())
        if units is not None:
            counts = np.bincount(row, counts[units] * whole.profile.counts).astype(np.int64)
        order = rng.permutation(len(items))
        yield by_name[order], _reordered(whole.on(recounted(distinct, counts)), order)


def _reordered(definition: Definition, order: Array) -> Definition:
    return replace(
        definition,
        profile=definition.profile.among(order),
        weighting=permuted_weighting(definition.weighting, definition.profile.items, order),
        provisional=np.sort(order.argsort()[definition.provisional]),
    )


def _is_solvable(study: Study, sample: Definition) -> bool:
    """Whether the sample has a vote, and the items that the constraints need."""
    if not sample.profile.votes.any():
        return False
    if study.constrained and len(sample.penalties().kept) < len(study.penalties.kept):
        try:
            prepare(sample, study.search)
        except KemenyError:
            return False
    return True


def _ranks_and_proof(result: Result) -> tuple[list[int], bool]:
    ranks = [rank or 0 for rank in result.ranks]
    return ranks, result.status == "optimal" or not any(ranks)


def _in_top(result: Result, positions: Array, size: int) -> Array:
    """Samples × items: 1 if in the top ``size`` of its group. A tie shares the places left."""
    ahead, not_behind = spans_in(result, np.nan_to_num(positions).astype(np.int16))
    shares: Array = np.nan_to_num(np.clip((size - ahead) / (not_behind - ahead), 0, 1))
    return shares


def _kept(result: Result, positions: Array) -> Array:
    """Items × items: the share of the samples that place the pair as the consensus does."""
    places, by_item = np.array(result.places, float), positions.T.astype(np.float32, order="C")
    kept, groups = np.full((len(places),) * 2, np.nan), group_numbers(result)
    for item, own in enumerate(by_item):
        for same in (np.less, np.equal):
            others = np.flatnonzero(same(places[item], places) & (groups == groups[item]))
            kept[item, others] = kept[others, item] = same(own, by_item[others]).sum(axis=1)
    kept /= len(positions) or np.nan
    return kept


def _mean(by_sample: Array) -> Array:
    means: Array = by_sample.sum(axis=0) / (len(by_sample) or np.nan)
    return means


def _percent(share: float) -> str:
    return "-" if np.isnan(share) else f"{share:.1%}"
