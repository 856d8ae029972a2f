"""Patterns and EBNF against values worked by hand, and the laws of a written grammar."""

import re
from random import Random

import pytest

from grambits import infer, parse_grammar, score
from grambits.formats.writers.lark import source_as_lark
from grambits.grammar.source.expressions import Source
from grambits.learning.budget import Budget
from grambits.learning.learner import Learner
from grambits.learning.lexing.lexer import Lexer, TokenRule
from grambits.learning.writing import patterns
from grambits.learning.writing import texts as text_patterns
from grambits.learning.writing.ebnf import Choice, Literal, Star, choice, optional, simplified
from grambits.learning.writing.naming import productions
from grambits.scoring.settings import Settings


def derived(grammar, texts):
    return [text for text in texts if score(grammar, [text], engine="compiled").covered]


def learned(texts, lexer=None):
    """Return the grammar as a user reads it back from its file."""
    budget = Budget(1, 0.05, 0, None, Settings(engine="compiled", jobs=1))
    learner = Learner(list(dict.fromkeys(texts)), "chars", budget, lexer=lexer)
    learner.run()
    return parse_grammar(source_as_lark(learner.source()), format="lark")


@pytest.mark.parametrize(
    ("values", "regex"),
    [
        (["12", "7", "3.25"], r"(?:0|[1-9][0-9]*)(?:\.[0-9]+)?"),
        (["007", "120"], "[0-9]{3}"),
        (["07", "120"], "[0-9]+"),
        ([f"{hour:02}" for hour in range(24)], "(?:[01][0-9]|2[0-3])"),
        (["0x1F", "0o17", "8"], "(?:0[xX][0-9a-fA-F]+|(?:0[oO][0-7]+|(?:0|[1-9][0-9]*)))"),
        (["5px", "1em"], "(?:0|[1-9][0-9]*)(?:em|px)"),
    ],
)
def test_number_patterns(values, regex):
    assert patterns.number_pattern(values) == regex


def test_a_name_pattern_has_whole_classes_and_only_the_signs_seen():
    names = ["font-size", "color", "h1"]
    regex = patterns.name_pattern(names, names)
    texts = ["z9", "a-b-c2", "a-2", "9z", "A", "a_b", "a-"]
    assert [text for text in texts if re.fullmatch(regex, text)] == ["z9", "a-b-c2"]


def test_a_rare_hyphen_is_allowed_only_where_it_was_seen():
    plain = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "ibis", "jay"]
    assert not re.fullmatch(patterns.name_pattern(plain, [*plain, "sea-lion"]), "a-b")
    assert re.fullmatch(patterns.name_pattern(plain, [*plain, "sea-lion", "x-ray"]), "a-b")


def test_a_path_has_no_more_parts_than_were_seen():
    names = [f"{table}.{column}" for table in "tu" for column in ("id", "age", "name", "town")]
    regex = patterns.name_pattern(names, names)
    assert [text for text in ["a.b", "a", "a.b.c"] if re.fullmatch(regex, text)] == ["a.b"]


def test_strings_with_fields_keep_them():
    requests = [f'"{verb} /page{number}"' for verb in ("GET", "PUT") for number in range(15)]
    regex = text_patterns.string_pattern(requests, '"', has_escapes=True)
    texts = ['"PUT /a"', '"GET"', '"SET /a"', '"GET /a b"']
    assert [text for text in texts if re.fullmatch(regex, text)] == ['"PUT /a"']


def test_an_escape_keeps_its_number_of_digits():
    regex = text_patterns.string_pattern([r'"\x41 \U0001F600"'], '"', has_escapes=True)
    texts = [r'"\xff\U0000abcd"', r'"\x"', r'"\U1234"']
    assert [text for text in texts if re.fullmatch(regex, text)] == texts[:1]


def test_single_characters_in_quotes_stay_single():
    regex = text_patterns.string_pattern(["'a'", "'+'", r"'\n'"], "'", has_escapes=True)
    texts = ["'?'", r"'\n'", "''", "'ab'"]
    assert [text for text in texts if re.fullmatch(regex, text)] == texts[:2]


