"""Would another rule say otherwise, and does it predict the judges any better?"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from kemeny.analysis.budget import Budget
from kemeny.analysis.rules_result import Rule, Rules
from kemeny.analysis.study import Study, merged, recounted
from kemeny.options import RULES, takes
from kemeny.problem.checked import run_checked
from kemeny.problem.costs import Costs, build_costs
from kemeny.problem.run import Run, Solver
from kemeny.profile import Profile
from kemeny.result import Result
from kemeny.scoring import weight_followed
from kemeny.solvers import bradley_terry, voting, voting_paths
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.errors import Interrupted, KemenyError
from kemeny.utils.spelling import spell

FOLDS = 5
MOST_ITEMS = min(voting_paths.MOST_ITEMS, bradley_terry.MOST_ITEMS)
_OTHERS: dict[str, tuple[str, Solver]] = {
    "borda": ("Borda", voting.borda),
    "copeland": ("Copeland", voting.copeland),
    "schulze": ("Schulze", voting_paths.schulze),
    "ranked-pairs": ("Ranked pairs", voting_paths.ranked_pairs),
    "bradley-terry": ("Bradley–Terry", bradley_terry.bradley_terry),
}
# NumPy draws without replacement only from fewer judges than this.
_MOST_DEALT_EXACTLY = 10**9


@takes(RULES)
def rules(profile: Any, *, advance: Callable[[int], None] | None = None, **settings: Any) -> Rules:
    """Rank by Kemeny's rule and five others, and test each on judges that it has not seen.

    The judges are dealt at random into five folds, and each fold is predicted from the other four.
    So that the rules compare, all give strict orders unless ``ties=True`` is passed.

    Parameters
    ----------
    profile
        The judges' rankings, in any form that `kemeny.solve` takes.
    advance
        Called with 1 after the fit to all the judges, and after each fold.

    Returns
    -------
    Rules
        Each rule's ranking, its distance, and the share of held-out comparisons that it follows.

    Raises
    ------
    KemenyError
        For bad input, or more than 5,000 items.
    Interrupted
        On Ctrl-C. Its ``result`` holds what was found until then.

    Examples
    --------
    >>> compared = rules(["A > B > C"] * 3 + ["B > C > A"] * 2)
    >>> [(rule.name, str(rule.ranking), rule.distance) for rule in compared.rules[:2]]
    [('Kemeny', 'A > B > C', 8), ('Borda', 'B > A > C', 10)]
    """
    given: Any = {**settings, "ties": bool(settings.get("ties"))}
    if given.get("method") in _OTHERS:
        raise KemenyError(f"{spell('method')} says how Kemeny's ranking is found: leave it out.")
    study = Study.of(profile, given)
    if len(study.profile.items) > MOST_ITEMS:
        raise KemenyError(f"Rules can be compared for at most {MOST_ITEMS:,} items.")
    return rules_around(study, None, Budget.of(settings.get("budget")), advance)


def rules_around(
    study: Study, known: Result | None, budget: Budget, advance: Callable[[int], None] | None = None
) -> Rules:
    """`rules`, with Kemeny's ranking of all the judges if that is already found."""
    step = advance or (lambda _: None)
    judges = int(study.profile.counts[study.profile.weights > 0].sum())
    planned = min(FOLDS, judges) if judges > 1 else 0
    began = clock.now()
    others = _other_rules(study, study.profile, budget)
    needed = clock.now() - began
    result = known or _consensus(study, None, others, budget.left / (1 + planned))
    fitted = [_as_rule(result), *others]
    step(1)

    followed, ordered, done = np.zeros(len(fitted)), 0.0, 0

    def answer() -> Rules:
        shares = (followed / ordered).tolist() if ordered else [None] * len(fitted)
        tested = [replace(rule, held_out=share) for rule, share in zip(fitted, shares, strict=True)]
        return Rules(result, tested, done, planned)

    try:
        for seen, unseen in _folds(study, planned):
            # A rule that is cut short is another rule, so a fold is fitted whole or not at all.
            if budget.left <= needed:
                break
            others = _other_rules(study, seen, Budget())
            own = _as_rule(_consensus(study, seen, others, budget.left / (planned - done)))
            weights = _predicted(study, [own, *others], unseen)
            followed, ordered, done = followed + weights[:, 0], ordered + weights[0, 1], done + 1
            step(1)
    except KeyboardInterrupt:
        raise Interrupted(answer()) from None
    return answer()


def _costs(study: Study, profile: Profile) -> Costs:
    ties = study.search["ties"]
    return build_costs(profile, ties=ties, unranked=study.unranked, **study.weighting)


def _other_rules(study: Study, profile: Profile, budget: Budget) -> list[Rule]:
    costs, others = _costs(study, profile), []
    for method, (name, solver) in _OTHERS.items():
        ranks = run_checked(solver, costs.problem, Run(deadline=budget.deadline))[0].ranks
        others.append(Rule(name, method, costs.ranking(ranks), costs.problem.distance(ranks), None))
    return others


def _consensus(study: Study, part: Profile | None, others: list[Rule], seconds: float) -> Result:
    """Kemeny's ranking of a part of the judges, or of all. No other rule's is nearer to them."""
    share = Budget.of(seconds)
    limit = share.time_limit(study.time_limit)
    result = study.solve(part, time_limit=limit)
    nearest = min(others, key=lambda rule: rule.distance)
    if result.status != "optimal" and nearest.distance < result.distance:
        result = study.solve(part, time_limit=share.time_limit(limit), start=nearest.ranking)
    return result


def _as_rule(result: Result) -> Rule:
    return Rule("Kemeny", result.method, result.ranking, result.distance, None)


def _predicted(study: Study, fitted: list[Rule], unseen: Profile) -> Array:
    """For each rule, the weight of these judges' comparisons that it follows, and that of all."""
    costs = _costs(study, unseen)
    # An item that the fit could not place becomes NaN, so that its pairs count a half.
    ranks = np.array([rule.ranks for rule in fitted], float)[:, costs.placed]
    return np.array([weight_followed(costs.problem, row) for row in ranks])


def _folds(study: Study, count: int) -> Iterator[tuple[Profile, Profile]]:
    """The judges outside and inside each fold. Their order in the input has no effect."""
    if not count:
        return
    profile = merged(study.profile.take(study.profile.votes > 0))[0]
    rng, left = np.random.default_rng(study.seed), profile.counts
    for to_go in range(count, 0, -1):
        if left.sum() < _MOST_DEALT_EXACTLY:
            dealt = rng.multivariate_hypergeometric(left, left.sum() // to_go)
        else:
            dealt = rng.binomial(left, 1 / to_go)
        left = left - dealt
        yield recounted(profile, profile.counts - dealt), recounted(profile, dealt)
