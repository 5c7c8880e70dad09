"""Turn many rankings into one consensus, and prove it the best."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kemeny.batch import solve_many
    from kemeny.certificate.verifying import verify
    from kemeny.io import read, read_each, write
    from kemeny.model import Model
    from kemeny.problem.problem import Problem
    from kemeny.profile import Profile
    from kemeny.ranking import Ranking
    from kemeny.result import Result
    from kemeny.scoring import Score, score
    from kemeny.solving import export, solve
    from kemeny.utils.errors import Interrupted, KemenyError, KemenyWarning, SolverError

__all__ = [
    "Interrupted",
    "KemenyError",
    "KemenyWarning",
    "Model",
    "Problem",
    "Profile",
    "Ranking",
    "Result",
    "Score",
    "SolverError",
    "export",
    "read",
    "read_each",
    "score",
    "solve",
    "solve_many",
    "verify",
    "write",
]

# Each name loads when it is first used. So a program pays only for what it calls, and the command
# line can handle Ctrl-C before the slow imports begin.
_HOMES = {
    "batch": ["solve_many"],
    "certificate.verifying": ["verify"],
    "io": ["read", "read_each", "write"],
    "model": ["Model"],
    "problem.problem": ["Problem"],
    "profile": ["Profile"],
    "ranking": ["Ranking"],
    "result": ["Result"],
    "scoring": ["Score", "score"],
    "solving": ["export", "solve"],
    "utils.errors": ["Interrupted", "KemenyError", "KemenyWarning", "SolverError"],
}
_MODULES = ("analysis", "bench", "generate", "instances", "measures", "plot", "report", "solvers")


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"kemeny.{name}")
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("kemeny")
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(importlib.import_module(f"kemeny.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module 'kemeny' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_MODULES, "__version__"]
