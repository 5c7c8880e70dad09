"""Run the analyses of a report, within its budget."""

from contextlib import suppress
from typing import Any

from kemeny.analysis import Rules, all_optima
from kemeny.analysis.budget import Budget
from kemeny.analysis.grouping import grouping
from kemeny.analysis.groups import groups_around
from kemeny.analysis.majorities import agreement_with, require_few_items
from kemeny.analysis.resampling import bootstrap_around, require_samples
from kemeny.analysis.rules import rules_around
from kemeny.analysis.study import Study
from kemeny.measures.distances import require_judges
from kemeny.options import REPORT, takes, with_defaults
from kemeny.report.page import Report
from kemeny.result import Result
from kemeny.solvers.table import find_method
from kemeny.utils.errors import KemenyError, require_whole
from kemeny.weights import SOURCES

_MOST_OPTIMA = 1000
# Past this, listing the optima would use up the time limit on nothing that the page could show.
_MOST_ITEMS_FOR_OPTIMA = 200
_DEFAULT_BUDGET = (10, 60)
_CONFIDENCE = 0.95


@takes(REPORT)
def build(profile: Any, *, group_by: Any = None, **options: Any) -> Report:
    """Solve, and run the analyses of a report.

    The time limit holds for the consensus itself. The groups, the other rules and the bootstrap
    then share the budget, and the page says what did not fit in.

    Parameters
    ----------
    profile
        The judges, in any form that `kemeny.solve` takes.
    group_by
        Groups of judges to compare, as `kemeny.analysis.compare_groups` takes them.

    Returns
    -------
    Report
        The analyses, which ``write`` makes into a page.

    Raises
    ------
    KemenyError
        For bad input, and past 3,000 items.

    Examples
    --------
    >>> "<title>Tea" in build([["A", "B"], ["A", "B"]], title="Tea", samples=10).html()
    True
    """
    asked, study = with_defaults(REPORT, options), Study.of(profile, options)
    # Whatever can be refused is refused before the time is spent.
    require_few_items(study)
    samples = require_whole("The number of samples", asked["samples"], 0)
    if sampling := bool(samples and study.profile.judges):
        require_samples(study, samples, _CONFIDENCE)
    top = None if asked["top"] is None else require_whole("The number of items", asked["top"], 1)
    if (seconds := asked["budget"]) is None:
        seconds = min(max(10 * study.time_limit, _DEFAULT_BUDGET[0]), _DEFAULT_BUDGET[1])
    Budget.of(seconds)
    optima = parted = groups = sampled = None
    if group_by is not None:
        require_judges(study.profile)
        parted = grouping(group_by, profile, study.profile)

    exact = find_method(study.search.get("method", "auto"))[1].exact
    if exact and len(study.profile.items) <= _MOST_ITEMS_FOR_OPTIMA:
        keywords: Any = {"unranked": study.unranked, **study.weighting, **study.search}
        # They cannot be listed under places or quotas. Any other fault recurs in the plain solve.
        with suppress(KemenyError):
            optima = all_optima(study.profile, max_optima=_MOST_OPTIMA, **keywords)
    result = study.solve() if optima is None else optima.result
    agreed, budget = agreement_with(study, result), Budget.of(seconds)
    if parted is not None:
        hurried = study.limited(budget.left / 3 / len(parted[0]))
        groups = groups_around(hurried, result, parted, {"permutations": asked["permutations"]})
    comparable = exact and not study.constrained and not result.ranking.has_ties
    compared = _other_rules(study, result if comparable else None, budget.left / (1 + sampling))
    if sampling:
        sampled = bootstrap_around(study, result, budget, asked | {"confidence": _CONFIDENCE})
    return Report(
        asked["title"], result, agreed, optima, sampled, groups, _terms(study), compared, top
    )


def _other_rules(study: Study, known: Result | None, seconds: float) -> Rules | None:
    """The rules side by side, without the constraints, which only Kemeny's could meet."""
    if len(study.penalties.kept) < 2 or not seconds:
        return None
    keywords: Any = {"unranked": study.unranked, "seed": study.seed, **study.weighting}
    keywords |= {"ties": False, "threads": study.search.get("threads")}
    # Its six fits need good rankings more than proofs, and the bootstrap gets what they leave.
    keywords["time_limit"] = min(study.time_limit, seconds / 15)
    return rules_around(Study.of(study.profile, keywords), known, Budget.of(seconds))


def _terms(study: Study) -> list[str]:
    """The weights and constraints, in sentences."""
    terms = ["The consensus may have ties." if study.search["ties"] else "Ties were not allowed."]
    if study.weighting.keys() & SOURCES:
        terms.append("Disagreements are weighted: some pairs of items count for more than others.")
    if len(set(study.profile.weights.tolist())) > 1:
        terms.append("The judges are weighted: some count for more than others.")
    if require := study.search.get("require"):
        terms.append(f"Required: {require if isinstance(require, str) else '; '.join(require)}.")
    for key, word in (("levels", "exactly"), ("max_levels", "at most")):
        if study.search.get(key):
            terms.append(f"The consensus must have {word} {study.search[key]} levels.")
    return terms
