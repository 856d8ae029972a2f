"""The lexer for XML and HTML. Tags are paired, so that the learners can take them for brackets.

In `<p><br></p></b>`, the tokens and their kinds are

    <p          >          <br    >       </p>       </b>
    OPEN_TAG    TAG_END    TAG    SIGN    END_TAG    STRAY_TAG
"""

from __future__ import annotations

from collections.abc import Sequence

from grambits.learning.lexing.lexer import (
    COMMENT,
    NAME,
    SIGN,
    SPACE,
    STRING,
    TEXT,
    Lexer,
    Token,
    TokenRule,
)
from grambits.learning.thresholds import USUAL, share

TAG, END_TAG, DECLARATION = "TAG", "END_TAG", "DECLARATION"

OPEN_TAG, TAG_END, STRAY_TAG = "open tag", "end of open tag", "stray tag"
"""The start and the `>` of a tag that is closed later, and a closing tag that closes nothing."""

TAG_PAIRS = (
    [((OPEN_TAG, ""), (TAG_END, "")), ((TAG_END, ""), (END_TAG, ""))],
    [((TAG, ""), (SIGN, "/>"))],
)
"""The openers and closers of an element with an end tag, and of one without."""

_NAME = r"[^\W\d][-\w.:]*"

MARKUP_LEXER = Lexer(
    [
        TokenRule(TAG, f"<{_NAME}"),
        TokenRule(END_TAG, rf"</{_NAME}\s*>"),
        TokenRule(DECLARATION, r"<\?[^>]*\?>|<![A-Za-z][^<>]*>"),
        TokenRule(TEXT, r"(?<=>)\s*[^<\s][^<]*(?=<)"),
        TokenRule(STRING, '"[^"]*"'),
        TokenRule(f"{STRING}_2", "'[^']*'"),
        TokenRule(NAME, _NAME),
        TokenRule(SPACE, r"[ \t\r\n]+", ignored=True),
        TokenRule(COMMENT, r"<!--(?:[^-]|-[^-])*-->", ignored=True),
    ],
    "markup with tags, text, strings, and comments after <!--",
)


def is_markup(texts: Sequence[str]) -> bool:
    """Return whether most texts begin and end with a tag, and some close one."""
    are_tagged = (text.strip()[:1] + text.strip()[-1:] == "<>" for text in texts)
    return share(are_tagged) > USUAL and any("</" in text or "/>" in text for text in texts)


def opening_of(end_tag: str) -> str:
    """Return `<p` for `</p>`."""
    return "<" + end_tag[2:-1].rstrip()


def with_paired_tags(tokens: list[Token]) -> list[Token]:
    """Return the tokens with new kinds for the tags that pair up, and for stray end tags."""
    kinds: dict[int, str] = {}
    unclosed: list[tuple[int, int]] = []
    start = None
    for index, token in enumerate(tokens):
        if token.kind == TAG:
            start = index
        elif (token.kind, token.text) == (SIGN, ">") and start is not None:
            if tokens[index - 1].text != "/":
                unclosed.append((start, index))
            start = None
        elif token.kind == END_TAG:
            start, opening = None, opening_of(token.text)
            if not any(tokens[first].text == opening for first, _ in reversed(unclosed)):
                kinds[index] = STRAY_TAG
                continue
            first, last = unclosed.pop()
            while tokens[first].text != opening:
                first, last = unclosed.pop()
            kinds[first], kinds[last] = OPEN_TAG, TAG_END
    return [token._replace(kind=kinds.get(i, token.kind)) for i, token in enumerate(tokens)]
