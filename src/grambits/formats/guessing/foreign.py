"""Recognise the formats that grambits does not read, so that none is misread as another."""

from __future__ import annotations

import re
from pathlib import PurePath
from typing import NamedTuple

from grambits.errors import GrambitsError
from grambits.formats.file import GrammarFile
from grambits.formats.guessing.detection import by_content


class _Foreign(NamedTuple):
    """A format, with two regular expressions that recognise it.

    `sign` is searched for after every reader has failed, to give a better message. `lookalike` is
    searched for first. It matches files that a reader would accept, but with the wrong meaning.
    Both see the text without its comments, and with every literal as `""`.
    """

    title: str
    extensions: str
    sign: str
    lookalike: str = ""


_FOREIGN = [
    _Foreign("tree-sitter", "", r'\bgrammar\s*\((?:\s*\w+\s*,)?\s*\{|"rules"\s*:\s*\{'),
    _Foreign("JSON Schema", "", r'"(?:\$schema|properties)"\s*:'),
    _Foreign(
        "pest",
        ".pest",
        r"^\w+\s*=\s*[_@$!]\s*\{|^\w+\s*=\s*\{[^}]{0,999}~",
        # Every rule is in braces, and none ends in the semicolon that ISO's EBNF asks for.
        r"\A(?:\s*+\w++\s*+=\s*+_?\{(?:[^{}:]|\{[0-9, ]+\})*\})+\s*\Z",
    ),
    _Foreign(
        "Fandango",
        ".fan",
        r"^(?:where|forall|exists|minimizing|maximizing)\b.*<\w+>",
        r'^<\w+>\s*::=(?=.*"").*(?:\b(?:r|b|rb|br)""|\s:=\s+[\w.]+\()|^where\b.*<\w+>',
    ),
    _Foreign(
        "nearley",
        ".ne",
        r'^@(?:builtin|include|lexer|preprocessor)\b|\{%|[\w")\]]:[?*+](?!\S)',
        # `null` is its empty alternative, and has no rule.
        r"\A(?=\s*+\w++\s*+->)(?!(?s:.*)\bnull\s*+->)(?s:.*?)(?:->|\|)\s*+null[ \t]*+(?:$|\|)",
    ),
    _Foreign("Ohm", ".ohm", r"\A\s*\w+(?:\s*<:\s*\w+)?\s*\{\s*\w+[^=\n]*\s*="),
    _Foreign("TatSu", ".tatsu", r"^@@\w+\s*::"),
    _Foreign("JavaCC", ".jj .jjt", r"\bPARSER_BEGIN\s*\("),
    _Foreign("JSGF", ".jsgf", r"^public\s+<\w+>\s*="),
    _Foreign("Xtext or textX", ".xtext .tx", r"^grammar\s+[\w.]+\s+with\b"),
    _Foreign("LALRPOP", ".lalrpop", r"^grammar\s*;"),
    _Foreign("Lezer", "", r"^@top\s+\w+\s*\{"),
    _Foreign(
        "a PEG (parsing expression grammar)",
        ".peg .pegjs .peggy .leg .treetop",
        r"^[ \t]*+\w+\s*(?:<-|←)|^\w+\s*=[^{}]{0,999}\{\s*return\b"
        r'|\s(?:~r?|@)""|\A\s*\{\{|^\w+\s*=.*\s[!&](?:""|[\w(\[.])',
    ),
]

_KEYS = r'"(?:rules|\$schema|properties)"(?=\s*:)'
_LITERAL_OR_COMMENT = (
    rf"""({_KEYS})|("(?:\\.|[^"\\\n])*"|(?<![\w>]{{2}})'(?:\\.|[^'\\\n])*')|//.*|#.*"""
)
_CHARACTERS_LOOKED_AT = 20_000


def refuse_a_lookalike(file: GrammarFile) -> None:
    """Raise an error if the file is in a foreign format that one of the readers might accept."""
    suffix, bare = PurePath(file.path).suffix.lower(), ""
    if suffix not in (".cfg", ".ebnf", ".json", ".pcfg"):  # These say which is meant.
        bare = _bare(file)
    for foreign in _FOREIGN:
        if suffix in foreign.extensions.split():
            raise _refusal(foreign, file, 0)
        if bare and foreign.lookalike and (found := re.search(foreign.lookalike, bare, re.M)):
            raise _refusal(foreign, file, _line(found))


def refuse_by_name(file: GrammarFile) -> None:
    """Raise an error that names the format of an unreadable file, if it is a known foreign one."""
    if by_content(file.text) in (["yacc", "lark"], ["antlr"]):
        return  # The code in their actions may look like anything.
    bare = _bare(file)
    for foreign in _FOREIGN:
        if found := re.search(foreign.sign, bare, re.M):
            raise _refusal(foreign, file, _line(found)) from None


def _bare(file: GrammarFile) -> str:
    """Return the beginning of the file, without its comments and with every literal as `""`."""
    text = file.text[:_CHARACTERS_LOOKED_AT]
    return re.sub(_LITERAL_OR_COMMENT, lambda match: match[1] or ('""' if match[2] else ""), text)


def _line(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.end() - len(match[0].lstrip())) + 1


def _refusal(foreign: _Foreign, file: GrammarFile, line: int) -> GrambitsError:
    return GrambitsError(
        f"this looks like {foreign.title}, which grambits does not read",
        "rewrite it in Lark or EBNF, or name its format with --format",
        file.place(line),
    )
