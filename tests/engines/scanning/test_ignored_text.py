"""Lark skips the one match that Python finds for an ignored pattern. Lark itself is the judge."""

import random

import lark
import pytest

from grambits import GrambitsError, derive, parse_grammar, rename, sample, score, trim
from tests.engines.scanning.test_lookarounds import covered
from tests.oracle import all_strings

SETTINGS = """start: setting+
setting: CNAME "=" INT ";"
%import common (CNAME, INT, WS, SH_COMMENT)
%ignore WS
%ignore SH_COMMENT"""
COMMENTED = ["width = 3; # in cm\n", "# width = 3;\n", "width = 3 # no semicolon;\n"]

PROGRAMS = r"""start: statement+
statement: "let" NAME "=" sum ";" | "if" sum "then" statement | "print" NAME NAME
sum: atom (("+" | "++" | "/") atom)*
atom: NAME | NUMBER | "(" sum ")" | "*" atom
NAME: /[a-z]\w*/
NUMBER: /[0-9]+/
"""


def accepted(parser, text):
    try:
        parser.parse(text)
    except lark.UnexpectedInput:
        return False
    return True


@pytest.mark.parametrize("engine", ["prolog", "compiled"])
def test_a_comment_runs_to_the_end_of_its_line(engine):
    assert covered(parse_grammar(SETTINGS), COMMENTED, engine=engine) == [True, False, False]
    assert covered(parse_grammar(SETTINGS, scanner=False), COMMENTED, engine=engine) == [True] * 3


def test_a_run_of_spaces_is_one_token():
    rules = 'start: "a" "b"\n%import common.WS\n%ignore WS'
    assert derive(parse_grammar(rules), ["a    b"])[0].count == 1
    assert derive(parse_grammar(rules, scanner=False), ["a    b"])[0].count == 2**3


def test_the_rule_costs_no_bits():
    options = {"choices": "uniform"}
    with_rule = score(parse_grammar(SETTINGS), ["a = 1; #\n"], **options)
    without = score(parse_grammar(SETTINGS, scanner=False), ["a = 1; #\n"], **options)
    assert with_rule.total_bits == pytest.approx(without.total_bits)


def test_the_rule_outlasts_trimming_and_renaming():
    grammar = parse_grammar('unused: "x"\n' + SETTINGS)
    edited = rename(trim(grammar), {"SH_COMMENT": "REMARK"})
    assert covered(edited, COMMENTED) == [True, False, False]


def test_text_that_can_end_in_one_place_needs_no_scanner():
    grammar = parse_grammar('start: "a"\n%import common.C_COMMENT\n%ignore C_COMMENT\n%ignore " "')
    assert grammar.scanner is None


def test_a_repeat_stops_after_a_turn_that_reads_nothing():
    grammar = parse_grammar('start: "x"\n%ignore /#(a*|b)*/')
    assert covered(grammar, ["#aax", "#bx", "#abx"]) == [True, False, False]


def test_random_ignored_patterns_agree_with_lark():
    parts = ['"-"', '"-"+', '"a"?', "/[ab]*/", "/(a|ab)/", "/(-b|-)/", "/.*?b/", "/(?!a)/", "/$/"]
    parts += ['("a" | "ab")', '("b" "-"?)*', "/(?<!a)-/", "/a??/", "DASHES", '"b"~1..2']
    parts += ["/(a*|b)*/", "/(-??a?)+/"]
    texts = ["".join(letters) for letters in all_strings("ab-", 5)][1::3]
    generator = random.Random(1)

    def alternative():
        return " ".join(['"-"', *generator.choices(parts, k=generator.randint(1, 2))])

    restricted = 0
    for _ in range(50):
        ignored = f"%ignore {alternative()}\n%ignore {alternative()} | {alternative()}"
        rules = f'start: ("a" | "b" DASHES?)+ "b"\nDASHES: "-"+\n{ignored}'
        parser = lark.Lark(rules, lexer="dynamic_complete")
        expected = [accepted(parser, text) for text in texts]
        assert covered(parse_grammar(rules), texts, choices="uniform") == expected, rules
        restricted += covered(parse_grammar(rules, scanner=False), texts) != expected
    assert restricted > 10


@pytest.mark.parametrize("options", [{"parser": "lalr"}, {"lexer": "dynamic"}])
@pytest.mark.parametrize(
    "ignored",
    ['" "', "/\\s+/\n%ignore /\\/\\/.*/\n%ignore /\\/\\*.*?\\*\\//s", "/[ \\n]/ | /(?m:^)#.*/"],
)
def test_lark_accepts_the_samples(ignored, options):
    rules = f"{PROGRAMS}%ignore {ignored}"
    grammar, parser = parse_grammar(rules), lark.Lark(rules, **options)
    texts = ["".join(words) for words in sample(grammar, 20, free_choices=60)]
    assert [text for text in texts if not accepted(parser, text)] == []
    assert all(covered(grammar, texts, choices="uniform"))


def test_llguidances_marks_are_passed_over():
    rules = '%llguidance {}\nstart: "Verdict: " the-verdict{1,2}\n'
    rules += 'the-verdict[capture="it", temperature=0.7]: "keep" | "drop"'
    grammar = parse_grammar(rules)
    texts = ["Verdict: keep", "Verdict: dropkeep", "Verdict: maybe"]
    assert (covered(grammar, texts), grammar.warnings) == ([True, True, False], ())


@pytest.mark.parametrize("rule", ['text[lazy]: /.*/ "<end>"', 'text[suffix="<end>"]: /.*/'])
def test_a_lazy_rule_of_llguidance_ends_at_its_first_match(rule):
    grammar = parse_grammar(f'{rule}\nstart: text "!"')
    assert covered(grammar, ["a<end>!", "a<end>b<end>!", "a!"]) == [True, False, False]


def test_llguidances_other_marks_are_not_passed_over_in_silence():
    with pytest.raises(GrambitsError, match="use suffix="):
        parse_grammar('start[stop="."]: /.*/')
    with pytest.raises(GrambitsError, match="no option quick"):
        parse_grammar("start[quick]: /.*/")
    [notice] = parse_grammar("start[max_tokens=3]: /.*/").warnings
    assert "max_tokens" in notice.cause
    [notice] = parse_grammar('%llguidance {}\nstart: "a"\n%ignore " "').warnings
    assert "%ignore" in notice.cause
