"""The samples as the learners see them, with all that the oracle and the negatives add."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain

from grambits.base.tokens import Unit
from grambits.grammar.source.expressions import Source
from grambits.learning.brackets import is_balanced
from grambits.learning.lexing.guessing import guess_lexer
from grambits.learning.lexing.lexer import Lexer
from grambits.learning.lexing.roles import find_roles
from grambits.learning.lexing.terminals import Sample, Terminals
from grambits.learning.oracle import SampleText
from grambits.learning.parsing import ParseTree, TokenParser, estimated_recall, flattened
from grambits.learning.rules import RuleCounts, listing, start_of, summed
from grambits.learning.thresholds import indices_that_fit
from grambits.learning.writing.grammar import text_grammar
from grambits.learning.writing.layout import lists_with_separating_gaps
from grambits.learning.writing.observations import Observations

GUESSED_CHARACTERS = 200_000
"""The lexer is guessed from so much of the corpus."""

RECALL_TOKENS = 300_000
"""Recall is measured on so much of the corpus."""


class LexedCorpus:
    """A sentence is a string of terminals. Different texts may have the same sentence."""

    def __init__(self, texts: Sequence[SampleText], unit: Unit, lexer: Lexer | None) -> None:
        if unit == "chars" and lexer is None:
            some = [texts[index] for index in indices_that_fit(map(len, texts), GUESSED_CHARACTERS)]
            lexer = guess_lexer(["".join(text) for text in some])
        self.unit, self.terminals = unit, Terminals(texts, lexer)
        self.sentences = [sample.sentence for sample in self.terminals.samples]
        distinct = list(dict.fromkeys(self.sentences))
        self.brackets = self.terminals.brackets(distinct)
        self.roles = find_roles(self.terminals.keys, self.balanced(distinct), self.brackets)
        self.confirmed: list[Sample] = []
        """The texts that the oracle found valid."""
        self.refused: dict[str, int] = {}
        """The sentences of invalid texts, and how many times each counts."""

    def balanced(self, sentences: Iterable[str]) -> list[str]:
        """Return the sentences whose brackets are balanced. Only those are learned from."""
        return [sentence for sentence in sentences if is_balanced(sentence, self.brackets)]

    def valid(self) -> list[str]:
        """Return the distinct sentences of the samples and of the confirmed texts."""
        return list(
            dict.fromkeys([*self.sentences, *(sample.sentence for sample in self.confirmed)])
        )

    def invalid(self) -> list[str]:
        """Return the sentences of the invalid texts, except those that a valid text has too.

        Such a text is wrong inside one of its tokens, which no rule over terminals can mend.
        """
        valid = set(self.valid())
        return [sentence for sentence in self.refused if sentence not in valid]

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
        chosen = indices_that_fit(map(len, self.sentences), RECALL_TOKENS)
        sentences = [self.sentences[index] for index in chosen]
        trees = self.trees(counts, sentences)
        return estimated_recall([trees.get(sentence) for sentence in sentences])

    def wrong_answers(self, counts: RuleCounts) -> int:
        """Return on how many of the oracle's answers and the negatives the grammar is wrong."""
        missed = self.missed(counts, [sample.sentence for sample in self.confirmed])
        return len(missed) + len(self.trees(counts, self.invalid()))

    def source(self, counts: RuleCounts) -> Source:
        """Return the grammar as one over text. It lists each sample that the rules miss."""
        trees = self._trees_for_all(counts)
        seen = self._observed(trees)
        if empty_lists := lists_with_separating_gaps(seen, self.terminals.lexer):
            trees = self._trees_for_all(flattened(list(trees.values()), empty_lists))
            seen = self._observed(trees)
        return text_grammar(seen, self.terminals, self.unit)

    def _trees_for_all(self, counts: RuleCounts) -> dict[str, ParseTree]:
        """Return trees of the valid sentences. A sample that the rules miss gets a new rule."""
        trees = self.trees(counts, self.valid())
        if missed := [sentence for sentence in self.sentences if sentence not in trees]:
            counts = counts | {start_of(counts) + sentence: 1 for sentence in missed}
            trees = self.trees(counts, self.valid())
        if not all(sentence in trees for sentence in self.sentences):  # It is too ambiguous.
            trees = self.trees(listing(self.sentences), self.sentences)
        return trees

    def _observed(self, trees: dict[str, ParseTree]) -> Observations:
        seen = Observations(summed((node.rule, 1) for tree in trees.values() for node in tree))
        for sample in chain(self.terminals.samples, self.confirmed):
            if tree := trees.get(sample.sentence):
                seen.add(tree, sample.tokens)
        return seen
