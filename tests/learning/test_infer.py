"""The whole search, on small languages whose answer is known."""

import re
from itertools import product
from pathlib import Path

import pytest

from grambits import GrambitsError, infer, load_grammar, parse_grammar, score

LISTS = (Path(__file__).parents[2] / "grammars/lists/samples.txt").read_text().split()
QUICK = {"effort": 0.15, "jobs": 1}


def derived(grammar, texts):
    return [text for text in texts if score(grammar, [text], engine="compiled").covered]


@pytest.fixture(scope="module")
def lists():
    return infer(LISTS, **QUICK)


def test_nested_lists_are_learned(lists):
    valid, invalid = ["[[[[0,0],[]]],123456]", "[[],[]]"], ["[1,]", "[[1]", "[,]", "1]", "[1 2]"]
    assert derived(lists.grammar, valid + invalid) == valid
    assert lists.score.covered == len(LISTS)


def test_the_grammar_has_lists_and_patterns(lists):
    assert re.search(r'\("," \w+\)\*', lists.text())
    assert "/[0-9]+/" in lists.text()


def test_the_language_over_words_is_exact():
    result = infer(["a " * n + "b " * n for n in range(1, 8)], tokens="words", **QUICK)
    rows = [" ".join(row) for n in range(1, 7) for row in product("ab", repeat=n)]
    assert derived(result.grammar, rows) == ["a b", "a a b b", "a a a b b b"]


def test_neither_the_order_nor_repeats_nor_the_cores_change_the_grammar(lists):
    assert infer([*reversed(LISTS), *LISTS[:3]], effort=0.15, jobs=2).text() == lists.text()


def test_a_cluster_gives_the_same_grammar(lists):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        result = infer(LISTS, effort=0.15, scheduler=cluster.scheduler_address)
    assert result.text() == lists.text()


@pytest.mark.parametrize("extension", ["cfg", "lark", "g4", "gbnf", "json", "pl"])
def test_each_format_reads_back_with_the_same_language(lists, tmp_path, extension):
    lists.save(path := tmp_path / f"lists.{extension}")
    texts = [*LISTS, "[[0],[]]", "[1,]", "[ 1]", "7", "[[]"]
    assert derived(load_grammar(path, tokens="chars"), texts) == derived(lists.grammar, texts)


@pytest.mark.parametrize(
    "texts",
    [["one"], [""], ["", " ", "a"], ['"', "\\", "/\n", "%'"], ["né à", "日本 語", "\x00\t"]],
    ids=["one", "empty", "blank", "quotes", "unicode"],
)
def test_any_corpus_is_covered(texts):
    assert infer(texts, **QUICK).score.covered == len(texts)


def test_a_search_that_runs_out_of_time_still_covers_the_corpus():
    result = infer(LISTS, seconds=1e-6, jobs=1)
    assert (result.stopped, result.score.covered) == ("seconds", len(LISTS))


def test_an_oracle_shows_what_the_samples_lack():
    golden = parse_grammar("%tokens chars\nL -> '[' (V (',' V)*)? ']'\nV -> L | %/[0-9]+/")
    result = infer(["[1]", "[27,4]", "[[3],85]"], golden=golden, **QUICK)
    assert derived(result.grammar, ["[]", "[1,[2,[]],3]", "[1,]"]) == ["[]", "[1,[2,[]],3]"]
    assert 0 < result.queries <= 2500


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        ([], {}, "no sentences"),
        (["a"], {"weight": 0}, "weight cannot be 0"),
        (["a"], {"method": "guess"}, "method cannot be"),
        (["a"], {"negatives": ["a"]}, "in the corpus too"),
        (["a"], {"method": "sequitur", "negatives": ["b"]}, "from the samples alone"),
        (["a"], {"golden": parse_grammar("%tokens chars\nS -> 'b'")}, "refuses the samples"),
    ],
)
def test_refusals(corpus, options, message):
    with pytest.raises(GrambitsError, match=message):
        infer(corpus, **options)


def test_negatives_are_not_derived():
    texts = ["a", "a a", "a a a", "a a a a a", "a a a a a a"]
    assert derived(infer(texts, tokens="words", **QUICK).grammar, ["a a a a"])
    result = infer(texts, tokens="words", negatives=["a a a a"], **QUICK)
    assert not derived(result.grammar, ["a a a a"])


def test_a_negative_that_is_still_derived_gets_a_warning():
    result = infer(["x1", "ab", "q77", "zed"], negatives=["ac"], **QUICK)
    assert bool(derived(result.grammar, ["ac"])) == bool(result.warnings)


def test_ctrl_c_gives_the_best_grammar_so_far(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("grambits.learning.learner.grown", interrupt)
    result = infer(LISTS, **QUICK)
    assert (result.stopped, result.score.covered) == ("interrupted", len(LISTS))
    assert result.score.total_bits < result.baselines["[listing]"].total_bits


def test_too_large_a_corpus_is_refused(monkeypatch):
    monkeypatch.setattr("grambits.limits.LEARNED_TOKENS", 10)
    with pytest.raises(GrambitsError, match="over 10 tokens"):
        infer(LISTS)
