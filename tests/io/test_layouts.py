"""A random profile, written in any layout with stray columns, is read as itself or refused."""

import csv
import io
import random
import re
import shlex

import numpy as np
import pytest

import kemeny
from kemeny import KemenyError

NAMES = ["tea", "milk", "Gin", "cold brew", "rum", "Café", "soda", "kvass"]
PEOPLE = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ida", "Jo", "Kit", "Lu"]
STRAYS = {
    "id": lambda draw, row: 100 + row,
    "Date": lambda draw, row: f"2031-04-{draw.randint(10, 28)}",
    "Age": lambda draw, row: draw.randint(18, 80),
    "Region": lambda draw, row: draw.choice(["North", "South", "East"]),
    "Member": lambda draw, row: draw.choice(["Yes", "No"]),
    "Comment": lambda draw, row: draw.choice(["", "fine", "too long, too dull", "none"]),
    "Minutes": lambda draw, row: round(draw.uniform(1, 30), 1),
}


def random_orders(draw, size=None):
    """For each judge, names best first; all of them, or a top few."""
    items = draw.sample(NAMES, draw.randint(3, len(NAMES)))
    least = draw.choice([2, len(items), len(items)])
    return {
        judge: draw.sample(items, size or draw.randint(least, len(items)))
        for judge in PEOPLE[: draw.randint(3, len(PEOPLE))]
    }


def rank_cells(orders):
    items = list(dict.fromkeys(name for order in orders.values() for name in order))
    rows = [[o.index(item) + 1 if item in o else "" for item in items] for o in orders.values()]
    return items, rows


def ranks(draw, orders):
    items, rows = rank_cells(orders)
    label = draw.choice(["Judge", "Name", "Who", ""])
    return [[label, *items], *([judge, *row] for judge, row in zip(orders, rows, strict=True))]


def ranks_down(draw, orders):
    table = [list(column) for column in zip(*ranks(draw, orders), strict=True)]
    table[0][0] = draw.choice(["Item", "Drink", "Name", ""])
    return table


def padded(orders):
    width = max(map(len, orders.values()))
    return [order + [""] * (width - len(order)) for order in orders.values()]


def positions(draw, orders):
    heading, rows = draw.choice(["Choice {}", "rank{}", "p{}"]), padded(orders)
    return [[heading.format(at + 1) for at in range(len(rows[0]))], *rows]


def lists_down(draw, orders):
    return [list(orders), *map(list, zip(*padded(orders), strict=True))]


def one_cell(draw, orders):
    mark = draw.choice([" > ", ";", ", ", "|"])
    return [["Voter", "Ranking"], *([judge, mark.join(o)] for judge, o in orders.items())]


def long(draw, orders):
    header = draw.choice([["judge", "item", "rank"], ["taster", "drink", "place"], ["u", "v", "w"]])
    rows = [[j, name, at] for j, o in orders.items() for at, name in enumerate(o, 1)]
    order = draw.sample(range(3), 3)
    return [[row[at] for at in order] for row in [header, *rows]]


def games(draw, orders):
    sides = draw.choice([["home", "away"], ["left", "right"], ["model_a", "model_b"], ["p", "q"]])
    kind = draw.choice(["name", "side", "scores"])
    rows = [[*sides, *([f"{side}_score" for side in sides] if kind == "scores" else ["winner"])]]
    for order in orders.values():
        pair = draw.sample(order, 2)
        won, goals = pair.index(order[0]), sorted(draw.sample(range(5), 2))
        outcome = {"name": [order[0]], "side": [sides[won]], "scores": goals[:: 1 if won else -1]}
        rows.append([*pair, *outcome[kind]])
    return rows


def written(draw, table):
    for name in draw.sample(list(STRAYS), draw.randint(0, 2)):
        at = draw.choice([0, len(table[0])])
        for row, cells in enumerate(table):
            cells.insert(at, STRAYS[name](draw, row) if row else name)
    text = io.StringIO()
    csv.writer(text, delimiter=draw.choice(",,\t"), lineterminator="\n").writerows(table)
    return text.getvalue()


def as_orders(profile):
    rows = (np.flatnonzero(row)[row[row > 0].argsort()] for row in profile.levels)
    assert (profile.levels.max(axis=1) == (profile.levels > 0).sum(axis=1)).all()
    return sorted([profile.items[at] for at in row] for row in rows)


def hints_in(message):
    """The keywords of each remedy that a refusal lists."""
    for line in re.findall(r"(?m)^  (\w.*)", message):
        pairs = re.findall(r'(\w+)=("[^"]*"|True|False|\d+)', line)
        yield {k: v == "True" if v in ("True", "False") else shlex.split(v)[0] for k, v in pairs}


@pytest.mark.filterwarnings("ignore::kemeny.KemenyWarning")
@pytest.mark.parametrize(
    "layout", [ranks, ranks_down, positions, lists_down, one_cell, long, games]
)
def test_a_profile_is_read_as_itself_or_refused(file, layout):
    rounds, reached = 40, 0
    for seed in range(rounds):
        draw = random.Random(seed)
        orders = random_orders(draw, 2 if layout is games else None)
        text = written(draw, layout(draw, orders))
        path = file(text)
        try:
            profile = kemeny.read(path)
        except KemenyError as refusal:
            hinted = [kemeny.read(path, **hints) for hints in hints_in(str(refusal))]
            strict = [p for p in hinted if (p.levels.max(axis=1) == (p.levels > 0).sum(1)).all()]
            reached += any(
                p.wins is None and as_orders(p) == sorted(orders.values()) for p in strict
            )
        else:
            assert as_orders(profile) == sorted(orders.values()), text
            reached += 1
    # Refusing everything would be safe, and useless.
    assert reached >= 0.7 * rounds
