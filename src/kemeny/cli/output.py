"""How a command hands over its answer: printed, as JSON, and in a file."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from kemeny.cli import display
from kemeny.printing import SUFFIXES
from kemeny.utils.errors import Interrupted

Output = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write a .csv, .json, .md or .tex file.")
]
Top = Annotated[
    int | None,
    typer.Option(
        metavar="K", min=1, help="Show only the first K items, and any tied with the last of them."
    ),
]


def require_output(output: Path | None, sources: Iterable[str | Path]) -> None:
    """Refuse a file that `deliver` could not write, before any time is spent."""
    display.require_writable(output, sources, *SUFFIXES)


def deliver(
    answer: Any, as_json: bool, output: Path | None, top: int | None = None, **shown: Any
) -> None:
    """Print the answer, and write it if a file was named. JSON is never cut to the top."""
    # The file comes first, since a reader such as `head` ends the command by closing its pipe.
    try:
        if output is not None:
            answer.write(output, top)
    finally:
        display.show(answer if as_json else answer.to_text(top, **shown), as_json)


def progress_unless(logging: bool | None) -> AbstractContextManager[Any]:
    """The live line of a search, unless a log is going to the same place."""
    return nullcontext() if logging else display.search_progress()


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
