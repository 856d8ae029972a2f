"""Make plain rules of a grammar as written. Every format goes through here.

    s: "a" ("b" | t)* "c"?      becomes      s       -> 'a' many_2 maybe_3
                                             group_1 -> 'b' | t
                                             many_2  -> group_1 many_2 | ε
                                             maybe_3 -> 'c' | ε

Where text is ignored, the start symbol comes after `skip`, and each token is wrapped:

    s: "a"                      becomes      start_3 -> skip_1 s
    %ignore " "                              s       -> token_2
                                             token_2 -> 'a' skip_1
                                             skip_1  -> ' ' skip_1 | ε
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, chain

from grambits.base.tokens import Unit, normalise, tokenise
from grambits.errors import GrambitsError
from grambits.grammar.classes import Characters, TokenClass, Unknown, as_symbol
from grambits.grammar.properties import check_weights
from grambits.grammar.rules import Nonterminal, Rule
from grambits.grammar.source.builder import Builder, Spaced, SpacedBody
from grambits.grammar.source.expressions import (
    Expression,
    Group,
    Name,
    Pattern,
    Production,
    Repeat,
    Source,
    Text,
    Without,
    evaluate,
    parts,
    walk,
)
from grambits.grammar.source.lexemes import remainder, with_whole_tokens
from grambits.grammar.source.pattern_rules import (
    automaton_body,
    define_pattern,
    in_any_case,
    pattern_body,
)
from grambits.grammar.trees.outline import Inner


class Expander:
    """Expands expressions to bodies of plain symbols, and adds the helper rules to its `builder`.

    An expression has two expansions. In a parser rule it is `spaced`: ignored text may follow each
    of its tokens. Inside a token it is `bare`.
    """

    def __init__(self, source: Source, unit: Unit, as_written: bool) -> None:
        self.source = with_whole_tokens(source, unit) if source.tokens else source
        self.unit = unit
        self.definitions = self.source.definitions()
        self.weighted = any(production.weight is not None for production in source.productions)
        self.has_unknowns = False
        mentioned = dict.fromkeys(chain.from_iterable(rule.items for rule in source.productions))
        has_fragments = any(production.inner for production in source.productions)
        self.builder = Builder(
            chain(self.definitions, (node for node in walk(mentioned) if isinstance(node, Name))),
            folding=unit == "chars" and not (as_written or self.weighted or has_fragments),
        )
        self.bare: dict[Expression, SpacedBody] = {}
        self.spaced: dict[Expression, SpacedBody] = {}

    def add_all(self, start: Name) -> Nonterminal:
        """Add all rules but the unused ones of a library, and return the grammar's start symbol."""
        source, builder = self.source, self.builder
        first = builder.numbers[start]
        ignored = source.ignored if self.unit == "chars" else []
        if ignored:
            builder.skip = builder.fresh("skip", "skip")
            bodies: list[SpacedBody] = []
            for production in ignored:
                builder.place = production.place
                bodies.append((*self.body(production.items), builder.skip))
            builder.define(builder.skip, [*bodies, ()])
            builder.place = self.definitions[start][0].place
            first = builder.helper("start", [(builder.skip, *self.body([start], spaced=True))])
        counted = source.counted_names(start, ignored)
        for production in source.productions:
            if production.head in counted:
                self.add(production)
        builder.merge_duplicates()
        if self.weighted:
            self.refuse_missing_weights()
            check_weights(builder.rules, list(builder.numbers))
        self.fold_written_rules()
        return first

    def add(self, production: Production) -> None:
        name, items, place, weight, inner = production
        builder = self.builder
        builder.place = place
        head = builder.numbers[name]
        is_token = name in self.source.tokens
        if is_token and self.is_one_pattern(name) and isinstance(items[0], Pattern):
            define_pattern(builder, items[0].regex, head)
            return
        body = self.body(items, spaced=builder.skip is not None and not is_token)
        spans: tuple[Inner[Nonterminal], ...] = ()
        if inner:
            ends = [0, *accumulate(len(self.body([item])) for item in items)]
            spans = tuple(
                Inner(builder.numbers[label], ends[start], ends[stop], depth)
                for label, start, stop, depth in inner
            )
        # `fold_written_rules` wraps the spaced tokens.
        rule = Rule(head, body, 1.0 if weight is None else weight, place, spans)  # type: ignore[arg-type]
        builder.rules.append(rule)

    def is_one_pattern(self, name: Name) -> bool:
        first, *others = self.definitions[name]
        return self.unit == "chars" and not others and len(first.items) == 1

    def fold_written_rules(self) -> None:
        """Fold and wrap the user's own rules, now that all alternatives of each head are known."""
        builder = self.builder
        if not builder.folding and builder.skip is None:
            return
        bodies: dict[Nonterminal, list[SpacedBody]] = {}
        for rule in builder.rules:
            bodies.setdefault(rule.head, []).append(rule.body)
        folds = {head: builder.folded(bodies[head]) for head in bodies}
        kept: dict[tuple[Nonterminal, SpacedBody], Rule] = {}
        for rule in builder.rules:
            builder.place = rule.place
            body = builder.wrapped(folds[rule.head].get(rule.body, rule.body))
            weight = rule.weight if self.weighted else 1.0
            kept.setdefault((rule.head, body), Rule(rule.head, body, weight, rule.place))
        builder.rules = list(kept.values())

    def refuse_missing_weights(self) -> None:
        for name, productions in self.definitions.items():
            bare = [production for production in productions if production.weight is None]
            if 0 < len(bare) < len(productions):
                cause = f"this alternative of {name} has no weight, but others have one"
                raise GrambitsError(cause, "give a weight to all of them", bare[0].place)

    def body(self, items: Sequence[Expression], *, spaced: bool = False) -> SpacedBody:
        """Return the symbols that a sequence of expressions expands to."""
        known = self.spaced if spaced else self.bare
        body: list[object] = []
        for item in items:
            if item not in known:
                value_of = self.spaced_body if spaced else self.bare_body
                if isinstance(item, Group | Repeat):
                    evaluate(item, known, value_of, inner_parts)
                else:
                    known[item] = value_of(item)
            body += known[item]
        self.builder.spend(len(body))
        return tuple(body)  # type: ignore[arg-type]

    def spaced_body(self, node: Expression) -> SpacedBody:
        if isinstance(node, Group | Repeat):
            return self.compound(node, self.spaced)
        body = self.body([node])
        is_rule = isinstance(node, Name) and node not in self.source.tokens
        return body if is_rule or not body else (Spaced(body),)

    def bare_body(self, node: Expression) -> SpacedBody:
        if isinstance(node, Name):
            if self.unit != "chars" and node in self.source.declared:
                return (normalise(node, self.unit),)
            return (self.builder.numbers[node],)
        if isinstance(node, Text):
            if node.whole and self.unit != "chars":
                return (normalise(node.text, self.unit),)
            words = tokenise(node.text, self.unit)
            if not node.flags or self.unit == "text":
                return words
            return tuple(in_any_case(word, node.flags) for word in words)
        if isinstance(node, Group | Repeat):
            return self.compound(node, self.bare)
        if isinstance(node, Pattern):
            return self.as_tokens(pattern_body(self.builder, node.regex, self.unit))
        if isinstance(node, Without):
            left = remainder(node, self.definitions)
            if isinstance(left, Characters):
                return self.class_body(left)
            return self.as_tokens(automaton_body(self.builder, left, self.unit))
        return self.class_body(node)

    def class_body(self, token_class: TokenClass) -> SpacedBody:
        self.has_unknowns |= isinstance(token_class, Unknown)
        if isinstance(token_class, Characters):
            return self.as_tokens((as_symbol(token_class),))
        return (token_class,)

    def as_tokens(self, body: SpacedBody) -> SpacedBody:
        """Return `body`, tokenised as the corpus is if it is a set that has just one character."""
        return tokenise(body[0], self.unit) if body and isinstance(body[0], str) else body

    def compound(self, node: Group | Repeat, known: dict[Expression, SpacedBody]) -> SpacedBody:
        if isinstance(node, Repeat):
            return self.builder.repeat(known.get(node.item, ()), node.least, node.most)
        spaced = known is self.spaced
        bodies = [self.body(spliced(items), spaced=spaced) for items in node.alternatives]
        return self.builder.group(bodies)


def inner_parts(node: Expression) -> Sequence[Expression]:
    """Return the expressions that must be expanded before `node` is."""
    if isinstance(node, Group):
        return spliced(parts(node))
    return parts(node) if isinstance(node, Repeat) else ()


def spliced(items: Sequence[Expression]) -> list[Expression]:
    """Return `items` with each group that has only one alternative replaced by its contents.

    A whole nest of such groups is opened at once, so that its contents are copied only once.
    """
    found, waiting = [], list(reversed(items))
    while waiting:
        item = waiting.pop()
        if isinstance(item, Group) and len(item.alternatives) == 1:
            waiting += reversed(item.alternatives[0])
        else:
            found.append(item)
    return found
