"""Read PCFGs with the weight first, as in `0.5 S -> A B`. A symbol without rules is a word."""

from __future__ import annotations

import re

from grambits.base.files import refuse_stray_bytes
from grambits.errors import GrambitsError, Notice
from grambits.formats.file import GrammarFile
from grambits.grammar.source.expressions import Expression, Production, Source, Text

_NUMBER = r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
# Mark Johnson's programs allow a second number, which is a prior, and a rule with no number.
_RULE = re.compile(rf"\s*(?:({_NUMBER})\s+(?:{_NUMBER}\s+)?)?(\S+)\s+(?:--?>|→)(?!\S)(.*)")


def read(file: GrammarFile) -> Source:
    rules = []
    for number, line in enumerate(file.text.split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        place = file.place(number)
        refuse_stray_bytes(line, place)
        if not (rule := _RULE.match(line)):
            raise GrambitsError("this line is not a rule", "write it like 0.5 S -> A B", place)
        rules.append((rule[2], rule[3].split(), place, rule[1]))
    heads = {head for head, *_ in rules}
    others = {symbol for _, body, *_ in rules for symbol in body} - heads
    quoted = {word for word in others if len(word) > 2 and word[0] + word[-1] in ("''", '""')}
    # If most words are quoted, every bare symbol is a name. If few are, as in rock 'n' roll, the
    # quotes belong to the word.
    are_quoted = 2 * len(quoted) > len(others)
    if are_quoted:
        words = {word: Text(word[1:-1]) for word in quoted}
    else:
        words = {word: Text(word) for word in others}
    words |= dict.fromkeys(others & {"ε"}, Text(""))
    source = Source(unit="words", usual_start=None)
    tags = _tags([rule[:2] for rule in rules])
    loops: dict[str, Notice] = {}
    weighted = any(weight for *_, weight in rules)
    for head, body, place, weight in rules:
        items: list[Expression] = [words.get(symbol, symbol) for symbol in body]
        if body == [head] and not are_quoted:
            if head in tags:
                items = [Text(head)]
            reading = "a tag above its own word" if head in tags else "a cycle"
            cause = f"`{head} -> {head}` is read as {reading}"
            loops.setdefault(reading, Notice(cause, "quote all words to be sure", place, "reading"))
        source.productions.append(
            Production(head, items, place, float(weight or 1) if weighted else None)
        )
        for sign in "|#":
            if sign in words and sign in body and len(body) > 1:
                cause = f"`{sign}` is read as a word"
                remedy = "if it is not one, give each alternative or comment its own line"
                source.warnings.append(Notice(cause, remedy, place, "reading"))
    source.warnings += loops.values()
    return source


def _tags(rules: list[tuple[str, list[str]]]) -> set[str]:
    """Return the symbols for which `X -> X` is a part of speech above the same word.

    Treebanks have such rules. A symbol is a tag if it is punctuation, or has no other rule. If a
    file has one such tag, then any symbol that only has single words below it is one too, such as
    TO.
    """
    bodies: dict[str, list[list[str]]] = {head: [] for head, _ in rules}
    for head, body in rules:
        if body != [head]:
            bodies[head].append(body)
    loops = {head for head, body in rules if body == [head]}
    evident = {tag for tag in loops if not bodies[tag] or not any(map(str.isalpha, tag))}
    if not evident:
        return set()
    return evident | {
        tag
        for tag in loops
        if all(len(body) == 1 and body[0] not in bodies for body in bodies[tag])
    }
