"""Try every grammar, smallest first, and keep the most probable (Horning 1969).

Over the one token `a`, the first grammars are `S -> a`, `S -> ε | a`, and so on. Horning's prior
times likelihood is here the score. The number of grammars grows exponentially with their size, so
this finds only those of about ten symbols, over two or three tokens.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice

from grambits.base.progress import track
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.errors import NOWHERE, Notice
from grambits.grammar.properties import shortest_lengths
from grambits.grammar.rules import Grammar, Rule, Symbol
from grambits.learning.budget import Budget
from grambits.prolog.message import grammar_bits
from grambits.scoring.score import Scorer
from grambits.scoring.settings import Settings

GRAMMARS = 50_000
SENTENCES_TRIED_FIRST = 8
MOST_WORDS = 5
"""With more, the first grammar that could derive two sentences is out of reach."""

_Body = tuple[int, ...]
"""Numbers below the size of the lexicon are tokens, and the rest are nonterminals."""


def enumerated(
    tokenised: TokenisedCorpus, grammars: int = GRAMMARS, budget: Budget | None = None
) -> Grammar:
    """Try the first `grammars` grammars, and return the best that derives every sentence.

    If none does, the result lists the sentences, and has a warning. The `budget` may end it early.
    """
    sentences = sorted(dict.fromkeys(tokenised.sentences), key=len)
    distinct = replace(tokenised, sentences=sentences, places=[NOWHERE] * len(sentences))
    scorer = Scorer(distinct, Settings(engine="compiled", jobs=1))
    words = list(dict.fromkeys(word for sentence in sentences for word in sentence))
    budget = budget or Budget(1.0, 1.0, 0, None, scorer.settings)
    best, least_bits = None, math.inf
    is_in_reach = sentences and len(words) <= MOST_WORDS
    candidates = islice(all_grammars(words), grammars if is_in_reach else 0)
    with budget.interruptible():
        for grammar in track(candidates, grammars, "Enumerating"):
            if budget.is_over:
                break
            if _may_win(grammar, scorer, least_bits):
                score = scorer.score(grammar)
                if not score.failures and score.total_bits < least_bits:
                    best, least_bits = grammar, score.total_bits
    if best:
        return replace(best, unit=tokenised.unit)
    cause = "enumeration reached no grammar that derives every sentence, so this one lists them"
    notice = Notice(cause, "use another method, or a corpus of two or three distinct tokens")
    rules = tuple(Rule(0, sentence) for sentence in sentences)
    return Grammar(("S",), rules, unit=tokenised.unit, warnings=(notice,))


def _may_win(grammar: Grammar, scorer: Scorer, least_bits: float) -> bool:
    """Return whether the grammar passes some quick tests. The shortest sentence must be first."""
    lengths, sentences = shortest_lengths(grammar), scorer.tokenised.distinct
    if math.inf in lengths or lengths[grammar.start] > len(sentences[0]):
        return False
    if grammar_bits(grammar, scorer.tokenised.lexicon) >= least_bits:
        return False
    outcomes = scorer.parser(scorer.code(grammar)).parse(sentences[:SENTENCES_TRIED_FIRST])
    return all(outcome.cost < math.inf for outcome in outcomes)


def all_grammars(words: Sequence[str]) -> Iterator[Grammar]:
    """Yield each grammar that uses all of `words`, in order of size.

    The size is the number of symbols, heads included, plus the number of nonterminals. Each
    nonterminal has rules and can be reached, and no rule is `A -> A`. Most grammars that only
    rename an earlier one are left out.
    """
    all_words = frozenset(range(len(words)))
    for size in count(1):
        for alternatives in _completions([[]], 1, size - 1, len(words), all_words):
            symbols: list[Symbol] = [*words, *range(len(alternatives))]
            rules = tuple(
                Rule(head, tuple(symbols[number] for number in body))
                for head, bodies in enumerate(alternatives)
                for body in bodies
            )
            yield Grammar(("S", *(f"N{n}" for n in range(1, len(alternatives)))), rules)


def _completions(
    written: list[list[_Body]], named: int, room: int, words: int, unused: frozenset[int]
) -> Iterator[list[list[_Body]]]:
    """Yield the grammars that add exactly `room` to the size of a partial one.

    `written` has the bodies of the first nonterminals, and the last of them may get more, in rising
    order. `named` nonterminals have occurred so far, and the `unused` words have not.
    """
    bodies, undefined = written[-1], named - len(written)
    circular = (words + len(written) - 1,)
    if bodies and undefined:
        yield from _completions([*written, []], named, room, words, unused)
    elif bodies and not room and not unused:
        yield written
    for length in range(len(bodies[-1]) if bodies else 0, room - undefined):
        for body, now_named in _bodies(length, named, words):
            left, missing = room - 1 - length - (now_named - named), unused.difference(body)
            needed = len(missing) + now_named - len(written)
            if left < needed or body == circular:
                continue
            if not bodies or (length, body) > (len(bodies[-1]), bodies[-1]):
                more = [*written[:-1], [*bodies, body]]
                yield from _completions(more, now_named, left, words, missing)


def _bodies(length: int, named: int, words: int) -> Iterator[tuple[_Body, int]]:
    """Yield each body of this length, with the number of nonterminals named after it.

    A new nonterminal always takes the next number, which leaves out renamings.
    """
    if not length:
        yield (), named
        return
    for start, now_named in _bodies(length - 1, named, words):
        for number in range(words + now_named):
            yield (*start, number), now_named
        yield (*start, words + now_named), now_named + 1
