"""Grammars for top-down tools have the same sentences, and no left recursion."""

import random

import pytest

from grambits.errors import GrambitsError
from grambits.formats.loading import parse_grammar
from grambits.formats.writers.left_recursion import without_left_recursion
from grambits.formats.writers.rewriting import useful
from grambits.formats.writers.top_down import to_antlr, to_gbnf
from grambits.formats.writers.word_tokens import in_characters
from grambits.grammar.properties import productive


def random_grammars(count):
    generator = random.Random(5)
    while count:
        bodies = (
            generator.choices(["A", "B", "C", "'a'", "'b'"], k=generator.randrange(4))
            for _ in range(8)
        )
        grammar = parse_grammar(
            "\n".join(f"{'ABC'[n % 3]} -> {' '.join(body)}" for n, body in enumerate(bodies))
        )
        if grammar.start in productive(grammar):
            count -= 1
            yield useful(grammar)


def languages(grammar, longest):
    """The texts that each nonterminal derives, by adding to them until nothing is new."""
    found, size = [set() for _ in grammar.names], -1
    while size != (size := sum(map(len, found))):
        for rule in grammar.rules:
            texts = {""}
            for symbol in rule.body:
                ends = found[symbol] if isinstance(symbol, int) else [symbol]
                texts = {a + b for a in texts for b in ends if len(a + b) <= longest}
            found[rule.head] |= texts
    return found


def is_left_recursive(grammar):
    empty = languages(grammar, 0)
    corners = {
        (rule.head, symbol)
        for rule in grammar.rules
        for index, symbol in enumerate(rule.body)
        if all(isinstance(before, int) and empty[before] for before in rule.body[:index])
    }
    while corners != (corners := {(a, b) for a, b in corners if b in dict(corners)}):
        pass
    return bool(corners)


def test_left_recursion_goes_and_the_language_stays():
    recursive = 0
    for grammar in random_grammars(150):
        rewritten = without_left_recursion(grammar)
        recursive += is_left_recursive(grammar)
        assert not is_left_recursive(rewritten)
        assert languages(rewritten, 4)[rewritten.start] == languages(grammar, 4)[grammar.start]
    assert recursive > 100


def test_words_get_one_space_between_them():
    for grammar in random_grammars(50):
        spelled = in_characters(grammar)
        expected = {" ".join(text) for text in languages(grammar, 3)[grammar.start]}
        assert languages(spelled, 5)[spelled.start] == expected


def test_a_sum_by_hand():
    grammar = parse_grammar("%tokens chars\nE -> E '+' T | T\nT -> %[0-9] | '1!'")
    assert to_gbnf(grammar) == (
        'root ::= t e-rest\nt ::= [0-9] |\n    "1!"\ne-rest ::= "+" t e-rest |\n    ""\n'
    )
    antlr = " ".join(to_antlr(grammar, "Sum").split())
    assert antlr.startswith("grammar Sum; start : e EOF ; e : t e_rest ; t : one_of | '1' '!' ;")
    assert "one_of : SET_1 | '1' ;" in antlr
    assert "SET_1 : [02-9] ;" in antlr


@pytest.mark.parametrize("writer", [to_antlr, to_gbnf])
def test_an_empty_language_is_refused(writer):
    with pytest.raises(GrambitsError, match="the language is empty"):
        writer(parse_grammar("S -> S 'a' | %[]"))
