"""A PCFG as a model: it parses sentences, and gives probabilities to sentences and trees."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf

from grambits import limits
from grambits.base.algebra.semirings import SUM
from grambits.base.progress import warn
from grambits.corpus.tokenised import Sentence
from grambits.errors import Notice, Place
from grambits.grammar.spaced_words import split_unless_in
from grambits.grammar.trees.tree import Tree
from grambits.scoring.settings import Settings
from grambits.treebank.models.base import NO_ANSWER, SEEN_FIRST, BestTree, Job, ListedModel
from grambits.treebank.models.task import RuleSet, leaves_out_unary, sentence_task, tree_task

_MOST_DERIVATIONS_PER_TREE = 16
"""A cycle of hidden nodes gives one tree endless derivations, so the search for others must end."""


class Pcfg(ListedModel):
    def for_sentences(self, sentences: Iterable[Sentence]) -> Pcfg:
        if "smoothing" in self.options:  # It was estimated from trees, so its words are final.
            return self
        grammar = split_unless_in(self.grammar, {word for words in sentences for word in words})
        return self if grammar is self.grammar else replace(self, grammar=grammar)

    def best_trees(self, job: Job) -> list[Tree | None]:
        """Return the most probable tree of each sentence."""
        return sentence_task(self, job, "seen").best_trees(job)

    def candidates(self, job: Job, k: int) -> list[list[Tree]]:
        """Return the trees of the cheapest derivations.

        Hidden nodes can give one tree several derivations. So a sentence whose k best derivations
        give fewer than k trees is parsed again for more.
        """
        task = sentence_task(self, job, "seen")
        parser, sentences = task.parser(job.settings), job.sentences
        trees: list[list[Tree]] = [[] for _ in sentences]
        unfinished, most = list(range(len(sentences))), k
        while unfinished and most <= k * _MOST_DERIVATIONS_PER_TREE:
            asked, unfinished = unfinished, []
            found = parser.cheapest([task.sentences[index] for index in asked], most)
            for index, derivations in zip(asked, found, strict=True):
                trees[index] = [*dict.fromkeys(task.tree(d, sentences[index]) for d in derivations)]
                if len(derivations) == most and len(trees[index]) < k:
                    unfinished.append(index)
            most *= 4
        return trees

    def fallback(self, job: Job) -> list[BestTree]:
        answers = [NO_ANSWER] * len(job.sentences)
        left = [
            i for i, words in enumerate(job.sentences) if 0 < len(words) <= limits.RESCUED_TOKENS
        ]
        attempts: list[RuleSet] = ["unseen", "partial"] if any(self.unseen) else ["partial"]
        for rule_set in attempts:
            if not left:
                break
            part = job.part(left)
            trees = sentence_task(self, part, rule_set).best_trees(part)
            for index, tree in zip(left, trees, strict=True):
                if tree:
                    answers[index] = BestTree(tree, is_whole=rule_set == "unseen")
            left = [index for index in left if answers[index] is NO_ANSWER]
        return answers

    def method(
        self, *, k: int | None = None, objective: str | None = None, prune: float | None = None
    ) -> str:
        title = "most probable trees" if k else "most probable tree"
        return f"{title}, approximate: {SEEN_FIRST}" if any(self.unseen) else ""

    def sentence_bits(self, job: Job) -> list[float]:
        return sentence_task(self, job, "unseen").summed_bits(job.settings)

    @property
    def caveat(self) -> str:
        left_out = "new phrases of one child are left out, so each probability is a lower bound"
        return left_out if leaves_out_unary(self) else ""

    def tree_bits(self, trees: Sequence[Tree], settings: Settings) -> list[float]:
        return tree_task(self, trees).summed_bits(settings)


class ScannedPcfg(Pcfg):
    """A grammar over characters whose scanner, such as ANTLR's lexer, rules derivations out.

    A scanner reads only plain text. So there are no partial parses, and a ranking cannot get a
    tree's exact probability by parsing its brackets: it adds up the derivations that it finds.
    """

    def ranked_trees(self, job: Job, k: int) -> list[list[tuple[Tree, float]]]:
        task = sentence_task(self, job, "seen")
        found = task.parser(job.settings).cheapest(task.sentences, k * _MOST_DERIVATIONS_PER_TREE)
        rankings = []
        for words, tokens, derivations in zip(job.sentences, task.sentences, found, strict=True):
            bits: dict[Tree, float] = {}
            for derivation in derivations:
                tree = task.tree(derivation, words)
                bits[tree] = SUM.plus(bits.get(tree, inf), task.bits(derivation, tokens))
            rankings.append(sorted(bits.items(), key=lambda pair: pair[1])[:k])
        return rankings

    def fallback(self, job: Job) -> list[BestTree]:
        return [NO_ANSWER] * len(job.sentences)

    def rules_text(self) -> str:
        assert self.grammar.scanner
        cause = f"a model file does not carry {self.grammar.scanner.title}"
        warn(Notice(cause, "it may derive more sentences", Place(self.path)))
        return super().rules_text()

    def method(
        self, *, k: int | None = None, objective: str | None = None, prune: float | None = None
    ) -> str:
        if not k:
            return ""
        most = k * _MOST_DERIVATIONS_PER_TREE
        return f"most probable trees, approximate: summed over the best {most} derivations"
