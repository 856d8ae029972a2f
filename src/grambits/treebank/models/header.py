"""Write and read the comment lines above the rules of a model file.

    # grambits model 2: markov-pcfg {"smoothing": "none", "horizontal": 1, "vertical": 2}
    # label ["NP", "NP^S", "NP^VP"]
    # label [null, "NP^S/NN"]

A label line gives a label of the treebank, and then the nonterminals that appear under that label
in a tree. Those after `null` are hidden: a tree has their children in their place.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from grambits.base.files import refuse_stray_bytes
from grambits.errors import GrambitsError, Place
from grambits.formats import model_file
from grambits.formats.file import GrammarFile
from grambits.grammar.trees.markovise import Labels
from grambits.treebank.models.unseen import Unseen

_LABEL_LINE = re.compile(r"^[ \t]*#[ \t]*label[ \t]+(\[.*)", re.MULTILINE)


def with_header(kind: str, options: Mapping[str, Any], labels: Labels, rules: str) -> str:
    """Return the text of a model file."""
    names: dict[str | None, list[str]] = {}
    for name, label in labels.items():
        names.setdefault(label, []).append(name)
    lines = [f"# label {json.dumps([label, *group])}" for label, group in names.items()]
    return model_file.model_text(kind, json.dumps(dict(options)), "\n".join([*lines, rules]))


class Header(NamedTuple):
    kind: str
    options: dict[str, Any]
    labels: Labels
    place: Place


def read_header(file: GrammarFile) -> Header | None:
    """Return what the comments of a model file say, or None if the file is only a grammar."""
    if not (first := model_file.first_line(file)):
        return None
    place = file.place_of(first)
    kind, options = first[2], _json(first[3])
    if not isinstance(options, dict) or not Unseen.from_options(options).is_valid:
        raise damaged_line(place)
    labels: dict[str, str | None] = {}
    for line in _LABEL_LINE.finditer(file.text):
        match _json(line[1]):
            case [str() | None as label, *names] if all(isinstance(name, str) for name in names):
                if label and not label.isascii():  # Finding a line's number scans the file.
                    refuse_stray_bytes(label, file.place_of(line))
                labels |= dict.fromkeys(names, label)
            case _:
                raise damaged_line(file.place_of(line))
    return Header(kind, options, labels, place)


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def damaged_line(place: Place) -> GrambitsError:
    return GrambitsError("this line of the model is damaged", "estimate the model again", place)
