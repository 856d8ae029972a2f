"""Write and check the first and last line of a model file: its version, and its checksum.

    # grambits model 2: pcfg {"smoothing": "none"}
    ...
    # end of model, checksum 1a2b3c4d

Version 1 has no last line.
"""

from __future__ import annotations

import re
import zlib

from grambits.base.tokens import normalise
from grambits.errors import GrambitsError, Place
from grambits.formats.file import GrammarFile

VERSION = 2
EDITED = "# end of model, edited"

_FIRST_LINE = re.compile(r"^[ \t]*#[ \t]*grambits\s+model\s+(\d+):?[ \t]*(\S*)(.*)", re.MULTILINE)
_LAST_LINE = re.compile(r"# end of model, (?:edited|checksum ([0-9a-f]{8}))(?:\s*#.*+)*\s*")
_COMMENT = re.compile(r"\n[ \t]*#(?![ \t]*label\s*\[).*")
_FRAGMENT = re.compile(r"^[ \t]*\(", re.MULTILINE)
"""A line of the native format begins with a name, so this is a tree fragment."""
_AGAIN = "copy it again, or estimate it again"


def model_text(kind: str, options: str, body: str) -> str:
    text = f"# grambits model {VERSION}: {kind} {options}\n{body.rstrip()}\n"
    return f"{text}# end of model, checksum {_checksum(text)}\n"


def first_line(file: GrammarFile) -> re.Match[str] | None:
    """Return a model's first line, with the groups version, kind and options, or else None.

    Raise an error if the model is damaged, or is of a later version.
    """
    first = _FIRST_LINE.search(file.text) if "grambits" in file.text else None
    start_of_last = file.text.rfind("# end of model")
    last = _LAST_LINE.fullmatch(file.text, max(start_of_last, 0))
    if first is None:
        if last and last[1]:
            raise GrambitsError("the model has lost its first line", _AGAIN, file.place(1))
        return None
    version = first[1]
    if version not in map(str, range(1, VERSION + 1)):
        cause = f"the model is of version {version[:20]}"
        raise GrambitsError(cause, "upgrade grambits", file.place_of(first))
    if last is None and version != "1":
        cause = "the model is incomplete: its last line is not `# end of model, ...`"
        raise GrambitsError(cause, _AGAIN, file.place_at(len(file.text.rstrip())))
    if last and last[1] and last[1] != _checksum(file.text[first.start() : start_of_last]):
        remedy = f"{_AGAIN}. If you changed it yourself, make its last line `{EDITED}`"
        if file.encoding:
            remedy = f"a model is UTF-8, so use only --corpus-encoding. Otherwise {remedy}"
        cause = "the model is damaged: it does not match its checksum"
        raise GrambitsError(cause, remedy, file.place_of(last))
    return first


def format_of(file: GrammarFile) -> str | None:
    """Return the format of the rules if the file begins as a model does.

    Guessing could be misled by its labels and words: `(* not)` looks like a comment of EBNF.
    """
    if not (first := _FIRST_LINE.match(file.text.lstrip())):
        return None
    if first[2] == "stag":
        return "stag"
    return "stsg" if _FRAGMENT.search(file.text) else "native"


def require_rules(file: GrammarFile) -> None:
    """Refuse a model that is damaged, is of a later version, or has no plain rules to read."""
    if (first := first_line(file)) and first[2] == "latent":
        raise no_plain_rules(file.place_of(first))


def no_plain_rules(place: Place) -> GrambitsError:
    cause = "a latent model is a product of smoothed grammars, and has no plain rules"
    return GrambitsError(cause, "use it with `treebank parse` or `treebank probability`", place)


def _checksum(text: str) -> str:
    """Return a checksum that ignores comments, white space and how accents are encoded.

    Editors and other tools may change those without harm.
    """
    text = normalise(_COMMENT.sub("", text), "words")
    content = text.encode(errors="replace").translate(None, b" \t\r\n")
    return f"{zlib.crc32(content):08x}"
