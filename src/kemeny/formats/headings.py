"""What a column's heading says that it holds."""

import re

from kemeny.formats.cells import ORDINALS, name_key
from kemeny.formats.table import Table, span_text
from kemeny.support.errors import KemenyError
from kemeny.support.text import listing

ITEM = (
    r"(?:item|candidate|option|alternative|object|model|product|gene|choice)(?:[ _]?(?:id|name))?"
)
_BACKGROUND = re.compile(r"age([ _]?group)?|sex|gender|year")
_SCORES = re.compile(r"(\b|_)(scores?|ratings?|points)(\b|_)")
_SCALE = re.compile(r"(\w+ )?((dis)?agree|(dis)?satisfied|(un)?important|(un)?likely)|neutral")
_WORST = re.compile(r"(worst|last|least|bottom|lowest)(\b|_)")
_ABOUT_THE_JUDGE = re.compile(
    r"(.*[ _.-])?(id|timestamp)|#|no\.?|nr\.?|index|row|unnamed: 0"
    r"|(respondent|response|participant|judge|voter|user|collector|subject|ballot|rater|assessor"
    r"|person|expert|reviewer) ?_?(id|no\.?|number|name)?"
    r"|((start|end|completion|recorded|submit) ?_?)?(date|time)|((first|last) )?name"
    r"|e-?mail( address)?|ip ?address|comments?|notes?|remarks?"
)
_WEIGHT = re.compile(
    r"wk|wt|wgt|(.*[ _.-])?weights?|counts?|freq(uency)?|n"
    r"|((n|num|no\.?|number|#|total)[ _]?(of[ _])?)?"
    r"(votes|voters|judges|ballots|respondents|responses|people|participants)"
)
_PLACE = "rank(?:ing|ed)?|choice|pos(?:ition)?|place|pref(?:erence)?|priority|pick|top"
_POSITION = re.compile(
    rf"(?:{_PLACE})[ _.#-]*(\d{{1,5}})"
    rf"|#?(\d{{1,5}})(?:st|nd|rd|th|\.)?(?:[ _](?:{_PLACE}))?(?: \(.*\))?"
    rf"|({'|'.join(ORDINALS)})(?:[ _](?:{_PLACE}))?"
)


def position(name: str) -> int | None:
    """The place that a heading like "2nd" or "Choice 2" names."""
    match = _POSITION.fullmatch(name_key(name))
    if match is None:
        return None
    return ORDINALS.index(match[3]) + 1 if match[3] else int(match[1] or match[2])


def about_the_judge(table: Table, column: int) -> bool:
    """Whether the heading is that of an id, a name, a time or a comment."""
    return not table.questions[column] and bool(
        _ABOUT_THE_JUDGE.fullmatch(name_key(table.names[column]))
    )


def is_background(table: Table, column: int) -> bool:
    """Whether the heading is that of a fact about the row, which is often written as a number."""
    heading = name_key(table.names[column])
    return about_the_judge(table, column) or (
        not table.questions[column] and bool(_BACKGROUND.fullmatch(heading))
    )


def looks_like_weights(table: Table, column: int) -> bool:
    """Whether a column of numbers is headed like weights or counts."""
    named = not table.questions[column] and _WEIGHT.fullmatch(name_key(table.names[column]))
    if named and named[0] == "n" and "m" in map(name_key, table.names):
        return False  # items named by the alphabet
    return bool(named and table.census[0][column] and not table.census[1][column])


def refuse_weights(table: Table, column: int, others: list[int]) -> KemenyError:
    """The error for a column that may be the judges' weights."""
    name = table.names[column] if re.fullmatch(r"[^\W\d]\w*", table.names[column]) else column + 1
    return KemenyError(
        f"column {column + 1} ({listing([table.heading(column)])}) does not look like an item. "
        f"If it weighs the judges, pass --judge-weights {name}; if it counts them, "
        f"--counts {name}. Otherwise say which columns are ranked, such as "
        f"--columns {span_text(others)}, and if those hold scores, --layout scores."
    )


def refuse_contrary_headings(table: Table, columns: list[int], numeric: bool) -> None:
    """Refuse to guess ranks or orders under headings that say something else."""
    names = listing(map(table.heading, columns), 3)
    headings = [name_key(f"{table.questions[at]} {table.names[at]}") for at in columns]
    if numeric and all(_SCORES.search(one) and "rank" not in one for one in headings):
        raise KemenyError(
            f"{names} are headed as scores. Pass --best high or --best low, or --layout ranks."
        )
    if numeric or all(position(table.names[at]) for at in columns) or len(columns) < 2:
        return
    words = [word for at in columns for word in table.words(at)]
    if _WORST.match(name_key(table.names[columns[0]])):
        raise KemenyError(
            f"{names} seem to begin with the worst. Give the columns best first, such as "
            f"--columns {span_text(columns[::-1])}."
        )
    if table.questions[columns[0]] or all(_SCALE.fullmatch(name_key(word)) for word in words):
        raise KemenyError(
            f"{names} seem to be items, but their cells are words, such as "
            f"{listing(words[:2])}. Write those as ranks or scores; or, if the "
            "cells name items, best first, pass --layout orders."
        )


def refuse_items_as_judges(table: Table, others: list[int]) -> None:
    """Refuse to take rows for judges where a heading says that they are items."""
    for at in others:
        cells = table.codes[:, at]
        named = re.fullmatch(ITEM, name_key(table.names[at])) and table.census[1][at]
        if named and len(set(cells.tolist())) == len(cells) > 1:
            raise KemenyError(
                f"column {at + 1} ({listing([table.names[at]])}) seems to name items. If each row "
                f"is an item, pass --items-in-rows; if it is a judge, --names {at + 1}."
            )
