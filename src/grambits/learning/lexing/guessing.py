"""Guess the lexer of a corpus from the conventions that many languages share.

Every kind of comment and string that the texts show is tried at once, from left to right, so a
quote in a comment and a `#` in a string mislead nobody. A kind is dropped if the brackets and
quotes of the remaining text pair up better without it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from grambits.learning.lexing.lexer import Lexer, TokenRule

LINE_COMMENTS = ("//", "#", "--", ";", "%", "!")
BLOCK_COMMENTS = (
    ("/*", "*/"),
    ("<!--", "-->"),
    ("(*", "*)"),
    ("{-", "-}"),
    ("--[[", "]]"),
    ("#|", "|#"),
)
QUOTES = ('"""', "'''", '"', "'", "`")
JOINERS = "-.$"
"""Signs that some languages allow inside a name."""

NAME, NUMBER, STRING, NEWLINE = "NAME", "NUMBER", "STRING", "NEWLINE"
SPACE, COMMENT, TEXT, TAG, END_TAG = "SPACE", "COMMENT", "TEXT", "TAG", "END_TAG"
DECLARATION = "DECLARATION"

USUAL, MAJORITY, RARE = 0.75, 0.5, 0.2
"""The shares of cases from which something is the rule, and up to which it is an exception."""
VERY_RARE = RARE / 2

CHARACTERS_LOOKED_AT = 200_000

_BLOCK_PROSE = re.compile(r"\w \w|^\s.*\w.*\s$|^$", re.S)
"""What a block comment holds: two words in a row, a word between spaces, or nothing."""

BRACKET_WEIGHT = 10
"""A bracket without a partner counts as so many quotes, since free text has stray quotes."""


class Convention(NamedTuple):
    """A kind of comment or string, and the sign that opens it."""

    name: str
    opener: str
    regex: str


def guess_lexer(texts: Sequence[str]) -> Lexer:
    texts = _some(texts)
    are_bracketed = [text.strip()[:1] + text.strip()[-1:] == "<>" for text in texts]
    if _share(are_bracketed) > USUAL and any("</" in text or "/>" in text for text in texts):
        return _markup_lexer()
    conventions = _best_conventions(texts, [*_comments(texts), *_strings(texts)])
    code = "\n\0".join(_code(text, conventions) for text in texts)
    comments = [each for each in conventions if each.name == COMMENT]
    strings = [each for each in conventions if each.name == STRING]
    rules = [TokenRule(_numbered(STRING, n), each.regex) for n, each in enumerate(strings)]
    joiners = "".join(sign for sign in JOINERS if _joins_names(sign, code))
    inner = rf"(?:[{re.escape(joiners)}]+\w+)*" if joiners else ""
    rules += [
        TokenRule(NAME, rf"[^\W\d]\w*{inner}"),
        TokenRule(NUMBER, r"(?:(?<![\w.)\]])\.)?\d\w*(?:\.\w+|(?<=[eEpP])[-+]\d+\b)*"),
    ]
    has_lines = _lines_matter(code)
    if has_lines:
        rules.append(TokenRule(NEWLINE, _line_end(comments)))
    rules.append(TokenRule(SPACE, _space(texts, has_lines), ignored=True))
    rules += [TokenRule(_numbered(COMMENT, n), c.regex, True) for n, c in enumerate(comments)]
    found = [
        f"{kind} after {' or '.join(each.opener for each in own)}"
        for kind, own in (("comments", comments), ("strings", strings))
        if own
    ]
    found += [f"names with {' or '.join(joiners)} inside"] if joiners else []
    found.append("line ends matter" if has_lines else "line ends do not matter")
    return Lexer(rules, ", ".join(found))


def is_markup(lexer: Lexer) -> bool:
    return lexer.is_guessed and TAG in lexer.regexes


def _line_end(comments: Sequence[Convention]) -> str:
    """A line end takes in the blank and commented lines after it."""
    comment = f"(?:{'|'.join(each.regex for each in comments)})?" if comments else ""
    return rf"\r?\n(?:[ \t]*{comment}\r?\n)*"


def _space(texts: Sequence[str], has_lines: bool) -> str:
    """Samples of one line may be of a language that allows nothing but spaces."""
    if has_lines:
        return r"[ \t]+"
    if any(re.search(r"[\t\r\n]", text.strip()) for text in texts):
        return r"[ \t\r\n]+"
    return r"[ \n]+" if any("\n" in text for text in texts) else " +"


def _markup_lexer() -> Lexer:
    name = r"[^\W\d][-\w.:]*"
    rules = [
        TokenRule(TAG, f"<{name}"),
        TokenRule(END_TAG, rf"</{name}\s*>"),
        TokenRule(DECLARATION, r"<\?[^>]*\?>|<![A-Za-z][^<>]*>"),
        TokenRule(TEXT, r"(?<=>)\s*[^<\s][^<]*(?=<)"),
        TokenRule(STRING, '"[^"]*"'),
        TokenRule(_numbered(STRING, 1), "'[^']*'"),
        TokenRule(NAME, name),
        TokenRule(SPACE, r"[ \t\r\n]+", ignored=True),
        TokenRule(COMMENT, r"<!--(?:[^-]|-[^-])*-->", ignored=True),
    ]
    return Lexer(rules, "markup with tags, text, strings, and comments after <!--")


def _some(texts: Sequence[str]) -> list[str]:
    taken, size = [], 0
    for text in texts:
        taken.append(text)
        if (size := size + len(text)) > CHARACTERS_LOOKED_AT:
            break
    return taken


def _share(cases: Sequence[bool]) -> float:
    return sum(cases) / len(cases) if cases else 0.0


def _numbered(name: str, number: int) -> str:
    return f"{name}_{number + 1}" if number else name


def _comments(texts: Sequence[str]) -> list[Convention]:
    """Return the kinds of comment that the texts seem to have, with the block comments first."""
    found = []
    for opener, closer in BLOCK_COMMENTS:
        regex = rf"{re.escape(opener)}[\s\S]*?{re.escape(closer)}"
        matches = [match for text in texts for match in re.findall(regex, text)]
        insides = [match[len(opener) : -len(closer)] for match in matches]
        are_prose = [bool(_BLOCK_PROSE.search(each)) and opener not in each for each in insides]
        is_star_in_brackets = opener == "(*" and any("(*)" in text for text in texts)
        if _share(are_prose) > MAJORITY and not is_star_in_brackets:
            found.append(Convention(COMMENT, opener, regex))
    blocks = _any_of(found)
    lines = [line for text in texts if "\n" in text for line in blocks.sub("", text).split("\n")]
    for opener in LINE_COMMENTS:
        marked = [line.lstrip() for line in lines if line.lstrip().startswith(opener)]
        prose = rf"{re.escape(opener)}+[/!]?(?:\s*$| +\W*\w|\w+ \w+ \w)"
        are_prose = [bool(re.match(prose, line)) for line in marked]
        if _share(are_prose) > RARE and any(re.search(r"\w", line) for line in marked):
            found.append(Convention(COMMENT, opener, rf"{re.escape(opener)}[^\n]*"))
    return found


def _strings(texts: Sequence[str]) -> list[Convention]:
    """Return the kinds of string that the texts may have, each in the form that ends soonest."""
    return [_string(quote) for quote in QUOTES if any(quote in text for text in texts)]


def _string(quote: str, escapes: bool = True, lines: bool = False) -> Convention:
    if len(quote) > 1:
        return Convention(STRING, quote, rf"{quote}[\s\S]*?{quote}")
    excluded = quote + (r"\\" if escapes else "") + ("" if lines else r"\n")
    inside = rf"(?:[^{excluded}]|\\[\s\S])" if escapes else f"[^{excluded}]"
    return Convention(STRING, quote, f"{quote}{inside}*{quote}")


def _best_conventions(texts: Sequence[str], conventions: list[Convention]) -> list[Convention]:
    """Return the conventions after dropping or changing each, where that leaves fewer strays."""
    for convention in reversed(conventions):
        variants = [[convention]]
        if convention.name == STRING and len(quote := convention.opener) == 1:
            variants += [[_string(quote, escapes=False)], [_string(quote, lines=True)]]
        index = conventions.index(convention)
        options = [[*conventions[:index], *v, *conventions[index + 1 :]] for v in [*variants, []]]
        conventions = min(options, key=lambda option: sum(_strays(text, option) for text in texts))
    pattern = _any_of(conventions)
    used = {match.lastindex for text in texts for match in pattern.finditer(text)}
    return [each for number, each in enumerate(conventions, 1) if number in used]


def _any_of(conventions: Sequence[Convention]) -> re.Pattern[str]:
    return re.compile("|".join(f"({each.regex})" for each in conventions) or "(?!)")


def _code(text: str, conventions: Sequence[Convention]) -> str:
    """Return the text without its comments, and with `s` for each string."""

    def replacement(match: re.Match[str]) -> str:
        return " s " if conventions[(match.lastindex or 0) - 1].name == STRING else " "

    return _any_of(conventions).sub(replacement, text)


def _strays(text: str, conventions: Sequence[Convention]) -> int:
    """Return the number of signs that are out of place if the text has these conventions.

    They are brackets and quotes without a partner, and apostrophes that are taken for quotes.
    """
    code = _code(text, conventions)
    signs = Counter(code)
    brackets = sum(abs(signs[opener] - signs[closer]) for opener, closer in ("()", "[]", "{}"))
    quotes = len(re.findall(r"""["`]|(?<!\w)'|'(?!\w)""", code))
    in_words = sum(
        text[match.start() - 1 : match.start()].isalpha()
        or text[match.end() : match.end() + 1].isalpha()
        for match in _any_of(conventions).finditer(text)
        if match[0][0] == "'"
    )
    return BRACKET_WEIGHT * brackets + quotes + in_words


def _joins_names(sign: str, code: str) -> bool:
    """Whether the sign often stands between letters, and hardly ever between spaces as well."""
    regex = re.escape(sign)
    spaced = r"\w +- *\w|\w- +\w" if sign == "-" else rf"\w +{regex} +\w"
    inside = len(re.findall(rf"[^\W\d]{regex}[^\W\d]", code))
    between = len(re.findall(spaced, code))
    return inside > 0 and between < RARE * inside


def _lines_matter(code: str) -> bool:
    """Whether lines often end where nothing else, such as a semicolon, parts two items."""
    breaks = re.findall(r"([^\s\0])[ \t\r]*\n\s*(?=([^\s\0]))", code)
    if _share([last == ";" for last, _ in breaks]) > VERY_RARE:
        return False
    return _share([last not in ",;{([" and first not in ")]}" for last, first in breaks]) > RARE
