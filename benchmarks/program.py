"""Measuring a grammar, exporting it, and measuring the export."""

from benchmarks.harness import Case, clock, grambits, python
from grambits import load_corpus, load_grammar, to_prolog
from grambits.program.message import grammar_bits


def measure(grammar_path, corpus_path):
    grammar = load_grammar(grammar_path)
    lexicon = load_corpus(corpus_path).tokenised(grammar.unit).lexicon
    with clock():
        return grammar_bits(grammar, lexicon)


def bits(data, scratch):
    files = data / "treebank" / "plain.pcfg", data / "treebank" / "sentences-all.txt"
    return Case("grammar_bits of 17,103 rules", python("grambits", measure, *files))


def export(data, scratch):
    return Case("Export ATIS to Prolog", grambits("export", data / "atis" / "atis.cfg"))


def complexity(data, scratch):
    path = scratch / "atis.pl"
    path.write_text(to_prolog(load_grammar(data / "atis" / "atis.cfg")), "utf-8")
    return Case("Complexity of the exported ATIS grammar", grambits("complexity", path))


CASES = [bits, export, complexity]
