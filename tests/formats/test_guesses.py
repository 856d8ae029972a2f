"""Where a file can be read in two ways, the reading is named. Another format is never read."""

import pytest

from grambits.errors import GrambitsError
from grambits.formats.loading import parse_grammar

DIGIT = '\n<d> ::= "0" | "1"'


@pytest.mark.parametrize(
    ("text", "cause", "good", "bad"),
    [
        ("n ::= [sign] '1'", "`[sign]` is read as optional", "1", "s1"),
        ("n ::= [else-part] '1'", "`[else-part]` is read as optional", "1", "f1"),
        ("n ::= [abc] '1'", "`[abc]` is read as a class", "a1", "1"),
        ("n ::= [x] [0-9]\nx ::= 'y'", "`[x]` is read as optional", "y1", "x1"),
        ("<n> ::= [-] <d>" + DIGIT, "`[-]` is read as optional", "0", "--0"),
        ("<n> ::= [+|-] <d>" + DIGIT, "`[+|-]` is read as optional", "+0", "|0"),
        ("<s> ::= 'A' [ALL | DISTINCT]", "`[ALL | DISTINCT]` is read as optional", "AALL", "AL"),
        ("<n> ::= 'cat' [s]", "`[s]` is read as optional", "cat", "catss"),
        ("<s> ::= 'a' , 'b'", "`,` is read as ISO's separator", "ab", "a,b"),
        (r"s ::= [\d]", r"`\d` is read as an escape", "1", "d"),
        ("n ::= [.] [0-9]", "`[.]` is read as a class", ".1", "1"),
        ("<s> ::= 'A' [DISTINCT] <d>" + DIGIT, "`[DISTINCT]` is read as optional", "A0", "AD0"),
        ("<state> ::= full | empty", "`empty` is read as text", "empty", ""),
        ("<s> ::= x <s> | empty", "`empty` is read as nothing", "x", "empty"),
        ("<s> ::= empty <b>\n<b> ::= box", "`empty` is read as text", "emptybox", "box"),
        ("<e> ::= λ <v> . <e> | <v>\n<v> ::= x", "`λ` is read as text", "λx.x", "x.x"),
        ("<e> ::= δ | ε", "`ε` is read as text", "ε", ""),
        ("e ::= 'a' e | λ", "`λ` is read as nothing", "a", "aλ"),
        ("e ::= 'a' EOF", "`EOF` is read as nothing", "a", "aEOF"),
        ("<s> ::= 'let'\n  <d> = <d>" + DIGIT, "`=` is read as text", "let0=1", "let"),
        ("s ::= t\nt = 'x'", "`=` is read as beginning a rule", "x", ""),
        (r"s ::= '\n'", r"`\n` is read as an escape", "\n", r"\n"),
        (r"s ::= '\n' | #x41", r"`\n` keeps its backslash", r"\n", "\n"),
        ("s ::= 'a' / 'ab'", "`/` is read as `|`", "ab", "b"),
        ("s ::= 1*'a'", "`1*` is read as at least 1", "aa", ""),
        ('root ::= [x] x\nx ::= "1"', "`[x]` is read as a class", "x1", "1"),
        ('root ::= [ws] "1"\nws ::= " "', "`[ws]` is read as optional", " 1", "w1"),
        (r'root ::= "\."', r"\. is read as .", ".", r"\."),
        ('a = CHAR 1*char\nchar = "x"', "CHAR is read as this file's char", "xx", "ax"),
        ('a = 1*"x"\na = "y"', "a is defined again", "y", ""),
        ("%nonassoc '<'\n%%\ne: e '<' e | 'n';", "precedence is not applied", "n<n<n", ""),
        (r"S -> '\\'", r"'\\' is read with escapes", "\\", "\\\\"),
        ("1 S -> N .\n1 . -> .\n1 N -> go", "`. -> .` is read as a tag", "go .", "go"),
        (
            "1 S -> TO X\n1 TO -> TO\n1 TO -> to\n1 X -> X",
            "`TO -> TO` is read as a tag",
            "TO X",
            "",
        ),
        ("1 S -> S\n1 S -> a", "`S -> S` is read as a cycle", "a", "S"),
        ('{"<start>": ["<d>+(.<d>+)?"], "<d>": ["0"]}', "is read as EBNF", "00.0", "0+"),
        ('{"<start>": ["<d>+"], "<d>": ["0"]}', "is read as EBNF", "00", "0+"),
        ('{"<start>": ["-<start>", "<d>+"], "<d>": ["0", "1"]}', "is read as EBNF", "-01", "0+"),
        ('{"<start>": ["<d>?<d>"], "<d>": ["0"]}', "is read as text", "0?0", "0"),
        ('{"<start>": ["<d>*", "<d>+"], "<d>": ["0"]}', "is read as text", "0*", "0"),
        ('```\na: b\n```\n```\nb: "x"\n```', "read together with the first", "x", ""),
        ('```lark\na: "x"\n```\n```\na: "y"\n```', "this block is left out", "x", "y"),
        ("See:\n```\na ::= 'x'\n```\na ::= 'y'", "this line is left out", "x", "y"),
    ],
)
def test_a_guess_is_named_with_its_line(text, cause, good, bad, accepts):
    grammar = parse_grammar("\n" + text)
    warning = grammar.warnings[0]
    assert (cause in warning.cause, warning.kind, warning.place.line > 1) == (True, "reading", True)
    assert (accepts(grammar, good), accepts(grammar, bad)) == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        "n ::= [+-]? [eE]* [0-9] ['x'] [ n ] | ε",
        "n = [sign], '1'; sign = '-';",
        "<s> ::= a <s> | epsilon",
        '{"<start>": ["<t>+<start>", "(<start>)*<t>", "<t>"], "<t>": ["0"]}',
        r"S -> '\times' 'o\'clock'",
        '%tokens chars\nS -> "\\\\" "\\n"',
        "1 S -> '.' S\n1 S -> S\n1 S -> 'a'",
    ],
)
def test_what_is_plain_gets_no_warning(text):
    assert not parse_grammar(text).warnings


