"""Read and write tree-substitution grammars: one fragment a line, in brackets, with its weight.

    (S (A a) a) [0.25]
    (S (A) a)   [0.25]      # (A) is a substitution site

After the line `%all-fragments dop1`, each line is a whole tree with its count. It stands for all
the fragments of that tree, as in data-oriented parsing.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from grambits.base.files import refuse_stray_bytes
from grambits.base.tokens import normalise
from grambits.errors import GrambitsError, Notice, Place
from grambits.formats.file import GrammarFile
from grambits.grammar.classes import Unknown
from grambits.grammar.fragments import NOTHING, SHARINGS, Nodes, Stsg
from grambits.grammar.reduction import REST, reduce
from grambits.grammar.source.expressions import Expression, Production, Source, Text
from grambits.grammar.trees.brackets import BracketParser, bracketed, shallow_tree, split_brackets
from grambits.grammar.trees.outline import Inner, flatten, walk

UNKNOWN = "%unknown:"
EMPTY = "ε"

_FIRST_RULE = re.compile(r"^[^\S\n]*(?!#|%start\s)(\S.{0,13})", re.M)
_ROOT = re.compile(r"^[^\S\n]*\([^\S\n]*([^\s()]+)", re.M)
_WEIGHT = re.compile(r"(?:\[\s*([^\s\]]+)\s*\]|([^\s#]+))?\s*(?:#.*)?")
_CONTROLS = r"\x00-\x1f\x7f-\x9f\ufeff"
_SHORT_TEXT = 2000


class StsgFile(NamedTuple):
    """A grammar, with the line of each fragment and the warnings from reading it."""

    stsg: Stsg
    lines: dict[int, int]
    weighted: bool
    warnings: list[Notice]


def is_stsg(text: str) -> bool:
    first = _FIRST_RULE.search(text)
    return first is not None and bool(re.match(r"\((?!\*)|%all-fragments", first[1]))


def read(file: GrammarFile) -> Source:
    """Return each fragment as a rule from its root to its frontier."""
    stsg, lines, weighted, warnings = parse_stsg(file)
    source = Source(start=stsg.start, unit="words", as_written=True, warnings=warnings)
    leaves = Leaves(stsg.nodes)
    if stsg.sharing is None:
        for root, weight in stsg.fragments.items():
            production = _production(root, leaves, file.place(lines[root]))
            source.productions.append(production._replace(weight=weight if weighted else None))
        return source
    place = Place(file.path)
    for (head, *body), bits in reduce(stsg).bits.items():
        items = [leaves[symbol] for symbol in body if symbol != NOTHING]
        source.productions.append(Production(str(leaves[head]), items, place, 2.0**-bits))
    cause = "an all-fragments model is read as its Goodman reduction"
    warnings.append(Notice(cause, "", place, "reading"))
    if not all(production.weight for production in source.productions):
        cause = "weights below 1e-323 count as 0"
        warnings.append(Notice(cause, "set --max-depth", place, "reading"))
    return source


class Leaves(dict[int, Expression]):
    """Maps the number of a node to the item that stands for it in the body of a rule."""

    def __init__(self, nodes: Nodes) -> None:
        self.nodes = nodes

    def __missing__(self, number: int) -> Expression:
        node = self.nodes[number]
        if isinstance(node, tuple):
            # No label has a space, so these names are new.
            self[number] = f"{node[0] or 'rest'} {number}" if len(node) > 1 else node[0]
        else:
            self[number] = Text(node, whole=True) if isinstance(node, str) else node
        return self[number]


def _production(root: int, leaves: Leaves, place: Place) -> Production:
    nodes = leaves.nodes
    outline: list[Any] = [*walk(root, nodes.branch)]
    flat: tuple[list[int], list[Inner[str]]] = flatten(outline[1:-1])  # Without the root
    frontier, inner = flat
    items = [leaves[number] for number in frontier]
    return Production(nodes.label(root), items, place, inner=inner)


def parse_stsg(file: GrammarFile, start: str | None = None) -> StsgFile:
    """Return the fragments in a file. `start` overrides the file's start symbol."""
    return FragmentReader(file).read(start)


