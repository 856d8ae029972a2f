"""Derivations as drawings and as brackets."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from grambits.derivations.derive import DerivationTree, Derived, Node
from grambits.grammar.rules import Grammar
from grambits.report.score import failure_text, quoted
from grambits.report.terminal import printable, sentence_text
from grambits.trees.brackets import bracketed

DEEPEST_INDENT = 100
"""Below this a node's depth is written out, or a drawing would grow as its depth squared."""

_PLAIN = re.compile(r'[^\s()"\\]+')


def draw(tree: DerivationTree) -> str:
    lines = []
    rails: list[str] = []
    for node, is_last in zip(tree.nodes, _last_children(tree.nodes), strict=True):
        del rails[node.depth :]
        indent = "".join(rails[1:DEEPEST_INDENT])
        if node.depth > DEEPEST_INDENT:
            indent += f"({node.depth}) "
        branch = "" if not node.depth else "└─ " if is_last else "├─ "
        label = quoted(node.label) if node.is_token else node.label
        choice = "" if node.key is None else f"  [key {node.key}, {node.bits:.3f} bits]"
        lines.append(printable(indent + branch + label + choice))
        rails.append("   " if is_last else "│  ")
    return "\n".join(lines)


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


def _last_children(nodes: Sequence[Node]) -> list[bool]:
    is_last = []
    later_depths = [-1]  # Of the siblings, and the ancestors' siblings, that are still to come.
    for node in reversed(nodes):
        while later_depths[-1] > node.depth:
            later_depths.pop()
        is_last.append(later_depths[-1] < node.depth)
        later_depths.append(node.depth)
    return is_last[::-1]
