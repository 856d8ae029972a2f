"""Hold the text of a grammar file, its path, and the options that it is read with."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, cast

from grambits.base.files import read_leniently
from grambits.base.tokens import Unit
from grambits.errors import Notice, Place


class GrammarFile(NamedTuple):
    """The text of a grammar, with LF line ends.

    A byte that could not be decoded stays in `text` as a surrogate. It does no harm in a comment,
    and readers refuse it elsewhere with `refuse_stray_bytes`. `unit` and `format` are what the user
    asked for, if anything.
    """

    text: str
    path: str = ""
    encoding: str | None = None
    unit: Unit | None = None
    format: str | None = None

    @staticmethod
    def of(text: str, path: str = "", encoding: str | None = None) -> GrammarFile:
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        return GrammarFile(text, path, encoding)

    @staticmethod
    def read(path: str, encoding: str | None = None) -> GrammarFile:
        return GrammarFile.of(read_leniently(path, encoding), path, encoding)

    def place(self, line: int | None) -> Place:
        return Place(self.path, line or 0)

    def place_at(self, position: int) -> Place:
        return self.place(self.text.count("\n", 0, position) + 1)

    def place_of(self, match: re.Match[str]) -> Place:
        return self.place_at(match.start())

    def beside(self, name: str) -> GrammarFile | None:
        """Return the file of this name in the same folder, or None if there is none."""
        path = Path(self.path).parent / name
        exists = os.path.isfile(path)  # noqa: PTH113  # Path.is_file raises for a long name.
        return GrammarFile.read(str(path), self.encoding) if self.path and exists else None


class Guesses:
    """Collects the warnings that a reader gives where a file could be read in two ways."""

    def __init__(self, file: GrammarFile) -> None:
        self.file = file
        self.by_remedy: dict[str, Notice] = {}

    def add(self, cause: str, remedy: str, position: int) -> None:
        """Add a warning at an offset in the text, unless there is one with this remedy already."""
        if remedy not in self.by_remedy:
            self.by_remedy[remedy] = Notice(cause, remedy, self.file.place_at(position), "reading")

    def __iter__(self) -> Iterator[Notice]:
        return iter(self.by_remedy.values())


def has_marks(text: str) -> bool:
    """Return whether a word has a combining mark or a joiner, as most do in Hindi or Thai."""
    others = () if text.isascii() else set(re.findall(r"[^\x00-\x7f](?<=\w\W)", text))
    return any(unicodedata.category(other) in ("Mn", "Mc", "Me", "Cf") for other in others)


def compiled(pattern: str, *, marks: bool) -> re.Pattern[str]:
    r"""Compile a multi-line pattern. With `marks`, `\w` also matches combining marks.

    That needs the `regex` package, which is slower to import than `re`.
    """
    if not marks:
        return re.compile(pattern, re.M)
    import regex

    return cast(re.Pattern[str], regex.compile(pattern, regex.M))


def split_start(path: str) -> tuple[str, str | None]:
    """Split `json.g4:value` into a path and a start symbol, unless a file has that very name."""
    file, _, start = path.rpartition(":")
    is_file = file == "-" or os.path.exists(file)  # noqa: PTH110  # Path raises for a long name.
    return (file, start) if start and is_file and not os.path.lexists(path) else (path, None)
