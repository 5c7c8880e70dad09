"""The lines of figures under a result's table."""

import math
from typing import TYPE_CHECKING

from kemeny.utils.text import number, percent, percent_up

if TYPE_CHECKING:
    from kemeny.result import Result, Score


def score_figures(score: "Score") -> list[str]:
    """What is said of a ranking that nobody searched for."""
    tau = "" if score.tau is None else f", tau {score.tau:.6f}"
    return [*_followed(score), f"distance {number(score.distance)}{tau}"]


def result_figures(result: "Result", objective: str) -> list[str]:
    """What was minimised and what is proved of it. ``objective`` is "" for the distance."""
    other = bool(objective) or result.objective_value != result.distance
    name = (objective or "objective") if other else "distance"
    details = [f"lower bound {number(result.lower_bound)}"] * math.isfinite(result.lower_bound)
    details += [f"total distance {number(result.distance)}"] * other
    details += [] if result.tau is None else [f"tau {result.tau:.6f}"]
    return [
        *_followed(result),
        f"{name} {number(result.objective_value)}, {_verdict(result)}",
        ", ".join([*details, f"{result.method} in {result.seconds:.3f} s"]),
    ]


def _followed(score: "Score") -> list[str]:
    """Where judges left items out, tau says more of how many they left than of the ranking."""
    if score.followed is None or (score.profile.complete and score.tau is not None):
        return []
    return [f"followed {percent(score.followed)} of the judges' comparisons (chance is 50%)"]


def _verdict(result: "Result") -> str:
    if not len(result.ranking):
        return "but nothing is ranked"
    if result.status == "optimal":
        within = f" (to within {result.tolerance:g})".replace("e-0", "e-")
        return "proved optimal" + within * bool(result.tolerance)
    above = result.objective_value - result.lower_bound
    if not math.isfinite(above):
        return "not proved"
    if not above:
        return "the least possible, but the total distance is not proved"
    amount = number(above) if result.excess is None else percent_up(result.excess)
    return f"not proved: at most {amount} above the optimum"
