"""The whole search, from texts to EBNF: guess the tokens, find the rules, and spell them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from random import Random

from grambits.corpus.corpus import Corpus
from grambits.errors import GrambitsError
from grambits.learning.asking.lessons import Lessons
from grambits.learning.asking.teacher import Teacher
from grambits.learning.course import Course
from grambits.learning.growing import (
    FIRST_SENTENCES,
    FIRST_TOKENS,
    any_tokens,
    covering,
    grown,
    polished,
    some,
)
from grambits.learning.result import Written
from grambits.learning.search.drafts import Draft
from grambits.learning.spelling.lexing import lexers
from grambits.learning.tournament import Effort, Tournament
from grambits.scoring.score import Scorer
from grambits.scoring.settings import Settings
from grambits.tokens import Unit

MOST_LEXERS, LEXER_MARGIN = 4, 0.08
"""So many lexers are searched, if their rough price is within so much of the best."""

GUESSED_CHARACTERS = 12_000
"""The lexers are guessed from about so much text."""

SPELLED_WEIGHT = 0.5
"""Over characters a grammar is about twice as long as over tokens, and says no more."""


class Learner:
    """`result` gives the best grammar so far, also after `run` was interrupted."""

    def __init__(
        self,
        texts: Sequence[str],
        unit: Unit,
        effort: Effort,
        negatives: Sequence[str] = (),
        teacher: Teacher | None = None,
    ) -> None:
        """`texts` are distinct. Their order changes nothing."""
        self.unit, self.effort, self.teacher = unit, effort, teacher
        self.texts = Random(effort.seed).sample(sorted(texts), len(texts))
        self.valid = self.texts
        self.tournament = Tournament(self._courses(negatives), self._bits_on_sample, effort)
        self._draft: Draft | None = None
        self._lessons: Lessons | None = None

    def _courses(self, negatives: Sequence[str]) -> list[Course]:
        first, size = [], 0
        for text in self.texts:
            if size < GUESSED_CHARACTERS:
                first.append(text)
                size += len(text)
        guesses = lexers(first, over_words=self.unit != "chars")[:MOST_LEXERS]
        bar = guesses[0][0] * (1 + LEXER_MARGIN)
        courses = [Course(lexer, first) for bits, lexer in guesses if bits <= bar]
        random = Random(self.effort.seed)
        sample = some(courses[0], self.texts[:FIRST_SENTENCES], FIRST_TOKENS, random)
        for course in courses:
            course.add(sample)
            course.negatives = some(course, sorted(negatives, key=len), FIRST_TOKENS, random)
        return courses

    def run(self) -> None:
        if not self.tournament.entrants[0].course.sample:
            return
        self.tournament.run()
        leader = self.tournament.entrants[0]
        if not leader.lines:
            return
        course = leader.course
        self._draft = grown(course, leader.lines[0].draft, self.texts, self.effort)
        if self.teacher:
            self._lessons = Lessons(course, self._draft, self.texts, self.unit, self.teacher)
            self._lessons.run(self.effort)
        elif not self.effort.is_over:
            self._draft = polished(course, self._draft, self.texts, self.effort)

    def result(self) -> Written:
        """It derives every text."""
        leader = self.tournament.entrants[0]
        course, texts, draft = leader.course, self.texts, self._draft
        if self._lessons:
            draft = self._lessons.draft
            missed = set(course.missed(draft, list(self._lessons.valid))).difference(texts)
            texts = [text for text in self._lessons.valid if text not in missed]
        elif draft is None and leader.lines:
            draft = leader.lines[0].draft
        whole = draft and covering(course, draft, texts)
        if whole and whole is draft:
            return Written(course.spelled(whole, texts), self.unit)
        drafts = filter(None, [whole, any_tokens(course, texts)])
        options = [Written(course.spelled(each, texts), self.unit) for each in drafts]
        return (
            min(options, key=lambda written: self._bits(written, self.texts))
            if whole
            else options[0]
        )

    def _bits_on_sample(self, course: Course, draft: Draft) -> float:
        return self._bits(
            Written(course.spelled(draft, course.sample, tied=False), self.unit), course.sample
        )

    def _bits(self, written: Written, texts: Sequence[str]) -> float:
        tokenised = Corpus(texts).tokenised(self.unit)
        settings = Settings(choices="adaptive", engine="compiled", jobs=1)
        try:
            score = Scorer(tokenised, settings).score(written.grammar)
        except GrambitsError:  # Too ambiguous or too large, so it is no candidate.
            return math.inf
        return score.total_bits - (1 - SPELLED_WEIGHT * self.effort.weight) * score.grammar_bits
