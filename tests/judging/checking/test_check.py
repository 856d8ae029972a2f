import math
import random
from itertools import product

import pytest

from grambits.formats.loading import parse_grammar
from grambits.judging.checking.check import check
from grambits.scoring.derivations.derive import derive


def test_each_finding_has_its_line():
    text = """N -> 'x' | 'x'
    S -> N A | Missing | Loop
    A -> B | 'a'
    B -> E A E
    E ->
    Loop -> 'l' Loop"""
    found = [(notice.kind, notice.place.line) for notice in check(parse_grammar(text)).findings]
    assert {("duplicate", 1), ("start", 1), ("undefined", 2), ("unreachable", 2)} <= set(found)
    findings = check(parse_grammar(text, start="S")).findings
    assert [(notice.kind, notice.place.line) for notice in findings] == [
        ("duplicate", 1),
        ("undefined", 2),
        ("probability", 2),
        ("cycle", 3),
        ("ambiguous", 3),
        ("unproductive", 6),
    ]


@pytest.mark.parametrize(
    ("text", "lost"),
    [
        ("S -> S S [0.9] | 'a' [0.1]", 8 / 9),
        ("S -> S S | 'a'", 0),
        ("S -> S S | A\nA -> A A | B\nB -> B B | 'b'", 0),
        ("S -> S S S | 'a'", 1 - (math.sqrt(5) - 1) / 2),
        ("S -> 'a' | X | Y | 'b'\nX -> X", 0.5),
        ("S -> 'a' S [1] | 'b' [0]", 1),
        ("".join(f"N{n} -> N{(n + 1) % 1600} N0 [3] | 'a' [1]\n" for n in range(1600)), 2 / 3),
    ],
    ids=range(7),
)
def test_lost_probability(text, lost):
    assert check(parse_grammar(text)).lost_probability == pytest.approx(lost)


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("S -> 'x' E 'y'\nE -> E '+' E | 'n'", "x n + n + n y"),
        ("S -> A A\nA -> 'a' |", "a"),
        ("S -> A | B\nA ->\nB ->", ""),
        ("S -> %[a-m] 'x' | %[m-z] 'x'", "m x"),
        ("S -> %[α-ε] | %[ε-ω]", "ε"),
        ("S -> 'if' | %/[a-z]+/", "if"),
        ("S -> 'i' S | 'i' S 'e' S | 'x'", "i i x e x"),
    ],
)
def test_the_shortest_ambiguous_sentence(text, sentence):
    assert check(parse_grammar(text)).ambiguous == tuple(sentence.split())


def test_the_search_says_how_far_it_went():
    finite, endless = (check(parse_grammar(text)) for text in ("S -> 'a'", "S -> 'a' S 'b' S |"))
    assert (finite.ambiguous, finite.searched) == (None, math.inf)
    assert endless.ambiguous is None
    assert 20 < endless.searched < 40


def test_the_search_agrees_with_counting_derivations(monkeypatch):
    monkeypatch.setattr("grambits.limits.AMBIGUITY_STEPS", 20_000)
    generator, ambiguous = random.Random(4), 0
    sentences = [list(tokens) for n in range(5) for tokens in product("ab", repeat=n)]
    for _ in range(60):
        symbols = ["S", "A", "B", "'a'", "'b'", "'a'", "'b'"]
        bodies = (generator.choices(symbols, k=generator.randrange(4)) for _ in range(6))
        lines = (f"{head} -> {' '.join(body)}" for head, body in zip("SSAABB", bodies, strict=True))
        grammar = parse_grammar("\n".join(lines) + "\nS -> 'b' 'b'")
        counted = [
            found.tokens for found in derive(grammar, sentences, 0) if found.count not in (0, 1)
        ]
        found = check(grammar).ambiguous
        if counted:
            ambiguous += 1
            assert found in counted
            assert len(found) == len(counted[0])
        else:
            assert found is None or len(found) > 4
    assert 10 < ambiguous < 60