def test_only_a_prefix_that_was_seen_may_touch_a_string():
    grammar = learned(['f(b"x y", "z")', 'f("a b")', 'f("c",  b"")', 'f(b"d")'])
    assert derived(grammar, ['f(b"new one")', 'f(q"x y")', 'f(b "x y")']) == ['f(b"new one")']


def test_indented_text_may_end_with_a_line_of_spaces():
    texts = ["a 1\n  b 2\n  ", "a 3 \n ", "c 4\n  d 5\ne 6\n"]
    assert derived(learned(texts), texts) == texts


def test_a_string_pattern_has_only_the_escapes_seen():
    regex = text_patterns.string_pattern(['"a b"', r'"x\n"'], '"', has_escapes=True)
    valid, invalid = ['""', r'"\"\\\n"'], [r'"\t"', '"\n"', '"""']
    assert [text for text in valid + invalid if re.fullmatch(regex, text)] == valid


def test_a_list_in_brackets_becomes_one_rule():
    plain = {
        "A": choice([("[", "B", "]")]),
        "B": choice([(), ("C",)]),
        "C": choice([("x",), ("C", ",", "C")]),
    }
    items = ("x", Star(choice([(",", "x")])))
    assert simplified(plain, ["A"]) == {"A": choice([("[", choice([(), items]), "]")])}


def test_a_repeat_of_a_repeat_keeps_what_stands_before_it():
    a, b, c = map(Literal, "abc")
    item = (a, Star(choice([(a,)])), b)
    rules = productions({"start": choice([(c, *item, Star(choice([item])), optional(c))])})
    grammar = parse_grammar(source_as_lark(Source(rules, start="start")), format="lark")
    assert derived(grammar, ["cab", "caababc", "ab", "c"]) == ["cab", "caababc"]


def short_texts(definitions, start, longest=4):
    """Return the language up to a length, by adding to each nonterminal's until nothing is new."""
    known = {head: set() for head in definitions}

    def joined(firsts, seconds):
        return {a + b for a in firsts for b in seconds if len(a + b) <= longest}

    def texts_of(term):
        if isinstance(term, Star):
            texts, items = {""}, texts_of(term.item)
            for _ in range(longest):
                texts |= joined(texts, items)
            return texts
        if not isinstance(term, Choice):
            return known.get(term, {term})
        found = set()
        for terms in term.alternatives:
            texts = {""}
            for part in terms:
                texts = joined(texts, texts_of(part))
            found |= texts
        return found

    while (more := {head: texts_of(own) for head, own in definitions.items()}) != known:
        known = more
    return known[start]


def test_simplifying_keeps_the_language():
    random = Random(0)
    for _ in range(300):
        plain = {
            head: choice(
                tuple(random.choices("ABCabab", k=random.randint(0, 3)))
                for _ in range(random.randint(1, 4))
            )
            for head in "ABC"
        }
        assert short_texts(simplified(plain, ["A"]), "A") == short_texts(plain, "A"), plain


ODD_CORPORA = {
    "empty sample": ["", "a b", "a"],
    "one sample": ["x = 1"],
    "white space": [" \n", "\t", "\n\n"],
    "only a comment": ["# just a comment\n"],
    "CRLF": ["a = 1\r\nb = 2\r\n", "# c d\r\nc = 3\r\n\r\n", "\r\nd=4"],
    "tabs": ["a\tb\t1\nc\t\t2\n", "\td\te\t3"],
    "spaces at outer line ends": ["a\nb \n", " \na\nc"],
    "other scripts": ["É = ٣", "été = ४२", "ÉTÉ = x²", "名前 = 1٣", "a\u00a0b 😀"],
    "keywords outside ASCII": ["SELECT É FROM ÜBER", "select é from über"],
    "CSV": ['a,b,c\n1,"x, ""y""",3\n,,\n', "n,m\n2.5,\n-1,it's\n"],
    "INI": ["[s]\na=1\n; c d\nb = x y\n", '[t.u]\np=C:\\x\\\nq="a\\"\n'],
    "URLs": ["http://a.example/c?d=1&e=%20#f", "https://x-y.example:80/~a_b"],
    "HTML": ['<p>a<br><img src="a"><![CDATA[ a < b ]]></p >', '<a b="x">"x"</a></b>', "<p>></p>"],
    "XML": ['<?xml version="1.0"?>\n<!DOCTYPE a SYSTEM "x#y">\n<a><b><c></b></c></a>', "<a/>"],
    "unbalanced": ["(a", "b)]", '"c', "d'", "{[}]", "`x", 'a "b\\'],
}


