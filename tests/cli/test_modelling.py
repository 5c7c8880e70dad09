import re

import pytest

import kemeny
from models import costs, proportion, quota, worst

QUOTA = "at least 1 of c++,MATLAB in top 3"


def test_requirements_agree_with_the_plain_script(cli):
    profile = kemeny.instances.load("example")
    matrices = costs.costs(profile.ranks.tolist(), profile.counts.tolist())
    distance, _ = quota.solve(*matrices, places=[(3, 2, 4)], quotas=[(1, 2, 3, [0, 2])])
    done = cli("solve", "example", "--require", QUOTA, "--require", "Python in 2-4", "--json")
    assert (done.json["status"], done.json["distance"]) == ("optimal", distance)
    assert done.json["constraint_cost"] == distance - 68


def test_proportions_agree_with_the_plain_script(cli, file):
    profile = kemeny.instances.load("example")
    matrices = costs.costs(profile.ranks.tolist(), profile.counts.tolist())
    distance, _ = proportion.solve(*matrices, [[0, 2], [1, 3, 4], [5]])
    groups = file("item,group\nC++,a\nMATLAB,a\nJulia,b\nPython,b\nR,b\nRust,c\n")
    assert "Moved most" in cli("solve", "example", "--proportional", groups).out
    found = cli("solve", "example", "--proportional", groups, "--json").json
    assert (found["status"], found["distance"]) == ("optimal", distance)


@pytest.mark.parametrize("ties", [True, False])
def test_the_worst_judge_agrees_with_the_plain_script(cli, ties):
    profile = kemeny.instances.load("example")
    judges = [costs.costs([row], [1]) for row in profile.ranks.tolist()]
    most, total, _ = worst.solve(judges, profile.counts.tolist(), ties)
    flag = "--ties" if ties else "--no-ties"
    found = cli("solve", "example", "--objective", "worst", flag, "--json").json
    assert (found["objective_value"], found["lower_bound"], found["distance"]) == (
        most,
        most,
        total,
    )


def test_the_log_goes_to_standard_error(cli):
    done = cli("solve", "example", "--require", QUOTA, "--log", "--json")
    assert re.match(r"\s*time\s+nodes\s+rows\s+bound\s+best\n", done.err)
    assert done.err.split()[-2:] == [str(done.json["distance"])] * 2


@pytest.mark.parametrize(
    ("flags", "code", "said"),
    [
        (["--require", "R in 1", "--require", "Rust>R"], 2, "R in 1\n  Rust>R"),
        (["--require", QUOTA, "--require", "R=Rust", "--time-limit", 0], 1, "Raise --time-limit"),
        (["--require", QUOTA, "--all"], 2, "quotas"),
        (["--objective", "worst", "--method", "fast"], 2, "fast cannot honour --objective worst"),
        (["--method", "scip", "--set", "param.limits/gaps=1"], 2, '"limits/gaps"'),
    ],
)
def test_refusals(cli, flags, code, said):
    assert said in cli("solve", "example", *flags, code=code).err
