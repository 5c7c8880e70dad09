"""The former name of `kemeny.formats.sources`."""

from kemeny.formats.sources import decode, delimited, load

__all__ = ["decode", "delimited", "load"]
