"""What ANTLR 4.13 accepts. The grammars without predicates were checked against it."""

import math
import pickle
import random
from dataclasses import replace

import pytest

import grambits
from grambits import Corpus, GrambitsError, limits, parse_grammar, score
from grambits.engines.scanning.lattice import lattice_of, runs
from grambits.engines.scanning.lexer import AntlrLexer, CertainTokens, Scan

WS = " WS: ' '+ -> skip;"
LET = "s: 'let' ID EOF; ID: [a-z]+; C: '//' ~[\\n]* -> skip; WS: [ \\n]+ -> skip;"
MODES = """
s: (ID | string)* EOF; string: OPEN (TEXT | IN s2 OUT)* CLOSE; s2: (ID | string)*;
ID: [a-z]+; OPEN: '"' -> pushMode(S); OUT: '}' -> popMode; WS: ' ' -> skip;
mode S; TEXT: ~["{]+; IN: '{' -> pushMode(DEFAULT_MODE); CLOSE: '"' -> popMode;
"""
REGEX = "s: e EOF; e: e '/' e | ID | RE; RE: '/' [a-z]+ {ok()}? '/'; DIV: '/'; ID: [a-z]+;"

LANGUAGES = {
    "longest match": (LET, ["let x", "let//c\nx", "let lets"], ["letx", "let let", "//let x"]),
    "first rule": ("s: B EOF; A: 'a'; B: [ab];", ["b"], ["a"]),
    "a literal comes first": ("s: ID | 'if' 'x'; ID: [a-z]+;" + WS, ["if x", "i"], ["if", "x"]),
    "a literal is its rule": ("s: 'if' | ID ID; ID: [a-z]+; IF: 'if';" + WS, ["if a"], ["if"]),
    "no ignored text": ("s: 'a' 'b' | 'ab' 'c' | 'b' 'a';", ["abc", "ba"], ["ab"]),
    "equal rules": ("s: 'a' 'b' | 'ab';", ["ab"], ["a"]),
    "folded literals": (
        "s: ('+'|'-'|'*'|'/'|'%')+ | '++' 'x';",
        ["+-", "%+", "++x"],
        ["++", "-++"],
    ),
    "no backtracking": ("s: A B; A: 'a'+; B: 'ab' | 'c';", ["ac"], ["aab"]),
    "a lazy repeat": ("s: C 'b'?; C: '<' .*? '>';", ["<a>", "<>b"], ["<a>b>"]),
    "a lazy fragment": ("s: A 'x'?; A: F 'x'; fragment F: '<' .*? '>';", ["<a>x"], ["<>x>x"]),
    "two lazy rules of one type": (
        "s: S; S: '/' .*? ('/' | '|'); LONG: '///' .*? '///' -> type(S);",
        ["/a/", "///a/b///"],
        ["/a/b/", "///a/"],
    ),
    "a recursive token": (
        "s: 'x'*; C: '(' (C | .)*? ')' -> skip;",
        ["x(a(b)c)x", "(()x"],
        ["(a)b)"],
    ),
    "the end in a rule": (
        "s: line+ EOF; line: 'x' (NL | EOF); NL: '\\n';" + WS,
        ["x\nx", "x\nx\n", "x "],
        ["x x"],
    ),
    "the end in a token": ("s: (C | 'x')*; C: '#' 'a'* ('\\n' | EOF);", ["#a", "#\nx"], ["#ax"]),
    "a shared helper": ("s: 'a' NL? 'b' (NL | EOF) 'c'?; NL: '\\n';", ["ab", "ab\nc"], ["abc"]),
    "modes": (MODES, ['a"b c{d "e"}"', '"}"'], ['"{"', "}", '"{A}"', '"{}}{"']),
    "more": (
        "s: STR*; Q: '\"' -> more, mode(S);" + WS + "mode S; STR: '\"' -> mode(DEFAULT_MODE);"
        "T: . -> more;",
        ['"a b" ""'],
        ['"', '"a"b"'],
    ),
    "two pops": (
        "s: A B C A; A: 'a' -> pushMode(M); mode M; B: 'b' -> pushMode(M);"
        "C: 'c' -> popMode, popMode;",
        ["abca"],
        ["abc"],
    ),
    "an empty token": (
        "s: (A B* E)* X; A: 'a' -> mode(M); X: 'x'; mode M; B: 'b'; E: -> mode(DEFAULT_MODE);",
        ["abbx", "aax"],
        ["bx"],
    ),
    "type": ("s: 'a' EOF; A: 'a'; B: 'b' -> type(A);", ["a", "b"], ["ab"]),
    "commands in either case": ("s: 'a' 'b'; WS: ' ' -> Channel(HIDDEN);", ["a b"], ["a"]),
    "a hidden token": ("s: 'a' WS? 'b' | WS; WS: ' ' -> channel(HIDDEN);", ["a b"], [" "]),
    "either case": (
        "options { caseInsensitive = true; } s: 'if' ID; ID: [a-z]+;" + WS,
        ["If X"],
        ["if IF"],
    ),
    "a range changes case by its ends": (
        r"options { caseInsensitive = true; } s: A B?; A: [@C-D] | [Z-a]; B: [\u0080-\uFFFF];",
        ["c", "@", "_é"],
        ["z", "A", "cs", "ck"],
    ),
    "a property has one case": (
        r"options { caseInsensitive = true; } s: A; A: [\p{Lu}];",
        ["A"],
        ["a"],
    ),
    "a wildcard": ("s: . 'b'; A: 'a'+;", ["aab", "bb"], ["b"]),
    "no other token": ("s: A (~A)? | A A ~A; A: 'a';", ["a"], ["aa", "aaa"]),
    "half a surrogate": ("s: A; A: [a-z] | '\\uD835' [\\uDC00-\\uDFFF];", ["a"], ["\U0001d400"]),
    "properties": (
        r"s: A B; A: [\p{IDC}]; B: [\p{EmojiPresentation=EmojiDefault}];",
        ["a😀"],
        ["a©"],
    ),
    "a predicate may hold or not": (
        "s: KEY '!' | ID '?'; KEY: 'k' {p()}?; ID: [a-z]+;",
        ["k!", "k?"],
        ["a!"],
    ),
    "a shorter match instead": (REGEX, ["a/b/c", "/b//c", "a/b/c/d/e"], ["a//b"]),
    "a predicate at the start is tested once": ("s: A A; A: {p()}? 'a'+;", [], ["aa"]),
    "one at the end is tested at each length": ("s: A A; A: 'a'+ {p()}?;", ["aa", "aaa"], ["a"]),
    "a better match without one": ("s: B 'b'; A: 'ab'; B: 'a' {p()}?;", [], ["ab"]),
    "a predicate that changes mode": (
        MODES.replace("OUT: '}' -> popMode;", "OUT: {p()}? '}' -> popMode; BRACE: '}';").replace(
            "s2: (ID", "s2: (BRACE | ID"
        ),
        ['"{a}}x"', '"{a}" "{b}"' * 12],
        ['"{a"'],
    ),
}


