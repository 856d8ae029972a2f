"""The speller that goes with a grammar's scanner."""

from __future__ import annotations

from grambits.engines.scanning.pattern_spelling import PatternSpeller
from grambits.engines.scanning.speller import Speller
from grambits.engines.scanning.token_spelling import TokenSpeller
from grambits.grammar.rules import Grammar
from grambits.grammar.scanner import Scanner


def speller_for(grammar: Grammar) -> Speller | None:
    if isinstance(grammar.scanner, Scanner):
        return TokenSpeller(grammar, grammar.scanner)
    return PatternSpeller(grammar) if grammar.scanner or grammar.token_patterns else None
