"""Find a benchmark's files from patterns such as `runs/{subject}/{tool}-{run}.lark`."""

from __future__ import annotations

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from grambits.base.files import AnyPath, path_name
from grambits.errors import GrambitsError, Place

_PIECES = re.compile(r"(\{\w*\}|\*)")
_START = re.compile(r"(.+)(:[\w<>{}-]+)", re.DOTALL)
_NAME = f"[^{re.escape(os.sep)}]"


class PathPattern:
    """A path in which each of `fields`, in braces, stands for a name, and `*` for any text.

    Neither reaches across folders. A start symbol may follow as `:rule`, as after any grammar's
    path.
    """

    def __init__(self, pattern: AnyPath, *fields: str) -> None:
        self.text = path_name(pattern)
        self.fields = {piece[1:-1] for piece in _PIECES.findall(self.text) if piece != "*"}
        if unknown := sorted(self.fields - set(fields)):
            known = ", ".join(f"{{{field}}}" for field in fields)
            raise GrambitsError(
                f"{{{unknown[0]}}} is not a field of this pattern", f"use {known}", self.place
            )

    @property
    def place(self) -> Place:
        return Place(self.text)

    def filled(self, names: dict[str, str]) -> str:
        return _filled(self.text, names)

    def matches(self, **known: str) -> list[tuple[str, dict[str, str]]]:
        """Return each path that fits, with the names that the fields have in it."""
        found = list(_matches(self.text, known))
        if not found and (split := _START.fullmatch(self.text)):
            file, start = split.groups()
            found = [(path + _filled(start, names), names) for path, names in _matches(file, known)]
        return found

    def path_for(self, subject: str) -> str:
        """Return the one file or folder of a subject."""
        if "*" not in self.text:
            return self.filled({"subject": subject})
        paths = [path for path, _ in self.matches(subject=subject)]
        if len(paths) != 1:
            cause = f"{len(paths)} files fit" if paths else "no file fits"
            place = Place(self.filled({"subject": subject}))
            raise GrambitsError(f"{cause} this pattern", "each subject needs just one", place)
        return paths[0]


def _filled(text: str, names: dict[str, str]) -> str:
    return _PIECES.sub(lambda piece: names.get(piece[0][1:-1], piece[0]), text)


def _matches(text: str, known: dict[str, str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each path that fits, with its fields. A glob finds it, and a regex takes it apart."""
    wildcard, regex = "", ""
    for piece in _PIECES.split(re.sub(f"{re.escape(os.sep)}+", os.sep, text).rstrip(os.sep)):
        field = piece[1:-1]
        is_literal = not _PIECES.fullmatch(piece)
        if is_literal or field in known:
            literal = piece if is_literal else known[field]
            wildcard += glob.escape(literal)
            regex += re.escape(literal)
            continue
        wildcard += "*"
        if piece == "*":
            regex += f"{_NAME}*"
        elif f"(?P<{field}>" in regex:  # A repeated field must have the same name again.
            regex += f"(?P={field})"
        elif field == "run" and "}{run}" in text:  # Only its digits can tell where it begins.
            regex += r"(?<!\d)(?P<run>\d+)"
        else:
            regex += f"(?P<{field}>{_NAME}+)"
    for path in sorted(glob.glob(wildcard)):  # noqa: PTH207 (the spelling must stay as given)
        if match := re.fullmatch(regex, path):
            yield path, known | match.groupdict()


class RunFile(NamedTuple):
    """Where the grammar of one run should be. A pattern without `{run}` gives the run None."""

    subject: str
    tool: str
    run: str | None
    path: str
    exists: bool


def find_runs(
    patterns: Sequence[PathPattern], inputs: Iterable[PathPattern], only: Sequence[str]
) -> dict[str, list[RunFile]]:
    """Return for each subject the file of every expected run, whether it exists or not.

    The subjects are those that have a grammar or have all of `inputs`, unless `only` names them. A
    tool is expected to have as many runs on each subject as it has on any.
    """
    runs: defaultdict[tuple[str, str], dict[str | None, str]] = defaultdict(dict)
    pattern_of: dict[str, PathPattern] = {}
    for pattern in patterns:
        if not (found := pattern.matches()):
            raise GrambitsError("no file fits this pattern", "check the path", pattern.place)
        for path, names in found:
            tool, run = names.get("tool", pattern.text), names.get("run")
            pattern_of[tool] = pattern
            if (other := runs[names.get("subject", ""), tool].setdefault(run, path)) != path:
                cause = f"this and {other} are the same run"
                raise GrambitsError(cause, "tell them apart with {tool} or {run}", Place(path))
    subjects = {subject for subject, _ in runs} | _complete_subjects(inputs)
    if unknown := sorted(set(only) - subjects):
        raise GrambitsError(f"there is no subject {unknown[0]}", "check --subject")

    expected: dict[str, list[RunFile]] = {
        name: [] for name in sorted(only or subjects, key=natural_order)
    }
    for tool in sorted(pattern_of, key=natural_order):
        fullest = max((paths for (_, name), paths in runs.items() if name == tool), key=len)
        for subject, files in expected.items():
            present = runs.get((subject, tool), {})
            absent = [run for run in fullest if run not in present][: len(fullest) - len(present)]
            for run in sorted([*present, *absent], key=natural_order):
                names = {"subject": subject, "tool": tool, "run": run or ""}
                path = present.get(run) or pattern_of[tool].filled(names)
                files.append(RunFile(subject, tool, run, path, run in present))
    return expected


def _complete_subjects(inputs: Iterable[PathPattern]) -> set[str]:
    """Return the subjects that every input has, so that one counts even if all tools failed."""
    names = [
        {found["subject"] for _, found in pattern.matches()}
        for pattern in inputs
        if "subject" in pattern.fields
    ]
    return set.intersection(*names) if names else set()


def natural_order(name: str | None) -> tuple[list[str], str]:
    """Return a sort key under which run 2 comes before run 10."""
    parts = re.split(r"(\d+)", name or "")
    return [part.zfill(20) if part.isdigit() else part for part in parts], name or ""
