"""Where two grammars differ most on one corpus."""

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
    """The bits of both grammars for one thing. They are None for a rule or name that one lacks."""

    what: str
    bits: float | None
    other_bits: float | None

    @property
    def extra_bits(self) -> float:
        """What the grammar pays more than the other."""
        return (self.bits or 0.0) - (self.other_bits or 0.0)


Side = Literal["this", "other"]


class Looseness(NamedTuple):
    """All the positions at which the same tokens are allowed by only the `looser` grammar.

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
    """Rules and nonterminals are paired by their text. Each list has the widest gap first."""

    other: Score
    parts: Sequence[Difference]
    nonterminals: Sequence[Difference]
    rules: Sequence[Difference]
    sentences: Sequence[tuple[int, Difference]]
    """With the index of each."""
    ruled_out: RuledOut | None = None
    """None under a free stop, and past the limits on parsing."""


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
        _paired(_spelled_out(score.grammar, rules), _spelled_out(other.grammar, other_rules)),
        sorted(sentences, key=lambda pair: -abs(pair[1].extra_bits)),
    )


def first_occurrences(score: Score) -> list[int]:
    """Return the index in the corpus of each distinct sentence."""
    first: dict[int, int] = {}
    for index, distinct in enumerate(score.tokenised.distinct_index):
        first.setdefault(distinct, index)
    return list(first.values())


def _spelled_out(grammar: Grammar, usages: Sequence[Usage]) -> list[Usage]:
    """Return the usages with names for literals, such as SPACE, replaced so that rules pair up."""
    literals: dict[Symbol, tuple[Symbol, ...]] = {
        rule.head: rule.body
        for rule in grammar.rules
        if len(grammar.alternatives[rule.head]) == 1 and not nonterminals_in(rule)
    }
    rules = (
        Rule(rule.head, tuple(part for s in rule.body for part in literals.get(s, (s,))))
        for rule in grammar.rules
    )
    texts = rule_texts(grammar, rules)
    return [usage._replace(text=text) for usage, text in zip(usages, texts, strict=True)]


def _paired(ours: Iterable[Usage], theirs: Iterable[Usage]) -> list[Difference]:
    sides: list[dict[str, float]] = [{}, {}]
    for side, usages in zip(sides, (ours, theirs), strict=True):
        for usage in usages:  # Two rules can have the same text, fragments for example.
            side[usage.text] = side.get(usage.text, 0.0) + usage.bits
    found = (
        Difference(text, sides[0].get(text), sides[1].get(text)) for text in sides[0] | sides[1]
    )
    real = (difference for difference in found if abs(difference.extra_bits) > TIE_BITS)
    return sorted(real, key=lambda difference: -abs(difference.extra_bits))
