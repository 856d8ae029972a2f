"""Keep compiled kernels on disk, so that each machine compiles them once."""

from __future__ import annotations

import hashlib
import inspect
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from platformdirs import user_cache_path


def keep_on_disk(kernel: Any) -> None:
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_folder(Path(inspect.getfile(kernel.py_func)).parent))
    with suppress(RuntimeError):  # No folder can be written, so each run compiles anew.
        kernel.enable_caching()
    numba.config.CACHE_DIR = users_folder


@cache
def _folder(sources: Path) -> Path:
    """Named by all the sources that a kernel may use, since Numba watches only its own file."""
    paths = sorted({*sources.glob("*.py"), *Path(__file__).with_name("compiled").glob("*.py")})
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in paths))
    root = Path(os.environ.get("GRAMBITS_CACHE") or user_cache_path("grambits"))
    return root / digest.hexdigest()[:16]
