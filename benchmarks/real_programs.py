"""Rank the true grammar of real programs against decoys: `python -m benchmarks.real_programs`.

The programs are the examples in `grammars-v4`. They are shuffled and halved. The decoys and a
trigram model are made from one half, and saved bits are measured on the other.
"""

import random
import sys

from benchmarks.decoys import decoys
from benchmarks.harness import data_folder
from grambits import Corpus, load_grammar, treebank
from grambits.base.parallel import Execution
from grambits.scoring.saving.saved_bits import saving
from grambits.scoring.saving.text_model import TextModel

LANGUAGES = {
    "C": ("c/CParser.g4", "*.c"),
    "Go": ("golang/GoParser.g4", "*.go"),
    "Java": ("java/java/JavaParser.g4", "*.java"),
    "JavaScript": ("javascript/javascript/JavaScriptParser.g4", "*.js"),
    "Lua": ("lua/LuaParser.g4", "*.lua"),
}
MOST_FILES, MOST_BYTES = 400, 10_000


def halves(grammar, pattern):
    """Return the training and the test texts. Examples that are meant to fail are left out."""
    texts = {
        path.read_text("utf-8-sig", errors="replace")
        for path in (grammar.parent / "examples").rglob(pattern)
        if path.stat().st_size <= MOST_BYTES and not path.with_name(path.name + ".errors").exists()
    }
    chosen = random.Random(0).sample(sorted(texts), min(len(texts), MOST_FILES))
    return chosen[::2], chosen[1::2]


def row(name, path, pattern):
    training, test = halves(path, pattern)
    model = TextModel(Corpus(test).tokenised("chars"))

    def measured(grammar):
        result = saving(grammar, model, Execution())
        return result.bits, sum(result.covered)

    true = measured(load_grammar(path))
    trigram = measured(treebank.estimate(Corpus(training), "ngram", tokens="chars").grammar)
    decoy, best = max((measured(grammar), own) for own, grammar in decoys(training).items())
    cells = [f"{bits:,.0f} ({covered})" for bits, covered in (true, decoy, trigram)]
    leads = "yes" if true[0] > max(decoy[0], trigram[0]) else "no"
    return [name, len(test), f"{model.bits:,.0f}", cells[0], best, *cells[1:], leads]


def main(names):
    folder = data_folder() / "grammars-v4"
    print("Saved bits, and in brackets how many test files are covered.\n")
    print("| Language | Files | Model alone | True | Best decoy | It saves | Trigram | Leads |")
    print("|---" * 8 + "|")
    for name in names or LANGUAGES:
        path, pattern = LANGUAGES[name]
        print("| " + " | ".join(map(str, row(name, folder / path, pattern))) + " |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
