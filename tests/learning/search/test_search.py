"""Grammars are written as `Sab:2`, a rule and its uses. `^` is the root and `N` a new head."""

import math
from collections import Counter
from itertools import pairwise, product
from random import Random

import pytest

from grambits.learning.brackets import balanced_ends, cut_at_brackets, find_brackets
from grambits.learning.parsing import TokenParser, estimated_recall, usage_in
from grambits.learning.pricing import bits
from grambits.learning.rules import (
    NEW,
    ROOT,
    Edit,
    Rewrite,
    by_head,
    edited,
    renaming,
    summed,
    terminal,
)
from grambits.learning.search import perturbing
from grambits.learning.search.descent import Clock, Descent, TrainingSet
from grambits.learning.search.expressions import with_expressions
from grambits.learning.search.generalising import generalisations
from grambits.learning.search.lengths import is_cut_off, length_bits
from grambits.learning.search.patching import LONGEST_SHORT_GOAL, patched
from grambits.learning.search.phrases import PhraseBoundaries
from grambits.learning.search.prices import Prices
from grambits.learning.search.runs import Fresh, SearchRun
from grambits.learning.search.specialising import specialisations

TERMINALS = {name: terminal(10 + number) for number, name in enumerate("abcnxyz(),;+-%")}
SYMBOLS = str.maketrans({"^": ROOT, "N": NEW, "S": "\6", "E": "\10", **TERMINALS})
MATCHES = {symbol: {symbol: 0.0} for symbol in TERMINALS.values()}
BRACKETS = {TERMINALS["("]: TERMINALS[")"]}
ROLES = {symbol: "n" if name.isalpha() else name for name, symbol in TERMINALS.items()}
ROLES |= {TERMINALS["-"]: "+", TERMINALS["%"]: "k"}
COSTS = bits.SearchCosts(1.0)


def coded(text):
    return text.translate(SYMBOLS)


def grammar(text):
    pairs = (each.partition(":") for each in text.split())
    return {coded(rule): int(uses or 1) for rule, _, uses in pairs}


def after(counts, move):
    edit = Prices(counts, COSTS).as_edit(move)
    return summed([*counts.items(), *zip(*edit, strict=True)])


def random_body(random, shortest, longest):
    return coded("".join(random.choices("abcSE", k=random.randint(shortest, longest))))


def random_grammar(random):
    rules = [coded(random.choice("SE")) + random_body(random, 1, 5) for _ in range(8)]
    return grammar("^S:5") | summed((rule, random.randint(1, 6)) for rule in rules)


def adaptive_nats(uses):
    sent = [bits.PRIOR + earlier for times in uses for earlier in range(times)]
    return sum(math.log((len(uses) * bits.PRIOR + i) / count) for i, count in enumerate(sent))


def slow_bits(counts):
    contexts, pairs, nats = Counter(), Counter(), 0.0
    for rule in counts:
        for pair in pairwise(["start of " + rule[0], *rule[1:], "end"]):
            nats += COSTS.symbol + math.log(contexts[pair[0]] + bits.CONCENTRATION)
            nats += -math.log(pairs[pair]) if pairs[pair] else bits.NEW_PAIR
            nats += 0 if contexts[pair[0]] else bits.NEW_CONTEXT
            contexts[pair[0]] += 1
            pairs[pair] += 1
    nats *= bits.RULES_WEIGHT
    for head, rules in by_head(counts).items():
        bases = [uses for rule, uses in rules.items() if rule[1:2] != head]
        tails = [uses for rule, uses in rules.items() if rule[1:2] == head]
        unfinished = sum(uses for rule, uses in rules.items() if rule[1:].endswith(head))
        nats += adaptive_nats(bases) + adaptive_nats([*tails, max(sum(bases) - unfinished, 0)])
    return nats / math.log(2)


def test_the_objective_of_one_rule():
    # Both b and the end cost 2.5 bits as symbols, 4 as new pairs, 2 and 1 for their new contexts.
    costs = bits.SearchCosts(1 / bits.RULES_WEIGHT)
    assert Prices(grammar("Sb:3"), costs).bits == pytest.approx(19)


@pytest.mark.parametrize("seed", range(20))
def test_the_objective_equals_a_slow_one(seed):
    counts = random_grammar(Random(seed))
    assert Prices(counts, COSTS).bits == pytest.approx(slow_bits(counts))


