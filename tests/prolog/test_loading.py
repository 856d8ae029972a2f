"""An export is loaded, reloaded, edited, compiled and combined like any other Prolog file."""

from random import Random

import pytest

from grambits import Corpus, GrambitsError, complexity, parse_grammar, score, to_prolog
from grambits.grammar.classes import ANY
from grambits.grammar.rules import Grammar, Rule
from grambits.prolog.export import tabled
from grambits.prolog.message import grammar_bits
from tests.oracle import all_strings, random_grammar
from tests.prolog.test_export import swipl

FORMS = [
    {},
    {"plain": True},
    {"module": "m"},
    {"codes": True},
    {"plain": True, "module": "m", "codes": True},
]
QUIET = "asserta(user:message_hook(redefined_procedure(_, _), warning, _))"
SUMS = "E -> E '+' 'x' | 'x'"


def grammar_number(seed):
    return random_grammar(Random(seed), weighted=seed % 2 == 0, classes=seed % 3 == 0)


@pytest.fixture
def export(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name, text, **form: write(f"{name}.pl", to_prolog(parse_grammar(text), **form))


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_random_grammars_agree_with_the_chart_when_loaded_twice_and_in_pairs(write, form, size=6):
    """Each is loaded into a module of its own, and then over the one before it."""
    sentences = all_strings("abc", 3)
    grammars = [grammar_number(number) for number in range(size)]
    driver = [
        f"words(W) :- member(T, {[''.join(words) for words in sentences]}), "
        f"atom_{'codes' if 'codes' in form else 'chars'}(T, W).",
        "ask(M, Goal) :- forall(words(W), (call(M:Goal, W) -> write(1) ; write(0))), nl.",
    ]
    goals, expected = [QUIET], []
    for number, grammar in enumerate(grammars):
        own = form | {"module": f"m{number}"} if "module" in form else form
        text = to_prolog(grammar, **own)
        start = grammar.names[grammar.start].lower()
        covered = [sentence.covered for sentence in score(grammar, sentences).per_sentence]
        loads = [(f"m{number}", write(f"own{number}.pl", text))] * 2
        if not own.keys() & {"module", "plain"}:
            loads.append(("shared", write(f"shared{number}.pl", text)))
        for module, path in loads:
            goals.append(f"{module}:consult('{path}')")
            for goal in [f"phrase({start})"] + ["sentence"] * ("plain" not in form):
                goals.append(f"ask({module}, {goal})")
                expected.append("".join(str(int(bit)) for bit in covered))
    driver.append(f"go :- {', '.join(goals)}.\n")
    assert swipl("-g", "go", write("driver.pl", "\n".join(driver))).split() == expected


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_each_form_reads_back_as_the_same_rules(write, form):
    corpus = Corpus(all_strings("abc", 2))
    lexicon = corpus.tokenised("words").lexicon
    for number in range(30):
        grammar = grammar_number(number)
        text = to_prolog(grammar, **form)
        again, usual = parse_grammar(text), parse_grammar(to_prolog(grammar))
        assert (again.names, again.start, again.unit) == (usual.names, usual.start, usual.unit)
        assert [rule[:3] for rule in again.rules] == [rule[:3] for rule in usual.rules]
        assert complexity(write("g.pl", text), corpus).bits == grammar_bits(grammar, lexicon)


def test_any_character_is_a_code(write):
    characters = "a'\"\\ \n\0%`é🙂"
    rules = [Rule(0, body) for char in characters for body in [(char,), (char, ANY)]]
    grammar = Grammar(("S",), tuple(rules), unit="chars", as_written=True)
    text = to_prolog(grammar, codes=True)
    goal = "forall(phrase(s, [Code]), writeln(Code))"
    assert swipl("-g", goal, write("g.pl", text)).split() == [str(ord(c)) for c in characters]
    assert [rule.body for rule in parse_grammar(text).rules] == [r.body for r in grammar.rules]


def test_a_plain_export_is_just_the_clauses():
    grammar = parse_grammar("S -> T | 'a' S 'b'\nT ->")
    assert to_prolog(grammar, plain=True) == "s --> t.\ns --> [a], s, [b].\n\nt --> [].\n"


def test_an_edit_shows_after_make(export):
    path = export("g", SUMS)
    edited = path.read_text().replace("e --> [x].", "e --> [x].\ne --> [y] ; [z], e.")
    path.with_name("edited").write_text(edited)
    ask = "findall(T-B, derivation([y,+,x], T, B), L), (phrase(e, [y]) -> print(L) ; write(no))"
    ask = f"\\+ \\+ ({ask})"
    later = "get_time(Now), Then is Now + 9, set_time_file('g.pl', _, [modified(Then)])"
    goal = f"consult(g), {ask}, copy_file(edited, 'g.pl'), {later}, make, {ask}"
    assert swipl("-g", goal) == "no[e(e(y),+,x)-4.0]"


def test_a_clause_that_is_asserted_counts_at_once(export):
    path = export("g", "S -> 'a'")
    path.write_text(":- dynamic s//0.\n" + path.read_text())
    goal = "setof(W, sentence(W), A), assertz(s([b|R], R)), setof(W, sentence(W), B), print(A-B)"
    assert swipl("-g", goal, path) == "[[a]]-[[a],[b]]"


def test_a_compiled_export_needs_no_source(export):
    path = export("g", SUMS, module="sums")
    swipl("-g", "qcompile(g)")
    path.unlink()
    goal = "use_module('g.qlf'), phrase(e, [x,+,x]), sums:derivation([x], T, _), print(T)"
    assert swipl("-g", goal) == "e(x)"
    assert swipl("-g", "consult('g.qlf'), consult('g.qlf'), sums:sentence(W), print(W)") == "[x]"


def test_two_modules_answer_for_themselves(export):
    export("one", "S -> 'a'", module="one")
    export("two", SUMS, module="two")
    goal = "use_module(one), use_module(two), phrase(s, A), one:sentence(B), two:sentence(C)"
    assert swipl("-g", goal + ", print(A-B-C)") == "[a]-[a]-[x]"


def test_the_latest_export_wins(export):
    series = [
        ("E -> 'x' '+' | U", "[x,+]"),
        (SUMS, "[x]"),
        ("E -> 'x' E | 'y' | U", "[x,y]"),
        ("E -> U '+'\nU -> U 'x' | 'x'", "[x,+]"),
        ("E -> E 'y' | U\nU -> 'x' 'y'", "[x,y]"),
        ("E -> 'x' | U '+'", "[x]"),
    ]
    ask = "forall((member(W, [[x], [x,y], [x,+]]), phrase(e, W)), (print(W), nl))"
    loads = [f"consult('{export(number, text)}'), {ask}" for number, (text, _) in enumerate(series)]
    assert swipl("-g", ", ".join([QUIET, *loads])).split() == [answer for _, answer in series]


@pytest.mark.parametrize("plain", [False, True])
def test_open_lists_are_answered(export, plain):
    path = export("g", "S -> | 'a' S %[b-c]", plain=plain)
    goal = "phrase(s, L), phrase(s, [a,a|T]), print(L-T)"
    assert swipl("-g", goal, path) == "[]-[b,b]"
    assert "open one" not in path.read_text()
    for text in (SUMS, "S -> 'a' S 'b' |"):
        assert "use sentence/1" in export("h", text, plain=plain).read_text()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("S -> 'a' S | T\nT -> 'b'", ""),
        ("S -> E\nE -> E '+' T | T\nT -> N | '(' E ')'\nN -> 'n' N |", "ET"),
        ("S -> N S 'a' | 'b'\nN -> 'n' |", "S"),
        ("S -> N S 'a' | 'b'\nN -> 'n'", ""),
    ],
)
def test_only_left_recursion_is_tabled(text, names):
    grammar = parse_grammar(text)
    assert {grammar.names[number] for number in tabled(grammar)} == set(names)


def test_an_export_of_version_2_is_still_read():
    module = ":- module(grambits_dcg, []).\nkey(K) --> [K], !.\nend_of_file.\n"
    text = f":- table s//0.\ns --> [a].\ngrambits(start(s)).\n{module}:- use_grammar(_, _).\n"
    assert [rule.body for rule in parse_grammar(text).rules] == [("a",)]


@pytest.mark.parametrize(
    ("form", "cause"), [({"codes": True}, "one character"), ({"module": "lists"}, "be called")]
)
def test_refusals(form, cause):
    with pytest.raises(GrambitsError, match=cause):
        to_prolog(parse_grammar("S -> 'word'"), **form)


def test_the_command_takes_the_three_options(run, write):
    source = write("bits.pl", 'bits --> "0", bits.\nbits --> "1", bits.\nbits --> [].\n')
    options = "--tokens", "chars", "--plain", "--codes", "--module", "m"
    path = write("m.pl", run("export", source, *options).stdout)
    assert swipl("-g", f"use_module('{path}'), phrase(bits, `01`), write(yes)") == "yes"
    assert "are for Prolog" in run("export", source, "--to", "lark", "--plain", status=2).stderr
