"""Which items are surely ahead of which, and the intervals and the shortlist that follow.

An item's position is at least 1 plus the number of items shown to be ahead of it, and at most the
number of items less those shown to be behind (Mogstad, Romano, Shaikh and Wilhelm, 2024). The
p-values come from the data. The bootstrap only confirms them, so fewer samples never claim more.
"""

from collections import Counter

import numpy as np

from kemeny.analysis.ratings import fit_strengths
from kemeny.analysis.study import Study, group_numbers, pair_votes
from kemeny.profile import Profile
from kemeny.result import Result
from kemeny.tally import tally
from kemeny.utils.arrays import Array

Interval = tuple[int, int] | None

FEWEST_SAMPLES = 20
# The level of the Clopper–Pearson bound on the share of samples that reverse a pair.
_SAMPLING_CONFIDENCE = 0.99
_MOST_NEXT_PAIRS = 5


def majority_p_values(study: Study, result: Result, units: Array | None = None) -> Array:
    """Placed items × placed items: the p-value for i being ahead of j, by a sign test.

    It is 1 unless the consensus has i ahead too. It is also 1 on a cycle of clear majorities,
    since the consensus of other judges may break that cycle at a different pair.
    """
    ranks = _placed(result)[1]
    p_values = _sign_tests(study, result, units)
    on_cycle = _closure(p_values <= 0.05 / max(len(ranks), 1)).T
    return np.where((ranks[:, None] < ranks) & ~on_cycle, p_values, 1)


def bootstrap_p_values(
    study: Study, result: Result, positions: Array, units: Array | None, confidence: float
) -> Array:
    """`majority_p_values`, improved by the ratings for the pairs that the samples confirm.

    Ratings use all of an item's comparisons, so their test has more power than the sign test. They
    are not the consensus, so the pair's order must also hold in ``confidence`` of the samples.
    ``positions`` is samples × items, and ``units`` is each row's sampling unit, if any.
    """
    from scipy.special import betaincinv

    placed, ranks = _placed(result)
    if len(positions) < FEWEST_SAMPLES or len(placed) < 2:
        return np.ones((len(placed),) * 2)
    by_item, samples = positions[:, placed].T.astype(np.float32, order="C"), len(positions)
    # A sample that lacks one of the two items has NaN there, and so counts against the pair.
    failures = samples - np.array([(own < by_item).sum(axis=1) for own in by_item])
    counts = np.arange(samples)
    bounds = np.append(betaincinv(counts + 1, samples - counts, _SAMPLING_CONFIDENCE), 1)
    failure_rate = np.where(ranks[:, None] < ranks, bounds[failures], 1)
    by_rating = fit_strengths(study, group_numbers(result)[placed], units, linear=True).p_values()
    by_data = np.minimum(by_rating, _sign_tests(study, result, units))
    confirmed = np.where(failure_rate <= 1 - confidence, by_data, 1)
    if study.constrained:
        # The constraints may fix an order that no majority has, or overrule one that is clear.
        return np.minimum(confirmed, failure_rate)
    # Without a chain of judgements from i down to j, only the rule for equal optima orders them.
    linked = _closure(tally(study.profile, study.unranked, placed).before.T > 0)
    return np.minimum(np.where(linked, confirmed, 1), majority_p_values(study, result, units))


def position_intervals(result: Result, p_values: Array, confidence: float) -> list[Interval]:
    """Each item's best and worst position in its group; None if it has no rank.

    Of an item's comparisons with the m − 1 others, each can err in one direction only. So Holm's
    method runs over m − 1 one-sided tests.
    """
    placed, intervals = _placed(result)[0], dict[int, Interval]()
    group = group_numbers(result)[placed]
    for number in np.unique(group):
        members = np.flatnonzero(group == number)
        own, size = p_values[np.ix_(members, members)], len(members)
        levels, passed = (1 - confidence) / np.arange(size - 1, 0, -1), np.zeros(own.shape, bool)
        for row, tests in zip(passed, np.minimum(own, own.T), strict=True):
            clearest = tests.argsort()[:-1]
            row[clearest] = np.logical_and.accumulate(tests[clearest] <= levels)
        # A pair must pass for both items, or one could seem sure of a place the other may take.
        ahead = _closure(passed & passed.T & (own < own.T))
        best, worst = (1 + ahead.sum(axis=0)).tolist(), (size - ahead.sum(axis=1)).tolist()
        intervals |= zip(placed[members].tolist(), zip(best, worst, strict=True), strict=True)
    return [intervals.get(item) for item in range(len(result.items))]


