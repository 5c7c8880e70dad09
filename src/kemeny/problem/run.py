"""A method's input besides the problem (`Run`, with its options), and its output (`Solution`)."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from numbers import Integral, Real
from typing import Any, Protocol, Self, get_type_hints

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def _no_report(cost: int, bound: int = 0) -> None:
    """Ignore a report of progress."""


class MethodOptions(dict[str, Any]):
    """A method's parameters, from a mapping or an options object. They read as attributes too."""

    _source: Any = None

    def __init__(self, given: Any = None) -> None:
        if given is None:
            return
        self._source = given
        if isinstance(given, Mapping):
            self.update(given)
        elif is_dataclass(given):
            self.update((one.name, getattr(given, one.name)) for one in fields(given))
        elif hasattr(given, "__dict__"):
            self.update(vars(given))
        else:
            raise KemenyError(
                "Options are a mapping from name to value, or the method's options class."
            )

    def __getattr__(self, name: str) -> Any:
        return self[name] if name in self else getattr(self._source, name)


def option(default: Any, least: float = 0, most: float = 10**9) -> Any:
    """A dataclass field with a range."""
    return field(default=default, metadata={"range": (least, most)})


def resolve_options(method: str, kind: Any, given: Any) -> Any:
    """Check the options ``given`` as an instance, a mapping or None, and return them as a ``kind``.

    A field ``param`` is a mapping, whose entries may also be given as ``param.NAME``.
    """
    declared = {} if kind is None else {one.name: one for one in fields(kind)}
    values: dict[str, Any] = {}
    for name, value in MethodOptions(given or None).items():
        group, dot, own_name = str(name).partition(".")
        if group == "param" and group in declared and (dot or isinstance(value, Mapping)):
            values[group] = {**values.get(group, {}), **({own_name: value} if dot else value)}
            continue
        if name not in declared or name == "param":
            names = ", ".join("param.NAME" if one == "param" else one for one in declared)
            known = f"Its options are: {names}." if declared else "It has none."
            raise KemenyError(f"The method {method} has no option {name!r}. {known}")
        values[name] = _typed(name, value, get_type_hints(kind)[name])
        least, most = declared[name].metadata.get("range", (False, True))
        if not least <= values[name] <= most:
            raise KemenyError(f"The option {name} must be from {least} to {most:,}, not {value}.")
    return None if kind is None else kind(**values)


def _typed(name: str, value: Any, kind: type) -> Any:
    try:
        if kind is bool:
            return _TRUTH[str(value).lower()]
        if isinstance(value, (str, Integral if kind is int else Real)):
            return kind(value)
    except (KeyError, ValueError):
        pass
    wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
    raise KemenyError(f"The option {name} must be {wanted}, not {value!r}.")


@dataclass(frozen=True)
class Run:
    """The settings of one solve.

    Attributes
    ----------
    seed
        The source of every random choice.
    threads
        How many cores the method may use.
    start
        A rank vector to begin from, if the user gave one.
    options
        The method's own parameters: always a mapping, which is empty if there are none.
    report
        Takes the best cost so far, and a lower bound if the method has one, for the progress
        display and a benchmark's trace.
    deadline, stops
        When the run ends, and events that end it early. Ask `expired`, which looks at both.
    log
        Takes a line of the method's log, if the user asked for that.
    """

    seed: int = 0
    threads: int = 1
    start: Array | None = None
    options: Any = None
    report: Callable[[int, int], None] = _no_report
    deadline: float = np.inf
    stops: tuple[threading.Event, ...] = field(default=(), repr=False)
    log: Callable[[str], None] | None = None
    # By seed, so that a run derived from this one shares its generator unless the seed differs.
    _generators: dict[int, np.random.Generator] = field(
        default_factory=dict, repr=False, compare=False, kw_only=True
    )

    def __post_init__(self) -> None:
        if type(self.options) is not MethodOptions:
            object.__setattr__(self, "options", MethodOptions(self.options))

    def remaining(self) -> float:
        """Seconds left; zero after the time limit or Ctrl-C."""
        if any(stop.is_set() for stop in self.stops):
            return 0.0
        return max(0.0, self.deadline - clock.now())

    def expired(self) -> bool:
        """Whether the method should return what it has. Ask several times a second."""
        return self.remaining() <= 0

    def too_short_for(self, items: int) -> bool:
        """Whether setting up a search would overrun the time that is left.

        Parameters
        ----------
        items
            The size of the problem.

        Returns
        -------
        bool
            True only for thousands of items and a few seconds.
        """
        return self.remaining() + 0.5 < 2.5e-8 * items**2

    def within(self, seconds: float) -> Self:
        """The same run, with a shorter time limit.

        Parameters
        ----------
        seconds
            Counted from now.

        Returns
        -------
        Run
            One that ends then at the latest.
        """
        return replace(self, deadline=min(self.deadline, clock.now() + seconds))

    def share(self, fraction: float) -> Self:
        """The same run, with a part of the time that is left.

        Parameters
        ----------
        fraction
            From 0 to 1.

        Returns
        -------
        Run
            One that ends sooner.
        """
        return self.within(fraction * self.remaining())

    def rng(self) -> np.random.Generator:
        """The run's one random generator, which `within` and `share` pass on."""
        if self.seed not in self._generators:
            self._generators.setdefault(self.seed, self.new_rng())
        return self._generators[self.seed]

    def new_rng(self) -> np.random.Generator:
        """A generator that starts afresh from the seed, whatever other steps or threads drew."""
        return np.random.default_rng(self.seed)


@dataclass(frozen=True)
class Statistics:
    """Counts of a method's work. Each is None if it does not apply to the method.

    Attributes
    ----------
    solver_calls
        How many times a back end was started.
    rows, columns
        The size of the largest program that was solved.
    nodes
        The nodes of all the search trees.
    root_bound
        The lower bound before any branching, as a cost of the problem.
    """

    solver_calls: int | None = None
    rows: int | None = None
    columns: int | None = None
    nodes: int | None = None
    root_bound: float | None = None

    def plus(self, other: "Statistics") -> "Statistics":
        """The counts of both added up, the larger of their sizes, and this one's root bound."""

        def combined(how: Callable[[list[int]], int], *figures: int | None) -> int | None:
            known = [figure for figure in figures if figure is not None]
            return how(known) if known else None

        return Statistics(
            combined(sum, self.solver_calls, other.solver_calls),
            combined(max, self.rows, other.rows),
            combined(max, self.columns, other.columns),
            combined(sum, self.nodes, other.nodes),
            self.root_bound,
        )


@dataclass(frozen=True)
class Solution:
    """A method's answer. Its cost is not part of it, because that is always recounted.

    Attributes
    ----------
    ranks
        A number for each item; less is better and equal is tied.
    lower_bound
        A cost below which the method has proved that there is no ranking.
    others
        Further rankings of the same cost.
    history
        The best cost after each generation, for methods that have generations.
    rounded
        Whether the method saw costs less exact than the problem's.
    statistics
        What the method did.
    fallback
        Whether the method found nothing in time, so that ``ranks`` came from a simple heuristic.
    """

    ranks: Array
    lower_bound: int = 0
    others: Sequence[Array] = ()
    history: Sequence[int] = ()
    rounded: bool = False
    statistics: Statistics = field(default_factory=Statistics)
    fallback: bool = False


class Solver(Protocol):
    """A method. It may also return a bare rank vector."""

    def __call__(self, problem: Problem, run: Run, /) -> Solution | Array | Sequence[float]: ...
