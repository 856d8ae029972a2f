"""Rewrite any dialect of BNF as the one that `notations/bnf.lark` parses, line for line.

What a bracket or a bare word means depends on the rest of the file, so no lexer can tell:

    number = [sign], digit;      becomes    <number>::= [<sign>], <digit>;
    [1] number ::= [0-9]+                   <number>::= %[0-9]+
    <sum> ::= ( <n> + <n> )                 <sum>::= "(" <n> "+" <n> ")"
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from grambits.errors import GrambitsError
from grambits.formats.bnf.dialects import (
    ANGLED,
    COMMENT,
    HEAD,
    WORD,
    brackets_of,
    dialect_of,
    is_continuation,
    name_of,
)
from grambits.formats.file import GrammarFile, Guesses, compiled, has_marks
from grambits.formats.guessing.detection import BLOCK_COMMENT

EMPTY_WORDS = {"ε", "ϵ", "λ", "epsilon", "eps", "empty", "eof"}

# What may stand in a file that quotes its terminals. The first that matches is taken.
_PIECES = {
    "head": HEAD,
    "comment": rf"{COMMENT}|;[ \t]*+\w(?:(?!->)[^=→;\n])*$",  # ; but not before another rule
    "name": ANGLED,
    "quote": r"""(?<!\S)(?:"{3}|'{3})(?!\S)""",  # A quote between two of its own kind
    "literal": "",  # "a" or 'a', as the parser has it
    "code_or_count": r"#x[0-9A-Fa-f]+|\{[0-9, ]+\}",  # #x41, {2,3}
    "curly_literal": r"[“‘][^”’\n]{0,999}[”’]",  # “a”, from a word processor
    "times": r"[0-9]+\s*\*(?=\s*[\w\"'(<\[{])",  # 3 * digit
    "word": WORD,
    "ellipsis": r"\.\.\.|…",
    "prose": r"(?<=[\s=,|(])\?[ \t]*+\w[^?\n\"'|]*\?",  # ? any letter ?
    "regex": r"(?<=\s)/(?![\s<])(?:\\.|[^/\\\n]){1,999}(?<!\s)/[ims]*(?![\w\"'])",  # /[a-z]+/i
    "brackets": r"\[(?P<inside>(?:\\.|[^\]\\\n]){0,2000})\]",  # [a-z] or [sign]
    "operator": r"(?<=> )[*+/-](?= <)",  # <a> + <b>, where + may be meant as text
    "slash": "/",
    "comma": ",",
    "other": r"(?s:.)",
}
_W3C_PIECES = {  # A backslash escapes nothing.
    "literal": r""""[^"\n]*+"|'[^'\n]*+'""",
    "brackets": r"\[(?P<inside>[^\]\n]{0,2000})\]",
}
_ESCAPE = r"\\(?:[nrt]|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4})"
_CLASS_ESCAPE = rf"{_ESCAPE}|\\[dsw]"
_END_OF_ALTERNATIVE = re.compile(r"[ \t]*(?:$|[|#]|[;.][ \t]*$|//|/\*|\(\*)", re.M)
_END_OF_GROUP = re.compile(r"[ \t]*[;.)\]}]")
_PRIMES = re.compile("'{0,3}")
# A bracket, a repeat after a name, a comment, or a range.
_LOOKS_LIKE_NOTATION = re.compile(r"[\[{]|(?<=>)[*+?]|(?:#|//)(?=[ \t]+\w)|\w(?:\.\.+|-)\w\b")


