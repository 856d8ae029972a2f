r"""Make a grammar over text from one over terminals, by what the corpus has in each slot.

Where layout is free, white space and comments are ignored text, and `\b` keeps words apart:

    start: LET NAME "=" NUMBER          LET: /let\b/          %ignore SPACE

Where it is rigid, as in a log or in markup, each gap is written where it stands:

    start: "let " NAME "=" NUMBER
"""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from grambits.errors import NOWHERE
from grambits.learning.lexing.guessing import (
    COMMENT,
    DECLARATION,
    END_TAG,
    NAME,
    NEWLINE,
    NUMBER,
    RARE,
    SPACE,
    STRING,
    TAG,
    TEXT,
    USUAL,
)
from grambits.learning.lexing.lexer import SIGN, Lexer
from grambits.learning.lexing.terminals import FUNCTION, OPEN_TAG, TAG_END, WORD, Terminals
from grambits.learning.search.parsing import Slot
from grambits.learning.search.rules import ROOT, Counts, Rule, is_nonterminal
from grambits.learning.spelling import patterns
from grambits.learning.spelling.ebnf import (
    Choice,
    Definitions,
    Literal,
    Regex,
    Star,
    Term,
    Terms,
    as_terms,
    choice,
    leaves,
    optional,
    simplified,
)
from grambits.learning.spelling.naming import named, productions
from grambits.learning.spelling.observations import Observations
from grambits.names import Names
from grambits.regular.charsets import escaped
from grambits.source.expressions import Pattern, Production, Source
from grambits.tokens import Unit

PREFIXES, SUFFIXES = ("@", "$", "#", ".", "-", "--", "!", "\\", ":", "&", "%"), ("%", "-", ".")
"""Signs that some languages write against a word, with no space allowed."""

ODDS_BITS = 1.5
"""A slot gets a pattern of its own if chance would give its values less than once in 2⁴ times."""


def spelled(counts: Counts, seen: Observations, terminals: Terminals, unit: Unit) -> Source:
    return _Speller(counts, seen, terminals).source(unit)


