"""Measure how near a grammar's language is to the true one: its recall and its precision.

Recall is measured on the test set, or else on samples of the golden grammar. Precision is measured
by asking the judge about the grammar's own samples. Scrambled texts, which are random sequences of
the corpus's tokens, expose a judge or a grammar that accepts nearly anything.
"""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from grambits.base.tokens import joined
from grambits.base.wording import counted
from grambits.corpus.tokenised import Sentence, TokenisedCorpus
from grambits.errors import GrambitsError, Notice
from grambits.grammar.rules import Grammar
from grambits.judging.comparing.accuracy import (
    Accuracy,
    Draws,
    Sampling,
    derives,
    questions,
    shortest,
)
from grambits.judging.comparing.judge import Judge
from grambits.judging.comparing.spacing import Spacing
from grambits.scoring.settings import Settings

SCRAMBLES, LONGEST_SCRAMBLE = 40, 24
"""The number of scrambled texts, and the number of tokens in the longest."""

NONSENSE = (")", "(", "}", "{", "'", '"', "<", "\\")
"""This is added to the scrambled texts, in case every sequence of the corpus's tokens is valid."""


@dataclass(frozen=True, kw_only=True)
class Examiner:
    """What is known of the true language, and the measurements that use it.

    `is_drawn` says that `corpus` was sampled from the golden grammar.
    """

    corpus: TokenisedCorpus
    is_drawn: bool
    test: TokenisedCorpus | None
    negatives: Sequence[Sentence]
    judge: Judge | None
    sampling: Sampling
    settings: Settings

    def warnings(self) -> list[Notice]:
        """Return the problems with the inputs, and do the work that all grammars share."""
        golden = self.judge and self.judge.golden
        notices = [*(golden.warnings if golden else ()), *self._golden_samples[1]]
        valid = chain(self.corpus.sentences, self.test.sentences if self.test else ())
        if overlap := len(set(self.negatives).intersection(valid)):
            cause = f"{overlap} of the negatives are also in the corpus or the test set"
            notices.append(Notice(cause, "check --negatives"))
        _ = self._questions  # Build it once here, so that the workers get it ready-made.
        return notices

    def coverage(
        self, grammar: Grammar, is_baseline: bool, covered: Sequence[Mapping[Sentence, bool]]
    ) -> Accuracy:
        """Return a grammar's accuracy on the sentences that are known to be valid or invalid.

        `covered` says which sentences of the corpus it derives, and then which of the test set.
        """
        if is_baseline:
            bodies = {rule.body for rule in grammar.rules}
            is_derived = {sentence: sentence in bodies for sentence in self._questions.sentences}
        else:
            is_derived = derives(grammar, self._questions, self.settings)
        samples, _ = self._golden_samples
        missed = [sentence for sentence in chain(*samples) if not is_derived[sentence]]
        missed += [sentence for flags in covered for sentence in flags if not flags[sentence]]
        negatives = [sentence for sentence in self.negatives if is_derived[sentence]]
        scrambles = [sentence for sentence in self._invalid_scrambles if is_derived[sentence]]
        accuracy = Accuracy(
            is_judged=self.judge is not None,
            negatives=len(self.negatives),
            negatives_derived=len(negatives),
            scrambles=len(self._invalid_scrambles),
            scrambles_derived=len(scrambles),
            wrongly_accepted=shortest([*negatives, *scrambles]),
            wrongly_rejected=shortest(missed),
        )
        if self.test:
            return accuracy.with_recall(covered[-1])
        if samples.counted:
            return accuracy.with_recall({drawn: is_derived[drawn] for drawn in samples.counted})
        return accuracy

    def draws(self, grammar: Grammar, purpose: str) -> tuple[Draws, list[Notice]]:
        """Return a grammar's samples, or else a warning that `purpose` cannot be measured."""
        if self.judge is None:
            return Draws(), []
        try:
            return self.sampling.draws(grammar, self.corpus.lexicon), []
        except GrambitsError as error:
            return Draws(), [Notice(f"{purpose} is not measured: {error.cause}", "", error.place)]

    @cached_property
    def corpus_sample(self) -> list[Sentence]:
        """The first distinct sentences of the corpus, as many as are drawn from a grammar."""
        return list(dict.fromkeys(self.corpus.sentences))[: self.sampling.samples]

    def validity(self, samples: Iterable[Sentence]) -> dict[Sentence, bool]:
        """Return the judge's answers for `samples`, and for the sentences that test the judge."""
        assert self.judge is not None
        asked = chain(self.corpus_sample, self.negatives, samples)
        new = [sentence for sentence in asked if sentence not in self._scrambles]
        return self._scrambles | self.judge.validity(new, self.corpus.unit)

    def accepts_too_much(self, is_valid: Mapping[Sentence, bool]) -> list[Notice]:
        """Return the signs that the judge accepts invalid text, which makes precision too high."""
        oracle = self.judge and self.judge.oracle
        # A golden grammar that accepts everything still defines the truth, but such an oracle is
        # probably broken.
        if oracle and all(is_valid.values()):
            cause = f"the oracle accepts all {len(is_valid)} texts that it was given, even nonsense"
            remedy = "check that it exits with a status other than 0 on invalid text"
            if oracle.suffixes == {""}:
                remedy = "if it needs a suffix to read the file, write one as in {file}.c"
            return [Notice(cause, remedy)]
        accepted = [sentence for sentence in self.negatives if is_valid[sentence]]
        if (example := shortest(accepted)) is None:
            return []
        name = "the oracle" if oracle else "the golden grammar"
        text = joined(example, self.corpus.unit)[:60]
        cause = f"{name} accepts {counted(len(accepted), 'known negative')}, such as {text!r}"
        return [Notice(cause, f"check {name} and --negatives")]

    def rejects_too_much(self, is_valid: Mapping[Sentence, bool]) -> Iterator[Notice]:
        """Yield the signs that the judge refuses valid text."""
        refused = shortest(sentence for sentence in self.corpus_sample if not is_valid[sentence])
        if refused is not None:
            place = self.corpus.places[self.corpus.sentences.index(refused)]
            cause = "the golden grammar or the oracle rejects this sentence of the corpus"
            yield Notice(cause, "check --golden or --oracle", place)
        if self.judge and self.judge.oracle and (timeouts := self.judge.oracle.timeouts):
            cause = f"the oracle timed out on {counted(timeouts, 'sentence')}, counted as invalid"
            yield Notice(cause, "raise --oracle-timeout")

    @cached_property
    def _golden_samples(self) -> tuple[Draws, list[Notice]]:
        """The golden grammar's samples if they are needed, with white space like the corpus's."""
        golden = self.judge and self.judge.golden
        if not self.judge or not golden or (self.test and not self.sampling.seeks_counterexamples):
            return Draws(), []
        draws, problems = self.draws(golden, "recall on the golden grammar")
        if not self.is_drawn:
            spacing, seed = (
                Spacing(golden, self.corpus_sample, self.judge.settings),
                self.sampling.seed,
            )
            draws = Draws(
                spacing.respaced(draws.counted, seed), spacing.respaced(draws.short, seed)
            )
        return draws, problems

    @cached_property
    def _scrambles(self) -> dict[Sentence, bool]:
        """The scrambled texts, each with whether the judge finds it valid."""
        if self.judge is None:
            return {}
        texts = scrambles(self.corpus_sample, random.Random(self.sampling.seed))
        return self.judge.validity(texts, self.corpus.unit)

    @cached_property
    def _invalid_scrambles(self) -> list[Sentence]:
        return [sentence for sentence, is_valid in self._scrambles.items() if not is_valid]

    @cached_property
    def _questions(self) -> TokenisedCorpus:
        """The sentences that every grammar is asked about, besides the corpus and the test set."""
        asked = chain(*self._golden_samples[0], self.negatives, self._invalid_scrambles)
        return questions(asked, self.corpus.unit)


def scrambles(corpus: Sequence[Sentence], generator: random.Random) -> list[Sentence]:
    """Return texts of many lengths, each made of tokens drawn from anywhere in the corpus."""
    tokens = list(chain.from_iterable(corpus)) or NONSENSE
    lengths = [1 + number % LONGEST_SCRAMBLE for number in range(SCRAMBLES)]
    return [*(tuple(generator.choices(tokens, k=length)) for length in lengths), NONSENSE]
