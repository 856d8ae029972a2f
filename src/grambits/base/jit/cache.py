"""Keep compiled kernels on disk. If the cache fails, the kernel is just compiled again.

Numba's own cache notices a change only in the file that defines a kernel. But the machine code also
holds the functions and constants that the kernel uses from other files. So we keep each kernel in a
folder that is named by a digest of all of those.
"""

from __future__ import annotations

import hashlib
import os
import pickle
import sys
from contextlib import suppress
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import caching, serialize
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

from grambits import limits
from grambits.base.progress import warn
from grambits.errors import Notice


def keep_on_disk(kernel: Any) -> None:
    """Make a Numba dispatcher save its machine code, and load it in later runs."""
    root = Path(os.environ.get("GRAMBITS_CACHE") or user_cache_path("grambits"))
    folder = root / _digest(sys.modules[kernel.__module__])
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    with suppress(RuntimeError):  # No folder can be written, so each run compiles anew.
        kernel._cache = _Cache(kernel.py_func, folder)
    numba.config.CACHE_DIR = users_folder


def _digest(kernel_module: ModuleType) -> str:
    """Return a digest of all that can be compiled into a module's kernels.

    That is the source of this folder, and the source and the constants of each module that is
    reached. A constant counts by its value, so it does not matter where it was defined.
    """
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(path.read_bytes())
    package = kernel_module.__name__.partition(".")[0]
    reached = [kernel_module]
    for module in reached:
        digest.update(Path(str(module.__file__)).read_bytes())
        for name, value in vars(module).items():
            if name.isupper() and isinstance(value, np.ndarray):
                digest.update(f"{name}={value.tolist()}".encode())
            elif name.isupper() and _is_plain(value):
                digest.update(f"{name}={value!r}".encode())
            home = _home(value)
            if home and home.__name__.partition(".")[0] == package and home not in reached:
                reached.append(home)
    return digest.hexdigest()[:16]


def _is_plain(value: object) -> bool:
    """Return whether a constant is printed alike in every process, as a function is not."""
    if isinstance(value, tuple):
        return all(map(_is_plain, value))
    return isinstance(value, Number | str)


def _home(value: object) -> ModuleType | None:
    """Return the module that a global stands for or comes from, if compiled code can use it."""
    if isinstance(value, ModuleType):
        # A user may change the limits at run time, so kernels get those only as arguments.
        return None if value is limits else value
    is_named_tuple = isinstance(value, type) and issubclass(value, tuple)
    if is_named_tuple or isinstance(value, Dispatcher):
        return sys.modules[value.__module__]
    return None


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    has_warned = False

    def __init__(self, function: Any, folder: Path) -> None:
        super().__init__(function)
        # Numba picks a subfolder for each installation, but equal sources can share their code.
        # If our folder cannot be written, it picks some other place, and we use that.
        path = str(folder) if Path(self.cache_path).parent == folder else self.cache_path
        self._cache_file = _CheckedFiles(path, self._impl.filename_base, folder.name)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Load without first importing Numba's compiler, which would take most of the time."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError as error:
            if not _Cache.has_warned:
                _Cache.has_warned = True
                cause = f"the compiled code cannot be kept: {error.strerror}"
                warn(Notice(cause, "name another folder for it in GRAMBITS_CACHE"))


class _CheckedFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Damaged machine code would crash the process, so each entry has a checksum.

    An entry also holds its key, since two processes that save at once can pick the same file.
    """

    def save(self, key: Any, data: Any) -> None:
        entry = serialize.dumps((key, data))
        super().save(key, (hashlib.sha256(entry).digest(), entry))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # A damaged pickle can raise anything.
            checksum, entry = super().load(key)
            if hashlib.sha256(entry).digest() == checksum:
                stored_key, data = pickle.loads(entry)
                return data if stored_key == key else None
        return None

    def _load_index(self) -> Any:
        with suppress(Exception):
            index = super()._load_index()
            return {key: name for key, name in index.items() if name.endswith(".nbc")}
        return {}
