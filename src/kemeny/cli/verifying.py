"""verify, and the flag that writes what it checks."""

from os.path import realpath
from pathlib import Path
from typing import Annotated

import typer

from kemeny.certificate.certifying import Certifying
from kemeny.cli import display
from kemeny.cli.flags import Flags
from kemeny.cli.options import Distance, File, Json, Ties
from kemeny.cli.reading import Reading
from kemeny.utils.errors import KemenyError


class Certificate(Flags):
    """The flag of `kemeny solve` that asks for a certificate."""

    groups = (Certifying,)

    def path(self, sources: list[str | Path], output: Path | None) -> Path | None:
        """The certificate's file, if one is wanted. It may be neither an input nor the output."""
        path: Path | None = self.given.get("certificate")
        display.require_writable(path, sources)
        if path is not None and output is not None and realpath(path) == realpath(output):
            raise KemenyError("--certificate and --output need two different files.")
        return path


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
    from kemeny.certificate.verifying import verify

    endings = (".vipr", ".vipr.gz")
    if file.lower().endswith(endings) and not certificate.name.lower().endswith(endings):
        raise KemenyError("Name the data first, and then the certificate.")
    profile = reading.profile(file)
    verification = verify(profile, certificate, **ties.given, **distance.keywords(profile))
    display.show(verification, as_json)
    if not as_json:
        display.say(f"Read {profile.reading}.")
    if not verification:
        raise typer.Exit(1)


COMMANDS = (verify,)
