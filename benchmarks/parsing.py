"""The engines, beside NLTK, Lark and any parser that is given with --peer."""

import json
import math
import random
import sys
from functools import partial
from pathlib import Path

from benchmarks.harness import Case, Run, clock, grambits, python


def sentence_bits(output):
    sentences = json.loads(output)["per_sentence"]
    return [sentence["bits"] if sentence["covered"] else math.inf for sentence in sentences]


def _problem(grammar, corpus):
    from grambits.inputs import paired
    from grambits.scoring.choices import ChoiceCode
    from grambits.scoring.pricing import resolve

    grammar, tokenised = paired(grammar, corpus)
    return ChoiceCode(grammar, tokenised.lexicon, resolve("auto", grammar)).problem, tokenised


def peer_files(grammar, corpus, scratch):
    """The same rules and sentences in the notation of the C parsers, with plain names."""
    problem, tokenised = _problem(grammar, corpus)
    rules = [
        (head, 2**-cost, [f"N{symbol}" for symbol in body])
        for head, body, cost in zip(problem.heads, problem.bodies, problem.costs, strict=True)
    ]
    words = {}
    for symbol, costs in enumerate(problem.terminals, problem.nonterminals):
        if len(costs) < 2:
            words[f"N{symbol}"] = f"t{min(costs)}" if costs else "absent"
        else:
            rules += [(symbol, 2**-cost, [f"t{token}"]) for token, cost in costs.items()]
    weights = {}
    for head, weight, body in sorted(rules, key=lambda rule: rule[0] != problem.start):
        rule = f"N{head} --> {' '.join(words.get(name, name) for name in body)}"
        weights[rule] = weights.get(rule, 0) + weight
    files = {"grammar": scratch / "peer.pcfg", "corpus": scratch / "peer.txt"}
    files["grammar"].write_text("".join(f"{weight!r} {rule}\n" for rule, weight in weights.items()))
    lines = (
        " ".join(f"t{n}" for n in tokenised.distinct[index]) for index in tokenised.distinct_index
    )
    files["corpus"].write_text("\n".join(lines) + "\n")
    return files


def parse_only(grammar, corpus, answer="bits", jobs="1"):
    """From token numbers to costs, with every sentence parsed, repeats too."""
    from grambits.engines.parser import ChartParser

    problem, tokenised = _problem(grammar, corpus)
    sentences = [tokenised.distinct[index] for index in tokenised.distinct_index]
    for _ in range(3):
        # A new parser, so that the time for its automaton counts, as YAEP's does.
        parser = ChartParser(problem, "compiled", int(jobs))
        parser.compiled("best")
        with clock():
            outcomes = parser.parse(sentences)
    return [cost if answer == "bits" else cost < math.inf for cost, _ in outcomes]


def lark_parse(grammar, corpus, algorithm, start="start"):
    import lark

    if Path(corpus).is_dir():
        texts = [path.read_text() for path in sorted(Path(corpus).iterdir())]
    else:
        texts = [json.loads(line) for line in Path(corpus).read_text().splitlines()]
    options = {"ambiguity": "forest"} if algorithm == "earley" else {}
    parser = lark.Lark(Path(grammar).read_text(), parser=algorithm, start=start, **options)

    def accepts(text):
        try:
            parser.parse(text)
        except lark.UnexpectedInput:
            return False
        return True

    with clock():
        return [accepts(text) for text in texts]


def nltk_counts(grammar, corpus):
    import nltk

    rules = nltk.CFG.fromstring(Path(grammar).read_text("latin-1"))
    parser = nltk.parse.chart.LeftCornerChartParser(rules)

    def count(tokens):
        try:
            return sum(1 for _ in parser.parse(tokens))
        except ValueError:  # A word that the grammar lacks.
            return 0

    return [count(line.split()) for line in Path(corpus).read_text().splitlines()]


def reproduce(data, scratch):
    imports = Run("the bare imports", [sys.executable, "-c", "import lark, click, pyswip"])
    return Case("`reproduce`", grambits("reproduce"), [imports])


def atis_counts(data, scratch):
    files = data / "atis/atis.cfg", data / "atis/sentences.txt"

    def counts(output):
        return [sentence["count"] for sentence in json.loads(output)["sentences"]]

    ours = grambits("derive", *files, "-n", 0, "--json", answer=counts)
    return Case("ATIS, counts", ours, [python("NLTK left-corner", nltk_counts, *files)])


def atis_best(data, scratch):
    files = data / "atis/atis.cfg", data / "atis/sentences.txt"
    ours = python("grambits", parse_only, *files)
    return Case("ATIS, best; parsing only", ours, files=partial(peer_files, *files, scratch))


def _whole_command(title, files, scratch, *options):
    ours = grambits("score", *files, *options, "--per-sentence", "--json", answer=sentence_bits)
    return Case(title, ours, files=partial(peer_files, *files, scratch), tolerance=2e-3)


