"""Run the analyses of a report, within its budget."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from kemeny.analysis import Rules, majorities
from kemeny.analysis.grouping import grouping, sampling_units
from kemeny.analysis.groups import groups_around
from kemeny.analysis.optima import optima_of
from kemeny.analysis.resampling import bootstrap_around, require_sampling
from kemeny.analysis.rules import rules_around
from kemeny.analysis.study import Budget, Study
from kemeny.measures.distances import require_judges
from kemeny.options import REPORT, takes, with_defaults
from kemeny.report.page import Report
from kemeny.result import Result
from kemeny.solvers.table import find_method
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError, require_seconds, require_whole
from kemeny.utils.spelling import spell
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
    asked = with_defaults(REPORT, options)
    asked["confidence"] = _CONFIDENCE
    study = Study.of(profile, majorities.for_top_lists(options), "A report", majorities.MOST_ITEMS)
    # Validate all the options before anything is solved.
    parted = None
    if group_by is not None:
        require_judges(study.profile)
        parted = grouping(group_by, profile, study.profile)
    universe = majorities.checked_universe(study.profile, asked["universe"])
    study = study.with_games_as_judges() if asked["shortlist"] is None else study.with_judges()
    units = sampling_units(asked["resample_by"], study.profile)
    samples = require_whole("The number of samples", asked["samples"], 0)
    if sampling := bool(samples and study.profile.judges):
        require_sampling(study, asked)
    elif asked["shortlist"] is not None:
        raise KemenyError(f"A shortlist needs resamples, so leave out {spell(samples=0)}.")
    top = None if asked["top"] is None else require_whole("The number of items", asked["top"], 1)
    if (seconds := asked["budget"]) is None:
        seconds = min(max(10 * study.time_limit, _DEFAULT_BUDGET[0]), _DEFAULT_BUDGET[1])
    require_seconds(seconds, "The budget")

    optima = groups = sampled = None
    exact = find_method(study.search.get("method", "auto"))[1].exact
    if exact and len(study.profile.items) <= _MOST_ITEMS_FOR_OPTIMA:
        # They cannot be listed under places or quotas. Any other fault recurs in the plain solve.
        with suppress(KemenyError):
            optima = optima_of(study, _MOST_OPTIMA)
    result = study.solve() if optima is None else optima.result
    agreed, budget = majorities.agreement_with(study, result, universe), Budget.of(seconds)
    if parted is not None:
        hurried = study.limited(budget.left / 3 / len(parted[0]))
        groups = groups_around(hurried, result, parted, {"permutations": asked["permutations"]})
    known = result if exact and not study.constrained and not result.ranking.has_ties else None
    compared = _other_rules(study, known, units, budget.left / (2 if sampling else 1))
    if sampling:
        sampled = bootstrap_around(study, result, units, budget, asked)
    terms = _terms(study, result)
    return Report(asked["title"], result, agreed, optima, sampled, groups, terms, compared, top)


def _other_rules(
    study: Study, known: Result | None, units: Array | None, seconds: float
) -> Rules | None:
    """Compare the rules without ties or constraints. ``known`` is Kemeny's result, to reuse."""
    if len(study.penalties.kept) < 2 or not seconds:
        return None
    # The six fits need good rankings more than proofs, and the bootstrap gets the time they leave.
    search = {"seed": study.seed, "threads": study.search.get("threads")}
    search["time_limit"] = min(study.time_limit, seconds / 15)
    strict = replace(study.definition, ties=False, ties_by_default=False)
    return rules_around(Study(strict, search), known, units, Budget.of(seconds))


def _terms(study: Study, result: Result) -> list[str]:
    """The weights and constraints, in sentences."""
    terms = ["The consensus may have ties." if result.ties else "The consensus is a strict order."]
    if result.ranking.has_ties and not result.ties:
        terms.append("Only items that every judge scores alike share a position.")
    if study.definition.weighting.keys() & SOURCES:
        terms.append("Disagreements are weighted: some pairs of items count for more than others.")
    if len(set(study.profile.weights.tolist())) > 1:
        terms.append("The judges are weighted: some count for more than others.")
    if require := study.search.get("require"):
        terms.append(f"Required: {require if isinstance(require, str) else '; '.join(require)}.")
    if study.search.get("proportional") is not None:
        terms.append("Every top part of the ranking must hold each group of items in proportion.")
    for key, word in (("levels", "exactly"), ("max_levels", "at most")):
        if study.search.get(key):
            terms.append(f"The consensus must have {word} {study.search[key]} levels.")
    return terms
