"""Find all the ways in which ANTLR's lexer can split a text into tokens.

Without predicates there is only one. With them, the ways form a lattice: a graph without cycles,
whose nodes lie between tokens and whose edges are tokens. If a predicate decides whether `/b/` is a
regular expression, `a/b/c` has these two paths:

    0 --ID--> 1 --DIV--> 2 --ID--> 3 --DIV--> 4 --ID--> 5
              1 ------------REGEX-----------> 4
"""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grambits.engines.scanning.lexer import AntlrLexer, Scan, Stack, TokenEnd

MOST_STACKS = 8
"""If more stacks of modes than this meet in one node, only their current modes are remembered."""

MOST_EMPTY_TOKENS = 100
"""The most tokens without text that may stand in a row. ANTLR would go on making them for ever."""


class LatticeNode(NamedTuple):
    """A point between two tokens. `empties` counts the tokens without text just before it.

    `modes` are the modes that the lexer can be in here. Paths join if they agree on those, whatever
    lies below them on the stack, which keeps the lattice narrow. Edges always lead to greater
    nodes.
    """

    position: int
    empties: int
    modes: tuple[int, ...]


LatticeEdges = dict[LatticeNode, list[tuple[list[TokenEnd], LatticeNode]]]
"""For each node its edges. An edge has one or more tokens in a row, and the node after them."""


class Lattice(NamedTuple):
    """The nodes of `edges` are in order, and each lies on a path from the first to the last.

    No two paths have the same tokens. If the lattice `is_whole`, its last node is the end of the
    text. Otherwise that is where the lexer fails.
    """

    edges: LatticeEdges
    is_whole: bool


def lattice_of(lexer: AntlrLexer, text: Sequence[str]) -> Lattice:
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
            stacks = dict.fromkeys(map(lexer.only_current_mode, stacks))
        # If no other path is open, none can join this one, so many tokens can share one edge.
        if not waiting and len(node.modes) == 1:
            run, later, ends_with_empty = scan.certain_tokens(node.position, list(stacks))
            if run:
                target = LatticeNode(run[-1][1], int(ends_with_empty), (later[0].top,))
                waiting.append(target)
                stacks_at[target], edges[node] = dict.fromkeys(later), [(run, target)]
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
    """Return only the paths that get furthest into the text."""
    furthest = next(reversed(edges)).position
    last = next(node for node in edges if node.position == furthest and not edges[node])
    alive: LatticeEdges = {last: []}
    for node in reversed(edges):
        if onward := [edge for edge in edges[node] if edge[1] in alive]:
            alive[node] = onward
    return dict(reversed(alive.items()))


class TokenRun(NamedTuple):
    """The tokens on a path between two nodes where paths fork or join."""

    source: LatticeNode
    tokens: list[TokenEnd]
    target: LatticeNode
    is_last: bool
    """Whether it is the last of the runs that leave `source`."""


def runs(lattice: Lattice) -> Iterator[TokenRun]:
    """Yield the runs that make up the lattice, in the order of their sources."""
    edges = lattice.edges
    entries = Counter(target for onward in edges.values() for _, target in onward)
    interior = {node for node, onward in edges.items() if len(onward) == entries[node] == 1}
    for source, onward in edges.items():
        if source in interior:
            continue
        for number, (first, target) in enumerate(onward, 1):
            tokens = list(first)
            while target in interior:
                [(more, target)] = edges[target]
                tokens += more
            yield TokenRun(source, tokens, target, number == len(onward))
