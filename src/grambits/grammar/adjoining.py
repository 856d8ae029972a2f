"""A tree-adjoining grammar (Joshi 1985), held as the context-free grammar of its derivations.

    (S (NP John) (VP runs))         S    -> (NP John) (VP VP* runs)
    (VP often (VP *))               VP*  -> foot | (VP VP* often foot)
                                    foot -> ε

A *site*, such as VP*, is a nonterminal that chooses what to adjoin at a label. It is the first
child of each node that allows an adjunction. What it derives goes around that node, which takes
the place of the foot. A site has a rule for each auxiliary tree, and the rule `site -> foot` for
adjoining nothing.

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
    """The label of a node, and its site if it has one. `name` is None for a site itself."""

    name: str | None
    site: Nonterminal | None = None


Elementary = list[Open[NodeLabel] | Word | Nonterminal | Close]
"""An elementary tree, as an outline whose leaves are words, substitution sites and the foot."""


def sites_of(grammar: Grammar) -> dict[Nonterminal, str]:
    """Return each site with the label at which it adjoins, or "" if it has no auxiliary tree."""
    rules = [rule for rule in grammar.rules if grammar.foot in rule.body]
    labels = {rule.head: grammar.names[rule.inner[0].label] for rule in rules if rule.inner}
    return {rule.head: labels.get(rule.head, "") for rule in rules}


def elementary_trees(grammar: Grammar) -> list[Elementary]:
    """Return each rule as an elementary tree, in which the sites have moved into the labels."""
    sites, trees = sites_of(grammar), []
    for rule in grammar.rules:
        tree: Elementary = []
        for piece in rule.outline():
            if isinstance(piece, Open):
                name = None if piece.label in sites else grammar.names[piece.label]
                tree.append(Open(NodeLabel(name)))
            elif piece in sites:
                node = tree[-1]
                if not isinstance(node, Open) or not _allows_site(node.label, sites[piece]):
                    raise _malformed(f"{grammar.names[piece]} must come first in its node", rule)
                node.label = NodeLabel(node.label.name, piece)
            elif piece is CLOSE or isinstance(piece, str | int):
                tree.append(piece)
            else:
                cause = "a tree-adjoining grammar cannot hold a class"
                raise GrambitsError(cause, "list its words", rule.place)
        trees.append(tree)
    return trees


def _allows_site(label: NodeLabel, root: str) -> bool:
    """Return whether a node may still get a site whose auxiliary trees have this root."""
    return label.site is None and label.name is not None and root in ("", label.name)


def with_foot(grammar: Grammar, name: str) -> Grammar:
    """Return the grammar as a tree-adjoining one whose foot is `name`. Check that it is one."""
    foot = grammar.names.index(name) if name in grammar.names else None
    foot_rules = [rule for rule in grammar.rules if rule.head == foot]
    if foot is None or [(rule.body, rule.inner) for rule in foot_rules] != [((), ())]:
        cause = f"the foot {name} must have one rule, and that empty"
        raise GrambitsError(cause, _EXPORT_AGAIN, Place(grammar.path))
    grammar = replace(grammar, foot=foot)
    sites = sites_of(grammar)
    if grammar.start in (foot, *sites):
        cause = f"{grammar.names[grammar.start]} is the root of no initial tree"
        raise GrambitsError(cause, "name another start", Place(grammar.path))
    for rule in grammar.rules:
        if rule.head in sites and not _is_valid_for_site(rule, foot):
            raise _malformed("this rule is neither the foot nor a tree with one foot", rule)
    elementary_trees(grammar)  # This checks where the sites stand.
    return replace(grammar, helpers=grammar.helpers | {foot})


_EXPORT_AGAIN = "edit the .stag file, and export that again"


def _is_valid_for_site(rule: Rule, foot: Nonterminal) -> bool:
    roots = [(node.start, node.stop) for node in rule.inner if node.depth == 1]
    if not roots:
        return rule.body == (foot,)
    return roots == [(0, len(rule.body))] and rule.body.count(foot) == 1


def _malformed(cause: str, rule: Rule) -> GrambitsError:
    return GrambitsError(cause, _EXPORT_AGAIN, rule.place)


def require_context_free(grammar: Grammar, job: str) -> None:
    """Refuse a tree-adjoining grammar, whose rules the `job` would mistake for its language."""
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
    """This makes the derived tree of a derivation, which is rule numbers in leftmost order."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        free_stop: Elementary = [Open(NodeLabel(grammar.names[grammar.start])), CLOSE]
        self.trees = [*elementary_trees(grammar), free_stop]

    def outline(self, derivation: Sequence[int]) -> Outline[str, Word]:
        """Return the derived tree. It is built bottom up, from the last rule to the first."""
        phrases: list[_Phrase] = []  # What the later rules derive, with the leftmost on top.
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
        """Return what an elementary tree derives. Its nonterminals pop phrases off `below`."""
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
    """Return a node. If a tree is adjoined at it, return that tree with the node at its foot."""
    name, around = label
    if around is None or around.foot is None:
        return _Node(name, children)
    around.foot.children.append(_Node(name, children))
    return around.root


def with_rule_numbers(grammar: Grammar) -> Grammar:
    """Return a context-free grammar with the same choices, whose words are the rule numbers."""
    rules = (
        Rule(rule.head, (str(number), *nonterminals_in(rule)), rule.weight, rule.place)
        for number, rule in enumerate(grammar.rules)
    )
    return replace(grammar, rules=tuple(rules), foot=None)
