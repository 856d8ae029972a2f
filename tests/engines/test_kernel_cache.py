"""A cache that fails costs a compilation, and never the result."""

import errno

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