def _treebank(data):
    return data / "treebank/plain.pcfg", data / "treebank/sentences-all.txt"


def treebank_best(data, scratch):
    return _whole_command("Treebank PCFG, best", _treebank(data), scratch)


def treebank_sum(data, scratch):
    return _whole_command("Treebank PCFG, summed", _treebank(data), scratch, "--ambiguity", "sum")


def treebank_two_cores(data, scratch):
    ours = python("grambits", parse_only, *_treebank(data), "bits", "2", cores=2)
    alone = python("grambits, one core", parse_only, *_treebank(data))
    return Case("Treebank PCFG, best; parsing only, two cores", ours, [alone])


def _random_pcfg(scratch):
    """A dense grammar that shares nothing with the treebank's, and sentences for it."""
    draw = random.Random(7)
    names, words = [f"N{n}" for n in range(40)], [f"w{n}" for n in range(500)]
    rules = {}
    for head in names:
        bodies = [draw.choices(names, k=draw.choice([2, 2, 3, 4])) for _ in range(30)]
        for body in bodies + [[f"'{word}'"] for word in draw.sample(words, 60)]:
            rules[f"{head} -> {' '.join(body)}"] = draw.randint(1, 99)
    files = scratch / "random.pcfg", scratch / "random.txt"
    files[0].write_text("".join(f"{rule} [{weight}]\n" for rule, weight in rules.items()))
    known = sorted({rule.split("'")[1] for rule in rules if "'" in rule})
    lines = (" ".join(draw.choices(known, k=draw.randint(10, 45))) for _ in range(300))
    files[1].write_text("\n".join(lines))
    return files


def random_best(data, scratch):
    return _whole_command("Random dense PCFG, best", _random_pcfg(scratch), scratch)


def random_sum(data, scratch):
    files = _random_pcfg(scratch)
    return _whole_command("Random dense PCFG, summed", files, scratch, "--ambiguity", "sum")


def _long_input(title, grammar, corpus, start, scratch):
    ours = python("grambits", parse_only, grammar, corpus, "covered")
    lalr = python("Lark LALR", lark_parse, grammar, corpus, "lalr", start)
    return Case(title, ours, [lalr], partial(peer_files, grammar, corpus, scratch))


def long_json(data, scratch):
    files = data / "long-json/json.lark", data / "long-json/corpus"
    return _long_input("1 MB of JSON; parsing only", *files, "json", scratch)


def longer_json(data, scratch):
    grammar, corpus = data / "long-json/json.lark", data / "long-json/corpus"
    (scratch / "corpus").mkdir()
    (scratch / "corpus/10").write_text(f"[{','.join([(corpus / '1MB.json').read_text()] * 10)}]")
    ours = python("grambits", parse_only, grammar, corpus, "covered")
    longer = python("grambits, 10 MB", parse_only, grammar, scratch / "corpus", "covered")
    return Case("1 MB of JSON; parsing only", ours, [longer])


def long_sums(data, scratch):
    """Right-recursive, unlike the JSON grammar."""
    draw = random.Random(7)
    (scratch / "sums.lark").write_text(
        'start: term | term "+" start\nterm: factor | factor "*" term\n'
        'factor: number | "(" start ")"\nnumber: digit | digit number\n'
        f"digit: {' | '.join(json.dumps(str(digit)) for digit in range(10))}\n"
    )
    shapes = ["{}", "{}*{}", "({}+{})*{}", "{}*({}*({}+{})+{})"]
    terms = (draw.choice(shapes).format(*draw.sample(range(9999), 5)) for _ in range(70_000))
    (scratch / "corpus").mkdir()
    (scratch / "corpus/sums").write_text("+".join(terms))
    files = scratch / "sums.lark", scratch / "corpus"
    return _long_input("1 MB of right-recursive sums; parsing only", *files, "start", scratch)


def _inferred(language, name):
    def case(data, scratch):
        folder = data / "inferred" / language
        corpus, grammar = folder / "test.jsonl", next(folder.rglob(f"{name}.lark"))
        ours = python("grambits", parse_only, grammar, corpus, "covered")
        earley = python("Lark Earley", lark_parse, grammar, corpus, "earley")
        return Case(f"{language}, {name}; parsing only", ours, [earley])

    case.__name__ = f"inferred_{language}_{name}"
    return case


_RUNS = {"json": (1,), "xml": (1, 2, 3), "while": (1, 3)}

CASES = [
    *(reproduce, atis_counts, atis_best, treebank_best, treebank_sum, treebank_two_cores),
    *(random_best, random_sum, long_json, longer_json, long_sums),
    *(
        _inferred(language, name)
        for language, runs in _RUNS.items()
        for name in ("golden", "treevada-run1", *(f"natgi-llm-run{run}" for run in runs))
    ),
]
