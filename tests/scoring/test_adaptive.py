import random
from importlib.resources import files
from math import log2

import pytest

from grambits.corpus.corpus import Corpus
from grambits.formats.loading import parse_grammar
from grambits.scoring.score import Scorer, score
from grambits.scoring.settings import Settings
from tests.oracle import random_grammar, random_sentences

PAPER = files("grambits_paper")


def derived(grammar, tokenised, choices="adaptive"):
    scorer = Scorer(tokenised, Settings(choices=choices))
    return scorer.derive(scorer.code(grammar))[0]


def bits(grammar, sentences):
    return score(parse_grammar(grammar), sentences, choices="adaptive").disambiguation_bits


@pytest.mark.parametrize(("number", "expected"), [(3, 7.492), (2, 33.846)])
def test_the_papers_grammars(number, expected):
    grammar, corpus = PAPER / f"grammar{number}.cfg", PAPER / "corpus.txt"
    result = score(grammar, corpus, choices="adaptive", free_stop=number == 2)
    assert result.disambiguation_bits == pytest.approx(expected, abs=5e-4)


def test_repeats_get_cheaper():
    result = score(parse_grammar("S -> 'a' | 'b'"), ["a", "a", "b", "a"], choices="adaptive")
    expected = [log2(2), log2(3 / 2), log2(4), log2(5 / 3)]
    assert [sentence.bits for sentence in result.per_sentence] == pytest.approx(expected)


def test_classes_that_narrow_alike_share_a_model():
    assert bits("S -> %[a-c] %[a-z] %any", ["a a b"]) == pytest.approx(log2(2 * 3 / 2 * 4))


def test_parsing_again_moves_to_the_rule_that_is_used_anyway():
    # Uniformly `a` is S's own word. After 20 uses of A, it is cheaper by way of A.
    grammar = "S -> 'a' | A B\nA -> 'a'\nB -> 'b' |"
    sentences = ["a b"] * 20 + ["a"]
    assert bits(grammar, sentences) == pytest.approx(log2(22 * 21) + log2(21))
    grammar = "S -> 'a' | A B\nA -> 'a' | 'c'\nB -> 'b' |"
    sentences = ["c"] * 20 + ["a b"] * 20 + ["a"]
    tokenised = Corpus(sentences).tokenised("words")
    assert list(derived(parse_grammar(grammar), tokenised, "uniform").analyses[-1].rules) == [0]
    assert list(derived(parse_grammar(grammar), tokenised).analyses[-1].rules) == [1, 2, 5]


def test_rounds_never_raise_the_total_and_sentences_add_up():
    generator, checked = random.Random(5), 0
    for _ in range(60):
        grammar = random_grammar(generator, classes=True)
        tokenised = Corpus(random_sentences(generator, grammar, 20)).tokenised("words")
        first, last = (derived(grammar, tokenised, c).adaptive() for c in ("uniform", "adaptive"))
        assert last.choice_bits <= first.choice_bits
        assert sum(last.each_choice_bits()) == pytest.approx(last.choice_bits, abs=1e-8)
        checked += last.choice_bits < first.choice_bits
    assert checked
