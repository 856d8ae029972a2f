"""Pair the tags of markup, so that the search can take them for brackets.

In `<p><br></p></b>`, the tokens and their kinds are

    <p          >          <br    >       </p>       </b>
    OPEN_TAG    TAG_END    TAG    SIGN    END_TAG    STRAY_TAG
"""

from __future__ import annotations

from grambits.learning.lexing.guessing import END_TAG, TAG
from grambits.learning.lexing.lexer import SIGN, Token

OPEN_TAG, TAG_END, STRAY_TAG = "open tag", "end of open tag", "stray tag"
"""The start and the `>` of a tag that is closed later, and a closing tag that closes nothing."""


def opening_of(end_tag: str) -> str:
    """Return `<p` for `</p>`."""
    return "<" + end_tag[2:-1].rstrip()


def with_paired_tags(tokens: list[Token]) -> list[Token]:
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
