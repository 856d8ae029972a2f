"""What models are estimated from and applied to: trees, or plain sentences."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeGuard

from grambits.corpus.corpus import Corpus, RawSentence
from grambits.corpus.forms import Input
from grambits.corpus.reading import Reading, corpus_of_items, read_items, with_words
from grambits.errors import GrambitsError, Place
from grambits.files import AnyPath
from grambits.tokens import Unit
from grambits.trees.penn import Cleaning
from grambits.trees.tree import Tree

Data = Sequence[Tree] | Corpus | Sequence[RawSentence]
"""Trees or sentences. A sentence is a string or a list of tokens."""


def read_data(
    *paths: AnyPath,
    input: Input = "auto",
    column: str | None = None,
    encoding: str | None = None,
    strip: bool = False,
    blank_lines: bool = False,
    **cleaning: bool,
) -> Data:
    """Trees, if all the files hold trees. Otherwise sentences."""
    reading = Reading(input, column, encoding, strip, Cleaning(**cleaning), True, blank_lines)
    items = [item for path in paths for item in read_items(path, reading)]
    trees = [with_words(item) for item, _ in items if isinstance(item, Tree)]
    return trees if len(trees) == len(items) and input != "sentences" else corpus_of_items(items)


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
    return [*map(with_words, data)]


def sentences_of(data: Data, unit: Unit) -> Sequence[tuple[str, ...]]:
    return corpus_of(data).tokenised(unit).sentences


def places_of(data: Data) -> Sequence[Place]:
    if isinstance(data, Corpus):
        return data.places
    return [
        item.place if isinstance(item, Tree) else Place("", line)
        for line, item in enumerate(data, 1)
    ]
