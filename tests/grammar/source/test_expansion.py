"""EBNF, folding and ignored text, with the rules worked out by hand."""

import pytest

from grambits.errors import GrambitsError
from grambits.formats.loading import parse_grammar
from grambits.formats.writers.native import to_cfg
from grambits.scoring.derivations.derive import derive
from grambits.scoring.score import score


def rules(text, **options):
    """The plain rules, with the helpers named 1, 2, 3... as they come."""
    grammar = parse_grammar(text, **options)
    lines = [line.split(" ") for line in to_cfg(grammar).splitlines() if line[0] != "%"]
    helpers, names = {grammar.names[helper] for helper in grammar.helpers}, {}
    for word in (word for line in lines for word in line if word in helpers):
        names.setdefault(word, str(len(names) + 1))
    return "; ".join(sorted(" ".join(names.get(word, word) for word in line) for line in lines))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('s: ("a" "b") "c"', 's -> "abc"'),
        ('s: ("a" | "b")', '1 -> "a"; 1 -> "b"; s -> 1'),
        ('s: "a"?', '1 ->; 1 -> "a"; s -> 1'),
        ('s: ("a" "b")+', '1 ->; 1 -> "ab" 1; s -> "ab" 1'),
        ('s: "a"~1..3', '1 ->; 1 -> "a" 2; 2 ->; 2 -> "a"; s -> "a" 1'),
        ('s: "a"~0 "b"~2', 's -> "bb"'),
        ('s: "a"* "a"+', '1 ->; 1 -> "a" 1; s -> 1 "a" 1'),
        ('s: ("a" | "b") ("b" | "a")', '1 -> "a"; 1 -> "b"; s -> 1 1'),
        ('s: "a" | "b" | "c" | "d"', 's -> "a"; s -> "b"; s -> "c"; s -> "d"'),
        ('s: "a" | "xy" | "b".."e"', 's -> "xy"; s -> %[a-e]'),
        ('s: "x" ("a" | ("b" | "c".."f"))', 's -> "x" %[a-f]'),
        ('s: "a".."a" /[b]/ /[cd]/', 's -> "ab" %[cd]'),
        ('s: "a1"i', 's -> %[Aa] "1"'),
        ("s: W W\nW: /x+/", '1 ->; 1 -> "x" 1; W -> "x" 1; s -> W W'),
        ("s: W\nW: /x*y/", 'W -> "x" W; W -> "y"; s -> W'),
        ("s: /ab|cb/ /[ac]b/", '1 -> %[ac] 2; 2 -> "b"; s -> 1 1'),
        ('s: "a"\nunused: "b"\n%import common.INT', 's -> "a"; unused -> "b"'),
        ("s: D\n%import common.DIGIT -> D", "D -> %[0-9]; s -> D"),
        (
            's: T\nT: "<" _IN ">"\n_IN: /a*?/',
            '1 -> ">"; 1 -> "a" 1; T -> "<" 1; s -> T',
        ),
        (
            's: "a" | "b" | "c" | "d" | "e"\n%ignore "_"',
            '1 -> %[a-e] 2; 2 ->; 2 -> "_" 2; 3 -> 2 s; s -> 1',
        ),
    ],
)
def test_plain_rules(text, expected):
    assert sorted(rules(text).split("; ")) == sorted(expected.split("; "))


def test_folding_is_only_for_characters_without_weights():
    five = "S -> 'a' | 'b' | 'c' | 'd' | 'e'"
    assert len(parse_grammar(five, tokens="chars").rules) == 1
    assert len(parse_grammar(five, tokens="chars", as_written=True).rules) == 5
    assert len(parse_grammar(five).rules) == 5
    assert len(parse_grammar(five.replace("' ", "' [1] ") + " [2]", tokens="chars").rules) == 5


def test_ten_optional_items_make_eleven_nonterminals():
    grammar = parse_grammar("start: " + " ".join(f'"{digit}"?' for digit in range(10)))
    assert (len(grammar.names), len(grammar.rules)) == (11, 21)


@pytest.mark.parametrize(
    ("text", "sentence", "size", "grammar_bits", "bits", "count"),
    [
        ("start: W W\nW: /x+/", "xxx", 4, 95.605, 3, 2),
        ('start: "ok" | "ok "\n%ignore " "', "ok ", 7, 167.092, 3, 2),
    ],
)
def test_worked_scores(text, sentence, size, grammar_bits, bits, count):
    grammar = parse_grammar(text)
    result = score(grammar, [sentence], choices="uniform", alphabet="corpus")
    assert len(grammar.rules) == size
    assert result.grammar_bits == pytest.approx(grammar_bits, abs=1e-3)
    assert result.disambiguation_bits == pytest.approx(bits)
    assert derive(grammar, [sentence])[0].count == count


def test_at_word_level_a_token_is_one_word_and_nothing_is_ignored():
    text = 'start: NOUN INT /a+/ "Be"i\nNOUN: "cat" | "big dog"\n%import common.INT\n%ignore "x"'
    grammar = parse_grammar(text, tokens="words")
    corpus = ["cat 12 aa bE", "big dog 7 a be", "cat 1 2 a be", "x cat 7 a be", "cat 7 ab be"]
    assert [found.count for found in derive(grammar, corpus)] == [1, 1, 0, 0, 0]


def test_brackets_nest_to_any_depth():
    depth = 10_000
    grammar = parse_grammar("S -> " + "('a' " * depth + ")?" * depth)
    assert len(grammar.rules) == 2 * depth + 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S -> 'a'{100001}", "repeat count"),
        ("S -> 'a'{" + "9" * 5000 + "}", "repeat count"),
        ("S -> 'a'{3,2}", "from 3 down to 2"),
        ("S -> ('a'{10000}){10000}", "expands to more than"),
    ],
    ids=range(4),
)
def test_repeats_have_limits(text, message):
    with pytest.raises(GrambitsError, match=f"line 2: .*{message}"):
        parse_grammar("\n" + text)
