"""Run the chosen method on a task, check its solution, and make a Result. Every solve ends here."""

import sys
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from math import isqrt
from typing import TYPE_CHECKING, Any, Self, get_args

import numpy as np

from kemeny.definition import Definition, Task, prepare
from kemeny.options import CONSTRAINTS, SOLVING, WEIGHTING, Keywords, with_defaults
from kemeny.problem.checked import TOLERANCE, Proof, judged, proved_to, run_checked
from kemeny.problem.defaults import alike_classes
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution, Solver, resolve_options
from kemeny.problem.sparse import SparseProblem
from kemeny.problem.strength import stronger_first, with_alike_tied, with_equals_tied
from kemeny.profile import Unranked
from kemeny.result import Result, SearchRecord
from kemeny.small import solve_defined, solve_lists
from kemeny.solvers.auto import auto
from kemeny.solvers.prefixes import FirstOptimum
from kemeny.solvers.table import METHODS, Method, find_method
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.errors import (
    Interrupted,
    KemenyError,
    require_choice,
    require_seconds,
    require_whole,
)
from kemeny.utils.interrupt import catching_interrupt
from kemeny.utils.parallel import cores
from kemeny.utils.spelling import spell
from kemeny.utils.text import printable

if TYPE_CHECKING:
    from kemeny.mip.backends import Backend
    from kemeny.solvers.constrained.search import UserModel

_DEFAULTS = with_defaults(SOLVING, {})
# Unless one of these options is given, a small problem may take the fast path in small.py.
_SPECIAL = {*CONSTRAINTS, *WEIGHTING, "start", "log", "progress", "certificate"}
_ONLY_THE_BOUND = (
    "The search ended before its proof did, so the certificate proves the lower bound and no more. "
    "A solve without a certificate has more means, and may prove more in the same time."
)


