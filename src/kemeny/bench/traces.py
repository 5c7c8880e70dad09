"""A run's course: its best distance and its lower bound, at each time that one improved."""

import math

import numpy as np

from kemeny.utils import clock

# Seconds, distance and lower bound. The bound is None in runs that came without one.
Point = tuple[float, float, float | None]
Trace = tuple[Point, ...]

# So many points fit in a cell of a spreadsheet, which holds 32,767 characters.
MOST_POINTS = 600
# A method reports the cost that it works with, which decimal weights may have rounded down.
_ROUNDING = 1e-9


class Recorder:
    """Takes the reports of a method, as the ``progress`` of a solve."""

    def __init__(self) -> None:
        self._began = clock.now()
        self._points: list[tuple[float, float, float]] = []

    def __call__(self, distance: float, bound: float) -> None:
        _, least, highest = self._points[-1] if self._points else (0, math.inf, -math.inf)
        if distance < least or bound > highest:
            seconds = round(clock.now() - self._began, 6)
            self._points.append((seconds, min(distance, least), max(bound, highest)))

    def trace(self, seconds: float, distance: float, bound: float) -> Trace:
        """The trace of a run that ended so.

        Only the end was recounted, so a report that is better than the end is not believed.
        """
        points: list[Point] = []
        for at, reported, proved in (*self._points, (seconds, distance, bound)):
            if not isinstance(distance, int) and math.isclose(
                reported, distance, rel_tol=_ROUNDING
            ):
                reported = distance
            point = (min(at, seconds), _plain(reported), _plain(min(proved, bound)))
            if reported >= distance and not (points and points[-1][1:] == point[1:]):
                points.append(point)
        return _thinned(points)


def _plain(value: float) -> float:
    """A user's method may report NumPy's numbers, which JSON does not take."""
    plain: float = value.item() if isinstance(value, np.generic) else value
    return plain


def _thinned(points: list[Point]) -> Trace:
    """Evenly chosen points, with the first, the last, and the first at the final distance."""
    if len(points) <= MOST_POINTS:
        return tuple(points)
    reached = [point[1] for point in points].index(points[-1][1])
    kept = {reached, *np.linspace(0, len(points) - 1, MOST_POINTS - 1).round().astype(int).tolist()}
    return tuple(points[at] for at in sorted(kept))
