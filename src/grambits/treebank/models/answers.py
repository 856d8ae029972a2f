"""Ask a model for trees, and for its last resort where its search finds none."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from grambits.engines.problem import ChartTooLarge
from grambits.treebank.models.base import Job, Model
from grambits.trees.tree import Tree


class Answer(NamedTuple):
    """A tree that is not whole has any root above a row of phrases and words."""

    tree: Tree | None
    is_whole: bool
    ranking: Sequence[tuple[Tree, float]] = ()


NO_ANSWER = Answer(None, False)


def answers_of(model: Model, job: Job, k: int | None) -> list[Answer]:
    if k is None:
        answers = [Answer(tree, True) if tree else NO_ANSWER for tree in model.best_trees(job)]
    else:
        rankings = model.ranked_trees(job, k)
        answers = [Answer(own[0][0], True, own) if own else NO_ANSWER for own in rankings]
    failed = [index for index, answer in enumerate(answers) if answer is NO_ANSWER]
    if not failed:
        return answers
    try:
        rescued = dict(zip(failed, model.last_resort(job.part(failed)), strict=True))
    except ChartTooLarge:
        return answers  # They stay without a parse, which is reported, and the others keep theirs.
    for index, found in rescued.items():
        answers[index] = Answer(*found) if found else NO_ANSWER
    whole = {index: found.tree for index, found in rescued.items() if found and found.is_whole}
    if whole and k is not None:
        priced = zip(whole.items(), model.tree_bits([*whole.values()], job.settings), strict=True)
        for (index, tree), bits in priced:
            answers[index] = Answer(tree, True, [(tree, bits)])
    return answers
