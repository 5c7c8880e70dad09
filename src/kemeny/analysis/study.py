"""A profile with the keywords of its problem, for analyses that solve it many times over."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from kemeny.defaults import definition
from kemeny.io.objects import as_profile
from kemeny.measures.pair_counts import Pairs, count_pairs, prepared
from kemeny.options import DISTANCE, SETTINGS, given_of, with_defaults
from kemeny.profile import Profile, Unranked
from kemeny.result import Result
from kemeny.solving import solve
from kemeny.utils import jit
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError, require_seconds
from kemeny.utils.spelling import spell
from kemeny.weights import Penalties, frequency_weights, placed_penalties

# With more comparisons than this ahead, compiling the tally pays.
_WORTH_COMPILING = 5e8
_ONLY_FOR_ALL = ("start", "progress", "log", "certificate")


@dataclass(frozen=True)
class Study:
    """``weighting`` has no files or defaults left in it; ``search`` has the other keywords."""

    profile: Profile
    unranked: Unranked
    weighting: dict[str, Any]
    search: dict[str, Any]

    @classmethod
    def of(cls, data: Any, keywords: Mapping[str, Any]) -> "Study":
        """The study under those of these keywords that `solve` takes."""
        settings = given_of(SETTINGS, keywords)
        if (objective := settings.get("objective", "total")) not in ("total", None):
            raise KemenyError(
                f"The analyses rest on the total distance, so they cannot honour "
                f"{spell(objective=objective)}. Solve with it alone, or leave it out."
            )
        profile = as_profile(data)
        weighting = definition(profile, settings)
        search = {key: value for key, value in settings.items() if key not in DISTANCE}
        search["ties"] = weighting.pop("ties")
        if isinstance(weighting.get("weights"), str):
            # Parts of the judges are measured with the weights of all, or nothing would compare.
            weighting["weights"] = frequency_weights(profile)
        return cls(replace(profile, defaults={}), weighting.pop("unranked"), weighting, search)

    @property
    def seed(self) -> int:
        return int(self.search.get("seed", 0))

    @property
    def constrained(self) -> bool:
        """Whether the consensus must meet anything beyond being close to the judges."""
        return any(self.search.get(name) for name in ("require", "levels", "max_levels"))

    @property
    def time_limit(self) -> float:
        return require_seconds(with_defaults(SETTINGS, self.search)["time_limit"])

    def in_background(self) -> "Study":
        """The same study for one of many solves at once: on one thread, and showing nothing."""
        return replace(self, search=_for_a_part(self.search) | {"threads": 1})

    def limited(self, seconds: float) -> "Study":
        """The same study, with at most so long for each solve."""
        return replace(self, search=self.search | {"time_limit": min(self.time_limit, seconds)})

    def solve(self, profile: Profile | None = None, **changes: Any) -> Result:
        """The consensus of all the judges, or of another profile on the same terms."""
        keywords = self.weighting | self.search
        if profile is not None:
            keywords = _for_a_part(keywords)
        chosen = self.profile if profile is None else profile
        return solve(chosen, unranked=self.unranked, **keywords | changes)

    @cached_property
    def penalties(self) -> Penalties:
        return placed_penalties(self.profile, self.unranked, **self.weighting)

    def prepared(self, levels: Array) -> Array:
        """The levels of the placed items, with the unranked ones where the rule puts them."""
        return prepared(levels, self.unranked, self.penalties)

    def pairs(self, levels: Array, others: Array) -> Pairs:
        """How each row of ``levels`` relates to each of ``others``."""
        return count_pairs(self.prepared(levels), self.prepared(others), self.penalties)


def _for_a_part(keywords: dict[str, Any]) -> dict[str, Any]:
    """The keywords less those that belong to the solve of all the judges."""
    return {key: value for key, value in keywords.items() if key not in _ONLY_FOR_ALL}


def merged(profile: Profile) -> tuple[Profile, Array]:
    """The profile with like rows as one, in an order of their own, and each old row's new one."""
    keys = np.hstack(
        [profile.levels, np.ascontiguousarray(profile.weights)[:, None].view(np.int16)]
    )
    rows = np.ascontiguousarray(keys).view(f"V{2 * keys.shape[1]}").ravel()
    _, first, inverse = np.unique(rows, return_index=True, return_inverse=True)
    counts = np.zeros(len(first), np.int64)
    np.add.at(counts, inverse, profile.counts)
    return replace(profile.take(first), counts=counts, labels=None, columns={}), inverse


def levels_of(results: Iterable[Result]) -> Array:
    """Rankings as rows of levels, with 0 for an unplaced item."""
    return np.array([[rank or 0 for rank in result.ranks] for result in results], np.int16)


def recounted(profile: Profile, counts: Array) -> Profile:
    """The profile with other counts, less the rows that nobody gives then."""
    return replace(profile, counts=counts).take(counts > 0)


def prepare_for(tallies: int, profile: Profile) -> None:
    """Switch to compiled code now if this many tallies of the profile are coming."""
    if tallies * profile.levels.size * len(profile.items) > _WORTH_COMPILING:
        jit.compile_from_now_on()


def listed(values: Array) -> list[Any]:
    """An array for JSON, with None for NaN."""
    if values.ndim > 1:
        return [listed(row) for row in values]
    return [None if math.isnan(value) else value for value in values.tolist()]
