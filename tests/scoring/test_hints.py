"""The evident reasons why sentences are not covered."""

import pytest

from grambits import Corpus, load_corpus, parse_grammar, score
from grambits.scoring.hints import score_hints

LINES = 'start: ("a" "\\n")* "é"'


def hint(grammar, sentences):
    corpus = Corpus(sentences)
    return "".join(map(str, score_hints(score(parse_grammar(grammar), corpus), corpus)))


@pytest.mark.parametrize(
    ("grammar", "sentence", "ending"),
    [
        ("S -> 'the' 'cat' '.'", "The cat.", "try --tokens text"),
        ("S -> 'a' S | 'b'", "aab", "try --tokens chars"),
        ('start: "the" "cat"', "the cat", "try --ignore ' '"),
        ('start: N "=" N\nN: /[a-z]+/', "a =b", "try --ignore ' '"),
        ('start: N "=" N\nN: /[a-z]+/\n%ignore " "', "a =\tb", r"try --ignore '\s'"),
        ('start: /[a-z]+/ "=" /[^=]+/', "a = b c", "try --ignore ' '"),
        ("S -> 'a' '1' '=' 'b' '2'", "a1 = b2", "try --tokens chars --ignore ' '"),
        ('start: "cat"', "cat\n", "try --strip"),
        ('start: "cat"', "cat\r\n", "try --strip"),
        (LINES, "a\r\né", "CRLF line ends are in the way; try --normalise"),
        (LINES, "e\u0301", "decomposed accents are in the way; try --normalise"),
        (LINES, "a\n\ufeffé", "stray byte-order marks are in the way; try --normalise"),
        (LINES, "a\r\né\r\n", "try --normalise --strip"),
        ("S -> 'a' 'b'", "a \ufeffb", "try --normalise"),
        ('start: "e\u0301"', "é", "save it in the form NFC"),
        ('start: "a\\r\\nb"', "a\nb", "allow LF"),
    ],
)
def test_an_evident_reason_is_named(grammar, sentence, ending):
    assert hint(grammar, [sentence]).endswith(ending)


def test_a_remedy_that_covers_nothing_is_not_offered():
    assert hint("S -> 'a' S | 'b'", ["ba"]) == hint(LINES, ["b\r\ne\u0301\n"]) == ""


def test_spaces_inside_a_token_get_no_advice():
    assert hint('start: N ";"\nN: /[a-z]+/', ["a b;"]) == ""


def test_a_unit_that_loses_more_than_it_gains_is_not_offered():
    grammar = "S -> 'a' 'b' | 'go' W\nW -> 'w' W | 'w'"
    assert hint(grammar, ["ab"]).endswith("try --tokens chars")
    assert not hint(grammar, ["ab", "go w", "go w w"]).endswith("try --tokens chars")


def test_a_long_sentence_is_found_among_short_failures():
    sentences = ["b" * length for length in range(1, 30)] + ["a\r\n" * 1000 + "é"]
    assert hint(LINES, sentences).startswith("line 30: CRLF")


def test_normalise_mends_what_is_named(write):
    path = write("samples/one", "a\r\n\ufeffa\r\ne\u0301\r\n".encode())
    corpus = load_corpus(path.parent, normalise=True, strip=True)
    assert corpus.texts == ("a\na\né",)
