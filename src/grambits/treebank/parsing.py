"""Parse sentences with a model. Every sentence gets a tree, even if it has no parse."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from grambits import limits
from grambits.base.progress import warn
from grambits.corpus.tokenised import Sentence
from grambits.engines.problem import ChartTooLarge, blaming
from grambits.errors import GrambitsError, Notice, Place, listed
from grambits.grammar.trees.outline import Close, Open
from grambits.grammar.trees.tree import PARTIAL, TOP, Tree
from grambits.scoring.settings import EngineName, Settings
from grambits.treebank.data import DataLike, as_data, as_trees, places_of
from grambits.treebank.models.base import NO_ANSWER, BestTree, Job, Model, Tags
from grambits.treebank.models.coarse_to_fine import CoarseToFine
from grambits.treebank.models.registry import ModelLike, as_model
from grambits.treebank.splitting import Split, as_known, split_words

NO_TAG = "X"
"""The tag of a word for which none was found."""


class Parse(NamedTuple):
    """The answer for one sentence.

    If it was not `parsed`, `tree` is a partial parse (a row of phrases), or else flat. `failure`
    then says why, unless the sentence was only longer than `max_length`. `ranked` has the k most
    probable trees with their bits, if they were asked for.
    """

    tree: Tree
    parsed: bool
    failure: Notice | None = None
    ranked: Sequence[tuple[Tree, float]] = ()

    @property
    def partial(self) -> bool:
        """Whether `tree` is a row of phrases in place of a whole parse."""
        return not self.parsed and self.tree.label == PARTIAL


def parse(
    model: ModelLike,
    data: DataLike,
    *,
    gold_tags: bool = False,
    split: Split = "auto",
    k: int | None = None,
    max_length: int | None = None,
    engine: EngineName = "auto",
    jobs: int | None = None,
    objective: str | None = None,
    prune: float | None = None,
) -> list[Parse]:
    """Parse sentences, or the words of trees. With `gold_tags` the trees' tags are kept.

    `split` says whether strings are split at spaces, are raw text, or have word/TAG. `k` asks for a
    ranking. `objective` and `prune` apply to tree fragments and latent models.
    """
    model = as_model(model)
    data = as_data(data, model.cleaning)
    if (objective or prune is not None) and not isinstance(model, CoarseToFine):
        option = "--objective" if objective else "--prune"
        raise GrambitsError(f"{option} does not apply to the model {model.kind}", "leave it out")
    if objective and k:
        raise GrambitsError("--objective does not apply to a ranking", "drop it, or drop -k")
    if k is not None and not 1 <= k <= limits.RANKED_TREES:
        raise GrambitsError(f"k cannot be {k}", f"ask for 1 to {limits.RANKED_TREES:,} trees")
    if gold_tags and model.unit == "chars":
        raise GrambitsError("tags belong to words, and the grammar is over characters")
    sentences, tags = split_words(model, data, split)
    model = model.for_sentences(sentences)
    if gold_tags and tags is None:
        tags = [tree.tags() for tree in as_trees(data)]
    chosen = [i for i, words in enumerate(sentences) if not max_length or len(words) <= max_length]
    known = {index: as_known(model, sentences[index]) for index in chosen}
    places, settings = places_of(data), Settings(engine=engine, jobs=jobs)
    usable = tags and [_known_tags(model, tags[index], places[index]) for index in chosen]
    with blaming(lambda index: places[chosen[index]]):
        answers = _answers(model, Job([*known.values()], settings, usable, objective, prune), k)
    found = dict(zip(chosen, answers, strict=True))
    parses = []
    for index, (words, place) in enumerate(zip(sentences, places, strict=True)):
        given = tags[index] if tags else None
        best, is_whole, ranking = found.get(index, NO_ANSWER)
        if best and is_whole:
            ranked = tuple([(_as_given(tree, words, given), bits) for tree, bits in ranking])
            parses.append(Parse(_as_given(best, words, given), True, ranked=ranked))
            continue
        failure = _failure(model, known[index], given, place) if index in known else None
        if best and len(best.nodes()) > 1:
            row = [Tree(NO_TAG, [c]) if isinstance(c, str) else c for c in best.children]
            parses.append(Parse(_as_given(Tree(PARTIAL, row), words, given), False, failure))
        else:
            parses.append(Parse(_flat_tree(words, given), False, failure))
    return parses


def _answers(model: Model, job: Job, k: int | None) -> list[BestTree]:
    """Return the model's best tree for each sentence, or its fallback where it finds none."""
    if k is None:
        answers = [BestTree(tree, True) if tree else NO_ANSWER for tree in model.best_trees(job)]
    else:
        answers = [
            BestTree(ranking[0][0], True, ranking) if ranking else NO_ANSWER
            for ranking in model.ranked_trees(job, k)
        ]
    if failed := [index for index, answer in enumerate(answers) if answer is NO_ANSWER]:
        # If the fallback passes a limit, these are reported as unparsed, and the rest are kept.
        with suppress(ChartTooLarge):
            for index, answer in model.fallback_for(job, failed, with_bits=k is not None).items():
                answers[index] = answer
    return answers


def _known_tags(model: Model, tags: Tags, place: Place) -> Tags:
    """Return the tags with None for those that the model lacks, and warn of them."""
    if unknown := [tag for tag in tags if tag and not model.has_label(tag)]:
        cause = f"the model does not know the tag {listed(unknown)}, so it went by the word alone"
        warn(Notice(cause, "", place))
    return [None if tag in unknown else tag for tag in tags]


def _as_given(tree: Tree, words: Sentence, tags: Tags | None) -> Tree:
    """Return the tree with the words as the user wrote them, each under its given tag."""
    tree = tree.with_words(words)
    if not tags or tuple(tags) == tree.tags():
        return tree
    outline: list[Open[str] | Tree | str | Close] = []
    pairs = zip(tags, tree.tags(), strict=True)
    for piece in tree.outline():
        if isinstance(piece, str):
            given, found = next(pairs)
            if given and not found:
                outline.append(Tree(given, [piece]))
                continue
            if given:
                outline[-1] = Open(given)
        outline.append(piece)
    return Tree.of(outline)


def _flat_tree(words: Sentence, tags: Tags | None) -> Tree:
    pairs = zip(words, tags or [None] * len(words), strict=True)
    return Tree(TOP, [Tree(tag or NO_TAG, (word,)) for word, tag in pairs])


def _failure(model: Model, sentence: Sentence, tags: Tags | None, place: Place) -> Notice:
    if not tags and (unknown := [word for word in sentence if not model.knows(word)]):
        cause, remedy = f"does not know {listed(unknown)}", "estimate it with smoothing"
    else:
        cause, remedy = "has no rules that derive this sentence", ""
    return Notice(f"no parse: the model {cause}", remedy, place)
