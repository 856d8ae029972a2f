"""List what each symbol of a program costs, so that a user can check the size by hand.

An add-one model starts each of its symbols at a count of 1, and adds 1 at each use. So the three
words of `[the, cat, the]`, with a lexicon of six, cost log₂ 6/1, log₂ 7/1 and log₂ 8/2.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from math import log2

from grambits.base.codes.events import GammaCounts, SpelledWords
from grambits.corpus.lexicon import Lexicon
from grambits.prolog.message import program_message
from grambits.prolog.symbols import (
    END,
    KINDS,
    MARKS,
    NAME,
    STOP,
    VARIABLE,
    WORD,
    Functor,
    ProgramSymbol,
    Punctuation,
    Variable,
)

_KIND_NAMES = {kind: mark.text for kind, mark in MARKS.items()} | {
    NAME: "name",
    WORD: "word",
    VARIABLE: "variable",
    STOP.kind: "stop",
    END.kind: "end",
}


@dataclass(frozen=True)
class CodingStep:
    """One thing that the coder sends. `bits` is log₂(`total` / `count`) for an add-one model.

    The header and the words outside the lexicon have fixed codes, and so no counts and no `clause`.
    """

    part: str
    clause: int | None
    symbol: str
    model: str
    count: int | None
    total: int | None
    bits: float


class _Model:
    def __init__(self, part: str, title: str, size: int) -> None:
        self.part, self.title, self.total = part, title, size
        self.uses: Counter[Hashable] = Counter()

    def send(self, symbol: Hashable, text: str, clause: int | None) -> CodingStep:
        count, total = self.uses[symbol] + 1, self.total
        self.uses[symbol] += 1
        self.total += 1
        return CodingStep(self.part, clause, text, self.title, count, total, log2(total / count))


def coder_steps(program: Sequence[ProgramSymbol], lexicon: Lexicon) -> Iterator[CodingStep]:
    """Yield the steps whose bits add up to those of `program_message`. Names must be `Functor`s."""
    message = program_message(program, lexicon)
    names = dict.fromkeys(symbol for symbol in program if isinstance(symbol, Functor))
    meanings = ["names", *(f"arity of {name.text}" for name in names), "variables", "extra words"]
    for meaning, count in zip(meanings, message.header.counts, strict=True):
        bits = GammaCounts([count]).bits()
        yield CodingStep("header", None, f"{meaning}: {count}", "gamma", None, None, bits)
    for word in message.extra_words.words:
        bits = SpelledWords([word]).bits()
        yield CodingStep("extra_words", None, word, "spelling", None, None, bits)

    after = {kind: _Model("kinds", f"after {text}", KINDS) for kind, text in _KIND_NAMES.items()}
    models = {
        NAME: _Model("names", "names", message.names.size),
        WORD: _Model("words", "words", message.words.size),
        VARIABLE: _Model("variables", "variables", message.variables.size),
    }
    clause = 1
    for symbol, (previous, kind) in zip([*program, END], message.kinds.picks, strict=True):
        yield after[previous].send(kind, _KIND_NAMES[kind], None if symbol is END else clause)
        if not isinstance(symbol, Punctuation):
            yield models[kind].send(symbol, _text(symbol), clause)
        if symbol is STOP:
            clause += 1


def _text(symbol: ProgramSymbol) -> str:
    if isinstance(symbol, Functor):
        return f"{symbol.text}/{symbol.arity}" if symbol.arity else symbol.text
    return f"_{symbol.number}" if isinstance(symbol, Variable) else str(symbol)
