"""A grammar that is written natively or for Lark keeps its language, for us and for Lark."""

from itertools import product

import lark
import pytest

from grambits import GrambitsError, parse_grammar
from grambits.base.tokens import tokenise
from grambits.formats.loading import source_of
from grambits.formats.writers.lark import source_as_lark
from grambits.formats.writers.native import source_as_cfg
from grambits.judging.comparing.accuracy import derives, questions
from grambits.scoring.settings import Settings

CHARACTERS = {
    'start: A ("," A)*\nA: /a+/\n%ignore " " | /#.*/': "a, #",
    'start: K N\nK: /(?ai:k)\\b/\nN: /[kb]+/\n%ignore " "': "kKb ",
    'start: "a"i~2..3 INT?\n%import common.INT': "aA1",
    'start: "a" B "c"\nB: /b*/': "abc",
    'start: C+\nC: "<" /.*?/ ">"': "<>a",
    '%tokens chars\nS -> "a"{2,} %[^a] | %any | %/\\x2a\\\\"/ | U': 'a*\\"',
    '%tokens chars\nS -> T T\nT -> D+\nD -> "a"\n%token T\n%ignore " "': "a b",
    "grammar G;\ns: Q+ EOF;\nQ: '<' ~[>]* '>' {act();};\nW: ' '+ -> skip;": "<> a",
    "grammar G;\ns: N;\nN: '(' N* ')';": "()",
    'a ::= [a-c]+ - "ab"': "abd",
    'a = 1*2"k" *%x62': "kKb",
}


def covered(grammar, sentences):
    tokens = [tokenise(s, grammar.unit) if isinstance(s, str) else tuple(s) for s in sentences]
    return list(derives(grammar, questions(tokens, grammar.unit), Settings()).values())


def lark_accepts(text, sentences):
    parser = lark.Lark(text, lexer="dynamic_complete")

    def accepts(sentence):
        try:
            parser.parse(sentence)
        except lark.UnexpectedInput:
            return False
        return True

    return list(map(accepts, sentences))


@pytest.mark.parametrize("text", CHARACTERS)
def test_the_language_stays(text):
    given = parse_grammar(text)
    source = source_of(given)
    texts = ["".join(each) for n in range(1, 5) for each in product(CHARACTERS[text], repeat=n)]
    expected = covered(given, texts)
    assert any(expected)
    assert not all(expected)
    assert covered(parse_grammar(source_as_cfg(source)), texts) == expected
    assert covered(parse_grammar(source_as_lark(source)), texts) == expected
    assert lark_accepts(source_as_lark(source), texts) == expected


def test_words_do_not_run_together_in_lark():
    source = source_of(parse_grammar('S -> ("the" | "a") "cat" %/[0-9]+/?'))
    texts = ["the cat", "a cat 12", "thecat", "the cat12", "the"]
    expected = [True, True, False, False, False]
    assert lark_accepts(source_as_lark(source), texts) == expected
    read_back = parse_grammar(source_as_lark(source))
    assert covered(read_back, texts) == expected
    assert set(read_back.words) == {"the", "a", "cat"}


@pytest.mark.parametrize("write", [source_as_cfg, source_as_lark])
def test_a_word_with_a_space_stays_whole(write):
    grammar = parse_grammar(write(source_of(parse_grammar('S -> "12 500" "euros"'))))
    assert covered(grammar, [["12 500", "euros"]]) == [True]


def test_flags_stand_after_a_pattern_that_they_hold_for():
    text = "%tokens chars\n%start S\nS -> %/if/ai %/(?i:a)(?i:b)/ %/(?ai:do)\\b/\n"
    assert source_as_cfg(source_of(parse_grammar(text))) == text


@pytest.mark.parametrize("line", ["%token T", "%ignore T"])
def test_a_token_needs_a_rule(line):
    with pytest.raises(GrambitsError, match="the token T has no rule") as caught:
        parse_grammar(f'%tokens chars\nS -> "a"\n{line}')
    assert caught.value.args[2].line == 3
