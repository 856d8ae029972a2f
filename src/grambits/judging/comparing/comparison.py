"""The result of a comparison."""

from __future__ import annotations

import lzma
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from grambits.base.display import WithVerdict
from grambits.base.tokens import joined
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.errors import Notice
from grambits.judging.comparing.accuracy import Sampling
from grambits.judging.comparing.curve import Curve
from grambits.judging.comparing.entry import Entry, per_token
from grambits.judging.comparing.gathering import Unranked
from grambits.judging.comparing.intervals import Lead
from grambits.judging.comparing.standings import Standings


@dataclass(frozen=True, repr=False)
class Comparison(WithVerdict):
    """The ranking of some grammars, with all that was measured of them.

    `is_drawn` says that the corpus was sampled from the golden grammar. `judge_warnings` are those
    of the `warnings` which say that the judge accepts invalid text.
    """

    standings: Standings
    errors: Sequence[Unranked]
    warnings: Sequence[Notice]
    judge_warnings: Sequence[Notice]
    sampling: Sampling
    curve: Curve | None
    xz_bits: int
    is_drawn: bool

    @property
    def ranking(self) -> Sequence[Entry]:
        """The grammars and the two baselines, best first."""
        return self.standings.ranking

    @property
    def best(self) -> Entry:
        """The first of the grammars that were given. A baseline may still be ahead of it."""
        return self.standings.grammars[0]

    @property
    def winner(self) -> Entry | None:
        """The grammar that the verdict calls best, if there is one."""
        return self.standings.winner

    @property
    def is_judged(self) -> bool:
        """Whether there was a golden grammar or an oracle."""
        return self.best.accuracy.is_judged

    @property
    def leads(self) -> list[Lead]:
        return self.standings.leads

    @property
    def signature(self) -> str:
        """Comparisons with equal signatures have the same corpora and the same codes."""
        return self.best.signature

    @property
    def tokenised(self) -> TokenisedCorpus:
        return self.best.score.tokenised

    @property
    def xz_bits_per_token(self) -> float | None:
        return per_token(self.xz_bits, self.tokenised.tokens)

    def row(self, entry: Entry) -> dict[str, Any]:
        """Return one item of the `ranking` that `--json` prints."""
        beats = not entry.is_baseline and not self.standings.unbeaten_by(entry)
        return entry.as_dict() | {"beats_baselines": beats}

    def as_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        standings = self.standings
        return {
            "verdict": " ".join(self.verdict),
            "winner": self.winner.name if self.winner else None,
            "provisional": bool(self.winner and standings.challengers),
            "ranked_by": standings.ranked_by,
            "signature": self.signature,
            "ranking": list(map(self.row, self.ranking)),
            "errors": [
                {"grammar": name, "error": str(error), "line": error.place.line or None}
                for name, error in self.errors
            ],
            "leads": [lead._asdict() for lead in self.leads],
            "challengers": [challenger._asdict() for challenger in standings.challengers],
            "xz": {"bits": self.xz_bits, "bits_per_token": self.xz_bits_per_token},
            "warnings": list(map(str, self.warnings)),
            **({"curve": self.curve.as_dict()} if self.curve else {}),
        }


def xz_bits(tokenised: TokenisedCorpus) -> int:
    """Return the size of the corpus under `xz`, with one sentence on each line."""
    texts = [joined(sentence, tokenised.unit) for sentence in tokenised.sentences]
    end = "\0" if any("\n" in text for text in texts) else "\n"
    return 8 * len(lzma.compress((end.join(texts) + end).encode(errors="surrogatepass")))
