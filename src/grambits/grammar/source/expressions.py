"""A grammar as its author wrote it, with groups, repeats and patterns.

The reader of every format returns a `Source`, and expansion.py turns that into plain rules.
Expressions compare by identity, so that hashing one never walks a deep nest of brackets.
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
    """A literal. It is split into tokens as the corpus is, unless it is to stay `whole`.

    `flags` are those of a regular expression: `i` for either case, and `ai` for either case of
    ASCII letters only.
    """

    text: str
    whole: bool = False
    flags: str = ""


def nltk_word(text: str) -> Text:
    """Return a literal that stays one word even if it holds white space, as NLTK's do."""
    return Text(text, whole=has_space(text))


class End(Text):
    """ANTLR's `EOF`. It matches no text, but a lazy repeat before it runs on to the end."""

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
    """`item`, from `least` to `most` times. A `most` of None is no limit.

    Whether it is `lazy` matters only inside a token.
    """

    item: Expression
    least: int
    most: int | None
    lazy: bool = False


@dataclass(eq=False, slots=True)
class Without:
    """The texts that `item` matches and `excluded` does not. Neither may be recursive."""

    item: Expression
    excluded: Expression


Expression = Name | Text | Pattern | TokenClass | Group | Repeat | Without


class Production(NamedTuple):
    """One alternative of `head`. For a tree fragment, `inner` has its nodes as spans of `items`."""

    head: Name
    items: Sequence[Expression]
    place: Place
    weight: float | None = None
    inner: Sequence[Inner[Name]] = ()


class LexerRule(NamedTuple):
    """One alternative of a rule of ANTLR's lexer. That of a `fragment` rule has no `mode`."""

    production: Production
    mode: int | None
    ending: Ending


class LexerRules(NamedTuple):
    """The `rules` of ANTLR's lexer in order of priority, and the token type of each literal.

    `closing` names the tokens that lexer code adds, without text, if a text does not end in one.
    """

    rules: Sequence[LexerRule]
    literals: Mapping[str, Name]
    closing: Sequence[Name] = ()


@dataclass
class Source:
    """All that a reader finds in a grammar file.

    `start`, `unit` and `as_written` are the file's own defaults, which options override.
    """

    productions: list[Production] = field(default_factory=list)
    start: Name | None = None
    unit: Unit = "chars"
    as_written: bool = False
    tokens: set[Name] = field(default_factory=set)
    """The names that a lexer would match whole, with no ignored text inside."""
    unions: set[Name] = field(default_factory=set)
    """The tokens whose alternatives a lexer matches one by one, and not as a single pattern."""
    ignored: list[Production] = field(default_factory=list)
    """Text that may stand between tokens. In a `lexer`, each head is a token type."""
    ignores_as_lark: bool = False
    """Whether ignored text must be the one match that Python finds. Ignored productions with the
    same head are then the alternatives of one pattern."""
    library: set[Name] = field(default_factory=set)
    """The names whose rules are part of the grammar only if something uses them."""
    declared: set[Name] = field(default_factory=set)
    """Tokens that a lexer elsewhere makes. Over words, each matches the word that is its name."""
    warnings: list[Notice] = field(default_factory=list)
    usual_start: Name | None = "start"
    """The start symbol if there is no `start` and it has a rule. Otherwise the first rule's is."""
    start_notice: Notice | None = None
    """Why the start symbol is uncertain, for a user who has not named one."""
    lexer: LexerRules | None = None
    foot: Name | None = None

    def definitions(self) -> dict[Name, list[Production]]:
        found: dict[Name, list[Production]] = {}
        for production in self.productions:
            found.setdefault(production.head, []).append(production)
        return found

    def counted_names(self, start: Name, ignored: Sequence[Production]) -> set[Name]:
        """Return the names whose rules cost bits: all but the unused names of the library."""
        definitions = self.definitions()
        counted = {start, *(definitions.keys() - self.library)}
        if self.library:
            waiting = [ignored, *(definitions[name] for name in counted)]
            for productions in waiting:
                for node in expressions_in(productions):
                    if isinstance(node, Name) and node in definitions and node not in counted:
                        counted.add(node)
                        waiting.append(definitions[node])
        return counted


def parts(node: Expression) -> Sequence[Expression]:
    """Return the expressions directly inside `node`."""
    if isinstance(node, Group):
        return [item for items in node.alternatives for item in items]
    if isinstance(node, Repeat):
        return [node.item] if node.most != 0 else []
    return [node.item, node.excluded] if isinstance(node, Without) else ()


def walk(nodes: Iterable[Expression]) -> list[Expression]:
    """Return `nodes` and everything inside them, each once, outer ones first."""
    found = list(dict.fromkeys(nodes))
    seen = set(found)
    for node in found:
        fresh = [part for part in dict.fromkeys(parts(node)) if part not in seen]
        seen.update(fresh)
        found += fresh
    return found


def expressions_in(productions: Iterable[Production]) -> list[Expression]:
    return walk(item for production in productions for item in production.items)


class CycleError(Exception):
    """An expression's value depends on itself. The argument is the set of unfinished ones."""


def evaluate(
    root: Expression,
    values: dict[Expression, T],
    value_of: Callable[[Expression], T],
    needs: Callable[[Expression], Sequence[Expression]] = parts,
) -> T:
    """Return the value of `root`, working from the leaves up without recursion.

    Every value is kept in `values`. `value_of` is called for a node once all that it `needs` is
    there.
    """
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
    """Return a copy of `root`, with `replace` applied to each leaf and each `Without`."""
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
