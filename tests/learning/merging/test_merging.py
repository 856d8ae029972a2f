"""The cautious learner, against values worked by hand and the laws that it must keep.

Each character is a terminal. `n` is a name, `v` a value and `k` a keyword, and signs have their
usual roles.
"""

import math
from collections import Counter
from itertools import product
from random import Random

import pytest

from grambits.learning.merging.elimination import FINAL, INITIAL, as_rules
from grambits.learning.merging.grammar import merged_grammar
from grambits.learning.merging.phrases import HOLE, Cutter, Level, Part, Phrase
from grambits.learning.merging.similarity import evidence_bits
from grambits.learning.parsing import TokenParser
from grambits.learning.rules import ROOT, terminal, unused_nonterminals

WRITTEN_ROLES = {sign: sign for sign in "nvk()[{}=,;+"} | {"]": ")", "w": "v", "j": "k", "!": "s"}
TERMINALS = {sign: terminal(100 + number) for number, sign in enumerate(WRITTEN_ROLES)}
ROLES = {TERMINALS[sign]: role for sign, role in WRITTEN_ROLES.items()}
MATCHES = {symbol: {symbol: 0.0} for symbol in ROLES}


def coded(text):
    return text.translate(str.maketrans(TERMINALS | {"_": HOLE}))


def derived(counts, texts):
    trees = TokenParser(counts, MATCHES).trees(list(map(coded, texts)))
    return [text for text, tree in zip(texts, trees, strict=True) if tree]


def learned(samples):
    return merged_grammar(list(map(coded, samples)), ROLES)


def test_brackets_hide_what_they_enclose():
    inside = Phrase(coded("v,[_]"), (Phrase(coded("w"), ()),))
    assert Cutter(ROLES).phrase(coded("n(v,[w])()")) == Phrase(coded("n(_)()"), (inside,))


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        (Level.STATEMENTS, "<n=v> ; <kn{_}> <n>"),
        (Level.CLAUSES, "k <n> , <n(_)> = <v+v> {_}"),
        (Level.TOKENS, "n (_) + v"),
    ],
)
def test_each_level_cuts_at_its_own_delimiters(level, expected):
    shape = coded(expected.translate(str.maketrans("", "", "<> ")))
    pieces = Cutter(ROLES).pieces(shape, level)
    written = [f"<{each.shape}>" if isinstance(each, Part) else each.shape for each in pieces]
    assert " ".join(written) == coded(expected)


def seen(**samples):
    return {thing: Counter(numbers) for thing, numbers in samples.items()}


def test_sharing_one_thing_of_chance_a_quarter_is_worth_its_predictive_odds():
    # After one sighting, the thing has the chance (1 + 1/4) / (1 + 1), where it had 1/4.
    bits = evidence_bits(seen(x=[0]), seen(x=[1]), lambda _: 1 / 4)
    assert bits == pytest.approx(math.log2(2.5))


def test_places_differ_if_they_share_nothing_or_one_lacks_what_is_common_in_the_other():
    many = range(20)
    assert evidence_bits(seen(x=many), seen(y=many), lambda _: 0.01) == -math.inf
    assert evidence_bits(seen(x=many, y=many), seen(x=many), lambda _: 0.01) == -math.inf
    assert evidence_bits(seen(x=many, y=many), seen(x=[0]), lambda _: 0.01) > 0


def paths(edges, longest):
    found, waiting = set(), [(INITIAL, "")]
    while waiting:
        state, text = waiting.pop()
        if state == FINAL:
            found.add(text)
        for (source, target), bodies in edges.items():
            if source == state:
                waiting += [(target, text + b) for b in bodies if len(text + b) <= longest]
    return found


@pytest.mark.parametrize("seed", range(40))
def test_eliminating_states_keeps_the_language(seed):
    random, states = Random(seed), range(4)
    pairs = {(0, 1), (1, 2), (2, 3), *random.sample(list(product(states, states)), 4)}
    edges = {pair: random.sample("nvw", random.randint(1, 2)) for pair in sorted(pairs)}
    edges |= {(INITIAL, 0): [""], (3, FINAL): [""], (random.choice(states), FINAL): [""]}
    names = unused_nonterminals([])
    head = next(names)
    rules = as_rules(head, {pair: list(map(coded, own)) for pair, own in edges.items()}, names)
    texts = ["".join(each) for size in range(6) for each in product("nvw", repeat=size)]
    assert set(derived(dict.fromkeys([ROOT + head, *rules], 1), texts)) == paths(edges, 5)


def random_statements(random, depth):
    def value():
        return random.choice(["v", "n", "v+n", f"[{','.join('v' * random.randint(1, 4))}]"])

    def statement():
        if depth and random.random() < 0.3:
            return f"kn{{{random_statements(random, depth - 1)}}}"
        return f"n={value()};"

    return "".join(statement() for _ in range(random.randint(1, 5)))


def test_statements_lists_and_blocks_are_learned():
    random = Random(0)
    counts = learned(["jn;" + random_statements(random, 3) for _ in range(60)])
    valid = ["jn;" + "kn{" * 9 + "n=[v,v,v,v,v,v,v];" + "}" * 9, "jn;" + "n=v+n;" * 20]
    invalid = ["n=v;", "jn;jn;n=v;", "jn;n=v", "jn;n=[v,];", "jn;v=n;", "jn;kn{n=v;};"]
    assert derived(counts, valid + invalid) == valid


def test_what_one_sample_shows_is_valid_only_in_its_own_place():
    sums = ["+".join("v" * count) for count in range(1, 9)]
    counts = learned([*(f"n={each}" for each in sums), "n=v!!w"])
    valid, invalid = ["n=v!!w", "n=" + "v+" * 20 + "v"], ["n=v+v!!w", "n=v!w", "n=v!!!w"]
    assert derived(counts, valid + invalid) == valid


def test_a_list_that_always_has_the_same_length_keeps_it():
    counts = learned(["k(v,v)", "k(v,v)", "j(v)", "j(v)"])
    assert derived(counts, ["k(v,v)", "k(v)", "k(v,v,v)", "j(v,v)"]) == ["k(v,v)"]


@pytest.mark.parametrize("seed", range(30))
def test_any_balanced_sentences_are_derived(seed):
    random = Random(seed)

    def text(depth):
        groups = [f"{a}{text(depth - 1)}{b}" for a, b in ("()", "[]", "{}")] if depth else []
        return "".join(random.choices([*"nvwkj=,;+!", *groups], k=random.randint(0, 5)))

    samples = [text(2) for _ in range(random.randint(1, 25))]
    assert derived(learned(samples), samples) == samples


def test_deep_nesting_needs_no_recursion():
    sample = "[" * 3000 + "v" + "]" * 3000
    assert derived(learned([sample]), [sample]) == [sample]
