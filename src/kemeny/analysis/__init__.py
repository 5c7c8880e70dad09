"""How far a consensus can be trusted. Each function takes the keywords of `kemeny.solve` too."""

from kemeny.analysis.clusters import Clusters, cluster
from kemeny.analysis.explanation import Explanation, explain
from kemeny.analysis.groups import Difference, Groups, compare_groups
from kemeny.analysis.majorities import Agreement, agreement
from kemeny.analysis.optima import Optima, all_optima
from kemeny.analysis.resampling import Bootstrap, bootstrap
from kemeny.analysis.rules import Rule, Rules, rules

__all__ = [
    "Agreement",
    "Bootstrap",
    "Clusters",
    "Difference",
    "Explanation",
    "Groups",
    "Optima",
    "Rule",
    "Rules",
    "agreement",
    "all_optima",
    "bootstrap",
    "cluster",
    "compare_groups",
    "explain",
    "rules",
]
