"""A cache that fails costs a compilation, and never the result."""

import errno
import importlib
import subprocess
import sys

import pytest
from numba.core import caching

from grambits.base.jit.decorators import kernel


def doubled(number):
    return 2 * number


def is_loaded():
    """Whether a new process would find the kernel, as a new dispatcher does."""
    compiled = kernel(doubled)
    assert compiled(21) == 42
    return bool(compiled.stats.cache_hits)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAMBITS_CACHE", str(tmp_path))
    return tmp_path


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 0xFF]) + content[middle + 1 :]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda _: b"", lambda content: content[:-20], flipped])
def test_a_damaged_file_is_made_again(folder, suffix, damage):
    assert (is_loaded(), is_loaded()) == (False, True)
    [file] = folder.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert (is_loaded(), is_loaded()) == (False, True)


def test_a_full_disk_gives_the_result_and_says_so(monkeypatch, caplog):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(caching.IndexDataCacheFile, "_open_for_write", full)
    assert (is_loaded(), is_loaded()) == (False, False)
    assert "No space left" in caplog.text


PACKAGE = {
    "__init__.py": "",
    "constants.py": "BASE = 1",
    "derived.py": "from sample.constants import BASE\nFACTOR = 10 * BASE",
    "shapes.py": "import collections\nPair = collections.namedtuple('Pair', 'a b')",
    "parts.py": """
from grambits.base.jit.decorators import inline
from sample.derived import FACTOR

@inline
def scaled(number):
    return FACTOR * number
""",
    "entry.py": """
from grambits.base.jit.decorators import kernel
from sample import parts
from sample.shapes import Pair

@kernel
def run(pair):
    return parts.scaled(pair.a)
""",
}


@pytest.mark.parametrize(
    ("file", "old", "new", "result", "is_cached"),
    [
        ("constants.py", "1", "3", 30, False),
        ("parts.py", "FACTOR * number", "FACTOR + number", 11, False),
        ("shapes.py", "a b", "b a", 20, False),
        ("constants.py", "1", "1  # A comment.", 10, True),
    ],
)
def test_a_kernel_is_compiled_again_if_what_it_uses_has_changed(
    write, monkeypatch, file, old, new, result, is_cached
):
    def run(installation, sources):
        paths = [write(f"{installation}/sample/{name}", text) for name, text in sources.items()]
        monkeypatch.syspath_prepend(paths[0].parents[1])
        try:
            entry = importlib.import_module("sample.entry")
            return entry.run(entry.Pair(1, 2)), bool(entry.run.stats.cache_hits)
        finally:
            for name in [name for name in sys.modules if name.partition(".")[0] == "sample"]:
                del sys.modules[name]

    assert run("before", PACKAGE) == (10, False)
    assert run("after", PACKAGE | {file: PACKAGE[file].replace(old, new)}) == (result, is_cached)


def test_a_second_process_loads_a_kernel_whose_module_has_a_table_of_functions(write):
    """Such a table prints with memory addresses, which differ from one process to the next."""
    sources = PACKAGE | {"entry.py": PACKAGE["entry.py"] + "STEPS = (object(), lambda: 0)"}
    paths = [write(f"sample/{name}", text) for name, text in sources.items()]
    program = "from sample.entry import *; run(Pair(1, 2)); print(len(run.stats.cache_hits))"
    command = [sys.executable, "-c", program]
    hits = [subprocess.check_output(command, cwd=paths[0].parents[1], text=True) for _ in range(2)]
    assert hits == ["0\n", "1\n"]
