import pytest

from kemeny import KemenyError, Profile
from kemeny.analysis import (
    agreement,
    all_optima,
    bootstrap,
    cluster,
    compare_groups,
    explain,
    rules,
)

ANALYSES = {
    "bootstrap": lambda data: bootstrap(data, samples=20, shortlist=1),
    "agreement": agreement,
    "rules": rules,
    "optima": all_optima,
    "clusters": lambda data: cluster(data, 2, starts=1),
    "groups": lambda data: compare_groups(data, [at % 2 for at in range(len(data.counts))]),
}
each_analysis = pytest.mark.parametrize("analyse", ANALYSES.values(), ids=ANALYSES)


@pytest.fixture(scope="module")
def chain():
    return Profile.from_orders([[at, at + 1] for at in range(31_000)])


@each_analysis
def test_a_provisional_item_is_left_out_and_said_to_be(analyse):
    scores = [[3, 2, 1, 9]] + [[3, 2, 1, None]] * 6 + [[2, 3, 1, None]] * 2
    answer = analyse(Profile.from_scores(scores))
    for result in getattr(answer, "centres", None) or [answer.result]:
        assert (result.provisional, result.ranks[3], result.unranked) == (["D"], None, "ignore")
    assert "provisional" in str(answer)


@each_analysis
def test_unclear_omissions_are_asked_about(analyse):
    with pytest.raises(KemenyError, match="unranked="):
        analyse(Profile.from_orders(["A > B > C", "D > A > B", "A > B > E", "B > A > C"]))


@each_analysis
def test_a_huge_sparse_log_is_refused_with_the_reason(analyse, chain):
    with pytest.raises(KemenyError, match="needs every pair of items"):
        analyse(chain)


def test_parts_use_the_rule_of_the_whole():
    orders = ["A > B > C > D"] * 16 + ["D > A > B", "B > C > D"]
    compared = compare_groups(orders, ["x"] * 16 + ["y"] * 2)
    assert [result.unranked for result in compared.groups.values()] == ["ignore"] * 2


def test_people_read_1_2_2_4_and_json_stays_dense():
    orders = ["A > B = C > D"] * 9
    sampled, compared = bootstrap(orders, samples=20), rules(orders, ties=True)
    for answer in (
        sampled,
        compared,
        all_optima(orders),
        compare_groups(orders, list("xxxxyyyyy")),
    ):
        assert [row[1] for row in answer.table()[1:]] == [1, 2, 2, 4]
        assert answer.to_dict()["ranks"] == [1, 2, 2, 3]
    assert '"D" (rank 4)' in str(explain(orders, "A", "D"))


def test_groups_that_nobody_compared_are_numbered_apart():
    profile = Profile.from_orders(["A>B", "C>D"], counts=[30, 30])
    sampled = bootstrap(profile, samples=20, shortlist=2)
    assert sampled.intervals == [(1, 1), (2, 2)] * 2
    assert set(sampled.shortlist["open"]) == set("ABCD")
    for frame in (sampled.to_frame(), rules(profile).to_frame()):
        assert (frame.iloc[:, 1].tolist(), frame["group"].tolist()) == ([1, 2] * 2, [1, 1, 2, 2])
    assert "have no order" in str(explain(profile, "A", "D"))


def test_top_cuts_the_tables():
    profile = Profile.from_orders(["one>two>three", "one>three>two"], counts=[9, 3])
    found = (
        bootstrap(profile, samples=5),
        compare_groups(profile, ["x", "y"]),
        cluster(profile, 2),
    )
    for answer in found:
        table = answer.to_text(1).split("\n\n")[0]
        assert ("one" in table, "two" in table, "2 more" in table) == (True, False, True)
