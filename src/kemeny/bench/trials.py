"""One run, as the child process does it: solve, recount, and fill in the row."""

import platform
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from typing import Any

from kemeny.bench.contenders import Contender
from kemeny.bench.programs import Program
from kemeny.bench.runs import MISCOUNTED, Row
from kemeny.bench.traces import Recorder
from kemeny.problem.run import Solver
from kemeny.profile import Profile
from kemeny.scoring import score
from kemeny.solving import solve
from kemeny.utils import clock
from kemeny.utils.errors import SolverError
from kemeny.weights import SOURCES

_GRACE_SECONDS = 3


@dataclass(frozen=True)
class Trial:
    """All that a run needs.

    Attributes
    ----------
    row
        What is known of it beforehand.
    benchmark
        Differs between benchmarks that run a user's code, which may have been edited in between.
    """

    row: Row
    profile: Profile
    definition: dict[str, Any]
    contender: Contender
    benchmark: str = ""

    def failed(self, error: str, seconds: float) -> Row:
        """Its row, if it came to nothing."""
        return replace(self.row, error=error[:500], seconds=round(seconds, 6), versions=_versions())


def attempt(trial: Trial, allow: Callable[[float], None]) -> Row:
    """Do the trial. ``allow`` is told the seconds after which it is overdue."""
    row, began = trial.row, clock.now()
    limit = row.time_limit or 0
    try:
        method = _loaded(trial.contender, limit)
        # Building and recounting the costs is outside the method's control.
        allow(1.1 * limit + _GRACE_SECONDS + 2e-7 * len(trial.profile.items) ** 2)
        recorder = Recorder()
        result = solve(
            trial.profile,
            method=method,
            options=trial.contender.options,
            seed=row.seed,
            time_limit=limit,
            threads=row.threads,
            progress=recorder,
            **trial.definition,
        )
        # From the profile again, in case the method wrote to its cost matrices.
        measure = {key: value for key, value in trial.definition.items() if key != "ties"}
        distance = score(trial.profile, result.ranking, **measure).distance
    except (Exception, SystemExit) as error:
        kind = "" if isinstance(error, SolverError) else f"{type(error).__name__}: "
        return trial.failed(f"{kind}{error}" or "failed", clock.now() - began)
    seconds = round(result.seconds, 6)
    if distance != result.distance:
        return trial.failed(
            f"{MISCOUNTED}: {result.distance}, and {distance} on a recount", seconds
        )
    return replace(
        row,
        distance=distance,
        lower_bound=result.lower_bound,
        status=result.status,
        seconds=seconds,
        versions=_versions(),
        value=_lolib_value(trial, distance),
        trace=recorder.trace(seconds, distance, result.lower_bound),
    )


def _loaded(contender: Contender, limit: float) -> str | Solver:
    method = contender.method
    if isinstance(method, str):
        return method
    return method.load(limit) if isinstance(method, Program) else method.load()


def _lolib_value(trial: Trial, distance: float) -> float | None:
    """The sum above the diagonal: all the weights, less those that the order overrules."""
    wins = trial.profile.wins
    if wins is None or any(trial.definition.get(key) is not None for key in SOURCES):
        return None
    value = float(wins.sum(dtype=float)) - distance / 2
    return int(value) if value.is_integer() else float(f"{value:.15g}")


@cache
def _versions() -> str:
    names = ("kemeny", "numpy", "numba", "ortools", "pulp")
    packages = (f"{name} {version(name)}" for name in names)
    return "; ".join([*packages, f"python {platform.python_version()}"])
