"""Make sentences from a grammar: by replaying keys, or shortest first."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, compress

from grambits import limits
from grambits.corpus.lexicon import Lexicon
from grambits.corpus.tokenised import Alphabet, Sentence
from grambits.errors import GrambitsError, Place
from grambits.grammar.properties import never_finishes, productive
from grambits.grammar.rules import Grammar
from grambits.grammar.transforms import without_zero_weights
from grambits.inputs import CorpusLike, GrammarLike, as_grammar, paired, require_a_count
from grambits.prolog.class_goals import default_lexicon
from grambits.prolog.swipl import ask
from grambits.prolog.writing import narrowed_program, predicate_names
from grambits.scoring.choices import ChoiceCode
from grambits.scoring.derivations.adjoining import sentences_in_order
from grambits.scoring.settings import Settings

NO_LEXICON = "name its tokens with --corpus or --lexicon"


def replay(
    grammar: GrammarLike,
    keys: Iterable[int],
    corpus: CorpusLike | Lexicon | None = None,
    *,
    alphabet: Alphabet = "ascii",
    free_stop: bool = False,
) -> list[Sentence]:
    """Return the sentences that `keys` choose, one after another (Smith et al. 1994, Figure 1).

    A key is the number of the alternative that a leftmost derivation takes at its next choice.
    """
    try:
        keys = list(map(operator.index, keys))
    except TypeError:
        raise GrambitsError("keys are whole numbers", "pass a list, as in [0, 1, 1]") from None
    grammar, lexicon = with_lexicon(grammar, corpus, alphabet)
    if corpus is None and grammar.classes:
        raise GrambitsError(
            "the keys of a class depend on the lexicon", NO_LEXICON, Place(grammar.path)
        )
    text = narrowed_program(grammar if free_stop else _finishing(grammar), lexicon, free_stop)
    status, *details = ask("program", "replay", text, keys, limits.GENERATED_STEPS)
    if status == "sentences":
        sentences = list(map(tuple, details[0]))
        if _allowed(grammar, sentences, free_stop) != sentences:
            cause = "these keys choose a sentence that the scanner rules out"
            raise GrambitsError(cause, "check the keys, or use --no-scanner", Place(grammar.path))
        return sentences
    predicate, count, keys_left = details
    name, place = "a class", Place(grammar.path)
    if predicate:
        nonterminal = predicate_names(grammar).index(predicate)
        name, place = grammar.names[nonterminal], grammar.place_of(nonterminal)
    used, choices = len(keys) - keys_left, f"0 to {count - 1}"
    cause, remedy = {
        "bad_key": (f"key number {used + 1} is out of range", f"{name} takes {choices}"),
        "no_key": ("the keys end in the middle of a sentence", f"add one for {name}: {choices}"),
        "no_choice": (f"{name} derives one sentence, which takes no keys", "give none"),
        "no_alternative": (f"after {used} keys, {name} derives nothing", "check the keys"),
        "too_long": (f"after {used} keys, {name} has still not finished", "check the keys"),
    }[status]
    raise GrambitsError(cause, remedy, place)


def shortest(
    grammar: GrammarLike,
    n: int,
    corpus: CorpusLike | Lexicon | None = None,
    *,
    free_stop: bool = False,
) -> list[Sentence]:
    """Return the first `n` distinct sentences, by length and then in lexicon order."""
    require_a_count(n)
    grammar, lexicon = with_lexicon(grammar, corpus)
    grammar = without_zero_weights(grammar)
    if not free_stop:
        grammar = _finishing(grammar)
    if grammar.foot is not None:
        return list(sentences_in_order(grammar, n, lexicon, free_stop))
    code = ChoiceCode(grammar, lexicon, free_stop=free_stop)
    known = Lexicon(chain(lexicon.words, grammar.words))  # A literal needs no corpus.
    # Prolog gets the bodies of each nonterminal, and then the tokens of each terminal.
    table: list[list[object]] = [[] for _ in grammar.names]
    for head, body in zip(code.problem.heads, code.problem.bodies, strict=True):
        table[head].append(body)
    for terminal, members in zip(code.terminals, code.members, strict=True):
        table.append([known.ids[terminal]] if isinstance(terminal, str) else list(members))
    # The scanner may rule some sentences out, so ask for more until there are enough.
    wanted = n
    while True:
        found = ask("shortest", "shortest", table, grammar.start, wanted, limits.GENERATED_TOKENS)
        if found == "too_long":
            raise too_long(grammar)
        if n and not found:
            raise empty_classes(grammar)
        sentences = [tuple(known.words[token] for token in sentence) for sentence in found]
        allowed = _allowed(grammar, sentences, free_stop)
        if len(allowed) >= n or len(found) < wanted:
            return allowed[:n]
        if wanted > n + limits.RULED_OUT_SENTENCES:
            cause = f"the scanner allows only {len(allowed):,} of the {wanted:,} shortest sentences"
            raise GrambitsError(cause, "use --sample, or a smaller --lexicon", Place(grammar.path))
        wanted *= 4


def _allowed(grammar: Grammar, sentences: list[Sentence], free_stop: bool) -> list[Sentence]:
    """Return those of the sentences that the grammar's scanner does not rule out."""
    if not grammar.scanner:
        return sentences
    lexicon = Lexicon(chain.from_iterable(sentences))
    parser = ChoiceCode(grammar, lexicon, free_stop=free_stop).parser(Settings())
    outcomes = parser.parse([[lexicon.ids[word] for word in sentence] for sentence in sentences])
    return list(compress(sentences, (outcome.cost < math.inf for outcome in outcomes)))


def with_lexicon(
    grammar: GrammarLike, corpus: CorpusLike | Lexicon | None, alphabet: Alphabet = "corpus"
) -> tuple[Grammar, Lexicon]:
    """Return the grammar, and the lexicon from which its classes take their members."""
    if corpus is None or isinstance(corpus, Lexicon):
        grammar = as_grammar(grammar)
        return grammar, default_lexicon(grammar) if corpus is None else corpus
    grammar, tokenised = paired(grammar, corpus)
    return grammar, tokenised.with_alphabet(alphabet).lexicon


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


def _finishing(grammar: Grammar) -> Grammar:
    """Return the grammar without the rules of unproductive nonterminals.

    The other nonterminals keep all their rules, so that their keys do not change.
    """
    finishing = productive(grammar)
    if grammar.start not in finishing:
        raise never_finishes(grammar)
    return replace(grammar, rules=tuple(rule for rule in grammar.rules if rule.head in finishing))
