"""Convert the trees that callers may have: NLTK's trees, and the answers of our parser."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from grambits.grammar.trees.brackets import bracketed
from grambits.grammar.trees.outline import walk
from grambits.grammar.trees.penn import Cleaning, penn_parser
from grambits.grammar.trees.tree import Tree, escape, word_text


def with_our_trees(items: Iterable[Any], cleaning: Cleaning) -> list[Any]:
    """Return the items with each kind of tree as a `Tree`. NLTK's are cleaned like their text."""
    found = [item.tree if isinstance(getattr(item, "tree", None), Tree) else item for item in items]
    if lines := {index: _text(item) for index, item in enumerate(found) if is_nltk_tree(item)}:
        # The nth item goes on line n, so that an error can say which tree it is about.
        text = "\n".join(lines.get(index, "") for index in range(max(lines) + 1))
        for index, tree in zip(lines, penn_parser(text, "", cleaning).trees(), strict=True):
            found[index] = tree
    return found


def is_nltk_tree(item: object) -> bool:
    return isinstance(item, list) and hasattr(item, "label")


def _text(tree: Any) -> str:
    return bracketed(walk(tree, _branch), lambda label: escape(label) if label else "", _word)


def _branch(node: Any) -> tuple[str, Sequence[Any]] | None:
    if is_nltk_tree(node):
        return str(node.label()), node
    if isinstance(node, tuple) and len(node) == 2:  # A chunker's leaves are words with their tags.
        return str(node[1]), node[:1]
    return None


def _word(leaf: object) -> str:
    return word_text(str(leaf))
