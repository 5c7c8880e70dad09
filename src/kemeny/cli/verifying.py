"""verify, and the flag that writes what it checks."""

from pathlib import Path
from typing import Annotated

import typer

from kemeny.api.certifying import Certifying
from kemeny.cli import display
from kemeny.cli.flags import Flags
from kemeny.cli.options import Distance, File, Json, Ties
from kemeny.cli.reading import Reading


class Certificate(Flags):
    """The flag of `kemeny solve` that asks for a certificate."""

    groups = (Certifying,)


def verify(
    file: File,
    certificate: Annotated[
        Path, typer.Argument(metavar="CERTIFICATE", help="The file that `solve` wrote.")
    ],
    reading: Reading,
    distance: Distance,
    ties: Ties,
    as_json: Json = False,
) -> None:
    """Check a certificate against the data, without trusting the solver."""
    from kemeny.api.verifying import verify

    profile = reading.profile(file)
    verification = verify(profile, certificate, **ties.given, **distance.keywords(profile))
    display.show(verification, as_json)
    if not as_json:
        display.say(f"Read {profile.reading}.")
    if not verification:
        raise typer.Exit(1)


COMMANDS = (verify,)
