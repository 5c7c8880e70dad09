"""What a user says about a file, where the file does not say it itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from kemeny.support.errors import KemenyError, require_choice

Layout = Literal["ranks", "orders", "scores", "long", "pairwise"]
Column = str | int


@dataclass(frozen=True)
class Hints:
    """The keywords of `kemeny.read`, which describes them."""

    layout: Layout | None = None
    columns: Column | Sequence[Column] | None = None
    best: Literal["high", "low"] | None = None
    items_in_rows: bool = False
    names: Column | None = None
    judge_weights: Column | None = None
    counts: Column | None = None
    aside: Column | Sequence[Column] | None = None
    sheet: Column | None = None
    delimiter: str | None = None
    header: bool = True
    missing: Column | Sequence[Column] | None = None
    repeats: Literal["error", "first"] = "error"
    duplicates: Literal["error", "number"] = "error"

    def __post_init__(self) -> None:
        if self.layout is not None:
            require_choice("layout", self.layout, get_args(Layout))
        if self.best is not None:
            require_choice("value for best", self.best, ["high", "low"])
            if self.layout in ("orders", "pairwise") or (self.layout, self.best) == (
                "ranks",
                "high",
            ):
                raise KemenyError(f"--best is for scores; it does not go with {self.layout}.")
        if self.delimiter is not None:
            require_choice("delimiter", self.delimiter, [",", ";", "|", "tab", "space"])
        require_choice("value for repeats", self.repeats, ["error", "first"])
        require_choice("value for duplicates", self.duplicates, ["error", "number"])

    def require_no_table_options(self, kind: str, layout: Layout = "orders") -> None:
        """Refuse what makes no sense for a format that has no columns, and would be ignored."""
        for name in ("columns", "best", "items_in_rows", "names", "judge_weights", "counts"):
            if (given := getattr(self, name)) is not None and given is not False:
                raise KemenyError(f"--{name.replace('_', '-')} is for tables, and this is {kind}.")
        if self.layout not in (None, layout):
            raise KemenyError(f"this is {kind}, so --layout {self.layout} does not apply.")


def as_list(given: Column | Sequence[Column] | None) -> list[str]:
    """One value or several, as strings."""
    if given is None:
        return []
    return [str(given)] if isinstance(given, str | int | float) else [str(one) for one in given]
