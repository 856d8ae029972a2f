"""Comparisons, explanations, and scoring in a learner's inner loop."""

import json
import random
import shutil
from dataclasses import replace
from itertools import cycle, islice, product
from pathlib import Path

from benchmarks.harness import Case, clock, grambits, python

WARM_UP_ROUNDS, ROUNDS = 100, 20


def score_anew(grammar, corpus, source):
    """The corpus is prepared once. Nothing is kept of the grammar but its text or its rules."""
    from grambits import load_corpus, parse_grammar, score

    text, corpus = Path(grammar).read_text(), load_corpus(corpus)
    rules = parse_grammar(text)
    for _ in range(WARM_UP_ROUNDS):
        score(rules, corpus)
    for _ in range(ROUNDS):
        with clock():
            result = score(parse_grammar(text) if source == "text" else replace(rules), corpus)
    return result.covered


def lark_anew(grammar, corpus):
    import lark

    text = Path(grammar).read_text()
    samples = [path.read_text() for path in Path(corpus).iterdir()]
    for _ in range(ROUNDS):
        with clock():
            parser = lark.Lark(text)
            trees = list(map(parser.parse, samples))
    return len(trees)


def _inner_loop(data, source):
    files = data / "inferred/json/inferred/treevada-run1.lark", data / "inferred/json/train"
    title = f"A new grammar of 52 rules on 30 samples, from its {source}"
    ours = python("grambits", score_anew, *files, source)
    return Case(title, ours, [python("Lark Earley", lark_anew, *files)])


def inner_loop_from_rules(data, scratch):
    return _inner_loop(data, "rules")


def inner_loop_from_text(data, scratch):
    return _inner_loop(data, "text")


def many_grammars(data, scratch):
    folder = data / "inferred/xml"
    for number, path in enumerate(islice(cycle(sorted((folder / "inferred").iterdir())), 1000)):
        shutil.copy(path, scratch / f"{number}{path.suffix}")
    command = "compare", scratch, "--corpus", folder / "test.jsonl", "--json"

    def totals(output):
        return [entry["total_bits"] for entry in json.loads(output)["ranking"]]

    alone = grambits(*command, "--jobs", 1, answer=totals, name="one core")
    ours = grambits(*command, answer=totals, cores=2)
    return Case("`compare`, 1,000 grammars on 1,000 samples, two cores", ours, [alone])


def whole_comparison(data, scratch):
    folder = data / "inferred/while"
    options = "--corpus", folder / "train", "--test", folder / "test.jsonl", "--curve"
    ours = grambits("compare", folder / "inferred", *options, "--golden", folder / "golden.lark")
    return Case("`compare`, 5 grammars with recall, precision and the curve", ours)


def write_benchmark(folder, subjects=200, seed=0):
    """Small token languages, each with two runs of three tools that get some parts wrong."""
    chance = random.Random(seed)
    classes = ["[0-9]", "[a-z]", "[a-fA-F]", "[ -~]", "[+-]", "[a-z0-9_]"]

    def part():
        word = "".join(chance.choices("abcdef:=#", k=chance.randint(1, 3)))
        atom = chance.choice([f'"{word}"', f"/{chance.choice(classes)}/"])
        return atom + chance.choice(["", "", "?", "*", "+"])

    def write(path, alternatives):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("start: " + "\n    | ".join(map(" ".join, alternatives)) + "\n")

    for subject in range(subjects):
        true = [[part() for _ in range(chance.randint(1, 4))] for _ in range(chance.randint(1, 3))]
        write(folder / f"golden/{subject}.lark", true)
        for (tool, errs), run in product({"sharp": 0.1, "fair": 0.3, "blunt": 0.6}.items(), (1, 2)):
            guess = [[part() if chance.random() < errs else own for own in body] for body in true]
            write(folder / f"runs/{subject}/{tool}-{run}.lark", guess)


def whole_study(data, scratch):
    write_benchmark(scratch)
    runs, golden = scratch / "runs/{subject}/{tool}-{run}.lark", scratch / "golden/{subject}.lark"
    command = "study", runs, "--golden", golden, "--json"

    def scores(output):
        return [run["f1"] for run in json.loads(output)["runs"]]

    alone = grambits(*command, "--jobs", 1, answer=scores, name="one core")
    ours = grambits(*command, answer=scores, cores=2)
    return Case("`study`, 1,200 grammars over 200 subjects, with precision", ours, [alone])


def explanation(data, scratch):
    files = data / "atis/atis.cfg", data / "atis/sentences.txt"
    return Case(
        "`explain`, ATIS", grambits("explain", *files), [grambits("score", *files, name="`score`")]
    )


CASES = [
    inner_loop_from_rules,
    inner_loop_from_text,
    many_grammars,
    whole_comparison,
    whole_study,
    explanation,
]
