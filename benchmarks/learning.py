"""How well and how fast `infer` and `improve` learn, with every setting at its default.

Run `python -m benchmarks.learning [CASE...]`, where a case is a pattern such as 'suite.*'.
The status is 1 if a target is missed.
"""

import json
import os
import runpy
import sys
import tempfile
from collections.abc import Sequence
from fnmatch import fnmatch
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import click

from benchmarks.harness import data_folder, grambits, measure
from grambits import load_grammar, score
from grambits.corpus.lexicon import Lexicon
from grambits.inputs import as_corpus
from grambits.judging.comparing.accuracy import Sampling, derives, questions
from grambits.scoring.settings import Settings

LANGUAGES = Path(__file__).parent / "languages"
SUITE = ("json", "lisp", "while", "xml", "tinyc", "minic")
TRAINING_SENTENCES, TRAINING_SEED, LONGEST_TRAINING_SENTENCE = 50, 1, 200

REAL = "package_json cargo_toml proto spider_sql promql css pep508 hdfs_log xml"

MEAN_F1 = {"real": 0.80, "suite": 0.88, "unseen": 0.75, "oracle": 0.96, "improve": 0.95}
MOST_SECONDS = {"real": 60, "suite": 60, "oracle": 120, "large": 300}
MOST_QUERIES, MOST_MEGABYTES, FEWEST_EXACT, MOST_EXTRA_BITS = 3000, 2000, 7, 0.05
LEAST_REAL_F1, MOST_REAL_MEGABYTES = 0.5, 1000


class Case(NamedTuple):
    """Recall is on `test`, or else on samples of `golden`. Precision needs a judge.

    That is `golden`, or else the function `ok` of the Python file `valid`.
    """

    name: str
    train: Path
    golden: Path | None
    test: Path | None = None
    command: Sequence[object] = ("infer",)
    valid: Path | None = None

    @property
    def group(self):
        return self.name.split(".")[0]


class Result(NamedTuple):
    precision: float | None
    recall: float | None
    is_exact: bool
    """Whether no counterexample was found, in either direction."""
    bits: float
    golden_bits: float | None
    queries: int
    seconds: float
    cpu_seconds: float
    megabytes: float

    @property
    def f1(self):
        if self.precision is None or self.recall is None:
            return None
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


def cases(data, real, scratch):
    def from_suite(group, language, asks=False):
        folder = data / "suite" / language
        golden = next(folder.glob("golden.*"), None)
        command = ("infer", "--golden", golden) if asks else ("infer",)
        train, test = folder / "train.jsonl", folder / "test.jsonl"
        return Case(f"{group}.{language}", train, golden, test, command)

    yield from (_real(real / task) for task in REAL.split())
    yield from (from_suite("suite", language) for language in SUITE)
    yield from (from_suite("oracle", language, asks=True) for language in SUITE)
    yield from_suite("other", "curl")
    yield from_suite("other", "lua")
    yield from_suite("other", "lua", asks=True)._replace(name="other.lua-oracle")
    for half in ("tuning", "unseen"):
        own = [_own(half, golden, scratch) for golden in sorted((LANGUAGES / half).glob("*.cfg"))]
        yield from own
        for case in own:
            name = case.name.replace(half, f"{half}-oracle", 1)
            yield case._replace(name=name, command=("infer", "--golden", case.golden))
    for golden in sorted(data.glob("formal/*/golden.cfg")):
        train, command = golden.with_name("train.jsonl"), ("infer", "--tokens", "words")
        yield Case(f"formal.{golden.parent.name}", train, golden, None, command)
    folder = data / "inferred" / "while"
    for given in ("gpt4o-run1.bnf", "treevada-run1.lark"):
        files = folder / "train", folder / "golden.lark", folder / "test.jsonl"
        command = ("improve", "--prune", folder / "inferred" / given)
        yield Case(f"improve.{given}", *files, command)
    golden = LANGUAGES / "tuning" / "sql.cfg"
    yield Case("large.queries", _drawn(golden, 10_000, scratch / "queries.jsonl"), golden)
    yield Case("large.one-line", data / "long-json" / "corpus", None)
    words = ("infer", "--tokens", "words")
    yield Case("large.english", data / "treebank" / "sentences-all.txt", None, None, words)


def _real(folder):
    """A file `golden` holds the path of a grammar that is kept elsewhere."""
    pointer, valid = folder / "golden", folder / "valid"
    golden = folder / pointer.read_text().strip() if pointer.exists() else None
    train, test = folder / "train.jsonl", folder / "test.jsonl"
    return Case(f"real.{folder.name}", train, golden, test, valid=valid if valid.exists() else None)


def _own(half, golden, scratch):
    train = _drawn(golden, TRAINING_SENTENCES, scratch / f"{half}-{golden.stem}.jsonl")
    return Case(f"{half}.{golden.stem}", train, golden)


def _drawn(golden, count, path):
    """Distinct samples by the grammar's weights."""
    sampling = Sampling(2 * count, TRAINING_SEED, seeks_counterexamples=False)
    texts = map("".join, sampling.draws(load_grammar(golden), Lexicon([])).counted)
    short = [text for text in texts if len(text) <= LONGEST_TRAINING_SENTENCE]
    path.write_text("".join(json.dumps(text) + "\n" for text in short[:count]), "utf-8")
    return path


