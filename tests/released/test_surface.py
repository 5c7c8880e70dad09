"""A program written against a release keeps working. Each JSON file here describes a release."""

import json
from pathlib import Path

import pytest

import kemeny
from kemeny import analysis, measures, report
from tests.released import surface

RELEASES = [json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("*.json"))]
each_release = pytest.mark.parametrize("release", RELEASES)

# Users receive these objects and never build them, so their constructors are free to change.
RECEIVED = {
    *("Result", "Score", "Report", "Agreement", "Bootstrap", "Clusters", "Difference"),
    *("Explanation", "Groups", "Optima", "Rule", "Rules"),
}
ORDERS = kemeny.Profile.from_orders(["A > B > C", "B > A > C", "A > C > B", "A > B"])
# A signature does not show what a function takes through **keywords, so these are called.
WEIGHTINGS = [
    {"weights": [2, 1, 1], "combine": "mean"},
    {"penalties": [[0, 1, 2], [1, 0, 1], [2, 1, 0]]},
    {"item_groups": [1, 1, 2], "within": 2, "between": 3},
]
SEARCH = {
    **{"method": "auto", "ties": True, "unranked": "last", "time_limit": 9, "seed": 1},
    **{"threads": 1, "start": "C > B > A", "options": None, "require": "A > C"},
    **{"levels": None, "max_levels": 3, "progress": lambda distance, bound: None},
}


@each_release
def test_names(release):
    assert set(release["names"]) <= set(surface.names())


@each_release
def test_parameters(release):
    now = surface.callables()
    for name, old in release["callables"].items():
        if name.rpartition(".")[2] in RECEIVED:
            continue
        new = now[name]
        assert new["positional"][: len(old["positional"])] == old["positional"], name
        for parameter, default in new["defaults"].items():
            assert default != "required" or old["defaults"].get(parameter) == "required", name
        for parameter, default in old["defaults"].items():
            # CHANGELOG.md announces that this default became "as the input calls for".
            announced = (parameter, new["defaults"][parameter]) == ("unranked", "None")
            assert announced or default in ("required", new["defaults"][parameter]), (
                name,
                parameter,
            )


@each_release
def test_flags(release):
    now = surface.flags()
    for command, flags in release["flags"].items():
        for flag, choices in flags.items():
            assert set(choices) <= set(now[command][flag]), (command, flag)


@each_release
@pytest.mark.parametrize("command", surface.JSON_COMMANDS)
def test_json_keys(release, command):
    assert set(release["json"][command]) <= set(surface.json_keys(surface.JSON_COMMANDS[command]))


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_keywords_that_are_passed_on(weighting, tmp_path):
    keywords = SEARCH | weighting
    result = kemeny.solve(ORDERS, **keywords)
    for analysed in (
        analysis.all_optima(ORDERS, **keywords),
        analysis.agreement(ORDERS, **keywords),
        analysis.bootstrap(ORDERS, samples=2, jobs=1, scheduler=None, **keywords),
        analysis.compare_groups(ORDERS, list("xxyy"), permutations=9, **keywords),
        report.build(ORDERS, samples=0, **keywords),
    ):
        assert analysed.result.distance == result.distance
    assert analysis.cluster(ORDERS, 1, **keywords).distance == result.distance
    rule = {"unranked": "last", **weighting}
    assert kemeny.score(ORDERS, result.ranking, **rule).distance == result.distance
    distances = [measures.kemeny_distance(row, result.ranks, **rule) for row in ORDERS.ranks]
    assert sum(distances) == result.distance
    kemeny.export(ORDERS, tmp_path / "model.lp", ties=False, **rule)
    assert "x_1_2" in (tmp_path / "model.lp").read_text()
