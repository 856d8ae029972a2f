import json
import random
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import grambits
from grambits.errors import GrambitsError
from grambits.treebank import Tree, estimate, evaluate, load_model, parse, parse_trees, probability
from grambits.treebank.models.latent.vocabulary import WordClasses

STORED = Path(__file__).with_name("stored") / "cats-2.latent"


def chances(model, data):
    return [item.probability for item in probability(model, data).items]


@pytest.fixture(scope="module")
def model(train):
    return estimate(train, "latent", rounds=2, grammars=2)


@pytest.mark.parametrize("objective", ["brackets", "rules"])
@pytest.mark.parametrize("gold_tags", [False, True])
def test_it_parses_held_out_trees(model, held_out, objective, gold_tags):
    answers = parse(model, held_out, objective=objective, gold_tags=gold_tags)
    assert evaluate(held_out, [answer.tree for answer in answers]).f1 > 94


def test_states_learn_an_agreement_that_the_labels_hide():
    trees = parse_trees("(S (N cat) (V runs)) (S (N cats) (V run))" * 100)
    right, wrong = trees[0], parse_trees("(S (N cat) (V run))")[0]
    plain = chances(estimate(trees, "latent", rounds=0, grammars=1), [right, wrong])
    assert plain == approx([1 / 4, 1 / 4], abs=0.02)
    split = chances(estimate(trees, "latent", rounds=4, grammars=2), [right, wrong])
    assert split[0] > 4 * split[1]


def test_each_round_fits_better_and_costs_more(model):
    names = [stage.model for stage in model.stages]
    assert names == ["pcfg", "markov-pcfg", *(f"latent, round {n}" for n in range(3))]
    first, second, third = model.stages[2:]
    assert first.tree_bits > second.tree_bits > third.tree_bits
    assert first.grammar_bits < second.grammar_bits < third.grammar_bits
    assert first.rules < second.rules < third.rules


def test_the_row_of_the_pcfg_is_its_score(model, train):
    pcfg, row = estimate(train, smoothing="none"), model.stages[0]
    score = grambits.score(pcfg.grammar, [tree.words() for tree in train])
    assert (row.grammar_bits, row.weight_bits) == approx((score.grammar_bits, score.weight_bits))
    assert row.tree_bits == approx(probability(pcfg, train).bits)


def test_every_distribution_adds_up_to_one(model):
    for ready in model._ready:
        vocabulary, (rules, lexicon) = ready.vocabulary, ready.members[0]
        states = ready.annotations[0].states
        heads = [head for head, _, _ in (*ready.skeleton.productions, *ready._unseen_rules)]
        for head in set(heads):
            own = [rules.of(n).sum(axis=(1, 2)) for n, other in enumerate(heads) if other == head]
            assert sum(own) == approx(1, abs=1e-4)
        known = vocabulary.readings(list(vocabulary.words))
        unknown = vocabulary.unknown[:, None] * vocabulary.class_tags, vocabulary.cells
        readings = type(known)(*map(np.concatenate, zip(known, unknown, strict=True)))
        rows = np.arange(len(readings.weights))
        for tag, symbol in enumerate(vocabulary.symbols):
            sums = lexicon.probabilities(readings, rows, np.full(len(rows), tag)).sum(axis=0)
            assert sums[: states[symbol]] == approx(1, abs=1e-4)


def test_a_sentence_is_bounded_by_its_trees():
    trees = parse_trees("(S (N a) (V b)) (S (N a) (V c) (N b)) (S (V c) (N a) (N a))" * 30)
    model = estimate(trees, "latent", rounds=1, grammars=2)
    words = ("a", "c", "a")
    every = [Tree("S", [*map(Tree, tags, zip(words))]) for tags in product("NV", repeat=3)]
    exact = sum(chances(model, every))
    assert 0.95 * exact < chances(model, [words])[0] <= exact * (1 + 1e-5)


def test_the_model_is_the_same_on_any_cores_and_after_its_file(model, train, held_out, stored):
    assert estimate(train, "latent", rounds=2, grammars=2, jobs=1).text() == model.text()
    again = stored(model)
    assert again.text() == model.text()
    assert probability(again, held_out).bits == probability(model, held_out).bits
    assert probability(model, held_out).bits < np.inf


