"""Which symbols can begin a phrase, and which can end one.

The edges of sentences, brackets and delimiters show that. In `f(a + b); g(-c);` no phrase ends with
`+` or `-`, and none begins with `+`. So `a +` is never made a phrase, however often it occurs.
"""

from __future__ import annotations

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
    beginners: set[str]
    enders: set[str]

    @staticmethod
    def of(sentences: Iterable[str], brackets: Brackets, roles: Roles) -> PhraseBoundaries:
        """Return the edges that the sentences show next to their ends, brackets and delimiters."""
        delimiters = [symbol for symbol, role in roles.items() if role in DELIMITERS]
        closers = set(brackets.values())
        before, after = {ROOT, *brackets, *delimiters}, {ROOT, *closers, *delimiters}
        pairs = {pair for sentence in sentences for pair in pairwise(ROOT + sentence + ROOT)}
        beginners = {right for left, right in pairs if left in before and right not in after}
        enders = {left for left, right in pairs if right in after and left not in before}
        enders |= {left for left, right in pairs if right == ROOT or right in closers} - set(
            brackets
        )
        beginners |= brackets.keys() - closers
        enders |= closers - brackets.keys()
        for prefix in beginners - enders:  # A phrase also begins after a word such as `if`.
            followers = {right for left, right in pairs if left == prefix}
            beginners |= followers if len(followers) > 1 else set()
        beginners |= {symbol for symbol, role in roles.items() if role in NAME + KEYWORD}
        enders |= {symbol for symbol, role in roles.items() if role == NAME}
        return PhraseBoundaries(beginners, enders)

    def with_nonterminals(self, counts: RuleCounts) -> PhraseBoundaries:
        """Return these edges, and each nonterminal whose phrases mostly have such an edge."""
        return PhraseBoundaries(
            _closure(self.beginners, counts, 1), _closure(self.enders, counts, -1)
        )

    def is_phrase(self, sequence: str) -> bool:
        """Return whether the sequence has a phrase's edges, or is shorter than two symbols."""
        return len(sequence) < 2 or (sequence[0] in self.beginners and sequence[-1] in self.enders)


def _closure(terminals: set[str], counts: RuleCounts, position: int) -> set[str]:
    """Return the terminals, and the heads whose uses mostly have a member at `position`."""
    symbols = set(terminals)
    while True:
        votes: dict[str, int] = {}
        for rule, uses in counts.items():
            if len(rule) > 1 and rule[position] != rule[0] and rule[0] not in symbols:
                votes[rule[0]] = votes.get(rule[0], 0) + (
                    uses if rule[position] in symbols else -uses
                )
        if not (found := {head for head, vote in votes.items() if vote > 0}):
            return symbols
        symbols |= found
