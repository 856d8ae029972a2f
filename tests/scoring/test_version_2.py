"""The alphabet, `auto`, and adaptive choices summed over derivations."""

import pickle
from collections import Counter
from itertools import product
from math import exp, factorial, gamma, log, log2, prod
from random import Random

import pytest

import grambits
from grambits import Corpus, parse_grammar, score
from grambits.judging.comparing.contenders import GivenGrammar
from grambits.scoring.settings import Settings
from grambits.scoring.variational import digamma
from tests.oracle import random_grammar, random_sentences

EULER = 0.5772156649015329


def adaptive(grammar, corpus, ambiguity, **options):
    return score(grammar, corpus, choices="adaptive", ambiguity=ambiguity, **options)


def test_a_class_is_priced_over_the_alphabet():
    letters, anything = (parse_grammar(f"start: /{regex}/") for regex in ("[a-z]", "(?s:.)"))
    bits = [
        score(grammar, ["a", "b"], alphabet=alphabet, choices="uniform").disambiguation_bits
        for alphabet in ("corpus", "ascii")
        for grammar in (letters, anything)
    ]
    assert bits == pytest.approx([2, 2, 2 * log2(26), 2 * log2(95 + 3)])


def test_the_alphabet_comes_last_in_the_lexicon_and_is_not_spelled():
    grammar, corpus = parse_grammar('start: "b" "é"'), Corpus(["bé"])
    ascii_, own = (score(grammar, corpus, alphabet=alphabet) for alphabet in ("ascii", "corpus"))
    assert ascii_.tokenised.lexicon.words[:7] == ("b", "é", "\t", "\n", "\r", " ", "!")
    assert len(ascii_.tokenised.lexicon) == 99
    assert ascii_.header_bits == own.header_bits
    assert own.signature == ascii_.signature.replace("best", "best|corpus-alphabet")


def test_the_alphabet_leaves_words_alone():
    first, second = (
        score(parse_grammar("S -> %any"), ["a"], alphabet=a) for a in ("ascii", "corpus")
    )
    assert (first, first.signature) == (second, second.signature)


@pytest.mark.parametrize("alphabet", ["ascii", "corpus"])
def test_trees_keys_and_exports_use_the_alphabet_of_the_score(alphabet, write):
    grammar, corpus = parse_grammar('start: /[a-z]/ /[0-9]/ "!"?'), Corpus(["q1"])
    result = score(grammar, corpus, choices="uniform", alphabet=alphabet)
    [tree] = grambits.derive(grammar, corpus, alphabet=alphabet)[0].derivations
    assert tree.bits == pytest.approx(result.disambiguation_bits)
    assert grambits.replay(grammar, tree.keys, corpus, alphabet=alphabet) == [("q", "1")]
    export = write("g.pl", grambits.to_prolog(grammar))
    assert grambits.complexity(export, corpus, alphabet=alphabet).bits == result.grammar_bits


@pytest.mark.parametrize(
    ("sentences", "choices", "bits"),
    [("ab", "uniform", 2), ("aaa", "adaptive", 2), ("a", "uniform", 1), ("aab", "uniform", 3)],
)
def test_auto_takes_the_shorter_message_and_uniform_on_a_tie(sentences, choices, bits):
    result = score(parse_grammar("S -> 'a' | 'b'"), list(sentences))
    assert (result.choices, result.disambiguation_bits) == (choices, pytest.approx(bits))


@pytest.mark.parametrize("ambiguity", ["best", "sum"])
def test_auto_is_the_least_of_both_escapes_included(ambiguity):
    random, taken = Random(1), Counter()
    for _ in range(25):
        grammar = random_grammar(random, classes=True)
        corpus = Corpus(random_sentences(random, grammar, random.choice([2, 5, 12])))
        uniform, adapted, auto = (
            score(grammar, corpus, choices=choices, ambiguity=ambiguity)
            for choices in ("uniform", "adaptive", "auto")
        )
        assert auto.total_bits == pytest.approx(min(uniform.total_bits, adapted.total_bits))
        same = uniform if auto.choices == "uniform" else adapted
        assert [s.bits for s in auto.per_sentence] == pytest.approx(
            [s.bits for s in same.per_sentence]
        )
        covered = [sentence.bits for sentence in auto.per_sentence if sentence.covered]
        assert sum(covered) == pytest.approx(auto.disambiguation_bits)
        taken[auto.choices] += 1
    assert min(taken["uniform"], taken["adaptive"]) >= 3


def test_a_weighted_grammar_keeps_its_weights():
    assert score(parse_grammar("S -> 'a' [1] | 'b' [9]"), ["a"] * 50).choices == "weights"


def test_digamma():
    assert digamma(1) == pytest.approx(-EULER, abs=1e-14)
    assert digamma(1.5) == pytest.approx(2 - EULER - 2 * log(2), abs=1e-14)
    assert digamma(101) == pytest.approx(sum(1 / n for n in range(1, 101)) - EULER, abs=1e-14)


