"""Grammars as people hold them: in Python, in an RFC, in an answer, or as a tool printed them."""

import nltk
import pytest

from grambits import limits, score
from grambits.errors import GrambitsError
from grambits.formats.loading import parse_grammar
from grambits.formats.nltk.objects import from_nltk
from grambits.formats.writers.native import to_cfg

RFC = """\
Network Working Group                                             A. Doe
Category: Standards Track

2.1.  Pairs

   A pair has two parts:

      pair = "x" part
             ; and a comment
             / "z"

Doe                         Standards Track                     [Page 3]
\f
RFC 9999                          Toy                           May 2020

             / "w"

   The part is short, so that n = 1 holds.

      first = $1

      part = "y" / other

      other = <other, see [RFC1], Section 2>
"""


def test_an_rfc_is_read_without_its_pages_and_paragraphs(accepts):
    grammar = parse_grammar(RFC)
    assert [accepts(grammar, text) for text in ("xy", "z", "w", "x")] == [True, True, True, False]
    assert [(warning.cause, warning.place.line) for warning in grammar.warnings] == [
        ("this line is left out as prose (6 in all)", 1),
        ("<other, see [RFC1], Section 2> is undefined, so it derives nothing", 24),
    ]


@pytest.mark.parametrize(
    "answer",
    [
        'Here it is:\n<grammar>\nstart: "x"\n</grammar>\nNote: it is short.',
        'Sure. <production-rules>\n\nstart: "x"\n</production-rules>',
        '\n\n<answer>start: "x"</answer>',
        'Well.\n\nHere you go <grammar>start: "x"</grammar> and that is all.',
        '<answer>\n```lark title="g"\nstart: "x"\n```\n</answer>',
        '<answer>Rules: these\n<grammar>\nstart: "x"\n</grammar>\n</answer>',
        '<think>Try: this\nstart: "y"</think>\nstart: "x"',
        'Save it in src/*.lark:\n```\nstart: "x"',
    ],
)
def test_an_answer_gives_its_grammar_on_its_own_line(answer):
    (rule,) = parse_grammar(answer).rules
    assert (rule.body, rule.place.line) == (("x",), 3)


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("/** Once:\n```\ns --> [old].\n```\n*/\ns --> [a], t.\nt --> [b].", 2),
        ("/* Run:\n```\nmain :- go\n```\n*/\ns --> [a].", 1),
        ("(* Once:\n~~~\ns = 'old';\n~~~ *)\ns = 'a' | 'b';", 2),
        ('"""Once:\n```\n{"<start>": ["old"]}\n```\n"""\nG = {"<start>": ["a", "b"]}', 2),
        ("/*Once:\n```\ns: 'old';\n```\n*/\n%%\ns: 'a' | 'b';", 2),
        ('root ::= "\n```\n" a\na ::= "x"', 2),
        ('a: "x <b> y" c\nc: "z </b> w"', 2),
        ("<a> ::=\n  <b>\n<b> ::= x | y </b>", 3),
    ],
)
def test_a_fence_or_tag_that_belongs_to_the_grammar_is_left_alone(text, rules):
    assert len(parse_grammar(text).rules) == rules


BOOK = """\
import string
from fuzzingbook.Grammars import *

SIGNS = [c for c in srange("+-*") if c != "*"]
BASE: Grammar = {
    START_SYMBOL: ["<sign>?<digit>+(<letter>)*"],
    '<sign>': SIGNS,  # a comment
    "<digit>": [(str(n), opts(prob=n / 10)) for n in range(1, 5)],
}
MORE = extend_grammar(BASE, {"<letter>": crange("a", "b") + [f"{string.digits[9]}!"]})
GRAMMAR = convert_ebnf_grammar(MORE)
print(open("missing").read())
"""


def test_a_python_file_is_worked_out_without_running_it(accepts):
    grammar = parse_grammar(BOOK)
    assert [accepts(grammar, text) for text in ("-12a9!", "4", "*1", "5")] == [1, 1, 0, 0]
    digits = [rule for rule in grammar.rules if grammar.names[rule.head] == "digit"]
    assert [(rule.weight, rule.place.line) for rule in digits] == [(n / 10, 8) for n in range(1, 5)]
    assert (grammar.format, grammar.warnings) == ("json", ())


