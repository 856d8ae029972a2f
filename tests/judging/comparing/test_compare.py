"""Rankings through the Python interface."""

import csv
import lzma
from math import log2
from pathlib import Path

import nltk
import pytest

from grambits import limits, score
from grambits.errors import GrambitsError
from grambits.formats.loading import parse_grammar
from grambits.judging.comparing.compare import compare

PAPER = Path(__file__).parents[3] / "grammars" / "grambits_paper"
VERSION_1 = {"choices": "uniform", "alphabet": "corpus", "ambiguity": "best"}
SENTENCES = ["the cat kissed the dog .", "the dog hugged the cat ."]


def totals(comparison):
    return {Path(entry.name).name: round(entry.total_bits, 3) for entry in comparison.ranking}


def test_the_papers_grammars_rank_as_in_its_table():
    result = compare(sorted(PAPER.glob("*.cfg")), SENTENCES, free_stop=True, **VERSION_1)
    assert list(totals(result).items()) == [
        ("[no grammar]", 39.303),
        ("grammar2.cfg", 84.107),
        ("grammar1.cfg", 98.547),
        ("[listing]", 98.547),
        ("grammar3.cfg", 174.851),
    ]
    assert len({entry.score.signature for entry in result.ranking}) == 1
    assert result.verdict[0].startswith("No grammar beats both baselines")
    assert "not a decodable code" in result.verdict[-1]


def test_sizes_and_bits_per_token_beside_xz():
    result = compare(PAPER / "grammar3.cfg", SENTENCES, **VERSION_1)
    assert result.best.sizes == {"nonterminals": 5, "rules": 7, "symbols": 18}
    header = 5 + 8 * (22 + 6) + 3 + 1
    assert result.best.bits_per_token == pytest.approx((174.851 + header) / 12, abs=1e-4)
    assert result.xz_bits == 8 * len(lzma.compress("\n".join([*SENTENCES, ""]).encode()))


def test_a_folder_of_mixed_formats_with_broken_files(write, tmp_path):
    write("g/a.lark", 'start: "a" start | "b"')
    write("g/deeper/b.bnf", '<s> ::= "a" <s> | "b"')
    write("g/c.json", '{"<start>": ["a<start>", "b"]}')
    write("g/empty.lark", "")
    write("g/endless.lark", 'start: "a" start')
    write("g/picture.png", b"\x89PNG\r\n\x1a\n\0\xff")
    write("g/.hidden", "")
    (tmp_path / "none").mkdir()
    sources = [tmp_path / name for name in ("g", "g/a.lark", "none", "missing.cfg")]
    result = compare(sources, ["aab", "b"])
    ranked = totals(result)
    assert len(result.ranking) == 6
    assert ranked["a.lark"] == ranked["b.bnf"] == ranked["c.json"]
    failed = sorted(Path(name).name for name, _ in result.errors)
    assert failed == ["empty.lark", "missing.cfg", "none", "picture.png"]


def test_differing_default_units_ask_for_tokens(write):
    paths = [write("a.cfg", "S -> 'ab'"), write("b.lark", 'start: "ab"')]
    with pytest.raises(GrambitsError, match=r"a\.cfg is over words and .* --tokens"):
        compare(paths, ["ab"])
    ranked = totals(compare(paths, ["ab"], tokens="chars"))
    assert ranked["a.cfg"] == ranked["b.lark"]


def test_objects_are_named_by_a_mapping_or_by_position():
    ours, theirs = parse_grammar("S -> 'a' S | 'b'"), nltk.CFG.fromstring("S -> 'a' S | 'b'")
    ranked = totals(compare([ours, theirs], [["a", "b"]]))
    assert ranked["grammar 1"] == ranked["grammar 2"]
    assert compare(theirs, ["a b"]).best.name == "grammar 1"
    assert compare({"[listing]": ours}, ["a b"]).best.name == "[listing] (2)"


def test_a_ranking_may_mix_codes_and_says_so():
    grammars = {"w": parse_grammar("S -> 'a' [3] | 'b' [1]"), "u": parse_grammar("S -> 'a' | 'b'")}
    result = compare(grammars, ["a"])
    codes = {entry.name: entry.score.choices for entry in result.ranking}
    assert (codes["w"], codes["u"]) == ("weights", "uniform")
    assert "The bits that encode the rules' weights are an estimate." in result.verdict
    assert [name for name, _ in compare(grammars, ["a"], choices="weights").errors] == ["u"]


def test_overlap_with_the_test_corpus_is_a_warning():
    grammar = parse_grammar("S -> 'a' S | 'b'")
    assert not compare(grammar, ["b"], test=["a b"]).warnings
    (warning,) = compare(grammar, ["b"], test=["a b", "b", "b"]).warnings
    assert warning.cause.startswith("2 of the 3 test sentences")


NESTED = ["a b", "a a b b", "a a a b b b"]


