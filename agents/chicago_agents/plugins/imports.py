"""Importing a plug-in's code.

A name means the files as they now are, which is also what a new worker finds. So code that Python
imported before an edit, or from another folder, is never taken for it.
"""

import codecs
import contextlib
import hashlib
import importlib
import importlib.util
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import psutil

from chicago_agents.plugins.errors import PluginError
from chicago_agents.plugins.pulse import ENDED, ProcessEnded, running
from chicago_agents.plugins.sources import Named, digest_of, is_file, is_installed

MODULE_PREFIX = "_chicago_plugin_"  # of the modules that plug-in files become
MODULES = "modules"  # a run folder's copies of modules lie here

# The system reports it only to about a second, so this errs on the early side.
_PROCESS_STARTED = psutil.Process().create_time() - 2

Modules = dict[str, ModuleType]

offered: list[Path] = []  # the copies of the run folders that are being read, the innermost first
_neighbours: dict[Path, Modules] = {}  # by folder: the modules imported from it
_versions: dict[Path, str] = {}  # by plug-in file: its `digest_of` when it was last imported
_imported: dict[tuple[Path, str], Modules] = {}  # by a module's file and `digest_of`


def file_of(module: ModuleType | None) -> Path | None:
    path = getattr(module, "__file__", None)
    return Path(path).resolve() if path and Path(path).is_file() else None


def root_of(module: str, file: Path) -> Path:
    """The folder from which a module's name leads to its file."""
    depth = module.count(".") + (file.name == "__init__.py")
    return file.parents[min(depth, len(file.parents) - 1)]


def is_users(module: ModuleType | None) -> bool:
    """Whether it is a user's own, and so may be edited or be missing on another machine."""
    if module is None or module.__name__.startswith(
        ("chicago_env", "chicago_agents", "chicago_lab")
    ):
        return False
    file = file_of(module)
    return module.__name__ == "__main__" or (file is not None and not is_installed(file))


def is_recent(file: Path) -> bool:
    """Whether it was written since this process started, and so perhaps since it was imported."""
    status = file.stat()
    return max(status.st_mtime, status.st_ctime) > _PROCESS_STARTED


def source_of(module: str) -> Path | None:
    """The file that a module's name means. A run folder's copy comes first only for that folder."""

    def under(folders: list[Path]) -> Path | None:
        places = (folder.joinpath(*module.split(".")) for folder in folders)
        files = (file for one in places for file in (one / "__init__.py", one.with_suffix(".py")))
        return next((file.resolve() for file in files if is_file(file)), None)

    loaded = file_of(sys.modules.get(module))
    if loaded and _holds_copies(root_of(module, loaded)):
        loaded = None
    folders = sorted([*map(Path, sys.path), Path.cwd()], key=_holds_copies)
    return under(offered) or loaded or under(folders)


def _holds_copies(folder: Path) -> bool:
    return folder.name == MODULES and is_file(folder.parent / "run.json")


def import_file(path: Path, home: Path) -> ModuleType:
    """Import a file by its path, and again if it or one of its own files has changed since."""
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    source, files = path.read_bytes(), Named(path, path.parent, ()).files(home)
    if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ValueError(f"{path} is UTF-16 text, which Python does not read; save it as UTF-8")
    version = digest_of(files)
    name = f"{MODULE_PREFIX}{hashlib.sha256(bytes(path) + version.encode()).hexdigest()[:16]}"
    if name not in sys.modules:
        if _versions.setdefault(path, version) != version:
            _versions[path] = version
            for stale in _neighbours.pop(path.parent, {}):
                sys.modules.pop(stale, None)
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        others = [file for file in files if file != path]
        try:
            with _importing(path), _among_neighbours(path.parent), _afresh(others, path.parent):
                exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def import_module(name: str, source: Path | None, home: Path) -> Modules:
    """The modules that it is made of, by name. `source` is from `source_of`."""
    if source is None or is_installed(source):
        with _importing(name):
            return {name: importlib.import_module(name)}
    root = root_of(name, source)
    files = Named(source, root, ()).files(home)
    if (version := (source, digest_of(files))) not in _imported:
        with _importing(name), _first_on_the_path(root), _afresh(files, root) as names:
            importlib.import_module(name)
            _imported[version] = {n: sys.modules[n] for n in (name, *names) if n in sys.modules}
    return _imported[version]


@contextlib.contextmanager
def _importing(what: Path | str) -> Iterator[None]:
    importlib.invalidate_caches()
    try:
        with running(f"the import of {what.name if isinstance(what, Path) else what}"):
            yield
    except ProcessEnded as error:
        raise PluginError(f"importing {what} {ENDED}") from error
    except (Exception, SystemExit) as error:
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        if isinstance(what, str) and missing and f"{what}.".startswith(f"{missing}."):
            raise ValueError(f"there is no module {what!r}; a file is named 'bot.py:Bot'") from None
        brief = f"{type(error).__name__}: {' '.join(str(error).split())}"
        raise PluginError(f"importing {what} raised {brief}") from error


@contextlib.contextmanager
def _first_on_the_path(folder: Path) -> Iterator[None]:
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # for imports inside functions


@contextlib.contextmanager
def _among_neighbours(folder: Path) -> Iterator[None]:
    """Let a file import its neighbours, even if another plug-in's have the same names."""
    hidden = {
        name: sys.modules.pop(name)
        for other, modules in _neighbours.items()
        for name, module in modules.items()
        if other != folder and sys.modules.get(name) is module
    }
    before = set(sys.modules)
    sys.modules.update(_neighbours.get(folder, {}))
    try:
        with _first_on_the_path(folder):
            yield
    finally:
        for name in set(sys.modules) - before:
            path = getattr(sys.modules[name], "__file__", None)
            if path and Path(path).is_relative_to(folder) and not is_installed(Path(path)):
                _neighbours.setdefault(folder, {})[name] = sys.modules[name]
        for name, module in hidden.items():
            sys.modules.setdefault(name, module)


@contextlib.contextmanager
def _afresh(files: list[Path], root: Path) -> Iterator[list[str]]:
    """Have these files imported anew, unless Python surely holds them as they are. Gives the names.

    The modules that Python held are put back afterwards, since the user may be working with them.
    """
    by_name = {
        ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): file
        for file in files
        if file.suffix == ".py" and file.is_relative_to(root)
    }
    held = {
        n: sys.modules[n] for n in by_name.keys() - {"__main__"} if is_users(sys.modules.get(n))
    }
    recent = list(filter(is_recent, files))
    if not recent and all(file_of(held[name]) == by_name[name].resolve() for name in held):
        held = {}
    for name in list(held):  # a folder without `__init__.py` also remembers its modules
        while (name := name.rpartition(".")[0]) and name in sys.modules:
            held[name] = sys.modules[name]
    for name in held:
        del sys.modules[name]
    # Python's own cache misses an edit that keeps the file's size and comes within a second.
    for file in set(recent).intersection(by_name.values()):
        with contextlib.suppress(OSError):
            Path(importlib.util.cache_from_source(str(file))).unlink()
    try:
        yield list(by_name)
    finally:
        # One that only a function imports stays out, so that it too is read as it now is.
        failed = sys.exc_info()[0] is not None
        sys.modules.update({n: m for n, m in held.items() if failed or n in sys.modules})
