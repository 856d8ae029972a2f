"""Saved bits: values worked by hand, the definition computed slowly, and the laws."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from math import comb, log2
from pathlib import Path
from random import Random

import numpy as np
import pytest

from grambits import Corpus, load_corpus, load_grammar, parse_grammar, sample, score
from grambits.base.parallel import Execution
from grambits.engines.possible import finder
from grambits.grammar.rules import Grammar, Rule
from grambits.scoring.saving.saved_bits import listing_saving, saving
from grambits.scoring.saving.text_model import TextModel
from tests.oracle import all_strings, continues, language, random_grammar, random_sentences

ENGLISH = Path(__file__).parents[3] / "grammars" / "english"
NESTED = ["a b", "a a b b", "a a a b b b"]
MARK = None


def saved(grammar, sentences, alphabet="ascii", **execution):
    model = TextModel(Corpus(sentences).tokenised(grammar.unit), alphabet)
    return saving(grammar, model, Execution(**execution))


def slow_model(sentences):
    """P(x | y) for each token x and the mark, straight from the formulas."""
    pairs = Counter(pair for words in sentences for pair in pairwise([MARK, *words, MARK]))
    tokens = Counter(token for words in sentences for token in [*words, MARK])

    def probability(token, previous):
        alone = (tokens[token] + 1) / (tokens.total() + len(tokens))
        after = [count for (first, _), count in pairs.items() if first == previous]
        return (pairs[previous, token] + len(after) * alone) / (sum(after) + len(after))

    return lambda previous: {token: probability(token, previous) for token in tokens}


def random_jobs(seed, count):
    random = Random(seed)
    for _ in range(count):
        grammar = random_grammar(random, classes=True)
        yield grammar, [*random_sentences(random, grammar, 12), ("a", "b")]


@pytest.mark.parametrize(
    ("rules", "bits"),
    [
        ("S -> 'a' S 'b' | 'a' 'b'", 8.1069),
        ("S -> 'a' T\nT -> S 'b' | 'b' | 'a' 'b' 'b'", 8.1069),
        ("S -> A B\nA -> 'a' | 'a' A\nB -> 'b' | B 'b'", 2.0977),
        ("S -> 'a' 'b' | 'a' 'a' 'b' 'b'", 2.0698),
        ("S -> 'a' S | 'b' S |", 0),
    ],
)
def test_worked_values(rules, bits):
    result = saved(parse_grammar(rules), NESTED)
    assert result.bits == pytest.approx(bits, abs=5e-5)
    assert result.test_bits == pytest.approx(14.1069 - bits, abs=1e-4)


def test_the_worked_model():
    model = TextModel(Corpus(NESTED).tokenised("words"))
    assert model.probabilities(np.array([2]), np.array([0])) == pytest.approx([0.8472], abs=5e-5)
    assert model.bits == pytest.approx(14.1069, abs=5e-5)


@pytest.mark.parametrize(
    ("name", "bits"), [("real", 2078.3), ("loose", 1396.9), ("narrow", 869.2), ("vstar", 0)]
)
def test_english(name, bits):
    model = TextModel(load_corpus(ENGLISH / "test.txt").tokenised("words"))
    result = saving(load_grammar(ENGLISH / "grammars" / f"{name}.cfg"), model, Execution())
    assert (result.bits, result.model_bits) == pytest.approx((bits, 13391.1), abs=0.05)


def test_the_alphabet_is_part_of_the_lexicon():
    """After the start mark, `a` has (1 + P(a)) / 2, where P(a) = (1 + 2 / 99) / 4."""
    result = saved(parse_grammar('start: "a"'), ["a"])
    assert result.bits == pytest.approx(-2 * log2((1 + (1 + 2 / 99) / 4) / 2))


def test_they_are_what_a_code_with_renormalised_probabilities_saves():
    missed_in_all = 0
    for grammar, sentences in random_jobs(0, 25):
        after, derived = slow_model(sentences), set(language(grammar, "ab", 4))
        missed = sum(words not in derived for words in sentences)
        bits = log2(len(sentences) * comb(len(sentences), missed)) if missed else 0
        for words in sentences:
            for position, (previous, token) in enumerate(pairwise([MARK, *words, MARK])):
                shares, prefix = after(previous), words[:position]
                assert sum(shares.values()) == pytest.approx(1)
                if words in derived:
                    possible = [w for w in "ab" if continues(grammar, (*prefix, w), "ab")]
                    possible += [MARK] if prefix in derived else []
                    shares = {w: shares[w] / sum(map(shares.get, possible)) for w in possible}
                bits -= log2(shares[token])
        assert saved(grammar, sentences).test_bits == pytest.approx(bits)
        missed_in_all += missed
    assert missed_in_all > 10


def test_the_renormalised_probabilities_add_up_to_1():
    """So those of all the sentences of a finite language do."""
    random = Random(0)
    for _ in range(20):
        sentences = [*random.sample(all_strings("abc", 3), 8), tuple("abca")]
        grammar = Grammar(("S",), tuple(Rule(0, words) for words in sentences))
        model = TextModel(Corpus(sentences).tokenised("words"))
        bits = np.subtract(model.sentence_bits, saving(grammar, model, Execution()).sentence_bits)
        assert np.exp2(-bits).sum() == pytest.approx(1)


def test_two_grammars_of_one_language_save_exactly_the_same():
    random = Random(0)
    for grammar, sentences in random_jobs(1, 30):
        # Each rule also goes through a new nonterminal for the end of its body, and a cycle.
        rules, names = list(grammar.rules), list(grammar.names)
        for rule in grammar.rules:
            cut, tail = random.randint(0, len(rule.body)), len(names)
            names.append(f"T{tail}")
            rules += [Rule(rule.head, (*rule.body[:cut], tail)), Rule(tail, rule.body[cut:])]
            rules.append(Rule(tail, (tail,)))
        other = Grammar(tuple(names), tuple(random.sample(rules, len(rules))))
        assert saved(other, sentences) == saved(grammar, sentences)


@pytest.mark.parametrize(
    "rules",
    [
        "S -> S S | 'a' | 'b' |",
        "S -> 'a' S [9] | 'b' S [0.001] | [1]",
        "S -> 'a' A | 'b' S |\nA -> 'a' A | 'b' S |",
        "start: /./s*",
        "grammar Any; s: (WORD | OTHER)* EOF; WORD: [a-z]+; OTHER: .;",
    ],
)
def test_any_string_saves_0(rules):
    random = Random(0)
    sentences = [random.choices("ab", k=random.randrange(9)) for _ in range(30)]
    result = saved(parse_grammar(rules), sentences)
    assert (result.bits, all(result.covered)) == (0, True)


def test_a_smaller_language_that_covers_the_corpus_saves_at_least_as_much():
    random, strictly = Random(0), 0
    for grammar, _ in random_jobs(2, 40):
        sentences = random.choices(language(grammar, "ab", 4), k=8)
        body = tuple(random.choices([0, "a", "b"], k=random.randrange(4)))
        larger = replace(grammar, rules=(*grammar.rules, Rule(0, body)))
        gap = saved(grammar, sentences).bits - saved(larger, sentences).bits
        assert gap >= 0
        strictly += gap > 0
    assert strictly > 5


def test_a_listing_saves_what_its_grammar_does():
    random = Random(0)
    for _ in range(40):
        listed = random.sample(all_strings("abc", 3), random.randrange(20))
        sentences = [*random.choices(all_strings("ab", 3), k=10), ("a", "b")]
        grammar = Grammar(("S",), tuple(Rule(0, words) for words in listed))
        wanted = saved(grammar, sentences)
        found = listing_saving(listed, TextModel(Corpus(sentences).tokenised("words")))
        assert found.covered == wanted.covered
        assert found.sentence_bits == pytest.approx(wanted.sentence_bits)


def test_a_listing_may_have_characters_that_only_the_alphabet_has():
    model = TextModel(Corpus(["ab"]).tokenised("chars"))
    wanted = saved(parse_grammar('start: "ab" | "xy" | "aé"'), ["ab"])
    found = listing_saving([tuple("ab"), tuple("xy"), tuple("aé")], model)
    assert found.bits == pytest.approx(wanted.bits)


@pytest.mark.parametrize(
    ("rules", "texts"),
    [
        ('start: /if\\b/ /[a-z]+/\n%ignore " "', ["if x", "ifx"]),
        ('start: "a" "b"\n%ignore /#.*/\n%ignore "\\n"', ["a#c\nb", "a#b"]),
    ],
)
def test_lookarounds_and_ignored_text_only_decide_coverage(rules, texts):
    grammar, plain = parse_grammar(rules), parse_grammar(rules, scanner=False)
    result, unchecked = saved(grammar, texts), saved(plain, texts)
    assert (result.covered, unchecked.covered) == ([True, False], [True, True])
    assert result.sentence_bits == [unchecked.sentence_bits[0], 0]
    flags = [each.covered for each in score(grammar, texts).per_sentence]
    model = TextModel(Corpus(texts).tokenised("chars"))
    assert saving(grammar, model, Execution(), covered=flags) == result


def test_a_lexer_rules_out_more_than_its_plain_rules():
    rules = "grammar Let; s: 'let' ID EOF; ID: [a-z]+; WS: ' ' -> skip;"
    scanned, plain = (parse_grammar(rules, scanner=own) for own in (True, False))
    assert saved(scanned, ["let x"]).bits > saved(plain, ["let x"]).bits


def test_an_empty_corpus():
    model = TextModel(Corpus([]).tokenised("words"))
    assert saving(parse_grammar("S -> 'a'"), model, Execution()).test_bits == 0
    assert listing_saving([()], model).test_bits == 0


def test_an_empty_language_and_an_empty_sentence():
    assert saved(parse_grammar("S -> 'c'"), NESTED).bits == pytest.approx(-log2(3))
    assert saved(parse_grammar("S -> 'a' |"), [(), ()]).sentence_bits == [0, 0]


@pytest.mark.parametrize(
    "rules",
    [
        "S -> S S | 'a' S 'b' | 'a' | 'c'",
        "grammar E; s: e EOF; e: e '+' e | '(' e ')' | ID; ID: [ab]+; WS: ' ' -> skip;",
    ],
)
def test_cores_and_a_cluster_change_nothing(rules, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(finder, "TOKENS_PER_TASK", 100)
    grammar = parse_grammar(rules)
    sentences = list(sample(grammar, 300, free_choices=20))
    model = TextModel(Corpus(sentences).tokenised(grammar.unit))
    assert len(model.sentences.tasks()) > 2
    alone = saving(grammar, model, Execution(jobs=1))
    assert saving(grammar, model, Execution(jobs=3)) == alone
    local = {"host": "127.0.0.1", "dashboard_address": None, "processes": False}
    with LocalCluster(n_workers=2, protocol="tcp://", **local) as cluster:
        assert saving(grammar, model, Execution(scheduler=cluster.scheduler_address)) == alone
