"""Read and write stochastic tree-adjoining grammars.

The format is that of tree fragments (see `stsg`), with three additions:

    (VP often (VP *)) [1]       # (VP *) is a foot, so this is an auxiliary tree
    (S@NA (NP) (VP runs)) [1]   # this S takes no adjunction
    %stay VP [3]                # the weight of not adjoining at a VP

The rules that are read are those of the grammar's derivations: see `grammar.adjoining`. Each node
that allows adjunction gets an extra child, a nonterminal whose alternatives are the auxiliary trees
for its label, and the choice to adjoin nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from grambits.base.names import Names
from grambits.errors import Notice, Place
from grambits.formats.file import GrammarFile
from grambits.formats.stsg import (
    EMPTY,
    FragmentReader,
    Leaves,
    quoted_if_needed,
    unquoted,
    weight_text,
)
from grambits.grammar.adjoining import Elementary, elementary_trees, sites_of
from grambits.grammar.rules import Grammar
from grambits.grammar.source.expressions import Expression, Production, Source
from grambits.grammar.trees.outline import CLOSE, Close, Inner, Open, build, flatten, walk

NO_ADJUNCTION = "@NA"
STAR = "*"

_FOOT = ("",)
"""The node below a foot's label. No other node has an empty label."""

_OTHER_CONSTRAINT = re.compile(r".@(?:[OS]A|na$)")


def read(file: GrammarFile) -> Source:
    return _Reader(file).source()


def _bare(label: str) -> str:
    """Return a label without its `@NA`."""
    return label.removesuffix(NO_ADJUNCTION) or label


class _Reader(FragmentReader):
    def __init__(self, file: GrammarFile) -> None:
        super().__init__(file)
        self.stays: dict[str, tuple[float, Place]] = {}
        self.auxiliary: set[int] = set()
        self.foot = self.stsg.nodes.number(_FOOT)

    def source(self) -> Source:
        """Return the rules: one for each tree, and one for adjoining nothing at each label."""
        stsg, lines, weighted, warnings = self.read(None)
        nodes = stsg.nodes
        source = Source(start=stsg.start, unit="words", as_written=True, warnings=warnings)
        names = Names(*(_bare(node[0]) for node in nodes if isinstance(node, tuple)))
        labels = dict.fromkeys(_bare(nodes.label(root)) for root in lines if root in self.auxiliary)
        sites = {label: names.fresh(f"{label} adjunction") for label in labels}
        foot, leaves = names.fresh("foot"), Leaves(nodes)
        is_weighted = weighted or not self.stays.keys().isdisjoint(sites)

        def add(head: str, below: list[Any], place: Place, weight: float) -> None:
            flat: tuple[list[Expression], list[Inner[str]]] = flatten(below)
            items, inner = flat
            rule = Production(head, items, place, weight if is_weighted else None, inner)
            source.productions.append(rule)

        def outline(root: int) -> Iterator[Open[str] | Expression | Close]:
            for piece in walk(root, lambda n: None if self.is_foot(n) else nodes.branch(n)):
                if isinstance(piece, Open):
                    yield Open(_bare(piece.label))
                    if piece.label in sites:
                        yield sites[piece.label]
                elif piece is CLOSE:
                    yield piece
                elif self.is_foot(piece):
                    yield foot
                else:
                    leaf = leaves[piece]
                    yield _bare(leaf) if isinstance(leaf, str) else leaf

        for root, weight in stsg.fragments.items():
            label, place = _bare(nodes.label(root)), self.file.place(lines[root])
            if root not in self.auxiliary:
                add(label, [*outline(root)][1:-1], place, weight)
                continue
            if label in labels:  # Adjoining nothing is the first alternative.
                del labels[label]
                add(sites[label], [foot], place, self.stays.get(label, (1.0, place))[0])
            add(sites[label], [*outline(root)], place, weight)
        if sites:
            source.foot = foot
            add(foot, [], Place(self.file.path), 1.0)
        for label, (_, place) in self.stays.items():
            if label not in sites:
                cause = f"no auxiliary tree has the root {label}, so %stay has no effect"
                warnings.append(Notice(cause, "check the label", place, "reading"))
        return source

    def is_foot(self, number: int) -> bool:
        return self.stsg.nodes.children(number) == (self.foot,)

    def finish(self) -> None:
        stsg = self.stsg
        initial = [_bare(stsg.nodes.label(n)) for n in stsg.fragments if n not in self.auxiliary]
        if stsg.fragments and (not initial or (stsg.start and stsg.start not in initial)):
            self.line = 0
            cause = f"no initial tree has the root {stsg.start}"
            remedy = "a derivation starts with a tree without a foot"
            raise self.refusal(cause if initial else "every tree is auxiliary", remedy)
        stsg.start = stsg.start or next(iter(initial), "")
        self.roots.add(stsg.start)
        super().finish()

    def directive(self, name: str, *arguments: str) -> None:
        if name == "%start":
            return super().directive(name, *arguments)
        weight = self.weight(" ".join(arguments[1:])) if name == "%stay" else None
        if weight is None:
            remedy = "write %start LABEL, or %stay LABEL [WEIGHT]"
            raise self.refusal(f"{' '.join((name, *arguments))[:40]} is not understood", remedy)
        if (label := unquoted(arguments[0])) in self.stays:
            first = self.stays[label][1].line
            raise self.refusal(f"line {first} has a %stay for {label} already", "remove one")
        self.stays[label] = weight, self.place()
        return None

    def fragment(self, text: str) -> tuple[int, float | None]:
        """Read one tree, check its foot, and record it as auxiliary if it has one."""
        root, weight = super().fragment(text)
        nodes, feet = self.stsg.nodes, []
        if self.is_foot(root):
            raise self.refusal("a foot alone is no tree", f'write "{STAR}" for the word')
        below = [root]
        for number in below:
            if self.is_foot(number):
                feet.append(_bare(nodes.label(number)))
            below += nodes.children(number)
        label = _bare(nodes.label(root))
        if len(feet) > 1:
            raise self.refusal(f"this tree has {len(feet)} feet", "an auxiliary tree has one")
        if feet and feet != [label]:
            remedy = f'write ({label} {STAR}) for a foot, or "{STAR}" for the word'
            raise self.refusal(f"the foot {feet[0]} does not match the root {label}", remedy)
        if feet:
            self.auxiliary.add(root)
        return root, weight

    def innermost(self, label: str = "", *words: str) -> int:
        if words == (STAR,) and label != STAR:
            return self.branch(label, [self.foot])
        if words == (_bare(label),):
            return self.branch(label, [self.word(words[0])])
        return super().innermost(label, *words)

    def branch(self, label: str, children: list[int]) -> int:
        if _OTHER_CONSTRAINT.search(label):
            remedy = f"only {NO_ADJUNCTION} is read, and `%stay LABEL [0]` forces adjunction"
            raise self.refusal(f"the constraint in {label[:40]} is not understood", remedy)
        return super().branch(label, children)

    def leaf(self, word: str) -> int:
        if self.is_root(word[:-1]) and word[-1] in "*!↓":
            remedy = f"write ({word[:-1]} {STAR}) for a foot, and ({word[:-1]}) for a site"
            raise self.refusal(f"{word} is another notation", f"{remedy}, or quote the word")
        if self.is_root(_bare(word)) and word == unquoted(word):
            return self.branch(word, [])
        return self.word(word)

    def is_root(self, label: str) -> bool:
        return label in self.roots or label + NO_ADJUNCTION in self.roots


