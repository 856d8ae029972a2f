"""A stochastic tree-adjoining grammar as a model.

Like a PCFG (see task.py), it is run in two forms: over words with their tags, to parse sentences,
and over words and brackets, to find the probability of a given tree.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from grambits import limits
from grambits.base.algebra.semirings import SUM
from grambits.engines.adjoining.binary import TreeRule
from grambits.engines.adjoining.chart import TokenOptions, TreeSet
from grambits.engines.adjoining.forest import TagForest
from grambits.engines.adjoining.parser import for_each, tree_set
from grambits.formats.stag import to_stag
from grambits.grammar.adjoining import Deriver, NodeLabel
from grambits.grammar.properties import require_a_sentence
from grambits.grammar.trees.outline import CLOSE, Open
from grambits.grammar.trees.tree import TOP, Tree
from grambits.scoring.choices import rule_bits
from grambits.scoring.settings import Settings
from grambits.treebank.models.base import (
    BITS_PER_LONE_WORD,
    BITS_PER_PHRASE,
    NO_ANSWER,
    BestTree,
    Job,
    ListedModel,
)

DERIVATIONS_PER_TREE = 100
"""To rank k trees, at most k times this many derivations are looked at."""


class _Tagged(NamedTuple):
    word: str
    tag: str | None


@dataclass(frozen=True)
class _Bracket:
    """A token of a tree's text. A closing bracket has no label."""

    label: str | None = None


class Stag(ListedModel):
    def best_trees(self, job: Job) -> list[Tree | None]:
        return for_each(self._best_tree, _tagged(job), job.settings)

    def ranked_trees(self, job: Job, k: int) -> list[list[tuple[Tree, float]]]:
        return for_each(partial(self._ranked_trees, k), _tagged(job), job.settings)

    def fallback(self, job: Job) -> list[BestTree]:
        return for_each(self._fewest_phrases, _tagged(job), job.settings)

    def sentence_bits(self, job: Job) -> list[float]:
        return for_each(self._sentence_bits, _tagged(job), job.settings)

    def tree_bits(self, trees: Sequence[Tree], settings: Settings) -> list[float]:
        """Parse each tree's brackets and words, which have exactly the derivations of that tree."""
        return for_each(self._text_bits, [_text(tree) for tree in trees], settings)

    def rules_text(self) -> str:
        return to_stag(self.grammar)

    def method(
        self, *, k: int | None = None, objective: str | None = None, prune: float | None = None
    ) -> str:
        return "" if k else "the tree of the most probable derivation"

    @cached_property
    def _costs(self) -> list[float]:
        require_a_sentence(self.grammar)
        return rule_bits(self.grammar, "weights")

    @cached_property
    def _deriver(self) -> Deriver:
        return Deriver(self.grammar)

    @cached_property
    def _over_words(self) -> TreeSet:
        return tree_set(self.grammar, self._costs, _with_tags)

    @cached_property
    def _over_brackets(self) -> TreeSet:
        return tree_set(self.grammar, self._costs, _with_brackets)

    @cached_property
    def _tokens_of(self) -> dict[str, list[_Tagged]]:
        """For each word, its tokens: one for each tag that it has in the grammar."""
        uses = defaultdict(list)
        for token in self._over_words.known:
            assert isinstance(token, _Tagged)
            uses[token.word].append(token)
        return {word: sorted(tokens, key=str) for word, tokens in uses.items()}

    def _lattice(self, sentence: Sequence[_Tagged]) -> TokenOptions:
        """Return the tokens that each word may be. One without a given tag may have any."""
        return [[token] if token.tag else self._tokens_of.get(token.word, []) for token in sentence]

    def _forest(self, sentence: Sequence[_Tagged]) -> TagForest | None:
        return self._over_words.forest(self._lattice(sentence))

    def _fewest_phrases(self, sentence: Sequence[_Tagged]) -> BestTree:
        """Return the partial parse that covers the sentence with the fewest phrases."""
        if not 0 < len(sentence) <= limits.RESCUED_TOKENS:
            return NO_ANSWER
        phrase_rule, word_rule = len(self._costs), len(self._costs) + 1
        rows = self._over_words.rows(self._lattice(sentence), phrase_rule, word_rule)
        parts: list[list[int]] = []
        for rule in next(rows.derivations([*self._costs, BITS_PER_PHRASE, BITS_PER_LONE_WORD])):
            if rule in (phrase_rule, word_rule):
                parts.append([])
            else:
                parts[-1].append(rule)
        # A word outside any phrase gets a placeholder, which `with_words` replaces.
        row = [Tree.of(self._deriver.outline(part)) if part else "word" for part in parts]
        return BestTree(Tree(TOP, row).with_words([word for word, _ in sentence]), is_whole=False)

    def _bits(self, forest: TagForest | None) -> float:
        return max(0.0, forest.inside(self._costs, SUM)[forest.root]) if forest else math.inf

    def _sentence_bits(self, sentence: Sequence[_Tagged]) -> float:
        return self._bits(self._forest(sentence))

    def _text_bits(self, text: Sequence[Hashable]) -> float:
        return self._bits(self._over_brackets.forest([(token,) for token in text]))

    def _trees(self, forest: TagForest | None) -> Iterator[Tree]:
        if forest is not None:
            for derivation in forest.derivations(self._costs):
                yield Tree.of(self._deriver.outline(derivation))

    def _best_tree(self, sentence: Sequence[_Tagged]) -> Tree | None:
        return next(self._trees(self._forest(sentence)), None)

    def _ranked_trees(self, k: int, sentence: Sequence[_Tagged]) -> list[tuple[Tree, float]]:
        """Return the k most probable trees, found by going through the best derivations.

        It stops once the trees not yet found have too little probability left to change the
        ranking.
        """
        forest = self._forest(sentence)
        total, share_left = self._bits(forest), 1.0
        found: dict[Tree, float] = {}
        for tree in islice(self._trees(forest), k * DERIVATIONS_PER_TREE):
            if tree not in found:
                found[tree] = self._text_bits(_text(tree))
                share_left -= 2.0 ** (total - found[tree])
                if len(found) >= k and share_left <= 2.0 ** (total - sorted(found.values())[k - 1]):
                    break
        return sorted(found.items(), key=lambda pair: pair[1])[:k]


