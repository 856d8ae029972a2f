"""Derivations as drawings and as brackets."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from grambits.grammar.rules import Grammar
from grambits.grammar.trees.brackets import bracketed
from grambits.report.score import failure_text, quoted
from grambits.report.terminal import printable, sentence_text
from grambits.scoring.derivations.derive import DerivationTree, Derived, Node

DEEPEST_INDENT = 100
"""Below this a node's depth is written out, or a drawing would grow as its depth squared."""

_PLAIN = re.compile(r'[^\s()"\\]+')


def draw(tree: DerivationTree) -> str:
    """Lines are made from the last up, since a rail leads to a sibling further down."""
    lines = []
    # The depths of the siblings, and the ancestors' siblings, that are below, each with its rails.
    below = [(0, "")]
    for node in reversed(tree.nodes[1:]):
        depth = node.depth
        while below[-1][0] > depth:
            below.pop()
        sibling_depth, rails = below[-1]
        branch = "├─ "
        if sibling_depth < depth:
            rails = (rails + "│  " if sibling_depth else "").ljust(
                3 * min(depth, DEEPEST_INDENT) - 3
            )
            rails, branch = rails[: 3 * DEEPEST_INDENT - 3], "└─ "
            below.append((depth, rails))
        if depth > DEEPEST_INDENT:
            branch = f"({depth}) {branch}"
        lines.append(rails + branch + _caption(node))
    return "\n".join([_caption(tree.nodes[0]), *reversed(lines)])


@lru_cache(maxsize=2**16)
def _caption(node: Node) -> str:
    label = quoted(node.label) if node.is_token else node.label
    choice = "" if node.key is None else f"  [key {node.key}, {node.bits:.3f} bits]"
    return printable(label + choice)


def brackets(tree: DerivationTree) -> str:
    """`(S (NP the cat) sleeps)`. Text with a space, bracket, quote or backslash is quoted."""
    return bracketed(tree.outline(), _spelled, _spelled)


def _spelled(text: str) -> str:
    return text if _PLAIN.fullmatch(text) else quoted(text)


def derived_text(sentences: Sequence[Derived], grammar: Grammar) -> str:
    blocks = []
    for sentence in sentences:
        if sentence.fails_at is not None:
            count = f"No derivation: {failure_text(sentence.tokens, sentence.fails_at, grammar)}"
        elif sentence.count == 1:
            count = "1 derivation"
        else:
            count = f"{sentence.count or 'Infinitely many'} derivations"
        text = sentence_text(sentence.tokens, sentence.unit) or "(the empty sentence)"
        blocks.append(f"{printable(str(sentence.place))}: {text}\n{count}")
        for tree in sentence.derivations:
            keys = " ".join(map(str, tree.keys)) or "none"
            blocks.append(f"{tree.bits:.3f} bits, keys: {keys}\n{draw(tree)}")
            if tree.operations:
                blocks.append(f"Its derivation tree:\n{draw(_operations_tree(tree))}")
    return "\n\n".join(blocks)


def _operations_tree(tree: DerivationTree) -> DerivationTree:
    nodes = []
    for depth, action, address, text, key, bits in tree.operations:
        labels = {"start": text, "stay": f"at {address} stay"}
        label = labels.get(action, f"at {address} {action} {text}")
        nodes.append(Node(depth, label, False, key, bits))
    return DerivationTree(tuple(nodes))


def _tree_json(tree: DerivationTree) -> dict[str, Any]:
    fields: dict[str, Any] = {"keys": tree.keys, "bits": tree.bits, "tree": brackets(tree)}
    if tree.operations:
        fields["derivation_tree"] = [operation._asdict() for operation in tree.operations]
    return fields


def derived_json(sentences: Sequence[Derived]) -> dict[str, Any]:
    return {
        "sentences": [
            {
                "count": "infinite" if sentence.count is None else sentence.count,
                "derivations": list(map(_tree_json, sentence.derivations)),
            }
            for sentence in sentences
        ]
    }
