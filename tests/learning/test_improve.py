import pytest

from grambits import GrambitsError, improve, limits, load_grammar, parse_grammar, score

SUMS = ["n", "n + n", "( n )", "n + ( n + n )", "( ( n ) + n ) + n", "n + n + n + n", "( n + n )"]
QUICK = {"effort": 0.15, "jobs": 1}


def test_a_rule_that_is_not_needed_is_dropped():
    given = parse_grammar("Sum -> Term | Term '+' Sum\nTerm -> 'n' | '(' Sum ')' | '-' '-'")
    result = improve(given, SUMS, rewrite=False, **QUICK)
    assert result.changes[0].removed == ['Term -> "-" "-"']
    assert result.grammar.names[result.grammar.start] == "Sum"


def test_missed_sentences_are_covered_and_the_savings_add_up():
    given = parse_grammar("Sum -> Term | Term '+' Sum\nTerm -> 'n'")
    result = improve(given, SUMS, **QUICK)
    assert (result.before.covered, result.score.covered) == (3, len(SUMS))
    assert score(result.grammar, ["( ( ( n + n ) ) )"]).covered
    assert result.grammar.names[result.grammar.start] == "Sum"
    assert all(change.saved_bits > 0 for change in result.changes)
    saved = sum(change.saved_bits for change in result.changes)
    assert result.score.total_bits == pytest.approx(score(given, SUMS).total_bits - saved)


def test_a_grammar_that_cannot_be_improved_is_kept():
    given = parse_grammar("S -> 'a'")
    result = improve(given, ["a"], **QUICK)
    assert (result.changes, result.score.total_bits) == ([], score(given, ["a"]).total_bits)


def test_a_tree_adjoining_grammar_is_refused(request):
    folder = request.config.rootpath / "grammars" / "tag"
    with pytest.raises(GrambitsError, match="improve"):
        improve(load_grammar(folder / "often.stag"), folder / "often.txt")


def test_a_pattern_stays_whole():
    given = parse_grammar("%tokens chars\nList -> Item | Item ',' List\nItem -> %/[a-z][0-9]+/")
    texts = ["a1", "b22,c3", "d4,e5,f678", "-", "g9,-", "-,-,h10"]
    result = improve(given, texts, rewrite=False, **QUICK)
    assert result.score.covered == len(texts)
    assert "%/[a-z][0-9]+/" in result.text()


def test_too_large_a_grammar_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "IMPROVED_RULES", 1)
    with pytest.raises(GrambitsError, match="over 1 rules"):
        improve(parse_grammar("S -> 'a' | 'b'"), ["a"])
