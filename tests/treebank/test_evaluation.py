import json

import pytest
from pytest import approx

from grambits.errors import GrambitsError
from grambits.treebank import evaluate, parse_trees


def compared(gold, parsed, **options):
    return evaluate(parse_trees(gold), parse_trees(parsed, path="parsed"), **options)


def test_brackets_are_counted_over_all_sentences():
    result = compared(
        "(S (NP (D a) (N b)) (VP (V c) (NP (N d)))) (S (N e))",
        "(S (NP (D a) (N b)) (XP (V c) (V d))) (S (N e))",
    )
    assert (result.precision, result.recall, result.exact_match) == (75, 60, 50)
    assert (result.f1, result.tagging_accuracy) == approx((200 / 3, 80))


def test_a_repeated_bracket_counts_each_time():
    twice = "(S (NP (NP (N a))) (V b))"
    assert compared(twice, twice).f1 == 100
    once = compared(twice, "(S (NP (N a)) (V b))")
    assert (once.precision, once.recall) == approx((100, 200 / 3))


@pytest.mark.parametrize(
    "parsed",
    [
        "(ROOT (S (NP (N a) (, ,)) (VP (V b) (ADVP (R c)) (. .))))",
        "(S (NP-SBJ (N a)) (PRN (N ,)) (VP (V b) (PRT (R c) (N .))))",
    ],
)
def test_roots_punctuation_and_particles_make_no_difference(parsed):
    result = compared("( (S (NP (N a)) (, ,) (VP (V b) (PRT (R c))) (. .)) )", parsed)
    assert (result.f1, result.exact_match, result.gold_brackets) == (100, 100, 4)


@pytest.mark.parametrize("failure", ["(TOP (X a) (X b))", "(())"])
def test_a_failure_costs_recall(failure):
    result = compared("(S (N a) (V b)) (S (N c))", f"{failure} (S (N c))")
    assert (result.precision, result.recall, result.sentences) == (100, 50, 2)


@pytest.mark.parametrize("parsed", ["(X (N a) (. .)) (S (N c))", "(S (N c))"])
def test_long_sentences_may_be_there_or_not(parsed):
    result = compared("(S (N a) (. .)) (S (N c))", parsed, max_length=1)
    assert (result.f1, result.sentences) == (100, 1)


@pytest.mark.parametrize(
    ("parsed", "message"),
    [("(S a)", "2 gold trees and 1 parsed"), ("(S a)\n(S c)", "parsed:2: the words are not")],
)
def test_other_sentences_are_refused(parsed, message):
    with pytest.raises(GrambitsError, match=message):
        compared("(S a) (S b)", parsed)


def test_a_blank_line_is_a_failure_but_a_short_file_is_refused():
    gold = "(S (N a))\n(S (N b))\n(S (N c))"
    result = compared(gold, "(S (N a))\n\n(S (N c))")
    assert (result.unparsed, result.recall, result.precision) == approx((1, 200 / 3, 100))
    with pytest.raises(GrambitsError, match="3 gold trees and 2 parsed"):
        compared(gold, "(S (N a))\n(S (N b))")


def test_several_trees_on_a_line_are_the_parts_of_one_parse():
    result = compared("(S (NP (N a)) (V b))\n(S (N c))", "(NP (N a)) (V b)\n(S (N c))")
    assert (result.precision, result.recall) == approx((100, 200 / 3))


def test_a_failure_is_no_gold_tree():
    with pytest.raises(GrambitsError, match="no words"):
        compared("(())", "(())")


GOLD = "(S (NP (D a) (N b)) (VP (V c) (NP (N d) (N e))))"
CROSSED = "(S (D a) (XP (NP (N b) (V c)) (N d)) (N e))"


def test_crossing_brackets():
    result = compared(GOLD * 4, GOLD * 3 + CROSSED)
    assert (result.crossing_brackets, result.average_crossing) == (2, 0.5)
    assert (result.no_crossing, result.two_or_less_crossing) == (75, 100)


def test_scores_by_label():
    assert compared(GOLD * 2, GOLD + CROSSED).labels == [
        ("NP", 4, 3, approx(200 / 3), 50, approx(400 / 7)),
        ("S", 2, 2, 100, 100, 100),
        ("VP", 2, 1, 100, 50, approx(200 / 3)),
        ("XP", 0, 1, 0, None, 0),
    ]


@pytest.mark.parametrize(
    ("wins", "losses", "p_value"), [(6, 0, 2 / 64), (5, 1, 14 / 64), (0, 0, 1)]
)
def test_the_paired_test_is_a_sign_test_where_all_differences_are_alike(wins, losses, p_value):
    wrong = GOLD.replace("VP", "XP")
    first, other = GOLD * wins + wrong * losses + GOLD, wrong * wins + GOLD * losses + GOLD
    test = compared(GOLD * (wins + losses + 1), first, against=parse_trees(other)).against
    assert test.difference == approx(25 * (wins - losses) / (wins + losses + 1))
    assert (test.p_value, test.significant) == (p_value, p_value < 0.05)


