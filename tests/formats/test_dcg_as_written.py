"""DCGs with character tests, library nonterminals, cuts and directives, held against phrase/2."""

import json
from itertools import product
from random import Random

import pytest

from grambits import GrambitsError, parse_grammar, score, shortest
from grambits.formats.dcg.characters import _TYPES, type_members
from grambits.prolog.terms import Term
from tests.prolog.test_export import swipl

LIBRARIES = ":- use_module(library(dcg/basics)).\n:- use_module(library(dcg/high_order)).\n"
CHARS = ":- set_prolog_flag(double_quotes, chars).\n"

GRAMMARS = [
    ("s --> [C], {char_type(C, digit)}, [D], {code_type(D, upper(_))}.", "1aA_"),
    ("s --> [C], {C >= 0'a, C =< 0'c ; C =:= 0'_}, [D], {0'b < D}.", "`abcd_"),
    ("s --> [C], {between(0'a, 0'c, C), C \\== 0'b}, s.\ns --> [].", "abcd"),
    ("s --> [C], {\\+ member(C, `ab`)}, [D], {memberchk(D, `bc`)}.", "abc"),
    ("s --> {between(0'a, 0'c, C), dif(C, 0'a)}, [C].", "abd"),
    ("s --> d(C), {C > 0'0}, d(_).\nd(C) --> [C], {code_type(C, digit)}.", "01a"),
    ("s --> [C], {ok(C)}.\nok(0'-).\nok(C) :- code_type(C, xdigit(_)), C \\= 0'b.", "-abg1"),
    ("s --> [C], {\\+ v(C)}, [D], {v(D)}.\nv(0'a) :- !.\nv(C) :- C > 0'b, !.", "abc"),
    ("s --> [C], {C < 0'c -> C > 0'a ; C \\== 0'd}.", "abcde"),
    ("s --> [C], {C == 0'- -> N is -1 ; N = 1}, n(N).\nn(_) --> `1`.", "-1a"),
    ("s --> [Q], {member(Q, `'\"`)}, [C], {C \\= Q}, [Q].", "'\"a"),
    (CHARS + 's --> [C], {member(C, "ab")}, [D], {D @>= b, \\+ char_type(D, space)}.', "abc "),
    (CHARS + 's --> k("ab").\nk([a, b]) --> "x".\nk(ab) --> "y".', "xy"),
    (
        "s --> n(1), n(sg).\nn('1') --> `a`.\nn(1) --> `b`.\nn(\"sg\") --> `c`.\nn(sg) --> `d`.",
        "abcd",
    ),
    ('s --> n(`a`).\nn("a") --> "x".\nn([97]) --> "y".\nn(a) --> "z".', "xyz"),
    (
        's --> "a".\n:- if(fail).\ns --> "b".\n:- elif(\\+ false).\n'
        's --> "c".\n:- else.\ns --> "d".\n:- endif.',
        "abcd",
    ),
    (
        ':- if(exists_file(x)).\n:- dynamic x/1.\n:- endif.\ns --> "a".\nend_of_file.\nno (',
        "ab",
    ),
    ("s --> digits(_), digit(_) ; digits(_), [_].", "1a"),
    ("s --> digits([_|_]), blanks, digits([_, _]), digit(_).", "1 "),
    ("s --> nonblanks(W), blanks, digits(D), {W \\= []}, {D \\== [], number_codes(_, D)}.", "a1 "),
    (CHARS + 's --> integer(_), "x", blanks_to_nl.', "-1x\n"),
    ('s --> string(_), "ab", !, s.\ns --> "b" ; "a", [_].', "ab"),
    ('s --> w, !, [_].\nw --> "a", w ; "ab" ; [].', "ab"),
    ('s --> blanks, t, !, s.\ns --> [].\nt --> number(_) ; "." ; "e".', "1.e "),
    ('s --> e, !, "1".\ne --> "(", e, ")" ; integer(_), ",".', "()1,"),
    (CHARS + "s --> [C], {char_code(C, N), N > 97, between(90, 99, N)}.", "abcd"),
    (
        's --> call(end), !.\ns --> "a", ("b" | call(end)), call(d, _), s.\nd(1) --> "a" ; [].\n'
        "end([], []).",
        "ab",
    ),
    ("s --> o, digit(D), {D \\== 0'0}, o, !, [_].\no --> `a`, o.\no --> [].", "a01"),
    ("s --> integer(_), integer(_).", "1-+"),
    ('s --> number(_), ( "." ; "e" ; "1" ; [] ).', "1.e-"),
    ("s --> float(_), string(_).", "1.E+"),
    ("s --> xinteger(_), nonblanks(_), whites, white ; xdigits(_), nonblank(_).", "-ag \n"),
    ('s --> string_without(",;", _), [_], string_without(`a`, [_|_]), remainder(_).', "a,;"),
    ("s --> blanks_to_nl, [_], eol, ( [] ; [_] ).", " \n\ra"),
    ('s --> "a", eos, ( "b" ; [] ) ; string(`bb`), blank.', "ab "),
    (
        "s --> prolog_var_name(_), alpha_to_lower(_) ; alpha_to_lower(_), prolog_var_name(_).",
        "aA_1",
    ),
    ('s --> blanks, digit(_), digits(_).\nblank --> "x".\ndigit(_) --> "y".', "xy1 "),
    ("s --> sequence(digit, _), digit(_), sequence(nonblank, [_]).", "1a"),
    ('s --> sequence(integer, ",", _), ( "," ; "1" ; "a" ; [] ).', "1,a-"),
    ('s --> sequence(integer, (blanks, ",", blanks), _), blank.', "1, "),
    ('s --> sequence(string_without(",;"), `,`, _), ";".', "a,;"),
    ('s --> v(_).\nv(L) --> sequence("[", v, ",", "]", L).\nv(N) --> integer(N).', "[],1"),
    ('s --> sequence(w(a), ",", _).\nw(K, f(K)) --> "a", w(K, _).\nw(_, e) --> "b".', "ab,"),
    ('s --> optional("ab", []), optional(integer(N), {N = 0}), string_without("b", _).', "ab1"),
    ('s --> w, w.\nw --> [C], {code_type(C, alpha)}, !, w.\nw --> "1".\nw --> [].', "a1"),
    ('s --> ( "ab" -> "c" ; "a" -> [_] ; "c" ), \\+ "aa", ( "a", s ; [] ).', "abc"),
    ('s --> "a", !, "b" ; "ac" ; [C], {C > 0\'b, !}, [_] ; "c".', "abc"),
]


