"""Time every command and its API call on three sizes: `python -m benchmarks.commands [NAME...]`.

The inputs are made here, and serve no other test or benchmark.
"""

import random
import sys
import tempfile
import time
from contextlib import chdir
from itertools import accumulate
from pathlib import Path

import grambits as api
from benchmarks.comparing import write_benchmark
from benchmarks.harness import clock, data_folder, grambits, measure, python
from grambits import treebank

SENTENCES = (10, 2_000, 20_000)
RULES = (30, 3_000, 30_000)

QUERIES = r"""
start: "select " columns " from " NAME where? order? ";"
columns: "*" | value ("," value)*
where: " where " test
test: test " and " test | "not " test | "(" test ")" | value OP value
order: " order by " NAME (" desc" | " asc")?
value: NAME | NAME "." NAME | /[0-9]{1,4}/ | /'[a-z ]*'/ | NAME "(" value ")"
NAME: /[a-z][a-z_]{0,5}/
OP: "=" | "<" | ">" | "<>"
"""

ADJOINING = """
(S (NP) (VP runs)) [2]
(S (NP) (VP sees (NP))) [2]
(NP Ann) [1]
(NP the (N dog)) [1]
(N old (N *)) [1]
(VP often (VP *)) [1]
(VP (VP *) near (NP)) [1]
%stay VP [3]
"""
STUDY = "runs/{subject}/{tool}-{run}.lark", "golden/{subject}.lark"


