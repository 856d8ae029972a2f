from itertools import product
from random import Random

import pytest

from grambits.comparing.accuracy import derives, questions
from grambits.learning.ebnf.factoring import factored
from grambits.learning.ebnf.naming import named
from grambits.learning.ebnf.terms import Literal
from grambits.learning.result import Written
from grambits.scoring.settings import Settings

ROWS = questions([row for n in range(7) for row in product("ab", repeat=n)], "words")


def rules(**bodies):
    """Capitals are nonterminals."""
    return {
        head: [tuple(s if s.isupper() else Literal(s) for s in body.split()) for body in own]
        for head, own in bodies.items()
    }


def language(rules):
    return derives(Written(rules, "words").grammar, ROWS, Settings(engine="compiled"))


@pytest.mark.parametrize("seed", range(60))
def test_factoring_keeps_the_language(seed):
    random = Random(seed)

    def body():
        return " ".join(random.choices("aabbSTU", k=random.choice([0, 1, 1, 2, 2, 3, 4])))

    given = rules(**{head: [body(), body(), body(), random.choice("ab")] for head in "STU"})
    assert language(named(factored(given))) == language(given)


def test_lists_options_and_names():
    given = rules(
        S=["print L", "print", "{ S }", "S ; B"],
        B=["if V then S", "if V then S else S", "while V do S"],
        L=["V", "V , L"],
        V=["yes", "no", "maybe", "never"],
    )
    lines = Written(named(factored(given)), "words").text.splitlines()
    assert 'yes_or_no -> "yes" | "no" | "maybe" | "never"' in lines
    assert 'yes_or_no ("," yes_or_no)*' in "".join(lines)
    assert any(line.startswith("if_or_while -> ") and '("else" start)?' in line for line in lines)
