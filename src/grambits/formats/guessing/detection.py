"""Detect a grammar's format from its content. The extension only decides what that leaves open."""

from __future__ import annotations

import re
from pathlib import PurePath

from grambits.base.files import refuse_stray_bytes
from grambits.errors import GrambitsError
from grambits.formats import model_file
from grambits.formats.file import GrammarFile, compiled, has_marks

EXTENSIONS = {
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
    ".stag": "stag",
    ".stsg": "stsg",
    ".y": "yacc",
    ".yy": "yacc",
}

_PICKLE = re.compile(r"\udc80[\x02-\x05]|\(dp0\n|\(lp0\n|ccopy_reg\n")
PAGE_FOOTER = r"^.*\[Page [0-9]+\][ \t\f]*$"  # In the text of an RFC
BLOCK_COMMENT = r"/\*(?s:.*?)(?:\*/|\Z)|\(\*(?s:.*?)(?:\*\)|\Z)"

# How the first statement begins, and the formats that could go on from there, likeliest first.
_OPENINGS = {
    r"\{": "json",
    r"Grammar with [0-9]+ productions": "native",
    r"(?:(?:lexer|parser)\s+)?grammar\s+\w+\s*;": "antlr",
    r"%token\b": "yacc native",
    r"%ignore\b": "lark native",
    r"%(?:%|\{|union|left|right|define|code)": "yacc",
    r"(?:%start\s.*+(?:\s++|#.*+)*)?(?:\((?!\*)|%all-fragments|%stay\s)": "stsg",
    r"%(?:import|declare|extend|override|llguidance)\b": "lark",
    r"%[ \t]*start[ \t]+\S+[ \t]*(?:#.*)?$|%(?:tokens|as_written)\b": "native dcg",
    r"(?:[-+.0-9][-+.0-9eE]*+[ \t]++){1,2}\S++[ \t]++(?:--?>|→)": "weight-first",
    r":-|(?:[a-z]\w*+|'[^'\n]*+')(?:\(.*\)|,.*)?\s*+(?:-->|:-)": "dcg",
    r"\w++[ \t]++-->": "weight-first",
    r"[\w/][\w/^<>-]*?(?:\[[^\]\n]*\])?[ \t]*+(?:->|=>|→|⇒)": "native",
    r"<(?:\\.|[^>\\\n])+>[ \t]*+(?:->|=>|→|⇒)": "native bnf",
    r"(?:\[\w+\]|[0-9]+\.)?[^\S\n]*+(?:<[^>\n]+>|\w[\w \t-]*+)\s*+::?=": "bnf",
    r"(?:<[^>\n]+>|\w[\w \t-]*+)\s*+=": "bnf abnf",
    r"(?:fragment\s+)?[?!]*\w++(?:-\w++)*(?:\[[^\n]*?\])?(?:\{[^}\n]*\})?(?:\.-?\d+)?\s*+:": "lark",
}
_OPENING = "|".join(
    [f"^[ \t]*+(?:{BLOCK_COMMENT}|//.*)", *(f"^[ \t]*+({start})" for start in _OPENINGS)]
)
# Signs that may stand anywhere: %% before a yacc rule, and `NAME = {"<start>": ...` in Python.
_C_SPACE = r"(?>(?:\s|/\*(?s:.*?)(?:\*/|\Z)|//.*)*)"
_YACC = rf"^%%{_C_SPACE}[\w.-]++{_C_SPACE}(?:\[[\w. -]+\]{_C_SPACE})?:(?![-:])"
_PYTHON = (
    r"""[\w=(\\]\s*+(?<![\w"'])\{(?>(?:\s|#.*)*)"""
    r"""(?:"[\w<][\w<> -]*"|'[\w<][\w<> -]*'|START_SYMBOL)[ \t]*:\s*(?:\[|\w+[.(])"""
)
_FEATURES = r"^[^#%<'\"\n]*\w\[[ \t]*(?:[+-][A-Za-z]|[\w*]+[ \t]*=|\])"  # NP[NUM=sg]
_FOOT = r"\([ \t]*([^\s()]++)[^#\n]*\([ \t]*\1[ \t]+\*[ \t]*\)"  # (VP often (VP *))
_ADJUNCTION = rf"^[ \t]*(?:%stay\s|\([^#\n]*@NA[\s()]|{_FOOT})"

