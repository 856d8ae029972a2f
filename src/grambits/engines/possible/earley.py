"""An Earley recogniser (1970) whose sets are the states of an automaton, made as they are needed.

An *item* is a node of the trie of trie.py. It does not name the position where its rule began, but
the *frame* there: the items that waited at that position, which is all that matters later. Equal
frames are one, so two prefixes that leave the same work to do have the same *state*, and each
transition is worked out once. With `S -> '(' S ')' S | ε`:

    ( )  and  ( ) ( )  and  ( ( ) )     are one state, after which `(` and the end are possible
    (    and  ( ) (                     are another, after which `(` and `)` are possible

Three things keep this small:

- Predicted items are not stored. A frame only has the set of the predicted symbols.
- Frames are numbered, and an item serves a *block* of 64 of them with a bit for each. So an
  ambiguous grammar, whose frames all differ, is parsed 64 start positions at a time.
- A frame does not wait to finish a rule. It waits for what follows that rule, so right recursion
  comes back to the same frame (as in Leo 1991).

To make a new state, its items are first *gathered* in a hash table, and then stored as one record.
"""

from __future__ import annotations

from grambits.base.jit.decorators import inline, subroutine
from grambits.base.jit.intrinsics import trailing_zeros
from grambits.engines.possible.memory import (
    FRAME,
    GROUP,
    PREDICTION,
    STATE,
    TOKENS,
    WAITED,
    Memory,
    MemoryFull,
    add,
    end_of,
    has,
    intern,
    note,
    push,
    push_empty_set,
    set_note,
    transition,
)
from grambits.engines.possible.tables import RecogniserTables

MOST_TAIL_ITEMS = 16
"""A frame looks past the ends of rules only while that gives so few items."""

_ITEM_WORDS = 3
# Large odd numbers, which scatter the items over their hash table.
_NEXT_BLOCKS, _NEXT_SLOT = 0x9E3779B1, 0x85EBCA6B


@subroutine
def first_state(tables: RecogniserTables, memory: Memory) -> int:
    _begin_gathering(memory)
    _gather(tables, memory, tables.first_node, 0, 1)
    return _predicted(tables, memory, _gathered(memory, STATE))


@inline
def step(tables: RecogniserTables, memory: Memory, state: int, token: int) -> int:
    """Return the state after `token`. It has no items if the token is not possible."""
    known = transition(memory, state, token)
    if not note(memory, known):
        set_note(memory, known, _next_state(tables, memory, state, token))
    return note(memory, known)


@inline
def possible(memory: Memory, state: int) -> int:
    """Return the record of the tokens that can follow a state."""
    return note(memory, note(memory, state))


@subroutine
def _predicted(tables: RecogniserTables, memory: Memory, state: int) -> int:
    """Return the same state, with its prediction and its possible tokens noted."""
    if note(memory, state):
        return state
    start = push_empty_set(memory, tables.symbol_words)
    for item in range(state, end_of(memory, state), _ITEM_WORDS):
        node = memory.words[item]
        for edge in range(tables.edge_start[node], tables.edge_start[node + 1]):
            add(memory.buffer, start, tables.edge_symbol[edge])
    waited = intern(memory, WAITED, start)
    if not note(memory, waited):
        set_note(memory, waited, _prediction(tables, memory, waited))
    set_note(memory, state, note(memory, waited))
    return state


@subroutine
def union(tables: RecogniserTables, memory: Memory, state: int, other: int) -> int:
    """Return the state that has the items of both."""
    _begin_gathering(memory)
    _gather_all(tables, memory, state)
    _gather_all(tables, memory, other)
    return _predicted(tables, memory, _gathered(memory, STATE))


