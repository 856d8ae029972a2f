"""The default and the adaptive code beside the uniform one. Each may take twice as long."""

from benchmarks.harness import ROOT, Case, grambits
from grambits import sample


def _case(title, *job):
    peers = [
        grambits("score", *job, "--jobs", 1, "--choices", choices, name=f"--choices {choices}")
        for choices in ("adaptive", "auto")
    ]
    ours = grambits("score", *job, "--jobs", 1, "--choices", "uniform")
    return Case(f"{title}, uniform", ours, peers)


def unambiguous(data, scratch):
    return _case("Score 1 MB of JSON", data / "long-json/json.lark", data / "long-json/corpus")


def ambiguous(data, scratch):
    grammar, corpus = ROOT / "grammars/english/grammars/loose.cfg", scratch / "sentences.txt"
    corpus.write_text("".join(" ".join(words) + "\n" for words in sample(grammar, 50_000)))
    return _case("Score 50,000 sentences of an ambiguous English", grammar, corpus)


CASES = [unambiguous, ambiguous]
