"""A registry of instances with known optima or bounds."""

from kemeny.instances.description import Entry
from kemeny.instances.files import load
from kemeny.instances.manifest import entries, entry

__all__ = ["Entry", "entries", "entry", "load"]
