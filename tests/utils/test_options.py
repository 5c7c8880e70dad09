"""One declaration reaches the signature, the docstring and the messages."""

import inspect
import shlex
from typing import Annotated, TypedDict

import pytest

from kemeny.utils.options import Option, takes
from kemeny.utils.spelling import as_flags, spell


class Brewing(TypedDict, total=False):
    steep_for: Annotated[int, Option("Minutes in the pot.", default=3, flag="--minutes")]


@takes(Brewing)
def brew(tea, **brewing):
    """Brew.

    Parameters
    ----------
    tea
        Which.

    Returns
    -------
    dict
    """
    return brewing


def test_a_function_takes_a_group():
    assert inspect.signature(brew).parameters["steep_for"].default == 3
    assert "    Which.\nsteep_for\n    Minutes in the pot.\n\nReturns" in brew.__doc__
    assert brew("green", steep_for=2) == {"steep_for": 2}
    with pytest.raises(TypeError, match="unexpected keyword argument 'minutes'"):
        brew("green", minutes=2)


@pytest.mark.parametrize(
    "value", ["plain", "two words", 'say "hi"', "$HOME `x`", "it's", "a\\b", ""]
)
def test_a_spelled_option_can_be_pasted(value):
    assert eval(f"dict({spell(steep_for=value)})") == {"steep_for": value}
    with as_flags():
        assert shlex.split(spell(steep_for=value)) == ["--minutes", value]
