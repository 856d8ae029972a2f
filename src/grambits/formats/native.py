"""Read the native format, which is NLTK's notation with classes, patterns and EBNF added.

    S -> NP VP [0.8] | "yes" [0.2]      a simple line: only symbols, bars and weights
    N -> %[0-9]+ ("." N)?               any other line

Large grammars are mostly simple lines, so a regular expression reads those. It is several times as
fast as the parser of `notations/native.lark`, which gets the other lines. Building that parser
takes longer than reading most grammars, so it is built only if some line needs it.
"""

from __future__ import annotations

import re
from typing import Any

from lark import Token

from grambits.base.files import refuse_stray_bytes
from grambits.base.tokens import UNITS
from grambits.errors import GrambitsError, Place
from grambits.formats import model_file
from grambits.formats.escapes import CONTROLS, HEX, HEX_CODES, Escapes, themselves
from grambits.formats.file import GrammarFile, Guesses, compiled, has_marks
from grambits.formats.nltk import printed
from grambits.formats.syntax import (
    Alternatives,
    Syntax,
    ignored_as_token,
    nodes_in,
    parse,
    productions,
    refusal,
    terminal,
)
from grambits.grammar.classes import ANY, Unknown
from grambits.grammar.source.expressions import Expression, Production, Source, Text, nltk_word

_CODES = f"u{HEX}{{4}}"
_QUOTES = themselves("\\'\"")
_NAMES = Escapes(CONTROLS | themselves("\\>"), _CODES, keep_others=True)
_CLASSES = Escapes(CONTROLS, HEX_CODES, keep_others=False)

# These match what the terminals of the same names do, except for a literal with an escaped quote.
_NAME = r"(?:[\w/][\w/^<>-]*|<(?:\\.|[^>\\\n])*>)"
_SYMBOL = rf"""{_NAME}|"(?:\\[^"\n]|[^"\\\n])*"|'(?:\\[^'\n]|[^'\\\n])*'|%any\b"""
_WEIGHT = r"\[ *+[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)? *+\]"

_SIMPLE_RULE = (
    rf"(?>(?P<head>{_NAME}\s*+(?:->|=>|→|⇒))|\|)"
    rf"(?P<body>(?:[ \t]*+(?>{_SYMBOL}|\||{_WEIGHT}(?=[ \t]*+(?:[|#]|$))))*)"
)
_DIRECTIVE = rf"(?P<directive>%[ \t]*(?:start|tokens|as_written))(?:[ \t]+(?P<argument>{_NAME}))?"
_SIMPLE_LINE = rf"\s*+(?P<statement>{_SIMPLE_RULE}|{_DIRECTIVE})?[ \t]*+(?:#.*)?"
_UNCLOSED_PATTERN = re.compile(r"%/(?:\\.|[^/\\])*$")


class _Native(Syntax):
    name, title = "native", "a native grammar"
    literals = Escapes(CONTROLS | _QUOTES, _CODES, keep_others=True)

    def symbol(self, children: list[Token]) -> Expression:
        token = children[0]
        if token[0] in "'\"":
            return nltk_word(self.literals.literal(token))
        if token == "%any":
            return ANY
        return Text("") if token == "ε" else _name(token)

    def characters(self, children: list[Token]) -> Expression:
        return _CLASSES.bracketed(children[0][2:-1], children[0])

    def unknown(self, children: list[Token]) -> Expression:
        quoted = children[0].removeprefix("%unknown(")[:-1]
        return Unknown(self.literals.literal(children[0].update(value=quoted)))

    def features(self, children: list[Any]) -> Expression:
        raise refusal(
            "what follows `[` is not a weight, and feature grammars are not context-free as such",
            "write a number there, or give each combination of features its own name",
            children[1],
        )


class _NltkWords(_Native):
    r"""The syntax of a file that may be NLTK's. There `'\times'` is a word, and has no tab."""

    literals = Escapes(_QUOTES, _CODES, keep_others=True)


