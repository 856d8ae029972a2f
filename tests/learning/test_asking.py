"""Learning with an oracle: each step alone, and then against the true language."""

from itertools import product
from random import Random

import pytest

from grambits import infer, parse_grammar, sample, score
from grambits.judging.comparing.judge import Judge
from grambits.learning.asking.borrowing import borrow
from grambits.learning.asking.classes import Alphabet, Context
from grambits.learning.asking.compacting import compacted
from grambits.learning.asking.covering import Coverer
from grambits.learning.asking.learner import AskingLearner
from grambits.learning.asking.refuting import refute
from grambits.learning.asking.snapshot import Snapshot
from grambits.learning.asking.states import States
from grambits.learning.asking.teacher import Teacher
from grambits.learning.budget import Budget
from grambits.learning.corpus import LexedCorpus
from grambits.learning.oracle import OutOfQuestions, Questions
from grambits.learning.parsing import TokenParser
from grambits.learning.result import EbnfGrammar
from grambits.learning.rules import ROOT, terminal
from grambits.learning.search.phrases import PhraseBoundaries
from grambits.scoring.settings import Settings

SETTINGS = Settings(engine="compiled", jobs=1)

STATEMENTS = """
S -> T | T S
T -> 'print' E ';' | 'if' E '{' S? '}'
E -> 'x' | 'y' | '-' E | E '+' E | E '*' E | '(' E ')'
"""
PROGRAMS = [
    "print x ;",
    "print - y + x ; print ( x ) ;",
    "if x * y { }",
    "if ( y + - x ) { print x * x * y ; if y { print y ; } } print x + y ;",
]


def questions_for(golden, most=100_000):
    grammar = parse_grammar(golden)
    return Questions(Judge(grammar, SETTINGS), most, grammar.unit, Budget(1, 1, 0, None, SETTINGS))


def derived(grammar, texts):
    scored = score(grammar, texts, engine="compiled", jobs=1).per_sentence
    return [text for text, sentence in zip(texts, scored, strict=True) if sentence.fails_at is None]


class Setup:
    """The parts of the learner for the language `STATEMENTS`, with the programs covered."""

    def __init__(self):
        corpus = LexedCorpus([tuple(text.split()) for text in PROGRAMS], "words", None)
        self.terminals, self.sentences = corpus.terminals, corpus.sentences
        self.teacher = Teacher(corpus.terminals, questions_for(STATEMENTS))
        ends = PhraseBoundaries.of(corpus.sentences, corpus.brackets, corpus.roles)
        self.alphabet = Alphabet(corpus.sentences, corpus.brackets, ends)
        self.alphabet.ask(self.teacher)
        self.states = States(self.alphabet)
        coverer = Coverer(self.states, self.alphabet, corpus.brackets, self.teacher)
        coverer.cover(corpus.sentences, Snapshot([]))

    def sentence(self, text):
        return self.terminals.sample(text.split()).sentence

    def snapshot(self):
        return Snapshot(self.states.rules())

    def derives(self, text):
        return self.snapshot().derives([self.states.start + self.sentence(text)])[0]


@pytest.fixture
def setup():
    return Setup()


def test_tokens_that_replace_each_other_make_a_class(setup):
    classes = [set(members) for members in setup.alphabet.classes]
    assert set(setup.sentence("x y")) in classes
    assert set(setup.sentence("+ *")) in classes
    assert not any(setup.sentence("print") in members for members in classes)


def test_covering_derives_the_samples_and_longer_lists(setup):
    assert all(map(setup.derives, PROGRAMS))
    assert setup.derives("print y ; print y ; print x ; print y ;")


def test_borrowing_finds_what_the_samples_lack(setup):
    rows = (" ".join(row) for n in range(4) for row in product("x-+()", repeat=n))
    texts = [form.format(row) for row in rows for form in ("print {} ;", "if ( {} ) {{ }}")]
    before = set(filter(setup.derives, texts))
    borrow(setup.states, setup.snapshot(), setup.alphabet, setup.teacher)
    assert (
        before < set(filter(setup.derives, texts)) <= set(derived(parse_grammar(STATEMENTS), texts))
    )


def test_a_wrong_rule_deep_in_the_grammar_is_the_one_that_is_refuted(setup):
    states = setup.states
    after_print = states.state((Context(setup.sentence("print"), ""),))
    wrong = setup.sentence("* x ;")
    states.bodies[after_print][wrong] = None
    assert setup.derives("print * x ;")
    assert refute(states, setup.snapshot(), setup.teacher, 100, Random(0)) > 0
    assert after_print + wrong in states.refuted
    assert not setup.derives("print * x ;")
    assert setup.derives("print x ;")


