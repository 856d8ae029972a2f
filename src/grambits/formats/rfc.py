"""Take the rules out of an RFC's text, as it is pasted: with page breaks and paragraphs."""

from __future__ import annotations

import re

from grambits.errors import Notice
from grambits.formats.file import GrammarFile

PAGE_FOOTER = r"^.*\[Page [0-9]+\][ \t\f]*$"

_PAGE_HEADER = r"^\f?[ \t]*(?:RFC [0-9]+|Internet.Draft)[ \t]{2}.*[0-9]{4}[ \t]*$"
_HEAD = re.compile(r"[A-Za-z][\w-]*+[ \t]*+=")
_ONLY_ABNF = re.compile(r'(?>"[^"]*"|<.*|%[\w.-]+|[\w\s=/|*#()\[\]-])*(?:;.*)?')


def without_prose(file: GrammarFile) -> tuple[GrammarFile, list[Notice]]:
    """With empty lines in place of all but rules and comments.

    A rule goes on in the lines that are indented further than its name (RFC 5234, section 2.2).
    People do not always indent, so a paragraph must also begin after an empty line.
    """
    text, breaks = re.subn(f"{PAGE_FOOTER}|{_PAGE_HEADER}", "", file.text, flags=re.M)
    lines = text.replace("\f", "").split("\n")
    prose: list[int] = []
    margin: int | None = None  # Of the rule that is open
    follows_a_gap = True
    for index, line in enumerate(lines):
        content, indent = line.strip(), len(line.expandtabs()) - len(line.expandtabs().lstrip())
        is_outside = margin is None or (
            follows_a_gap and indent <= margin and content[:1].isalnum()
        )
        is_head = _HEAD.match(content) and (margin is not None or follows_a_gap)
        if is_head and (_ONLY_ABNF.fullmatch(content) or not breaks):
            margin = indent
        elif (is_head or is_outside) and content and content[0] != ";":
            # In a file of rules alone, a line with = is more likely a rule with a slip in it.
            if breaks or ("=" not in content and len(content.split()) > 1):
                prose.append(index + 1)
                lines[index], margin = "", None
            else:
                margin = indent
        follows_a_gap = not content or content[0] == ";" or (margin is None and content[-1] == ":")
    warnings = []
    if prose:
        cause = f"this line is left out as prose ({len(prose)} in all)"
        remedy = "indent it if it belongs to a rule"
        warnings.append(Notice(cause, remedy, file.place(prose[0]), "reading"))
    return file._replace(text="\n".join(lines)), warnings
