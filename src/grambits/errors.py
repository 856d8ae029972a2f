"""What grambits tells the user about their input: one error type, and warnings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import UnionType
from typing import Literal, NamedTuple


class Place(NamedTuple):
    """A file and, where it is known, a line counted from 1."""

    path: str = ""
    line: int = 0

    def __str__(self) -> str:
        if not self.line:
            return self.path
        return f"{self.path}:{self.line}" if self.path else f"line {self.line}"


NOWHERE = Place()

NoticeKind = Literal[
    "note", "reading", "undefined", "duplicate", "start",
    "unreachable", "unproductive", "cycle", "probability", "ambiguous", "token", "empty",
]  # fmt: skip
"""What a notice is about. `reading` is how a file was understood, and `note` anything else."""


class Notice(NamedTuple):
    """Something wrong or odd: why, what to do about it, and where it is.

    Programs tell notices apart by `kind`. The words are for people, and may change.
    """

    cause: str
    remedy: str = ""
    place: Place = NOWHERE
    kind: NoticeKind = "note"

    def __str__(self) -> str:
        text = f"{self.cause}; {self.remedy}" if self.remedy else self.cause
        return f"{self.place}: {text}" if str(self.place) else text


class GrambitsError(Exception):
    """Bad input, or input past a limit. No other error should leave the package."""

    def __init__(self, cause: str, remedy: str = "", place: Place = NOWHERE) -> None:
        super().__init__(cause, remedy, place)
        self.cause, self.remedy, self.place = cause, remedy, place

    def __str__(self) -> str:
        return str(Notice(self.cause, self.remedy, self.place))

    def __reduce__(self) -> tuple[object, ...]:
        """Come back from a worker process whole, whatever arguments a subclass takes."""
        return type(self).__new__, (type(self), *self.args), vars(self)


@contextmanager
def at(place: Place) -> Iterator[None]:
    """Add this file and line to any error that is raised inside and lacks them."""
    try:
        yield
    except GrambitsError as error:
        if error.place.path in ("", place.path):
            error.place = Place(place.path, error.place.line or place.line)
            error.args = (error.cause, error.remedy, error.place)
        raise


def require_type(name: str, value: object, kind: type | UnionType, wanted: str) -> None:
    """Raise an error unless `value`, the argument called `name`, is an instance of `kind`.

    `wanted` describes that kind for the message, as in "a whole number".
    """
    if not isinstance(value, kind):
        raise GrambitsError(f"{name} cannot be of type {type(value).__name__}", f"pass {wanted}")


def listed(names: Iterable[str], most: int = 5) -> str:
    """Return the first few distinct names, quoted for a message."""
    distinct = [*dict.fromkeys(names)]
    text = ", ".join(map(repr, distinct[:most]))
    return f"{text} and {len(distinct) - most:,} more" if len(distinct) > most else text


def missing_extra(extra: str, error: ImportError) -> GrambitsError:
    """Return the error that tells the user which optional extra to install."""
    return GrambitsError(
        f"this needs {error.name}, which comes with the extra `{extra}`",
        f"run `pip install '.[{extra}]'` in the grambits folder",
    )
