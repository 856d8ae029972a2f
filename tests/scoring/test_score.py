"""Scores worked by hand, on both engines, and the laws that they obey."""

import math
from dataclasses import replace
from random import Random

import pytest

from grambits import Corpus, GrambitsError, load_corpus, parse_grammar, score
from grambits.report.papers.smith import reproduce
from tests.oracle import all_strings, random_grammar, random_sentences

engines = pytest.mark.parametrize("engine", ["prolog", "compiled"])


def near(bits):
    return pytest.approx(bits, abs=5e-4)


def test_the_papers_example():
    result = reproduce()
    parts = [
        (row.score.grammar_bits, row.score.disambiguation_bits, row.score.total_bits)
        for row in result.rows
    ]
    assert parts == [
        near((96.547, 2, 98.547)),
        near((53.087, 31.020, 84.107)),
        near((168.851, 6, 174.851)),
    ]
    assert [row.keys for row in result.rows] == [
        [0, 1],
        [0, 2, 5, 0, 4, 1, 0, 4, 3, 0, 2, 1],
        [0, 1, 1, 1, 0, 0],
    ]
    assert " ".join(result.from_printed_keys) == "the cat hugged the dog . dog kissed the cat ."
    assert (result.with_stop.grammar_bits, result.with_stop.total_bits) == near((66.929, 111.948))


@engines
@pytest.mark.parametrize(
    ("grammar", "sentence", "best", "summed"),
    [
        ("S -> 'go' O\nO -> 'now' | ''", "go", 1, 1),
        (r"S -> 'o\'clock'", "o'clock", 0, 0),
        ("S -> 'a' [3] | 'b' [1]", "b", 2, 2),
        ("S -> 'a' [1e300] | 'b' [1e300] | 'c' [1e-300]", "b", 1, 1),
        ("S -> A [0.25] | 'b' 'b' 'b' [0.75]\nA -> 'a' [1]", "a", 2, 2),
        ("S -> A [0.25] | 'b' 'b' 'b' [0.75]\nA -> 'a' [1]", "b b b", 0.415, 0.415),
        ("S -> 'a' S [0.5] | [0.5]", "a a", 3, 3),
        ("S -> 'a' S |", "", 1, 1),
        ("S -> S S | 'a'", "a " * 6, 11, 5.608),
        ("S -> S S | 'a'", "a " * 30, 59, 9.168),
        ("S -> S E | 'a'\nE ->", "a", 1, 0),
        ("S -> S S | 'a' |", "a", 1.585, 1.161),
        ("S -> E 'a'\nE -> E E |", "a", 1, 0),  # Critical: plain iteration would never get there.
        ("S -> C 'a'\nC -> C C | D\nD -> D D | E\nE -> E E |", "a", 3, 0),
        ("S -> S [1e30] | 'a' [1] | 'b' [1]", "a", 99.658, 1),
    ],
)
def test_disambiguation_bits(grammar, sentence, best, summed, engine):
    results = [
        score(parse_grammar(grammar), [sentence], ambiguity=ambiguity, engine=engine)
        for ambiguity in ("best", "sum")
    ]
    assert [result.covered for result in results] == [1, 1]
    assert [result.disambiguation_bits for result in results] == near([best, summed])
    assert {result.engine for result in results} == {engine}


@engines
def test_escapes_say_where_each_sentence_fails(engine):
    result = score(parse_grammar("S -> 'a' 'b'"), ["a b", "b a", "a c"], engine=engine)
    assert (result.covered, result.escape_bits) == (1, near(15.170))
    assert [sentence.fails_at for sentence in result.per_sentence] == [None, 0, 1]
    short = score(parse_grammar("S -> 'a' 'b'"), ["a", "a b b", ""], engine=engine)
    assert [sentence.fails_at for sentence in short.per_sentence] == [1, 2, 0]


@engines
def test_a_rule_of_weight_zero_derives_nothing(engine):
    assert score(parse_grammar("S -> 'a' [1] | 'b' [0]"), ["a", "b"], engine=engine).covered == 1


def test_weights_are_paid_for():
    grammar = parse_grammar("S -> 'a' [3] | 'b' [1] | 'c' [1]")
    assert score(grammar, ["a", "b", "b"]).weight_bits == 2
    assert score(grammar, ["a", "b", "b"], choices="uniform").weight_bits == 0


