"""Read Lark grammars, with their imports and templates."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import lark
from lark import Token

from grambits import limits
from grambits.base.names import Names
from grambits.base.tokens import UNITS
from grambits.errors import GrambitsError, Notice, Place
from grambits.formats import llguidance
from grambits.formats.escapes import CONTROLS, HEX_CODES, Escapes, span, themselves
from grambits.formats.file import GrammarFile
from grambits.formats.syntax import (
    Syntax,
    counted,
    ignored_as_token,
    parse,
    pattern,
    productions,
    with_leaves_replaced,
)
from grambits.grammar.source.expressions import (
    Expression,
    Name,
    Pattern,
    Production,
    Source,
    Text,
    substituted,
    walk,
)

# A word as `to_lark` writes it, such as /the(?!\S)/. It is read back as a literal.
_EXPORTED_WORD = re.compile(
    r"(?<=[ (])/((?:\\[^\w ]|\\x22|[^\s\\/.^$*+?{}()\[\]|])+)(?:\(\?![^/ ]+\))?/"
)
_ESCAPES = Escapes(CONTROLS | {"f": "\f"} | themselves('\\"'), HEX_CODES, keep_others=True)
_REGEX_ESCAPES = Escapes(CONTROLS | {"f": "\f"}, HEX_CODES, keep_others=True)
_LIBRARY = Path(lark.__file__).parent / "grammars"


class _Use(str):
    """A use of a template, such as `list{item}`. As a string, it is the name of that instance."""

    template: Name
    arguments: Sequence[Expression]

    def __new__(cls, template: Name, arguments: Sequence[Expression]) -> _Use:
        name = f"{template}{{{','.join(map(_as_text, arguments))}}}"
        if len(name) > limits.TEMPLATE_USES:
            raise _endless_templates()
        use = super().__new__(cls, name)
        use.template, use.arguments = template, arguments
        return use


def _as_text(argument: Expression) -> str:
    if isinstance(argument, Text):
        return repr(argument.text) + argument.flags
    return f"/{argument.regex}/" if isinstance(argument, Pattern) else str(argument)


def _endless_templates() -> GrambitsError:
    return GrambitsError("the templates expand without end", "make a recursive use no larger")


class _Lark(Syntax):
    name, title = "lark", "a Lark grammar"

    def text(self, children: list[Token]) -> Text:
        quoted = children[0].update(value=children[0].removesuffix("i"))
        return Text(_ESCAPES.literal(quoted), flags="i" if children[0].endswith("i") else "")

    def regex(self, children: list[Token]) -> Expression:
        r"""Return a pattern as Lark reads it: `\x2a` is the operator `*`, and `\\"` is a quote."""
        token = children[0]
        text = re.sub(r'\\\\(?=")|(\\.)', r"\1", token, flags=re.DOTALL)
        return pattern(token.update(value=_REGEX_ESCAPES.decode(text, token)))

    def range(self, children: list[Token]) -> Expression:
        low, high = (_ESCAPES.decode(end[1:-1], end) for end in children)
        return span(low, high, children[0])

    def times(self, children: list[Any]) -> Expression:
        item, least, most = children
        return counted(item, least, most or least)

    def option(self, children: list[Any]) -> tuple[str, Expression | None]:
        return str(children[0]), children[1]

    def use(self, children: list[Any]) -> Expression:
        return _Use(str(children[0]), children[1:])


@dataclass
class _Definition:
    productions: list[Production]
    parameters: Sequence[Name] = ()
    is_token: bool = False
    imported: bool = False


@dataclass
class _Module:
    definitions: dict[Name, _Definition] = field(default_factory=dict)
    ignored: list[Production] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)


def read(file: GrammarFile) -> Source:
    source = Source(ignores_as_lark=True)
    if unit := re.search(r"^// grambits: tokens (words|text)\b", file.text, re.M):
        source.unit = UNITS[UNITS.index(unit[1])]
        file = file._replace(text=_EXPORTED_WORD.sub(_as_literal, file.text))
    module = _module(file, [])
    source.warnings += module.warnings
    for name, definition in module.definitions.items():
        if not definition.parameters:
            source.productions += definition.productions
        if definition.is_token:
            source.tokens.add(name)
        if definition.imported:
            source.library.add(name)
        if not definition.productions:
            source.declared.add(name)
    for production in module.ignored:
        source.ignored.append(ignored_as_token(production, source))
    _add_instances(source, module.definitions)
    if "ε" in file.text and "ε" not in module.definitions:  # Arvada prints it for an empty body.
        source.productions = with_leaves_replaced(source.productions, _without_epsilon)
    return source


def _as_literal(word: re.Match[str]) -> str:
    return '"' + re.sub(r"\\([^\\x])|(\\.)", r"\1\2", word[1]) + '"'


def _without_epsilon(leaf: Expression) -> Expression:
    return Text("") if leaf == "ε" else leaf


def _module(file: GrammarFile, opened: list[str]) -> _Module:
    """Read one file and all that it imports. `opened` collects the paths of imported files."""
    module = _Module()
    statements = parse(_Lark, file)
    for dotted, aliases in _imports(statements).items():
        module.definitions |= _imported(file, dotted, aliases, opened)
    for kind, *parts in statements:
        if kind == "definition":
            _define(module, file, kind, *parts)
        elif kind in ("override", "extend"):
            _define(module, file, kind, *parts[0][1:])
        elif kind == "ignore":
            head = f"%ignore {len(module.ignored)}"
            module.ignored += productions(file, head, parts[0].line, parts[1])
        elif kind == "declare":
            module.definitions |= {str(name): _Definition([], is_token=True) for name in parts}
    if module.ignored and any(kind == "settings" for kind, *_ in statements):
        module.warnings.append(llguidance.ignored_text_notice(module.ignored[0].place))
    return module


def _imports(statements: list[Any]) -> dict[tuple[str, ...], dict[Token, Name]]:
    """Return the path of each imported module, with the alias of each name taken from it."""
    imports: dict[tuple[str, ...], dict[Token, Name]] = {}
    for kind, *parts in statements:
        if kind not in ("import", "import_many"):
            continue
        # A first dot is kept, since it makes the path relative.
        path = [part for index, part in enumerate(parts[0][1:]) if part != "." or index == 0]
        if kind == "import":
            name = path.pop()
            aliases = {name: parts[1] or name}
        else:
            aliases = {name: name for name in parts[1:]}
        imports.setdefault(tuple(path), {}).update(aliases)
    return imports


def _define(module: _Module, file: GrammarFile, kind: str, token: Token, *parts: Any) -> None:
    name, known = str(token), module.definitions
    (_, *options), parameters, alternatives = parts
    written = productions(file, name, token.line, alternatives)
    written = llguidance.with_options(written, dict(options), module.warnings)
    if kind != "definition" and name not in known:
        raise GrambitsError(f"there is no {name} to {kind}", "import it", file.place(token.line))
    if kind == "definition" and name in known and known[name].imported:
        raise GrambitsError(f"{name} is imported too", "use %override", file.place(token.line))
    if kind == "override" and known[name].is_token and known[name].imported:
        _keep_for_imported_tokens(known, name)
    if kind == "override" or name not in known:
        is_token = name.lstrip("_")[:1].isupper() and name == name.upper()
        known[name] = _Definition(written, list(map(str, parameters[1:])), is_token)
    else:
        known[name].productions += written


def _keep_for_imported_tokens(known: dict[Name, _Definition], name: Name) -> None:
    """Let the imported tokens go on using the old definition of `name`, which is overridden.

    Lark joins a token from its parts when it imports it, so a later `%override` does not reach it.
    """
    kept = Names(*known).fresh(f"imported__{name}")
    known[kept] = known[name]
    for head, definition in known.items():
        if definition.is_token and definition.imported:
            definition.productions = [
                _replaced(rule, head, lambda part: kept if part == name else part)
                for rule in definition.productions
            ]


def _imported(
    file: GrammarFile, dotted: Sequence[str], aliases: dict[Token, Name], opened: list[str]
) -> dict[Name, _Definition]:
    """Return a module's definitions, each under its alias or else a name like `module__name`."""
    place = file.place(next(iter(aliases)).line)
    steps = [step for step in dotted if step != "."]
    name = "/".join(steps) + ".lark"
    library = GrammarFile("", str(_LIBRARY / "any")).beside(name)
    is_relative = "." in dotted
    found = (file.beside(name) or library) if is_relative else (library or file.beside(name))
    if found is None:
        raise GrambitsError(f"cannot import {name}", "put it beside the grammar", place)
    opened.append(found.path)
    if len(opened) > limits.IMPORTED_FILES:
        raise GrambitsError("the imports go round in a circle, or are too many", "", place)
    definitions = _module(found, opened).definitions
    for wanted in aliases.keys() - definitions.keys():
        raise GrambitsError(f"{name} has no {wanted}", "check the name", file.place(wanted.line))
    names = {str(old): str(new) for old, new in aliases.items()}

    def renamed(old: Name) -> Name:
        return names.get(old) or "__".join([*steps, old])

    return {
        renamed(old): _Definition(
            [_replaced(rule, renamed(old), renamed) for rule in definition.productions],
            list(map(renamed, definition.parameters)),
            definition.is_token,
            imported=True,
        )
        for old, definition in definitions.items()
    }


