"""Estimating treebank grammars beside NLTK, and parsing with them."""

import json
import re
import sys
from pathlib import Path

from benchmarks.harness import Case, Run, grambits, python


def rules(output):
    return json.loads(output)["rules"]


def nltk_pcfg(folder):
    """Reads, cleans and estimates as we do."""
    import nltk
    from nltk.corpus.reader import BracketParseCorpusReader

    def cleaned(tree):
        if isinstance(tree[0], str):
            return None if tree.label() == "-NONE-" else tree
        children = [child for child in map(cleaned, tree) if child is not None]
        return nltk.Tree(re.split("[-=|]", tree.label())[0], children) if children else None

    nltk.data.path.append(folder)
    trees = BracketParseCorpusReader(folder, r".*\.mrg").parsed_sents()
    seen = [rule for tree in trees for rule in nltk.Tree("TOP", [cleaned(tree)]).productions()]
    return len(nltk.induce_pcfg(nltk.Nonterminal("TOP"), seen).productions())


def nltk_perplexity(corpus, order):
    from nltk.lm import MLE

    order, sentences = int(order), [line.split() for line in Path(corpus).read_text().splitlines()]
    padded = [("<s>",) * (order - 1) + (*words, "</s>") for words in sentences]
    grams = [[row[at : at + order] for at in range(len(row) - order + 1)] for row in padded]
    model = MLE(order)
    model.fit(grams, [word for row in padded for word in row])
    return model.perplexity([gram for row in grams for gram in row])


def perplexity(corpus, order):
    from grambits import treebank
    from grambits.corpus.reading import load_corpus

    sentences = load_corpus(corpus)
    model = treebank.estimate(sentences, "ngram", order=int(order), smoothing="none")
    return treebank.probability(model, sentences).perplexity


def _estimate(trees, scratch, *options, **run):
    output = "-o", scratch / "model.pcfg", "--json"
    return grambits("treebank", "estimate", trees, *options, *output, **run)


def estimate_pcfg(data, scratch):
    folder = data / "treebank/combined"
    ours = _estimate(folder, scratch, "--smoothing", "none", answer=rules)
    return Case(
        "Read the treebank and estimate the PCFG", ours, [python("NLTK", nltk_pcfg, folder)]
    )


def trigram_perplexity(data, scratch):
    arguments = data / "treebank/sentences-all.txt", 3
    ours, theirs = (
        python("grambits", perplexity, *arguments),
        python("NLTK", nltk_perplexity, *arguments),
    )
    return Case("Estimate trigrams, and their perplexity", ours, [theirs])


def ten_times_case(model, *options):
    def case(data, scratch):
        """Each copy has words of its own, so the model grows tenfold too."""
        train = data / "treebank/train.mrg"
        copies = (re.sub(r"(?<=[^)\s])\)", f"{copy})", train.read_text()) for copy in range(10))
        (scratch / "ten.mrg").write_text("".join(copies))
        chosen = "--model", model, *options
        larger = _estimate(scratch / "ten.mrg", scratch, *chosen, name="ten times the trees")
        return Case(f"Estimate {model}", _estimate(train, scratch, *chosen), [larger])

    case.__name__ = f"estimate_{model.replace('-', '_')}_ten_times"
    return case


def parsing_case(model):
    def case(data, scratch):
        files = data / "treebank/train.mrg", data / "treebank/test.mrg", scratch / "model.pcfg"
        script = (
            f'"$0" -m grambits treebank estimate "$1" --model {model} -o "$3" && '
            '"$0" -m grambits treebank parse "$3" "$2" --gold-tags --max-length 40 --jobs 1'
        )
        ours = Run("grambits", ["sh", "-c", script, sys.executable, *files])
        named = {"train": files[0], "test": files[1]}
        return Case(f"Train {model}, and parse with gold tags", ours, files=lambda: named)

    case.__name__ = f"parse_{model.replace('-', '_')}"
    return case


CASES = [
    *(estimate_pcfg, trigram_perplexity),
    *map(ten_times_case, ("pcfg", "markov-pcfg", "ngram")),
    *map(parsing_case, ("pcfg", "markov-pcfg")),
]
