"""A registry of instances with known optima or bounds."""

from kemeny.instances.files import load
from kemeny.instances.manifest import Entry, entries, entry

__all__ = ["Entry", "entries", "entry", "load"]
