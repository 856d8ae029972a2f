r"""Regular expressions for strings and for the text of markup, as wide as the evidence allows.

"a b", "x\n"                        "(?:[^"\\\n]|\\\x22|\\\\|\\n)*"
"GET /a", "PUT /b", and more        "(?:GET|PUT) [^" \\\n]+"
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection

from grambits.grammar.regular.charsets import escaped
from grambits.learning.thresholds import ENOUGH, MANY
from grambits.learning.writing.patterns import any_of, class_of, is_complete

_ESCAPE = r"\\(?:U[0-9a-fA-F]{8}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[\s\S])"
_PRINTABLE = "".join(map(chr, range(ord(" "), ord("~") + 1)))


def has_fields(values: Collection[str]) -> bool:
    """Return whether many strings all have the same number of fields, with a space between."""
    counts = {len(value.split(" ")) for value in values}
    return len(values) >= MANY and len(counts) == 1 and counts != {1}


def string_pattern(values: Collection[str], quote: str, has_escapes: bool) -> str:
    """Return a pattern for text between quotes, with the escapes that were seen."""
    insides = [value[1:-1] for value in values]
    if has_fields(insides):
        columns = map(Counter, zip(*(inside.split(" ") for inside in insides), strict=True))
        field = _character(insides, quote + " \\") + "+"
        fields = [any_of(map(escaped, seen)) if is_complete(seen) else field for seen in columns]
        return quote + " ".join(fields) + quote
    escape = _ESCAPE if has_escapes else "(?!)"
    escapes = {found for inside in insides for found in re.findall(escape, inside)}
    regexes = [_escape_pattern(found) for found in escapes]
    if escapes:
        regexes += map(escaped, ("\\\\", "\\" + quote))
    plain = [re.sub(escape, "", inside) for inside in insides]
    excluded = quote + ("\\" if has_escapes else "")
    text = _text(plain, excluded, regexes)
    lengths = {len(re.sub(escape, "?", inside)) for inside in insides}
    are_characters = quote == "'" and lengths == {1} and len(insides) > 2
    return quote + (text[:-1] if are_characters else text) + quote


def _escape_pattern(escape: str) -> str:
    digits = len(escape) - 2
    return rf"\\{escape[1]}[0-9a-fA-F]{{{digits}}}" if digits else escaped(escape)


def markup_pattern(values: Collection[str], quote: str = "") -> str:
    """Return a pattern for the text between tags, or for an attribute's value."""
    insides = [value[1:-1] if quote else value for value in values]
    entities = {found for inside in insides for found in re.findall(r"&#?\w+;", inside)}
    plain = [re.sub(r"&#?\w+;", "", inside) for inside in insides]
    excluded = quote + "".join(sign for sign in "<&" if sign not in "".join(plain))
    inside = _text(plain, excluded, [*map(escaped, entities)], lines=True)
    if all(insides):
        inside = inside[:-1] + "+"
    return quote + inside + quote


def _text(texts: Collection[str], excluded: str, escapes: list[str], lines: bool = False) -> str:
    """Return a pattern for nearly any text, unless many texts had only letters and digits."""
    characters = "".join(texts)
    if len(texts) >= ENOUGH and re.fullmatch("[A-Za-z0-9]+", characters):
        return any_of([class_of(characters), *escapes]) + ("*" if "" in texts else "+")
    if not lines and "\n" not in characters:
        excluded += "\n"
    return any_of([_character(texts, excluded), *escapes]) + "*"


def _character(texts: Collection[str], excluded: str) -> str:
    """Return a class without the excluded characters. It is ASCII if many texts all are."""
    characters = "".join(texts)
    if len(texts) < MANY or not (characters.isascii() and characters.isprintable()):
        return f"[^{''.join(map(escaped, excluded))}]"
    runs = re.split(f"[{re.escape(excluded)}]", _PRINTABLE)
    return "[" + "".join(f"{escaped(run[0])}-{escaped(run[-1])}" for run in runs if run) + "]"


def declaration_pattern(values: Collection[str]) -> str:
    """Return a pattern for `<?xml ...?>` with the values seen, or for `<!DOCTYPE ...>` with any."""

    def part(match: re.Match[str]) -> str:
        text = match[0]
        if text.isspace():
            return r"[ \t\r\n]+"
        if text[0] in "\"'" and match.string[1] == "?":
            return any_of(escaped(quote + text[1:-1] + quote) for quote in "\"'")
        if text[0] in "\"'":
            return f"{text[0]}[-A-Za-z0-9 ./:_]*{text[0]}"
        is_root_name = match.string[match.start() - 1].isspace() and text.islower()
        has_identifier = match.string[1] == "!" and '"' in match.string
        return "[A-Za-z]+" if is_root_name and has_identifier else escaped(text)

    return any_of(re.sub(r"""\s+|"[^"]*"|'[^']*'|[A-Za-z]+|.""", part, value) for value in values)
