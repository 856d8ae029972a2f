"""Precision, recall and counterexamples against a golden grammar."""

import random
from collections import Counter

import pytest

from grambits.corpus.lexicon import Lexicon
from grambits.formats.loading import parse_grammar
from grambits.judging.comparing.accuracy import Sampling
from grambits.judging.comparing.compare import compare
from tests.oracle import random_grammar


def accuracy(grammar, golden, corpus, **options):
    grammars = (parse_grammar(grammar), corpus)
    return compare(*grammars, golden=parse_grammar(golden), **options).best.accuracy


def test_each_direction_has_its_share_and_its_shortest_counterexample():
    found = accuracy("S -> 'a' | 'b' | 'c' 'c' | 'd' 'd' 'd'", "S -> 'a' | 'a' 'a'", ["a"])
    assert (found.precision.value, found.precision_samples) == (1 / 4, 4)
    assert (found.recall.value, found.recall_samples) == (1 / 2, 2)
    assert found.f1.low < found.f1.value == 1 / 3 < found.f1.high
    assert (found.wrongly_accepted, found.wrongly_rejected) == (("b",), ("a", "a"))


def test_recall_is_on_the_test_corpus_if_there_is_one():
    found = accuracy("S -> 'a'", "S -> 'a' | 'b'", ["a"], test=["a", "a", "a", "b"])
    assert (found.recall.value, found.recall_samples) == (1 / 2, 2)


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
        accuracy("start: /[a-z]+/", "start: /[a-m]+/", ["a"], seed=seed) for seed in (1, 1, 2)
    )
    assert first == again != other


def test_a_grammar_that_cannot_be_sampled_is_still_ranked():
    result = compare(
        parse_grammar("S -> 'a' S"), ["a"], golden=parse_grammar("S -> 'a'"), free_stop=True
    )
    assert result.row(result.best)["precision"] is None
    assert "precision of grammar 1 is not measured" in result.warnings[0].cause


def test_a_golden_grammar_of_any_string_is_not_doubted():
    golden = parse_grammar("S -> %any S |")
    assert not compare(parse_grammar("S -> 'a'"), ["a"], golden=golden, samples=10).warnings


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


def test_a_repeated_sample_counts_once():
    found = accuracy("start: /./s*", 'start: ("let " /[a-z]/ ";")*', ["let a;"], samples=200)
    assert (found.precision.value, found.precision_samples) == (1 / 200, 200)


def test_negatives_are_counted_once_each_and_give_a_counterexample():
    grammar = parse_grammar("S -> 'a' S | 'b' |")
    result = compare(grammar, ["a b"], negatives=["a a", "a", "a", "b a"])
    row = result.row(result.best)
    assert (row["negatives"], row["negatives_derived"], row["wrongly_accepted"]) == (3, 2, "a")
    assert "negatives are also" in compare(grammar, ["b"], negatives=["b"]).warnings[0].cause


def test_without_a_corpus_one_is_drawn_from_the_golden_grammar():
    golden, loose = parse_grammar("S -> 'a' S 'b' | 'c'"), parse_grammar("S -> 'a' S | S 'b' | 'c'")
    result = compare({"loose": loose, "golden": golden}, golden=golden, samples=300)
    assert (result.best.name, result.best.score.covered) == ("golden", 300)
    assert "300 sentences drawn from the golden grammar" in str(result)


def test_an_empty_language_is_ranked_with_no_recall():
    found = accuracy("S -> 'a' S", "S -> 'a'", ["a"])
    assert (found.recall.value, found.precision, found.f1.value) == (0, None, 0)


def drawn(text, max_depth):
    sentences = Sampling(3000, max_depth=max_depth).corpus(parse_grammar(text), Lexicon([]))
    return {"".join(sentence): count / 3000 for sentence, count in Counter(sentences).items()}


def test_from_the_greatest_depth_on_a_rule_without_nonterminals_is_chosen():
    shares = drawn('start: list\nlist: "a" list | "b" | "cc"', 2)
    assert shares == pytest.approx({"b": 1 / 3, "cc": 1 / 3, "ab": 1 / 6, "acc": 1 / 6}, abs=0.03)


def test_a_nonterminal_without_such_a_rule_goes_on_past_the_depth():
    shares = drawn('start: "a" start | end\nend: "b" | "c" end', 0)
    assert [shares["b"], shares["ab"], shares["aab"]] == pytest.approx([0.5, 0.25, 0.125], abs=0.03)
    assert "cb" not in shares


