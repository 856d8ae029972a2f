"""Trees as treebanks are distributed, and as parsers write them."""

import pytest

from grambits import load_corpus
from grambits.errors import GrambitsError
from grambits.treebank import estimate, parse, parse_trees, read_trees


def texts(text, **options):
    return [str(tree) for tree in parse_trees(text, **options)]


@pytest.mark.parametrize(
    "text",
    [
        "(VROOT (S (N a) (V b)))",
        "(S1 (S (N a) (V b)))",
        "( (TOP (S (N a) (V b))) )",
        "<DOC>\n<DOCID>7</DOCID>\n<S ID=1>\n( (S (N a)\n(V b)) )</S>\n</DOC>",
        "( (S (N##lem=a|case=nom## a) (V##_## b)))",
        "(VROOT (S--- (N-NK a) (V-HD b)))",
        "( (S (N 0=a) (V 1=b)))",
        "( (S (NP-SBJ *-1) (N a) (WHNP-2 0) (SBAR 0 (S *T*-2)) (V b) *U*))",
        "( (S (N\u3000 a)\u00a0(V b)))",
        "// parsed\n\ufeff( (S (N a) (V b)))",
    ],
)
def test_other_spellings_of_one_tree(text):
    assert texts(text) == ["(TOP (S (N a) (V b)))"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("(S (SYM \\) (N a))\n(S (P \\() (N a) (P \\)))", ["\\ a", "-LRB- a -RRB-"]),
        ("(S (P \\()\n  (P \\))\n  (SYM \\) (N a))", ["-LRB- -RRB- \\ a"]),
        ("(S (P \\() (P \\)) (X (SYM \\)))", ["-LRB- -RRB- \\"]),
        ("(F \\( x \\) (N f\\(y\\)))", ["-LRB- x -RRB- f-LRB-y-RRB-"]),
        ("(S (P () (N a) (P )))\n(S (N a) (E ))", ["-LRB- a -RRB-", "a"]),
        ("(S (P #LRB#) (P =RRB=) ($( -))", ["-LRB- -RRB- -"]),
        ("(S (CD 3\u00a01/2) (PU \u3000))", ["3_1/2 _"]),
        ("(S (OP *) (CD 0) (EQ 0=1) (ID x))", ["* 0 0=1 x"]),
        ("( (stmt (ID x) (ID y)))", ["x y"]),
        ("(stmt (OP -) (ID z))", ["- z"]),
    ],
)
def test_words(text, words):
    assert [" ".join(tree.words()) for tree in parse_trees(text)] == words


def test_a_phrase_right_above_one_word_is_cut_like_the_others():
    text = "(S (NP-SBJ Kim) (X-Y a) (NN-TL b))\n(S (NP-SBJ the cat) (X-Y a b))"
    assert texts(text) == ["(S (NP Kim) (X a) (NN-TL b))", "(S (NP the cat) (X a b))"]


def test_indices_can_go_while_functions_stay():
    text = "(S=2 (NP-SBJ-1 (-NONE- *T*-3)) (NP-OB1-1-TMP Kim) (CD 1-2))"
    kept = {"keep_empty": True, "keep_function_tags": True}
    assert texts(text, **kept) == [text]
    assert texts(text, **kept, drop_indices=True) == [
        "(S (NP-SBJ (-NONE- *T*)) (NP-OB1-TMP Kim) (CD 1-2))"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "( (IP-MAT (NP-SBJ *con*) (N a) (C 0) (CODE <P_1>) (V b)) (ID T,1.1))",
        "( (VERSION (FORMAT dash)))\n( (CODE <T>) (ID T,1))\n( (IP (N a-x) (V b-y)) (ID T,2))",
        "( (IP-MAT;*X* (NP-SBJ{A} *が*) (N-1 a) (LB |) (V b) (V *))\n  (ID 1_t;JP))",
        "/~*\na (b\n*~/\n/* 1 IP */\n(0 (1 IP-MAT (2 N a) (3 V b))\n  (4 ID T,1))",
        "( (META (ID-LOCAL 1) (COMMENT )) (IP (N a (lemma x)) (V b (lemma y z))))",
    ],
)
@pytest.mark.parametrize("path", ["t.psd", "t.txt"])
def test_corpus_search(text, path):
    assert texts(text, path=path) == ["(TOP (IP (N a) (V b)))"]


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        ("(A e-mails-e-mail) (N a<dash/>b-c) (, ---) (NUM 0-0) (. .-.)", "e-mails a-b - 0 ."),
        ("(A well-known) (N cats) (NUM 0) (SYM *) (NPR New York)", "well-known cats 0 * New_York"),
    ],
)
def test_corpus_search_words(nodes, words):
    assert parse_trees(f"( (IP {nodes}))", path="t.psd")[0].words() == tuple(words.split())


def test_a_corpus_search_model_parses_its_own_sentences(write, caplog):
    text = "( (IP (NP-SBJ (PRO he)) (V slept)) (ID T,1))\n( (IP (NP-SBJ *pro*)) (ID T,2))"
    [tree] = read_trees(write("t.psd", text))
    assert "t.psd:2: this tree has only empty elements" in caplog.text
    assert parse(estimate([tree], smoothing="none"), ["he slept"])[0].tree == tree
    assert read_trees(write("t.psd", text), keep_empty=True)[1].words() == ("*pro*",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(S (NP (PRP (Saya))) (VP (VB (makan))))", "brackets of its own"),
        ("(S (NN (pesta olahraga)) (Z (.)))", "brackets of its own"),
        ("(S (NP) (VP))", "no words"),
        ("(S)", "no words"),
        ("( (S (-NONE- *)))", "only empty elements"),
        ("(S (N a) ())", "empty pair"),
        ("(S ((N a)))", "no label"),
        ("(S (VP (V 0=is) (A 2=rich)) (N 1=Jo))", "discontinuous"),
    ],
)
def test_what_its_author_cannot_have_meant_is_refused_with_its_line(text, cause):
    with pytest.raises(GrambitsError, match=f"t.mrg:2: .*{cause}"):
        parse_trees(f"(S (N a))\n{text}", path="t.mrg")


@pytest.mark.parametrize("mark", ["(())", "( )", "(ROOT ())", "SENTENCE_SKIPPED_OR_UNPARSABLE"])
def test_a_mark_for_no_parse_is_no_sentence_and_no_training_tree(write, mark):
    path = write("t.mrg", f"(S (N a))\n{mark}")
    assert [tree.words() for tree in read_trees(path)] == [("a",), ()]
    for use in (load_corpus, lambda path: estimate(read_trees(path))):
        with pytest.raises(GrambitsError, match=r"t\.mrg:2: this tree has no words"):
            use(path)


def test_a_tag_that_has_lost_its_word_is_named(caplog):
    parse_trees("(S (N a) (E))\n(S (N ) (V b))", path="t.mrg")
    assert [record.message[:27] for record in caplog.records] == ["Warning: t.mrg:2: the tag N"]
