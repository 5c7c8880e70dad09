"""One run of a benchmark, in a child process, so that a crash or a hang fails only that run."""

import faulthandler
import math
import os
import platform
import threading
import time
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np

from kemeny.bench.methods import BenchMethod
from kemeny.bench.programs import ExternalProgram
from kemeny.bench.runs import MISCOUNTED, Row, Trace, same_distance
from kemeny.options import DISTANCE, WEIGHTING, given_of
from kemeny.problem.checked import Proof, judged
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution, Solver
from kemeny.profile import Profile
from kemeny.ranking import Ranking
from kemeny.scoring import score
from kemeny.solving import solve
from kemeny.utils import clock, jit
from kemeny.utils.arrays import Array
from kemeny.utils.errors import SolverError
from kemeny.utils.limits import MAX_ITEMS
from kemeny.utils.processes import WorkerEnded, worker
from kemeny.weights import SOURCES, permuted_weighting

# So many points of a trace fit in a cell of a spreadsheet, which holds 32,767 characters.
MOST_POINTS = 600
# A method reports its integer cost, which decimal weights may have rounded down by this share.
_ROUNDING = 1e-9
_OVERRUN_SECONDS = 3
_EXIT_OVERDUE = 87


@dataclass(frozen=True)
class Trial:
    """One run of one method on one instance, with all that its child process needs.

    Attributes
    ----------
    row
        The run's row before it has a result.
    benchmark
        A token that gives each benchmark of a user's code a new child, which loads it afresh.
    """

    row: Row
    profile: Profile
    definition: dict[str, Any]
    method: BenchMethod
    benchmark: str = ""

    def failed(self, error: str, seconds: float) -> Row:
        """The row of this run if it gives no ranking."""
        return replace(self.row, error=error[:500], seconds=round(seconds, 6), versions=_versions())


def run_trial(trial: Trial) -> Row:
    """Run the trial and return its row. The child is kept, so that solvers load only once."""
    began = time.perf_counter()
    # A user's code gets a child apart, so that the one for the package's methods stays loaded.
    key = "bench: user's code" if trial.benchmark else "bench"
    try:
        with worker(key, version=trial.benchmark) as child:
            return child.call(_attempt, trial)
    except WorkerEnded as ended:
        error = f"crashed or hung (exit code {ended.code})"
        if ended.code == _EXIT_OVERDUE:
            error = "ran past the time limit"
        return trial.failed(error, time.perf_counter() - began)


def _attempt(trial: Trial) -> Row:
    jit.compile_from_now_on()
    began = clock.now()
    try:
        return _solved(trial)
    except (Exception, SystemExit) as error:
        kind = "" if isinstance(error, SolverError) else f"{type(error).__name__}: "
        return trial.failed(f"{kind}{error}" or "failed", clock.now() - began)
    finally:
        _watchdog().allow(math.inf)


def _solved(trial: Trial) -> Row:
    """Solve, recount the distance from the profile as it was given, and fill in the row."""
    row, profile, source = trial.row, trial.profile, trial.method.source
    limit = row.time_limit or 0
    method: str | _UserMethod
    if isinstance(source, str):
        method = source
    else:
        solver = source.load(limit) if isinstance(source, ExternalProgram) else source.load()
        method = _UserMethod(solver)
    order = item_order(row, len(profile.items))
    # A word such as "frequency" means the same in any order of the items.
    listed = {key: value for key, value in trial.definition.items() if not isinstance(value, str)}
    weighting = permuted_weighting(given_of(WEIGHTING, listed), profile.items, order)
    shuffled = profile.among(order) if row.shuffled else profile
    # Building and recounting the costs is outside the method's control.
    for_costs = 2e-7 * min(len(order), MAX_ITEMS) ** 2
    _watchdog().allow(1.1 * limit + _OVERRUN_SECONDS + for_costs)
    recorder = TraceRecorder()
    result = solve(
        shuffled,
        method=method,
        options=trial.method.options,
        seed=row.seed,
        time_limit=limit,
        threads=row.threads,
        progress=recorder,
        **trial.definition | weighting,
    )
    seconds, bound, status = round(result.seconds, 6), result.lower_bound, result.status
    if result.fallback:
        return replace(trial.failed("found no ranking in time", seconds), lower_bound=bound)
    ranks = result.ranks
    ranking = Ranking(profile.items, tuple(ranks[at] for at in order.argsort().tolist()))
    distance = score(profile, ranking, **given_of(DISTANCE, trial.definition)).distance
    claim = None if isinstance(method, str) else method.claim
    for counted in (result.distance, distance if claim is None else claim.distance):
        if not same_distance(counted, distance):
            return trial.failed(f"{MISCOUNTED}: {counted}, and {distance} on a recount", seconds)
    if claim is not None:
        bound, status = claim.bound, "feasible" if claim.tolerance is None else "optimal"
    return replace(
        row,
        distance=distance,
        lower_bound=bound,
        status=status,
        seconds=seconds,
        versions=_versions(),
        value=_lolib_value(trial, distance),
        trace=recorder.trace(seconds, distance, bound),
        exact=row.exact or claim is not None,
        nodes=_plain(result.statistics["nodes"]),
        root_bound=_plain(result.statistics["root_bound"]),
        ranking=[list(group) for group in ranking],
    )


