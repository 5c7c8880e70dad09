"""`kemeny.bench.run`: a benchmark from Python."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from kemeny.bench.benchmark import Benchmark, checked_conditions
from kemeny.bench.contenders import find_contenders
from kemeny.bench.run_file import open_runs
from kemeny.bench.subjects import find_subjects
from kemeny.io.objects import as_profile
from kemeny.options import BENCH, takes
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError, KemenyWarning
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted, printable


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
        A suite, an instance's name or entry, a path or a `Profile`; a list of those; or a mapping
        from names to anything that `kemeny.solve` takes.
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
    with planned(instances, methods, output, settings) as benchmark:
        for _ in benchmark.run():
            pass
        benchmark.cross_check()
        rows = benchmark.done()
    if failed := [row for row in rows if row.error]:
        first = f"{failed[0].method} on {failed[0].instance}: {failed[0].error}"
        message = f"{counted(len(failed), 'run')} failed. The first is {printable(first)}"
        warnings.warn(message, KemenyWarning, stacklevel=3)
    return [row.record() for row in rows]


@contextmanager
def planned(
    instances: Any,
    methods: Any,
    output: str | os.PathLike[str] | None,
    settings: Mapping[str, Any],
    read: Callable[[str], Profile] = as_profile,
) -> Iterator[Benchmark]:
    """A benchmark that holds its file. All that can be refused is refused before it runs."""
    checked_conditions(settings)
    options = settings.get("options") or {}
    if not isinstance(options, Mapping):
        raise KemenyError(f"{spell('options')} takes a mapping from name to value.")
    contenders = find_contenders(methods, settings.get("programs"), options)
    with open_runs(output) as file:
        yield Benchmark(file, find_subjects(instances, settings, read), contenders, settings)
