"""Syntax trees, of any depth."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar, cast

from grambits.errors import NOWHERE, Place
from grambits.grammar.trees.brackets import bracketed
from grambits.grammar.trees.outline import Outline, build, walk

T = TypeVar("T")

TOP = "TOP"
"""The label of a root that had none, or that was added above unlike roots."""

PARTIAL = "TOP-PARTIAL"
"""The root above a row of phrases, where a sentence has no parse."""

ROOTS = (TOP, "ROOT", PARTIAL)
"""Labels that only wrap a tree."""

_ESCAPES = str.maketrans({"(": "-LRB-", ")": "-RRB-"})


class Tree:
    """A label above trees and words. Treat it as immutable. A root knows where it was read."""

    __slots__ = ("children", "label", "place")

    def __init__(
        self, label: str, children: Sequence[Tree | str] = (), place: Place = NOWHERE
    ) -> None:
        self.label, self.children, self.place = label, tuple(children), place

    @staticmethod
    def of(outline: Outline[str, Tree | str], place: Place = NOWHERE) -> Tree:
        root = build(outline, Tree)
        root.place = place
        return root

    def outline(self) -> Outline[str, str]:
        return cast("Outline[str, str]", walk(self, _branch))

    @property
    def is_tag(self) -> bool:
        """Whether this is a part of speech: a node above one word."""
        return len(self.children) == 1 and isinstance(self.children[0], str)

    def walk(self) -> Iterator[Tree | str]:
        """Every node and word, parents first and left to right."""
        waiting: list[Tree | str] = [self]
        while waiting:
            yield (item := waiting.pop())
            if not isinstance(item, str):
                waiting += item.children[::-1]

    def nodes(self) -> list[Tree]:
        """Every node, parents first and left to right."""
        return [item for item in self.walk() if not isinstance(item, str)]

    def words(self) -> tuple[str, ...]:
        return tuple([item for item in self.walk() if isinstance(item, str)])

    def tags(self) -> tuple[str | None, ...]:
        """For each word its part of speech, or None where the word has siblings."""
        tags: list[str | None] = []
        above = None
        for item in self.walk():
            if isinstance(item, str):
                tags.append(above)
            above = item.label if isinstance(item, Tree) and item.is_tag else None
        return tuple(tags)

    def fold(self, combine: Callable[[Tree, list[T | str]], T]) -> T:
        """Call `combine(node, values of its children)` from the leaves up. A word is its value."""
        values: list[T] = []
        for node in reversed(self.nodes()):
            below = [child if isinstance(child, str) else values.pop() for child in node.children]
            values.append(combine(node, below))
        return values[0]

    def with_words(self, words: Sequence[str]) -> Tree:
        """The same tree above other words."""
        rest = iter(words)
        outline = [next(rest) if isinstance(piece, str) else piece for piece in self.outline()]
        return Tree.of(outline, self.place)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and [*self.outline()] == [*other.outline()]

    def __hash__(self) -> int:
        return hash(tuple(self.outline()))

    def __reduce__(self) -> tuple[Callable[..., Tree], tuple[object, ...]]:
        return Tree.of, ([*self.outline()], self.place)

    def __str__(self) -> str:
        """Penn brackets on one line."""
        return bracketed(self.outline(), escape, word_text)

    def __repr__(self) -> str:
        return f"<Tree {self}>"


def _branch(item: Tree | str) -> tuple[str, Sequence[Tree | str]] | None:
    return None if isinstance(item, str) else (item.label, item.children)


def word_text(word: str) -> str:
    """A space keeps a final backslash from escaping the bracket after it."""
    return f"{escape(word)} " if word.endswith("\\") else escape(word)


def escape(text: str) -> str:
    """A word or label as Penn brackets spell it: one piece, without round brackets."""
    return text if text.isalnum() else "_".join(text.translate(_ESCAPES).split()) or "_"


def under(label: str, tree: Tree) -> Tree:
    """`tree` wrapped in `label`, which replaces a root that only wraps."""
    return Tree(label, tree.children if tree.label in ROOTS else (tree,), tree.place)


def with_one_root(trees: Sequence[Tree]) -> Sequence[Tree]:
    """A grammar has one start symbol, so trees whose roots differ all go under TOP."""
    if len({tree.label for tree in trees}) < 2:
        return trees
    return [under(TOP, tree) for tree in trees]
