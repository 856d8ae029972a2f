"""Read and write trees in round brackets: (S (N cats) (V run))."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from grambits.errors import GrambitsError
from grambits.grammar.trees.outline import CLOSE, Label, Leaf, Open, Outline

Built = TypeVar("Built")

split_brackets = re.compile(r"\)|\([^()]*+\)|\(\s*[^\s()]*|[^\s()]+").findall
"""Splits text into tokens like `(N cats)`, `(S`, `)` and `cats`. The first kind is one token since
most nodes are like that and recur, so that each need be built only once."""


def _balanced(depth: int) -> str:
    """Return a pattern that matches a bracket with at most `depth` levels."""
    inside = f"|{_balanced(depth - 1)}" if depth > 1 else ""
    return rf"\((?:[^()]++{inside})*+\)"


shallow_tree = re.compile(_balanced(16)).match
"""Matches a whole tree, unless it is very deep."""
_split_children = re.compile(rf"{_balanced(15)}|[^\s()]+").findall


class BracketParser(ABC, Generic[Built]):
    """Parses brackets. A subclass says what to build from words and nodes. No label is ""."""

    def __init__(self) -> None:
        self.unclosed: list[tuple[str, list[Built]]] = []
        self._known: dict[str, Built] = {}

    @abstractmethod
    def leaf(self, word: str) -> Built: ...

    @abstractmethod
    def branch(self, label: str, children: list[Built]) -> Built: ...

    @abstractmethod
    def refusal(self, cause: str, remedy: str) -> GrambitsError:
        """Return an error that points to the line on which the current tree starts."""

    def innermost(self, label: str = "", *words: str) -> Built:
        """Build a node with no brackets inside. It is then shared wherever its text recurs."""
        return self.branch(label, [*map(self.leaf, words)])

    def shared(self, text: str) -> Built:
        """Parse a match of `shallow_tree`. This is quicker than `tree` if most subtrees recur."""
        known = self._known
        if text in known:
            return known[text]
        if text.find("(", 1) < 0:
            node = self.innermost(*text[1:-1].split())
        else:
            parts = _split_children(text, 1)
            label = "" if parts[0][0] == "(" else parts.pop(0)
            children = [self.shared(part) if part[0] == "(" else self.leaf(part) for part in parts]
            node = self.branch(label, children)
        known[text] = node
        return node

    def tree(self, tokens: Iterator[str]) -> Built:
        """Parse the next tree, and consume no token after it."""
        unclosed, known = self.unclosed, self._known
        children: list[Built] = []
        for token in tokens:
            if token in known:
                children.append(known[token])
            elif token[0] == "(":
                if token[-1] == ")":
                    known[token] = self.innermost(*token[1:-1].split())
                    children.append(known[token])
                else:
                    unclosed.append((token[1:].lstrip(), children))
                    children = []
            elif not unclosed:
                if token == ")":
                    raise self.refusal("this ')' closes nothing", "balance the brackets")
                remedy = "write trees in brackets, such as (S (N cats) (V run))"
                raise self.refusal(f"{token[:40]!r} stands outside any tree", remedy)
            elif token == ")":
                label, siblings = unclosed.pop()
                siblings.append(self.branch(label, children))
                children = siblings
            elif children or unclosed[-1][0]:
                children.append(self.leaf(token))
            else:  # The label stands on the line after its bracket.
                unclosed[-1] = token, unclosed[-1][1]
            if not unclosed:
                return children[0]
        raise self.refusal("this tree is never closed", f"it lacks {len(unclosed)} of ')'")


def bracketed(
    outline: Outline[Label, Leaf], label: Callable[[Label], str], leaf: Callable[[Leaf], str]
) -> str:
    """Return a tree as one line of brackets. `label` and `leaf` give the text of its parts."""
    parts = []
    for piece in outline:
        if piece is CLOSE:
            parts.append(")")
        elif isinstance(piece, Open):
            parts.append(f" ({label(piece.label)}")
        else:
            parts.append(f" {leaf(piece)}")
    return "".join(parts)[1:]
