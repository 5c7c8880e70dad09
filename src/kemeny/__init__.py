"""Turn many rankings into one consensus, and prove it the best."""

import importlib
from typing import Any

from kemeny.api import export, score, solve
from kemeny.errors import Interrupted, KemenyError, KemenyWarning, SolverError
from kemeny.formats import read, write
from kemeny.profile import Profile
from kemeny.ranking import Ranking
from kemeny.result import Result, Score

__all__ = [
    "Interrupted",
    "KemenyError",
    "KemenyWarning",
    "Profile",
    "Ranking",
    "Result",
    "Score",
    "SolverError",
    "export",
    "read",
    "score",
    "solve",
    "write",
]


def __getattr__(name: str) -> Any:
    # These load when first used, so that a plain solve starts quickly.
    if name in ("analysis", "generate", "instances", "plot", "report"):
        return importlib.import_module(f"kemeny.{name}")
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("kemeny")
    raise AttributeError(f"module 'kemeny' has no attribute {name!r}")