def _tagged(job: Job) -> list[list[_Tagged]]:
    return [[*map(_Tagged, words, job.tags_of(i))] for i, words in enumerate(job.sentences)]


def _text(tree: Tree) -> list[Hashable]:
    """Return a tree as a sequence of brackets and words."""
    text: list[Hashable] = []
    for piece in tree.outline():
        if piece is CLOSE:
            text.append(_Bracket())
        elif isinstance(piece, Open):
            text.append(_Bracket(piece.label))
        else:
            text.append(piece)
    return text


def _with_tags(rule: TreeRule) -> TreeRule:
    """Return the elementary tree with each word paired with its tag.

    A word that is an only child has its parent as its tag. Adjunction cannot come between them.
    """
    outline = list(rule.outline)
    for index, piece in enumerate(rule.outline):
        if isinstance(piece, str):
            before, after = rule.outline[index - 1], rule.outline[index + 1]
            tag = before.label.name if isinstance(before, Open) and after is CLOSE else None
            outline[index] = _Tagged(piece, tag)
    return rule._replace(outline=outline)


def _with_brackets(rule: TreeRule) -> TreeRule:
    """Return the elementary tree with each labelled node deriving its own brackets."""
    outline: list[Hashable] = []
    labels: list[NodeLabel] = []
    for piece in rule.outline:
        if piece is CLOSE and labels.pop().name is not None:
            outline.append(_Bracket())
        outline.append(piece)
        if isinstance(piece, Open):
            labels.append(piece.label)
            if piece.label.name is not None:
                outline.append(_Bracket(piece.label.name))
    return rule._replace(outline=outline)
