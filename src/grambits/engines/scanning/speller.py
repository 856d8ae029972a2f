"""Make text of a drawn derivation, such that the scanner finds that derivation in it again."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from grambits.errors import GrambitsError, Place
from grambits.grammar.rules import Grammar

DRAWS = 1000
"""Of one sentence."""

DRAWS_PER_LENGTH, FEWEST_CHOICES = 20, 10
"""Short sentences fail less often, so after every so many draws the free choices are halved."""

DrawWords = Callable[[int, int], Sequence[str]]
"""The words of a random derivation from a nonterminal, with so many free choices at most."""


class NoAllowedSentence(GrambitsError):
    """No sentence that was drawn is one that the scanner allows."""


class Speller(ABC):
    """Derivations are drawn from `grammar`, which has marks among its words."""

    grammar: Grammar

    @abstractmethod
    def text(self, words: Sequence[str], draw: DrawWords | None = None) -> str | None:
        """None if the scanner allows no such text. With `draw`, tokens may be drawn anew."""

    def sentence(self, draw: DrawWords, free_choices: int) -> tuple[str, ...]:
        for attempt in range(DRAWS):
            fewer = max(free_choices >> attempt // DRAWS_PER_LENGTH, FEWEST_CHOICES)
            words = draw(self.grammar.start, min(free_choices, fewer))
            if (text := self.text(words, draw)) is not None:
                return tuple(text)
        cause = f"the scanner rules out each of {DRAWS:,} sentences that were drawn"
        remedy = "see why with `grambits check`, or use --no-scanner"
        raise NoAllowedSentence(cause, remedy, Place(self.grammar.path))
