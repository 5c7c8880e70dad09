"""CBC, the program that ships with PuLP.

It is started here and not by PuLP, because it ignores its time limit during the first LP and so
must be ended from outside.
"""

import functools
import math
import platform
import re
import subprocess
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pulp

from kemeny.mip.backends import Outcome, with_watchdog
from kemeny.mip.backends.numerics import in_floating_point
from kemeny.mip.file_formats import mps_text
from kemeny.mip.rows import Program
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError, SolverError
from kemeny.utils.parallel import cores
from kemeny.utils.processes import Child, scratch_folder
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing, printable

# Parameters that cannot make a bound false: those of the search, its limits and its log.
_SOUND = re.compile(
    r".*(cuts|cutpasses|heuristic|onoff|solutions|strategy|seed|pivot|loglevel|gap|crash|pump)"
    r"|diving.*|pivotand.*|[dr]ins|rens|vnd.*|cut(depth|length)|maxnodes|seconds|threads|timemode"
    r"|presolve|preprocess|perturbation|scaling|strongbranching|trustpseudocosts|pumptune"
    r"|proximitysearch|randomizedrounding|factorization|maxfactor|crossover|cholesky",
    re.IGNORECASE,
)
# The user may not set these: they would change the solution file's format, or what is solved.
_OURS = ("direction", "printingOptions", "outputFormat", "keepNames")


def checked(name: str, value: str) -> tuple[str, Any]:
    """The parameter's full name, and its value."""
    key = name.lower()
    fitting = [full for least, full in _parameters() if key.startswith(least.lower())]
    fitting = [full for full in fitting if full.lower().startswith(key) and full not in _OURS]
    if not fitting:
        raise KemenyError(f"CBC has no parameter {listing([name])} that can be set.")
    reply = _reply(f"-{fitting[0]}", value) if re.fullmatch(r"[\w.+-]+", value) else "No match"
    if refusal := re.search(r".*(illegal for|valid range|Possible options|No match).*", reply):
        raise KemenyError(
            f"CBC's parameter {fitting[0]} cannot be {listing([value])}: "
            f"{printable(refusal[0].strip('<;'))}."
        )
    return fitting[0], value


def is_sound(name: str) -> bool:
    """Whether CBC's bound is true whatever value this parameter has."""
    return _SOUND.fullmatch(name) is not None


def solve(program: Program, hint: Array | None, run: Run, params: dict[str, Any]) -> Outcome:
    """One call of CBC."""
    if float(params.get("logLevel", 1)) < 1:
        # Only the log says that a search ended within an allowed gap, so it is kept but not shown.
        run, params = replace(run, log=None), params | {"logLevel": 1}
    try:
        return in_floating_point(functools.partial(_solve, run=run, params=params), program, hint)
    except OSError as error:
        raise SolverError(f"CBC's files could not be written or read: {error}.") from None


def _solve(program: Program, hint: Array | None, run: Run, params: dict[str, Any]) -> Outcome:
    names = [f"v{index}" for index in range(len(program.costs))]
    with scratch_folder() as folder:
        with (folder / "model.mps").open("w") as file:
            for text in mps_text(program, names):
                if run.expired():
                    return Outcome()
                file.write(text)
        settings: dict[str, Any] = {
            # CBC's own limit comes a little early, so that it has time to write what it has.
            "seconds": f"{min(0.9 * run.remaining(), 1e9):.3f}",
            "timeMode": "elapsed",
            "ratioGap": 0,
            "allowableGap": 0,
            "randomCbcSeed": 1 + run.seed % 10**9,
        }
        if hint is not None:
            lines = (f"{index} v{index} {value}\n" for index, value in enumerate(hint.tolist()))
            (folder / "start").write_text("Stopped on time - objective value 0\n" + "".join(lines))
            settings["mipstart"] = "start"
        flags = [w for name, value in (settings | params).items() for w in (f"-{name}", str(value))]
        began = time.monotonic()
        with _started(["model.mps", *flags, "-solve", "-solution", "answer"], folder) as process:
            log = with_watchdog(lambda: _read_log(process, run), process.end, run)
            process.wait()
        # The user may have CBC count the processor time of several threads.
        threads = cores() if "timeMode" in params else 1
        in_time = threads * (time.monotonic() - began) < float((settings | params)["seconds"])
        if process.returncode == 0 and (folder / "answer").exists():
            return _outcome((folder / "answer").read_text(), log, len(names), in_time=in_time)
    if run.expired():
        return Outcome()
    raise SolverError(f"CBC failed with exit code {process.returncode}: {log[-300:]}")


def _started(arguments: list[str], folder: Path | None = None) -> Child:
    try:
        return Child(
            [pulp.PULP_CBC_CMD.pulp_cbc_path, *arguments],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
    except OSError as error:
        cause = f"CBC cannot start on this machine: {error.strerror or error}."
        if (platform.system(), platform.machine()) == ("Darwin", "arm64"):
            cause += " PuLP's CBC for macOS is built for Intel processors, and needs Rosetta 2."
        raise SolverError(f"{cause} {spell(method='highs')} needs nothing installed.") from None


def _read_log(process: Child, run: Run) -> str:
    lines = []
    for line in process.stdout or ():
        lines.append(line)
        if run.log is not None:
            run.log(line.rstrip())
    return "".join(lines)


def _outcome(answer: str, log: str, count: int, *, in_time: bool) -> Outcome:
    """The outcome that CBC's solution file ``answer`` and its log state, for ``count`` variables.

    A verdict of infeasible is believed only if CBC ended ``in_time``.
    """
    verdict = answer.partition("\n")[0]
    values = np.zeros(count)
    for index, value in re.findall(r"\bv(\d+)\s+(\S+)", answer):
        values[int(index)] = float(value)
    nodes = _last(r"^Enumerated nodes:\s+(\d+)", log)
    counted = None if nodes is None else int(nodes)
    if verdict.startswith(("Infeasible", "Integer infeasible")):
        # CBC says this too when its time ends during preprocessing.
        return Outcome(bound=math.inf if in_time else -math.inf, nodes=counted)
    if verdict.startswith("Optimal - ") and "integer gap" not in log:
        value = float(verdict.split()[-1])
        root = _last(r"At root node, .* to (\S+) in", log) if nodes else value
        return Outcome(values, value, finished=True, nodes=counted, root_bound=root)
    # At a limit, or within an allowed gap, the bound is only in the log.
    printed = _last(r"^Lower bound:\s+(\S+)", log)
    solved = verdict.startswith(("Stopped", "Optimal")) and "no integer solution" not in verdict
    bound = -math.inf if printed is None else printed
    return Outcome(values if solved else None, bound, nodes=counted)


def _last(pattern: str, log: str) -> float | None:
    found = re.findall(pattern, log, re.MULTILINE)
    return float(found[-1]) if found else None


def _reply(*arguments: str) -> str:
    """What CBC prints when it is run with these arguments."""
    with _started([*arguments, "-quit"]) as process:
        return str(process.communicate()[0])


@functools.cache
def _parameters() -> list[tuple[str, str]]:
    """Each parameter's shortest abbreviation and full name, from CBC's own list of them."""
    listed = _reply("-allCommands", "all", "-?")
    sections = re.findall(r"^(?!Actions).* parameters:\n((?: .*\n)+)", listed, re.MULTILINE)
    words = re.findall(r"(\w+)(?:\((\w+)\))?", " ".join(sections))
    return [(least, least + rest) for least, rest in words]
