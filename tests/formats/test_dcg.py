import pytest

from grambits.errors import GrambitsError
from grambits.formats.loading import parse_grammar
from grambits.scoring.score import score


def read(text, **options):
    return parse_grammar(text, format="dcg", **options)


def shape(grammar):
    return [(rule.head, rule.body) for rule in grammar.rules]


@pytest.mark.parametrize(
    ("dcg", "native"),
    [
        (
            "s --> np, [runs, '.'].\nnp --> [the], [_] ; [].",
            "s -> np 'runs' '.'\nnp -> 'the' %any |",
        ),
        ("s --> [a] | (([b], s), [X]).", "s -> 'a' | 'b' s %any"),
        ("s --> [a], ([b] ; [c], (s | [])).", "s -> 'a' ('b' | 'c' (s | ))"),
        ("s --> [1, 2.5, 'N'].", "s -> '1' '2.5' 'N'"),
        ('s --> "good day", `sir`.', "s -> 'good' 'day' 'sir'"),
        (":- module(m, [s//0]).\n:- table s//0.\ns --> s, one_of([a, f]).", "s -> s %[a-f]"),
    ],
)
def test_a_dcg_is_the_same_as_its_native_form(dcg, native):
    assert shape(read(dcg)) == shape(parse_grammar(native))
    assert read(dcg).unit == "words"


@pytest.mark.parametrize("dcg", ['s --> "ab", [32].', "s --> [0'a, 0'b, 32]."])
def test_numbers_beside_strings_are_character_codes(dcg):
    assert shape(read(dcg, tokens="chars")) == [(0, ("a", "b", " "))]


def test_characters_fold_as_in_any_format():
    grammar = read('d --> "0" ; "1" ; "2" ; "3" ; "4".', tokens="chars")
    assert shape(grammar) == shape(parse_grammar("d -> %[0-4]", tokens="chars"))


def test_the_format_is_detected():
    grammar = parse_grammar("% mine\ns --> [go], o.\no --> [now].\no --> [].\n")
    assert (grammar.format, score(grammar, ["go"]).disambiguation_bits) == ("dcg", 1)


def test_ordinary_clauses_get_a_warning():
    (warning,) = read("s --> [a].\nmain :- phrase(s, [a]).").warnings
    assert warning.place.line == 2


@pytest.mark.parametrize(
    ("clause", "cause"),
    [
        ("s --> np(sg).", "np has arguments"),
        ("s --> call(_).", "a call"),
        ("s --> [X], {noun(X)}.", "noun/1 is not among the file's facts"),
        ("s --> [a], (! ; s).", "cut inside"),
        ("s --> \\+ s.", "recursive"),
        ("s --> (s -> s ; s).", "several lengths|recursive"),
        ("s, [a] --> [b].", "pushes"),
        ("s --> [X, X].", "used twice"),
        ("s --> X.", "variable"),
        ("s --> [a|_].", "open tail"),
        ("s --> [f(a)].", "compound"),
        ("s --> one_of([z, a]).", "one_of has arguments"),
        ('s --> "a", [55296].', "no character code"),
        ("s([a|R], R).", "ordinary clause"),
        ("grambits(start(s)). grambits(weights(s, [1, 2])).", "do not match"),
        ("grambits(start(s)). grambits(weights(s, [x])).", "not a plain number"),
        ("grambits(start(s)). grambits(tokens(bytes)).", "no token unit"),
        ("grambits(start(s)). grambits(wieghts(s, [1])).", "no setting"),
    ],
)
def test_refusals_name_the_line(clause, cause):
    with pytest.raises(GrambitsError, match=cause) as refusal:
        read("s --> [a].\n\n" + clause)
    assert refusal.value.place.line == 3


def test_long_and_deep_rules():
    size = 10_000
    assert len(read("s --> " + ", ".join(["s"] * size) + ".").rules[0].body) == size
    assert len(read("s --> " + "[a], ([b] ; " * size + "[]" + ")" * size + ".").names) == size + 1
