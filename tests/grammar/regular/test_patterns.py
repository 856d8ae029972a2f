"""Automata against Python's own matcher."""

import random
import re
from itertools import product

import pytest

from grambits.errors import GrambitsError
from grambits.grammar.regular.patterns import automaton_of

STRINGS = ["".join(letters) for n in range(6) for letters in product("abc", repeat=n)]


def random_regex(generator, depth):
    if not depth:
        return generator.choice(["a", "b", "c", "[ab]", "[^a]", ".", ""])
    left, right = random_regex(generator, depth - 1), random_regex(generator, depth - 1)
    look = generator.choice(["=", "!", "<=", "<!"]) + generator.choice(["a", "ab", "[bc]"])
    repeat = generator.choice(["*", "+", "?", "{2}", "{1,2}", "{2,}"])
    return generator.choice(
        [left + right, f"(?:{left}|{right})", f"(?:{left}){repeat}", f"{left}(?{look}){right}"]
    )


def test_random_patterns_match_as_python_does():
    generator = random.Random(1)
    for _ in range(250):
        regex = random_regex(generator, 3)
        automaton = automaton_of(regex)
        assert list(filter(automaton.__contains__, STRINGS)) == [
            string for string in STRINGS if re.fullmatch(regex, string)
        ], regex
        # Every state has a future of its own, if no longer string is needed to show it.
        if len(automaton.states) < 7:
            futures = {
                tuple(string for string in STRINGS if ends_well(automaton, state, string))
                for state in range(len(automaton.states))
            }
            assert len(futures) == len(automaton.states) or "." in regex or "^" in regex


def ends_well(automaton, state, string):
    for character in string:
        state = automaton.step(state, character)
    return state is not None and automaton.states[state].accepts


def test_equal_languages_are_equal_automata():
    assert automaton_of("(a|b)*") == automaton_of("(a*b*)*") == automaton_of("[ab]*")
    assert len(automaton_of("[ab]*a[ab]{4}").states) == 32


@pytest.mark.parametrize(
    "regex",
    [r"\w", r"\W", r"[\d\s]", r"(?a)\w", r"(?i)[k-s]", r"(?i)[^ß]", r"(?i)σ", r"(?ai)k", "(?s)."],
)
def test_unicode_classes_and_case(regex):
    characters = [*map(chr, range(0x2200)), "\U0001d7d8", "\U00010400"]
    expected = [character for character in characters if re.fullmatch(regex, character)]
    assert list(filter(automaton_of(regex).__contains__, characters)) == expected


@pytest.mark.parametrize(
    ("regex", "good", "bad"),
    [
        ("a.*?bb", ["abb", "abcbb"], ["abbb", "abbcbb"]),
        ("a+?", ["a"], ["aa"]),
        ("/.*?/[a-z]*", ["/a/", "/a/gi"], ["/a/g/"]),
        (r"#.*?(;|\Z)", ["#a", "#a;"], ["#a;b"]),
        ("<.*?>|#.*", ["<a>", "#a>b"], ["<a>b>"]),
        (r'".*?(?<!\\)(\\\\)*?"', ['""', r'"\""', r'"\\"'], [r'"\"', '"""']),
        (r"a\b.", ["a-"], ["ab"]),
        ("(?x) a  b # c", ["ab"], ["a b"]),
    ],
)
def test_lazy_patterns_end_at_their_first_match(regex, good, bad):
    assert list(filter(automaton_of(regex).__contains__, good + bad)) == good


def test_random_lazy_patterns_end_where_python_stops():
    generator = random.Random(2)
    parts = ["a", "[ab]", "(?:ab|.)", "(?:a|ab)", "(?:b+?c)"]
    repeats = ["", "*", "?", "*?", "+?", "??", "{1,2}?"]
    for _ in range(200):
        rest = (generator.choice(parts) + generator.choice(repeats) for _ in range(3))
        regex = generator.choice(parts) + "*?" + "".join(rest)
        assert list(filter(automaton_of(regex).__contains__, STRINGS)) == [
            string for string in STRINGS if (m := re.match(regex, string)) and m[0] == string
        ], regex


@pytest.mark.parametrize(
    ("regex", "message"),
    [
        (r"(a)\1", "backreference"),
        (r"(a)?(?(1)b|c)", "backreference"),
        (r"(?!if\b)\w+", "inside another"),
        ("a*+a", "possessive"),
        ("a(", "not valid"),
        ("a{99999999999}", "not valid"),
        ("[ab]*a[ab]{30}", "states"),
        ("((a{999}){999}){999}", "states"),
    ],
)
def test_refusals(regex, message):
    with pytest.raises(GrambitsError, match=message):
        automaton_of(regex)
