"""Put counts and lists into English sentences."""

from __future__ import annotations

from collections.abc import Sequence

MOST_NAMES = 4


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def enumerated(names: Sequence[str], last: str = "and", most: int = MOST_NAMES) -> str:
    """Return `a, b and c`, or `a, b and 5 others` if there are more than `most` names."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
