"""The options that the four back ends share."""

from collections.abc import Mapping
from dataclasses import dataclass, field

# A back end's matrices of every pair, and its search for broken rows, have been tried this far.
MOST_ITEMS = 10_000


@dataclass(frozen=True)
class BackendOptions:
    """How much help ``cbc``, ``cpsat``, ``highs`` and ``scip`` get.

    Attributes
    ----------
    lazy
        Whether transitivity rows are added only as they are broken. If not, the solver gets the
        whole textbook model at once.
    warm_start
        Whether local search gives the solver a first ranking, and improves its answers.
    param
        The solver's own parameters by name. One may also be given as the option ``param.NAME``.
    """

    lazy: bool = True
    warm_start: bool = True
    param: Mapping[str, object] = field(default_factory=dict)
