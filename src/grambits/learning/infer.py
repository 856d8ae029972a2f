"""Infer a grammar from samples: the first box of Figure 1 in Smith et al. (1994)."""

from __future__ import annotations

from random import Random
from typing import Literal, Unpack, get_args

from grambits import limits
from grambits.base.files import AnyPath
from grambits.base.tokens import Unit, joined
from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.errors import GrambitsError, Notice
from grambits.grammar.rules import Grammar
from grambits.inputs import CorpusLike, GrammarLike, as_corpus, as_grammar
from grambits.judging.comparing.judge import Judge
from grambits.judging.comparing.oracle import ORACLE_SECONDS, Oracle
from grambits.learning.asking.learner import AskingLearner
from grambits.learning.budget import Budget, surviving_ctrl_c
from grambits.learning.classic.enumeration import GRAMMARS, enumerated
from grambits.learning.classic.reversible import reversible
from grambits.learning.corpus import LexedCorpus, shuffled
from grambits.learning.learner import Learner
from grambits.learning.lexing.lexer import Lexer
from grambits.learning.lexing.user_lexer import load_lexer
from grambits.learning.measuring import (
    PRECISION_SAMPLES,
    Candidate,
    derived,
    does_asking_win,
    held_out_recall,
    precision_of,
)
from grambits.learning.oracle import Questions, SampleText, sample_text
from grambits.learning.result import EbnfGrammar, Inference
from grambits.scoring.score import measure
from grambits.scoring.settings import SettingOptions, Settings

Method = Literal["search", "sequitur", "reversible", "enumerate"]

QUERIES = 150_000
"""An oracle is asked about at most so many sentences, unless the caller says otherwise."""

MEASURING_SHARE = 0.15
"""This share of a time limit is kept for measuring the recall and the precision."""

UNASKED_SHARE = 0.25
"""With an oracle, the search and then the test of its recall each get this share of the time."""

RECALL_EFFORT = 0.15
"""A search that measures the recall gets this share of the effort."""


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
    asked = Questions(judge, max_queries, unit, budget) if judge else None
    budget.deadline -= MEASURING_SHARE * (seconds or 0)
    if asked:
        _check_oracle(asked, texts)
    learner = Learner(texts, unit, budget, invalid, lexer=given_lexer)
    time_share = UNASKED_SHARE if asked else 1.0
    learner.run(time_share)
    written = EbnfGrammar(learner.source())
    used_lexer, searches = learner.corpus.terminals.lexer, learner.has_search_won
    del learner  # The tokens of a large corpus take much memory.
    score = measure(written.grammar, tokenised, scoring)
    rest = budget.rest(RECALL_EFFORT, time_share)
    recall = held_out_recall(texts, unit, invalid, given_lexer, rest, searches=searches)
    budget.ran_out |= rest.ran_out and not recall
    best = Candidate(written, recall=recall)
    if asked:
        best = _better_by_asking(best, texts, used_lexer, tokenised.lexicon, asked, budget)
        if best.written is not written:
            score = measure(best.written.grammar, tokenised, scoring)
    return Inference(
        score,
        best.written,
        warnings=_derived_negatives(best.written.grammar, invalid, scoring) + _timeouts(asked),
        recall=best.recall,
        precision=best.precision,
        queries=asked.count if asked else 0,
        timeouts=asked.timeouts if asked else 0,
        lexer=used_lexer.description if used_lexer else "",
        stopped=budget.stopped,
    )


def _better_by_asking(
    unasked: Candidate,
    texts: list[SampleText],
    lexer: Lexer | None,
    lexicon: Lexicon,
    asked: Questions,
    budget: Budget,
) -> Candidate:
    """Learn a second grammar by asking, and return the better of the two with its precision."""
    draws = min(PRECISION_SAMPLES, asked.most // 10)
    unasked = unasked._replace(
        precision=precision_of(unasked.written, asked, draws, lexicon, budget)
    )
    if budget.is_over:
        return unasked
    asked.most -= draws  # They are kept for the second precision.
    corpus = LexedCorpus(shuffled(texts, Random(budget.seed)), asked.unit, lexer, questions=asked)
    learner = AskingLearner(corpus, asked, budget.seed)
    learner.run()
    asked.most += draws
    if not (rules := learner.rules()):
        return unasked
    written = EbnfGrammar(corpus.source_with_unused(rules))
    rival = Candidate(written, precision_of(written, asked, draws, lexicon, budget), learner.recall)
    return rival if does_asking_win(unasked, rival, lexicon, budget) else unasked


def distinct_texts(tokenised: TokenisedCorpus) -> list[SampleText]:
    """Return each sentence once, since many copies of a few sentences are best memorised."""
    if not tokenised.sentences:
        raise GrambitsError("the corpus has no sentences", "give some samples to learn from")
    distinct = dict.fromkeys(tokenised.sentences)
    if sum(map(len, distinct)) > limits.LEARNED_TOKENS:
        cause = f"the distinct sentences have over {limits.LEARNED_TOKENS:,} tokens"
        raise GrambitsError(cause, "learn from some of them, and score the grammar on all")
    return [sample_text(sentence, tokenised.unit) for sentence in distinct]


def _invalid_texts(
    negatives: CorpusLike | None, valid: list[SampleText], unit: Unit
) -> list[SampleText]:
    if negatives is None:
        return []
    tokenised, known = as_corpus(negatives).tokenised(unit), set(valid)
    texts = [sample_text(sentence, unit) for sentence in tokenised.sentences]
    for text, place in zip(texts, tokenised.places, strict=True):
        if text in known:
            raise GrambitsError("this negative is in the corpus too", "take it out of one", place)
    return list(dict.fromkeys(texts))


def _derived_negatives(
    grammar: Grammar, invalid: list[SampleText], settings: Settings
) -> list[Notice]:
    if not (sentences := derived(grammar, invalid, settings)):
        return []
    example = min((joined(sentence, grammar.unit) for sentence in sentences), key=len)[:60]
    cause = f"the grammar derives {len(sentences):,} of the negatives, such as {example!r}"
    return [Notice(cause, "raise --effort, or give valid samples that are more like them")]


def _check_oracle(asked: Questions, texts: list[SampleText]) -> None:
    """Ask about a few of the samples, which shows a wrong command at once."""
    shortest = sorted(texts, key=lambda text: (len(text), tuple(text)))[:3]
    with asked.spending(1):
        answers = asked.ask(shortest)
        if answers and not any(answers.values()):
            example = joined(next(iter(answers)), asked.unit)[:60]
            cause = f"the oracle refuses the samples themselves, such as {example!r}"
            raise GrambitsError(cause, "check --oracle or --golden, and --tokens")


def _timeouts(asked: Questions | None) -> list[Notice]:
    if asked is None or not asked.timeouts:
        return []
    cause = f"the oracle timed out on {asked.timeouts:,} of {asked.count:,} sentences"
    return [Notice(f"{cause}, which taught nothing", "raise --oracle-timeout")]


def _classic(method: Method, tokenised: TokenisedCorpus, k: int, budget: Budget) -> Grammar:
    if method == "reversible":
        return reversible(tokenised, k)
    if method == "enumerate":
        return enumerated(tokenised, budget.scaled(GRAMMARS), budget)
    from grambits.learning.classic.sequitur import sequitur  # It loads Numba.

    return sequitur(tokenised)
