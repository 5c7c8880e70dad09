"""Plan the runs of a benchmark, do those that the file lacks, and cross-check them all."""

import uuid
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from kemeny.bench.contenders import Contender
from kemeny.bench.programs import Program
from kemeny.bench.run_file import RunFile
from kemeny.bench.runs import Row, cross_check, excess, gap
from kemeny.bench.subjects import Subject, suite_of
from kemeny.bench.trials import Trial
from kemeny.bench.worker import run_trial
from kemeny.instances import Entry
from kemeny.options import RUNS, with_defaults
from kemeny.solving import solve
from kemeny.utils.errors import KemenyError, SolverError, require_seconds, require_whole
from kemeny.utils.parallel import WorkersLost, run_tasks
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted, printable

_MOST_SEEDS = 100_000
_MOST_SECONDS = 1_000_000


class Benchmark:
    """Instances × methods × seeds, kept in a file. Runs that it has must be of this benchmark."""

    def __init__(
        self,
        file: RunFile,
        subjects: list[Subject],
        contenders: list[Contender],
        settings: Mapping[str, Any],
    ) -> None:
        self.file, self.contenders = file, contenders
        self.seeds, self.time_limit, self.threads = checked_conditions(settings)
        self._workers = settings.get("jobs", 1), settings.get("scheduler")
        named = {row.instance for row in file.rows}
        self.subjects = [_as_named_in(named, subject) for subject in subjects]
        self._require_comparable()
        self._require_strict()

    @property
    def keys(self) -> list[tuple[str, str, int]]:
        """The instance, method and seed of every run."""
        pairs = [(subject.name, one.name) for subject in self.subjects for one in self.contenders]
        return [(*pair, seed) for pair in pairs for seed in range(self.seeds)]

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
        bounds = {one.name: one.known.lower_bound for one in self.subjects if one.known}
        cross_check(self.file.rows, bounds)

    def _best_known(self) -> dict[str, float]:
        best = {
            row.instance: row.best_known for row in self.file.rows if row.best_known is not None
        }
        for subject in self.subjects:
            if subject.known is not None:
                best[subject.name] = subject.known.best_known
            elif subject.name not in best:
                # Before any run is timed, so that it takes no core from one.
                limit = max(self.time_limit, 1)
                result = solve(subject.profile(), time_limit=limit, **subject.definition)
                best[subject.name] = result.distance
        return best

    def _trials(self) -> Iterator[tuple[Trial]]:
        done = {row.key for row in self.file.rows}
        own_code = any(not isinstance(one.method, str) for one in self.contenders)
        token = uuid.uuid4().hex if own_code else ""
        for subject in self.subjects:
            profile = None
            for contender in self.contenders:
                for seed in range(self.seeds):
                    if (subject.name, contender.name, seed) not in done:
                        profile = profile or subject.profile()
                        row = self._blank(subject, contender, seed)
                        yield (Trial(row, profile, subject.definition, contender, token),)

    def _blank(self, subject: Subject, contender: Contender, seed: int) -> Row:
        return Row(
            subject.name,
            contender.name,
            seed,
            distance=None,
            lower_bound=None,
            status="failed",
            seconds=None,
            items=subject.items,
            time_limit=self.time_limit,
            threads=self.threads,
            options=contender.described,
            problem=subject.digest,
            suite=suite_of(subject.name),
        )

    def _require_comparable(self) -> None:
        earlier = {(row.instance, row.method): row.conditions for row in self.file.rows}
        digests = {row.instance: row.problem for row in self.file.rows}
        for subject in self.subjects:
            if digests.get(subject.name, subject.digest) != subject.digest:
                raise self._refusal(f"{subject.name} with other data or options")
            for contender in self.contenders:
                conditions = self._blank(subject, contender, 0).conditions
                if earlier.get((subject.name, contender.name), conditions) != conditions:
                    what = "command" if isinstance(contender.method, Program) else "options"
                    raise self._refusal(
                        f"{contender.name} with another time limit, threads or {what}"
                    )

    def _refusal(self, what: str) -> KemenyError:
        return KemenyError(
            printable(
                f"{self.file.path} has runs of {what}, which would not compare. Name another file."
            )
        )

    def _require_strict(self) -> None:
        programs = [one.name for one in self.contenders if isinstance(one.method, Program)]
        tied = [subject.name for subject in self.subjects if not subject.strict]
        if programs and tied:
            raise KemenyError(
                f"The program {programs[0]} gives strict orders, but {tied[0]} allows ties. "
                f"Pass {spell(ties=False)}."
            )


def checked_conditions(settings: Mapping[str, Any]) -> tuple[int, float, int]:
    """The seeds, the time limit and the threads."""
    given = with_defaults(RUNS, settings)
    seeds, threads = (require_whole(spell(name), given[name], 1) for name in ("seeds", "threads"))
    time_limit = require_seconds(given["time_limit"])
    if seeds > _MOST_SEEDS or time_limit > _MOST_SECONDS:
        raise KemenyError(
            f"A benchmark takes at most {_MOST_SEEDS:,} seeds and {_MOST_SECONDS:,} seconds a run."
        )
    return seeds, time_limit, threads


def _as_named_in(named: set[str], subject: Subject) -> Subject:
    """A file from before an instance was renamed goes on with the name that it has."""
    former = subject.source.former_name if isinstance(subject.source, Entry) else None
    return replace(subject, name=former) if former and former in named else subject
