"""Write the figures of a comparison."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kemeny.bench import rank_plots, time_plots
from kemeny.bench.measurements import Measurements
from kemeny.plot import label, save
from kemeny.utils.errors import KemenyError


def write_figures(measured: Measurements, target: float, folder: Path, suffix: str) -> list[Path]:
    """Draw each figure that these runs give something to."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise KemenyError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    figures: dict[str, Callable[[Measurements, Axes], None]] = {
        "convergence": time_plots.convergence,
        "time-to-target": partial(time_plots.time_to_target, target=target),
        "primal-integral": rank_plots.primal_integral,
        "performance-profile": partial(time_plots.performance_profile, target=target),
        "gap-against-time": time_plots.gap_against_time,
        "time-against-size": time_plots.time_against_size,
        "mean-ranks": rank_plots.ranks,
    }
    if measured.exact:
        figures["proof-profile"] = time_plots.proof_profile
    if len(measured.methods) > 1 and len(measured.means):
        figures["critical-difference"] = rank_plots.critical_difference_diagram
    paths = [folder / f"{name}.{suffix}" for name in figures]
    # The names stand beside the axes, which should keep their size however long those are.
    width = 6.3 + 0.085 * max(len(label(method)) for method in measured.methods)
    for path, draw in zip(paths, figures.values(), strict=True):
        ax = Figure(figsize=(width, 4.2), layout="constrained").subplots()
        ax.spines[["top", "right"]].set_visible(False)
        draw(measured, ax)
        # Publishers refuse the Type 3 fonts that matplotlib would put in a PDF.
        with rc_context({"pdf.fonttype": 42}):
            save(ax, path)
    return paths
