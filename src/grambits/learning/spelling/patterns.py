r"""Regular expressions for the values of a token, as wide as the evidence allows.

    12, 7, 3.25                 (?:0|[1-9][0-9]*)(?:\.[0-9]+)?
    font-size, color, h1        [a-z][a-z0-9]*(?:\-[a-z][a-z0-9]*)*
    "a b", "x\n"                "(?:[^"\\\n]|\\\x22|\\\\|\\n)*"

A letter or a digit brings its whole class, since no sample has them all.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable

from grambits.regular.charsets import escaped

NOVEL_SHARE = 0.1
"""A list of values is complete enough if at most this share was seen only once (Good 1953)."""

ENOUGH = 8
"""From so many values on, what all of them have in common is no accident."""

MOST_LISTED = 12
"""A pattern lists at most so many shapes or suffixes."""

FIXED = 20
"""If so many numbers have the same number of digits, they are a field of that width."""

CLASSES = ("A-Z", "a-z", "0-9")


def is_complete(seen: Counter[str]) -> bool:
    """Whether new text is unlikely to bring anything that is not among these."""
    once = sum(times == 1 for times in seen.values())
    is_novelty_rare = once <= NOVEL_SHARE * seen.total()
    return is_novelty_rare and seen.total() >= ENOUGH and len(seen) <= MOST_LISTED


def any_of(regexes: Iterable[str]) -> str:
    """Longer alternatives come first, since Python takes the first that matches."""
    options = sorted(set(regexes), key=lambda regex: (-len(regex), regex))
    if "" in options:
        return _atom(any_of(options[:-1])) + "?" if len(options) > 1 else ""
    if len(options) > 1 and all(re.fullmatch("[a-zA-Z]", option) for option in options):
        return f"[{''.join(options)}]"
    return options[0] if len(options) == 1 else f"(?:{'|'.join(options)})"


def _atom(regex: str) -> str:
    is_atom = re.fullmatch(r"\\?.|\[[^]]*\]|\(\?:[^()]*\)", regex)
    return regex if is_atom else f"(?:{regex})"


def class_of(characters: Iterable[str]) -> str:
    text = "".join(set(characters))
    ranges = [members for members in CLASSES if re.search(f"[{members}]", text)]
    others = re.sub(r"[A-Za-z0-9]", "", text)
    if re.search(r"[^\W_]", others):
        ranges, others = [r"\w"], re.sub(r"\w", "", others)
    members = "".join(ranges) + re.sub(r"([-\\\]\[^])", r"\\\1", "".join(sorted(others)))
    return f"[{members}]" if ranges or len(others) > 1 else escaped(others)


def _shape(value: str) -> str:
    return "[0-9]+".join(map(escaped, re.split("[0-9]+", value)))


def name_pattern(values: Collection[str], all_values: Collection[str]) -> str:
    """Return a pattern with the signs of `values`, and with the letters of all names."""
    shapes = Counter(map(_shape, values))
    if is_complete(shapes):
        return any_of(shapes)
    if all(map(str.isascii, values)):
        all_values = [value for value in all_values if value.isascii()]
    text = "".join(all_values)
    prefix = re.sub(r"\w.*", "", min(values), flags=re.S)
    letters = re.findall(r"[^\W\d_]", text)
    first = class_of([*letters, *(value[len(prefix)] for value in all_values)])
    if all(len(value) == len(prefix) + 1 for value in all_values) and len(all_values) >= ENOUGH:
        return escaped(prefix) + first
    rest = class_of(re.findall(r"\w", text + "0" if "_" in text else text))
    joiners = {sign for value in values for sign in re.findall(r"\W+", value[len(prefix) :])}
    word = f"{rest}+" if first == rest else f"{first}{rest}*"
    part = f"{rest}+" if any(re.search(r"\w\W+[\d_]", value) for value in all_values) else word
    return escaped(prefix) + word + (f"(?:{_signs(joiners)}{part})*" if joiners else "")


def _signs(signs: Collection[str]) -> str:
    return class_of(signs) if all(len(sign) == 1 for sign in signs) else any_of(map(escaped, signs))


def suffix_of(number: str) -> str:
    """Return what follows the digits and points, such as a unit."""
    return re.sub(r"^[0-9]*(?:\.[0-9]+)*", "", number)


def number_pattern(values: Collection[str]) -> str:
    """Return a pattern for an integer, the parts after its points, and its suffix."""
    suffixes = {_shape(suffix_of(value)) for value in values}
    hexadecimal = [v for v in values if re.fullmatch("[0-9]+[a-fA-F]+[0-9][0-9a-fA-F]*", v)]
    if len(suffixes) > MOST_LISTED or len(hexadecimal) > 2:
        return _wide_number(values)
    digits = [value.removesuffix(suffix_of(value)) for value in values]
    whole = [each for each in digits if not each.startswith(".")]
    forms = [r"\.[0-9]+"] if len(whole) < len(digits) else []
    if whole:
        points = _repeated(r"\.[0-9]+", {each.count(".") for each in whole})
        forms.append(_integer([each.split(".")[0] for each in whole]) + points)
    return any_of(forms) + any_of(suffixes)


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


def _wide_number(values: Collection[str]) -> str:
    rest = "".join(value[1:] for value in values)
    if re.fullmatch("[0-9a-fA-F]*", rest):
        return "[0-9][0-9A-Fa-f]*"
    return f"{class_of(value[0] for value in values)}{class_of(rest)}*"


def _integer(values: Collection[str]) -> str:
    widths = set(map(len, values))
    has_leading_zeros = any(len(value) > 1 and value[0] == "0" for value in values)
    if len(widths) == 1 and min(widths) > 1 and len(values) >= (2 if has_leading_zeros else FIXED):
        return f"[0-9]{{{min(widths)}}}"
    return "[0-9]+" if has_leading_zeros else "(?:0|[1-9][0-9]*)"


def _repeated(regex: str, counts: Collection[int]) -> str:
    least, most = min(counts), max(counts)
    if least == most:
        return regex * most if most < 2 else f"(?:{regex}){{{most}}}"
    return f"(?:{regex})" + ("?" if most == 1 else "+" if least else "*")


def string_pattern(values: Collection[str], quote: str, has_escapes: bool) -> str:
    """Return a pattern for text between quotes, with the escapes that were seen."""
    insides = [value[1:-1] for value in values]
    escape = r"\\(?:[uU][0-9a-fA-F]{4}|[\s\S])" if has_escapes else "(?!)"
    escapes = {found for inside in insides for found in re.findall(escape, inside)}
    regexes = [_escape_pattern(found) for found in escapes]
    if escapes:
        regexes += map(escaped, ("\\\\", "\\" + quote))
    plain = [re.sub(escape, "", inside) for inside in insides]
    excluded = quote + (r"\\" if has_escapes else "")
    return quote + _text(plain, excluded, regexes) + quote


def _escape_pattern(escape: str) -> str:
    return rf"\\{escape[1]}[0-9a-fA-F]{{4}}" if len(escape) > 2 else escaped(escape)


def markup_pattern(values: Collection[str], quote: str = "") -> str:
    """Return a pattern for the text between tags, or for an attribute's value."""
    insides = [value[1:-1] if quote else value for value in values]
    entities = {found for inside in insides for found in re.findall(r"&#?\w+;", inside)}
    plain = [re.sub(r"&#?\w+;", "", inside) for inside in insides]
    excluded = quote + "".join(sign for sign in "<&" if sign not in "".join(plain))
    inside = _text(plain, excluded, [*map(escaped, entities)], lines=True)
    return quote + (inside if quote or not inside.endswith("*") else inside[:-1] + "+") + quote


def _text(texts: Collection[str], excluded: str, escapes: list[str], lines: bool = False) -> str:
    """Text may hold anything, unless enough of it was seen and it was all letters and digits."""
    characters = "".join(texts)
    if len(texts) >= ENOUGH and re.fullmatch("[A-Za-z0-9]+", characters):
        return any_of([class_of(characters), *escapes]) + ("*" if "" in texts else "+")
    if not lines and "\n" not in characters:
        excluded += r"\n"
    return any_of([f"[^{excluded}]", *escapes]) + "*"
