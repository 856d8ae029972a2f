import nltk
import pytest

from grambits.errors import GrambitsError
from grambits.formats.loading import parse_grammar
from grambits.formats.nltk.objects import from_nltk
from grambits.formats.writers.native import to_cfg


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (r"'o\'clock'", ["o'clock"]),
        (r'"a\"b" "\\" "\u00e9\d"', ['a"b', "\\", "é\\d"]),
        (r"'\' '+' '\'", ["\\", "+", "\\"]),
        ("'' ε", []),
        ("'New York' '#' # a comment", ["New York", "#"]),
        ("'e\u0301'", ["é"]),
        ("'a''b' \\\n 'c'", ["a", "b", "c"]),
    ],
)
@pytest.mark.parametrize("opening", ["S -> ", "S->() "], ids=["plain", "ebnf"])
def test_literals(opening, body, words):
    assert parse_grammar(opening + body).rules[0].body == tuple(words)


@pytest.mark.parametrize(
    "text",
    [
        "% start B\nA -> 'a' | \n  B -> A/B A^<S> 'x' \\\n | \"y\"\nA/B -> é-1",
        "S -> S S [0.25] | 'a' [.75]",
    ],
)
def test_nltk_reads_the_same(text):
    theirs = (nltk.PCFG if "[" in text else nltk.CFG).fromstring(text)
    ours = parse_grammar(text)
    assert to_cfg(from_nltk(theirs)) == to_cfg(ours)
    assert type(theirs).fromstring(to_cfg(ours)).productions() == theirs.productions()


@pytest.mark.parametrize(
    "text",
    [
        "% start <a b>\nS->A 'x'|%any # a comment\n\n  | ε\n<a b> → S\nA ⇒ '#' \"\\t\"",
        "%tokens chars\nS -> 'ab' [1e-3] | A^<S> [ .5 ]\nA^<S> => 'c'[2]",
    ],
)
def test_simple_lines_are_read_as_the_parser_reads_them(text):
    # A line that ends in a no-break space is not simple, and the parser ignores that space.
    for_the_parser = "".join(line.partition(" # ")[0] + "\xa0\n" for line in text.split("\n"))
    assert parse_grammar(text, format="native") == parse_grammar(for_the_parser, format="native")


def test_simple_lines_and_others_keep_their_order():
    grammar = parse_grammar("S -> 'a'\n | %[bc]\nA -> %[de] \\\n | 'f'\n | 'g'\nS -> A")
    rules = [(grammar.names[rule.head], rule.place.line) for rule in grammar.rules]
    assert rules == [("S", 1), ("S", 2), ("A", 3), ("A", 4), ("A", 5), ("S", 6)]


def test_a_line_inside_a_pattern_is_no_rule(accepts):
    grammar = parse_grammar("S -> '%/' %/a\n| b\n/x")
    assert len(grammar.rules) == 1
    assert accepts(grammar, "%/ b")


def test_a_bracket_that_is_no_weight_is_refused():
    with pytest.raises(GrambitsError, match=r"line 1: .*not a weight"):
        parse_grammar("S -> NP[NUM=sg]", format="native")


def test_duplicates_merge_and_their_weights_add():
    grammar = parse_grammar("S -> 'a' [3] | 'b' [1e-05]\n\n  | 'a' [1]")
    assert [(rule.weight, rule.place.line) for rule in grammar.rules] == [(4, 1), (1e-05, 1)]
    assert [str(warning) for warning in grammar.warnings] == [
        "line 3: a duplicate alternative of S, first on line 1; the two count as one"
    ]


def test_an_undefined_name_is_warned_of_at_its_first_use():
    (warning,) = parse_grammar("S -> 'a'\nS -> ('b' X)*\nS -> X").warnings
    assert (warning.cause, warning.place.line) == ("X is undefined, so it derives nothing", 2)


def test_a_suspicious_start_is_warned_of_unless_it_was_chosen():
    text = "N -> 'x'\nNP -> N\nS -> NP 'and' NP"
    (warning,) = parse_grammar(text).warnings
    assert "is N, from which S is unreachable; try --start S" in str(warning)
    assert not parse_grammar(text, start="N").warnings
    assert not parse_grammar("S -> A | 'a'\nA -> S S").warnings


def test_the_unknown_words_are_those_in_no_rule():
    (unknown,) = parse_grammar('S -> "cat" | %unknown("lower")').classes
    assert (unknown.shape, unknown.known) == ("lower", {"cat"})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("S -> 'a", "not closed"),
        ("S 'a'", "unexpected"),
        ("S -> ('a'", "unexpected end"),
        ("A -> 'a' [-1]", "negative"),
        ("A -> 'a' [0]", "add up to 0"),
        ("A -> 'a' [1e999]", "add up to inf"),
        ("A -> 'a' [1] | 'b'", "no weight"),
        ("S -> %[z-a]", "not a range"),
        (r"S -> '\ud800'", "surrogate"),
        ("%tokens bytes", "wrong argument"),
    ],
)
def test_errors_name_their_line(line, message):
    with pytest.raises(GrambitsError, match=f"g:2: .*{message}"):
        parse_grammar(f"S -> 'a'\n{line}\n", path="g")