def antlr(rules, **options):
    return parse_grammar("grammar T;\n" + rules, **options)


def covered(grammar, texts, **settings):
    return [each.covered for each in score(grammar, Corpus(texts), **settings).per_sentence]


@pytest.mark.parametrize("engine", ["prolog", "compiled"])
@pytest.mark.parametrize("name", LANGUAGES)
def test_languages(name, engine):
    rules, good, bad = LANGUAGES[name]
    expected = [True] * len(good) + [False] * len(bad)
    assert covered(antlr(rules), good + bad, engine=engine) == expected


@pytest.mark.parametrize("name", LANGUAGES)
def test_it_only_rules_derivations_out(name):
    rules, good, _ = LANGUAGES[name]
    scanned, plain = antlr(rules), antlr(rules, scanner=False)
    assert scanned.rules == plain.rules
    for text in (text for text in good if len(text) < 8):
        [allowed] = grambits.derive(scanned, [text], n=300)
        [every] = grambits.derive(plain, [text], n=300)
        assert len(set(allowed.derivations)) == allowed.count
        assert set(allowed.derivations) <= set(every.derivations)


@pytest.mark.parametrize("name", LANGUAGES)
def test_the_fast_path_finds_the_same_tokens(name, monkeypatch):
    rules, good, bad = LANGUAGES[name]
    lexer = AntlrLexer(antlr(rules).scanner.network, limits.LEXER_STEPS)
    generator, parts = random.Random(0), [*good, *bad, *"".join(good + bad)[:30]]
    texts = ["".join(generator.choices(parts, k=4)) for _ in range(40)]

    def lattices():
        found = [lattice_of(lexer, text) for text in texts]
        return [(list(runs(lattice)), lattice.is_whole) for lattice in found]

    fast = lattices()
    monkeypatch.setattr(Scan, "certain_tokens", lambda *_: CertainTokens([], [], False))
    assert fast == lattices()


