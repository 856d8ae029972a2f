"""What models are estimated from and applied to: trees, or plain sentences."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypeGuard

from grambits.corpus.corpus import Corpus, RawSentence
from grambits.corpus.reading import load_corpus
from grambits.errors import GrambitsError, Place
from grambits.files import AnyPath
from grambits.tokens import Unit
from grambits.trees import penn
from grambits.trees.tree import Tree

Data = Sequence[Tree] | Corpus | Sequence[RawSentence]
"""Trees or sentences. A sentence is a string or a list of tokens."""

Input = Literal["auto", "trees", "sentences"]

_TREE_OPENING = re.compile(r"(\(\s*)?\([^\s()]+[\s(]")


def read_data(
    *paths: AnyPath,
    input: Input = "auto",
    keep_empty: bool = False,
    keep_function_tags: bool = False,
    encoding: str | None = None,
    strip: bool = False,
) -> Data:
    """Trees, if the files have a treebank's suffix or begin like one. Otherwise sentences."""
    cleaning = {"keep_empty": keep_empty, "keep_function_tags": keep_function_tags}
    parts: list[Data] = []
    for path in paths:
        if input == "trees" or (input == "auto" and penn.is_treebank(path)):
            parts.append(penn.read_trees(path, encoding=encoding, **cleaning))
            continue
        corpus = load_corpus(path, encoding=encoding, strip=strip)
        if input == "sentences" or not _begins_like_a_tree(corpus):
            parts.append(corpus)
            continue
        try:
            if Path(path).is_dir():
                parts.append(penn.read_trees(path, encoding=encoding, **cleaning))
            else:  # A pipe cannot be read again.
                parts.append(penn.parse_trees(_as_text(corpus), path=os.fspath(path), **cleaning))
        except GrambitsError as error:
            remedy = f"{error.remedy}, or use --input sentences"
            raise GrambitsError(error.cause, remedy, error.place) from None
    return _joined(parts)


def are_trees(data: Data) -> TypeGuard[Sequence[Tree]]:
    return not isinstance(data, Corpus) and all(isinstance(item, Tree) for item in data)


def corpus_of(data: Data) -> Corpus:
    if isinstance(data, Corpus):
        return data
    if isinstance(data, str):
        raise GrambitsError("this is one string", "give a list of sentences, or call read_trees")
    texts = [item.words() if isinstance(item, Tree) else item for item in data]
    return Corpus(texts, places=places_of(data))


def as_trees(data: Data) -> Sequence[Tree]:
    if not are_trees(data):
        raise GrambitsError(
            "these are sentences, and trees are needed",
            "give trees in Penn brackets, such as (S (N cats) (V run))",
            Place(corpus_of(data).places[0].path if len(data) else ""),
        )
    return data


def sentences_of(data: Data, unit: Unit) -> Sequence[tuple[str, ...]]:
    return corpus_of(data).tokenised(unit).sentences


def places_of(data: Data) -> Sequence[Place]:
    if isinstance(data, Corpus):
        return data.places
    return [
        item.place if isinstance(item, Tree) else Place("", line)
        for line, item in enumerate(data, 1)
    ]


def _begins_like_a_tree(corpus: Corpus) -> bool:
    if not isinstance(corpus.texts[0], str) or corpus.places[0].path.lower().endswith(".jsonl"):
        return False
    lines = (line.strip() for text in corpus.texts for line in str(text).splitlines())
    content = (line for line in lines if line and not line.startswith(penn.COMMENT_MARKS))
    first, second = next(content, ""), next(content, "")
    fills_the_line = first.endswith(")") or first.count("(") > first.count(")")
    return fills_the_line and bool(_TREE_OPENING.match(f"{first} {second}"))


def _as_text(corpus: Corpus) -> str:
    lines = [""] * corpus.places[-1].line
    for text, place in zip(corpus.texts, corpus.places, strict=True):
        lines[place.line - 1] = str(text)
    return "\n".join(lines)


def _joined(parts: Sequence[Data]) -> Data:
    if all(map(are_trees, parts)):
        return [tree for part in parts for tree in as_trees(part)]
    corpora = [corpus_of(part) for part in parts]
    places = [place for corpus in corpora for place in corpus.places]
    return Corpus([text for corpus in corpora for text in corpus.texts], places=places)
