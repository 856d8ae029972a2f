import json

import pytest
from click.testing import CliRunner

from grambits import GrambitsError, improve, limits, load_grammar, parse_grammar, score
from grambits.cli import grambits
from grambits.learning.improving.covering import excerpt

SUMS = ["n", "n + n", "( n )", "n + ( n + n )", "( ( n ) + n ) + n", "n + n + n + n", "( n + n )"]
QUICK = {"effort": 0.02, "jobs": 1}
STATEMENTS = r"""
start: statement+
statement: "let" ID "=" sum ";"
sum: term (("+" | "-") term)*
term: ID | INT | "(" sum ")"
ID: /[a-z]+\b/
INT: /[0-9]+(?![a-z])/
%ignore " "
"""


def added(grammar, corpus):
    result = improve(parse_grammar(grammar), corpus, **QUICK)
    assert result.score.covered == len(corpus)
    return [line for change in result.changes for line in change.added]


def test_nothing_changes_if_nothing_is_missed():
    given = parse_grammar(STATEMENTS)
    result = improve(given, ["let x = 1;"], **QUICK)
    assert result.changes == []
    assert result.score.total_bits == result.before.total_bits
    assert result.text(".lark").split() == STATEMENTS.split()


def test_a_new_operator_goes_into_its_group():
    assert added(STATEMENTS, ["let x = 1 * y;", "let y = (2 * 3) * x;"]) == [
        'sum -> term (("+" | "-" | "*") term)*'
    ]


def test_a_new_statement_gets_its_keyword():
    corpus = ["print x + 1;", "let x = 1; print (x - 2) + 3;"]
    assert added(STATEMENTS, corpus) == ['statement -> "print" sum ";"']


def test_rules_that_differ_in_one_token_are_joined():
    grammar = 'S -> "say" V\nV -> "a" | "b" | "c"'
    assert added(grammar, ["not a yet", "not b yet"]) == ['S -> "not" V "yet"']


def test_a_new_rule_moves_down_where_a_sentence_needs_it():
    assert added("Sum -> Term | Term '+' Sum\nTerm -> 'n'", SUMS) == ['Term -> "(" Sum ")"']


def test_the_empty_sentence_and_a_name_without_rules():
    assert added('S -> "a" "b" "c" X', ["", "a b c d"]) == ["S -> ε", 'X -> "d"']


def test_a_long_sentence_is_mended_where_it_fails():
    text = "let x = (1 + y) - 2; " * 20 + "let y = 2 * x; " + "let z = 3; " * 20 + "let y = x * 2;"
    assert added(STATEMENTS, [text]) == ['sum -> term (("+" | "-" | "*") term)*']


def test_an_excerpt_leaves_out_the_items_of_a_list():
    sentence = "[" + "x," * 50 + "?" + ",x" * 50 + "]"
    short = excerpt(sentence, sentence.index("?"), {"[": "]"})
    assert len(short) < 25
    assert short.replace("x,", "").replace(",x", "") == "[?]"


def test_tokens_are_cut_as_the_rules_expect_them():
    grammar = """%tokens chars
        S -> word "=" number ("rc" | "b") number
        word -> %/[a-z0-9]+/
        number -> %/[0-9]+/"""
    assert added(grammar, ["a=1~2"]) == ['S -> word "=" number ("rc" | "b" | "~") number']
    result = improve(parse_grammar(grammar), ["a=1rc2"], prune=True, rewrite=False, **QUICK)
    assert result.changes[0].added == ['S -> word "=" number "rc" number']


@pytest.mark.parametrize("prune", [False, True])
def test_tokens_stay_whole(prune):
    given = parse_grammar("grammar T;\ns: 'let ' ID '=' INT EOF;\nID: [a-z]+;\nINT: [0-9]+;")
    corpus = ["let a=1", "let bc=23", "let d=4!"] * 9
    result = improve(given, corpus, prune=prune, rewrite=False, **QUICK)
    assert "ID -> %[a-z]+\nINT -> %[0-9]+\n" in result.text()
    assert score(parse_grammar(result.text()), ["let xyz=100"]).covered == 1
    assert any("ANTLR's lexer" in warning.cause for warning in result.warnings)


def test_weights_are_kept():
    result = improve(parse_grammar("S -> 'a' [3] | 'b' [1]"), ["a", "c"], **QUICK)
    assert 'S -> "a" [3] | "b" [1] | "c" [1]' in result.text()


def test_only_pruning_drops_a_rule():
    given = parse_grammar("Sum -> Term | Term '+' Sum\nTerm -> 'n' | '(' Sum ')' | '-' '-'")
    assert improve(given, SUMS, **QUICK).changes == []
    result = improve(given, SUMS, prune=True, rewrite=False, **QUICK)
    assert result.changes[0].removed == ['Term -> "-" "-"']
    assert result.grammar.names[result.grammar.start] == "Sum"


def test_the_savings_add_up():
    given = parse_grammar("Sum -> Term | Term '+' Sum\nTerm -> 'n'")
    result = improve(given, SUMS, prune=True, **QUICK)
    assert (result.before.covered, result.score.covered) == (3, len(SUMS))
    saved = sum(change.saved_bits for change in result.changes)
    assert saved > 0
    assert result.score.total_bits == pytest.approx(score(given, SUMS).total_bits - saved)


def test_pruning_never_raises_the_total():
    given, corpus = parse_grammar("%tokens chars\nS -> 'a'"), ["a", "qzjxkvwpy"]
    assert improve(given, corpus, **QUICK).changes[0].saved_bits < 0
    result = improve(given, corpus, prune=True, **QUICK)
    assert result.score.total_bits <= result.before.total_bits


def test_the_command_lists_the_changes(tmp_path):
    (tmp_path / "g.lark").write_text(STATEMENTS)
    (tmp_path / "c.txt").write_text("let x = 1 * y;\n")
    paths = [str(tmp_path / name) for name in ("g.lark", "c.txt")]
    fields = json.loads(CliRunner().invoke(grambits, ["improve", *paths, "--json"]).stdout)
    assert (fields["before"]["covered"], fields["covered"]) == (0, 1)
    assert [change["what"] for change in fields["changes"]] == ["cover"]


def test_a_tree_adjoining_grammar_is_refused(request):
    folder = request.config.rootpath / "grammars" / "tag"
    with pytest.raises(GrambitsError, match="improve"):
        improve(load_grammar(folder / "often.stag"), folder / "often.txt")


def test_too_large_a_grammar_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "IMPROVED_SYMBOLS", 1)
    with pytest.raises(GrambitsError, match="over 1 names"):
        improve(parse_grammar("S -> 'a' | 'b'"), ["c"])
