"""Keep compiled kernels on disk. A cache that fails costs a compilation, and never the run."""

from __future__ import annotations

import hashlib
import inspect
import os
import pickle
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

from grambits.base.progress import warn
from grambits.errors import Notice


def keep_on_disk(kernel: Any) -> None:
    root = Path(os.environ.get("GRAMBITS_CACHE") or user_cache_path("grambits"))
    sources = _digest_of_sources(Path(inspect.getfile(kernel.py_func)).parent)
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(root / sources)
    with suppress(RuntimeError):  # No folder can be written, so each run compiles anew.
        kernel._cache = _Cache(kernel.py_func, sources)
    numba.config.CACHE_DIR = users_folder


@cache
def _digest_of_sources(folder: Path) -> str:
    """Of all the files that a kernel there may use, since Numba watches only the kernel's own."""
    paths = sorted({*Path(__file__).parent.glob("*.py"), *folder.glob("*.py")})
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    has_warned = False

    def __init__(self, function: Any, sources: str) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, sources)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first load all that compiling needs, which takes longer than the rest."""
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

    It holds its key too, since two processes that save at once can get the same file.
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
