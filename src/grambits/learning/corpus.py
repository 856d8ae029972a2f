"""The samples and the negatives as the learners see them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from random import Random

from grambits.base.tokens import Unit
from grambits.grammar.source.expressions import Source
from grambits.learning.brackets import is_balanced
from grambits.learning.lexing.checking import asked_keywords, with_asked_space
from grambits.learning.lexing.guessing import guess_lexer
from grambits.learning.lexing.lexer import Lexer
from grambits.learning.lexing.markup import MARKUP_LEXER
from grambits.learning.lexing.roles import find_roles
from grambits.learning.lexing.terminals import Terminals
from grambits.learning.oracle import Questions, SampleText
from grambits.learning.parsing import ParseTree, TokenParser, estimated_recall, flattened
from grambits.learning.rules import RuleCounts, listing, start_of, summed
from grambits.learning.thresholds import first_that_fit
from grambits.learning.writing.grammar import text_grammar
from grambits.learning.writing.layout import lists_with_separating_gaps
from grambits.learning.writing.observations import Observations

GUESSED_CHARACTERS = 200_000
"""The lexer is guessed from so much of the corpus."""

RECALL_TOKENS = 300_000
"""Recall is measured on so much of the corpus."""


def shuffled(texts: Sequence[SampleText], random: Random) -> list[SampleText]:
    """Return the texts in a random order, which does not depend on the order that they had."""
    return random.sample(sorted(texts, key=tuple), len(texts))


class LexedCorpus:
    """A sentence is a string of terminals. Different texts may have the same sentence."""

    def __init__(
        self,
        texts: Sequence[SampleText],
        unit: Unit,
        lexer: Lexer | None,
        negatives: Sequence[SampleText] = (),
        questions: Questions | None = None,
    ) -> None:
        if unit == "chars" and lexer is None:
            some = first_that_fit(texts, GUESSED_CHARACTERS)
            lexer = guess_lexer(["".join(text) for text in some])
        self.unit, self.terminals = unit, Terminals(texts, lexer)
        if lexer and questions:
            if lexer != MARKUP_LEXER:
                self.terminals.lexer = with_asked_space(lexer, self.terminals.samples, questions)
            self.terminals.prepare_for_oracle(asked_keywords(self.terminals, questions))
        self.sentences = [sample.sentence for sample in self.terminals.samples]
        distinct = list(dict.fromkeys(self.sentences))
        self.brackets = self.terminals.brackets(distinct)
        self.roles = find_roles(self.terminals.keys, self.balanced(distinct), self.brackets)
        valid = set(distinct)
        refused = dict.fromkeys(self.terminals.sample(text).sentence for text in negatives)
        self.invalid = [sentence for sentence in refused if sentence not in valid]
        """The sentences of the negatives, except those that a sample has too.

        Such a negative is wrong inside one of its tokens, which no rule over terminals can mend.
        """

    def balanced(self, sentences: Iterable[str]) -> list[str]:
        """Return the sentences whose brackets are balanced. Only those are learned from."""
        return [sentence for sentence in sentences if is_balanced(sentence, self.brackets)]

    def trees(self, counts: RuleCounts, sentences: Iterable[str]) -> dict[str, ParseTree]:
        """Return a tree for each of the sentences that the grammar derives."""
        distinct = list(dict.fromkeys(sentences))
        trees = TokenParser(counts, self.terminals.matches()).trees(distinct) if distinct else []
        return {sentence: tree for sentence, tree in zip(distinct, trees, strict=True) if tree}

    def missed(self, counts: RuleCounts, sentences: Sequence[str]) -> list[str]:
        """Return the distinct sentences that the grammar does not derive, the shortest first."""
        trees = self.trees(counts, sentences)
        return sorted(
            (sentence for sentence in dict.fromkeys(sentences) if sentence not in trees), key=len
        )

    def recall(self, counts: RuleCounts) -> float:
        """Estimate recall as the share of the samples whose rules other samples use too."""
        sentences = first_that_fit(self.sentences, RECALL_TOKENS)
        trees = self.trees(counts, sentences)
        return estimated_recall([trees.get(sentence) for sentence in sentences])

    def source(self, counts: RuleCounts) -> Source:
        """Return the grammar as one over text. It lists each sample that the rules miss."""
        trees = self._trees_for_all(counts)
        seen = self._observed(trees)
        if empty_lists := lists_with_separating_gaps(seen, self.terminals.lexer):
            trees = self._trees_for_all(flattened(list(trees.values()), empty_lists))
            seen = self._observed(trees)
        return text_grammar(seen, self.terminals, self.unit)

    def source_with_unused(self, counts: RuleCounts) -> Source:
        """Return the grammar as `source` does, but with the rules that no sample uses too."""
        seen = self._observed(self._trees_for_all(counts), counts)
        return text_grammar(seen, self.terminals, self.unit)

    def _trees_for_all(self, counts: RuleCounts) -> dict[str, ParseTree]:
        """Return trees of the sentences. A sample that the rules miss gets a new rule."""
        trees = self.trees(counts, self.sentences)
        if missed := [sentence for sentence in self.sentences if sentence not in trees]:
            counts = counts | {start_of(counts) + sentence: 1 for sentence in missed}
            trees = self.trees(counts, self.sentences)
        if not all(sentence in trees for sentence in self.sentences):  # It is too ambiguous.
            trees = self.trees(listing(self.sentences), self.sentences)
        return trees

    def _observed(self, trees: dict[str, ParseTree], kept: Iterable[str] = ()) -> Observations:
        used = summed((node.rule, 1) for tree in trees.values() for node in tree)
        seen = Observations(used | {rule: 0 for rule in kept if rule not in used})
        for sample in self.terminals.samples:
            if tree := trees.get(sample.sentence):
                seen.add(tree, sample.tokens)
        return seen
