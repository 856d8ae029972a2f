import random
import zlib
from pathlib import Path

import pytest

from grambits import limits
from grambits.base.codes.events import GammaCounts, SpelledWords, Symbols
from grambits.corpus.corpus import Corpus
from grambits.corpus.lexicon import Lexicon
from grambits.errors import GrambitsError
from grambits.formats.loading import parse_grammar
from grambits.grammar.classes import Unknown
from grambits.grammar.rules import Grammar, Rule
from grambits.grammar.trees.outline import Inner
from grambits.prolog.message import grammar_message
from grambits.scoring.packing.coder import encode
from grambits.scoring.packing.container import Envelope, seal
from grambits.scoring.packing.pack import pack
from grambits.scoring.packing.unpack import unpack
from grambits.scoring.score import score
from tests.oracle import random_grammar, random_sentences

CHOICES = ["uniform", "adaptive", "auto"]
GRAMMAR = parse_grammar("S -> S 'and' N | N | 'unused'\nN -> %[a-c] | %/x+/ 'é' %any |")
CORPUS = Corpus(["a and b", "xx é q and c", "not covered", [], "a and b", "xxx é a"])
LETTERS = parse_grammar("S -> %[a-z] S | %[^a-z] '!' |", tokens="chars")
TEXTS = ["abba", "é!", "aaaaaaaaaaaaaaaaaaaaaaaa\n!", "no way", ""]


def assert_packs(grammar, corpus, choices, alphabet="ascii"):
    options = {"choices": choices, "alphabet": alphabet}
    result, packed = score(grammar, corpus, **options), pack(grammar, corpus, **options)
    assert packed.choices == result.choices
    bits = result.header_bits + result.total_bits
    assert packed.message_bits == pytest.approx(bits, abs=1e-6)
    assert abs(len(packed.data) - bits / 8) <= 0.001 * bits / 8 + 32
    back = unpack(packed.data)
    assert back.sentences == list(result.tokenised.sentences)
    again = score(back.grammar, back.corpus, choices=back.choices, alphabet=back.alphabet)
    assert (again.grammar_bits, again.covered) == (result.grammar_bits, result.covered)
    assert again.total_bits == pytest.approx(result.total_bits)
    return result


@pytest.mark.parametrize("choices", CHOICES)
def test_random_grammars_and_corpora(choices):
    generator, partly_covered = random.Random(6), 0
    for _ in range(80):
        grammar = random_grammar(generator, classes=True, words=["a", "c", "bb"])
        size, words = generator.choice([1, 5, 200]), ["a", "c", "bb", "b"]
        corpus = Corpus(random_sentences(generator, grammar, size, words=words))
        result = assert_packs(grammar, corpus, choices)
        assert result.covered > result.sentences / 2
        partly_covered += 0 < result.covered < result.sentences
    assert partly_covered > 20


@pytest.mark.parametrize("choices", CHOICES)
def test_corner_cases(choices):
    assert_packs(GRAMMAR, CORPUS, choices)
    assert_packs(parse_grammar('{"<start>": []}'), Corpus(["ab"]), choices)
    assert_packs(parse_grammar("S ->"), Corpus([[]]), choices)
    assert_packs(parse_grammar("S -> 'a'"), Corpus([]), choices)
    assert_packs(parse_grammar("S -> 'a'"), Corpus(["a"], lexicon=["z", "y"]), choices)
    assert_packs(parse_grammar("S -> %[^a]*", tokens="chars"), Corpus(["\0\r\n🙂", "a"]), choices)
    many = [f"w{number}" for number in range(5000)]
    assert_packs(parse_grammar("S -> %any"), Corpus([*many, " ".join(many)]), choices)


@pytest.mark.parametrize("choices", CHOICES)
@pytest.mark.parametrize("alphabet", ["ascii", "corpus"])
def test_characters_in_either_alphabet(choices, alphabet):
    assert_packs(LETTERS, TEXTS, choices, alphabet)
    assert_packs(LETTERS, ["q"], choices, alphabet)
    assert_packs(parse_grammar('start: "unseen é" | "a"'), ["a"], choices, alphabet)


def test_fragments_and_unknown_words():
    unknown = Unknown("lower", frozenset("ab"))
    rules = (
        Rule(0, ("a", 0, "b"), inner=(Inner(1, 0, 3, 1), Inner(2, 1, 2, 2))),
        Rule(0, (unknown,), inner=(Inner(1, 0, 1, 1),)),
    )
    grammar, corpus = Grammar(("S", "A", "B"), rules), Corpus(["a dog b", "cat"])
    assert_packs(grammar, corpus, "adaptive")
    assert unpack(pack(grammar, corpus).data).grammar.rules == rules


def test_real_data(data):
    folder = data / "inferred/json"
    assert_packs(folder / "inferred/natgi-llm-run1.lark", folder / "train", "auto")


