"""Corpora as people save them."""

import pytest

from grambits import Corpus, GrambitsError, load_corpus
from grambits.base.tokens import tokenise


def sentences(path, unit="words", **options):
    return list(load_corpus(path, **options).tokenised(unit).sentences)


@pytest.mark.parametrize(
    "content",
    [
        "a é\nc\n",
        "a é\r\nc",
        "a é\rc\r",
        "\ufeffa é\nc\n",
        "\n a\té \n \t\nc\n\n",
        "a\u00a0e\u0301\nc",
    ],
)
def test_lines(write, content):
    assert sentences(write("c.txt", content)) == [("a", "é"), ("c",)]


def test_a_line_keeps_its_spaces_at_character_level(write):
    assert sentences(write("c.txt", " a\x0c \r\n"), "chars") == [tuple(" a\x0c ")]


def test_places_count_blank_lines(write):
    assert [place.line for place in load_corpus(write("c.txt", "a\n\nb\n")).places] == [1, 3]


def test_a_folder_keeps_every_character(write):
    write("samples/.hidden", "x")
    write("samples/b", "")
    folder = write("samples/a", "x\r\n").parent
    assert sentences(folder, "chars") == [("x", "\r", "\n"), ()]
    assert sentences(folder, "chars", strip=True) == [("x",), ()]


def test_json_lines(write):
    path = write("c.jsonl", '"a b"\n\n["a b", "c"]\r\n""\n')
    assert sentences(path) == [("a", "b"), ("a b", "c"), ()]


def test_a_lexicon_comes_first_in_its_own_order(write):
    corpus = load_corpus(write("c.txt", "a b"), lexicon=write("v.txt", "z\nb a\n"))
    assert corpus.tokenised("words").lexicon.words == ("z", "b", "a")


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_another_encoding_must_be_named(write, encoding):
    path = write("c.txt", "é\n".encode(encoding))
    assert sentences(path, encoding=encoding) == [("é",)]
    with pytest.raises(GrambitsError, match=r"c\.txt:1: .*--corpus-encoding"):
        load_corpus(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.txt", " \n", "no sentences"),
        ("c.jsonl", '"a"\nb\n', ":2: the line is not JSON"),
        ("c.jsonl", '{"text": 1}', ":1: this is not a sentence"),
        ("c.jsonl", "[" * 100_000, "not JSON"),
        ("c.jsonl", '"\\ud800"', ":1: "),
    ],
    ids=range(5),
)
def test_refusals(write, name, content, message):
    with pytest.raises(GrambitsError, match=message):
        load_corpus(write(name, content))


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("The cat kissed the dog.", "the cat kissed the dog ."),
        ("Don't (pay 3.50)!", "don't ( pay 3.50 ) !"),
        ("नमस्ते दुनिया।", "नमस्ते दुनिया ।"),
    ],
)
def test_text_follows_unicode_word_rules(text, tokens):
    assert tokenise(text, "text") == tuple(tokens.split())


def test_a_lexicon_is_split_like_the_text(write):
    corpus = load_corpus(write("c.txt", "Hi."), tokens="text", lexicon=write("v.txt", "Oh, hi."))
    assert corpus.tokenised("text").lexicon.words == ("oh", ",", "hi", ".")


def test_files_beside_a_treebank_are_not_dropped_in_silence(write, caplog):
    folder = write("trees/a.mrg", "(S (N cats) (V run))").parent
    assert (sentences(folder), caplog.text) == ([("cats", "run")], "")
    write("trees/b.txt", "dogs run")
    assert sentences(folder) == [("cats", "run")]
    assert "without 'b.txt'" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a b"], "the corpus cannot be of type str"),
        ([{"a b": 3}], "the corpus cannot be of type dict"),
        ([None], "the corpus cannot be of type NoneType"),
        ([["a", float("nan")]], "line 2: a sentence cannot be of type float"),
        ([[b"a"]], "line 1: a sentence cannot be of type bytes"),
        ([[[("cats", "N")]]], "line 1: a sentence has a token that is not a string"),
        ([["a"], None, "words.txt"], "the lexicon cannot be of type str"),
    ],
)
def test_what_is_no_list_of_sentences_is_refused(arguments, message):
    with pytest.raises(GrambitsError, match=message):
        Corpus(*arguments)


def test_tokens_may_come_from_an_iterator():
    corpus = Corpus([iter(["ab", "c"])])
    assert corpus.tokenised("words").sentences == [("ab", "c")]
    assert corpus.tokenised("chars").sentences == [("a", "b", "c")]


@pytest.mark.parametrize("suffix", [".mrg", ".ptb", ".PSD", ".trees"])
def test_every_suffix_of_a_treebank_gives_the_words_of_its_trees(write, suffix):
    assert sentences(write(f"t{suffix}", "(S (N cats) (V run))")) == [("cats", "run")]
