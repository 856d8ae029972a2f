"""From text to tokens, and from tokens back to text."""

import re
from collections import Counter
from random import Random
from string import ascii_lowercase

import pytest

from grambits import infer, score
from grambits.learning.spelling.lexer_guesses import lexers
from grambits.learning.spelling.patterns import fitted

NAMES = ["ab", "qrs", "m", "tuvw", "hi", "zed", "kl", "oxy", "fg", "np", "cjb", "dw"]


def likeliest(texts):
    return lexers(texts, over_words=False)[0]


def test_keywords_operators_strings_and_comments_are_one_token():
    random = Random(0)

    def remark():
        return "".join(random.choices(ascii_lowercase + "    ,.!(=", k=25))

    texts = [f'let {name} := "{name}!?" # a {name} {remark()}' for name in NAMES]
    lexer = likeliest(texts)
    assert lexer.lex('let x := "a b" # it is "').texts == ["let", "x", ":=", '"a b"', '# it is "']
    assert "let" in lexer.keywords


def test_a_word_that_opens_and_closes_is_two_tokens():
    texts = ["[b]x[/b]", "[i][b]y[/b][/i]", "[i]z[/i][i]w[/i]", "[b][b]v[/b][/b]", "u"]
    assert likeliest(texts).lex("[b]x[/b]").texts == ["[b", "]", "x", "[/b", "]"]


@pytest.mark.parametrize(
    ("seen", "refused", "valid", "invalid"),
    [
        (NAMES, [], ["e", "abcdefghij"], ["A", "a1", ""]),
        ([f"{37 * n % 100:02}" for n in range(30)], [], ["00", "99"], ["1", "123"]),
        (["0", "10", "205", "7", "31"], ["00", "07", "010"], ["0", "90"], ["01"]),
        (["on"] * 9 + ["off"] * 8, [], ["on", "off"], ["of"]),
    ],
    ids=["open", "fixed width", "refusals", "closed"],
)
def test_patterns(seen, refused, valid, invalid):
    pattern = fitted(Counter(seen), refused=refused)
    matching = [
        text
        for text in valid + invalid
        if text in pattern.literals or (pattern.regex and re.fullmatch(pattern.regex, text))
    ]
    assert matching == valid


def covered(texts, asked):
    grammar = infer(texts, effort=0.15, jobs=1).grammar
    return [text for text in asked if score(grammar, [text], engine="compiled").covered]


def test_a_closing_name_is_tied_to_the_opening_one():
    texts = [f"{a}({b}({n}){b}){a}" for n, (a, b) in enumerate(["pq", "qr", "rp", "pp", "qp"] * 3)]
    texts += [f"{a}({n}){a}" for n, a in enumerate("pqrpqr")]
    assert covered(texts, ["r(q(5)q)r", "r(q(5)r)q", "p(1)q"]) == ["r(q(5)q)r"]


def test_a_space_goes_with_the_token_that_always_has_it():
    texts = [f"{prefix}{7 * n}" for n, prefix in enumerate(["~", "not ", "^", "half "] * 6)]
    assert covered(texts, ["~1", "~ 1", "half 1", "half1"]) == ["~1", "half 1"]
