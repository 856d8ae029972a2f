"""A benchmark whose shares can be counted by hand: each subject's language is four words."""

import csv
import io
import json
import sys
from statistics import mean, stdev

import pytest
from pytest import approx

from grambits import GrambitsError, compare, study
from grambits.base import parallel

RUNS, GOLDEN = "runs/{subject}/{tool}-{run}.cfg", "golden/{subject}.cfg"
SUBJECTS = [f"s{number}" for number in range(6)]


def grammar(words):
    return "S -> " + " | ".join(f"'{word}'" for word in words)


@pytest.fixture(autouse=True)
def benchmark(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for subject in SUBJECTS:
        write(f"golden/{subject}.cfg", grammar("abcd"))
        write(f"seeds/{subject}/1", "a")
        write(f"tests/{subject}.txt", "b\nc\n")
        for name, words in {
            "good-1": "abcd",
            "good-2": "abc",
            "poor-1": "ax",
            "poor-2": "ab",
        }.items():
            write(f"runs/{subject}/{name}.cfg", grammar(words))


def studied(*arguments, **options):
    return study(RUNS, *arguments, **{"golden": GOLDEN, "samples": 40, **options})


def row(result, subject, tool):
    return next(r for r in result.as_dict()["rows"] if (r["subject"], r["tool"]) == (subject, tool))


def test_a_row_has_the_mean_and_deviation_of_its_runs():
    found = row(studied(), "s0", "poor")
    assert (found["precision"], found["recall"]) == (mean([1 / 2, 1]), mean([1 / 4, 1 / 2]))
    assert (found["f1"], found["f1_sd"]) == approx((1 / 2, stdev([1 / 3, 2 / 3])))
    assert (found["runs"], found["failures"], found["rules"], found["rules_sd"]) == (2, 0, 2, 0)


def test_a_run_has_the_figures_of_compare():
    inputs = {"corpus": "seeds/{subject}", "test": "tests/{subject}.*", "golden": GOLDEN}
    run = study(RUNS, **inputs, subjects=["s3"]).runs[1]
    alone = compare(run.grammar, "seeds/s3", test="tests/s3.txt", golden="golden/s3.cfg")
    assert run[:4] == ("s3", "good", "2", "runs/s3/good-2.cfg")
    shared = {name: run.figures[name] for name in run.figures.keys() - {"saved_share", "brevity"}}
    assert shared.items() <= alone.row(alone.best).items()
    assert {"total_bits", "test_bits", "precision", "recall", "f1"} <= run.figures.keys()


def test_six_subjects_can_show_a_lead_and_five_cannot():
    result = studied()
    assert result.leads == [("good", "poor", approx(13 / 14 - 1 / 2), 6, 0, 0, 2 / 64, True)]
    assert "is more than chance" in result.verdict[1]
    assert "at least 6 subjects" in studied(subjects=SUBJECTS[:5]).verdict[1]


def test_a_lead_that_rests_on_one_subject_may_be_chance(write):
    for subject in SUBJECTS[1:]:
        for run, words in enumerate(["abcd", "abc"], 1):
            write(f"runs/{subject}/poor-{run}.cfg", grammar(words))
    assert "1 subject won, 5 tied and 0 lost, which may be chance" in studied().verdict[1]


@pytest.mark.parametrize("content", [None, "", "S -> 'a", "S -> S 'a'", b"\x89PNG\0\xff"])
def test_a_failure_stays_in_every_mean(content, write, tmp_path):
    path = tmp_path / "runs/s0/good-1.cfg"
    path.unlink()
    if content is not None:
        write(path, content)
    result = studied()
    run, *_ = result.as_dict()["runs"]
    assert [run[name] for name in ("failed", "precision", "recall", "f1")] == [True, 0, 0, 0]
    assert "runs/s0/good-1.cfg" in run["error"]
    assert run["total_bits"] > result.runs[4].figures["disambiguation_bits"]
    assert row(result, "s0", "good")["f1"] == approx(3 / 7)
    first = result.as_dict()["tools"][0]
    assert (first["failures"], first["f1"]) == (1, approx(13 / 14 - 1 / 12))
    assert result.verdict[-1].startswith("1 of 24 runs failed")


def test_a_subject_on_which_every_tool_failed_still_counts(write):
    write("golden/hard.cfg", grammar("z"))
    result = studied()
    assert result.as_dict()["tools"][0]["f1"] == approx(13 / 14 * 6 / 7)
    assert str(result.warnings[0]).startswith("hard: no tool has a grammar")


def test_a_subject_that_cannot_be_measured_is_named(write):
    write("golden/s1.cfg", "S -> 'a")
    result = studied()
    assert list(result.errors) == ["s1"]
    assert result.verdict[-1] == "1 subject could not be measured for any tool: s1."
    assert [run["f1"] for run in result.as_dict()["runs"] if run["subject"] == "s1"] == [None] * 4
    with pytest.raises(GrambitsError, match="absent/s0: cannot be read"):
        studied("absent/{subject}")


def test_a_golden_grammar_without_sentences_does_not_cost_the_other_subjects_their_f1(write):
    write("golden/s1.cfg", "S -> S 'a'")
    result = studied("seeds/{subject}")
    assert (list(result.errors), result.ranked_by) == (["s1"], "f1")


def test_without_a_judge_the_tools_are_ranked_by_bits():
    assert studied("tests/{subject}.txt", golden=None).ranked_by == "brevity"
    result = studied("seeds/{subject}", test="tests/{subject}.txt", golden=None)
    assert (result.ranked_by, result.tools[0].tool) == ("saved_share", "good")


def test_saved_bits_are_a_share_so_a_large_subject_weighs_no_more(write):
    write("golden/s0.cfg", "S -> 'b' 'b' | 'c' 'c'")
    write("tests/s0.txt", "b b\nc c\n" * 500)
    result = studied("seeds/{subject}", test="tests/{subject}.txt")
    golden = {run.subject: run.figures["saved_bits"] for run in result.golden_runs}
    assert golden["s0"] > 100 * golden["s1"] > 0
    for run in result.runs:
        share = max(0, run.figures["saved_bits"]) / golden[run.subject]
        assert run.figures["saved_share"] == approx(share)
    shares = [row(result, subject, "good")["saved_share"] for subject in SUBJECTS]
    assert result.as_dict()["tools"][0]["saved_share"] == approx(mean(shares))
    unjudged = studied(test="tests/{subject}.txt", golden=None)
    assert max(run.figures["saved_share"] for run in unjudged.runs) == 1


def test_the_table_has_the_golden_grammar_the_best_in_bold_and_its_settings(run):
    command = "study", RUNS, "--golden", GOLDEN, "--samples", 40, "--seed", 7, "--max-depth", 5
    text = run(*command, "--markdown").stdout
    good, poor, golden = (line.split(" | ") for line in text.splitlines()[6:9])
    assert (good[4], poor[4], golden[4]) == ("**0.929**", "0.500", "1.000")
    assert text.count(r"| \[golden\] |") == 1 + len(SUBJECTS)
    assert "bits |" not in text
    assert r"Signature: v3\|words\|auto\|best\|" in text
    assert text.endswith("Sampler: Arvada's, with depth 5, up to 40 distinct samples. Seed: 7.\n")


def test_the_signature_covers_every_subject(write):
    before = studied("tests/{subject}.txt").signature
    write("tests/s4.txt", "d")
    assert studied("tests/{subject}.txt").signature != before


def test_a_tool_that_hides_any_string_is_not_first_unremarked(write):
    write("one/golden/ab.cfg", "S -> 'a' S 'b' | 'c' S 'd' | 'e' S 'f' | 'x'")
    write("one/ab/honest.cfg", "S -> 'a' S 'b' | 'c' S 'd' | 'x'")
    write(
        "one/ab/cheat.cfg",
        "T -> S [1] | Any [1e-9]\nS -> 'a' S 'b' [1] | 'x' [1]\nAny -> %any Any [1] | [1]",
    )
    result = study("one/{subject}/{tool}.cfg", golden="one/golden/{subject}.cfg", subjects=["ab"])
    assert result.tools[0].tool == "cheat"
    assert result.verdict[0].startswith("The precision and F1 of cheat in 1 run are too high")
    assert "cheat†" in str(result)


@pytest.mark.parametrize("subject", ["it's; a $name", "{file}"])
def test_the_oracle_gets_the_subject_as_text(write, subject):
    write(f"runs/{subject}/good-1.cfg", grammar("ax"))
    judge = write("judge.py", f"import sys; sys.exit((sys.argv[1], input()) != ({subject!r}, 'a'))")
    oracle = f"{sys.executable} -S {judge} {{subject}}"
    result = studied("seeds/s0", golden=None, oracle=oracle, subjects=[subject])
    assert result.runs[0].figures["precision"] == 1 / 2


def test_a_final_newline_comes_first_in_the_verdict(write):
    write("chars/s/t.lark", 'start: "a"+')
    write("samples/s/1", "aa\n")
    verdict = study("chars/{subject}/{tool}.lark", "samples/{subject}").verdict
    assert "--strip" in verdict[0]
    assert len(study("chars/{subject}/{tool}.lark", "samples/{subject}", strip=True).verdict) == 1


def test_processes_and_a_cluster_give_the_same_study(monkeypatch):
    distributed = pytest.importorskip("distributed")
    alone = studied(jobs=1, engine="prolog").as_dict()
    eager = parallel.PROCESSES._replace(least_seconds=0)
    monkeypatch.setattr("grambits.judging.studying.study.SUBJECT_WORKERS", eager)
    assert studied(jobs=2, engine="prolog").as_dict() == alone
    options = {"n_workers": 1, "processes": False, "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        assert (
            studied(scheduler=cluster.scheduler_address, jobs=2, engine="prolog").as_dict() == alone
        )


def test_the_command_writes_every_notation(run, write, tmp_path):
    write("runs/s0/=<b>_$-1.cfg", grammar("a"))
    command = "study", RUNS, "--golden", GOLDEN, "--samples", 40
    text = run(*command, "--html", "study.html").stdout
    assert text.startswith("good is first by mean F1: 0.929 over 6 subjects.")
    assert max(map(len, text.splitlines())) <= 100
    assert text == f"{studied()}\n"
    assert json.loads(run(*command, "--json").stdout) == studied().as_dict()
    rows = list(csv.DictReader(io.StringIO(run(*command, "--csv").stdout)))
    assert (len(rows), rows[0]["tool"], rows[0]["recall"]) == (18, "'=<b>_$", "0.25")
    assert r"=\textless{}b\textgreater{}\_\$" in run(*command, "--latex").stdout
    page, markdown = (
        (tmp_path / "study.html").read_text("utf-8"),
        run(*command, "--markdown").stdout,
    )
    for markup in (page, markdown, studied()._repr_html_()):
        assert "=&lt;b&gt;" in markup
        assert "0.929±0.10" in markup
        assert "=<b>" not in markup


@pytest.mark.parametrize("arguments", [(5, "c.txt"), (None, "c.txt"), (RUNS, ["a b"])])
def test_what_is_no_path_is_refused(arguments):
    with pytest.raises(GrambitsError):
        study(*arguments)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("subjects", None),
        ("subjects", [1, "s0"]),
        ("samples", "40"),
        ("samples", 1.5),
        ("max_depth", 1.5),
        ("seed", [1]),
        ("jobs", "2"),
        ("oracle", ["true"]),
        ("oracle_timeout", None),
        ("scheduler", 8786),
        ("format", 1),
        ("start", 1),
        ("ignore", b" "),
        ("column", 1),
        ("encoding", 8),
        ("grammar_encoding", 8),
        ("corpus_encoding", 8),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(name, value):
    arguments = {"oracle": "true", name: value}
    with pytest.raises(GrambitsError, match=f"{name.removesuffix('s')}s? cannot be of type"):
        study(RUNS, "seeds/{subject}", **arguments)


def test_an_oracle_runs_when_jobs_is_minus_one_as_joblib_writes_all_cores():
    result = study(RUNS, "seeds/{subject}", oracle="true", subjects=["s0"], jobs=-1)
    assert row(result, "s0", "poor")["precision"] == 1


def test_exit_statuses(run):
    run("study", RUNS, status=2)
    run("study", "runs/s0/{tool}.cfg", "--golden", GOLDEN, status=1)
