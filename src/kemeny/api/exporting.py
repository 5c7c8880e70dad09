"""`export`: the integer program as a file."""

import os
from typing import Any, Unpack

from kemeny.api.definition import costs_of
from kemeny.data.profile import Unranked
from kemeny.data.weights import Weighting
from kemeny.formats.objects import as_profile


def export(
    profile: Any,
    path: str | os.PathLike[str],
    *,
    ties: bool | None = None,
    unranked: Unranked | None = None,
    **weighting: Unpack[Weighting],
) -> None:
    """Write the full integer program as an ``.lp`` or ``.mps`` file, for any solver."""
    from kemeny.model.export import write_model

    costs = costs_of(as_profile(profile), ties, unranked, weighting)
    write_model(costs.problem, costs.names, path)
