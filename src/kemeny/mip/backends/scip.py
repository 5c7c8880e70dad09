"""SCIP, as shipped with OR-Tools."""

import re
from typing import Any

from kemeny.mip.backends import mathopt
from kemeny.mip.backends.outcome import Outcome
from kemeny.mip.linear import Mip
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import listing

_TABLES = {
    "bool_params": bool,
    "int_params": int,
    "long_params": int,
    "real_params": float,
    "char_params": str,
    "string_params": str,
}
# Tolerances, the checks on LP solutions, and modes that solve another problem than the one given.
_UNSOUND = re.compile(
    r"numerics/|lp/(check|iterlim|rootiterlim)|reoptimization/|benders/|decomposition/"
    r"|constraints/(countsols|benders)|misc/(exact|reference)|.*(feastol|epsilon|gapfactor)"
)


def checked(name: str, value: str) -> tuple[str, Any]:
    """The parameter's name, and its value with its table."""
    if (entry := mathopt.typed("GSCIP", name, value, _TABLES, {})) is None:
        raise KemenyError(
            f"SCIP has no parameter {listing([name])} that can be {listing([value])}. "
            "Its names look like limits/gap."
        )
    return name, entry


def is_sound(name: str) -> bool:
    """Whether SCIP's bound is true whatever value this parameter has."""
    return _UNSOUND.match(name) is None


def solve(mip: Mip, hint: Array | None, run: Run, params: dict[str, Any]) -> Outcome:
    """One call of SCIP."""
    return mathopt.solve_mip("GSCIP", mip, hint, run, {"gscip": mathopt.tabled(params)})
