"""Rewrite the many dialects of BNF as the one that `notations/bnf.lark` parses, line for line.

What a bracket or a bare word means depends on the rest of the file, so no lexer can tell:

    ISO     number = [sign], digit;      becomes    <number>::= [<sign>], <digit>;
    W3C     [1] number ::= [0-9]+                   <number>::= %[0-9]+
    Algol   <sum> ::= ( <n> + <n> )                 <sum>::= "(" <n> "+" <n> ")"
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from grambits.errors import GrambitsError, Notice
from grambits.formats.detection import BLOCK_COMMENT
from grambits.formats.file import GrammarFile

EMPTY_WORDS = {"ε", "ϵ", "λ", "epsilon", "eps", "empty", "eof"}

# The bounds on repeats keep the time linear where a bracket or a quote is never closed.
_ANGLED = r"<\w[^<>\n\"']*+'*>"  # <a name>, <E'>
_WORD = r"(?>\w+(?:-\w+)*)"  # digit, non-zero
_RULE_NUMBER = r"\[\w+\][ \t]*+|[0-9]+\.[ \t]++"  # [4a], 12.
_HEAD = (
    rf"(?:^|(?<=[;.)/]))[ \t]*+(?:{_RULE_NUMBER})?"  # It begins a line, or follows a rule's end.
    rf"(?P<defined>{_ANGLED}|{_WORD}(?:[ \t]++{_WORD}){{0,9}}'*)\s*+(?P<sign>::=|:=|=|->|→)"
)
_CONSTRAINT = r"\[\s*(?i:wfc|vc):[^\]\n]{0,99}\]"  # The W3C's [ WFC: Legal Character ]
_COMMENT = rf"{BLOCK_COMMENT}|//.*|#(?!x[0-9A-Fa-f]|['\"]\S).*|{_CONSTRAINT}"

# What may stand in a file that quotes its terminals. The first that matches is taken.
_PIECES = {
    "head": _HEAD,
    "comment": rf"{_COMMENT}|;[ \t]*+\w(?:(?!->)[^=→;\n])*$",  # ; but not before another rule
    "name": _ANGLED,
    "quote": r"""(?<!\S)(?:"{3}|'{3})(?!\S)""",  # A quote between two of its own kind
    "literal": "",  # "a" or 'a', as the parser has it
    "code_or_count": r"#x[0-9A-Fa-f]+|\{[0-9, ]+\}",  # #x41, {2,3}
    "curly_literal": r"[“‘][^”’\n]{0,999}[”’]",  # “a”, from a word processor
    "times": r"[0-9]+\s*\*(?=\s*[\w\"'(<\[{])",  # 3 * digit
    "word": _WORD,
    "ellipsis": r"\.\.\.|…",
    "prose": r"(?<=[\s=,|(])\?[ \t]*+\w[^?\n\"'|]*\?",  # ? any letter ?
    "regex": r"(?<=\s)/(?![\s<])(?:\\.|[^/\\\n]){1,999}(?<!\s)/[ims]*(?![\w\"'])",  # /[a-z]+/i
    "brackets": r"\[(?P<inside>(?:\\.|[^\]\\\n]){0,2000})\]",  # [a-z] or [sign]
    "operator": r"(?<=> )[*+/-](?= <)",  # <a> + <b>, where + may be meant as text
    "other": r"(?s:.)",
}
_NEXT_WORD = re.compile(rf"[ \t]+({_WORD})")
_PRIMES = re.compile("'{0,3}")
_RANGE_CLASS = re.compile(r"[\s=]\[(?:[01]-9|a-z|A-Z)")
_QUOTED_BRACKET = re.compile(r"""\[\s*(["'])[^"'\s]*\]\S?\1""")  # [ "]"
# A bracket, a repeat after a name, a comment, or a range.
_LOOKS_LIKE_NOTATION = re.compile(r"[\[{]|(?<=>)[*+?]|(?:#|//)(?=[ \t]+\w)|\w(?:\.\.+|-)\w\b")