def texts_of(alphabet, most=400):
    texts = [""]
    for length in range(1, 8):
        if len(texts) + len(alphabet) ** length <= most or length < 3:
            texts += map("".join, product(alphabet, repeat=length))
    return texts


def accepted_by_prolog(write, cases):
    """For each grammar and its texts, which texts phrase/2 accepts."""
    lines = []
    for number, (grammar, texts) in enumerate(cases):
        path = write(f"g{number}.pl", ":- style_check(-singleton).\n" + grammar + "\n")
        convert = "string_chars" if CHARS in grammar else "string_codes"
        answer = f"{convert}(T, L), (phrase(m{number}:s, L) -> write(1) ; write(0))"
        lines.append(f":- m{number}:consult('{path}').")
        lines.append(f":- forall(member(T, {json.dumps(texts)}), ({answer})), nl.")
    quiet = ":- set_prolog_flag(warn_override_implicit_import, false).\n"
    output = swipl(write("driver.pl", quiet + "\n".join(lines) + "\n"))
    return [[digit == "1" for digit in line] for line in output.split()]


def covered(grammar, texts):
    result = score(grammar, [list(text) for text in texts], choices="uniform")
    return [sentence.covered for sentence in result.per_sentence]


@pytest.mark.parametrize(("text", "alphabet"), GRAMMARS)
def test_the_language_is_that_of_phrase(write, text, alphabet):
    text, texts = LIBRARIES + text, texts_of(alphabet, most=1500)
    [theirs] = accepted_by_prolog(write, [(text, texts)])
    ours = covered(parse_grammar(text, tokens="chars"), texts)
    assert [t for t, one, other in zip(texts, ours, theirs, strict=True) if one != other] == []
    assert any(theirs)


def random_dcg(random):
    """Recursion comes only after a token, so that Prolog ends."""
    terminals = ['"a"', '"1"', '","', "[_]", '"a1"', "digit(_)", "integer(_)"]

    def goal(names, depth=0):
        kind = random.random()
        if kind < 0.6 or depth > 1:
            return random.choice([*terminals, *names, *names, "digits(_)", "eos"])
        first, second, third = (goal(names, depth + 1) for _ in range(3))
        element = random.choice(["digit", "integer", "nonblank", "e"])
        shapes = [f"({first} -> {second} ; {third})", f"({first} ; {second})", f"(\\+ {first})"]
        shapes += [
            f"optional({first}, [])",
            f"sequence({element}, {random.choice(terminals[:5])}, _)",
        ]
        return random.choice([*shapes, f'sequence({first}, {element}, ",", {second}, _)'])

    lines = ['e(_) --> "a" ; "a", p ; "1".' if random.random() < 0.5 else 'e(_) --> "a", q.']
    for names in ("qpe", "p", "q"):
        name = "s" if len(names) > 1 else names
        later = {"s": ["p", "q"], "p": ["q"], "q": []}[name]
        for _ in range(random.randint(1, 3)):
            goals = [goal(later) for _ in range(random.randint(0, 2))]
            if random.random() < 0.4:
                goals += [random.choice(terminals), random.choice("spq")]
            if random.random() < 0.4:
                goals.insert(random.randint(0, len(goals)), "!")
            lines.append(f"{name} --> {', '.join(goals) or '[]'}.")
    return LIBRARIES + "\n".join([*lines[1:], lines[0]])