class _Speller:
    def __init__(self, counts: Counts, seen: Observations, terminals: Terminals) -> None:
        self.counts, self.seen, self.keys = counts, seen, terminals.keys
        self.lexer = terminals.lexer or Lexer([])
        self.regexes = {rule.name: rule.regex for rule in self.lexer.rules}
        self.values: dict[str, Counter[str]] = defaultdict(Counter)
        """By terminal."""
        for (rule, position), values in seen.values.items():
            self.values[rule[position]].update(values)
        self.is_markup = TAG in self.regexes
        self.ignores = not self.is_markup and self._is_layout_free()
        self.guard = r"\b" if self.ignores and seen.has_words_in_a_row else ""
        cased = [
            s
            for s, values in seen.values.items()
            if self.keys[s[0][s[1]]][0] == NAME and self.keys[s[0][s[1]]][1] and len(values) > 1
        ]
        self.ignores_case = len({rule[position] for rule, position in cased}) >= 2
        self.tokens: dict[str, str] = {}
        """The name of each token, by its pattern."""
        self.keywords: set[str] = set()
        self.names = Names()
        self.definitions: Definitions = {}

    def source(self, unit: Unit) -> Source:
        bodies: dict[str, list[Terms]] = defaultdict(list)
        for rule in sorted(self.counts, key=lambda rule: -self.counts[rule]):
            bodies[_name(rule[0])].append(self._body(rule))
        self.definitions |= {head: choice(own) for head, own in bodies.items()}
        root = self.definitions.pop(_name(ROOT)).alternatives[0]
        if NEWLINE in self.regexes:
            line_end = self._token(NEWLINE, self._line_end())
            root = (optional(line_end), *root, optional(line_end))
        start = root[0] if len(root) == 1 and isinstance(root[0], str) else "start"
        self.definitions.setdefault(start, Choice((root,)))
        definitions = _renamed(simplified(self.definitions, [start]), start)
        definitions = (
            {head: _with_joined_literals(options) for head, options in definitions.items()}
            if unit == "chars" and not self.ignores
            else definitions
        )
        definitions = named(definitions, "start", ["start"], self.keywords)
        ignored = [
            self._token(r.name, r.regex) for r in self.lexer.rules if r.ignored and self.ignores
        ]
        used = {leaf for options in definitions.values() for leaf in leaves(options)}
        tokens = {
            name: regex for regex, name in self.tokens.items() if name in used or name in ignored
        }
        order = sorted(tokens, key=lambda name: (name in ignored, name not in self.keywords, name))
        return Source(
            [
                *productions(definitions),
                *(Production(n, [Pattern(tokens[n])], NOWHERE) for n in order),
            ],
            start="start",
            unit=unit,
            tokens=set(tokens),
            ignores_as_lark=True,
            ignored=[Production("", [name], NOWHERE) for name in ignored],
        )

    def _is_layout_free(self) -> bool:
        """Whether the gaps vary in one slot, or stand nearly everywhere, or hold comments."""
        inner = self.seen.gaps_between.values()
        kinds = {gap for gaps in inner for gap in gaps if gap}
        spaced = sum(gaps.total() - gaps[""] for gaps in inner)
        varying = sum(gaps.total() - max(gaps.values()) for gaps in inner)
        is_always_spaced = sum(gaps[""] for gaps in inner) < RARE / 2 * spaced
        has_comments = COMMENT in self.regexes or not self.lexer.description
        return bool(self.regexes) and (
            has_comments
            or (NEWLINE in self.regexes and bool(kinds))
            or len(kinds) > 1
            or is_always_spaced
            or varying > 0.15 * spaced
        )

    def _token(self, wish: str, regex: str) -> str:
        if regex not in self.tokens:
            self.tokens[regex] = self.names.fresh(wish)
        return self.tokens[regex]

    def _line_end(self) -> str:
        return self.regexes[NEWLINE]

    def _body(self, rule: Rule) -> Terms:
        """Return the rule's terms, in which a tag and its closing tag have the same name."""
        unclosed: list[list[Term]] = [[]]
        for position in range(1, len(rule) + 1):
            slot, kind = (rule, position), self.keys.get(rule[position : position + 1], ("", ""))[0]
            unclosed[-1] += self._gap(slot)
            if kind == OPEN_TAG:
                unclosed.append([])
            elif kind == END_TAG and len(unclosed) > 1:
                element = self._element(tuple(unclosed.pop()), self.values[rule[position]])
                unclosed[-1].append(element)
            elif position < len(rule):
                unclosed[-1] += (
                    [_name(rule[position])]
                    if is_nonterminal(rule[position])
                    else self._terminal(slot)
                )
        return tuple(unclosed[0])

    def _element(self, inside: Terms, end_tags: Iterable[str]) -> str:
        """Rules can make two names equal only by listing them."""
        element = f"element {len(self.definitions)}"
        self.definitions[f"{element} inside"] = Choice((inside,))
        pairs = (
            (Literal("<" + tag[2:-1]), f"{element} inside", Literal(tag))
            for tag in sorted(end_tags)
        )
        self.definitions[element] = choice(pairs)
        return element

    def _gap(self, slot: Slot) -> Terms:
        gaps = set(self.seen.gaps.get(slot, ())) - {""}
        if self.ignores or not gaps:
            return ()
        term: Terms
        if not self.is_markup and len(gaps) == 1:
            term = (Literal(min(gaps)),)
        elif all(gap.isspace() for gap in gaps):
            term = (self._token(SPACE, self.regexes[SPACE]),)
        else:
            ignored = choice((self._token(r.name, r.regex),) for r in self.lexer.rules if r.ignored)
            self.definitions["blank"] = Choice(((ignored, Star(ignored)),))
            term = ("blank",)
        return (optional(*term),) if "" in self.seen.gaps[slot] else term

    def _terminal(self, slot: Slot) -> Terms:
        symbol, values = slot[0][slot[1]], self.seen.values[slot]
        kind, text = self.keys[symbol]
        if kind == WORD:
            return (Literal(text),) if text else (Regex(r"\S+"),)
        if kind in (SIGN, TAG_END):
            return (self._sign(next(iter(values)), slot),)
        if kind == DECLARATION:
            return (self._token(kind, patterns.declaration_pattern(self.values[symbol])),)
        if text:
            return self._keyword(values)
        if not self.lexer.description or kind == NEWLINE:
            return (
                self._token(
                    kind, self.regexes.get(kind) or self.regexes[self.seen.kinds[min(values)]]
                ),
            )
        if kind in (NAME, FUNCTION, TAG) and (words := self._closed_words(slot)):
            return self._keyword(words)
        if kind == NUMBER:
            values = self._with_other_units(slot)
        elif (
            kind == STRING
            and len(values) == 1
            and values.total() >= self.seen.samples >= patterns.ENOUGH
        ):
            return (Literal(min(values)),)
        if kind not in (NAME, NUMBER) or not self._is_special(
            values, symbol, self._pattern(kind, values, symbol)
        ):
            values = self.values[symbol]
        guard = self.guard if kind in (NAME, FUNCTION, NUMBER) else ""
        by_rule: dict[str, Counter[str]] = defaultdict(Counter)
        for value, times in values.items():
            by_rule[self.seen.kinds[value] if kind.endswith(STRING) else kind][value] = times
        regexes = [self._pattern(rule, own, symbol) + guard for rule, own in by_rule.items()]
        return as_terms(choice((self._token(kind, regex),) for regex in regexes))

    def _slots_of(self, symbol: str) -> list[Slot]:
        return [(rule, position) for rule, position in self.seen.values if rule[position] == symbol]

    def _with_other_units(self, slot: Slot) -> Counter[str]:
        """Return the slot's numbers, and those with a unit from slots that share one of its units."""
        values = Counter(self.seen.values[slot])
        units = set(map(patterns.suffix_of, values)) - {""}
        for other in self._slots_of(slot[0][slot[1]]):
            numbers = [
                number for number in self.seen.values[other] if patterns.suffix_of(number).isalpha()
            ]
            if not units.isdisjoint(map(patterns.suffix_of, numbers)):
                values.update(numbers)
        return values

    def _closed_words(self, slot: Slot) -> list[str]:
        """Return the only words that may stand in a slot of names, or nothing if any name may.

        A slot's words are all there are if new samples would seldom bring a new one. And a rare
        word that stands in just one rule may well be a keyword.
        """
        symbol, own = slot[0][slot[1]], self.seen.values[slot]
        everywhere = self.values[symbol]
        if (min(map(len, own)) == 1 and self.keys[symbol][0] != TAG) or not all(
            word.replace("_", "").lstrip("<").isalpha() for word in own
        ):
            return []
        closed_tags = {
            "<" + value[2:-1] for value, kind in self.seen.kinds.items() if kind == END_TAG
        }
        if closed_tags >= own.keys():
            return sorted(closed_tags)
        is_only_here = USUAL * sum(everywhere[word] for word in own) < own.total()
        if is_only_here and (len(own) <= 2 or self._is_complete(own)):
            return sorted(own)
        if self.keys[symbol][0] != NAME and self._is_complete(everywhere):
            slots = [self.seen.values[other] for other in self._slots_of(symbol)]
            busy = [values for values in slots if values.total() >= patterns.ENOUGH]
            return sorted({word for values in (busy if own in busy else [own]) for word in values})
        return sorted(own) if len(own) <= 2 and patterns.is_complete(own) else []

    def _is_complete(self, words: Counter[str]) -> bool:
        once = sum(times == 1 for times in words.values())
        return (
            once <= 0.2 * min(self.seen.samples, 2 * words.total() - once)
            and words.total() >= patterns.ENOUGH
            and len(words) <= 30
            and (once > 0 or len(words) < 12)
        )

    def _is_special(self, values: Counter[str], symbol: str, regex: str) -> bool:
        """Whether it is unlikely that the slot's values all fit the pattern by chance."""
        everywhere = self.values[symbol]
        fitting = sum(times for value, times in everywhere.items() if re.fullmatch(regex, value))
        is_alone = everywhere.total() == values.total()
        return is_alone or -values.total() * math.log2(fitting / everywhere.total()) > ODDS_BITS

    def _pattern(self, kind: str, values: Counter[str], symbol: str) -> str:
        """Return a pattern that is inferred from the values, or else the lexer's own."""
        lexed, quote = (
            self.regexes[self.seen.kinds[next(iter(values))].replace(OPEN_TAG, TAG)],
            next(iter(values))[0],
        )
        if kind == NUMBER:
            regex = patterns.number_pattern(values)
        elif kind == TEXT or (self.is_markup and kind.startswith(STRING)):
            regex = patterns.markup_pattern(values, "" if kind == TEXT else quote)
        elif kind.startswith(STRING):
            is_long = lexed.startswith(3 * quote)
            regex = lexed if is_long else patterns.string_pattern(values, quote, r"\\" in lexed)
        else:
            regex = patterns.name_pattern(values, self.values[symbol])
        is_right = all((match := re.match(regex, value)) and match[0] == value for value in values)
        return regex if is_right else lexed

    def _keyword(self, values: Iterable[str]) -> Terms:
        if self.ignores_case:
            words = dict.fromkeys(value.lower() for value in values)
            regexes = {word: f"(?ai:{escaped(word)}){self.guard}" for word in words}
        elif self.guard:
            regexes = {word: escaped(word) + self.guard for word in values}
        else:
            return as_terms(choice((Literal(word),) for word in values))
        names = [self._token(_token_name(word), regex) for word, regex in regexes.items()]
        self.keywords.update(names)
        return as_terms(choice((name,) for name in names))

    def _sign(self, text: str, slot: Slot) -> Term:
        """A sign that always touched a word must touch one, where gaps are ignored text."""
        if not self.ignores:
            return Literal(text)
        before = (
            r"(?<=\w)" if text in SUFFIXES and not self.seen.touches_previous[slot][False] else ""
        )
        after = r"(?=\w)" if text in PREFIXES and not self.seen.touches_next[slot][False] else ""
        return Regex(before + escaped(text) + after) if before or after else Literal(text)


