import random

import pytest

from grambits.corpus.reading import load_corpus, parse_trees, read_trees
from grambits.errors import GrambitsError

RAW = """\
*x*  Copyright (C) 1990  *x*
( (S-TPC=2
    (NP-SBJ-1 (-NONE- *T*-1) )
    (ADVP|PRT (-LRB- -LRB-) (PRP$ my)
      (# #) )
    (VP (VB-X go) (S (NP (-NONE- *) )))))
"""
CLEAN = "(TOP (S (ADVP (-LRB- -LRB-) (PRP$ my) (# #)) (VP (VB-X go))))"


def texts(text, **options):
    return [str(tree) for tree in parse_trees(text, **options)]


def test_cleaning_and_the_options_that_turn_it_off():
    assert texts(RAW) == [CLEAN]
    assert texts(RAW, keep_function_tags=True) == [
        CLEAN.replace("(S", "(S-TPC=2").replace("ADVP", "ADVP|PRT")
    ]
    [tree] = parse_trees(RAW, keep_empty=True)
    assert tree.words() == ("*T*-1", "-LRB-", "my", "#", "go", "*")


@pytest.mark.parametrize(
    ("text", "trees"),
    [
        ("( (A x) (B y) )\n( (S (A x)) )", ["(TOP (A x) (B y))", "(TOP (S (A x)))"]),
        ("(S a)(S b)", ["(S a)", "(S b)"]),
        ("(\nS\na\n)", ["(S a)"]),
        ("(ROOT ())\n(())\n()", ["(TOP)"] * 3),
        (r"(S (L \() (R \)) (N 1\/2))", [r"(S (L -LRB-) (R -RRB-) (N 1\/2))"]),
        (r"(S (SYM \) (N x))", [r"(S (SYM \ ) (N x))"]),
        ("(N cafe\u0301)", ["(N caf\u00e9)"]),
    ],
)
def test_what_treebanks_hold(text, trees):
    assert texts(text) == trees


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("(S a)\n(S (N b)\n(S c)\n", 2, "never closed"),
        ("( (S a) )\n( (S (N b)\n  )\n( (S c) )\n", 2, "on line 4"),
        ("(S a)\n\n(S b))\n", 3, "closes nothing"),
        ("(S a)\nthe cat\n", 2, "outside any tree"),
        ("(S a)\n(S b\n(S c))\n(S d\n", 4, "never closed"),
        ("(TOP (S a)\n(TOP (S b)))\n", 1, "on line 2"),
    ],
)
def test_an_unbalanced_tree_is_an_error_with_its_line(text, line, cause):
    with pytest.raises(GrambitsError, match=cause) as error:
        parse_trees(text, path="t.mrg")
    assert error.value.place == ("t.mrg", line)


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + RAW.replace("\n", "\r\n").encode(),
        RAW.replace("\n", "\r").replace(" ", "\t").encode(),
        b"# caf\xe9\n" + RAW.strip().encode(),
    ],
)
def test_files_as_they_are_saved(write, content):
    assert [str(tree) for tree in read_trees(write("t.mrg", content))] == [CLEAN]


def test_another_encoding_must_be_named(write):
    path = write("t.mrg", b"(S a)\n(N caf\xe9)")
    with pytest.raises(GrambitsError, match=r"t\.mrg:2.*--corpus-encoding"):
        read_trees(path)
    assert read_trees(path, encoding="latin-1")[1].words() == ("café",)


def test_a_folder_is_read_in_name_order_and_serves_as_a_corpus(write):
    write("bank/01/b.mrg", "\n(S (N c) (-NONE- *) (V d))")
    write("bank/00/a.MRG", "(S a)")
    corpus = load_corpus(write("bank/README", "These are trees.").parent)
    assert corpus.texts == (("a",), ("c", "d"))
    assert corpus.places[1].line == 2


def test_a_file_without_trees_is_refused(write):
    with pytest.raises(GrambitsError, match="no trees"):
        read_trees(write("t.mrg", "\n"))


def test_damaged_text_is_refused_or_read_as_trees_that_can_be_written():
    chance, read = random.Random(0), 0
    for _ in range(3000):
        text = list(RAW)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(text))
            text[at : at + chance.randrange(3)] = chance.choice(["", "()", *"()\\ \n#-\0\udcff"])
        try:
            trees = parse_trees("".join(text))
        except GrambitsError:
            continue
        read += 1
        written = "\n".join(map(str, trees))
        assert parse_trees(written, keep_empty=True, keep_function_tags=True) == trees
    assert read > 300


def test_the_distributed_sample_cleans_to_the_reference(data):
    folder = data / "treebank"
    assert read_trees(folder / "combined") == read_trees(folder / "train.mrg", folder / "test.mrg")


def test_a_root_label_may_recur_within_a_line():
    text = "(TOP (TOP (A a)) (ROOT (TOP b)))"
    assert [str(tree) for tree in parse_trees(text)] == [text]
