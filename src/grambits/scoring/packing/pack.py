"""Write the message whose length is the score."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import fsum
from typing import Any, Unpack

import numpy as np

from grambits.base.arrays import Bools, Int32s, starts
from grambits.base.codes.events import Event, Symbols
from grambits.base.jit.decorators import kernel
from grambits.engines.uses import joined
from grambits.errors import GrambitsError, Place
from grambits.grammar.adjoining import require_context_free
from grambits.grammar.rules import Grammar
from grambits.inputs import CorpusLike, GrammarLike, paired
from grambits.prolog.message import grammar_message
from grambits.scoring.derived import CorpusAnalyses
from grambits.scoring.framing import header_events, spelled_symbols, which_events
from grambits.scoring.packing.coder import PickArrays, encode
from grambits.scoring.packing.container import Envelope, seal
from grambits.scoring.packing.unpack import unpack
from grambits.scoring.pricing import resolve
from grambits.scoring.score import Scorer, is_said_to_be_empty
from grambits.scoring.settings import SettingOptions, Settings


@dataclass(frozen=True)
class Packed:
    """A packed file, whose content is `data`.

    `message_bits` is the score's `header_bits` plus its `total_bits`.
    """

    data: bytes = field(repr=False)
    message_bits: float
    choices: str
    sentences: int
    covered: int

    def as_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        fields = ("message_bits", "choices", "sentences", "covered")
        return {"bytes": len(self.data)} | {name: getattr(self, name) for name in fields}


def pack(grammar: GrammarLike, corpus: CorpusLike, **options: Unpack[SettingOptions]) -> Packed:
    """Return a grammar and a corpus as one packed file, which is unpacked once as a check."""
    settings = Settings(**options)
    grammar, tokenised = paired(grammar, corpus)
    _require_decodable(settings, grammar)
    scorer = Scorer(tokenised, settings, may_be_empty=is_said_to_be_empty(grammar))
    derived, pricing = scorer.derive(scorer.code(grammar))
    events = list(_events(derived, pricing.adaptive, is_auto=settings.choices == "auto"))
    alphabet = settings.alphabet if tokenised.unit == "chars" else "corpus"
    data = seal(Envelope(tokenised.unit, alphabet, settings.choices, encode(events)))
    if unpack(data).sentences != list(tokenised.sentences):
        raise GrambitsError(
            "the message does not give the corpus back",
            "if the grammar was built in Python, export it and pack the export",
            Place(grammar.path),
        )
    bits, size = fsum(event.bits() for event in events), len(tokenised.sentences)
    return Packed(data, bits, pricing.name, size, size - len(derived.failures))


def _events(derived: CorpusAnalyses, adaptive: bool, is_auto: bool) -> Iterator[Event | PickArrays]:
    """Yield the parts of the message in order. Under `auto`, the header names the pricing."""
    tokenised, escaped = derived.tokenised, list(derived.failures)
    yield from header_events(tokenised, bool(escaped), adaptive if is_auto else None)
    yield from grammar_message(derived.code.grammar, tokenised.lexicon)
    yield from which_events(tokenised, escaped)
    yield _choices(derived, adaptive)
    yield Symbols(len(tokenised.lexicon) + 1, spelled_symbols(tokenised, escaped), adaptive)


def _choices(derived: CorpusAnalyses, adaptive: bool) -> PickArrays:
    """Return the steps of all derivations in leftmost order. The forced ones take no bits."""
    code, problem = derived.code, derived.code.problem
    analyses, tokens = derived.in_corpus_order()
    rules = joined(analysis.rules for analysis in analyses)
    terminals = joined(analysis.terminals for analysis in analyses)
    steps = len(rules) + len(terminals)
    bodies, body_start = joined(problem.bodies), starts(problem.bodies)
    is_rule = _rule_steps(rules, steps, bodies, body_start, problem.nonterminals)
    models, keys = np.empty((2, steps), np.int32)
    models[is_rule], keys[is_rule] = code.picks_of_rules(rules)
    models[~is_rule], keys[~is_rule] = code.picks_of_tokens(terminals, joined(tokens))
    return PickArrays(code.sizes, models, keys, adaptive)


@kernel
def _rule_steps(
    rules: Int32s, steps: int, bodies: Int32s, body_start: Int32s, nonterminals: int
) -> Bools:
    """Return whether each step of a series of leftmost derivations applies a rule.

    The other steps match a token. `rules` has the rules of all the derivations, in order.
    """
    is_rule = np.ones(steps, np.bool_)
    agenda = np.empty(steps, np.bool_)  # Whether each symbol still to come is a nonterminal.
    waiting = applied = 0
    for step in range(steps):
        if waiting:  # Otherwise the next derivation begins, with a rule.
            waiting -= 1
            is_rule[step] = agenda[waiting]
        if is_rule[step]:
            rule = rules[applied]
            applied += 1
            for position in range(body_start[rule + 1] - 1, body_start[rule] - 1, -1):
                agenda[waiting] = bodies[position] < nonterminals
                waiting += 1
    return is_rule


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