def _name(nonterminal: str) -> str:
    return f"rule {ord(nonterminal)}"


def _token_name(word: str) -> str:
    name = re.sub("[^A-Z0-9]+", "_", word.upper()).strip("_")
    is_free = name[:1].isalpha() and name not in (
        NAME,
        NUMBER,
        STRING,
        NEWLINE,
        SPACE,
        COMMENT,
        TEXT,
        TAG,
    )
    return name if is_free else f"KEYWORD_{name}".rstrip("_")


def _renamed(definitions: Definitions, start: str) -> Definitions:
    from grambits.learning.spelling.ebnf import substituted

    meaning: dict[str, Terms] = {start: ("start",)}
    return {
        "start" if head == start else head: substituted(options, meaning)
        for head, options in definitions.items()
    }


def _with_joined_literals(options: Choice) -> Choice:
    def joined(terms: Terms) -> Terms:
        result: list[Term] = []
        for term in terms:
            if isinstance(term, Literal) and result and isinstance(last := result[-1], Literal):
                result[-1] = Literal(last.text + term.text)
            elif isinstance(term, Star):
                result.append(Star(_with_joined_literals(term.item)))
            else:
                result.append(_with_joined_literals(term) if isinstance(term, Choice) else term)
        return tuple(result)

    return choice(map(joined, options.alternatives))
