"""Read trees in Penn brackets, and clean them of empty elements and function tags."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path

from grambits.errors import GrambitsError, Place, listed
from grambits.files import LINE_END, AnyPath, read_leniently, refuse_stray_bytes, visible_files
from grambits.progress import announce
from grambits.tokens import normalise
from grambits.trees.brackets import BracketParser, split_brackets
from grambits.trees.tree import ROOTS, TOP, Tree

EMPTY_ELEMENT = "-NONE-"
SUFFIXES = (".mrg", ".ptb", ".penn", ".tree", ".trees", ".parse", ".prd", ".psd")

COMMENT_MARKS = ("*x*", "#", "%", ";")
_NEW_TREE = re.compile(rf"\((\s*\(|({'|'.join(ROOTS)})(?![^\s(]))")
"""A root at the left margin."""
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


def is_treebank(path: AnyPath) -> bool:
    """Whether a file, or any file of a folder, has the suffix of a treebank."""
    files = visible_files(path) if Path(path).is_dir() else [Path(path)]
    return any(file.suffix.lower() in SUFFIXES for file in files)


def tree_files(path: AnyPath) -> Sequence[AnyPath]:
    """A folder stands for its files with a treebank's suffix or, if it has none, for all."""
    if not Path(path).is_dir():
        return [path]
    files = visible_files(path)
    chosen = [file for file in files if file.suffix.lower() in SUFFIXES] or files
    if others := [file.name for file in sorted({*files} - {*chosen})]:
        announce(f"{path} is read as a treebank, without {listed(others)}")
    return chosen


def parse_trees(
    text: str, *, keep_empty: bool = False, keep_function_tags: bool = False, path: str = ""
) -> list[Tree]:
    """The trees of a text, cleaned as by `read_trees`."""
    return [*_PennParser(path, keep_empty, keep_function_tags).trees(text)]


class _PennParser(BracketParser[Tree | str | None]):
    """A node that cleaning removes is None."""

    def __init__(self, path: str, keep_empty: bool, keep_function_tags: bool) -> None:
        super().__init__()
        self.keep_empty, self.keep_function_tags = keep_empty, keep_function_tags
        self.start, self.line = Place(path), 0

    def trees(self, text: str) -> Iterator[Tree]:
        tokens = chain.from_iterable(self.lines(text))
        for first in tokens:
            self.start = Place(self.start.path, self.line)
            root = self.tree(chain([first], tokens))
            root = root if isinstance(root, Tree) else Tree(TOP)
            yield Tree(root.label, root.children, self.start)

    def lines(self, text: str) -> Iterator[list[str]]:
        for self.line, line in enumerate(LINE_END.split(_unescaped(text)), 1):
            if not self.unclosed and line.lstrip().startswith(COMMENT_MARKS):
                continue
            if not line.isascii():
                refuse_stray_bytes(line, Place(self.start.path, self.line))
                line = normalise(line, "words")
            if line[:1] == "(" and self.unclosed and self.unclosed[-1][0] and _NEW_TREE.match(line):
                raise self.refusal(f"this tree is still open on line {self.line}", "close it")
            yield split_brackets(line.strip())

    def leaf(self, word: str) -> str:
        return word

    def branch(self, label: str, children: list[Tree | str | None]) -> Tree | None:
        if len(children) == 1 and isinstance(word := children[0], str):
            return None if label == EMPTY_ELEMENT and not self.keep_empty else Tree(label, (word,))
        kept = [*filter(None, children)]
        if not kept and (children or not label):
            return None  # Parsers write (()) where they fail.
        if not label and self.unclosed:
            cause = f"the bracket that ends on line {self.line} has no label"
            raise self.refusal(cause, "give it one, or close the tree before it")
        return Tree((label if self.keep_function_tags else category(label)) or TOP, kept)

    def refusal(self, cause: str, remedy: str) -> GrambitsError:
        return GrambitsError(cause, remedy, self.start)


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
