"""What is particular to each foreign format."""

import pytest

from grambits.errors import GrambitsError
from grambits.formats.loading import load_grammar, parse_grammar
from grambits.scoring.score import score

G4 = "grammar g;\n"


@pytest.mark.parametrize(
    ("text", "good", "bad"),
    [
        # Lark
        (r'start: "\x41\u00e9\\" "\d" /\// ', ["Aé\\\\d/"], []),
        ('start: A\n%import common.INT -> A\n%override A: "x"', ["x"], ["1"]),
        ('start: INT\n%import common (INT, DIGIT)\n%extend DIGIT: "x"', ["1x"], ["y"]),
        ('start: "a"\n%ignore C_COMMENT\n%import common.C_COMMENT', ["/**/a"], ["a/**/*/"]),
        ('start: "a"\n%ignore "<" /.*?/ ">"', ["<b>a"], ["<b>>a"]),
        ('start: S\nS: Q "i"?\n%import common.ESCAPED_STRING -> Q', ['"a"', '"a"i'], ['"a""']),
        ('start: t{u, "a"}\nt{f, x}: f{f{x}}\nu{x}: x x', ["aaaa"], ["aa"]),
        ('start: t{"a"}\nt{x}: x t{x} |', ["", "aa"], ["b"]),
        ("start: /a # one\n b/x /c/i", ["abC"], ["a bc"]),
        ('start: t0\nt0: "a" t0\n    | ε', ["", "aa"], ["ε"]),
        # ANTLR
        (G4 + r"a : A ; A : ~('a' | 'b'..'d' | E) '\'' . ; fragment E : [e] ;", ["f'\n"], ["e'x"]),
        (G4 + "a : 'x' .*? 'y' ; B : 'b' ; W : ' ' -> skip ;", ["x b x y"], ["x c y"]),
        (G4 + "a : A ; A : '(' (A | 'x')* ')' ;", ["(x(x))"], ["(x"]),
        (G4 + "a : A ; A : '/*' .*? '*/' | '#' ~[\\n]* ;", ["/*a*/", "#ab"], ["/**/*/"]),
        (G4 + "tokens { S } a : S ; A : 'a' -> type(S) ; B : 'b' -> type(S) ;", ["a", "b"], ["S"]),
        (G4 + "options { caseInsensitive = true; } a : 'x' B ; B : ~[b] ;", ["Xc"], ["xB"]),
        (G4 + "a : b[x[1]] ; B : 'b' ; b[int x] : B ;", ["b"], [""]),
        (G4 + "a @init {} : A ; A : {f();} [[] ;", ["["], [""]),
        ("a : 'x' b ;\nb : 'y' ;", ["xy"], ["x"]),
        (G4 + r"""a : A ; A : '"' ('\\"' | .)*? '"' ;""", [r'"a\"b"', '""'], ['"a"b"']),
        (G4 + r"a : A ; A : '#' .*? ('\n' | EOF) ;", ["#a\n", "#ab"], ["#a\nb"]),
        # BNF
        ("<d> ::= 0 | 1 | ... | 9", ["5"], [".", "..."]),
        ("<a> ::= <b>... | x\n<b> ::= y", ["y..."], ["y"]),
        ("<e> ::= x <e'>\n<e'> ::= + x <e'> | ε", ["x+x"], ["x+"]),
        ("e ::= 'x' e'\ne' ::= '+x' e' | ''", ["x+x"], ["x+"]),
        ("<a> ::=\n  <b> = <b> | <b> || <b>\n<b> ::= x", ["x=x", "x||x"], ["", "x"]),
        ("<a> ::= <b> ; <b> ;\n<b> ::= 0 | 1 ;", ["0;1"], ["0;;1;;"]),
        ("<a> ::= <b> ;\n<b> ::= 0", ["0;"], ["0"]),
        ("<a> ::= <b>+\n<b> ::= [0-9]", ["12"], [""]),
        ("<a> ::= 'x' <b> ; a comment\n<b> ::= 'y' ; it's another", ["xy"], ["x"]),
        ('a ::= {"x"}+ 1*"y"', ["xxyy"], ["y", "x"]),
        ('a ::= """ "x" """', ['"x"'], [" x "]),
        ('a ::= /-?x+/ / "y"', ["-xx", "y"], [""]),
        ('a ::= "x" [ ws ] [ELSE a]', ["x"], ["xw", "xE"]),
        ('a = "x" ("+" b)*\nb = "y" / "z"', ["x+y+z"], ["X"]),
        ("a ::= ['0'..'9']+", ["1", "23"], [""]),
        ("```ebnf\na ::= 'x'\n```\nIt reads\n```\na := 1\n```", ["x"], ["1"]),
        ("<e> ::= <e> + <d> | ( <e> ) | <d>\n<d> ::= 0 | 10 | ε", ["(0+10)", "+"], ["1"]),
        ("<a> ::= <b> < <b>\n<b> ::= x |\n   y", ["x<y"], ["xy"]),
        ("<a> ::= 'x' <empty> | epsilon | 1 | <a> yes", ["x", "", "1yes"], ["epsilon"]),
        ("<a> -> <a> \"x\" | 'y' {'z'}", ["yzzx"], ["x"]),
        (
            "(* ISO *) whole number = [ sign ], 2 * one digit, { 'x' }- ; sign = '-' .\n"
            "one digit = ('0' | '1' | '2') - '1' ;",
            ["-02x", "20xx"],
            ["01x", "02"],
        ),
        (
            "/* W3C */\n[1] A ::= (Char - [ab]) [#x41-#x42\"] '\\' [^'\"]? [ WFC: no ]\n"
            "[2] Char ::= #x20 | [a-c]",
            ['c"\\', " B\\x"],
            ["aA\\", "cA\\'"],
        ),
        ('a ::= [b] [c-e] ["]"] [ "x" [ "y" ] ]\nb ::= "z"', ["d", "zc]xy"], ["bd", "dy"]),
        ('a := "0".."2" "a"-"c" ("x" ... "z"){2} /[0-9]+/', ["1byz12"], ["1by1"]),
        ("a ::= “x” [\\d]", ["x1"], ["xd"]),
        # JSON
        ('{"<START>": ["<a><a>"], "<a>": ["x", "<"], "<a>": ["<>"]}', ["x<", "<>x"], ["x"]),
        ('{"s": [["s", "x"], []]}', ["", "xx"], ["s"]),
        ('{"<start>": ["<a b><c d>"], "<a b>": ["x"]}', ["x<c d>"], ["<a b><c d>"]),
        # ABNF
        ('a = HEXDIG 0*1SP <b>\nB = %b1000001 "" crlf', ["f A\r\n"], ["fa\r\n"]),
        ('a = 1*( "x" | "y" ) *DIGIT', ["xY1"], ["1"]),
        ('a = 1#2b <"> #b\nb = "x"', ['x , x"', 'x"x,x,x'], ['"', 'x,x,x"']),
        ('a = 1*ALPHA\nalpha =/ "_"', ["a_"], ["1"]),
        ('a = cr CRLF\ncr = "credit"', ["credit\r\n"], ["creditcredit\n"]),
        ('a = "x" 0<b> / b\nb = <b, see\n  [RFC1]>', ["x"], ["b"]),
        # GBNF
        ('root ::= "a\nb" [c\n] x\nx ::= "d" (= "e")', ["a\nb\nd"], ["abcd", "a\nbcde"]),
        ('root ::= [x] x\nx ::= "0"\nx ::= "1"', ["x1"], ["1", "x0"]),
        # The W3C's EBNF
        (r"""s ::= '"' [^"\]* '"' | [^'\] [a-c]""", ['"a"', "]a"], ['"\\"', "\\a"]),
        (r"""[1] s ::= '\u' [0-9] | '\n' | '\' [tn\"']""", ["\\n", "\\\\", "\\u1"], ["\n"]),
        ("s ::= '(' (C* - (C* ')' C*)) ')'\nC ::= [#x20-#x7E]", ["(a()"], ["(a))"]),
        ("[1]\xa0 \ts\t\xa0::=\xa0t\n[2a]\xa0t\xa0::= 'a' [VC: x]", ["a"], [""]),
        ("[1] s ::= [S] [-]\n[2] S ::= 'a'", ["S-"], ["a-", "S"]),
        ("[1] s ::= ID '=' ID\n@terminals\n[2] ID ::= [a-z]+", [" ab = c\n"], ["a b=c"]),
        ("s ::= NIL ID\nNIL ::= '(' WS* ')'\nID ::= 'a' 'b'\nWS ::= #x20", ["( ) ab"], ["()a b"]),
        # yacc
        ("/* a --> b */\n%start s\n%%\ns: 'a';", ["a"], [""]),
        (
            "%nterm <f<auto(int)->int>> s\n%%\ns [r] : '\\x9' [ x ] %prec'+'; | ;",
            ["\t", ""],
            ["x9"],
        ),
        ("%{ char *s = \"%}\"; %}\n%token END 0\n%%\ns: 'a' END;", ["a"], [""]),
        ("%%\ns: s '\\101' { if (x) { f(\"}\"); } } 'b' | ;", ["AbAb"], ["A"]),
    ],
)
def test_languages(text, good, bad, accepts):
    grammar = parse_grammar(text, tokens="chars")
    assert [sentence for sentence in good + bad if accepts(grammar, sentence)] == good


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start: A\nA: /a?(?!b)/", "2: .*empty string looks outside"),
        ("start: A\nA: /(a)\\1/", "2: .*backreference"),
        ("start: A\n%import common.NOTHING", "2: common.lark has no NOTHING"),
        ("start: A\n%import .missing.A", "2: cannot import missing.lark"),
        ("start: A\n%import ." + "x" * 300 + ".A", "2: cannot import"),
        ('start: A\n%extend A: "a"', "2: there is no A to extend"),
        ('start: "a"\nb: t{"a"}', "2: there is no template t"),
        ('start: t{"a"}\nt{x}: t{t{x}}', "without end|nested too deeply"),
        (G4 + "a : A ; A : ~'ab' ;", "2: only single characters"),
        (G4 + r"A : [\p{Nothing}] ;", "2: .*no Unicode property"),
        ("parser grammar p;\noptions { tokenVocab = L; } a : A ;", "2: cannot import L.g4"),
        ("a = 'x' ;\nb = ? any letter ? ;", r"2: \? any letter \? is prose"),
        ("a ::= 'x'\nb ::= b* - 'xx'", "2: a side of a difference is recursive"),
        ("a ::= 'x'\nb ::= 'x' | ...", "2: .*not between two characters"),
        ("root ::= a\na ::= [\\d]", r"2: \\d is not an escape"),
        ('root ::= "a\n\\u{1F600}"', r"2: \\u is not an escape"),
        ("root ::= a\na ::= [^]", "2: .* is empty"),
        ("\nGrammar with 2 productions (start state = S)\n  S -> 'a'", "2: there are 1 of the 2"),
        ('{\n"<a>": "x"}', "2: <a> is not a list"),
        ('{\n"<a>": [1]}', "2: an alternative of <a> is malformed"),
        ('{"<a>": ["x"]\n"<b>": []}', "2: not JSON"),
        ('start: "a"\nb "b"', "2: unexpected"),
        ("E -> 'n'\nE -> E + E", r"2: unexpected `\+ E`"),
        ("a ::= 'x'\nb ::= !'x' a", "2: unexpected `!"),
        ("a ::= 'x'\nb ::= #'[0-9]+'", "2: unexpected `#"),
        ("%%\ns: 'a' { x = { return !y; } } ? ;", r"2: unexpected `\?"),
        ("0.5 S -> a\n0.5 S a", "2: this line is not a rule"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(GrambitsError, match=message):
        parse_grammar(text)


def test_lark_imports_from_files_beside_it(write, accepts):
    write("parts/pairs.lark", 'pair{x}: x _SEP x\n_SEP: ":"\nunused: "u"\n%ignore " "')
    text = 'start: two{"a"} _SEP\n_SEP: "!"\n%import .parts.pairs.pair -> two'
    grammar = load_grammar(write("main.lark", text))
    assert [accepts(grammar, sentence) for sentence in ("a:a!", "a!a!", "a: a!")] == [1, 0, 0]
    assert len(grammar.rules) == 4
    with pytest.raises(GrambitsError, match="circle"):
        load_grammar(write("loop.lark", "start: a\n%import .loop.a"))


def test_antlr_joins_split_and_imported_grammars_and_follows_modes(write, accepts):
    write("Base.g4", "lexer grammar Base; N : 'base' ; UNUSED : 'u' ; M : 'm' ;")
    lexer = """lexer grammar L; import Base; N : 'n' ; OPEN : '"' -> more, pushMode(IN) ;
    mode IN; STRING : '"' -> popMode ; TEXT : ~'"' -> more ;"""
    write("L.g4", lexer)
    parser = "parser grammar P; options { tokenVocab = L; } s : N M STRING EOF ;"
    grammar = load_grammar(write("P.g4", parser))
    sentences = ['nm""', 'nm"ab"', 'basem""', 'nm"', 'nmab"']
    assert [accepts(grammar, sentence) for sentence in sentences] == [1, 1, 0, 0, 0]
    assert "UNUSED" not in grammar.names


def test_a_token_that_another_mode_repeats_counts_once():
    text = G4 + "s : A ; A : '<' .*? '>' ; W : ' ' -> skip ;"
    grammar = parse_grammar(text + "mode M; B : A -> type(A), popMode ; V : W -> skip ;")
    assert [rule[:3] for rule in grammar.rules] == [rule[:3] for rule in parse_grammar(text).rules]
    assert not grammar.warnings


def test_an_override_does_not_reach_into_an_imported_token(accepts):
    imports = "start: INT DIGIT\n%import common (INT, DIGIT)\n"
    overridden = parse_grammar(imports + '%override DIGIT: "x"')
    assert accepts(overridden, "12x")
    assert not accepts(overridden, "xx")
    assert accepts(parse_grammar(imports + '%extend DIGIT: "x"'), "x1x")


def test_actions_are_passed_over_with_a_warning():
    (warning,) = parse_grammar(G4 + "a : 'x'\n {f();} {g()}? ;").warnings
    assert str(warning).startswith("line 3: actions and predicates are passed over (2 in all)")


def test_a_declared_token_is_its_name_at_word_level(accepts):
    text = "%token NUM\n%%\ne: e '+' NUM | NUM ;"
    assert accepts(parse_grammar(text), "NUM + NUM")
    assert "derive nothing: NUM" in parse_grammar(text, tokens="chars").warnings[0].cause


def test_a_yacc_alias_is_text_only_over_characters(accepts):
    text = '%token IF "if" NUM _("number") END 0 "end"\n%%\ne: IF NUM "if" \'\\n\' "end" ;'
    assert accepts(parse_grammar(text), r"IF NUM IF \n")
    assert accepts(parse_grammar(text.replace("NUM ", "", 2).replace('_("number")', "")), "ifif\n")
    (warning,) = parse_grammar(text, tokens="chars").warnings
    assert warning.cause == 'NUM is read as the text "number"'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<e> ::= <e> + <e> | 'n'", "`+` is read as an operator"),
        ("<d> ::= 0 | 1  # bits", "nothing is quoted, so `#` is read as text"),
        ("<d> ::= 0..9", "nothing is quoted, so `0..9` is read as text"),
        ("1 S -> a | b", "`|` is read as a word"),
        ("1 S -> a  # top", "`#` is read as a word"),
        ("1 S -> 'a' 'b' C", "C is undefined, so it derives nothing"),
    ],
)
def test_a_doubtful_reading_is_warned_of(text, cause):
    assert [warning.cause for warning in parse_grammar(text).warnings] == [cause]


