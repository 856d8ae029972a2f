"""Count the derivations of sentences, and list the cheapest with their keys."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple, cast

from grambits.base.tokens import Unit
from grambits.corpus.tokenised import Alphabet, Sentence
from grambits.engines.problem import Derivation, Tokens
from grambits.errors import GrambitsError, Place
from grambits.grammar.trees.outline import Open, Outline, from_depths, with_depths
from grambits.inputs import CorpusLike, GrammarLike, located, paired, require_a_count
from grambits.scoring.choices import ChoiceCode, Step
from grambits.scoring.derivations.adjoining import Operation, Operations
from grambits.scoring.pricing import resolve
from grambits.scoring.settings import Settings


class Node(NamedTuple):
    """A node of a tree that is listed parents first. `key` is None where nothing was chosen."""

    depth: int
    label: str
    is_token: bool = False
    key: int | None = None
    bits: float = 0.0


@dataclass(frozen=True)
class DerivationTree:
    """A tree as a flat list of nodes, so that no depth is too great to walk, compare or print."""

    nodes: tuple[Node, ...]
    operations: tuple[Operation, ...] = ()
    """For a tree-adjoining grammar, the derivation tree. `nodes` is then the derived tree."""

    def outline(self) -> Outline[str, str]:
        return from_depths(
            (node.depth, node.label if node.is_token else Open(node.label)) for node in self.nodes
        )

    @property
    def keys(self) -> list[int]:
        return [step.key for step in self._steps if step.key is not None]

    @property
    def bits(self) -> float:
        return math.fsum(step.bits for step in self._steps)

    @property
    def _steps(self) -> Sequence[Node | Operation]:
        return self.operations or self.nodes


@dataclass(frozen=True)
class Derived:
    """A sentence with its number of derivations, and the cheapest of them.

    `count` is None if there are infinitely many. `fails_at` is as in `SentenceScore`.
    """

    tokens: Sentence
    unit: Unit
    place: Place
    count: int | None
    derivations: list[DerivationTree]
    fails_at: int | None


def derive(
    grammar: GrammarLike,
    corpus: CorpusLike,
    n: int = 1,
    *,
    choices: Literal["auto", "uniform", "weights"] = "auto",
    alphabet: Alphabet = "ascii",
    free_stop: bool = False,
) -> list[Derived]:
    """Return for each sentence the exact number of its derivations, and the `n` cheapest."""
    require_a_count(n)
    if choices not in ("auto", "uniform", "weights"):
        raise GrambitsError(f"choices cannot be {choices!r} here", "use uniform or weights")
    grammar, tokenised = paired(grammar, corpus)
    tokenised = tokenised.with_alphabet(alphabet)
    code = ChoiceCode(grammar, tokenised.lexicon, resolve(choices, grammar), free_stop)
    parser = code.parser(Settings(engine="prolog"))
    make_tree = _tree_maker(code)
    with located(tokenised):
        counts = parser.counts(tokenised.distinct)
        covered = [
            ids for ids, (count, _) in zip(tokenised.distinct, counts, strict=True) if count != 0
        ]
        trees = {
            ids: [make_tree(derivation, ids) for derivation in found]
            for ids, found in zip(covered, parser.cheapest(covered, n), strict=True)
        }
    results = []
    for tokens, place, index in zip(
        tokenised.sentences, tokenised.places, tokenised.distinct_index, strict=True
    ):
        count, reached = counts[index]
        derivations = trees.get(tokenised.distinct[index], [])
        fails_at = reached if count == 0 else None
        results.append(Derived(tokens, tokenised.unit, place, count, derivations, fails_at))
    return results


def _tree_maker(code: ChoiceCode) -> Callable[[Derivation, Tokens], DerivationTree]:
    if code.grammar.foot is None:
        return TreeMaker(code)
    operations = Operations(code)

    def adjoined(derivation: Derivation, _: Tokens) -> DerivationTree:
        nodes = _nodes(operations.deriver.outline(derivation))
        return DerivationTree(tuple(nodes), tuple(operations.of(derivation)))

    return adjoined


def _nodes(outline: Outline[str, str]) -> list[Node]:
    entries: Iterable[tuple[int, Open[str] | str]] = with_depths(cast("Any", outline))
    return [
        Node(depth, piece.label) if isinstance(piece, Open) else Node(depth, piece, True)
        for depth, piece in entries
    ]


class TreeMaker:
    """Makes the tree of a derivation, including the inner nodes of rules that are tree fragments.

    Equal nodes are one object, since a large corpus has millions.
    """

    def __init__(self, code: ChoiceCode) -> None:
        self.code = code
        self._node, self._below = cache(self._new_node), cache(self._pieces_below)

    def __call__(self, derivation: Derivation, tokens: Tokens) -> DerivationTree:
        nodes: list[Node] = []
        # The agenda holds the depth of each symbol that is still to come. An inner node of a
        # fragment has no step of the derivation, so it stands there as a finished `Node`.
        agenda: list[int | Node] = [0]
        for step in self.code.steps(derivation, tokens):
            depth = agenda.pop()
            nodes.append(self._node(depth, step))
            if step.rule is not None:
                agenda += self._below(depth, step.rule)
            while agenda and isinstance(inner := agenda[-1], Node):
                nodes.append(inner)
                agenda.pop()
        return DerivationTree(tuple(nodes))

    def _new_node(self, depth: int, step: Step) -> Node:
        if step.token is None:
            return Node(depth, self.code.grammar.names[step.symbol], False, step.key, step.bits)
        return Node(depth, self.code.lexicon.words[step.token], True, step.key, step.bits)

    def _pieces_below(self, depth: int, rule: int) -> list[int | Node]:
        """Return what a rule at this depth adds to the agenda."""
        grammar = self.code.grammar
        if rule == len(grammar.rules):  # The free stop.
            return []
        _, *below = with_depths(grammar.rules[rule].outline())
        return [
            Node(depth + further, grammar.names[piece.label])
            if isinstance(piece, Open)
            else depth + further
            for further, piece in reversed(below)
        ]
