"""Write the message whose length is the score."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Unpack

from grambits.base.codes.ans import encode
from grambits.base.codes.events import Event, Picks, Symbols, total_bits
from grambits.errors import GrambitsError, Place
from grambits.grammar.adjoining import require_context_free
from grambits.grammar.rules import Grammar
from grambits.inputs import CorpusLike, GrammarLike, paired
from grambits.prolog.message import grammar_message
from grambits.scoring.derived import CorpusAnalyses
from grambits.scoring.framing import header_events, spelled_symbols, which_events
from grambits.scoring.packing.container import Envelope, seal
from grambits.scoring.packing.unpack import unpack
from grambits.scoring.pricing import resolve
from grambits.scoring.score import Scorer, is_said_to_be_empty
from grambits.scoring.settings import SettingOptions, Settings


@dataclass(frozen=True)
class Packed:
    """`data` is the file. `message_bits` is the score's `header_bits` plus its `total_bits`."""

    data: bytes = field(repr=False)
    message_bits: float
    choices: str
    sentences: int
    covered: int

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        fields = ("message_bits", "choices", "sentences", "covered")
        return {"bytes": len(self.data)} | {name: getattr(self, name) for name in fields}


def pack(grammar: GrammarLike, corpus: CorpusLike, **options: Unpack[SettingOptions]) -> Packed:
    """Code a grammar and a corpus as one file. It is unpacked once, so it is known to open."""
    settings = Settings(**options)
    grammar, tokenised = paired(grammar, corpus)
    _require_decodable(settings, grammar)
    scorer = Scorer(tokenised, settings, may_be_empty=is_said_to_be_empty(grammar))
    derived, pricing = scorer.derive(scorer.code(grammar))
    events = list(_events(derived, pricing.adaptive, says_which=settings.choices == "auto"))
    alphabet = settings.alphabet if tokenised.unit == "chars" else "corpus"
    data = seal(Envelope(tokenised.unit, alphabet, settings.choices, encode(events)))
    if unpack(data).sentences != list(tokenised.sentences):
        raise GrambitsError(
            "the message does not give the corpus back",
            "if the grammar was built in Python, export it and pack the export",
            Place(grammar.path),
        )
    size = len(tokenised.sentences)
    return Packed(data, total_bits(events), pricing.name, size, size - len(derived.failures))


def _events(derived: CorpusAnalyses, adaptive: bool, says_which: bool) -> Iterator[Event]:
    tokenised, escaped, code = derived.tokenised, list(derived.failures), derived.code
    yield from header_events(tokenised, bool(escaped), adaptive if says_which else None)
    yield from grammar_message(code.grammar, tokenised.lexicon)
    yield from which_events(tokenised, escaped)
    yield Picks(code.sizes, list(derived.picks()), adaptive)
    yield Symbols(len(tokenised.lexicon) + 1, spelled_symbols(tokenised, escaped), adaptive)


def _require_decodable(settings: Settings, grammar: Grammar) -> None:
    require_context_free(grammar, "pack")
    if settings.free_stop:
        raise GrambitsError(
            "a free stop is not a decodable code: nothing says where a sentence ends",
            "give the start symbol a rule that stops, and drop --free-stop",
        )
    if settings.summed:
        raise GrambitsError(
            "a packed file sends one derivation a sentence, so it cannot pay for the sum of all",
            "drop --ambiguity sum",
        )
    if resolve(settings.choices, grammar) == "weights":
        raise GrambitsError(
            "weights cannot be packed: weight_bits is an estimate, not a decodable code",
            "use --choices uniform or --choices adaptive",
            Place(grammar.path),
        )
