"""Infer a grammar from samples: the first box of Figure 1 in Smith et al. (1994)."""

from __future__ import annotations

from typing import Literal, Unpack, get_args

from grambits import limits
from grambits.comparing.accuracy import derives, questions
from grambits.comparing.oracle import ORACLE_SECONDS, Oracle
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.errors import NOWHERE, GrambitsError, Notice
from grambits.grammar.rules import Grammar
from grambits.inputs import CorpusLike, GrammarLike, as_corpus, as_grammar
from grambits.learning.budget import Budget
from grambits.learning.classic.enumeration import GRAMMARS, enumerated
from grambits.learning.classic.reversible import reversible
from grambits.learning.learner import Learner
from grambits.learning.oracle.queries import Queries, golden_judgement
from grambits.learning.result import Inference, Written
from grambits.scoring.score import measure
from grambits.scoring.settings import SettingOptions, Settings
from grambits.tokens import Unit, joined, tokenise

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
        grammar = _classic(method, tokenised, k, budget)
        return Inference(measure(grammar, tokenised, scoring), warnings=grammar.warnings)
    invalid = invalid_texts(negatives, texts, tokenised.unit)
    queries = _queries(texts, tokenised.unit, golden, oracle, oracle_timeout, max_queries, budget)
    written, stopped = searched(Learner(texts, tokenised.unit, budget, invalid, queries))
    score = measure(written.grammar, tokenised, scoring)
    warnings = _derived_negatives(written.grammar, invalid, scoring)
    return Inference(score, written, queries.count if queries else 0, stopped, warnings=warnings)


def distinct_texts(tokenised: TokenisedCorpus) -> list[str]:
    """Repeats are left out, since many copies of a few sentences are best memorised."""
    if not tokenised.sentences:
        raise GrambitsError("the corpus has no sentences", "give some samples to learn from")
    distinct = dict.fromkeys(tokenised.sentences)
    if sum(map(len, distinct)) > limits.LEARNED_TOKENS:
        cause = f"the distinct sentences have over {limits.LEARNED_TOKENS:,} tokens"
        raise GrambitsError(cause, "learn from some of them, and score the grammar on all")
    return [joined(sentence, tokenised.unit) for sentence in distinct]


def invalid_texts(negatives: CorpusLike | None, valid: list[str], unit: Unit) -> list[str]:
    if negatives is None:
        return []
    tokenised, known = as_corpus(negatives).tokenised(unit), set(valid)
    texts = [joined(sentence, unit) for sentence in tokenised.sentences]
    for text, place in zip(texts, tokenised.places, strict=True):
        if text in known:
            raise GrambitsError("this negative is in the corpus too", "take it out of one", place)
    return list(dict.fromkeys(texts))


def _derived_negatives(grammar: Grammar, invalid: list[str], settings: Settings) -> list[Notice]:
    asked = questions([tokenise(text, grammar.unit) for text in invalid], grammar.unit)
    derived = [s for s, is_derived in derives(grammar, asked, settings).items() if is_derived]
    if not derived:
        return []
    example = min((joined(each, grammar.unit) for each in derived), key=len)[:60]
    cause = f"the grammar derives {len(derived):,} of the negatives, such as {example!r}"
    return [Notice(cause, "raise --effort, or give valid samples that are more like them", NOWHERE)]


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


def _classic(method: Method, tokenised: TokenisedCorpus, k: int, budget: Budget) -> Grammar:
    if method == "reversible":
        return reversible(tokenised, k)
    if method == "enumerate":
        return enumerated(tokenised, budget.scaled(GRAMMARS), budget.seconds)
    from grambits.learning.classic.sequitur import sequitur  # It loads Numba.

    return sequitur(tokenised)
