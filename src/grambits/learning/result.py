"""What a search ends with, and the formats that it is written in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any, NamedTuple

from grambits.base.files import AnyPath, write_whole
from grambits.errors import GrambitsError, Notice, Place
from grambits.formats.exporting import Export, export, format_of
from grambits.formats.loading import parse_grammar
from grambits.formats.writers.lark import source_as_lark
from grambits.formats.writers.native import source_as_cfg
from grambits.grammar.rules import Grammar
from grambits.grammar.source.expressions import Source
from grambits.judging.comparing.contenders import Listing, NoGrammar
from grambits.scoring.result import Score

POOR_SHARE = 0.5
"""A grammar whose recall or precision is lower is called poor."""


def format_for(path: AnyPath) -> str:
    """Return the format for a file's name. One without an extension gets the native format."""
    extension = PurePath(path).suffix.lower()
    if format := format_of(str(path)) if extension else "cfg":
        return format
    remedy = "end the name in .cfg, .lark, .g4, .gbnf, .json or .pl"
    raise GrambitsError(f"no grammar can be written as {extension}", remedy, Place(str(path)))


@dataclass(frozen=True)
class EbnfGrammar:
    """A grammar in EBNF. Its plain rules are read from its text, as any user's would be."""

    source: Source

    @cached_property
    def text(self) -> str:
        return source_as_cfg(self.source)

    @cached_property
    def grammar(self) -> Grammar:
        return parse_grammar(self.text, format="native")


class Share(NamedTuple):
    """How many of some sentences passed a test."""

    passed: int
    of: int

    @property
    def value(self) -> float:
        return self.passed / self.of

    @property
    def is_poor(self) -> bool:
        return self.value < POOR_SHARE


class Change(NamedTuple):
    """One step of `improve`: what kind it was, the rules that went and came, and what it saved."""

    what: str
    removed: Sequence[str]
    added: Sequence[str]
    saved_bits: float


@dataclass(frozen=True, repr=False)
class Inference:
    """A grammar that was inferred or improved, and its score."""

    score: Score
    written: EbnfGrammar | None = None
    queries: int = 0
    """The number of distinct sentences that the oracle was asked about."""
    stopped: str | None = None
    """Why the search ended early: `seconds` or `interrupted`."""
    before: Score | None = None
    """Of the grammar that `improve` was given."""
    changes: Sequence[Change] = ()
    warnings: Sequence[Notice] = ()
    recall: Share | None = None
    """Of samples that were held out from learning: those that were derived all the same."""
    precision: Share | None = None
    """Of the grammar's own samples: those that the oracle accepts."""
    timeouts: int = 0
    """The number of questions on which the oracle timed out."""
    lexer: str = ""
    """In a line, what was guessed about the tokens."""

    @property
    def grammar(self) -> Grammar:
        return self.score.grammar

    @cached_property
    def baselines(self) -> dict[str, Score]:
        tokenised, settings = self.score.tokenised, self.score.settings
        return {
            baseline.name: baseline.score(tokenised, settings)
            for baseline in (Listing(), NoGrammar())
        }

    @property
    def is_shorter_than_baselines(self) -> bool:
        return all(self.score.total_bits < other.total_bits for other in self.baselines.values())

    @property
    def beats_baselines(self) -> bool:
        """A grammar that derives no new sample is no better than a listing, however short."""
        return self.is_shorter_than_baselines and (self.recall is None or self.recall.passed > 0)

    @property
    def is_poor(self) -> bool:
        return any(share.is_poor for share in (self.recall, self.precision) if share)

    def text(self, extension: str = ".cfg") -> str:
        """Return the grammar in the format of files with this extension."""
        return self._exported(f"inferred.{extension.lstrip('.')}").text

    def save(self, path: AnyPath) -> list[Notice]:
        """Write the grammar in the format of the extension, and return warnings of what is lost."""
        text, warnings = self._exported(str(path))
        write_whole(path, text)
        return warnings

    def _exported(self, path: str) -> Export:
        format = format_for(path)
        if self.written and format == "cfg":
            return Export(self.written.text, [])
        if self.written and format == "lark":
            return Export(source_as_lark(self.written.source), [])
        return export(self.grammar, format, path)

    def as_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        fields = self.score.as_dict() | {
            "baselines": {name: score.total_bits for name, score in self.baselines.items()},
            "beats_baselines": self.beats_baselines,
            "queries": self.queries,
            "timeouts": self.timeouts,
            "recall": self.recall and self.recall._asdict(),
            "precision": self.precision and self.precision._asdict(),
            "poor": self.is_poor,
            "lexer": self.lexer,
            "stopped": self.stopped,
            "grammar": self.text(),
        }
        if self.before:
            fields["before"] = self.before.as_dict()
            fields["changes"] = [change._asdict() for change in self.changes]
        return fields

    def __repr__(self) -> str:
        return f"<Inference: {len(self.grammar.rules)} rules, {self.score.total_bits:.3f} bits>"
