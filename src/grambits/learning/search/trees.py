"""The derivations of a corpus under a draft, indexed by where each nonterminal stands."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

from grambits.engines.problem import Derivation
from grambits.learning.search.drafts import TOP, Production, is_nonterminal

Place = tuple[Production, int]
"""A rule, and a position in its body."""


class Trees:
    """Nodes are numbered in the order of the leftmost derivations."""

    def __init__(self, rules: Sequence[Production], derivations: Iterable[Derivation]) -> None:
        self.rules: list[Production] = []
        """By node."""
        self.children: list[dict[int, int]] = []
        """By node, and by the position of each nonterminal in its body."""
        self.parents: list[int] = []
        """By node. A root has -1."""
        self.roots: list[int] = []
        self.heads = {head for head, _ in rules}
        positions = [
            [position for position, symbol in enumerate(body) if is_nonterminal(symbol)][::-1]
            for _, body in rules
        ]
        for derivation in derivations:
            self.roots.append(len(self.rules))
            waiting: list[tuple[int, dict[int, int], int]] = [(-1, {}, 0)]
            for node, index in enumerate(derivation, len(self.rules)):
                parent, siblings, position = waiting.pop()
                self.parents.append(parent)
                siblings[position] = node
                own: dict[int, int] = {}
                self.children.append(own)
                self.rules.append(rules[index])
                for position in positions[index]:
                    waiting.append((node, own, position))

    @cached_property
    def nodes(self) -> dict[Production, list[int]]:
        """By rule."""
        nodes: dict[Production, list[int]] = {}
        for node, rule in enumerate(self.rules):
            nodes.setdefault(rule, []).append(node)
        return nodes

    @cached_property
    def spans(self) -> dict[str, set[tuple[int, int]]]:
        """For each nonterminal, where its nodes start and end, with the sentences in a row."""
        sizes = [
            len(rule[1]) - len(own) for rule, own in zip(self.rules, self.children, strict=True)
        ]
        for node in reversed(range(len(sizes))):
            sizes[node] += sum(map(sizes.__getitem__, self.children[node].values()))
        starts = dict(
            zip(self.roots, accumulate([0, *(sizes[r] for r in self.roots)]), strict=False)
        )
        spans = defaultdict(set)
        for node, (head, _) in enumerate(self.rules):
            shift = starts[node]
            for position, child in sorted(self.children[node].items()):
                starts[child] = shift + position
                shift += sizes[child] - 1
            if head != TOP:
                spans[head].add((starts[node], starts[node] + sizes[node]))
        return spans

    @cached_property
    def links(self) -> dict[Place, list[tuple[int, int]]]:
        """For each place of a nonterminal, the parent and the child wherever it is used."""
        links = defaultdict(list)
        for parent, (rule, children) in enumerate(zip(self.rules, self.children, strict=True)):
            for position, child in children.items():
                links[rule, position].append((parent, child))
        return links

    @cached_property
    def used(self) -> dict[Place, Counter[str]]:
        """For each place of a nonterminal, how often it takes each of its bodies there."""
        rules = self.rules
        return {
            place: Counter([rules[child][1] for _, child in links])
            for place, links in self.links.items()
        }

    def steps(self) -> Iterator[set[tuple[Place, Production]]]:
        """For each derivation, the rules that it takes at each place."""
        for root, end in pairwise([*self.roots, len(self.rules)]):
            yield {
                ((self.rules[node], position), self.rules[child])
                for node in range(root, end)
                for position, child in self.children[node].items()
            }
