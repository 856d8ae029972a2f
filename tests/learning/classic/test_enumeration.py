"""Enumeration misses no small grammar, and keeps the one with the shortest message."""

from itertools import combinations, permutations, product, takewhile

from grambits import Corpus, score, to_cfg
from grambits.base.parallel import Execution
from grambits.learning.budget import Budget
from grambits.learning.classic.enumeration import all_grammars, enumerated


def size(rules):
    return sum(1 + len(body) for _, body in rules) + len({head for head, _ in rules})


def up_to_renaming(rules):
    heads = sorted({head for head, _ in rules})
    renamings = ({0: 0} | dict(zip(heads[1:], p, strict=True)) for p in permutations(heads[1:]))
    return frozenset(
        frozenset((new[head], tuple(new.get(s, s) for s in body)) for head, body in rules)
        for new in renamings
    )


def test_every_grammar_of_up_to_two_nonterminals_and_size_seven_is_reached():
    found = ([rule[:2] for rule in grammar.rules] for grammar in all_grammars(["a"]))
    found = list(takewhile(lambda rules: size(rules) <= 7, found))
    assert [*map(size, found)] == sorted(map(size, found))

    expected = set()
    for heads in ([0], [0, 1]):
        lengths = range(8 - 2 * len(heads))
        bodies = [body for n in lengths for body in product(["a", *heads], repeat=n)]
        possible = [(head, body) for head in heads for body in bodies if body != (head,)]
        for rules in (rules for n in (1, 2, 3) for rules in combinations(possible, n)):
            if size(rules) <= 7 and {head for head, _ in rules} == set(heads):
                is_reached = len(heads) == 1 or any(1 in body for head, body in rules if head == 0)
                if is_reached and any("a" in body for _, body in rules):
                    expected.add(up_to_renaming(rules))
    assert len(expected) > 100
    assert expected == set(map(up_to_renaming, found))


def test_it_finds_nested_pairs():
    corpus = Corpus(["a" * n + "b" * n for n in range(7)])
    grammar = enumerated(corpus.tokenised("chars"), 400)
    assert to_cfg(grammar).splitlines()[-2:] == ["S ->", 'S -> "a" S "b"']
    assert score(grammar, corpus).covered == 7


def test_out_of_reach_it_lists_the_sentences_and_says_so():
    corpus = Corpus(["the cat saw a dog today", "a dog ran"])
    for grammar in (
        enumerated(corpus.tokenised("words")),
        enumerated(
            Corpus(["a b", "b"]).tokenised("words"), budget=Budget(1, 1, 0, 1e-9, Execution())
        ),
    ):
        assert len(grammar.rules) == 2
        assert "lists them" in grammar.warnings[0].cause
