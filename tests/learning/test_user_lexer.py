import pytest

from grambits import GrambitsError
from grambits.learning.lexing.user_lexer import load_lexer

LARK = r"""
LET: /(?ai:let)\b/
NAME: /[a-z]+/
NUMBER: DIGIT+
DIGIT: /[0-9]/
SPACE: / +/
%ignore SPACE
"""
NATIVE = r"""
LET -> %/(?ai:let)\b/
NAME -> %/[a-z]+/
NUMBER -> DIGIT+
DIGIT -> %[0-9]
SPACE -> %/ +/
%token LET NAME NUMBER
%ignore SPACE
"""


def lexer_of(tmp_path, text):
    (tmp_path / "tokens").write_text(text)
    return load_lexer(tmp_path / "tokens")


@pytest.mark.parametrize(
    "text",
    [LARK, NATIVE, "start: LET NAME NUMBER" + LARK, "%tokens chars\nstart -> LET NAME" + NATIVE],
)
def test_tokens_alone_or_with_rules(tmp_path, text):
    lexer = lexer_of(tmp_path, text)
    assert [rule.name for rule in lexer.rules] == ["NAME", "NUMBER", "SPACE"]
    assert (lexer.rules[0].regex, lexer.description) == ("[a-z]+", "")
    tokens = [tuple(token) for token in lexer.tokens("let  12=")[:-1]]
    assert tokens == [("NAME", "let", ""), ("NUMBER", "12", "  "), ("", "=", "")]


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        ('start: "a"', "no tokens", 0),
        ("A: /a/\nB: /b*/", "B matches the empty string", 2),
        ('A: "(" A? ")"\nstart: A', "A is recursive", 1),
        ("A: /a/\nB: /(/", "not valid", 2),
        ("A: /a/\n%ignore B", "B is part of a token", 2),
    ],
)
def test_a_wrong_file_is_refused_at_its_line(tmp_path, text, cause, line):
    with pytest.raises(GrambitsError, match=cause) as caught:
        lexer_of(tmp_path, text)
    assert caught.value.args[2].line == line


@pytest.mark.parametrize("text", ["INT: /[0-9]+/", "INT: /[0-9]+/\nID: /[a-z]+/"])
def test_there_is_always_a_token_for_names(tmp_path, text):
    tokens = lexer_of(tmp_path, text).tokens("12if")[:-1]
    assert [token[:2] for token in tokens] == [("INT", "12"), ("NAME", "if")]
