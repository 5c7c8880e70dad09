"""What can be certified, and writing the certificate of a solve."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from kemeny.mip.recording import Recorder
from kemeny.problem.costs import Costs
from kemeny.problem.problem import Problem
from kemeny.problem.run import Solution
from kemeny.solvers.table import find_method
from kemeny.utils import clock
from kemeny.utils.errors import KemenyError, SolverError
from kemeny.utils.spelling import spell
from kemeny.utils.text import printable


def require_certifiable(path: Any, method: Any, sources: Iterable[Any], *, plain: bool) -> None:
    """Refuse a certificate that cannot be made, before any time is spent.

    ``sources`` are the arguments that may name an input file. A ``plain`` problem minimises the
    total distance, with no side constraints.
    """
    if not isinstance(path, str | os.PathLike):
        raise KemenyError(f"A certificate needs the name of a file, not {path!r}.")
    if not find_method(method)[1].certifies:
        raise KemenyError(
            "Only the method auto keeps the steps of its proof. "
            f"Leave out {spell('method')} or {spell('certificate')}."
        )
    if not plain:
        raise KemenyError(
            "A certificate is about the total distance of all rankings, so it cannot cover side "
            f"constraints or another objective. Leave out those or {spell('certificate')}."
        )
    name = printable(os.fspath(path))
    if os.path.lexists(path) and not os.path.isfile(path):  # noqa: PTH113
        raise KemenyError(f"Cannot write {name}: it is a folder, or not a plain file.")
    if any(_same_file(path, source) for source in sources):
        raise KemenyError(f"{name} is an input. Name another file for the certificate.")


def _same_file(path: str | os.PathLike[str], source: Any) -> bool:
    try:
        return isinstance(source, str | os.PathLike) and Path(path).samefile(source)
    except (OSError, ValueError):
        return False


def require_exact(problem: Problem) -> None:
    """Refuse costs that the solver could hold only rounded."""
    if problem.rounded:
        raise KemenyError(
            "A certificate needs exact costs, and these had to be rounded: the weights are "
            "irrational, as most geometric means are, or have too many digits. "
            "Use weights with a few decimals."
        )


def certified(
    path: str | os.PathLike[str], costs: Costs, solve: Callable[[Recorder], tuple[Solution, int]]
) -> tuple[Solution, int]:
    """Record a solve, and write its certificate whole or not at all.

    ``solve`` passes the recorder to its method, and returns a checked solution of
    ``costs.problem`` with its cost. That is returned with the bound that the certificate proves.
    """
    require_exact(costs.problem)
    with clock.paused():
        from kemeny.certificate import writer

    with writer.recording_for(path) as recording:
        solution, cost = solve(recording)
        with writer.output_file(path) as file:
            bound = writer.write(file, recording, costs.problem, costs.placed, solution.ranks)
            if bound > cost:
                raise SolverError(f"The certificate's bound, {bound}, is above its cost, {cost}.")
    return replace(solution, lower_bound=bound), cost
