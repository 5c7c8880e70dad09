"""How far a consensus can be trusted. Each function takes the keywords of `kemeny.solve` too."""

from kemeny.analysis.agreement_result import Agreement
from kemeny.analysis.bootstrap_result import Bootstrap
from kemeny.analysis.clusters import cluster
from kemeny.analysis.clusters_result import Clusters
from kemeny.analysis.differences import Difference
from kemeny.analysis.groups import compare_groups
from kemeny.analysis.groups_result import Groups
from kemeny.analysis.majorities import agreement
from kemeny.analysis.optima import Optima, all_optima
from kemeny.analysis.resampling import bootstrap

__all__ = [
    "Agreement",
    "Bootstrap",
    "Clusters",
    "Difference",
    "Groups",
    "Optima",
    "agreement",
    "all_optima",
    "bootstrap",
    "cluster",
    "compare_groups",
]
