"""Lookarounds that look past a token, against Python's own matcher."""

import random
import re
from pathlib import Path

import lark
import pytest

import grambits
from grambits import Corpus, load_grammar, parse_grammar, score
from tests.oracle import all_strings

TEXTS = ["".join(letters) for letters in all_strings("ab-", 4)]
LOOKS = [r"\b", r"\B", "^", "$", r"\Z", "(?=a)", "(?!ab)", "(?<=b)", "(?<!-a)", r"(?!a\b)", ""]
PARTS = ["a", "[ab]+", "-?b", "(?:a|-b)", "."]


def covered(grammar, texts, **settings):
    return [each.covered for each in score(grammar, Corpus(texts), **settings).per_sentence]


def matches(regex, text, start, end):
    return re.compile(f"(?:{regex})(?=.{{{len(text) - end}}}\\Z)").match(text, start) is not None


def test_random_patterns_match_in_their_context():
    generator, checked = random.Random(3), 0
    for _ in range(60):
        first, second = (
            "".join(map(generator.choice, [LOOKS, PARTS, LOOKS, ["", *PARTS], ["", *LOOKS]]))
            for _ in range(2)
        )
        grammar = parse_grammar(f'start: "-"? A /{second}/?\nA: /{first}/')
        expected = [
            any(
                matches(first, text, start, end)
                and (end == len(text) or matches(second, text, end, len(text)))
                for start in range(1 + text.startswith("-"))
                for end in range(start, len(text) + 1)
            )
            for text in TEXTS
        ]
        if any(expected):
            assert covered(grammar, TEXTS, choices="uniform") == expected, (first, second)
            checked += grammar.scanner is not None
    assert checked >= 10


@pytest.mark.parametrize("engine", ["prolog", "compiled"])
def test_a_lookaround_costs_nothing(engine):
    rules = 'start: IF NAME\nIF: /if%s/\nNAME: /[a-z]+/\n%%ignore " "'
    checked, plain = parse_grammar(rules % r"\b"), parse_grammar(rules % "")
    assert covered(checked, ["if x", "ifx"], engine=engine) == [True, False]
    assert covered(parse_grammar(rules % r"\b", scanner=False), ["ifx"]) == [True]
    for ambiguity in ("best", "sum"):
        options = {"engine": engine, "choices": "adaptive", "ambiguity": ambiguity}
        totals = [score(own, ["if xxy "], **options).total_bits for own in (checked, plain)]
        assert totals[0] == pytest.approx(totals[1])


def test_a_lazy_repeat_goes_on_where_its_lookahead_fails():
    grammar = parse_grammar("start: A /./*\nA: /<.*?>(?!x)/")
    assert covered(grammar, ["<a>b", "<a>x", "<a>x>"]) == [True, False, True]
    assert grambits.derive(grammar, ["<a>b>"])[0].count == 1


def test_a_lookahead_never_backtracks():
    grammar = parse_grammar("start: /x(?=(a+)+b)/ /[ab]+/")
    assert covered(grammar, ["x" + "a" * 100, "x" + "a" * 100 + "b"]) == [False, True]


def test_undecided_lookaheads_count_against_the_limit(monkeypatch):
    monkeypatch.setattr("grambits.limits.PATTERN_STEPS", 20_000)
    with pytest.raises(grambits.GrambitsError, match="too long to find them"):
        parse_grammar("start: /a" + "(?=:)?" * 11 + "/")


def test_a_word_has_no_neighbours():
    grammar = parse_grammar(r"start: /\bif\b/ /^[a-z]+(?=:)|x$/", tokens="words")
    assert covered(grammar, ["if x", "if y"]) == [True, False]


def test_flags_at_the_start_of_a_part_hold_for_that_part():
    grammar = parse_grammar("start: A\nA: /(?s)a.*?b/ /./")
    assert covered(grammar, ["a\nbc", "ab\n"]) == [True, False]


def test_larks_own_grammars_load():
    folder = Path(lark.__file__).parent / "grammars"
    itself = load_grammar(folder / "lark.lark")
    assert covered(itself, ['a: B? "c"\n', "a: ?\n", "a: //\n | /x/"]) == [True, False, True]
    python = load_grammar(folder / "python.lark", start="file_input")
    assert covered(python, ["if x:\n  y = 'a' + 10\n", "x = 1 +\n"]) == [True, False]
    assert covered(python, ["f(1,\n  2)\n"]) == [True]
    assert not parse_grammar("start: STRING\n%import python.STRING").warnings
