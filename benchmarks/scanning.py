"""Scoring with ANTLR's lexer, on the grammars and examples in the folder `grammars-v4`."""

import json
from contextlib import suppress

from benchmarks.harness import Case, NoData, clock, grambits, python

LANGUAGES = {
    "JavaScript": ("javascript/javascript/JavaScriptParser.g4", "*.js"),
    "TypeScript": ("javascript/typescript/TypeScriptParser.g4", "*.ts"),
    "Kotlin": ("kotlin/kotlin-formal/KotlinParser.g4", "*.kt"),
    "CSharp": ("csharp/v8-spec/CSharpParser.g4", "*.cs"),
    "MariaDB": ("sql/mariadb/MariaDBParser.g4", "*.sql"),
    "Z": ("z/ZParser.g4", "*.utf8"),
    "Java": ("java/java/JavaParser.g4", "*.java"),
}


def write_examples(data, scratch, language, most_bytes, copies=1):
    """Return the grammar, and a corpus of as many of its examples as fit, in order of name."""
    path, pattern = LANGUAGES[language]
    grammar, corpus, texts = data / "grammars-v4" / path, scratch / "examples.jsonl", []
    for example in sorted((grammar.parent / "examples").rglob(pattern)):
        is_valid = not example.with_name(example.name + ".errors").exists()
        if is_valid and example.stat().st_size <= most_bytes:
            most_bytes -= example.stat().st_size
            texts.append(example.read_text("utf-8-sig"))
    if not texts:
        raise NoData(f"there are no examples beside {grammar}")
    # Equal sentences would be parsed only once.
    distinct = [text + "\n" * copy for copy in range(copies) for text in texts]
    corpus.write_text("".join(json.dumps(text) + "\n" for text in distinct))
    return grammar, corpus


def scoring(language, copies):
    def case(data, scratch):
        files = write_examples(data, scratch, language, 10_000, copies)
        return Case(f"Score {10 * copies} KB of {language}", grambits("score", *files, "--jobs", 1))

    case.__name__ = f"{language.lower()}_{10 * copies}kb"
    return case


def parse(grammar, corpus):
    """Time only the scoring, as ANTLR is timed without generating its parser."""
    from grambits import load_corpus, load_grammar, score

    grammar, corpus = load_grammar(grammar), load_corpus(corpus)
    score(grammar, [""], engine="compiled")
    with clock():
        score(grammar, corpus, choices="uniform", engine="compiled", jobs=1)


def parse_java(data, scratch):
    """A peer gets the ANTLR file as its {grammar}, and JSON strings as its {corpus}."""
    grammar, corpus = write_examples(data, scratch, "Java", 100_000)
    ours = python("grambits", parse, grammar, corpus)
    files = {"grammar": grammar, "corpus": corpus}
    return Case("Parse the Java examples", ours, files=lambda: files)


HOSTILE = {
    "nested": ("s: C; C: '(' (C | C 'x' | C 'y' | 'z')* ')';", "(" * 100),
    "predicates": ("s: A*; A: 'a'+ {p()}?;", "a" * 100_000),
}


def refuse(name):
    from grambits import GrambitsError, parse_grammar, score

    rules, text = HOSTILE[name]
    with clock(), suppress(GrambitsError):
        score(parse_grammar(f"grammar T; {rules}"), [text])
        raise AssertionError("the text was not refused")


def many_states(data, scratch):
    return Case("Refuse a lexer state of 3^100 threads", python("grambits", refuse, "nested"))


def many_readings(data, scratch):
    return Case("Refuse a text with 2^99999 readings", python("grambits", refuse, "predicates"))


CASES = [scoring(language, copies) for language in LANGUAGES for copies in (1, 10)]
CASES += [parse_java, many_states, many_readings]
