"""Solve instances again, and keep whatever improves on the manifest."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from kemeny.instances.files import load
from kemeny.instances.manifest import Entry, read_manifest, registry, write_manifest
from kemeny.ranking import Ranking
from kemeny.solving import solve
from kemeny.utils.errors import SolverError


def refresh(
    manifest: Path, names: Collection[str], time_limit: float, seed: int = 0
) -> Iterator[tuple[Entry, Entry]]:
    """Solve each named instance, save any improvement, and yield its old and new entry."""
    listed = read_manifest(manifest)
    for at, old in enumerate(listed):
        if old.name in names or old.former_name in names:
            listed[at] = improved(old, time_limit, seed)
            if listed[at] != old:
                write_manifest(manifest, listed)
                registry.cache_clear()
            yield old, listed[at]


def improved(old: Entry, time_limit: float, seed: int) -> Entry:
    """Solve the instance again, and return its entry with any better distance or bound."""
    profile = load(old)
    start = None if old.ranks is None else Ranking.from_ranks(old.ranks, profile.items)
    result = solve(profile, time_limit=time_limit, seed=seed, start=start)
    new = replace(old, lower_bound=max(old.lower_bound, result.lower_bound or 0))
    if result.distance < old.distance or (result.distance == old.distance and old.ranks is None):
        new = replace(new, distance=result.distance, ranks=result.ranks)
    if new.lower_bound > new.best_known:
        raise SolverError(
            f"{old.name}: the bound {new.lower_bound} is above the distance {new.best_known}."
        )
    return new
