"""What a user says about a file, where the file does not say it itself."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

from kemeny.options import READING, with_defaults
from kemeny.options import Best as Best
from kemeny.options import Layout as Layout
from kemeny.utils.errors import KemenyError, require_choice
from kemeny.utils.spelling import spell

Hints = Mapping[str, Any]
Column = str | int
Columns = Column | Sequence[Column]

_FOR_TABLES = (
    "columns",
    "best",
    "lower_is_better",
    "items_in_rows",
    "names",
    "counts",
    "drop_brackets",
)


def completed(given: Mapping[str, Any]) -> Hints:
    """Every option, as given or else its default, if they can go together."""
    hints = with_defaults(READING, given)
    layout, best = hints["layout"], hints["best"]
    if layout is not None:
        require_choice("layout", layout, get_args(Layout))
    if best is not None:
        require_choice("value for best", best, get_args(Best))
        if layout in ("orders", "pairwise") or (layout, best) == ("ranks", "high"):
            raise KemenyError(f"{spell('best')} is for scores; it does not go with {layout}.")
    if hints["lower_is_better"] is not None and (
        best == "low" or layout not in (None, "scores", "long")
    ):
        raise KemenyError(
            f"{spell('lower_is_better')} names the exceptions among scores where higher is "
            f"better; it does not go with {spell(best=best) if best == 'low' else layout}."
        )
    if hints["delimiter"] is not None:
        require_choice("delimiter", hints["delimiter"], [",", ";", "|", "tab", "space"])
    require_choice("value for repeats", hints["repeats"], ["error", "first"])
    require_choice("value for duplicates", hints["duplicates"], ["error", "number"])
    return hints


def require_no_table_options(hints: Hints, kind: str, layout: Layout = "orders") -> None:
    """Refuse what makes no sense for a source that has no columns, and would be ignored."""
    given: Mapping[str, Any] = hints
    for name in _FOR_TABLES:
        if given[name] is not None and given[name] is not False:
            raise KemenyError(f"{spell(name)} is for tables, and this is {kind}.")
    if hints["layout"] not in (None, layout):
        raise KemenyError(f"this is {kind}, so {spell(layout=hints['layout'])} does not apply.")


def as_list(given: Columns | None) -> list[str]:
    """One value or several, as strings."""
    if given is None:
        return []
    return [str(given)] if isinstance(given, str | int | float) else [str(one) for one in given]


def missing_markers(hints: Hints) -> list[str]:
    """The texts that the user says mean unranked. One entry may list several."""
    return [part for entry in as_list(hints["missing"]) for part in {entry, *entry.split(",")}]