def shortlist_verdicts(
    result: Result, rivals: Array, p_values: Array, in_top: Array, size: int, confidence: float
) -> tuple[dict[str, list[str]], list[tuple[str, str]]]:
    """Sort the ``rivals`` into in, open and out of the top ``size``; and name pairs to compare.

    Any wrong verdict needs one of the m − K items outside the top to be shown ahead of one of the
    K inside. So the level is split over K(m − K) tests. ``in_top`` is samples × items.
    """
    placed, names, others = _placed(result)[0], result.items, len(rivals) - size
    ahead = np.zeros((len(names),) * 2, bool)
    ahead[np.ix_(placed, placed)] = _closure(p_values <= (1 - confidence) / max(size * others, 1))
    order = np.array(result._shown(None))
    order = order[np.isin(order, rivals)]
    inside, outside = ahead[order].sum(axis=1) >= others, ahead[:, order].sum(axis=0) >= size
    parts = {"in": order[inside], "open": order[~inside & ~outside], "out": order[outside]}
    pairs = _next_pairs(parts["open"], in_top, ahead, np.isin(parts["open"], placed))
    lists = {verdict: [names[item] for item in part] for verdict, part in parts.items()}
    return lists, [(names[first], names[second]) for first, second in pairs]


def span_text(interval: Interval) -> str:
    """An interval as text: "3–5", "3" if its ends are equal, and "" for None."""
    return "–".join(map(str, dict.fromkeys(interval or ())))


def _next_pairs(items: Array, in_top: Array, ahead: Array, placed: Array) -> list[tuple[int, int]]:
    """Choose the pairs to compare next: those that most often swap across the top-k cutoff.

    ``in_top`` is samples × items. Of the ``items``, one that is not ``placed`` counts as in the top
    half of the time. Pairs whose order ``ahead`` has settled are skipped.
    """
    shares = np.where(placed, in_top[:, items], 0.5)
    # The 1 lets a pair that trades in one direction only count for a little.
    trades = 1 + shares.T @ (1 - shares)
    worth = np.triu(trades * trades.T, 1) * ~(ahead | ahead.T)[np.ix_(items, items)]
    pairs, used = list[tuple[int, int]](), Counter[int]()
    while len(pairs) < _MOST_NEXT_PAIRS and worth.any():
        first, second = divmod(int(worth.argmax()), len(items))
        pairs.append((items[first], items[second]))
        used.update((first, second))
        spent = [item for item in (first, second) if used[item] == 2]
        worth[first, second] = worth[spent] = worth[:, spent] = 0
    return pairs


def _placed(result: Result) -> tuple[Array, Array]:
    """The indices of the items that have a rank, and their ranks."""
    ranks = np.array([rank or 0 for rank in result.ranks])
    return np.flatnonzero(ranks), ranks[ranks > 0]


def _sign_tests(study: Study, result: Result, units: Array | None) -> Array:
    """One-sided p-values that i leads j, by the normal approximation with continuity correction.

    If the consensus may have ties, a vote for a tie counts against both orders.
    Rows with the same number in ``units`` count as one judge.
    """
    from scipy.special import ndtr

    placed, profile = _placed(result)[0], study.profile

    def votes(judges: Profile, items: Array, power: int = 1) -> tuple[Array, Array]:
        """The lead of i over j, and the weight of the judges who take a side."""
        ahead, tied = pair_votes(judges, study.unranked, items, power)
        against = ahead.T + tied if result.ties else ahead.T
        return ahead - against, ahead + against

    if units is None:
        (lead, total), squares = votes(profile, placed), votes(profile, placed, 2)[1]
    else:
        lead, total, squares = np.zeros((3, len(placed), len(placed)))
        for rows in np.split(units.argsort(), np.bincount(units).cumsum()[:-1]):
            unit = profile.take(rows)
            seen = np.flatnonzero((unit.ranked_by[placed] > 0) | (study.unranked != "ignore"))
            own, cells = votes(unit, placed[seen])[0], np.ix_(seen, seen)
            lead[cells] += own
            total[cells] += np.abs(own)
            squares[cells] += own**2
    one_vote = squares / np.where(total > 0, total, 1)
    p_values = ndtr((one_vote - lead) / np.sqrt(np.where(squares > 0, squares, 1)))
    return np.where(lead > 0, p_values, 1)


def _closure(arcs: Array) -> Array:
    """Whether a path leads from i to j, by Warshall's algorithm on rows of bits."""
    linked = np.packbits(arcs, axis=1)
    for through in range(len(arcs)):
        linked[linked[:, through // 8] & (128 >> through % 8) > 0] |= linked[through]
    return np.unpackbits(linked, axis=1, count=len(arcs)).astype(bool)
