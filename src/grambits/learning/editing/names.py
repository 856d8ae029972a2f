"""Give a user's names to the nonterminals of another grammar for the same corpus."""

from __future__ import annotations

from collections import defaultdict

from grambits.corpus.tokenised import TokenisedCorpus
from grambits.grammar.rules import Grammar
from grambits.learning.ebnf.naming import renamed
from grambits.learning.result import Written
from grambits.learning.search.crossover import matched
from grambits.scoring.choices import ChoiceCode
from grambits.scoring.settings import Settings

COMPARED_TOKENS = 20_000


def with_names_of(model: Grammar, written: Written, tokenised: TokenisedCorpus) -> Written:
    """Each nonterminal takes the name of the one in `model` that derives most nearly its spans."""
    theirs, ours = _spans(model, tokenised), _spans(written.grammar, tokenised)
    derived = {sentence for spans in theirs.values() for sentence, _, _ in spans}
    ours = {name: {s for s in ours.get(name, ()) if s[0] in derived} for name in written.rules}
    names = matched(ours, theirs)
    if (start := model.names[model.start]) not in names.values():
        names.setdefault(next(iter(written.rules)), start)
    return Written(renamed(written.rules, names), written.unit)


def _spans(grammar: Grammar, tokenised: TokenisedCorpus) -> dict[str, set[tuple[int, int, int]]]:
    """By name: the sentence, start and end of each node, without the white space at its edges."""
    sentences, room = [], COMPARED_TOKENS
    for tokens in sorted(tokenised.distinct, key=len):
        if (room := room - len(tokens)) >= 0:
            sentences.append(tokens)
    code = ChoiceCode(grammar, tokenised.lexicon)
    derivations = code.parser(Settings(engine="compiled"), may_be_empty=True).best_derivations(
        sentences
    )
    spans = defaultdict(set)
    for index, (tokens, derivation) in enumerate(zip(sentences, derivations, strict=True)):
        words, at = iter(tokens), 0
        open_nodes: list[list[int]] = []  # Each is a head, its start, and the symbols it lacks.
        for symbol, rule in code.problem.walk(derivation) if derivation else ():
            if rule is not None:
                open_nodes.append([symbol, at, len(code.problem.bodies[rule])])
            else:
                at += not tokenised.lexicon.words[next(words)].isspace()
                open_nodes[-1][2] -= 1
            while open_nodes and not open_nodes[-1][2]:
                head, start, _ = open_nodes.pop()
                if start < at and head not in grammar.helpers:
                    spans[grammar.names[head]].add((index, start, at))
                if open_nodes:
                    open_nodes[-1][2] -= 1
    return spans