class Rewriter:
    """Rewrites one file. `literal` is the regular expression of a quoted string."""

    def __init__(self, file: GrammarFile, literal: str) -> None:
        self.file, self.dialect, self.guesses = file, dialect_of(file.text, literal), Guesses(file)
        self.pieces = _PIECES | (_W3C_PIECES if self.dialect.is_w3c else {"literal": literal})
        self.marks = has_marks(file.text)
        self.opens_an_alternative = False

    def rewritten(self) -> GrammarFile:
        written = []
        for piece in self.algol() if self.dialect.is_algol else self.extended():
            written.append(piece)
            if last := piece.rstrip():  # `means_nothing` asks this about the next piece.
                self.opens_an_alternative = last.endswith("::=") or last in "|([{"
        return self.file._replace(text="".join(written))

    def one_of(self, pieces: dict[str, str]) -> re.Pattern[str]:
        named = (f"(?P<{kind}>{regex})" for kind, regex in pieces.items())
        return compiled("|".join(named), marks=self.marks)

    def algol(self) -> Iterator[str]:
        """Yield the pieces for the Algol report's BNF, where all but names and bars is text."""
        text = self.file.text
        head = rf"^[ \t]*+(?P<defined>{ANGLED})\s*+(?:::=|{self.dialect.sign})"
        comment = rf"^[ \t]*+(?:#|//|;).*|(?=[(/]\*\s)(?:{BLOCK_COMMENT})"
        if unindented := re.search(rf"[^|=\s]\s*+(?<=\n)(?!{head}|{comment})[^|\s]", text, re.M):
            cause = "this line is read as the rest of the rule above it"
            self.guesses.add(cause, "indent it if it is, and else remove it", unindented.end())
        notation = r"\|\s*+\.\.\.(?=\s*\|\s*\w)|\s|\|(?!\|)"  # `| ... |`, a space, or a single bar
        bodies = re.split(head, re.sub(comment, "", text, flags=re.M), flags=re.M)[2::2]
        if len(bodies) > 1 and all(body.rstrip().endswith(";") for body in bodies):
            notation += r"|;(?=[ \t]*$)"
        pieces = {"head": head, "comment": comment, "name": ANGLED, "notation": notation}
        character = rf"(?!{ANGLED}|{notation})[^|]"
        pieces |= {"ellipsis": f"…(?!{character})", "text": rf"\|\||(?:{character})+"}
        for piece in self.one_of(pieces).finditer(text):
            if piece.lastgroup == "text" and _LOOKS_LIKE_NOTATION.match(text, piece.start()):
                cause = f"nothing is quoted, so `{piece[0]}` is read as text"
                self.guesses.add(cause, "quote the terminals if it is notation", piece.start())
            yield self.translated(piece)

    def extended(self) -> Iterator[str]:
        """Yield the pieces for a dialect that quotes its terminals."""
        pieces, position = self.one_of(self.pieces), 0
        while piece := pieces.match(self.file.text, position):
            if piece.lastgroup == "word":
                word, position = self.longest_name(piece)
                yield self.bare_word(word, piece.start(), position)
            elif piece.lastgroup == "brackets":
                written, position = self.brackets(piece)
                yield written
            elif piece.lastgroup == "head":
                position = piece.end()
                yield self.head(piece)
            else:
                position = piece.end()
                yield self.translated(piece)

    def head(self, piece: re.Match[str]) -> str:
        sign, usual = piece["sign"], self.dialect.sign
        if is_continuation(piece, usual, self.dialect.indent):
            cause = f"`{sign}` is read as text, since rules have {usual}"
            self.guesses.add(cause, f"quote it, or write {usual}", piece.start("sign"))
            return self.reference(name_of(piece["defined"])) + _line_ends(piece[0]) + _quoted(sign)
        if sign != usual:
            cause = f"`{sign}` is read as beginning a rule, like {usual}"
            self.guesses.add(cause, f"write {usual}, or quote it", piece.start("sign"))
        return self.translated(piece)

    def translated(self, piece: re.Match[str]) -> str:
        """Return a piece in the parser's dialect, with as many line ends as it had."""
        text, position = piece[0], piece.start()
        match piece.lastgroup:
            case "head":
                return f" <{name_of(piece['defined'])}>::={_line_ends(text)}"
            case "comment":
                if text.startswith(("(*", "/*")) and not text.endswith(("*)", "*/")):
                    place = self.file.place_at(position)
                    raise GrambitsError("a comment is not closed", "close it", place)
                return _line_ends(text)
            case "name":
                return self.reference(name_of(text))
            case "literal":
                self.note_escapes(piece, _ESCAPE)
                return _quoted(text[1:-1]) if self.dialect.is_w3c else text
            case "times":
                if text.rstrip("* \t\n") in ("0", "1"):
                    cause = f"`{text[0]}*` is read as at least {text[0]}, as in ABNF"
                    self.guesses.add(cause, "write * or + after the item", position)
                return "".join(text.split()) + _line_ends(text)
            case "ellipsis":
                return " ... "
            case "text":
                return _quoted("" if self.means_nothing(text, position, piece.end()) else text)
            case "quote":
                return _quoted(text[0])
            case "curly_literal":
                return _quoted(text[1:-1])
            case "prose" | "regex":
                return "%" + text
            case "operator" if self.dialect.is_angled:
                cause = f"`{text}` is read as an operator"
                self.guesses.add(cause, "quote it if it is text", position)
            case "comma" if self.dialect.sign != "=":
                cause = "`,` is read as ISO's separator, which means nothing"
                self.guesses.add(cause, "put it in quotes if it is text", position)
            case "slash":
                cause = "`/` is read as `|`, and not as the ordered choice of a PEG"
                self.guesses.add(cause, "write | if that is meant", position)
        return text

    def note_escapes(self, piece: re.Match[str], escapes: str) -> None:
        """Warn of an escape. No standard of BNF has them, but most people write them."""
        if not (escape := re.search(escapes, piece[0].replace("\\\\", ""))):
            return
        if self.dialect.is_w3c:
            cause = f"`{escape[0]}` keeps its backslash, as in the W3C's notation"
            self.guesses.add(cause, "write a code such as #xA for an escape", piece.start())
        else:
            cause = f"`{escape[0]}` is read as an escape"
            self.guesses.add(cause, "double the backslash if it is text", piece.start())

    def brackets(self, piece: re.Match[str]) -> tuple[str, int]:
        """Return what to write for square brackets, and the offset from which to read on."""
        meaning, is_a_guess = brackets_of(piece, self.dialect, self.pieces["literal"])
        inside = piece["inside"]
        if is_a_guess and meaning == "class":
            cause = f"`{piece[0]}` is read as a class of characters"
            self.guesses.add(cause, "write ( )? if it is optional", piece.start())
        elif is_a_guess:
            cause = f"`{piece[0]}` is read as optional"
            self.guesses.add(cause, "write its characters with | if it is a class", piece.start())
        if meaning == "optional":
            return "[", piece.start() + 1  # What is inside is read piece by piece.
        if meaning == "optional text":
            signs = [inside] if len(inside) == 1 else inside.replace(" ", "").split("|")
            return f"[{'|'.join(map(_quoted, signs))}]", piece.end()
        self.note_escapes(piece, _CLASS_ESCAPE if self.dialect.is_w3c else r"\\.")
        if self.dialect.is_w3c:
            inside = inside.replace("\\", "\\\\")
        return f"%[{inside}]", piece.end()

    def reference(self, name: str) -> str:
        """Return the use of a name. One such as <empty> is the empty text, unless it has a rule."""
        is_nothing = name not in self.dialect.names and name.lower() in EMPTY_WORDS
        return ' "" ' if is_nothing else f"<{name}>"

    def longest_name(self, word: re.Match[str]) -> tuple[str, int]:
        """Return the name that begins with `word`, such as E' or `signed integer`, and its end."""
        name, end, names = word[0], word.end(), self.dialect.names
        words, position = [name], end
        next_word = compiled(rf"[ \t]+({WORD})", marks=self.marks).match
        while (
            self.dialect.is_iso and len(words) < 10 and (more := next_word(word.string, position))
        ):
            words.append(more[1])
            position = more.end()
            if " ".join(words) in names:
                name, end = " ".join(words), position
        if (primes := _PRIMES.match(word.string, end)) and name + primes[0] in names:
            return name + primes[0], primes.end()
        return name, end

    def bare_word(self, word: str, start: int, end: int) -> str:
        """Return an unquoted word as a name or as text.

        Without a rule, it is text if it is a number, or if this file writes its names in <>.
        """
        if word in self.dialect.names:
            return f"<{word}>"
        if self.means_nothing(word, start, end):
            return _quoted("")
        if not (self.dialect.is_angled or word.isdigit()):
            return f"<{word}>"
        if not word.isdigit() and word.lower() not in EMPTY_WORDS:
            self.guesses.add(f"`{word}` is read as text", "quote it, or write it in <>", start)
        return _quoted(word)

    def means_nothing(self, word: str, start: int, end: int) -> bool:
        """Return whether a word such as `λ` or `empty` stands for the empty text.

        It does as a whole alternative, but not in `λ <var>` or `full | empty`.
        """
        text = self.file.text
        if word.lower() not in EMPTY_WORDS:
            return False
        ends = _END_OF_ALTERNATIVE.match(text, end)
        if not self.dialect.is_algol:
            ends = ends or _END_OF_GROUP.match(text, end)
        is_nothing = bool(ends) and (self.opens_an_alternative or word.lower() == "eof")
        if is_nothing and self.dialect.is_angled and self.has_similar_neighbour(word, start, end):
            is_nothing = False
        if is_nothing and word.lower() in ("λ", "empty", "eof"):
            self.guesses.add(f"`{word}` is read as nothing", "quote it, or write ε", start)
        elif not is_nothing and self.dialect.is_angled:
            self.guesses.add(f"`{word}` is read as text", 'write "" if it means nothing', start)
        return is_nothing

    def has_similar_neighbour(self, word: str, start: int, end: int) -> bool:
        """Return whether a neighbouring alternative is also a bare word, or a Greek letter."""
        if len(word) > 1 and word.lower() != "empty":
            return False
        like = "[α-ω]" if len(word) == 1 else "[A-Za-z]{2,}"
        text = self.file.text
        before = re.search(rf"[=|]\s*{like}\s*\|\s*\Z", text[max(start - 99, 0) : start])
        return bool(before or re.match(rf"\s*\|\s*{like}[ \t]*(?:$|\n|\|)", text[end : end + 99]))


def _line_ends(text: str) -> str:
    return " " + "\n" * text.count("\n")


def _quoted(text: str) -> str:
    return ' "' + text.replace("\\", "\\\\").replace('"', r"\x22") + '" '
