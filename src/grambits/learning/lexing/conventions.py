"""Guess the comments and strings of a corpus, from the kinds that many languages share.

Every kind that the texts show is tried at once, from left to right, so a quote in a comment and a
`#` in a string mislead nobody. A kind is dropped if the brackets and quotes of the remaining text
pair up better without it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from grambits.learning.lexing.lexer import COMMENT, DOCUMENT, IRI, STRING, URL
from grambits.learning.thresholds import ENOUGH, MAJORITY, RARE, share

LINE_COMMENTS = ("//", "#", "--", ";", "%", "!")
SURE_COMMENTS = ("//", ";")
"""A line of words after one of these is a comment, even if it is no prose."""

BLOCK_COMMENTS = (("/*", "*/"), ("<!--", "-->"), ("(*", "*)"), ("{-", "-}"), ("#|", "|#"))
QUOTES = ('"""', "'''", '"', "'", "`")

STRING_PREFIX = r"[bBfFrRuU][bBfFrR]?|[ELNXx]|u8R?|LR"
"""Letters that some languages write against a quote, as a part of the string."""

_BLOCK_PROSE = re.compile(r"\w \w|^\s.*\w.*\s$|^$", re.S)
"""What a block comment holds: two words in a row, a word between spaces, or nothing."""

BRACKET_WEIGHT = 10
"""A bracket without a partner counts as so many quotes, since free text has stray quotes."""


class Convention(NamedTuple):
    """A kind of token, and the sign that opens it."""

    name: str
    opener: str
    regex: str


ADDRESSES = (
    Convention(IRI, "<", r'<[a-z]+://[^\s<>"]*>'),
    Convention(URL, "://", r"""\b[a-z]+://[^\s<>"'()\[\]{},;]+"""),
)


def guess_conventions(texts: Sequence[str]) -> list[Convention]:
    """Return the kinds of comment, string and address that the texts have."""
    strings = [_string(quote) for quote in QUOTES if any(quote in text for text in texts)]
    conventions = [
        *_comments(texts),
        *_here_documents(texts),
        *_indented_strings(texts),
        *strings,
        *ADDRESSES,
    ]
    for convention in reversed(conventions):
        index = conventions.index(convention)
        before, after = conventions[:index], conventions[index + 1 :]
        options = [
            *([*before, variant, *after] for variant in _variants(convention)),
            before + after,
        ]
        conventions = min(
            options, key=lambda option: sum(_misplaced_signs(text, option) for text in texts)
        )
    conventions += _prefixed_strings(texts, conventions)
    pattern = _any_of(conventions)
    used = {match.lastindex for text in texts for match in pattern.finditer(text)}
    return [kind for number, kind in enumerate(conventions, 1) if number in used]


def code_of(text: str, conventions: Sequence[Convention]) -> str:
    """Return the text without its comments, and with `§` for each other token of these kinds."""

    def replacement(match: re.Match[str]) -> str:
        return " " if conventions[(match.lastindex or 0) - 1].name == COMMENT else " § "

    return _any_of(conventions).sub(replacement, text)


def before_comments(texts: Sequence[str], conventions: Sequence[Convention]) -> list[str]:
    """Return for each comment what stands before it on its line."""
    return [
        text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
        for text in texts
        for match in _any_of(conventions).finditer(text)
        if conventions[(match.lastindex or 0) - 1].name == COMMENT
    ]


def _comments(texts: Sequence[str]) -> list[Convention]:
    """Return the kinds of comment that the texts seem to have, with the block comments first."""
    found = []
    in_long_brackets = {
        sign_and_level for text in texts for sign_and_level in re.findall(r"(--|#)\[(=*)\[", text)
    }
    long_forms = [(f"{sign}[{level}[", f"]{level}]") for sign, level in sorted(in_long_brackets)]
    for opener, closer in [*BLOCK_COMMENTS, *long_forms]:
        start, end = re.escape(opener), re.escape(closer)
        matches = [
            found for text in texts for found in re.findall(rf"(?s)(\S?){start}(.*?){end}", text)
        ]
        are_prose = (
            before in "(){};," and _BLOCK_PROSE.search(inside) and opener not in inside
            for before, inside in matches
        )
        is_star_in_brackets = opener == "(*" and any("(*)" in text for text in texts)
        if share(are_prose) > MAJORITY and not is_star_in_brackets:
            found.append(Convention(COMMENT, opener, rf"{start}(?:(?!{end})[\s\S])*{end}"))
    blocks = _any_of(found)
    lines = [line for text in texts if "\n" in text for line in blocks.sub("", text).split("\n")]
    for opener in LINE_COMMENTS:
        if _begins_comments(opener, lines):
            found.append(Convention(COMMENT, opener, rf"{re.escape(opener)}[^\n]*"))
    return found


def _begins_comments(opener: str, lines: Sequence[str]) -> bool:
    """Return whether prose follows the sign where it begins a line, and it ends no statements."""
    marked = [line.lstrip() for line in lines if line.lstrip().startswith(opener)]
    ended = [line for line in lines if re.search(rf"[\w)]{re.escape(opener)}\s*$", line)]
    if len(ended) > len(marked) or not any(re.search(r"\w", line) for line in marked):
        return False
    prose = rf"{re.escape(opener)}+[/!]?(?:\s*$| +\W*\w|\w+ \w+ \w)"
    prose_lines = [line for line in marked if re.match(prose, line)]
    is_prose = len(prose_lines) > RARE * len(marked) or len(set(prose_lines)) >= ENOUGH
    return is_prose or opener in SURE_COMMENTS


def _here_documents(texts: Sequence[str]) -> list[Convention]:
    """Return a kind for the strings that run from `<<TAG` to a line with `TAG`, if any do."""
    tags = {tag for text in texts for tag in re.findall(r"<<[-~]?([A-Z_]+)\r?\n", text)}
    regexes = [rf"<<[-~]?{tag}\r?\n(?:[^\n]*\n)+?[ \t]*{tag}\b" for tag in sorted(tags)]
    return [Convention(DOCUMENT, "<<", "|".join(regexes))] if tags else []


def _indented_strings(texts: Sequence[str]) -> list[Convention]:
    """Return a kind for each depth at which lines of text follow `: |` or `: >`."""
    header = r"(?<=:) [|>][-+]? *\r?\n"
    widths = {len(spaces) for text in texts for spaces in re.findall(rf"{header}( +)\S", text)}
    return [
        Convention(DOCUMENT, "|", rf"{header} {{{n}}}\S[^\n]*(?:\n+ {{{n}}}[^\n]*)*")
        for n in sorted(widths)
    ]


def _string(quote: str, escapes: bool = True, lines: bool = False) -> Convention:
    if len(quote) > 1:
        return Convention(STRING, quote, rf"{quote}[\s\S]*?{quote}")
    excluded = quote + (r"\\" if escapes else "") + ("" if lines else r"\n")
    inside = rf"(?:[^{excluded}]|\\[\s\S])" if escapes else f"[^{excluded}]"
    return Convention(STRING, quote, f"{quote}{inside}*{quote}")


def _prefixed_strings(texts: Sequence[str], conventions: Sequence[Convention]) -> list[Convention]:
    """Return a kind for each prefix that the texts write against a string, as in `b"bytes"`."""
    found = set()
    for text in texts:
        for match in _any_of(conventions).finditer(text):
            name, quote, regex = conventions[(match.lastindex or 0) - 1]
            word = re.split(r"\W", text[max(match.start() - 4, 0) : match.start()])[-1]
            if name == STRING and re.fullmatch(STRING_PREFIX, word):
                found.add(Convention(STRING, word + quote, word + regex))
    return sorted(found, key=lambda kind: (-len(kind.opener), kind))


def _variants(convention: Convention) -> list[Convention]:
    """Return the forms that a kind of token may have, the most usual first."""
    name, opener, regex = convention
    if name == STRING and len(opener) == 1:
        character = Convention(name, opener, rf"{opener}(?:[^{opener}\\\n]|\\.[\w{{}}]*){opener}")
        return [convention, _string(opener, escapes=False), _string(opener, lines=True), character]
    if name == COMMENT and opener in LINE_COMMENTS:
        return [convention, Convention(name, opener, rf"(?<!\S){regex}")]
    return [convention]


def _any_of(conventions: Sequence[Convention]) -> re.Pattern[str]:
    return re.compile("|".join(f"({convention.regex})" for convention in conventions) or "(?!)")


def _misplaced_signs(text: str, conventions: Sequence[Convention]) -> int:
    """Return a weighted count of the signs that are out of place if the text has these conventions.

    They are brackets and quotes without a partner, apostrophes that are taken for quotes, and
    lines that look like comments but are not taken for them. So is a text that is all comment.
    """
    code = code_of(text, conventions)
    signs = Counter(code)
    brackets = sum(abs(signs[opener] - signs[closer]) for opener, closer in ("()", "[]", "{}"))
    quotes = len(re.findall(r"""["`]|(?<!\w)'|'(?!\w)""", code))
    comments = len(re.findall(r"(?m)^[ \t]*(?:#|//|--) ", code))
    apostrophes = sum(
        text[match.start() - 1 : match.start()].isalpha()
        or text[match.end() : match.end() + 1].isalpha()
        for match in _any_of(conventions).finditer(text)
        if match[0][0] == "'"
    )
    is_all_comment = code.isspace() and not text.isspace()
    return BRACKET_WEIGHT * (brackets + is_all_comment) + quotes + comments + apostrophes
