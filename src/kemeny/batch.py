"""Many problems in one call: `solve_many`, and `solve_each`, which the analyses use too."""

import os
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar, overload

from kemeny.definition import Definition, define
from kemeny.dispatch import Plan
from kemeny.io.reader import as_profile
from kemeny.options import BATCH, takes, with_defaults
from kemeny.printing import Printable, Section, Table
from kemeny.problem.defaults import UnclearOmissions, rule_of_whole
from kemeny.problem.problem import Problem
from kemeny.profile import Profile
from kemeny.ranking import Ranking
from kemeny.result import Result
from kemeny.utils.errors import Interrupted, KemenyError, SolverError
from kemeny.utils.files import write_bytes
from kemeny.utils.interrupt import catching_interrupt
from kemeny.utils.parallel import run_tasks
from kemeny.utils.text import counted, listing, number

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

# To spread the cost of sending, a worker gets problems in bundles of about this many item pairs.
_PAIRS_IN_A_BUNDLE = 20_000
_ITEMS_IN_A_LIST = 10


@overload
def solve_many(inputs: Mapping[K, Any], **settings: Any) -> dict[K, Result]: ...
@overload
def solve_many(inputs: Iterable[Any], **settings: Any) -> list[Result]: ...


@takes(BATCH)
def solve_many(inputs: Any, **settings: Any) -> Any:
    """Solve many problems, such as one for each query, faster than by a loop over `solve`.

    Parameters
    ----------
    inputs
        A list or a mapping of anything that `solve` takes.

    Returns
    -------
    list or dict of Result
        Each equal to what `solve` gives. A mapping gives a mapping with the same keys.

    Raises
    ------
    KemenyError, SolverError
        As `solve` does. The message starts with the problem's key, or its index in the list.
    Interrupted
        On Ctrl-C. Its ``result`` maps the key or index of each problem solved to its result.

    Examples
    --------
    >>> results = solve_many({"q1": ["A > B", "A > B", "B > A"], "q2": ["D > C"]})
    >>> [result.order for result in results.values()]
    [['A', 'B'], ['D', 'C']]
    """
    one_source = isinstance(inputs, str | os.PathLike) or hasattr(inputs, "columns")
    if one_source or not isinstance(inputs, Iterable):
        raise KemenyError(
            "solve_many takes a list or a mapping of problems. For those of one file or frame, "
            "pass kemeny.read_each(source, per=COLUMN)."
        )
    keyed = dict(inputs if isinstance(inputs, Mapping) else enumerate(inputs))
    results: dict[Any, Result] = {}
    try:
        # Small problems in plain lists skip `define`, which would take as long as the solve.
        lists = [(key, data) for key, data in keyed.items() if type(data) is list]
        results.update(solve_each(lists, settings))
        if rest := [key for key in keyed if key not in results]:
            results.update(solve_each(define_each(keyed, settings, rest).items(), settings))
    except KeyboardInterrupt:
        raise Interrupted({key: results[key] for key in keyed if key in results}) from None
    ordered = {key: results[key] for key in keyed}
    return ordered if isinstance(inputs, Mapping) else list(ordered.values())


def define_each(
    inputs: Mapping[K, Any], settings: Mapping[str, Any], keys: Iterable[K] | None = None
) -> dict[K, Definition]:
    """The definition of each problem, or of those with these keys.

    If one problem does not show what its omissions mean, all the problems together decide it.
    """

    @cache
    def read(key: K) -> Any:
        data = inputs[key]
        with _named(key):
            return data if isinstance(data, Problem | Definition) else as_profile(data)

    definitions, rule = {}, None
    for key in inputs if keys is None else keys:
        data = read(key)
        with suppress(UnclearOmissions), _named(key):
            definitions[key] = define(data, settings, rule)
        if key not in definitions:
            rule = rule_of_whole(one for one in map(read, inputs) if isinstance(one, Profile))
            with _named(key):
                definitions[key] = define(data, settings, rule)
    return definitions


