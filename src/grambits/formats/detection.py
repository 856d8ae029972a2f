"""Tell a grammar's format from its content. A file's extension only settles what that leaves."""

from __future__ import annotations

import re
from pathlib import PurePath

from grambits.errors import GrambitsError
from grambits.files import refuse_stray_bytes
from grambits.formats.file import GrammarFile

_EXTENSIONS = {
    ".abnf": "abnf",
    ".bnf": "bnf",
    ".cfg": "native",
    ".dcg": "dcg",
    ".ebnf": "bnf",
    ".fcfg": "fcfg",
    ".g4": "antlr",
    ".gbnf": "gbnf",
    ".json": "json",
    ".lark": "lark",
    ".pcfg": "native",
    ".pl": "dcg",
    ".stsg": "stsg",
    ".y": "yacc",
    ".yy": "yacc",
}

_PICKLE = re.compile(r"\udc80[\x02-\x05]|\(dp0\n|\(lp0\n|ccopy_reg\n")
BLOCK_COMMENT = r"/\*(?s:.*?)(?:\*/|\Z)|\(\*(?s:.*?)(?:\*\)|\Z)"

# How the first statement begins, and the formats that could go on from there, likeliest first.
_OPENINGS = {
    r"\{": "json",
    r"(?:(?:lexer|parser)\s+)?grammar\s+\w+\s*;": "antlr",
    r"%(?:%|\{|token\b(?!s)|union|left|right|define|code)": "yacc",
    r"(?:%start\s.*+(?:\s++|#.*+)*)?(?:\((?!\*)|%all-fragments)": "stsg",
    r"%(?:import|ignore|declare|extend|override)\b": "lark",
    r"%[ \t]*start[ \t]+\S+[ \t]*(?:#.*)?$|%(?:tokens|as_written)\b": "native dcg",
    r"(?:[-+.0-9][-+.0-9eE]*+[ \t]++){1,2}\S++[ \t]++(?:--?>|→)": "weight-first",
    r":-|(?:[a-z]\w*+|'[^'\n]*+')(?:\(.*\)|,.*)?\s*+(?:-->|:-)": "dcg",
    r"\w++[ \t]++-->": "weight-first",
    r"[\w/][\w/^<>-]*?(?:\[[^\]\n]*\])?[ \t]*+(?:->|=>|→|⇒)": "native",
    r"<(?:\\.|[^>\\\n])+>[ \t]*+(?:->|=>|→|⇒)": "native bnf",
    r"(?:\[\w+\][ \t]*|[0-9]+\.[ \t]+)?(?:<[^>\n]+>|\w[\w \t-]*+)\s*+::?=": "bnf",
    r"(?:<[^>\n]+>|\w[\w \t-]*+)\s*+=": "bnf abnf",
    r"(?:fragment\s+)?[?!]*\w++(?:\{[^}\n]*\})?(?:\.-?\d+)?\s*+:": "lark",
}
_OPENING = re.compile(
    "|".join([f"^[ \t]*+(?:{BLOCK_COMMENT}|//.*)", *(f"^[ \t]*+({start})" for start in _OPENINGS)]),
    re.M,
)
_FEATURES = re.compile(r"^[^#%<'\"\n]*\w\[[ \t]*(?:[+-][A-Za-z]|[\w*]+[ \t]*=|\])", re.M)
_YACC_SEPARATOR = re.compile(r"^%%[ \t]*(?:/[*/].*)?$(?!\n%)", re.M)  # Not a Prolog comment
_QUOTED_OR_COMMENT = re.compile(r'"[^"\n]*"|<[^>\n]*>|(?<!\S);.*')
_NOT_ABNF = re.compile(r"[|,+?{']|;$|[A-Za-z)\]]\*(?![\w(\[])", re.M)
_ABNF = re.compile(
    r"%[xdbsi][0-9A-Fa-f\"]|(?<=[\s(\[=])[0-9]*\*[0-9]*[\w(\[]|\s/\s|=/|\b[0-9]+[A-Z]"
)
_ABNF_CORE = re.compile(r"\b(?:ALPHA|DIGIT|HEXDIG|CRLF|DQUOTE|W?SP|VCHAR)\b(?!\s*=)")


