"""Check what a scanner leaves of a grammar: its tokens, any sentence, and any ambiguous one."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from grambits.corpus.lexicon import Lexicon
from grambits.engines.scanning.marked import fitted, marked_grammar
from grambits.engines.scanning.speller import DRAWS, NoAllowedSentence, speller_for
from grambits.errors import GrambitsError, Notice
from grambits.formats.writers.ignored_text import with_scanner_in_rules
from grambits.grammar.properties import ignored_text, productive, written_start
from grambits.grammar.rules import Grammar
from grambits.grammar.scanner import Scanner
from grambits.judging.checking.ambiguity import AmbiguitySearch, shortest_ambiguous
from grambits.judging.checking.lexing import LexerSearch, tokens_never_made
from grambits.scoring.choices import ChoiceCode
from grambits.scoring.derivations.generate import shortest
from grambits.scoring.derivations.sampling import sample
from grambits.scoring.settings import Settings

_ROUNDING_BITS = 1e-9


def scanner_findings(grammar: Grammar) -> Iterator[Notice]:
    """Yield the tokens that a lexer never makes, and a finding if no sentence gets past it."""
    if not (scanner := grammar.scanner):
        return
    place = grammar.place_of(written_start(grammar))
    has_sentences = grammar.start in productive(grammar)
    if isinstance(scanner, Scanner):
        search = LexerSearch(scanner.network)
        yield from tokens_never_made(grammar, scanner, search)
        marked, marks = marked_grammar(grammar, scanner)
        lost = {word for word, mark in marks.items() if mark.isdisjoint(search.made)}
        rules = tuple(rule for rule in marked.rules if lost.isdisjoint(rule.body))
        if has_sentences and marked.start not in productive(replace(marked, rules=rules)):
            cause = "the language is empty: every sentence needs a token that the lexer never makes"
            yield Notice(cause, "", place, "empty")
            return
    if has_sentences and _allows_nothing_tried(grammar):
        cause = (
            f"the language seems empty: of {DRAWS:,} random sentences and as many short ones, "
            f"none gets past {scanner.title}"
        )
        remedy = "look for tokens that run together with nothing to ignore between them"
        yield Notice(cause, remedy, place, "empty")


def _allows_nothing_tried(grammar: Grammar) -> bool:
    try:
        sample(grammar, 1)
    except NoAllowedSentence:
        # Random draws are unlikely to meet a narrow lookaround, which a short sentence may.
        with suppress(GrambitsError):
            sentences = shortest(replace(grammar, scanner=None), DRAWS)
            return all(cost == math.inf for cost in _costs(grammar, sentences))
        return True
    except GrambitsError:  # Nothing could be drawn, for a reason that is not the scanner's.
        return False
    return False


def shortest_allowed_ambiguous(grammar: Grammar) -> AmbiguitySearch:
    """Return a shortest sentence with two derivations that the scanner allows.

    A lexer's tokens are searched with their marks, so that both derivations have the same tokens.
    """
    if not grammar.scanner:
        return shortest_ambiguous(grammar)
    if isinstance(grammar.scanner, Scanner) and (speller := speller_for(grammar)):
        words, rule, searched = shortest_ambiguous(speller.grammar)
        text = None if words is None else speller.text(words)
        if rule:
            heads = {marked.head: marked.plain[0] for marked, _ in fitted(grammar, grammar.scanner)}
            rule = rule._replace(head=heads.get(rule.head, rule.head))
        if any(node.kind == "predicate" for node in grammar.scanner.network.nodes):
            searched = 0  # Two derivations may also differ in their tokens.
        elif searched < math.inf:
            searched //= 2  # There are about as many marks as characters, at most.
    else:
        # The plain rules can cut two spaces in two ways, which would end the search at once.
        spaced = with_scanner_in_rules(grammar) if grammar.start in productive(grammar) else grammar
        words, rule, searched = shortest_ambiguous(spaced)
        if rule:
            name = spaced.names[rule.head]
            head = grammar.names.index(name) if name in grammar.names else ignored_text(grammar)
            rule = rule._replace(head=head or 0)
        text = None if words is None else "".join(words)
    if text is None or not _is_ambiguous(grammar, text):
        return AmbiguitySearch(None, None, searched)
    return AmbiguitySearch(tuple(text), rule, searched)


def _is_ambiguous(grammar: Grammar, text: str) -> bool:
    [best], [summed] = _costs(grammar, [text]), _costs(grammar, [text], summed=True)
    return summed < best - _ROUNDING_BITS


def _costs(grammar: Grammar, texts: Sequence[Sequence[str]], summed: bool = False) -> list[float]:
    lexicon = Lexicon(chain.from_iterable(texts))
    parser = ChoiceCode(grammar, lexicon).parser(Settings(), may_be_empty=True)
    sentences = [[lexicon.ids[character] for character in text] for text in texts]
    return [outcome.cost for outcome in parser.parse(sentences, summed=summed)]
