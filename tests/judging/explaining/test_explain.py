"""Where the bits go."""

import random
from math import fsum, log2

import nltk
import pytest

from grambits.errors import GrambitsError
from grambits.formats.loading import parse_grammar
from grambits.judging.explaining.explain import explain
from grambits.report.trees import brackets
from grambits.scoring.score import score
from tests.oracle import all_strings, continues, random_grammar


def explained(text, corpus, **options):
    return explain(parse_grammar(text), corpus, **options)


def random_grammars(count, **options):
    generator = random.Random(3)
    return [random_grammar(generator, **options) for _ in range(count)]


def test_rules_and_nonterminals_have_their_lines_uses_and_bits():
    text = "S -> 'a' T\n  | 'b'\n\nT -> %any | 'x' 'x'"
    result = explained(text, ["a c", "a c", "a d", "b"], choices="uniform")
    assert {rule.text: (rule.place.line, rule.uses, rule.choice_bits) for rule in result.rules} == {
        'S -> "a" T': (1, 3, 3),
        'S -> "b"': (2, 1, 1),
        "T -> %any": (4, 3, 3 * (1 + 2)),
        'T -> "x" "x"': (4, 0, 0),
    }
    assert {n.text: (n.uses, n.choice_bits) for n in result.nonterminals} == {
        "S": (4, 4),
        "T": (3, 9),
    }
    assert [rule.text for rule in result.unused] == ['T -> "x" "x"']
    smaller = score(
        parse_grammar("S -> 'a' T | 'b'\nT -> %any"), ["a c", "a c", "a d", "b"], choices="uniform"
    )
    assert result.saving_bits == pytest.approx(result.score.total_bits - smaller.total_bits)
    assert [(s.place.line, s.bits) for s in result.sentences] == [(1, 4), (3, 4), (4, 1)]


def test_the_rules_of_a_repeat_have_the_line_where_it_was_written():
    result = explained('start: item\n\nitem: "a"* "b"', ["aab"])
    assert sorted(rule.place.line for rule in result.rules) == [1, 3, 3, 3]


@pytest.mark.parametrize(
    "options",
    [{"choices": "uniform"}, {"choices": "weights"}, {"choices": "adaptive"}, {"free_stop": True}],
    ids=str,
)
def test_the_parts_add_up_to_the_score(options):
    corpus = [*all_strings("ab", 3), ("a",), ("c",)]
    for grammar in random_grammars(15, weighted=True, classes=True):
        result = explain(grammar, corpus, **options)
        for rows in (result.rules, result.nonterminals):
            choices, size = fsum(r.choice_bits for r in rows), fsum(r.grammar_bits for r in rows)
            assert choices == pytest.approx(result.score.disambiguation_bits)
            assert size == pytest.approx(result.score.grammar_bits)


def test_ambiguity_wastes_best_minus_sum():
    result = explained("S -> S S | 'a'", ["a a a a a a", "a a", "a a a", "a a a"])
    assert (result.waste.bits, result.waste.sentences) == (pytest.approx(log2(42) + 2), 3)
    assert result.waste.shortest.place.line == 3
    assert sorted(map(brackets, result.waste.trees)) == [
        "(S (S (S a) (S a)) (S a))",
        "(S (S a) (S (S a) (S a)))",
    ]
    assert explained("S -> 'a' S | 'a'", ["a a a"]).waste == (0, 0, None, ())


def test_sentences_that_are_cheaper_to_spell():
    result = explained("S -> 'a' [1] | 'a' 'a' [1023]", ["a", "a a"])
    assert [(s.tokens, s.bits, s.spelled_bits) for s in result.badly_predicted] == [(("a",), 10, 2)]


def test_what_was_expected_includes_what_the_corpus_lacks():
    text = "S -> 'a' 'unseen' | 'a' N | 'a' | 'b' %/x+/\nN -> 'n' | 'o' | 'p' | 'q' | 'r' | 's'"
    result = explained(text, ["a b", "b", "c", "a n n"])
    assert [(failure.fails_at, failure.expected) for failure in result.failures] == [
        (1, ['"unseen"', "N", "the end"]),
        (1, ["%/x+/"]),
        (0, ['"a"', '"b"']),
        (2, ["the end"]),
    ]


