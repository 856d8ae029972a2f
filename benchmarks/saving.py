"""Saved bits beside `score --choices uniform`, and the possible tokens beside llguidance."""

import json
from importlib.util import find_spec
from pathlib import Path

from benchmarks.harness import ROOT, Case, NoData, clock, grambits, python
from benchmarks.scanning import write_examples

JSON_WITH_TOKENS = r"""
start: WS? value WS?
value: object | array | STRING | NUMBER | "true" | "false" | "null"
object: "{" (pair ("," pair)* | WS?) "}"
array: "[" (start ("," start)* | WS?) "]"
pair: WS? STRING WS? ":" start
STRING: /"([ !#-\[\]-~]|\\["\\\/bfnrt]|\\u[0-9a-fA-F]{4})*"/
NUMBER: /-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?/
WS: /[ \t\n\r]+/
"""
END_OF_TEXT = 256


def saved_bits(grammar, corpus):
    """All that a command would do: start, read both files, count the model, and measure."""
    from grambits.base.parallel import Execution
    from grambits.inputs import paired
    from grambits.scoring.saving.saved_bits import saving
    from grambits.scoring.saving.text_model import TextModel

    grammar, tokenised = paired(grammar, corpus)
    return saving(grammar, TextModel(tokenised), Execution(jobs=1)).bits


def _beside_score(title, grammar, corpus):
    score = grambits("score", grammar, corpus, "--jobs", 1, "--choices", "uniform", name="`score`")
    return Case(f"Saved bits of {title}", python("grambits", saved_bits, grammar, corpus), [score])


def long_json(data, scratch):
    return _beside_score("1 MB of JSON", data / "long-json/json.lark", data / "long-json/corpus")


def javascript(data, scratch):
    files = write_examples(data, scratch, "JavaScript", 10_000, copies=10)
    return _beside_score("100 KB of JavaScript", *files)


def english(data, scratch):
    from grambits import sample

    grammar, corpus = ROOT / "grammars/english/grammars/loose.cfg", scratch / "sentences.txt"
    corpus.write_text("".join(" ".join(words) + "\n" for words in sample(grammar, 50_000)))
    return _beside_score("50,000 English sentences", grammar, corpus)


def _texts(corpus):
    return [json.loads(line) for line in Path(corpus).read_text().splitlines()]


def our_masks(grammar, corpus):
    """Return the number of possible characters, summed over all positions."""
    import numpy as np

    from grambits import Corpus, parse_grammar
    from grambits.scoring.saving.saved_bits import finder_of, language_code
    from grambits.scoring.saving.text_model import TextModel

    warm_up, model = (TextModel(Corpus(own).tokenised("chars")) for own in (["a"], _texts(corpus)))
    finder_of(language_code(parse_grammar('start: "a"'), warm_up)).find(warm_up.sentences)
    with clock():
        rules = parse_grammar(Path(grammar).read_text())
        possible = finder_of(language_code(rules, model)).find(model.sentences)
    bits = np.unpackbits(possible.sets.view(np.uint8), axis=1, bitorder="little")
    return int(bits[:, : possible.end].sum(axis=1)[possible.row_at].sum())


class ByteTokenizer:
    eos_token_id, bos_token_id, special_token_ids = END_OF_TEXT, None, (END_OF_TEXT,)
    tokens = (*(bytes([byte]) for byte in range(END_OF_TEXT)), b"<end>")

    def __call__(self, text):
        return list(text)


def llguidance_masks(grammar, corpus):
    """Return the same number. The masks go straight into an array, which is its fastest way."""
    import numpy as np
    from llguidance import LLMatcher, LLTokenizer, TokenizerWrapper

    from grambits.corpus.tokenised import ASCII

    texts = [text.encode() for text in dict.fromkeys(_texts(corpus))]
    tokenizer = LLTokenizer(TokenizerWrapper(ByteTokenizer()))
    size = 4 * (END_OF_TEXT // 32 + 1)
    masks = np.zeros((sum(map(len, texts)) + len(texts), size), np.uint8)
    addresses = iter(range(masks.ctypes.data, masks.ctypes.data + masks.size, size))
    with clock():
        matcher = LLMatcher(tokenizer, Path(grammar).read_text())
        for text in texts:
            for byte in text:
                matcher.unsafe_compute_mask_ptr(next(addresses), size)
                matcher.consume_token(byte)
            matcher.unsafe_compute_mask_ptr(next(addresses), size)
            assert not matcher.is_error(), matcher.get_error()
            matcher.reset()
    return int(np.unpackbits(masks, axis=1, bitorder="little")[:, list(ASCII.encode())].sum())


def _beside_llguidance(title, rules, texts, scratch):
    if not find_spec("llguidance"):
        raise NoData("llguidance is not installed")
    grammar, corpus = scratch / "grammar.lark", scratch / "corpus.jsonl"
    grammar.write_text(rules)
    corpus.write_text("".join(json.dumps(text) + "\n" for text in texts))
    ours = python("grambits", our_masks, grammar, corpus)
    peer = python("llguidance", llguidance_masks, grammar, corpus)
    return Case(f"The possible tokens of {title}", ours, [peer])


def masks_by_character(data, scratch):
    """llguidance would take minutes for the whole file."""
    rules = "start: json\n" + (data / "long-json/json.lark").read_text()
    texts = [json.dumps(json.loads((data / "long-json/corpus/1MB.json").read_text())[:200])]
    return _beside_llguidance("19 KB of JSON, a terminal for each character", rules, texts, scratch)


def masks_with_patterns(data, scratch):
    texts = [(data / "long-json/corpus/1MB.json").read_text()]
    return _beside_llguidance("1 MB of JSON, with patterns", JSON_WITH_TOKENS, texts, scratch)


def masks_of_programs(data, scratch):
    folder = data / "suite/while"
    rules, texts = (folder / "golden.lark").read_text(), _texts(folder / "test.jsonl")
    return _beside_llguidance("the test programs of `while`", rules, texts, scratch)


CASES = [long_json, javascript, english, masks_by_character, masks_with_patterns, masks_of_programs]
