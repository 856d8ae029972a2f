"""What a search ends with, and the formats that it is written in."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any, NamedTuple

from grambits.comparing.contenders import Listing, NoGrammar
from grambits.errors import GrambitsError, Notice, Place
from grambits.files import AnyPath, write_whole
from grambits.formats.loading import parse_grammar
from grambits.formats.writing import to_cfg, to_json, to_lark
from grambits.formats.writing_top_down import to_antlr, to_gbnf
from grambits.grammar.rules import Grammar
from grambits.learning.ebnf.terms import Rules
from grambits.learning.ebnf.writing import as_cfg, as_lark
from grambits.program.export import to_prolog
from grambits.scoring.result import Score
from grambits.tokens import Unit

WRITERS: dict[str, Callable[[Grammar], str]] = {
    ".cfg": to_cfg,
    ".lark": to_lark,
    ".g4": to_antlr,
    ".gbnf": to_gbnf,
    ".json": to_json,
    ".pl": to_prolog,
}
"""By extension, for plain rules. The first two can hold EBNF too."""


def extension_of(path: AnyPath) -> str:
    """A name without one, such as `-`, gets the native format."""
    extension = PurePath(path).suffix.lower() or ".cfg"
    if extension not in WRITERS:
        remedy = f"end the name in one of {', '.join(WRITERS)}"
        raise GrambitsError(f"no grammar can be written as {extension}", remedy, Place(str(path)))
    return extension


@dataclass(frozen=True)
class Written:
    """Rules in EBNF. Their plain rules are read from their text, as any user's would be."""

    rules: Rules
    unit: Unit

    @cached_property
    def text(self) -> str:
        return as_cfg(self.rules, self.unit)

    @cached_property
    def grammar(self) -> Grammar:
        return parse_grammar(self.text, format="native")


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
    written: Written | None = None
    queries: int = 0
    """The number of distinct sentences that the oracle was asked about."""
    stopped: str | None = None
    """Why the search ended early: `seconds` or `interrupted`."""
    before: Score | None = None
    """Of the grammar that `improve` was given."""
    changes: Sequence[Change] = ()
    warnings: Sequence[Notice] = ()

    @property
    def grammar(self) -> Grammar:
        return self.score.grammar

    @cached_property
    def baselines(self) -> dict[str, Score]:
        tokenised, settings = self.score.tokenised, self.score.settings
        return {each.name: each.score(tokenised, settings) for each in (Listing(), NoGrammar())}

    @property
    def beats_baselines(self) -> bool:
        return all(self.score.total_bits < other.total_bits for other in self.baselines.values())

    def text(self, extension: str = ".cfg") -> str:
        """The grammar in the format of files with this extension."""
        extension = extension_of(f"grammar.{extension.lstrip('.')}")
        if self.written and extension == ".cfg":
            return self.written.text
        if self.written and extension == ".lark":
            return as_lark(self.written.rules, self.written.unit)
        return WRITERS[extension](self.grammar)

    def save(self, path: AnyPath) -> None:
        """The extension of `path` picks the format."""
        if (extension := extension_of(path)) == ".g4":  # ANTLR wants the file's name in it.
            write_whole(path, to_antlr(self.grammar, PurePath(path).stem))
        else:
            write_whole(path, self.text(extension))

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        fields = self.score.as_dict() | {
            "baselines": {name: score.total_bits for name, score in self.baselines.items()},
            "beats_baselines": self.beats_baselines,
            "queries": self.queries,
            "stopped": self.stopped,
            "grammar": self.text(),
        }
        if self.before:
            fields["before"] = self.before.as_dict()
            fields["changes"] = [change._asdict() for change in self.changes]
        return fields

    def __repr__(self) -> str:
        return f"<Inference: {len(self.grammar.rules)} rules, {self.score.total_bits:.3f} bits>"
