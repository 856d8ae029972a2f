"""Sequitur (Nevill-Manning and Witten 1997): a rule for each phrase that occurs twice.

Tokens are appended one at a time, and after each the grammar is made to keep two invariants:

    digram uniqueness   no pair of neighbouring symbols occurs twice, unless the two overlap
    rule utility        every rule is used at least twice

    a b c d b c a b c d   gives   S -> R1 R2 R1,  R1 -> a R2 d,  R2 -> b c

Each sentence is an alternative of S, so no phrase spans two. The language is just the corpus.
"""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from grambits.base.arrays import Int32s, Int64s
from grambits.base.jit.decorators import inline, kernel
from grambits.corpus.tokenised import TokenisedCorpus
from grambits.engines.uses import joined
from grambits.grammar.rules import Grammar, Rule, Symbol
from grambits.learning.classic.digrams import (
    RULE_GUARD,
    SENTENCE_GUARD,
    SequiturArrays,
    append,
    check_later,
    count_use,
    empty_state,
    find_or_enter,
    forget,
    is_digram,
    is_same_digram,
    is_whole_rule,
    join,
    new_ring,
    release,
)


def sequitur(tokenised: TokenisedCorpus) -> Grammar:
    sentences, words = tokenised.distinct, tokenised.lexicon.words
    tokens = joined(sentences)
    state = empty_state(len(words), len(tokens), len(sentences))
    lengths = np.array([len(sentence) for sentence in sentences], np.int64)
    numbers, ends = _bodies(state, _infer(state, tokens, lengths))

    heads = [0] * len(sentences) + list(range(1, len(ends) - len(sentences) + 1))
    names = ("S", *(f"R{head}" for head in heads[len(sentences) :]))
    symbol_of: list[Symbol] = [*words, *range(len(names))]
    symbols = tuple(map(symbol_of.__getitem__, numbers.tolist()))
    bodies = (symbols[start:end] for start, end in pairwise([0, *ends.tolist()]))
    return Grammar(names, tuple(map(Rule, heads, bodies)), unit=tokenised.unit)


@kernel
def _infer(state: SequiturArrays, tokens: Int32s, lengths: Int64s) -> Int32s:
    """Append each token and restore the invariants. Return the guard of each sentence."""
    nodes, guards, position = state.nodes, np.empty(len(lengths), np.int32), 0
    for sentence, length in enumerate(lengths):
        guards[sentence] = guard = new_ring(state, SENTENCE_GUARD)
        for token in tokens[position : position + length]:
            check_later(state, nodes[guard].before)
            append(state, guard, token)
            while state.top.unchecked:
                state.top.unchecked -= 1
                node = state.unchecked[state.top.unchecked]
                state.is_unchecked[node] = False
                _check(state, node)
        position += length
    return guards


@kernel
def _bodies(state: SequiturArrays, sentences: Int32s) -> tuple[Int32s, Int32s]:
    """Return the symbols of all the bodies, the sentences first, and where each body ends.

    Rules are numbered from 1 as they are met, and rule r is written as `state.tokens + r`.
    """
    nodes, guards, written = state.nodes, list(sentences), 0
    numbers, symbols = np.zeros(len(nodes), np.int32), np.empty(len(nodes), np.int32)
    ends: list[int] = []
    while len(ends) < len(guards):
        node = nodes[guards[len(ends)]].after
        while nodes[node].value >= 0:
            symbols[written] = nodes[node].value
            used = nodes[node].value - state.tokens
            if used >= 0:
                if not numbers[used]:
                    guards.append(np.int32(used))
                    numbers[used] = len(guards) - len(sentences)
                symbols[written] = state.tokens + numbers[used]
            written, node = written + 1, nodes[node].after
        ends.append(written)
    return symbols[:written], np.array(ends, np.int32)


@inline
def _check(state: SequiturArrays, node: int) -> None:
    """Enter the digram at `node` in the table or, if it is there already, replace both."""
    nodes = state.nodes
    if not is_digram(state, node):
        return
    other = find_or_enter(state, node)
    # In `a a a` the two overlap. Only a fourth `a`, beyond the other, makes a repeat.
    if other == nodes[node].after:
        other = nodes[other].after
    elif other == nodes[node].before:
        other = nodes[other].before
    if other != node and is_same_digram(state, node, other):
        _replace_both(state, node, other)


@inline
def _replace_both(state: SequiturArrays, node: int, other: int) -> None:
    """Replace two equal digrams by a rule. The rule is new, unless one of them is a whole body."""
    nodes = state.nodes
    if is_whole_rule(state, node):
        node, other = other, node
    if is_whole_rule(state, other):
        guard = int(nodes[other].before)
    else:
        guard = new_ring(state, RULE_GUARD)
        append(state, guard, nodes[node].value)
        append(state, guard, nodes[nodes[node].after].value)
        _substitute(state, other, guard)
    _substitute(state, node, guard)
    first, last = nodes[guard].after, nodes[guard].before
    check_later(state, first)
    _expand_if_used_once(state, first)
    _expand_if_used_once(state, last)


@inline
def _substitute(state: SequiturArrays, node: int, guard: int) -> None:
    """Put a use of the rule in place of the digram at `node`."""
    nodes = state.nodes
    before, second = nodes[node].before, nodes[node].after
    forget(state, before)
    forget(state, node)
    forget(state, second)
    count_use(state, nodes[node].value, -1)
    count_use(state, nodes[second].value, -1)
    nodes[node].value = state.tokens + guard
    count_use(state, nodes[node].value, 1)
    join(state, node, nodes[second].after)
    release(state, second)
    check_later(state, node)
    check_later(state, before)


@inline
def _expand_if_used_once(state: SequiturArrays, node: int) -> None:
    nodes = state.nodes
    guard = nodes[node].value - state.tokens
    if guard < 0 or nodes[guard].link > 1:
        return
    before, last = nodes[node].before, nodes[guard].before
    forget(state, before)
    forget(state, node)
    join(state, before, nodes[guard].after)
    join(state, last, nodes[node].after)
    release(state, node)
    release(state, guard)
    check_later(state, before)
    check_later(state, last)