@pytest.mark.parametrize("seed", range(20))
def test_a_price_is_the_difference_of_the_totals_and_leaves_the_table_unchanged(seed):
    random = Random(seed)
    counts = random_grammar(random)
    moves = [renaming(coded("E"), coded("S")), renaming(coded("a"), coded("b"))]
    for rule in list(counts)[1:]:
        other, uses = random_body(random, 0, 2), random.randint(1, counts[rule])
        moves.append((Rewrite(rule[1:3], NEW), Rewrite(other, NEW, lefts=coded("ab"))))
        moves.append((Rewrite(rule[-2:], coded("E")),))
        moves.append(Edit.of([(rule, -uses), (rule + other, uses)]))
    prices = Prices(counts, COSTS)
    table = prices.table.keys.tolist(), prices.table.counts.tolist()
    allowed = {move: price for move, price in prices.of(moves).items() if price < math.inf}
    assert (prices.table.keys.tolist(), prices.table.counts.tolist()) == table
    assert {type(move) for move in allowed} == {tuple, Edit}
    for move, price in allowed.items():
        assert price == pytest.approx(slow_bits(after(counts, move)) - slow_bits(counts), abs=1e-6)


def test_impossible_moves_and_lists_of_empty_items_have_no_finite_price():
    moves = [(Rewrite(coded("z"), NEW),), Edit((coded("Sa"),), (-3,)), Edit((coded("S"),), (1,))]
    assert Prices(grammar("^S Sa:2 SS,S"), COSTS).of(moves) == dict.fromkeys(moves, math.inf)


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        pytest.param("^S:2 Saxc Sayzc", "^S:2 SaNc:2 Nx Nyz", id="substitution"),
        pytest.param("^S:2 Sac Saxc", "^S:2 SaNc:2 N Nx", id="option"),
        pytest.param("^S:2 S(x) S(x,x)", "^S:2 S(N):2 Nx:3 NN,N", id="list"),
        pytest.param("^S:2 S(E) S(E+E) En:3", "^S:2 S(E):2 En:3 EE+E", id="operator"),
        pytest.param("^S Sa;b;c", "^S Sa Sb Sc SS;S:2", id="cut"),
        pytest.param("^S:3 Sb Saba Sbabab", "^S:3 Sb:3 SaSa:2 SbSb", id="nesting"),
    ],
)
def test_generalisations(before, expected):
    counts, boundaries = (
        grammar(before),
        PhraseBoundaries(set(coded("abcnxyz(")), set(coded("abcnxyz)"))),
    )
    moves = generalisations(counts, BRACKETS, boundaries, Random(0))
    assert grammar(expected) in [after(counts, move) for move in moves]


@pytest.mark.parametrize(
    "expected",
    [
        pytest.param("^S:4 Sax Say SbE:2 Ex Ez", id="unfolding"),
        pytest.param("^S:4 SaN:2 SbE:2 Nx Ny Ex Ez", id="splitting"),
        pytest.param("^S:4 SaN:2 SbE:2 Nx:2 Ny EN Ez", id="layering"),
    ],
)
def test_specialisations(expected):
    counts = grammar("^S:4 SaE:2 SbE:2 Ex:2 Ey Ez")
    usage = usage_in(TokenParser(counts, MATCHES).trees(list(map(coded, ["ax", "ay", "bx", "bz"]))))
    moves = specialisations(counts, usage.by_slot)
    assert grammar(expected) in [after(counts, move) for _, move in moves]


def test_an_edit_names_its_new_nonterminal():
    edit = Edit.of(grammar("Sa:-1 SN Na").items())
    assert edited(grammar("^S Sa"), edit) == grammar("^S SE Ea")


def test_brackets_can_share_a_closer():
    assert find_brackets(["(x[x(x)))", "[x)", "(x)x", "x"], {}, "([)x") == {"(": ")", "[": ")"}


def test_one_odd_sentence_in_many_does_not_undo_a_pair_of_brackets():
    nested = ["(" * depth + ")" * depth for depth in range(1, 12)]
    assert find_brackets([*nested, "(()"], {}, "()") == {"(": ")"}
    assert find_brackets([*nested[:3], "(()"], {}, "()") == {}


def test_signs_that_only_alternate_are_no_brackets():
    assert find_brackets(["a=b;", "a=b;a=b;"], {}, "=;") == {}


def test_a_sequence_never_parts_brackets():
    assert balanced_ends("a(b)c)d", 0, 10, {"(": ")"}) == [1, 4, 5]