@pytest.mark.parametrize(
    "text",
    [
        "{'<start>': ['a', 'b']}",
        '{"<start>": ["a", "b",],}',
        '  G = \\\n  {"start": list("abc"[:2])}',
        'G = {"<start>": ["a"]}\nG["<start>"] = G["<start>"] + ["b"]',
        'A = {"<start>": ["x"]}\nB = {**A, "<start>": list("ab")}',
    ],
)
def test_other_ways_to_write_a_dictionary(text):
    assert [rule.body for rule in parse_grammar(text).rules] == [("a",), ("b",)]


def test_the_last_of_several_dictionaries_is_named():
    (warning,) = parse_grammar('A = {"<start>": ["a"]}\nB = {"<start>": ["b"]}').warnings
    assert str(warning).startswith("line 2: B is read, the last of 2 grammars")


@pytest.mark.parametrize(
    "line",
    [
        'G = {"<start>": load("words.txt")}',
        'G["<start>"].append("b")',
        'for c in "bc": G["<start>"] += [c]',
        'set_opts(G, "<start>", "a", opts(prob=1))',
        'G = {"<start>": [str(a) for a in range(999)]}',
    ],
)
def test_what_only_running_could_tell_is_refused(line, monkeypatch):
    monkeypatch.setattr(limits, "PYTHON_VALUES", 2000)
    with pytest.raises(GrambitsError, match=r"line 2: .*json\.dump"):
        parse_grammar('G = {"<start>": ["a"]}\n' + line)


def test_a_grammar_that_nltk_printed():
    trees = ["(S (PRP$ my) (NP|<,> (, ,) ('' '') (X 1\\/2) (X 's)))", "(S (X a\\b))"]
    productions = [rule for tree in trees for rule in nltk.Tree.fromstring(tree).productions()]
    theirs = nltk.induce_pcfg(nltk.Nonterminal("S"), productions[::-1])
    ours, expected = parse_grammar(str(theirs)), from_nltk(theirs)
    assert (ours.names, ours.start) == (expected.names, expected.start)
    assert [rule[:2] for rule in ours.rules] == [rule[:2] for rule in expected.rules]
    assert [r.weight for r in ours.rules] == pytest.approx([r.weight for r in expected.rules], 1e-5)


@pytest.mark.parametrize("name", ["संज्ञा", "คำนาม", "e\u0301te\u0301", "اسم\u200cها", "名詞"])
@pytest.mark.parametrize(
    "text",
    ["{0} -> 'a' {0}x\n{0}x -> 'b'", "{0} ::= 'a' {0}x\n{0}x ::= 'b'", '{0}: "a" {0}x\n{0}x: "b"'],
)
def test_names_in_any_script(name, text):
    grammar = parse_grammar(text.format(name))
    assert grammar.names == (name, f"{name}x")
    assert f"\n{name}x -> " in to_cfg(grammar)


def test_latex_commands_are_words_as_they_are_for_nltk():
    text = r"S -> '\times' | '\nu' | '\rho' | '\' '#'"
    assert parse_grammar(text).words == from_nltk(nltk.CFG.fromstring(text)).words


def test_an_escaped_quote_on_a_long_line():
    words = [f"w{number}" for number in range(300)]
    grammar = parse_grammar('%tokens text\nW -> "\\" " | "' + '" | "'.join(words) + '"')
    assert list(grammar.words) == ['" ', *words]
    assert score(grammar, ['"']).covered == 1


def test_a_feature_grammar_that_nltk_printed(accepts):
    text = "% start S\nN[NUM=sg] -> 'a'\nN[NUM=pl] -> 'b'\nS -> N[NUM=?n] N[NUM=?n]"
    grammar = parse_grammar(str(nltk.grammar.FeatureGrammar.fromstring(text)))
    assert (accepts(grammar, "b b"), accepts(grammar, "a b")) == (True, False)