def test_the_learned_language_is_the_true_one_on_all_short_expressions():
    asked = questions_for(STATEMENTS)
    programs = sorted(set(sample(parse_grammar(STATEMENTS), 40, free_choices=12)))
    corpus = LexedCorpus(programs, "words", None)
    learner = AskingLearner(corpus, asked, seed=0)
    learner.run()
    grammar = EbnfGrammar(corpus.source_with_unused(learner.rules())).grammar
    rows = (" ".join(row) for n in range(5) for row in product("x-+()", repeat=n))
    texts = [form.format(row) for row in rows for form in ("print {} ;", "if {} {{ }}")]
    assert derived(grammar, texts) == derived(parse_grammar(STATEMENTS), texts)


@pytest.mark.parametrize("seed", range(20))
def test_compacting_keeps_the_language(seed):
    random, heads, tokens = Random(seed), "\6\10\12\14", terminal(0) + terminal(1)
    bodies = ["", *(token + head for token in tokens for head in heads)]
    rules = [ROOT + heads[0], *(h + b for h in heads for b in bodies if random.random() < 0.6)]
    rules = Snapshot([*rules, heads[0] + tokens]).rules
    sentences = ["".join(row) for n in range(6) for row in product(tokens, repeat=n)]

    def language(rules):
        matches = {token: {token: 0.0} for token in tokens}
        return list(map(bool, TokenParser(dict.fromkeys(rules, 1), matches).trees(sentences)))

    assert language(compacted(rules)) == language(rules)


def test_compacting_merges_equal_states_and_names_included_ones():
    a, b, c, x, y, z = "\6", "\10", "\12", *map(terminal, range(3))
    rules = [ROOT + a, a, a + x + b, a + y + b, a + z + c]
    rules += [head + body for head in (b, c) for body in ("", x + b, y + b)]
    assert set(compacted(rules)) == {ROOT + a, a + b, a + z + b, b, b + x + b, b + y + b}


SETTINGS_FILE = """%tokens chars
S -> (T ';')+
T -> 'set ' N '=' V | 'drop ' N
N -> %/[a-z]+/
V -> %/[0-9]+/ | N '.' N
"""
WORDS = ["alpha", "beta", "gamma", "delta", "kappa", "sigma", "omega", "theta"]
SETTINGS_TEXTS = [f"set {a}={n};set {a}x={a}.{a}y;" for n, a in enumerate(WORDS)] + ["drop it;"]


def test_a_keyword_of_one_sample_is_found_and_shapes_are_told_apart():
    corpus = LexedCorpus(SETTINGS_TEXTS, "chars", None, questions=questions_for(SETTINGS_FILE))
    assert {text for _, text in corpus.terminals.keywords} == {"set", "drop"}
    plain, dotted = (corpus.terminals.sample(text).sentence for text in ("ab", "a.b"))
    assert len(plain) == len(dotted) == 1
    assert plain != dotted


@pytest.mark.parametrize(("space", "is_tab_a_gap"), [(r"[ \n]+", False), (r"[ \t\n]+", True)])
def test_a_tab_is_white_space_only_if_the_oracle_takes_it(space, is_tab_a_gap):
    asked = questions_for(f"%tokens chars\nS -> 'a' (%/{space}/ 'b' | ';')*")
    texts = ["a b;", "a  b b;;", "a b;\nb  b b;"]
    lexer = LexedCorpus(texts, "chars", None, questions=asked).terminals.lexer
    assert (lexer.tokens("a\tb")[1].gap == "\t") == is_tab_a_gap


@pytest.mark.parametrize("most", [0, 1, 20, 60, 200])
def test_any_number_of_questions_gives_a_grammar_of_the_samples(most):
    golden = parse_grammar(STATEMENTS)
    result = infer(PROGRAMS, tokens="words", golden=golden, max_queries=most, effort=0.01, jobs=1)
    assert result.score.covered == len(PROGRAMS)
    assert result.queries <= most


def test_spending_ends_the_work_and_keeps_the_other_questions():
    asked = questions_for(STATEMENTS, most=4)
    with asked.spending(1 / 2):
        asked.ask_all([("x",), ("y",), ("-",)])
        pytest.fail("the third question was answered")
    assert asked.ask_all([("print", "x", ";"), ("x",), ("+",)]) == [True, False, False]
    with pytest.raises(OutOfQuestions):
        asked.ask_all([("*",)])
