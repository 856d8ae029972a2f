"""The treebank commands derive what `score` derives, whatever scanner the grammar has."""

from itertools import product
from math import inf

import pytest

import grambits
from grambits import treebank
from grambits.treebank.models.registry import as_model

KEYWORD = "grammar k; s : ID EOF ; IF : 'if' ; ID : [a-z]+ ;"
LONGEST = "grammar k; s : (A | B)+ EOF ; A : 'i' | 'if' ; B : [fx] ; WS : ' ' -> skip ;"
BOUNDARY = "start: IF? NAME\nIF: /if\\b/\nNAME: /[ifx ]+/\n"
COMMENT = 'start: (I | F)+\nI: "i"\nF: "f"\n%ignore /x[if ]*/\n'
TEXTS = ["".join(letters) for size in (1, 2, 3) for letters in product("ifx ", repeat=size)]


def test_a_keyword_is_no_identifier():
    model = as_model(grambits.parse_grammar(KEYWORD, format="antlr"))
    found = treebank.probability(model, ["if", "fi"])
    assert [item.probability for item in found.items] == [0, pytest.approx(1 / 16)]
    keyword, name = treebank.parse(model, ["if", "fi"])
    assert (keyword.parsed, keyword.partial, name.parsed) == (False, False, True)


@pytest.mark.parametrize(
    ("text", "format"),
    [(KEYWORD, "antlr"), (LONGEST, "antlr"), (BOUNDARY, "lark"), (COMMENT, "lark")],
)
def test_probabilities_and_rankings_are_those_of_the_score(text, format):
    grammar = grambits.parse_grammar(text, format=format)
    assert grammar.scanner
    model = as_model(grammar)
    scored = grambits.score(
        grammar, TEXTS, choices="uniform", ambiguity="sum", alphabet="corpus"
    ).as_dict(per_sentence=True)
    expected = [row["bits"] if row["covered"] else inf for row in scored["per_sentence"]]
    bits = [item.bits for item in treebank.probability(model, TEXTS).items]
    assert bits == pytest.approx(expected)
    for parse, own in zip(treebank.parse(model, TEXTS, k=5), bits, strict=True):
        assert parse.parsed == (own < inf)
        assert sum(2**-cost for _, cost in parse.ranked) == pytest.approx(2**-own)


def test_no_treebank_is_drawn_past_a_scanner():
    with pytest.raises(grambits.GrambitsError, match="cannot be drawn under ANTLR's lexer"):
        treebank.experiment(grambits.parse_grammar("grammar k; s : A EOF ; B : 'a' ; A : 'a' ;"))
