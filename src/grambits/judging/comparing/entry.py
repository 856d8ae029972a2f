"""One row of a ranking, with the fields that `--json` gives it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from grambits.base.tokens import joined
from grambits.errors import Notice
from grambits.judging.comparing.accuracy import Accuracy
from grambits.judging.comparing.contenders import Contender, HeldOut
from grambits.judging.comparing.intervals import Estimate
from grambits.scoring.result import Score

if TYPE_CHECKING:
    from grambits.scoring.saving.saved_bits import Saving


@dataclass(frozen=True)
class Entry:
    """All that was measured of one grammar or baseline.

    `signature` covers the test set too. `saving` is measured on the test set, or else on the
    corpus. `coverage_hints` name accidental causes of failures, such as a final newline.
    """

    contender: Contender = field(repr=False)
    score: Score
    signature: str
    saving: Saving | None = field(default=None, repr=False)
    held_out: HeldOut | None = field(default=None, repr=False)
    accuracy: Accuracy = field(default_factory=Accuracy)
    coverage_hints: Sequence[Notice] = field(default=(), repr=False)

    @property
    def name(self) -> str:
        return self.contender.name

    @property
    def is_baseline(self) -> bool:
        return self.contender.is_baseline

    @property
    def total_bits(self) -> float:
        return self.score.total_bits

    @property
    def saved_bits(self) -> float | None:
        """The saved bits. A tree-adjoining grammar has none, nor has any under a free stop."""
        return self.saving.bits if self.saving else None

    @property
    def coverage(self) -> tuple[int, int]:
        """The number of covered sentences and of all, in the test set or else in the corpus."""
        if self.held_out:
            return sum(self.held_out.covered), len(self.held_out.covered)
        return self.score.covered, self.score.sentences

    @property
    def deciding_bits(self) -> float:
        """The bits that the ranking goes by: those of the test set, or else the total."""
        return self.held_out.bits if self.held_out else self.total_bits

    @property
    def sizes(self) -> dict[str, int]:
        """The size of the plain rules. `symbols` counts the heads and everything in the bodies."""
        grammar = self.score.grammar
        symbols = sum(1 + len(rule.body) + len(rule.inner) for rule in grammar.rules)
        return {"nonterminals": len(grammar.names), "rules": len(grammar.rules), "symbols": symbols}

    @property
    def bits_per_token(self) -> float | None:
        """The total and the header per token. Other compressors must send the lexicon too."""
        return per_token(self.total_bits + self.score.header_bits, self.score.tokens)

    @property
    def test_bits_per_token(self) -> float | None:
        return per_token(self.held_out.bits, self.held_out.tokens) if self.held_out else None

    def as_dict(self) -> dict[str, Any]:
        """Return the JSON fields. A measure that was asked for but failed is there as None."""
        row = {"grammar": self.name, **self.score.as_dict(), **self.sizes}
        row |= {"signature": self.signature, "saved_bits": self.saved_bits}
        row |= {"baseline": self.is_baseline, "bits_per_token": self.bits_per_token}
        accuracy = self.accuracy
        if self.held_out:
            row["test_bits"] = self.held_out.bits
            row["test_bits_per_token"] = self.test_bits_per_token
            row["test_choices"] = self.held_out.choices
            row["test_ambiguity"] = self.held_out.ambiguity
        if accuracy.recall:
            row |= _with_interval("recall", accuracy.recall)
            row["recall_samples"] = accuracy.recall_samples
        if accuracy.is_judged:
            row |= _with_interval("precision", accuracy.precision)
            row["precision_samples"] = accuracy.precision_samples
            row["scrambles"] = accuracy.scrambles
            row["scrambles_derived"] = accuracy.scrambles_derived
            row["hides_loose_rules"] = accuracy.hides_loose_rules
        if accuracy.is_judged and accuracy.recall:
            row |= _with_interval("f1", accuracy.f1)
        if accuracy.negatives:
            row["negatives"] = accuracy.negatives
            row["negatives_derived"] = accuracy.negatives_derived
        if accuracy.is_judged or accuracy.negatives:
            for name in ("wrongly_accepted", "wrongly_rejected"):
                found = getattr(accuracy, name)
                row[name] = None if found is None else joined(found, self.score.tokenised.unit)
        return row


def _with_interval(name: str, estimate: Estimate | None) -> dict[str, float | None]:
    names = (name, f"{name}_low", f"{name}_high")
    return dict(zip(names, estimate, strict=True)) if estimate else dict.fromkeys(names)


def per_token(bits: float, tokens: int) -> float | None:
    return bits / tokens if tokens else None