def test_the_bound_by_hand():
    """Two ways to derive `a`, with counts p and 1 - p. At the start p is 1."""
    p, bounds = 1.0, []
    for _ in range(11):
        one, other = (exp(digamma(1 + c) - digamma(3)) for c in (p, 1 - p))
        add_one = log2(2 / (gamma(1 + p) * gamma(2 - p)))
        bounds.append(-log2(one + other) + add_one + p * log2(one) + (1 - p) * log2(other))
        p = one / (one + other)
    result = adaptive(parse_grammar("S -> A | 'a'\nA -> 'a'"), ["a"], "sum")
    assert result.disambiguation_bits == pytest.approx(min(bounds), abs=1e-5)
    assert (result.is_bound, result.as_dict()["bound"]) == (True, True)


def test_the_bound_equals_the_adaptive_code_without_ambiguity():
    grammar = parse_grammar("S -> '(' S ')' S | %[a-c] S |")
    corpus = Corpus(["( a ) b", "( ( ) c c )", "a", "a", ") ("])
    best, summed = (adaptive(grammar, corpus, ambiguity) for ambiguity in ("best", "sum"))
    assert (summed, summed.per_sentence) == (best, best.per_sentence)


def mixture_bits(grammar, derived):
    """-log₂ of the add-one probability, summed over every combination of derivations."""
    sizes = {
        name: len(rules) for name, rules in zip(grammar.names, grammar.alternatives, strict=True)
    }
    total = 0.0
    for trees in product(*(sentence.derivations for sentence in derived)):
        picks = [(n.label, n.key) for tree in trees for n in tree.nodes if n.key is not None]
        uses = Counter(name for name, _ in picks)
        odds = prod(factorial(sizes[m] + n - 1) / factorial(sizes[m] - 1) for m, n in uses.items())
        total += prod(map(factorial, Counter(picks).values())) / odds
    return -log2(total)


def test_the_bound_lies_between_the_exact_mixture_and_the_adaptive_code():
    random, strictly = Random(2), 0
    for _ in range(250):
        grammar = random_grammar(random)
        sentences = random_sentences(random, grammar, 3)
        derived = grambits.derive(grammar, sentences, 10)
        if any(sentence.count is None or sentence.count > 10 for sentence in derived):
            continue
        exact = mixture_bits(grammar, derived)
        best, summed = (
            adaptive(grammar, sentences, a).disambiguation_bits for a in ("best", "sum")
        )
        assert exact - 1e-9 <= summed <= best
        strictly += exact + 0.01 < summed < best - 0.01
    assert strictly >= 10


def test_the_bound_is_never_above_the_adaptive_code_with_cycles_and_classes():
    random, lower = Random(3), 0
    for _ in range(20):
        grammar = random_grammar(random, classes=True)
        corpus = Corpus(random_sentences(random, grammar, 8))
        best, summed = (adaptive(grammar, corpus, ambiguity) for ambiguity in ("best", "sum"))
        in_prolog = adaptive(grammar, corpus, "sum", engine="prolog")
        assert 0 <= summed.disambiguation_bits <= best.disambiguation_bits
        assert in_prolog.total_bits == pytest.approx(summed.total_bits)
        lower += summed.disambiguation_bits < best.disambiguation_bits
    assert lower >= 5


@pytest.mark.parametrize(
    ("weights", "options", "code"),
    [
        ("", {}, ("adaptive", "sum")),
        ("", {"ambiguity": "best"}, ("adaptive", "best")),
        ("", {"free_stop": True}, ("adaptive", "best")),
        ("", {"choices": "adaptive"}, ("adaptive", "best")),
        ("", {"choices": "uniform"}, ("uniform", "best")),
        ("", {"choices": "uniform", "ambiguity": "sum"}, ("uniform", "sum")),
        ("[1]", {}, ("weights", "best")),
    ],
)
def test_held_out_text_is_adaptive_and_summed_unless_told_otherwise(weights, options, code):
    contender = GivenGrammar("", parse_grammar(f"S -> S S {weights} | 'a' {weights}"))
    train, test = (Corpus([text]).tokenised("words") for text in ("a a", "a a a a"))
    result = contender.held_out(contender.score(train, Settings(**options)), test)
    assert (result.choices, result.ambiguity) == code
    assert sum(result.sentence_bits) == pytest.approx(result.bits)
    if code[0] == "adaptive":
        # All five derivations make the same choices: 3 and 4 more, after 1 and 2.
        best = log2(prod(range(5, 12)) / (prod(range(2, 5)) * prod(range(3, 7))))
        assert result.bits == pytest.approx(best - log2(5) if code[1] == "sum" else best)


def test_a_language_that_is_said_to_be_empty_is_scored():
    result = score(parse_grammar('{"<start>": []}'), ["ab", ""])
    assert (result.covered, result.failures) == (0, {0: 0, 1: 0})


def test_a_score_can_go_to_another_process():
    result = score(parse_grammar("S -> 'a' | 'b'"), ["a"] * 5 + ["c"])
    copy = pickle.loads(pickle.dumps(result))
    assert (copy, copy.per_sentence) == (result, result.per_sentence)
