import pickle
from collections import defaultdict
from dataclasses import replace
from random import Random

import pytest

from grambits import Corpus, GrambitsError, parse_grammar, score, to_cfg
from grambits.grammar.rules import Grammar, Rule
from grambits.grammar.transforms import fold, merge, rename, reweight, trim, unfold
from tests.oracle import random_grammar

LONGEST = 4


def probabilities(grammar, rounds=60):
    """Of each short sentence, by putting the rules into each other again and again."""
    totals = defaultdict(float)
    for rule in grammar.rules:
        totals[rule.head] += rule.weight
    known = defaultdict(dict)
    for _ in range(rounds):
        found = defaultdict(lambda: defaultdict(float))
        for rule in grammar.rules:
            texts = [("", rule.weight / totals[rule.head])]
            for symbol in rule.body:
                parts = known[symbol] if isinstance(symbol, int) else {symbol: 1.0}
                texts = [
                    (text + part, p * q)
                    for text, p in texts
                    for part, q in parts.items()
                    if len(text + part) <= LONGEST
                ]
            for text, p in texts:
                found[rule.head][text] += p
        known = found
    return dict(known[grammar.start])


def language(grammar):
    return set(probabilities(grammar, rounds=14))


def grammars(count, **options):
    """Seeded grammars that have a short sentence, each with its generator."""
    drawn = ((random, random_grammar(random, **options)) for random in map(Random, range(10**6)))
    fertile = (pair for pair in drawn if language(pair[1]))
    return [next(fertile) for _ in range(count)]


def written(grammar):
    def name(symbol):
        return grammar.names[symbol] if isinstance(symbol, int) else symbol

    return [(name(r.head), " ".join(map(name, r.body)), r.weight) for r in grammar.rules]


def test_trim_keeps_the_language_and_leaves_nothing_to_trim():
    shrunk = 0
    for _, grammar in grammars(40):
        trimmed = trim(grammar)
        assert language(trimmed) == language(grammar)
        assert trim(trimmed) == trimmed
        shrunk += len(trimmed.rules) < len(grammar.rules)
    assert shrunk >= 10


def test_trim_removes_each_kind_of_useless_rule():
    text = "S -> A [1] | B 'x' [1] | C [0]\nA -> 'a' [1]\nB -> B [1]\nC -> 'c' [1]\nD -> S [1]"
    trimmed = trim(parse_grammar(text))
    assert written(trimmed) == [("S", "A", 1), ("A", "a", 1)]
    assert trimmed.names == ("S", "A")
    assert [rule.place.line for rule in trimmed.rules] == [1, 2]


def test_trim_keeps_the_labels_inside_a_fragment():
    grammar = parse_grammar("(S (A a) (B b)) 1\n(U u) 1\n", format="stsg")
    trimmed = trim(grammar)
    assert [trimmed.names[node.label] for node in trimmed.rules[0].inner] == ["A", "B"]
    assert "U" not in trimmed.names


def test_renaming_changes_no_score():
    grammar = parse_grammar("S -> A S | A\nA -> 'a'")
    renamed = rename(grammar, {"S": "A", "A": "S"})
    assert written(renamed)[0] == ("A", "S A", 1)
    assert score(renamed, ["a a"]).total_bits == score(grammar, ["a a"]).total_bits


def test_merging_only_adds_sentences():
    grown = 0
    for random, grammar in grammars(40):
        pair = random.choices(range(len(grammar.names)), k=2)
        merged = merge(grammar, *pair)
        assert len(merged.names) == len(grammar.names) - (pair[0] != pair[1])
        assert language(merged) >= language(grammar)
        grown += language(merged) > language(grammar)
    assert grown >= 3


def test_merging_adds_the_weights_of_equal_rules_and_drops_loops():
    grammar = parse_grammar("S -> A [1] | B [2]\nA -> 'a' [3] | B [9]\nB -> 'a' [4] | 'b' A [5]")
    assert written(merge(grammar, "A", "B")) == [("S", "A", 3), ("A", "a", 7), ("A", "b A", 5)]
    merged = merge(grammar, "B", "S")
    assert merged.names[merged.start] == "B"


