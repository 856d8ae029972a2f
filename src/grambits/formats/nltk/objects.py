"""Take a grammar over from NLTK's objects, without importing NLTK."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

from grambits.base.tokens import Unit
from grambits.errors import NOWHERE, GrambitsError
from grambits.formats.file import GrammarFile
from grambits.formats.nltk import features
from grambits.grammar.rules import Grammar, as_read
from grambits.grammar.source.expansion import expand
from grambits.grammar.source.expressions import Expression, Production, Source, nltk_word


def from_nltk(grammar: Any, *, tokens: Unit | None = None, as_written: bool = False) -> Grammar:
    """Return an `nltk.CFG`, `PCFG` or `FeatureGrammar` as the grammar that its text would give."""
    if not (hasattr(grammar, "productions") and hasattr(grammar, "start")):
        raise GrambitsError(f"{type(grammar).__name__} is not a grammar", "pass a CFG or a PCFG")
    if isinstance(grammar.start(), dict):  # Feature grammars print as NLTK reads them.
        text = "\n".join([f"%start {grammar.start()!r}", *map(str, grammar.productions())])
        source = replace(features.read(GrammarFile.of(text)), as_written=as_written)
        return _Origin(source).read(tokens)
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
    """The rules of an NLTK object. A grammar keeps them, so that it can be read in another unit."""

    source: Source

    def read(self, unit: Unit | None, *, as_written: bool = False, ignore: str = "") -> Grammar:
        """Return the grammar. `ignore` has no effect, since NLTK has no ignored text."""
        return as_read(expand(self.source, tokens=unit, as_written=as_written), "nltk", self)


def _item(symbol: Any) -> Expression:
    return _name(symbol) if hasattr(symbol, "symbol") else nltk_word(str(symbol))


def _name(nonterminal: Any) -> str:
    return str(nonterminal.symbol())
