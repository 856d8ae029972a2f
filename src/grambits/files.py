"""Read the user's files, and write ours whole or not at all."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

from grambits import limits
from grambits.errors import GrambitsError, Place

AnyPath = str | os.PathLike[str]
STANDARD_INPUT = "-"
LINE_END = re.compile("\r\n?|\n")
SURROGATE = re.compile("[\ud800-\udfff]")
"""`read_leniently` turns each byte that it cannot decode into one of these."""


def read_bytes(path: AnyPath) -> bytes:
    """The content of a file, or of standard input for `-`."""
    place = Place(os.fspath(path))
    try:
        # Standard input is closed too, so that a second reader is refused and not given nothing.
        with sys.stdin.buffer if path == STANDARD_INPUT else Path(path).open("rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise GrambitsError(f"cannot be read: {error.strerror}", "check the path", place) from None
    except ValueError as error:
        raise GrambitsError(f"cannot be read: {error}", "name each input once", place) from None
    if len(content) > limits.FILE_BYTES:
        raise GrambitsError(f"larger than {limits.FILE_BYTES >> 20} MiB", "split it", place)
    return content


def read_leniently(path: AnyPath, encoding: str | None = None) -> str:
    """A file's text, for a reader that calls `refuse_stray_bytes` on all but the comments."""
    try:
        text = read_bytes(path).decode(encoding or "utf-8", "surrogateescape")
    except (LookupError, UnicodeError) as error:
        raise GrambitsError(str(error), "check --encoding", Place(os.fspath(path))) from None
    return text.removeprefix("\ufeff")


def read_text(path: AnyPath, encoding: str | None = None) -> str:
    """A file's text, with its line ends as they are."""
    text = read_leniently(path, encoding)
    refuse_stray_bytes(text, Place(os.fspath(path), 1))
    return text


def refuse_stray_bytes(text: str, start: Place) -> None:
    """Raise if `text`, which begins at `start`, holds a byte that could not be decoded."""
    if not text.isascii() and (stray := SURROGATE.search(text)):
        raise GrambitsError(
            f"byte 0x{ord(stray[0]) & 0xFF:02x} is not valid in this encoding",
            "save the file as UTF-8, or name its encoding with --encoding",
            Place(start.path, start.line + text.count("\n", 0, stray.start())),
        )


def visible_files(folder: AnyPath) -> list[Path]:
    """The files in a folder and below it, in name order, without the hidden ones."""

    def refuse(error: OSError) -> None:
        raise GrambitsError(f"cannot be read: {error.strerror}", "", Place(error.filename))

    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(found)


def write_whole(path: AnyPath, content: str | bytes) -> None:
    """Write beside the target and rename, so that a failure leaves the old file or none."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)  # A device or a pipe must not be replaced.
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{os.urandom(8).hex()}.part")
        try:
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise GrambitsError(
            f"cannot be written: {error.strerror}",
            "check the folder and the free space",
            Place(os.fspath(path)),
        ) from None
