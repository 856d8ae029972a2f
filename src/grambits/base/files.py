"""Read the user's files, and write ours whole or not at all."""

from __future__ import annotations

import io
import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import IO, Literal

from grambits import limits
from grambits.base.progress import warn
from grambits.errors import GrambitsError, Notice, Place

AnyPath = str | os.PathLike[str]
STANDARD_STREAM = "-"
BYTE_ORDER_MARK = "\ufeff"
LINE_END = re.compile("\r\n?|\n")
SURROGATE = re.compile("[\ud800-\udfff]")
"""`read_leniently` turns each byte that it cannot decode into one of these."""

Role = Literal["grammar", "corpus"]
"""What a file is read as. Each has its own option for the encoding."""

_SMALL_FILE_BYTES = 2**16
_COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_SIGNATURE = re.compile(rb"(?P<gzip>\x1f\x8b)|(?P<lzma>\xfd7zXZ)|(?P<bz2>BZh[1-9]1AY&SY)")


class Guard:
    """Keeps a command from replacing a file that it reads, under whatever name or link.

    If an output is declared before the work begins, the error comes as soon as that file is read.
    """

    current: Guard | None = None

    def __init__(self) -> None:
        self.inputs: set[tuple[int, int]] = set()
        self.outputs: dict[tuple[int, int], str] = {}
        self.targets: set[str] = set()

    @staticmethod
    @contextmanager
    def on() -> Iterator[None]:
        Guard.current = Guard()
        try:
            yield
        finally:
            Guard.current = None


def note_input(file: AnyPath | int) -> None:
    """Tell the guard that a file is read. `read_bytes` does so, but not from another process."""
    if Guard.current and (identity := _identity(file)):
        Guard.current.inputs.add(identity)
        if identity in Guard.current.outputs:
            raise _is_an_input(Guard.current.outputs[identity])


def note_output(path: str) -> None:
    """Tell the guard that a file will be written, and raise now any error that can be foreseen."""
    if Guard.current is None or path == STANDARD_STREAM or _is_stream(path):
        return
    target = os.path.realpath(path)
    if target in Guard.current.targets:
        raise GrambitsError("two outputs have this name", "give each its own", Place(path))
    Guard.current.targets.add(target)
    if path.endswith(os.sep) or os.path.isdir(target):  # noqa: PTH112  # Never raises.
        raise GrambitsError("cannot be written: it is a folder", "name a file", Place(path))
    if not os.access(Path(target).parent, os.F_OK):
        raise GrambitsError("cannot be written: there is no such folder", "make it", Place(path))
    if identity := _identity(path):
        if not os.access(path, os.W_OK):
            raise GrambitsError("cannot be written: it is read-only", "name another", Place(path))
        Guard.current.outputs[identity] = path


def _identity(file: AnyPath | int) -> tuple[int, int] | None:
    """Return a value that is equal for all names of a regular file, or None for anything else."""
    with suppress(OSError, ValueError):
        if stat.S_ISREG((status := os.stat(file)).st_mode):  # noqa: PTH116
            return status.st_dev, status.st_ino
    return None


def _is_stream(path: AnyPath) -> bool:
    """Return whether this is a device or a pipe, which is written to and never replaced."""
    if re.fullmatch(r"/dev/std(out|err)|/(dev|proc/self)/fd/\d+", os.fspath(path)):
        return True  # Even if it leads to a file, since the shell may be appending to that.
    with suppress(OSError, ValueError):
        return stat.S_IFMT(Path(path).stat().st_mode) not in (stat.S_IFREG, stat.S_IFDIR)
    return False


def _is_an_input(path: AnyPath) -> GrambitsError:
    cause = "the output would replace an input of this command"
    return GrambitsError(cause, "give it another name", Place(os.fspath(path)))


def path_name(path: object) -> str:
    """Return a path as a string, and refuse anything else. `open` would take a number too."""
    if not isinstance(path, str | os.PathLike):
        raise GrambitsError(f"a path cannot be of type {type(path).__name__}", "name a file")
    if "\0" in (name := os.fsdecode(path)):
        raise GrambitsError(f"{name[:40]!r} is no path", "name a file")
    return name


def require_text(text: object) -> str:
    if not isinstance(text, str):
        cause = f"the text cannot be of type {type(text).__name__}"
        raise GrambitsError(cause, "pass a string, or use the function that reads a file")
    return text


def suffix_of(path: AnyPath) -> str:
    """Return the suffix in lower case, ignoring that of a compression: `.csv` for `A.CSV.gz`."""
    name, suffix = os.path.splitext(os.fspath(path).lower())  # noqa: PTH122  # Five times faster.
    return suffix_of(name) if suffix in _COMPRESSORS else suffix


