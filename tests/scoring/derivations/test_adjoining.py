"""Tree-adjoining grammars: worked values, and a brute-force enumerator on random ones."""

import json
import math
import pickle
from collections import defaultdict
from functools import cache
from itertools import product
from random import Random

import pytest

import grambits
from grambits import GrambitsError, derive, parse_grammar, replay, sample, score, shortest, treebank
from grambits.corpus.lexicon import Lexicon
from grambits.formats.stag import to_stag
from grambits.report.trees import brackets
from grambits.scoring.choices import ChoiceCode
from grambits.scoring.settings import Settings
from grambits.treebank.models.base import Job
from grambits.treebank.models.registry import as_model
from tests.oracle import all_strings
from tests.prolog.test_deriving import DRIVER
from tests.prolog.test_export import swipl

OFTEN = "(S (NP John) (VP runs)) [1]\n(VP often (VP *)) [1]\n%stay VP [3]\n"
COUNTING = "(S ε) [1]\n(S@NA a (S b (S *) c) d) [1]\n"
COPY = "(S ε)\n(S@NA a (S (S *) a))\n(S@NA b (S (S *) b))\n"
STAY = math.log2(4 / 3)


def bits(text, *sentences, **settings):
    result = score(parse_grammar(text), sentences, **settings)
    return [each.bits if each.covered else None for each in result.per_sentence]


def test_worked_values():
    assert bits(OFTEN, "John runs", "John often often runs") == pytest.approx([STAY, 4 + STAY])
    assert bits(COUNTING, "a a b b c c d d", "a b c d a b c d") == [3, None]
    assert bits(COPY, "a b a b", "a b b a", choices="uniform") == [
        pytest.approx(math.log2(27)),
        None,
    ]


def test_a_long_sentence_and_one_past_the_limit(monkeypatch):
    assert bits(COUNTING, "a " * 300 + "b " * 300 + "c " * 300 + "d " * 300) == [301]
    monkeypatch.setattr("grambits.limits.TAG_STEPS", 1000)
    with pytest.raises(GrambitsError, match=r"line 2: .* 52 tokens would take over 1,000 steps"):
        bits(OFTEN, "John runs", "John " + "often " * 50 + "runs")


def test_without_auxiliary_trees_it_is_the_stsg(write):
    text = "(S (A a) (S)) [3]\n(S (A) b) [1]\n(S (A a) b) [1]\n(A a) [2]\n(A (E ε) A a) [1]\n"
    paths = write("g.stsg", text), write("g.stag", text.replace("(E", "(E@NA"))
    corpus, trees = ["a a b", "a b", "b"], treebank.parse_trees("(S (A a) b)")
    stsg, stag = (score(path, corpus) for path in paths)
    assert (stsg.total_bits, stsg.per_sentence) == (stag.total_bits, stag.per_sentence)
    stsg, stag = (treebank.probability(treebank.load_model(path), trees).bits for path in paths)
    assert stsg == stag < math.inf


def test_cycles_are_summed_exactly():
    """The tree adds no word, so every round of it derives the sentence again."""
    text = "(S a) [1]\n(S (S *)) [1]\n(S@NA b (S *)) [1]\n%stay S [2]"
    [derived] = derive(parse_grammar(text), ["a"], 3)
    assert derived.count is None
    assert [(brackets(tree), tree.bits) for tree in derived.derivations] == [
        ("(S a)", 1),
        ("(S (S a))", 3),
        ("(S (S (S a)))", 5),
    ]
    assert bits(text, "a", ambiguity="sum") == pytest.approx([math.log2(3 / 2)])
    fit = treebank.inside_outside(parse_grammar(text), grambits.Corpus(["a"]), iterations=1)
    # The empty tree is adjoined a third of a time on average, and the derivation stays once.
    assert [rule.weight for rule in fit.model.grammar.rules[1:4]] == pytest.approx([0.75, 0.25, 0])


# A random TAG is (trees, stays). A tree is (label, takes adjunction, children), with its weight.
# A child is a tree, a word, a substitution site (label,) or the foot "*".


