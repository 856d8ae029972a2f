"""Decide what form a corpus file has, and which files of a folder belong to the corpus."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Literal, get_args

from grambits.base.files import AnyPath, suffix_of
from grambits.corpus.records import JsonForm
from grambits.corpus.tables import TableForm
from grambits.grammar.trees.corpus_search import is_corpus_search

Form = Literal["lines", "whole", "trees", JsonForm, TableForm, "conllu"]
Input = Literal["auto", "sentences"] | Form
"""`sentences` is like `auto`, but a file is read as trees only if its suffix says so."""
INPUTS: tuple[Input, ...] = ("auto", "sentences", *get_args(Form))

_SUFFIXES: dict[Form, str] = {
    "trees": ".mrg .ptb .penn .tree .trees .parse .prd .psd .gld .fid .bracket .discbracket",
    "jsonl": ".jsonl .ndjson",
    "json": ".json",
    "csv": ".csv",
    "tsv": ".tsv .tab",
    "conllu": ".conllu .conllx .conllup .cupt",
}
_FORMS = {suffix: form for form, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}

_NOT_TEXT = re.compile(r"\.(xlsx?|ods|docx?|odt|pdf|parquet|zip|tar|tgz|png|jpe?g|gif|db|pyc|pkl)")
_CLUTTER = re.compile(
    r"(readme|licen[cs]e|copying|changelog)(\.(md|txt|rst|html))?|desktop\.ini"
    r"|.*(~|\.(bak|orig|rej|swp|tmp))|#.*#|~\$.*|.*:zone\.identifier"
)
_CLUTTER_FOLDERS = {"__MACOSX", "__pycache__"}

_BEFORE_THE_TREES = re.compile(
    r"\s+|(#|%|;|\*x\*|//).*|<[^<>\n]*>([^<>()\n]*</\w+>)?|/~?\*(?s:.*?)\*~?/"
)
"""This matches white space, a comment or markup."""
_TREE_OPENING = re.compile(r"(?P<wrapper>\(\s*)?\((?P<label>[^\s()]+)[\s(]")
_SENTENCE_LABEL = re.compile(
    r"(TOP|V?ROOT|S1?|SENT|SQ|SINV|SBARQ?|FRAG|INTJ|NP|VP|IP|CP|META|CODE)(-[A-Z0-9=-]+)?"
)


def form_by_name(path: AnyPath) -> Form | None:
    return _FORMS.get(suffix_of(path))


def is_text(path: AnyPath) -> bool:
    """Return False if the suffix is that of a well-known binary format."""
    return not _NOT_TEXT.fullmatch(suffix_of(path))


def is_clutter(file: Path, folder: Path) -> bool:
    """Return whether a file in a folder is plainly not part of the corpus, such as a README."""
    if _CLUTTER.fullmatch(file.name.lower()) or not is_text(file):
        return True
    if _CLUTTER_FOLDERS.intersection(file.parts[len(folder.parts) :]):
        return True
    return file.is_fifo()  # Reading it could wait for ever.


def holds_trees(text: str, expected: bool) -> bool:
    """Return whether the text begins like a treebank.

    Lisp code does too. So unless trees are `expected`, the first one must have a label that is
    usual for a sentence.
    """
    start = 0
    while skipped := _BEFORE_THE_TREES.match(text, start):
        start = skipped.end()
    if not (opening := _TREE_OPENING.match(text, start)):
        return False
    if is_corpus_search(text[: start + 100_000], ""):
        return True
    line = re.split("[\r\n]", text[start : start + 100_000], maxsplit=1)[0].rstrip()
    fills_the_line = line.endswith(")") or line.count("(") > line.count(")")
    if not fills_the_line or _SENTENCE_LABEL.fullmatch(opening["label"]):
        return fills_the_line
    # A line such as "(He left.)" is prose in parentheses, and not a tree.
    is_an_aside = line.count("(") == 1 and line.endswith(")") and not opening["label"].isupper()
    return expected and not is_an_aside


def wide_encoding(text: str) -> str | None:
    """Return the kind of UTF-16 that the text is in if it was misread as UTF-8, or else None."""
    if text.startswith(("\udcff\udcfe", "\udcfe\udcff")):
        return "utf-16"
    start = text[:1000]
    for encoding, high_bytes in (("utf-16-le", start[1::2]), ("utf-16-be", start[::2])):
        if high_bytes.count("\0") > max(1, 0.8 * len(high_bytes)):
            return encoding
    return None