class FragmentReader(BracketParser[int]):
    """Reads a file line by line. Each distinct subtree is stored once, and known by its number."""

    def __init__(self, file: GrammarFile) -> None:
        super().__init__()
        self.file, self.line = file, 0
        self.text = normalise(file.text, "words")
        self.stsg = Stsg(Nodes(), "")
        self.roots: set[str] = set()
        self.weights: dict[str, float | None] = {}
        """The weights that have been read, by their text. Most are the same few small counts."""

    def read(self, start: str | None) -> StsgFile:
        stsg, warnings = self.stsg, []
        self.roots.update(map(unquoted, set(_ROOT.findall(self.text))))
        lines: dict[int, int] = {}
        first_unweighted, has_weights = 0, False
        for line, text in enumerate(map(str.strip, self.text.split("\n")), 1):
            self.line = line
            if not text or text.startswith("#"):
                continue
            if text.startswith("%"):
                self.directive(*re.split(r"\s#", text)[0].split())
                continue
            root, weight = self.fragment(text)
            if stsg.sharing:
                stsg.trees[root] = stsg.trees.get(root, 0.0) + (1.0 if weight is None else weight)
                continue
            if lines.setdefault(root, line) != line:
                cause = f"a duplicate fragment, first on line {lines[root]}"
                warnings.append(Notice(cause, "the two count as one", self.place(), "duplicate"))
            if weight is None:
                stsg.fragments[root] = 1.0
                first_unweighted = first_unweighted or line
            else:
                stsg.fragments[root] = stsg.fragments.get(root, 0.0) + weight
                has_weights = True
        if first_unweighted and has_weights:
            self.line = first_unweighted
            raise self.refusal("this fragment has no weight, but others have one", "give it one")
        stsg.start = start or stsg.start
        self.finish()
        return StsgFile(stsg, lines, not first_unweighted, warnings)

    def finish(self) -> None:
        """Check the grammar as a whole, and choose its start symbol if none was given."""
        stsg, self.line = self.stsg, 0
        weights = stsg.trees if stsg.sharing else stsg.fragments
        if not weights:
            raise self.refusal("there are no fragments", "write them as (S (A) a) [0.5]")
        if not 0 < sum(weights.values()) * len(self.text) < math.inf:
            raise self.refusal("the weights are all 0, or too large to add", "give probabilities")
        stsg.start = stsg.start or stsg.nodes.label(next(iter(weights)))
        if stsg.start not in self.roots:
            raise self.refusal(f"no fragment has the root {stsg.start}", "name another start")

    def directive(self, name: str, *arguments: str) -> None:
        stsg = self.stsg
        refuse_stray_bytes(" ".join((name, *arguments)), self.place())
        if name == "%start" and len(arguments) == 1:
            stsg.start = unquoted(arguments[0])
        elif name == "%all-fragments" and not stsg.sharing and " ".join(arguments) in SHARINGS:
            stsg.sharing = SHARINGS[SHARINGS.index(arguments[0])]
            if not all(map(stsg.nodes.is_tag, stsg.fragments)):
                raise self.refusal("only tags above words may come before this", "move it up")
        else:
            remedy = f"write %start LABEL, or one %all-fragments {'|'.join(SHARINGS)}"
            raise self.refusal(f"{name[:40]} is not understood", remedy)

    def fragment(self, text: str) -> tuple[int, float | None]:
        """Return the number of the root of the tree on a line, and its weight if it has one."""
        if match := shallow_tree(text):
            root, rest = self.shared(match[0]), text[match.end() :].lstrip()
        else:
            tokens = iter(split_brackets(text))
            root, rest = self.tree(tokens), " ".join(tokens)
        if not self.stsg.nodes.children(root):
            raise self.refusal("a site alone is no fragment", f"write (A {EMPTY}) for no words")
        if rest not in self.weights:
            self.weights[rest] = self.weight(rest)
        return root, self.weights[rest]

    def innermost(self, label: str = "", *words: str) -> int:
        if words == (label,):  # Penn trees have (, ,) and (TO TO), and no grammar needs A -> A.
            return self.branch(label, [self.word(label)])
        return super().innermost(label, *words)

    def branch(self, label: str, children: list[int]) -> int:
        if label == REST:
            raise self.refusal("a bracket has no label", "give it one")
        if not label.isascii():
            refuse_stray_bytes(label, self.place())
        return self.stsg.nodes.number((unquoted(label), *children))

    def leaf(self, word: str) -> int:
        """Return the node for a bare word. One that labels some root is a substitution site."""
        is_plain = unquoted(word) == word and not word.startswith(UNKNOWN)
        if is_plain and word in self.roots and not self.stsg.sharing:
            return self.branch(word, [])
        return self.word(word)

    def word(self, token: str) -> int:
        refuse_stray_bytes(token, self.place())
        if token.startswith(UNKNOWN):
            return self.stsg.nodes.number(Unknown(token.removeprefix(UNKNOWN)))
        if token == EMPTY:
            return NOTHING
        return self.stsg.nodes.number(normalise(unquoted(token), "words"))

    def weight(self, text: str) -> float | None:
        """Return the weight in the text after a tree, such as `[0.5]` or `1/3`, if there is one."""
        match = _WEIGHT.fullmatch(text)
        if match and not match.lastindex:
            return None
        numerator, _, denominator = (match[match.lastindex or 0] if match else "").partition("/")
        try:
            weight = float(numerator) / float(denominator or 1)
        except (ValueError, ZeroDivisionError):
            weight = math.nan
        if not 0 <= weight < math.inf:
            refuse_stray_bytes(text, self.place())
            raise self.refusal(f"{text[:40]!r} is no weight", "end the line with [0.5] or [1/3]")
        return weight

    def place(self) -> Place:
        return self.file.place(self.line)

    def refusal(self, cause: str, remedy: str) -> GrambitsError:
        return GrambitsError(cause, remedy, self.place())