def solve_each(
    problems: Iterable[tuple[K, Definition | list[Any]]],
    settings: Mapping[str, Any],
    keep: Callable[[Result], T] | None = None,
) -> Iterator[tuple[K, Any]]:
    """Solve keyed problems under the keywords of `solve_many`, in any order.

    Yields each key with its result, or with ``keep(result)``, which is computed in the worker.
    ``problems`` is read only as far as the workers need it. Ctrl-C raises KeyboardInterrupt.
    A list of orders in place of a definition is skipped unless `Plan.solve_small` takes it.
    """
    asked = with_defaults(BATCH, settings)
    here = asked["jobs"] == 1 and asked["scheduler"] is None
    advance = asked.pop("advance") or (lambda _: None)
    plan = Plan.of(asked)
    if here:
        with catching_interrupt() as stop:
            for solved in _solved(problems, plan, stop, keep):
                yield solved
                advance(1)
        return
    asked |= {"threads": asked["threads"] or 1, "progress": None}
    bundles = ((bundle, asked, keep) for bundle in _bundles(iter(problems)))
    for done in run_tasks(_solve_bundle, bundles, asked["jobs"], asked["scheduler"]):
        yield from done
        advance(len(done))


def _bundles(problems: Iterator[tuple[K, Any]]) -> Iterator[list[tuple[K, Any]]]:
    # The first bundles are small, so that a few slow problems still go to different workers.
    for sent, (key, data) in enumerate(problems):
        size = len(data.profile.items) if isinstance(data, Definition) else _ITEMS_IN_A_LIST
        yield [(key, data), *islice(problems, min(sent // 2, _PAIRS_IN_A_BUNDLE // size**2))]


def _solve_bundle(
    bundle: list[tuple[K, Any]], settings: Mapping[str, Any], keep: Any
) -> list[tuple[K, Any]]:
    return list(_solved(bundle, Plan.of(settings), threading.Event(), keep))


def _solved(
    problems: Iterable[tuple[K, Any]], plan: Plan, stop: threading.Event, keep: Any
) -> Iterator[tuple[K, Any]]:
    for key, data in problems:
        if isinstance(data, Definition):
            with _named(key):
                result: Result | None = plan.solve(data, stop)
        else:
            result = plan.solve_small(data)
        if stop.is_set():
            raise KeyboardInterrupt
        if result is not None:
            yield key, result if keep is None else keep(result)


@contextmanager
def _named(key: Hashable) -> Iterator[None]:
    """Start any error's message with the problem's key."""
    try:
        yield
    except (KemenyError, SolverError) as error:
        error.args = (f"Problem {listing([key]) if isinstance(key, str) else key}: {error}",)
        raise


@dataclass(frozen=True, repr=False)
class Results(Printable):
    """A consensus for each value of the column ``per``, as ``solve --per`` prints them."""

    results: Mapping[str, Result]
    per: str

    def to_dict(self) -> dict[str, Any]:
        return {"results": {key: result.to_dict() for key, result in self.results.items()}}

    def table(self, top: int | None = None) -> list[Sequence[object]]:
        """All the rankings in one table, with any column that one of their own tables has."""
        records = []
        for key, result in self.results.items():
            header, *rows = result._data(result.table(), top)
            records += [(key, dict(zip(header, row, strict=True))) for row in rows]
        titles = list(dict.fromkeys(["rank", "item", *(t for _, cells in records for t in cells)]))
        per = f"per {self.per}" if self.per in titles else self.per
        return [(per, *titles), *((key, *map(cells.get, titles)) for key, cells in records)]

    def sections(self, top: int | None = None) -> list[Section]:
        figures = [
            (key, len(result.order), number(result.distance), result._verdict())
            for key, result in self.results.items()
        ]
        proved = sum(result.status == "optimal" for result in self.results.values())
        lines = [f"{counted(len(self.results), 'consensus ranking')}, {proved:,} proved optimal"]
        for key, result in islice(self.results.items(), 1):
            lines.append(f"For {listing([key])}: {result._read_line()}")
        header = (self.per, "items", "distance", "proof")
        return [Table(self.table(top)), Table([header, *figures], "<>><"), "\n".join(lines)]

    def write(self, path: str | os.PathLike[str], top: int | None = None) -> None:
        """As for a result, or as a TREC run if the name ends in ``.run``."""
        if Path(path).suffix.lower() != ".run":
            super().write(path, top)
            return
        from kemeny.io.writer import trec_run

        rankings = {key: _head(result, top) for key, result in self.results.items()}
        write_bytes(path, trec_run(rankings))

    def _items_table(self, rows: Any, top: int | None, align: str = "") -> Table:
        return Table(self.table(top))


def _head(result: Result, top: int | None) -> Ranking:
    """The ranking of the items within the ``top`` places."""
    kept = zip(result.ranks, result.places, strict=True)
    ranks = (rank if place and place <= (top or place) else None for rank, place in kept)
    return Ranking.from_ranks(list(ranks), result.items)