@pytest.mark.parametrize(
    "text",
    [
        "(S a)",
        "(S a (S b) c) (S (S a) (S (T b)))",
        "(A (B b)) (B (A a))",
        '(TOP (NP (名詞 猫) (" "))) (TOP (# #) (NP (NP (NP (名詞 犬)))))',
    ],
)
def test_odd_trees_are_learned_and_priced(text, stored):
    trees = parse_trees(text)
    model = stored(estimate(trees * 5, "latent", rounds=1, grammars=2))
    assert all(0 < chance <= 1 for chance in chances(model, trees))
    for answer, tree in zip(parse(model, trees), trees, strict=True):
        assert (answer.parsed, answer.tree.words()) == (True, tree.words())


def test_unseen_events_have_a_way_in(cats):
    model = estimate(cats, "latent", rounds=1, grammars=2)
    assert chances(model, parse_trees("(S (V cats) (V new) (V run) (N run))"))[0] > 0
    assert chances(model, parse_trees("(S (Q cats))")) == [0]
    alone, empty = parse(model, [["cats"], []])
    assert (str(alone.tree), alone.parsed, empty.parsed) == ("(S (N cats))", True, False)
    assert chances(model, ["cats"])[0] > 0


def test_suffixes_are_learned_in_any_script():
    chance = random.Random(0)
    stems = ["".join(chance.choices("бвгдклмнп", k=4)) for _ in range(40)]
    forms = "(S (N {}ость) (V {}ать))", "(S (V {}ать) (N {}ость))"
    trees = parse_trees(" ".join(forms[n % 2].format(s, s) for n, s in enumerate(stems)))
    model = estimate(trees, "latent", rounds=0, grammars=1)
    answers = parse(model, ["радость читать", "читать радость"])
    assert [answer.tree.tags() for answer in answers] == [("N", "V"), ("V", "N")]


def test_a_word_has_the_finest_class_that_enough_words_fit():
    classes = WordClasses(["walked", "talked", "baked", "raced", "Ann"], {})
    assert classes.class_of("hiked") == classes.class_of("moved") != classes.class_of("cat")
    assert classes.class_of("Bob") == 0


def test_a_stored_model_gives_what_it_gave(cats):
    bits = [item.bits for item in probability(load_model(STORED), cats).items]
    assert bits == approx([4.089, 4.088, 6.679], abs=1e-3)


def test_a_damaged_model_gets_a_message(write):
    first, *lines, _ = STORED.read_text().splitlines()
    chance, refused = random.Random(0), 0
    for _ in range(150):
        parts = [json.loads(line) for line in lines]
        holder = chance.choice(parts)
        key = chance.choice(list(holder))
        while isinstance(holder[key], list) and chance.random() < 0.8:
            holder, key = holder[key], chance.randrange(len(holder[key]))
        holder[key] = chance.choice([0, 1, 3, -1, 99, 2**70, 0.5, "a", None, [], {}])
        text = "\n".join([first, *map(json.dumps, parts), "# end of model, edited"])
        try:
            [answer] = parse(load_model(write("m.latent", text)), ["cats run"], jobs=1)
            assert answer.tree.words() == ("cats", "run")
        except GrambitsError as error:
            refused += 1
            assert "damaged" in error.cause
    assert refused > 75


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"rounds": 7}, "--rounds"), ({"grammars": 0}, "--grammars"), ({"order": 2}, "not apply")],
)
def test_bad_options_are_refused(cats, options, cause):
    with pytest.raises(GrambitsError, match=cause):
        estimate(cats, "latent", **options)


@pytest.mark.parametrize(
    ("rounds", "grammars", "remedy"), [(6, 1, "lower --rounds"), (3, 100, "or --grammars")]
)
def test_what_would_not_fit_is_refused_before_training(
    train, monkeypatch, rounds, grammars, remedy
):
    monkeypatch.setattr("grambits.limits.CHART_BYTES", 2**19)
    monkeypatch.delattr("grambits.treebank.models.latent.training.Trainer.round")
    with pytest.raises(GrambitsError, match=f"{remedy}$"):
        estimate(train, "latent", rounds=rounds, grammars=grammars)


def test_it_is_no_plain_grammar():
    with pytest.raises(GrambitsError, match="treebank probability"):
        grambits.load_grammar(STORED)
    with pytest.raises(GrambitsError, match="no plain rules"):
        grambits.treebank.experiment(load_model(STORED))
    with pytest.raises(GrambitsError, match="no plain rules"):
        grambits.treebank.inside_outside(load_model(STORED), ["cats run"])


def test_a_model_that_is_cut_short_is_refused(write):
    text = STORED.read_text().rstrip()
    line_ends = [end + 1 for end, character in enumerate(text) if character == "\n"]
    for end in [*range(30, len(text), 97), *line_ends]:
        with pytest.raises(GrambitsError, match="incomplete"):
            load_model(write("m.latent", text[:end]))