def read_bytes(path: AnyPath) -> bytes:
    """Return the content of a file, or of standard input for `-`. A compressed file is expanded."""
    place = Place(path_name(path))
    try:
        # Standard input is closed too, so that a second reader is refused and not given nothing.
        with _opened(path) as file:
            with suppress(io.UnsupportedOperation):
                note_input(file.fileno())
            content = _up_to_the_limit(file)
    except OSError as error:
        raise GrambitsError(f"cannot be read: {error.strerror}", "check the path", place) from None
    except ValueError as error:
        raise GrambitsError(f"cannot be read: {error}", "name each input once", place) from None
    if len(content) <= limits.FILE_BYTES and (signature := _SIGNATURE.match(content)):
        try:
            with import_module(str(signature.lastgroup)).open(io.BytesIO(content)) as file:
                content = _up_to_the_limit(file)
        except Exception as error:  # Each library has errors of its own.
            raise GrambitsError(f"cannot be expanded: {error}", "copy it again", place) from None
    if len(content) > limits.FILE_BYTES:
        raise GrambitsError(f"larger than {limits.FILE_BYTES >> 20} MiB", "split it", place)
    return content


def _up_to_the_limit(file: IO[bytes]) -> bytes:
    """Return the file's content, or one byte more than the limit if it is larger.

    A small read comes first, since asking for so much at once would be slow for many small files.
    """
    start = file.read(min(_SMALL_FILE_BYTES, limits.FILE_BYTES))
    if len(start) < min(_SMALL_FILE_BYTES, limits.FILE_BYTES):
        return start
    return start + file.read(limits.FILE_BYTES + 1 - len(start))


def _opened(path: AnyPath) -> IO[bytes]:
    if path != STANDARD_STREAM:
        return open(path, "rb")  # noqa: PTH123
    if sys.stdin is None:
        raise GrambitsError("standard input is closed", "name a file in place of -")
    return sys.stdin.buffer


def read_leniently(path: AnyPath, encoding: str | None = None, role: Role = "grammar") -> str:
    """Return a file's text, even if some bytes cannot be decoded.

    Such bytes do no harm in a comment. The caller must call `refuse_stray_bytes` on all other text.
    """
    content, place = read_bytes(path), Place(os.fspath(path))
    if encoding and _is_misnamed(content, encoding):
        other = "corpus" if role == "grammar" else "grammar"
        cause = f"read as {encoding}, although it is valid UTF-8"
        warn(Notice(cause, f"to name the {other}'s encoding alone, use --{other}-encoding", place))
    try:
        text = content.decode(encoding or "utf-8", "surrogateescape")
    except (LookupError, ValueError) as error:
        raise GrambitsError(str(error), f"check --{role}-encoding", place) from None
    return text.removeprefix(BYTE_ORDER_MARK)


def _is_misnamed(content: bytes, encoding: str) -> bool:
    """Return whether the content is UTF-8, and `encoding` would read it differently.

    Text in another encoding is hardly ever valid UTF-8 by chance. UTF-16 can be, but then it has
    NULs.
    """
    with suppress(LookupError, ValueError):
        text = content.decode().removeprefix(BYTE_ORDER_MARK)
        named = content.decode(encoding, "replace").removeprefix(BYTE_ORDER_MARK)
        return text != named and "\0" not in text
    return False


def refuse_stray_bytes(text: str, start: Place, role: Role = "grammar") -> None:
    """Raise if `text`, which begins at `start`, holds a byte that could not be decoded."""
    if not text.isascii() and (stray := SURROGATE.search(text)):
        raise GrambitsError(
            f"byte 0x{ord(stray[0]) & 0xFF:02x} is not valid in this encoding",
            f"save the file as UTF-8, or name its encoding with --{role}-encoding",
            Place(start.path, start.line + len(LINE_END.findall(text, 0, stray.start()))),
        )


def visible_files(folder: AnyPath) -> list[Path]:
    """Return the files in a folder and below it, in name order, without the hidden ones."""

    def refuse(error: OSError) -> None:
        raise GrambitsError(f"cannot be read: {error.strerror}", "", Place(error.filename))

    found: list[Path] = []
    visited: set[str] = set()  # A link may lead back to a folder above it.
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(found, key=lambda file: file.parts)


def write_whole(path: AnyPath, content: str | bytes) -> None:
    """Write beside the target and rename, so that a failure leaves the old file or none.

    The old file's permissions are kept. A name such as `*.gz` gets that compression.
    """
    path = path_name(path)
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    if compressor := _COMPRESSORS.get(Path(path).suffix.lower()):
        undated = {"mtime": 0} if compressor == "gzip" else {}
        data = import_module(compressor).compress(data, **undated)
    if Guard.current and _identity(path) in Guard.current.inputs:
        raise _is_an_input(path)
    try:
        if _is_stream(path):
            with Path(path).open("ab") as stream:
                stream.write(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        cause = f"cannot be written: {error.strerror}"
        remedy = "check its folder and the free space"
        raise GrambitsError(cause, remedy, Place(os.fspath(path))) from None


def _replace(target: Path, data: bytes) -> None:
    temporary = target.with_name(f".{os.urandom(8).hex()}.part")
    old = target.stat() if target.exists() else None
    try:
        temporary.touch(0o600 if old else 0o666)  # The old file may be private.
        temporary.write_bytes(data)
        if old:
            with suppress(
                OSError, AttributeError
            ):  # Not every user may do this, and Windows cannot.
                os.chown(temporary, old.st_uid, old.st_gid)
            temporary.chmod(stat.S_IMODE(old.st_mode))
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
