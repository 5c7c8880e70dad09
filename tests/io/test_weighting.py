import pytest

import kemeny

ORDERS = [["A", "B", "C"], ["B", "A", "C"], ["A", "C", "B"], ["C", "B", "A"]]


def distance(**weighting):
    return kemeny.score(ORDERS, "A > C > B", **weighting).distance


@pytest.mark.parametrize(
    "content",
    [
        "item,weight\nC,1.5\nA,7\nB,3\n",
        "c ;1,5\nA;7\nB;3\n",
        "Weights\n\nnote,Item,Weight\nx,C,1.5\ny,A,7\nz,B,3\n",
        ",item,weight\n0,C,1.5\n1,A,7\n2,B,3\n",
        "C,A,B\n1.5,7,3\n",
        ",C,A,B\nweight,1.5,7,3\n",
        "7,3,1.5\n",
        "weight\n7\n3\n1.5\n",
    ],
)
def test_item_weights(file, content):
    assert distance(weights=file(content)) == distance(weights=[7, 3, 1.5])


def test_json_weights(file):
    assert distance(weights=file('{"C": 1, "A": 7, "B": 3}', "w.json")) == distance(
        weights=[7, 3, 1]
    )


@pytest.mark.parametrize(
    "content",
    [
        ",C,B,A\nA,10,1,0\nB,100,0,1\nC,0,100,10\n",
        "C,B,A\n0,100,10\n100,0,1\n10,1,0\n",
        ",A,B,C\nA,0,-,-\nB,1,0,-\nC,10,100,0\n",
        "C,0,100,10\nB,100,0,1\nA,10,1,0\n",
        "0,1,10\n1,0,100\n10,100,0\n",
        "one,other,penalty\nB,A,1\nA,C,10\nB,C,100\n",
    ],
)
def test_penalties(file, content):
    assert distance(penalties=file(content)) == distance(
        penalties=[[0, 1, 10], [1, 0, 100], [10, 100, 0]]
    )


@pytest.mark.parametrize("content", ["item,group\nC,x\nA,X\nB,y\n", "C,A,B\n1,1,2\n"])
def test_item_groups(file, content):
    assert distance(item_groups=file(content)) == distance(
        penalties=[[0, 50, 1], [50, 0, 50], [1, 50, 0]]
    )


@pytest.mark.parametrize(
    ("key", "content", "cause"),
    [
        ("weights", "A,1\nB,1\nZ,1\n", 'unknown item: "Z"'),
        ("weights", "Z,1\nA,1\nB,1\nC,1\n", 'unknown item: "Z"'),
        ("weights", "A,1\nB,1\n", 'leave out "C"'),
        ("weights", "A,1\nB,1\nC,1\nA,2\n", "more than once"),
        ("weights", "A,1\nB,heavy\nC,1\n", "row 2.*not a number"),
        ("weights", "A,1\nB,\nC,1\n", 'no value for "B"'),
        ("weights", "A,1\nB,-1\nC,1\n", "negative"),
        ("penalties", "A,B,C\n0,1,1\n2,0,1\n1,1,0\n", "symmetric"),
        ("penalties", "A,B,Z\n0,1,1\n1,0,1\n1,1,0\n", 'unknown item: "Z"'),
        ("penalties", "A,B,1\nA,C,1\n", 'no penalty for the pair "B", "C"'),
    ],
)
def test_refusals(file, key, content, cause):
    with pytest.raises(kemeny.KemenyError, match=cause):
        distance(**{key: file(content)})