@pytest.mark.parametrize("engine", ["prolog", "compiled"])
def test_what_was_expected_is_what_some_sentence_goes_on_with(engine):
    checked = 0
    for grammar in random_grammars(30, words="abc"):
        for failure in explain(grammar, all_strings("ab", 3), engine=engine).failures:
            prefix = failure.tokens[: failure.fails_at]
            wanted = {f'"{word}"' for word in "abc" if continues(grammar, (*prefix, word), "abc")}
            wanted |= {"the end"} if score(grammar, [prefix]).covered else set()
            assert set(failure.expected) == wanted
            checked += 1
    assert checked > 100


def test_against_says_where_each_grammar_allows_more():
    corpus = ["a b", "a a b b", "a b", "a a a b b b"]
    nested = parse_grammar("S -> 'a' S 'b' | 'a' 'b'")
    found = explained("S -> A B\nA -> 'a' | 'a' A\nB -> 'b' | 'b' B", corpus, against=nested)
    saved_bits, other_saved_bits, differences = found.against.ruled_out
    assert {(d.looser, d.example, d.positions, d.sentence, d.position) for d in differences} == {
        ("this", "b", 4, 0, 2),
        ("this", None, 3, 1, 3),
    }
    # One language lies inside the other, so nothing else makes up the difference.
    assert fsum(d.bits for d in differences) == pytest.approx(other_saved_bits - saved_bits)


def test_only_sentences_that_both_cover_show_what_one_allows():
    other = parse_grammar("S -> 'a' 'x' | 'a' 'y' | 'b'")
    found = explained("S -> 'a' 'x' | 'c'", ["b", "c", "a y", "a x"], against=other)
    rows = {(d.looser, d.example, d.sentence, d.position) for d in found.against.ruled_out[2]}
    assert rows == {("this", "c", 3, 0), ("other", "b", 3, 0), ("other", "y", 3, 1)}
    disjoint = explained("S -> 'c'", ["b", "c"], against=other).against.ruled_out
    assert disjoint.differences == []
    assert explained("S -> 'c'", ["c"], against=other, free_stop=True).against.ruled_out is None


def test_the_example_is_allowed_by_only_the_looser_grammar():
    grammars, checked = random_grammars(20), 0
    for this, other in zip(grammars[::2], grammars[1::2], strict=True):
        corpus = all_strings("ab", 4)
        for found in explain(this, corpus, against=other).against.ruled_out.differences:
            prefix = corpus[found.sentence][: found.position]
            if found.example is None:
                allows = [bool(score(own, [prefix]).covered) for own in (this, other)]
            else:
                allows = [continues(own, (*prefix, found.example), "ab") for own in (this, other)]
            assert allows == [found.looser == "this", found.looser == "other"]
            checked += 1
    assert checked > 10


def test_against_pairs_rules_across_names_for_literals():
    other = parse_grammar('start: "a" SPACE "b" | "c"\nSPACE: " "')
    options = {"against": other, "choices": "uniform", "alphabet": "corpus"}
    against = explained('start: "a b" | "d" | "e"', ["a b", "c", "d"], **options).against
    sides = {d.what: (d.bits is not None, d.other_bits is not None) for d in against.rules}
    assert sides['start -> "a b"'] == (True, True)
    assert (sides['start -> "d"'], sides['start -> "c"']) == ((True, False), (False, True))
    spelled = 2 * log2(6)
    assert [(index, found.extra_bits) for index, found in against.sentences] == [
        (1, pytest.approx(spelled - 1)),
        (2, pytest.approx(log2(3) - spelled)),
        (0, pytest.approx(log2(3) - 1)),
    ]


def test_against_needs_the_same_unit():
    with pytest.raises(GrambitsError, match="--tokens"):
        explain(nltk.CFG.fromstring("S -> 'a'"), ["a"], against=parse_grammar('start: "a"'))
