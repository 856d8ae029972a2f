"""The parts of a treebank's labels, and the words that stand for nothing."""

from __future__ import annotations

import re
from functools import lru_cache

EMPTY_ELEMENT = "-NONE-"

TRACE = re.compile(r"\*(T|U|ICH|EXP|RNR|PPA|NOT|PRO|pro|\?)\*(-\d+)?|\*-\d+")
"""The empty elements that are plain to see even without the tag -NONE-."""

_FUNCTION_TAGS = re.compile(r"(?<=[^-=|])[-=|].*")
_INDICES = re.compile(r"(?<=[^-=])[-=]\d+(?=[-=]|$)")
_PHRASE = re.compile(
    r"(WH?)?(NP|VP|PP|ADJP|ADVP)|AP|CP|DP|IP|QP|S|SQ|SINV|SBARQ?|FRAG|INTJ|NX|NML|PRN|PRT|UCP"
)
_PENN_FUNCTION = re.compile(r"[^-]+-(SBJ|OBJ|PRD|LGS|TPC|VOC|TMP|LOC|DIR|MNR|CLR)([-=].*)?")


@lru_cache(maxsize=2**12)
def category(label: str) -> str:
    """NP-SBJ-1 is an NP. A label such as -LRB- has no function tags."""
    return label if label.startswith("-") else _FUNCTION_TAGS.sub("", label)


def without_indices(label: str) -> str:
    """NP-SBJ-1 and NP-SBJ=2 are NP-SBJ, and *T*-1 is *T*."""
    return _INDICES.sub("", label)


@lru_cache(maxsize=2**12)
def names_a_phrase(label: str) -> bool:
    """Whether a label above one word is still that of a phrase, as in (NP-SBJ Kim)."""
    return bool(_PHRASE.fullmatch(category(label)) or _PENN_FUNCTION.fullmatch(label))
