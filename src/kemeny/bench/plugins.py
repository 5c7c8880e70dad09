"""A user's own method in Python, named as ``module:function`` or given as a function."""

import importlib
import pickle
import sys
import types
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kemeny.problem.run import Solver
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import printable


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
    module_name, _, function = name.rpartition(":")
    if Path(module_name).name != module_name:
        return _from_path(Path(module_name), function)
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


def _from_path(path: Path, function: str) -> Plugin:
    """The function of a file in any folder. Its module gets a name that shadows no other."""
    file = path.resolve()
    module = f"method_{zlib.crc32(bytes(file)):08x}"
    try:
        plugin = Plugin(module, function, str(file.parent), str(file), file.read_bytes())
        found = plugin.load()
    except Exception as error:
        raise KemenyError(printable(f"Cannot load {function} from {path}: {error}.")) from None
    if not callable(found):
        raise KemenyError(printable(f"The file {path} has no function {function!r}."))
    return plugin


@dataclass(frozen=True)
class Function:
    """A function that can travel, even from a notebook, with the folders that it imports from."""

    pickled: bytes
    folders: tuple[str, ...]

    def load(self) -> Solver:
        sys.path.extend(folder for folder in self.folders if folder not in sys.path)
        solver: Solver = pickle.loads(self.pickled)
        return solver


def pack_function(name: str, function: Solver) -> Function:
    """Pickle the function now, so that one that cannot reach a child process is refused at once."""
    from joblib import wrap_non_picklable_objects

    try:
        pickled = pickle.dumps(wrap_non_picklable_objects(function, keep_wrapper=False))
    except Exception as error:
        raise KemenyError(
            printable(f"The method {name} cannot be sent to the process that runs it: {error}.")
        ) from None
    return Function(pickled, tuple(str(Path(folder).resolve()) for folder in sys.path))
