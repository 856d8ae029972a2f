"""All the ways in which a lexer can cut a text into tokens. Without predicates there is one."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from grambits.engines.scanning.lexer import AntlrLexer, Characters, Scan, Stack, TokenEnd

MOST_STACKS = 8
"""Where more stacks of modes meet in one node, only their current modes are remembered."""

MOST_EMPTY_TOKENS = 100
"""So many tokens without text may stand in a row. ANTLR would go on making them for ever."""


class LatticeNode(NamedTuple):
    """A place between two tokens, after `empties` tokens without text. Edges lead to later nodes.

    Paths meet where they have the same current `modes`. That keeps the lattice narrow.
    """

    position: int
    empties: int
    modes: tuple[int, ...]


LatticeEdges = dict[LatticeNode, list[tuple[list[TokenEnd], LatticeNode]]]
"""From each node, some tokens in a row and the node after them."""


class Lattice(NamedTuple):
    """`edges` has the nodes in order. Each lies on a path from the first to the last.

    No two paths have the same tokens. Unless it `is_whole`, the lexer fails at the last node.
    """

    edges: LatticeEdges
    is_whole: bool


def lattice_of(lexer: AntlrLexer, text: Characters) -> Lattice:
    scan, final = Scan(lexer, text), LatticeNode(len(text), MOST_EMPTY_TOKENS + 1, ())
    waiting = [LatticeNode(0, 0, (0,))]
    stacks_at = {waiting[0]: {lexer.first_modes: None}}
    edges: LatticeEdges = {}
    while waiting:
        node = heapq.heappop(waiting)
        stacks, edges[node] = stacks_at.pop(node), []
        if node == final:
            break
        if len(stacks) > MOST_STACKS:
            stacks = dict.fromkeys(map(lexer.forgetting, stacks))
        if (
            not waiting
            and len(node.modes) == 1
            and (run := scan.certain_tokens(node.position, *node.modes))
        ):
            # No other path is open, so none can meet this one on the way.
            waiting.append(target := LatticeNode(run[-1][1], 0, node.modes))
            stacks_at[target], edges[node] = stacks, [(run, target)]
            continue
        tokens: dict[TokenEnd, dict[Stack, None]] = {}
        for token_type, end, modes in scan.tokens(node.position, stacks):
            tokens.setdefault((token_type, end), {})[modes] = None
        for (token_type, end), after in tokens.items():
            empties = node.empties + 1 if end == node.position else 0
            if empties > MOST_EMPTY_TOKENS:
                continue
            current = tuple(sorted({modes.top for modes in after}))
            target = final if end == len(text) else LatticeNode(end, empties, current)
            if target not in stacks_at:
                heapq.heappush(waiting, target)
            stacks_at.setdefault(target, {}).update(after)
            edges[node].append(([(token_type, end)], target))
    return Lattice(_without_dead_ends(edges), final in edges or not text)


def _without_dead_ends(edges: LatticeEdges) -> LatticeEdges:
    furthest = next(reversed(edges)).position
    last = next(node for node in edges if node.position == furthest and not edges[node])
    alive: LatticeEdges = {last: []}
    for node in reversed(edges):
        if onward := [edge for edge in edges[node] if edge[1] in alive]:
            alive[node] = onward
    return dict(reversed(alive.items()))


class TokenRun(NamedTuple):
    """Tokens in a row, between two nodes where paths part or meet."""

    source: LatticeNode
    tokens: list[TokenEnd]
    target: LatticeNode
    is_last: bool
    """Whether it is the last of the runs that leave `source`."""


def runs(lattice: Lattice) -> Iterator[TokenRun]:
    """Yield the runs that make up the lattice, in the order of their sources."""
    edges = lattice.edges
    entries = Counter(target for onward in edges.values() for _, target in onward)
    passed = {node for node, onward in edges.items() if len(onward) == entries[node] == 1}
    for source, onward in edges.items():
        if source in passed:
            continue
        for number, (first, target) in enumerate(onward, 1):
            tokens = list(first)
            while target in passed:
                [(more, target)] = edges[target]
                tokens += more
            yield TokenRun(source, tokens, target, number == len(onward))
