"""Parse sentences with a model, with one answer for each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from grambits import limits
from grambits.corpus.tokenised import Sentence
from grambits.engines.problem import blaming
from grambits.errors import GrambitsError, Notice, Place, listed
from grambits.scoring.settings import EngineName, Settings
from grambits.treebank.data import Data, as_trees, places_of
from grambits.treebank.models.base import Model, Tags
from grambits.treebank.models.registry import require_options
from grambits.treebank.splitting import Split, as_known, split_words
from grambits.trees.tree import TOP, Tree

NO_TAG = "X"


class Parse(NamedTuple):
    """Where there is no parse, `tree` is flat and so has no bracket to score.

    `failure` says why, unless the sentence was only longer than was asked for. `ranked` has the
    k most probable trees with their bits, if they were asked for.
    """

    tree: Tree
    parsed: bool
    failure: Notice | None = None
    ranked: Sequence[tuple[Tree, float]] = ()


def parse(
    model: Model,
    data: Data,
    *,
    gold_tags: bool = False,
    split: Split = "auto",
    k: int | None = None,
    max_length: int | None = None,
    engine: EngineName = "auto",
    jobs: int | None = None,
    **options: Any,
) -> list[Parse]:
    """Parse sentences, or the words of trees. With `gold_tags` the trees' tags are kept.

    `split` says whether strings are split at spaces, are raw text, or have word/TAG.
    """
    require_options(model.best_trees if k is None else model.ranked_trees, options, model.kind)
    if k is not None and not 1 <= k <= limits.RANKED_TREES:
        raise GrambitsError(f"k cannot be {k}", f"ask for 1 to {limits.RANKED_TREES:,} trees")
    if gold_tags and model.unit == "chars":
        raise GrambitsError("tags belong to words, and the grammar is over characters")
    sentences, tags = split_words(model, data, split)
    if gold_tags and tags is None:
        tags = [tree.tags() for tree in as_trees(data)]
    chosen = [i for i, words in enumerate(sentences) if not max_length or len(words) <= max_length]
    known = {index: as_known(model, sentences[index]) for index in chosen}
    places, settings = places_of(data), Settings(engine=engine, jobs=jobs)
    job = ([*known.values()], tags and [tags[index] for index in chosen], settings)
    with blaming(lambda index: places[chosen[index]]):
        if k is None:
            rankings: list[list[tuple[Tree, float]]] = [[] for _ in chosen]
            trees = model.best_trees(*job, **options)
        else:
            rankings = model.ranked_trees(*job, k, **options)
            trees = [ranking[0][0] if ranking else None for ranking in rankings]
    found = dict(zip(chosen, zip(trees, rankings, strict=True), strict=True))
    parses = []
    for index, (words, place) in enumerate(zip(sentences, places, strict=True)):
        given = tags[index] if tags else None
        best, ranking = found.get(index, (None, []))
        if best:
            ranked = tuple([(tree.with_words(words), bits) for tree, bits in ranking])
            parses.append(Parse(best.with_words(words), True, ranked=ranked))
        else:
            failure = _failure(model, known[index], given, place) if index in known else None
            parses.append(Parse(flat_tree(words, given), False, failure))
    return parses


def flat_tree(words: Sentence, tags: Tags | None) -> Tree:
    pairs = zip(words, tags or [None] * len(words), strict=True)
    return Tree(TOP, [Tree(tag or NO_TAG, (word,)) for word, tag in pairs])


def _failure(model: Model, sentence: Sentence, tags: Tags | None, place: Place) -> Notice:
    if strange := [tag for tag in tags or () if tag and not model.has_label(tag)]:
        cause, remedy = f"does not know the tag {listed(strange)}", "leave out the tags"
    elif not tags and (unknown := [word for word in sentence if not model.knows(word)]):
        cause, remedy = f"does not know {listed(unknown)}", "estimate it with smoothing"
    else:
        cause, remedy = "has no rules that derive this sentence", ""
    return Notice(f"no parse: the model {cause}", remedy, place)
