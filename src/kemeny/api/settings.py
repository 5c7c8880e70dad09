"""The options of a solve."""

from collections.abc import Callable, Iterable
from typing import Any

from kemeny.data.profile import Unranked
from kemeny.data.weights import Weighting
from kemeny.solvers.protocol import Solver


class Settings(Weighting, total=False):
    """The keywords of `solve`, for functions that pass them on."""

    method: str | Solver
    ties: bool | None
    unranked: Unranked | None
    time_limit: float | None
    seed: int
    threads: int | None
    start: Any
    options: Any
    require: str | Iterable[str]
    levels: int | None
    max_levels: int | None
    progress: Callable[[float, float], None] | None
