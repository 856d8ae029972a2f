"""Find which symbols can begin a phrase, and which can end one.

The tokens next to brackets, delimiters and the ends of sentences show that. In `f(a + b); g(-c);`
no phrase ends with `+` or `-`, and none begins with `+`. So the search never makes a nonterminal
for `a +`, however often it occurs.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from grambits.learning.brackets import Brackets
from grambits.learning.lexing.roles import (
    BLOCK_END,
    COMMA,
    KEYWORD,
    LINE_END,
    NAME,
    TERMINATOR,
    Roles,
)
from grambits.learning.rules import ROOT, RuleCounts

DELIMITERS = TERMINATOR + LINE_END + COMMA + BLOCK_END


class PhraseBoundaries(NamedTuple):
    """The symbols that can begin a phrase, and those that can end one."""

    beginners: set[str]
    enders: set[str]

    @staticmethod
    def of(sentences: Iterable[str], brackets: Brackets, roles: Roles) -> PhraseBoundaries:
        """Return the terminals that begin and end phrases in the sentences."""
        delimiters = [symbol for symbol, role in roles.items() if role in DELIMITERS]
        closers = set(brackets.values())
        before, after = {ROOT, *brackets, *delimiters}, {ROOT, *closers, *delimiters}
        pairs = {pair for sentence in sentences for pair in pairwise(ROOT + sentence + ROOT)}
        beginners = {right for left, right in pairs if left in before and right not in after}
        enders = {left for left, right in pairs if right in after and left not in before}
        last_inside = {left for left, right in pairs if right == ROOT or right in closers}
        enders |= last_inside - brackets.keys()
        beginners |= brackets.keys() - closers
        enders |= closers - brackets.keys()
        for prefix in beginners - enders:  # A phrase also begins after a word such as `if`.
            followers = {right for left, right in pairs if left == prefix}
            if len(followers) > 1:
                beginners |= followers
        beginners |= {symbol for symbol, role in roles.items() if role in NAME + KEYWORD}
        enders |= {symbol for symbol, role in roles.items() if role == NAME}
        return PhraseBoundaries(beginners, enders)

    def with_nonterminals(self, counts: RuleCounts) -> PhraseBoundaries:
        """Return these sets, with the nonterminals whose rules mostly begin or end that way."""
        return PhraseBoundaries(
            _closure(self.beginners, counts, 1), _closure(self.enders, counts, -1)
        )

    def is_phrase(self, sequence: str) -> bool:
        """Return whether the sequence begins and ends as a phrase can, or is under two symbols."""
        return len(sequence) < 2 or (sequence[0] in self.beginners and sequence[-1] in self.enders)


def _closure(terminals: set[str], counts: RuleCounts, position: int) -> set[str]:
    """Return the terminals, and each head whose uses mostly have one of the set at `position`.

    A head that joins the set can bring in further heads.
    """
    symbols = set(terminals)
    while True:
        votes: dict[str, int] = defaultdict(int)
        for rule, uses in counts.items():
            if len(rule) > 1 and rule[position] != rule[0] and rule[0] not in symbols:
                votes[rule[0]] += uses if rule[position] in symbols else -uses
        if not (found := {head for head, vote in votes.items() if vote > 0}):
            return symbols
        symbols |= found
