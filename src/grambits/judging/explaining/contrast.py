"""Find the rules, nonterminals and sentences on which the bits of two grammars differ most."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from grambits.grammar.properties import nonterminals_in
from grambits.grammar.rules import Grammar, Rule, Symbol
from grambits.judging.comparing.intervals import TIE_BITS
from grambits.judging.explaining.usage import (
    Inspector,
    Usage,
    nonterminal_usage,
    rule_texts,
    rule_usage,
)
from grambits.scoring.result import Score

PARTS = ("grammar_bits", "weight_bits", "disambiguation_bits", "escape_bits", "total_bits")


class Difference(NamedTuple):
    """The bits that each grammar spends on `what`. They are None if it lacks that rule or name."""

    what: str
    bits: float | None
    other_bits: float | None

    @property
    def extra_bits(self) -> float:
        """How many more bits this grammar spends than the other."""
        return (self.bits or 0.0) - (self.other_bits or 0.0)


Side = Literal["this", "other"]


class Looseness(NamedTuple):
    """A set of tokens that only the `looser` grammar allows, at a number of `positions`.

    It would save `bits` more if it ruled them out too. The first such position lies after
    `position` tokens of the sentence with the index `sentence`.
    """

    looser: Side
    bits: float
    positions: int
    extra_tokens: int
    sentence: int
    position: int
    example: str | None
    """One of those tokens, or None for the end of the sentence."""


class RuledOut(NamedTuple):
    """The saved bits of both grammars, and where they differ, with the most bits first."""

    saved_bits: float
    other_saved_bits: float
    differences: Sequence[Looseness]


class Contrast(NamedTuple):
    """How a grammar differs from the `other`. Each list has the largest difference first.

    Rules and nonterminals are paired by their text.
    """

    other: Score
    parts: Sequence[Difference]
    nonterminals: Sequence[Difference]
    rules: Sequence[Difference]
    sentences: Sequence[tuple[int, Difference]]
    """Each difference comes with the index of its sentence."""
    ruled_out: RuledOut | None = None
    """This is None under a free stop, or if a limit on parsing was reached."""


def contrast(score: Score, rules: Sequence[Usage], other: Score) -> Contrast:
    """Return how the bits of `score`, whose rules have these usages, differ from the `other`'s."""
    other_rules = rule_usage(Inspector(other))
    sentences = []
    for index in first_occurrences(score):
        bits = (score.per_sentence[index].bits, other.per_sentence[index].bits)
        if abs(bits[0] - bits[1]) > TIE_BITS:
            sentences.append((index, Difference(str(score.tokenised.places[index]), *bits)))
    return Contrast(
        other,
        [Difference(part, getattr(score, part), getattr(other, part)) for part in PARTS],
        _paired(
            nonterminal_usage(score.grammar, rules), nonterminal_usage(other.grammar, other_rules)
        ),
        _paired(
            _with_literals_inlined(score.grammar, rules),
            _with_literals_inlined(other.grammar, other_rules),
        ),
        sorted(sentences, key=lambda pair: -abs(pair[1].extra_bits)),
    )


def first_occurrences(score: Score) -> list[int]:
    """Return the index in the corpus of each distinct sentence."""
    first: dict[int, int] = {}
    for index, distinct in enumerate(score.tokenised.distinct_index):
        first.setdefault(distinct, index)
    return list(first.values())


def _with_literals_inlined(grammar: Grammar, usages: Sequence[Usage]) -> list[Usage]:
    """Return the usages with names such as SPACE replaced by their text, so that rules pair up."""
    literals: dict[Symbol, tuple[Symbol, ...]] = {
        rule.head: rule.body
        for rule in grammar.rules
        if len(grammar.alternatives[rule.head]) == 1 and not nonterminals_in(rule)
    }
    rules = []
    for rule in grammar.rules:
        body = (part for symbol in rule.body for part in literals.get(symbol, (symbol,)))
        rules.append(Rule(rule.head, tuple(body)))
    texts = rule_texts(grammar, rules)
    return [usage._replace(text=text) for usage, text in zip(usages, texts, strict=True)]


def _paired(ours: Iterable[Usage], theirs: Iterable[Usage]) -> list[Difference]:
    """Return the differences between usages of the same text, with the largest first."""
    bits, other_bits = _bits_by_text(ours), _bits_by_text(theirs)
    found = (Difference(text, bits.get(text), other_bits.get(text)) for text in bits | other_bits)
    real = (difference for difference in found if abs(difference.extra_bits) > TIE_BITS)
    return sorted(real, key=lambda difference: -abs(difference.extra_bits))


def _bits_by_text(usages: Iterable[Usage]) -> dict[str, float]:
    bits: dict[str, float] = {}
    for usage in usages:  # Two rules can have the same text, tree fragments for example.
        bits[usage.text] = bits.get(usage.text, 0.0) + usage.bits
    return bits
