"""Ask about a draft's own sentences and about their neighbours, and search again, in rounds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from random import Random

from grambits.corpus.lexicon import Lexicon
from grambits.derivations.sampling import Sampler
from grambits.learning.budget import Budget
from grambits.learning.lexed_corpus import LexedCorpus
from grambits.learning.oracle.mutation import Mutator
from grambits.learning.oracle.queries import Queries
from grambits.learning.oracle.spellings import SpellingTrials
from grambits.learning.result import Written
from grambits.learning.scaling import LONGEST_SENTENCE, covering, some
from grambits.learning.search.drafts import Draft
from grambits.learning.search.objective import Evidence
from grambits.learning.search.runs import Found
from grambits.tokens import joined

ROUNDS = 12
OWN_QUERIES, NEIGHBOUR_QUERIES, SAMPLE_QUERIES = 80, 90, 40
"""In a round: single changes that the draft derives, those that it does not, and its samples."""

FREE_CHOICES = (3, 6, 12, 24, 48)
"""Samples are finished after so many choices, so that they have all sizes."""

ADDED_TOKENS = 200
"""Of the valid texts that the draft misses, so much joins the sample in a round."""

NOVEL_TOKENS, NEGATIVE_TOKENS = 1000, 1800
"""How much of the other valid answers, and of the negatives, the search keeps in view."""

LONGEST_KEPT = 40
"""Longer mutants share long stretches with their originals, which the search would memorise."""

MOST_MUTATED = 200
"""Mutants are made from the sample, and from so many of the shortest valid answers."""

ERROR_BITS = 30.0
"""For each answer that a draft gets wrong."""

WEIGHT = 2.0
"""Of the grammar, beyond the user's weight. Refusals now keep it from deriving too much."""


