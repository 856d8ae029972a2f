"""Precision, recall and counterexamples against a golden grammar."""

import random

import pytest

from grambits.comparing.compare import compare
from grambits.formats.loading import parse_grammar
from tests.oracle import random_grammar


def accuracy(grammar, golden, corpus, **options):
    grammars = (parse_grammar(grammar), corpus)
    return compare(*grammars, golden=parse_grammar(golden), **options).best.accuracy


def test_each_direction_has_its_share_and_its_shortest_counterexample():
    found = accuracy("S -> 'a' | 'b' | 'c' 'c' | 'd' 'd' 'd'", "S -> 'a' S | 'a'", ["a"])
    assert found.precision.low < 1 / 4 < found.precision.high < found.precision.low + 0.06
    assert found.recall.low < 1 / 2 < found.recall.high
    assert found.f1.low < 1 / 3 < found.f1.high
    assert (found.wrongly_accepted, found.wrongly_rejected) == (("b",), ("a", "a"))


def test_recall_is_on_the_test_corpus_if_there_is_one():
    found = accuracy("S -> 'a'", "S -> 'a' | 'b'", ["a"], test=["a", "a", "a", "b"])
    assert found.recall.value == 0.75


def test_classes_are_whole_even_if_the_corpus_shows_little_of_them():
    found = accuracy("start: /[a-z]/", "start: /[a-m]/", ["a"], test=["q"])
    assert found.precision.low < 1 / 2 < found.precision.high
    assert (found.recall.value, found.wrongly_accepted) == (1, ("n",))


def test_any_grammar_is_exact_against_itself():
    generator = random.Random(2)
    grammars = [random_grammar(generator, weighted=n % 2, classes=True) for n in range(14)]
    for grammar in grammars:
        found = compare(grammar, ["a b"], golden=grammar, samples=3).best.accuracy
        assert (found.precision.value, found.recall.value, found.wrongly_accepted) == (1, 1, None)


def test_the_seed_fixes_the_samples():
    first, again, other = (
        accuracy("S -> 'a' | 'b'", "S -> 'a'", ["a"], seed=seed).precision for seed in (1, 1, 2)
    )
    assert first == again != other


def test_a_grammar_that_cannot_be_sampled_is_still_ranked():
    result = compare(
        parse_grammar("S -> 'a' S"), ["a"], golden=parse_grammar("S -> 'a'"), free_stop=True
    )
    assert result.row(result.best)["precision"] is None
    assert "precision of grammar 1 is not measured" in result.warnings[0].cause


def test_a_judge_that_rejects_the_corpus_is_a_warning():
    grammar = parse_grammar("S -> 'a'")
    (warning,) = compare(grammar, ["a", "b"], golden=grammar).warnings
    assert (warning.place.line, warning.remedy) == (2, "check --golden or --oracle")


@pytest.mark.parametrize("language", ["while", "json", "xml"])
def test_a_real_golden_grammar_is_exact_against_itself(data, language):
    golden, train = (data / "inferred" / language / name for name in ("golden.lark", "train"))
    found = compare(golden, train, golden=golden, samples=100).best.accuracy
    assert found.precision.value == found.f1.value == 1


def test_the_golden_grammars_warnings_are_passed_on():
    golden = parse_grammar("N -> 'x'\nS -> N 'and' N")
    result = compare(parse_grammar("S -> 'x'"), ["x"], golden=golden)
    assert [notice.remedy for notice in result.warnings] == ["try --start S"]


def test_a_golden_grammar_that_cannot_be_sampled_still_judges():
    grammar, golden = parse_grammar("S -> 'a' | 'a' 'a'"), parse_grammar("S -> 'a' S")
    result = compare(grammar, ["a"], golden=golden, free_stop=True)
    assert (result.best.accuracy.precision.value, result.best.accuracy.recall) == (1, None)
    assert "recall on the golden grammar is not measured" in result.warnings[0].cause
