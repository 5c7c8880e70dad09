"""`kemeny.bench.compare`: from runs to the tables, tests and figures of a paper."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, get_args

from kemeny.bench import PlotFormat, TableFormat, measurements, tables
from kemeny.bench.runs import Row, as_row, cross_check, read_runs
from kemeny.bench.significance import pairwise_tests
from kemeny.options import CRITERIA, takes, with_defaults
from kemeny.printing import Printable, Section, render
from kemeny.utils.errors import KemenyError, require_choice
from kemeny.utils.spelling import spell
from kemeny.utils.text import csv_text


class Comparison(Printable):
    """Runs summed up and tested, as `compare` makes them. Printing it gives the tables.

    Each attribute is a list of records that ``pandas.DataFrame`` takes. Iterating gives `summary`.

    Attributes
    ----------
    summary
        A record for each method.
    per_class, per_instance
        A record for each class or instance, and each method that ran on it.
    tests
        Wilcoxon's test for each pair of methods; none with fewer than six instances.
    """

    def __init__(self, rows: list[Row], **criteria: Any) -> None:
        given = with_defaults(CRITERIA, criteria)
        require_choice("measure", given["by"], measurements.CRITERIA)
        for name in ("target", "shift"):
            if not isinstance(given[name], Real) or not 0 <= float(given[name]) < math.inf:
                raise KemenyError(f"{spell(name)} must be 0 or more, not {given[name]!r}.")
        self._measured = measurements.Measurements(rows, given["by"])
        self._target, self._shift = given["target"], given["shift"]

    @cached_property
    def summary(self) -> list[dict[str, Any]]:
        """A record for each method."""
        return measurements.by_method(self._measured, self._shift)

    @cached_property
    def per_class(self) -> list[dict[str, Any]]:
        """A record for each class of instances and each method."""
        return measurements.by_class(self._measured, self._shift)

    @cached_property
    def per_instance(self) -> list[dict[str, Any]]:
        """A record for each instance and each method."""
        return measurements.by_instance(self._measured, self._shift)

    @cached_property
    def tests(self) -> list[dict[str, Any]]:
        """A record for each pair of methods. ``better`` is None unless they differ at 5%."""
        return pairwise_tests(self._measured.means, self._measured.methods)

    def to_dict(self) -> dict[str, Any]:
        """The four lists of records, by the names of their attributes."""
        names = ("summary", "per_class", "per_instance", "tests")
        return {name: getattr(self, name) for name in names}

    def table(self) -> list[Sequence[object]]:
        """The summary, as a header and rows."""
        return _rows(self.summary)

    def sections(self, top: int | None = None) -> list[Section]:
        return self._sections()

    def _sections(
        self, *, per_instance: bool = False, per_class: bool = False, narrow: bool = False
    ) -> list[Section]:
        measured = self._measured
        sections: list[Section] = [tables.overview(self.summary)]
        sections.append(tables.remarks(measured, self._shift))
        if per_class or len({row.suite for row in measured.rows}) > 1:
            sections += tables.classes(self.per_class, measured.by)
        if per_instance:
            sections += tables.instances(self.per_instance, measured.methods, measured.by)
        return sections + tables.tests(measured, self.tests, narrow=narrow)

    def render(
        self, format: TableFormat = "table", *, per_instance: bool = False, per_class: bool = False
    ) -> str:
        """The tables and tests as text.

        Parameters
        ----------
        format
            ``table``, ``markdown``, ``latex`` (which needs booktabs), or ``csv``. A CSV holds one
            table: the summary, unless another is asked for.
        per_instance
            Add the table by instance.
        per_class
            Add the table by class even if there is only one.

        Returns
        -------
        str
            The best figure of an instance or class is bold, or has a star in a plain table.

        Raises
        ------
        KemenyError
            For an unknown format, or two tables in one CSV.
        """
        require_choice("format", format, get_args(TableFormat))
        if format == "csv":
            if per_instance and per_class:
                either = f"{spell(per_instance=True)} or {spell(per_class=True)}"
                raise KemenyError(f"A CSV holds one table: pass {either}.")
            records = self.per_class if per_class else self.summary
            return csv_text(_rows(self.per_instance if per_instance else records)).rstrip("\n")
        latex = format == "latex"
        sections = self._sections(per_instance=per_instance, per_class=per_class, narrow=latex)
        if not latex:
            return render(sections, "markdown" if format == "markdown" else "text")
        sections = tables.with_short_names(sections, self._measured.methods)
        return f"% Needs \\usepackage{{booktabs}}.\n\n{render(sections, 'latex')}"

    def plot(self, folder: str | os.PathLike[str], format: PlotFormat = "png") -> list[Path]:
        """Draw the figures, each into a file of its own.

        Parameters
        ----------
        folder
            Where they go. It is made if need be.
        format
            ``png``, ``svg`` or ``pdf``.

        Returns
        -------
        list of Path
            The files. A figure that does not apply to these runs is left out.

        Raises
        ------
        KemenyError
            For an unknown format, or a folder that cannot be written to.
        """
        from kemeny.bench.figures import write_figures

        require_choice("format", format, get_args(PlotFormat))
        return write_figures(self._measured, self._target, Path(folder), format)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.summary)


def _rows(records: list[dict[str, Any]]) -> list[Sequence[object]]:
    return [list(records[0]), *(list(record.values()) for record in records)]


@takes(CRITERIA)
def compare(*runs: Any, **criteria: Any) -> Comparison:
    """Sum up benchmark runs, and test whether the methods differ.

    Runs of one method with other options, time limits or threads are kept apart, and so are runs
    with and without the shuffle.

    Parameters
    ----------
    *runs
        The records that `run` returns, a data frame of them, or the path of a file of runs.
        There may be several.

    Returns
    -------
    Comparison
        The tables and tests as records, which also print and plot.

    Raises
    ------
    KemenyError
        If these are no runs, or runs of one instance are of different problems.
    SolverError
        If some distance lies below some proved bound.

    Examples
    --------
    >>> from kemeny.bench import run
    >>> compare(run("example", "auto,borda")).summary[0]["proved"]
    1.0
    """
    rows = gather(runs)
    comparison = Comparison(rows, **criteria)
    cross_check(rows, {})
    return comparison


def gather(sources: Iterable[Any]) -> list[Row]:
    """The runs in files, records and frames. A file that is named twice counts once."""
    rows: list[Row] = []
    seen: set[str] = set()
    for source in _flattened(sources):
        if isinstance(source, Mapping):
            rows.append(as_row(source, len(rows) + 1))
        elif (path := os.path.realpath(source)) not in seen:
            seen.add(path)
            rows += read_runs(source)
    return rows


def _flattened(source: Any) -> Iterator[Any]:
    if isinstance(source, str | os.PathLike | Mapping):
        yield source
    elif hasattr(source, "columns"):
        # Polars, or else pandas.
        yield from source.to_dicts() if hasattr(source, "to_dicts") else source.to_dict("records")
    elif isinstance(source, Iterable):
        for part in source:
            yield from _flattened(part)
    else:
        raise KemenyError("Runs are records, a data frame of them, or the path of a file.")
