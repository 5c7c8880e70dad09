"""Write a whole ordering model as an LP or MPS file."""

import math
import os
import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from kemeny.mip.file_formats import lp_text, mps_text
from kemeny.mip.formulation import require_textbook_size
from kemeny.mip.ordering_model import OrderingModel
from kemeny.mip.row_generation import RestrictedProgram
from kemeny.mip.rows import Program
from kemeny.mip.side_constraints import ModelFormulation
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError, KemenyWarning
from kemeny.utils.files import replacing

# Solvers treat a cost below this range as 0, and one above it as infinite or nearly so.
_USUAL_COSTS = (1e-5, 1e15)
_LARGEST_SCALED_COST = 1e12
_MISREAD = re.compile(
    r"(\d.*|e\d*|inf(inity)?|nan|free|end|st|subject|such|(min|max)(imi[sz]e|imum)?|bounds?|obj"
    r"|bin(ary|aries)?|gen(erals?)?|int(egers?)?|semis?|sos|rhs|mark|bnd|)",
    re.IGNORECASE,
)


def require_model_file(path: str | os.PathLike[str]) -> None:
    """Refuse a name that is not a model file's."""
    if Path(path).suffix.lower() not in (".lp", ".mps"):
        raise KemenyError(f"{path}: a model file's name must end in .lp or .mps.")


def write_model(
    model: OrderingModel,
    items: Sequence[str],
    path: str | os.PathLike[str],
    user_names: Sequence[str] = (),
) -> None:
    """Write the model with all its rows. If its costs have to be scaled, a warning says so."""
    require_model_file(path)
    require_textbook_size(model.index.size, model.ties)
    model = model.above_cheapest()
    restricted = RestrictedProgram(ModelFormulation(model), np.arange(model.index.size))
    restricted.add_all_pairs()
    restricted.add_all_rows()
    program = restricted.program()[0].with_offset_column()
    unit = model.objective.unit
    program = replace(
        program, costs=program.costs * float(unit.numerator) / float(unit.denominator)
    )

    legend = ["x_i_j: item i is ahead of item j. t_i_j: they are tied."]
    if model.index.cutoffs:
        legend.append("top_k_i: item i is among the first k.")
    if model.index.leaders:
        legend.append("first_i: no earlier item is tied with item i.")
    if exponent := _exponent(program):
        program = replace(program, costs=program.costs * 10.0**exponent)
        legend.append(f"The costs are scaled: divide the objective by 1e{exponent}.")
        warnings.warn(
            f"A solver would misread costs this {'small' if exponent > 0 else 'large'}, so those "
            f"in {path} are scaled: divide its objective by 1e{exponent}.",
            KemenyWarning,
            stacklevel=4,
        )
    legend += [
        "The items are:",
        *(f"{at}: {item[:40]!a}"[:200] for at, item in enumerate(items, 1)),
    ]
    text = lp_text if Path(path).suffix.lower() == ".lp" else mps_text
    names = [*_names(model, restricted.columns, user_names), "one"]
    with replacing(path) as scratch, scratch.open("w", encoding="ascii") as file:
        file.writelines(text(program, names, legend))


def _exponent(program: Program) -> int:
    """The power of ten by which the costs must be scaled; 0 if they can stay."""
    sizes = np.abs(program.costs[:-1][program.costs[:-1] != 0])
    sizes = sizes if len(sizes) else np.abs(program.costs[program.costs != 0])
    if not len(sizes) or _USUAL_COSTS[0] <= sizes.min() <= sizes.max() <= _USUAL_COSTS[1]:
        return 0
    to_one = -math.floor(math.log10(sizes.min()))
    most = math.floor(math.log10(_LARGEST_SCALED_COST) - math.log10(sizes.max()))
    exponent = min(to_one, most)
    return exponent if sizes.max() > _USUAL_COSTS[1] else max(exponent, 0)


def _names(model: OrderingModel, columns: Array, user_names: Sequence[str]) -> list[str]:
    index = model.index
    items = range(1, index.size + 1)
    names = [f"top_{k}_{item}" for k in index.cutoffs for item in items]
    names += [f"first_{item}" for item in items if index.leaders]
    kind, i, j = np.unravel_index(columns[columns < index.first_auxiliary], (2, *(index.size,) * 2))
    pairs = [f"{'xt'[k]}_{a + 1}_{b + 1}" for k, a, b in np.column_stack([kind, i, j]).tolist()]
    taken = {*names, *pairs, "one"}
    for given in user_names:
        name = re.sub(r"\W", "_", given[:40], flags=re.ASCII)
        # An LP or MPS parser would take such a name for a number or a keyword.
        name = f"_{name}" if _MISREAD.fullmatch(name) else name
        while name in taken:
            name += "_"
        taken.add(name)
        names.append(name)
    return names + pairs
