import copy

from grambits.corpus.reading import parse_trees
from grambits.grammar.trees.tree import Tree, with_one_root

TEXT = "(S (NP (D the) (N cat)) sat (ADV down))"


def test_a_tree_gives_its_parts_in_order():
    [tree] = parse_trees(TEXT)
    assert str(tree) == TEXT
    assert tree.words() == ("the", "cat", "sat", "down")
    assert tree.tags() == ("D", "N", None, "ADV")
    assert [node.label for node in tree.nodes()] == ["S", "NP", "D", "N", "ADV"]
    assert str(tree.with_words("abcd")) == "(S (NP (D a) (N b)) c (ADV d))"


def test_equality_sees_the_shape():
    left, right, again = parse_trees("(S (S a) a) (S a (S a)) (S (S a) a)")
    assert left == again != right
    assert len({left, right, again}) == 2


def test_any_word_is_written_so_that_it_reads_back_as_one():
    tree = Tree("S", [Tree("X", [word]) for word in ("(", ":-)", "a b", "\\", "")])
    assert parse_trees(str(tree))[0].words() == ("-LRB-", ":--RRB-", "a_b", "\\", "_")


def test_only_unlike_roots_go_under_top():
    assert [str(t) for t in with_one_root(parse_trees("(S a) (S b)"))] == ["(S a)", "(S b)"]
    unlike = with_one_root(parse_trees("(S a) (TOP (N b))"))
    assert [str(tree) for tree in unlike] == ["(TOP (S a))", "(TOP (N b))"]


def test_depth_is_no_limit():
    text = "(S " * 50_000 + "a" + ")" * 50_000
    [tree] = parse_trees(text)
    assert str(tree) == text
    assert copy.deepcopy(tree) in {tree}
