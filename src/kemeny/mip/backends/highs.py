"""HiGHS, as shipped with OR-Tools. The ``highspy`` package is not used."""

import re
from typing import Any

from kemeny.mip.backends import mathopt
from kemeny.mip.backends.outcome import Outcome
from kemeny.mip.linear import Mip
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import listing

_TABLES = {"bool_options": bool, "int_options": int, "double_options": float, "string_options": str}
_DEFAULTS = {"threads": ("int_options", 1)}
# Tolerances, cutoffs, and options that change the program or solve only a part of it.
_UNSOUND = re.compile(
    r".*tolerance|objective_bound|infinite_|(small|large)_matrix|user_.*scale|solve_relaxation"
    r"|solver$|.*iteration_limit|icrash"
)


def checked(name: str, value: str) -> tuple[str, Any]:
    """The option's name, and its value with its table."""
    if (entry := mathopt.typed("HIGHS", name, value, _TABLES, _DEFAULTS)) is None:
        raise KemenyError(
            f"HiGHS has no parameter {listing([name])} that can be {listing([value])}. "
            "Its names look like mip_rel_gap."
        )
    return name, entry


def is_sound(name: str) -> bool:
    """Whether the bound of HiGHS is true whatever value this option has."""
    return _UNSOUND.match(name) is None


def solve(mip: Mip, hint: Array | None, run: Run, params: dict[str, Any]) -> Outcome:
    """One call of HiGHS."""
    own = {"highs": mathopt.tabled(_DEFAULTS | params)}
    # HiGHS fixes its number of threads for the life of a process.
    return mathopt.solve_mip("HIGHS", mip, hint, run, own, fresh="threads" in params)
