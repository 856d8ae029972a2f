"""Laws of the moves, on drafts from random descents."""

from collections import Counter
from itertools import chain, islice
from random import Random

import pytest

from grambits.learning.lexed_corpus import LexedCorpus
from grambits.learning.search.brackets import nesting_pairs
from grambits.learning.search.crossover import crossed, matched
from grambits.learning.search.descent import Search
from grambits.learning.search.drafts import TOP, is_nonterminal, listing, tidied
from grambits.learning.search.generalising import generalisations
from grambits.learning.search.objective import Objective
from grambits.learning.search.patching import patched
from grambits.learning.search.specialising import inlinings, specialisations
from grambits.learning.spelling.lexing import Lexer

TEXTS = ["x", "x+1", "(x+1)*2", "f(x,2,y)", "f(g(1)*3)", "((2))+y+z*4", "g(x)*(1+f(2,3))"]


@pytest.fixture(scope="module")
def corpus():
    corpus = LexedCorpus(Lexer("names"), "chars", TEXTS)
    corpus.add(TEXTS)
    return corpus


@pytest.fixture(scope="module")
def states(corpus):
    search = Search(Objective(corpus.evidence(), weight=1.5), Random(0))
    start = search.settled(
        tidied(corpus.brackets.cut(listing([*map(corpus.outline, TEXTS)]), False))
    )
    return [start, *islice(search.descent(start), 6)]


def uses_of_symbols(draft):
    made, needed = Counter(), Counter()
    for (head, body), uses in draft.items():
        made[head] += uses
        for symbol in body:
            needed[symbol] += uses
    return made, needed


def test_every_move_still_derives_the_corpus(corpus, states):
    for state in states:
        moves = chain(
            generalisations(state.draft, corpus.brackets, Random(1)),
            specialisations(state.draft, state.trees),
            inlinings(state.draft, state.trees),
        )
        for draft in chain.from_iterable(drafts for _, drafts in moves):
            assert corpus.missed(tidied(draft), TEXTS) == []


def test_a_generalisation_keeps_the_counts_true(corpus, states):
    terminals = Counter("".join(map(corpus.outline, TEXTS)))
    for state in states:
        for _, drafts in generalisations(state.draft, corpus.brackets, Random(2)):
            for made, needed in map(uses_of_symbols, drafts):
                assert made.pop(TOP) == len(TEXTS)
                assert made == {s: n for s, n in needed.items() if is_nonterminal(s)}
                assert needed - made == terminals


def test_a_descent_only_goes_down(states):
    bits = [state.bits for state in states]
    assert len(bits) > 2
    assert bits == sorted(set(bits), reverse=True)


def test_a_crossover_derives_the_corpus(corpus, states):
    for seed in range(10):
        assert corpus.missed(crossed(states[1], states[-1], Random(seed)), TEXTS) == []


def test_a_patch_adds_a_rule_for_only_what_is_new(corpus, states):
    draft, text = states[-1].draft, "f(x,2,y)-1"
    tokens = corpus.tokens(text)
    wider = patched(draft, [tokens], Objective(corpus.evidence(), weight=1))
    assert corpus.missed(wider, [*TEXTS, text]) == []
    assert [len(body) for _, body in wider.keys() - draft.keys()] == [3]


def test_nonterminals_match_by_their_spans():
    ours = {"a": {1, 2, 3}, "b": {3, 4}, "c": {9}}
    assert matched(ours, {"x": {3, 4, 5}, "y": {1, 2}}) == {"a": "y", "b": "x"}


def test_a_rare_pair_does_not_displace_the_brackets_that_it_crosses():
    assert nesting_pairs(["f(i)", "f(i)()", "f(i)(())", "x"]) == [("(", ")")]


def test_what_stands_once_in_every_sentence_is_no_pair():
    assert nesting_pairs(["cx", "c0x0", "c1x1"]) == []
