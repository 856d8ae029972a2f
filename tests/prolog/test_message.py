import math
import random
from dataclasses import replace
from importlib.resources import files

import pytest

from grambits.corpus.lexicon import Lexicon
from grambits.corpus.reading import load_corpus
from grambits.formats.loading import load_grammar, parse_grammar
from grambits.grammar.classes import ANY, Characters, Unknown
from grambits.grammar.rules import Grammar, Rule
from grambits.grammar.trees.outline import Inner
from grambits.prolog.class_goals import narrowed_goal
from grambits.prolog.message import grammar_bits, grammar_message
from grambits.prolog.symbols import Functor, Punctuation, Variable
from grambits.prolog.translation import clauses
from tests.oracle import random_grammar

PAPER = files("grambits_paper")
LEXICON = load_corpus(PAPER / "corpus.txt").tokenised("words").lexicon


@pytest.mark.parametrize(("number", "bits"), [(1, 96.547), (2, 53.087), (3, 168.851)])
def test_the_papers_grammars(number, bits):
    grammar = load_grammar(PAPER / f"grammar{number}.cfg")
    assert grammar_bits(grammar, LEXICON) == pytest.approx(bits, abs=5e-4)


def test_the_parts_of_grammar_3():
    message = grammar_message(load_grammar(PAPER / "grammar3.cfg"), LEXICON)
    assert [round(event.bits(), 3) for event in message] == [12, 0, 107.597, 30.910, 18.344, 0]


def test_a_rule_to_stop():
    grammar = parse_grammar("S -> v S |\nv -> %any")
    assert grammar_bits(grammar, LEXICON) == pytest.approx(66.929, abs=5e-4)


def test_a_word_outside_the_lexicon_is_spelled():
    # Header 3 + 1 + 1 + 3; six kinds after a kind not seen before, then `end` after `stop` again.
    expected = 8 + 24 + 6 * math.log2(10) + math.log2(11) + math.log2(7)
    assert grammar_bits(parse_grammar("S -> 'ox'"), LEXICON) == pytest.approx(expected)


def test_atis(data):
    lexicon = load_corpus(data / "atis/sentences.txt").tokenised("words").lexicon
    bits = grammar_bits(load_grammar(data / "atis/atis.cfg"), lexicon)
    assert bits == pytest.approx(233834.091, abs=5e-4)


def test_names_and_rule_order_change_no_bit():
    generator, lexicon = random.Random(2), Lexicon("abc")
    for _ in range(300):
        grammar = random_grammar(generator, classes=True, words="abxy")
        new = generator.sample(range(len(grammar.names)), len(grammar.names))
        rules = [
            Rule(new[head], tuple(new[s] if isinstance(s, int) else s for s in body))
            for head, body, *_ in generator.sample(grammar.rules, len(grammar.rules))
        ]
        renamed = replace(grammar, rules=tuple(rules), start=new[0])
        assert grammar_bits(renamed, lexicon) == grammar_bits(grammar, lexicon)


def shown(body, inner=(), words="abcdef"):
    def text(symbol):
        if isinstance(symbol, Variable):
            return f"_{symbol.number}"
        return symbol.text if isinstance(symbol, Functor | Punctuation) else str(symbol)

    grammar = Grammar(("S", "A", "B"), (Rule(0, body, inner=inner),))
    return " ".join(map(text, clauses(grammar.rules, narrowed_goal(Lexicon(words)))[2:-1]))


def test_neighbouring_words_share_a_list():
    assert shown(("a", ANY, 1, ANY, "b")) == "[ a _0 ] 1 [ _1 b ]"
    assert shown(()) == "[ ]"


def test_a_class_is_narrowed_to_runs_of_the_sorted_lexicon():
    letters = Characters.of([(ord("a"), ord("c")), (ord("e"), ord("g")), (ord("z"), ord("z"))])
    assert shown((letters,), words="zfxba") == "one_of [ a f z z ]"
    assert shown((letters,), words="12") == "one_of [ ]"
    assert shown((Unknown("lower"),)) == "unknown lower"


def test_a_fragment_shows_its_inner_nodes():
    inner = (Inner(1, 0, 4, 1), Inner(2, 1, 3, 2), Inner(2, 5, 5, 1))
    expected = "inner 1 , [ a ] , inner 2 [ b c ] 0 [ d ] inner 2 [ ]"
    assert shown(("a", "b", "c", 0, "d"), inner) == expected
