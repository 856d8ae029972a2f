"""Spell the gaps between tokens: white space and comments.

If the samples are `a=1`, `a = 1` and `b  =2`, the layout is free, and gaps become ignored text.
If they are `a =1` and `b =2`, it is rigid, and " " is written before "=".
"""

from __future__ import annotations

from grambits.learning.lexing.guessing import COMMENT, NEWLINE, SPACE, VERY_RARE, is_markup
from grambits.learning.lexing.lexer import Lexer
from grambits.learning.search.parsing import Slot
from grambits.learning.spelling.ebnf import Literal, Star, Terms, choice, optional
from grambits.learning.spelling.observations import Observations
from grambits.learning.spelling.tokens import NamedTokens

VARYING_GAPS = 0.15
"""The layout is free if more than this share of gaps differ from the usual one in their place."""

BLANK = "blank"
"""The nonterminal for a gap of a rigid layout in which comments may stand."""


class Layout:
    def __init__(self, seen: Observations, lexer: Lexer, tokens: NamedTokens) -> None:
        self._seen, self._lexer, self._tokens = seen, lexer, tokens
        self.is_free = _is_free(seen, lexer)
        distinct = {gap for gaps in seen.gaps.values() for gap in gaps if gap}
        self._allows_any_space = is_markup(lexer) and len(distinct) > 1
        """Whether any white space may stand for any other, as in markup whose gaps differ."""
        self.blanks: dict[str, Terms] = {}
        """The body of `BLANK`, once a gap has used it."""

    def ignored_tokens(self) -> list[str]:
        rules = [rule for rule in self._lexer.rules if rule.ignored]
        return [self._tokens.name(rule.name, rule.regex) for rule in rules]

    def gap(self, slot: Slot) -> Terms:
        """Return the terms for the gap before a slot. A free layout needs none."""
        gaps = set(self._seen.gaps.get(slot, ())) - {""}
        if self.is_free or not gaps:
            return ()
        terms: Terms
        if len(gaps) == 1 and not self._allows_any_space:
            terms = (Literal(min(gaps)),)
        elif all(gap.isspace() for gap in gaps):
            terms = (self._tokens.name(SPACE, self._lexer.regexes[SPACE]),)
        else:
            ignored = choice((name,) for name in self.ignored_tokens())
            self.blanks[BLANK] = (ignored, Star(ignored))
            terms = (BLANK,)
        return (optional(*terms),) if "" in self._seen.gaps[slot] else terms

    def with_outer_line_ends(self, terms: Terms) -> Terms:
        """Return the terms of a whole text, which may begin and end with a line end."""
        if NEWLINE not in self._lexer.regexes:
            return terms
        line_end = optional(self._tokens.name(NEWLINE, self._lexer.regexes[NEWLINE]))
        return (line_end, *terms, line_end)


def _is_free(seen: Observations, lexer: Lexer) -> bool:
    """Whether the gaps may hold comments, or vary, or stand nearly everywhere."""
    if not lexer.rules or is_markup(lexer):
        return False
    if COMMENT in lexer.regexes or not lexer.is_guessed:
        return True
    if NEWLINE in lexer.regexes:
        return any(gap for gaps in seen.gaps.values() for gap in gaps)
    places = seen.gaps_between.values()
    distinct = {gap for gaps in places for gap in gaps if gap}
    touching = sum(gaps[""] for gaps in places)
    spaced = sum(gaps.total() for gaps in places) - touching
    varying = sum(gaps.total() - max(gaps.values()) for gaps in places)
    return len(distinct) > 1 or touching < VERY_RARE * spaced or varying > VARYING_GAPS * spaced
