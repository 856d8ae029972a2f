from dataclasses import replace

import pytest
from pytest import approx

from grambits import limits
from grambits.corpus.corpus import Corpus
from grambits.errors import GrambitsError
from grambits.scoring.score import score
from grambits.treebank import (
    estimate,
    evaluate,
    load_model,
    parse,
    parse_trees,
    probability,
    read_trees,
)


def lines(model, data, **options):
    return [str(answer.tree) for answer in parse(model, data, **options)]


def test_an_unknown_word_is_named_or_smoothed():
    trees, sentences = parse_trees("(S (N cats) (V run))"), Corpus(["dogs run"])
    [answer] = parse(estimate(trees, smoothing="none"), sentences)
    assert (str(answer.tree), answer.parsed) == ("(TOP-PARTIAL (X dogs) (V run))", False)
    assert "does not know 'dogs'" in answer.failure.cause
    assert lines(estimate(trees), sentences) == ["(S (N dogs) (V run))"]


def test_each_input_has_its_answer(cats):
    answers = parse(
        estimate(cats, smoothing="none"),
        Corpus(["run", "cats run", "cats chase dogs", ""]),
        max_length=2,
    )
    assert [answer.parsed for answer in answers] == [False, True, False, False]
    assert [answer.failure and answer.failure.place.line for answer in answers] == [
        1,
        None,
        None,
        4,
    ]


@pytest.mark.parametrize("kind", ["pcfg", "markov-pcfg"])
@pytest.mark.parametrize("smoothing", ["none", "kneser-ney"])
def test_gold_tags_are_kept_whatever_the_words(cats, kind, smoothing, caplog):
    given = parse_trees("(S (N run) (V cats) (N birds)) (S (N cats) (ADV now))")
    known, strange = parse(estimate(cats, kind, smoothing=smoothing), given, gold_tags=True)
    assert known.tree == given[0]
    root = "TOP-PARTIAL" if smoothing == "none" else "S"
    assert str(strange.tree) == f"({root} (N cats) (ADV now))"
    assert "the tag 'ADV'" in caplog.text


def test_gold_tags_need_trees(cats):
    with pytest.raises(GrambitsError, match="trees are needed"):
        parse(estimate(cats), Corpus(["cats run"]), gold_tags=True)


def test_a_sentence_past_the_limit_is_refused_with_its_line(monkeypatch):
    monkeypatch.setattr(limits, "CHART_BYTES", 10**5)
    model = estimate(parse_trees("(S (S a) (S a))"))
    with pytest.raises(GrambitsError, match=r"line 2: .* 600 tokens"):
        parse(model, Corpus(["a", "a " * 600]))


def test_round_brackets_are_the_treebanks_own():
    model = estimate(parse_trees("(S (L -LRB-) (N a) (R -RRB-))"), smoothing="none")
    assert lines(model, Corpus(["( a )"])) == ["(S (L -LRB-) (N a) (R -RRB-))"]


def test_any_grammar_parses_and_its_ebnf_is_hidden(write):
    model = load_model(write("g.cfg", "S -> N ('and' N | 'or' N)* '.'\nN -> %/[a-z]/"))
    assert lines(model, Corpus(["a and b or c ."])) == ["(S (N a) and (N b) or (N c) .)"]


@pytest.mark.parametrize("engine", ["prolog", "compiled"])
def test_the_parse_is_the_cheapest_derivation(train, engine):
    model = estimate(train, "markov-pcfg", smoothing="none")
    trees = [answer.tree for answer in parse(model, train[:20], engine=engine)]
    cheapest = score(model.grammar, [tree.words() for tree in trees]).disambiguation_bits
    assert probability(model, trees, engine=engine).bits == approx(cheapest)


@pytest.mark.parametrize("kind", ["pcfg", "markov-pcfg"])
def test_a_tree_5000_levels_deep(stored, kind):
    trees = parse_trees("(S (A a) " * 5000 + "(B b)" + ")" * 5000)
    model = stored(estimate(trees, kind, smoothing="none"))
    parsed = [answer.tree for answer in parse(model, trees)]
    assert parsed == trees
    assert evaluate(trees, parsed).matched_brackets == 5000
    assert probability(model, trees).bits == approx(13.73, abs=0.01)  # log2(5000) + log2(e)


@pytest.mark.parametrize("kind", ["pcfg", "markov-pcfg"])
def test_accuracy_on_the_penn_sample(data, kind):
    model = estimate(read_trees(data / "treebank/train.mrg"), kind)
    gold = read_trees(data / "treebank/test.mrg")

    def f1(model):
        answers = parse(model, gold, gold_tags=True, max_length=40, jobs=1)
        result = evaluate(gold, [answer.tree for answer in answers], max_length=40)
        assert result.sentences == 376
        return result.f1

    if kind == "pcfg":
        without_unseen_events = f1(replace(model, options={}))
        assert without_unseen_events == approx(70.36, abs=0.5)  # What disco-dop reaches.
        assert f1(model) > without_unseen_events - 0.2
    else:
        assert f1(model) > 77.5
