"""How far a consensus can be trusted. Each function takes the keywords of `kemeny.solve` too."""

from kemeny.analysis.agreement_result import Agreement
from kemeny.analysis.bootstrap_result import Bootstrap
from kemeny.analysis.clusters import cluster
from kemeny.analysis.clusters_result import Clusters
from kemeny.analysis.differences import Difference
from kemeny.analysis.explanation import explain
from kemeny.analysis.explanation_result import Explanation
from kemeny.analysis.groups import compare_groups
from kemeny.analysis.groups_result import Groups
from kemeny.analysis.majorities import agreement
from kemeny.analysis.optima import Optima, all_optima
from kemeny.analysis.resampling import bootstrap
from kemeny.analysis.rules import rules
from kemeny.analysis.rules_result import Rule, Rules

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