class Refinement:
    """`draft` is the best so far."""

    def __init__(self, corpus: LexedCorpus, draft: Draft, queries: Queries, budget: Budget) -> None:
        self.corpus, self.draft, self.queries, self.budget = corpus, draft, queries, budget
        self.random = Random(budget.seed)
        self._needed = list(corpus.sample)
        """The first sample, and the valid texts that some draft has missed."""
        self._ever_derived: set[str] = set()
        """Negatives."""
        self._donors: list[Draft] = []

    def run(self) -> None:
        """It ends after two rounds in a row in which no answer was a surprise."""
        calm_rounds = 0
        self._check_sample()
        for number in range(self.budget.scaled(ROUNDS)):
            if self.budget.is_over or not self.queries.left or calm_rounds == 2:
                break
            mutator = self._mutator()
            trials = SpellingTrials(self.corpus, self.draft, mutator, self.queries)
            if number % 4 == 0:
                trials.try_variants()
            misspelt = len(self.corpus.misspelt)
            answers = self._ask_about_mutants(mutator) | trials.respelled(self._ask_about_samples())
            trials.split_off_keywords()
            surprises = self._learn(answers) + len(self.corpus.misspelt) - misspelt
            calm_rounds = 0 if surprises else calm_rounds + 1
            self._search()

    def _check_sample(self) -> None:
        """A sentence that was abridged may be invalid."""
        answers = self.queries.ask(self.corpus.sample)
        self._needed = [text for text in self.corpus.sample if answers.get(text, True)]
        self.corpus.negatives += [text for text in answers if not answers[text]]
        self.corpus.sample = list(self._needed)

    def _mutator(self) -> Mutator:
        corpus = self.corpus
        made_up = sorted(corpus.made_up, key=len)[:MOST_MUTATED]
        places = corpus.places(self.draft, list(dict.fromkeys([*corpus.sample, *made_up])))
        return Mutator(places, corpus, self.random)

    def _ask_about_mutants(self, mutator: Mutator) -> dict[str, bool]:
        own, edited = self._unasked(mutator.derived()), self._unasked(mutator.edited())
        self.random.shuffle(own)
        self.random.shuffle(edited)
        outside = self.corpus.missed(self.draft, [*edited, *self._unasked(mutator.crossed())])
        return self.queries.ask([*own[:OWN_QUERIES], *outside[:NEIGHBOUR_QUERIES]])

    def _unasked(self, texts: Iterable[str]) -> list[str]:
        """One for each row of tokens that no answer has been about."""
        tokens = self.corpus.tokens
        seen = {(), *map(tokens, self.queries.answers)}
        new = {tokens(text): text for text in texts if tokens(text) not in seen}
        return [text for row, text in new.items() if len(row) <= LONGEST_SENTENCE]

    def _ask_about_samples(self) -> dict[str, bool]:
        corpus, valid = self.corpus, [*self.corpus.sample, *self.corpus.made_up]
        grammar = Written(corpus.spelled(self.draft, valid), corpus.unit).grammar
        sampler = Sampler(grammar, Lexicon(" ".join(valid).split()), whole_classes=True)
        drawn = {
            joined(sentence, corpus.unit): None
            for choices in FREE_CHOICES
            for sentence in sampler.sentences(SAMPLE_QUERIES, self.random.getrandbits(32), choices)
        }
        new = [text for text in drawn if text not in self.queries.answers]
        short = [text for text in new if 0 < len(corpus.tokens(text)) <= LONGEST_SENTENCE / 4]
        # Where spellings ran together or made a keyword, the answer would be about other tokens.
        usable = [t for t in corpus.not_missed(self.draft, short) if not self._hides_keyword(t)]
        return self.queries.ask(self.random.sample(usable, min(len(usable), SAMPLE_QUERIES)))

    def _hides_keyword(self, text: str) -> bool:
        keywords = tuple(word for word in self.corpus.lexer.keywords if len(word) > 1)
        words = set(self.corpus.lexed(text).texts).difference(keywords)
        return any(word.startswith(keywords) or word.endswith(keywords) for word in words)

    def _learn(self, answers: Mapping[str, bool]) -> int:
        """Returns the number of answers that the draft did not expect."""
        corpus, texts = self.corpus, sorted(answers, key=len)
        missed = set(corpus.missed(self.draft, texts))
        corpus.made_up |= dict.fromkeys(text for text in texts if answers[text])
        corpus.negatives += [text for text in texts if not answers[text]]
        return sum(answers[text] == (text in missed) for text in texts)

    def _novel(self) -> list[str]:
        """The shortest valid answers that take an alternative at a place where no other does."""
        corpus = self.corpus
        seen = set().union(*corpus.places(self.draft, self._needed).trees.steps())
        texts, novel = corpus.not_missed(self.draft, sorted(corpus.made_up, key=len)), []
        for text, steps in zip(texts, corpus.places(self.draft, texts).trees.steps(), strict=True):
            if not steps <= seen:
                novel.append(text)
                seen |= steps
        return novel

    def _search(self) -> None:
        """Again, if the draft misses a valid text or derives an invalid one."""
        corpus = self.corpus
        missed = sorted(corpus.missed(self.draft, list(corpus.made_up)), key=len)
        added = some(corpus, missed, ADDED_TOKENS, self.random)
        self._needed += filter(self._is_short, added)
        novel = some(corpus, filter(self._is_short, self._novel()), NOVEL_TOKENS, self.random)
        corpus.sample = []
        corpus.add(self._needed + added + novel)
        if (start := covering(corpus, self.draft, corpus.sample)) is None:
            return
        negatives = corpus.ungrammatical()
        derived = corpus.not_missed(start, negatives)
        if start is self.draft and not derived:
            return
        in_view = some(corpus, derived, NEGATIVE_TOKENS // 3, self.random)
        self._ever_derived.update(in_view)
        negatives.sort(key=lambda text: text not in self._ever_derived)
        in_view = some(corpus, dict.fromkeys(in_view + negatives), NEGATIVE_TOKENS, self.random)
        evidence = replace(corpus.evidence(in_view), negative_bits=ERROR_BITS / WEIGHT)
        others = [*self._fresh_drafts(evidence), *self._donors]
        donors = [d for each in others if (d := covering(corpus, each, corpus.sample))]
        found = self._results(evidence, [start, *donors[:1]], donors)
        found.sort(key=lambda each: each.bits + ERROR_BITS * self._errors(each.draft))
        self.draft, *self._donors = [each.draft for each in found] or [start]

    def _fresh_drafts(self, evidence: Evidence) -> list[Draft]:
        """Learned anew from the shorter sentences, which show their structure best."""
        shortest = sorted(evidence.sentences, key=len)[: 2 * len(evidence.sentences) // 3 + 1]
        short = replace(evidence, sentences=shortest)
        drafts = [each.draft for each in self._results(short, [None] * 4, [])]
        return [each.draft for each in self._results(short, drafts[:2], drafts)]

    def _results(
        self, evidence: Evidence, drafts: Sequence[Draft | None], donors: Sequence[Draft]
    ) -> list[Found]:
        """Of a run from each draft, the best first."""
        runs = [self.budget.new_run(evidence, draft, donors) for draft in drafts]
        runs = [replace(run, weight=WEIGHT * run.weight) for run in runs]
        found = self.budget.results(runs, f"{self.queries.count:,} queries so far")
        return sorted(filter(None, found), key=attrgetter("bits"))

    def _is_short(self, text: str) -> bool:
        return len(self.corpus.tokens(text)) <= LONGEST_KEPT

    def _errors(self, draft: Draft) -> int:
        """On all the answers so far. The search itself sees only some."""
        corpus = self.corpus
        missed = corpus.missed(draft, list(corpus.made_up))
        return len(missed) + len(corpus.not_missed(draft, corpus.ungrammatical()))