def random_tag(random):
    """Every tree but one has a word, so a sentence has finitely many derivations."""

    def filled(node, inner):
        if isinstance(node, str) or len(node) == 1:
            return inner if node == "*" else node
        return *node[:2], tuple(filled(child, inner) for child in node[2])

    def tree(label, leaves, depth=0):
        children = []
        while leaves:
            size = random.randint(1, len(leaves))
            if depth < 2 and random.random() < 0.4:
                children.append(tree(random.choice("SA"), leaves[:size], depth + 1))
            else:
                children += leaves[:size]
            leaves = leaves[size:]
        return label, random.random() < 0.7, tuple(children)

    trees = {tree("A", []): 1} if random.random() < 0.4 else {}
    for label, foot in [("S", []), ("A", []), *[(random.choice("SA"), ["*"]) for _ in "123"]]:
        leaves = [random.choice("ab"), *foot]
        leaves += random.choices(["a", "b", ("A",)], k=random.randint(0, 1))
        trees[tree(label, random.sample(leaves, len(leaves)))] = random.randint(1, 4)
    # One tree that is two others put together, so that a derived tree has several derivations.
    *_, outer = trees
    inner = next(tree for tree in trees if tree[0] == outer[0])
    trees[filled(outer, inner)] = 1
    return trees, {label: random.randint(1, 4) for label in "SA"}


def text_of(tag):
    def written(node, root):
        if node == "*":
            return f"({root} *)"
        if isinstance(node, str) or len(node) == 1:
            return node if isinstance(node, str) else f"({node[0]})"
        label, is_open, children = node
        inside = " ".join(written(child, root) for child in children) or "ε"
        return f"({label}{'' if is_open else '@NA'} {inside})"

    lines = [f"{written(tree, tree[0])} [{weight}]" for tree, weight in tag[0].items()]
    return "\n".join(["%start S", *lines, *(f"%stay {a} [{w}]" for a, w in tag[1].items())])


def derivations_of(tag, longest):
    """Rewrite trees in every way: (derived tree as text, its words, probability) for each."""
    trees, stays = tag

    def chosen(label, auxiliary):
        own = {t: w for t, w in trees.items() if t[0] == label and ("*" in str(t)) == auxiliary}
        if auxiliary:
            own["*"] = stays[label]
        return [(tree, weight / sum(own.values())) for tree, weight in own.items()]

    def words_in(node):
        if isinstance(node, str):
            return 0 if node == "*" else 1
        return sum(map(words_in, node[2])) if len(node) == 3 else 0

    def size(text):
        return text.count("a") + text.count("b")

    @cache
    def expanded(node, room):
        if (own := words_in(node)) > room:
            return []
        if isinstance(node, str):
            return [(node, 1.0)]
        if len(node) == 1:
            return [(t, p * q) for tree, p in chosen(*node, False) for t, q in expanded(tree, room)]
        label, is_open, children = node
        options = [expanded(child, room - own + words_in(child)) for child in children]
        found = []
        for parts in product(*options):
            inside = f"({' '.join([label, *(text for text, _ in parts)])})"
            for tree, p in chosen(label, True) if is_open else [("*", 1.0)]:
                for around, q in expanded(tree, room - size(inside)):
                    chance = p * q * math.prod(r for _, r in parts)
                    found.append((around.replace("*", inside), chance))
        return found

    by_sentence = defaultdict(list)
    for text, chance in expanded(("S",), longest):
        by_sentence[tuple(letter for letter in text if letter in "ab")].append((text, chance))
    return by_sentence


TAGS = [random_tag(Random(seed)) for seed in range(16)]


@pytest.mark.parametrize("tag", TAGS)
def test_against_the_enumerator(tag):
    grammar, truth = parse_grammar(text_of(tag)), derivations_of(tag, 5)
    sentences = all_strings("ab", 5)
    summed = score(grammar, sentences, ambiguity="sum").per_sentence
    best = score(grammar, sentences, ambiguity="best").per_sentence
    for words, derived, total, least in zip(
        sentences, derive(grammar, sentences, 4), summed, best, strict=True
    ):
        own = truth.get(words, [])
        assert (derived.count, total.covered) == (len(own), bool(own))
        if own:
            costs = sorted(-math.log2(chance) for _, chance in own)
            assert total.bits == pytest.approx(-math.log2(sum(chance for _, chance in own)))
            assert least.bits == pytest.approx(costs[0])
            assert [tree.bits for tree in derived.derivations] == pytest.approx(costs[:4])
            for tree in derived.derivations:
                assert (brackets(tree), pytest.approx(2**-tree.bits)) in own

    in_order = sorted(truth, key=lambda words: (len(words), words))
    found = shortest(grammar, 12, grambits.Corpus(["a b"]))
    assert [words for words in found if len(words) <= 5] == in_order[:12]
    assert score(parse_grammar(to_stag(grammar)), found).total_bits == pytest.approx(
        score(grammar, found).total_bits
    )


