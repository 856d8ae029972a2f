"""Fit a scanner's rules to those that its grammar has now, after trimming or renaming."""

from __future__ import annotations

from dataclasses import replace

from grambits.base.names import Names
from grambits.errors import GrambitsError, Place
from grambits.grammar.rules import Grammar, Rule
from grambits.grammar.scanner import Mark, MarkedRule, Scanner, renumbering


def fitted(grammar: Grammar, scanner: Scanner) -> list[tuple[MarkedRule, int]]:
    """The marked copies of the rules that the grammar has now, each with the index of its rule.

    They are numbered as the grammar is, and their own helpers come after its nonterminals.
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


def marked_grammar(grammar: Grammar, scanner: Scanner) -> tuple[Grammar, dict[str, Mark]]:
    """A plain grammar that derives the marks too. Each is a word, longer than any character."""
    marked = fitted(grammar, scanner)
    words: dict[Mark, str] = {}
    replaced = {rule.head for rule, _ in marked}
    rules = [rule for rule in grammar.rules if rule.head not in replaced]
    for (head, body, _), index in marked:
        symbols = [
            words.setdefault(part, f"<{len(words)}>") if isinstance(part, frozenset) else part
            for part in body
        ]
        rules.append(Rule(head, tuple(symbols), *grammar.rules[index][2:4]))
    added, names = range(len(grammar.names), 1 + max(replaced, default=0)), Names(*grammar.names)
    copy = replace(
        grammar,
        names=(*grammar.names, *(names.fresh("marked") for _ in added)),
        rules=tuple(rules),
        helpers=grammar.helpers.union(added),
        scanner=None,
    )
    return copy, {word: mark for mark, word in words.items()}
