"""Tell which of the many dialects of BNF a file is in, and so what its square brackets mean.

ISO     number = [sign], digit;      brackets make something optional
W3C     [1] number ::= [0-9]+        brackets hold characters, and there are no escapes
Algol   <sum> ::= ( <n> + <n> )      nothing is quoted
"""

from __future__ import annotations

import re
from collections.abc import Container
from typing import Literal, NamedTuple

from grambits.formats.file import compiled, has_marks
from grambits.formats.guessing.detection import BLOCK_COMMENT

# The bounds on repeats keep the time linear where a bracket or a quote is never closed.
ANGLED = r"<\w[^<>\n\"']*+'*>"  # <a name>, <E'>
WORD = r"(?>\w+(?:-\w+)*)"  # digit, non-zero
HEAD = (
    r"(?:^|(?<=[;.)/]))(?P<indent>[^\S\n]*+)"  # It begins a line, or follows a rule's end.
    r"(?:(?P<number>\[\w+\])[^\S\n]*+|[0-9]+\.[ \t]++)?"  # [4a], 12.
    rf"(?P<defined>{ANGLED}|{WORD}(?:[ \t]++{WORD}){{0,9}}'*)\s*+(?P<sign>::=|:=|=|->|→)"
)
_CONSTRAINT = r"\[\s*(?i:wfc|vc|nsc):[^\]\n]{0,99}\]"  # The W3C's [ WFC: Legal Character ]
TERMINALS = r"^[ \t]*+(?:@terminals|Productions for terminals:?)[ \t]*$"  # Tokens follow it.
COMMENT = rf"{BLOCK_COMMENT}|//.*|#(?!x[0-9A-Fa-f]|['\"]\S).*|{_CONSTRAINT}|{TERMINALS}"

# Only the W3C has codes such as #x41, and classes that end in a backslash, such as [^"\].
_ONLY_W3C = r"\[[^\]\\\n]{0,99}\\\](?=[^\]\n]{0,999}(?:(?<!\\)\[(?!\])|$))|#x[0-9A-Fa-f]"
_RANGE_CLASS = r"(?<=[\s=(])\[\^?(?:[01]-9|a-z|A-Z)"
_QUOTED_BRACKET = re.compile(r"""\[\s*(["'])[^"'\s]*\]\S?\1""")  # [ "]"


class Dialect(NamedTuple):
    """What the whole file shows about its notation.

    `names` are those that have rules. `sign` (such as `::=`) and `indent` are those of the first
    rule. `is_angled` says that all heads are in <>, and `has_classes` that there is a range such as
    [a-z].
    """

    names: Container[str]
    sign: str
    indent: int
    is_angled: bool
    is_algol: bool
    is_iso: bool
    is_w3c: bool
    has_classes: bool


def dialect_of(text: str, literal: str) -> Dialect:
    """Return the dialect of `text`. `literal` is the regular expression of a quoted string."""
    signs = f"{HEAD}|(?P<quoted>{literal})|(?P<w3c>{_ONLY_W3C})|{COMMENT}"
    found = list(compiled(signs, marks=has_marks(text)).finditer(text))
    heads = [match for match in found if match["defined"]]
    sign, indent = (heads[0]["sign"], len(heads[0]["indent"])) if heads else ("::=", 0)
    heads = [head for head in heads if not is_continuation(head, sign, indent)]
    is_angled = bool(heads) and all(head["defined"][0] == "<" for head in heads)
    has_classes = bool(re.search(_RANGE_CLASS, text))
    looks_w3c = any(match["w3c"] or match["number"] for match in found)
    return Dialect(
        names={name_of(head["defined"]) for head in heads},
        sign=sign,
        indent=indent,
        is_angled=is_angled,
        is_algol=is_angled and not (has_classes or any(match["quoted"] for match in found)),
        is_iso=sign == "=" and not is_angled,
        is_w3c=sign == "::=" and not is_angled and looks_w3c,
        has_classes=has_classes,
    )


def is_continuation(head: re.Match[str], sign: str, indent: int) -> bool:
    """Return whether `<v> = <e>`, indented in a file of `::=`, continues the rule above it."""
    begins_a_line = head.string[head.start() - 1 : head.start()] == "\n"
    has_another_sign = sign == "::=" and head["sign"] != "::="
    return has_another_sign and begins_a_line and len(head["indent"]) > indent


