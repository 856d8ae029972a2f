"""The pattern that a set of strings deserves, by the length of a rough message.

A pattern is a fixed prefix, a first character, more characters, and a fixed suffix. The lengths of
its classes and its bounds are paid for, so a narrow one needs long odds.
"""

from __future__ import annotations

import re
import string
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from math import inf, lgamma, log2
from typing import NamedTuple

from grambits.codes.tallies import LN2, Tally
from grambits.grammar.classes import Characters
from grambits.learning.search.drafts import common_length
from grambits.regular.charsets import class_regex, escaped

BLOCKS = (string.ascii_lowercase, string.ascii_uppercase, string.digits, string.punctuation)
_BLOCK_OF = {character: block for block in BLOCKS for character in block}

FEWEST_FOR_ALL_SIGNS = 8
"""Where fewer signs are seen, they are part of the notation, and the others are not allowed."""

CHOICE_BITS = 5.0
"""For each departure from the plainest pattern: a bound, a second class, a prefix, a closed set."""

LITERAL_BITS = 6.0
REFUSAL_BITS = 40.0
"""For each string that a pattern matches, though it is known to be invalid."""


class Pattern(NamedTuple):
    """Any of `literals`, or else what `regex` matches, if there is one."""

    bits: float
    regex: str | None
    literals: tuple[str, ...] = ()


def fitted(counts: Mapping[str, int], quote: str = "", refused: Collection[str] = ()) -> Pattern:
    """The cheapest way to send the strings: as independent draws, as an open set of words that
    come again, or as a closed set.
    """
    total, size = sum(counts.values()), len(counts)
    options, exceptions = [_cheapest(counts, quote, refused)], []
    if total > size:
        once = _cheapest(dict.fromkeys(counts, 1), quote, refused)
        repeats = (lgamma(total + 1) - sum(map(lgamma, counts.values()))) / LN2  # Ewens 1972
        options.append(once._replace(bits=once.bits + repeats))
        exceptions.append(max(counts, key=counts.__getitem__))
        if 3 * list(counts.values()).count(1) <= size:  # Or more are to come (Good 1953).
            named = min(once.bits, LITERAL_BITS * sum(map(len, counts))) - lgamma(size + 1) / LN2
            closed = named + CHOICE_BITS / 2 + Tally(counts).add_one_bits(size)
            options.append(Pattern(closed, None, tuple(sorted(counts))))
    if refused:
        listed = 2 * LITERAL_BITS * sum(map(len, counts)) + total * log2(size)
        options.append(Pattern(listed, None, tuple(sorted(counts))))
        exceptions += sorted(text for text in counts if len(text) == 1)[:2]
    if size > 2:
        options += [_with_exception(counts, text, quote, refused) for text in exceptions]
    options = [
        each._replace(
            bits=each.bits + REFUSAL_BITS * sum(text in refused for text in each.literals)
        )
        for each in options
    ]
    return min(options, key=lambda pattern: pattern.bits)


def _with_exception(
    counts: Mapping[str, int], exception: str, quote: str, refused: Collection[str]
) -> Pattern:
    """One string beside a pattern for the others, as `0` stands beside `[1-9][0-9]*`."""
    others = {text: times for text, times in counts.items() if text != exception}
    rest = _cheapest(others, quote, refused)
    if re.fullmatch(rest.regex or "", exception):
        return Pattern(inf, None)
    which = Tally({0: counts[exception], 1: sum(others.values())}).add_one_bits(2)
    bits = rest.bits + which + CHOICE_BITS + LITERAL_BITS * len(exception)
    return Pattern(bits, rest.regex, (exception,))


def _cheapest(counts: Mapping[str, int], quote: str, refused: Collection[str]) -> Pattern:
    options = []
    for prefix, suffix in _affixes(counts, quote):
        cores = {text[len(prefix) : len(text) - len(suffix)]: n for text, n in counts.items()}
        affix_bits = (LITERAL_BITS + CHOICE_BITS) * (len(prefix + suffix) - 2 * len(quote))
        for bits, core in _cores(cores, quote, bool(refused)):
            regex = escaped(prefix) + core + escaped(suffix)
            wrong = sum(re.fullmatch(regex, text) is not None for text in refused)
            options.append(Pattern(affix_bits + bits + REFUSAL_BITS * wrong, regex))
    return min(options, key=lambda pattern: pattern.bits)


def _affixes(texts: Collection[str], quote: str) -> Iterator[tuple[str, str]]:
    yield quote, quote
    if len(texts) > 1 and not quote:
        prefix = _common_prefix(texts)
        suffix = _common_prefix([text[len(prefix) :][::-1] for text in texts])[::-1]
        yield from filter(any, dict.fromkeys([(prefix, ""), ("", suffix), (prefix, suffix)]))


def _common_prefix(texts: Collection[str]) -> str:
    return min(texts)[: common_length(min(texts), max(texts))]


