"""Signs in a finished profile that its source was misread."""

import re
from collections.abc import Iterator

import numpy as np

from kemeny.io import headings
from kemeny.io.cells import BRACKETED, FILLER, MARKER
from kemeny.io.detect.headers import NO_HEADER
from kemeny.io.plan import Remedy, Unsettled
from kemeny.io.reading import Reading
from kemeny.io.table import unranked_remedy
from kemeny.profile import Profile
from kemeny.utils.arrays import Array, blocks
from kemeny.utils.names import name_key
from kemeny.utils.text import listing

_JOINT = re.compile(r"\s*[|/,;&+>~]\s*| and ")
_RESULT = re.compile(r"\d ?[-–:] ?\d")
# A count, a weight, a rating, a tag or a comment that has stuck to a name.
_STUCK = re.compile(
    r"(?:.*(?:\|\||[:,;])\s*|\d+ ?[x×*] ?|1[.)] )(.+)"
    r"|(.+?)\s*(?:[*^/:] ?\d+|[,;]\s*\d+| #.*)"
)


def header_is_data(reading: Reading) -> Unsettled | None:
    """The refusal, if the headings over the names are themselves among the names."""
    roles = ("position", "side", "winner", "loser", "item" if reading.layout == "long" else "")
    given = [name for name, role in reading.columns if role in roles and name]
    whole = [name for name, role in reading.columns if role == "order"]
    items = set(map(name_key, reading.profile.items)) if given or whole else set()
    for name in whole:
        parts = name.split()
        if not items.issuperset(map(name_key, parts)):
            parts = re.split("[>=;,|]", name)
        given += (part.strip(" []'\"") for part in parts)
    among = [name for name in given if name_key(name) in items and not headings.position(name)]
    # Sides are often headed A and B, which may also be two of the names.
    sided = reading.layout != "orders" and set(map(name_key, given)) == {"a", "b"}
    if among and 2 * len(among) >= len(given) and not (sided and _headed_outcome(reading)):
        return Unsettled(f"{listing(among[:3])} is both a heading and an item.", NO_HEADER)
    return None


def _headed_outcome(reading: Reading) -> bool:
    rest = (name for name, role in reading.columns if role not in ("side", "winner", "loser"))
    return any(re.search(r"[^\W\d]", name) for name in rest)


def doubts(reading: Reading) -> Iterator[Unsettled]:
    """The reasons to think that the profile is not what the source means."""
    profile, tabular = reading.profile, bool(reading.columns)
    if reading.declared:
        return
    if reading.layout not in ("ranks", "scores"):
        yield from _bracketed(profile, tabular)
    if profile.wins is not None:
        if len(profile.items) > 1 and not profile.wins.any():
            yield Unsettled("nothing is compared with anything.")
        return
    several = (
        (profile.levels[rows] > 0).sum(axis=1).max() > 1 for rows in blocks(*profile.levels.shape)
    )
    if tabular and len(profile.items) > 1 and not any(several):
        yield Unsettled("no judge ranks two items, so nothing is compared with anything.")
    results = [name for name in profile.items if tabular and _RESULT.fullmatch(name)]
    # Ranges such as 1-2 may be the items, with a few others like "none".
    others = len(profile.items) - len(results)
    if {"orders": 2, "matches": 0}.get(reading.layout, others) < others < 2 * len(results):
        yield Unsettled(f"{listing(results, 3)} seem to be results of games, and not names.")
    if reading.layout != "orders":
        return
    uses = np.count_nonzero(profile.levels, axis=0)
    if markers := _markers(profile, tabular):
        yield Unsettled(f"{listing(markers)} may be no item.", *unranked_remedy(markers))
    if broken := [name for name in profile.items if tabular and _is_syntax(name)]:
        yield Unsettled(f"{listing(broken, 3)} seems to be punctuation, and not a name.")
    yield from _odd_names(profile, uses, tabular)
    if tabular and len(profile.levels) > 2 and (uses == 1).mean() > 0.95:
        yield Unsettled("nearly every name is seen only once, so these may be no rankings.")


def _bracketed(profile: Profile, tabular: bool) -> Iterator[Unsettled]:
    """Names that differ only by a number in brackets, and are never compared."""
    variants: dict[str, list[int]] = {}
    for at, name in enumerate(profile.items):
        variants.setdefault(name_key(BRACKETED.sub("", name)), []).append(at)

    def compared(items: list[int]) -> bool:
        if profile.wins is not None:
            return bool(profile.wins[np.ix_(items, items)].any())
        return bool(np.count_nonzero(profile.levels[:, items], axis=1).max() > 1)

    for items in variants.values():
        if len(items) > 1 and not compared(items):
            names = listing([profile.items[at] for at in items], 2)
            yield Unsettled(
                f"{names} seem to be one name, with a count or a label on it.",
                *[Remedy("numbers in brackets are no part of names", drop_brackets=True)] * tabular,
            )
            return


def _markers(profile: Profile, tabular: bool) -> list[str]:
    """The names that may stand for no vote."""

    def ends_orders(item: int) -> bool:
        own = profile.levels[:, item]
        return not own.all() and bool((own == profile.levels.max(axis=1))[own > 0].all())

    return [
        name
        for at, name in enumerate(profile.items)
        if (tabular and MARKER.fullmatch(name_key(name)))
        or (FILLER.fullmatch(name_key(name)) and ends_orders(at))
    ]


def _is_syntax(name: str) -> bool:
    """Whether a name is a list's punctuation, or a piece of a list that was cut in a bracket."""
    unpaired = any(name.count(opening) != name.count(closing) for opening, closing in ("[]", "{}"))
    return unpaired or name in ("=", ">", "&", "*", ".", "?")


def _odd_names(profile: Profile, uses: Array, tabular: bool) -> Iterator[Unsettled]:
    """Names that join two others, or that are another with some of the format's syntax."""
    times = dict(zip(map(name_key, profile.items), uses.tolist(), strict=True))
    place = {name_key(name): at for at, name in enumerate(profile.items)}

    def apart(*keys: str) -> bool:
        """Real names, like "Alien: Covenant" and "Covenant", are ranked by the same judges."""
        return not (profile.levels[:, [place[key] for key in keys]] > 0).all(axis=1).any()

    joining, stuck = [], list[str]()
    for name, key in zip(profile.items, map(name_key, profile.items), strict=True):
        parts, match = _JOINT.split(key), _STUCK.fullmatch(key)
        if len(parts) > 1 and all(times.get(part, 0) >= times[key] for part in parts):
            if any(times[part] > times[key] for part in parts) or apart(key, parts[0]):
                joining.append(name)
        elif match and not stuck and (plain := match[1] or match[2]) in times and apart(key, plain):
            stuck.append(name)
    if joining:
        yield Unsettled(
            f'{listing(joining[:3])} joins two other names. Write a tie as "A = B".',
            *[Remedy("such cells are void", missing=joining)] * (tabular and len(joining) < 10),
        )
    if stuck:
        yield Unsettled(
            f"{listing(stuck)} seems to be another name, with a count or a label on it."
        )
