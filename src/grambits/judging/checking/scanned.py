"""The checks that a scanner affects: ANTLR's lexer, lookarounds, or Lark's ignored text.

A scanner forbids some derivations of the plain rules. So a token may never be made, the language
may be empty, and a sentence that is ambiguous under the plain rules may not be under the scanner.
"""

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
    """Yield a finding for each token that is never made, and one if no sentence is allowed."""
    if not (scanner := grammar.scanner):
        return
    place = grammar.place_of(written_start(grammar))
    has_sentences = grammar.start in productive(grammar)
    if isinstance(scanner, Scanner):
        search = LexerSearch(scanner.network)
        yield from tokens_never_made(grammar, scanner, search)
        marked, markers = marked_grammar(grammar, scanner)
        lost = {word for word, marker in markers.items() if marker.isdisjoint(search.made)}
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
    """Return whether the scanner refuses all the random and short sentences that we try."""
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
    """Search for a shortest sentence with two derivations that the scanner allows.

    The search runs on plain rules that come close to the scanner, and the real parser then confirms
    what it finds.
    """
    if not grammar.scanner:
        return shortest_ambiguous(grammar)
    if isinstance(grammar.scanner, Scanner) and (speller := speller_for(grammar)):
        # Search sentences with token markers, so that both derivations have the same tokens.
        words, rule, searched = shortest_ambiguous(speller.grammar)
        text = None if words is None else speller.text(words)
        if rule:  # Name the nonterminal that the user wrote, and not a helper of the markers.
            heads = {marked.head: marked.plain[0] for marked, _ in fitted(grammar, grammar.scanner)}
            rule = rule._replace(head=heads.get(rule.head, rule.head))
        if any(node.kind == "predicate" for node in grammar.scanner.network.nodes):
            searched = 0  # Two derivations may then differ in their tokens, which was not searched.
        elif searched < math.inf:
            searched //= 2  # That length counted markers, which are at most about half of it.
    else:
        # The plain rules can split two ignored spaces in two ways, which the scanner forbids.
        # That would end the search at once, so the scanner is first written into the rules.
        spaced = with_scanner_in_rules(grammar) if grammar.start in productive(grammar) else grammar
        words, rule, searched = shortest_ambiguous(spaced)
        if rule:  # A nonterminal that was only just added is reported as the ignored text.
            name = spaced.names[rule.head]
            head = grammar.names.index(name) if name in grammar.names else ignored_text(grammar)
            rule = rule._replace(head=head or 0)
        text = None if words is None else "".join(words)
    if text is None or not _is_ambiguous(grammar, text):
        return AmbiguitySearch(None, None, searched)
    return AmbiguitySearch(tuple(text), rule, searched)


def _is_ambiguous(grammar: Grammar, text: str) -> bool:
    """Return whether all derivations together cost less than the cheapest alone."""
    [best], [summed] = _costs(grammar, [text]), _costs(grammar, [text], summed=True)
    return summed < best - _ROUNDING_BITS


def _costs(grammar: Grammar, texts: Sequence[Sequence[str]], summed: bool = False) -> list[float]:
    lexicon = Lexicon(chain.from_iterable(texts))
    parser = ChoiceCode(grammar, lexicon).parser(Settings(), may_be_empty=True)
    sentences = [[lexicon.ids[character] for character in text] for text in texts]
    return [outcome.cost for outcome in parser.parse(sentences, summed=summed)]
