"""Take a grammar over from NLTK's objects, without importing NLTK."""

from __future__ import annotations

from typing import Any, NamedTuple

from grambits.errors import NOWHERE, GrambitsError
from grambits.grammar.rules import Grammar, as_read
from grambits.source.expansion import expand
from grambits.source.expressions import Expression, Production, Source, Text
from grambits.tokens import Unit


def from_nltk(grammar: Any, *, tokens: Unit | None = None, as_written: bool = False) -> Grammar:
    """An `nltk.CFG` or `nltk.PCFG`, read as its text would be."""
    if not (hasattr(grammar, "productions") and hasattr(grammar, "start")):
        raise GrambitsError(f"{type(grammar).__name__} is not a grammar", "pass a CFG or a PCFG")
    productions = [
        Production(
            _name(rule.lhs()),
            [_item(symbol) for symbol in rule.rhs()],
            NOWHERE,
            float(rule.prob()) if hasattr(rule, "prob") else None,
        )
        for rule in grammar.productions()
    ]
    return _Origin(Source(productions, _name(grammar.start()), "words", as_written)).read(tokens)


class _Origin(NamedTuple):
    source: Source

    def read(self, unit: Unit | None) -> Grammar:
        return as_read(expand(self.source, tokens=unit), "nltk", self)


def _item(symbol: Any) -> Expression:
    return _name(symbol) if hasattr(symbol, "symbol") else Text(str(symbol))


def _name(nonterminal: Any) -> str:
    if isinstance(nonterminal, dict):
        raise GrambitsError(
            "feature grammars are not context-free as such",
            "give each combination of features its own name",
        )
    return str(nonterminal.symbol())
