"""Deterministic automata over characters, and the minimal one for a language."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grambits.base.algebra.graphs import reachable
from grambits.grammar.classes import Characters, TokenClass
from grambits.grammar.columns import Columns

_FEW_WORDS = 10
"""Up to this many words are matched faster one by one than all together."""


class DfaState(NamedTuple):
    accepts: bool
    exits: tuple[tuple[Characters, int], ...]


END = DfaState(True, ())
"""The state that accepts, and reads nothing more."""


@dataclass(frozen=True)
class Dfa(TokenClass):
    """A minimal automaton in a canonical order, so that two are equal if their languages are.

    State 0 is the start, and every state can reach acceptance. So the empty language has no states.
    """

    states: tuple[DfaState, ...]

    def step(self, state: int | None, character: str) -> int | None:
        """Return the state after `character`. None is the state from which nothing is accepted."""
        exits = () if state is None else self.states[state].exits
        return next((target for characters, target in exits if character in characters), None)

    @property
    def start(self) -> int | None:
        return 0 if self.states else None

    @property
    def one_character(self) -> Characters | None:
        """The set of its texts if each of them is one character, and otherwise None."""
        if not self.states:
            return Characters(())
        first, *others = self.states
        is_single = others == [END] and not first.accepts and len(first.exits) == 1
        return first.exits[0][0] if is_single else None

    @property
    def is_prefix_free(self) -> bool:
        """Whether none of its texts begins with another, so that a match can end in one place."""
        return not any(state.accepts and state.exits for state in self.states)

    def __contains__(self, text: object) -> bool:
        state = self.start
        for character in str(text):
            if (state := self.step(state, character)) is None:
                break
        return state is not None and self.states[state].accepts

    def among(self, tokens: Columns) -> list[int]:
        """Return the numbers of the words that it accepts.

        The words are read all together, a position at a time. Each state has a bit mask of the
        words that have led to it. The last few long words are matched one by one.
        """
        if len(tokens.words) <= _FEW_WORDS or not self.states:
            return super().among(tokens)
        reached, accepted, position = {0: tokens.longer_than(-1)}, 0, 0
        while reached:
            longer, after = tokens.longer_than(position), defaultdict[int, int](int)
            has_many = longer.bit_length() > _FEW_WORDS
            for state, words in reached.items():
                if self.states[state].accepts:
                    accepted |= words & ~longer
                for characters, target in self.states[state].exits if has_many else ():
                    if moved := words & tokens.having(position, characters):
                        after[target] |= moved
            reached, position = after, position + 1
        longest = [] if has_many else tokens.numbers_in(longer)
        return sorted(tokens.numbers_in(accepted) + [n for n in longest if tokens.words[n] in self])


Moves = Sequence[dict[int, int]]
"""For each state and each of its targets, the atoms that lead there, as a bit mask."""


def minimal(moves: Moves, accepting: set[int], atoms: Sequence[Characters]) -> Dfa:
    """Return the minimal automaton for one that starts in state 0."""
    sources: list[dict[int, int]] = [{} for _ in moves]
    for source, targets in enumerate(moves):
        for target, mask in targets.items():
            sources[target][source] = mask
    live = reachable(sources, accepting)
    if 0 not in live:
        return Dfa(())
    block_of = _equivalence_classes(sources, [accepting.copy(), live - accepting])
    # Number the classes breadth first and by their lowest atom, which makes the result canonical.
    numbers, examples, states = {block_of[0]: 0}, [0], []
    sets: dict[int, Characters] = {}
    for example in examples:
        masks: dict[int, int] = {}
        for target, mask in sorted(moves[example].items(), key=lambda move: move[1] & -move[1]):
            if target in live:
                number = numbers.setdefault(block_of[target], len(examples))
                if number == len(examples):
                    examples.append(target)
                masks[number] = masks.get(number, 0) | mask
        for mask in set(masks.values()) - sets.keys():
            chosen = (atoms[bit.start()] for bit in re.finditer("1", f"{mask:b}"[::-1]))
            sets[mask] = Characters.of(span for atom in chosen for span in atom.ranges)
        exits = tuple((sets[mask], number) for number, mask in masks.items())
        states.append(DfaState(example in accepting, exits))
    return Dfa(tuple(states))


def _equivalence_classes(sources: Moves, blocks: list[set[int]]) -> dict[int, int]:
    """Return each state's class, by Hopcroft's algorithm (1971), splitting on all atoms at once."""
    block_of = {state: number for number, block in enumerate(blocks) for state in block}
    waiting = set(range(len(blocks)))
    while waiting:
        masks: dict[int, int] = {}
        for target in blocks[waiting.pop()]:
            for source, mask in sources[target].items():
                masks[source] = masks.get(source, 0) | mask
        touched: dict[int, dict[int, set[int]]] = {}
        for source, mask in masks.items():
            touched.setdefault(block_of[source], {}).setdefault(mask, set()).add(source)
        for old, groups in touched.items():
            pieces = [old]
            for group in groups.values():
                if len(group) < len(blocks[old]):
                    blocks[old] -= group
                    block_of.update(dict.fromkeys(group, len(blocks)))
                    pieces.append(len(blocks))
                    blocks.append(group)
            if old not in waiting:
                pieces.remove(max(pieces, key=lambda piece: len(blocks[piece])))
            waiting.update(pieces)
    return block_of