@dataclass(frozen=True)
class Plan:
    """A method and its validated settings, which can be used for any number of solves.

    Attributes
    ----------
    keywords
        All the keywords of `solve`, with their defaults.
    run
        The settings as a solver takes them, without a deadline yet.
    backend
        A MIP solver to use in place of the method's own, such as a PuLP solver.
    """

    name: str
    method: Method
    keywords: Keywords
    run: Run
    seconds: float
    backend: "Backend | None" = None
    _plain: bool = False

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Validate the keywords of `solve`, and fill in their defaults."""
        asked = {**_DEFAULTS, **given}
        name, method = find_method(asked["method"])
        options, threads = asked["options"], cores()
        if not callable(asked["method"]) and (options is not None or method.options is not None):
            options = resolve_options(name, method.options, options)
        if method.backend and asked["start"] is not None and not options.warm_start:
            raise KemenyError(f"{spell('start')} is a warm start, and warm_start is false.")
        if asked["threads"] is not None:
            threads = min(require_whole("threads", asked["threads"], 1), threads)
        seed = require_whole("The seed", asked["seed"], 0)
        run = Run(seed, threads, options=options, log=_log(asked["log"], name, method))
        if asked["unranked"] is not None:
            require_choice("rule for unranked items", asked["unranked"], get_args(Unranked))
        plain = method is METHODS["auto"] and all(
            given[option] is _DEFAULTS[option] for option in _SPECIAL.intersection(given)
        )
        return cls(name, method, asked, run, require_seconds(asked["time_limit"]), _plain=plain)

    def solve_small(self, data: Any) -> Result | None:
        """The result by the fast path for small problems; None if this one cannot take it."""
        if not self._plain:
            return None
        if isinstance(data, Definition):
            return solve_defined(data, self.run.seed)
        return solve_lists(data, self.keywords)

    def solve(self, definition: Definition, stop: threading.Event | None = None) -> Result:
        """The consensus, or the best ranking so far once ``stop`` is set.

        Without ``stop``, Ctrl-C raises `Interrupted` with the best ranking so far.
        """
        if (result := self.solve_small(definition)) is not None:
            return result
        if stop is not None:
            return self._solve_in_full(definition, stop)
        with catching_interrupt() as stop:
            result = self._solve_in_full(definition, stop)
        if stop.is_set():
            raise Interrupted(result)
        return result

    def _solve_in_full(self, definition: Definition, stop: threading.Event) -> Result:
        began = clock.now()
        self._require_fit(definition)
        seed = self.run.seed if self.method.by_strength else None
        return self.solve_task(prepare(definition, self.keywords, seed), stop, began=began)

    def solve_task(
        self,
        task: Task,
        stop: threading.Event,
        user: "UserModel | None" = None,
        began: float | None = None,
    ) -> Result:
        """Solve a prepared task, with the rows and the objective of a `Model`, if any."""
        began = clock.now() if began is None else began
        self._require_able(task, user)
        solver, backend = self._solver()
        run = self._run(task, began + self.seconds, stop)
        if task.constraints is not None or task.worst or user is not None:
            outcome = self._constrained(task, run, solver, backend, user)
        elif self.keywords["certificate"] is not None:
            outcome = self._certified(task, run, solver)
        else:
            outcome = self._unconstrained(task, run, solver)
        if user is None and not task.worst and self.keywords["certificate"] is None:
            outcome = _with_alike_tied(task, outcome)

        notes = ["Stopped by Ctrl-C: this is the best ranking so far."] if stop.is_set() else []
        if outcome.fallback:
            notes.append(
                f"{self.name} found nothing in time, so this is a simple heuristic's order."
            )
        if not task.costs.problem.size:
            notes.append(
                "No judge compares two items that have weight. If each names only a favourite, "
                f"pass {spell(unranked='below')}."
            )
        notes += [*outcome.record.notes, *(backend.notes if backend else ())]
        distance, bound, tolerance = outcome.proof
        value = distance if outcome.value is None else outcome.value
        if tolerance is not None and user is None and not task.worst:
            # The ranking may have been changed since the proof, so it is checked against the bound.
            offset = float(task.costs.problem.offset)
            if proved_to(distance, bound, [max(tolerance, TOLERANCE)], -offset) is None:
                tolerance = None
        bound = value if tolerance == 0 else min(bound, value)
        return Result(
            distance,
            task.definition,
            task.costs,
            outcome.ranks,
            status="optimal" if tolerance is not None and task.costs.problem.size else "feasible",
            lower_bound=None if bound == -np.inf else bound,
            objective_value=value,
            tolerance=tolerance or 0.0,
            method=self.name,
            seconds=clock.now() - began,
            fallback=outcome.fallback,
            _search=replace(outcome.record, notes=notes) if notes else outcome.record,
        )

    def _require_fit(self, definition: Definition) -> None:
        """Refuse data that the method cannot take, before any costs are built."""
        size, most = len(definition.profile.items), self.method.most_items
        if size > most:
            raise KemenyError(f"{self.name} takes at most {most:,} items, not {size:,}.")
        if self.method.needs_rankings and definition.profile.pairwise:
            raise KemenyError(
                f"{self.name} needs the judges' rankings, and pairwise input has none."
            )
        if self.method.backend and not self.run.options.lazy:
            from kemeny.mip.formulation import require_textbook_size

            require_textbook_size(size, definition.ties)

    def _require_able(self, task: Task, user: "UserModel | None") -> None:
        """Refuse a method that cannot honour the task, and list those that can."""
        constraints, ability = task.constraints, "rows"
        if user is not None:
            what = "a model's own rows and objective"
        elif task.worst:
            what = spell(objective="worst")
        elif constraints is None:
            return
        elif constraints.positional:
            what = "places, quotas and proportions"
        elif constraints.tiers is not None:
            what = "a number of levels"
        else:
            what, ability = "required pairs", "exact"
        if not getattr(self.method, ability):
            names = ", ".join(name for name, one in METHODS.items() if getattr(one, ability))
            raise KemenyError(f"{self.name} cannot honour {what}. Use one of: {names}.")

    def _solver(self) -> tuple[Solver, "Backend | None"]:
        """The method's function, and its MIP back end if it has one. Each solve needs its own."""
        if self.method.solver is not None:
            return self.method.solver, None
        with clock.paused():
            from kemeny.mip.backends import Backend
            from kemeny.solvers.backend_method import solve_on
        backend = self.backend or Backend(self.name, self.run.options)
        return partial(solve_on, backend), backend

    def _run(self, task: Task, deadline: float, stop: threading.Event) -> Run:
        problem, start = task.costs.problem, self.keywords["start"]
        if start is not None:
            start = problem.ranking_by(task.costs.ranks(start))
        # Not a copy by `replace`, which would share the random generator between solves.
        seed, threads, options = self.run.seed, self.run.threads, self.run.options
        run = Run(seed, threads, start, options, deadline=deadline, stops=(stop,), log=self.run.log)
        return self._reporting(run, problem)

    def _reporting(self, run: Run, problem: Problem) -> Run:
        """The run with its progress passed on to the user, in the user's units."""
        progress = self.keywords["progress"]
        if progress is None:
            return run

        def report(cost: int, bound: int = 0) -> None:
            progress(problem.as_distance(cost), problem.as_distance(bound))

        return replace(run, report=report)

    def _unconstrained(self, task: Task, run: Run, solver: Solver) -> "_Outcome":
        problem = task.costs.problem
        outcome = _outcome(problem, *self._checked(task, problem, run, solver))
        # Real costs were rounded at a scale that was guessed. If that was too coarse for a proof,
        # round them at the scale of the incumbent, and solve again.
        while problem.rounded and self.method.exact and outcome.proof.tolerance is None:
            finer = problem.rounded_for([outcome.ranks])
            if run.expired() or finer.unit >= problem.unit:
                break
            again = self._reporting(replace(run, start=outcome.ranks), finer)
            better = _outcome(finer, *self._checked(task, finer, again, solver))
            if better.proof.tolerance is None and better.proof.bound < outcome.proof.bound:
                break
            problem, outcome = finer, better
        return outcome

    def _checked(
        self, task: Task, problem: Problem, run: Run, solver: Solver
    ) -> tuple[Solution, int]:
        """Run and check the solver, and move stronger items up for free. Also returns the cost."""
        solution, cost = run_checked(
            solver, problem, run, own_bound=self.method.backend, referee=auto
        )
        # Moving items takes one pass over the costs, or as long as one over size × size cells.
        size = (
            isqrt(len(problem.tails)) if isinstance(problem, SparseProblem) else problem.size // 2
        )
        if not self.method.by_strength or run.too_short_for(size):
            return solution, cost
        profile, ranks = task.definition.profile, solution.ranks.copy()
        if not isinstance(solution, FirstOptimum) or profile.pairwise or not profile.complete:
            ranks = stronger_first(problem, ranks, task.strength)
        elif problem.ties:
            # A `FirstOptimum` already has the strongest possible item at each place in turn.
            order = ranks.argsort()
            ranks[order] = with_equals_tied(problem.before.tolist(), order.tolist())
        if np.array_equal(ranks, solution.ranks):
            return solution, cost
        others = [solution.ranks, *solution.others] if solution.others else []
        return replace(solution, ranks=ranks, others=others), problem.cost(ranks)

    def _certified(self, task: Task, run: Run, solver: Solver) -> "_Outcome":
        with clock.paused():
            from kemeny.certificate.certifying import certified

        costs = task.costs

        def solve(recorder: Any) -> tuple[Solution, int]:
            recording = partial(solver, recorder=recorder)  # type: ignore[call-arg]
            return self._checked(task, costs.problem, run, recording)

        outcome = _outcome(costs.problem, *certified(self.keywords["certificate"], costs, solve))
        if outcome.proof.tolerance is None:
            return replace(outcome, record=replace(outcome.record, notes=[_ONLY_THE_BOUND]))
        return outcome

    def _constrained(
        self,
        task: Task,
        run: Run,
        solver: Solver,
        backend: "Backend | None",
        user: "UserModel | None",
    ) -> "_Outcome":
        with clock.paused():
            from kemeny.solvers.constrained.search import solve_constrained
        problem, constraints = task.costs.problem, task.constraints
        found = solve_constrained(
            problem,
            constraints,
            run,
            solver=solver,
            backend=backend,
            takes_tiers=self.method.tiers,
            judges=task.judges if task.worst else None,
            user=user,
            progress=self.keywords["progress"],
        )
        ranks, allows = found.ranks, None if constraints is None else constraints.met_by
        if user is not None and user.rows:
            allows = _not_known_to_be_feasible
        elif user is None and not task.worst and allows is not None:
            # Costs capped for the unconstrained optimum would make costly moves look free.
            moved = stronger_first(problem.rounded_for([ranks]), ranks, task.strength)
            if allows(moved) and problem.distance(moved) <= problem.distance(ranks):
                ranks = moved
        unnamed = "" if found.value is None else "objective"
        unproved = ["The distance without constraints is not proved."]
        record = SearchRecord(
            found.statistics,
            objective="worst judge's distance" if task.worst else unnamed,
            others=found.others,
            allows=allows,
            unconstrained=found.unconstrained,
            notes=[] if found.unconstrained_proved else unproved,
        )
        proof = Proof(problem.distance(ranks), found.bound, found.tolerance)
        return _Outcome(ranks, proof, record, found.fallback, found.value)