@pytest.mark.parametrize(
    ("grammar", "settings", "reason"),
    [
        ("S -> 'a' [2]", {}, "estimate"),
        ("S -> 'a'", {"free_stop": True}, "not a decodable code"),
        ("S -> 'a'", {"ambiguity": "sum"}, "one derivation"),
    ],
)
def test_what_is_no_code_is_refused(grammar, settings, reason):
    with pytest.raises(GrambitsError, match=reason):
        pack(parse_grammar(grammar), ["a"], **settings)


def test_version_2_still_opens():
    back = unpack(Path(__file__).with_name("version2-auto.gbz"))
    assert (back.sentences, back.choices) == (list(map(tuple, TEXTS)), "adaptive")
    assert (len(back.lexicon), len(back.grammar.rules), back.alphabet) == (10, 3, "ascii")


def test_packing_still_writes_the_stored_file():
    assert pack(LETTERS, TEXTS).data == Path(__file__).with_name("version2-auto.gbz").read_bytes()


def test_version_1_over_characters_has_no_alphabet():
    back = unpack(Path(__file__).with_name("version1-chars.gbz"))
    assert (back.sentences, back.alphabet) == (list(map(tuple, TEXTS)), "corpus")


@pytest.mark.parametrize("choices", ["uniform", "adaptive"])
def test_version_1_still_opens(choices):
    back = unpack(Path(__file__).with_name(f"version1-{choices}.gbz"))
    assert back.sentences == CORPUS.tokenised("words").sentences
    assert (len(back.lexicon), len(back.grammar.rules), back.choices) == (5010, 6, choices)


def test_every_cut_and_every_flipped_bit_is_refused():
    data = pack(GRAMMAR, CORPUS).data
    number = int.from_bytes(data)
    broken = [data[:size] for size in range(len(data))] + [data + b"\n"]
    broken += [(number ^ 1 << bit).to_bytes(len(data)) for bit in range(8 * len(data))]
    for content in broken:
        with pytest.raises(GrambitsError, match=r"damaged|not a packed"):
            unpack(content)


@pytest.mark.parametrize(
    "events",
    [
        [GammaCounts([2**39])],
        [GammaCounts([2**70])],
        [GammaCounts([1]), SpelledWords(["a"]), GammaCounts([2**39])],
    ],
)
def test_a_hostile_length_is_refused(events):
    with pytest.raises(GrambitsError):
        unpack(seal(Envelope("words", "corpus", "uniform", encode(events))))


def test_a_few_bytes_cannot_stand_for_an_endless_corpus(monkeypatch):
    doubling = "\n".join(f"N{n} -> N{n + 1} N{n + 1}" for n in range(8)) + "\nN8 -> 'a'"
    arguments = parse_grammar(doubling), ["a " * 256]
    data = pack(*arguments).data
    monkeypatch.setattr(limits, "PACKED_SYMBOLS", 500)
    with pytest.raises(GrambitsError, match="more than 500 symbols"):
        unpack(data)
    with pytest.raises(GrambitsError, match="more than 500 symbols"):
        pack(*arguments)


@pytest.mark.parametrize(
    ("rules", "sentences", "message"),
    [
        ("S -> S S | 'a'", 1, "cut short"),
        ("S -> 'a' | 'a' 'a'", 10**7, "cut short"),
        ("S -> S 'a'", 1, "symbols"),
        ("".join(f"N{n} -> N{n + 1} N{n + 1}\n" for n in range(60)) + "N60 -> 'a'", 1, "symbols"),
    ],
    ids=range(4),
)
def test_a_message_without_its_choices_is_refused_before_the_work(rules, sentences, message):
    header = [
        GammaCounts([1]),
        SpelledWords(["a"]),
        GammaCounts([sentences]),
        Symbols(2, [0], False),
    ]
    events = [*header, *grammar_message(parse_grammar(rules), Lexicon(["a"]))]
    with pytest.raises(GrambitsError, match=message):
        unpack(seal(Envelope("words", "corpus", "uniform", encode(events))))


def test_damage_under_a_good_checksum_gives_only_our_own_error(monkeypatch):
    monkeypatch.setattr(limits, "PACKED_SYMBOLS", 2000)
    monkeypatch.setattr(limits, "PACKED_GRAMMAR_SYMBOLS", 2000)
    generator, refused = random.Random(7), 0
    files = [pack(GRAMMAR, CORPUS, choices=choices).data for choices in CHOICES]
    for _ in range(2000):
        content = bytearray(generator.choice(files)[:-4])
        content[generator.randrange(5, len(content))] = generator.randrange(256)
        try:
            unpack(bytes(content) + zlib.crc32(content).to_bytes(4, "little"))
        except GrambitsError:
            refused += 1
    assert refused > 1500
