"""`kemeny.bench.compare`: from runs to the tables, tests and figures of a paper."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, get_args

from kemeny.bench import sections, summaries
from kemeny.bench.measurements import Measurements
from kemeny.bench.parsing import as_row, read_runs
from kemeny.bench.rendering import render
from kemeny.bench.runs import Row, cross_check
from kemeny.bench.settings import Measure, PlotFormat, Style
from kemeny.bench.significance import pairwise_tests
from kemeny.options import CRITERIA, takes, with_defaults
from kemeny.utils.errors import KemenyError, require_choice
from kemeny.utils.spelling import spell
from kemeny.utils.text import csv_text


class Comparison:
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
        require_choice("measure", given["by"], get_args(Measure))
        for name in ("target", "shift"):
            if not isinstance(given[name], Real) or not 0 <= float(given[name]) < math.inf:
                raise KemenyError(f"{spell(name)} must be 0 or more, not {given[name]!r}.")
        self._measured = Measurements(rows, given["by"])
        self._target, self._shift = given["target"], given["shift"]

    @cached_property
    def summary(self) -> list[dict[str, Any]]:
        """A record for each method."""
        return summaries.by_method(self._measured, self._shift)

    @cached_property
    def per_class(self) -> list[dict[str, Any]]:
        """A record for each class of instances and each method."""
        return summaries.by_class(self._measured, self._shift)

    @cached_property
    def per_instance(self) -> list[dict[str, Any]]:
        """A record for each instance and each method."""
        return summaries.by_instance(self._measured, self._shift)

    @cached_property
    def tests(self) -> list[dict[str, Any]]:
        """A record for each pair of methods. ``better`` is None unless they differ at 5%."""
        return pairwise_tests(self._measured.means, self._measured.methods)

    def render(
        self, format: Style = "table", *, per_instance: bool = False, per_class: bool = False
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
        require_choice("format", format, get_args(Style))
        if format == "csv":
            if per_instance and per_class:
                either = f"{spell(per_instance=True)} or {spell(per_class=True)}"
                raise KemenyError(f"A CSV holds one table: pass {either}.")
            records = self.per_class if per_class else self.summary
            records = self.per_instance if per_instance else records
            return csv_text([list(records[0]), *(list(r.values()) for r in records)]).rstrip("\n")
        measured = self._measured
        parts = [sections.overview(self.summary), sections.remarks(measured, self._shift)]
        if per_class or len({row.suite for row in measured.rows}) > 1:
            parts.append(sections.classes(self.per_class, measured.by))
        if per_instance:
            parts += sections.instances(self.per_instance, measured.methods, measured.by)
        parts.append(sections.tests(measured, self.tests, narrow=format == "latex"))
        return render(parts, format, measured.methods)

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
            The files. A figure that these runs give nothing to is left out.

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

    def __str__(self) -> str:
        return self.render()

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return self.render("markdown")


@takes(CRITERIA)
def compare(*runs: Any, **criteria: Any) -> Comparison:
    """Sum up benchmark runs, and test whether the methods differ.

    Runs of one method with other options, time limits or threads are kept apart.

    Parameters
    ----------
    *runs
        The records that `run` returns, a data frame of them, or the path of a file of runs.
        There may be several.

    Returns
    -------
    Comparison
        The tables and tests as records, and the means to print and draw them.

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
