"""Show derivations as drawings, as brackets and as JSON."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from grambits.base.tokens import joined
from grambits.grammar.rules import Grammar
from grambits.grammar.trees.brackets import bracketed
from grambits.report.score import failure_text, quoted
from grambits.report.terminal import printable
from grambits.scoring.derivations.derive import DerivationTree, Derived, Node

DEEPEST_INDENT = 100
"""A deeper node shows its depth as a number. Otherwise a drawing would grow as depth squared."""

_PLAIN = re.compile(r'[^\s()"\\]+')


def draw(tree: DerivationTree) -> str:
    """Return the tree with one node on each line, joined by lines as the command `tree` does."""
    lines = []
    # The lines are made from the last one up, since a vertical bar leads to a sibling further down.
    # `below` has those siblings, of the node and of its ancestors: each depth, with its prefix.
    below = [(0, "")]
    for node in reversed(tree.nodes[1:]):
        depth = node.depth
        while below[-1][0] > depth:
            below.pop()
        sibling_depth, prefix = below[-1]
        branch = "├─ "
        if sibling_depth < depth:
            if sibling_depth:
                prefix += "│  "
            indent = 3 * (min(depth, DEEPEST_INDENT) - 1)
            prefix, branch = prefix.ljust(indent)[: 3 * (DEEPEST_INDENT - 1)], "└─ "
            below.append((depth, prefix))
        if depth > DEEPEST_INDENT:
            branch = f"({depth}) {branch}"
        lines.append(prefix + branch + _caption(node))
    return "\n".join([_caption(tree.nodes[0]), *reversed(lines)])


@lru_cache(maxsize=2**16)
def _caption(node: Node) -> str:
    label = quoted(node.label) if node.is_token else node.label
    choice = "" if node.key is None else f"  [key {node.key}, {node.bits:.3f} bits]"
    return printable(label + choice)


def brackets(tree: DerivationTree) -> str:
    """Return the tree as `(S (NP the cat) sleeps)`.

    A label with a space, a bracket, a quote or a backslash is written as a JSON string.
    """
    return bracketed(tree.outline(), _quoted_if_needed, _quoted_if_needed)


def _quoted_if_needed(text: str) -> str:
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
        text = printable(joined(sentence.tokens, sentence.unit)) or "(the empty sentence)"
        blocks.append(f"{printable(str(sentence.place))}: {text}\n{count}")
        for tree in sentence.derivations:
            keys = " ".join(map(str, tree.keys)) or "none"
            blocks.append(f"{tree.bits:.3f} bits, keys: {keys}\n{draw(tree)}")
            if tree.operations:
                blocks.append(f"Its derivation tree:\n{draw(_operations_tree(tree))}")
    return "\n\n".join(blocks)


def _operations_tree(tree: DerivationTree) -> DerivationTree:
    """Return the substitutions and adjunctions of a derivation, as a tree to draw."""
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