def run(case, output, cores, samples, seed):
    arguments = (*case.command, case.train, "-o", output, "--json", "--seed", seed, "--jobs", cores)
    before = os.times()
    timing = measure(grambits(*arguments, answer=json.loads, cores=cores), seconds=0)
    cpu_seconds = sum(os.times()[2:4]) - sum(before[2:4])
    learned, golden = load_grammar(output), case.golden and load_grammar(case.golden)
    lexicon = as_corpus(case.train).tokenised(learned.unit).lexicon
    sampling, precision, recall, is_exact = Sampling(samples), None, None, golden is not None
    if golden:
        precision, is_exact = _derived(golden, *sampling.draws(learned, lexicon))
    elif case.valid:
        is_valid = runpy.run_path(str(case.valid))["ok"]
        drawn = sampling.draws(learned, lexicon).counted
        precision = fmean(is_valid("".join(sentence)) for sentence in drawn)
    if case.test:
        test = as_corpus(case.test).tokenised(learned.unit).sentences
        recall, is_whole = _derived(learned, test[:samples])
    elif golden:
        recall, is_whole = _derived(learned, *sampling.draws(golden, lexicon))
    return Result(
        precision,
        recall,
        is_exact and is_whole,
        timing.answer["total_bits"],
        golden and score(golden, case.train).total_bits,
        timing.answer["queries"],
        timing.seconds,
        cpu_seconds,
        timing.megabytes,
    )


def _derived(grammar, counted, short=()):
    """The share of the distinct `counted` sentences that it derives, and whether it derives all."""
    asked = questions([*counted, *short], grammar.unit)
    answers = derives(grammar, asked, Settings(engine="compiled", jobs=1))
    return fmean(answers[sentence] for sentence in set(counted)), all(answers.values())


def missed_targets(group, results):
    f1s = [result.f1 for result in results if result.f1 is not None]
    if group in MEAN_F1 and fmean(f1s or [0]) < MEAN_F1[group]:
        yield f"the mean F1 is below {MEAN_F1[group]}"
    if group == "real" and len(f1s) < len(results):
        yield "a task has neither `valid` nor `golden`"
    if group == "real" and min(f1s, default=0) < LEAST_REAL_F1:
        yield f"a task's F1 is below {LEAST_REAL_F1}"
    if group == "real" and max(result.megabytes for result in results) > MOST_REAL_MEGABYTES:
        yield f"a run took over {MOST_REAL_MEGABYTES} MB"
    if group == "formal" and sum(not result.is_exact for result in results) > 8 - FEWEST_EXACT:
        yield f"fewer than {FEWEST_EXACT} of 8 are exact"
    for result in results:
        if group in MOST_SECONDS and result.seconds > MOST_SECONDS[group]:
            yield f"a run took over {MOST_SECONDS[group]} s"
        if result.queries > MOST_QUERIES or result.megabytes > MOST_MEGABYTES:
            yield "a run took too many queries or too much memory"
        if group == "improve" and result.bits > (1 + MOST_EXTRA_BITS) * result.golden_bits:
            yield f"the bits are not within {MOST_EXTRA_BITS:.0%} of the golden grammar's"


def _row(name, result):
    shares = (result.precision, result.recall, result.f1)
    cells = ["" if share is None else f"{share:.2f}" for share in shares]
    cells.append("yes" if result.is_exact else "")
    cells += ["" if number is None else f"{number:,.0f}" for number in result[3:]]
    return f"| {name} | {' | '.join(cells)} |"


@click.command()
@click.argument("patterns", nargs=-1)
@click.option("--cores", default=2, show_default=True)
@click.option("--samples", default=1000, show_default=True, help="For precision, and for recall.")
@click.option("--seed", default=0, show_default=True, help="Of the search.")
@click.option("--keep", type=Path, help="A folder for the corpora and the learned grammars.")
@click.option("--real", type=Path, help="The real tasks, if not `real` in the data folder.")
def main(patterns, cores, samples, seed, keep, real):
    print("| Case | Precision | Recall | F1 | Exact | Bits | Golden bits | Queries ", end="")
    print("| Seconds | CPU seconds | MB |\n|---" + "|--:" * 10 + "|")
    missed = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        chosen = [
            case
            for case in cases(data_folder(), real or data_folder() / "real", folder)
            if not patterns or any(fnmatch(case.name, pattern) for pattern in patterns)
        ]
        for group, own in groupby(sorted(chosen, key=lambda c: c.group), lambda case: case.group):
            results = []
            for case in own:
                if not case.train.exists():
                    sys.exit(f"{case.train} is missing: see the README beside its folder.")
                results.append(run(case, folder / f"{case.name}.cfg", cores, samples, seed))
                print(_row(case.name, results[-1]), flush=True)
            if all(result.f1 is not None for result in results):
                print(f"| {group}, mean | | | {fmean(r.f1 for r in results):.2f} |" + " |" * 7)
            missed += [f"{group}: {what}" for what in dict.fromkeys(missed_targets(group, results))]
    sys.exit("\n".join(missed) or 0)


if __name__ == "__main__":
    main()
