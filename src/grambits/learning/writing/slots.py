r"""Choose the literals or patterns for a slot, which is one position in one rule.

They depend on the texts that the corpus has in that slot:

A slot of names with only `on` and `off`        ON | OFF
A slot of numbers with 3.5 and 0.25             /(?:0|[1-9][0-9]*)\.[0-9]+/
A slot where "@" always touches a word          /@(?=\w)/
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from grambits.grammar.regular.charsets import escaped
from grambits.learning.lexing.lexer import (
    DEDENT,
    INDENT,
    NAME,
    NEWLINE,
    NUMBER,
    SIGN,
    STRING,
    TEXT,
    Lexer,
    is_name,
)
from grambits.learning.lexing.markup import (
    DECLARATION,
    END_TAG,
    MARKUP_LEXER,
    OPEN_TAG,
    STRAY_TAG,
    TAG,
    TAG_END,
)
from grambits.learning.lexing.terminals import Terminals
from grambits.learning.parsing import Slot
from grambits.learning.thresholds import ENOUGH, MANY, VERY_RARE, share
from grambits.learning.writing import patterns, texts
from grambits.learning.writing.ebnf import EbnfTerm, EbnfTerms, Literal, Regex, as_terms, choice
from grambits.learning.writing.observations import Observations, Texts
from grambits.learning.writing.tokens import NamedTokens

PREFIXES, SUFFIXES = (
    ("@", "$", "#", ".", "-", "--", "!", "\\", ":", "::", "&", "%"),
    ("%", "-", ".", ":"),
)
"""Signs that some languages write against a word, with no space allowed."""

LOOSE_SIGNS = ("(", ")", "{", "}", ",", ";")
"""Hardly a language with a free layout forbids a space beside these."""

VALUE_STARTS = (r"\w", '"', "'", ":", "$", "@")
"""A language may want a gap between a value and one that begins with such a character."""

MOST_WORDS = 30
"""A slot lists at most so many keywords."""

USES_PER_WORD = 4
"""Where no keyword is expected, a slot lists its words only if they are used so often each."""

_WORD_CHARACTER = re.compile(r"\w")


class Slots:
    def __init__(
        self, seen: Observations, terminals: Terminals, tokens: NamedTokens, is_layout_free: bool
    ) -> None:
        self._seen, self._keys, self._tokens = seen, terminals.keys, tokens
        self._lexer, self._is_layout_free = terminals.lexer or Lexer([]), is_layout_free
        self.values = _by_terminal(seen.values)
        """The values of each terminal in all its slots."""
        self._tags: Counter[str] = Counter()
        for symbol, values in self.values.items():
            if self._keys[symbol][0] in (TAG, OPEN_TAG):
                self._tags.update(values)
        self._before, self._after = _by_terminal(seen.before), _by_terminal(seen.after)
        self._pattern = cache(self._inferred_pattern)  # Many slots borrow the same values.
        self._ignores_case = terminals.ignores_case
        self._may_hide_keywords = not terminals.are_tested
        self._apart_from_words = self._kept_apart(self._followers(r"\w"))
        self._apart_from_strings = self._kept_apart(self._followers("[\"']"))

    def terms(self, slot: Slot) -> EbnfTerms:
        """Return what to write in the grammar for the terminal in this slot."""
        symbol, values = _symbol(slot), self._seen.values[slot]
        kind, text = self._keys[symbol]
        if not self._lexer.rules:
            return (Literal(text),)
        if kind in (SIGN, TAG_END):
            return (self._sign(min(values), slot),)
        if kind == DEDENT:
            return ()
        if kind in (NEWLINE, INDENT) and text:
            return (self._tokens.name(NEWLINE, self._lexer.regexes[NEWLINE]), Literal(text))
        if is_name(kind) and text:
            return self._keywords(values, self._guard(slot))
        if not self._lexer.is_guessed:
            return (self._tokens.name(kind, self._lexer.regexes[kind]),)
        if kind in (OPEN_TAG, END_TAG, STRAY_TAG):
            return _one_of(map(Literal, sorted(values)))
        if kind == TAG and patterns.is_complete(self._tags):
            return _one_of(map(Literal, sorted(self._tags)))
        if is_name(kind) and self._may_hide_keywords and (words := self._allowed_words(slot)):
            is_called = set(self._seen.after.around(slot)) == {"("} and self._is_layout_free
            return self._keywords(words, r"(?=\()" if is_called else self._guard(slot))
        is_in_every_sample = values.total() >= self._seen.samples >= ENOUGH
        if kind == STRING and len(values) == 1 and is_in_every_sample:
            return (Literal(min(values)),)
        return self._patterns(kind, slot)

    def _followers(self, last_character: str) -> Counter[str]:
        """Return what follows the terminals that can end in a match of the pattern."""
        followers: Counter[str] = Counter()
        for symbol, values in self.values.items():
            if any(re.match(last_character, value[-1:]) for value in values):
                followers.update(self._after[symbol])
        return followers

    def _kept_apart(self, followers: Counter[str]) -> list[str]:
        """Return the `VALUE_STARTS` that are among the followers, nearly always after a gap."""
        apart = []
        for start in VALUE_STARTS if self._is_layout_free else ():
            seen = [
                follower for follower in followers.elements() if re.search(f"[{start}]", follower)
            ]
            is_shown = len(seen) >= (1 if start == r"\w" else ENOUGH)
            if is_shown and share(follower[0] != " " for follower in seen) < VERY_RARE:
                apart.append(start)
        return apart

    def _guard(self, slot: Slot, is_string: bool = False) -> str:
        """Return the pattern that keeps a value from touching the next, unless it does so here."""
        touching = "".join(
            follower for follower in self._seen.after[slot] if not follower.startswith(" ")
        )
        apart = self._apart_from_strings if is_string else self._apart_from_words
        starts = "".join(start for start in apart if not re.search(f"[{start}]", touching))
        if starts == r"\w" and not is_string:
            return r"\b"
        return f"(?![{starts}])" if starts else ""

    def _sign(self, text: str, slot: Slot) -> EbnfTerm:
        """Return a sign that must touch its neighbours if it always did, though gaps are free."""
        if not self._is_layout_free or text in LOOSE_SIGNS:
            return Literal(text)

        def touched(usual: tuple[str, ...], here: Texts, everywhere: Counter[str]) -> str:
            is_never_apart = " " not in "".join(everywhere)
            touches_words = all(map(_WORD_CHARACTER.fullmatch, here.around(slot)))
            if touches_words and (text in usual or is_never_apart):
                return r"\w"
            is_inside = "" not in everywhere and everywhere.total() >= MANY
            return r"\S" if is_never_apart and is_inside else ""

        symbol = _symbol(slot)
        left = touched(SUFFIXES, self._seen.before, self._before[symbol])
        right = touched(PREFIXES, self._seen.after, self._after[symbol])
        before, after = left and f"(?<={left})", right and f"(?={right})"
        return Regex(before + escaped(text) + after) if before or after else Literal(text)

    def _keywords(self, words: Iterable[str], guard: str) -> EbnfTerms:
        return _one_of(self._keyword(word, guard) for word in sorted(words))

    def _keyword(self, word: str, guard: str) -> EbnfTerm:
        guard = guard if _WORD_CHARACTER.match(word[-1]) else ""
        if self._ignores_case and word.isascii():
            return self._tokens.keyword(word, f"(?ai:{escaped(word.lower())}){guard}")
        return self._tokens.keyword(word, escaped(word) + guard) if guard else Literal(word)

    def _allowed_words(self, slot: Slot) -> list[str]:
        """Return the only words that may stand in a slot of names, or nothing if any name may.

        Where a keyword is likely, little evidence is enough: beside a name or before a bracket.
        """
        here, around = self._seen.values[slot], self._seen.values.around(slot)
        if not all(re.fullmatch(r"\W?[^\W\d]{2,}", word) for word in here):
            return []
        if all(map(self._suits_keyword, self._seen.values.contexts[slot])):
            once = sum(times == 1 for times in around.values())
            is_novelty_rare = once <= min(VERY_RARE * self._seen.samples, around.total() / 3)
            if is_novelty_rare and len(around) <= MOST_WORDS:
                return list(around)
            return list(here) if len(here) == 1 else []
        are_all_frequent = min(here.values()) > 1 and here.total() >= USES_PER_WORD * len(here)
        return list(here) if are_all_frequent and len(here) <= patterns.MOST_LISTED else []

    def _suits_keyword(self, context: str) -> bool:
        """Return whether the middle of three terminals stands where keywords usually do."""
        left, _, right = (self._keys.get(symbol, (SIGN, "")) for symbol in context)
        is_before_value = right[0] not in (SIGN, NEWLINE, INDENT, DEDENT, TEXT) and not right[1]
        return left == (NAME, "") or is_before_value or right in ((SIGN, "("), (SIGN, "{"))

    def _patterns(self, kind: str, slot: Slot) -> EbnfTerms:
        """Return a choice of tokens, with one for each kind of quote if the values are strings."""
        symbol = _symbol(slot)
        values = self._seen.values.around(slot)
        if kind == NUMBER:
            values = values + self._with_same_units(values, symbol)
        elif not is_name(kind) and not texts.has_fields(values):
            values = self.values[symbol]
        by_rule: dict[str, list[str]] = defaultdict(list)
        for value in values.elements() if kind == NUMBER else values:
            by_rule[self._seen.kinds[symbol, value]].append(value)
        has_guard = is_name(kind) or kind in (NUMBER, STRING)
        guard = self._guard(slot, is_string=kind == STRING) if has_guard else ""
        regexes = [
            self._pattern(rule, tuple(texts_of_rule), symbol) + guard
            for rule, texts_of_rule in by_rule.items()
        ]
        return _one_of(self._tokens.name(kind, regex) for regex in regexes)

    def _with_same_units(self, numbers: Counter[str], symbol: str) -> Counter[str]:
        """Return the numbers with a unit from the slots that share a unit with these numbers."""
        units, found = set(map(patterns.suffix_of, numbers)), Counter[str]()
        for slot, others in self._seen.values.items() if any(units) else ():
            if _symbol(slot) == symbol:
                with_units = [number for number in others if patterns.suffix_of(number).isalpha()]
                if not units.isdisjoint(map(patterns.suffix_of, with_units)):
                    found.update(with_units)
        return found

    def _inferred_pattern(self, rule: str, values: tuple[str, ...], symbol: str) -> str:
        """Return a pattern that is inferred from the values, or else that of their lexer rule."""
        regex = lexed = self._lexer.regexes[rule]
        is_markup, quote = self._lexer == MARKUP_LEXER, values[0][-1]
        if rule == NUMBER:
            regex = patterns.number_pattern(values)
        elif is_name(rule) or rule == TAG:
            regex = patterns.name_pattern(values, self.values[symbol])
        elif rule == DECLARATION:
            regex = texts.declaration_pattern(values)
        elif is_markup:
            regex = texts.markup_pattern(values, "" if rule == TEXT else quote)
        elif rule.startswith(STRING) and 3 * quote not in lexed:
            prefix = values[0].partition(quote)[0]
            strings = [value.removeprefix(prefix) for value in values]
            regex = prefix + texts.string_pattern(strings, quote, has_escapes=r"\\" in lexed)
        if all((match := re.match(regex, value)) and match[0] == value for value in values):
            return regex
        return patterns.wide_pattern(values) if is_name(rule) else lexed


def _symbol(slot: Slot) -> str:
    rule, position = slot
    return rule[position]


def _by_terminal(seen: Texts) -> dict[str, Counter[str]]:
    pooled: dict[str, Counter[str]] = defaultdict(Counter)
    for slot, values in seen.items():
        pooled[_symbol(slot)].update(values)
    return pooled


def _one_of(terms: Iterable[EbnfTerm]) -> EbnfTerms:
    return as_terms(choice((term,) for term in terms))
