"""A model reads back whole, or not at all."""

import random
import unicodedata
from math import log2
from pathlib import Path

import pytest

from grambits import GrambitsError, load_grammar
from grambits.treebank import Tree, estimate, load_model, probability

STORED = Path(__file__).with_name("stored") / "cats-v2.pcfg"
KINDS = ["pcfg", "markov-pcfg", "ngram", "dop1", "dop-equal"]
ODD = [
    *"\"'()[]<>#%|\\ε→:;,.^/@*$-é\0\x1b\x7f\x9b\ufeff\u200c\u202e😀",
    *("S", "TOP", "->", "::=", "-->", "```", "%start", "%any", "%unknown:lower", "[1]", '"x"'),
    *("#grambits", "#label", "\\u0041", "\\n", "rest", "0.5", "S^S", "/*", "%%", "grammar"),
]


def test_a_stored_file_of_version_2_keeps_its_meaning():
    assert probability(load_model(STORED), ["cats run"]).bits == pytest.approx(-log2(2 / 9))


@pytest.mark.parametrize("kind", ["markov-pcfg", "ngram", "dop1"])
def test_a_model_that_is_cut_anywhere_is_refused(cats, write, kind):
    text = estimate(cats, kind, smoothing="none").text().rstrip()
    for end in [*range(0, len(text), 7), *range(len(text) - 30, len(text))]:
        for load in (load_model, load_grammar):
            with pytest.raises(GrambitsError, match="incomplete" if end > 20 else None):
                load(write("m", text[:end]))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace("[2]", "[3]", 1), "checksum.*edited"),
        (lambda text: text.replace('N -> "dogs" [2]\n', ""), "checksum"),
        (lambda text: text.split("\n", 1)[1], "lost its first line"),
        (lambda text: text + text, "checksum"),
        (lambda text: text + 'N -> "hens" [1]\n', "last line"),
    ],
)
def test_other_damage_is_named(write, damage, message):
    with pytest.raises(GrambitsError, match=message):
        load_model(write("m", damage(STORED.read_text())))


def test_a_model_may_be_edited_on_purpose(write):
    rules = STORED.read_text().rpartition("#")[0].replace('"dogs" [2]', '"dogs" [6]')
    model = load_model(write("m", f"{rules}# end of model, edited\n"))
    assert probability(model, ["cats run"]).bits == pytest.approx(-log2(1 / 9))


def test_a_model_may_be_saved_again_on_another_system(write):
    text = estimate([Tree("S", [Tree("N", ["café"])])], smoothing="none").text()
    commented = "# Mine\n" + text.replace("%start", "  # Its rules:\n%start") + "# Done"
    again = "\ufeff" + unicodedata.normalize("NFD", commented).replace("\n", " \r\n") + "\r\n"
    assert load_model(write("m", again)).text() == text


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["model", "model.json.gz"])
def test_any_labels_and_words_read_back(kind, name, tmp_path):
    chance = random.Random(kind + name)

    def odd(more=()):
        return "".join(chance.choices([*ODD, *more], k=chance.randint(1, 2)))

    def label():
        return odd(["e\u0301", "\u212b", " ", "\n# end of model, edited"] * 4)

    for _ in range(6):
        root = label()
        trees = [Tree(root, [Tree(label(), [odd()]) for _ in range(3)]) for _ in range(4)]
        model = estimate(trees, kind, smoothing=chance.choice(["none", "katz"]))
        model.save(tmp_path / name)
        again = load_model(tmp_path / name)
        assert (set(again.words), again.labels) == (set(model.words), model.labels)
        assert probability(again, trees).bits == pytest.approx(probability(model, trees).bits)


def test_a_word_of_a_tree_need_not_be_among_the_listed_tags(run, write):
    text = "(N dogs) [1]\n%all-fragments dop1\n(S (N cats) (V run)) [1]\n(S (N dogs) (V run)) [1]"
    result = run("treebank", "parse", write("m.stsg", text), "-", input="dogs run\ncats run")
    assert result.stdout == "(S (N dogs) (V run))\n(S (N cats) (V run))\n"
