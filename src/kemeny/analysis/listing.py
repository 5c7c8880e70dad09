"""What the analyses' printed tables share."""

from collections.abc import Sequence

from kemeny.printing import leading
from kemeny.result import Result, Score
from kemeny.utils.text import counted


def shown_items(result: Score, top: int | None) -> list[int]:
    """The indices of the first ``top`` items, best first; without ``top``, of every item."""
    index = {name: at for at, name in enumerate(result.items)}
    names = leading(result.ranking, top) + (result.unplaced if top is None else [])
    return [index[name] for name in names]


def rest_line(result: Result, shown: Sequence[object]) -> list[str]:
    """A line that counts the placed items which are not shown, if there are any."""
    rest = len(result.items) - len(result.unplaced) - len(shown)
    return [f"… and {counted(rest, 'more item')}"] * (rest > 0)


def side_by_side(results: list[Result], top: int | None = None) -> list[list[object]]:
    """Each item with its rank in each result, in the order of the first."""
    items, ranks = results[0].items, [result.ranks for result in results]
    return [
        [items[item], *(own[item] or "-" for own in ranks)] for item in shown_items(results[0], top)
    ]


def p_text(p_value: float) -> str:
    """A p-value to the precision that simulation gives it."""
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3g}"


def places_of(result: Score) -> list[int | None]:
    """Each item's position: 1 plus the number of items strictly ahead. None if it is unplaced."""
    place_of: dict[str, int] = {}
    for group in result.ranking:
        place_of |= dict.fromkeys(group, len(place_of) + 1)
    return [place_of.get(item) for item in result.items]
