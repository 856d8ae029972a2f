"""Read GBNF, the notation of llama.cpp."""

from __future__ import annotations

import re

from lark import Token

from grambits.errors import GrambitsError, Notice
from grambits.formats.escapes import CONTROLS, HEX_CODES, Escapes
from grambits.formats.file import GrammarFile, Guesses
from grambits.formats.syntax import Alternatives, Syntax, parse, productions, refusal, terminal
from grambits.grammar.source.expressions import Expression, Production, Source, Text

_ESCAPES = Escapes(CONTROLS, HEX_CODES, keep_others=False)
_ESCAPE = re.compile(rf'\\(?:{HEX_CODES}|[nrt\\"\[\]-]|(?P<unknown>.))', re.S)


class _Gbnf(Syntax):
    name, title = "gbnf", "a GBNF grammar"

    def text(self, children: list[Token]) -> Expression:
        return Text(_ESCAPES.literal(children[0]))

    def characters(self, children: list[Token]) -> Expression:
        if children[0] in ("[]", "[^]"):  # llama.cpp drops both, and XGrammar does not.
            raise refusal(f"{children[0]} is empty", 'write "" or . instead', children[0])
        return _ESCAPES.bracketed(children[0][1:-1], children[0])

    def lookahead(self, children: list[Alternatives]) -> Expression:
        """Drop XGrammar's `(= ...)`, which speeds up its matcher and leaves the language alone."""
        return Text("")

    def model_token(self, children: list[Token]) -> Expression:
        raise refusal(f"{children[0]} is a model's token, not text", "quote its text", children[0])


def read(file: GrammarFile) -> Source:
    rules: dict[str, list[Production]] = {}
    source = Source(usual_start="root")
    for _, head, alternatives in parse(_Gbnf, file):
        if head in rules:
            cause = f"this rule replaces the {head} of line {rules[head][0].place.line}"
            remedy = "join them with | to keep both"
            source.warnings.append(Notice(cause, remedy, file.place(head.line), "reading"))
        rules[str(head)] = productions(file, str(head), head.line, alternatives)
    source.productions = [production for found in rules.values() for production in found]
    source.warnings += _reading_warnings(file, set(rules))
    return source


def _reading_warnings(file: GrammarFile, names: set[str]) -> Guesses:
    r"""Return warnings about brackets and escapes, and refuse an escape such as `\d`.

    llama.cpp refuses every unknown escape. One such as `\.` can mean only one thing, so it is read.
    """
    guesses = Guesses(file)
    quoted = f"{terminal(_Gbnf, 'STRING')}|{terminal(_Gbnf, 'CLASS')}"
    for piece in re.finditer(f"#.*|(?P<quoted>{quoted})", file.text):
        if piece[0][0] == "[" and piece[0][1:-1] in names and not file.path.endswith(".gbnf"):
            cause = f"`{piece[0]}` is read as a class of characters, as in GBNF"
            guesses.add(cause, "use --format bnf if it is optional", piece.start())
        for escape in _ESCAPE.finditer(piece["quoted"] or ""):
            if not escape["unknown"]:
                continue
            position = piece.start() + escape.start()
            if escape["unknown"].isalnum():
                remedy = r"write the characters out, as in [0-9] or \x0c"
                place = file.place_at(position)
                raise GrambitsError(f"{escape[0]} is not an escape in GBNF", remedy, place)
            cause = f"{escape[0]} is read as {escape['unknown']}, but llama.cpp refuses it"
            guesses.add(cause, "remove the backslash", position)
    return guesses
