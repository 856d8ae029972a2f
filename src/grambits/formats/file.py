"""The text of a grammar, and where it came from."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import NamedTuple

from grambits.errors import Place
from grambits.files import read_leniently


class GrammarFile(NamedTuple):
    """`text` has LF line ends, and may hold stray bytes: see `files.refuse_stray_bytes`."""

    text: str
    path: str = ""
    encoding: str | None = None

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
        """The file of this name in the same folder, if there is one."""
        path = Path(self.path).parent / name
        exists = os.path.isfile(path)  # noqa: PTH113  # Path.is_file raises for a long name.
        return GrammarFile.read(str(path), self.encoding) if self.path and exists else None


def split_start(path: str) -> tuple[str, str | None]:
    """The file and the start symbol of `json.g4:value`, unless a file has that very name."""
    file, _, start = path.rpartition(":")
    is_file = file == "-" or os.path.exists(file)  # noqa: PTH110  # Path raises for a long name.
    return (file, start) if start and is_file and not os.path.lexists(path) else (path, None)
