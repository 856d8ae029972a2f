"""Grammars as other people's tools wrote them."""

import csv
import random

import lark
import pytest

from grambits.errors import GrambitsError
from grambits.formats.loading import load_grammar, parse_grammar
from grambits.formats.writers.fuzzing_book import to_json
from grambits.formats.writers.lark import to_lark
from grambits.formats.writers.native import to_cfg
from grambits.scoring.derivations.sampling import sample
from grambits.scoring.score import score

REFUSED = {
    "missing-rule-name.g4": ":9: unexpected",
    "dyck2.txt": "no rule",
}


def grammar_files(data):
    inferred = data / "inferred"
    found = [*data.glob("formats/*"), *inferred.glob("*/golden.*"), *inferred.glob("*/inferred/*")]
    return sorted(found)


def test_every_file_loads_and_exports_or_is_refused_for_its_reason(data):
    paths = grammar_files(data)
    assert len(paths) > 40
    for path in paths:
        if path.name in REFUSED:
            with pytest.raises(GrambitsError, match=REFUSED[path.name]):
                load_grammar(path)
            continue
        grammar = load_grammar(path)
        assert not any("undefined" in warning.cause for warning in grammar.warnings)
        assert to_cfg(parse_grammar(to_cfg(grammar))) == to_cfg(grammar)
        assert not parse_grammar(to_lark(grammar)).warnings
        assert not parse_grammar(to_json(grammar)).warnings


@pytest.mark.parametrize("language", ["json", "xml", "while"])
def test_expected_scores_and_the_golden_grammar_wins(data, language):
    with (data / "inferred" / "expected.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["language"] == language]
    folder, totals = data / "inferred" / language, {}
    for row in rows:
        result = score(
            folder / row["grammar"], folder / row["corpus"], choices="uniform", alphabet="corpus"
        )
        for field in (
            "covered",
            "grammar_bits",
            "disambiguation_bits",
            "escape_bits",
            "total_bits",
        ):
            assert getattr(result, field) == pytest.approx(float(row[field]), abs=1e-3), row
        if row["corpus"] == "test.jsonl":
            totals[row["grammar"]] = result.total_bits
    assert min(totals, key=totals.get) == "golden.lark"


@pytest.mark.parametrize("language", ["xml", "while"])
def test_lark_and_antlr_twins_score_the_same(data, language):
    folder = data / "inferred" / language
    one, other = (score(folder / name, folder / "train") for name in ("golden.lark", "golden.g4"))
    assert one.total_bits == pytest.approx(other.total_bits)


def mutated(text, generator):
    at = generator.randrange(len(text) + 1)
    inserted = generator.choice(["", generator.choice(text + ' "\\1a')])
    return text[:at] + inserted + text[at + generator.randrange(2) :]


def lark_accepts(parser, text):
    try:
        parser.parse(text)
    except lark.UnexpectedInput:
        return False
    except RuntimeError as error:  # Lark stumbles on a second parse that ends in ignored text.
        assert "multiple start symbol items" in str(error)
    return True


def test_we_accept_what_larks_earley_parser_accepts(data):
    generator, verdicts = random.Random(3), []
    for path in (path for path in grammar_files(data) if path.suffix == ".lark"):
        text = path.read_text("utf-8").replace("(?![a-z])", "")
        grammar = parse_grammar(text)
        parser = lark.Lark(text, lexer="dynamic_complete")
        sampled = {"".join(tokens) for tokens in sample(grammar, 40, free_choices=15)}
        strings = sorted(string for string in sampled if len(string) < 60)[:12]
        strings += [mutated(string, generator) for string in strings * 2]
        ours = [sentence.covered for sentence in score(grammar, strings).per_sentence]
        theirs = [lark_accepts(parser, string) for string in strings]
        if path.name == "template_lark.lark":
            # Lark ends an ignored comment only at its longest match, so it accepts fewer.
            ours = [
                our and (their or "//" not in s)
                for our, their, s in zip(ours, theirs, strings, strict=True)
            ]
        assert dict(zip(strings, ours, strict=True)) == dict(zip(strings, theirs, strict=True)), (
            path
        )
        verdicts += ours
    assert min(verdicts.count(True), verdicts.count(False)) > 100
