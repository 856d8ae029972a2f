"""A grammar as its author wrote it: what every reader returns, and `expansion` makes plain.

Nodes compare by identity, so that hashing one never walks a deep nest of brackets.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from grambits.base.tokens import Unit, has_space
from grambits.errors import Notice, Place
from grambits.grammar.classes import TokenClass
from grambits.grammar.scanner import Ending
from grambits.grammar.trees.outline import Inner

T = TypeVar("T")

Name = str


@dataclass(eq=False, slots=True)
class Text:
    """A literal, to be split into tokens as the corpus is. If `whole`, it is one token as it is.

    `flags` are those of a regular expression: `i` for either case, `ai` for ASCII letters only.
    """

    text: str
    whole: bool = False
    flags: str = ""


def nltk_word(text: str) -> Text:
    """Return a literal that stays one word even if it holds white space, as NLTK's do."""
    return Text(text, whole=has_space(text))


class End(Text):
    """`EOF`. It is dropped, but a lazy repeat before it does not stop at once."""

    def __init__(self) -> None:
        super().__init__("")


class Action(Text):
    """Code in another language. It matches no text, and is not run."""

    def __init__(self, line: int) -> None:
        super().__init__("")
        self.line = line


class Predicate(Action):
    """Code that decides whether a rule may go on."""


@dataclass(eq=False, slots=True)
class Pattern:
    """A regular expression in Python's notation."""

    regex: str


@dataclass(eq=False, slots=True)
class Group:
    alternatives: Sequence[Sequence[Expression]]


@dataclass(eq=False, slots=True)
class Repeat:
    """`item`, from `least` to `most` times. Laziness matters only inside a token."""

    item: Expression
    least: int
    most: int | None
    lazy: bool = False


@dataclass(eq=False, slots=True)
class Without:
    """What `item` matches and `excluded` does not. Neither may be recursive."""

    item: Expression
    excluded: Expression


Expression = Name | Text | Pattern | TokenClass | Group | Repeat | Without


class Production(NamedTuple):
    """One alternative of `head`. `inner` holds a fragment's nodes, as spans of `items`."""

    head: Name
    items: Sequence[Expression]
    place: Place
    weight: float | None = None
    inner: Sequence[Inner[Name]] = ()


class LexerRule(NamedTuple):
    """One alternative as a lexer tries it. A fragment has no `mode`."""

    production: Production
    mode: int | None
    ending: Ending


class LexerRules(NamedTuple):
    """`rules` are in order of priority. `literals` has the type of each literal in the parser.

    Lexer code adds one of the `closing` tokens, without text, where a text ends without it.
    """

    rules: Sequence[LexerRule]
    literals: Mapping[str, Name]
    closing: Sequence[Name] = ()


@dataclass
class Source:
    """`start`, `unit` and `as_written` are the file's own defaults, which options override.

    `tokens` are the names that a scanner would match whole. `ignored` text may stand between
    tokens; a `lexer` knows it by its productions' heads. `library` names count only where used.
    `declared` tokens are left to a scanner elsewhere: at word level each is the word of its name.
    `unions` are tokens whose alternatives a lexer matches each on its own, and not as one pattern.
    With `ignores_as_lark`, ignored text is the one match that Python finds. Ignored productions
    that share a head are then alternatives of one pattern.

    Without a `start`, the rule named `usual_start` is the start symbol, and else the first rule.
    `start_notice` says why a start symbol is uncertain, to a user who has not named one.
    """

    productions: list[Production] = field(default_factory=list)
    start: Name | None = None
    unit: Unit = "chars"
    as_written: bool = False
    tokens: set[Name] = field(default_factory=set)
    unions: set[Name] = field(default_factory=set)
    ignored: list[Production] = field(default_factory=list)
    ignores_as_lark: bool = False
    library: set[Name] = field(default_factory=set)
    declared: set[Name] = field(default_factory=set)
    warnings: list[Notice] = field(default_factory=list)
    usual_start: Name | None = "start"
    start_notice: Notice | None = None
    lexer: LexerRules | None = None
    foot: Name | None = None

    def definitions(self) -> dict[Name, list[Production]]:
        found: dict[Name, list[Production]] = {}
        for production in self.productions:
            found.setdefault(production.head, []).append(production)
        return found

    def counted_names(self, start: Name, ignored: Sequence[Production]) -> set[Name]:
        """Those whose rules are paid for: all but what the library has and nothing uses."""
        definitions = self.definitions()
        counted = {start, *(definitions.keys() - self.library)}
        if self.library:
            waiting = [ignored, *(definitions[name] for name in counted)]
            for productions in waiting:
                for node in walk(item for production in productions for item in production.items):
                    if isinstance(node, Name) and node in definitions and node not in counted:
                        counted.add(node)
                        waiting.append(definitions[node])
        return counted


def parts(node: Expression) -> Sequence[Expression]:
    if isinstance(node, Group):
        return [item for items in node.alternatives for item in items]
    if isinstance(node, Repeat):
        return [node.item] if node.most != 0 else []
    return [node.item, node.excluded] if isinstance(node, Without) else ()


def walk(nodes: Iterable[Expression]) -> list[Expression]:
    """`nodes` and everything inside them, each once, outer ones first."""
    found = list(dict.fromkeys(nodes))
    seen = set(found)
    for node in found:
        fresh = [part for part in dict.fromkeys(parts(node)) if part not in seen]
        seen.update(fresh)
        found += fresh
    return found


class CycleError(Exception):
    """An expression was needed for its own value. The argument is all that waited for it."""


def evaluate(
    root: Expression,
    values: dict[Expression, T],
    value_of: Callable[[Expression], T],
    needs: Callable[[Expression], Sequence[Expression]] = parts,
) -> T:
    """Fill in `values` from the leaves up: `value_of` finds there all that a node `needs`."""
    waiting = [(root, False)]
    entered: set[Expression] = set()
    while waiting:
        node, ready = waiting.pop()
        if ready:
            values[node] = value_of(node)
        elif node not in values:
            if node in entered:
                raise CycleError({other for other in entered if other not in values})
            entered.add(node)
            waiting.append((node, True))
            waiting += [(part, False) for part in reversed(needs(node))]
    return values[root]


def substituted(root: Expression, replace: Callable[[Expression], Expression]) -> Expression:
    """A copy of `root` with `replace` applied to each leaf and each difference."""
    copies: dict[Expression, Expression] = {}

    def copy(node: Expression) -> Expression:
        if isinstance(node, Group):
            return Group([[copies[item] for item in items] for items in node.alternatives])
        if isinstance(node, Repeat):
            return Repeat(copies.get(node.item, node.item), node.least, node.most, node.lazy)
        if isinstance(node, Without):
            return replace(Without(copies[node.item], copies[node.excluded]))
        return replace(node)

    return evaluate(root, copies, copy)
