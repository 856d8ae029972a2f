"""A tree-adjoining grammar (Joshi 1985), held as the context-free grammar of its derivations.

    (S (NP John) (VP runs))         S    -> (NP John) (VP VP* runs)
    (VP often (VP *))               VP*  -> foot | (VP VP* often foot)
                                    foot -> ε

A *site*, such as VP*, is the choice of what to adjoin at a label. It stands first in each node
that takes an adjunction, and what it derives goes around that node: the node takes the place of
the foot. Its rules are the foot alone, which is to stay, and the auxiliary trees.

So keys, weights and the clauses that are measured are those of any grammar. Only the order of the
words differs, and `Grammar.foot` says so.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from grambits.errors import GrambitsError, Place
from grambits.grammar.properties import nonterminals_in
from grambits.grammar.rules import Grammar, Nonterminal, Rule, Word
from grambits.grammar.trees.outline import CLOSE, Close, Open, Outline, build, walk


class NodeLabel(NamedTuple):
    """A node of an elementary tree. `name` is None for the head of a site's rule."""

    name: str | None
    site: Nonterminal | None = None


Elementary = list[Open[NodeLabel] | Word | Nonterminal | Close]
"""An outline whose leaves are words, substitution sites and the foot."""


def sites_of(grammar: Grammar) -> dict[Nonterminal, str]:
    """Each site, with the label at which it adjoins. That is "" if it can only stay."""
    rules = [rule for rule in grammar.rules if grammar.foot in rule.body]
    labels = {rule.head: grammar.names[rule.inner[0].label] for rule in rules if rule.inner}
    return {rule.head: labels.get(rule.head, "") for rule in rules}


def elementary_trees(grammar: Grammar) -> list[Elementary]:
    """One for each rule."""
    sites, trees = sites_of(grammar), []
    for rule in grammar.rules:
        tree: Elementary = []
        for piece in rule.outline():
            if isinstance(piece, Open):
                tree.append(
                    Open(NodeLabel(None if piece.label in sites else grammar.names[piece.label]))
                )
            elif piece in sites:
                node = tree[-1]
                if not isinstance(node, Open) or not _takes(node.label, sites[piece]):
                    raise _malformed(f"{grammar.names[piece]} must come first in its node", rule)
                node.label = NodeLabel(node.label.name, piece)
            elif piece is CLOSE or isinstance(piece, str | int):
                tree.append(piece)
            else:
                cause = "a tree-adjoining grammar cannot hold a class"
                raise GrambitsError(cause, "list its words", rule.place)
        trees.append(tree)
    return trees


def _takes(label: NodeLabel, root: str) -> bool:
    return label.site is None and label.name is not None and root in ("", label.name)


def with_foot(grammar: Grammar, name: str) -> Grammar:
    """The tree-adjoining grammar whose derivations `grammar` gives."""
    foot = grammar.names.index(name) if name in grammar.names else None
    own = [rule for rule in grammar.rules if rule.head == foot]
    if foot is None or [(rule.body, rule.inner) for rule in own] != [((), ())]:
        cause = f"the foot {name} must have one rule, and that empty"
        raise GrambitsError(cause, _EXPORT_AGAIN, Place(grammar.path))
    grammar = replace(grammar, foot=foot)
    sites = sites_of(grammar)
    if grammar.start in (foot, *sites):
        cause = f"{grammar.names[grammar.start]} is the root of no initial tree"
        raise GrambitsError(cause, "name another start", Place(grammar.path))
    for rule in grammar.rules:
        if rule.head in sites and not _is_sites_rule(rule, foot):
            raise _malformed("this rule is neither the foot nor a tree with one foot", rule)
    elementary_trees(grammar)
    return replace(grammar, helpers=grammar.helpers | {foot})


_EXPORT_AGAIN = "edit the .stag file, and export that again"


def _is_sites_rule(rule: Rule, foot: Nonterminal) -> bool:
    roots = [(node.start, node.stop) for node in rule.inner if node.depth == 1]
    if not roots:
        return rule.body == (foot,)
    return roots == [(0, len(rule.body))] and rule.body.count(foot) == 1


def _malformed(cause: str, rule: Rule) -> GrambitsError:
    return GrambitsError(cause, _EXPORT_AGAIN, rule.place)


def require_context_free(grammar: Grammar, job: str) -> None:
    """For a job that would otherwise take the grammar of the derivations for the language."""
    if grammar.foot is not None:
        raise GrambitsError(
            f"{job} needs a context-free grammar, and this one has auxiliary trees",
            "docs/tree-grammars.md lists what works on tree-adjoining grammars",
            Place(grammar.path),
        )


class _Node(NamedTuple):
    name: str | None
    children: list[_Node | Word]


class _Phrase(NamedTuple):
    """What a nonterminal has derived. `foot` is the node in it that is still to be filled."""

    root: _Node
    foot: _Node | None


class Deriver:
    """Makes the derived trees of derivations, which are rule numbers in leftmost order."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        free_stop: Elementary = [Open(NodeLabel(grammar.names[grammar.start])), CLOSE]
        self.trees = [*elementary_trees(grammar), free_stop]

    def outline(self, derivation: Sequence[int]) -> Outline[str, Word]:
        phrases: list[_Phrase] = []  # Of the rules after this one, with the leftmost on top.
        for rule in reversed(derivation):
            if rule in self.grammar.alternatives[cast("int", self.grammar.foot)]:
                foot = _Node(None, [])
                phrases.append(_Phrase(foot, foot))
            else:
                phrases.append(self._phrase(self.trees[rule], phrases))
        root: _Node | Word = phrases[0].root
        pieces = walk(root, lambda node: None if isinstance(node, str) else node)
        return cast("Outline[str, Word]", pieces)

    def words(self, derivation: Sequence[int]) -> tuple[Word, ...]:
        return tuple([piece for piece in self.outline(derivation) if isinstance(piece, str)])

    def _phrase(self, tree: Elementary, below: list[_Phrase]) -> _Phrase:
        feet: list[_Node] = []

        def filled() -> Iterator[Open[tuple[str | None, _Phrase | None]] | _Node | Word | Close]:
            for piece in tree:
                if isinstance(piece, Open):
                    name, site = piece.label
                    yield Open((name, None if site is None else below.pop()))
                elif isinstance(piece, int):
                    root, foot = below.pop()
                    if foot is not None:
                        feet.append(foot)
                    yield root
                else:
                    yield piece

        root = build(filled(), _adjoined)
        return _Phrase(root, feet[0] if feet else None)


def _adjoined(label: tuple[str | None, _Phrase | None], children: list[_Node | Word]) -> _Node:
    name, around = label
    if around is None or around.foot is None:
        return _Node(name, children)
    around.foot.children.append(_Node(name, children))
    return around.root


def spelling_derivations(grammar: Grammar) -> Grammar:
    """A context-free grammar with the same choices, whose words are the numbers of its rules."""
    rules = (
        Rule(rule.head, (str(number), *nonterminals_in(rule)), rule.weight, rule.place)
        for number, rule in enumerate(grammar.rules)
    )
    return replace(grammar, rules=tuple(rules), foot=None)
