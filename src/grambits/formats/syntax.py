"""What the readers share: running a Lark parser, reporting its errors, and building EBNF."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken

from grambits.base.files import SURROGATE, refuse_stray_bytes
from grambits.errors import GrambitsError, Notice, Place, at
from grambits.formats.file import GrammarFile, has_marks
from grambits.grammar.classes import ANY
from grambits.grammar.source.expressions import (
    Action,
    Expression,
    Group,
    Pattern,
    Production,
    Repeat,
    Source,
    substituted,
    walk,
)

Alternatives = list[tuple[int, list[Expression]]]
"""The items of each alternative, after the line of the bar before it. The first has line 0."""

COUNTS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
"""The least and the most times that each operator repeats its item."""


class NotationError(GrambitsError):
    """The text does not follow a notation, and so may be in another."""


class Syntax(Transformer[Token, Any]):
    """Builds expressions while a file is parsed with the grammar `notations/<name>.lark`.

    Lark calls the method that is named after a rule as soon as it reduces that rule, so deep
    nesting needs no recursion. `title` names the format in messages. One instance serves every
    thread, so it must keep no state.
    """

    name: str
    title: str

    def alternatives(self, children: list[Any]) -> Alternatives:
        lines = [0, *(bar.end_line for bar in children[1::2])]
        return list(zip(lines, children[::2], strict=True))

    def sequence(self, children: list[Expression]) -> list[Expression]:
        return children

    def reference(self, children: list[Token]) -> Expression:
        return str(children[0])

    def wildcard(self, children: list[Token]) -> Expression:
        return ANY

    def regex(self, children: list[Token]) -> Expression:
        return pattern(children[0])

    def action(self, children: list[tuple[str, Token]]) -> Expression:
        return Action(children[0][1].line or 0)

    def group(self, children: list[Alternatives]) -> Expression:
        return Group([items for _, items in children[-1]])

    def optional(self, children: list[Alternatives]) -> Expression:
        return Repeat(self.group(children), 0, 1)

    def repeat(self, children: list[Any]) -> Expression:
        """Return the repeat for an item and `?`, `*`, `+`, `{m}`, `{m,}`, `{,n}` or `{m,n}`."""
        item, operator = children
        if operator[0] in COUNTS:
            return Repeat(item, *COUNTS[operator[0]], lazy=operator[1:] == "?")
        least, comma, most = (part.strip() for part in operator[1:-1].partition(","))
        return counted(item, least, most if comma else least)

    def __default__(self, data: str, children: list[Any], meta: Any) -> Any:
        # Lark gathers repeats in trees of its own, whose names begin with an underscore.
        if data.startswith("_"):
            return super().__default__(data, children, meta)  # type: ignore[no-untyped-call]
        return (str(data), *children)


def counted(item: Expression, least: str, most: str) -> Repeat:
    """Return a repeat whose bounds are given as digits. An empty string is no bound."""
    # Thirty digits are past any limit, and `int` refuses thousands.
    return Repeat(item, int(least[:30] or 0), int(most[:30]) if most else None)


def productions(
    file: GrammarFile, head: str, line: int | None, alternatives: Alternatives
) -> list[Production]:
    """Return a production for each alternative of the rule that begins on `line`."""
    return [
        Production(head, items, file.place(bar_line or line)) for bar_line, items in alternatives
    ]


def nodes_in(rules: Iterable[Production]) -> list[Expression]:
    """Return the distinct expressions in the bodies of `rules`, at any depth."""
    return walk(item for rule in rules for item in rule.items)


def with_leaves_replaced(
    rules: Iterable[Production], replace: Callable[[Expression], Expression]
) -> list[Production]:
    """Return copies of `rules` with `replace` applied to each leaf and each difference."""
    return [
        rule._replace(items=[substituted(item, replace) for item in rule.items]) for rule in rules
    ]


def ignored_as_token(ignored: Production, source: Source) -> Production:
    """Return the production to ignore. If it joins a pattern to other items, make it a token first.

    The parts of a token may have to be matched as one regular expression.
    """
    has_pattern = any(isinstance(node, Pattern) for node in walk(ignored.items))
    if len(ignored.items) == 1 or not has_pattern:
        return ignored
    name = f"ignored {len(source.ignored) + 1}"
    source.tokens.add(name)
    source.productions.append(ignored._replace(head=name))
    return ignored._replace(items=[name])


def warn_of_actions(source: Source, remedy: str = "what they reject counts as derived") -> None:
    """Add a warning to `source` if it has actions or predicates, since they are never run."""
    places = [
        rule.place._replace(line=node.line)
        for rule in source.productions
        for node in walk(rule.items)
        if isinstance(node, Action)
    ]
    if places:
        cause = f"actions and predicates are passed over ({len(places)} in all)"
        source.warnings.append(Notice(cause, remedy, min(places), "reading"))


def refusal(cause: str, remedy: str, token: Token) -> GrambitsError:
    """Return an error at a token, for a `Syntax` to raise. `parse` adds the file's path."""
    return GrambitsError(cause, remedy, Place(line=token.line or 0))


def parse(syntax: type[Syntax], file: GrammarFile) -> list[Any]:
    """Return the statements of a file, as the methods of `syntax` build them.

    A rule of the notation that has no method gives a tuple of its name and its children.
    """
    parser, text = _parser(syntax, has_marks(file.text)), file.text + "\n"
    try:
        if not text.isascii() and SURROGATE.search(text):
            for token in parser.parse_interactive(text).iter_parse():
                if not token.type.startswith(("_", "BAR")):  # These may take in comments.
                    refuse_stray_bytes(token, file.place(token.line))
        with at(file.place(0)):
            parsed: Any = parser.parse(text)
    except UnexpectedInput as error:
        raise _unexpected(error, syntax.title, file) from None
    return list(parsed[1:])


@cache
def _parser(syntax: type[Syntax], marks: bool) -> Lark:
    folder = Path(__file__).parent / "notations"
    rules = (folder / f"{syntax.name}.lark").read_text("utf-8")
    return Lark(rules, parser="lalr", transformer=syntax(), import_paths=[str(folder)], regex=marks)


def _unexpected(error: UnexpectedInput, title: str, file: GrammarFile) -> GrambitsError:
    place = file.place(min(max(error.line, 1), file.text.rstrip().count("\n") + 1))
    rest = file.text[error.pos_in_stream :].partition("\n")[0].strip()
    refuse_stray_bytes(rest, place)
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        found = "end of the file"
    else:
        found = f"`{rest[:40]}`" if rest else "end of the line"
    if rest[:1] in ("'", '"') and rest.count(rest[0]) == 1:
        return GrambitsError(f"the quote in {found} is not closed", "close it on its line", place)
    return NotationError(
        f"unexpected {found} in {title}", "mend the rule, or name another --format", place
    )


def terminal(syntax: type[Syntax], name: str) -> str:
    """Return the regular expression of one of a notation's terminals."""
    return str(_parser(syntax, False).get_terminal(name).pattern.to_regexp())


def pattern(token: Token) -> Pattern:
    """Return the pattern in a token `/regex/flags`, which may have a prefix such as `%`."""
    regex, _, flags = token.partition("/")[2].rpartition("/")
    flags = flags.replace("l", "")  # Python has locales only for bytes.
    if "x" in flags:
        regex += "\n"  # The last line may be a comment.
    return Pattern(f"(?{flags}:{regex})" if flags else regex)
