"""Other packages' graphs and profiles, known by their attributes so that none is imported."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from kemeny.io.cells import distinct_names
from kemeny.io.readers.pairwise import summed
from kemeny.io.reading import Reading
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import as_weights, require_size
from kemeny.utils.names import item_names


def recognise(data: Any) -> Reading | None:
    """The reading of a networkx graph, or of a profile of pref_voting or preflibtools."""

    def has(*names: str) -> bool:
        return not hasattr(data, "columns") and all(hasattr(data, name) for name in names)

    if has("is_directed", "edges", "nodes"):
        if not data.is_directed():
            raise KemenyError("The graph is undirected, so it puts nothing ahead of anything.")
        return _graph({node: node for node in data.nodes}, data.edges(data="weight", default=1))
    if has("rankings_counts", "candidates", "cmap"):
        rankings, counts = data.rankings_counts
        # A ranking with ties maps candidates to ranks, and one without is a list of them.
        ranks = [
            one.rmap if hasattr(one, "rmap") else {item: at for at, item in enumerate(one)}
            for one in rankings
        ]
        return _rankings(_candidates(data), ranks, counts, "a profile of pref_voting")
    if has("edges", "candidates", "cmap"):
        return _graph(_candidates(data), [(*edge, 1)[:3] for edge in data.edges])
    if has("preferences", "multiplicity", "alternatives_name"):
        orders = list(data.multiplicity)
        levels = [{item: at for at, tie in enumerate(one) for item in tie} for one in orders]
        names = {item: item for one in levels for item in one} | data.alternatives_name
        counts = [data.multiplicity[one] for one in orders]
        return _rankings(dict(sorted(names.items())), levels, counts, "an instance of preflibtools")
    return None


def _candidates(data: Any) -> dict[Any, Any]:
    return {one: data.cmap.get(one, one) for one in data.candidates}


def _graph(names: Mapping[Any, Any], arcs: Iterable[Sequence[Any]]) -> Reading:
    place = {node: at for at, node in enumerate(names)}
    kept = [(place[tail], place[head], weight) for tail, head, weight in arcs if tail != head]
    if not kept:
        raise KemenyError("The graph has no arc between two nodes, so nothing is compared.")
    weights = as_weights([weight for _, _, weight in kept], "The arcs' weights")
    pairs = np.array([arc[:2] for arc in kept], np.int64)
    profile = summed(pairs, weights, list(item_names(names.values())))
    return Reading(profile, "a graph whose arcs run from winner to loser", layout="pairwise")


def _rankings(
    names: Mapping[Any, Any], rankings: Sequence[Mapping[Any, Any]], counts: Any, how: str
) -> Reading:
    require_size(len(rankings), len(names))
    if not rankings:
        raise KemenyError("The profile has no rankings.")
    ranks = [[ranking.get(item) for item in names] for ranking in rankings]
    amounts = as_weights(counts, "Counts")
    role: Any = {"weights" if (amounts % 1).any() else "counts": amounts}
    items = distinct_names([str(name) for name in names.values()], "number")
    profile = Profile.from_scores(ranks, items, best="low", **role)
    return Reading(profile, how, place="ranking {}".format)
