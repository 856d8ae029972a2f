"""What a parser is given: split words, raw text and word/TAG."""

from random import Random

import pytest

from grambits.errors import GrambitsError
from grambits.treebank import estimate, parse, parse_trees
from grambits.treebank.splitting import as_known, split_words

KNOWN = r"The dog did n't bark , . U.S. -LRB- -RRB- -LSB- 1\/2 `` '' and/or"


@pytest.fixture(scope="module")
def model():
    tags = " ".join(f"(NN {word})" for word in KNOWN.split())
    return estimate(parse_trees(f"(S (DT a) (-LRB- x) {tags})"), smoothing="none")


def words(model, lines, split="auto"):
    return [" ".join(sentence) for sentence in split_words(model, lines, split).sentences]


@pytest.mark.parametrize(
    ("raw", "split"),
    [
        ("The dog didn't bark, it (a pug) slept.", "The dog did n't bark , it ( a pug ) slept ."),
        ('"Stop," he said.', "`` Stop , '' he said ."),
        ("“I can’t”—or won’t…", "`` I ca n't '' — or wo n't …"),
        ("AT&T's $1,000.50 is in the U.S.", "AT&T 's $ 1,000.50 is in the U.S. ."),
        ("Who barked?", "Who barked ?"),
    ],
)
def test_raw_text_is_split_as_in_the_penn_treebank(model, raw, split):
    assert words(model, [raw]) == [split]
    assert words(model, [raw], "spaces") == [raw]


@pytest.mark.parametrize(
    ("known", "split"),
    [
        ('" — n’t …', 'He " ca n’t " — " wo n’t " … go'),
        ("“ ” -- n't ...", "He “ ca n't ” -- “ wo n't ” ... go"),
        ("`` '' “ ” –", "He `` ca n’t '' – “ wo n't ” … go"),
        ("x", 'He " ca n’t " — “ wo n\'t ” … go'),
    ],
)
def test_quotes_and_dashes_stay_unless_the_model_spells_them_otherwise(known, split):
    model = estimate([known], "ngram")
    assert words(model, ['He "can’t"—“won\'t”… go'], "penn") == [split]


def test_splitting_loses_and_changes_no_character():
    model, chance = estimate(["x"], "ngram"), Random(0)
    lines = ["".join(chance.choices("ab&.,-'`\"“”‘’—–… ()", k=12)) for _ in range(500)]
    for line, split in zip(lines, words(model, lines, "penn"), strict=True):
        assert split.replace(" ", "") == line.replace(" ", "") and "  " not in split


@pytest.mark.parametrize(
    "lines",
    [
        ["AT&T paid C$ 5 to Acme Corp. , gonna ."],
        ["The U.S."],
        ["The dog barked .", "It did n't .", "Acme Corp."],
        ["and/or 1/2"],
    ],
)
def test_text_that_is_split_already_stays_as_it_is(model, lines):
    assert words(model, lines) == lines


def test_tokens_are_not_split_again(model):
    assert words(model, [["bark,", "didn't"], "bark, dog"], "penn") == [
        "bark, didn't",
        "bark , dog",
    ]


def test_a_grammar_without_punctuation_gets_the_words_as_typed(cats):
    assert words(estimate(cats), ["cats run."]) == ["cats run."]


@pytest.mark.parametrize("mark", "/_")
def test_the_tag_follows_the_last_mark(model, mark):
    line = "the|DT 1/2_x|NN (|(".replace("|", mark)
    assert split_words(model, [line], "auto") == ([("the", "1/2_x", "(")], [["DT", "NN", "-LRB-"]])


def test_a_word_without_its_tag_is_refused_with_its_line(model):
    with pytest.raises(GrambitsError, match="line 2: 'dog' has no tag"):
        split_words(model, ["a/DT dog/NN", "a/DT dog"], "auto")


def test_given_tags_are_kept(cats):
    [answer] = parse(estimate(cats, smoothing="none"), ["run/N cats/V"])
    assert str(answer.tree) == "(S (N run) (V cats))"


def test_words_are_looked_up_in_the_treebanks_spelling(model):
    assert as_known(model, ("(", "[", "1/2", "and/or", "3/4")) == (
        ("-LRB-", "-LSB-", r"1\/2", "and/or", "3/4")
    )
