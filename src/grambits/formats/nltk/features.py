"""Read NLTK's feature grammars (.fcfg).

A category becomes a goal with one argument for each feature that its name has anywhere:

    NP[NUM=?n] -> Det N[NUM=?n, -MASS]      is      NP(N) --> Det(_), N(N, false).
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from grambits.base.files import refuse_stray_bytes
from grambits.errors import GrambitsError, Place, at
from grambits.formats.file import GrammarFile
from grambits.formats.nltk import printed
from grambits.grammar.source.expressions import Expression, Source, Text, nltk_word
from grambits.grammar.source.features.expansion import Expansion
from grambits.grammar.source.features.rules import (
    BodyPart,
    Computed,
    FeatureRule,
    Goal,
    Plain,
    Relation,
    Unbound,
    Value,
)

TYPE, SLASH = "*type*", "*slash*"
"""NLTK's names for the NP and the PP of `NP/PP`."""

_CONSTANTS = {"None": None, "True": True, "False": False}
_VARIABLE = r"\?[a-zA-Z_]\w*"
_STRING = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
_FEATURE = r"""[^\s()<>"'=\[\],-]+"""


class _Variable(NamedTuple):
    name: str


class _Formula(NamedTuple):
    """A logical expression, a tuple or a set, which NLTK fills in but does not unify."""

    text: str


_Structure = dict[str, object]
_Production = tuple[_Structure, list[_Structure | str], Place]


def read(file: GrammarFile) -> Source:
    start, productions = None, list[_Production]()
    file = file._replace(text=re.sub(f"(?m)^{printed.HEADER}", r"%start \2", file.text))
    for text, place in _lines(file):
        with at(place):
            line = _Line(text)
            if line.take(r"%\s*start\s"):
                start = line.category()
                line.expect(r"(?:#.*)?$", "the end of the line")
            elif text.startswith("%"):
                raise GrambitsError(f"{text[:40]} is not understood", "NLTK has only % start")
            else:
                head = line.category()
                line.expect("->", "->")
                productions += [(head, body, place) for body in line.bodies()]
        refuse_stray_bytes(text[: line.end], place)
    if not productions:
        raise GrambitsError("there are no rules", "check the file and --format", file.place(0))
    return _Features(productions, start or productions[0][0]).source()


def _lines(file: GrammarFile) -> Iterator[tuple[str, Place]]:
    """Yield the lines that are no comments, each joined to the next if it ends in a backslash."""
    begun, first = "", 0
    for number, line in enumerate(map(str.strip, file.text.split("\n")), 1):
        if not begun:
            first = number
            if not line or line.startswith("#"):
                continue
        if line.endswith("\\"):
            begun += line[:-1] + " "
        else:
            yield begun + line, file.place(first)
            begun = ""
    if begun:
        yield begun, file.place(first)


class _Line:
    """A recursive-descent parser for one line. `end` is where its comment begins."""

    def __init__(self, text: str) -> None:
        self.text, self.position, self.end = text, 0, len(text)

    def take(self, pattern: str, spaces: str = r"\s*") -> re.Match[str] | None:
        """Move past `pattern` if it comes next, and return the match."""
        if match := re.compile(f"{spaces}({pattern})").match(self.text, self.position):
            self.position = match.end()
        return match

    def expect(self, pattern: str, wanted: str) -> str:
        if match := self.take(pattern):
            return match[1]
        rest = self.text[self.position :].strip()
        if re.match(r"->\s*\(|\(\d+\)", rest):
            raise GrambitsError("a feature points to another", "share a variable such as ?x")
        found = f"`{rest[:40]}`" if rest else "end of the line"
        raise GrambitsError(f"unexpected {found} in a feature grammar", f"write {wanted} there")

    def bodies(self) -> Iterator[list[_Structure | str]]:
        body: list[_Structure | str] = []
        while not (comment := self.take(r"#.*|$")):
            if self.take(r"\|"):
                yield body
                body = []
            elif word := self.take("\"[^\"]*\"|'[^']*'"):
                body.append(word[1][1:-1])
            else:
                body.append(self.category())
        self.end = comment.start(1)
        yield body

    def category(self) -> _Structure:
        structure = self.structure()
        if not isinstance(structure.get(TYPE), str):
            raise GrambitsError("a category has no name of its own", "write one, as in NP[NUM=sg]")
        return structure

    def structure(self) -> _Structure:
        structure: _Structure = {}
        if not self.take(r"\["):
            name = self.expect(r"\??(?:\w|-(?!>))+", "a category or a quoted word")
            structure[TYPE] = _Variable(name) if name[0] == "?" else name
            if not self.take(r"\[", spaces=""):
                return self.with_slash(structure)
        while not self.take(r"\]"):
            sign = self.take("[+-]")
            name = self.expect(_FEATURE, "a feature such as NUM=sg or +AUX")
            if name in structure:
                raise GrambitsError(f"the feature {name} is given twice", "remove one")
            if not sign:
                self.expect("=", "=")
            structure[name] = sign[1] == "+" if sign else self.value()
            self.expect(r",|(?=\])", "a comma or ]")
        return self.with_slash(structure)

    def with_slash(self, structure: _Structure) -> _Structure:
        if self.take("/"):
            structure[SLASH] = self.structure()
        return structure

    def value(self) -> object:
        if self.take(r"(?=(?:\??[\w-]+)?\[)"):
            return self.structure()
        if match := self.take(_VARIABLE):
            return _Variable(match[1])
        if match := self.take(f"[uU]?[rR]?({_STRING})"):
            return re.sub(r"\\([\\'\"])", r"\1", match[2][1:-1])
        if match := self.take(r"-?\d{1,99}"):
            return int(match[1])
        if match := self.take(r"<.*?(?<!-)>"):
            return _Formula(match[1])
        if match := self.take(r"(?!\(\d+\)\s*[\w\[])[({]"):
            return _Formula(self.bracketed(match.start(1)))
        symbol = self.expect(r"\w+", "a value")
        return _CONSTANTS.get(symbol, symbol)

    def bracketed(self, start: int) -> str:
        unclosed = 1
        while unclosed:
            piece = self.expect(rf"{_STRING}|<.*?(?<!-)>|.", "a closing bracket")
            unclosed += {"(": 1, "{": 1, ")": -1, "}": -1}.get(piece, 0)
        return self.text[start : self.position]


