"""The solver libraries behind one interface. Each is imported only when it is chosen."""

import math
import pkgutil
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Protocol, TypeVar

from kemeny.mip.rows import Program
from kemeny.problem.run import MethodOptions, Run, Statistics
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.text import counted, listing

T = TypeVar("T")

# Row generation holds m × m matrices, and has been tested up to this many items.
MOST_ITEMS = 10_000
POLL_SECONDS = 0.02
_LIBRARIES = {"cbc": "cbc", "cpsat": "cpsat", "highs": "mathopt:HIGHS", "scip": "mathopt:SCIP"}


@dataclass(frozen=True)
class BackendOptions:
    """How much help ``cbc``, ``cpsat``, ``highs`` and ``scip`` get.

    Attributes
    ----------
    lazy
        Whether transitivity rows are added only as they are violated. If not, the solver gets the
        whole textbook model at once.
    warm_start
        Whether local search gives the solver a first ranking, and improves its answers.
    param
        The solver's own parameters by name. One may also be given as the option ``param.NAME``.
    """

    lazy: bool = True
    warm_start: bool = True
    param: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    """What one call of a solver gives back.

    Attributes
    ----------
    values
        The best solution, if there is one.
    bound, root_bound
        Lower bounds on the objective without its offset: at the end, and before any branching.
        The bound is infinite if the program has no solution.
    rounded
        Whether the bound is inexact: its safety margin was too large for rounding up to recover.
    finished
        Whether the solver closed its gap, and did not stop at a limit.
    nodes
        The size of its search tree.
    """

    values: Array | None = None
    bound: float = -math.inf
    rounded: bool = False
    finished: bool = False
    nodes: int | None = None
    root_bound: float | None = None


class Library(Protocol):
    """What each solver library provides, as a module or an object."""

    def checked(self, name: str, value: str, /) -> tuple[str, Any]:
        """A parameter's name and value in the solver's form. Raises KemenyError if it is bad."""

    def is_sound(self, name: str, /) -> bool:
        """Whether the solver's bound is true whatever value this parameter has."""

    def solve(
        self, program: Program, hint: Array | None, run: Run, params: dict[str, Any], /
    ) -> Outcome:
        """One call of the solver."""


class Backend:
    """A solver library with the user's options. It counts calls, so each solve needs a new one.

    Attributes
    ----------
    name, options
        The method's name, and its options.
    statistics
        The calls so far, their nodes, and the size of the largest program.
    notes
        Caveats on the solver's bounds, which are printed with the result.
    """

    def __init__(self, name: str, options: Any = None, library: Library | None = None) -> None:
        self.name = name
        self.options = BackendOptions(**MethodOptions(options))
        with clock.paused():
            self._library = library or pkgutil.resolve_name(f"{__name__}.{_LIBRARIES[name]}")
            given = self.options.param.items()
            self._params = dict(self._library.checked(key, _text(value)) for key, value in given)
        self._unsound = [key for key in self._params if not self._library.is_sound(key)]
        self.statistics = Statistics(solver_calls=0)
        self.notes = [
            f"The parameter {listing([key])} can make the bounds of {name} false, so none is used."
            for key in self._unsound
        ]

    def solve(self, program: Program, hint: Array | None, run: Run) -> Outcome:
        """Call the solver, if there is time. The hint is passed on only for a warm start."""
        hint = hint if self.options.warm_start else None
        solve = partial(self._library.solve, program, hint, run)
        return self.call(solve, program.rows.size, len(program.costs), run)

    def call(
        self, solve: Callable[[dict[str, Any]], Outcome], rows: int, columns: int, run: Run
    ) -> Outcome:
        """Call ``solve`` with the solver's parameters, and count a program of this size."""
        if run.expired():
            return Outcome()
        if run.log is not None:
            calls = (self.statistics.solver_calls or 0) + 1
            size = f"{counted(rows, 'row')}, {counted(columns, 'column')}"
            run.log(f"{self.name}, call {calls}: {size}")
        outcome = solve(self._params)
        self.statistics = self.statistics.plus(Statistics(1, rows, columns, outcome.nodes))
        return replace(outcome, bound=-math.inf, root_bound=None) if self._unsound else outcome


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def with_watchdog(solve: Callable[[], T], stop: Callable[[], object], run: Run) -> T:
    """Run ``solve`` in a thread. After the time limit or Ctrl-C, call ``stop`` until it returns."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(solve)
        try:
            while not wait([future], POLL_SECONDS).done and not run.expired():
                pass
        finally:
            while not future.done():
                stop()
                wait([future], POLL_SECONDS)
        return future.result()
