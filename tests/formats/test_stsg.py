"""The format of tree-substitution grammars, and their way through the other commands."""

import json
import random
from contextlib import suppress
from math import log2

import pytest

import grambits
from grambits import treebank
from grambits.corpus.corpus import Corpus
from grambits.errors import GrambitsError
from grambits.formats.file import GrammarFile
from grambits.formats.loading import parse_grammar
from grambits.formats.stsg import parse_stsg, to_stsg
from grambits.grammar.fragments import stsg_of
from grambits.grammar.trees.outline import Inner
from grambits.treebank import Tree, estimate, parse_trees
from tests.treebank.dop import listing

FIGURE = "(S a) [0.5]\n(S (A a) a) [0.25]\n(S (A) a) [0.25]\n(A a) [1]\n"


def rules(text):
    return [rule._replace(place=None) for rule in parse_grammar(text).rules]


def test_a_fragment_is_a_rule_from_its_root_to_its_frontier():
    grammar = parse_grammar("(S (A (B) x) (B y) z) [2]\n(B y) [1]")
    s, a, b = map(grammar.names.index, "SAB")
    head, body, weight, place, inner = grammar.rules[0]
    assert (head, body, weight, place.line) == (s, (b, "x", "y", "z"), 2, 1)
    assert inner == (Inner(a, 0, 2, 1), Inner(b, 2, 3, 1))


@pytest.mark.parametrize(
    "text",
    [
        "(S a) 0.5\n(S (A a) a) 0.25\n(S A a) 0.25\n(A a) 1",
        "(S a)\t1/2\n(S (A a) a)\t1/4\n(S (A ) a)\t1/4\n(A a)\t1",
        '\ufeff# (a comment)\r\n%start S # too\r\n\r\n ( S "a" ) [ .5 ] # (half)\r\n'
        "(S(A a)a)[0.25]\r\n(S (A) a) [25e-2]\r\n(A a) [1]",
    ],
)
def test_other_spellings_mean_the_same(text):
    assert rules(text) == rules(FIGURE)


def test_a_tag_above_its_own_name_is_above_a_word():
    assert [rule.body for rule in rules('(S (, ,) "S" (TO))\n(TO TO)')] == [(",", "S", 1), ("TO",)]


def test_duplicates_merge_with_a_warning():
    grammar = parse_grammar("(S a) [1]\n(S b) [1]\n(S a) [2]")
    assert [rule.weight for rule in grammar.rules] == [3, 1]
    assert "first on line 1" in grammar.warnings[0].cause


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("(S a) [1]\n(S (A a) [1]", 2, "lacks 1"),
        ("(S a)) [1]", 1, "no weight"),
        ("(S a) [1]\n) [1]", 2, "closes nothing"),
        ("(S a) [1]\nS -> a", 2, "outside any tree"),
        ("(S a) [1]\n(S b)", 2, "no weight, but others"),
        ("(S a) [-1]", 1, "no weight"),
        ("(S a) [nan]", 1, "no weight"),
        ("(S a) [1/0]", 1, "no weight"),
        ("(S a) [0]", 0, "all 0"),
        ("(S) [1]", 1, "site alone"),
        ("((S a)) [1]", 1, "no label"),
        ("(S () a) [1]", 1, "no label"),
        ("(S \udce9) [1]", 1, "0xe9"),
        ("%start T\n(S a)", 0, "root T"),
        ("%all-fragments dop2\n(S a)", 1, "not understood"),
        ("(S (A a))\n%all-fragments dop1\n(S a)", 2, "only tags"),
        ("%all-fragments dop1", 0, "no fragments"),
    ],
)
def test_a_fault_is_named_with_its_line(text, line, cause):
    with pytest.raises(GrambitsError, match=cause) as caught:
        parse_grammar(text, format="stsg")
    assert caught.value.place.line == line


@pytest.mark.parametrize("options", [{"max_depth": 3}, {}])
def test_any_label_and_word_comes_back(options, tmp_path):
    odd = ["S", '"', '"x"', "(", "#", "ε", "%unknown:lower", "\\", "é", "[1]", "%start"]
    trees = [Tree("S", [Tree(label, [word]), word]) for label in [*odd, "a b"] for word in odd]
    model = estimate(trees, "dop1", smoothing="none", **options)
    stsg = parse_stsg(GrammarFile.of(model.text())).stsg
    assert to_stsg(stsg) == model.rules_text()
    assert {node for node in stsg.nodes if isinstance(node, str)} == {"", *odd}


def test_rules_become_the_same_fragments_again():
    chance = random.Random(0)
    trees = [listing.as_tree(listing.random_tree(chance, 4)) for _ in range(20)]
    model = estimate(trees, "dop1", max_depth=3)
    assert to_stsg(stsg_of(model.grammar)) == model.rules_text()


