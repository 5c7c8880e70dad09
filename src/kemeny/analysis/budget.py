"""One allowance of time for a job that solves many times."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

from kemeny.utils import clock
from kemeny.utils.errors import KemenyError, require_seconds


@dataclass(frozen=True)
class Budget:
    """The moment by which all the solves must be over."""

    deadline: float = math.inf

    @classmethod
    def of(cls, seconds: Any) -> Self:
        """A budget that starts now; an endless one for None."""
        if seconds is None:
            return cls()
        if not isinstance(seconds, Real) or not float(seconds) >= 0:
            raise KemenyError(f"The budget must be 0 or more seconds, not {seconds!r}.")
        return cls(clock.now() + float(seconds))

    @property
    def left(self) -> float:
        """The seconds that remain."""
        return max(0.0, self.deadline - clock.now())

    @property
    def spent(self) -> bool:
        """Whether no time remains."""
        return not self.left

    def time_limit(self, asked: float | None, solves: float = 1) -> float:
        """The limit for the next of so many solves: an equal share, and no more than was asked."""
        return min(require_seconds(asked), self.left / max(solves, 1))