def test_no_phrase_ends_with_an_operator():
    boundaries = PhraseBoundaries.of([coded("x(a+b);y(-c);")], BRACKETS, ROLES)
    phrases = [
        each for each in ["a+b", "-c", "a+", "+b", "a-"] if boundaries.is_phrase(coded(each))
    ]
    assert phrases == ["a+b", "-c"]


@pytest.mark.parametrize("depth", [0, 1, LONGEST_SHORT_GOAL])
def test_patching_adds_the_smallest_rule(depth):
    goal = grammar("E" + "(" * depth + "(n)%(n)" + ")" * depth)
    counts = patched(grammar("^E:50 En:50 E(E):50"), goal, MATCHES, BRACKETS)
    assert counts == grammar(f"^E:50 En:52 E(E):{52 + depth} EE%E")


def test_whatever_looks_like_an_expression_becomes_one():
    counts = cut_at_brackets(grammar("^S S%a+-b(c)%x"), BRACKETS, 1)
    expression, operator = "\12", "\14"
    expected = grammar("^S S%1%x Ec 1a 1121 2+ 1-1 1b(E)")
    table = str.maketrans({"1": expression, "2": operator})
    assert with_expressions(counts, ROLES) == {r.translate(table): n for r, n in expected.items()}


def test_only_a_corpus_that_piles_up_at_its_greatest_length_is_cut_off():
    rows = ["".join(each) for size in range(5) for each in product("ab", repeat=size)]
    assert is_cut_off(rows)
    assert not is_cut_off([*rows, "aaaaa"])


def test_the_bits_spent_on_lengths():
    # Each further `a` has the chance 1/2, where a flat code for the lengths 1 to 3 gives 1/3.
    sentences = [coded("a"), coded("aaa")]
    spent = length_bits(grammar("^S:2 Sa:2 SSa:2"), MATCHES, sentences)
    assert spent == pytest.approx(1 + 3 - 2 * math.log2(3))


def test_recall_is_estimated_by_the_samples_with_no_rule_of_their_own():
    trees = TokenParser(grammar("^S Sa Sb SSS"), MATCHES).trees(
        [*map(coded, ["a", "aa", "ab", "c"])]
    )
    assert estimated_recall(trees) == 2 / 4


def search_on(texts, seed=0):
    evidence = TrainingSet(MATCHES, BRACKETS, list(map(coded, texts)), roles=ROLES)
    boundaries = PhraseBoundaries.of(evidence.sentences, BRACKETS, ROLES)
    return Descent(evidence, COSTS, Random(seed), Clock(10**6, math.inf), boundaries)


@pytest.mark.parametrize(
    ("perturbation", "before", "texts", "offered"),
    [
        (perturbing.attaching, "^S Sx Sb Sa(x)S SS,S", ["a(x)x,b", "a(x)b"], "Sa(x)S,S"),
        (perturbing.joining, "^S Sx Sy Sa(x) SSS", ["a(x)x", "a(x)y", "x"], "Sa(x)S"),
    ],
)
def test_a_perturbation_offers_the_rule_that_a_list_hides(perturbation, before, texts, offered):
    searches = [search_on(texts, seed) for seed in range(10)]
    offers = [perturbation(search, search.parsed(grammar(before))) for search in searches]
    assert any(coded(offered) in counts for counts in offers)


@pytest.mark.parametrize("perturbation", dict.fromkeys(perturbing.PERTURBATIONS))
@pytest.mark.parametrize("seed", range(5))
def test_a_perturbed_grammar_still_derives_the_sentences(perturbation, seed):
    search = search_on(["a(x+y);b;", "b;a(x);a((y)+x+x);", "c-c;"], seed)
    state = search.parsed(grammar("^S SSS Sb; Sc-c; Sa(E); Ex Ey E(E) EE+E"))
    assert search.parsed(perturbation(search, state))


def learned(seed):
    sentences = [coded("a" * n + "b" * n) for n in range(1, 9)]
    return SearchRun(
        TrainingSet(MATCHES, {}, sentences), 1.0, seed, math.inf, Fresh.PLAIN, 100_000
    ).result()


def test_a_run_learns_as_many_bs_as_as():
    texts = ["".join(each) for size in range(7) for each in product("ab", repeat=size)]
    texts.append("a" * 20 + "b" * 20)
    trees = TokenParser(learned("1").counts, MATCHES).trees(list(map(coded, texts)))
    derived = [text for text, tree in zip(texts, trees, strict=True) if tree]
    assert derived == ["a" * n + "b" * n for n in (1, 2, 3, 20)]


def test_a_seed_gives_one_result():
    assert learned("2") == learned("2")
