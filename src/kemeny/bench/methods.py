"""The methods of a benchmark: the package's, a user's functions, and programs."""

import dataclasses
import importlib
import pickle
import re
import sys
import types
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from kemeny.bench.programs import ExternalProgram, find_program
from kemeny.problem.run import Solver, resolve_options
from kemeny.solvers.table import METHODS, find_method
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing, printable

_WITH_SETTINGS = re.compile(r"([^\[\]]+?)\s*(?:\[([^\[\]]*)\])?")
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^\[\]]*\])")


@dataclass(frozen=True)
class ModuleFunction:
    """A function named as ``module:function``.

    A module of one file is sent to the workers as source, so they need no shared disk.
    """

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


@dataclass(frozen=True)
class PickledFunction:
    """A function given as an object, even in a notebook, and the folders that it imports from."""

    pickled: bytes
    folders: tuple[str, ...]

    def load(self) -> Solver:
        sys.path.extend(folder for folder in self.folders if folder not in sys.path)
        solver: Solver = pickle.loads(self.pickled)
        return solver


@dataclass(frozen=True)
class BenchMethod:
    """A method with its options. ``name`` is what the user typed."""

    name: str
    source: str | ModuleFunction | PickledFunction | ExternalProgram
    options: dict[str, Any]

    @property
    def exact(self) -> bool:
        """Whether it is one of the package's exact methods."""
        return isinstance(self.source, str) and METHODS[self.source].exact

    @property
    def needs_rankings(self) -> bool:
        """Whether it is left out on pairwise instances."""
        return isinstance(self.source, str) and METHODS[self.source].needs_rankings

    @property
    def described(self) -> str:
        """The file's ``options`` column: the method's settings, or the program's command."""
        if isinstance(self.source, ExternalProgram):
            return printable(self.source.command)
        return printable(" ".join(f"{key}={value}" for key, value in sorted(self.options.items())))


def find_methods(methods: Any, programs: Any, shared: Any) -> list[BenchMethod]:
    """The methods and programs. Each method gets those of the shared options that it has."""
    if not isinstance(shared, Mapping):
        raise KemenyError(f"{spell('options')} takes a mapping from name to value.")
    if methods is None:
        methods = () if programs else "auto"
    chosen: dict[str, BenchMethod] = {}
    for one in (
        *(_method(name, method, shared) for name, method in _named_methods(methods)),
        *(BenchMethod(name, find_program(name, line), {}) for name, line in _commands(programs)),
    ):
        if chosen.setdefault(one.name, one) != one:
            raise KemenyError(
                f"Two methods are named {listing([one.name])}. Name each its own way."
            )
    if not chosen:
        raise KemenyError("Name at least one method. `kemeny methods` lists them.")
    if unused := shared.keys() - {key for one in chosen.values() for key in one.options}:
        raise KemenyError(
            f"None of these methods has the option {listing(sorted(unused))}. "
            "`kemeny methods` lists their options."
        )
    return list(chosen.values())


def _named_methods(methods: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(methods, Mapping):
        yield from ((str(name), method) for name, method in methods.items())
        return
    several = isinstance(methods, Iterable) and not isinstance(methods, str)
    for given in methods if several else [methods]:
        if not isinstance(given, str):
            yield getattr(given, "__name__", "custom"), given
            continue
        for text in filter(None, map(str.strip, _COMMA_OUTSIDE_BRACKETS.split(given))):
            yield from ((name, name) for name in (METHODS if text == "all" else [text]))


def _method(name: str, method: Any, shared: Mapping[str, Any]) -> BenchMethod:
    name = printable(name.strip())
    if callable(method):
        return BenchMethod(name, _pickled(name, method), dict(shared))
    base, own = split_settings(str(method))
    if ":" in base:
        return BenchMethod(name, _from_module(base), {**shared, **own})
    kind = find_method(base)[1].options
    known = [] if kind is None else [field.name for field in dataclasses.fields(kind)]
    options = {key: value for key, value in shared.items() if key.partition(".")[0] in known} | own
    resolve_options(base, kind, options)
    return BenchMethod(name, base, options)


def split_settings(text: str) -> tuple[str, dict[str, str]]:
    """A method's name, and the settings in brackets after it.

    >>> split_settings("aco-acs[alpha=1 rho=0.1]")
    ('aco-acs', {'alpha': '1', 'rho': '0.1'})
    """
    match = _WITH_SETTINGS.fullmatch(text.strip())
    inside = re.sub(r"\s*=\s*", "=", match[2] or "") if match else ""
    parts = [part.partition("=") for part in re.findall(r"[^\s,]+", inside)]
    if not match or not all(key and value for key, _, value in parts):
        raise KemenyError(
            f"Cannot read the method {listing([text])}. Settings go in brackets, with the whole "
            'in quotes: "aco-acs[alpha=1 rho=0.1]".'
        )
    # What follows a dot is a solver's own name for its parameter.
    settings = {key if "." in key else key.replace("-", "_"): value for key, _, value in parts}
    if len(settings) < len(parts):
        raise KemenyError(f"The method {listing([text])} has a setting twice.")
    return match[1], settings


def _commands(programs: Any) -> Iterator[tuple[str, str]]:
    if isinstance(programs, Mapping):
        programs = [f"{name}={command}" for name, command in programs.items()]
    for text in [programs] if isinstance(programs, str) else programs or ():
        name, _, command = (part.strip() for part in str(text).partition("="))
        if not (name and command) or "{" in name:
            raise KemenyError(f"{spell('programs')} takes NAME=COMMAND, not {listing([text])}.")
        if name in METHODS:
            raise KemenyError(f"{name} is a method of the package. Name the program otherwise.")
        yield printable(name), command


def _from_module(name: str) -> ModuleFunction:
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
    return ModuleFunction(module.__name__, function, folder, file, source)


def _from_path(path: Path, function: str) -> ModuleFunction:
    """The function of a file in any folder. Its module gets a name that shadows no other."""
    file = path.resolve()
    module = f"method_{zlib.crc32(bytes(file)):08x}"
    try:
        loader = ModuleFunction(module, function, str(file.parent), str(file), file.read_bytes())
        found = loader.load()
    except Exception as error:
        raise KemenyError(printable(f"Cannot load {function} from {path}: {error}.")) from None
    if not callable(found):
        raise KemenyError(printable(f"The file {path} has no function {function!r}."))
    return loader


def _pickled(name: str, function: Solver) -> PickledFunction:
    """Pickle the function now, so that one that cannot reach a child process is refused at once."""
    from joblib import wrap_non_picklable_objects

    try:
        pickled = pickle.dumps(wrap_non_picklable_objects(function, keep_wrapper=False))
    except Exception as error:
        raise KemenyError(
            printable(f"The method {name} cannot be sent to the process that runs it: {error}.")
        ) from None
    return PickledFunction(pickled, tuple(str(Path(folder).resolve()) for folder in sys.path))
