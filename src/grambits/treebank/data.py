"""Take the input of the treebank functions, which is either trees or plain sentences."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TypeGuard

from grambits.base.files import AnyPath
from grambits.base.tokens import Unit, normalise
from grambits.corpus.corpus import Corpus, RawSentence, collection
from grambits.corpus.reading import CorpusOptions, corpus_of_items, read_items, with_words
from grambits.errors import GrambitsError, Place
from grambits.grammar.trees.objects import is_nltk_tree, with_our_trees
from grambits.grammar.trees.penn import Cleaning
from grambits.grammar.trees.tree import Tree
from grambits.inputs import CorpusLike, held_corpus

Data = Sequence[Tree] | Corpus | Sequence[RawSentence]
"""Trees or sentences. A sentence is a string or a list of tokens."""

DataLike = CorpusLike | Iterable[object]
"""What a caller may pass: `Data`, a path, NLTK's trees, or the answers of `parse`."""


def read_data(paths: Iterable[AnyPath], reading: CorpusOptions) -> Data:
    """Return trees, if all the files hold trees, and otherwise sentences."""
    reading = reading._replace(expects_trees=True)
    items = [item for path in paths for item in read_items(path, reading)]
    trees = [with_words(item) for item, _ in items if isinstance(item, Tree)]
    if len(trees) == len(items) and reading.input != "sentences":
        return trees
    return corpus_of_items(items)


def as_data(source: DataLike, cleaning: Cleaning = Cleaning()) -> Data:  # noqa: B008
    """Return the trees or sentences of whatever a caller gave. Files are read with `cleaning`."""
    if isinstance(source, str | os.PathLike):
        return read_data([source], CorpusOptions(cleaning=cleaning))
    if (corpus := held_corpus(source)) is not None:
        return corpus
    if is_nltk_tree(source):
        raise GrambitsError("this is one tree", "pass a list of trees")
    items = with_our_trees(collection(source, "the input"), cleaning)
    if not are_trees(items):
        return Corpus(items, places=places_of(items))
    return [tree if tree.place.line else _with_composed_accents(tree) for tree in items]


def _with_composed_accents(tree: Tree) -> Tree:
    """Return a tree that a program built with its words in NFC, as those of a file would be."""
    words = tree.words()
    composed = tuple([normalise(word, "words") for word in words])
    return tree if composed == words else tree.with_words(composed)


def are_trees(data: Data) -> TypeGuard[Sequence[Tree]]:
    return not isinstance(data, Corpus) and all(isinstance(item, Tree) for item in data)


def corpus_of(data: Data) -> Corpus:
    return data if isinstance(data, Corpus) else Corpus(data, places=places_of(data))


def require_trees(data: Data) -> Sequence[Tree]:
    if not are_trees(data):
        raise GrambitsError(
            "these are sentences, and trees are needed",
            "give trees in Penn brackets, such as (S (N cats) (V run))",
            Place(corpus_of(data).places[0].path if len(data) else ""),
        )
    return data


def as_trees(data: Data) -> Sequence[Tree]:
    """Return the data as training trees. Sentences, and trees without words, are refused."""
    return [*map(with_words, require_trees(data))]


def sentences_of(data: Data, unit: Unit) -> Sequence[tuple[str, ...]]:
    return corpus_of(data).tokenised(unit).sentences


def places_of(data: Data) -> Sequence[Place]:
    """Return the file and line of each item. In a plain list, its position stands for the line."""
    if isinstance(data, Corpus):
        return data.places
    return [
        item.place if isinstance(item, Tree) else Place("", line)
        for line, item in enumerate(data, 1)
    ]