def tree_texts(grammar: Grammar) -> list[str]:
    """Return the text of each rule's elementary tree. For adjoining nothing, it is a foot alone."""
    sites = sites_of(grammar)
    labels, adjoining = set(grammar.names), set(sites.values())

    def text(head: int, tree: Elementary) -> str:
        def leaf(piece: str | int) -> str:
            if piece == grammar.foot:
                return f"({quoted_if_needed(sites[head])} {STAR})"
            if isinstance(piece, int):
                return f"({quoted_if_needed(grammar.names[piece])})"
            looks_like_a_label = _bare(piece) in labels or piece[:-1] in labels
            return quoted_if_needed(piece, piece == STAR or looks_like_a_label)

        def node(label: Any, children: list[str]) -> str:
            if label.name is None:
                return children[0]
            forbids_adjunction = label.site is None and label.name in adjoining
            name = label.name + NO_ADJUNCTION if forbids_adjunction else label.name
            return f"({quoted_if_needed(name)} {' '.join(children) or EMPTY})"

        return build((leaf(p) if isinstance(p, str | int) else p for p in tree), node)

    heads = (rule.head for rule in grammar.rules)
    return list(map(text, heads, elementary_trees(grammar)))


def to_stag(grammar: Grammar) -> str:
    """Return text that reads back as the same grammar."""
    sites = sites_of(grammar)
    stays = dict.fromkeys(sites, 0.0)
    lines = []
    for rule, text in zip(grammar.rules, tree_texts(grammar), strict=True):
        if rule.head in sites and not rule.inner:
            stays[rule.head] = rule.weight
        elif rule.head != grammar.foot:
            lines.append(f"{text} {weight_text(rule.weight)}" if grammar.weighted else text)
    for site, weight in stays.items():
        if grammar.weighted or weight != 1:
            lines.append(f"%stay {quoted_if_needed(sites[site])} {weight_text(weight)}")
    return "\n".join([f"%start {quoted_if_needed(grammar.names[grammar.start])}", *lines, ""])
