"""What a user says about a file, where the file does not say it itself."""

import os
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypedDict, cast, get_args

from kemeny.utils.errors import KemenyError, require_choice
from kemeny.utils.options import Option, with_defaults
from kemeny.utils.spelling import spell

Layout = Literal["ranks", "orders", "scores", "long", "pairwise", "matches"]
Best = Literal["high", "low"]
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


class Hints(TypedDict, total=False):
    """The options for reading a source."""

    layout: Annotated[Layout | None, Option("How the rankings are written.")]
    columns: Annotated[
        Columns | None,
        Option(
            "Where they are: names, numbers from 1, ranges like 10-15, or globs.",
            flag_type=list[str],
            metavar="COLUMNS",
        ),
    ]
    best: Annotated[Best | None, Option("Whether high or low scores are best.")]
    lower_is_better: Annotated[
        Columns | None,
        Option(
            "The judges whose low scores are best, when the others' high scores are.",
            flag_type=list[str],
            metavar="COLUMNS",
        ),
    ]
    items_in_rows: Annotated[
        bool, Option("Each column is a judge, and each row an item or a position.", False)
    ]
    names: Annotated[
        Columns | None,
        Option("The column, or columns, that name the rows.", flag_type=str, metavar="COLUMNS"),
    ]
    judge_weights: Annotated[
        Column | Mapping[str, float] | os.PathLike[str] | None,
        Option(
            'How much each judge matters: a column, text like "Maths=2,Law=0.5", or a file.',
            in_python="Or a mapping from a judge's name to its weight. Judges left out weigh 1.",
            flag_type=str,
            metavar="WEIGHTS",
        ),
    ]
    counts: Annotated[
        Column | None,
        Option(
            'The column with how many judges gave each row; "header" for lists down columns.',
            flag_type=str,
            metavar="COLUMN",
        ),
    ]
    aside: Annotated[
        Columns | None, Option("Columns that are certainly not ranked, such as a group.", flag=None)
    ]
    sheet: Annotated[
        Column | None,
        Option(
            "A workbook's sheet by name or number, or a Markdown table's number.", flag_type=str
        ),
    ]
    delimiter: Annotated[str | None, Option("What parts the cells: , or ; or | or tab or space.")]
    header: Annotated[
        bool, Option("Whether the first row is a header.", True, flag="--header/--no-header")
    ]
    missing: Annotated[
        Columns | None,
        Option("Further cell values that mean unranked.", flag_type=list[str], metavar="TEXT"),
    ]
    drop_brackets: Annotated[
        bool, Option('Take the votes or the seed off a name like "Texas (12)".', False)
    ]
    repeats: Annotated[
        Literal["error", "first"],
        Option("If an order has a name twice: refuse it, or keep its first place.", "error"),
    ]
    duplicates: Annotated[
        Literal["error", "number"],
        Option('If two items have one name: refuse it, or call the second "name (2)".', "error"),
    ]


def completed(given: Mapping[str, Any]) -> Hints:
    """Every option, as given or else its default, if they can go together."""
    hints = cast(Hints, with_defaults(Hints, given))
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
