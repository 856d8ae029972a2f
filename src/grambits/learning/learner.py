"""The whole search, from texts to EBNF: guess the tokens, find the rules, and spell them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from random import Random

from grambits.corpus.corpus import Corpus
from grambits.errors import GrambitsError
from grambits.learning.budget import Budget
from grambits.learning.lexed_corpus import LexedCorpus
from grambits.learning.oracle.queries import Queries
from grambits.learning.oracle.refinement import Refinement
from grambits.learning.restarts import PATIENCE, Restarts
from grambits.learning.result import Written
from grambits.learning.scaling import (
    FIRST_SENTENCES,
    FIRST_TOKENS,
    LONGEST_SENTENCE,
    any_tokens,
    consistent,
    covering,
    grown,
    polished,
    some,
)
from grambits.learning.search.drafts import Draft
from grambits.learning.spelling.lexer_guesses import handicap, lexers
from grambits.scoring.score import Scorer
from grambits.scoring.settings import Settings
from grambits.tokens import Unit

FEWEST_SHORT = 8
"""With so many short sentences, the search starts without abridging long ones, which can err."""

SPELLED_WEIGHT = 0.5
"""Over characters a grammar is about twice as long as over tokens, and says no more."""


class Learner:
    """`result` gives the best grammar so far, also after `run` was interrupted."""

    def __init__(
        self,
        texts: Sequence[str],
        unit: Unit,
        budget: Budget,
        negatives: Sequence[str] = (),
        queries: Queries | None = None,
    ) -> None:
        """`texts` are distinct. Their order changes nothing."""
        self.unit, self.budget, self.queries = unit, budget, queries
        self.texts = Random(budget.seed).sample(sorted(texts), len(texts))
        self.restarts = Restarts(self._corpora(negatives), self._bits_on_sample, budget)
        self._draft: Draft | None = None
        self._refinement: Refinement | None = None

    def _corpora(self, negatives: Sequence[str]) -> list[LexedCorpus]:
        """One for each lexer, all with the same sample."""
        first, unit = self.texts[:FIRST_SENTENCES], self.unit
        corpora = [LexedCorpus(lexer, unit, first) for lexer in lexers(self.texts, unit != "chars")]
        short = [text for text in first if len(corpora[0].tokens(text)) <= LONGEST_SENTENCE]
        if len(short) >= FEWEST_SHORT:
            first = short
        sample = some(corpora[0], first, FIRST_TOKENS, Random(self.budget.seed))
        for corpus in corpora:
            corpus.add(sample)
            corpus.negatives = list(negatives)
        return corpora

    def run(self) -> None:
        if self.restarts.best.corpus.sample:
            self.restarts.run(patience=1 if self.queries else PATIENCE)  # Answers will help more.
        if not self.restarts.best.found:
            return
        corpus, budget = self.restarts.best.corpus, self.budget
        self._draft = grown(corpus, self.restarts.best.found[0].draft, self.texts, budget)
        if self.queries:
            self._refinement = Refinement(corpus, self._draft, self.queries, budget)
            self._refinement.run()
            self._draft, self._refinement = self._refinement.draft, None
        elif not budget.is_over:
            self._draft = polished(corpus, self._draft, self.texts, budget)
        self._draft = consistent(corpus, self._draft, self.texts, budget)

    def result(self) -> Written:
        """It derives every text."""
        best = self.restarts.best
        corpus, draft = best.corpus, self._draft
        if self._refinement:
            draft = self._refinement.draft
        elif draft is None and best.found:
            draft = best.found[0].draft
        whole = draft and covering(corpus, draft, self.texts)
        texts = [*self.texts, *corpus.made_up]
        drafts = [whole] if whole and whole is draft else [whole, any_tokens(corpus, texts)]
        options = [Written(corpus.spelled(each, texts), self.unit) for each in drafts if each]
        if len(options) > 1:
            options.sort(key=lambda written: self._bits(written, self.texts))
        return options[0]

    def _bits_on_sample(self, corpus: LexedCorpus, draft: Draft) -> float:
        written = Written(corpus.spelled(draft, corpus.sample, tied=False), self.unit)
        return self._bits(written, corpus.sample) * handicap(corpus.lexer)

    def _bits(self, written: Written, texts: Sequence[str]) -> float:
        tokenised = Corpus(texts).tokenised(self.unit)
        settings = Settings(choices="adaptive", engine="compiled", jobs=1)
        try:
            score = Scorer(tokenised, settings).score(written.grammar)
        except GrambitsError:  # Too ambiguous or too large, so it is no candidate.
            return math.inf
        return score.total_bits - (1 - SPELLED_WEIGHT * self.budget.weight) * score.grammar_bits
