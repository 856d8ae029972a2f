"""Find the grammar in a Markdown text, or in a language model's answer.

It stands in a fenced code block, or between tags such as `<grammar>` and `</grammar>`. The text
around it is replaced by empty lines, so that messages still give the right line.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from grambits.errors import Notice
from grambits.formats.file import GrammarFile
from grambits.formats.guessing.detection import BLOCK_COMMENT, by_content

# A fence or a tag in a grammar's own comment is part of it. `src/*.g4` opens no comment.
_COMMENT = (
    rf"(?:^[ \t]*+|(?<!\S)(?=..\s))(?:{BLOCK_COMMENT})|^(?P<doc>\"{{3}}|'{{3}})(?s:.*?)(?P=doc)"
)
_FENCE = r"^[ \t]*+(?:```+|~~~+)"
_FENCED = rf"{_FENCE}[ \t]*(?P<label>[\w+-]*)[^`\n]*\n(?P<inside>(?s:.*?))(?:{_FENCE}[ \t]*$|\Z)"
_CLOSING_TAG = re.compile(r"</([A-Za-z][\w-]{0,40})>(?!\S)")
_THOUGHTS = re.compile(r"\A\s*<(think|thinking|reasoning|scratchpad)>.*?</\1>", re.S)


class _Block(NamedTuple):
    start: int
    end: int
    kinds: set[tuple[str, str]]
    """The block's tag or language label, paired with each format that its text may be in."""


def unwrapped(file: GrammarFile) -> tuple[GrammarFile, list[Notice]]:
    """Return the file with only its blocks of grammar, if it has any, and warnings about them."""
    if thoughts := _THOUGHTS.match(file.text):  # Grammars in there are not the final answer.
        file = _keep_only(file, [(thoughts.end(), len(file.text))])
    warnings: list[Notice] = []
    for find in (_tagged, _fenced):
        blocks = [block for block in find(file.text) if block.kinds]
        if blocks and not _begins_with_a_rule(file.text[: blocks[0].start]):
            # A later block with another label or format is an example, or the same grammar again.
            kept = [block for block in blocks if block.kinds & blocks[0].kinds]
            warnings += _choice_warnings(file, blocks, kept)
            file = _keep_only(file, [(block.start, block.end) for block in kept])
    return file, warnings


def _begins_with_a_rule(text: str) -> bool:
    """Return whether a text begins as a grammar does, in which case all of the file is one.

    Formats that prose can resemble do not count: `Note: ...` looks like a rule of Lark's.
    """
    first = re.search(r"^[ \t]*+[^\s#].*", text, re.M)
    return bool(first and {*by_content(first[0])} - {"lark", "antlr", "yacc", "stsg"})


def _tagged(text: str) -> list[_Block]:
    """Return the blocks between `<grammar>` and `</grammar>`, or any tags that name no rule."""
    tags = {
        tag
        for tag in list(dict.fromkeys(_CLOSING_TAG.findall(text)))[:20]
        if not re.search(rf"<{tag}>\s*(?::*=|->|→)", text)
    }
    if not tags:
        return []
    opening = rf"<(?P<label>{'|'.join(tags)})(?: [^<>\n]*)?>"
    # In the middle of a line it may be a terminal of XML, so a rule or a line end must follow it.
    placed = rf"(?:^[ \t]*+|(?<!\S)(?=<[^<>\n]*>[ \t]*(?:$|[\w<>]+ ?(?::|->)))){opening}"
    blocks = _blocks(rf"{placed}(?P<inside>(?s:.*?))(?:</(?P=label)>|\Z)", text)
    blocks = [block for block in blocks if block.end < len(text)]
    # An answer may have its rules in tags inside tags, and prose in others.
    inner = [
        nested._replace(start=block.start + nested.start, end=block.start + nested.end)
        for block in blocks
        for nested in _tagged(text[block.start : block.end])
        if nested.kinds
    ]
    return inner or blocks


def _fenced(text: str) -> list[_Block]:
    return _blocks(_FENCED, text) if "```" in text or "~~~" in text else []


def _blocks(block: str, text: str) -> list[_Block]:
    found = []
    for match in re.finditer(f"{block}|{_COMMENT}", text, re.M):
        if match["inside"]:
            kinds = {(match["label"], format) for format in by_content(match["inside"])}
            found.append(_Block(*match.span("inside"), kinds))
    return found


def _choice_warnings(file: GrammarFile, blocks: list[_Block], kept: list[_Block]) -> list[Notice]:
    """Return warnings about blocks that are joined or left out, and rules outside the blocks."""
    remedy = "save the grammar in a file of its own if that is wrong"
    formats = {format for _, format in kept[0].kinds} - {"lark"}
    bounds = [0, *(bound for block in blocks for bound in block[:2]), len(file.text)]
    outside = (
        start + line.start()
        for start, end in zip(bounds[::2], bounds[1::2], strict=True)
        for line in re.finditer(".+", file.text[start:end])
        if formats.intersection(by_content(line[0]))
    )
    causes = {
        "this block is read together with the first": [block.start for block in kept[1:]],
        "this block is left out, and the first is read": [b.start for b in blocks if b not in kept],
        "this line is left out, since it is in no block": list(islice(outside, 1)),
    }
    return [
        Notice(cause, remedy, file.place_at(found[0]), "reading")
        for cause, found in causes.items()
        if found
    ]


def _keep_only(file: GrammarFile, spans: Iterable[tuple[int, int]]) -> GrammarFile:
    pieces, position = [], 0
    for start, end in spans:
        pieces += ["\n" * file.text.count("\n", position, start), file.text[start:end]]
        position = end
    return file._replace(text="".join(pieces))
