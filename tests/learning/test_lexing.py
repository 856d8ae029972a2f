"""Guessed lexers and the terminals of a corpus, against tokens worked by hand."""

import pytest

from grambits.learning.lexing.guessing import END_TAG, TAG, guess_lexer
from grambits.learning.lexing.lexer import END, SIGN, Lexer, Token, TokenRule
from grambits.learning.lexing.tags import OPEN_TAG, STRAY_TAG, TAG_END
from grambits.learning.lexing.terminals import Terminals


def tokens(text, *others):
    texts = [text, *others]
    return Terminals(texts, guess_lexer(texts)).samples[0].tokens[:-1]


def test_the_longest_match_wins_and_then_the_first():
    rules = [TokenRule("IF", "if"), TokenRule("NAME", "[a-z]+"), TokenRule("SPACE", " +", True)]
    assert Lexer(rules).tokens("if  iffy< ") == [
        Token("IF", "if", ""),
        Token("NAME", "iffy", "  "),
        Token(SIGN, "<", ""),
        Token(END, "", " "),
    ]


CUTS = {
    "line comment": ("// the first\na; // one more\nb;", ["a", ";", "b", ";"]),
    "block comment": ("a /* two\nlong lines */ = 1;", ["a", "=", "1", ";"]),
    "quote in a comment": ("# it's a \"b\na = 'c';\n", ["a", "=", "'c'", ";"]),
    "hash in a string": ('# a note\na = "b # c";', ["a", "=", '"b # c"', ";"]),
    "operator in a string": ('a && "b && c"', ["a", "&&", '"b && c"']),
    "directive": ("#define a;\nb;", ["#", "define", "a", ";", "b", ";"]),
    "star in brackets": ("f(*) * g(a b *)", [*"f(*)*g(ab*)"]),
    "triple quotes": ('a = """b "c"\nd""";', ["a", "=", '"""b "c"\nd"""', ";"]),
    "escapes": (r'["a\"b", "\\"]', ["[", r'"a\"b"', ",", r'"\\"', "]"]),
    "no escapes": (r'f("C:\")', ["f", "(", r'"C:\"', ")"]),
    "apostrophes": ("it's Bob's", ["it", "'", "s", "Bob", "'", "s"]),
    "line ends": ("\na 1\n\n# a note\nb 2\n", ["a", "1", "\n\n# a note\n", "b", "2"]),
    "CRLF": ("a 1\r\n\r\nb 2\r\n", ["a", "1", "\r\n\r\n", "b", "2"]),
    "semicolons": ("a\r\n1;\r\nb;\r\n", ["a", "1", ";", "b", ";"]),
    "hyphen in a name": ("font-size: 1.5em", ["font-size", ":", "1.5em"]),
    "minus": ("a-b - c", ["a", "-", "b", "-", "c"]),
    "numbers": ("1e-5 .5 0x1F", ["1e-5", ".5", "0x1F"]),
    "spaced operator": ("a |> b<=-c", ["a", "|>", "b", "<=", "-", "c"]),
    "other scripts": ("été=४२", ["été", "=", "४२"]),
    "markup": ('<a b="c">it\'s<!-- d --></a>', ["<a", "b", "=", '"c"', ">", "it's", "</a>"]),
}


@pytest.mark.parametrize(("text", "pieces"), CUTS.values(), ids=CUTS)
def test_a_text_is_cut_by_its_own_conventions(text, pieces):
    assert [token.text for token in tokens(text)] == pieces


def test_the_description_says_what_was_guessed():
    description = guess_lexer(['# a note\na-b = "c"\nd = 1\n']).description
    assert description == 'comments after #, strings after ", names with - inside, line ends matter'


def test_only_closed_tags_are_paired():
    kinds = [token.kind for token in tokens("<p><br></b></p >")]
    assert kinds == [OPEN_TAG, TAG_END, TAG, SIGN, STRAY_TAG, END_TAG]


def test_a_keyword_is_one_terminal_in_either_case():
    texts = ["SELECT 1", "select 20", "drop 3"]
    upper, lower, other = Terminals(texts, guess_lexer(texts)).samples
    assert upper.sentence == lower.sentence != other.sentence


def test_words_are_terminals_as_they_are_written():
    first, second = Terminals([("a", "b"), ("b", "A")], None).samples
    assert first.sentence[1] == second.sentence[0]
    assert len({*first.sentence, *second.sentence}) == 3