def test_the_format_settles_the_shortcuts_of_json(accepts):
    text = '{"<start>": ["<d>?<d>(<d>(x))*((y)+)?"], "<d>": ["0"]}'
    assert accepts(parse_grammar(text, format="json-ebnf"), "0(0(x))*yy")
    assert accepts(parse_grammar(text, format="json-bnf"), "0?0(0(x))*((y)+)?")


@pytest.mark.parametrize(
    ("text", "path", "title"),
    [
        ('{"name": "t", "rules": {"s": {"type": "STRING", "value": "a"}}}', "g", "tree-sitter"),
        (
            "module.exports = grammar({\n  name: 't',\n  rules: { s: $ => 'a' }\n});",
            "g",
            "tree-sit",
        ),
        ('{"type": "object", "properties": {}}', "g.json", "JSON Schema"),
        ('s = { "a" | "b" }\nt = _{ s{2} }', "g.txt", "pest"),
        ('s = @{ "a" ~ "b" }', "g.txt", "pest"),
        ('s = "a";', "g.pest", "pest"),
        ("<start> ::= r'[0-9]+'", "g.txt", "Fandango"),
        ("<start> ::= <n>\n<n> ::= '1'\nwhere int(<n>) > 0", "g.txt", "Fandango"),
        ("<start> ::= '1'", "g.fan", "Fandango"),
        ("S <- 'a' S / 'b'", "g.txt", "a PEG"),
        ("s = d:[0-9]+ { return d; }", "g.txt", "a PEG"),
        ('s = !"a" t\nt = ~r"[a-z]"', "g.txt", "a PEG"),
        ('main -> "a":+ {% id %}', "g.cfg", "nearley"),
        ('main -> "a" main | null', "g.txt", "nearley"),
        ('main -> "a"', "g.ne", "nearley"),
        ('G {\n  S = "a"\n}', "g.txt", "Ohm"),
    ],
)
def test_another_format_is_refused_by_name(text, path, title):
    with pytest.raises(GrambitsError, match=f"^{path}.*looks like {title}"):
        parse_grammar(text, path=path)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ('s = { "a" | "b" };', {}),
        ('s = { "a" | "b" }', {"path": "g.ebnf"}),
        ('s = { "a" | "b" }', {"path": "g.pest", "format": "bnf"}),
        ('<s> ::= "a b" "r" <s> | <s> "<-" "{%"', {}),
        ("<s> ::= x <- <s> | x := y", {}),
    ],
)
def test_what_only_resembles_another_format_is_read(text, options):
    assert parse_grammar(text, **options).format == "bnf"
