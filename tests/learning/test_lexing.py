"""Guessed lexers and the terminals of a corpus, against tokens worked by hand."""

import pytest

from grambits.learning.corpus import LexedCorpus
from grambits.learning.lexing.guessing import guess_lexer
from grambits.learning.lexing.lexer import (
    DEDENT,
    END,
    INDENT,
    NAME,
    NEWLINE,
    SIGN,
    Lexer,
    Token,
    TokenRule,
)
from grambits.learning.lexing.markup import END_TAG, OPEN_TAG, STRAY_TAG, TAG, TAG_END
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
    "directive": ("#define a;\nb;", ["#define", "a", ";", "b", ";"]),
    "star in brackets": ("f(*) * g(a b *)", [*"f(*)*g(ab*)"]),
    "triple quotes": ('a = """b "c"\nd""";', ["a", "=", '"""b "c"\nd"""', ";"]),
    "escapes": (r'["a\"b", "\\"]', ["[", r'"a\"b"', ",", r'"\\"', "]"]),
    "no escapes": (r'f("C:\")', ["f", "(", r'"C:\"', ")"]),
    "prefixes": (
        'f(b"x", u8"y", "z", ab "w")',
        [*"f(", 'b"x"', ",", 'u8"y"', ",", '"z"', ",", "ab", '"w"', ")"],
    ),
    "characters and quoted names": (
        "f('(', 'a) g['b, '\\n']",
        [*"f(", "'('", ",", "'a", *")g[", "'b", ",", "'\\n'", "]"],
    ),
    "a sign that begins every text": ("# [a]\n# [b]", [*"#[a]\n#[b]"]),
    "apostrophes": ("it's Bob's", ["it", "'", "s", "Bob", "'", "s"]),
    "line ends": ("\na 1\n\n# a note\nb 2\n", ["a", "1", "\n\n# a note\n", "b", "2"]),
    "CRLF": ("a 1\r\n\r\nb 2\r\n", ["a", "1", "\r\n\r\n", "b", "2"]),
    "semicolons": ("a\r\n1;\r\nb;\r\nc;\r\nd;\r\ne;\r\nf;\r\n", [*"a1;b;c;d;e;f;"]),
    "indented string": ("a: |\n  it's\n  }\nb: 1", [*"a:", " |\n  it's\n  }", *"\nb:1"]),
    "a terminator that begins a line": ("a;\n" * 6 + "c\n; d e f;", [*"a;" * 6, *"c;def;"]),
    "lines around long lists": ("f(\na,\nb,\nc,\n)\ng(\nd,\n)", [*"f(a,b,c,)\ng(d,)"]),
    "lines in one value": ("(a\nb\nc)", [*"(abc)"]),
    "hyphen in a name": ("font-size: 1.5em", ["font-size", ":", "1.5em"]),
    "minus": ("a-b - c", ["a", "-", "b", "-", "c"]),
    "numbers": ("1e-5 .5 0x1F", ["1e-5", ".5", "0x1F"]),
    "spaced operator": ("a |> b<=-1", ["a", "|>", "b", "<=", "-", "1"]),
    "other scripts": ("été=४२", ["été", "=", "४२"]),
    "long brackets": ("--[==[ a ]] b ]==]\nc;", ["c", ";"]),
    "two comments on a line": ("a\n/* b c */ d /* e f */\ng", ["a", "\n", "d", "\n", "g"]),
    "here document": ("a <<EOF\n} it's\nEOF\nb", ["a", "<<EOF\n} it's\nEOF", "\n", "b"]),
    "addresses": ("a <http://b/#c> ftp://d/e", ["a", "<http://b/#c>", "ftp://d/e"]),
    "sigils": ("$a = ?b + $c", ["$a", "=", "?b", "+", "$c"]),
    "minus without spaces": ("a-b+c", ["a", "-", "b", "+", "c"]),
    "broken lines": ("f(\na,\nb\n)\ng\nh\ni", [*"f(a,b)\ng\nh\ni"]),
    "free text": (
        "a = it is (not) so easy to say\nb = 1",
        [*"a=", " it is (not) so easy to say", *"\nb=", " 1"],
    ),
    "text in braces": ("a = {The rule of {B}ayes}", ["a", "=", " {The rule of {B}ayes}"]),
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


def keywords(texts):
    return {text for kind, text in Terminals(texts, guess_lexer(texts)).symbols if kind and text}


def test_a_frequent_word_is_a_name_if_it_stands_where_rare_words_do():
    rare = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen"]
    texts = [f"select id from {word}" for word in rare[:4]]
    texts += [f"select {word} from users" for word in rare[4:]]
    assert keywords([*texts, "select id from users"]) == {"select", "from"}


def test_what_one_sample_repeats_is_no_keyword():
    texts = [f"let {word} = 1;" for word in ("ant", "bee", "cat", "dog", "eel")]
    assert keywords([*texts, "free software = 2;" * 30]) == {"let"}


def test_one_word_in_two_cases_is_the_only_one_that_ignores_case():
    texts = ["one two three four five block", "one two three four five BLOCK"]
    terminals = Terminals(texts, guess_lexer(texts))
    lower, upper = terminals.samples
    assert lower.sentence == upper.sentence
    assert terminals.sample(texts[0].upper()).sentence != lower.sentence


def test_a_word_and_its_end_are_brackets_even_if_they_never_nest():
    terminals = Terminals(["for a endfor"], guess_lexer(["for a endfor"]))
    (sentence,) = [sample.sentence for sample in terminals.samples]
    assert terminals.brackets([sentence]) == {sentence[0]: sentence[-1]}


def test_roles_follow_from_signs_and_neighbours():
    text = "if ( 1 + 2 ) { b = not true ; b = max ( 3 , b ) ; b = true ; }"
    corpus = LexedCorpus([text, text + " "], "chars", None)
    roles = corpus.sentences[0].translate(str.maketrans(corpus.roles))
    assert roles == "k(v+v){n=pn;n=n(v,n);n=n;}"


def test_a_colon_opens_an_indented_block_though_brackets_span_lines():
    kinds = [token.kind for token in tokens("a:\n  b(\n      c)\nd")]
    assert [kind for kind in kinds if kind in (INDENT, DEDENT)] == [INDENT, DEDENT]
    assert kinds[-3:] == [DEDENT, NEWLINE, NAME]


def test_indented_lines_are_bracketed_where_no_brackets_span_lines():
    kinds = [token.kind for token in tokens("a\n  b\n  c\nd")]
    assert kinds == [NAME, INDENT, NAME, NEWLINE, NAME, DEDENT, NEWLINE, NAME]
