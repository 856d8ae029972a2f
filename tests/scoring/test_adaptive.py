import random
from dataclasses import replace
from importlib.resources import files
from math import log2

import pytest

from grambits.corpus.corpus import Corpus
from grambits.formats.loading import parse_grammar
from grambits.scoring import derived as derived_module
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
    assert list(derived(parse_grammar(grammar), tokenised, "uniform").analyses()[-1].rules) == [0]
    assert list(derived(parse_grammar(grammar), tokenised).analyses()[-1].rules) == [1, 2, 5]


def test_the_bits_of_the_sentences_add_up():
    generator, ambiguous = random.Random(5), 0
    for _ in range(30):
        grammar = random_grammar(generator, classes=True)
        tokenised = Corpus(random_sentences(generator, grammar, 20)).tokenised("words")
        found = derived(grammar, tokenised)
        coding = found.adaptive()
        assert sum(coding.choice_bits_by_sentence()) == pytest.approx(coding.choice_bits, abs=1e-8)
        ambiguous += bool(found.ambiguous)
    assert ambiguous >= 10


@pytest.mark.parametrize("choices", ["uniform", "adaptive"])
def test_parsing_in_batches_changes_nothing(monkeypatch, choices):
    generator, partly_covered = random.Random(8), 0
    for _ in range(10):
        grammar = random_grammar(generator, classes=True)
        sentences = [*random_sentences(generator, grammar, 20), ["stranger"]] * 2
        whole = score(grammar, sentences, choices=choices)
        with monkeypatch.context() as patch:
            patch.setattr(derived_module, "SENTENCES_PER_BATCH", 3)
            batched = score(grammar, sentences, choices=choices)
        assert (batched, batched.per_sentence) == (whole, whole.per_sentence)
        partly_covered += 0 < whole.covered < whole.sentences
    assert partly_covered >= 5


def shuffled(grammar, generator):
    """The same grammar with its rules in another order, and its nonterminals renumbered."""
    new = generator.sample(range(len(grammar.names)), len(grammar.names))

    def renumbered(symbol):
        return new[symbol] if isinstance(symbol, int) else symbol

    rules = [
        rule._replace(head=new[rule.head], body=tuple(map(renumbered, rule.body)))
        for rule in generator.sample(grammar.rules, len(grammar.rules))
    ]
    return replace(grammar, rules=tuple(rules), start=new[grammar.start])


def totals_when_shuffled(grammar, sentences, generator, times, **settings):
    return [
        score(
            shuffled(grammar, generator), generator.sample(sentences, len(sentences)), **settings
        ).total_bits
        for _ in range(times)
    ]


@pytest.mark.parametrize("settings", [{}, {"ambiguity": "sum"}, {"free_stop": True}], ids=str)
def test_the_order_of_rules_names_and_sentences_leaves_the_total_alone(settings):
    generator = random.Random(8)
    for _ in range(25):
        grammar = random_grammar(generator, classes=True)
        sentences = random_sentences(generator, grammar, 12)
        totals = totals_when_shuffled(
            grammar, sentences, generator, 3, choices="adaptive", **settings
        )
        assert max(totals) - min(totals) < 1e-5, grammar.rules


@pytest.mark.parametrize(
    ("grammar", "sentences"),
    [
        # A phrase can attach to the verb or to the noun, at exactly the same uniform cost.
        ("S -> V\nV -> 'v' N | V P\nN -> 'n' | N P\nP -> 'p' N", ["v n", "v n p n", "v n p n p n"]),
        # A and B can be swapped, but the two places must agree on one of them.
        ("S -> A | B | 'x' T\nT -> A | B\nA -> 'a' | 'b'\nB -> 'a' | 'b'", ["a", "x a"]),
        # The expected counts of L and R are equal, though the rules are not alike.
        ("S -> L 'c' | 'a' R\nL -> 'a' 'b' | 'x'\nR -> 'b' 'c' | 'y'", ["a b c", "x c", "a y"]),
    ],
)
def test_exact_ties_leave_the_total_alone(grammar, sentences):
    totals = totals_when_shuffled(
        parse_grammar(grammar), sentences * 5, random.Random(0), 12, choices="adaptive"
    )
    assert max(totals) - min(totals) < 1e-9
