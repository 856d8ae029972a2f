"""Read trees in Penn brackets, and clean them of empty elements and function tags.

    ( (S (NP-SBJ-1 (NNS cats)) (VP (VBP run) (NP (-NONE- *T*-1)))) )

is read as (TOP (S (NP (NNS cats)) (VP (VBP run)))). The labels of phrases are cut, and those of
parts of speech are not.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from grambits.base.files import refuse_stray_bytes
from grambits.base.progress import warn
from grambits.base.tokens import normalise
from grambits.errors import GrambitsError, Notice, Place
from grambits.grammar.trees.brackets import BracketParser, split_brackets
from grambits.grammar.trees.dialects import COMMENT_STARTS, as_plain_brackets
from grambits.grammar.trees.tree import ROOTS, TOP, Tree

Cleaned = Tree | str | None
"""A node or a word, or None for one that cleaning removes."""

EMPTY_ELEMENT = "-NONE-"

_TRACE = re.compile(r"\*(T|U|ICH|EXP|RNR|PPA|NOT|PRO|pro|\?)\*(-\d+)?|\*-\d+")
"""The empty elements that can be recognised even without the tag -NONE-."""

_FUNCTION_TAGS = re.compile(r"(?<=[^-=|])[-=|].*")
_INDICES = re.compile(r"(?<=[^-=])[-=]\d+(?=[-=]|$)")
_PHRASE = re.compile(
    r"(WH?)?(NP|VP|PP|ADJP|ADVP)|AP|CP|DP|IP|QP|S|SQ|SINV|SBARQ?|FRAG|INTJ|NX|NML|PRN|PRT|UCP"
)
_PENN_FUNCTION = re.compile(r"[^-]+-(SBJ|OBJ|PRD|LGS|TPC|VOC|TMP|LOC|DIR|MNR|CLR)([-=].*)?")
_OTHER_ROOTS = ("VROOT", "S1")  # Of the German treebanks, and of Charniak's parser.
_NEW_TREE = re.compile(rf"\((\s*\(|({'|'.join(ROOTS)})(?![^\s(]))")
_NUMBERED_WORD = re.compile(r"(\d{1,9})=(.+)")


class Cleaning(NamedTuple):
    """What to keep of a treebank's annotation. `as_written` keeps everything, as EVALB does."""

    keep_empty: bool = False
    keep_function_tags: bool = False
    drop_indices: bool = False
    as_written: bool = False


CLEANING_OPTIONS = ("keep_empty", "keep_function_tags", "drop_indices")

BLANK_LINE = "blank line"
"""Under `as_written`, each blank line at the end of a file is an empty tree with this label."""


def penn_parser(text: str, path: str, cleaning: Cleaning) -> PennParser:
    return (_AsWritten if cleaning.as_written else PennParser)(text, path, cleaning)


class PennParser(BracketParser[Cleaned]):
    """Reads and cleans a file of trees. A failed parse, such as (()), is a root alone."""

    def __init__(self, text: str, path: str, cleaning: Cleaning) -> None:
        super().__init__()
        self.text, self.cleaning = as_plain_brackets(text), cleaning
        self.start, self.line = Place(path), 0
        # In TIGER and NEGRA, parts of speech have function tags too.
        self.tags_have_functions = "-NK " in self.text and "-HD " in self.text
        self.has_numbered_words = " 0=" in self.text
        # Most treebanks have neither of these, so the checks for them wait until one is met.
        self.has_childless_nodes = self.has_untagged_words = False
        self.phrases: set[str] = set()
        """The labels with function tags that stand right above a word and its siblings."""
        self.tags: set[str] = set()
        self.childless: dict[str, Place] = {}

    def trees(self) -> list[Tree]:
        trees = [*self._trees()]
        if self.phrases & self.tags:
            # A label was taken for a tag above one word, and proved later to be a phrase's. Read
            # the file again, so that it is cut everywhere.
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
                line = line.strip().lstrip("\ufeff")  # Joined files keep their byte-order marks.
                if line.startswith(COMMENT_STARTS):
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
        """Check a whole tree, and return it with any root that only wraps it named TOP."""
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
        """Refuse a childless node that looks like a mistake.

        (E) may be a node above no words, but in (VB (makan)) a word has been put in brackets.
        """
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
        """Return the tree without the positions that disco-dop puts before words: (V 1=run)."""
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
        """Return whether a tag and word surely need no cleaning. This only saves time."""
        return label.isalpha() and word.isalpha() and not _names_a_phrase(label)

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
        """Return the cleaned node above a single word, or None if it is dropped."""
        if self.is_empty(label, word):
            if not self.cleaning.keep_empty:
                return None
            word = without_indices(word) if self.cleaning.drop_indices else word
        if _names_a_phrase(label) or label in self.phrases or self.tags_have_functions:
            return Tree(self.phrase_label(label), (word,))
        self.tags.add(label)
        return Tree(label, (word,))

    def is_empty(self, label: str, word: str) -> bool:
        if label == EMPTY_ELEMENT:
            return True
        if word == "0":
            return label.startswith(("WH", "SBAR")) and _names_a_phrase(label)
        return _names_a_phrase(label) if word == "*" else word[0] == "*" and _is_trace(word)

    def _untagged(self, label: str, child: Cleaned) -> Cleaned:
        """Clean a child that may be a word without a tag."""
        if isinstance(child, str) and (_is_trace(child) or (child, label) == ("0", "SBAR")):
            if not self.cleaning.keep_empty:
                return None
            return without_indices(child) if self.cleaning.drop_indices else child
        return child

    def phrase_label(self, label: str) -> str:
        if not self.cleaning.keep_function_tags:
            return _category(label)
        return without_indices(label) if self.cleaning.drop_indices else label

    def refusal(self, cause: str, remedy: str) -> GrambitsError:
        return GrambitsError(cause, remedy, self.start)


class _AsWritten(PennParser):
    """Reads trees as EVALB does, for which a blank line is a sentence without a parse."""

    def trees(self) -> list[Tree]:
        trees = super().trees()
        last_with_text = self.text.rstrip().count("\n") + 1
        last = self.text.removesuffix("\n").count("\n") + 1
        blank = range(last_with_text + 1, last + 1) if trees else ()
        return [*trees, *(Tree(BLANK_LINE, (), Place(self.start.path, line)) for line in blank)]

    def root(self, tree: Cleaned) -> Tree:
        return tree if isinstance(tree, Tree) and tree.words() else Tree("")

    def branch(self, label: str, children: list[Cleaned]) -> Cleaned:
        return Tree(label, [*filter(None, children)])


def _is_trace(word: str) -> bool:
    return bool(_TRACE.fullmatch(word))


@lru_cache(maxsize=2**12)
def _category(label: str) -> str:
    """Return a label without its function tags: NP for NP-SBJ-1. -LRB- stays as it is."""
    return label if label.startswith("-") else _FUNCTION_TAGS.sub("", label)


def without_indices(label: str) -> str:
    """Return NP-SBJ for NP-SBJ-1 or NP-SBJ=2, and *T* for *T*-1."""
    return _INDICES.sub("", label)


@lru_cache(maxsize=2**12)
def _names_a_phrase(label: str) -> bool:
    """Return whether a label is that of a phrase even above one word, as in (NP-SBJ Kim)."""
    return bool(_PHRASE.fullmatch(_category(label)) or _PENN_FUNCTION.fullmatch(label))