@pytest.mark.parametrize(
    ("text", "native"),
    [
        ("<s> ::= x := <s> | <= y", "S -> 'x' ':=' S | '<=' 'y'"),
        ("s ::= {'x'}*", "S -> 'x'*"),
        ("S --> a S\nS --> ε", "S -> 'a' S |"),
        ("1 S -> rock 'n' roll", "S -> 'rock' \"'n'\" 'roll' [1]"),
    ],
)
def test_the_rules_are_those_of_a_native_twin(text, native):
    grammar, twin = parse_grammar(text, tokens="words"), parse_grammar(native)
    assert [rule[:3] for rule in grammar.rules] == [rule[:3] for rule in twin.rules]
    assert grammar.weighted == twin.weighted


def test_a_deep_nest_of_plain_groups_is_one_rule():
    (rule,) = parse_grammar("S -> " + "(" * 10_000 + " 'a')" * 10_000).rules
    assert rule.body == ("a",) * 10_000


def test_json_options_give_weights():
    grammar = parse_grammar('{"<start>": [["a", {"prob": 0.5}], "b", ["c", {}]]}')
    assert [rule.weight for rule in grammar.rules] == [0.5, 0.25, 0.25]


def test_a_bare_angle_in_json_is_a_character():
    result = score(parse_grammar('{"<start>": ["<a><a>"], "<a>": ["x", "<"]}'), ["x<"])
    assert (result.covered, result.disambiguation_bits) == (1, 2)


def test_one_grammar_has_one_score_in_every_format():
    texts = [
        "%tokens chars\nS -> N ('+' N)*\nN -> '-'? %[0-9]+",
        'start: n ("+" n)*\nn: ["-"] ("0".."9")+',
        G4 + "s : N ('+' N)* EOF ; N : '-'? [0-9]+ ;",
        "s = n, {'+', n}; n = ['-'], ('0'|'1'|'2'|'3'|'4'|'5'|'6'|'7'|'8'|'9')+ ;",
        'root ::= n ("+" n)*\nn ::= "-"? [0-9]+',
        's = n *("+" n)\nn = ["-"] 1*%x30-39',
    ]
    grammars = list(map(parse_grammar, texts))
    assert len({grammar.format for grammar in grammars}) == len(texts)
    results = [score(grammar, ["1+-20", "345"]) for grammar in grammars]
    assert len({(result.covered, round(result.total_bits, 9)) for result in results}) == 1
    assert results[0].covered == 2
