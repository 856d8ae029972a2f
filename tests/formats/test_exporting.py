"""Exports accept the same texts as their source, or say what they cannot carry.

Lark runs its exports itself. For ANTLR our own reader stands in, with ANTLR's lexer.
"""

import json
import random
import re

import lark
import pytest

from grambits import (
    Corpus,
    GrambitsError,
    load_grammar,
    parse_grammar,
    score,
    to_antlr,
    to_json,
    to_lark,
)
from grambits.base.tokens import tokenise
from grambits.formats.exporting import export, format_of
from tests.engines.scanning.test_ignored_text import COMMENTED, SETTINGS, accepted
from tests.oracle import all_strings


def covered(grammar, texts):
    sentences = Corpus([list(tokenise(text, grammar.unit)) for text in texts])
    return [each.covered for each in score(grammar, sentences, choices="uniform").per_sentence]


def in_tool(format, grammar, texts):
    text, _ = export(grammar, format)
    if format == "lark":
        parser = lark.Lark(text)
        return [accepted(parser, each) for each in texts]
    return covered(parse_grammar(text, format=format), texts)


WORDS = {
    "punctuation": (
        "%tokens text\nS -> 'the' 'cat' '.' | 'the' '3' '.' '5' | '猫' 'が' | \"can't\"",
        ["the cat.", "The CAT .", "the 3 .5", "猫が", "Can't"],
        ["thecat.", "the cat.x", "the 3.5", "can ' t"],
    ),
    "patterns over text": (
        "%tokens text\nS -> %/[^,]+/ ',' %/[0-9.]+/ | %/[A-Z]+/",
        ["Été,3.5", "a_1 , 7", "!,."],
        ["a b, 1", "a-b,1", "1,1", "AB"],
    ),
    "a pattern with a space": (
        "S -> %/[^,]+/ 'b'",
        ["a b", "b\u00a0 b"],
        ["a a b", "ab"],
    ),
    "a pattern that could be empty": ("S -> %/[0-9]*/ 'b'", ["12 b"], ["b", "12b"]),
    "a flag": ("S -> %/(?i)if/ 'b'", ["IF b"], ["if B"]),
    "anchors": ("S -> 'k' %/^[a-z]+$/", ["k a", " k  k\n"], ["k A", "ka"]),
    "a code that Lark decodes": (r"S -> %/a\x2a/", ["a*"], ["aa"]),
    "patterns that overlap": (
        "S -> %/[a-c]+/ %/[b-d]+/ | 'bb' %any 'x'",
        ["bc bc", "bb bb", "a d", "bb bc x"],
        ["d a", "bc bc x", "bcbc"],
    ),
}


@pytest.mark.parametrize("format", ["lark", "antlr"])
@pytest.mark.parametrize("case", WORDS)
def test_words_end_where_the_tokeniser_ends_them(case, format):
    rules, good, bad = WORDS[case]
    grammar, expected = parse_grammar(rules), [True] * len(good) + [False] * len(bad)
    assert covered(grammar, good + bad) == expected
    assert in_tool(format, grammar, good + bad) == expected
    assert export(grammar, format).warnings == []


def test_random_texts_are_cut_into_words_alike():
    generator = random.Random(0)
    texts = ["".join(generator.choices("aaB1.,'_ カ猫\u0301", k=4)) for _ in range(300)]
    grammar = parse_grammar("%tokens text\nS -> %/[ab1.,'_カ猫\u0301]+/ %/[ab1.,'_カ猫\u0301]+/")
    texts = [text for text in texts if not re.search("(^|[aB ])\u0301", text) and text.strip()]
    expected = covered(grammar, texts)
    assert 30 < sum(expected) < len(texts) - 30
    assert in_tool("lark", grammar, texts) == in_tool("antlr", grammar, texts) == expected


def test_words_of_text_read_back_from_lark_as_words():
    grammar = parse_grammar(WORDS["punctuation"][0])
    assert parse_grammar(to_lark(grammar)).words == grammar.words


@pytest.mark.parametrize("format", ["lark", "antlr", "json", "gbnf"])
def test_a_comment_runs_to_the_end_of_its_line(format):
    grammar = parse_grammar(SETTINGS)
    assert in_tool(format, grammar, COMMENTED) == [True, False, False]
    assert not any("does not carry" in each.cause for each in export(grammar, format).warnings)