def test_derivations_trees_and_sentences_have_their_probabilities(run, write):
    grammar, corpus = write("g.stsg", FIGURE), write("corpus.txt", "a\na a\n")
    [_, derived] = json.loads(run("derive", grammar, corpus, "-n", 5, "--json").stdout)["sentences"]
    assert [(way["tree"], way["bits"]) for way in derived["derivations"]] == [
        ("(S (A a) a)", 2)
    ] * 2
    for ambiguity, bits in (("best", 3), ("sum", 2)):
        score = grambits.score(grammar, corpus, ambiguity=ambiguity)
        assert score.disambiguation_bits == pytest.approx(bits)
    ranking = json.loads(run("compare", grammar, "--corpus", corpus, "--json").stdout)["ranking"]
    assert str(grammar) in [row["grammar"] for row in ranking]


def test_inner_nodes_are_paid_for_and_survive_prolog(run, write):
    corpus = write("corpus.txt", "a\na a\n")
    deep, flat = write("deep.stsg", FIGURE), write("flat.stsg", FIGURE.replace("(A a) a", "a a"))
    assert grambits.score(deep, corpus).grammar_bits > grambits.score(flat, corpus).grammar_bits
    exported = treebank.load_model(write("g.pl", run("export", deep).stdout))
    assert treebank.probability(exported, parse_trees("(s (a a) a)")).bits == pytest.approx(1)


@pytest.mark.parametrize("seed", range(5))
def test_a_score_of_all_fragments_is_of_goodmans_reduction(seed, write):
    chance = random.Random(seed)
    trees = [listing.as_tree(listing.random_tree(chance)) for _ in range(4)]
    corpus = Corpus([tree.words() for tree in trees])
    reduced, outright = (
        estimate(trees, "dop1", smoothing="none", **options).grammar
        for options in ({}, {"max_depth": 9})
    )
    assert any("Goodman" in notice.cause for notice in reduced.warnings)
    bits = [
        grambits.score(g, corpus, ambiguity="sum").disambiguation_bits for g in (reduced, outright)
    ]
    assert bits[0] == pytest.approx(bits[1])


def test_a_sentence_sums_over_a_unary_cycle(write):
    model = treebank.load_model(write("g.stsg", "(S (S (S))) [1]\n(S a) [1]\n(S b) [2]"))
    assert treebank.probability(model, Corpus(["a"])).bits == pytest.approx(log2(3))


def test_only_our_error_comes_of_damaged_files(write):
    chance = random.Random(0)
    trees = parse_trees("(S (A a) (B b) c) (S (A a) (S (A a)))")
    texts = [FIGURE, FIGURE + "(A (B) ε (C ε)) [0]\n(B (S)) [1]"]
    texts += [estimate(trees, kind, smoothing="none").text() for kind in ("dop1", "double-dop")]
    pieces = [*'()()[] "\\#\nSAa0/ε', "%start ", "%unknown:", "%all-fragments dop1\n", "1e308", ""]
    for _ in range(300):
        text = chance.choice(texts)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(pieces) + text[at + chance.choice((0, 0, 1, 4)) :]
        with suppress(GrambitsError):
            model = treebank.load_model(write("damaged.stsg", text), format="stsg")
            treebank.probability(model, trees)
            for objective in ("brackets", "parse", "shortest"):
                treebank.parse(model, trees, objective=objective, gold_tags=objective == "parse")
                model.method(objective=objective)
            assert model.grammar.rules


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (FIGURE, (105.075, 2, 3)),
        ("%all-fragments dop1\n(S (A a) (A a))\n(S (A a))", (142.353, 5, 2 * log2(6))),
    ],
)
def test_the_worked_values(text, parts):
    score = grambits.score(parse_grammar(text), ["a", "a a"])
    bits = (score.grammar_bits, score.weight_bits, score.disambiguation_bits)
    assert bits == pytest.approx(parts, abs=5e-4)


EMPTY_NODES = {
    "(S (A a (E ε)))": "inner(a, ([a], inner(e, [])))",
    "(S (A a) (E ε))": "inner(a, [a]), inner(e, [])",
    "(S (E ε) (A a))": "inner(e, []), inner(a, [a])",
    "(S (A (E (E ε))) a)": "inner(a, inner(e, inner(e, []))), [a]",
    "(S (A (E ε) (E ε)) a)": "inner(a, (inner(e, []), inner(e, []))), [a]",
}


@pytest.mark.parametrize("fragment", EMPTY_NODES)
def test_an_empty_node_keeps_its_place(fragment, run, write):
    path = write("g.stsg", fragment)
    assert run("export", path, "--to", "stsg").stdout == f"%start S\n{fragment} [1]\n"
    program = run("export", path).stdout
    assert f"s --> {EMPTY_NODES[fragment]}." in program
    inner = parse_grammar(fragment).rules[0].inner
    assert parse_grammar(program, format="dcg").rules[0].inner == inner


def test_fragments_that_differ_in_an_empty_node_are_different_derivations(run, write):
    result = run("derive", write("g.stsg", "\n".join(EMPTY_NODES)), "-s", "a", "-n", 9, "--json")
    [sentence] = json.loads(result.stdout)["sentences"]
    assert (sentence["count"], result.stderr) == (len(EMPTY_NODES), "")
    trees = {derivation["tree"] for derivation in sentence["derivations"]}
    assert trees == {fragment.replace(" ε", "") for fragment in EMPTY_NODES}
