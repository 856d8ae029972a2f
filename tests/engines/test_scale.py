"""Long inputs, large grammars, and what happens past the limits."""

import math

import pytest

from grambits import GrambitsError, limits, parse_grammar, score
from grambits.corpus.lexicon import Lexicon
from grambits.engines.compiled import engine as compiled
from grambits.engines.parser import ChartParser
from grambits.scoring.choices import ChoiceCode


def parser_for(grammar):
    return ChartParser(
        ChoiceCode(parse_grammar(grammar), Lexicon("ab"), "weights").problem, "compiled"
    )


@pytest.mark.parametrize(
    "grammar",
    [
        "S -> L 'a' 'b'\nL -> L 'a' |",
        "S -> R 'a' 'b'\nR -> 'a' R |",  # One token of lookahead cannot tell where R ends.
        "S -> R 'b'\nR -> 'a' M\nM -> R |\nU -> R 'a'",
    ],
)
def test_deterministic_grammars_take_linear_work(grammar, monkeypatch):
    monkeypatch.setattr("grambits.engines.automaton.automaton", lambda *_: None)
    for name in ("FOR_BEST", "FOR_SUM"):
        frugal = [a._replace(patience=0, most_work_per_token=8) for a in getattr(compiled, name)]
        monkeypatch.setattr(compiled, name, frugal)
    length, parser = 100_000, parser_for(grammar)
    sentence = [0] * length + [1]
    assert parser.parse([sentence])[0].cost == length
    assert parser.parse([sentence], summed=True)[0].cost == length
    [derivation] = parser.best_derivations([sentence])
    _, (counts, _) = parser.expected_uses([sentence], [1])
    assert counts == pytest.approx([derivation.count(rule) for rule in range(len(counts))])


def test_a_sum_does_not_underflow():
    # The likely reading of the prefix is the wrong one, by far more bits than a double has.
    grammar = "S -> A 'a' [1] | B 'b' [1]\nA -> A 'a' [99] | [1]\nB -> B 'a' [1] | [1023]"
    for length in (150, 5000):
        [outcome] = parser_for(grammar).parse([[0] * length + [1]], summed=True)
        assert outcome.cost == pytest.approx(1 + 10 * length + math.log2(1024 / 1023))


def test_a_long_ambiguous_sentence():
    length, parser = 400, parser_for("S -> S S | 'a'")
    trees = math.comb(2 * length - 2, length - 1) // length
    assert parser.parse([[0] * length])[0].cost == 2 * length - 1
    [summed] = parser.parse([[0] * length], summed=True)
    assert summed.cost == pytest.approx(2 * length - 1 - math.log2(trees))
    assert parser.best_derivations([[0] * length]) == [[0] * (length - 1) + [1] * length]


@pytest.mark.parametrize("length", [150, 201, 330])
def test_a_dense_sum_far_below_the_least_double_needs_no_logarithms(length, monkeypatch):
    monkeypatch.setattr(compiled, "FOR_SUM", compiled.FOR_SUM[:-1])
    parser = parser_for("S -> S S [1] | 'a' [1] | 'b' [1022]")
    trees = math.comb(2 * length - 2, length - 1) // length
    [cost], (counts, _) = parser.expected_uses([[0] * length], [3])
    assert cost == pytest.approx(10 * (2 * length - 1) - math.log2(trees), abs=1e-9)
    assert counts == pytest.approx([3 * (length - 1), 3 * length, 0])


@pytest.mark.parametrize("rare", [1e-3, 1e-12, 1e-40, 1e-200])
def test_rescaled_sums_equal_those_in_logarithms(rare, monkeypatch):
    """Each reading wins one half of a sentence, so neither may be lost on the way."""
    grammar = (
        f"S -> A | B\nA -> A A [1] | 'a' [1] | 'b' [{rare}]\nB -> B B [1] | 'b' [1] | 'a' [{rare}]"
    )
    sentences = [[0] * half + [1] * (half + 1) for half in (2, 20, 70, 110)]
    costs, (counts, _) = parser_for(grammar).expected_uses(sentences, [1, 2, 3, 4])
    monkeypatch.setattr(compiled, "FOR_SUM", compiled.FOR_SUM[-1:])
    exact, (exact_counts, _) = parser_for(grammar).expected_uses(sentences, [1, 2, 3, 4])
    assert costs == pytest.approx(exact, abs=1e-7)
    assert counts == pytest.approx(exact_counts, abs=1e-6)


def test_counts_are_exact_on_both_sides_of_what_a_double_holds(monkeypatch):
    monkeypatch.setattr("grambits.engines.parser.MOST_TOKENS_FOR_PROLOG_TREES", 0)
    parser = parser_for("S -> S S | 'a' | A | B\nA -> 'a'\nB -> 'a'")
    lengths = [*range(1, 40), 200]
    expected = [(3**n * math.comb(2 * n - 2, n - 1) // n, n) for n in lengths]
    assert parser.counts([[0] * n for n in lengths]) == expected
    assert parser.engine == "compiled"


def test_a_long_rule(engine):
    grammar = parse_grammar("S -> " + "A " * 10_000 + "\nA -> 'a' | 'b'")
    assert score(grammar, ["a b " * 5000], engine=engine).disambiguation_bits == 10_000


def test_a_long_chain_of_unit_rules(engine):
    chain = "".join(f"N{n} -> N{n + 1} | 'w{n}'\n" for n in range(10_000)) + "N10000 -> 'a'"
    result = score(parse_grammar(chain), ["a", "w9"], choices="uniform", engine=engine)
    assert result.disambiguation_bits == 10_010


def test_more_kinds_of_token_than_lookahead_buckets(engine):
    words = [f"w{n}" for n in range(1500)]
    grammar = parse_grammar("S -> " + " | ".join(f"'{word}' '{word}'" for word in words))
    corpus = [f"{word} {word}" for word in words] + [f"w300 {word} w0" for word in words[301:]]
    failures = [
        sentence.fails_at for sentence in score(grammar, corpus, engine=engine).per_sentence
    ]
    assert failures == [None] * 1500 + [1] * 1199


def test_too_much_work_is_refused_with_the_line():
    with pytest.raises(GrambitsError, match=r"line 2: .* 100,000 tokens .* operations"):
        score(parse_grammar("S -> S S | 'a'"), ["a", "a " * 100_000])


def test_too_much_memory_is_refused_with_the_line(monkeypatch):
    monkeypatch.setattr(limits, "CHART_BYTES", 10**5)
    with pytest.raises(GrambitsError, match=r"line 1: .* MiB"):
        score(parse_grammar("S -> S S | 'a'"), ["a " * 500], engine="compiled")


@pytest.mark.parametrize(
    ("grammar", "message"),
    [
        ("S -> " + "O " * 10_000 + "\nO -> 'a' |", "optional"),
        ("".join(f"N{n} -> N{(n + 1) % 5000} | 'a'\n" for n in range(5000)), "unit rules"),
        ("S -> 'a' [0] | S 'b' [1]", "never finishes"),
    ],
    ids=["optionals", "unit cycle", "weight 0"],
)
def test_grammars_that_are_refused(grammar, message):
    with pytest.raises(GrambitsError, match=message):
        score(parse_grammar(grammar), ["a"])


def test_a_refusal_under_a_scanner_names_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "CHART_BYTES", 10**5)
    grammar = parse_grammar("grammar G; s: s s s | s s | A | B; A: 'a'; B: 'a'+ 'b';")
    with pytest.raises(GrambitsError, match=r"900 tokens would take over [\d,]+ MiB; split"):
        score(grammar, ["a" * 900], engine="compiled")
