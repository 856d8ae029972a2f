"""Draw sentences that a grammar's scanner allows.

A random derivation of `'let' ID` gives `letx`, which a lexer reads as one token. To *spell* a
derivation is to make a text in which the scanner finds that derivation again, here `let x`.
"""

from __future__ import annotations

from grambits.engines.scanning.pattern_spelling import PatternSpeller
from grambits.engines.scanning.token_spelling import DrawWords, TokenSpeller
from grambits.errors import GrambitsError, Place
from grambits.grammar.rules import Grammar
from grambits.grammar.scanner import Scanner

DRAWS = 1000
"""How many derivations are tried for one sentence."""

DRAWS_PER_LENGTH, FEWEST_CHOICES = 20, 10
"""A draw makes a limited number of random choices, and then ends as soon as it can.

Short sentences fail less often, so that limit is halved after each `DRAWS_PER_LENGTH` draws, down
to `FEWEST_CHOICES`.
"""


class NoAllowedSentence(GrambitsError):
    """The scanner ruled out every sentence that was drawn."""


class Speller:
    """Turns random derivations into texts.

    They must be drawn from `grammar`. It is a copy of the user's grammar, with extra terminals that
    mark the tokens and patterns in a derivation.
    """

    def __init__(self, method: TokenSpeller | PatternSpeller) -> None:
        self.grammar, self.text = method.grammar, method.text

    def sentence(self, draw: DrawWords, free_choices: int) -> tuple[str, ...]:
        """Return the characters of the first drawn derivation that can be spelled."""
        for attempt in range(DRAWS):
            halvings = attempt // DRAWS_PER_LENGTH
            fewer = max(free_choices >> halvings, FEWEST_CHOICES)
            words = draw(self.grammar.start, min(free_choices, fewer))
            if (text := self.text(words, draw)) is not None:
                return tuple(text)
        cause = f"the scanner rules out each of {DRAWS:,} sentences that were drawn"
        remedy = "see why with `grambits check`, or use --no-scanner"
        raise NoAllowedSentence(cause, remedy, Place(self.grammar.path))


def speller_for(grammar: Grammar) -> Speller | None:
    """Return the grammar's speller, or None if any derivation will do as it is."""
    if isinstance(grammar.scanner, Scanner):  # It is ANTLR's lexer.
        return Speller(TokenSpeller(grammar, grammar.scanner))
    if grammar.scanner or grammar.token_patterns:
        return Speller(PatternSpeller(grammar))
    return None