@pytest.mark.parametrize(
    ("ignored", "is_carried"),
    [
        ("/#a*/\n%ignore /-+/", True),
        ('/#[^-]*-?/\n%ignore "a"', True),
        ("/(#|#a)/\n%ignore /-[#a]*?-/", True),
        ("/#(a-)*/", False),
        ("/#+(?!a)/", False),
    ],
)
def test_ignored_text_is_carried_or_warned_of(ignored, is_carried):
    grammar = parse_grammar(f'start: ("a" | "-" "#")+\n%ignore {ignored}')
    texts = ["".join(letters) for letters in all_strings("a#-", 5) if letters]
    pairs = set(zip(covered(grammar, texts), in_tool("gbnf", grammar, texts), strict=True))
    assert (True, False) not in pairs
    assert bool(export(grammar, "gbnf").warnings) != is_carried
    assert ((False, True) not in pairs) == is_carried


@pytest.mark.parametrize(
    "rules",
    [
        "S -> 'a' S | 'b'",
        '%tokens chars\nS -> "a" | B\nC -> "c"',
        '%tokens chars\nS -> "a<>b" <x y>\n<x y> -> "<a b>"',
        '%tokens chars\nS -> %[^"] S | %[\u4e00-\u9fff]',
    ],
)
def test_json_keeps_the_fuzzing_books_rules(rules):
    book = json.loads(to_json(parse_grammar(rules)))
    assert all(each and all(isinstance(text, str) for text in each) for each in book.values())
    used = [name for each in book.values() for t in each for name in re.findall("<[^<> ]*>", t)]
    assert {"<start>", *used} == set(book)


@pytest.mark.parametrize(
    ("rules", "format", "cause"),
    [
        ('%tokens chars\nS -> %[^"]', "json", "Fuzzing Book cannot list"),
        ("S -> %any", "json", "Fuzzing Book cannot list"),
        ("%tokens text\nS -> 'a' '.'", "gbnf", "one spelling"),
        ("S -> 'Port Elm'", "antlr", "`Port Elm` is one word"),
        ("S -> 'a' [1]", "lark", "no weights"),
        ("<PRP$> -> 'my'", "cfg", "NLTK"),
        (SETTINGS, "cfg", "where ignored text ends"),
        ("grammar G; s: A; A: 'a';", "gbnf", "ANTLR's lexer"),
    ],
)
def test_a_warning_names_what_is_lost(rules, format, cause):
    [warning] = export(parse_grammar(rules), format).warnings
    assert cause in warning.cause


def test_antlr_gets_ascii_and_names_that_its_parsers_can_have():
    text = to_antlr(parse_grammar("state -> 'été' <猫> async\n<猫> -> '😀' | %/é+/\nasync -> 'a'"))
    assert text.isascii()
    assert not re.search(r"^(state|async)$", text, re.M)
    assert covered(parse_grammar(text), ["été 😀 a", "été éé a", "ete 😀 a"]) == [True, True, False]
    [warning] = export(parse_grammar("S -> 'a'"), "antlr", "my-grammar.g4").warnings
    assert "my_grammar.g4" in warning.remedy


def test_names_and_ranges_that_a_tool_would_misread_are_avoided():
    grammar = parse_grammar('start: /[A-_]/\n%ignore " "')
    assert not re.search("^start ::=", export(grammar, "gbnf").text, re.M)
    assert r"[A-Z\u005B-_]" in to_antlr(grammar)


def test_a_transform_that_blows_up_is_refused(monkeypatch):
    monkeypatch.setattr("grambits.limits.LEFT_CORNER_SYMBOLS", 1000)
    monkeypatch.setattr("grambits.limits.EXPORTED_TOKEN_TYPES", 20)
    cycle = "\n".join(f"N{n} -> N{(n + 1) % 30} N{n} | 'w{n}'" for n in range(30))
    with pytest.raises(GrambitsError, match=r"left-corner transform .* 1,000 symbols"):
        export(parse_grammar(cycle), "gbnf")
    overlapping = "S -> " + " ".join(f"%/.*{letter}.*/" for letter in "abcde")
    with pytest.raises(GrambitsError, match="overlap in more than 20 ways"):
        export(parse_grammar(overlapping), "antlr")


@pytest.mark.parametrize(
    ("arguments", "format"),
    [
        ("-o g.lark", "lark"),
        ("-o G.G4", "antlr"),
        ("-o g.json.gz", "json"),
        ("-o g.pcfg", "native"),
        ("-o g.txt", "dcg"),
        ("--to gbnf -o g.bnf", "gbnf"),
    ],
)
def test_the_extension_picks_the_format(arguments, format, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.cfg").write_text("S -> 'a' S | 'b'")
    run("export", "g.cfg", *arguments.split())
    assert load_grammar(arguments.split()[-1]).format == format


def test_an_extension_that_is_only_read_is_refused():
    with pytest.raises(GrambitsError, match=r"reads \.ebnf files, but does not write them"):
        format_of("g.ebnf")
