"""Write the rules for the gaps between tokens, which hold white space and comments.

If the samples are `a=1`, `a = 1` and `b  =2`, the layout is free, and gaps become ignored text.
If they are `a =1` and `b =2`, it is rigid, and " " is written before "=". Where line ends matter,
a line may be broken only in the places where the samples break theirs.
"""

from __future__ import annotations

import re

from grambits.learning.lexing.lexer import COMMENT, NEWLINE, SPACE, Lexer, TokenRule
from grambits.learning.lexing.markup import MARKUP_LEXER
from grambits.learning.parsing import Slot
from grambits.learning.rules import RuleString, is_left_recursive
from grambits.learning.thresholds import ENOUGH, VERY_RARE
from grambits.learning.writing.ebnf import EbnfTerm, EbnfTerms, Literal, Star, choice, optional
from grambits.learning.writing.observations import Observations
from grambits.learning.writing.tokens import NamedTokens

VARYING_GAPS = 0.15
"""The layout is free if more than this share of gaps differ from the usual one in their place."""

BLANK = "blank"
"""The nonterminal for a gap of a rigid layout in which comments may stand."""


class Layout:
    def __init__(self, seen: Observations, lexer: Lexer, tokens: NamedTokens) -> None:
        self._seen, self._lexer, self._tokens = seen, lexer, tokens
        self.is_free = _is_free(seen, lexer)
        self._ignored = [rule for rule in lexer.rules if self._is_ignored(rule)]
        self._ignored_text = re.compile("|".join(rule.regex for rule in self._ignored))
        distinct = {gap for gaps in seen.gaps.values() for gap in gaps if gap}
        self._allows_any_space = lexer == MARKUP_LEXER and len(distinct) > 1
        """Whether any white space may stand for any other, as in markup whose gaps differ."""
        self.blanks: dict[str, EbnfTerms] = {}
        """The body of `BLANK`, once a gap has used it."""

    def _is_ignored(self, rule: TokenRule) -> bool:
        if self._lexer.keeps_indentation:
            return rule.name.startswith(COMMENT)
        return self.is_free and rule.ignored

    def ignored_tokens(self) -> list[str]:
        return [self._token(rule.name) for rule in self._ignored]

    def gap(self, slot: Slot) -> EbnfTerms:
        """Return the terms for what is not ignored of the gap before a slot."""
        seen = self._seen.gaps.around(slot)
        gaps = {self._ignored_text.sub("", gap) for gap in seen}
        if not any(gaps):
            return ()
        terms: tuple[EbnfTerm, ...]
        if self.is_free:
            terms = (self._token(NEWLINE),)
        elif len(gaps - {""}) == 1 and not self._allows_any_space:
            terms = (Literal(max(gaps)),)
        elif "".join(gaps).isspace():
            terms = (self._token(SPACE),)
        else:
            blank = choice((self._token(rule.name),) for rule in self._lexer.rules if rule.ignored)
            self.blanks[BLANK] = (blank, Star(blank))
            terms = (BLANK,)
        is_optional = "" in gaps or (self.is_free and seen.total() < ENOUGH)
        return (optional(*terms),) if is_optional else terms

    def with_outer_line_ends(self, terms: EbnfTerms) -> EbnfTerms:
        """Return the terms of a whole text, which may begin and end with a line end."""
        if NEWLINE not in self._lexer.regexes:
            return terms
        line_end = optional(self._token(NEWLINE))
        if terms[-1:] in ((line_end,), (self._token(NEWLINE),)):
            terms = terms[:-1]
        if self.is_free:
            return (line_end, *terms, line_end)
        space, newline = optional(self._token(SPACE)), self._token(NEWLINE)
        return (optional(space, newline), *terms, optional(newline, space))

    def _token(self, name: str) -> str:
        return self._tokens.name(name, self._lexer.regexes[name])


def lists_with_separating_gaps(seen: Observations, lexer: Lexer | None) -> list[RuleString]:
    """Return the empty rule of each list that has a rigid gap only between its items, as `(a b)`.

    The gap can be written only if the first item has a rule of its own.
    """
    if lexer is None or _is_free(seen, lexer):
        return []
    return [
        rule[0]
        for (rule, position), gaps in seen.gaps.items()
        if position == 2 and is_left_recursive(rule) and rule[0] in seen.counts
        if "" in gaps and len(gaps) > 1
    ]


def _is_free(seen: Observations, lexer: Lexer) -> bool:
    """Return whether the gaps may hold comments, or vary, or stand nearly everywhere."""
    if not lexer.rules or lexer == MARKUP_LEXER or lexer.keeps_indentation:
        return False
    if COMMENT in lexer.regexes or NEWLINE in lexer.regexes or not lexer.is_guessed:
        return True
    places = seen.gaps_between.values()
    distinct = {gap for gaps in places for gap in gaps if gap}
    touching = sum(gaps[""] for gaps in places)
    spaced = sum(gaps.total() for gaps in places) - touching
    varying = sum(gaps.total() - max(gaps.values()) for gaps in places)
    return len(distinct) > 1 or touching < VERY_RARE * spaced or varying > VARYING_GAPS * spaced
