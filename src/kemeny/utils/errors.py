"""What the package raises and warns."""

import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any


class KemenyError(ValueError):
    """Input that cannot be used. The message gives the place, the cause and the remedy."""


class SolverError(RuntimeError):
    """A method failed, or returned something that is not a valid answer."""


class KemenyWarning(UserWarning):
    """Input that can be used, but may not do what its author meant."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a solve. ``result`` holds the best ranking found until then."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result


def require_choice(name: str, value: object, choices: Iterable[str]) -> None:
    """Refuse a value that is not one of the choices, and list them."""
    known = list(choices)
    if not isinstance(value, str) or value not in known:
        raise KemenyError(f"Unknown {name} {value!r}. Choose one of: {', '.join(known)}.")


def require_whole(name: str, value: Any, least: int) -> int:
    """The value as an int. Refuse it unless it is a whole number of ``least`` or more."""
    if not isinstance(value, Integral) or value < least:
        raise KemenyError(f"{name} must be a whole number of {least} or more, not {value!r}.")
    return int(value)


def require_seconds(seconds: Any, name: str = "The time limit") -> float:
    """A time limit as a float, infinite for None."""
    if seconds is None:
        return math.inf
    if not isinstance(seconds, Real) or not float(seconds) >= 0:
        raise KemenyError(f"{name} must be 0 or more seconds, not {seconds!r}.")
    return float(seconds)
