"""Distances and correlations between rankings, and the quantities of the two papers."""

from kemeny.measures.consensus import (
    CombinedInput,
    combined_input,
    delta,
    frequency_weights,
    objective_h,
    relative_weights,
)
from kemeny.measures.distances import (
    MEASURES,
    between_judges,
    hausdorff_distance,
    kemeny_distance,
    spearman_distance,
    tau_b,
    tau_x,
)

__all__ = [
    "MEASURES",
    "CombinedInput",
    "between_judges",
    "combined_input",
    "delta",
    "frequency_weights",
    "hausdorff_distance",
    "kemeny_distance",
    "objective_h",
    "relative_weights",
    "spearman_distance",
    "tau_b",
    "tau_x",
]
