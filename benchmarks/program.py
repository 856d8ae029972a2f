"""Measuring a grammar, exporting it, and measuring the export."""

from benchmarks.harness import Case, clock, grambits, python
from grambits import load_corpus, load_grammar, sample, to_prolog
from grambits.prolog.message import grammar_bits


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


def adjoining(data, scratch):
    """Each word anchors one tree, and adjectives, adverbs and prepositions adjoin."""
    trees = {
        "(S (NP) (VP (V verb{}) (NP)))": 500,
        "(NP (N noun{}))": 1000,
        "(N (A adjective{}) (N *))": 300,
        "(NP@NA (D determiner{}) (NP *))": 5,
        "(NP (NP *) (PP (P preposition{}) (NP)))": 10,
        "(VP (VP *) (PP (P preposition{}) (NP)))": 10,
        "(VP (ADV adverb{}) (VP *))": 50,
    }
    lines = [f"{tree.format(n)} [1]" for tree, count in trees.items() for n in range(count)]
    grammar, corpus = scratch / "english.stag", scratch / "adjoined.txt"
    grammar.write_text("\n".join([*lines, "%stay N [900]", "%stay NP [25]", "%stay VP [100]"]))
    sentences = [words for words in sample(grammar, 1000) if len(words) < 40]
    corpus.write_text("".join(" ".join(words) + "\n" for words in sentences))
    return Case(
        "Score 1,000 sentences with a TAG of 1,875 trees", grambits("score", grammar, corpus)
    )


CASES = [bits, export, complexity, adjoining]