def _name(token: Token) -> str:
    return _NAMES.literal(token) if token[0] == "<" else str(token)


def _names_in(rule: Production) -> list[str]:
    return [node for node in nodes_in([rule]) if isinstance(node, str)]


def _head(token: Token) -> str:
    """Return the name in a token such as `NP ->` or `<a name> →`."""
    arrow_length = 2 if token.endswith(">") else 1
    return _name(token.update(value=token[:-arrow_length].rstrip()))


def read(file: GrammarFile) -> Source:
    if header := re.match(rf"(?>(?:\s|#.*)*){printed.HEADER}", file.text, re.M):
        return printed.read(file, header)
    # A file without a model's header or a %tokens line may be NLTK's, which has no escapes.
    is_ours = model_file.first_line(file) or re.search(r"^[ \t]*%[ \t]*tokens\b", file.text, re.M)
    has_unclear_escapes = not is_ours and "\\" in file.text
    syntax = _NltkWords if has_unclear_escapes and file.unit != "chars" else _Native
    reader = _Reader(file, syntax)
    if has_unclear_escapes:
        reader.source.warnings += _escapes_that_nltk_lacks(file, syntax)
    reader.read_statements()
    reader.find_tokens()
    return reader.source


def _escapes_that_nltk_lacks(file: GrammarFile, syntax: type[_Native]) -> Guesses:
    guesses = Guesses(file)
    for piece in re.finditer(f"#.*|{terminal(syntax, 'SYMBOL')}", file.text):
        quote, inside = piece[0][0], piece[0][1:-1]
        # NLTK cannot read a literal with its own quote in it at all.
        if quote not in "'\"" or quote in inside:
            continue
        if syntax.literals.decode(inside, Token("LITERAL", inside)) != inside:
            cause = f"{piece[0][:40]} is read with escapes, which NLTK does not have"
            guesses.add(cause, "double its backslashes, or add a %tokens line", piece.start())
    return guesses


def literals_in(line: str) -> list[str]:
    r"""Return the literals of a line. Whether `\'` ends a literal can depend on the whole line."""
    return [found for found in re.findall(terminal(_Native, "SYMBOL"), line) if found[0] in "'\""]


