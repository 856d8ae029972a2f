"""Read the cheapest derivation off a chart, from the root down and from right to left.

The chart keeps only its items, so each position that the derivation passes must be parsed again. In
this order the ends of the nodes never rise, so that happens at most once for a position, and only
as far back as the derivation reaches from there. Equal costs are decided as in derivations.pl.
"""

from __future__ import annotations

from grambits.base.arrays import Int32s
from grambits.base.jit.decorators import inline
from grambits.engines.compiled import store
from grambits.engines.compiled.chart import ChartPass, bucket_at, complete, taped
from grambits.engines.compiled.semirings import width, zero
from grambits.engines.compiled.tables import Expansions
from grambits.engines.compiled.tail_calls import restore_tail_calls
from grambits.engines.compiled.workspace import Workspace, WorkspaceFull

# The kinds of goal on the stack, each with what is to be done with its subject.
RULE = 0  # Append this rule to the derivation.
EMPTY = 1  # Derive nothing from this nonterminal.
SPAN = 2  # Derive this span.
NODE = 3  # Reach this inner node of the trie, over the tokens from `origin` to `end`.
NONE = -1


@inline
def trace(parse: ChartPass, rules: Expansions, terminals: Int32s) -> None:
    """Append the derivation's rules to `steps`, last first, and note each token's terminal.

    `used.alternatives` grows if there is another way to derive any of its nodes.
    """
    semiring, tables, space = parse.semiring, parse.tables, parse.space
    if parse.length:
        restore_tail_calls(tables, space)
        depth = _push(space, 0, NODE, tables.nonterminals, 0, parse.length)
    else:
        depth = _push(space, 0, EMPTY, tables.start, 0, 0)
    while depth:
        depth -= 1
        goal = space.goals[depth]
        kind, subject, origin, end = goal.kind, goal.subject, goal.origin, goal.end
        if kind == RULE:
            if space.used.steps == space.room.steps:
                raise WorkspaceFull("steps")
            space.steps[space.used.steps] = subject
            space.used.steps += 1
        elif kind == EMPTY:
            rule = rules.empty_rule[subject]
            space.used.alternatives += rules.empty_rules[subject] - 1
            depth = _push(space, depth, RULE, rule, 0, 0)
            depth = _push_empty(
                space, depth, rules, rules.body_start[rule], rules.body_start[rule + 1]
            )
        elif kind == NODE:
            complete(taped(parse), origin, end, bucket_at(parse, end))
            cell = store.find_cell(semiring, space, subject, origin)
            if subject == tables.nonterminals:  # The root, which only the start symbol leads to.
                span = space.tape[space.cells[cell].last_entry].factor
                depth = _push(space, depth, SPAN, span - space.span_values, 0, 0)
            else:
                lane = store.cell_row(semiring, space, cell) + origin % width(semiring)
                edge, span = _best_advance(parse, rules, cell, origin, space.values[lane])
                depth = _push_edge(parse, depth, rules, edge, origin, span)
        elif space.spans[subject].symbol < tables.nonterminals:
            origin = space.spans[subject].origin
            cell, cost = space.spans[subject].cell, space.values[space.span_values + subject]
            edge, span = _best_advance(parse, rules, cell, origin, cost)
            edge, span = _best_unit(parse, rules, subject, edge, span)
            depth = _push_edge(parse, depth, rules, edge, origin, span)
        else:
            terminals[parse.offset + space.spans[subject].origin] = space.spans[subject].symbol


@inline
def _best_advance(
    parse: ChartPass, rules: Expansions, cell: int, origin: int, cost: float
) -> tuple[int, int]:
    """Return the edge and the span by which `cell` is reached at `cost`."""
    space, lane = parse.space, origin % width(parse.semiring)
    best = best_span = NONE
    entry = space.cells[cell].last_entry if cell else 0
    while entry:
        row, factor = space.tape[entry].row + lane, space.tape[entry].factor
        if space.values[row] != zero(parse.semiring):
            space.used.alternatives += 1
        if space.values[row] + space.values[factor] == cost:
            edge, span = int(space.notes[row]), factor - space.span_values
            if _precedes(space, rules, edge, span, best, best_span):
                best, best_span = edge, span
        entry = space.tape[entry].previous
    return best, best_span


@inline
def _best_unit(
    parse: ChartPass, rules: Expansions, parent: int, best: int, best_span: int
) -> tuple[int, int]:
    """Return the better of `best` and the unit edges that make the span `parent`, with its span."""
    tables, space = parse.tables, parse.space
    origin, first = space.spans[parent].origin, parent
    while first > 1 and space.spans[first - 1].origin == origin:
        first -= 1
    for span in range(first, space.used.spans):
        if space.spans[span].origin != origin:
            break
        symbol = space.spans[span].symbol
        for unit in range(tables.units_start[symbol], tables.units_start[symbol + 1]):
            edge = tables.units[unit]
            if tables.edge_target[edge] != space.spans[parent].symbol:
                continue
            space.used.alternatives += 1
            cost = space.values[space.span_values + span] + space.values[edge]
            is_cheapest = cost == space.values[space.span_values + parent]
            if is_cheapest and _precedes(space, rules, edge, span, best, best_span):
                best, best_span = edge, span
    return best, best_span


@inline
def _precedes(
    space: Workspace, rules: Expansions, edge: int, span: int, best: int, best_span: int
) -> bool:
    """Return whether an edge over a span is preferred to the best so far, at an equal cost.

    The earlier rule wins, then the earlier position in it, and then the shorter span.
    """
    if best == NONE:
        return True
    if rules.edge_rule[edge] != rules.edge_rule[best] or (
        rules.edge_position[edge] != rules.edge_position[best]
    ):
        return edge < best
    return bool(space.spans[span].origin > space.spans[best_span].origin)


@inline
def _push_edge(
    parse: ChartPass, depth: int, rules: Expansions, edge: int, origin: int, span: int
) -> int:
    """Push the goals that follow from taking `edge` over `span`, and return the new depth."""
    tables, space = parse.tables, parse.space
    space.used.alternatives -= 1  # The chosen way was counted too.
    rule, source = rules.edge_rule[edge], rules.edge_source[edge]
    body = rules.body_start[rule]
    position = body + rules.edge_position[edge]
    finishes = tables.edge_target[edge] < tables.nonterminals
    if finishes:
        depth = _push(space, depth, RULE, rule, 0, 0)
    if source >= tables.nonterminals:
        depth = _push(space, depth, NODE, source, origin, space.spans[span].origin)
    depth = _push_empty(space, depth, rules, body + rules.node_position[source], position)
    depth = _push(space, depth, SPAN, span, 0, 0)
    if finishes:
        depth = _push_empty(space, depth, rules, position + 1, rules.body_start[rule + 1])
    return depth


@inline
def _push_empty(space: Workspace, depth: int, rules: Expansions, first: int, last: int) -> int:
    for position in range(first, last):
        depth = _push(space, depth, EMPTY, rules.body[position], 0, 0)
    return depth


@inline
def _push(space: Workspace, depth: int, kind: int, subject: int, origin: int, end: int) -> int:
    if depth == space.room.steps:
        raise WorkspaceFull("steps")
    goal = space.goals[depth]
    goal.kind, goal.subject, goal.origin, goal.end = kind, subject, origin, end
    return depth + 1
