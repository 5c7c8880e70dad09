import itertools
import threading

import numpy as np
import pandas as pd
import pytest

import kemeny
from kemeny.bench import compare, run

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
        records = run(instances, methods, ties=False, output=tmp_path / "runs.csv")
    frame = pd.DataFrame(records).set_index("method")

    values = [int(WINS.T[np.array(r)[:, None] < r].sum()) for r in orders]
    assert frame["value"].tolist()[:2] == [max(values), np.triu(WINS).sum()]
    improvements = dict.fromkeys(np.maximum.accumulate(values).tolist())
    distances = dict.fromkeys(distance for _, distance, _ in frame.loc["all", "trace"])
    assert list(distances) == [2 * (WINS.sum() - value) for value in improvements]
    assert compare(records).summary == compare(tmp_path / "runs.csv").summary


@pytest.mark.parametrize(
    ("arguments", "keywords", "cause"),
    [
        (["exampel"], {}, 'Did you mean "example"'),
        ([[]], {}, "at least one instance"),
        ([[["A", "B"]]], {}, "give a mapping"),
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
