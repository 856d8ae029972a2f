"""A word may hold a space, in a grammar and in a corpus alike."""

import nltk
import pytest

import grambits
from grambits import treebank

TEXT = "S -> 'to' P\nP -> 'Port Elm' | 'Oak'\n"
SPLIT = TEXT.replace("Port Elm", "Port' 'Elm")
TOKENS = [["to", "Port Elm"], ["to", "Port", "Elm"], ["to", "Oak"]]


@pytest.mark.parametrize(
    "grammar",
    [
        grambits.parse_grammar(TEXT),
        grambits.parse_grammar(str(nltk.CFG.fromstring(TEXT))),
        grambits.parse_grammar(TEXT.replace("P\nP", "P[n=1]\nP[n=1]"), format="fcfg"),
        nltk.CFG.fromstring(TEXT),
    ],
)
def test_a_literal_matches_the_token_that_nltk_matches(grammar):
    scored = grambits.score(grammar, TOKENS)
    assert [sentence.covered for sentence in scored.per_sentence] == [True, False, True]


def test_for_lines_of_text_the_literal_is_split():
    whole, split, lines = *map(grambits.parse_grammar, (TEXT, SPLIT)), ["to Port Elm", "to Oak"]
    assert grambits.score(whole, lines).as_dict() == grambits.score(split, lines).as_dict()
    assert grambits.score(whole, lines).covered == 2
    assert grambits.pack(whole, lines).data == grambits.pack(split, lines).data


def test_the_treebank_commands_split_it_likewise():
    grammar = grambits.parse_grammar(TEXT)
    for sentence in ("to Port Elm", ["to", "Port Elm"]):
        assert treebank.probability(grammar, [sentence]).bits == 1
        assert treebank.parse(grammar, [sentence])[0].parsed


def test_rules_that_become_equal_are_one():
    grammar = grambits.parse_grammar("S -> 'a b' | 'a' 'b'")
    assert [found.count for found in grambits.derive(grammar, ["a b"])] == [1]


def test_the_two_spellings_have_one_language_where_a_corpus_is_drawn():
    whole, split = map(grambits.parse_grammar, (TEXT, SPLIT))
    for golden, rival in ((whole, split), (split, whole)):
        ranking = grambits.compare({"rival": rival}, golden=golden).as_dict()["ranking"]
        [row] = [row for row in ranking if row["grammar"] == "rival"]
        assert (row["precision"], row["recall"]) == (1, 1)


def test_the_word_is_generated_and_exported_whole():
    grammar = grambits.parse_grammar(TEXT)
    assert ("to", "Port Elm") in grambits.shortest(grammar, 2)
    exported = nltk.CFG.fromstring(grambits.to_cfg(grammar))
    assert exported.productions() == nltk.CFG.fromstring(TEXT).productions()


def test_a_model_of_such_words_reads_back(tmp_path):
    model = treebank.estimate(TOKENS, model="ngram", order=2)
    model.save(tmp_path / "model")
    again = treebank.load_model(tmp_path / "model")
    assert "Port Elm" in again.words
    assert treebank.probability(again, TOKENS).bits == treebank.probability(model, TOKENS).bits
