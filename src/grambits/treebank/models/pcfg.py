"""Parse with a PCFG, and price sentences and trees."""

from __future__ import annotations

from collections.abc import Sequence

from grambits.corpus.tokenised import Sentence
from grambits.engines.problem import indexing
from grambits.scoring.settings import Settings
from grambits.treebank.models.base import Model, Tags
from grambits.trees.markovise import restore
from grambits.trees.tree import Tree


class Pcfg(Model):
    """The engines are imported on use, since estimating needs none."""

    def best_trees(
        self, sentences: Sequence[Sentence], tags: Sequence[Tags] | None, settings: Settings
    ) -> list[Tree | None]:
        """The most probable tree of each sentence."""
        from grambits.treebank.models.pcfg_problem import sentence_task

        task = sentence_task(self, sentences, tags)
        with indexing(task.sentences):
            derivations = task.parser(settings).best_derivations(task.sentences)
        return [
            None if derivation is None else restore(task.tree(derivation, words), self.labels)
            for derivation, words in zip(derivations, sentences, strict=True)
        ]

    def sentence_bits(self, sentences: Sequence[Sentence], settings: Settings) -> list[float]:
        from grambits.treebank.models.pcfg_problem import sentence_task

        return sentence_task(self, sentences).summed_bits(settings)

    def tree_bits(self, trees: Sequence[Tree], settings: Settings) -> list[float]:
        from grambits.treebank.models.pcfg_problem import tree_task

        return tree_task(self, trees).summed_bits(settings)
