"""Show an explanation as text or as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from grambits.base.tokens import Unit, joined
from grambits.base.wording import counted, enumerated
from grambits.corpus.tokenised import Sentence
from grambits.errors import Place
from grambits.judging.explaining.contrast import Contrast, Difference, Looseness, RuledOut
from grambits.judging.explaining.explain import Explanation, Failure, PricedSentence, Waste
from grambits.judging.explaining.usage import Usage
from grambits.report.comparison import LONGEST_EXCERPT, excerpt
from grambits.report.score import failure_text
from grambits.report.tables import Table
from grambits.report.terminal import FREE_STOP_NOTE, Cell, and_more, printable
from grambits.report.trees import brackets, draw
from grambits.scoring.derivations.derive import DerivationTree, Node
from grambits.scoring.pricing import PRICINGS
from grambits.scoring.result import Score

MOST_EXPECTED = 10
CONTEXT_TOKENS = {"chars": 24, "words": 5, "text": 5}


def explanation_text(explanation: Explanation, top: int) -> str:
    """Return the report that `explain` prints. Each list is cut to `top` rows."""
    score = explanation.score
    sections = [_summary(score)]
    if explanation.against:
        parts, *details = _contrast_tables(score, explanation.against)
        sections.append(parts.text())
        if explanation.against.ruled_out:
            sections.append(_ruled_out_section(explanation.against.ruled_out, score, top))
        sections += [_cut(table, top) for table in details]
        return "\n\n".join(filter(None, sections))

    sections += [
        _cut(_usage_table("nonterminal", explanation.nonterminals, score), top),
        _cut(_usage_table("rule", explanation.rules, score), top),
        _cut(_unused_table(explanation), top),
        _sentence_section("The sentences with the most bits", explanation.sentences, score, top),
        _sentence_section(
            "Sentences that need fewer bits without the grammar",
            explanation.badly_predicted,
            score,
            top,
        ),
        _failure_section(explanation.failures, score, top),
    ]
    if explanation.waste and score.covered:
        sections += _waste_sections(explanation.waste, score)
    return "\n\n".join(filter(None, sections))


def explanation_json(explanation: Explanation, top: int) -> dict[str, Any]:
    """Return the fields of `explain --json`. `top` cuts only ranked sentences and positions."""
    unit, waste, against = explanation.score.tokenised.unit, explanation.waste, explanation.against

    def sentence(found: PricedSentence | Failure) -> dict[str, Any]:
        fields = (
            _file_and_line(found.place) | found._asdict() | {"sentence": joined(found.tokens, unit)}
        )
        return {name: value for name, value in fields.items() if name not in ("place", "tokens")}

    def usages(name: str, found: Sequence[Usage]) -> list[dict[str, Any]]:
        return [
            {
                name: text,
                **_file_and_line(place),
                "uses": uses,
                "choice_bits": bits,
                "grammar_bits": share,
            }
            for text, place, uses, bits, share in found
        ]

    fields = {
        **explanation.score.as_dict(),
        "nonterminals": usages("name", explanation.nonterminals),
        "rules": usages("rule", explanation.rules),
        "unused": usages("rule", explanation.unused),
        "saving_bits": explanation.saving_bits,
        "dearest": list(map(sentence, explanation.sentences[:top])),
        "badly_predicted": list(map(sentence, explanation.badly_predicted)),
        "failures": list(map(sentence, explanation.failures)),
        "ambiguity": None,
    }
    if waste:
        fields["ambiguity"] = {
            "wasted_bits": waste.bits,
            "sentences": waste.sentences,
            "shortest": sentence(waste.shortest) if waste.shortest else None,
            "trees": list(map(brackets, waste.trees)),
        }
    if against:
        ruled_out = against.ruled_out
        fields["against"] = {
            "grammar": against.other.grammar.path,
            **against.other.as_dict(),
            "differences": {
                "parts": _differences(against.parts),
                "nonterminals": _differences(against.nonterminals),
                "rules": _differences(against.rules),
                "sentences": _differences([found for _, found in against.sentences[:top]]),
            },
            "ruled_out": _ruled_out_json(ruled_out, explanation.score, top) if ruled_out else None,
        }
    return fields


def _usage_table(kind: str, usages: Sequence[Usage], score: Score) -> Table:
    rows: list[list[Cell]] = [
        [_line(usage.place, score), *usage[2:], usage.bits, _short(usage.text)] for usage in usages
    ]
    headers = ["line", "uses", "choices", "grammar", "bits", kind]
    return Table(f"Bits by {kind}", headers, rows).without_empty_columns()


def with_literals(tree: DerivationTree, unit: Unit) -> DerivationTree:
    """Return the tree with each run of characters that cost no choice joined into one leaf.

    So the literal "while" of a grammar over characters is drawn as it was written.
    """
    nodes: list[Node] = []
    for node in tree.nodes:
        is_forced = unit == "chars" and node.is_token and node.key is None
        if is_forced and nodes and nodes[-1]._replace(label=node.label) == node:
            nodes[-1] = node._replace(label=nodes[-1].label + node.label)
        else:
            nodes.append(node)
    return DerivationTree(tuple(nodes))


def _summary(score: Score) -> str:
    parts = {
        "grammar": score.grammar_bits,
        "weights (an estimate)": score.weight_bits,
        "disambiguation": score.disambiguation_bits,
        "escapes": score.escape_bits,
    }
    terms = " + ".join(f"{bits:.3f} {name}" for name, bits in parts.items() if bits)
    lines = [
        f"{score.grammar.path or 'The grammar'}: {score.total_bits:.3f} bits = {terms}",
        f"{score.covered} of {score.sentences} sentences covered, {score.choices} choices. "
        f"Signature: {score.signature}",
    ]
    if score.settings.free_stop:
        lines.append(FREE_STOP_NOTE)
    if score.is_bound:
        lines.append("The disambiguation bits are an upper bound.")
    if score.settings.summed:
        lines.append("The bits by rule and by nonterminal are those of the best derivations.")
    return "\n".join(map(printable, lines))


def _cut(table: Table, top: int, size: int | None = None) -> str:
    """Return the first `top` rows as text, and say how many more there are.

    `size` is the full number of rows, if the table was made with only the first of them.
    """
    if not table.rows[:top]:
        return ""
    shown = table._replace(rows=table.rows[:top])
    omitted = (len(table.rows) if size is None else size) - top
    return "\n".join([shown.text(), *and_more(omitted)])


def _unused_table(explanation: Explanation) -> Table:
    title = "Rules that no best derivation uses"
    if explanation.saving_bits is not None:
        title += f" (dropping them saves {explanation.saving_bits:.3f} bits)"
    rows: list[list[Cell]] = [
        [_line(usage.place, explanation.score), usage.grammar_bits, _short(usage.text)]
        for usage in explanation.unused
    ]
    return Table(title, ["line", "grammar", "rule"], rows).without_empty_columns()


def _sentence_section(
    title: str, sentences: Sequence[PricedSentence], score: Score, top: int
) -> str:
    rows: list[list[Cell]] = [
        [str(place), bits, spelled_bits, excerpt(tokens, score.tokenised.unit)]
        for place, tokens, bits, spelled_bits in sentences[:top]
    ]
    return _cut(Table(title, ["place", "bits", "spelled", "sentence"], rows), top, len(sentences))


def _failure_section(failures: Sequence[Failure], score: Score, top: int) -> str:
    unit, lines = score.tokenised.unit, ["Not covered:"]
    for place, tokens, _, fails_at, expected in failures[:top]:
        lines.append(f"{place}: {failure_text(tokens, fails_at, score.grammar)}")
        if expected:
            wanted = enumerated(expected, "or", MOST_EXPECTED)
            lines.append(f"  {_where(tokens, fails_at, unit)} it expects {wanted}")
    lines += and_more(len(failures) - top)
    return "\n".join(map(printable, lines)) if failures else ""


def _where(tokens: Sentence, position: int, unit: Unit) -> str:
    """Return a phrase that names a position by the tokens before it."""
    if not position:
        return "at the start"
    start = max(0, position - CONTEXT_TOKENS[unit])
    return f"after {'…' if start else ''}{excerpt(tokens[start:position], unit)}"


def _ruled_out_section(ruled_out: RuledOut, score: Score, top: int) -> str:
    saved_bits, other_saved_bits, differences = ruled_out
    summary = (
        f"By ruling tokens out, this grammar saves {saved_bits:.3f} bits, and the other saves "
        f"{other_saved_bits:.3f}."
    )
    if not differences:
        return f"{summary}\nThey allow the same tokens everywhere in the sentences that both cover."
    tokenised = score.tokenised

    def row(found: Looseness) -> list[Cell]:
        token = "the end" if found.example is None else excerpt([found.example], tokenised.unit)
        more = f" and {found.extra_tokens - 1} more" if found.extra_tokens > 1 else ""
        where = _where(tokenised.sentences[found.sentence], found.position, tokenised.unit)
        place = str(tokenised.places[found.sentence])
        return [found.bits, found.positions, found.looser, token + more, place, where]

    headers = ["bits", "times", "looser", "also allows", "first in", "where"]
    table = Table(
        "Where one grammar allows tokens that the other rules out",
        headers,
        list(map(row, differences[:top])),
    )
    return f"{summary}\n{_cut(table, top, len(differences))}"


def _ruled_out_json(ruled_out: RuledOut, score: Score, top: int) -> dict[str, Any]:
    differences = []
    for found in ruled_out.differences[:top]:
        fields = found._asdict()
        differences.append(fields | _file_and_line(score.tokenised.places[fields.pop("sentence")]))
    return ruled_out._asdict() | {"differences": differences}


def _waste_sections(waste: Waste, score: Score) -> Iterator[str]:
    if not waste.shortest:
        yield "Ambiguity wastes nothing on this corpus."
        return
    code = " under uniform choices" if PRICINGS[score.choices].adaptive else ""
    unit = score.tokenised.unit
    yield (
        f"Ambiguity wastes {waste.bits:.3f} bits{code} on {waste.sentences} of the sentences. "
        "The shortest of them:\n"
        + printable(f"{waste.shortest.place}: {excerpt(waste.shortest.tokens, unit)}")
    )
    for tree in waste.trees:
        yield f"{tree.bits:.3f} bits\n{draw(with_literals(tree, unit))}"


def _contrast_tables(score: Score, against: Contrast) -> Iterator[Table]:
    """Yield the differences by part of the total, by nonterminal, by rule and by sentence."""

    def row(difference: Difference, label: str | None = None) -> list[Cell]:
        return [*difference[1:], difference.extra_bits, _short(label or difference.what)]

    headers = ["this", "other", "difference"]
    other, tokenised = against.other, score.tokenised
    title = f"Against {other.grammar.path or 'the other'}, which covers {other.covered}"
    title += f" of {counted(other.sentences, 'sentence')}"
    parts = [part for part in against.parts if part.bits or part.other_bits]
    yield Table(title, [*headers, "part"], [row(p, p.what.removesuffix("_bits")) for p in parts])
    yield Table("By nonterminal", [*headers, "nonterminal"], list(map(row, against.nonterminals)))
    yield Table("By rule", [*headers, "rule"], list(map(row, against.rules)))

    def escaped_by(index: int) -> str | None:
        sides = (("this", score), ("other", other))
        return ", ".join(name for name, side in sides if index in side.failures) or None

    rows: list[list[Cell]] = []
    for index, difference in against.sentences:
        bits = [difference.bits, difference.other_bits, difference.extra_bits]
        text = excerpt(tokenised.sentences[index], tokenised.unit)
        rows.append([*bits, escaped_by(index), difference.what, text])
    headers += ["escaped by", "place", "sentence"]
    yield Table("By sentence", headers, rows).without_empty_columns()


def _differences(differences: Sequence[Difference]) -> list[dict[str, Any]]:
    return [found._asdict() | {"extra_bits": found.extra_bits} for found in differences]


def _file_and_line(place: Place) -> dict[str, Any]:
    return {"file": place.path, "line": place.line or None}


def _line(place: Place, score: Score) -> Cell:
    """Return the line of a rule, together with its file if the rule was imported."""
    return (place.line or None) if place.path == score.grammar.path else str(place)


def _short(text: str) -> str:
    return text[:LONGEST_EXCERPT] + "…" if len(text) > LONGEST_EXCERPT else text
