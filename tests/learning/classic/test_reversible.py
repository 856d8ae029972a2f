"""k-reversible inference, against Angluin's definition followed step by step."""

from itertools import combinations
from random import Random

import pytest

from grambits import Corpus, GrambitsError, score, shortest
from grambits.learning.classic.reversible import reversible
from tests.oracle import all_strings


def language(sentences, k, count):
    grammar = reversible(Corpus(sentences).tokenised("chars"), k)
    return ["".join(tokens) for tokens in shortest(grammar, count)]


def test_a_larger_k_generalises_less():
    sentences = ["ab", "aab", "aaab"]
    assert language(sentences, 0, 5) == ["b", "ab", "aab", "aaab", "aaaab"]
    assert language(sentences, 1, 5) == ["ab", "aab", "aaab", "aaaab", "aaaaab"]
    assert language(sentences, 4, 5) == sentences


def test_even_numbers_of_both_letters_are_zero_reversible():
    sentences = ["", "aa", "bb", "aaaa", "abab", "abba", "baba"]
    even = {"".join(s) for s in all_strings("ab", 4) if not s.count("a") % 2 and not len(s) % 2}
    assert set(language(sentences, 0, len(even))) == even


def test_k_is_not_negative():
    with pytest.raises(GrambitsError, match="k cannot be -1"):
        reversible(Corpus(["a"]).tokenised("words"), -1)


def slowly(sentences, k):
    """The edges and final states of the prefix tree, merged one pair at a time."""
    edges = {(s[:i], s[i], s[: i + 1]) for s in sentences for i in range(len(s))}
    final, states = set(sentences), {s[:i] for s in sentences for i in range(len(s) + 1)}
    while True:
        leaders = {(state, "") for state in states}
        for _ in range(k):
            leaders = {(b, path + x) for a, x, b in edges for state, path in leaders if state == a}
        for p, q in combinations(sorted(states), 2):
            into = [{(a, x) for a, x, b in edges if b == state} for state in (p, q)]
            out = [{(x, b) for a, x, b in edges if a == state} for state in (p, q)]
            led = [{path for own, path in leaders if own == state} for state in (p, q)]
            if into[0] & into[1] or (led[0] & led[1] and (out[0] & out[1] or {p, q} <= final)):
                break
        else:
            return states, edges, final
        edges = {(p if a == q else a, x, p if b == q else b) for a, x, b in edges}
        final, states = {p if state == q else state for state in final}, states - {q}


@pytest.mark.parametrize("k", [0, 1, 2])
def test_the_automaton_is_that_of_the_definition(k):
    random, strings = Random(k), ["".join(tokens) for tokens in all_strings("ab", 6)]
    for _ in range(25):
        sentences = random.sample(strings, random.randint(1, 4))
        states, edges, final = slowly(sentences, k)
        grammar = reversible(Corpus(sentences).tokenised("chars"), k)
        assert (len(grammar.names), len(grammar.rules)) == (len(states), len(edges) + len(final))
        step, accepted = {(a, x): b for a, x, b in edges}, []
        for text in strings:
            state = ""
            for letter in text:
                state = step.get((state, letter))
            accepted.append(state in final)
        failures = score(grammar, strings, choices="uniform").failures
        assert [index not in failures for index in range(len(strings))] == accepted
