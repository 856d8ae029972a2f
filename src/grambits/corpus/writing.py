"""Write sentences so that they read back as the same corpus."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Sequence

from grambits.base.files import BYTE_ORDER_MARK, LINE_END
from grambits.base.tokens import Unit, joined, tokenise
from grambits.corpus import forms
from grambits.corpus.tokenised import Sentence


def corpus_text(sentences: Sequence[Sentence], unit: Unit, path: str) -> str:
    """Return a corpus file in the form that `path` names, or else with one sentence a line."""
    form = forms.form_by_name(path)
    if form == "jsonl":
        return json_lines(sentences, unit)
    if form == "json":
        return "[\n" + json_lines(sentences, unit).rstrip("\n").replace("\n", ",\n") + "\n]\n"
    texts = [joined(sentence, unit) for sentence in sentences]
    if form in ("csv", "tsv"):
        table = io.StringIO()
        writer = csv.writer(table, delimiter="," if form == "csv" else "\t")
        writer.writerows([text] for text in ("sentence", *texts))
        return table.getvalue()
    return "".join(re.sub("[\r\n]", _escaped, text) + "\n" for text in texts)


def json_lines(sentences: Sequence[Sentence], unit: Unit) -> str:
    values = map("".join, sentences) if unit == "chars" else sentences
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def _escaped(line_end: re.Match[str]) -> str:
    return repr(line_end[0])[1:-1]


def what_is_lost(sentences: Sequence[Sentence], unit: Unit, path: str) -> str | None:
    """Return why `corpus_text` would not read back as these sentences, or None if it would."""
    form = forms.form_by_name(path)
    if form in ("json", "jsonl"):
        return None
    if form in ("trees", "conllu") or not forms.is_text(path):
        return "a file of this name is not read as sentences"
    for number, sentence in enumerate(sentences, 1):
        text = joined(sentence, unit)
        if not text.strip():
            return f"sentence {number} is empty or blank"
        if form is None and LINE_END.search(text):
            return f"sentence {number} has a line end"
        if BYTE_ORDER_MARK in text or tokenise(text, unit) != sentence:
            return f"sentence {number} would get other tokens"
    start = corpus_text(sentences[:1000], unit, path)
    if form is None and (forms.holds_trees(start, False) or forms.wide_encoding(start)):
        return "the text would be taken for another form"
    return None