@pytest.mark.parametrize(
    ("grammar", "settings", "message"),
    [
        ("S -> 'w' S", {}, "line 1: the start symbol S never finishes; add a rule .* --free-stop"),
        ("S -> 'w'", {"choices": "weights"}, "no weights"),
        ("S -> 'w'", {"alphabet": "greek"}, "alphabet cannot be"),
        ("S -> 'w'", {"free_stop": True, "ambiguity": "sum"}, "diverge"),
        ("S -> 'w'", {"engine": "steam"}, "engine cannot be"),
    ],
)
def test_refusals(grammar, settings, message):
    with pytest.raises(GrambitsError, match=message):
        score(parse_grammar(grammar), ["w"], **settings)


@pytest.mark.parametrize("seed", range(60))
def test_names_and_rule_order_change_nothing(seed):
    random = Random(seed)
    grammar = random_grammar(random, weighted=seed % 2 == 0, classes=True)
    number = random.sample(range(len(grammar.names)), len(grammar.names))
    rules = [
        rule._replace(
            head=number[rule.head],
            body=tuple(number[s] if isinstance(s, int) else s for s in rule.body),
        )
        for rule in random.sample(grammar.rules, len(grammar.rules))
    ]
    names = tuple("VWXYZ"[: len(number)])
    other = replace(grammar, names=names, rules=tuple(rules), start=number[0])
    corpus, free_stop = Corpus(random_sentences(random, grammar, 16)), seed % 5 == 0
    # Under adaptive choices the order of the rules can break a tie another way.
    options = {"choices": "weights" if grammar.weighted else "uniform", "free_stop": free_stop}
    first, second = (score(each, corpus, **options) for each in (grammar, other))
    assert (first, first.per_sentence) == (second, second.per_sentence)
    assert first.covered >= 12


@pytest.mark.parametrize("seed", range(60))
def test_probabilities_total_at_most_one(seed):
    grammar = random_grammar(Random(seed), weighted=True, classes=True)
    result = score(grammar, all_strings("ab", 5), ambiguity="sum")
    assert 0 < math.fsum(2**-bits for bits, covered, _ in result.per_sentence if covered) < 1 + 1e-6


def test_the_signature_follows_what_changes_the_number(write):
    grammar = parse_grammar("S -> 'a' | 'b'")
    plain = score(grammar, ["a", "b"]).signature
    assert plain.startswith("v3|words|auto|best|")
    same = [
        score(parse_grammar("S -> %any"), ["a", "b"], engine="compiled"),
        score(grammar, write("c.jsonl", '["a"]\n"b"\n')),
    ]
    different = [
        score(grammar, ["a", "a"]),
        score(grammar, ["a", "b"], ambiguity="sum"),
        score(grammar, ["a", "b"], free_stop=True),
        score(grammar, Corpus(["a", "b"], lexicon=["a", "b", "c"])),
        score(grammar, Corpus(["a", "b"], tokens="text")),
    ]
    assert {result.signature for result in same} == {plain}
    assert len({plain, *(result.signature for result in different)}) == 1 + len(different)


def expected_bits(path, column):
    rows = [line.split("\t") for line in path.read_text().splitlines()[1:]]
    return [float(row[column] or "inf") for row in rows]


@pytest.mark.parametrize(("ambiguity", "column"), [("best", 1), ("sum", 2)])
@pytest.mark.parametrize(
    ("grammar", "corpus", "expected", "engine"),
    [
        ("atis/atis.cfg", "atis/sentences.txt", "atis/expected.tsv", "prolog"),
        ("atis/atis.cfg", "atis/sentences.txt", "atis/expected.tsv", "compiled"),
        ("treebank/plain.pcfg", "treebank/sentences-200.txt", "treebank/expected-200.tsv", "auto"),
    ],
)
def test_real_grammars(data, grammar, corpus, expected, engine, ambiguity, column):
    choices = "weights" if grammar.endswith(".pcfg") else "uniform"
    sentences = load_corpus(data / corpus)
    result = score(data / grammar, sentences, choices=choices, ambiguity=ambiguity, engine=engine)
    bits = [bits if covered else math.inf for bits, covered, _ in result.per_sentence]
    assert bits == pytest.approx(expected_bits(data / expected, column), abs=1e-5)


def test_atis_total(data):
    result = score(data / "atis/atis.cfg", data / "atis/sentences.txt", choices="uniform")
    assert (result.total_bits, result.covered) == (near(243473.174), 70)