def test_unfolding_keeps_every_probability():
    tried = 0
    for random, grammar in grammars(25, weighted=True):
        sites = [
            (index, position)
            for index, rule in enumerate(grammar.rules)
            for position, symbol in enumerate(rule.body)
            if isinstance(symbol, int)
        ]
        if sites:
            unfolded = unfold(grammar, *random.choice(sites))
            assert probabilities(unfolded) == pytest.approx(probabilities(grammar), abs=1e-3)
            tried += 1
    assert tried >= 15


def test_unfolding_undoes_folding():
    for random, grammar in grammars(40, weighted=True):
        body = max((rule.body for rule in grammar.rules), key=len)[: random.randint(1, 2)]
        if not body:
            continue
        edited, new = fold(grammar, body), len(grammar.names)
        assert language(edited) == language(grammar)
        while sites := [
            (i, r.body.index(new)) for i, r in enumerate(edited.rules) if new in r.body
        ]:
            edited = unfold(edited, *sites[0])
        assert edited.rules[:-1] == grammar.rules


def test_folding_goes_from_left_to_right_under_a_fresh_name():
    folded = fold(parse_grammar("X -> 'a' 'a' 'a' | 'b'"), ["a", "a"])
    assert written(folded) == [("X", "X_2 a", 1), ("X", "b", 1), ("X_2", "a a", 1)]


def test_reweighting_prices_the_choices():
    grammar = parse_grammar("S -> 'a' | 'b'")
    weighted = reweight(grammar, [3, 1])
    assert score(weighted, ["b"]).disambiguation_bits == 2
    assert reweight(weighted, None) == grammar


def test_an_edit_scores_as_its_text_does():
    for _, grammar in grammars(10):
        edited = trim(merge(grammar, 0, len(grammar.names) - 1))
        corpus = Corpus([list(text) for text in sorted(language(edited))])
        again = parse_grammar(to_cfg(edited))
        assert score(edited, corpus).total_bits == pytest.approx(score(again, corpus).total_bits)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda g: rename(g, {"Z": "Y"}), "no nonterminal Z"),
        (lambda g: rename(g, {"A": "S"}), "one name"),
        (lambda g: merge(g, "S", 7), "no nonterminal 7"),
        (lambda g: fold(g, ["z"]), "no rule has"),
        (lambda g: fold(g, []), "no rule has"),
        (lambda g: unfold(g, 5, 0), "no symbol 0 of rule 5"),
        (lambda g: unfold(g, 1, 0), "no nonterminal"),
        (lambda g: reweight(g, [1]), "1 weights for 2 rules"),
        (lambda g: reweight(g, [1, -1]), "negative"),
        (lambda g: reweight(g, [1, float("nan")]), "weights of A add up to nan"),
    ],
)
def test_a_bad_edit_is_refused(edit, message):
    with pytest.raises(GrambitsError, match=message):
        edit(parse_grammar("S -> A\nA -> 'a'"))


def test_a_loaded_grammar_follows_the_unit_of_its_corpus():
    grammar = pickle.loads(pickle.dumps(parse_grammar("S -> 'A' | 'b'")))
    assert score(grammar, Corpus(["a", "B"], tokens="text")).covered == 2


@pytest.mark.parametrize(
    "edit", [lambda g: replace(g, rules=g.rules[:1]), lambda g: trim(reweight(g, [1, 0]))]
)
def test_an_edited_grammar_never_gets_its_old_rules_back(edit):
    edited = edit(parse_grammar("S -> 'a' | 'b'"))
    assert score(edited, ["a", "b"]).covered == 1
    with pytest.raises(GrambitsError, match="over words and the corpus over text"):
        score(edited, Corpus(["a", "b"], tokens="text"))


def test_a_grammar_can_be_made_of_rules():
    grammar = Grammar(("S",), (Rule(0, ("a", 0)), Rule(0, ())))
    assert score(grammar, ["a a"]).disambiguation_bits == 3
