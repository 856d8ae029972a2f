"""Search a graph whose nodes are 0, 1, 2... and which is given as each node's successors.

Importing a graph library would take longer than a whole small job.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

Graph = Sequence[Collection[int]]


def reachable(graph: Graph, sources: Iterable[int]) -> set[int]:
    seen = set(sources)
    waiting = list(seen)
    while waiting:
        for successor in graph[waiting.pop()]:
            if successor not in seen:
                seen.add(successor)
                waiting.append(successor)
    return seen


def components(graph: Graph) -> list[list[int]]:
    """Return the strongly connected components, each after all that it reaches (Gabow 2000)."""
    # `path` has the visited nodes that are in no component yet, and `depth` their indices in it.
    # `boundaries` has the indices at which a component may begin.
    unseen, done = -1, len(graph)
    depth = [unseen] * len(graph)
    found: list[list[int]] = []
    path: list[int] = []
    boundaries: list[int] = []
    # The search keeps its own stack. It starts at an extra node that leads to all others.
    walk = [(unseen, iter(range(len(graph))))]
    while walk:
        node, successors = walk[-1]
        for successor in successors:
            if depth[successor] != unseen:
                while boundaries and depth[successor] < boundaries[-1]:
                    boundaries.pop()
            elif not graph[successor]:
                depth[successor] = done
                found.append([successor])
            else:
                depth[successor] = len(path)
                boundaries.append(len(path))
                path.append(successor)
                walk.append((successor, iter(graph[successor])))
                break
        else:
            walk.pop()
            if node != unseen and boundaries[-1] == depth[node]:
                first = boundaries.pop()
                found.append(path[first:])
                del path[first:]
                for member in found[-1]:
                    depth[member] = done
    return found


def is_cycle(graph: Graph, component: Sequence[int]) -> bool:
    return len(component) > 1 or component[0] in graph[component[0]]


def unions(graph: Graph, masks: Sequence[int]) -> list[int]:
    """Return for each node the union of the bit masks of all that it reaches, itself included."""
    result = list(masks)
    for component in components(graph):
        union = 0
        for node in component:
            union |= result[node]
            for successor in graph[node]:
                union |= result[successor]
        for node in component:
            result[node] = union
    return result
