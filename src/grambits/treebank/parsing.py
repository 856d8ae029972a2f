"""Parse sentences with a model, with one answer for each."""

from __future__ import annotations

from typing import Any, NamedTuple

from grambits.corpus.tokenised import Sentence
from grambits.engines.problem import blaming
from grambits.errors import GrambitsError, Notice, Place, listed
from grambits.scoring.settings import EngineName, Settings
from grambits.treebank.data import Data, as_trees, places_of, sentences_of
from grambits.treebank.models.base import Model, Tags
from grambits.treebank.models.registry import require_options
from grambits.trees.tree import TOP, Tree, escape

NO_TAG = "X"


class Parse(NamedTuple):
    """Where there is no parse, `tree` is flat and so has no bracket to score.

    `failure` says why, unless the sentence was only longer than was asked for.
    """

    tree: Tree
    parsed: bool
    failure: Notice | None = None


def parse(
    model: Model,
    data: Data,
    *,
    gold_tags: bool = False,
    max_length: int | None = None,
    engine: EngineName = "auto",
    jobs: int | None = None,
    **options: Any,
) -> list[Parse]:
    """Parse sentences, or the words of trees. With `gold_tags` the trees' tags are kept."""
    require_options(model.best_trees, options, model.kind)
    if gold_tags and model.unit == "chars":
        raise GrambitsError("tags belong to words, and the grammar is over characters")
    sentences = sentences_of(data, model.unit)
    tags = [tree.tags() for tree in as_trees(data)] if gold_tags else None
    chosen = [i for i, words in enumerate(sentences) if not max_length or len(words) <= max_length]
    known = {index: as_known(model, sentences[index]) for index in chosen}
    places, settings = places_of(data), Settings(engine=engine, jobs=jobs)
    with blaming(lambda index: places[chosen[index]]):
        chosen_tags = tags and [tags[index] for index in chosen]
        trees = model.best_trees([*known.values()], chosen_tags, settings, **options)
    found = dict(zip(chosen, trees, strict=True))
    parses = []
    for index, (words, place) in enumerate(zip(sentences, places, strict=True)):
        given = tags[index] if tags else None
        if tree := found.get(index):
            parses.append(Parse(tree.with_words(words), True))
        else:
            failure = _failure(model, known[index], given, place) if index in known else None
            parses.append(Parse(flat_tree(words, given), False, failure))
    return parses


def as_known(model: Model, sentence: Sentence) -> Sentence:
    """A treebank knows `(` as -LRB-."""
    words = model.words
    return tuple([w if w in words or escape(w) not in words else escape(w) for w in sentence])


def flat_tree(words: Sentence, tags: Tags | None) -> Tree:
    pairs = zip(words, tags or [None] * len(words), strict=True)
    return Tree(TOP, [Tree(tag or NO_TAG, (word,)) for word, tag in pairs])


def _failure(model: Model, sentence: Sentence, tags: Tags | None, place: Place) -> Notice:
    if strange := [tag for tag in tags or () if tag and not model.has_label(tag)]:
        cause, remedy = f"does not know the tag {listed(strange)}", "drop --gold-tags"
    elif not tags and (unknown := [word for word in sentence if not model.knows(word)]):
        cause, remedy = f"does not know {listed(unknown)}", "estimate it with smoothing"
    else:
        cause, remedy = "has no rules that derive this sentence", ""
    return Notice(f"no parse: the model {cause}", remedy, place)
