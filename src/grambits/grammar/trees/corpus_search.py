"""Read the dialect of Penn brackets in corpora that are made for the program CorpusSearch.

    ( (IP-MAT (NP-SBJ *con*) (CODE <P_15>) (VBD slept-sleep)) (ID TALE,1.1))

Here only `slept` is a word. The rest is an empty subject, a page number, a lemma and an ID.
"""

from __future__ import annotations

import re

from grambits.base.files import LINE_END, suffix_of
from grambits.base.progress import warn
from grambits.errors import Notice, Place
from grambits.grammar.trees.penn import Cleaned, Cleaning, PennParser, without_indices
from grambits.grammar.trees.tree import TOP, Tree

SHARE_WITH_LEMMAS = 0.9
"""If this share of a file's words have a hyphen, they are word-lemma pairs. In ordinary text, only
a few words in a hundred have one."""

_METADATA = ""
"""The value of a node that is not part of the sentence. That of an empty element is None."""

_METADATA_LABEL = re.compile(
    r"(ID|CODE|CODING)([-_].*)?|COMMENT|LB|METADATA|VERSION|FORMAT|URL|lemma|exp_seg|exp_abbrev"
)
_UNLABELLED_ROOT = re.compile(r"^[ \t]*\((0\s|NODE\s|\s*\()", re.M)
_ID_AT_THE_END = re.compile(r"\)\s*\((\d+ )?ID\s[^()]*\)\s*\)[ \t\r]*$|\(ID-LOCAL\s", re.M)
_COMMENT = re.compile(r"^[ \t]*/~?\*(?:(?!^[ \t]*/~?\*).)*?\*~?/", re.M | re.S)
_NUMBERED_NODES = re.compile(r"\(\d+ (ID\s|[^\W\d][^\s()]*\s+\(\d+ [^\s()]+\s+[^\s)])")
"""Recognises the output of a search, in which the nodes are numbered."""
_SEARCH_OUTPUT = re.compile(r"^/~\*|\A/\*\s+PREFACE:", re.M)
_REMOVED = re.compile(r"(?<=\s)RMV:")
_NODE_NUMBER = re.compile(r"\(\d+(?=\s)[ \t]*")
_TAG_AND_WORD = re.compile(r"\(([^\s()]++)\s++(?![*<{]|RMV:)(?=[^\s()]*?[^\W\d])([^\s()]++)\s*\)")
"""Matches a tag with its word, if the word has a letter and is neither a trace nor markup."""
_REFERENT = re.compile(r"(?<=\w)[;{].*")  # As in the Keyaki Treebank's NP;*SBJ* and NP{BOOK}.


def is_corpus_search(text: str, path: str) -> bool:
    if suffix_of(path) == ".psd" or _SEARCH_OUTPUT.search(text, 0, 100_000):
        return True
    return "ID" in text and bool(_UNLABELLED_ROOT.search(text) and _ID_AT_THE_END.search(text))


class CorpusSearchParser(PennParser):
    def __init__(self, text: str, path: str, cleaning: Cleaning) -> None:
        text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), LINE_END.sub("\n", text))
        if _NUMBERED_NODES.search(text):
            text = _NODE_NUMBER.sub("(", text)
        if removed := _REMOVED.search(text):
            cause = "remove_nodes has cut phrases out of these trees, so sentences lack words"
            place = Place(path, 1 + text.count("\n", 0, removed.start()))
            warn(Notice(cause, "to keep them, search with `remove_nodes: f`", place))
        super().__init__(text, path, cleaning)
        pairs = _TAG_AND_WORD.findall(self.text, 0, 100_000)
        words = [word for tag, word in pairs if not _METADATA_LABEL.fullmatch(tag)]
        hyphenated = sum("-" in word[1:-1] for word in words)
        self.has_lemmas = len(words) > 1 and hyphenated >= SHARE_WITH_LEMMAS * len(words)

    def root(self, tree: Cleaned) -> Tree | None:
        if tree is None:
            warn(Notice("this tree has only empty elements, so it is left out", "", self.start))
        if not isinstance(tree, Tree):
            return None
        return super().root(Tree(TOP, tree.children) if tree.label == "NODE" else tree)

    def is_plain(self, label: str, word: str) -> bool:
        return super().is_plain(label, word) and not _METADATA_LABEL.fullmatch(label)

    def branch(self, label: str, children: list[Cleaned]) -> Cleaned:
        rest = [child for child in children if child is not _METADATA]
        if _METADATA_LABEL.fullmatch(label) or (children and not rest):
            return _METADATA
        if len(rest) > 1 and all(isinstance(child, str) for child in rest):
            rest = ["_".join(map(str, rest))]  # A tag has one word: (NPR New York)
        return super().branch(_REFERENT.sub("", label), rest)

    def above_word(self, label: str, word: str) -> Tree | None:
        if self.has_lemmas and not self.is_empty(label, word):
            # Keep the first half. A hyphenated word has a hyphenated lemma: e-mails-e-mail.
            parts = word.split("-")
            word = "-".join(parts[: (len(parts) + 1) // 2]) or word
            if word == "0":  # It had a lemma, so it is the number and not an empty element.
                return Tree(label, (word,))
        word = word.replace("<dash/>", "-").replace("<slash>", "/")
        if self.cleaning.drop_indices or not self.cleaning.keep_function_tags:
            label = without_indices(label)
        return super().above_word(label, word)

    def is_empty(self, label: str, word: str) -> bool:
        if word == "0":
            return "NUM" not in label
        if word.startswith("RMV:"):
            return True
        if word.startswith("*"):
            return not label.startswith(("SYM", "PU", "PON", ",", "."))
        return super().is_empty(label, word)
