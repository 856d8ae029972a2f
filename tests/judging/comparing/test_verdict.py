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
    saved = [entry.saved_bits for entry in result.ranking]
    assert (result.winner.name, saved) == ("true", sorted(saved, reverse=True))
    assert result.verdict[0].startswith(f"true is best on the test set: {saved[0]:.1f} bits saved")
    assert result.verdict[1].startswith("By total bits")
    assert result.leads[0].bits == pytest.approx(saved[0] - saved[1])
    assert not result.as_dict()["provisional"]


def test_a_grammar_that_does_not_beat_both_baselines_is_never_best():
    result = compare({"junk": parse_grammar("S -> 'q'"), "true": TRUE}, drawn(3))
    assert result.winner is None
    assert "too small or the grammars are too poor" in result.verdict[0]
    assert "best" not in " ".join(result.verdict)
    rows = [line.split() for line in str(result).splitlines() if "/3" in line]
    assert [name for rank, name, *_ in rows if rank.endswith("?")] == ["junk", "true"]


def test_grammars_of_one_language_tie_and_are_ordered_by_their_totals():
    padded = parse_grammar(f"S -> Q Q '.' | P Q P '.'\nQ -> P P{RULES}")
    plain = parse_grammar(f"S -> P P P P '.'{RULES}")
    result = compare({"padded": padded, "plain": plain}, drawn(9), test=drawn(50, seed=1))
    assert result.verdict[0].startswith("plain and padded tie for best")
    assert "cannot tell their languages apart" in result.verdict[1]


def assignments(count, seed):
    """Programs with a few long names and one layout, which a model of the text predicts well."""
    chance, names = random.Random(seed), ["count", "index", "value", "total"]

    def line():
        return "    {} = {};\n".format(*chance.choices(names, k=2))

    bodies = ("".join(line() for _ in range(chance.randint(1, 5))) for _ in range(count))
    return [f"begin\n{body}end" for body in bodies]


PROGRAMS = parse_grammar('start: "begin" (N "=" N ";")+ "end"\nN: /[a-z]+/\n%ignore /[ \\n]/')
ANY_ORDER = parse_grammar('start: ("begin\\n" | "    " N " = " N ";\\n" | "end")*\nN: /[a-z]+/')
ANY_TEXT = parse_grammar(
    'start: (/./s | "begin\\n" | "end" | "    " | " = " | ";\\n" | NAME)*\n'
    'NAME: "count" | "index" | "value" | "total"'
)


def test_predicting_the_text_saves_nothing():
    grammars = {"any": ANY_TEXT, "true": PROGRAMS}
    result = compare(grammars, assignments(5, 0), test=assignments(40, 1))
    assert result.winner.name == "true"
    assert result.standings.grammars[1].saved_bits == pytest.approx(0, abs=1e-9)
    by_choices = compare(grammars, assignments(5, 0), test=assignments(40, 1), choices="adaptive")
    assert (by_choices.best.name, by_choices.as_dict()["ranked_by"]) == ("any", "test_bits")


def test_the_shortest_message_is_not_called_best_if_a_rival_rules_out_more():
    result = compare({"any": ANY_TEXT, "true": PROGRAMS}, assignments(200, 0))
    assert (result.best.name, result.winner) == ("any", None)
    assert result.verdict[0].startswith("any has the smallest total")
    assert result.verdict[1].startswith("But true rules out more")
    alone = compare({"any": ANY_TEXT}, assignments(200, 0))
    assert (alone.winner, alone.verdict[1][:24]) == (None, "But it rules nothing out")


@pytest.mark.parametrize("test", [None, assignments(40, 1)], ids=["total", "saved"])
def test_where_f1_disagrees_the_verdict_says_so_first(test):
    grammars = {"layout": ANY_ORDER, "true": PROGRAMS}
    result = compare(grammars, assignments(60, 0), test=test, golden=PROGRAMS, samples=100)
    assert (result.best.name, result.winner) == ("layout", None)
    assert result.verdict[0].startswith("F1 disagrees with the order: true (F1 1.000)")
    assert "best" not in " ".join(result.verdict)


def test_a_grammar_whose_samples_are_mostly_invalid_is_not_called_best():
    result = compare({"layout": ANY_ORDER}, assignments(60, 0), golden=PROGRAMS, samples=100)
    assert result.winner is None
    assert result.verdict[0].startswith("Most samples of layout are invalid")


LISTED = ["red fish swim near red rocks", "blue birds fly over blue hills", "red fish fly"]
EACH = " | ".join(" ".join(map(repr, sentence.split())) for sentence in LISTED)


@pytest.mark.parametrize(
    "rules",
    [
        f"S -> {EACH}",
        f"S -> {EACH} | Any\nAny -> %any Any |",
        "S -> 'red' 'fish' R | 'blue' 'birds' 'fly' 'over' 'blue' 'hills'\n"
        "R -> 'fly' | 'swim' 'near' 'red' 'rocks'",
    ],
)
def test_a_grammar_that_lists_its_corpus_is_never_forecast_to_lead(rules):
    result = compare(parse_grammar(rules), LISTED)
    assert result.ranking[0].is_baseline
    assert not result.standings.challengers


def test_a_test_set_that_the_corpus_holds_is_named_as_the_reason_for_no_winner():
    result = compare({"bag": BAG}, drawn(20), test=drawn(20))
    assert "[listing] has memorised" in result.verdict[0]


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
    assert "right fails on some sentences because a final newline" in result.verdict[0]
    assert result.verdict[0].endswith("try --strip.")
