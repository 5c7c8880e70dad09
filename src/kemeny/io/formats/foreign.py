"""Other packages' graphs and profiles, known by their attributes so that none is imported."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from kemeny.io.entries import distinct_names
from kemeny.io.reading import Reading
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import as_weights, require_size


def recognise(data: Any) -> Reading | None:
    """The reading of a networkx graph, a SciPy matrix or one of pref_voting or preflibtools."""

    def has(*names: str) -> bool:
        return not hasattr(data, "columns") and all(hasattr(data, name) for name in names)

    if has("is_directed", "edges", "nodes"):
        if not data.is_directed():
            raise KemenyError("The graph is undirected, so it puts nothing ahead of anything.")
        return _graph(data.nodes, data.edges(data="weight", default=1))
    if has("rankings_counts", "candidates", "cmap"):
        rankings, counts = data.rankings_counts
        # A ranking with ties maps candidates to ranks, and one without is a list of them.
        ranks = [one.rmap if hasattr(one, "rmap") else dict(zip(one, count())) for one in rankings]
        return _rankings(_candidates(data), ranks, counts, "a profile of pref_voting")
    if has("edges", "candidates", "cmap"):
        names = _candidates(data)
        return _graph(names.values(), [(names[u], names[v], *w, 1)[:3] for u, v, *w in data.edges])
    if has("tocoo"):
        return Reading(Profile.from_pairwise(data), "a sparse matrix of wins", layout="pairwise")
    if has("preferences", "multiplicity", "alternatives_name"):
        orders = list(data.multiplicity)
        levels = [{item: at for at, tie in enumerate(one) for item in tie} for one in orders]
        names = {item: item for one in levels for item in one} | data.alternatives_name
        counts = [data.multiplicity[one] for one in orders]
        return _rankings(dict(sorted(names.items())), levels, counts, "an instance of preflibtools")
    return None


def _candidates(data: Any) -> dict[Any, Any]:
    return {one: data.cmap.get(one, one) for one in data.candidates}


def _graph(nodes: Iterable[Any], arcs: Iterable[Sequence[Any]]) -> Reading:
    tails, heads, weights = [*map(list, zip(*arcs, strict=True))] or ([], [], [])
    profile = Profile.from_arcs(tails, heads, weights, list(nodes))
    how = "a graph whose arcs run from winner to loser"
    return Reading(profile, how, layout="pairwise", declared=True)


def _rankings(names: Mapping[Any, Any], rankings: list[Any], counts: Any, how: str) -> Reading:
    require_size(len(rankings), len(names))
    if not rankings:
        raise KemenyError("The profile has no rankings.")
    ranks = [[ranking.get(item) for item in names] for ranking in rankings]
    amounts = as_weights(counts, "Counts")
    role: Any = {"weights" if (amounts % 1).any() else "counts": amounts}
    items = distinct_names([str(name) for name in names.values()])
    profile = Profile.from_scores(ranks, items, best="low", **role)
    return Reading(profile, how, place="ranking {}".format, declared=True).changed(kind="rankings")