def test_bits_worked_by_hand():
    grammar = antlr("s: ID+; ID: 'a'+; WS: ' ' -> skip; OTHER: ' ' -> skip;")
    # Three choices of the skip (one before, and WS then ε after), two more a or not, one more ID.
    result = score(grammar, ["aa "], choices="uniform", ambiguity="sum")
    assert result.disambiguation_bits == pytest.approx(3 * math.log2(3) + 2 + 1)
    assert grambits.derive(grammar, ["aa "])[0].count == 1
    assert grambits.derive(replace(grammar, scanner=None), ["aa "])[0].count == 4


def test_each_way_that_predicates_leave_counts_once():
    # a/b/c/d divides three times, in Catalan(3) ways. No regular expression can follow a name.
    assert grambits.derive(antlr(REGEX), ["a/b/c/d"])[0].count == 5
    twice = antlr("s: A; A: 'a' {p()}? | 'a' {q()}? 'b'?; B: 'a' -> type(A);")
    plain = replace(twice, scanner=None)
    assert grambits.derive(twice, ["a"])[0].count == grambits.derive(plain, ["a"])[0].count


@pytest.mark.parametrize("choices", ["uniform", "adaptive"])
@pytest.mark.parametrize("ambiguity", ["best", "sum"])
def test_where_nothing_is_ruled_out_nothing_changes(choices, ambiguity):
    rules = "s: e EOF; e: e '+' e | '(' e ')' | N; N: [0-9]+ {p()}?; WS: ' ' -> skip;"
    corpus = ["1 + 22+3", "(11 )", "1+", "7"]
    scanned, plain = (
        score(antlr(rules, scanner=scanner), corpus, choices=choices, ambiguity=ambiguity)
        for scanner in (True, False)
    )
    assert scanned.total_bits == pytest.approx(plain.total_bits)
    assert plain.signature == scanned.signature.replace(ambiguity, f"{ambiguity}|no-scanner")


def test_keeping_one_bracketing_changes_no_score():
    rules = (
        "s: e EOF; e: e '+' e | e e | '-' e | e '-' | e '?' e ':' e | '(' e ')' | 'x' | '-' 'x';"
    )
    scanned, plain = antlr(rules), antlr(rules, scanner=False)
    texts = ["".join(words) for words in grambits.sample(plain, 60, free_choices=8)] + ["x+", "x?x"]
    ours, theirs = (score(g, texts, choices="uniform").per_sentence for g in (scanned, plain))
    assert [each.bits for each in ours] == pytest.approx([each.bits for each in theirs])
    assert [each.fails_at for each in ours] == [each.fails_at for each in theirs]
    unpacked = grambits.unpack(grambits.pack(scanned, texts).data)
    assert ["".join(sentence) for sentence in unpacked.sentences] == texts
    assert covered(scanned, ["x+" * 20_000 + "x"]) == [True]


def test_a_failure_is_placed_at_its_token():
    result = score(antlr(LET), ["letx", "let  let", "let x?", "let ", "?"])
    assert [each.fails_at for each in result.per_sentence] == [0, 5, 5, 4, 0]
    failures = grambits.explain(antlr(LET), ["let x y", "let 1", "letx"]).failures
    assert [failure.expected for failure in failures] == [["the end"], ["ID"], ["'let'"]]


