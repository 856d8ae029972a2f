r"""Spell the terminal in one slot of a rule, by the values that the corpus has there.

A slot of names with only `on` and `off`        ON | OFF
A slot of numbers with 3.5 and 0.25             /(?:0|[1-9][0-9]*)\.[0-9]+/
A slot where "@" always touches a word          /@(?=\w)/
"""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from grambits.learning.lexing.guessing import (
    DECLARATION,
    END_TAG,
    NAME,
    NEWLINE,
    NUMBER,
    RARE,
    STRING,
    TAG,
    TEXT,
    USUAL,
    is_markup,
)
from grambits.learning.lexing.lexer import SIGN, Lexer
from grambits.learning.lexing.tags import OPEN_TAG, STRAY_TAG, TAG_END, opening_of
from grambits.learning.lexing.terminals import FUNCTION, Terminals
from grambits.learning.search.parsing import Slot
from grambits.learning.spelling import patterns
from grambits.learning.spelling.ebnf import Literal, Regex, Term, Terms, as_terms, choice
from grambits.learning.spelling.observations import Observations
from grambits.learning.spelling.tokens import NamedTokens
from grambits.regular.charsets import escaped

PREFIXES, SUFFIXES = ("@", "$", "#", ".", "-", "--", "!", "\\", ":", "&", "%"), ("%", "-", ".")
"""Signs that some languages write against a word, with no space allowed."""

ODDS_BITS = 1.5
"""A slot gets a pattern of its own if it takes more bits for all its values to fit by chance."""

FEW_WORDS, MOST_WORDS = 2, 30
"""The words of a slot are listed on little evidence up to the first, and never past the second."""