@pytest.mark.parametrize("texts", ODD_CORPORA.values(), ids=ODD_CORPORA)
def test_the_grammar_derives_every_sample(texts):
    assert derived(infer(texts, effort=0.05, jobs=1).grammar, texts) == texts


def test_a_users_tokens_may_have_any_name_and_may_touch():
    regexes = {"NAME": "[a-z]+", "WORD": "[A-Z]+", "TAG": "[0-9]+", "DECLARATION": "!+"}
    rules = [*(TokenRule(*each) for each in regexes.items()), TokenRule("SPACE", " +", True)]
    texts = ["go12 AB !", "go 3 C !!!"]
    assert derived(learned(texts, Lexer(rules)), texts) == texts


@pytest.mark.parametrize(
    ("texts", "valid", "invalid"),
    [
        (["a=1", "a = 1", "b  =2"], "b=  7", "b 7"),
        (["a =1", "b =2"], "a =7", "a = 7"),
        (["a {\nb\nc\nb\n}\n", "a {\nb  c\nb}"], "a {\n  b\nc\nb }", "a\n{\nb\nc\nb\n}"),
        (["a\n  b\na\n", "a\n  b\n"], "a\n\n  b", "a\nb"),
        (["(1)", "(1 2)", "(3 4 5)", "(6 7 8 9)", "()"], "(1 2 3 4 5)", "( 1 2)"),
        (
            [f"# a note\na = {n}\nb = 1\n" for n in range(20)],
            "a = 7\n# c\nb = 1",
            "a = 7 # c\nb = 1",
        ),
        ([f'say{" " * (1 + n % 2)}"{n}"' for n in range(10)], 'say   "7"', 'say"7"'),
        ([f'go{" " * (1 + n % 2)}a="{n}"' for n in range(20)], 'go   a="7"', 'go a= "7"'),
        (["GO TO 1", "go to 2"], "Go tO 3", "goto 3"),
        (["go to 1", "go  to 2"], "go to  3", "GO TO 3"),
        (["<a><b>x y</b></a>", "<b>z.</b>"], "<b>w</b>", "<a>w</b>"),
        (['<a b="c"/>', '<a b="d"/>'], '<a b="e"/>', '<a\nb="e"/>'),
        (['<a b="c"/>', '<a  b="d"/>'], '<a\nb="e"/>', '<ab="e"/>'),
    ],
)
def test_layout_case_and_tags_are_as_free_as_in_the_samples(texts, valid, invalid):
    assert derived(learned(texts), [valid, invalid]) == [valid]


def test_markup_lists_its_tags_once_however_many_places_have_elements():
    texts = [
        f'<doc id="{n}">' + "".join(f"<t{k}>x</t{k}>" for k in range(n)) + "<b><i>y</i></b></doc>"
        for n in range(1, 9)
    ]
    budget = Budget(1, 0.05, 0, None, Settings(engine="compiled", jobs=1))
    written = source_as_lark(Learner(texts, "chars", budget).source())
    assert written.count('"</t7>"') == 1
    valid, mismatched, empty = (
        "<b><t1>x</t1></b>",
        "<b><i>y</b></i>",
        '<b id=""><b><i>y</i></b></b>',
    )
    assert derived(parse_grammar(written, format="lark"), [valid, mismatched, empty]) == [valid]
