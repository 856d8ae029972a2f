"""Write the message whose length is the score."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Unpack

from grambits.codes.ans import encode
from grambits.codes.events import Event, total_bits
from grambits.errors import GrambitsError, Place
from grambits.grammar.rules import Grammar
from grambits.inputs import CorpusLike, GrammarLike, paired
from grambits.packing.container import Envelope, seal
from grambits.packing.unpack import unpack
from grambits.program.message import grammar_message
from grambits.scoring.adaptive import ROUNDS, Adapted, adapt
from grambits.scoring.choices import ChoiceCode, resolve
from grambits.scoring.framing import header_events, spelled_event, which_events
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
    choices = _decodable_choices(settings, grammar)
    adaptive = choices == "adaptive"
    code = ChoiceCode(grammar, tokenised.lexicon)
    derived = adapt(code, tokenised, settings, rounds=ROUNDS if adaptive else 0)
    found = (derived.derivations[index] for index in tokenised.distinct_index)
    escaped = [index for index, derivation in enumerate(found) if derivation is None]

    data = seal(Envelope(tokenised.unit, adaptive, encode(_events(derived, escaped, adaptive))))
    if unpack(data).sentences != list(tokenised.sentences):
        raise GrambitsError(
            "the message does not give the corpus back",
            "if the grammar was built in Python, export it and pack the export",
            Place(grammar.path),
        )
    bits, size = total_bits(_events(derived, escaped, adaptive)), len(tokenised.sentences)
    return Packed(data, bits, choices, size, size - len(escaped))


def _events(derived: Adapted, escaped: list[int], adaptive: bool) -> Iterator[Event]:
    tokenised = derived.tokenised
    yield from header_events(tokenised, bool(escaped))
    yield from grammar_message(derived.models.code.grammar, tokenised.lexicon)
    yield from which_events(tokenised, escaped)
    yield derived.event(adaptive=adaptive)
    yield spelled_event(tokenised, escaped, adaptive=adaptive)


def _decodable_choices(settings: Settings, grammar: Grammar) -> str:
    if settings.free_stop:
        raise GrambitsError(
            "a free stop is not a decodable code: nothing says where a sentence ends",
            "give the start symbol a rule that stops, and drop --free-stop",
        )
    if settings.ambiguity == "sum":
        raise GrambitsError(
            "a packed file sends one derivation a sentence, so it cannot pay for the sum of all",
            "drop --ambiguity sum",
        )
    choices = resolve(settings.choices, grammar)
    if choices == "weights":
        raise GrambitsError(
            "weights cannot be packed: weight_bits is an estimate, not a decodable code",
            "use --choices uniform or --choices adaptive",
            Place(grammar.path),
        )
    return choices