class Rewriter:
    """`literal` is the regular expression of a quoted string."""

    def __init__(self, file: GrammarFile, literal: str) -> None:
        self.file, self.literal = file, literal
        self.warnings: dict[str, Notice] = {}
        found = list(re.finditer(f"{_HEAD}|(?P<quoted>{literal})|{_COMMENT}", file.text, re.M))
        heads = [match for match in found if match["defined"]]
        self.names = {_name(head["defined"]) for head in heads}
        self.sign = heads[0]["sign"] if heads else "::="
        self.is_angled = bool(heads) and all(head["defined"][0] == "<" for head in heads)
        self.is_iso = any(head["sign"] == "=" for head in heads) and not self.is_angled
        is_extended = any(match["quoted"] for match in found) or _RANGE_CLASS.search(file.text)
        self.is_algol = self.is_angled and not is_extended

    def rewritten(self) -> GrammarFile:
        return self.file._replace(text="".join(self.algol() if self.is_algol else self.extended()))

    def warn(self, cause: str, remedy: str, position: int) -> None:
        """Only the first of each kind is worth telling."""
        if remedy not in self.warnings:
            self.warnings[remedy] = Notice(cause, remedy, self.file.place_at(position), "reading")

    def algol(self) -> Iterator[str]:
        """The BNF of the Algol report, where all but names and bars is text."""
        text = self.file.text
        head = rf"^[ \t]*+(?P<defined>{_ANGLED})\s*+(?:::=|{self.sign})"
        comment = rf"^[ \t]*+(?:#|//|;).*|(?=[(/]\*\s)(?:{BLOCK_COMMENT})"
        if unindented := re.search(rf"[^|=\s]\s*+(?<=\n)(?!{head}|{comment})[^|\s]", text, re.M):
            cause = "this line is read as the rest of the rule above it"
            self.warn(cause, "indent it if it is, and else remove it", unindented.end())
        notation = r"\|\s*+\.\.\.(?=\s*\|\s*\w)|\s|\|(?!\|)"  # `| ... |`, a space, or a single bar
        bodies = re.split(head, re.sub(comment, "", text, flags=re.M), flags=re.M)[2::2]
        if len(bodies) > 1 and all(body.rstrip().endswith(";") for body in bodies):
            notation += r"|;(?=[ \t]*$)"
        pieces = {"head": head, "comment": comment, "name": _ANGLED, "notation": notation}
        character = rf"(?!{_ANGLED}|{notation})[^|]"
        pieces |= {"ellipsis": f"…(?!{character})", "text": rf"\|\||(?:{character})+"}
        for piece in _one_of(pieces).finditer(text):
            if piece.lastgroup == "text" and _LOOKS_LIKE_NOTATION.match(text, piece.start()):
                cause = f"nothing is quoted, so `{piece[0]}` is read as text"
                self.warn(cause, "quote the terminals if it is notation", piece.start())
            yield self.spelled(piece)

    def extended(self) -> Iterator[str]:
        pieces, position = _one_of(_PIECES | {"literal": self.literal}), 0
        while piece := pieces.match(self.file.text, position):
            if piece.lastgroup == "word":
                word, position = self.longest_name(piece)
                yield self.bare_word(word, piece.start())
            elif piece.lastgroup == "brackets" and not self.is_class(piece):
                position += 1  # What is optional is read piece by piece.
                yield "["
            else:
                position = piece.end()
                yield self.spelled(piece)

    def spelled(self, piece: re.Match[str]) -> str:
        """A piece in the parser's dialect, with its line ends."""
        text, line_ends = piece[0], " " + "\n" * piece[0].count("\n")
        match piece.lastgroup:
            case "head":
                return f" <{_name(piece['defined'])}>::={line_ends}"
            case "comment":
                if text.startswith(("(*", "/*")) and not text.endswith(("*)", "*/")):
                    place = self.file.place_at(piece.start())
                    raise GrambitsError("a comment is not closed", "close it", place)
                return line_ends
            case "name":
                return self.reference(_name(text))
            case "times":
                return "".join(text.split()) + line_ends
            case "ellipsis":
                return " ... "
            case "text":
                return _terminal(text)
            case "quote":
                return _quoted(text[0])
            case "curly_literal":
                return _quoted(text[1:-1])
            case "brackets" | "prose" | "regex":
                return "%" + text
            case "operator" if self.is_angled:
                self.warn(f"`{text}` is read as an operator", "quote it if it is text", piece.end())
        return text

    def reference(self, name: str) -> str:
        return ' "" ' if name not in self.names and name.lower() in EMPTY_WORDS else f"<{name}>"

    def longest_name(self, word: re.Match[str]) -> tuple[str, int]:
        """The rule's name that begins here, such as E' or ISO's `signed integer`, and its end."""
        name, end = word[0], word.end()
        words, position = [name], end
        while self.is_iso and len(words) < 10 and (more := _NEXT_WORD.match(word.string, position)):
            words.append(more[1])
            position = more.end()
            if " ".join(words) in self.names:
                name, end = " ".join(words), position
        if (primes := _PRIMES.match(word.string, end)) and name + primes[0] in self.names:
            return name + primes[0], primes.end()
        return name, end

    def bare_word(self, word: str, position: int) -> str:
        """A number is text. So is any other word without a rule, where names are in <>."""
        if word in self.names or not (self.is_angled or word.isdigit()):
            return self.reference(word)
        if not word.isdigit() and word.lower() not in EMPTY_WORDS:
            self.warn(f"`{word}` is read as text", "quote it, or write it in <>", position)
        return _terminal(word)

    def is_class(self, brackets: re.Match[str]) -> bool:
        """Whether brackets hold characters, as for the W3C, or something optional, as for ISO."""
        inside = brackets["inside"]
        if inside.startswith("^"):  # [^a]
            return True
        if _QUOTED_BRACKET.match(brackets.string, brackets.start()):  # [ "]" ]
            return False
        rest, operands = re.subn(f"{self.literal}|{_ANGLED}", " ", inside)
        if operands:  # ["-"] and [<sign>] are optional, but ["'"\\] is a class.
            return "\\" in rest
        words = re.findall(_WORD, rest)
        if re.search("[\"'\\\\#]", rest) or not words:  # [a"], [#x41], [+-]
            return True
        if words[0] in self.names or _name(rest) in self.names:  # [sign], given a rule for it
            return False
        if re.fullmatch(r" [\w ]+ |\w\w+ [\w ]+", rest):  # [ sign ], [sign digit]
            return False
        has_range = bool(re.search(r"\b\w-\w|\w-\w\b", inside))
        return has_range or not self.is_iso  # ISO has no classes, but people write [a-z].


def _one_of(pieces: dict[str, str]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{kind}>{regex})" for kind, regex in pieces.items()), re.M)


def _name(written: str) -> str:
    return " ".join(written.strip("<>").split())


def _terminal(word: str) -> str:
    return _quoted("" if word.lower() in EMPTY_WORDS else word)


def _quoted(text: str) -> str:
    return ' "' + text.replace("\\", "\\\\").replace('"', r"\x22") + '" '
