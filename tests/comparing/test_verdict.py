"""What the verdict may claim."""

import random

import pytest

from grambits import compare, parse_grammar

WORDS = [f"w{number}" for number in range(8)]
PHRASES = ["x y z u x", "u u z y y", "z x x u z", "y z u u x"]
RULES = "\nP -> " + " | ".join(" ".join(map(repr, phrase.split())) for phrase in PHRASES)
BAG = parse_grammar("S -> P S | '.'" + RULES)
TRUE = parse_grammar(f"S -> P P P P '.' | Rare{RULES}\nRare -> {' '.join(map(repr, WORDS))}")


def drawn(count, seed=0):
    chance = random.Random(seed)
    return [" ".join([*chance.choices(PHRASES, k=4), "."]) for _ in range(count)]


def compared(count, **options):
    return compare({"true": TRUE, "bag": BAG}, drawn(count), **options)


def test_a_rival_that_loses_only_by_its_size_makes_the_verdict_provisional():
    result = compared(25)
    first, rival = (entry.score for entry in result.standings.grammars)
    ((name, saves, sentences),) = result.standings.challengers
    assert (name, saves) == (
        "true",
        pytest.approx(first.disambiguation_bits - rival.disambiguation_bits),
    )
    assert sentences == int(25 * (rival.grammar_bits - first.grammar_bits) / saves) + 1
    assert compared(sentences * 3 // 4).best.name == "bag"
    assert compared(sentences * 4 // 3).best.name == "true"
    assert "--test" in result.as_dict()["verdict"]


def test_the_test_set_decides_and_the_total_is_named_where_it_disagrees():
    result = compared(25, test=drawn(40, seed=1))
    bits = [entry.held_out.bits for entry in result.ranking]
    assert (result.winner.name, bits) == ("true", sorted(bits))
    assert result.verdict[0].startswith(f"true is best on the test set: {bits[0]:.1f} bits")
    assert result.verdict[1].startswith("The total on the training corpus points to")
    assert result.leads[0].bits == bits[1] - bits[0]
    assert not result.as_dict()["provisional"]


def test_a_grammar_that_does_not_beat_both_baselines_is_never_best():
    result = compare({"junk": parse_grammar("S -> 'q'"), "true": TRUE}, drawn(3))
    assert result.winner is None
    assert "too small or the grammars too poor" in result.verdict[0]
    assert "best" not in " ".join(result.verdict)
    rows = [line.split() for line in str(result).splitlines() if "/3" in line]
    assert [name for rank, name, *_ in rows if rank.endswith("?")] == ["junk", "true"]


def test_a_tie_is_called_one():
    result = compare({"x": TRUE, "y": TRUE}, drawn(50), test=drawn(50, seed=1))
    assert result.verdict[0].startswith("x and y tie for best")


@pytest.mark.parametrize("as_test", [False, True])
def test_a_final_newline_comes_first_whichever_grammar_it_hits(as_test):
    grammars = {"right": 'start: "ab"+', "lax": 'start: ("ab" | "\\n")+'}
    clean = ["ab" * size for size in range(1, 30)]
    ended = [text + "\n" for text in clean]
    result = compare(
        {name: parse_grammar(text) for name, text in grammars.items()},
        clean if as_test else ended,
        test=ended if as_test else None,
    )
    assert result.best.name == "lax"
    assert "costs right coverage; try --strip" in result.verdict[0]
