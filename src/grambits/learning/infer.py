"""Infer a grammar from samples: the first box of Figure 1 in Smith et al. (1994)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from statistics import harmonic_mean
from typing import Literal, Unpack, get_args

from grambits import limits
from grambits.base.files import AnyPath
from grambits.base.tokens import Unit, joined
from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import Sentence, TokenisedCorpus
from grambits.errors import GrambitsError, Notice
from grambits.grammar.rules import Grammar
from grambits.inputs import CorpusLike, GrammarLike, as_corpus, as_grammar
from grambits.judging.comparing.accuracy import Sampling, derives, questions
from grambits.judging.comparing.judge import Judge
from grambits.judging.comparing.oracle import ORACLE_SECONDS, Oracle
from grambits.learning.budget import Budget, surviving_ctrl_c
from grambits.learning.classic.enumeration import GRAMMARS, enumerated
from grambits.learning.classic.reversible import reversible
from grambits.learning.corpus import RECALL_TOKENS
from grambits.learning.learner import FEW_SAMPLES, Learner
from grambits.learning.lexing.lexer import Lexer
from grambits.learning.lexing.user_lexer import load_lexer
from grambits.learning.oracle import Questions, SampleText
from grambits.learning.result import EbnfGrammar, Inference, Share
from grambits.learning.thresholds import indices_that_fit
from grambits.scoring.score import measure
from grambits.scoring.settings import SettingOptions, Settings

Method = Literal["search", "sequitur", "reversible", "enumerate"]

QUERIES = 2500
"""An oracle is asked about at most so many sentences, unless the caller says otherwise."""

PRECISION_SAMPLES = 200
"""So many of the questions are kept for measuring the precision, but at most a fifth."""

RECALL_EFFORT = 0.15
"""The search that measures the recall gets this share of the effort."""

MEASURING_SHARE = 0.15
"""This share of a time limit is kept for measuring the recall and the precision."""


@surviving_ctrl_c()
def infer(
    corpus: CorpusLike,
    *,
    tokens: Unit | None = None,
    method: Method = "search",
    weight: float = 1.0,
    effort: float = 1.0,
    seed: int = 0,
    seconds: float | None = None,
    negatives: CorpusLike | None = None,
    golden: GrammarLike | None = None,
    oracle: str | None = None,
    oracle_timeout: float = ORACLE_SECONDS,
    max_queries: int = QUERIES,
    k: int = 1,
    lexer: AnyPath | None = None,
    **settings: Unpack[SettingOptions],
) -> Inference:
    """Search for a grammar that makes a short message of `corpus`, and derives all its sentences.

    `weight` multiplies the grammar's bits, so a larger one generalises more. The same `seed` and
    `effort` give the same grammar, unless `seconds` or Ctrl-C ends the search early. A `golden`
    grammar or an `oracle` command is asked whether sentences are valid. `lexer` names a file
    whose tokens take the place of the guessed ones.
    """
    if method not in get_args(Method):
        raise GrambitsError(f"method cannot be {method!r}", f"use one of {get_args(Method)}")
    scoring = Settings(**settings)
    budget = Budget(weight, effort, seed, seconds, scoring)
    corpus = as_corpus(corpus)
    tokenised = corpus.tokenised(tokens or corpus.unit or "chars")
    texts, unit = distinct_texts(tokenised), tokenised.unit
    if method != "search":
        if any(given is not None for given in (negatives, golden, oracle, lexer)):
            cause = f"the method {method} learns from the samples alone"
            raise GrambitsError(cause, "drop --method, or the negatives, the oracle and the lexer")
        grammar = _classic(method, tokenised, k, budget)
        score = measure(grammar, tokenised, scoring)
        return Inference(score, stopped=budget.stopped, warnings=grammar.warnings)
    if lexer is not None and unit != "chars":
        raise GrambitsError(f"a lexer cuts characters, not {unit}", "drop --lexer or --tokens")
    given_lexer = None if lexer is None else load_lexer(lexer)
    invalid = _invalid_texts(negatives, texts, unit)
    command = None if oracle is None else Oracle(oracle, oracle_timeout, scoring.jobs)
    judge = Judge.of(None if golden is None else as_grammar(golden), command, scoring)
    kept_queries = min(PRECISION_SAMPLES, max_queries // 5)
    asked = Questions(judge, max_queries - kept_queries, unit) if judge else None
    budget.deadline -= MEASURING_SHARE * (seconds or 0)
    if asked:
        _check_oracle(asked, texts, budget)
    learner = Learner(texts, unit, budget, invalid, asked, lexer=given_lexer)
    learner.run()
    used_lexer, precision = learner.corpus.terminals.lexer, None
    if asked:
        asked.most = max_queries
        written, precision = _most_accurate(learner, asked, kept_queries, tokenised.lexicon)
    else:
        written = EbnfGrammar(learner.source())
    del learner  # The tokens of a large corpus take much memory.
    result = Inference(
        measure(written.grammar, tokenised, scoring),
        written,
        warnings=_derived_negatives(written.grammar, invalid, scoring) + _timeouts(asked),
        precision=precision,
        queries=asked.count if asked else 0,
        timeouts=asked.timeouts if asked else 0,
        lexer=used_lexer.description if used_lexer else "",
    )
    recall = _recall(texts, unit, invalid, given_lexer, budget)
    return replace(result, recall=recall, stopped=budget.stopped)


def distinct_texts(tokenised: TokenisedCorpus) -> list[SampleText]:
    """Return each sentence once, since many copies of a few sentences are best memorised."""
    if not tokenised.sentences:
        raise GrambitsError("the corpus has no sentences", "give some samples to learn from")
    distinct = dict.fromkeys(tokenised.sentences)
    if sum(map(len, distinct)) > limits.LEARNED_TOKENS:
        cause = f"the distinct sentences have over {limits.LEARNED_TOKENS:,} tokens"
        raise GrambitsError(cause, "learn from some of them, and score the grammar on all")
    return [_text(sentence, tokenised.unit) for sentence in distinct]


def _text(sentence: Sentence, unit: Unit) -> SampleText:
    return "".join(sentence) if unit == "chars" else sentence


def _invalid_texts(
    negatives: CorpusLike | None, valid: list[SampleText], unit: Unit
) -> list[SampleText]:
    if negatives is None:
        return []
    tokenised, known = as_corpus(negatives).tokenised(unit), set(valid)
    texts = [_text(sentence, unit) for sentence in tokenised.sentences]
    for text, place in zip(texts, tokenised.places, strict=True):
        if text in known:
            raise GrambitsError("this negative is in the corpus too", "take it out of one", place)
    return list(dict.fromkeys(texts))


def _derived(grammar: Grammar, texts: Sequence[SampleText], settings: Settings) -> list[Sentence]:
    answers = derives(grammar, questions(map(tuple, texts), grammar.unit), settings)
    return [sentence for sentence, is_derived in answers.items() if is_derived]


def _derived_negatives(
    grammar: Grammar, invalid: list[SampleText], settings: Settings
) -> list[Notice]:
    if not (derived := _derived(grammar, invalid, settings)):
        return []
    example = min((joined(sentence, grammar.unit) for sentence in derived), key=len)[:60]
    cause = f"the grammar derives {len(derived):,} of the negatives, such as {example!r}"
    return [Notice(cause, "raise --effort, or give valid samples that are more like them")]


def _check_oracle(asked: Questions, texts: list[SampleText], budget: Budget) -> None:
    """Ask about a few of the samples, which shows a wrong command at once."""
    shortest = sorted(texts, key=lambda text: (len(text), tuple(text)))[:3]
    with budget.interruptible():
        answers = asked.ask(shortest, budget.seconds_left / 2)
        if answers and not any(answers.values()):
            example = joined(next(iter(answers)), asked.unit)[:60]
            cause = f"the oracle refuses the samples themselves, such as {example!r}"
            raise GrambitsError(cause, "check --oracle or --golden, and --tokens")


def _most_accurate(
    learner: Learner, asked: Questions, samples: int, lexicon: Lexicon
) -> tuple[EbnfGrammar, Share | None]:
    """Return the learner's grammar with the best F1, and its precision, which the oracle gives."""
    corpus, grammars = learner.corpus, learner.grammars()
    best: tuple[EbnfGrammar, Share] | None = None
    best_f1 = -1.0
    for counts in grammars:
        written = EbnfGrammar(corpus.source(counts))
        precision = _precision(written, asked, samples // len(grammars), lexicon, learner.budget)
        if precision is None:
            return best or (written, None)
        f1 = harmonic_mean([precision.passed / precision.of, corpus.recall(counts)])
        if f1 > best_f1:
            best, best_f1 = (written, precision), f1
    assert best is not None
    return best


def _precision(
    written: EbnfGrammar, asked: Questions, samples: int, lexicon: Lexicon, budget: Budget
) -> Share | None:
    """Return how many samples of the grammar the oracle accepts, or None if there is no time."""
    with budget.interruptible():
        if samples and budget.seconds_left:
            sampling = Sampling(samples, budget.seed, seeks_counterexamples=False)
            texts = [_text(s, asked.unit) for s in sampling.draws(written.grammar, lexicon).counted]
            if answers := asked.ask(texts, budget.seconds_left / 3):
                return Share(sum(answers.values()), len(answers))
    return None


def _timeouts(asked: Questions | None) -> list[Notice]:
    if asked is None or not asked.timeouts:
        return []
    cause = f"the oracle timed out on {asked.timeouts:,} of {asked.count:,} sentences"
    return [Notice(f"{cause}, which taught nothing", "raise --oracle-timeout")]


def _recall(
    texts: list[SampleText],
    unit: Unit,
    invalid: list[SampleText],
    lexer: Lexer | None,
    budget: Budget,
) -> Share | None:
    """Learn anew from four fifths of the texts, and return how many others are derived."""
    shuffled = Random(budget.seed).sample(sorted(texts, key=tuple), len(texts))
    chosen = [shuffled[index] for index in indices_that_fit(map(len, shuffled), RECALL_TOKENS)]
    if len(chosen) < FEW_SAMPLES:
        return None
    held_back, trained = chosen[: len(chosen) // 5], chosen[len(chosen) // 5 :]
    recall, rest = None, budget.rest(RECALL_EFFORT)
    with budget.interruptible():
        learner = None if rest.is_over else Learner(trained, unit, rest, invalid, lexer=lexer)
        if learner and not rest.is_over:  # Without time to search, the figure would mislead.
            learner.run()
            if rest.seconds_left:
                grammar = EbnfGrammar(learner.source()).grammar
                quick = Settings(engine="compiled", jobs=budget.execution.jobs)
                recall = Share(len(_derived(grammar, held_back, quick)), len(held_back))
    budget.ran_out |= rest.ran_out
    return recall


def _classic(method: Method, tokenised: TokenisedCorpus, k: int, budget: Budget) -> Grammar:
    if method == "reversible":
        return reversible(tokenised, k)
    if method == "enumerate":
        return enumerated(tokenised, budget.scaled(GRAMMARS), budget)
    from grambits.learning.classic.sequitur import sequitur  # It loads Numba.

    return sequitur(tokenised)
