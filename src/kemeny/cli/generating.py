"""generate."""

from typing import Annotated, Literal

import numpy as np
import typer

from kemeny import generate as generators
from kemeny.cli import display
from kemeny.cli.converting import Output, emit
from kemeny.cli.flags import number_list
from kemeny.cli.options import Seed
from kemeny.utils.errors import KemenyError, require_whole
from kemeny.utils.limits import require_size

Model = Literal["mallows", "gaussian", "plackett-luce", "uniform"]


def generate(
    model: Annotated[Model, typer.Argument(help="How the judges' rankings are drawn.")],
    judges: Annotated[int, typer.Option(help="How many judges.")] = 100,
    items: Annotated[int | None, typer.Option(help="How many items; by default 10.")] = None,
    phi: Annotated[
        float | None,
        typer.Option(help="mallows: from 0 (unanimous) to 1 (uniform); by default 0.7."),
    ] = None,
    means: Annotated[
        str | None, typer.Option(help="gaussian: each item's mean, least best; by default 1, 2, …")
    ] = None,
    deviations: Annotated[
        str | None,
        typer.Option(help="gaussian: one standard deviation, or one each; by default 1."),
    ] = None,
    decimals: Annotated[
        int | None, typer.Option(help="gaussian: round to so many, which makes ties.")
    ] = None,
    strengths: Annotated[
        str | None, typer.Option(help="plackett-luce: one for each item; by default 1, 1/2, 1/3, …")
    ] = None,
    top: Annotated[
        int | None, typer.Option(metavar="K", help="Keep each judge's first K items.")
    ] = None,
    free_length: Annotated[
        bool, typer.Option("--free-length", help="Cut each list at a random length.")
    ] = False,
    groups: Annotated[
        int, typer.Option(help="Mix so many groups, each with the items shuffled its own way.")
    ] = 1,
    seed: Seed = 0,
    output: Output = None,
) -> None:
    """Generate rankings at random."""
    display.require_writable(output, [])
    owners = {"phi": "mallows", "strengths": "plackett-luce"}
    given = {
        "phi": phi,
        "means": means,
        "deviations": deviations,
        "decimals": decimals,
        "strengths": strengths,
    }
    for name, value in given.items():
        if value is not None and owners.get(name, "gaussian") != model:
            raise KemenyError(f"--{name} is for the model {owners.get(name, 'gaussian')}.")
    text = means or strengths
    values = np.array(number_list(text, "--means" if means else "--strengths")) if text else None
    size = items if items is not None else 10 if values is None else len(values)
    require_size(require_whole("--judges", judges, 1), require_whole("--items", size, 1))
    if values is None:
        values = np.arange(1.0, size + 1) ** (1 if model == "gaussian" else -1)
    spread = np.array(number_list(deviations or "1", "--deviations"))
    if len(values) != size or len(spread) not in (1, size):
        raise KemenyError(f"Give one number for each of the {size} items.")
    if not 1 <= groups <= judges:
        raise KemenyError("--groups must be from 1 to the number of judges.")

    rng, parts = np.random.default_rng(require_whole("The seed", seed, 0)), []
    for group in range(groups):
        count, order = (
            len(range(group, judges, groups)),
            rng.permutation(size) if group else np.arange(size),
        )
        own = values[order].tolist()
        if model == "mallows":
            part = generators.mallows(
                count, size, 0.7 if phi is None else phi, centre=order + 1, seed=rng
            )
        elif model == "gaussian":
            sigma = np.broadcast_to(spread, size)[order].tolist()
            part = generators.gaussian(count, own, sigma, decimals=decimals, seed=rng)
        elif model == "plackett-luce":
            part = generators.plackett_luce(count, own, seed=rng)
        else:
            part = generators.uniform(count, size, seed=rng)
        parts.append(part)
    profile = parts[0] if groups == 1 else generators.mixture(parts)
    profile = profile if top is None else generators.top_k(profile, top)
    emit(generators.free_length(profile, seed=rng) if free_length else profile, output)
