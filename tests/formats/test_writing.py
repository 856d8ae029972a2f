"""An export, read back, is the same grammar."""

import random

import lark
import nltk
import pytest

from grambits.errors import GrambitsError
from grambits.formats.loading import parse_grammar
from grambits.formats.writers.fuzzing_book import to_json
from grambits.formats.writers.lark import to_lark
from grambits.formats.writers.native import to_cfg
from grambits.formats.writers.top_down import to_antlr, to_gbnf
from grambits.prolog.export import to_prolog
from grambits.scoring.score import score
from tests.formats.samples import SAMPLES

CASES = {
    **SAMPLES,
    "awkward names": (
        r"""%start <a b>
        <a b> -> start <A B> <ε> <\>> <1> | missing
        start -> "<x>" | %any
        <A B> -> "\\\"'" | %/a\/+/
        <ε> -> %[ -#]
        <\>> ->
        <1> -> <\>>""",
        ["<x> \\\"' !", "z a// #"],
        ["z a !", "z a/"],
    ),
    "awkward characters": (
        "%tokens chars\n%as_written\n"
        r'''S -> "<S>\n\u0000" %[\]\\"^/-] %[^\x00-z] | %[] | "a" | "b" | "c" | "d" | "e"''',
        ['<S>\n\0"é', "<S>\n\0\\{", "e"],
        ["<S>\n\0aé", ""],
    ),
}
every_case = pytest.mark.parametrize("case", CASES)


@every_case
@pytest.mark.parametrize("writer", [to_cfg, to_lark, to_json, to_prolog, to_antlr, to_gbnf])
def test_the_language_is_kept(case, writer, accepts):
    text, good, bad = CASES[case]
    grammar = parse_grammar(writer(parse_grammar(text)))
    if writer is to_json:  # A large class keeps only its ASCII members.
        good = list(filter(str.isascii, good))
    assert [sentence for sentence in good + bad if accepts(grammar, sentence)] == good


@every_case
@pytest.mark.parametrize("writer", [to_cfg, to_prolog])
def test_the_score_is_kept(case, writer):
    text, good, bad = CASES[case]
    grammar = parse_grammar(text)
    expected = score(grammar, good + bad).total_bits
    assert score(parse_grammar(writer(grammar)), good + bad).total_bits == pytest.approx(expected)


@every_case
def test_lark_runs_the_export(case):
    text, good, bad = CASES[case]
    parser = lark.Lark(to_lark(parse_grammar(text)), lexer="dynamic_complete")
    for sentence in good:
        parser.parse(sentence)
    for sentence in bad:
        with pytest.raises(lark.UnexpectedInput):
            parser.parse(sentence)


@pytest.mark.parametrize("writer", [to_cfg, to_lark, to_json, to_antlr, to_gbnf])
def test_any_text_survives(writer, accepts):
    generator = random.Random(2)
    for _ in range(50):
        runs = ["".join(generator.choices("\\\"'#<>|a)+] \n\r\x85", k=4)) for _ in range(3)]
        literals = ('"' + "".join(f"\\u{ord(c):04x}" for c in run) + '" E' for run in runs)
        grammar = parse_grammar(f"S -> {' '.join(literals)}\nE ->", tokens="chars")
        assert accepts(parse_grammar(writer(grammar)), "".join(runs))


@pytest.mark.parametrize("text", ['{"": [["x"]]}', "S -> %[A] %/B/ %[ ]"])
def test_an_empty_name_and_sets_of_one_read_back(text):
    grammar = parse_grammar(text, tokens="text")
    assert to_cfg(parse_grammar(to_cfg(grammar))) == to_cfg(grammar)


def test_unknown_words_go_only_where_they_can_be_said():
    grammar = parse_grammar('S -> "a" [2] | %unknown("lower") [1e-05]')
    assert parse_grammar(to_cfg(grammar)).classes == grammar.classes
    with pytest.raises(GrambitsError, match="--to cfg"):
        to_lark(grammar)


@pytest.mark.parametrize("writer", [to_lark, to_json, to_antlr, to_gbnf])
def test_a_rule_of_weight_zero_does_not_come_back(writer, accepts):
    grammar = parse_grammar(writer(parse_grammar("S -> 'a' [1] | 'b' [0]")))
    assert (accepts(grammar, "a"), accepts(grammar, "b")) == (True, False)


def test_nltk_loads_counts_small_probabilities_and_backslashes():
    text = r"""S -> '1\/2' A [3] | '\times' '\' '"' [1]
        A -> "'s" [0.00001] | 'می‌رود' [0.99999]"""
    theirs = nltk.PCFG.fromstring(to_cfg(parse_grammar(text))).productions()
    assert [rule.prob() for rule in theirs] == [0.75, 0.25, 0.00001, 0.99999]
    words = [symbol for rule in theirs for symbol in rule.rhs() if isinstance(symbol, str)]
    assert words == ["1\\/2", "\\times", "\\", '"', "'s", "می\u200cرود"]


def test_nltk_reads_the_same_words_or_refuses_the_file():
    generator, loaded = random.Random(4), 0
    for _ in range(300):
        words = ["".join(generator.choices("\\\"'#nu|", k=generator.randint(1, 2))) for _ in "abc"]
        written = ("".join(f"\\u{ord(c):04x}" for c in word) for word in words)
        text = to_cfg(parse_grammar("%tokens words\nS -> '" + "' '".join(written) + "'"))
        assert parse_grammar(text).rules[0].body == tuple(words)
        if "%tokens" not in text:
            assert nltk.CFG.fromstring(text).productions()[0].rhs() == tuple(words)
            loaded += 1
    assert loaded > 100


def test_lark_keeps_words_apart_and_they_read_back_as_words():
    grammar = parse_grammar(r"""S -> 'a' 'b' | '1/2' '"' '\x.' "(it's)" """)
    parser = lark.Lark(to_lark(grammar))
    parser.parse("a b")
    parser.parse(r"""1/2 " \x. (it's)""")
    with pytest.raises(lark.UnexpectedInput):
        parser.parse("ab")
    assert parse_grammar(to_lark(grammar)).words == grammar.words