def test_a_packed_corpus_comes_back():
    texts = ["let x", "letx", "let//c\nlets "]
    unpacked = grambits.unpack(grambits.pack(antlr(LET), texts).data)
    assert ["".join(sentence) for sentence in unpacked.sentences] == texts


def test_ignored_text_can_be_added():
    grammar = antlr("s: 'let' ID; ID: [a-z]+;", ignore=r"\s+")
    assert covered(grammar, ["let  x ", "letx"]) == [True, False]


def test_a_free_stop_and_a_token_as_the_start():
    assert covered(antlr("s: ID s; ID: 'a'+;"), ["aa", "b"], free_stop=True) == [True, False]
    assert covered(antlr(LET, start="ID"), ["let"]) == [True]


def test_edits_keep_the_scanner_or_say_so():
    grammar = pickle.loads(pickle.dumps(antlr("unused: 'x' unused;" + LET)))
    edited = grambits.rename(grambits.trim(grammar), {"s": "unused", "ID": "s"})
    assert covered(edited, ["let y", "lety"]) == [True, False]
    folded = grambits.fold(grammar, ["l", "e"])
    assert covered(folded, ["lety"]) == [True]
    assert "without ANTLR's lexer" in folded.warnings[-1].cause
    longer = replace(grammar, rules=(*grammar.rules, grambits.Rule(grammar.start, ("x",))))
    with pytest.raises(GrambitsError, match="scanner=False"):
        score(longer, ["x"])


def test_shortest_sentences_and_keys_obey_it():
    grammar = antlr("s: 'if' ID; ID: [fi]+; WS: ' ' -> skip;")
    assert ["".join(words) for words in grambits.shortest(grammar, 2)] == ["if i", "if f"]
    plain = replace(grammar, scanner=None)
    [derived] = grambits.derive(plain, ["ifi"])
    with pytest.raises(GrambitsError, match="the scanner rules out"):
        grambits.replay(grammar, derived.derivations[0].keys, ["ifi"])


def test_only_real_ambiguity_is_reported():
    assert grambits.check(antlr("s: ID+; ID: [a-z]+;" + WS)).ambiguous is None
    assert "".join(grambits.check(antlr("s: ID? ID? ID; ID: 'a'+;" + WS)).ambiguous) == "a a"


def test_an_unclosed_comment_is_searched_once():
    grammar = antlr("s: ('/' | '*')*; C: '/*' .*? '*/' -> skip;" + WS)
    assert covered(grammar, ["/* " * 20_000], engine="compiled") == [True]


def test_too_many_ways_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "SCANNED_EXTRA", 0)
    with pytest.raises(GrambitsError, match="readings of each character"):
        score(antlr("s: A*; A: 'a'+ {p()}?;"), ["a", "a" * 100])


@pytest.mark.parametrize(
    ("rules", "text"),
    [
        ("s: A*; A: ('a' {p()}?)+ 'b' | 'a';", "a" * 300),
        ("s: 'a'; M: -> more, pushMode(DEFAULT_MODE);", "b"),
    ],
)
def test_reading_in_vain_is_refused_too(monkeypatch, rules, text):
    monkeypatch.setattr(limits, "SCANNED_EXTRA", 0)
    with pytest.raises(GrambitsError, match="readings of each character"):
        score(antlr(rules), [text])


def test_a_lexer_with_too_many_states_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "LEXER_STEPS", 1000)
    with pytest.raises(GrambitsError, match="1,000 steps to find the lexer's states"):
        score(antlr("s: C; C: '(' (C | C 'x' | C 'y')* ')';"), ["(" * 100])
    nested = antlr("s: C; C: '(' C* ')' | '[' C* ']' 'x'?;")
    each_is_easy = [f"{n:08b}".translate({48: "(", 49: "["}) for n in range(256)]
    closed = [text + text[::-1].translate({40: ")", 91: "]"}) for text in each_is_easy]
    assert all(covered(nested, closed, choices="uniform"))
    quoted = antlr(LANGUAGES["more"][0])
    assert covered(quoted, ['"' + "a" * 2000 + '"']) == [True]


