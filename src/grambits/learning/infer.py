"""Infer a grammar from samples: the first box of Figure 1 in Smith et al. (1994)."""

from __future__ import annotations

from typing import Literal, Unpack, get_args

from grambits.comparing.oracle import ORACLE_SECONDS, Oracle
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.errors import GrambitsError
from grambits.grammar.rules import Grammar
from grambits.inputs import CorpusLike, GrammarLike, as_corpus, as_grammar
from grambits.learning.budget import Budget
from grambits.learning.learner import Learner
from grambits.learning.oracle.queries import Queries, golden_judgement
from grambits.learning.result import Inference, Written
from grambits.scoring.score import measure
from grambits.scoring.settings import SettingOptions, Settings
from grambits.tokens import Unit, joined

Method = Literal["search", "sequitur", "reversible", "enumerate"]

QUERIES = 2500
"""An oracle is asked about at most so many sentences, unless the caller says otherwise."""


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
    **settings: Unpack[SettingOptions],
) -> Inference:
    """Search for a grammar that makes a short message of `corpus`, and derives all its sentences.

    `weight` multiplies the grammar's bits, so a larger one generalises more. The same `seed` and
    `effort` give the same grammar, unless `seconds` or Ctrl-C ends the search early. A `golden`
    grammar or an `oracle` command is asked whether sentences are valid.
    """
    if method not in get_args(Method):
        raise GrambitsError(f"method cannot be {method!r}", f"use one of {get_args(Method)}")
    scoring = Settings(**settings)
    budget = Budget(weight, effort, seed, seconds, scoring)
    corpus = as_corpus(corpus)
    tokenised = corpus.tokenised(tokens or corpus.unit or "chars")
    texts = distinct_texts(tokenised)
    if method != "search":
        if any(given is not None for given in (negatives, golden, oracle)):
            cause = f"the method {method} learns from the samples alone"
            raise GrambitsError(cause, "drop --method, or the negatives and the oracle")
        grammar = _classic(method, tokenised, k, seconds)
        return Inference(measure(grammar, tokenised, scoring), warnings=grammar.warnings)
    invalid = invalid_texts(negatives, texts, tokenised.unit)
    queries = _queries(texts, tokenised.unit, golden, oracle, oracle_timeout, max_queries, budget)
    written, stopped = searched(Learner(texts, tokenised.unit, budget, invalid, queries))
    score = measure(written.grammar, tokenised, scoring)
    return Inference(score, written, queries.count if queries else 0, stopped)


def distinct_texts(tokenised: TokenisedCorpus) -> list[str]:
    """Repeats are left out, since many copies of a few sentences are best memorised."""
    if not tokenised.sentences:
        raise GrambitsError("the corpus has no sentences", "give some samples to learn from")
    return [joined(sentence, tokenised.unit) for sentence in dict.fromkeys(tokenised.sentences)]


def invalid_texts(negatives: CorpusLike | None, valid: list[str], unit: Unit) -> list[str]:
    if negatives is None:
        return []
    tokenised, known = as_corpus(negatives).tokenised(unit), set(valid)
    texts = [joined(sentence, unit) for sentence in tokenised.sentences]
    for text, place in zip(texts, tokenised.places, strict=True):
        if text in known:
            raise GrambitsError("this negative is in the corpus too", "take it out of one", place)
    return list(dict.fromkeys(texts))


def _queries(
    texts: list[str],
    unit: Unit,
    golden: GrammarLike | None,
    oracle: str | None,
    timeout: float,
    most: int,
    budget: Budget,
) -> Queries | None:
    """It is first asked about a sample of the corpus, which shows a wrong command at once."""
    if golden is not None and oracle is not None:
        raise GrambitsError("there can be one oracle", "drop --golden or --oracle")
    if golden is not None:
        judgement = golden_judgement(as_grammar(golden), unit)
    elif oracle is not None:
        judgement = Oracle(oracle, timeout, budget.execution.jobs).accepts
    else:
        return None
    queries = Queries(judgement, most)
    answers = queries.ask(sorted(texts, key=len)[:3])
    if answers and not any(answers.values()):
        cause = f"the oracle refuses the samples themselves, such as {next(iter(answers))[:60]!r}"
        raise GrambitsError(cause, "check --oracle or --golden, and --tokens")
    queries.answers |= dict.fromkeys(texts, True)
    return queries


def searched(learner: Learner) -> tuple[Written, str | None]:
    """The best grammar, and why the search ended early, if it did."""
    try:
        learner.run()
        stopped = "seconds" if learner.budget.is_over else None
    except KeyboardInterrupt:
        stopped = "interrupted"
    return learner.result(), stopped


def _classic(method: Method, tokenised: TokenisedCorpus, k: int, seconds: float | None) -> Grammar:
    if method == "sequitur":
        from grambits.learning.classic.sequitur import sequitur

        return sequitur(tokenised)
    from grambits.learning.classic.enumeration import enumerated
    from grambits.learning.classic.reversible import reversible

    return (
        reversible(tokenised, k)
        if method == "reversible"
        else enumerated(tokenised, seconds=seconds)
    )