class _Features:
    """Turns feature structures into the arguments of goals, and names the answers as NLTK would.

    `features` lists the features of each category, in the order of its arguments. All nested
    structures share the one list `nested`, since any two of them may be unified.
    """

    def __init__(self, productions: list[_Production], start: _Structure) -> None:
        self.productions, self.start = productions, start
        found: defaultdict[object, dict[str, None]] = defaultdict(dict)
        self.nested: dict[str, None] = {}
        parts = (part for head, body, _ in productions for part in (head, *body))
        for category in (start, *parts):
            if isinstance(category, dict):
                found[category[TYPE]] |= dict.fromkeys(category)
                self.note_nested(category)
        self.features = {name: [f for f in found[name] if f != TYPE] for name in found}
        self.variables: defaultdict[str, Unbound] = defaultdict(Unbound)

    def note_nested(self, structure: _Structure) -> None:
        for value in structure.values():
            if isinstance(value, dict):
                self.nested |= dict.fromkeys(value)
                self.note_nested(value)

    def source(self) -> Source:
        rules = []
        for head, body, place in self.productions:
            self.variables.clear()
            parts: list[BodyPart] = [
                Plain(nltk_word(part)) if isinstance(part, str) else self.goal(part)
                for part in body
            ]
            rules.append(FeatureRule(self.goal(head), parts, place))
        self.variables.clear()
        return Expansion(rules, self.goal(self.start), self).source()

    def goal(self, category: _Structure) -> Goal:
        name = category[TYPE]
        arguments = tuple([self.feature(category, feature) for feature in self.features[name]])
        return Goal(Relation(str(name), len(arguments)), arguments)

    def feature(self, structure: _Structure, name: str) -> Value:
        if name not in structure:  # NLTK gives the slash a default, so NP is not NP/PP.
            return False if name == SLASH else Unbound()
        value = structure[name]
        if isinstance(value, _Variable):
            return self.variables[value.name]
        if isinstance(value, _Formula):
            inputs = re.findall(_VARIABLE, value.text)
            if not inputs:
                return value.text
            return (Computed(value.text), *[self.variables[variable] for variable in inputs])
        if isinstance(value, dict):
            return tuple([self.feature(value, feature) for feature in self.nested])
        return value

    def name(self, predicate: Relation, arguments: Mapping[int, Value]) -> str:
        features = self.features[predicate.name]
        values = {features[position]: value for position, value in arguments.items()}
        return self.written({TYPE: predicate.name, **values}, brackets="[]")

    def written(self, structure: Mapping[str, Value], brackets: str = "") -> str:
        """Return a structure as text. `brackets` follow a name that has no features to show."""
        texts = {}
        for feature, value in structure.items():
            if isinstance(value, tuple):
                texts[feature] = self.written(dict(zip(self.nested, value, strict=True)))
            elif not isinstance(value, Unbound):
                texts[feature] = str(value)
        name, slash = texts.pop(TYPE, ""), texts.pop(SLASH, "False")
        signs = {"True": "+", "False": "-"}
        inside = ",".join(
            signs[text] + feature if text in signs else f"{feature}={text}"
            for feature, text in texts.items()
        )
        if slash != "False":
            return f"{name}[{inside}]/{slash}" if inside else f"{name}/{slash}"
        return f"{name}[{inside}]" if inside or not name else name + brackets

    def token(self, value: Value) -> Expression:
        return Text(str(value))
