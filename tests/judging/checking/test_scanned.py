"""What `check` finds in a scanner."""

import random
import re

import pytest

from grambits import check, parse_grammar
from tests.oracle import all_strings


@pytest.fixture(autouse=True)
def short_searches(monkeypatch):
    monkeypatch.setattr("grambits.limits.AMBIGUITY_STEPS", 20_000)


def findings(rules, *kinds):
    found = check(parse_grammar(rules)).findings
    return [(each.place.line, each.cause) for each in found if each.kind in kinds]


LAMP = "grammar Lamp;\norder: DIM NAME EOF;\n{}\n{}\nWS: ' '+ -> skip;"


def test_a_keyword_below_the_names_is_never_made():
    name, keyword = "NAME: [a-z]+;", "DIM: 'dim';"
    empty, token = findings(LAMP.format(name, keyword), "token", "empty")
    assert (empty[0], token[0]) == (2, 4)
    assert empty[1].startswith("the language is empty")
    assert token[1].startswith("the lexer never makes DIM: 'dim' is read as NAME")
    assert findings(LAMP.format(keyword, name), "token", "empty") == []


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("s: A | B; A: 'a'; B: 'b' -> skip;", "B: it is skipped"),
        ("s: A | B; A: 'a'; fragment B: 'b';", "B: it is a fragment"),
        ("s: A | B; A: 'a'; B: 'b' -> type(A);", "B: it is a fragment, or is given another type"),
        ("s: A | B; A: 'a'; mode M; B: 'b';", "B: no command enters its mode"),
        ("s: 'a' | 'b' | B; B: [ab];", "B: 'a' is read as 'a'"),
        ("s: A; A: .+?; B: '#' -> skip;", "B: '#' is read as A"),
    ],
)
def test_each_reason_is_named_and_the_language_is_not_empty(rules, cause):
    [(_, found)] = findings(f"grammar G; {rules}", "token", "empty")
    assert cause in found


@pytest.mark.parametrize(
    "rules",
    [
        "s: B; A: [a-z]+ {p()}?; B: 'b';",
        "s: B; A: 'a'; B: 'a' EOF;",
        "s: B; A: '\"' -> more, pushMode(M); mode M; B: 'b' -> popMode;",
        "s: B; A: '(' A? ')' | '((('; B: '(' B? ')' | '(((' 'x';",
        "s: A; A: '(' A? ')'; B: '(' B? ')';",  # The search never ends, and so claims nothing.
    ],
)
def test_a_token_that_may_be_made_is_not_reported(rules):
    assert findings(f"grammar G; {rules}", "token", "empty") == []


def test_random_lexers_against_all_short_texts():
    generator, shadowed = random.Random(2), 0
    texts = ["".join(letters) for letters in all_strings("ab", 7) if letters]
    for _ in range(25):
        parts = ["[a]", "[b]", "[ab]", "[ab]*", "[a]?", "[b]+"]
        regexes = ["[ab]" + "".join(generator.choices(parts, k=2)) for _ in range(4)]
        matching = ([n for n, r in enumerate(regexes) if re.fullmatch(r, text)] for text in texts)
        winners = {numbers[0] for numbers in matching if numbers}
        rules = "".join(f"\nT{number}: {regex};" for number, regex in enumerate(regexes))
        lines = [line for line, _ in findings(f"grammar G; s: T0;{rules}", "token")]
        assert lines == [number + 2 for number in range(4) if number not in winners]
        shadowed += len(lines)
    assert shadowed > 10


@pytest.mark.parametrize(
    ("rules", "is_empty"),
    [
        ("grammar G; s: 'a' 'b' EOF; AB: 'ab';", True),
        ("grammar G; s: 'a' 'b' EOF; AB: 'ab'; WS: ' ' -> skip;", False),
        (r'start: /a\b/ "b"', True),
        ("start: /[a-f]{6}/ /(?<=aaaaaf)!/", False),
    ],
)
def test_tokens_that_cannot_stand_together_leave_no_sentence(rules, is_empty):
    assert bool(findings(rules, "empty")) == is_empty


def test_ignored_white_space_hides_no_ambiguity():
    rules = 'start: "(" e\ne: "n"\n | e "+" e\n%import common.WS\n%ignore WS'
    assert findings(rules, "ambiguous") == [(3, "`(n+n+n` is ambiguous: its derivations part at e")]
