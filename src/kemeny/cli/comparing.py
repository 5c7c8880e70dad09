"""compare: the tables, tests and figures of benchmark runs."""

from pathlib import Path
from typing import Annotated

import typer

from kemeny import options
from kemeny.bench import settings
from kemeny.cli import display
from kemeny.options import Keywords
from kemeny.utils.errors import KemenyError
from kemeny.utils.files import write_bytes

_STYLES: dict[str, settings.Style] = {".md": "markdown", ".csv": "csv", ".tex": "latex"}


def compare(
    files: Annotated[list[Path], typer.Argument(help="Files that kemeny bench wrote.")],
    criteria: Annotated[Keywords, options.CRITERIA],
    style: Annotated[
        settings.Style | None,
        typer.Option("--format", help="By default a table, or what --output's name says."),
    ] = None,
    per_instance: Annotated[
        bool, typer.Option("--per-instance", help="Add the table by instance; in CSV, give that.")
    ] = False,
    per_class: Annotated[
        bool, typer.Option("--per-class", help="The same for the table by class of instances.")
    ] = False,
    plots: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Draw the figures into this folder.")
    ] = None,
    plot_format: Annotated[
        settings.PlotFormat | None, typer.Option(help="The figures' format; by default png.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write to this file, not to standard output."),
    ] = None,
) -> None:
    """Sum up benchmark runs, and test whether the methods differ."""
    from kemeny.bench.comparing import Comparison, gather
    from kemeny.bench.runs import cross_check

    display.require_writable(output, files)
    if plot_format and plots is None:
        raise KemenyError("--plot-format goes with --plots FOLDER.")
    rows = gather(files)
    comparison = Comparison(rows, **criteria)
    style = style or _STYLES.get(output.suffix.lower() if output else "", "table")
    text = comparison.render(style, per_instance=per_instance, per_class=per_class)
    if output is None:
        print(text)
    else:
        write_bytes(output, f"{text}\n".encode())
    if plots is not None:
        names = ", ".join(path.name for path in comparison.plot(plots, plot_format or "png"))
        display.say(f"Wrote into {plots}: {names}.")
    cross_check(rows, {})
