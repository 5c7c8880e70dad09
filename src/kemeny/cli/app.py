"""The `kemeny` command: its subcommands, and how it ends."""

import io
import os
import signal
import sys
import warnings
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

import kemeny
from kemeny.cli import display
from kemeny.cli.analysing import agreement, bootstrap, cluster, distance, explain, report, rules
from kemeny.cli.benchmarking import bench, compare, instances
from kemeny.cli.converting import convert, generate, inspect
from kemeny.cli.options import with_flags
from kemeny.cli.solving import export, methods, score, solve, verify
from kemeny.utils.errors import KemenyError, KemenyWarning, SolverError
from kemeny.utils.spelling import as_flags

COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Solve": [solve, score, explain, rules, export, methods, verify],
    "Analyse": [report, bootstrap, cluster, agreement, distance],
    "Data": [inspect, convert, generate],
    "Benchmark": [instances, bench, compare],
}


class _PlainFlags:
    """Some versions of Typer show "<bool>" beside a flag, as if it took a value."""

    def get_params(self, context: Any) -> list[Any]:
        parameters: list[Any] = super().get_params(context)  # type: ignore[misc]
        for parameter in parameters:
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""
        return parameters


class _Command(_PlainFlags, TyperCommand):
    pass


class _Group(_PlainFlags, TyperGroup):
    pass


def application(wanted: str = "") -> typer.Typer:
    """The program with all its commands, or with the ``wanted`` one alone, which starts sooner."""
    app = typer.Typer(
        cls=_Group, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
    )
    app.callback()(_root)
    every = [(panel, command) for panel, commands in COMMANDS.items() for command in commands]
    for panel, command in [one for one in every if one[1].__name__ == wanted] or every:
        app.command(cls=_Command, rich_help_panel=panel)(with_flags(command))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"kemeny {kemeny.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Turn many rankings into one consensus, and prove it the best."""


def run(arguments: list[str] | None = None) -> int:
    """Run a command line. The exit code: 2 for bad input, 1 for a failed solver, 130 for Ctrl-C."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        with as_flags(), warnings.catch_warnings():
            warnings.simplefilter("default", KemenyWarning)
            warnings.showwarning = lambda message, *_, **__: display.say(f"Warning: {message}")
            application(*arguments[:1])(arguments, prog_name="kemeny")
    except SystemExit as end:
        return int(end.code or 0)
    except (KemenyError, SolverError) as error:
        display.say(error)
        return 2 if isinstance(error, KemenyError) else 1
    except MemoryError:
        display.say("There is not enough memory for a problem of this size.")
        return 1
    except OSError as error:
        # Files have messages of their own, so this is nearly always standard output.
        display.say(f"Cannot write {error.filename or 'the output'}: {error.strerror or error}.")
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def run_and_exit() -> None:
    """Run this process's command line, and exit with its code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Ending by an exception lets a solver's process and files be cleaned up.
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number is not None and signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, lambda received, _: sys.exit(128 + received))
    code = run()
    try:
        sys.stdout.flush()
    except OSError as error:
        if code == 0 and not isinstance(error, BrokenPipeError):
            display.say(f"Cannot write the output: {error.strerror}.")
            code = 2
        # Python flushes once more as it exits, and would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(code)