@inline
def _prediction(tables: RecogniserTables, memory: Memory, waited: int) -> int:
    """Return the record of the symbols that can begin those in `waited`, and note their tokens."""
    symbols = push_empty_set(memory, tables.symbol_words)
    found = 0
    for index in range(tables.symbol_words):
        members = memory.buffer[symbols + index] = memory.words[waited + index]
        while members:
            memory.symbols[found] = index * 64 + trailing_zeros(members)
            found += 1
            members ^= 1 << trailing_zeros(members)
    visited = 0
    while visited < found:
        symbol = memory.symbols[visited]
        visited += 1
        if symbol < tables.nonterminals:
            for edge in range(tables.edge_start[symbol], tables.edge_start[symbol + 1]):
                if not has(memory.buffer, symbols, tables.edge_symbol[edge]):
                    add(memory.buffer, symbols, tables.edge_symbol[edge])
                    memory.symbols[found] = tables.edge_symbol[edge]
                    found += 1
    memory.used.work += found
    prediction = intern(memory, PREDICTION, symbols)
    if not note(memory, prediction):
        tokens = push_empty_set(memory, tables.token_words)
        for index in range(found):
            symbol = memory.symbols[index]
            for member in range(tables.member_start[symbol], tables.member_start[symbol + 1]):
                add(memory.buffer, tokens, tables.members[member])
        set_note(memory, prediction, intern(memory, TOKENS, tokens))
    return prediction


@subroutine
def _next_state(tables: RecogniserTables, memory: Memory, state: int, token: int) -> int:
    count = _list_waiting(tables, memory, state, token)
    frame = _frame(tables, memory, note(memory, state), count)
    _begin_gathering(memory)
    for match in range(tables.match_start[token], tables.match_start[token + 1]):
        _gather_waiting(tables, memory, tables.match_symbol[match])
        _gather_after(tables, memory, tables.match_symbol[match], frame)
    for index in range(count):
        memory.last_waiting[memory.symbols[index]] = 0
    _complete(tables, memory, memory.scratch_room)
    return _predicted(tables, memory, _gathered(memory, STATE))


@inline
def _list_waiting(tables: RecogniserTables, memory: Memory, state: int, token: int) -> int:
    """List in `symbols` what the state waits for that can start with `token`, and return how many.

    The edges over one symbol are linked in `waiting`, starting from `last_waiting[symbol]`. An
    entry has the edge's target, its item, and the entry before it.
    """
    count, entry = 0, 1
    for item in range(state, end_of(memory, state), _ITEM_WORDS):
        node = memory.words[item]
        for edge in range(tables.edge_start[node], tables.edge_start[node + 1]):
            symbol = tables.edge_symbol[edge]
            if not has(tables.first, symbol * tables.bucket_words, tables.bucket_of[token]):
                continue
            if entry + 3 > memory.scratch_room:
                raise MemoryFull
            if not memory.last_waiting[symbol]:
                memory.symbols[count] = symbol
                count += 1
            memory.waiting[entry] = tables.edge_target[edge]
            memory.waiting[entry + 1] = item
            memory.waiting[entry + 2] = memory.last_waiting[symbol]
            memory.last_waiting[symbol] = entry
            entry += 3
    return count


@inline
def _frame(tables: RecogniserTables, memory: Memory, prediction: int, count: int) -> int:
    """Return the number of the frame for the `count` symbols that are listed as waiting."""
    start = memory.used.buffer
    push(memory, prediction)
    for index in range(count):
        symbol = memory.symbols[index]
        if symbol < tables.nonterminals:
            _begin_gathering(memory)
            _gather_waiting(tables, memory, symbol)
            _complete(tables, memory, MOST_TAIL_ITEMS)
            push(memory, symbol)
            push(memory, _gathered(memory, GROUP))
    frame = intern(memory, FRAME, start)
    if not note(memory, frame):
        memory.frames[memory.used.frames] = frame
        memory.used.frames += 1
        set_note(memory, frame, memory.used.frames)
    return note(memory, frame) - 1