def test_the_random_grammars_are_ambiguous_enough():
    found = [own for tag in TAGS for own in derivations_of(tag, 5).values()]
    assert len(found) > 100
    assert sum(len({text for text, _ in own}) < len(own) for own in found) > 20


@pytest.mark.parametrize("tag", TAGS[:8])
def test_trees_keys_and_samples(tag):
    grammar, truth = parse_grammar(text_of(tag)), derivations_of(tag, 4)
    model, chances = as_model(grammar), defaultdict(float)
    for text, chance in (pair for own in truth.values() for pair in own):
        chances[text] += chance
    trees = treebank.parse_trees(" ".join(chances))
    found = [item.probability for item in treebank.probability(model, trees).items]
    assert found == pytest.approx([*chances.values()])
    derived = derive(grammar, [*truth], 2)
    if keys := [key for sentence in derived for key in sentence.derivations[-1].keys]:
        assert replay(grammar, keys) == [*truth]
    drawn = sample(grammar, 10, free_choices=3)
    assert all(sentence.count for sentence in derive(grammar, [s for s in drawn if len(s) < 9], 0))


@pytest.mark.parametrize("tag", TAGS[:4])
def test_the_export_derives_the_same_in_plain_prolog(tag, write):
    grammar, truth = parse_grammar(text_of(tag)), derivations_of(tag, 4)
    path = write("g.pl", grambits.to_prolog(grammar) + DRIVER)
    goal = f"forall(limit({len(truth)}, sentence(W)), (atomic_list_concat(W, A), writeln(A), "
    goal += "phrase(s, W), listing_of(W)))"
    lines = swipl("-g", goal, path).splitlines()
    assert [tuple(line) for line in lines[::2]] == sorted(truth, key=lambda w: (len(w), w))
    for words, line in zip(lines[::2], lines[1::2], strict=True):
        [derived] = derive(grammar, [tuple(words)], 10_000)
        charts = sorted([brackets(tree), tree.keys, tree.bits] for tree in derived.derivations)
        assert sorted(json.loads(line)[:-1]) == [[t, k, pytest.approx(b)] for t, k, b in charts]
    path, corpus = write("h.pl", grambits.to_prolog(grammar)), grambits.Corpus([*truth, "b b b"])
    assert score(path, corpus).total_bits == pytest.approx(score(grammar, corpus).total_bits)
    assert grambits.complexity(path, corpus).bits == score(grammar, corpus).grammar_bits


@pytest.mark.parametrize(
    ("sentence", "position"),
    [("a b c d a", 4), ("a a b c", 3), ("a a b b c c d", 7), ("b", 0), ("a x", 1)],
)
def test_where_a_sentence_fails(sentence, position):
    assert derive(parse_grammar(COUNTING), [sentence])[0].fails_at == position


@pytest.mark.parametrize("tag", TAGS[:4])
def test_expected_uses_are_the_slopes_of_the_summed_cost(tag):
    """With one more tree, which adds no word and so makes cycles."""
    grammar = parse_grammar(text_of(tag) + "\n(S (A (S *))) [1]")
    lexicon = Lexicon("ab")
    sentences = [tuple(map(lexicon.ids.get, words)) for words in shortest(grammar, 4)]
    parser = pickle.loads(pickle.dumps(ChoiceCode(grammar, lexicon, "weights").parser(Settings())))
    costs, (uses, _) = parser.expected_uses(sentences, [1] * len(sentences))
    for rule, expected in enumerate(uses):
        dearer = [cost + 1e-6 * (n == rule) for n, cost in enumerate(parser.costs)]
        total = sum(cost for cost, _ in parser.with_costs(dearer).parse(sentences, summed=True))
        assert (total - sum(costs)) / 1e-6 == pytest.approx(expected, abs=1e-3)


def test_the_derivation_tree():
    [derived] = derive(parse_grammar(OFTEN), ["John often runs"])
    [tree] = derived.derivations
    assert brackets(tree) == "(S (NP John) (VP often (VP runs)))"
    assert [operation[:5] for operation in tree.operations] == [
        (0, "start", "", "(S (NP John) (VP runs))", None),
        (1, "adjoin", "2", "(VP often (VP *))", 1),
        (2, "stay", "0", "(VP *)", 0),
    ]


