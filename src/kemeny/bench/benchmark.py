"""Plan the runs of a benchmark, do those that the file lacks, and cross-check them all."""

import dataclasses
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kemeny.api.solving import solve
from kemeny.bench.plugins import Plugin, find_plugin
from kemeny.bench.runs import Row, RunFile, contradictions, gap
from kemeny.bench.worker import MISCOUNTED, Trial, run_trial
from kemeny.data.profile import Profile
from kemeny.data.weights import pair_penalties
from kemeny.instances import Entry
from kemeny.solvers.options import resolve_options
from kemeny.solvers.table import METHODS, find_method
from kemeny.support.errors import KemenyError
from kemeny.support.parallel import run_tasks
from kemeny.support.text import listing, printable


@dataclass(frozen=True)
class Subject:
    """An instance to run on. It has an ``entry`` if the registry's figures apply to it."""

    name: str
    profile: Profile
    definition: dict[str, Any]
    entry: Entry | None = None

    def digest(self) -> str:
        """Changes when the data, or an option that defines the problem, does."""
        profile, weighting = self.profile, dict(self.definition)
        digest = hashlib.sha256(f"{weighting.pop('ties')} {weighting.pop('unranked')}".encode())
        penalties = pair_penalties(profile, **weighting)
        weighted = [] if penalties.matrix is None else [penalties.kept, penalties.dense()]
        for array in (profile.levels, profile.votes, profile.wins, *weighted):
            if array is not None:
                digest.update(
                    np.ascontiguousarray(array, "<i2" if array is profile.levels else "<f8").data
                )
        return digest.hexdigest()[:12]


@dataclass(frozen=True)
class Contender:
    """A method with its options."""

    name: str
    method: str | Plugin
    options: dict[str, str]


def contenders(names: Sequence[str], options: dict[str, str]) -> list[Contender]:
    """The methods of these names, each with those of the options that it knows."""
    chosen, used = [], set[str]()
    for name in dict.fromkeys(
        one for given in names for one in (METHODS if given == "all" else [given])
    ):
        if ":" in name:
            chosen.append(Contender(name, find_plugin(name), options))
        else:
            kind = find_method(name)[1].options
            known = [] if kind is None else [field.name for field in dataclasses.fields(kind)]
            own = {key: value for key, value in options.items() if key in known}
            resolve_options(name, kind, own)
            chosen.append(Contender(name, name, own))
        used.update(chosen[-1].options)
    if not chosen:
        raise KemenyError("Name at least one method. `kemeny methods` lists them.")
    if unused := options.keys() - used:
        raise KemenyError(
            f"None of these methods has the option {listing(sorted(unused))}. "
            "`kemeny methods` lists their options."
        )
    return chosen


@dataclass
class Benchmark:
    """Instances × methods × seeds, kept in a file."""

    file: RunFile
    subjects: list[Subject]
    methods: list[Contender]
    seeds: int
    time_limit: float
    threads: int

    def missing(self) -> list[Trial]:
        """The runs that the file lacks. Those that it has must be of this same benchmark."""
        done, trials = {row.key for row in self.file.rows}, []
        earlier = {(row.instance, row.method): row for row in self.file.rows}
        digests = {row.instance: row.problem for row in self.file.rows}
        for subject in self.subjects:
            digest = subject.digest()
            if digests.get(subject.name, digest) != digest:
                raise self._refuse(f"{subject.name} with other data or options")
            for method in self.methods:
                row = Row(
                    subject.name,
                    method.name,
                    seed=0,
                    distance=None,
                    lower_bound=None,
                    status="failed",
                    seconds=None,
                    items=len(subject.profile.items),
                    time_limit=self.time_limit,
                    threads=self.threads,
                    options=" ".join(f"{k}={v}" for k, v in sorted(method.options.items())),
                    problem=digest,
                )
                old = earlier.get((row.instance, row.method), row)
                if (old.time_limit, old.threads, old.options) != (
                    row.time_limit,
                    row.threads,
                    row.options,
                ):
                    raise self._refuse(f"{method.name} with another time limit, threads or options")
                trials += [
                    Trial(
                        replace(row, seed=seed),
                        subject.profile,
                        subject.definition,
                        method.method,
                        method.options,
                    )
                    for seed in range(self.seeds)
                    if (row.instance, row.method, seed) not in done
                ]
        return trials

    def run(self, trials: list[Trial], jobs: int, scheduler: str | None = None) -> Iterator[Row]:
        """Do the trials, and write each row as it comes."""
        best = {row.instance: row.best_known for row in self.file.rows}
        for subject in self.subjects:
            if subject.entry is not None:
                best[subject.name] = subject.entry.best_known
            elif subject.name not in best:
                # Before any run is timed, so that it takes no core from one.
                limit = max(self.time_limit, 1)
                best[subject.name] = solve(
                    subject.profile, time_limit=limit, **subject.definition
                ).distance
        for row in run_tasks(run_trial, ((trial,) for trial in trials), jobs, scheduler):
            known = best[row.instance]
            missed = None if row.distance is None or known is None else gap(row.distance, known)
            self.file.add(replace(row, best_known=known, gap=missed))
            yield self.file.rows[-1]

    def faults(self) -> list[str]:
        """What the cross-check finds wrong."""
        bounds = {s.name: s.entry.lower_bound for s in self.subjects if s.entry is not None}
        miscounted = [
            f"{row.instance}: {row.method} (seed {row.seed}): {row.error}."
            for row in self.file.rows
            if row.error.startswith(MISCOUNTED)
        ]
        return contradictions(self.file.rows, bounds) + miscounted

    def _refuse(self, what: str) -> KemenyError:
        return KemenyError(
            printable(
                f"{self.file.path} has runs of {what}, which would not compare. Name another file."
            )
        )