def _replaced(rule: Production, head: Name, meaning: Callable[[Name], Expression]) -> Production:
    """Return `rule` with a new head, and with `meaning` applied to each name in its body."""

    def replace(leaf: Expression) -> Expression:
        if isinstance(leaf, _Use):
            return _Use(_as_text(meaning(leaf.template)), list(map(replace, leaf.arguments)))
        return meaning(leaf) if isinstance(leaf, Name) else leaf

    return rule._replace(head=head, items=[substituted(item, replace) for item in rule.items])


def _add_instances(source: Source, definitions: dict[Name, _Definition]) -> None:
    """Add rules for each use of a template. They count only if the grammar reaches them."""
    made: set[Name] = set()
    for index, rule in enumerate(source.productions):
        uses = [node for node in walk(rule.items) if isinstance(node, _Use)]
        for use in uses:
            if use not in made:
                made.add(str(use))
                source.productions += _instance(use, definitions, rule.place)
        if len(made) > limits.TEMPLATE_USES:
            raise _endless_templates()
        if uses:
            items = [substituted(item, _plain) for item in rule.items]
            source.productions[index] = rule._replace(items=items)
    source.library |= made


def _plain(leaf: Expression) -> Expression:
    return str(leaf) if isinstance(leaf, _Use) else leaf


def _instance(use: _Use, definitions: dict[Name, _Definition], place: Place) -> list[Production]:
    template = definitions.get(use.template)
    if template is None or len(template.parameters) != len(use.arguments):
        cause = f"there is no template {use.template} of {len(use.arguments)} parameters"
        raise GrambitsError(cause, "check its name and arguments", place)
    arguments = dict(zip(template.parameters, use.arguments, strict=True))
    return [
        _replaced(rule, str(use), lambda n: arguments.get(n, n)) for rule in template.productions
    ]