def test_under_a_depth_each_written_character_is_an_alternative():
    text = 'start: "1" | "2" | "3" | "4" | "5" | "xy"'
    assert drawn(text, 5)["xy"] == pytest.approx(1 / 6, abs=0.03)
    assert drawn(text, None)["xy"] == pytest.approx(1 / 2, abs=0.03)


def test_under_a_depth_a_pattern_is_a_terminal_and_ignored_text_is_not_drawn():
    shares = drawn('start: "(" start ")" | /x+/\n%import common.WS\n%ignore WS', 1)
    assert [shares["x"], shares["(x)"], shares["(xx)"]] == pytest.approx(
        [1 / 4, 1 / 4, 1 / 8], abs=0.03
    )
    assert {text.replace("x", "") for text in shares} == {"", "()"}
    antlr = "grammar g; s: 'if' ID; ID: [a-b]; WS: ' ' -> skip; LONG: 'ifa';"
    assert drawn(antlr, 0).keys() == {"if a", "ifb"}


def test_a_draw_that_does_not_end_is_dropped():
    # Half of the draws never end, and of the others 2/3 end at once.
    grammar = parse_grammar("S -> S S [2] | A [1]\nA -> 'a' [1]")
    sentences = Sampling(300, max_depth=0).corpus(grammar, Lexicon([]))
    assert sentences.count(("a",)) == pytest.approx(200, abs=25)
    endless = parse_grammar("S -> " + "A " * 1001 + "\nA -> 'a' | 'b'")
    result = compare(endless, ["a"], golden=grammar, max_depth=3, samples=1)
    assert any("no draw ends within 1,000 choices" in notice.cause for notice in result.warnings)


SPACED = ["begin\n  a = bc;\n  d = e;\nend", "begin\n  f = g;\nend"]
EXPLICIT = 'start: "begin\\n" ("  " N " = " N ";\\n")+ "end"\nN: /[a-z]+/'


@pytest.mark.parametrize(
    "golden",
    [
        'start: "begin" (N "=" N ";")+ "end"\nN: /[a-z]+/\n%ignore /[ \\n]/',
        "grammar g; s: 'begin' (N '=' N ';')+ 'end' EOF; N: [a-z]+; WS: [ \\n]+ -> skip;",
        'root ::= "begin" ws ([a-z]+ ws "=" ws [a-z]+ ws ";" ws)+ "end"\nws ::= [ \\n]*',
    ],
    ids=["lark", "antlr", "gbnf"],
)
def test_golden_samples_are_spaced_as_the_corpus_is(golden):
    found = accuracy(EXPLICIT, golden, SPACED, samples=100)
    assert (found.recall.value, found.wrongly_rejected) == (1, None)
    assert found.recall_samples > 50
    one_line = accuracy(EXPLICIT.replace(")+", ")"), golden, SPACED, samples=100)
    assert 0.2 < one_line.recall.value < 0.8


def test_without_a_corpus_random_spacing_is_a_warning():
    golden = parse_grammar('start: "a" "b"\n%ignore " "')
    (warning,) = compare(parse_grammar('start: "a b"'), golden=golden, samples=20).warnings
    assert "random white space" in warning.cause


HONEST = "S -> 'a' S 'b' [1] | 'c' S 'd' [1] | 'x' [1]"
ANY_STRING = "Any -> %any Any [1] | [1]"
CHAIN = "".join(f"H{n} -> S [1] | H{n + 1} [1]\n" for n in range(30))


@pytest.mark.parametrize(
    ("rules", "hides"),
    [
        (HONEST, False),
        (f"T -> S [1] | Any [1e-9]\n{HONEST}\n{ANY_STRING}", True),
        (f"{CHAIN}H30 -> Any [1]\n{HONEST}\n{ANY_STRING}", True),
    ],
    ids=["honest", "weight", "chain"],
)
def test_any_string_cannot_hide_from_the_verdict(rules, hides):
    golden = parse_grammar("S -> 'a' S 'b' | 'c' S 'd' | 'e' S 'f' | 'x'")
    result = compare({"g": parse_grammar(rules)}, golden=golden, samples=100)
    assert result.best.accuracy.precision.value == 1
    assert result.row(result.best)["hides_loose_rules"] == hides
    assert result.verdict[0].startswith("The precision and F1 of g are too high") == hides
    assert (result.best.accuracy.wrongly_accepted is not None) == hides
