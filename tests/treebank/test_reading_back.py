"""Every model that we write reads back, whatever its labels and words."""

from random import Random

import pytest

from grambits import load_grammar, parse_grammar, treebank
from grambits.treebank import Tree

PIECES = [
    *"*()#%|\"'\\<>[]{}εaB1^/-=;:. \t\n\u2028\x00\ufeff\u0301",
    *(
        "->",
        "::=",
        "%%",
        "\n\u0301",
        "%start",
        "%unknown:",
        "TOP",
        "/*",
        "*/",
        "```",
        "<a>",
        "</a>",
    ),
]
KINDS = [
    ("pcfg", {}),
    ("markov-pcfg", {"smoothing": "none"}),
    ("ngram", {}),
    ("dop1", {}),
    ("dop-equal", {"vertical": 2, "max_depth": 2}),
    ("dop-star", {}),
    ("double-dop", {"smoothing": "none"}),
    ("latent", {"rounds": 1, "grammars": 1, "jobs": 1}),
]


def random_trees(chance):
    labels, words = (
        ["".join(chance.choices(PIECES, k=chance.randint(1, 2))) for _ in range(3)] for _ in "lw"
    )
    labels[0] = chance.choice([labels[0], "*"])  # The Brown corpus tags "not" so.

    def tag():
        return Tree(chance.choice(labels), [chance.choice([*words, labels[0]])])

    return [Tree(labels[0], [tag(), Tree(chance.choice(labels), [tag(), tag()])]) for _ in "ab"] * 2


@pytest.mark.parametrize(("kind", "options"), KINDS, ids=[kind for kind, _ in KINDS])
def test_random_labels_and_words(kind, options, tmp_path):
    chance = Random(0)
    for _ in range(25):
        trees = random_trees(chance)
        model = treebank.estimate(trees, kind, **options)
        model.save(path := tmp_path / chance.choice(["m", "m.pcfg", "m.json"]))
        again = treebank.load_model(path)
        assert (again.root, set(again.words)) == (model.root, set(model.words))
        bits = treebank.probability(model, trees).bits
        assert treebank.probability(again, trees).bits == pytest.approx(bits)
        if kind != "latent":
            assert len(load_grammar(path).rules) == len(model.grammar.rules)


def test_a_model_says_that_it_loses_its_scanner(tmp_path, caplog):
    grammar = parse_grammar("grammar k; s : ID EOF ; IF : 'if' ; ID : [a-z]+ ;")
    treebank.inside_outside(grammar, ["fi"]).model.save(tmp_path / "model")
    assert "does not carry ANTLR's lexer" in caplog.text
    assert treebank.parse(tmp_path / "model", ["fi"])[0].parsed