def candidates(file: GrammarFile) -> list[str]:
    """The formats that a file may be in, likeliest first."""
    text = file.text
    if _PICKLE.match(text):
        raise GrambitsError(
            "this is a Python pickle, and loading one can run code",
            "write the grammar as text, such as JSON",
            file.place(1),
        )
    if text.startswith(("\udcff\udcfe", "\udcfe\udcff")):
        raise GrambitsError(
            "this looks like UTF-16", "use --grammar-encoding utf-16", file.place(1)
        )
    if not text.strip():
        raise GrambitsError("the file is empty", "it needs at least one rule", file.place(0))
    hinted = _EXTENSIONS.get(PurePath(file.path).suffix.lower())
    formats = _by_content(text) or ([hinted] if hinted else [])
    if hinted == "fcfg" or (formats[:1] in ([], ["native"]) and _FEATURES.search(text)):
        return ["fcfg"]
    if not formats:
        refuse_stray_bytes(text, file.place(1))
        raise GrambitsError(
            "there is no rule here in any known format", "name one with --format", file.place(0)
        )
    is_related = hinted in ("gbnf", "abnf") and "bnf" in formats
    is_related |= hinted in ("antlr", "yacc") and "lark" in formats
    # The extensions of BNF say little: files in its relatives have them too.
    return [hinted] if hinted and hinted != "bnf" and (hinted in formats or is_related) else formats


def _by_content(text: str) -> list[str]:
    if "%%" in text and _YACC_SEPARATOR.search(text) and "-->" not in text:
        return ["yacc", "lark"]
    opening = next((match for match in _OPENING.finditer(text) if match.lastindex), None)
    if opening is None:
        return []
    formats = list(_OPENINGS.values())[(opening.lastindex or 0) - 1].split()
    if formats == ["bnf"] and re.search(r"^[ \t]*root\s*::=", text, re.M):
        return ["bnf"] if _has_optional_brackets(text) else ["gbnf", "bnf"]
    if formats == ["bnf", "abnf"]:
        bare = _QUOTED_OR_COMMENT.sub("x", text)
        is_abnf = not _NOT_ABNF.search(bare) and (_ABNF.search(bare) or _ABNF_CORE.search(bare))
        return ["abnf"] if is_abnf else formats
    if formats == ["lark"] and re.search(r"^[^#/\n]*;[ \t]*(?:$|/[/*])", text, re.M):
        return ["antlr", "yacc", "lark"]
    return formats


def _has_optional_brackets(text: str) -> bool:
    """Whether brackets hold a rule's name or a literal, which GBNF would take for a class."""
    names = set(re.findall(r"^[ \t]*+([\w-]++)\s*+::=", text, re.M))
    insides = re.findall(r'"(?:\\.|[^"\\\n])*"|#.*|\[((?:\\.|[^\]\\\n]){0,999})\]', text)
    return any(inside.strip() in names or re.match(r'\s*"[^"\\]+"', inside) for inside in insides)


def unfenced(file: GrammarFile) -> GrammarFile:
    """Of a Markdown text, the fenced blocks that hold rules, each on the lines where it was."""
    if "```" not in file.text and "~~~" not in file.text:
        return file
    split = re.split(r"(?m)^[ \t]*(?:```+|~~~+)[ \t]*([\w+-]*)[ \t]*$", file.text)
    pieces, labels = split[::2], ["", *split[1::2]]
    # A later block with another label or format is an example, or the same grammar again.
    kinds = [
        {(label, format) for format in _by_content(piece)} if index % 2 else set()
        for index, (piece, label) in enumerate(zip(pieces, labels, strict=True))
    ]
    if not (first := next(filter(None, kinds), None)):
        return file
    blocks = (
        piece if kind & first else "\n" * piece.count("\n")
        for piece, kind in zip(pieces, kinds, strict=True)
    )
    return file._replace(text="".join(blocks))
