r"""Express in characters where words end, for tools that read text and have no tokeniser.

Over `words`, a token ends at white space. Over `text` it ends at one of Unicode's word boundaries,
and its case does not matter. So `cat` is written for Lark as

    /cat(?!\S)/                 over words
    /cat(?!\w|\.[^\W\d_])/i     over text, where `cat.` is two tokens and `cat.x` is one
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from grambits import limits
from grambits.base.tokens import tokenise
from grambits.errors import GrambitsError, Place
from grambits.formats.writers.rewriting import Body, Rewriting, left_corners
from grambits.grammar.classes import Characters, Matching, TokenClass, Unknown, as_symbol
from grambits.grammar.regular.charsets import (
    category,
    class_regex,
    in_lower_case,
    unicode_set,
    with_upper_case,
)
from grambits.grammar.regular.dfa import Dfa
from grambits.grammar.regular.operations import intersection
from grambits.grammar.regular.patterns import automaton_of
from grambits.grammar.rules import Grammar, Nonterminal, Symbol

_WORD_BREAKS = {
    "letter": "ALetter Hebrew_Letter",
    "digit": "Numeric",
    "kana": "Katakana",
    "connector": "ExtendNumLet",
    "mark": "Extend Format ZWJ",
    "between_letters": "MidLetter MidNumLet Single_Quote",
    "between_digits": "MidNum MidNumLet Single_Quote",
    "flag": "Regional_Indicator",
}
"""Unicode's classes for word boundaries (UAX 29). Joined emoji and Hebrew quotes are left out."""

_TEXT_TOKEN = r"""(?x)
    {connector}*(?:{run})(?:{connector}+(?:{run}))*{connector}* | {connector}+ | {flag}{flag}
    | {other}"""
_RUN = "(?:{letter}(?:{between_letters}{letter})*|{digit}(?:{between_digits}{digit})*)+|{kana}+"


class WordTokens:
    """The tokens that text is cut into for a grammar. `token` accepts any one, in lower case.

    Over `text` only the grammar's own characters are told apart, since no sentence has others.
    """

    def __init__(self, grammar: Grammar) -> None:
        self.grammar, self.is_text = grammar, grammar.unit == "text"
        self.token = automaton_of(r"\S+")
        self.guards = {self.token: r"(?!\S)"}
        """Maps the tokens that end alike to a lookahead that fails if such a token goes on."""
        if self.is_text:
            self._use_word_boundaries()

    def _use_word_boundaries(self) -> None:
        """Set `token` and `guards` for `text`, from Unicode's rules for word boundaries."""
        spans = [(ord(c), ord(c)) for c in set("".join(self.grammar.words))]
        for words in self.grammar.classes:
            for state in self._matches(words).states:
                spans += [span for characters, _ in state.exits for span in characters.ranges]
        alphabet = in_lower_case(Characters.of(spans)).without(category(r"\s", 0))
        sets = {name: _word_break(values).within(alphabet) for name, values in _WORD_BREAKS.items()}
        marks = class_regex(sets["mark"]) + "*"
        parts = {name: f"(?:{class_regex(found)}{marks})" for name, found in sets.items()}
        other = class_regex(alphabet) + marks
        run = _RUN.format(**parts)
        self.token = automaton_of(_TEXT_TOKEN.format(run=run, other=other, **parts))

        # \w is shorter than a list of the characters that continue a word. But it also matches
        # scripts in which each letter is a token, such as Chinese, so those are taken out.
        joining = sets["letter"].union(sets["digit"], sets["connector"])
        apart = category(r"\w", 0).within(alphabet).without(joining)
        excluded = class_regex(apart)[1:-1] if apart.ranges else ""
        joins = rf"[^\W{excluded}]" if excluded else r"\w"

        def ahead(name: str, then: str = "") -> str:
            return class_regex(sets[name]) + then if sets[name].ranges else ""

        continuations = {
            "letter": [joins, ahead("between_letters", rf"[^\W\d_{excluded}]")],
            "digit": [joins, ahead("between_digits", r"\d")],
            "connector": [joins, ahead("kana")],
            "kana": [ahead("kana"), ahead("connector")],
        }
        self.guards = {
            automaton_of(f"(?s:.*){parts[name]}"): f"(?!{'|'.join(filter(None, options))})"
            for name, options in continuations.items()
            if sets[name].ranges
        }
        ends_anyway = alphabet.without(joining.union(sets["kana"]))
        self.guards[automaton_of(f"{class_regex(ends_anyway)}{marks}|{parts['flag']}{{2}}")] = ""

    def guard(self, word: str) -> str:
        """Return the lookahead that holds after `word` only if the token ends there."""
        if not self.is_text:
            return self.guards[self.token]
        return next((guard for tokens, guard in self.guards.items() if word in tokens), "")

    def members(self, words: TokenClass) -> Dfa:
        """Return the automaton of the tokens in a class."""
        return intersection(self._matches(words), self.token)

    def _matches(self, words: TokenClass) -> Dfa:
        if isinstance(words, Unknown):
            cause = "this format cannot say which words are unknown"
            raise GrambitsError(cause, "use --to cfg", Place(self.grammar.path))
        if isinstance(words, Matching):
            return automaton_of(words.regex)
        return automaton_of(class_regex(words) if isinstance(words, Characters) else r"\S+")

    def as_written(self, tokens: Dfa) -> Dfa:
        """Return the automaton of the texts that are read as these tokens."""
        if not self.is_text:
            return tokens
        return Dfa(
            tuple(
                state._replace(exits=tuple((with_upper_case(on), to) for on, to in state.exits))
                for state in tokens.states
            )
        )

    def overlaps(self) -> list[tuple[Dfa, set[TokenClass]]]:
        """Return the intersections of the classes, each with the classes that contain it.

        The most specific come first. So the first that has a token lists all the classes that have
        it.
        """
        found: dict[Dfa, set[TokenClass]] = {}
        for words in self.grammar.classes:
            members = self.members(words)
            for other, owners in [(self.token, set()), *found.items()]:
                if (common := intersection(members, other)).states:
                    found[common] = found.get(common, set()) | owners | {words}
            if len(found) > limits.EXPORTED_TOKEN_TYPES:
                cause = f"the patterns overlap in more than {limits.EXPORTED_TOKEN_TYPES:,} ways"
                raise GrambitsError(cause, "use --to lark", Place(self.grammar.path))
        return sorted(found.items(), key=lambda pair: -len(pair[1]))


