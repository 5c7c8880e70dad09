"""`export`: the integer program as a file."""

import os
from typing import Any, Unpack

from kemeny.api.definition import costs_from
from kemeny.api.settings import Definition
from kemeny.support.options import takes


@takes(Definition)
def export(profile: Any, path: str | os.PathLike[str], **definition: Unpack[Definition]) -> None:
    """Write the full integer program, for any solver. `Model.write` adds constraints to it.

    The objective is the distance. Only if a solver would take some costs for 0 or for infinite
    are they scaled, with a `KemenyWarning` and a comment in the file.

    Parameters
    ----------
    profile
        The judges' rankings, or a `Problem`, in any form that `solve` takes.
    path
        The file, whose name ends in ``.lp`` or ``.mps``.

    Raises
    ------
    KemenyError
        For bad input, for a model of over 5,000,000 rows, and if the file cannot be written.
    """
    from kemeny.api.by_rows import Task
    from kemeny.model.export import require_model_file, write_model
    from kemeny.model.program import require_textbook_size

    require_model_file(path)
    costs = costs_from(profile, definition)
    require_textbook_size(costs.problem.size, costs.problem.ties)
    write_model(Task(costs, None, definition).model(ties=costs.problem.ties), costs.names, path)