_QUOTED_OR_COMMENT = r'<">|"[^"\n]*"|<[^<>\n]*>|(?<!\S);.*'
_NOT_ABNF = r"[,+?{']|;$|[A-Za-z)\]]\*(?![\w(\[])"
_ONLY_ABNF = r"%[xdbsi][0-9A-Fa-f\"]|(?<=[\s(\[=])(?:[0-9]*\*|[0-9]+#|(?<== )#)[0-9]*[\w(\[]"
_LIKELY_ABNF = r"\s/\s|=/|\b[0-9]+[A-Z]"
_ABNF_CORE = r"\b(ALPHA|DIGIT|HEXDIG|CRLF|DQUOTE|W?SP|VCHAR)\b(?!\s*=(?!/))"


def candidates(file: GrammarFile) -> list[str]:
    """Return the formats that a file may be in, likeliest first."""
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
    if file.path.endswith(".py"):  # Any of its lines may look like a rule.
        return ["json"]
    by_extension = EXTENSIONS.get(PurePath(file.path).suffix.lower())
    formats = by_content(text) or ([by_extension] if by_extension else [])
    may_have_features = formats[:1] in ([], ["native"]) and "[" in text
    if by_extension == "fcfg" or (may_have_features and re.search(_FEATURES, text, re.M)):
        return ["fcfg"]
    if by_extension == "stag" or (formats == ["stsg"] and has_adjunction(file)):
        return ["stag"]
    if not formats:
        refuse_stray_bytes(text, file.place(1))
        raise GrambitsError(
            "there is no rule here in any known format", "name one with --format", file.place(0)
        )
    is_related = by_extension in ("gbnf", "abnf") and "bnf" in formats
    is_related |= by_extension in ("antlr", "yacc") and "lark" in formats
    # The extensions .bnf and .ebnf say little, since files in ABNF and GBNF often have them too.
    if by_extension and by_extension != "bnf" and (by_extension in formats or is_related):
        return [by_extension]
    return formats


def has_adjunction(file: GrammarFile) -> bool:
    """Return whether tree fragments are a tree-adjoining grammar.

    A model's header or the extension decides first, because * is a word in some treebanks.
    """
    suffix, model = PurePath(file.path).suffix.lower(), model_file.first_line(file)
    if model:
        return model[2] == "stag"
    if suffix in (".stag", ".stsg"):
        return suffix == ".stag"
    return re.search(_ADJUNCTION, file.text, re.M) is not None


def by_content(text: str) -> list[str]:
    """Return the formats that a text looks like, likeliest first. There may be none."""
    if "%%" in text and re.search(_YACC, text, re.M):
        return ["yacc", "lark"]
    if "[Page " in text and "::=" not in text and re.search(PAGE_FOOTER, text, re.M):
        return ["abnf"]
    formats = _by_first_statement(text)
    if formats in ([], ["bnf", "abnf"], ["lark"]) and "{" in text and re.search(_PYTHON, text):
        return ["json"]
    if formats == ["bnf"] and re.search(r"^[ \t]*root\s*::=", text, re.M):
        return ["bnf"] if _has_optional_brackets(text) else ["gbnf", "bnf"]
    if formats == ["bnf", "abnf"] and _is_abnf(text):
        return ["abnf", "bnf"] if "|" in text else ["abnf"]
    if formats == ["lark"] and re.search(r"^[^#/\n]*;[ \t]*(?:$|/[/*])", text, re.M):
        return ["antlr", "yacc", "lark"]
    return formats


def _by_first_statement(text: str) -> list[str]:
    for match in compiled(_OPENING, marks=has_marks(text)).finditer(text):
        if match.lastindex:  # Each of the openings is one group, and a comment is none.
            return list(_OPENINGS.values())[match.lastindex - 1].split()
    return []


def _is_abnf(text: str) -> bool:
    """Return whether rules with `=` are ABNF and not EBNF.

    Old RFCs use `|` as EBNF does, so a text with `|` needs stronger evidence.
    """
    bare = re.sub(_QUOTED_OR_COMMENT, "x", text)
    if re.search(_NOT_ABNF, bare, re.M):
        return False
    core = set(re.findall(_ABNF_CORE, bare))
    if re.search(_ONLY_ABNF, bare) or any(not re.search(rf"\b{name}\s*=", bare) for name in core):
        return True
    return "|" not in bare and bool(core or re.search(_LIKELY_ABNF, bare))


def _has_optional_brackets(text: str) -> bool:
    """Return whether brackets hold a literal or a rule's name, which GBNF would take for a class.

    A name of one letter does not count, since it could well be a class.
    """
    names = set(re.findall(r"^[ \t]*+([\w-]{2,}+)\s*+::=", text, re.M))
    insides = re.findall(r'"(?:\\.|[^"\\\n])*"|#.*|\[((?:\\.|[^\]\\\n]){0,999})\]', text)
    return any(inside.strip() in names or re.match(r'\s*"[^"\\]+"', inside) for inside in insides)
