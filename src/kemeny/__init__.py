"""Turn many rankings into one consensus, and prove it the best."""

import importlib
from typing import TYPE_CHECKING, Any

from kemeny.io import read, write
from kemeny.problem.problem import Problem
from kemeny.profile import Profile
from kemeny.ranking import Ranking
from kemeny.result import Result, Score
from kemeny.scoring import score
from kemeny.solving import export, solve
from kemeny.utils.errors import Interrupted, KemenyError, KemenyWarning, SolverError

if TYPE_CHECKING:
    from kemeny.certificate.verifying import verify
    from kemeny.model.modelling import Model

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

_LATE = {"Model": "kemeny.model.modelling", "verify": "kemeny.certificate.verifying"}


def __getattr__(name: str) -> Any:
    # These load when first used, so that a plain solve starts quickly.
    if name in ("analysis", "bench", "generate", "instances", "plot", "report"):
        return importlib.import_module(f"kemeny.{name}")
    if name in _LATE:
        return getattr(importlib.import_module(_LATE[name]), name)
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("kemeny")
    raise AttributeError(f"module 'kemeny' has no attribute {name!r}")
