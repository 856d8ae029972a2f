import pytest

from grambits.corpus.corpus import Corpus
from grambits.corpus.reading import CorpusOptions
from grambits.errors import GrambitsError
from grambits.treebank import estimate, parse
from grambits.treebank.data import as_data, read_data


@pytest.mark.parametrize(
    "text", ["(S a (E))", "# mine\n\n(S (N a))", "( (S\n  (N a)))", "(\n(S a))", "(ROOT\n (N a))"]
)
def test_trees_are_known_under_any_name(write, text):
    assert [tree.words() for tree in as_data(write("t.txt", text))] == [("a",)]


@pytest.mark.parametrize(
    "text", ["a (b c)", "( ( ) )", "( a + b ) * c", "(as we saw) it fails", "(He left.)"]
)
def test_sentences_may_have_brackets(write, text):
    assert as_data(write("t.txt", text)).texts == (text,)


def test_the_guess_can_be_overruled(write):
    path = write("t.txt", "(S a)\n\n(S b")
    with pytest.raises(GrambitsError, match=r"t\.txt:3: .*never closed"):
        as_data(path)
    assert read_data([path], CorpusOptions("sentences")).texts == ("(S a)", "(S b")


def test_sentences_may_be_strings_or_tokens_but_not_one_string(cats):
    model = estimate(cats)
    assert [answer.tree for answer in parse(model, ["cats run", ["dogs", "run"]])] == cats[:2]
    with pytest.raises(GrambitsError, match="cannot be read"):
        parse(model, "cats run")


def test_trees_beside_sentences_give_their_words(write):
    data = read_data([write("a.mrg", "(S a b)"), write("b.txt", "c d")], CorpusOptions())
    assert isinstance(data, Corpus)
    assert data.tokenised("words").sentences == [("a", "b"), ("c", "d")]