class _Reader:
    """Collects the statements of one file in `source`."""

    def __init__(self, file: GrammarFile, syntax: type[_Native]) -> None:
        self.file, self.syntax = file, syntax()
        self.source = Source(unit="words", usual_start=None)
        self.last_head: str | None = None
        self.tokens: dict[str, Place] = {}
        # Each distinct text is decoded only once.
        self.heads: dict[str, str] = {}
        self.symbols: dict[str, Expression] = {}
        marks = has_marks(file.text)
        self.simple_line = compiled(_SIMPLE_LINE, marks=marks)
        self.part = compiled(rf"{_SYMBOL}|\||{_WEIGHT}", marks=marks)

    def read_statements(self) -> None:
        lines = self.file.text.split("\n")
        matches = self.simple_lines(lines)
        # Simple lines are emptied and not removed, so that the others keep their numbers.
        rest = "\n".join("" if match else line for line, match in zip(lines, matches, strict=True))
        parsed = parse(type(self.syntax), self.file._replace(text=rest)) if rest.strip() else []
        by_line = {statement[1].line: statement for statement in parsed}
        for number, match in enumerate(matches, 1):
            if match and match["statement"]:
                self.simple_statement(match, Place(self.file.path, number))
            elif number in by_line:
                self.statement(*by_line[number])

    def simple_lines(self, lines: list[str]) -> list[re.Match[str] | None]:
        """Return a match for each simple line, and None for each line that needs the parser."""
        matches = []
        is_continued = may_be_in_pattern = False
        for line in lines:
            match = None if is_continued or may_be_in_pattern else self.simple_line.fullmatch(line)
            matches.append(match)
            if not match:
                is_continued = line.rstrip().endswith("\\")
                # Only the parser can tell where such a pattern ends, so it gets all that follows.
                may_be_in_pattern |= bool(_UNCLOSED_PATTERN.search(line))
        return matches

    def statement(self, kind: str, first: Token, *parts: Any) -> None:
        if kind == "directive":
            self.directive(first, *parts)
        elif kind == "tokens":
            self.tokens |= {_name(token): self.file.place(token.line) for token in parts}
        elif kind == "ignore":
            self.ignore(first, *parts)
        else:
            self.rule(first, parts[0][1:])

    def simple_statement(self, match: re.Match[str], place: Place) -> None:
        """Add the directive, or the alternatives of the rule, on a simple line."""
        refuse_stray_bytes(match["statement"], place)
        if match["directive"]:
            words = filter(None, match.group("directive", "argument"))
            self.directive(*(Token("SYMBOL", word, line=place.line) for word in words))
            return
        head = self.head_of(match["head"], place)
        symbols, add = self.symbols, self.source.productions.append
        items: list[Expression] = []
        weight = None
        for part in self.part.findall(match["body"]):
            if part in symbols:
                items.append(symbols[part])
            elif part == "|":
                add(Production(head, items, place, weight))
                items, weight = [], None
            elif part[0] == "[":
                weight = float(part[1:-1])
            else:
                symbols[part] = self.syntax.symbol([Token("SYMBOL", part, line=place.line)])
                items.append(symbols[part])
        add(Production(head, items, place, weight))

    def rule(self, opening: Token, options: list[Any]) -> None:
        head = self.head_of(None if opening == "|" else opening, self.file.place(opening.line))
        for bar, (_, items, weight) in zip([opening, *options[1::2]], options[::2], strict=True):
            number = weight and float(weight[1:-1])
            place = self.file.place(bar.line)
            self.source.productions.append(Production(head, items, place, number))

    def head_of(self, written: str | None, place: Place) -> str:
        """Return a line's head. `written` is None after a bar, which continues the last rule."""
        if written is not None:
            if written not in self.heads:
                self.heads[written] = _head(Token("HEAD", written, line=place.line))
            self.last_head = self.heads[written]
        if self.last_head is None:
            raise GrambitsError("`|` continues no rule", "begin with a name and ->", place)
        return self.last_head

    def ignore(self, keyword: Token, alternatives: Alternatives) -> None:
        head = f"%ignore {len(self.source.ignored)}"
        self.source.ignores_as_lark = True
        for production in productions(self.file, head, keyword.line, alternatives):
            if not production.items:
                raise refusal("%ignore has nothing to ignore", "name a token after it", keyword)
            self.source.ignored.append(ignored_as_token(production, self.source))

    def find_tokens(self) -> None:
        """Record as tokens the names after %token and %ignore, and all names that those use."""
        for rule in self.source.ignored:
            self.tokens |= dict.fromkeys(_names_in(rule), rule.place)
        definitions = self.source.definitions() if self.tokens else {}
        waiting = list(self.tokens.items())
        for name, place in waiting:
            if name not in definitions:
                remedy = f"add a rule such as {name} -> %/[a-z]+/"
                raise GrambitsError(f"the token {name} has no rule", remedy, place)
            if name not in self.source.tokens:
                self.source.tokens.add(name)
                for rule in definitions[name]:
                    waiting += [(used, rule.place) for used in _names_in(rule)]

    def directive(self, keyword: Token, argument: Token | None = None) -> None:
        name, place = keyword[1:].strip(), self.file.place(keyword.line)
        if name == "as_written" and argument is None:
            self.source.as_written = True
        elif name == "start" and argument is not None:
            self.source.start = _name(argument)
        elif name == "tokens" and argument in UNITS:
            self.source.unit = UNITS[UNITS.index(argument)]
        else:
            remedy = "write %start NAME, %tokens words|text|chars, or %as_written"
            raise GrambitsError(f"%{name} has the wrong argument", remedy, place)
