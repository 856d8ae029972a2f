"""Read a corpus from a text file, a folder, JSON lines or a treebank."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path

from grambits.corpus.corpus import Corpus, RawSentence
from grambits.errors import GrambitsError, Place
from grambits.files import LINE_END, AnyPath, read_text, refuse_stray_bytes, visible_files
from grambits.tokens import Unit, tokenise
from grambits.trees.penn import is_treebank, read_trees


def load_corpus(
    path: AnyPath,
    *,
    tokens: Unit | None = None,
    encoding: str | None = None,
    lexicon: AnyPath | None = None,
    strip: bool = False,
) -> Corpus:
    """Read a corpus. `strip` drops the white space around each sentence."""
    found = list(_sentences(path, encoding))
    if not found:
        raise GrambitsError(
            "the corpus has no sentences",
            "give one sentence a line, or a folder with one sentence a file",
            Place(os.fspath(path)),
        )
    texts = [text.strip() if strip and isinstance(text, str) else text for text, _ in found]
    words = () if lexicon is None else load_lexicon(lexicon, encoding, tokens)
    return Corpus(texts, tokens, words, [place for _, place in found])


def load_lexicon(path: AnyPath, encoding: str | None, unit: Unit | None) -> list[str]:
    """The words of a file in order. JSON lines can also give tokens that are white space."""
    words: list[str] = []
    for text, _ in _sentences(path, encoding):
        if not isinstance(text, str):
            words += text
        elif _suffix(path) == ".jsonl":
            words.append(text)
        else:
            words += tokenise(text, unit) if unit == "text" else text.split()
    return words


def _sentences(path: AnyPath, encoding: str | None) -> Iterator[tuple[RawSentence, Place]]:
    if is_treebank(path):
        return ((tree.words(), tree.place) for tree in read_trees(path, encoding=encoding))
    if Path(path).is_dir():
        return ((read_text(file, encoding), Place(str(file))) for file in visible_files(path))
    if _suffix(path) == ".jsonl":
        return ((_json_sentence(line, place), place) for line, place in _lines(path, encoding))
    return _lines(path, encoding)


def _suffix(path: AnyPath) -> str:
    return Path(path).suffix.lower()


def _lines(path: AnyPath, encoding: str | None) -> Iterator[tuple[str, Place]]:
    name = os.fspath(path)
    for number, line in enumerate(LINE_END.split(read_text(path, encoding)), 1):
        if line and not line.isspace():
            yield line, Place(name, number)


def _json_sentence(line: str, place: Place) -> RawSentence:
    remedy = 'write each sentence on one line, as a "string" or a ["list", "of", "tokens"]'
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        raise GrambitsError("the line is not JSON", remedy, place) from None
    parts = value if isinstance(value, list) else [value]
    if not all(isinstance(part, str) for part in parts):
        raise GrambitsError("the line is not a sentence", remedy, place)
    refuse_stray_bytes("".join(parts).replace("\n", ""), place)
    return value if isinstance(value, str) else tuple(parts)