def test_fitting_parsing_and_the_model_file(run, write, tmp_path):
    grammar, model = write("g.stag", OFTEN), tmp_path / "fitted.stag"
    corpus = write("c.txt", "John runs\nJohn often often often runs\n")
    run("treebank", "estimate", corpus, "--from", grammar, "-o", model)
    assert {"(VP often (VP *)) [0.6]", "%stay VP [0.4]"} <= {*model.read_text().splitlines()}
    parsed = run("treebank", "parse", model, write("s.txt", "John often runs\n")).stdout
    assert parsed == "(S (NP John) (VP often (VP runs)))\n"
    answer = run("treebank", "probability", model, write("t.mrg", parsed), "--json").stdout
    assert json.loads(answer)["trees"][0]["probability"] == pytest.approx(0.24)
    assert json.loads(run("score", model, corpus, "--json").stdout)["covered"] == 2


@pytest.mark.parametrize("empty", ["(S)", "(S ε)"])
def test_an_empty_node_in_a_tree(empty):
    trees = treebank.parse_trees(f"(S a (S b {empty} c) d)")
    assert treebank.probability(as_model(parse_grammar(COUNTING)), trees).bits == 2


def test_gold_tags_and_the_most_probable_trees():
    text = "(S (N fish)) [3]\n(S (V fish)) [2]\n(S (V)) [2]\n(V fish) [1]\n(N big (N *)) [1]"
    model = as_model(parse_grammar(text + "\n%stay N [9]"))
    settings = Settings()
    assert str(*model.best_trees(Job([("fish",)], settings))) == "(S (N fish))"
    assert str(*model.best_trees(Job([("fish",)], settings, [["V"]]))) == "(S (V fish))"
    [[(tree, cost)]] = model.ranked_trees(Job([("fish",)], settings), 1)
    assert (str(tree), 2**-cost) == ("(S (V fish))", pytest.approx(4 / 7))


def test_a_label_at_which_only_staying_has_weight():
    grammar = parse_grammar("(S x) [1]\n(S a (S *)) [0]")
    assert {*shortest(grammar, 3), *sample(grammar, 3)} == {("x",)}


def test_check():
    found = grambits.check(parse_grammar(OFTEN + "(VP (VP *) today) [1]\n(X x (X *)) [1]"))
    assert found.ambiguous == ("John", "often", "runs", "today")
    lines = {finding.kind: finding.place.line for finding in found.findings}
    assert lines == {"ambiguous": 4, "unreachable": 5}
    assert grambits.check(parse_grammar("(S x)\n(S@NA a (S *))")).searched == math.inf


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("(VP (VP *) (VP *))", "2 feet"),
        ("(VP a (NP *))", "does not match the root"),
        ("(VP *)", "a foot alone"),
        ("(VP a VP*)", "another notation"),
        ("(VP@OA a)", "constraint"),
        ("%stay VP", "not understood"),
        ("%stay VP [x]", "no weight"),
        ("%all-fragments dop1", "not understood"),
        ("(VP %unknown:lower (VP *))", "cannot hold a class"),
    ],
)
def test_refusals_name_the_line(line, cause):
    with pytest.raises(GrambitsError, match=cause) as refusal:
        parse_grammar(f"(S (VP x))\n{line}", format="stag")
    assert refusal.value.place.line == 2


def test_a_star_is_a_word_in_tree_fragments_and_where_it_is_quoted(write):
    assert shortest(write("g.stsg", "(S a (S *))"), 1) == [("a", "*")]
    assert shortest(write("g.stag", '(S a * (X "*"))'), 1) == [("a", "*", "*")]


@pytest.mark.parametrize(
    "job",
    [
        grambits.to_cfg,
        grambits.to_lark,
        grambits.to_json,
        grambits.trim,
        lambda grammar: grambits.pack(grammar, ["John runs"], choices="uniform"),
        lambda grammar: grambits.explain(grammar, ["John runs"]),
    ],
)
def test_what_needs_a_context_free_grammar_says_so(job):
    with pytest.raises(GrambitsError, match="needs a context-free grammar"):
        job(parse_grammar(OFTEN))
