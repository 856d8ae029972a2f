"""Match a scanner's marked rules with the rules that its grammar has now.

A marked rule is a copy of a plain rule with a marker where each token begins. The copies are made
when a grammar is read, and the grammar may have been trimmed or renamed since.
"""

from __future__ import annotations

from dataclasses import replace

from grambits import limits
from grambits.base.names import Names
from grambits.errors import GrambitsError, Place
from grambits.grammar.rules import Grammar, Rule
from grambits.grammar.scanner import EOF, MarkedRule, Marker, Scanner, renumbering


def fitted(grammar: Grammar, scanner: Scanner) -> list[tuple[MarkedRule, int]]:
    """Return the marked copies of the grammar's rules, each with the index of the rule it copies.

    Their nonterminals are numbered as in the grammar, and the helpers that only they use come after
    those.
    """
    marked = scanner.rules
    if grammar.names != scanner.names:
        renumbered = renumbering(scanner.names, grammar.names)
        marked = tuple(
            MarkedRule(*renumbered(head, body), renumbered(*plain)) for head, body, plain in marked
        )
    indices = {(rule.head, rule.body): index for index, rule in enumerate(grammar.rules)}
    replaced, copied = {rule.head for rule in marked}, {rule.plain for rule in marked}
    for plain, index in indices.items():
        if plain[0] in replaced and plain not in copied:
            cause = f"this rule of {grammar.names[plain[0]]} is new to the grammar's scanner"
            place = grammar.rules[index].place
            remedy = "load the grammar with scanner=False before you edit it"
            raise GrambitsError(cause, remedy, Place(place.path or grammar.path, place.line))
    return [(rule, indices[rule.plain]) for rule in marked if rule.plain in indices]


def marked_grammar(grammar: Grammar, scanner: Scanner) -> tuple[Grammar, dict[str, Marker]]:
    """Return a plain grammar whose sentences include the markers, and the word for each marker.

    Those words have several characters, so they cannot be taken for part of the text.
    """
    marked = fitted(grammar, scanner)
    words: dict[Marker, str] = {}
    replaced = {rule.head for rule, _ in marked}
    rules = [rule for rule in grammar.rules if rule.head not in replaced]
    for (head, body, _), index in marked:
        symbols = [
            words.setdefault(part, f"<{len(words)}>") if isinstance(part, frozenset) else part
            for part in body
        ]
        plain = grammar.rules[index]
        rules.append(Rule(head, tuple(symbols), plain.weight, plain.place))
    added, names = range(len(grammar.names), 1 + max(replaced, default=0)), Names(*grammar.names)
    copy = replace(
        grammar,
        names=(*grammar.names, *(names.fresh("marked") for _ in added)),
        rules=tuple(rules),
        helpers=grammar.helpers.union(added),
        scanner=None,
    )
    return copy, {word: marker for marker, word in words.items()}


def most_ends(start: int, marked: list[tuple[MarkedRule, int]]) -> int:
    """Return a bound on how often one derivation matches `EOF`, which ANTLR never uses up."""
    rules, end = [rule for rule, _ in marked], frozenset([EOF])
    heads = {rule.head for rule in rules if end in rule.body}
    users = [rule.head for rule in rules for part in rule.body if part in heads or part == start]
    # The usual grammar has `EOF` in one nonterminal, which is expanded once: it is the start
    # symbol, or is used only by the start rule that skips leading ignored text.
    is_expanded_once = not users or (users == [start] and start not in heads)
    if len(heads) > 1 or not is_expanded_once:
        return limits.END_MATCHES
    # `EOF` may also stand in for a last line end that is missing.
    markers = (part for rule in rules for part in rule.body if isinstance(part, frozenset))
    has_closing_token = any(marker > end for marker in markers)
    return has_closing_token + max((rule.body.count(end) for rule in rules), default=0)
