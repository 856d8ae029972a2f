"""The result of a comparison."""

from __future__ import annotations

import lzma
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from grambits.comparing.accuracy import Accuracy
from grambits.comparing.contenders import Contender, HeldOut
from grambits.comparing.curve import Curve
from grambits.comparing.gathering import Unranked
from grambits.comparing.intervals import Lead, paired_bootstrap
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.errors import Notice
from grambits.scoring.result import Score
from grambits.tokens import joined


@dataclass(frozen=True)
class Entry:
    """A row of the ranking."""

    contender: Contender = field(repr=False)
    score: Score
    held_out: HeldOut | None = field(default=None, repr=False)
    accuracy: Accuracy = field(default_factory=Accuracy)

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
    def bits_per_token(self) -> float | None:
        """With the header, since other compressors must send the lexicon too."""
        return per_token(self.total_bits + self.score.header_bits, self.score.tokens)

    @property
    def test_bits_per_token(self) -> float | None:
        return per_token(self.held_out.bits, self.held_out.tokens) if self.held_out else None

    @property
    def sizes(self) -> dict[str, int]:
        """Of the plain rules. Symbols are the heads and everything in the bodies."""
        grammar = self.score.grammar
        symbols = sum(1 + len(rule.body) + len(rule.inner) for rule in grammar.rules)
        return {"nonterminals": len(grammar.names), "rules": len(grammar.rules), "symbols": symbols}


@dataclass(frozen=True)
class Comparison:
    """`ranking` is best first, and includes the two baselines."""

    ranking: Sequence[Entry]
    errors: Sequence[Unranked]
    warnings: Sequence[Notice] = field(repr=False)
    curve: Curve | None = field(repr=False)
    xz_bits: int
    seed: int
    is_judged: bool
    """Whether a golden grammar or an oracle was given."""

    @property
    def best(self) -> Entry:
        """The best of the grammars that were given. A baseline may still be ahead of it."""
        return next(entry for entry in self.ranking if not entry.is_baseline)

    @property
    def tokenised(self) -> TokenisedCorpus:
        return self.best.score.tokenised

    @cached_property
    def leads(self) -> list[Lead]:
        """Of the first row over the second, and of the best grammar over the next best."""
        grammars = tuple(islice((entry for entry in self.ranking if not entry.is_baseline), 2))
        pairs = {
            (pair[0].name, pair[1].name): pair for pair in (self.ranking, grammars) if pair[1:]
        }
        return [
            paired_bootstrap(names, pair[0].score, pair[1].score, self.seed)
            for names, pair in pairs.items()
        ]

    @cached_property
    def labels(self) -> dict[str, str]:
        """For people: each name of the ranking without the folder that all the grammars share."""
        paths = [entry.score.grammar.path for entry in self.ranking if not entry.is_baseline]
        shared = os.path.commonprefix(paths)  # noqa: RUF071 (the spelling must stay as given)
        folder = shared[: shared.rfind(os.sep) + 1]
        return {entry.name: entry.name.removeprefix(folder) for entry in self.ranking}

    @cached_property
    def codes(self) -> set[str]:
        """Under `auto`, grammars with and without weights have different ones."""
        return {entry.score.choices for entry in self.ranking}

    @property
    def xz_bits_per_token(self) -> float | None:
        return per_token(self.xz_bits, self.tokenised.tokens)

    def row(self, entry: Entry) -> dict[str, Any]:
        """An entry of the ranking that `--json` prints."""
        row = {"grammar": entry.name, **entry.score.as_dict(), **entry.sizes}
        row |= {"baseline": entry.is_baseline, "bits_per_token": entry.bits_per_token}
        if entry.held_out:
            row |= {
                "test_bits": entry.held_out.bits,
                "test_bits_per_token": entry.test_bits_per_token,
            }
        accuracy, has_recall = entry.accuracy, entry.accuracy.recall is not None
        for name, is_asked in (
            ("recall", has_recall),
            ("precision", self.is_judged),
            ("f1", has_recall and self.is_judged),
        ):
            if is_asked:
                values = getattr(accuracy, name) or (None, None, None)
                row |= zip((name, f"{name}_low", f"{name}_high"), values, strict=True)
        if self.is_judged:
            for name in ("wrongly_accepted", "wrongly_rejected"):
                found = getattr(accuracy, name)
                row[name] = None if found is None else joined(found, self.tokenised.unit)
        return row

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints, but for the verdict."""
        return {
            "ranking": list(map(self.row, self.ranking)),
            "errors": [
                {"grammar": name, "error": str(error), "line": error.place.line or None}
                for name, error in self.errors
            ],
            "leads": [lead._asdict() for lead in self.leads],
            "xz": {"bits": self.xz_bits, "bits_per_token": self.xz_bits_per_token},
            **({"curve": self.curve.as_dict()} if self.curve else {}),
        }


def xz_bits(tokenised: TokenisedCorpus) -> int:
    """What `xz` makes of the tokens, written a sentence a line."""
    texts = [joined(sentence, tokenised.unit) for sentence in tokenised.sentences]
    end = "\0" if any("\n" in text for text in texts) else "\n"
    return 8 * len(lzma.compress((end.join(texts) + end).encode(errors="surrogatepass")))


def per_token(bits: float, tokens: int) -> float | None:
    return bits / tokens if tokens else None