def make(folder, sentences, rules):
    """SQL queries over characters, a random grammar over words, and trees of a treebank's PCFG."""
    (folder / "sql.lark").write_text(QUERIES)
    (folder / "loose.lark").write_text(QUERIES.replace("{0,5}", "*").replace("{1,4}", "+"))
    queries = api.sample(folder / "sql.lark", sentences, seed=3)
    (folder / "sql.txt").write_text("".join("".join(tokens) + "\n" for tokens in queries))
    (folder / "sql.gbz").write_bytes(api.pack(folder / "sql.lark", folder / "sql.txt").data)
    write_benchmark(folder, subjects=max(1, sentences // 100), seed=3)
    (folder / "tag.stag").write_text(ADJOINING)
    adjoined = api.sample(folder / "tag.stag", sentences, seed=3)
    (folder / "tag.txt").write_text("".join(" ".join(w) + "\n" for w in adjoined if len(w) <= 25))

    draw, names = random.Random(3), [f"N{n}" for n in range(rules // 3)]
    lines = (
        f"{name} -> 'w{n}' | 'x' {names[(n + 1) % len(names)]} | 'w{n}' {draw.choice(names)} 'y'\n"
        for n, name in enumerate(names)
    )
    (folder / "big.cfg").write_text("".join(lines))
    (folder / "big.pl").write_text(api.to_prolog(api.load_grammar(folder / "big.cfg")))

    (folder / "train.mrg").write_text(drawn_trees(sentences, seed=3))
    (folder / "test.mrg").write_text(drawn_trees(sentences // 10, seed=4))
    (folder / "fixed.mrg").write_text(drawn_trees(SENTENCES[1], seed=3))
    trees = treebank.read_trees(folder / "fixed.mrg")
    for model in ("markov-pcfg", "double-dop"):
        treebank.estimate(trees, model).save(folder / model)
    (folder / "source.pcfg").write_text("S -> S S [0.3] | 'a' [0.7]\n")


def drawn_trees(count, seed):
    grammar, draw = api.load_grammar(data_folder() / "treebank/plain.pcfg"), random.Random(seed)
    options = [[grammar.rules[index] for index in own] for own in grammar.alternatives]
    totals = [list(accumulate(rule.weight for rule in own)) for own in options]
    lines = []
    while len(lines) < count:
        parts, agenda = [], [grammar.start]
        while agenda and len(parts) < 300:
            if isinstance(symbol := agenda.pop(), int):
                [rule] = draw.choices(options[symbol], cum_weights=totals[symbol])
                agenda += [")", *reversed(rule.body)]
                symbol = f"({grammar.names[symbol]}"
            parts.append(symbol)
        if not agenda and 5 <= len(parts) - 2 * parts.count(")") <= 40:
            lines.append(" ".join(parts) + "\n")
    return "".join(lines)


def _parse(model):
    test = treebank.read_trees("test.mrg")
    return treebank.parse(treebank.load_model(model), test, jobs=1)


def _estimate(model):
    return treebank.estimate(treebank.read_trees("train.mrg"), model)


SQL = "sql.lark", "sql.txt"
JOBS = {
    "score sql.lark sql.txt": lambda n: api.score(*SQL),
    "score sql.lark sql.txt --choices uniform": lambda n: api.score(*SQL, choices="uniform"),
    "score sql.lark sql.txt --ambiguity sum": lambda n: api.score(*SQL, ambiguity="sum"),
    "score sql.lark sql.txt --choices adaptive": lambda n: api.score(*SQL, choices="adaptive"),
    "compare sql.lark loose.lark --corpus sql.txt": lambda n: api.compare(
        ["sql.lark", "loose.lark"], "sql.txt"
    ),
    f"study {STUDY[0]} --golden {STUDY[1]}": lambda n: api.study(STUDY[0], golden=STUDY[1]),
    "infer sql.txt": lambda n: api.infer("sql.txt"),
    "improve loose.lark sql.txt": lambda n: api.improve("loose.lark", "sql.txt"),
    "score tag.stag tag.txt": lambda n: api.score("tag.stag", "tag.txt"),
    "explain sql.lark sql.txt": lambda n: api.explain(*SQL),
    "derive sql.lark sql.txt": lambda n: api.derive(*SQL),
    "generate sql.lark --sample {n}": lambda n: api.sample("sql.lark", n),
    "generate sql.lark --shortest {n}": lambda n: api.shortest("sql.lark", n),
    "pack sql.lark sql.txt -o out": lambda n: api.pack(*SQL),
    "unpack sql.gbz": lambda n: api.unpack("sql.gbz"),
    "check big.cfg": lambda n: api.check("big.cfg"),
    "export big.cfg": lambda n: api.to_prolog(api.load_grammar("big.cfg")),
    "complexity big.pl": lambda n: api.complexity("big.pl"),
    **{
        f"treebank estimate train.mrg --model {model}": lambda n, model=model: _estimate(model)
        for model in ("pcfg", "markov-pcfg", "ngram", "dop1", "dop-star", "double-dop")
    },
    "treebank estimate sql.txt --from sql.lark --iterations 5": lambda n: treebank.inside_outside(
        api.load_grammar("sql.lark"), api.load_corpus("sql.txt"), iterations=5
    ),
    "treebank parse markov-pcfg test.mrg": lambda n: _parse("markov-pcfg"),
    "treebank parse double-dop test.mrg": lambda n: _parse("double-dop"),
    "treebank probability markov-pcfg train.mrg": lambda n: treebank.probability(
        treebank.load_model("markov-pcfg"), treebank.read_trees("train.mrg")
    ),
    "treebank evaluate train.mrg train.mrg": lambda n: treebank.evaluate(
        treebank.read_trees("train.mrg"), treebank.read_trees("train.mrg")
    ),
    "treebank growth train.mrg": lambda n: treebank.growth(treebank.read_trees("train.mrg")),
    "treebank experiment source.pcfg --sizes {n} --trials 2": lambda n: treebank.experiment(
        treebank.load_model("source.pcfg"), sizes=[n], trials=2
    ),
}


def call(job, sentences):
    """The better of two calls in a process, so that imports are left out. A slow one runs once."""
    started = time.monotonic()
    for _ in range(2):
        if time.monotonic() - started < 5:
            with clock():
                JOBS[job](int(sentences))


def main(words):
    jobs = [job for job in JOBS if all(word in job for word in words)]
    print("| Command | Small | Usual | Ten times | API, small | Usual | Ten times |")
    print("|---" + "|--:" * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(size)) for size in SENTENCES]
        for folder, sentences, rules in zip(folders, SENTENCES, RULES, strict=True):
            folder.mkdir()
            make(folder, sentences, rules)
        for job in jobs:
            commands, calls = [], []
            for folder, n in zip(folders, SENTENCES, strict=True):
                with chdir(folder):
                    commands.append(
                        measure(grambits(*job.replace("{n}", str(n)).split()), seconds=1)
                    )
                    calls.append(measure(python("API", call, job, n), seconds=0))
            cells = [f"{timing.seconds:.2f}" for timing in commands]
            cells += [f"{timing.seconds:.3f}" for timing in calls]
            print(f"| `{job.replace('{n}', 'N')}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    import benchmarks.commands  # Under its own name, by which each run imports it.

    benchmarks.commands.main(sys.argv[1:])
