"""The rules that an input calls for when the user names none (docs/solving.md, "Defaults")."""

import contextlib
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from kemeny.problem.costs import build_costs
from kemeny.problem.strength import strengths
from kemeny.profile import Profile, Unranked
from kemeny.tally import tally
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import MAX_ITEMS
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

MEANINGS: dict[Unranked, str] = {
    "ignore": "A judge did not see, or skipped, the items left out: they are not compared.",
    "below": "A judge listed the best few: the others are behind them, in no order.",
    "last": "A judge listed the best few: the others are tied in last place.",
}
# In these kinds of data, a missing entry is no opinion, and a draw is no vote for a tie.
_RESULTS = ("scores", "matches", "pairwise")
_SAMPLED_ITEMS = 64
_MOST_RANKED_ITEMS = 1_000


class UnclearOmissions(KemenyError):
    """Judges left items out, and the input does not say what that means."""


def known_rules(profile: Profile) -> dict[str, Any]:
    """The default ``ties`` for this input, and ``unranked`` unless the user has to choose it."""
    unranked = unranked_rule(profile)
    return {"ties": allows_ties(profile)} | ({} if unranked is None else {"unranked": unranked})


def allows_ties(profile: Profile) -> bool:
    """Whether the consensus may have ties."""
    return bool(profile.defaults.get("ties", profile.kind not in _RESULTS))


def unranked_rule(profile: Profile) -> Unranked | None:
    """What it means that a judge left an item out; None if only the user can say.

    Top-k lists and rankings of subsets look alike, so this never guesses between them.
    """
    stated: Unranked | None = profile.defaults.get("unranked")
    if stated is not None:
        return stated
    if profile.kind == "ballots":
        return "below"
    if profile.kind in _RESULTS or profile.pairwise or profile.complete:
        return "ignore"
    if (profile.lengths == 2).all() or _omissions_are_even(profile.ranked_by, profile.judges or 0):
        return "ignore"
    return "ignore" if _rules_agree(profile) else None


def rule_of_whole(profiles: Iterable[Profile]) -> Unranked | None:
    """The ``unranked`` rule that a batch's judges imply together, for profiles unclear alone."""
    ranked_by: Counter[str] = Counter()
    judges = 0
    for profile in profiles:
        if not profile.pairwise:
            ranked_by.update(dict(zip(profile.items, profile.ranked_by.tolist(), strict=True)))
            judges += profile.judges or 0
    return "ignore" if _omissions_are_even(np.array([*ranked_by.values()]), judges) else None


def _omissions_are_even(ranked_by: Array, judges: int) -> bool:
    """Whether the omissions are a few skips, or an assignment of items to reviewers."""
    fewest, most = int(ranked_by.min()), int(ranked_by.max())
    return 5 * fewest >= 4 * judges or (fewest >= 3 and most - fewest <= 1)


def _rules_agree(profile: Profile) -> bool:
    """Whether ``below`` and ``ignore`` give every pair the same majority.

    Under ``below``, a pair's margin gains the difference between the votes that rank its items.
    """
    entries, size = profile.entries, len(profile.items)
    support = np.bincount(entries.items, profile.votes[entries.rows], size)
    noise = 1e-12 * support.max()
    if np.ptp(support) <= noise:
        return True
    # For most inputs the rules already differ on a sample of items, which saves the full tally.
    spread = np.linspace(0, size - 1, _SAMPLED_ITEMS).astype(int)
    sample = np.unique(support.argsort()[spread])
    for items in (sample, np.arange(size)) if len(sample) < size else (sample,):
        if len(items) > MAX_ITEMS:
            return False
        counts = tally(profile.among(items), "ignore", np.arange(len(items)))
        for at, item in enumerate(items):
            margins = (counts.before[:, at] / 2 - counts.before[at] / 2) * float(counts.unit)
            below = margins + support[item] - support[items]
            if ((margins > noise) != (below > noise)).any():
                return False
    return True


def question(profile: Profile) -> UnclearOmissions:
    """The error that asks what an omission means, with the leading items under each rule."""
    lines = [
        f"The judges left items out ({profile}), and the consensus depends on what that means. "
        "Choose a rule:"
    ]
    for rule, meaning in MEANINGS.items():
        lines += [f"    {spell(unranked=rule)}", f"        {meaning}"]
        # A rule that exceeds a size limit shows no leaders; choosing it gives the error.
        with contextlib.suppress(KemenyError):
            if leaders := _leaders(profile, rule):
                lines.append(f"        In the lead: {listing(leaders)}.")
    return UnclearOmissions("\n".join(lines))


def _leaders(profile: Profile, rule: Unranked) -> list[str]:
    if rule != "ignore":
        # Here being ranked is a merit, so the leaders are among the items ranked most often.
        profile = profile.among(np.argsort(-profile.ranked_by, kind="stable")[:_MOST_RANKED_ITEMS])
    costs = build_costs(profile, ties=False, unranked=rule)
    strongest = np.argsort(-strengths(costs.problem), kind="stable")[:3]
    return [profile.items[item] for item in costs.placed[strongest]]


def provisional_items(profile: Profile) -> Array:
    """In scores and matches, the items with under a quarter of the median item's judges."""
    if profile.kind not in ("scores", "matches") or "unranked" in profile.defaults:
        return np.zeros(0, np.int64)
    results = result_counts(profile)
    return np.flatnonzero((results > 0) & (4 * results < np.median(results)))


def result_counts(profile: Profile) -> Array:
    """For each item, how many judges ranked it or how many games it played."""
    if not profile.pairwise:
        return profile.ranked_by
    tails, heads, weights = profile.arcs
    games: Array = sum(np.bincount(ends, weights, len(profile.items)) for ends in (tails, heads))  # type: ignore[assignment]
    return games


def alike_classes(profile: Profile) -> Array | None:
    """A class number for each item, equal where every judge scores alike; None if all differ."""
    if profile.pairwise:
        return None
    rows, items, levels = profile.entries
    # Hash each item's column. A collision could only cause a tie, whose cost is recounted.
    factors = np.random.default_rng(0).integers(2**64, size=len(profile.counts), dtype=np.uint64)
    hashes = np.zeros(len(profile.items), np.uint64)
    np.add.at(hashes, items, (factors * (profile.votes > 0))[rows] * levels.astype(np.uint64))
    distinct, classes = np.unique(hashes, return_inverse=True)
    return classes if len(distinct) < len(hashes) else None