@cache
def _word_break(values: str) -> Characters:
    properties = "".join(rf"\p{{Word_Break={value}}}" for value in values.split())
    return unicode_set(f"[{properties}]") or Characters(())


def divided_words(grammar: Grammar) -> dict[Symbol, Body]:
    """Return each word that plain text would give as other tokens, with those tokens."""
    if grammar.unit == "chars":
        return {}
    divisions = {word: tokenise(word, grammar.unit) for word in grammar.words}
    return {word: tokens for word, tokens in divisions.items() if tokens != (word,)}


def with_words_divided(grammar: Grammar) -> Grammar:
    """Return the grammar with `'Port Elm'` as `'Port' 'Elm'`."""
    if not (divided := divided_words(grammar)):
        return grammar
    rules = []
    for rule in grammar.rules:
        body = tuple(part for symbol in rule.body for part in divided.get(symbol, (symbol,)))
        rules.append(rule._replace(body=body, inner=()))
    return replace(grammar, rules=tuple(rules))


def in_characters(grammar: Grammar) -> Grammar:
    """Return a grammar of words as one of their characters, with one space between two words.

    Every word gets a space before it, except in a copy of the rules that may begin a sentence:
    S -> 'a' S | 'b'      becomes      S_first -> 'a' S | 'b'      S -> ' a' S | ' b'
    """
    if grammar.unit == "chars":
        return grammar
    rewriting = _InCharacters(grammar)
    sentences: list[Body] = [(rewriting.first(grammar.start),)]
    if grammar.start in rewriting.nullable:
        sentences.append(())
    return replace(
        rewriting.grammar(rewriting.new("text", "text", lambda: sentences)), unit="chars"
    )


class _InCharacters(Rewriting):
    def __init__(self, grammar: Grammar) -> None:
        super().__init__(grammar)
        self.characters_of: dict[Symbol, Body] = {word: tuple(word) for word in grammar.words}
        tokens = WordTokens(grammar)
        for words in grammar.classes:
            members = tokens.members(words)
            if (characters := members.one_character) is not None:
                self.characters_of[words] = (as_symbol(characters),)
            else:
                self.characters_of[words] = self.from_state(members, members, 0, lambda _: ())

    def bodies(self, head: Nonterminal) -> list[Body]:
        return [tuple(self.spaced(body)) for body in self.old_bodies(head)]

    def spaced(self, body: Body) -> Iterator[Symbol]:
        for symbol in body:
            yield from (symbol,) if isinstance(symbol, int) else (" ", *self.characters_of[symbol])

    def first(self, head: Nonterminal) -> Nonterminal:
        """Return a copy of `head` that is never empty, and has no space before its first word."""

        def bodies() -> Iterator[Body]:
            for body in self.old_bodies(head):
                for position in left_corners(body, self.nullable):
                    symbol, rest = body[position], self.spaced(body[position + 1 :])
                    if isinstance(symbol, int):
                        yield (self.first(symbol), *rest)
                    else:
                        yield (*self.characters_of[symbol], *rest)

        return self.new(("first", head), f"{self.names[head]}_first", bodies)
