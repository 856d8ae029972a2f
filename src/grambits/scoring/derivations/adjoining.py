"""The derivation trees and the shortest sentences of a tree-adjoining grammar."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Literal, NamedTuple

from grambits import limits
from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import Sentence
from grambits.engines.adjoining.chart import TooManySteps
from grambits.engines.adjoining.language import Language
from grambits.engines.adjoining.parser import tree_set
from grambits.engines.problem import Derivation
from grambits.errors import GrambitsError, Place
from grambits.formats.stag import tree_texts
from grambits.grammar.adjoining import Deriver, Elementary
from grambits.grammar.properties import nonterminals_in, productive, reachable
from grambits.grammar.rules import Grammar, Rule
from grambits.grammar.transforms import without_zero_weights
from grambits.grammar.trees.outline import Open, with_depths
from grambits.scoring.choices import ChoiceCode

AdjunctionStep = Literal["start", "substitute", "adjoin", "stay"]


class Operation(NamedTuple):
    """A node of a derivation tree: one substitution or adjunction. Parents are listed first.

    `address` is where it happens in the parent's elementary tree: 0 is the root, and 2.1 the first
    child of the second child. The action `stay` means that nothing is adjoined there, and then
    `tree` is a lone foot node.
    """

    depth: int
    action: AdjunctionStep
    address: str
    tree: str
    key: int | None
    bits: float


class Operations:
    """Turns the parser's derivations into the derivation trees of the tree-adjoining grammar."""

    def __init__(self, code: ChoiceCode) -> None:
        self.code, self.deriver = code, Deriver(code.grammar)
        self.texts = [*tree_texts(code.grammar), "the free stop"]

    def of(self, derivation: Derivation) -> Iterator[Operation]:
        code, grammar = self.code, self.code.grammar
        waiting: list[tuple[int, AdjunctionStep, str]] = [(0, "start", "")]
        for rule in derivation:
            depth, action, address = waiting.pop()
            if (head := code.problem.heads[rule]) == grammar.foot:
                continue
            if action == "adjoin" and not grammar.rules[rule].inner:
                action = "stay"
            rivals = grammar.alternatives[head]
            key = rivals.index(rule) if len(rivals) > 1 and rule in rivals else None
            yield Operation(depth, action, address, self.texts[rule], key, code.problem.costs[rule])
            below = _open_nodes(self.deriver.trees[rule])
            waiting += [(depth + 1, *node) for node in reversed(below)]


def _open_nodes(tree: Elementary) -> list[tuple[AdjunctionStep, str]]:
    """Return the operation that each nonterminal of a rule stands for, with its address.

    The foot counts as a substitution.
    """
    first = tree[0]
    is_sites_rule = isinstance(first, Open) and first.label.name is None
    nodes: list[tuple[AdjunctionStep, str]] = []
    path: list[int] = []
    for depth, piece in with_depths(tree[1:-1] if is_sites_rule else tree):
        if depth:
            elder_siblings = path[depth - 1] if len(path) >= depth else 0
            path = [*path[: depth - 1], elder_siblings + 1]
        address = ".".join(map(str, path)) or "0"
        if isinstance(piece, int):
            nodes.append(("substitute", address))
        elif isinstance(piece, Open) and piece.label.site is not None:
            nodes.append(("adjoin", address))
    return nodes


def sentences_in_order(
    grammar: Grammar, most: int, lexicon: Lexicon, free_stop: bool = False
) -> Iterator[Sentence]:
    """Yield the first `most` sentences, by length and then in lexicon order."""
    assert grammar.foot is not None
    rules = list(without_zero_weights(grammar).rules)
    if free_stop:
        rules.append(Rule(grammar.start, ()))
    finishing = productive(replace(grammar, rules=tuple(rules)))
    rules = [rule for rule in rules if finishing.issuperset(nonterminals_in(rule))]
    used = reachable(replace(grammar, rules=tuple(rules))) | {grammar.foot}
    grammar = replace(grammar, rules=tuple(rule for rule in rules if rule.head in used))
    known = Lexicon(chain(lexicon.words, grammar.words))
    trees = tree_set(grammar, [0.0] * len(grammar.rules))
    try:
        for tokens in islice(Language(trees, known.ids, most).sentences(), most):
            yield tuple([known.words[token] for token in tokens])
    except TooManySteps:
        cause = f"finding these sentences takes more than {limits.TAG_STEPS:,} steps"
        raise GrambitsError(cause, "ask for fewer, or use --sample", Place(grammar.path)) from None
