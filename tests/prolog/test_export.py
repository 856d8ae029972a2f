import random
import subprocess

import pytest

from grambits.corpus.corpus import Corpus
from grambits.errors import GrambitsError
from grambits.formats.loading import load_grammar, parse_grammar
from grambits.grammar.classes import Characters, Unknown
from grambits.grammar.rules import Grammar, Rule
from grambits.grammar.shapes import SHAPES, word_shape
from grambits.grammar.trees.outline import Inner
from grambits.prolog.export import to_prolog
from grambits.prolog.message import grammar_bits
from grambits.prolog.writing import atom
from grambits.scoring.complexity import complexity
from grambits.scoring.score import score
from tests.oracle import all_strings, random_grammar

NASTY = ["'; halt.", "\\", "\n", "\0", "[]", "{}", "|", ",", "_", "X", "1", "é🙂", "\u2028", "%"]
NASTY += ["/*", "-->", ":-", "is", "dynamic", "end_of_file", "\\x41\\", '"', "!", "$VAR", "\x7f"]


def swipl(*arguments):
    """The output of plain SWI-Prolog, which must not warn."""
    command = ["swipl", "-f", "none", "-q", "-t", "halt", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, input="")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture
def accepted(write):
    def accepted(grammar, sentences):
        facts = "".join(f"'?'([{', '.join(map(atom, tokens))}]).\n" for tokens in sentences)
        agreed = "(phrase(S, L) -> sentence(L), write(1) ; \\+ sentence(L), write(0))"
        goal = f"grambits(start(S)), '?'(L), {agreed}, fail ; true"
        output = swipl("-g", goal, write("g.pl", to_prolog(grammar) + facts))
        return [digit == "1" for digit in output]

    return accepted


def test_the_clauses_are_readable():
    text = to_prolog(parse_grammar("S -> NP VP '.'\nNP -> 'the' N\nN -> %any |\nVP -> %[0-9]"))
    for line in ("s --> np, vp, ['.'].", "np --> [the], n.", "n --> [_].", "n --> []."):
        assert line in text.splitlines()
    assert "vp --> one_of(['0', '9'])." in text
    assert "phrase(s, Words)" in text


def test_left_recursion_ends(accepted):
    grammar = parse_grammar("E -> E '+' E | 'n'")
    assert accepted(grammar, ["n+n+n", "n+n+", ""]) == [True, False, False]


def test_an_undefined_nonterminal_runs_no_built_in(accepted):
    assert accepted(parse_grammar("S -> succ | 'x' | append"), ["x", ""]) == [True, False]


def test_any_name_that_prolog_knows_is_safe(accepted, write):
    goal = "forall((current_predicate(_:N/2) ; current_op(_, _, N)), writeln(N))"
    names = sorted({*swipl("-g", "use_module(library(pcre))", "-g", goal).splitlines(), *NASTY})
    names += ["LENGTH", "length_2", "gb_rules", "gb_body", "fail", "true"]
    rules = [Rule(0, (number, "y")) for number in range(1, len(names) + 1)]
    rules += [Rule(number, ("x",)) for number in range(1, len(names) + 1)]
    grammar = Grammar(("", *names), tuple(rules))
    assert accepted(grammar, ["xy", "x"]) == [True, False]
    goal = "derivation(W, _, _), generated([0], 9, [W]), print(W)"
    assert swipl("-g", goal, write("g.pl", to_prolog(grammar))) == "[x,y]"


def test_any_word_stays_text(accepted):
    grammar = Grammar(("S",), tuple(Rule(0, (word,)) for word in NASTY))
    assert accepted(grammar, [*zip(NASTY), ["other"]]) == [True] * len(NASTY) + [False]
    again = parse_grammar(to_prolog(grammar))
    assert [rule.body for rule in again.rules] == list(zip(NASTY))


def test_half_a_surrogate_pair_is_refused_in_a_word_and_left_out_of_a_class(accepted):
    with pytest.raises(GrambitsError, match="surrogate"):
        to_prolog(Grammar(("S",), (Rule(0, ("\ud800",)),)))
    grammar = Grammar(("S",), (Rule(0, (Characters(((0, 0xD900),)),)),))
    assert accepted(grammar, ["\0", "\ud7ff", "\ue000", ["ab"]]) == [True, True, False, False]