class Slots:
    def __init__(
        self, seen: Observations, terminals: Terminals, tokens: NamedTokens, is_layout_free: bool
    ) -> None:
        self._seen, self._keys, self._tokens = seen, terminals.keys, tokens
        self._lexer, self._is_layout_free = terminals.lexer or Lexer([]), is_layout_free
        self.values: dict[str, Counter[str]] = defaultdict(Counter)
        """The values of each terminal in all its slots."""
        keywords_in_two_cases = set()
        for (rule, position), values in seen.values.items():
            symbol = rule[position]
            self.values[symbol].update(values)
            kind, text = self._keys[symbol]
            if kind == NAME and text and len(values) > 1:
                keywords_in_two_cases.add(symbol)
        self._ignores_case = len(keywords_in_two_cases) > 1
        keeps_words_apart = seen.has_words_in_a_row and not seen.has_touching_words
        self._guard = r"\b" if is_layout_free and keeps_words_apart else ""

    def terms(self, slot: Slot) -> Terms:
        symbol, values = _symbol(slot), self._seen.values[slot]
        kind, text = self._keys[symbol]
        if not self._lexer.rules:
            return (Literal(text),) if text else (Regex(r"\S+"),)
        if kind in (SIGN, TAG_END):
            return (self._sign(min(values), slot),)
        if kind == NAME and text:
            return self._keywords(values)
        if kind == NEWLINE or not self._lexer.is_guessed:
            return (self._tokens.name(kind, self._lexer.regexes[kind]),)
        if kind in (OPEN_TAG, END_TAG, STRAY_TAG):
            return _one_of(map(Literal, sorted(values)))
        if kind in (NAME, FUNCTION, TAG) and (words := self._closed_words(slot)):
            return self._keywords(words)
        is_in_every_sample = values.total() >= self._seen.samples >= patterns.ENOUGH
        if kind == STRING and len(values) == 1 and is_in_every_sample:
            return (Literal(min(values)),)
        return self._patterns(kind, slot)

    def _sign(self, text: str, slot: Slot) -> Term:
        """A sign that always touched a word must touch one, where gaps are ignored text."""
        is_suffix = text in SUFFIXES and slot not in self._seen.apart_from_previous
        is_prefix = text in PREFIXES and slot not in self._seen.apart_from_next
        if not self._is_layout_free or not (is_suffix or is_prefix):
            return Literal(text)
        before, after = r"(?<=\w)" if is_suffix else "", r"(?=\w)" if is_prefix else ""
        return Regex(before + escaped(text) + after)

    def _keywords(self, words: Iterable[str]) -> Terms:
        return _one_of(map(self._keyword, words))

    def _keyword(self, word: str) -> Term:
        guard = self._guard if re.match(r"\w", word[-1]) else ""
        if self._ignores_case and word.isascii():
            return self._tokens.keyword(word, f"(?ai:{escaped(word.lower())}){guard}")
        return self._tokens.keyword(word, escaped(word) + guard) if guard else Literal(word)

    def _closed_words(self, slot: Slot) -> list[str]:
        """Return the only words that may stand in a slot of names, or nothing if any name may.

        A slot's words are all there are if new samples would seldom bring a new one. And a rare
        word that stands in just one rule may well be a keyword.
        """
        symbol, own = _symbol(slot), self._seen.values[slot]
        kind, everywhere = self._keys[symbol][0], self.values[symbol]
        if not all(len(word) > 1 and word.replace("_", "").lstrip("<").isalpha() for word in own):
            return []
        closed_tags = {
            opening_of(value) for (_, value), rule in self._seen.kinds.items() if rule == END_TAG
        }
        if closed_tags >= own.keys():
            return sorted(closed_tags)
        are_few = len(own) <= FEW_WORDS
        are_mostly_here = own.total() > USUAL * sum(everywhere[word] for word in own)
        if are_mostly_here and (are_few or self._are_all_known(own)):
            return sorted(own)
        if kind != NAME and self._are_all_known(everywhere):
            busy = [each for each in self._slots_of(symbol) if each.total() >= patterns.ENOUGH]
            return sorted({word for values in (busy if own in busy else [own]) for word in values})
        are_repeated = kind == NAME and len(own) <= 2 * FEW_WORDS and own.total() > 2 * len(own)
        return sorted(own) if are_repeated else []

    def _are_all_known(self, words: Counter[str]) -> bool:
        """Whether a new sample would seldom bring a word that is not among these."""
        once = sum(times == 1 for times in words.values())
        is_novelty_rare = once <= RARE * min(self._seen.samples, 2 * words.total() - once)
        # Many words of which none is rare are names that a few samples keep repeating.
        are_listable = len(words) <= MOST_WORDS if once else len(words) < patterns.MOST_LISTED
        return is_novelty_rare and are_listable and words.total() >= patterns.ENOUGH

    def _slots_of(self, symbol: str) -> list[Counter[str]]:
        """Return the values of each slot in which the terminal stands."""
        return [values for slot, values in self._seen.values.items() if _symbol(slot) == symbol]

    def _patterns(self, kind: str, slot: Slot) -> Terms:
        """Return a choice of tokens, with one for each kind of quote if the values are strings."""
        symbol = _symbol(slot)
        values = self._with_other_units(slot) if kind == NUMBER else self._seen.values[slot]
        if kind not in (NAME, NUMBER) or not self._are_special(kind, values, symbol):
            values = self.values[symbol]
        by_rule: dict[str, list[str]] = defaultdict(list)
        for value in values.elements() if kind == NUMBER else values:
            by_rule[self._seen.kinds[symbol, value]].append(value)
        guard = self._guard if kind in (NAME, FUNCTION, NUMBER) else ""
        regexes = [self._pattern(rule, own, symbol) + guard for rule, own in by_rule.items()]
        return _one_of(self._tokens.name(kind, regex) for regex in regexes)

    def _with_other_units(self, slot: Slot) -> Counter[str]:
        """Return the slot's numbers, and those with a unit from slots that share a unit with it."""
        values = Counter(self._seen.values[slot])
        units = set(map(patterns.suffix_of, values)) - {""}
        for others in self._slots_of(_symbol(slot)):
            numbers = [number for number in others if patterns.suffix_of(number).isalpha()]
            if not units.isdisjoint(map(patterns.suffix_of, numbers)):
                values.update(numbers)
        return values

    def _are_special(self, kind: str, values: Counter[str], symbol: str) -> bool:
        """Whether it is unlikely that a slot's values all fit their own pattern by chance."""
        everywhere = self.values[symbol]
        regex = self._pattern(kind, list(values.elements() if kind == NUMBER else values), symbol)
        fitting = sum(times for value, times in everywhere.items() if re.fullmatch(regex, value))
        is_only_slot = everywhere.total() == values.total()
        return is_only_slot or values.total() * math.log2(everywhere.total() / fitting) > ODDS_BITS

    def _pattern(self, rule: str, values: list[str], symbol: str) -> str:
        """Return a pattern that is inferred from the values, or else that of their lexer rule."""
        lexed, quote = self._lexer.regexes[rule], values[0][0]
        if rule == NUMBER:
            regex = patterns.number_pattern(values)
        elif rule == DECLARATION:
            regex = patterns.declaration_pattern(values)
        elif rule == TEXT:
            regex = patterns.markup_pattern(values)
        elif not rule.startswith(STRING):
            regex = patterns.name_pattern(values, self.values[symbol])
        elif is_markup(self._lexer):
            regex = patterns.markup_pattern(values, quote)
        elif lexed.startswith(3 * quote):
            regex = lexed
        else:
            regex = patterns.string_pattern(values, quote, has_escapes=r"\\" in lexed)
        fits = all((match := re.match(regex, value)) and match[0] == value for value in values)
        return regex if fits else lexed


def _symbol(slot: Slot) -> str:
    rule, position = slot
    return rule[position]


def _one_of(terms: Iterable[Term]) -> Terms:
    return as_terms(choice((term,) for term in terms))
