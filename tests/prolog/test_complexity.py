import math
import random

import pytest

from grambits import limits
from grambits.corpus.corpus import Corpus
from grambits.errors import GrambitsError
from grambits.formats.loading import parse_grammar
from grambits.scoring.complexity import MEASURES, complexity

APPEND = """% Joins two lists.
app([], L, L).
app([H|T], L, [H|R]) :-  /* the rest */
    app(T, L, R).
"""


@pytest.fixture
def size(write):
    return lambda text, *corpus, **options: complexity(write("p.pl", text), *corpus, **options)


def test_one_fact_by_hand(size):
    # name word var stop end; the header is 3 + 3 + 3 + 1.
    assert size("p(a, _).").bits == pytest.approx(10 + 4 * math.log2(10) + math.log2(11))


def test_the_cruder_measures_by_hand(size):
    assert size(APPEND, measure="symbols").parts == {"names": 3, "words": 0, "variables": 10}
    assert size(APPEND, measure="characters").bits == 12 + 31
    # Five kinds have a count of 1 and 95 of 0; `stop` has two successors; three lone symbols.
    assert size("p(a, _).", measure="counted").bits == 10 + (5 * 3 + 95) + 2 + 3 * 3


def test_words_outside_the_corpus_are_spelled(size):
    assert size("p(a, bc).", Corpus(["a x"])).parts["extra_words"] == 24
    assert size("p(a, bc).").parts["extra_words"] == 0


def test_names_are_abstract(size):
    assert size(APPEND).bits == size(APPEND.replace("app", "concatenate").replace("H", "X")).bits


def test_a_class_is_narrowed_unless_the_program_defines_it(size):
    corpus, rule = Corpus(["3 4 x"]), "d --> one_of(['0', '9']).\n"
    assert size(rule, corpus).bits == size("d --> one_of(['3', '4']).", corpus).bits
    assert size(rule + "one_of(_) --> [].", corpus).parts["extra_words"] == 32


@pytest.mark.parametrize(
    "declaration",
    [
        ":- op(700, xfx, #=).",
        ":- op(700, xfx, [#=, #<]), true.",
        ":- module(m, [p/0, op(700, xfx, #=)]).",
        ":- use_module(library(clpfd)).",
    ],
)
def test_declared_operators(size, declaration):
    assert size(declaration + "\np :- X #= 1, q(X).").bits == size("p :- #=(X, 1), q(X).").bits
    with pytest.raises(GrambitsError, match="operator expected"):
        size("p :- X #= 1.")


def test_nothing_is_run(size, tmp_path):
    goal = f"open('{tmp_path / 'ran'}', write, _)"
    text = ":- G.\n:- initialization(G).\nterm_expansion(_, _) :- G.\ns --> {G}.".replace("G", goal)
    assert size(text).clauses == 2
    assert not (tmp_path / "ran").exists()


def test_no_clause_is_lost_after_end_of_file(size):
    assert size("a.\nend_of_file.\nb.").clauses == 2


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize(
    "saved",
    [
        APPEND.replace("\n", "\r\n"),
        APPEND.replace("\n", "\r"),
        "\ufeff" + APPEND.replace("    ", "\t").rstrip(),
        "#!/usr/bin/env swipl\n" + APPEND,
        "% 🙂 é\n" + APPEND,
        APPEND.replace("Joins", "Löst").encode("latin-1"),
    ],
)
def test_files_as_people_save_them(size, saved, measure):
    assert size(saved, measure=measure) == size(APPEND, measure=measure)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.\nb c.", "not Prolog"),
        ("a.\nb", "does not end"),
        ("a.\nb({|string(X)||text|}).", "quasi-quotation"),
        ("a.\nb('\\xd800\\').", "not Prolog"),
        (b"a.\nb(caf\xe9).", "--grammar-encoding"),
        ("a.\nb(" + "9" * (limits.NUMBER_DIGITS + 1) + ").", "digits"),
        ("a.\nb(" + "[" * limits.CLAUSE_BRACKETS + "]" * limits.CLAUSE_BRACKETS + ").", "brackets"),
        ("a.\nb --> matching('(').", "regular expression|pattern"),
    ],
    ids=range(8),
)
def test_refusals_name_the_line(size, text, cause):
    with pytest.raises(GrambitsError, match=cause) as refusal:
        size(text)
    assert refusal.value.place.line == 2


def test_the_deepest_clause_allowed(size):
    depth = limits.CLAUSE_BRACKETS
    assert size("f(" * depth + "x" + ")" * depth + ".", measure="symbols").bits == depth + 1


PIECES = """a b s
X _ 1 0'a 2.5 "x" `y` 'q' '' [] [ ] ( ) { } , , ; | . . --> --> :- \\+ ! -> % /* */
one_of( one_of([a,z]) matching( unknown( inner( inner(a,b) grambits( grambits(start(s)). start(
grambits(weights(s,[1])). grambits(tokens( weights( op( [a] [a] [_] f() _{a:1} - é \0 \udc80 55296
""".split()  # noqa: SIM905


def test_only_our_own_error_comes_out(size):
    generator, read = random.Random(3), 0
    for _ in range(600):
        pieces = generator.choices(PIECES, k=generator.randint(1, 5))
        text = "s --> [a].\n" + generator.choice(["", "s --> "]) + " ".join(pieces) + " .\n"
        try:
            size(text.encode(errors="surrogateescape"), measure=generator.choice(MEASURES))
            read += 1
            parse_grammar(text, format="dcg")
        except GrambitsError as error:
            assert "SWI-Prolog failed" not in str(error), text
    assert read > 40