def _cores(counts: Mapping[str, int], quote: str, eager: bool) -> Iterator[tuple[float, str]]:
    """One class throughout, or one for the first character and one for the rest."""
    firsts, rests, lengths = Counter[str](), Counter[str](), Counter[int]()
    for text, times in counts.items():
        units = re.findall(r"\\.|.", text, re.S) if quote else text
        lengths[len(units)] += times
        if units:
            firsts[units[0]] += times
        for unit in units[1:]:
            rests[unit] += times
    if not firsts:
        yield 0.0, ""
        return
    for length_bits, least, most in _bounds(lengths):
        for bits, members in _classes(firsts + rests, quote, eager):
            yield length_bits + bits, members + _times(least, most)
        if least and rests:
            leading = {_block_of(unit) for unit in firsts}
            if later := Counter({u: n for u, n in rests.items() if _block_of(u) not in leading}):
                # Names often have digits and signs that never come first, so this is no departure.
                bits, members = min(_classes(firsts + rests, quote, False))
                _, first = min(_classes(firsts + rests - later, quote, False))
                yield length_bits + bits - 1, first + members + _times(least - 1, most and most - 1)
            for first_bits, first in _classes(firsts, quote, eager):
                for rest_bits, rest in _classes(rests, quote, eager):
                    bits = length_bits + first_bits + rest_bits + CHOICE_BITS / 2
                    yield bits, first + rest + _times(least - 1, most and most - 1)


def _bounds(lengths: Counter[int]) -> Iterator[tuple[float, int, int | None]]:
    """After the least length, each character is followed by a choice to stop or to go on."""
    shortest, longest = min(lengths), max(lengths)
    for least in dict.fromkeys([min(1, shortest), shortest]):
        for most in (None, longest):
            going_on = sum((length - least) * times for length, times in lengths.items())
            stopping = sum(times for length, times in lengths.items() if length != most)
            bits = Tally({0: going_on, 1: stopping}).add_one_bits(2)
            is_bounded = most is not None
            if least > 1 or (is_bounded and least != most):
                bits += CHOICE_BITS + log2(longest)
            if is_bounded and least != most:
                bits += CHOICE_BITS / 2
            yield bits + (1 if is_bounded else 0), least, most


def _times(least: int, most: int | None) -> str:
    usual = {(0, None): "*", (1, None): "+", (0, 1): "?", (1, 1): ""}
    if (least, most) in usual:
        return usual[least, most]
    return f"{{{least}}}" if least == most else f"{{{least},{most or ''}}}"


def _classes(counts: Counter[str], quote: str, eager: bool) -> Iterator[tuple[float, str]]:
    """The cheapest class that has these characters and escapes. If `eager`, a tight one too."""
    blocks: dict[str, Counter[str]] = {}
    for unit, times in counts.items():
        blocks.setdefault(_block_of(unit), Counter())[unit] = times
    shares = Tally({block: own.total() for block, own in blocks.items()})
    bits = shares.add_one_bits(len(blocks)) + CHOICE_BITS / 2 * len(blocks)
    choices = [list(_members(block, own, quote)) for block, own in blocks.items()]
    cheapest = [min(options) for options in choices]
    variants = [cheapest]
    if eager:
        for index, options in enumerate(choices):
            variants += [
                [*cheapest[:index], o, *cheapest[index + 1 :]]
                for o in options
                if o != cheapest[index]
            ]
    for variant in variants:
        units = [unit for _, members in variant for unit in members]
        yield bits + sum(own for own, _ in variant), _class_regex(units)


def _block_of(unit: str) -> str:
    """The letters outside ASCII are the block with no name. Anything else is one by itself."""
    return _BLOCK_OF.get(unit, "" if unit.isalpha() else unit)


def _members(block: str, counts: Counter[str], quote: str) -> Iterator[tuple[float, list[str]]]:
    """A whole block, a range of it, or just what was seen."""
    seen, total = sorted(counts), counts.total()
    between = list(map(chr, range(ord(seen[0][0]), ord(seen[-1][0]) + 1)))
    if not block:  # Letters outside ASCII.
        members = between if len(seen) > 3 else seen
        yield 2 * LITERAL_BITS + total * log2(len(seen)), members
    elif block not in BLOCKS:
        yield LITERAL_BITS / 2, seen
    elif block == string.punctuation:
        yield len(seen) * LITERAL_BITS + total * log2(len(seen)), seen
        if len(seen) >= FEWEST_FOR_ALL_SIGNS:
            signs = [sign for sign in block if not (quote and sign in quote + "\\")]
            yield total * log2(len(seen)), signs
    else:
        yield total * log2(len(block)), list(block)
        if block == string.digits and "0" not in counts:
            yield CHOICE_BITS + total * log2(len(block) - 1), list(block[1:])
        # Rare letters are missing from any sample, so only a far smaller set is believed.
        if block == string.digits or len(between) <= len(block) / 2:
            ends = (seen[0] != block[0]) + (seen[-1] != block[-1])
            yield CHOICE_BITS + ends * log2(len(block)) + total * log2(len(between)), between
        if len(seen) <= len(block) / 3:
            yield CHOICE_BITS + len(seen) * log2(len(block)) + total * log2(len(seen)), seen


def _class_regex(units: Collection[str]) -> str:
    def among(characters: list[str]) -> str:
        if len(characters) == 1:
            return escaped(characters[0])
        return class_regex(Characters.of((ord(each), ord(each)) for each in characters))

    plain = [unit for unit in units if len(unit) == 1]
    escapes = [unit[1] for unit in units if len(unit) > 1]
    if not escapes:
        return among(plain)
    return f"(?:{among(plain)}|\\\\{among(escapes)})" if plain else f"(?:\\\\{among(escapes)})"
