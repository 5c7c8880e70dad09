"""The method and the conditions of one solve, checked before any time is spent."""

import sys
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from kemeny.problem.costs import Costs
from kemeny.problem.parameters import resolve_options
from kemeny.problem.run import Run, Solver
from kemeny.solvers.table import METHODS, Method, find_method
from kemeny.utils import clock
from kemeny.utils.errors import KemenyError, require_seconds, require_whole
from kemeny.utils.parallel import cores
from kemeny.utils.spelling import spell
from kemeny.utils.text import printable

if TYPE_CHECKING:
    from kemeny.mip.backends.backend import Backend


@dataclass(frozen=True)
class Conditions:
    """The options of `Search`, as solvers take them.

    Attributes
    ----------
    backend
        The solver library, if the method is one. It counts its calls over the whole solve.
    """

    name: str
    method: Method
    run: Run
    began: float
    start: Any
    progress: Callable[[float, float], None] | None
    backend: "Backend | None" = None

    @classmethod
    def of(cls, asked: Mapping[str, Any]) -> Self:
        """From keywords with their defaults filled in."""
        name, method = find_method(asked["method"])
        options, threads, backend = asked["options"], asked["threads"], None
        if not callable(asked["method"]):
            options = resolve_options(name, method.options, options)
        if method.backend:
            with clock.paused():
                from kemeny.mip.backends.backend import Backend
            if asked["start"] is not None and not options.warm_start:
                raise KemenyError(f"{spell('start')} is a warm start, and warm_start is false.")
            backend = Backend(name, options)
        began = clock.now()
        run = Run(
            seed=require_whole("The seed", asked["seed"], 0),
            threads=cores()
            if threads is None
            else min(require_whole("threads", threads, 1), cores()),
            options=options,
            deadline=began + require_seconds(asked["time_limit"]),
            log=_log(asked["log"], name, method),
        )
        return cls(name, method, run, began, asked["start"], asked["progress"], backend)

    @property
    def solver(self) -> Solver:
        """The method's function, on this solve's own back end if it has one."""
        if self.backend is None:
            return self.method.solver
        with clock.paused():
            from kemeny.mip.backends.named import solve_on
        return partial(solve_on, self.backend)

    def on(self, costs: Costs, stop: threading.Event) -> Self:
        """The same for these costs, ending when ``stop`` is set."""
        problem, progress = costs.problem, self.progress
        if problem.size > self.method.most_items:
            raise KemenyError(
                f"{self.name} takes at most {self.method.most_items:,} items, not {problem.size:,}."
            )
        start = None if self.start is None else problem.ranking_by(costs.ranks(self.start))
        run = replace(self.run, stops=(stop,), start=start)
        if progress is not None:

            def report(cost: int, bound: int = 0) -> None:
                progress(problem.as_distance(cost), problem.as_distance(bound))

            run = replace(run, report=report)
        return replace(self, run=run)

    def require_able(self, what: str, able: Callable[[Method], bool]) -> None:
        """Refuse a method that cannot honour something, and list those that can."""
        if not able(self.method):
            names = ", ".join(name for name, method in METHODS.items() if able(method))
            raise KemenyError(f"{self.name} cannot honour {what}. Use one of: {names}.")


def takes_rows(method: Method) -> bool:
    """Whether a method solves models with any rows and objective."""
    return method.backend or method is METHODS["auto"]


def _log(log: Any, name: str, method: Method) -> Callable[[str], None] | None:
    if not callable(log) and log not in (None, False, True):
        raise KemenyError(f"{spell('log')} takes True, or a function of a line; not {log!r}.")
    if not log:
        return None
    if not method.logs:
        names = ", ".join(name for name, method in METHODS.items() if method.logs)
        raise KemenyError(f"{name} keeps no log. Leave out {spell('log')}, or use one of: {names}.")
    return log if callable(log) else _print_line


def _print_line(line: str) -> None:
    print(printable(line.expandtabs()), file=sys.stderr, flush=True)
