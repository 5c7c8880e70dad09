"""One declaration reaches the signature, the docstring and the messages."""

import inspect
import shlex

import pytest

from kemeny.options import Option, takes
from kemeny.utils.spelling import as_flags, spell


@takes({"steep_for": Option(int, "Minutes in the pot.", default=3)})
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
    assert eval(f"dict({spell(weights=value)})") == {"weights": value}
    with as_flags():
        assert shlex.split(spell(weights=value)) == ["--item-weights", value]
