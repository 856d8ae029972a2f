r"""Make a grammar over text from one over terminals, by what the corpus has in each slot.

Where layout is free, white space and comments are ignored text, and `\b` keeps words apart:

    start: LET NAME "=" NUMBER          LET: /let\b/          %ignore SPACE

Where it is rigid, as in a log or in markup, each gap is written where it stands:

    start: "let " NAME "=" NUMBER
"""

from __future__ import annotations

from collections import defaultdict

from grambits.base.tokens import Unit
from grambits.errors import NOWHERE
from grambits.grammar.source.expressions import Pattern, Production, Source
from grambits.learning.lexing.lexer import Lexer
from grambits.learning.lexing.markup import END_TAG, MARKUP_LEXER, OPEN_TAG, opening_of
from grambits.learning.lexing.terminals import Terminals
from grambits.learning.rules import ROOT, RuleString, is_nonterminal
from grambits.learning.writing.ebnf import (
    Choice,
    EbnfRules,
    EbnfTerm,
    EbnfTerms,
    Literal,
    Star,
    choice,
    leaves,
    renamed,
    simplified,
)
from grambits.learning.writing.layout import Layout
from grambits.learning.writing.naming import named, productions
from grambits.learning.writing.observations import Observations
from grambits.learning.writing.slots import Slots
from grambits.learning.writing.tokens import NamedTokens

START = "start"

ELEMENT, ELEMENT_CONTENT = "element", "content"
"""In markup, the nonterminals for a pair of tags, and for what follows the name in the first."""


def text_grammar(seen: Observations, terminals: Terminals, unit: Unit) -> Source:
    """Return a grammar that derives every text that was `seen`."""
    tokens = NamedTokens()
    layout = Layout(seen, terminals.lexer or Lexer([]), tokens)
    slots = Slots(seen, terminals, tokens, layout.is_free)
    definitions = _Rules(seen, terminals, layout, slots).definitions()
    if unit == "chars" and not layout.is_free:
        definitions = {
            head: _with_joined_literals(options) for head, options in definitions.items()
        }
    definitions = named(definitions, START, [START, ELEMENT, ELEMENT_CONTENT], tokens.keywords)
    ignored = layout.ignored_tokens()
    used = {*ignored, *(leaf for options in definitions.values() for leaf in leaves(options))}
    regexes = {name: regex for regex, name in tokens.by_regex.items() if name in used}
    order = sorted(regexes, key=lambda name: (name in ignored, name not in tokens.keywords, name))
    token_rules = [Production(name, [Pattern(regexes[name])], NOWHERE) for name in order]
    return Source(
        [*productions(definitions), *token_rules],
        start=START,
        unit=unit,
        tokens=set(regexes),
        ignores_as_lark=True,
        ignored=[Production("", [name], NOWHERE) for name in ignored],
    )


class _Rules:
    """Builds the EBNF rules, from the terms for each gap and each slot."""

    def __init__(
        self, seen: Observations, terminals: Terminals, layout: Layout, slots: Slots
    ) -> None:
        self._seen, self._layout, self._slots = seen, layout, slots
        self._kinds = {symbol: kind for symbol, (kind, _) in terminals.keys.items()}
        self._pairs_tags = terminals.lexer == MARKUP_LEXER and all(
            map(self._closes_its_tags, seen.counts)
        )
        self._contents: list[EbnfTerms] = []
        self._end_tags: set[str] = set()

    def definitions(self) -> EbnfRules:
        """Return the rules in EBNF. Only `START` has its final name."""
        bodies: dict[str, list[EbnfTerms]] = defaultdict(list)
        for rule in sorted(self._seen.counts, key=lambda rule: -self._seen.counts[rule]):
            bodies[_name(rule[0])].append(self._body(rule))
        root = self._layout.with_outer_line_ends(bodies.pop(_name(ROOT))[0])
        definitions = {head: Choice((terms,)) for head, terms in self._layout.blanks.items()}
        definitions |= self._element_rules() | {
            head: choice(alternatives) for head, alternatives in bodies.items()
        }
        definitions = simplified(definitions | {START: Choice((root,))}, [START])
        match definitions[START].alternatives:
            case [[str(only)]] if only in definitions:
                del definitions[START]
                return renamed(definitions, {only: START})
        return definitions

    def _closes_its_tags(self, rule: RuleString) -> bool:
        depth = 0
        for kind in map(self._kinds.get, rule):
            depth += (kind == OPEN_TAG) - (kind == END_TAG)
            if depth < 0:
                return False
        return depth == 0

    def _body(self, rule: RuleString) -> EbnfTerms:
        """Return the rule's terms, in which a tag and its closing tag have the same name."""
        unclosed: list[list[EbnfTerm]] = [[]]
        for position, symbol in enumerate(rule[1:], 1):
            slot = self._seen.stand_in((rule, position))
            unclosed[-1] += self._layout.gap(slot)
            if is_nonterminal(symbol):
                unclosed[-1].append(_name(symbol))
            elif self._pairs_tags and self._kinds[symbol] == OPEN_TAG:
                unclosed.append([])
            elif self._pairs_tags and self._kinds[symbol] == END_TAG:
                self._contents.append(tuple(unclosed.pop()))
                self._end_tags.update(self._slots.values[symbol])
                unclosed[-1].append(ELEMENT)
            else:
                unclosed[-1] += self._slots.terms(slot)
        return (*unclosed[0], *self._layout.gap((rule, len(rule))))

    def _element_rules(self) -> EbnfRules:
        """Return the rules for elements. They list the tags, since no rule can demand equal names.

        All elements share one content, because each content would need the whole list again.
        """
        if not self._contents:
            return {}
        tags = sorted(self._end_tags)
        elements = ((Literal(opening_of(tag)), ELEMENT_CONTENT, Literal(tag)) for tag in tags)
        return {ELEMENT: choice(elements), ELEMENT_CONTENT: choice(self._contents)}


def _name(nonterminal: str) -> str:
    return f"rule {ord(nonterminal)}"


def _with_joined_literals(options: Choice) -> Choice:
    def joined(terms: EbnfTerms) -> EbnfTerms:
        result: list[EbnfTerm] = []
        for term in terms:
            if isinstance(term, Literal) and result and isinstance(last := result[-1], Literal):
                result[-1] = Literal(last.text + term.text)
            elif isinstance(term, Star):
                result.append(Star(_with_joined_literals(term.item)))
            else:
                result.append(_with_joined_literals(term) if isinstance(term, Choice) else term)
        return tuple(result)

    return choice(map(joined, options.alternatives))