@dataclass(frozen=True)
class _Outcome:
    """A checked ranking in the user's units. ``value`` is None if the distance was minimised."""

    ranks: Array
    proof: Proof
    record: SearchRecord
    fallback: bool
    value: float | None = None


def _outcome(problem: Problem, solution: Solution, cost: int) -> _Outcome:
    statistics = solution.statistics
    if statistics.root_bound is not None:
        statistics = replace(statistics, root_bound=problem.as_distance(int(statistics.root_bound)))
    history = [problem.as_distance(best) for best in solution.history]
    record = SearchRecord(statistics, others=solution.others, history=history)
    return _Outcome(solution.ranks, judged(problem, solution, cost), record, solution.fallback)


def _with_alike_tied(task: Task, outcome: _Outcome) -> _Outcome:
    """The outcome with the items tied that every judge scores alike.

    Ordering such a pair costs the same either way round, and tying it costs nothing. So the
    distance of every ranking, and with it the bound, falls by one constant.
    """
    definition, problem = task.definition, task.costs.problem
    if problem.ties or not definition.ties_by_default or task.constraints is not None:
        return outcome
    if problem.size < 2 or (classes := alike_classes(definition.profile)) is None:
        return outcome
    ranks = with_alike_tied(problem, outcome.ranks, classes[task.costs.placed])
    distance = problem.distance(ranks)
    saved = problem.distance(ranks.argsort(kind="stable").argsort()) - distance
    proof = Proof(distance, max(outcome.proof.bound - saved, 0), outcome.proof.tolerance)
    return replace(outcome, ranks=ranks, proof=proof, record=replace(outcome.record, others=()))


def _not_known_to_be_feasible(ranks: Array) -> bool:
    """A feasibility test that always says no: checking a `Model`'s rows would take a solve."""
    return False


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