def test_a_test_set_alone_gives_the_worked_saved_bits():
    grammars = {
        "nested": "S -> 'a' S 'b' | 'a' 'b'",
        "runs": "S -> A B\nA -> 'a' A | 'a'\nB -> 'b' B | 'b'",
        "two": "S -> 'a' 'b' | 'a' 'a' 'b' 'b'",
        "any": "S -> %any S |",
    }
    result = compare({name: parse_grammar(text) for name, text in grammars.items()}, test=NESTED)
    rows = {row["grammar"]: row for row in result.as_dict()["ranking"]}
    # The listing has seen no sentence, so it only says that all three are missed.
    expected = {"nested": 8.1069, "runs": 2.0977, "two": 2.0698, "any": 0, "[no grammar]": 0}
    expected["[listing]"] = -log2(3)
    assert {name: rows[name]["saved_bits"] for name in rows} == pytest.approx(expected, abs=1e-4)
    assert rows["runs"]["test_bits"] == pytest.approx(14.1069 - 2.0977, abs=1e-4)
    assert (result.winner.name, result.warnings) == ("nested", [])
    assert rows["nested"]["total_bits"] == score(result.best.score.grammar, NESTED).total_bits


def test_without_a_test_set_saved_bits_are_on_the_corpus():
    result = compare(parse_grammar("S -> 'a' S 'b' | 'a' 'b'"), NESTED)
    assert result.row(result.best)["saved_bits"] == pytest.approx(8.1069, abs=1e-4)


WEIGHTED = "S -> 'a' S [3] | 'b' [1]"


@pytest.mark.parametrize(
    ("texts", "options", "ranked_by", "code"),
    [
        ([WEIGHTED, "S -> 'a' S | 'b'"], {}, "saved_bits", "saved"),
        ([WEIGHTED, WEIGHTED], {}, "test_bits", "weights|best"),
        (["S -> 'a' S | 'b'"], {"choices": "uniform"}, "test_bits", "uniform|best"),
        (["S -> 'a' S | 'b'"], {"ambiguity": "sum"}, "test_bits", "adaptive|sum"),
        (["S -> 'a' S | 'b'"], {"free_stop": True}, "test_bits", "adaptive|best"),
    ],
)
@pytest.mark.parametrize("corpus", [["b"], None])
def test_which_code_decides_and_the_signature_says_so(texts, options, ranked_by, code, corpus):
    found = compare(list(map(parse_grammar, texts)), corpus, test=["a b"], **options).as_dict()
    assert found["ranked_by"] == ranked_by
    assert f"|test|{code}|" in found["signature"]
    assert {row["signature"] for row in found["ranking"]} == {found["signature"]}


def test_a_tree_adjoining_grammar_keeps_its_held_out_bits():
    grammar = PAPER.parent / "tag" / "often.stag"
    result = compare(grammar, test=grammar.with_suffix(".txt"))
    assert (result.as_dict()["ranked_by"], result.best.saved_bits) == ("test_bits", None)


def test_the_signature_covers_the_test_set():
    grammar = parse_grammar("S -> 'a' S | 'b'")
    signatures = {compare(grammar, ["b"], test=test).signature for test in (None, ["a b"], ["b"])}
    assert len(signatures) == 3


def test_a_corpus_without_tokens_has_no_bits_per_token():
    result = compare(parse_grammar("S -> 'a' |"), [""], test=[""], curve=True)
    assert result.best.bits_per_token is result.xz_bits_per_token is None


@pytest.mark.parametrize(
    ("grammars", "corpus", "options", "message"),
    [
        ([], ["a"], {}, "no grammar to compare"),
        (["missing.cfg", "other.cfg"], ["a"], {}, "missing.cfg: cannot be read.*of the 2"),
        (PAPER / "grammar1.cfg", None, {}, "no corpus"),
        (PAPER / "grammar1.cfg", ["a"], {"strpi": True}, "no option strpi"),
        (PAPER / "grammar1.cfg", [], {}, "no sentences"),
        (PAPER / "grammar1.cfg", ["a"], {"test": []}, "no sentences"),
        (PAPER / "grammar1.cfg", ["a"], {"samples": 0}, "one or more"),
        (PAPER / "grammar1.cfg", ["a"], {"golden": "g", "oracle": "o"}, "only one of them"),
    ],
)
def test_refusals(grammars, corpus, options, message):
    with pytest.raises(GrambitsError, match=message):
        compare(grammars, corpus, **options)


@pytest.mark.parametrize("language", ["while", "json", "xml"])
def test_inferred_grammars_get_their_known_totals_and_recall(data, language):
    folder = data / "inferred" / language
    with (folder.parent / "expected.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["language"] == language]
    sources = [folder / "golden.lark", folder / "inferred"]
    result = compare(sources, folder / "train", test=folder / "test.jsonl", **VERSION_1)
    entries = {entry.name: entry for entry in result.ranking}
    assert len(rows) >= 8
    assert not result.errors
    for row in rows:
        entry = entries[str(folder / row["grammar"])]
        if row["corpus"] == "train":
            assert entry.total_bits == pytest.approx(float(row["total_bits"]), abs=1e-3)
        else:
            assert entry.accuracy.recall.value == int(row["covered"]) / 1000
            held_out = float(row["disambiguation_bits"]) + float(row["escape_bits"])
            assert entry.held_out.bits == pytest.approx(held_out, abs=2e-3)


@pytest.mark.parametrize("choices", ["uniform", "adaptive"])
def test_a_test_sentence_past_a_limit_is_named(monkeypatch, choices):
    monkeypatch.setattr(limits, "CHART_BYTES", 10**5)
    grammar, test = parse_grammar("S -> S S | 'a'"), ["a", "a " * 600]
    with pytest.raises(GrambitsError, match="600 tokens") as refusal:
        compare(grammar, ["a"], test=test, choices=choices, engine="compiled")
    assert refusal.value.place.line == 2