def test_patterns_over_words(accepted):
    grammar = parse_grammar(r"S -> %/\w+\u00e9d|\\u0041/ | %/ab+/i")
    sentences = [["ñéd"], ["\\u0041"], ["ABB"], ["éd"], ["abc"]]
    assert accepted(grammar, sentences) == [True, True, True, False, False]


FRAGMENTS = Grammar(
    ("S", "NP", "N"),
    (
        Rule(0, ("the", "cat", 0, "x"), 0.25, inner=(Inner(1, 0, 3, 1), Inner(2, 1, 2, 2))),
        Rule(0, ("the", "cat", 0, "x"), 1e-05, inner=(Inner(1, 0, 2, 1),)),
        Rule(0, (Unknown("lower", frozenset(["the", "cat", "x"])),), 3, inner=(Inner(2, 0, 1, 1),)),
        Rule(0, (0, "x"), 1e22, inner=(Inner(1, 0, 1, 1), Inner(2, 0, 1, 2))),
    ),
    weighted=True,
)


def test_an_unknown_word_has_the_same_shape_in_prolog(write):
    words = "1.5 4x4 ?! _ a_b re-do X-ray USA Paris Walking sing bed sadness dogs is McCoy iOS I"
    grammar = Grammar(("S",), tuple(Rule(0, (Unknown(shape),)) for shape in SHAPES))
    listed = ", ".join(map(atom, words.split()))
    goal = f"forall((member(W, [{listed}]), derivation([W], [W], _, [K], _)), writeln(K))"
    keys = swipl("-g", goal, write("g.pl", to_prolog(grammar))).split()
    assert [SHAPES[int(key)] for key in keys] == list(map(word_shape, words.split()))


def test_fragments_run(accepted):
    assert "s --> inner(np, ([the], inner(n, [cat]), s)), [x]." in to_prolog(FRAGMENTS)
    sentences = [["the", "cat", "new", "x", "x"], ["cat"]]
    assert accepted(FRAGMENTS, sentences) == [True, False]


@pytest.fixture
def assert_survives(write):
    def assert_survives(grammar, corpus):
        path = write("g.pl", to_prolog(grammar))
        first, again = score(grammar, corpus), score(load_grammar(path), corpus)
        assert (again.total_bits, again.signature) == (first.total_bits, first.signature)
        assert complexity(path, corpus).bits == first.grammar_bits

    return assert_survives


def test_fragments_and_weights_come_back(assert_survives):
    assert_survives(FRAGMENTS, Corpus(["the cat new x", "old x"]))
    again = parse_grammar(to_prolog(FRAGMENTS))
    assert [rule.weight for rule in again.rules] == [0.25, 1e-05, 3, 1e22]
    assert [rule.inner for rule in again.rules] == [rule.inner for rule in FRAGMENTS.rules]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("A -> 'a'\nstart -> A A\nB -> start 'b' | U", {"start": "B"}),
        ("S -> 'A.' %/[a-c]+/", {"tokens": "text"}),
        ("S -> 'a' | 'b' | 'c' | 'd' | 'e'", {"tokens": "chars", "as_written": True}),
        ('start: /[^a]+/ "a"? | "ok"\n%ignore " "', {"format": "lark"}),
    ],
)
def test_settings_and_classes_come_back(assert_survives, text, options):
    assert_survives(parse_grammar(text, **options), Corpus(["a a b", "a. cab", "a"]))


def test_real_grammars_come_back(assert_survives, data):
    assert_survives(load_grammar(data / "inferred/json/golden.lark"), Corpus(['{"a":[1,-20]}']))
    assert_survives(load_grammar(data / "atis/atis.cfg"), Corpus(["show me flights ."]))


def test_random_grammars_keep_their_size_and_language(write, accepted):
    generator, sentences = random.Random(4), all_strings("abc", 3)
    corpus = Corpus(sentences)
    for number in range(60):
        grammar = random_grammar(generator, weighted=number % 2 == 0, classes=True)
        path = write("random.pl", to_prolog(grammar))
        lexicon = corpus.tokenised("words").lexicon
        assert complexity(path, corpus).bits == grammar_bits(grammar, lexicon)
        assert grammar_bits(load_grammar(path), lexicon) == grammar_bits(grammar, lexicon)
        if number < 15:
            found = accepted(grammar, sentences)
            assert found == [sentence.covered for sentence in score(grammar, corpus).per_sentence]
