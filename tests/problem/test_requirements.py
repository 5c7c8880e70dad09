from dataclasses import replace

import numpy as np
import pytest

import kemeny
from kemeny import KemenyError, generate
from kemeny.problem.requirements import Places, Quota, parse_requirement
from kemeny.solvers.constrained import heuristics
from tests.oracle import all_rankings, random_case

ROW_METHODS = ["auto", "cbc", "cpsat", "highs", "scip"]
ORDERS = [list("ABCDE")] * 3


def descend_only_for_auto(monkeypatch, method):
    """Local search is the same for every method, and its good rankings could hide a false bound."""
    if method != "auto":
        monkeypatch.setattr(heuristics, "_MOST_WORK", -1)


def demands(seed, size, count, strict=False):
    """Random requirements as keywords, and a test of a rank vector or of an array of them."""
    rng, texts, tests = np.random.default_rng(seed), [], []
    kinds = ["places", "quota", ">", ">" if strict else "="]
    for kind in rng.choice(kinds, count, p=[0.3, 0.4, 0.2, 0.1]):
        items = rng.permutation(size)[: rng.integers(2, 4)]
        names, (i, j) = ["ABCDEF"[item] for item in items], items[:2]
        low, high = sorted(rng.integers(1, size + 1, 2))
        if kind == "places":
            texts.append(f"{names[0]} in {low}-{high}")
            tests.append(
                lambda r, i=i, a=low, b=high: (
                    (a <= (r < r[i]).sum(0) + 1) & ((r <= r[i]).sum(0) <= b)
                )
            )
        elif kind == "quota":
            word, need = rng.choice(["at least", "at most", "exactly"]), rng.integers(3)
            texts.append(f"{word} {need} of {','.join(names)} in top {low}")
            holds = {"at least": np.greater_equal, "at most": np.less_equal, "exactly": np.equal}[
                word
            ]

            def test(r, items=items, line=low, need=need, holds=holds):
                top = r <= np.sort(r, axis=0)[line - 1]
                return (top.sum(0) == line) & holds(top[items].sum(0), need)

            tests.append(test)
        else:
            texts.append(f"{names[0]}{kind}{names[1]}")
            tests.append(lambda r, i=i, j=j, k=kind: r[i] < r[j] if k == ">" else r[i] == r[j])
    keywords = {"require": texts}
    if rng.random() < 0.25 and not strict:
        most, exactly = int(rng.integers(2, size + 1)), rng.random() < 0.5
        keywords["levels" if exactly else "max_levels"] = most
        tests.append(lambda r: r.max(0) == most if exactly else r.max(0) <= most)
    # Each test takes the items along the first axis.
    tests.append(lambda r: r.min(0) == 1)
    return keywords, lambda ranks: np.all([test(np.transpose(ranks)) for test in tests], axis=0)


def judges_distances(case, rankings):
    rows = zip(case.ranks, case.votes, strict=True)
    return np.array([replace(case, ranks=[r], votes=[v]).distances(rankings) for r, v in rows])


def check_places_and_quotas(seed, **how):
    case = random_case(seed, 5, complete=True)
    keywords, allowed = demands(seed, 5, 1 + seed % 3)
    rankings = all_rankings(5, case.ties)
    if not allowed(rankings).any():
        with pytest.raises(KemenyError):
            case.solve(**keywords, **how)
        return
    result, distances = case.solve(**keywords, **how), case.distances(rankings)
    optimum = distances[allowed(rankings)].min()
    assert allowed(result.ranks)
    assert (result.status, result.distance) == ("optimal", pytest.approx(optimum, rel=1e-9))
    assert result.lower_bound <= optimum * (1 + 1e-13)
    assert result.unconstrained_distance == pytest.approx(distances.min(), rel=1e-9)


def check_worst(seed, **how):
    case = random_case(seed, 5, complete=True)
    keywords, allowed = demands(seed, 5, seed % 2)
    rankings = all_rankings(5, case.ties)
    rankings = rankings[allowed(rankings)]
    if not len(rankings):
        with pytest.raises(KemenyError):
            case.solve(objective="worst", **keywords, **how)
        return
    distances = judges_distances(case, rankings)
    worst = distances.max(axis=0)
    total = distances.sum(axis=0)[worst <= worst.min() * (1 + 1e-13)].min()
    result = case.solve(objective="worst", **keywords, **how)
    assert allowed(result.ranks)
    assert result.status == "optimal"
    within = max(result.tolerance, 1e-12)
    assert result.objective_value == pytest.approx(worst.min(), rel=within)
    assert result.distance == pytest.approx(total, rel=within)
    assert result.lower_bound <= worst.min() * (1 + 1e-13)


@pytest.mark.parametrize("check", [check_places_and_quotas, check_worst])
@pytest.mark.parametrize("method", ROW_METHODS)
@pytest.mark.parametrize("seed", range(6))
def test_against_enumeration(monkeypatch, check, method, seed):
    descend_only_for_auto(monkeypatch, method)
    check(10 * ROW_METHODS.index(method) + seed, method=method)


