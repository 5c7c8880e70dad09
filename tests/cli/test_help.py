import pytest
import typer.main

from kemeny.cli.app import application


@pytest.mark.parametrize("command", ["", *typer.main.get_command(application()).commands])
def test_flags_are_shown_plain(cli, command):
    shown = cli(*command.split(), "--help").out
    assert "--help" in shown
    assert "<bool>" not in shown.lower()
