"""The automaton answers as the chart does, or leaves the sentence to it."""

from itertools import compress
from random import Random

import pytest

from grambits import GrambitsError, parse_grammar
from grambits.corpus.lexicon import Lexicon
from grambits.engines.automaton import automaton
from grambits.engines.compiled import engine as compiled
from grambits.engines.parser import ChartParser
from grambits.inputs import paired
from grambits.scoring.choices import ChoiceCode
from tests.oracle import all_strings, any_grammar, random_grammar


def taken_without_a_chart(parser, sentences):
    table = automaton(parser.trie, 10**6)
    given_up = parser.compiled("best")._in_automaton(table, sentences).given_up
    return [index not in given_up for index in range(len(sentences))]


def test_it_changes_no_answer():
    sentences = [tuple(map("ab".index, string)) for string in all_strings("ab", 6)]
    taken = 0
    for seed in range(400):
        make = any_grammar if seed % 2 else random_grammar
        grammar = make(Random(seed), weighted=seed % 3 == 0, classes=seed % 5 < 2)
        code = ChoiceCode(grammar, Lexicon("ab"), "weights")
        parser = ChartParser(code.problem, "compiled")
        table = automaton(parser.trie, 10**6)
        best, summed, derivation = map(parser.compiled, ("best", "sum", "derivation"))
        assert best.parse(sentences, table) == best.parse(sentences)
        pairs = zip(
            derivation.analyses(sentences, table), derivation.analyses(sentences), strict=True
        )
        assert all(ours[:3] == charts[:3] for ours, charts in pairs)
        sums = [outcome.cost for outcome in summed.parse(sentences)]
        assert [outcome.cost for outcome in summed.parse(sentences, table)] == pytest.approx(sums)
        own = list(compress(sentences, taken_without_a_chart(parser, sentences)))
        assert all(count == 1 for count, _ in ChartParser(code.problem, "prolog").counts(own))
        taken += len(own)
    assert taken > 500


@pytest.mark.parametrize(
    ("grammar", "taken", "left"),
    [
        # What follows `digit` anywhere is not what follows it here.
        ('start: digit | one digit+\ndigit: one | "0"\none: "1"', ["1", "10", "111"], ["01", ""]),
        # A keyword and a name are shifted together.
        ('start: "if" "(" NAME ")" | NAME "=" NAME\nNAME: /[a-z]+/', ["if(x)", "if=i"], ["if"]),
        # Only the sentences that meet the ambiguity need a chart.
        ('start: start "+" start | "a"', ["a", "a+a"], ["a+a+a"]),
    ],
)
def test_what_it_takes(grammar, taken, left):
    grammar, tokenised = paired(parse_grammar(grammar, format="lark"), taken + left)
    parser = ChartParser(ChoiceCode(grammar, tokenised.lexicon).problem, "compiled")
    expected = [True] * len(taken) + [False] * len(left)
    assert taken_without_a_chart(parser, tokenised.distinct) == expected


def test_only_a_large_job_builds_it(monkeypatch):
    code = ChoiceCode(parse_grammar("S -> 'a' S | 'b'"), Lexicon("ab"))
    assert ChartParser(code.problem, "compiled").parse([[0, 1]]) == [(2, 2)]
    monkeypatch.setattr(compiled, "FOR_BEST", [])
    assert ChartParser(code.problem, "compiled").parse([[0] * 9999 + [1]]) == [(10_000, 10_000)]
    with pytest.raises(GrambitsError, match="operations"):
        ChartParser(code.problem, "compiled").parse([[0, 1]])


def test_a_derivation_too_long_for_its_stacks_goes_to_the_chart():
    doubling = "".join(f"E{n} -> E{n + 1} E{n + 1}\n" for n in range(9))
    code = ChoiceCode(parse_grammar(f"S -> E0 'a' | 'b'\n{doubling}E9 ->"), Lexicon("ab"))
    parser = ChartParser(code.problem, "compiled")
    assert taken_without_a_chart(parser, [[1], [0], [1]]) == [True, False, True]
