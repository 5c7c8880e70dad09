"""Add up the components' costs and bounds, for the progress display, the log and the result."""

from dataclasses import dataclass

from kemeny.mip.incumbent import SearchLog
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Statistics


@dataclass
class Figures:
    """The state of one component's search. Costs and bounds are measured from its pair bound."""

    cost: int
    bound: int
    root_bound: int | None = None
    rows: int = 0
    columns: int = 0
    nodes: int = 0


class Progress:
    """The sums over all components. Nothing is reported until each of them has a ranking."""

    def __init__(self, problem: Problem, run: Run, components: int) -> None:
        self._problem, self._run, self._components = problem, run, components
        self._figures: dict[int, Figures] = {}
        self._log = SearchLog(run)

    @property
    def bound(self) -> int:
        return self._problem.pair_bound + sum(one.bound for one in self._figures.values())

    @property
    def cost(self) -> int:
        return self._problem.pair_bound + sum(one.cost for one in self._figures.values())

    def note(self, component: int, pair_bound: int, cost: int, bound: int) -> None:
        """Record a component's best cost and lower bound."""
        figures = self._figures.setdefault(component, Figures(0, 0))
        figures.cost, figures.bound = cost - pair_bound, bound - pair_bound
        if len(self._figures) == self._components:
            self._run.report(self.cost, self.bound)
            self.log()

    def count(self, component: int, rows: int, columns: int, nodes: int) -> None:
        """Record the size of a component's relaxation, and add to its number of nodes."""
        figures = self._figures[component]
        figures.rows, figures.columns = max(figures.rows, rows), max(figures.columns, columns)
        figures.nodes += nodes
        self.log()

    def note_branching(self, component: int) -> None:
        """Keep a component's present bound as its root bound, if it was not branched on before."""
        if (figures := self._figures[component]).root_bound is None:
            figures.root_bound = figures.bound

    def log(self, *, last: bool = False) -> None:
        """Write a line of the log, if one is due."""
        if self._log.due(last=last):
            bound, best = map(self._problem.as_distance, (self.bound, self.cost))
            self._log.write(self.statistics(), bound, best)

    def statistics(self) -> Statistics:
        """The totals. For a component that was never branched on, the root bound is its bound."""
        figures = self._figures.values()
        at_root = (one.bound if one.root_bound is None else one.root_bound for one in figures)
        return Statistics(
            rows=max((one.rows for one in figures), default=0),
            columns=max((one.columns for one in figures), default=0),
            nodes=sum(one.nodes for one in figures),
            root_bound=self._problem.pair_bound + sum(at_root),
        )
