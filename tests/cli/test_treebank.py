import json
from math import log2
from pathlib import Path

import pytest
from pytest import approx

from grambits import GrambitsError, load_grammar

EXAMPLES = Path(__file__).parents[2] / "grammars" / "treebank"
CATS, TRAIN, TEST = (EXAMPLES / f"{name}.mrg" for name in ("cats", "train", "test"))


@pytest.fixture
def estimated(run, tmp_path):
    def estimated(*arguments, name="model.pcfg"):
        run("treebank", "estimate", *arguments, "-o", tmp_path / name)
        return tmp_path / name

    return estimated


def test_estimate_parse_and_evaluate(run, estimated, tmp_path):
    model, parsed = estimated(TRAIN, "--model", "markov-pcfg"), tmp_path / "parsed"
    result = run("treebank", "parse", model, TEST, "--gold-tags", "--max-length", 9, "-o", parsed)
    assert "because of --max-length" in result.stderr
    assert len(parsed.read_text().splitlines()) == 30
    result = run("treebank", "evaluate", TEST, parsed, "--max-length", 9, "--json")
    figures = json.loads(result.stdout)
    assert figures["sentences"] < 30
    assert min(figures[name] for name in ("precision", "recall", "f1", "exact_match")) > 85


def test_pipes(run, write):
    model = run("treebank", "estimate", "-", "--smoothing", "none", input=CATS.read_text()).stdout
    result = run("treebank", "parse", write("m", model), "-", input="cats run\nbirds run\n")
    assert result.stdout == "(S (N cats) (V run))\n(TOP-PARTIAL (X birds) (V run))\n"
    assert "-:2: no parse: the model does not know 'birds'" in result.stderr


def test_probability(run, estimated, write):
    model = estimated(CATS, "--smoothing", "none")
    trees = json.loads(run("treebank", "probability", model, CATS, "--json").stdout)["trees"]
    assert trees[2] == approx({"probability": 1 / 36, "bits": log2(36)})
    text = run("treebank", "probability", model, write("s.txt", "cats run\nrun")).stdout
    assert "1 of 2 sentences" in text
    assert "inf; 1.651 over those covered" in text


def test_input_is_cleaned_as_the_models_trees_were(run, estimated):
    model = estimated(TRAIN, "--keep-function-tags", "--keep-empty")
    assert "NP-SBJ" in model.read_text()
    assert "120 of 120 trees" in run("treebank", "probability", model, TRAIN).stdout


def test_models_are_ranked_and_exported_like_any_grammar(run, estimated):
    kinds = ("pcfg", "markov-pcfg", "ngram")
    models = [estimated(CATS, "--model", kind, name=kind) for kind in kinds]
    result = json.loads(run("compare", *models, "--corpus", CATS, "--json").stdout)
    covered = {entry["grammar"]: entry["covered"] for entry in result["ranking"]}
    assert [covered[str(model)] for model in models] == [3, 3, 3]
    assert all("unknown(" in run("export", model).stdout for model in models)


def test_from_a_grammar(run, write, tmp_path):
    grammar, text = write("g.cfg", "S -> 'a' S |"), write("s.txt", "a a a\nb\n")
    output = tmp_path / "g.pcfg"
    result = run("treebank", "estimate", text, "--from", grammar, "-o", output, "--json")
    assert "s.txt:2: the grammar does not derive" in result.stderr
    assert json.loads(result.stdout)["bits"][-1] == approx(3 * log2(4 / 3) + 2)
    result = run("treebank", "estimate", text, "--from", grammar, "--order", 2, status=1)
    assert "--order does not apply" in result.stderr


def test_sentences_are_not_a_treebank(run, write):
    result = run("treebank", "estimate", write("s.txt", "cats run"), status=1)
    assert "s.txt: these are sentences" in result.stderr


@pytest.mark.parametrize(("name", "opening"), [("g.svg", b"<?xml"), ("g.png", b"\x89PNG")])
def test_growth(run, tmp_path, name, opening):
    result = run("treebank", "growth", CATS, "--json", "--plot", tmp_path / name)
    assert [point["distinct"] for point in json.loads(result.stdout)["rules"]["points"]] == [
        3,
        4,
        6,
    ]
    assert (tmp_path / name).read_bytes().startswith(opening)


def test_parses_with_empty_elements_can_be_evaluated(run, estimated, write, tmp_path):
    gold = write("gold.mrg", "(S (NP (-NONE- *)) (VP (V a) (N b))) (S (NP (-NONE- *)) (VP (V a)))")
    model, parsed = estimated(gold, "--keep-empty"), tmp_path / "parsed"
    run("treebank", "parse", model, gold, "--max-length", 2, "-o", parsed)
    result = run("treebank", "evaluate", gold, parsed, "--keep-empty", "--json")
    assert json.loads(result.stdout)["recall"] == 50


@pytest.mark.parametrize("kind", ["pcfg", "double-dop"])
def test_a_model_of_a_later_version_is_not_scored(estimated, kind):
    model = estimated(CATS, "--model", kind)
    model.write_text(model.read_text().replace("model 2:", "model 3:"))
    with pytest.raises(GrambitsError, match="version 3"):
        load_grammar(model)
