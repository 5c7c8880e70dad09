"""The order that all the optima share, as a diagram."""

from matplotlib.axes import Axes

from kemeny.analysis import Optima
from kemeny.plot.canvas import BLUE, GREY, plain_axes
from kemeny.plot.lettering import fit_fonts, wrapped
from kemeny.printing import leading

INCHES_PER_NAME = 1.9


def common_order(optima: Optima, ax: Axes | None = None, *, top: int | None = None) -> Axes:
    """The Hasse diagram of the order that all optima share, best on top.

    Parameters
    ----------
    optima
        What `kemeny.analysis.all_optima` returned.
    ax
        Where to draw; by default in a new figure.
    top
        Draw only the first so many items, and any tied with the last of them.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.
    """
    import networkx as nx

    graph = nx.DiGraph()
    graph.add_nodes_from(leading(optima.result.ranking, top))
    graph.add_edges_from([pair for pair in optima.common_order if all(n in graph for n in pair)])
    layers = list(nx.topological_generations(graph))
    places: dict[str, tuple[float, float]] = {}
    for depth, layer in enumerate(layers):
        pull = {name: sum(places[above][0] for above in graph.pred[name]) for name in layer}
        for at, name in enumerate(sorted(layer, key=pull.__getitem__)):
            places[name] = (at - (len(layer) - 1) / 2, -depth)
    widest = max(map(len, layers), default=1)
    width = min(60, max(4, INCHES_PER_NAME * widest))
    ax = plain_axes(ax, min(150, 0.8 + 0.55 * len(layers)), width)
    for above, below in graph.edges:
        # An arc that skips a layer bows out, so as not to hide behind that layer's items.
        bow = 0.0 if places[above][1] - places[below][1] == 1 else 0.25
        style = {"arrowstyle": "-", "color": GREY, "connectionstyle": f"arc3,rad={bow}"}
        ax.annotate("", places[below], places[above], arrowprops=style, zorder=1)
    ranks = dict(zip(optima.result.items, optima.result.ranks, strict=True))
    box = {"boxstyle": "round,pad=0.3", "facecolor": "white", "edgecolor": BLUE}
    for name, (x, y) in places.items():
        ax.text(
            x, y, f"{ranks[name]}. {wrapped(name, 24)}", ha="center", va="center", size=9, bbox=box
        )
    scope = "all optima" if optima.shared_complete else "the optima seen"
    ax.set(xlim=(-widest / 2, widest / 2), ylim=(0.5 - len(layers), 0.5))
    ax.set_title(f"The order common to {scope}, best on top", size=10)
    ax.set_axis_off()
    fit_fonts(ax)
    return ax
