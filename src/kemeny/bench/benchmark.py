"""`kemeny.bench.run`: plan the runs, do those that the file lacks, and cross-check them all."""

import os
import uuid
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from kemeny.bench.instances import Instance, defined_instance, find_sources, suite_of
from kemeny.bench.methods import BenchMethod, find_methods
from kemeny.bench.programs import ExternalProgram
from kemeny.bench.runs import Row, RunFile, cross_check, excess, gap, open_runs
from kemeny.bench.trials import Trial, run_trial
from kemeny.io.reader import as_profile
from kemeny.options import BENCH, DEFINITION, given_of, takes, with_defaults
from kemeny.profile import Profile
from kemeny.solving import solve
from kemeny.utils.errors import (
    KemenyError,
    KemenyWarning,
    SolverError,
    require_seconds,
    require_whole,
)
from kemeny.utils.parallel import WorkersLost, run_tasks
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted, printable

_MOST_SEEDS = 100_000
_MOST_SECONDS = 1_000_000


@takes(BENCH)
def run(
    instances: Any,
    methods: Any = None,
    *,
    output: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> list[dict[str, Any]]:
    """Run methods on instances, each run in a child process, and recount every answer.

    Parameters
    ----------
    instances
        A suite, an instance's name or entry, or rankings in any form that `kemeny.solve` takes;
        a list of those; or a mapping from names to them.
    methods
        A name, with any settings in brackets as in ``"aco-acs[alpha=1 rho=0.1]"``, or a function
        of a `Problem` and a `Run`; a list of those; or a mapping from labels to them. By default
        ``"auto"``, unless there are ``programs``.
    output
        A CSV file to which each run is added when it is done. Runs that it has are not repeated.

    Returns
    -------
    list of dict
        A record for each instance, method and seed, with the columns of the file as its keys.
        `compare` and ``pandas.DataFrame`` take the list. A run that failed has the status
        ``failed`` and an ``error``, and a warning says so.

    Raises
    ------
    KemenyError
        For bad input, or an ``output`` that is in use or holds another benchmark.
    SolverError
        If some distance lies below some proved bound, or the workers are lost.

    Examples
    --------
    >>> runs = run("example", ["auto", "borda"])
    >>> [(one["method"], one["distance"], one["status"]) for one in runs][0]
    ('auto', 68, 'optimal')
    """
    with open_runs(output) as file:
        benchmark = Benchmark(file, instances, methods, settings)
        for _ in benchmark.run():
            pass
        benchmark.cross_check()
        rows = benchmark.done()
    if failed := [row for row in rows if row.error]:
        first = f"{failed[0].method} on {failed[0].instance}: {failed[0].error}"
        message = f"{counted(len(failed), 'run')} failed. The first is {printable(first)}"
        warnings.warn(message, KemenyWarning, stacklevel=3)
    return [row.record() for row in rows]


class Benchmark:
    """Instances × methods × seeds, kept in a file. Bad input is refused before anything runs."""

    def __init__(
        self,
        file: RunFile,
        instances: Any,
        methods: Any,
        settings: Mapping[str, Any],
        read: Callable[[str], Profile] = as_profile,
    ) -> None:
        given = with_defaults(BENCH, settings)
        self.file, self._workers = file, (given["jobs"], given["scheduler"])
        self.seeds = require_whole(spell("seeds"), given["seeds"], 1)
        self.threads = require_whole(spell("threads"), given["threads"], 1)
        self.time_limit = require_seconds(given["time_limit"])
        if self.seeds > _MOST_SEEDS or self.time_limit > _MOST_SECONDS:
            raise KemenyError(
                f"A benchmark takes at most {_MOST_SEEDS:,} seeds and "
                f"{_MOST_SECONDS:,} seconds a run."
            )
        self.shuffled = all(row.shuffled for row in file.rows)
        if given["shuffle"] is not None:
            self.shuffled = bool(given["shuffle"])
        self.methods = find_methods(methods, given["programs"], given["options"] or {})
        digests = {row.instance: row.problem for row in file.rows}
        self.instances = [
            defined_instance(name, source, given_of(DEFINITION, settings), digests)
            for name, source in find_sources(instances, read).items()
        ]
        self._require_comparable(digests)
        self._require_suitable()

    @property
    def keys(self) -> list[tuple[str, str, int]]:
        """The instance, method and seed of every run."""
        return [
            (instance.name, method.name, seed)
            for instance in self.instances
            for method in self._methods_for(instance)
            for seed in range(self.seeds)
        ]

    def done(self) -> list[Row]:
        """Those of its runs that the file has, in the order of the plan."""
        rows = {row.key: row for row in self.file.rows}
        return [rows[key] for key in self.keys if key in rows]

    def run(self) -> Iterator[Row]:
        """Do the runs that the file lacks, and write each row as it comes."""
        self.file.begin()
        best = self._best_known()
        try:
            for row in run_tasks(run_trial, self._trials(), *self._workers):
                known = best[row.instance]
                row = replace(row, best_known=known)
                if row.distance is not None:
                    row = replace(
                        row, gap=gap(row.distance, known), excess=excess(row.distance, known)
                    )
                self.file.add(row)
                yield row
        except WorkersLost as error:
            if self.file.path is None:
                raise
            raise SolverError(
                f"{error} {self.file.path} has the {counted(len(self.done()), 'run')} that "
                "finished; run the same benchmark again to resume."
            ) from None

    def cross_check(self) -> None:
        """Raise a SolverError if the runs contradict each other or the registry."""
        bounds = {one.name: one.known.lower_bound for one in self.instances if one.known}
        cross_check(self.file.rows, bounds)

    def _best_known(self) -> dict[str, float]:
        best = {
            row.instance: row.best_known for row in self.file.rows if row.best_known is not None
        }
        for instance in self.instances:
            if instance.known is not None:
                best[instance.name] = instance.known.best_known
            elif instance.name not in best:
                # Solved before any run is timed, so that the two do not compete for a core.
                limit = max(self.time_limit, 1)
                result = solve(instance.profile(), time_limit=limit, **instance.definition)
                best[instance.name] = result.distance
        return best

    def _methods_for(self, instance: Instance) -> list[BenchMethod]:
        return [one for one in self.methods if not (instance.pairwise and one.needs_rankings)]

    def _trials(self) -> Iterator[tuple[Trial]]:
        done = {row.key for row in self.file.rows}
        users_code = any(not isinstance(one.source, str) for one in self.methods)
        token = uuid.uuid4().hex if users_code else ""
        for instance in self.instances:
            profile = None
            for method in self._methods_for(instance):
                for seed in range(self.seeds):
                    if (instance.name, method.name, seed) not in done:
                        profile = profile or instance.profile()
                        row = self._blank(instance, method, seed)
                        yield (Trial(row, profile, instance.definition, method, token),)

    def _blank(self, instance: Instance, method: BenchMethod, seed: int) -> Row:
        return Row(
            instance.name,
            method.name,
            seed,
            distance=None,
            lower_bound=None,
            status="failed",
            seconds=None,
            items=instance.items,
            time_limit=self.time_limit,
            threads=self.threads,
            options=method.described,
            problem=instance.digest,
            suite=suite_of(instance.name),
            shuffled=self.shuffled,
            exact=method.exact,
        )

    def _require_comparable(self, digests: Mapping[str, str]) -> None:
        """Refuse a file whose runs are not of this benchmark."""
        if any(row.shuffled != self.shuffled for row in self.file.rows):
            raise self._refusal("without the shuffle" if self.shuffled else "with the shuffle")
        earlier = {(row.instance, row.method): row.conditions for row in self.file.rows}
        for instance in self.instances:
            if digests.get(instance.name, instance.digest) != instance.digest:
                raise self._refusal(f"of {instance.name} with other data or options")
            for method in self.methods:
                conditions = self._blank(instance, method, 0).conditions
                if earlier.get((instance.name, method.name), conditions) != conditions:
                    what = "command" if isinstance(method.source, ExternalProgram) else "options"
                    raise self._refusal(
                        f"of {method.name} with another time limit, threads or {what}"
                    )

    def _refusal(self, what: str) -> KemenyError:
        message = f"{self.file.path} has runs {what}, which would not compare. Name another file."
        return KemenyError(printable(message))

    def _require_suitable(self) -> None:
        programs = [one.name for one in self.methods if isinstance(one.source, ExternalProgram)]
        tied = [instance.name for instance in self.instances if not instance.strict]
        if programs and tied:
            raise KemenyError(
                f"The program {programs[0]} gives strict orders, but {tied[0]} allows ties. "
                f"Pass {spell(ties=False)}."
            )
        if not self.keys:
            raise KemenyError(
                f"{self.methods[0].name} needs the judges' rankings, and these instances have "
                "only pairs."
            )
