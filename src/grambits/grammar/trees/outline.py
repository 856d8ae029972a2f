"""The outline of a tree: its opening brackets, leaves and closing brackets, in a row.

    (S (N cats) run)    is    Open("S"), Open("N"), "cats", CLOSE, "run", CLOSE

Whatever holds a tree gives its outline with `walk`, and is made from one with `build`. Neither
recurses, so a tree may have any depth.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, Final, Generic, NamedTuple, TypeVar

Label = TypeVar("Label")
Leaf = TypeVar("Leaf")
Item = TypeVar("Item")


@dataclass(slots=True, unsafe_hash=True)
class Open(Generic[Label]):
    label: Label


class Close(Enum):
    CLOSE = ")"


CLOSE: Final = Close.CLOSE

Outline = Iterable[Open[Label] | Leaf | Close]


def walk(
    root: Item, branch: Callable[[Item], tuple[Label | None, Sequence[Item]] | None]
) -> Iterator[Open[Label] | Item | Close]:
    """`branch` gives a node's label and children, or None for a leaf. It sees parents first.

    A node whose label is None is left out, and its children take its place.
    """
    waiting: list[Item | Close] = [root]
    while waiting:
        node = waiting.pop()
        if node is CLOSE or (parts := branch(node)) is None:
            yield node
            continue
        label, children = parts
        if label is not None:
            yield Open(label)
            waiting.append(CLOSE)
        waiting += children[::-1]


def build(outline: Outline[Label, Leaf], branch: Callable[[Label, list[Any]], Item]) -> Item:
    """Call `branch(label, children)` from the leaves up, and return what it makes of the root."""
    above: list[tuple[Label, list[Item | Leaf]]] = []
    children: list[Item | Leaf] = []
    for piece in outline:
        if piece is CLOSE:
            label, siblings = above.pop()
            siblings.append(node := branch(label, children))
            children = siblings
        elif isinstance(piece, Open):
            above.append((piece.label, children))
            children = []
        else:
            children.append(piece)
    return node


def with_depths(outline: Outline[Label, Leaf]) -> Iterator[tuple[int, Open[Label] | Leaf]]:
    """Each node and leaf with its depth, which is 0 for the root."""
    depth = 0
    for piece in outline:
        if piece is CLOSE:
            depth -= 1
        else:
            yield depth, piece
            if isinstance(piece, Open):
                depth += 1


def from_depths(entries: Iterable[tuple[int, Open[Label] | Leaf]]) -> Outline[Label, Leaf]:
    """The reverse of `with_depths`."""
    open_nodes = 0
    for depth, piece in entries:
        yield from [CLOSE] * (open_nodes - depth)
        yield piece
        open_nodes = depth + 1 if isinstance(piece, Open) else depth
    yield from [CLOSE] * open_nodes


class Inner(NamedTuple, Generic[Label]):
    """A node above `leaves[start:stop]`. A child of the root has depth 1.

    Only the depth tells (S (A a (E))) from (S (A a) (E)).
    """

    label: Label
    start: int
    stop: int
    depth: int


def flatten(below_root: Outline[Label, Leaf]) -> tuple[list[Leaf], list[Inner[Label]]]:
    """The leaves, and the nodes above them with parents first."""
    leaves: list[Leaf] = []
    inner: list[Inner[Label]] = []
    unclosed: list[int] = []
    for piece in below_root:
        if piece is CLOSE:
            index = unclosed.pop()
            label, start, _, depth = inner[index]
            inner[index] = Inner(label, start, len(leaves), depth)
        elif isinstance(piece, Open):
            unclosed.append(len(inner))
            inner.append(Inner(piece.label, len(leaves), len(leaves), len(unclosed)))
        else:
            leaves.append(piece)
    return leaves, inner


def unflatten(leaves: Sequence[Leaf], inner: Iterable[Inner[Label]]) -> Outline[Label, Leaf]:
    """The reverse of `flatten`."""
    outline: list[Open[Label] | Leaf | Close] = []
    stops: list[int] = []
    done = 0
    for label, start, stop, depth in inner:
        while len(stops) >= depth:
            outline += *leaves[done : stops[-1]], CLOSE
            done = stops.pop()
        outline += *leaves[done:start], Open(label)
        stops.append(stop)
        done = start
    for stop in reversed(stops):
        outline += *leaves[done:stop], CLOSE
        done = stop
    return [*outline, *leaves[done:]]
