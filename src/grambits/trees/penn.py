"""Read trees in Penn brackets, and clean them of empty elements and function tags."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from grambits.errors import GrambitsError, Place
from grambits.files import LINE_END, AnyPath, read_leniently, refuse_stray_bytes, visible_files
from grambits.tokens import normalise
from grambits.trees.tree import ROOTS, TOP, Tree

EMPTY_ELEMENT = "-NONE-"
SUFFIXES = (".mrg", ".ptb", ".penn", ".tree", ".trees", ".parse", ".prd", ".psd")

COMMENT_MARKS = ("*x*", "#", "%", ";")
_FUNCTION_TAGS = re.compile(r"(?<=[^-=|])[-=|].*")


def read_trees(
    *paths: AnyPath,
    keep_empty: bool = False,
    keep_function_tags: bool = False,
    encoding: str | None = None,
) -> list[Tree]:
    """The trees of files and folders, in order. A root without a label becomes TOP.

    Unless they are kept, `-NONE-` leaves go with the nodes that they leave empty, and phrase
    labels are cut at the first `-`, `=` or `|`.
    """
    trees: list[Tree] = []
    for path in paths:
        before = len(trees)
        for file in tree_files(path):
            trees += parse_trees(
                read_leniently(file, encoding),
                keep_empty=keep_empty,
                keep_function_tags=keep_function_tags,
                path=os.fspath(file),
            )
        if len(trees) == before:
            raise GrambitsError(
                "there are no trees", "write them as (S (N cats) (V run))", Place(os.fspath(path))
            )
    return trees


def read_sentences(path: AnyPath, encoding: str | None) -> Iterator[tuple[tuple[str, ...], Place]]:
    """A treebank as a corpus: the words of each cleaned tree."""
    return ((tree.words(), tree.place) for tree in read_trees(path, encoding=encoding))


def tree_files(path: AnyPath) -> list[AnyPath]:
    """A folder stands for its files with a treebank's suffix or, if it has none, for all."""
    if not Path(path).is_dir():
        return [path]
    files = visible_files(path)
    return [*([file for file in files if file.suffix.lower() in SUFFIXES] or files)]


def parse_trees(
    text: str, *, keep_empty: bool = False, keep_function_tags: bool = False, path: str = ""
) -> list[Tree]:
    """The trees of a text, cleaned as by `read_trees`."""
    trees: list[Tree] = []
    # The open nodes, outermost first. Each is its label and then its children so far.
    above: list[list[Tree | str | None]] = []
    node: list[Tree | str | None] = []
    start = Place(path)
    shared: dict[str, str] = {}
    for number, line in enumerate(LINE_END.split(_unescaped(text)), 1):
        if not above and line.lstrip().startswith(COMMENT_MARKS):
            continue
        if not line.isascii():
            refuse_stray_bytes(line, Place(path, number))
            line = normalise(line, "words")
        for token in line.replace("(", " ( ").replace(")", " ) ").split():
            if token == "(":
                if not above:
                    start = Place(path, number)
                elif not node:
                    if len(above) > 1:
                        raise _still_open(start, "the bracket without a label", number)
                    node.append(TOP)
                above.append(node)
                node = []
            elif not above:
                raise _outside(token, Place(path, number))
            elif token != ")":
                is_root = token in ROOTS and not node and line.startswith(f"({token}")
                if is_root and len(above) > 1 and number > start.line:
                    raise _still_open(start, f"the {token}", number)
                node.append(shared.setdefault(token, token))
            else:
                closed, node = node, above.pop()
                tree = _cleaned(closed, keep_empty, keep_function_tags)
                if above:
                    node.append(tree)
                else:
                    trees.append(tree or Tree(str(closed[0]) if closed else TOP))
                    trees[-1].place = start
    if above:
        raise GrambitsError(
            "the tree that starts here is never closed", f"it lacks {len(above)} of ')'", start
        )
    return trees


def _cleaned(
    parts: list[Tree | str | None], keep_empty: bool, keep_function_tags: bool
) -> Tree | None:
    """The node of a label and its children, or None if it goes. A child that went is None."""
    if not parts:
        return None  # Parsers write (()) where they fail.
    label = str(parts[0])
    if len(parts) == 2 and isinstance(word := parts[1], str):
        return None if label == EMPTY_ELEMENT and not keep_empty else Tree(label, (word,))
    children = [child for child in parts[1:] if child is not None]
    if len(parts) > 1 and not children:
        return None
    return Tree(label if keep_function_tags else category(label), children)


@lru_cache(maxsize=2**12)
def category(label: str) -> str:
    """NP-SBJ-1 is an NP. A label such as -LRB- has no function tags."""
    return label if label.startswith("-") else _FUNCTION_TAGS.sub("", label)


def _unescaped(text: str) -> str:
    r"""Spell \( and \) as the Penn Treebank does, unless the backslash is a word: (SYM \)."""
    if "\\(" not in text and "\\)" not in text:
        return text
    spelled = text.replace("\\(", "-LRB-").replace("\\)", "-RRB-")
    surplus = [abs(way.count("(") - way.count(")")) for way in (spelled, text)]
    return spelled if surplus[0] <= surplus[1] else text


def _still_open(start: Place, where: str, line: int) -> GrambitsError:
    return GrambitsError(
        f"the tree that starts here is still open at {where} on line {line}",
        "close it before that",
        start,
    )


def _outside(token: str, place: Place) -> GrambitsError:
    if token == ")":
        return GrambitsError("this ')' closes nothing", "balance the tree's brackets", place)
    return GrambitsError(
        f"{token[:40]!r} stands outside any tree",
        "give trees in Penn brackets, such as (S (N cats) (V run))",
        place,
    )
