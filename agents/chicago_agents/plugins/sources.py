"""A plug-in's files: importing them, finding them all, and carrying them to another machine."""

import ast
import contextlib
import dataclasses
import hashlib
import importlib
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType

from chicago_agents.plugins.errors import PluginError
from chicago_env.files import write_atomically

MAX_CARRIED_BYTES = 1 << 30
MODULE_PREFIX = "_chicago_plugin_"  # of the modules that plug-in files become

# Files of these kinds are part of an agent if its code or settings name them.
_WEIGHTS = {".bin", ".ckpt", ".h5", ".joblib", ".keras", ".npy", ".npz", ".onnx", ".pickle", ".pkl"}
_WEIGHTS |= {".json", ".pt", ".pth", ".safetensors", ".toml", ".yaml", ".yml", ".zip"}
# These travel with it too, but a change in one is no change of agent: it may be a log.
_DATA = {".csv", ".txt"}

_neighbours: dict[Path, dict[str, ModuleType]] = {}  # by folder: the modules imported from it
_versions: dict[Path, str] = {}  # by plug-in file: its `digest_of` when it was last imported


def is_installed(path: Path) -> bool:
    """Whether a module is part of the environment, which other machines are taken to share."""
    ours = Path(__file__).resolve().parents[1]
    homes = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), str(ours))
    return "site-packages" in path.parts or any(path.is_relative_to(home) for home in homes)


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
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # for imports inside functions
        for name in set(sys.modules) - before:
            path = getattr(sys.modules[name], "__file__", None)
            if path and Path(path).is_relative_to(folder) and not is_installed(Path(path)):
                _neighbours.setdefault(folder, {})[name] = sys.modules[name]
        for name, module in hidden.items():
            sys.modules.setdefault(name, module)


def _brief(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())}"


def import_file(path: Path) -> ModuleType:
    """Import a file by its path, and again if it or one of its own files has changed since."""
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    source, version = path.read_bytes(), digest_of(find_files(path, path.parent, ()))
    name = f"{MODULE_PREFIX}{_digest(bytes(path) + version.encode())[:16]}"
    if name not in sys.modules:
        if _versions.setdefault(path, version) != version:
            _versions[path] = version
            for stale in _neighbours.pop(path.parent, {}):
                sys.modules.pop(stale, None)
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            with _among_neighbours(path.parent):
                exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            del sys.modules[name]
            raise PluginError(f"importing {path} raised {_brief(error)}") from error
    return sys.modules[name]


def import_module(name: str, folder: Path) -> ModuleType:
    """An installed module, or else one under `folder`."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()
    try:
        return importlib.import_module(name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise ValueError(f"there is no module {name!r}; a file is named 'bot.py:Bot'") from None
        raise PluginError(f"importing {name} raised {_brief(error)}") from error


def _exists(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):  # any text may be tried as a path
        return False


def _modules_named(node: ast.AST, file: Path, root: Path) -> Iterator[Path]:
    if isinstance(node, ast.Import):
        names = [alias.name for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        names = [f"{node.module or ''}.{alias.name}" for alias in node.names]
        root = file.parents[min(node.level, len(file.parents)) - 1] if node.level else root
    else:
        return
    for name in names:
        place = root
        for part in filter(None, name.split(".")):
            place = place / part
            yield from filter(_exists, (place.with_name(f"{part}.py"), place / "__init__.py"))


def _files_named(text: object, folders: Iterable[Path]) -> Iterator[Path]:
    if isinstance(text, str | Path) and Path(text).suffix.lower() in _WEIGHTS | _DATA:
        yield from (path.resolve() for folder in folders if _exists(path := folder / text))


def find_files(file: Path, root: Path, settings: Iterable[object]) -> list[Path]:
    """A module, those under `root` that it imports, and the data that they or its settings name."""
    found = {file}
    for value in settings:
        found.update(_files_named(value, (Path.cwd(), file.parent)))
    if is_installed(file) and is_installed(root):
        return sorted(found)
    packages = (folder / "__init__.py" for folder in file.parents if root in folder.parents)
    waiting = [file, *filter(_exists, packages)]
    found.update(waiting)
    while waiting:
        current = waiting.pop()
        try:
            tree = ast.parse(current.read_bytes())
        except (SyntaxError, ValueError):  # its import, if it is ever reached, will say so
            continue
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant):
                found.update(_files_named(node.value, (current.parent, Path.cwd())))
            new = set(_modules_named(node, current, root)) - found
            found |= new
            waiting.extend(new)
    return sorted(found)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of(files: Iterable[Path]) -> str:
    """A hash of the code and weights among these files, wherever they lie."""
    defining = (path for path in files if path.suffix.lower() not in _DATA)
    return _digest("".join(sorted(_digest(path.read_bytes()) for path in defining)).encode())


@dataclasses.dataclass(frozen=True)
class Parcel:
    """Files by their absolute paths, as they were in the process that packed them."""

    contents: dict[str, bytes]

    @classmethod
    def of(cls, files: Iterable[Path]) -> "Parcel":
        carried = [path for path in files if _exists(path)]
        if sum(path.stat().st_size for path in carried) > MAX_CARRIED_BYTES:
            raise ValueError(f"a plug-in's files may total at most {MAX_CARRIED_BYTES:,} bytes")
        return cls({path.as_posix(): path.read_bytes() for path in carried})

    def is_in_place(self) -> bool:
        return all(
            _exists(path := Path(name))
            and (path.suffix.lower() in _DATA or path.read_bytes() == content)
            for name, content in self.contents.items()
        )

    def unpack(self, home: tempfile.TemporaryDirectory) -> None:
        for name, content in self.contents.items():
            path = moved(name, home)
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content, durable=False)


def moved(path: str, home: tempfile.TemporaryDirectory) -> Path:
    """Where an absolute path of any system lies once a parcel is unpacked."""
    return Path(home.name, path.replace(":", "").lstrip("/"))