def name_of(written: str) -> str:
    return " ".join(written.strip("<>").split())


class BracketMeaning(NamedTuple):
    """What square brackets hold: a `class`, `optional` items, or `optional text`, as in [+|-]."""

    meaning: Literal["class", "optional", "optional text"]
    is_a_guess: bool = False


def brackets_of(match: re.Match[str], dialect: Dialect, literal: str) -> BracketMeaning:
    """Return the meaning of the brackets in `match`, whose group `inside` is their content."""
    inside = match["inside"]
    if inside.startswith("^") or (dialect.is_w3c and "\\" in inside and " " not in inside):
        return BracketMeaning("class")  # [^a], [tbnrf\"']
    if _QUOTED_BRACKET.match(match.string, match.start()):  # [ "]" ]
        return BracketMeaning("optional")
    rest, operands = re.subn(f"{literal}|{ANGLED}", " ", inside)
    if operands:  # ["-"] and [<sign>] are optional, but ["'"\\] is a class.
        return BracketMeaning("class" if "\\" in rest else "optional")
    if re.search("[\"'\\\\#]", inside) or (dialect.is_w3c and " " not in inside):
        return BracketMeaning("class")  # [a"], [#x41]
    is_repeated = match.string[match.end() : match.end() + 1] in ("?", "*", "+")
    if words := compiled(WORD, marks=has_marks(inside)).findall(inside):
        return _around_words(inside, words[0], dialect, is_repeated)
    signs = re.fullmatch(r" *[^\s|]+(?: *\| *[^\s|]+)+ *| +\S+ +|\S", inside)
    if signs and not is_repeated:  # [+|-], [ - ], or [-], which as a class would be pointless
        is_class = len(inside) == 1 and dialect.has_classes and not dialect.is_iso
        return BracketMeaning("class" if is_class else "optional text", is_a_guess=True)
    return BracketMeaning("class", is_a_guess=dialect.is_iso and not is_repeated)  # [+-]


def _around_words(inside: str, first: str, dialect: Dialect, is_repeated: bool) -> BracketMeaning:
    """Return the meaning of brackets around bare words, of which `first` is the first."""
    if first in dialect.names or name_of(inside) in dialect.names:  # [sign], given a rule for it
        could_be_class = inside == first and (dialect.has_classes or "root" in dialect.names)
        return BracketMeaning("optional", is_a_guess=could_be_class and not dialect.is_iso)
    if re.fullmatch(r" [\w ]+ |\w\w+ [\w ]+", inside):  # [ sign ], [sign digit]
        return BracketMeaning("optional")
    is_hyphenated = re.fullmatch(r"[a-z]{2,}(?:-[a-z]{2,})+", inside)  # [else-part]
    if re.search(r"\b\w-\w|\w-\w\b", inside) and not is_hyphenated:  # [a-z], even in ISO's
        return BracketMeaning("class", is_a_guess=dialect.is_iso)
    if dialect.is_iso and not is_repeated:
        return BracketMeaning("optional")
    if "|" in inside.strip("|"):  # [ALL | DISTINCT], but [a|b]+
        return BracketMeaning("class" if is_repeated else "optional", is_a_guess=True)
    if is_repeated or inside.isdigit():  # [ab]*, [01]
        return BracketMeaning("class")
    is_pointless = len(inside) == 1 and dialect.is_angled and not dialect.has_classes  # [s]
    is_optional = is_hyphenated or is_pointless or _reads_as_a_word(first)
    return BracketMeaning("optional" if is_optional else "class", is_a_guess=True)


def _reads_as_a_word(letters: str) -> bool:
    """Return whether letters look like `sign` or `DISTINCT`, and not like a class.

    People list the members of a class in order, or in both cases: `abc`, `eE`.
    """
    is_a_list = list(letters) == sorted(set(letters)) or letters[:2].swapcase() == letters[1::-1]
    return len(letters) > 2 and not is_a_list and bool(re.search("(?i)[aeiouy]", letters))
