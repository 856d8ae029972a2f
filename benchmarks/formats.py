"""Reading and checking grammars."""

import random
from contextlib import suppress
from pathlib import Path
from string import ascii_lowercase

from benchmarks.harness import Case, clock, grambits, python


def random_rules(count, seed=1):
    """Distinct rules: half phrases over 300 categories, half words."""
    generator, rules = random.Random(seed), {}
    names = [f"n{number}" for number in range(300)]
    while len(rules) < count:
        phrase = " ".join(generator.choices(names, k=generator.randint(2, 5)))
        body = phrase if len(rules) % 2 else f'"w{generator.randrange(count)}"'
        rules[generator.choice(names), body] = None
    return list(rules)


def load(path):
    from grambits import load_grammar

    with clock():
        grammar = load_grammar(path)
    return len(grammar.rules)


def load_with_nltk(path):
    from nltk import CFG

    with clock():
        grammar = CFG.fromstring(Path(path).read_text("latin-1"))
    return len(grammar.productions())


def _beside_nltk(title, path):
    peer = python("NLTK CFG.fromstring", load_with_nltk, path)
    return Case(title, python("grambits", load, path), [peer])


def native(data, scratch):
    path = scratch / "large.cfg"
    path.write_text("".join(f"{head} -> {body}\n" for head, body in random_rules(30_000)))
    return _beside_nltk("Load a native grammar of 30,000 rules", path)


def atis(data, scratch):
    return _beside_nltk("Load the ATIS grammar", data / "atis" / "atis.cfg")


def lark(data, scratch):
    path = scratch / "large.lark"
    path.write_text("".join(f"{head}: {body}\n" for head, body in random_rules(30_000)))
    return Case("Load a Lark grammar of 30,000 rules", python("grambits", load, path))


def refuse(regex):
    from grambits import GrambitsError, parse_grammar

    with clock(), suppress(GrambitsError):
        parse_grammar(f"start: /{regex}/")
        raise AssertionError("the pattern was not refused")


def large_pattern(data, scratch):
    return Case("Refuse a pattern of 2^31 states", python("grambits", refuse, "[ab]*a[ab]{30}"))


def refuse_features():
    from grambits import GrambitsError, parse_grammar

    with clock(), suppress(GrambitsError):
        parse_grammar(f"S -> N[A=?x] {'N ' * 30} N[A=?x]\nN[A=a] -> 'a'\nN[A=b] -> 'b'")
        raise AssertionError("the grammar was not refused")


def many_features(data, scratch):
    return Case("Refuse a feature grammar of 2^31 rules", python("grambits", refuse_features))


def word_patterns(data, scratch):
    generator = random.Random(1)

    def distinct(count, lengths):
        found = {}
        while len(found) < count:
            found["".join(generator.choices(ascii_lowercase, k=generator.choice(lengths)))] = None
        return list(found)

    grammar, corpus = scratch / "endings.cfg", scratch / "words.txt"
    endings = " | ".join(f"%/[a-z]*{ending}/" for ending in distinct(1000, [2, 3]))
    grammar.write_text(f"S -> W S | W\nW -> %any | {endings}\n")
    words = distinct(20_000, range(3, 11))
    corpus.write_text("".join(" ".join(words[n : n + 10]) + "\n" for n in range(0, 20_000, 10)))
    ours = grambits("score", grammar, corpus, "--jobs", 1)
    return Case("Score 20,000 distinct words with 1,000 patterns", ours)


def check(data, scratch):
    return Case("Check the ATIS grammar", grambits("check", data / "atis" / "atis.cfg"))


CASES = [native, atis, lark, large_pattern, many_features, word_patterns, check]
