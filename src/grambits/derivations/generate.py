"""Make sentences from a grammar: by replaying keys, or shortest first."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice

from grambits import limits
from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import Sentence
from grambits.errors import GrambitsError, Place
from grambits.grammar.classes import SURROGATES, Characters
from grambits.grammar.properties import never_finishes, productive
from grambits.grammar.rules import Grammar
from grambits.inputs import CorpusLike, GrammarLike, as_grammar, paired, require_a_count
from grambits.scoring.choices import ChoiceCode
from grambits.swipl import ask

NO_LEXICON = "name its tokens with --corpus or --lexicon"
PRINTABLE_ASCII = tuple(map(chr, range(0x20, 0x7F)))


def replay(
    grammar: GrammarLike,
    keys: Iterable[int],
    corpus: CorpusLike | Lexicon | None = None,
    *,
    free_stop: bool = False,
) -> list[Sentence]:
    """The sentences that `keys` choose, one after another (Smith et al. 1994, Figure 1)."""
    try:
        keys = list(map(operator.index, keys))
    except TypeError:
        raise GrambitsError("keys are whole numbers", "pass a list, as in [0, 1, 1]") from None
    grammar, lexicon = with_lexicon(grammar, corpus)
    if corpus is None and grammar.classes:
        raise GrambitsError(
            "the keys of a class depend on the lexicon", NO_LEXICON, Place(grammar.path)
        )
    table, words = _table(grammar, lexicon, free_stop)
    status, *details = ask(
        "generator", "replay", table, grammar.start, int(free_stop), keys, limits.GENERATED_STEPS
    )
    if status == "sentences":
        return [tuple(words[token] for token in sentence) for sentence in details[0]]
    symbol, used = details[0], len(keys) - details[1]
    is_class = symbol >= len(grammar.names)
    name = "a class" if is_class else grammar.names[symbol]
    choices = f"0 to {len(table[symbol]) - 1}"
    cause, remedy = {
        "bad_key": (f"key number {used + 1} is out of range", f"{name} takes {choices}"),
        "no_key": ("the keys end in the middle of a sentence", f"add one for {name}: {choices}"),
        "no_choice": (f"{name} derives one sentence, which takes no keys", "give none"),
        "no_alternative": (f"after {used} keys, {name} derives nothing", "check the keys"),
        "too_long": (f"after {used} keys, {name} has still not finished", "check the keys"),
    }[status]
    raise GrambitsError(
        cause, remedy, Place(grammar.path) if is_class else grammar.place_of(symbol)
    )


def shortest(
    grammar: GrammarLike,
    n: int,
    corpus: CorpusLike | Lexicon | None = None,
    *,
    free_stop: bool = False,
) -> list[Sentence]:
    """The first `n` distinct sentences, by length and then in lexicon order."""
    require_a_count(n)
    grammar, lexicon = with_lexicon(grammar, corpus)
    grammar = without_zero_weights(grammar)
    table, words = _table(grammar, lexicon, free_stop)
    table[grammar.start] += [[]] * free_stop
    found = ask("generator", "shortest", table, grammar.start, n, limits.GENERATED_TOKENS)
    if found == "too_long":
        raise too_long(grammar)
    if n and not found:
        raise empty_classes(grammar)
    return [tuple(words[token] for token in sentence) for sentence in found]


def with_lexicon(
    grammar: GrammarLike, corpus: CorpusLike | Lexicon | None
) -> tuple[Grammar, Lexicon]:
    """The grammar, and the tokens that fill in its classes."""
    if corpus is None or isinstance(corpus, Lexicon):
        grammar = as_grammar(grammar)
        return grammar, own_lexicon(grammar) if corpus is None else corpus
    grammar, tokenised = paired(grammar, corpus)
    return grammar, tokenised.lexicon


def without_zero_weights(grammar: Grammar) -> Grammar:
    """A rule of weight 0 derives nothing."""
    return replace(grammar, rules=tuple(rule for rule in grammar.rules if rule.weight))


def own_lexicon(grammar: Grammar) -> Lexicon:
    """Without a corpus: the grammar's words, and the printable ASCII of its character classes.

    A class that has none of those brings its first characters.
    """
    extra: list[str] = []
    for members in grammar.classes:
        if grammar.unit == "chars" or isinstance(members, Characters):
            plain = [char for char in PRINTABLE_ASCII if char in members]
            extra += plain or islice(_characters(members), len(PRINTABLE_ASCII))
    return Lexicon(chain(grammar.words, sorted(extra)))


def too_long(grammar: Grammar) -> GrambitsError:
    return GrambitsError(
        f"a sentence would have more than {limits.GENERATED_TOKENS:,} tokens",
        "choose a smaller part of the grammar with --start",
        Place(grammar.path),
    )


def empty_classes(grammar: Grammar) -> GrambitsError:
    return GrambitsError(
        "every sentence needs a class that has no member", NO_LEXICON, Place(grammar.path)
    )


def _characters(members: object) -> Iterable[str]:
    ranges = members.without(SURROGATES).ranges if isinstance(members, Characters) else ()
    return (chr(point) for low, high in ranges for point in range(low, high + 1))


def _table(
    grammar: Grammar, lexicon: Lexicon, free_stop: bool
) -> tuple[list[list[object]], tuple[str, ...]]:
    """Each symbol's alternatives for generator.pl. A word outside the lexicon is still a word."""
    finishing = range(len(grammar.names)) if free_stop else productive(grammar)
    if grammar.start not in finishing:
        raise never_finishes(grammar)
    code = ChoiceCode(grammar, lexicon)
    known = Lexicon(chain(lexicon.words, grammar.words))
    table: list[list[object]] = [
        [code.problem.bodies[rule] for rule in rules if nonterminal in finishing]
        for nonterminal, rules in enumerate(grammar.alternatives)
    ]
    for terminal, members in zip(code.terminals, code.members, strict=True):
        table.append([known.ids[terminal]] if isinstance(terminal, str) else list(members))
    return table, known.words
