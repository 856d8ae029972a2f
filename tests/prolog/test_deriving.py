"""The module that an export carries, run in plain SWI-Prolog and held equal to the chart."""

import json
from random import Random

import pytest

from grambits import derive, parse_grammar, sample, shortest
from grambits.grammar.properties import productive
from grambits.prolog.export import to_prolog
from grambits.prolog.swipl import ask
from grambits.prolog.writing import atom, narrowed_program
from grambits.report.papers.smith import reproduce
from grambits.report.trees import brackets
from tests.oracle import random_grammar
from tests.prolog.test_export import swipl

DRIVER = """
show(Tree) :- atom(Tree), !, write(Tree).
show(Tree) :- Tree =.. [Label|Children], upcase_atom(Label, Name), format('(~w', [Name]),
    forall((member(Child, Children), Child \\== []), (write(' '), show(Child))), write(')').
listing_of(Words) :- list_to_set(Words, Lexicon), write('['),
    forall(derivation(Words, Lexicon, Tree, Keys, Bits),
           (write('["'), show(Tree), format('", ~w, ~w],', [Keys, Bits]))), writeln('0]').
"""


@pytest.fixture
def answers(write):
    return lambda grammar, goal: swipl("-g", goal, write("g.pl", to_prolog(grammar) + DRIVER))


def test_trees_keys_bits_and_language_equal_the_charts(answers):
    grammars = [
        random_grammar(Random(seed), weighted=seed % 2 == 0, classes=seed % 3 == 0)
        for seed in range(30)
    ]
    grammars = [g for g in grammars if g.start in productive(g) and g.words]
    grammars.append(parse_grammar("(S (A a (B b)) (S)) [3]\n(S (A) b) [1]\n(A a) [1]"))
    exact = 0
    for grammar in grammars:
        drawn = [words for words in {*sample(grammar, 9, free_choices=4)} if len(words) < 5]
        goal = "forall(limit(9, sentence(W)), (atomic_list_concat(W, A), writeln(A))), writeln(-)"
        goal += "".join(f", listing_of([{', '.join(map(atom, words))}])" for words in drawn)
        language, listings = answers(grammar, goal).split("-\n")
        assert_same_start(language.splitlines(), list(map("".join, shortest(grammar, 9))))
        for words, line in zip(drawn, listings.splitlines(), strict=True):
            ours = sorted(json.loads(line)[:-1])
            [derived] = derive(grammar, [words], min(len(ours), 300))
            assert min(bits for *_, bits in ours) == pytest.approx(derived.derivations[0].bits)
            if derived.count is not None and derived.count <= 300:
                charts = sorted([brackets(t), t.keys, t.bits] for t in derived.derivations)
                assert ours == [[tree, keys, pytest.approx(bits)] for tree, keys, bits in charts]
                assert len(ours) == derived.count
                exact += 1
    assert exact > 30


def assert_same_start(ours, charts):
    """The two list the sentences of one length in different orders."""
    assert list(map(len, ours)) == list(map(len, charts))
    whole = len(ours[-1]) + 1 if len(ours) < 9 else len(ours[-1])
    assert {text for text in ours if len(text) < whole} == {t for t in charts if len(t) < whole}


def test_a_name_of_the_grammar_does_not_disturb_the_module(answers):
    grammar = parse_grammar("sentence -> member succ\nmember -> 'a'\nsucc -> use_grammar | 'b'")
    goal = "forall(derivation(W, T, B), (print(W-T-B), nl))"
    assert answers(grammar, goal) == "[a,b]-sentence(member(a),succ(b))-1.0\n"


def test_the_papers_choices_cost_the_same_by_the_clauses():
    for number, row in enumerate(reproduce().rows, 1):
        tokenised = row.score.tokenised
        program = narrowed_program(row.score.grammar, tokenised.lexicon, free_stop=number == 2)
        found = ask("program", "cheapest", program, tokenised.sentences)
        assert sum(bits for bits, _ in found) == pytest.approx(row.score.disambiguation_bits)