@subroutine
def _complete(tables: RecogniserTables, memory: Memory, most_items: int) -> None:
    """Replace the finished rules that were gathered by what they lead to, up to `most_items`."""
    while memory.used.agenda and memory.used.items <= most_items:
        memory.used.agenda -= 1
        item = memory.items[memory.agenda[memory.used.agenda]]
        frames = item.frames & ~item.done
        item.done = item.frames
        while frames:
            bit = trailing_zeros(frames)
            frames ^= 1 << bit
            _gather_after(tables, memory, item.node, item.block * 64 + bit)


@inline
def _begin_gathering(memory: Memory) -> None:
    memory.used.items = memory.used.agenda = 0
    memory.used.gathering += 1


@inline
def _gather_after(tables: RecogniserTables, memory: Memory, symbol: int, number: int) -> None:
    """Gather the items that are reached once `symbol` is found, from the frame with `number`."""
    frame = memory.frames[number]
    for pair in range(frame + 1, end_of(memory, frame), 2):
        if memory.words[pair] == symbol:
            group = memory.words[pair + 1]
            if note(memory, group) != memory.used.gathering:  # Many frames share a group.
                set_note(memory, group, memory.used.gathering)
                _gather_all(tables, memory, group)
            break
    prediction = memory.words[frame]
    for use in range(tables.use_start[symbol], tables.use_start[symbol + 1]):
        if has(memory.words, prediction, tables.use_head[use]):
            _gather(tables, memory, tables.use_target[use], number >> 6, 1 << (number & 63))


@inline
def _gather_waiting(tables: RecogniserTables, memory: Memory, symbol: int) -> None:
    entry = int(memory.last_waiting[symbol])
    while entry:
        target, item = memory.waiting[entry], memory.waiting[entry + 1]
        _gather(tables, memory, target, memory.words[item + 1], memory.words[item + 2])
        entry = memory.waiting[entry + 2]


@inline
def _gather_all(tables: RecogniserTables, memory: Memory, record: int) -> None:
    for item in range(record, end_of(memory, record), _ITEM_WORDS):
        _gather(tables, memory, memory.words[item], memory.words[item + 1], memory.words[item + 2])


@inline
def _gather(tables: RecogniserTables, memory: Memory, node: int, block: int, frames: int) -> None:
    """Add an item to those gathered. A finished rule with new frames goes on the agenda."""
    memory.used.work += 1
    item = memory.items[_item_index(memory, node, block)]
    is_on_agenda = item.frames != item.done
    if node < tables.nonterminals and frames & ~item.frames and not is_on_agenda:
        memory.agenda[memory.used.agenda] = memory.item_slots[item.slot]
        memory.used.agenda += 1
    item.frames |= frames


@inline
def _item_index(memory: Memory, node: int, block: int) -> int:
    """Find or make an item. A slot counts only if its item points back, so none is ever cleared."""
    last_slot = 2 * memory.scratch_room - 1
    # Neighbouring nodes and blocks get neighbouring slots, which are likely to be in the cache.
    slot = (node * 4 + (block & 3) + (block >> 2) * _NEXT_BLOCKS) & last_slot
    while True:
        index = int(memory.item_slots[slot])
        if index >= memory.used.items or memory.items[index].slot != slot:
            break
        if memory.items[index].node == node and memory.items[index].block == block:
            return index
        slot = (slot + _NEXT_SLOT) & last_slot
    index = int(memory.used.items)
    if index == memory.scratch_room:
        raise MemoryFull
    memory.used.items += 1
    memory.item_slots[slot] = index
    item = memory.items[index]
    item.node, item.block, item.slot = node, block, slot
    item.frames = item.done = 0
    return index


@inline
def _gathered(memory: Memory, kind: int) -> int:
    """Return the record of the gathered items, without the finished rules that were replaced."""
    start = memory.used.buffer
    for index in range(memory.used.items):
        item = memory.items[index]
        if item.frames != item.done:
            push(memory, item.node)
            push(memory, item.block)
            push(memory, item.frames & ~item.done)
    return intern(memory, kind, start)