@pytest.mark.parametrize(
    ("rules", "start", "is_uncertain"),
    [
        ("name: ID; file: name EOF;", "file", False),
        ("start: ID; file: start EOF;", "file", False),
        ("one: ID EOF; all: part EOF; part: ID (',' | EOF);", "all", True),
        ("list: item+; item: ID;", "list", False),
        ("item: ID; list: item+;", "list", True),
        ("e: '(' e ')' | ID; other: ID;", "e", False),
    ],
)
def test_the_start_symbol(rules, start, is_uncertain):
    grammar = antlr(rules + " ID: [a-z]+;")
    assert grammar.names[grammar.start] == start
    assert [notice.kind for notice in grammar.warnings] == ["start"] * is_uncertain
    assert not antlr(rules + " ID: [a-z]+;", start=start).warnings


def test_tokens_from_lexer_code_are_named():
    block = antlr("tokens { INDENT, DEDENT } s: 'if' NL INDENT 'x' NL DEDENT; NL: '\\n';" + WS)
    assert "read as empty: INDENT, DEDENT" in block.warnings[0].cause
    assert covered(block, ["if\n x\n"]) == [True]
    other = antlr("tokens { BEGIN } s: BEGIN 'x';" + WS)
    assert "lexer code makes derive nothing: BEGIN" in other.warnings[0].cause
    with pytest.raises(GrambitsError, match="start symbol s never finishes without BEGIN"):
        grambits.shortest(other, 1)


def test_the_code_that_makes_indent_also_drops_line_ends():
    rules = "s: ('if' NL INDENT s DEDENT | '(' 'x' ')' NL)+;" + WS
    grammar = antlr("tokens { INDENT, DEDENT }" + rules + "NL: '\\n';")
    assert "NL may stand between any two tokens" in str(grammar.warnings[0])
    assert covered(grammar, ["\nif\n\n (\nx)\n", "if (x)\n"]) == [True, False]
    assert covered(grammar, ["if\n (x)", "(x) ", "(x)(x)", "if"]) == [True, True, False, False]
    assert not any("(\n" in "".join(words) for words in grambits.sample(grammar, 20))
    declared = antlr("tokens { INDENT, DEDENT, NL }" + rules + "BREAK: '\\n' -> skip;")
    assert "read as empty: INDENT, DEDENT, NL" in declared.warnings[0].cause
    assert covered(declared, ["if\n (x)\n"]) == [True]


@pytest.mark.parametrize(
    ("alternative", "message"),
    [
        ("'b' -> type(EOF)", "B ends the input early"),
        ("'b' -> channel(HIDDEN), more", "the channel of B is passed over"),
        ("'b' {setType(A);}", "try --no-scanner"),
    ],
)
def test_what_rules_cannot_say_is_warned_of(alternative, message):
    assert message in str(antlr(f"s: A; A: 'a'; B: {alternative};").warnings[0])


def test_eof_cannot_be_defined():
    with pytest.raises(GrambitsError, match="line 2: EOF is the end of the text"):
        antlr("s: . EOF; EOF: 'b';")


def test_the_options_of_an_import_do_not_count(tmp_path):
    (tmp_path / "I.g4").write_text("lexer grammar I; options { caseInsensitive = true; } A: 'a';")
    grammar = antlr("import I; s: A 'b';", path=str(tmp_path / "T.g4"))
    assert covered(grammar, ["ab", "Ab", "aB"]) == [True, False, False]
    (tmp_path / "P.g4").write_text("parser grammar P; options { tokenVocab = I; } p: A;")
    assert covered(antlr("import P; s: p;", path=str(tmp_path / "T.g4")), ["A"]) == [True]


@pytest.mark.parametrize(
    ("command", "message"),
    [("hide", "no lexer command hide"), ("mode", "takes an argument"), ("type(1)", "the number")],
)
def test_a_wrong_command_is_refused(command, message):
    with pytest.raises(GrambitsError, match=f"line 2: .*{message}"):
        antlr(f"s: A; A: 'a' -> {command};")
