"""Parse with a PCFG, and price sentences and trees."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import Any

from grambits import limits
from grambits.algebra.semirings import SUM
from grambits.corpus.tokenised import Sentence
from grambits.scoring.settings import Settings
from grambits.treebank.models.base import SEEN_FIRST, Model, Rescued, Tags
from grambits.treebank.models.task import Reach, leaves_out_unary, sentence_task, tree_task
from grambits.trees.tree import Tree

_MOST_DERIVATIONS_A_TREE = 16
"""A cycle of hidden nodes gives one tree endless derivations, so the search for others must end."""


class Pcfg(Model):
    def best_trees(
        self, sentences: Sequence[Sentence], tags: Sequence[Tags] | None, settings: Settings
    ) -> list[Tree | None]:
        """The most probable tree of each sentence."""
        return sentence_task(self, sentences, tags, "seen").best_trees(sentences, settings)

    def candidates(
        self, sentences: Sequence[Sentence], tags: Sequence[Tags] | None, settings: Settings, k: int
    ) -> list[list[Tree]]:
        """The trees of the cheapest derivations. Hidden nodes can give one tree several."""
        task = sentence_task(self, sentences, tags, "seen")
        parser = task.parser(settings)
        trees: list[list[Tree]] = [[] for _ in sentences]
        short, most = list(range(len(sentences))), k
        while short and most <= k * _MOST_DERIVATIONS_A_TREE:
            found = parser.cheapest([task.sentences[index] for index in short], most)
            for index, derivations in zip(short, found, strict=True):
                trees[index] = [*dict.fromkeys(task.tree(d, sentences[index]) for d in derivations)]
            pairs = zip(short, found, strict=True)
            short = [index for index, own in pairs if len(own) == most and len(trees[index]) < k]
            most *= 4
        return trees

    def last_resort(
        self, sentences: Sequence[Sentence], tags: Sequence[Tags] | None, settings: Settings
    ) -> list[Rescued | None]:
        rescued: list[Rescued | None] = [None] * len(sentences)
        left = [i for i, words in enumerate(sentences) if 0 < len(words) <= limits.RESCUED_TOKENS]
        reaches: list[Reach] = ["unseen", "phrases"] if any(self.unseen) else ["phrases"]
        for reach in reaches:
            if not left:
                break
            words, given = [sentences[i] for i in left], tags and [tags[i] for i in left]
            trees = sentence_task(self, words, given, reach).best_trees(words, settings)
            for index, tree in zip(left, trees, strict=True):
                if tree:
                    rescued[index] = Rescued(tree, is_whole=reach == "unseen")
            left = [index for index in left if rescued[index] is None]
        return rescued

    def method(self, **options: Any) -> str:
        title = "most probable trees" if options.get("k") else "most probable tree"
        return f"{title}, approximate: {SEEN_FIRST}" if any(self.unseen) else ""

    def sentence_bits(self, sentences: Sequence[Sentence], settings: Settings) -> list[float]:
        return sentence_task(self, sentences, None, "unseen").summed_bits(settings)

    @property
    def caveat(self) -> str:
        left_out = "new phrases of one child are left out, so each probability is a lower bound"
        return left_out if leaves_out_unary(self) else ""

    def tree_bits(self, trees: Sequence[Tree], settings: Settings) -> list[float]:
        return tree_task(self, trees).summed_bits(settings)


class ScannedPcfg(Pcfg):
    """A grammar over characters whose scanner rules some derivations out.

    A scanner reads plain text. So it cannot check a row of phrases, or a tree's brackets.
    """

    def ranked_trees(
        self,
        sentences: Sequence[Sentence],
        tags: Sequence[Tags] | None,
        settings: Settings,
        k: int,
        **options: Any,
    ) -> list[list[tuple[Tree, float]]]:
        task = sentence_task(self, sentences, tags, "seen")
        found = task.parser(settings).cheapest(task.sentences, k * _MOST_DERIVATIONS_A_TREE)
        rankings = []
        for words, tokens, derivations in zip(sentences, task.sentences, found, strict=True):
            bits: dict[Tree, float] = {}
            for derivation in derivations:
                tree = task.tree(derivation, words)
                bits[tree] = SUM.plus(bits.get(tree, inf), task.bits(derivation, tokens))
            rankings.append(sorted(bits.items(), key=lambda pair: pair[1])[:k])
        return rankings

    def last_resort(
        self, sentences: Sequence[Sentence], tags: Sequence[Tags] | None, settings: Settings
    ) -> list[Rescued | None]:
        return [None] * len(sentences)

    def method(self, **options: Any) -> str:
        if not (k := options.get("k")):
            return ""
        most = k * _MOST_DERIVATIONS_A_TREE
        return f"most probable trees, approximate: summed over the best {most} derivations"
