"""verify: check a certificate."""

from pathlib import Path
from typing import Annotated

import typer

from kemeny.cli import display
from kemeny.cli.options import Definition, File, Json, Reading
from kemeny.cli.reading import read_profile
from kemeny.utils.errors import KemenyError


def verify(
    file: File,
    certificate: Annotated[
        Path, typer.Argument(metavar="CERTIFICATE", help="The file that `solve` wrote.")
    ],
    reading: Reading,
    settings: Definition,
    as_json: Json = False,
) -> None:
    """Check a certificate against the data, without trusting the solver."""
    from kemeny.certificate.verifying import verify

    endings = (".vipr", ".vipr.gz")
    if file.lower().endswith(endings) and not certificate.name.lower().endswith(endings):
        raise KemenyError("Name the data first, and then the certificate.")
    profile = read_profile(file, reading)
    verification = verify(profile, certificate, **settings)
    display.show(verification, as_json)
    if not as_json:
        display.say(f"Read {profile.reading}.")
    if not verification:
        raise typer.Exit(1)


COMMANDS = (verify,)
