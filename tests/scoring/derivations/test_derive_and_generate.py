"""Derivations and the generator, which undo each other."""

import math
from random import Random

import pytest

from grambits import GrambitsError, derive, parse_grammar, replay, sample, shortest
from grambits.corpus.lexicon import Lexicon
from grambits.report.trees import brackets, draw
from grambits.scoring.choices import ChoiceCode
from tests.oracle import Oracle, all_strings, random_grammar

GRAMMARS = [random_grammar(Random(seed), classes=seed % 2 == 0) for seed in range(60)]
grammars = pytest.mark.parametrize("grammar", GRAMMARS)


@pytest.mark.parametrize(
    ("grammar", "sentence", "count"),
    [
        ("S -> 'go' O\nO -> 'now' | ''", "go", 1),
        ("S -> S S | 'a'", "a " * 6, 42),
        ("S -> S S | 'a'", "a " * 30, 1002242216651368),
        ("S -> S S | 'a'", "a " * 61, math.comb(120, 60) // 61),
        ("S -> S E | 'a'\nE ->", "a", None),
        ("S -> S S | 'a' |", "a", None),
        ("S -> 'a' | L 'b'\nL -> L | 'a'", "a", 1),  # The cycle is in no derivation of it.
        ("S -> 'a'", "b", 0),
    ],
)
def test_counts(grammar, sentence, count):
    [derived] = derive(parse_grammar(grammar), [sentence], 2)
    assert derived.count == count
    assert len(derived.derivations) == min(2, 2 if count is None else count)


def test_atis_counts(data):
    rows = (data / "atis/expected.tsv").read_text().splitlines()[1:]
    derived = derive(data / "atis/atis.cfg", data / "atis/sentences.txt")
    assert [sentence.count for sentence in derived] == [int(row.split("\t")[3]) for row in rows]


def test_trees():
    [derived] = derive(parse_grammar("S -> A '(' E\nA -> 'x' | %any\nE ->"), ["x ("], 2)
    assert [(brackets(tree), tree.keys, tree.bits) for tree in derived.derivations] == [
        ('(S (A x) "(" (E))', [0], 1),
        ('(S (A x) "(" (E))', [1, 0], 2),
    ]
    assert draw(derived.derivations[0]).splitlines() == [
        "S",
        "├─ A  [key 0, 1.000 bits]",
        '│  └─ "x"',
        '├─ "("',
        "└─ E",
    ]


def test_a_deep_tree_needs_no_recursion():
    grammar, depth = parse_grammar("S -> '(' S ')' |"), 10_000
    [derived] = derive(grammar, ["( " * depth + ") " * depth])
    [tree] = derived.derivations
    assert tree.keys == [0] * depth + [1]
    assert brackets(tree).count("(S") == draw(tree).count("S") == depth + 1
    assert replay(grammar, tree.keys) == [derived.tokens]


@grammars
def test_replaying_the_keys_gives_the_corpus_back(grammar):
    covered = [each for each in derive(grammar, all_strings("ab", 4), 3) if each.derivations]
    keys = [key for sentence in covered for key in sentence.derivations[-1].keys]
    assert replay(grammar, keys, Lexicon("ab")) == [sentence.tokens for sentence in covered]


@grammars
def test_the_shortest_sentences_are_the_start_of_the_language(grammar):
    problem = ChoiceCode(grammar, Lexicon("ab")).problem
    language = [
        tuple("ab"[token] for token in tokens)
        for tokens in all_strings([0, 1], 4)
        if Oracle(problem, tokens).covered
    ]
    found = shortest(grammar, 7, Lexicon("ab"))
    assert [sentence for sentence in found if len(sentence) <= 4] == language[:7]


@grammars
def test_samples_are_in_the_language_and_follow_the_seed(grammar):
    drawn = sample(grammar, 5, Lexicon("ab"), seed=1, free_choices=10)
    assert all(sentence.count != 0 for sentence in derive(grammar, drawn, 0))
    assert drawn == sample(grammar, 5, Lexicon("ab"), seed=1, free_choices=10)


def test_samples_follow_the_weights():
    drawn = sample(parse_grammar("S -> 'a' [3] | 'b' [1] | 'c' [0] | N [9]\nN -> N [1]"), 4000)
    assert set(drawn) == {("a",), ("b",)}
    assert drawn.count(("a",)) == pytest.approx(3000, abs=100)


def test_shortest():
    assert shortest(parse_grammar("S -> 'a' S |"), 3) == [(), ("a",), ("a", "a")]
    assert shortest(parse_grammar("S -> 'a' | S"), 3) == [("a",)]
    assert shortest(parse_grammar("S -> 'a' S"), 2, free_stop=True) == [(), ("a",)]


def test_a_sentence_past_the_limit_is_refused():
    doubling = "".join(f"N{n} -> N{n + 1} N{n + 1}\n" for n in range(60)) + "N60 -> 'a'"
    for generate in (shortest, sample):
        with pytest.raises(GrambitsError, match="more than 100,000 tokens"):
            generate(parse_grammar(doubling), 1)


@pytest.mark.parametrize(
    ("grammar", "keys", "message"),
    [
        (
            "S -> A A\nA -> 'a' | 'b'",
            [0, 2],
            "line 2: key number 2 is out of range; A takes 0 to 1",
        ),
        ("S -> A A\nA -> 'a' | 'b'", [0], "end in the middle"),
        ("S -> 'a'", [0], "takes no keys"),
        ("S -> 'a' | U", [1], "U derives nothing"),
        ("S -> 'a' | L\nL -> L 'b'", [1], "L derives nothing"),
        ("S -> %any", [0], "--corpus or --lexicon"),
    ],
)
def test_bad_keys(grammar, keys, message):
    with pytest.raises(GrambitsError, match=message):
        replay(parse_grammar(grammar), keys)


@pytest.mark.parametrize("generate", [shortest, sample])
def test_a_rule_of_weight_zero_makes_no_sentence(generate):
    assert set(generate(parse_grammar("S -> 'a' [0] | 'b' [1]"), 5)) == {("b",)}
    with pytest.raises(GrambitsError, match="never finishes"):
        generate(parse_grammar("S -> 'a' [0] | S 'b' [1]"), 5)


def test_tiny_weights_are_sampled_in_proportion():
    grammar = parse_grammar("S -> N [1e300] | 'a' [1e-300] | 'b' [1e-300]\nN -> N [1]")
    assert sample(grammar, 1000).count(("a",)) == pytest.approx(500, abs=60)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda grammar: derive(grammar, ["a"], choices="adaptive"), "choices cannot be"),
        (lambda grammar: derive(grammar, ["a"], -1), "n cannot be -1"),
        (lambda grammar: shortest(grammar, -1), "n cannot be -1"),
        (lambda grammar: sample(grammar, -1), "n cannot be -1"),
        (lambda grammar: replay(grammar, "0 1"), "whole numbers"),
        (lambda grammar: replay(grammar, [0.0]), "whole numbers"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(GrambitsError, match=message):
        call(parse_grammar("S -> 'a' | 'b'"))
