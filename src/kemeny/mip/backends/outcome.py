"""What one call of a solver library gives back."""

import math
from dataclasses import dataclass

from kemeny.utils.arrays import Array


@dataclass(frozen=True)
class Outcome:
    """The end of one call.

    Attributes
    ----------
    values
        The best solution, if there is one.
    bound, root_bound
        Lower bounds on the objective without its offset: at the end, and before any branching.
        The bound is infinite if the program has no solution.
    rounded
        Whether the bound had to be lowered by more than rounding it up gives back.
    finished
        Whether the solver ended by itself, and not at a limit.
    nodes
        The size of its search tree.
    """

    values: Array | None = None
    bound: float = -math.inf
    rounded: bool = False
    finished: bool = False
    nodes: int | None = None
    root_bound: float | None = None
