"""Find the Fuzzing Book's dictionary in a Python file. The file is parsed, and never run.

Values are worked out from literals, earlier names, `+`, simple comprehensions and the book's
helpers. Any other expression is an error, but only if the grammar depends on it.
"""

from __future__ import annotations

import ast
import re
import string
import textwrap
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from grambits import limits
from grambits.errors import GrambitsError, Notice
from grambits.formats.file import GrammarFile


class Dictionary(dict[Any, Any]):
    """A dictionary with the line of each key. `is_ebnf` says that `<digit>+` in it is a repeat."""

    lines: dict[Any, int]
    is_ebnf = False

    def extended(self, more: Dictionary | None = None) -> Dictionary:
        copy = Dictionary(self | (more or {}))
        copy.lines = self.lines | (more.lines if more else {})
        copy.is_ebnf = self.is_ebnf
        return copy

    def converted(self) -> Dictionary:
        copy = self.extended()
        copy.is_ebnf = True
        return copy


_CONSTANTS = {"START_SYMBOL": "<start>"} | {
    name: getattr(string, name) for name in string.__all__ if isinstance(getattr(string, name), str)
}


def _range(*bounds: int) -> list[int]:
    numbers = range(*bounds)
    if len(numbers) > limits.PYTHON_VALUES:
        raise ValueError
    return list(numbers)


def _simple(value: object) -> str | int:
    """Return a string or a number, and refuse any other value.

    Lists can share their parts, so printing or comparing one may take exponential time.
    """
    if not isinstance(value, str | int):
        raise TypeError
    return value


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "srange": list,
    "crange": lambda first, last: list(map(chr, range(ord(first), ord(last) + 1))),
    "extend_grammar": Dictionary.extended,
    "convert_ebnf_grammar": Dictionary.converted,
    "deepcopy": Dictionary.extended,
    "dict": Dictionary.extended,
    "list": list,
    "range": _range,
    "chr": chr,
    "ord": ord,
    "str": lambda value: str(_simple(value)),
}
_CHANGING_FUNCTIONS = ("set_opts", "set_prob")
_CHANGING_METHODS = ("append", "clear", "extend", "insert", "pop", "remove", "setdefault", "update")


class FoundGrammar(NamedTuple):
    rules: Dictionary
    warnings: list[Notice]


def find_dictionary(file: GrammarFile) -> FoundGrammar:
    """Return the last grammar in the file, since the book builds each on those before it."""
    values = _Values(file)
    for statement in _parsed(file).body:
        values.execute(statement)
    if not values.grammars:
        remedy = 'write GRAMMAR = {"<start>": [...]} outside any function'
        raise GrambitsError("there is no dictionary of rules here", remedy, file.place(0))
    *others, (name, line) = values.grammars.items()
    rules = values.lookup(name)
    if not isinstance(rules, Dictionary):
        raise GrambitsError(f"{name} is no dictionary", "remove it", file.place(line))
    notices = []
    if any(other not in values.used for other, _ in others):
        cause = f"{name} is read, the last of {len(others) + 1} grammars"
        notices.append(Notice(cause, "put the one that you mean last", file.place(line), "reading"))
    return FoundGrammar(rules.converted() if "EBNF" in name.upper() else rules, notices)


def _parsed(file: GrammarFile) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):  # Of escapes such as \d
            return ast.parse(textwrap.dedent(file.text))
    except SyntaxError as error:
        place = file.place(error.lineno)
        raise GrambitsError(f"not Python: {error.msg}", "mend it", place) from None
    except (ValueError, MemoryError):
        raise GrambitsError("not Python", "mend it", file.place(0)) from None


