"""A score, and what it says about each sentence."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from grambits.base.display import Displayed
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.grammar.rules import Grammar
from grambits.scoring.pricing import PRICINGS
from grambits.scoring.settings import Settings

SCORE_VERSION = 3


class SentenceScore(NamedTuple):
    """The bits of a sentence's choices or, if the grammar does not derive it, of its tokens.

    `fails_at` is the index of the first token that no derivation can continue with. It is the
    sentence's length where the sentence ends too soon, and None where it is covered.
    """

    bits: float
    covered: bool
    fails_at: int | None = None


@dataclass(frozen=True)
class Score(Displayed):
    """The length of the message that sends `grammar`, and then `tokenised` by means of it."""

    grammar_bits: float
    weight_bits: float
    disambiguation_bits: float
    escape_bits: float
    header_bits: float
    choices: str
    """The pricing that was used. It is never `auto`."""
    engine: str = field(compare=False)
    failures: Mapping[int, int] = field(repr=False)
    """The `fails_at` of each sentence that is not covered, by its position in the corpus."""
    grammar: Grammar = field(repr=False, compare=False)
    tokenised: TokenisedCorpus = field(repr=False, compare=False)
    settings: Settings = field(repr=False, compare=False)
    sentence_bits: Callable[[], Sequence[float]] = field(repr=False, compare=False)

    @cached_property
    def per_sentence(self) -> Sequence[SentenceScore]:
        fails_at = self.failures.get
        return [
            SentenceScore(bits, index not in self.failures, fails_at(index))
            for index, bits in enumerate(self.sentence_bits())
        ]

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the bits of the sentences, and not the derivations that they come from."""
        bits = [sentence.bits for sentence in self.per_sentence]
        return vars(self) | {"sentence_bits": bits.copy}

    @property
    def total_bits(self) -> float:
        return self.grammar_bits + self.weight_bits + self.disambiguation_bits + self.escape_bits

    @property
    def sentences(self) -> int:
        return len(self.tokenised.sentences)

    @property
    def covered(self) -> int:
        return self.sentences - len(self.failures)

    @property
    def ambiguity(self) -> str:
        return "sum" if self.settings.summed else "best"

    @property
    def is_bound(self) -> bool:
        """Whether `disambiguation_bits` is the variational bound, which is no decodable code."""
        return self.settings.summed and PRICINGS[self.choices].adaptive

    @property
    def tokens(self) -> int:
        return self.tokenised.tokens

    @property
    def signature(self) -> str:
        """The settings and a hash of the corpus. Totals are comparable only if this is equal."""
        settings = self.settings
        flags = {
            "free-stop": settings.free_stop,
            "as-written": self.grammar.as_written,
            "corpus-alphabet": settings.alphabet == "corpus" and self.tokenised.unit == "chars",
            "no-scanner": self.grammar.no_scanner,
        }
        parts = [f"v{SCORE_VERSION}", self.tokenised.unit, settings.choices, self.ambiguity]
        return "|".join(
            [*parts, *(flag for flag, is_set in flags.items() if is_set), self.tokenised.digest]
        )

    def as_dict(self, *, per_sentence: bool = False) -> dict[str, Any]:
        """Return what `--json` prints."""
        fields = {name: getattr(self, name) for name in _JSON_FIELDS}
        fields |= {
            "unit": self.tokenised.unit,
            "format": self.grammar.format,
            "bound": self.is_bound,
        }
        if per_sentence:
            fields["per_sentence"] = [
                {"bits": bits, "covered": True}
                if covered
                else {"bits": bits, "covered": False, "fails_at": fails_at}
                for bits, covered, fails_at in self.per_sentence
            ]
        return fields


_JSON_FIELDS = (
    *("grammar_bits", "weight_bits", "disambiguation_bits", "escape_bits", "total_bits"),
    *("header_bits", "sentences", "covered", "tokens", "signature", "engine", "choices"),
)