@pytest.mark.parametrize(
    ("lines", "parsed", "figures"),
    [
        ("", "(S (NP (N a) (PU ,)) (VP (V b)))", {"f1": 200 / 3}),
        ("DELETE_LABEL PU", "(S (NP (N a) (PU ,)) (VP (V b)))", {"f1": 100}),
        ("DELETE_LABEL S", "(S (NP (N a) (PU ,)) (VP (V b)))", {"f1": 50}),
        ("LABELED 0", "(X (Y (N a)) (PU ,) (Z (V b)))", {"f1": 100}),
        ("EQ_LABEL NP Y\nEQ_LABEL Y VP", "(S (VP (N a)) (PU ,) (Y (V b)))", {"f1": 200 / 3}),
        ("EQ_LABEL N V", "(S (V a) (N ,) (N b))", {"tagging_accuracy": 200 / 3}),
        ("EQ_WORD A a", "(S (N A) (PU ,) (V b))", {"sentences": 1}),
        ("", "(S (N A) (PU ,) (V b))", {"sentences": 0, "mismatched": 1, "f1": 0}),
        ("DELETE_LABEL PU", "(S (N a) (N ,) (V b))", {"sentences": 0, "mismatched": 1}),
        ("", "(())", {"sentences": 0, "unparsed": 1}),
    ],
)
def test_parameter_files(lines, parsed, figures, write):
    params = write("my.prm", f"\ufeff## A comment\r\n\r\n{lines}  \r\n")
    result = compared("(S (NP (N a)) (PU ,) (VP (V b)))", parsed, params=params)
    assert {name: result.figures()[name] for name in figures} == approx(figures)
    assert bool(result.warnings) == (result.sentences == 0)


def test_a_quote_that_one_tree_takes_for_a_possessive_is_kept_in_both(write):
    trees = "(S (NP (N a) (POS ')) (V b))", "(S (NP (N a)) ('' ') (V b))"
    deleting = "DELETE_LABEL ''\n"
    assert compared(*trees, params=write("a.prm", deleting)).mismatched == 1
    quoting = write("b.prm", deleting + "QUOTE_LABEL ''\nQUOTE_LABEL POS")
    assert compared(*trees, params=quoting).f1 == 50


def test_the_cutoff_gives_a_second_set_of_figures(write):
    params = write("my.prm", "CUTOFF_LEN 1\nDELETE_LABEL_FOR_LENGTH PU")
    result = compared(GOLD + "(S (N a) (PU .))", CROSSED + "(S (N a) (PU .))", params=params)
    assert (result.f1, result.short.f1, result.short.sentences) == approx((400 / 9, 100, 1))


@pytest.mark.parametrize(
    ("line", "message", "f1"),
    [
        ("LABELLED 0", "my.prm:2: as in EVALB, this line is passed over", 50),
        (" LABELED 0", "take out its indent", 50),
        ("LABELED no", "sets LABELED to 0", 100),
        ("DELETE_LABEL A B", "takes one label", 50),
        ("EQ_LABEL A", "takes two names", 50),
    ],
)
def test_a_line_that_evalb_cannot_use_gets_a_warning(line, message, f1, write, caplog):
    params = write("my.prm", f"DEBUG 0\n{line}")
    assert compared("(S (A (N a)))", "(S (B (N a)))", params=params).f1 == f1
    assert message in caplog.text


def test_where_evalb_gives_up_is_an_error(write):
    with pytest.raises(GrambitsError, match="2 differ in words or punctuation"):
        compared("(S (N a))" * 2, "(S (N b))" * 2, params=write("my.prm", "MAX_ERROR 0"))


RIGHT, WRONG = "(S (NP (D a) (N b)) (VP (V c)))", "(S (NP (D a)) (VP (N b) (V c)))"


@pytest.mark.parametrize(
    ("gold", "parsed", "params", "figures"),
    [
        (f"(VROOT {RIGHT})", f"(VROOT {WRONG})", "DELETE_LABEL VROOT", (1, 3, 3, 3)),
        (f"(S1 {RIGHT})", f"(S1 {WRONG})", "DELETE_LABEL TOP", (2, 4, 4, 3)),
        (f"( {RIGHT})", f"(TOP {RIGHT})", "DELETE_LABEL TOP", (3, 4, 3, 3)),
        ("(S-1 (A|x (N-HD a)))", "(S=2 (A|y (N a)))", "", (1, 2, 2, 0)),
        ("(S (A (-NONE- *)) (N a))", "(S (-NONE- *) (N a))", "", (1, 2, 1, 2)),
        (f"{RIGHT}\n{RIGHT}\n", f"{WRONG}\n\n", "", (1, 3, 3, 3)),
    ],
)
def test_files_are_read_as_evalb_reads_them(write, run, gold, parsed, params, figures):
    """The figures are the matched, gold and parsed brackets, and the right tags."""
    files, params = (write("gold.mrg", gold), write("parsed.mrg", parsed)), write("p.prm", params)
    result = evaluate(*files, params=params)
    tags = sum(own.matched_tags for own in result.matches)
    assert (result.matched_brackets, result.gold_brackets, result.parsed_brackets, tags) == figures
    printed = run("treebank", "evaluate", *files, "--params", params, "--json")
    assert json.loads(printed.stdout) == result.as_dict()
    assert ("root without a label" in printed.stderr) == gold.startswith("( ")


def test_the_command(run, write):
    gold, other = write("gold.mrg", f"{GOLD}\n" * 7), write("other.mrg", f"{CROSSED}\n" * 7)
    command = "treebank", "evaluate", gold, gold, "--against", other, "-p", write("p.prm", "")
    text = run(*command, "--by-label").stdout
    assert "This parser leads by 71.43 in F1, which is more than chance" in text
    assert "other, up to 40 words" in text
    assert "\nVP " in text
    found = json.loads(run(*command, "--json").stdout)
    assert (found["against"]["p_value"], found["short"]["f1"]) == (2 / 128, 100)