def test_random_cuts_and_sequences_are_read_exactly_or_refused(write, seeds=range(60)):
    texts, cases, ours = texts_of("a1,"), [], []
    for seed in seeds:
        text = random_dcg(Random(seed))
        try:
            ours.append(covered(parse_grammar(text, tokens="chars"), texts))
        except GrambitsError as error:
            if "start symbol" not in error.cause:
                assert error.place.line
                continue
            ours.append([False] * len(texts))
        cases.append((text, texts))
    for (text, _), own, theirs in zip(cases, ours, accepted_by_prolog(write, cases), strict=True):
        assert own == theirs, text
    assert sum(map(any, ours)) > len(seeds) / 4


def test_the_types_are_prologs_in_latin_greek_and_cyrillic(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    codes = [*range(0x100), *range(0x391, 0x3CA), *range(0x410, 0x450)]
    names = [name for name in _TYPES if name not in ("period", "quote")]
    goal = f"forall(member(T, {names}), (findall(C, (member(C, {codes}), code_type(C, T)), L), "
    for name, line in zip(names, swipl("-g", goal + "writeln(L)))").split(), strict=True):
        members = type_members(Term(name))
        assert [code for code in codes if chr(code) in members] == json.loads(line), name


def test_a_cut_between_words():
    grammar = parse_grammar("s --> n, [_].\nn --> [new, york], !.\nn --> [new].")
    sentences = ["new york city", "new york", "new shoes", "new new"]
    assert [s.covered for s in score(grammar, sentences).per_sentence] == [True, False, True, True]


def test_greed_that_changes_nothing_leaves_no_trace():
    ours = parse_grammar(LIBRARIES + 's --> blanks, "x".')
    plain = 's --> bs, "x".\nb --> [C], {code_type(C, space)}.\nbs --> b, bs.\nbs --> [].'
    assert ours.unit == "chars"
    assert score(ours, [" x"]).total_bits == score(parse_grammar(plain), [" x"]).total_bits


def test_numbers_between_bounds_are_words_where_no_codes_are():
    grammar = parse_grammar("s --> [room, N], {between(9, 10, N)}.")
    assert shortest(grammar, 9) == [("room", "9"), ("room", "10")]


def test_a_rule_that_greed_rules_out_is_named():
    [warning] = parse_grammar(LIBRARIES + 's --> "a".\ns --> blanks, " ".').warnings
    assert (warning.kind, warning.place.line) == ("unproductive", 4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("s --> integer(N), {N > 0}.", "depends on the value"),
        ("s --> integer(3).", "depends on the value of `integer`"),
        ("s --> digits(Ds), {Ds \\= `0`}.", "depends on the value of an argument"),
        ('s --> {C \\= 0\'a}, [C], "b".', "not known yet"),
        ('s --> n(C), [C].\nn(C) --> {C \\= 0\'a}, "b".', "not known yet"),
        ("s --> [C], {C mod 2 =:= 0'a}.", "does more here"),
        ('s --> [C], {member(C, "ab")}.', "is a string"),
        ('s --> sequence(e, ",", _).\ne(_) --> "a" ; "a,".', "several places"),
        ('s --> e, !.\ne --> "a" ; "a", e, "b".', "several lengths"),
        ('s --> e(N), e(N), !.\ne(1) --> "a".\ne(2) --> "a" ; "aa".', "several lengths"),
        ('s --> e, "+", !, s.\ns --> e.\ne --> "x" ; "(", s, ")".', "recursive"),
        (':- if(shell(ls)).\ns --> "a".\n:- endif.', "nothing is run"),
        (':- if(true).\ns --> "a".', "no :- endif"),
        (":- else.", "no :- if"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(GrambitsError, match=cause) as refusal:
        parse_grammar(LIBRARIES + text, format="dcg")
    assert refusal.value.place.line in (3, 4)
