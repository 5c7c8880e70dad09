"""A user's own method, named as ``module:function``."""

import importlib
import sys
import types
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kemeny.solvers.protocol import Solver
from kemeny.support.errors import KemenyError
from kemeny.support.text import printable


@dataclass(frozen=True)
class Plugin:
    """A method that can travel. A module of one file goes as source, and needs no shared disk."""

    module: str
    function: str
    folder: str
    file: str
    source: bytes | None

    @cache  # noqa: B019
    def load(self) -> Solver:
        if self.folder not in sys.path:
            sys.path.append(self.folder)
        if self.source is None:
            module = importlib.import_module(self.module)
        else:
            module = sys.modules[self.module] = types.ModuleType(self.module)
            module.__file__ = self.file
            exec(compile(self.source, self.file, "exec"), vars(module))
        solver: Solver = getattr(module, self.function)
        return solver


def find_plugin(name: str) -> Plugin:
    """Import the module, from the working directory too, to see that the function is there."""
    module_name, _, function = name.partition(":")
    folder = str(Path.cwd())
    if folder not in sys.path:
        sys.path.insert(0, folder)
    try:
        importlib.invalidate_caches()
        module = importlib.import_module(module_name.removesuffix(".py"))
    except Exception as error:
        raise KemenyError(printable(f"Cannot import {module_name}: {error!r}.")) from None
    if not callable(getattr(module, function, None)):
        raise KemenyError(printable(f"The module {module_name} has no function {function!r}."))
    file = module.__file__ or ""
    alone = not module.__package__ and file.endswith(".py")
    source = Path(file).read_bytes() if alone else None
    return Plugin(module.__name__, function, folder, file, source)
