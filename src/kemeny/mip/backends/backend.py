"""A solver library with the user's options, which counts what it is asked to do."""

import importlib
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from kemeny.mip.backends.options import BackendOptions
from kemeny.mip.backends.outcome import Outcome
from kemeny.mip.linear import Mip
from kemeny.problem.run import Run, Statistics
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.text import counted, listing


class Library(Protocol):
    """What the module of a back end provides."""

    def checked(self, name: str, value: str, /) -> tuple[str, Any]:
        """A parameter as the solver takes it. Raises KemenyError if the solver refuses it."""

    def is_sound(self, name: str, /) -> bool:
        """Whether the solver's bound is true whatever value this parameter has."""

    def solve(self, mip: Mip, hint: Array | None, run: Run, params: dict[str, Any], /) -> Outcome:
        """One call of the solver."""


class Backend:
    """One library, for the length of one solve.

    Attributes
    ----------
    name, options
        The method's name, and the help that it gets.
    statistics
        The calls so far, their nodes, and the size of the largest program.
    notes
        What the result must say about its bounds.
    """

    def __init__(self, name: str, options: Any = None, library: Library | None = None) -> None:
        self.name = name
        self.options: BackendOptions = options or BackendOptions()
        with clock.paused():
            self._library = library or importlib.import_module(f"kemeny.mip.backends.{name}")
            given = self.options.param.items()
            self._params = dict(self._library.checked(key, _text(value)) for key, value in given)
        self._unsound = [key for key in self._params if not self._library.is_sound(key)]
        self.statistics = Statistics(solver_calls=0)
        self.notes = [
            f"The parameter {listing([key])} can make the bounds of {name} false, so none is used."
            for key in self._unsound
        ]

    def solve(self, mip: Mip, hint: Array | None, run: Run) -> Outcome:
        """Call the solver, if there is time. The hint is passed on only for a warm start."""
        hint = hint if self.options.warm_start else None
        solve = partial(self._library.solve, mip, hint, run)
        return self.call(solve, mip.rows.size, len(mip.costs), run)

    def call(
        self, solve: Callable[[dict[str, Any]], Outcome], rows: int, columns: int, run: Run
    ) -> Outcome:
        """Call the solver through a function of its parameters, on a program of this size."""
        if run.expired():
            return Outcome()
        seen = self.statistics
        calls = (seen.solver_calls or 0) + 1
        if run.log is not None:
            size = f"{counted(rows, 'row')}, {counted(columns, 'column')}"
            run.log(f"{self.name}, call {calls}: {size}")
        outcome = solve(self._params)
        self.statistics = Statistics(
            solver_calls=calls,
            rows=_combined(max, seen.rows, rows),
            columns=_combined(max, seen.columns, columns),
            nodes=_combined(int.__add__, seen.nodes, outcome.nodes),
        )
        return replace(outcome, bound=-math.inf, root_bound=None) if self._unsound else outcome


def _combined(how: Callable[[int, int], int], old: int | None, new: int | None) -> int | None:
    return new if old is None else old if new is None else how(old, new)


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
