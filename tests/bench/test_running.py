import itertools
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import kemeny
from kemeny.bench import compare, run
from kemeny.bench.instances import defined_instance
from kemeny.solvers import Solution

WINS = np.array([[0, 5, 1, 0], [2, 0, 6, 3], [4, 1, 0, 7], [3, 2, 0, 0]])


def test_functions_as_methods_give_records_for_a_frame(tmp_path):
    orders = list(itertools.permutations(range(4)))

    def enumerate_all(problem, run):
        for ranks in map(np.array, orders):
            run.report(problem.cost(ranks), 0)
        return min(map(np.array, orders), key=problem.cost)

    def raises(problem, run):
        raise ValueError("no")

    methods = {"all": enumerate_all, "back": lambda problem, run: [4, 3, 2, 1], "raises": raises}
    instances = {"four": kemeny.Profile.from_pairwise(WINS.T)}
    with pytest.warns(kemeny.KemenyWarning, match="1 run failed.*ValueError: no"):
        records = run(instances, methods, ties=False, shuffle=False, output=tmp_path / "runs.csv")
    frame = pd.DataFrame(records).set_index("method")

    values = [int(WINS.T[np.array(r)[:, None] < r].sum()) for r in orders]
    assert frame["value"].tolist()[:2] == [max(values), np.triu(WINS).sum()]
    improvements = dict.fromkeys(np.maximum.accumulate(values).tolist())
    distances = dict.fromkeys(distance for _, distance, _ in frame.loc["all", "trace"])
    assert list(distances) == [2 * (WINS.sum() - value) for value in improvements]
    assert compare(records).summary == compare(tmp_path / "runs.csv").summary


def test_the_shuffle_is_the_seeds_and_gives_nothing_away():
    def as_given(problem, run):
        return np.arange(problem.size)

    def same_draw(problem, run):
        return run.rng().permutation(problem.size)

    profile, weights = kemeny.generate.mallows(9, 12, 0.1), list(range(1, 13))
    methods = {"a": as_given, "b": as_given, "draw": same_draw, "auto": "auto"}
    records = run(profile, methods, seeds=3, weights=weights)
    a, b, draw, auto = (records[at : at + 3] for at in range(0, 12, 3))
    assert [one["ranking"] for one in a] == [one["ranking"] for one in b]
    assert len({str(one["ranking"]) for one in a}) == 3
    optimum = kemeny.solve(profile, weights=weights).distance
    assert {one["distance"] for one in auto} == {optimum}
    assert all(one["distance"] > 3 * optimum for one in a + draw)
    for one in records:
        assert kemeny.score(profile, one["ranking"], weights=weights).distance == one["distance"]
    assert (auto[0]["nodes"], auto[0]["root_bound"], a[0]["nodes"]) == (0, optimum, None)


def test_only_a_bound_of_its_own_makes_a_method_exact():
    def lucky(problem, run):
        return Solution(problem.ranking_by(-problem.margins), problem.pair_bound)

    def enumerates(problem, run):
        ranks = min(map(np.array, itertools.permutations(range(3))), key=problem.cost)
        return Solution(ranks, problem.cost(ranks))

    instances = {"easy": ["A > B > C"], "cycle": ["A > B > C", "B > C > A", "C > A > B"]}
    summary = compare(run(instances, {"cbc": lucky, "all": enumerates}, ties=False)).summary
    figures = [(one["proved"], one["shifted_mean_seconds"] is not None) for one in summary]
    assert figures == [(0.5, False), (1, True)]


def test_a_solver_gets_no_credit_for_the_fallback():
    with pytest.warns(kemeny.KemenyWarning, match="found no ranking in time"):
        (record,) = run("uniform-30", "cbc[warm_start=false]", time_limit=0)
    assert (record["status"], record["distance"], record["ranking"]) == ("failed", None, None)


def test_the_digest_does_not_depend_on_how_the_data_is_stored():
    rng = np.random.default_rng(0)
    arcs = kemeny.Profile.from_arcs(*rng.integers(1200, size=(2, 3000)))
    games = kemeny.Profile.from_orders([[at, at + 1] for at in range(1200)])
    tables = replace(arcs, stored_wins=arcs.wins), replace(games, stored_levels=games.levels)
    for sparse, table in zip((arcs, games), tables, strict=True):
        assert (sparse.sparse, table.sparse) == (True, False)
        assert len({defined_instance("i", one, {}, {}).digest for one in (sparse, table)}) == 1


def test_any_data_is_an_instance_and_omissions_are_ignored_unasked():
    lists = [["A", "B", "C"], ["D", "A"], ["B", "C", "D"], ["E", "B"], ["B", "A"]]
    ignored = kemeny.solve(lists, unranked="ignore").distance
    for data in (
        lists,
        [" > ".join(one) for one in lists],
        kemeny.Profile.from_orders(lists).ranks,
    ):
        assert [one["distance"] for one in run(data)] == [ignored]


@pytest.mark.parametrize(
    ("arguments", "keywords", "cause"),
    [
        (["exampel"], {}, 'Did you mean "example"'),
        ([[]], {}, "at least one instance"),
        ([kemeny.Problem.from_costs(WINS)], {}, "Profile.from_pairwise"),
        ([kemeny.Profile.from_pairwise(WINS), "rrf"], {}, "only pairs"),
        (["example", [lambda p, r: 1, lambda p, r: 2]], {}, "Two methods are named"),
        (["example", lambda p, r, lock=threading.Lock(): 1], {}, "cannot be sent"),  # noqa: B008
        (["example"], {"seeds": 0}, "^seeds= must"),
        (["example"], {"programs": "solver"}, "^programs= takes"),
        (["example"], {"options": {"starts": 2}}, "None of these methods"),
    ],
)
def test_bad_input(arguments, keywords, cause):
    with pytest.raises(kemeny.KemenyError, match=cause):
        run(*arguments, **keywords)
