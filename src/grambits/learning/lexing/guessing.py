"""Guess the lexer of a corpus from the conventions that many languages share.

# a note
font-size = $size       has comments after #, names with - inside, and names after $
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from grambits.learning.lexing.conventions import (
    LINE_COMMENTS,
    Convention,
    before_comments,
    code_of,
    guess_conventions,
)
from grambits.learning.lexing.free_text import guess_free_text
from grambits.learning.lexing.lexer import (
    COMMENT,
    NAME,
    NEWLINE,
    NUMBER,
    SPACE,
    STRING,
    TEXT,
    Lexer,
    TokenRule,
)
from grambits.learning.lexing.markup import MARKUP_LEXER, is_markup
from grambits.learning.thresholds import MANY, RARE, USUAL, VERY_RARE, share

JOINERS = ":.$-"
"""Signs that some languages allow inside a name. The one that binds most loosely comes first."""

SIGILS = {
    "@": "AT",
    "$": "DOLLAR",
    "#": "HASH",
    "?": "QUERY",
    "\\": "BACKSLASH",
    "%": "PERCENT",
    "&": "AMPERSAND",
    ":": "COLON",
    ".": "DOT",
    "-": "DASH",
    "'": "QUOTE",
}
"""Signs that some languages write in front of a name, as a part of it."""

_NUMBER = r"(?:(?<![\w.)\]])\.)?\d\w*(?:\.\w+|(?<=[eEpP])[-+]\d+\b)*"


def guess_lexer(texts: Sequence[str]) -> Lexer:
    """Return a lexer whose description says in a line what was guessed."""
    if is_markup(texts):
        return MARKUP_LEXER
    conventions = guess_conventions(texts)
    codes = [code_of(text, conventions) for text in texts]
    has_blocks = share(re.search(r"[({\[][^)}\]]*\n", code) for code in codes) > VERY_RARE
    free_text = guess_free_text(codes, has_blocks)
    conventions += free_text
    code = "\n\0".join(code_of(code, free_text) for code in codes)
    joiners = [sign for sign in JOINERS if _joins_names(sign, code)]
    sigils = [sign for sign in SIGILS if _begins_names(sign, code)]
    is_one_value = share(text.lstrip().startswith(("(", "{")) for text in codes) > USUAL
    has_lines = _lines_matter(code) and not (is_one_value and has_blocks)

    comments = [kind for kind in conventions if kind.name == COMMENT]
    ignored = comments
    if has_lines:
        lookbehind = _before_comment(before_comments(texts, conventions), texts)
        ignored = [_as_placed(kind, lookbehind, texts) for kind in comments]
    rules = _numbered([kind for kind in conventions if kind.name != COMMENT])
    rules += [*_names(joiners, sigils), TokenRule(NUMBER, _NUMBER)]
    if has_lines:
        rules.append(TokenRule(NEWLINE, _line_end(comments, texts)))
    rules += [TokenRule(SPACE, _space(texts, has_lines), ignored=True), *_numbered(ignored)]

    guesses = {
        "comments after {}": [kind.opener for kind in comments],
        "strings after {}": [kind.opener for kind in conventions if kind.name == STRING],
        "free text after {}": [kind.opener for kind in conventions if kind.name == TEXT],
        "names with {} inside": joiners,
        "names after {}": sigils,
    }
    found = [wording.format(" or ".join(signs)) for wording, signs in guesses.items() if signs]
    found.append("line ends matter" if has_lines else "line ends do not matter")
    keeps_indentation = has_lines and (not has_blocks or _colons_open_blocks(codes))
    return Lexer(rules, ", ".join(found), keeps_indentation=keeps_indentation)


def _colons_open_blocks(codes: Sequence[str]) -> bool:
    """Return whether several texts end a line with a colon, and usually indent the next one."""
    found = [re.findall(r"^([ \t]*).*:[ \t\r]*\n(?:\s*\n)?([ \t]*)", code, re.M) for code in codes]
    is_deeper = (len(inner) > len(outer) for pairs in found for outer, inner in pairs)
    return share(found) > RARE and share(is_deeper) > USUAL


def _numbered(conventions: Sequence[Convention]) -> list[TokenRule]:
    """Return a rule for each convention, with names such as STRING and STRING_2."""
    rules, counts = [], Counter[str]()
    for name, _, regex in conventions:
        counts[name] += 1
        numbered = name if counts[name] == 1 else f"{name}_{counts[name]}"
        rules.append(TokenRule(numbered, regex, ignored=name == COMMENT))
    return rules


def _names(joiners: Sequence[str], sigils: Sequence[str]) -> list[TokenRule]:
    rest = rf"\w*(?:[{re.escape(''.join(joiners))}]+\w+)*" if joiners else r"\w*"
    rules = [TokenRule(NAME, rf"[^\W\d]{rest}")]
    for sign in sigils:
        first = r"[^\W\d]" if sign in ".-" else r"\w"  # `.5` and `-5` are numbers.
        rules.append(TokenRule(f"{SIGILS[sign]}_{NAME}", f"{re.escape(sign)}+{first}{rest}"))
    return rules


def _before_comment(befores: Sequence[str], texts: Sequence[str]) -> str:
    """Return the pattern for what must precede a comment, given what precedes each in the texts.

    That is the start of a line, or a space, if all comments of many texts have one. Else it is "".
    """
    if len(texts) < MANY or any(before[-1:].strip() for before in befores):
        return ""
    return r"(?<!\S)" if any(map(str.strip, befores)) else rf"(?<![^\n]){_blank(texts)}*"


def _as_placed(comment: Convention, before: str, texts: Sequence[str]) -> Convention:
    """Return a comment with the pattern `before` it. It must end its line if all of its kind do."""
    ends = (end for text in texts for end in re.findall(rf"{comment.regex}[ \t\r]*(.?)", text))
    after = "" if comment.opener in LINE_COMMENTS or any(ends) else r"[ \t]*(?![^\r\n])"
    return comment._replace(regex=before + comment.regex + after)


def _line_end(comments: Sequence[Convention], texts: Sequence[str]) -> str:
    """Return a pattern for a line end, with the blank and commented lines after it."""
    comment = f"(?:{'|'.join(kind.regex for kind in comments)})?" if comments else ""
    newline = r"\r?\n" if _may_have("\r", texts) else r"\n"
    return rf"{newline}(?:{_blank(texts)}*{comment}{newline})*"


def _blank(texts: Sequence[str]) -> str:
    return r"[ \t]" if _may_have("\t", texts) else " "


def _may_have(character: str, texts: Sequence[str]) -> bool:
    """Return whether a text has the character, or the texts are too few to rule it out."""
    return len(texts) < MANY or any(character in text for text in texts)


def _space(texts: Sequence[str], has_lines: bool) -> str:
    """Return a pattern for white space. If no sample has two lines, it allows only spaces."""
    if has_lines:
        return _blank(texts) + "+"
    if any(re.search(r"[\t\r\n]", text.strip()) for text in texts):
        return r"[ \t\r\n]+"
    return r"[ \n]+" if any("\n" in text for text in texts) else " +"


def _joins_names(sign: str, code: str) -> bool:
    """Return whether the sign often stands inside a word, and seldom looks like an operator."""
    regex = re.escape(sign)
    as_operator = {"-": r"\w +- *\w|\w- +\w|\w\+\w", ":": r"\w *: +\w"}
    inside = len(re.findall(rf"[^\W\d]\d*{regex}[^\W\d]", code))
    between = len(re.findall(as_operator.get(sign, rf"\w +{regex} +\w"), code))
    return between < RARE * inside


def _begins_names(sign: str, code: str) -> bool:
    """Return whether a word follows the sign nearly wherever no operand precedes it."""
    operand = r"[\w)\]]" if sign == "-" else r"\w"
    followers = re.findall(rf"(?<!{operand}){re.escape(sign)}+(\w?)", code)
    return any(map(str.isalpha, followers)) and share(followers) > 1 - VERY_RARE


def _lines_matter(code: str) -> bool:
    """Return whether lines often end where no sign, such as a semicolon, separates two items."""
    breaks = _line_breaks(code)
    has_semicolons = share(last == ";" for last, _ in breaks) > VERY_RARE
    endings = ",;{([}" if has_semicolons else ",;{(["

    def separating(breaks: Sequence[tuple[str, str]]) -> float:
        return share(last not in endings and first not in "{)]}" for last, first in breaks)

    if separating(breaks) > RARE:
        return True
    # Long lists of arguments can hide that the statements around them end with their lines.
    return not has_semicolons and separating(_line_breaks(_without_arguments(code))) > USUAL


def _line_breaks(code: str) -> list[tuple[str, str]]:
    """Return the characters before and after each line break."""
    return re.findall(r"([^\s\0])[ \t\r]*\n\s*(?=([^\s\0]))", code)


def _without_arguments(code: str) -> str:
    """Return the code with `§` for each pair of round or square brackets and what it encloses."""
    replaced = True
    while replaced:
        code, count = re.subn(r"[(\[][^()\[\]\0]*[)\]]", "§", code)
        replaced = count > 0
    return code
