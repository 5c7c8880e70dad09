"""What a command puts out: its answer on standard output or in a file, and progress beside it."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from kemeny.utils import jit
from kemeny.utils.errors import Interrupted, KemenyError
from kemeny.utils.files import require_suffix
from kemeny.utils.text import number, printable

# A quick solve should not flash a status line.
_QUIET_SECONDS = 0.5
Output = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write a .csv, .json, .md or .tex file.")
]
Top = Annotated[
    int | None,
    typer.Option(
        metavar="K", min=1, help="Show only the first K items, and any tied with the last of them."
    ),
]


def show(subject: Any, as_json: bool) -> None:
    """Print a result as text or as JSON."""
    print(json.dumps(subject.to_dict(), allow_nan=False) if as_json else subject)


def say(message: object) -> None:
    """A line for the user that is not part of the result."""
    print("\n".join(map(printable, str(message).split("\n"))), file=sys.stderr)


def require_writable(path: Path | None, sources: Iterable[str | Path], *suffixes: str) -> None:
    """Refuse a bad output before any time is spent, and never overwrite the input."""
    if path is None:
        return
    if suffixes:
        require_suffix(path, suffixes)
    try:
        if path.is_dir() or not path.parent.is_dir():
            raise KemenyError(f"Cannot write {path}: it is a folder, or its folder does not exist.")
        if path.exists() and any(os.path.exists(one) and path.samefile(one) for one in sources):  # noqa: PTH110
            raise KemenyError(f"{path} is an input. Name another file for the output.")
    except OSError as error:
        raise KemenyError(f"Cannot write {path}: {error.strerror}.") from None


@contextmanager
def search_progress(logging: bool | None) -> Iterator[Callable[[float, float], None] | None]:
    """On a terminal, show the best distance, the bound and the time, unless a log goes there."""
    if logging or not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    began, figures = time.monotonic(), ["starting"]

    def line() -> Text:
        seconds = time.monotonic() - began
        if seconds <= _QUIET_SECONDS:
            return Text()
        state = f"{figures[0]}, compiling" if jit.compiling() else figures[0]
        return Text(f"{seconds:.0f} s: {state}. Ctrl-C stops with the best so far.")

    def report(distance: float, bound: float) -> None:
        gap = 100 * (distance - bound) / (distance or 1)
        figures[0] = f"distance {number(distance)}, bound {number(bound)}, gap {gap:.3g}%"

    with Live(
        console=Console(stderr=True), get_renderable=line, transient=True, redirect_stdout=False
    ):
        yield report


@contextmanager
def counter(
    what: str, total: int, done: int = 0, *, solving_first: bool = False, budgeted: bool = False
) -> Iterator[Callable[[int], None]]:
    """On a terminal, a progress bar. Yields the function that moves it on.

    With ``solving_first``, the bar says so until its first step, which may be minutes away.
    A ``budgeted`` job may end long before its last step, so its time left is not estimated.
    """
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        MofNCompleteColumn,
        Progress,
        TextColumn,
        TimeElapsedColumn,
        TimeRemainingColumn,
    )

    console = Console(stderr=True)
    with Progress(
        *(TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn()),
        TimeElapsedColumn(),
        *([] if budgeted else [TextColumn("so far,"), TimeRemainingColumn(), TextColumn("left")]),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=False,
    ) as bar:
        opening = f"Solving, then {what.lower()}" if solving_first else what
        task = bar.add_task(opening, total=total, completed=done)
        yield lambda steps: bar.update(task, advance=steps, description=what)


def deliver(
    answer: Any, as_json: bool, output: Path | None, top: int | None = None, **shown: Any
) -> None:
    """Print the answer, and write it if a file was named. JSON is never cut to the top."""
    # The file comes first, since a reader such as `head` ends the command by closing its pipe.
    try:
        if output is not None:
            answer.write(output, top)
    finally:
        show(answer if as_json else answer.to_text(top, **shown), as_json)


@contextmanager
def delivering_on_interrupt(
    as_json: bool, output: Path | None, top: int | None = None
) -> Iterator[None]:
    """If Ctrl-C ends the block with an answer so far, deliver that and exit with 130."""
    try:
        yield
    except Interrupted as interrupt:
        deliver(interrupt.result, as_json, output, top)
        raise typer.Exit(130) from None
