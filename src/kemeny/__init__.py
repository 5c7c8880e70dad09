"""Turn many rankings into one consensus, and prove it the best."""

import importlib
from typing import TYPE_CHECKING, Any

from kemeny.api.exporting import export
from kemeny.api.result import Result, Score
from kemeny.api.scoring import score
from kemeny.api.solving import solve
from kemeny.data.profile import Profile
from kemeny.data.ranking import Ranking
from kemeny.formats import read, write
from kemeny.model.problem import Problem
from kemeny.support.errors import Interrupted, KemenyError, KemenyWarning, SolverError

if TYPE_CHECKING:
    from kemeny.api.modelling import Model
    from kemeny.api.verifying import verify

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
    "score",
    "solve",
    "verify",
    "write",
]

_LATE = {"Model": "kemeny.api.modelling", "verify": "kemeny.api.verifying"}


def __getattr__(name: str) -> Any:
    # These load when first used, so that a plain solve starts quickly.
    if name in ("analysis", "bench", "generate", "instances", "plot", "report"):
        return importlib.import_module(f"kemeny.{name}")
    if name in _LATE:
        return getattr(importlib.import_module(_LATE[name]), name)
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("kemeny")
    raise AttributeError(f"module 'kemeny' has no attribute {name!r}")