@pytest.mark.parametrize("check", [check_places_and_quotas, check_worst])
@pytest.mark.parametrize("seed", range(50, 53))
def test_the_textbook_model_against_enumeration(check, seed):
    check(seed, method="scip", options={"lazy": False, "warm_start": False})


def test_the_worst_judge_is_not_counted_twice_nor_if_absent():
    orders, counts = ["A > B > C", "C > B > A", "B > C > A"], [100, 1, 0]
    result = kemeny.solve(kemeny.Profile.from_orders(orders, counts=counts), objective="worst")
    assert (result.objective_value, result.distance, result.status) == (3, 303, "optimal")


def test_a_quota_on_forty_items_is_proved_without_branching():
    profile = generate.gaussian(9, np.linspace(0, 4, 40), seed=2)
    last = [item for (item,) in kemeny.solve(profile).ranking[20::3]]
    result = kemeny.solve(profile, require=f"at least 3 of {','.join(last)} in top 10")
    assert (result.status, result.statistics["solver_calls"]) == ("optimal", 0)
    assert sum(item in last for (item,) in result.ranking[:10]) == 3
    assert result.constraint_cost > 0


ITEMS = ["Made in Italy", "Smith, J", "O'Brien", "A", "a>b", "A in 1", 'say "hi"']


@pytest.mark.parametrize(
    ("text", "field", "expected"),
    [
        ("made in italy IN 2 - 3", "places", Places(0, 2, 3)),
        ("Smith, J in top 3", "places", Places(1, 1, 3)),
        ("A in 1", "places", Places(3, 1, 1)),
        ('"A in 1" in 2–99', "places", Places(5, 2, 7)),
        ("a>b in 4", "places", Places(4, 4, 4)),
        ("A > A in 1", "ahead", ((3, 5),)),
        ("'a>b' > “Smith, J”", "ahead", ((4, 1),)),
        ('"say ""hi""" = O\'Brien', "tied", ((6, 2),)),
        ('Exactly 1 of "Smith, J", O\'Brien in the top 2', "quota", Quota((1, 2), 2, 1, 1)),
        ("at least 1 of Made in Italy,a>b in top 2", "quota", Quota((0, 4), 2, 1, 2)),
        ('a>b, "Smith, J",made in italy  IN Proportion', "proportion", (0, 1, 4)),
    ],
)
def test_names_may_hold_anything(text, field, expected):
    assert getattr(parse_requirement(text, ITEMS, ITEMS), field) == expected


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"require": "A in 0-2"}, "from 1 to 5"),
        ({"require": "A in 4-2"}, "starts with the smaller"),
        ({"require": "Z in 1"}, 'unknown item: "Z"'),
        ({"require": "at least 1 of A,a in top 2"}, '"A" twice'),
        ({"require": "at least 1 of A,B in top 6"}, "top 6, of 5 items"),
        ({"require": "at least 1 of A,B in 3"}, "looks like"),
        ({"require": "at least 3 of A,B in top 4"}, "No ranking meets this requirement"),
        ({"require": "A,Z in proportion"}, 'unknown item: "Z"'),
        ({"require": "A,a in proportion"}, '"A" twice'),
        ({"require": "A in 2", "method": "bb"}, "bb cannot honour places"),
        ({"objective": "worst", "method": "local"}, 'local cannot honour objective="worst"'),
        ({"objective": "best"}, "total, worst"),
        ({"levels": 2, "max_levels": 3}, "either levels= or max_levels="),
    ],
)
def test_refusals(keywords, cause):
    with pytest.raises(KemenyError, match=cause):
        kemeny.solve(ORDERS, **keywords)


@pytest.mark.parametrize(
    ("keywords", "named"),
    [
        ({"require": ["E in 4-5", "A in 2", "C>D", "B>A", "C>A"]}, ["A in 2", "B>A", "C>A"]),
        ({"require": ["A in 1", "D>C", "B in 2"], "max_levels": 2}, ["B in 2", "max_levels=2"]),
        (
            {"require": ["A=B", "D>E", "exactly 1 of A,B in top 3"]},
            ["A=B", "exactly 1 of A,B in top 3"],
        ),
    ],
)
def test_a_conflict_is_named_without_the_rest(keywords, named):
    with pytest.raises(KemenyError) as caught:
        kemeny.solve(ORDERS, **keywords)
    assert [line.strip() for line in str(caught.value).splitlines()[1:]] == named


def test_quotas_that_overfill_a_top_are_refused_among_many_items():
    profile = generate.uniform(3, 200)
    halves = [",".join(profile.items[first::2]) for first in (0, 1)]
    with pytest.raises(KemenyError, match="No ranking meets these"):
        kemeny.solve(profile, require=[f"at least 11 of {half} in top 20" for half in halves])