class _Values:
    """Evaluates the statements of a file in order.

    `names` has the value of each name, or the error to raise if it is needed. `grammars` has the
    line of each name that holds a grammar, and `used` has the names that later values are built
    from.
    """

    def __init__(self, file: GrammarFile) -> None:
        self.file = file
        self.names: dict[str, Any] = dict(_CONSTANTS)
        self.grammars: dict[str, int] = {}
        self.used: set[str] = set()
        self.size = 0

    def execute(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                self.assign(name, value, statement)
            case ast.Expr(ast.Dict() as value):
                self.assign("the dictionary", value, statement)
            case ast.AugAssign(ast.Name(name) as old, operator, value):
                self.assign(name, ast.BinOp(old, operator, value, lineno=old.lineno), statement)
            case ast.Assign([ast.Subscript(ast.Name(name) as old, key)], value):
                change = ast.Dict([None, key], [old, value], lineno=old.lineno)
                self.assign(name, change, statement)
            case ast.FunctionDef() | ast.ClassDef():
                pass
            case _:
                for name in _changed_by(statement):
                    self.names[name] = self.refusal(statement, f"this changes {name}")

    def assign(self, name: str, node: ast.expr | None, statement: ast.stmt) -> None:
        if node is None:
            return
        try:
            self.names[name] = self.value(node)
            is_grammar = isinstance(self.names[name], Dictionary) and "<start>" in self.names[name]
        except GrambitsError as error:
            self.names[name], is_grammar = error, name.upper().endswith("GRAMMAR")
        if is_grammar or name in self.grammars or _has_rules(node):
            self.used.discard(name)
            self.grammars.pop(name, None)
            self.grammars[name] = statement.lineno

    def lookup(self, name: str) -> Any:
        if isinstance(self.names[name], GrambitsError):
            raise self.names[name]
        return self.names[name]

    def value(self, node: ast.expr) -> Any:
        try:
            value = self.evaluate(node)
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError):
            written = ast.unparse(node).partition("\n")[0][:40]
            raise self.refusal(node, f"`{written}` cannot be worked out") from None
        self.size += len(value) + 1 if isinstance(value, str | list | dict) else 1
        if self.size > limits.PYTHON_VALUES:
            raise self.refusal(
                node, f"the values pass {limits.PYTHON_VALUES:,} items and characters"
            )
        return value

    def evaluate(self, node: ast.expr) -> Any:
        """Return the value of an expression. One that is not supported raises a built-in error."""
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name) | ast.Attribute(ast.Name("string"), name):
                self.used.add(name)
                return self.lookup(name)
            case ast.List(items) | ast.Tuple(items):
                return list(map(self.value, items))
            case ast.Dict():
                return self.dictionary(node)
            case ast.BinOp(left, ast.Add(), right):
                return self.value(left) + self.value(right)
            case ast.BinOp(left, ast.Div(), right):
                return self.value(left) / self.value(right)
            case ast.Subscript(whole, key):
                return self.value(whole)[self.value(key)]
            case ast.Slice(lower, upper, step):
                return slice(*(part and self.value(part) for part in (lower, upper, step)))
            case ast.JoinedStr(parts):
                return "".join(str(_simple(self.value(part))) for part in parts)
            case ast.FormattedValue(inner, -1, None):
                return self.value(inner)
            case ast.Compare(left, [ast.In() | ast.NotIn() as operator], [right]):
                is_among = _simple(self.value(left)) in self.value(right)
                return is_among == isinstance(operator, ast.In)
            case ast.Compare(left, [ast.Eq() | ast.NotEq() as operator], [right]):
                is_equal = _simple(self.value(left)) == self.value(right)
                return is_equal == isinstance(operator, ast.Eq)
            case ast.ListComp(item, [ast.comprehension(ast.Name(name), among, conditions)]):
                return self.comprehension(item, name, among, conditions)
            case ast.Call(ast.Name("opts"), [], options):
                # The other options are functions, which only the book's fuzzers call.
                return {o.arg: self.value(o.value) if o.arg == "prob" else None for o in options}
            case ast.Call(ast.Attribute(text, "replace"), [old, ast.Constant("")], []):
                return self.value(text).replace(self.value(old), "")
            case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("copy"), name), arguments, []):
                return _FUNCTIONS[name](*map(self.value, arguments))
        raise ValueError

    def dictionary(self, node: ast.Dict) -> Dictionary:
        entries = Dictionary()
        entries.lines = {}
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:  # **other
                other = self.value(value)
                entries = entries.extended(other)
                entries.is_ebnf |= other.is_ebnf
            else:
                name = self.value(key)
                entries[name], entries.lines[name] = self.value(value), key.lineno
        return entries

    def comprehension(
        self, item: ast.expr, name: str, among: ast.expr, conditions: list[ast.expr]
    ) -> list[Any]:
        members, outer, found = self.value(among), self.names, []
        self.names = dict(outer)
        try:
            for member in members:
                self.names[name] = member
                if all(map(self.value, conditions)):
                    found.append(self.value(item))
        finally:
            self.names = outer
        return found

    def refusal(self, node: ast.expr | ast.stmt, cause: str) -> GrambitsError:
        remedy = "the file is never run, so write the grammar out with json.dump"
        return GrambitsError(cause, remedy, self.file.place(node.lineno))


def _has_rules(node: ast.expr) -> bool:
    """Return whether `node` holds a dictionary with keys such as "<digit>" or "start"."""
    return any(
        isinstance(key, ast.Constant) and re.fullmatch("<.+>|start", str(key.value))
        for part in ast.walk(node)
        if isinstance(part, ast.Dict)
        for key in part.keys
    )


def _changed_by(statement: ast.stmt) -> list[str]:
    """Return the names that a statement assigns to, or whose values it may change in place."""
    targets: list[ast.expr] = []
    for node in ast.walk(statement):
        match node:
            case ast.Name(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                targets.append(node)
            case ast.Call(ast.Attribute(owner, method)) if method in _CHANGING_METHODS:
                targets.append(owner)
            case ast.Call(ast.Name(function), [first, *_]) if function in _CHANGING_FUNCTIONS:
                targets.append(first)
    names = []
    for target in targets:
        while isinstance(target, ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name):
            names.append(target.id)
    return names
