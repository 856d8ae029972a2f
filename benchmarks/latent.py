"""Latent annotations: training, parsing and their F1, and how the cost grows."""

from benchmarks.harness import Case, grambits, measure
from benchmarks.treebank import ten_times_case


def _train(data, scratch, **run):
    trees, model = data / "treebank/train.mrg", scratch / "model.latent"
    return grambits("treebank", "estimate", trees, "--model", "latent", "-o", model, **run)


def train(data, scratch):
    ours, one_core = _train(data, scratch, cores=2), _train(data, scratch, name="One core")
    files = {"train": data / "treebank/train.mrg"}
    return Case("Train latent on two cores", ours, [one_core], files=lambda: files)


def parse(data, scratch):
    """Each run's name has its F1."""
    from grambits import treebank

    test, parsed = data / "treebank/test.mrg", scratch / "parsed.mrg"
    command = "treebank", "parse", scratch / "model.latent", test, "--max-length", 40, "-o", parsed
    measure(_train(data, scratch, cores=2), seconds=0)

    def run(name, *options):
        measure(grambits(*command, *options), seconds=0)
        scores = treebank.evaluate(*map(treebank.read_trees, (test, parsed)), max_length=40)
        return grambits(*command, *options, name=f"{name}, F1 {scores.f1:.2f}")

    ours = run("Parse with latent and gold tags", "--gold-tags")
    others = [run("From words"), run("Max-rule, gold tags", "--gold-tags", "--objective", "rules")]
    return Case(ours.name, ours, others, files=lambda: {"test": test})


CASES = [train, parse, ten_times_case("latent", "--grammars", 2)]