def item_order(row: Row, size: int) -> Array:
    """The order in which a run gets the items: the same for every method with this seed.

    The instance is part of the seed, so that a method's own generator cannot repeat the draw.
    """
    if not row.shuffled:
        return np.arange(size)
    return np.random.default_rng([row.seed, 1, int(row.problem, 16)]).permutation(size)


class _UserMethod:
    """Wraps a user's solver, and takes the lower bound that it reports aside as ``claim``.

    `solve` would confirm the bound with `auto`, on the method's time and only as far as `auto` can
    prove. So the bound is hidden from `solve`, and is cross-checked against all other runs instead.
    """

    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self.claim: Proof | None = None

    def __call__(self, problem: Problem, run: Run) -> Any:
        answer = self._solver(problem, run)
        if not isinstance(answer, Solution) or not answer.lower_bound > problem.pair_bound:
            return answer
        claimed = replace(
            answer, ranks=np.asarray(answer.ranks), lower_bound=int(answer.lower_bound)
        )
        cost = problem.cost(claimed.ranks)
        if claimed.lower_bound > cost:
            return answer  # which `solve` refuses
        self.claim = judged(problem, claimed, cost)
        return replace(answer, lower_bound=0)


class TraceRecorder:
    """Keeps the improvements that a method reports, as the ``progress`` of a solve."""

    def __init__(self) -> None:
        self._began = clock.now()
        self._points: list[tuple[float, float, float]] = []

    def __call__(self, distance: float, bound: float | None) -> None:
        _, least, highest = self._points[-1] if self._points else (0, math.inf, -math.inf)
        bound = -math.inf if bound is None else bound
        if distance < least or bound > highest:
            seconds = round(clock.now() - self._began, 6)
            self._points.append((seconds, min(distance, least), max(bound, highest)))

    def trace(self, seconds: float, distance: float, bound: float | None) -> Trace:
        """The trace of a run that ended with these figures.

        Only the end was recounted, so a report that is better than the end is dropped.
        """
        points: list[tuple[float, float, float | None]] = []
        bound = -math.inf if bound is None else bound
        for at, reported, proved in (*self._points, (seconds, distance, bound)):
            close = math.isclose(reported, distance, rel_tol=_ROUNDING)
            if close and not isinstance(distance, int):
                reported = distance
            point = (min(at, seconds), _plain(reported), _plain(min(proved, bound)))
            if distance <= reported < math.inf and not (points and points[-1][1:] == point[1:]):
                points.append(point)
        return _thinned(tuple(points))


def _plain(value: Any) -> Any:
    """A number as JSON takes it: not one of NumPy's, and None for an infinite one."""
    if value is None or math.isinf(value):
        return None
    return value.item() if isinstance(value, np.generic) else value


def _thinned(points: Trace) -> Trace:
    """Evenly chosen points, with the first, the last, and the first at the final distance."""
    if len(points) <= MOST_POINTS:
        return points
    reached = [point[1] for point in points].index(points[-1][1])
    kept = {reached, *np.linspace(0, len(points) - 1, MOST_POINTS - 1).round().astype(int).tolist()}
    return tuple(points[at] for at in sorted(kept))


def _lolib_value(trial: Trial, distance: float) -> float | None:
    """The sum above the diagonal: all the weights, less those that the order overrules."""
    if not trial.profile.pairwise or trial.definition.keys() & SOURCES:
        return None
    value = float(trial.profile.arcs.weights.sum(dtype=float)) - distance / 2
    return int(value) if value.is_integer() else float(f"{value:.15g}")


@cache
def _versions() -> str:
    names = ("kemeny", "numpy", "numba", "ortools", "pulp")
    packages = (f"{name} {version(name)}" for name in names)
    return "; ".join([*packages, f"python {platform.python_version()}"])


class _Watchdog(threading.Thread):
    """Ends this process when a run is overdue by its own clock, which does not count compiling."""

    deadline = math.inf
    patience = 60.0

    def allow(self, seconds: float) -> None:
        self.deadline = clock.now() + seconds
        self.patience = 60 if math.isinf(seconds) else min(seconds + 10, 1e6)

    def run(self) -> None:
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            while clock.now() < self.deadline:
                # This fires only if a method holds the GIL for so long that the loop stops.
                faulthandler.dump_traceback_later(self.patience, exit=True, file=nowhere)
                time.sleep(0.1)
        os._exit(_EXIT_OVERDUE)


@cache
def _watchdog() -> _Watchdog:
    watchdog = _Watchdog(daemon=True)
    watchdog.start()
    return watchdog
