"""The outline of a tree: the sequence of its opening brackets, leaves and closing brackets.

    (S (N cats) run)    is    Open("S"), Open("N"), "cats", CLOSE, "run", CLOSE

Trees are held in several forms in this package, and the outline converts between them: `walk` gives
the outline of any form, and `build` makes any form from one. Neither recurses, so a tree may have
any depth.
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
    """Yield the outline of the tree below `root`.

    `branch` is called on parents first. It returns a node's label and children, or None for a leaf.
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
    """Yield each node and leaf with its depth, which is 0 for the root."""
    depth = 0
    for piece in outline:
        if piece is CLOSE:
            depth -= 1
        else:
            yield depth, piece
            if isinstance(piece, Open):
                depth += 1


def from_depths(entries: Iterable[tuple[int, Open[Label] | Leaf]]) -> Outline[Label, Leaf]:
    """Yield the outline from which `with_depths` made these entries."""
    open_nodes = 0
    for depth, piece in entries:
        yield from [CLOSE] * (open_nodes - depth)
        yield piece
        open_nodes = depth + 1 if isinstance(piece, Open) else depth
    yield from [CLOSE] * open_nodes


class Inner(NamedTuple, Generic[Label]):
    """An inner node, which spans `leaves[start:stop]`. A child of the root has depth 1.

    The depth is needed to tell (S (A a (E))) from (S (A a) (E)).
    """

    label: Label
    start: int
    stop: int
    depth: int


def flatten(below_root: Outline[Label, Leaf]) -> tuple[list[Leaf], list[Inner[Label]]]:
    """Return the leaves of an outline, and its nodes with parents first."""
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
    """Return the outline from which `flatten` made these leaves and nodes."""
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
