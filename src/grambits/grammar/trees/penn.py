"""Read trees in Penn brackets, and clean them of empty elements and function tags."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from grambits.base.files import refuse_stray_bytes
from grambits.base.progress import warn
from grambits.base.tokens import normalise
from grambits.errors import GrambitsError, Notice, Place
from grambits.grammar.trees.brackets import BracketParser, split_brackets
from grambits.grammar.trees.labels import (
    EMPTY_ELEMENT,
    TRACE,
    category,
    names_a_phrase,
    without_indices,
)
from grambits.grammar.trees.spellings import COMMENT_MARKS, respelled
from grambits.grammar.trees.tree import ROOTS, TOP, Tree

Cleaned = Tree | str | None
"""A node or a word, or None for one that cleaning removes."""

_OTHER_ROOTS = ("VROOT", "S1")  # Of the German treebanks, and of Charniak's parser.
_NEW_TREE = re.compile(rf"\((\s*\(|({'|'.join(ROOTS)})(?![^\s(]))")
_NUMBERED_WORD = re.compile(r"(\d{1,9})=(.+)")


class Cleaning(NamedTuple):
    """`as_written` overrides the others: then nothing is dropped, cut or renamed."""

    keep_empty: bool = False
    keep_function_tags: bool = False
    drop_indices: bool = False
    as_written: bool = False


CLEANING_OPTIONS = ("keep_empty", "keep_function_tags", "drop_indices")

BLANK_LINE = "blank line"
"""The label of the childless tree that a blank line at the end of a file is, read as written."""


def penn_parser(text: str, path: str, cleaning: Cleaning) -> PennParser:
    return (_AsWritten if cleaning.as_written else PennParser)(text, path, cleaning)


class PennParser(BracketParser[Cleaned]):
    """A parser's mark for no parse, such as (()), is a tree without children."""

    def __init__(self, text: str, path: str, cleaning: Cleaning) -> None:
        super().__init__()
        self.text, self.cleaning = respelled(text), cleaning
        self.start, self.line = Place(path), 0
        self.tags_have_functions = "-NK " in self.text and "-HD " in self.text  # TIGER and NEGRA.
        self.has_numbered_words = " 0=" in self.text
        # Most treebanks have neither, and are then read without looking for them.
        self.has_childless_nodes = self.has_untagged_words = False
        self.phrases: set[str] = set()
        """The labels with function tags that stand right above several words."""
        self.tags: set[str] = set()
        self.childless: dict[str, Place] = {}

    def trees(self) -> list[Tree]:
        trees = [*self._trees()]
        if self.phrases & self.tags:  # A label was cut above two words, and kept above one.
            self._known.clear()
            trees = [*self._trees()]
        for tag in sorted(self.tags & self.childless.keys()):
            cause = f"the tag {tag} has no word here, and is read as a node above nothing"
            warn(Notice(cause, "", self.childless[tag]))
        return trees

    def _trees(self) -> Iterator[Tree]:
        tokens = chain.from_iterable(self._lines())
        for first in tokens:
            self.start = Place(self.start.path, self.line)
            if root := self.root(self.tree(chain([first], tokens))):
                yield Tree(root.label, root.children, self.start)

    def _lines(self) -> Iterator[list[str]]:
        for number, line in enumerate(self.text.split("\n"), 1):
            self.line = number
            if not self.unclosed:
                line = line.strip().lstrip("\ufeff")  # Files that were joined keep their marks.
                if line.startswith(COMMENT_MARKS):
                    continue
                if line == "SENTENCE_SKIPPED_OR_UNPARSABLE":  # From CoreNLP.
                    line = "(())"
            elif line[:1] == "(" and self.unclosed[-1][0] and _NEW_TREE.match(line):
                raise self.refusal(f"this tree is still open on line {self.line}", "close it")
            if not line.isascii():
                refuse_stray_bytes(line, Place(self.start.path, self.line), "corpus")
                line = normalise(line, "words")
            yield split_brackets(line.strip())

    def root(self, tree: Cleaned) -> Tree | None:
        if not isinstance(tree, Tree):
            remedy = "remove it, or use --keep-empty"
            raise self.refusal("this tree has only empty elements", remedy)
        if self.has_childless_nodes:
            if all(node.label in ("", *ROOTS) for node in tree.nodes()) and not tree.words():
                return Tree(TOP)
            self._check_childless_nodes(tree)
        first = tree.children[0]
        if isinstance(first, Tree) and len(tree.children) == 1:
            if tree.label == "" and first.label in (*ROOTS, *_OTHER_ROOTS):
                tree = first
            if tree.label == "S1":
                tree = Tree(TOP, tree.children)
        if tree.label in ("", "VROOT"):
            tree = Tree(TOP, tree.children)
        return self._without_numbers(tree) if self.has_numbered_words else tree

    def _check_childless_nodes(self, tree: Tree) -> None:
        """(E) may be a node above no words, but in (VB (makan)) a word has brackets of its own."""
        remedy = "write each word after its tag: (V run)"
        for node in tree.nodes():
            for child in node.children:
                if isinstance(child, str) or child.children:
                    continue
                if not child.label:
                    raise self.refusal("this tree has an empty pair of brackets", "remove it")
                is_below_a_tag = len(node.children) == 1 and node.label.isupper()
                if is_below_a_tag and not child.label[0].isupper():
                    raise self.refusal(f"in {node} the word has brackets of its own", remedy)
                self.childless.setdefault(child.label, self.start)
        if not tree.words():
            raise self.refusal("this tree has no words", remedy)

    def _without_numbers(self, tree: Tree) -> Tree:
        """disco-dop can write each word after its position: (V 1=run)."""
        found = [match for match in map(_NUMBERED_WORD.fullmatch, tree.words()) if match]
        positions = [int(match[1]) for match in found]
        if sorted(positions) != [*range(len(tree.words()))]:
            return tree
        if positions != sorted(positions):
            remedy = "a context-free grammar cannot derive it, so make it continuous"
            raise self.refusal("this tree is discontinuous", remedy)
        return tree.with_words([match[2] for match in found])

    def innermost(self, label: str = "", *words: str) -> Cleaned:
        if len(words) == 1 and self.is_plain(label, words[0]):
            self.tags.add(label)
            return Tree(label, words)
        self.has_untagged_words |= len(words) > 1
        return self.branch(label, [*words])

    def is_plain(self, label: str, word: str) -> bool:
        """Whether there is surely nothing to clean, as in most nodes. It only saves time."""
        return label.isalpha() and word.isalpha() and not names_a_phrase(label)

    def leaf(self, word: str) -> str:
        self.has_untagged_words = True
        return word

    def branch(self, label: str, children: list[Cleaned]) -> Cleaned:
        if len(children) == 1 and isinstance(children[0], str):
            return self.above_word(label, children[0])
        if self.has_untagged_words and str in map(type, children):
            children = [self._untagged(label, child) for child in children]
            if self.phrase_label(label) != label:
                self.phrases.add(label)
        kept = [*filter(None, children)]
        if children and not kept:
            return None
        if not kept:
            self.has_childless_nodes = True
        elif not label and self.unclosed:
            cause = f"the bracket that ends on line {self.line} has no label"
            raise self.refusal(cause, "give it one, or close the tree before it")
        return Tree(label if label.isalpha() else self.phrase_label(label), kept)

    def above_word(self, label: str, word: str) -> Tree | None:
        if self.is_empty(label, word):
            if not self.cleaning.keep_empty:
                return None
            word = without_indices(word) if self.cleaning.drop_indices else word
        if names_a_phrase(label) or label in self.phrases or self.tags_have_functions:
            return Tree(self.phrase_label(label), (word,))
        self.tags.add(label)
        return Tree(label, (word,))

    def is_empty(self, label: str, word: str) -> bool:
        if label == EMPTY_ELEMENT:
            return True
        if word == "0":
            return label.startswith(("WH", "SBAR")) and names_a_phrase(label)
        return names_a_phrase(label) if word == "*" else word[0] == "*" and _is_trace(word)

    def _untagged(self, label: str, child: Cleaned) -> Cleaned:
        if isinstance(child, str) and (_is_trace(child) or (child, label) == ("0", "SBAR")):
            if not self.cleaning.keep_empty:
                return None
            return without_indices(child) if self.cleaning.drop_indices else child
        return child

    def phrase_label(self, label: str) -> str:
        if not self.cleaning.keep_function_tags:
            return category(label)
        return without_indices(label) if self.cleaning.drop_indices else label

    def refusal(self, cause: str, remedy: str) -> GrambitsError:
        return GrambitsError(cause, remedy, self.start)


class _AsWritten(PennParser):
    """Reads as EVALB does, for which a blank line is a sentence without a parse."""

    def trees(self) -> list[Tree]:
        trees, lines = super().trees(), self.text.removesuffix("\n").split("\n")
        blank = range(self.text.rstrip().count("\n") + 2, len(lines) + 1) if trees else ()
        return [*trees, *(Tree(BLANK_LINE, (), Place(self.start.path, line)) for line in blank)]

    def root(self, tree: Cleaned) -> Tree:
        return tree if isinstance(tree, Tree) and tree.words() else Tree("")

    def branch(self, label: str, children: list[Cleaned]) -> Cleaned:
        return Tree(label, [*filter(None, children)])


def _is_trace(word: str) -> bool:
    return bool(TRACE.fullmatch(word))
