"""Read the options that llguidance allows after the name of a Lark rule.

    verdict[capture]: "keep" | "drop"       has the same language without its option
    thought[lazy]: /.*/ "</think>"          ends at the first `</think>`

llguidance constrains what a language model writes, and reads a dialect of Lark.
"""

from __future__ import annotations

from collections.abc import Mapping

from grambits.errors import GrambitsError, Notice, Place
from grambits.grammar.source.expressions import (
    Expression,
    Group,
    Pattern,
    Production,
    Text,
    Without,
)

_KNOWN = ("capture", "stop_capture", "temperature", "max_tokens", "lazy", "suffix", "stop")


def with_options(
    rules: list[Production], options: Mapping[str, Expression | None], warnings: list[Notice]
) -> list[Production]:
    """Return the alternatives of a rule with its options applied, and add to `warnings`."""
    place = rules[0].place
    for option in options:
        if option not in _KNOWN:
            cause = f"a rule has no option {option}"
            raise GrambitsError(cause, f"use one of llguidance's: {', '.join(_KNOWN)}", place)
    stop, suffix = options.get("stop"), options.get("suffix")
    if stop is not None and not _is_empty(stop):
        cause = "llguidance's stop= hides text that the model wrote, which a grammar cannot say"
        raise GrambitsError(cause, "use suffix=", place)
    if "max_tokens" in options:
        cause = "max_tokens counts a model's tokens, and is passed over"
        warnings.append(Notice(cause, "longer texts are covered too", place, "reading"))
    ending = [] if suffix is None or _is_empty(suffix) else [suffix]
    if not ending and "lazy" not in options:
        return rules
    # A lazy rule takes only those matches that do not begin with a shorter match.
    match = Group([[*rule.items, *ending] for rule in rules])
    past_a_match = Group([[match, Pattern("(?s:.+)")]])
    return [rules[0]._replace(items=[Without(match, past_a_match)])]


def ignored_text_notice(place: Place) -> Notice:
    cause = "%ignore is read as Lark reads it, before the first token and after the last too"
    return Notice(cause, "llguidance may allow it in fewer places", place, "reading")


def _is_empty(value: Expression) -> bool:
    return isinstance(value, Text) and not value.text
