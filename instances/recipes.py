"""How the files in generated/ were made. Run this to write them again.

The files ship as they are and the manifest holds their checksums, so a NumPy that draws other
numbers cannot change an instance unnoticed.
"""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import kemeny
from kemeny import generate

# How far a judge moves an item, on average, as a share of the number of items.
AGREEMENT = {"strong": 0.1, "medium": 0.3, "weak": 0.8}
Recipe = tuple[str, kemeny.Profile, dict[str, Any]]


def _rng(name: str) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(name.encode()))


def _mallows(judges: int, size: int, agreement: str, rng: np.random.Generator) -> kemeny.Profile:
    phi = 1 - 1 / (1 + AGREEMENT[agreement] * size)
    return generate.mallows(judges, size, phi, centre=rng.permutation(size) + 1, seed=rng)


def recipes() -> Iterator[Recipe]:
    """Each instance's name, profile, and the options that define its problem."""
    for size in (5, 10, 20, 50, 100, 200):
        for agreement in AGREEMENT:
            name = f"mallows-{size}-{agreement}"
            yield name, _mallows(15, size, agreement, _rng(name)), {}
    for size in (12, 30, 60):
        name = f"uniform-{size}"
        yield name, generate.uniform(9, size, seed=_rng(name)), {"ties": False}
    for size in (8, 12, 40, 100):
        rng = _rng(name := f"ties-{size}")
        yield name, generate.gaussian(12, rng.uniform(0, 2, size), 0.7, decimals=0, seed=rng), {}
    for size, k in ((10, 3), (17, 5), (60, 15), (150, 40)):
        rng = _rng(name := f"top-{k}-of-{size}")
        full = generate.plackett_luce(25, rng.uniform(1, 6, size), seed=rng)
        yield name, generate.top_k(full, k), {"unranked": "last"}
    for size in (12, 50):
        rng = _rng(name := f"free-length-{size}")
        yield name, generate.free_length(_mallows(20, size, "weak", rng), seed=rng), {}
    for size, combine in ((8, "geometric"), (12, "product"), (40, "mean"), (100, "product")):
        rng = _rng(name := f"weighted-{size}")
        options = {"weights": rng.integers(1, 11, size).tolist(), "combine": combine}
        yield name, _mallows(15, size, "weak", rng), options


def survey() -> str:
    """The tutorial's file: generated answers from two camps, laid out as a survey tool's export."""
    rng = _rng("survey")
    items = ["Pay", "Job security", "Remote work", "Career growth", "Colleagues", "Short commute"]
    rows = [["Respondent ID", "Age", *(f"What matters most in a job? [{item}]" for item in items)]]
    camps = ([1, 5, 3, 2, 4, 6], [2, 1, 5, 6, 3, 4])
    for respondent in range(1, 241):
        young = rng.random() < 0.55
        camp = camps[int(rng.random() < (0.15 if young else 0.8))]
        answer = generate.mallows(1, items, 0.5, centre=camp, seed=rng)
        ranks = generate.top_k(answer, int(rng.choice([3, 6, 6, 6]))).levels[0].tolist()
        age = "under 40" if young else "40 and over"
        rows.append([f"R{respondent:03}", age, *(str(rank or "") for rank in ranks)])
    return "".join(",".join(row) + "\n" for row in rows)


def table(profile: kemeny.Profile) -> str:
    """The items above their ranks, and nothing else: the manifest states each instance's rules.

    `kemeny.write` would add columns that mark top lists as ballots, and so change the checksums.
    """
    ranks = ([str(rank or "") for rank in row] for row in profile.levels.tolist())
    return "".join(",".join(row) + "\n" for row in (profile.items, *ranks))


if __name__ == "__main__":
    folder = Path(__file__).parent / "generated"
    (folder / "survey.csv").write_bytes(survey().encode())
    for name, profile, _ in recipes():
        (folder / f"{name}.csv").write_bytes(table(profile).encode())
