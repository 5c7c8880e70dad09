"""`export`: the integer program as a file."""

import os
from typing import Any, Unpack

from kemeny.api.definition import costs_of
from kemeny.api.settings import Definition
from kemeny.formats.objects import as_profile
from kemeny.support.options import takes


@takes(Definition)
def export(profile: Any, path: str | os.PathLike[str], **definition: Unpack[Definition]) -> None:
    """Write the full integer program as an ``.lp`` or ``.mps`` file, for any solver."""
    from kemeny.model.export import write_model

    costs = costs_of(as_profile(profile), definition)
    write_model(costs.problem, costs.names, path)
