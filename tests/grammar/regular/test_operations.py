import re
from itertools import product

import pytest

from grambits import GrambitsError, score
from grambits.errors import Place
from grambits.grammar.regular.operations import difference, regex_of
from grambits.grammar.regular.patterns import automaton_of
from grambits.grammar.source.expansion import expand
from grambits.grammar.source.expressions import Pattern, Production, Repeat, Source, Text, Without
from tests.oracle import all_strings

PATTERNS = ["[abc]*", "[abc]*ab[abc]*", "(?:ab|c)+", "a?b{2,3}", "", "[^c]+c?", "(?:a|bb)*c"]
STRINGS = ["".join(letters) for letters in all_strings("abc", 5)]


@pytest.mark.parametrize(("kept", "excluded"), list(product(PATTERNS, repeat=2)))
def test_a_difference_and_its_regex_match_what_is_left(kept, excluded):
    left = difference(automaton_of(kept), automaton_of(excluded))
    expected = [s for s in STRINGS if re.fullmatch(kept, s) and not re.fullmatch(excluded, s)]
    assert [string for string in STRINGS if string in left] == expected
    assert automaton_of(regex_of(left)) == left


def grammar_of(unit, **rules):
    productions = [Production(name, items, Place("g", 1)) for name, items in rules.items()]
    return expand(Source(productions, unit=unit))


@pytest.mark.parametrize("unit", ["chars", "words"])
def test_differences_nest_and_go_through_names(unit):
    grammar = grammar_of(
        unit,
        s=[Without("target", Text("ab"))],
        target=[Without("name", Text("xml"))],
        name=[Repeat(Pattern("[a-z]"), 1, None)],
    )
    result = score(grammar, ["a", "ab", "abc", "xm", "xml", "xmls"])
    assert [sentence.covered for sentence in result.per_sentence] == [1, 0, 1, 1, 0, 1]


def test_a_recursive_side_is_refused():
    with pytest.raises(GrambitsError, match=r"g:1: a side of a difference is recursive"):
        grammar_of("chars", s=[Without("t", Text("ab"))], t=[Text("a"), Repeat("t", 0, 1)])
