"""Search for an ambiguous sentence that a scanner allows in both ways."""

from __future__ import annotations

import math

from grambits.checking.ambiguity import Ambiguity, shortest_ambiguous
from grambits.corpus.lexicon import Lexicon
from grambits.grammar.rules import Grammar
from grambits.grammar.scanner import Scanner
from grambits.scanning.marked import fitted
from grambits.scanning.spelling import speller_for
from grambits.scoring.choices import ChoiceCode
from grambits.scoring.settings import Settings

_ROUNDING_BITS = 1e-9


def shortest_allowed_ambiguous(grammar: Grammar) -> Ambiguity:
    """A lexer's tokens are searched with their marks, so that both derivations have the same."""
    if not grammar.scanner:
        return shortest_ambiguous(grammar)
    if isinstance(grammar.scanner, Scanner) and (speller := speller_for(grammar)):
        words, rule, searched = shortest_ambiguous(speller.grammar)
        text = None if words is None else speller.text(words)
        if rule:
            heads = {marked.head: marked.plain[0] for marked, _ in fitted(grammar, grammar.scanner)}
            rule = rule._replace(head=heads.get(rule.head, rule.head))
        if any(node.kind == "predicate" for node in grammar.scanner.network.nodes):
            searched = 0  # Two derivations may also differ in their tokens.
        elif searched < math.inf:
            searched //= 2  # There are about as many marks as characters, at most.
    else:
        words, rule, searched = shortest_ambiguous(grammar)
        text = None if words is None else "".join(words)
    if text is None or not _is_ambiguous(grammar, text):
        return Ambiguity(None, None, searched)
    return Ambiguity(tuple(text), rule, searched)


def _is_ambiguous(grammar: Grammar, text: str) -> bool:
    lexicon = Lexicon(text)
    parser = ChoiceCode(grammar, lexicon).parser(Settings(), may_be_empty=True)
    tokens = [lexicon.ids[character] for character in text]
    [best], [summed] = parser.parse([tokens]), parser.parse([tokens], summed=True)
    return summed.cost < best.cost - _ROUNDING_BITS