def unquoted(token: str) -> str:
    """Return the text of a JSON string. Any other token stands for itself."""
    if len(token) > 2 and token[0] == '"':
        with suppress(ValueError):
            return str(json.loads(token).encode().decode())
    return token


@lru_cache(maxsize=2**12)
def quoted_if_needed(text: str, is_ambiguous: bool = False) -> str:
    """Return a label or a word as it is or, where that would be misread, as a JSON string."""
    is_special = re.search(rf'[\s()#{_CONTROLS}]|^"|^{UNKNOWN}|^{EMPTY}$', text)
    if _is_composed(text) and not is_special and not is_ambiguous:
        return text
    quoted = _with_escapes(json.dumps(text, ensure_ascii=False))
    # The reader composes accents, even with the letter that ends an escape.
    return quoted if _is_composed(quoted) else _with_escapes(json.dumps(text))


def _is_composed(text: str) -> bool:
    return normalise(text, "words") == text


def _with_escapes(quoted: str) -> str:
    return re.sub(rf"[\s(){_CONTROLS}]", lambda match: f"\\u{ord(match[0]):04x}", quoted)


def to_stsg(stsg: Stsg) -> str:
    """Return text that `parse_stsg` reads back as the same grammar."""
    texts = _short_texts(stsg.nodes)
    lines = [f"%start {quoted_if_needed(stsg.start)}", *_lines(stsg.nodes, stsg.fragments, texts)]
    if stsg.sharing:
        lines += [f"%all-fragments {stsg.sharing}", *_lines(stsg.nodes, stsg.trees, texts)]
    return "\n".join(lines) + "\n"


def _short_texts(nodes: Nodes) -> list[str]:
    """Return the text of each node, or "" if it is long.

    Keeping the long ones would take memory in the square of a tree's depth.
    """
    labels = {node[0] for node in nodes if isinstance(node, tuple)}
    texts: list[str] = []
    for node in nodes:
        if isinstance(node, tuple):
            parts = [quoted_if_needed(node[0]), *[texts[child] for child in node[1:]]]
            text = f"({' '.join(parts)})"
            is_short = all(parts) and len(text) < _SHORT_TEXT
            texts.append(text if is_short or len(node) == 1 else "")
        elif isinstance(node, Unknown):
            texts.append(UNKNOWN + node.shape)
        else:
            texts.append(quoted_if_needed(node, node in labels) if node else EMPTY)
    return texts


def _lines(nodes: Nodes, weights: dict[int, float], texts: list[str]) -> Iterator[str]:
    def branch(number: int) -> tuple[str, tuple[int, ...]] | None:
        return None if texts[number] else (nodes.label(number), nodes.children(number))

    for root, weight in weights.items():
        text = texts[root] or bracketed(walk(root, branch), quoted_if_needed, texts.__getitem__)
        yield f"{text} {weight_text(weight)}"


def weight_text(weight: float) -> str:
    return f"[{repr(float(weight)).removesuffix('.0')}]"
