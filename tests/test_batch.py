import numpy as np
import pytest

import kemeny
from kemeny import KemenyError

RNG = np.random.default_rng(0)
QUERIES = [[[f"d{at}" for at in RNG.permutation(9)] for _ in range(4)] for _ in range(12)]
LONG = "query,system,document,rank\n" + "".join(
    f"{query},{system},{document},{rank}\n"
    for query, orders in {"cats": ["abc", "abc", "bca"], "dogs": ["xa", "ax", "xa"]}.items()
    for system, order in zip(["bm25", "dense", "splade"], orders, strict=True)
    for rank, document in enumerate(order, 1)
)


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_result_equals_that_of_solve(jobs):
    steps = []
    results = kemeny.solve_many(QUERIES, ties=False, seed=3, jobs=jobs, advance=steps.append)
    assert results == [kemeny.solve(orders, ties=False, seed=3) for orders in QUERIES]
    assert sum(steps) == len(QUERIES)


def test_a_mapping_gives_a_mapping_in_its_own_order():
    results = kemeny.solve_many({("q", 2): ["B > A"], 1: ["A > B"]})
    assert [(key, one.order[0]) for key, one in results.items()] == [(("q", 2), "B"), (1, "A")]
    assert kemeny.solve_many([]) == []


def test_a_bad_problem_is_named_by_its_key():
    with pytest.raises(KemenyError, match=r'Problem "q2": .*twice'):
        kemeny.solve_many({"q1": ["A > B"], "q2": ["A > A"]})
    with pytest.raises(KemenyError, match=r'Problem 1: .*"B"'):
        kemeny.solve_many([["A > B"], ["A > C"]], require="B > A")


def test_a_part_that_is_unclear_alone_takes_the_rule_of_the_whole():
    small = ["A > B > C", "C > B > A", "C > A"]
    with pytest.raises(KemenyError, match="unranked="):
        kemeny.solve_many([small])
    assert kemeny.solve_many([small, ["A > B > C"] * 9])[0].unranked == "ignore"


def test_ctrl_c_hands_over_the_problems_solved():
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(kemeny.Interrupted) as stopped:
        kemeny.solve_many(QUERIES, advance=interrupt)
    assert stopped.value.result == {0: kemeny.solve(QUERIES[0])}


def test_a_consensus_for_each_value_of_a_column(cli, file, tmp_path):
    table, run = tmp_path / "fused.csv", tmp_path / "fused.run"
    results = cli("solve", file(LONG), "--per", "query", "--json", "--output", table).json[
        "results"
    ]
    assert {query: one["ranking"] for query, one in results.items()} == {
        "cats": [["a"], ["b"], ["c"]],
        "dogs": [["x"], ["a"]],
    }
    assert table.read_text().split() == [
        *("query,rank,item", "cats,1,a", "cats,2,b", "cats,3,c", "dogs,1,x", "dogs,2,a")
    ]
    cli("solve", file(LONG), "--per", "query", "--top", 1, "--output", run)
    assert [line.split()[:4] for line in run.read_text().splitlines()] == [
        ["cats", "Q0", "a", "1"],
        ["dogs", "Q0", "x", "1"],
    ]
    assert "--all" in cli("solve", file(LONG), "--per", "query", "--all", code=2).err
