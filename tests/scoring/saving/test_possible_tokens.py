"""The possible tokens, against slow enumerations that follow the definitions."""

import pickle
import re
from functools import cache
from random import Random

import pytest

from grambits import Corpus, GrambitsError, limits, parse_grammar, sample
from grambits.base.parallel import Execution
from grambits.engines.possible import finder as finding
from grambits.engines.possible.finder import Sentences
from grambits.scoring.saving.saved_bits import finder_of, language_code, saving
from grambits.scoring.saving.text_model import TextModel
from tests.engines.scanning.test_lexer import LANGUAGES, antlr, covered
from tests.oracle import all_strings, any_grammar, continues, language, random_grammar

END = "$"


def possible_tokens(grammar, sentences):
    """For each distinct sentence, the set of the possible tokens at each of its positions."""
    model = TextModel(Corpus(sentences).tokenised(grammar.unit), "corpus")
    finder = pickle.loads(pickle.dumps(finder_of(language_code(grammar, model))))
    possible = finder.find(Sentences.of(model.tokenised.distinct))
    words = [*model.tokenised.lexicon.words, END]
    return {
        sentence: [
            {words[token] for token in possible.at(index, position)}
            for position in range(len(sentence) + 1)
        ]
        for index, sentence in enumerate(dict.fromkeys(model.tokenised.sentences))
    }


def after_each(grammar, prefixes):
    return {prefix: sets[-1] for prefix, sets in possible_tokens(grammar, prefixes).items()}


@pytest.mark.parametrize("seed", range(3))
def test_random_grammars_with_empty_rules_and_cycles(seed):
    random, prefixes, proper = Random(seed), all_strings("ab", 4), 0
    for _ in range(40):
        # The word c is not in the lexicon, so a rule that needs it cannot finish.
        grammar = any_grammar(random, classes=True, words=random.choice(["ab", "ab", "abc"]))
        sentences = set(language(grammar, "ab", 4))
        for prefix, found in after_each(grammar, prefixes).items():
            wanted = {word for word in "ab" if continues(grammar, (*prefix, word), "ab")}
            assert found == wanted | ({END} if prefix in sentences else set()), (grammar, prefix)
            proper += 0 < len(found) < 3
    assert proper > 50


def test_long_sentences_of_ambiguous_grammars_are_covered_as_the_chart_covers_them():
    random, outcomes = Random(0), set()
    for _ in range(40):
        grammar = random_grammar(random)
        drawn = [sum(sample(grammar, 30, seed=seed), ())[:150] for seed in range(2)]
        texts = [text[:length] for text in drawn for length in (63, 64, 65, 130, 149, 150)]
        found = after_each(grammar, [*texts, ("a", "b")])
        wanted = covered(grammar, texts, engine="compiled", choices="uniform")
        assert [END in found[text] for text in texts] == wanted
        outcomes.update(wanted)
    assert outcomes == {True, False}


def test_they_depend_on_nothing_later_in_the_text():
    random = Random(1)
    grammars = [random_grammar(random) for _ in range(20)]
    grammars += [random_scanner(random).grammar for _ in range(10)]
    for grammar in grammars:
        found = possible_tokens(grammar, all_strings("ab", 5))
        for sentence, sets in found.items():
            assert sets == [found[sentence[:length]][-1] for length in range(len(sentence) + 1)]


def test_a_rule_of_weight_0_allows_nothing():
    grammar = parse_grammar("S -> 'a' [1] | 'b' [0] | 'a' T [1]\nT -> 'b' [0] | 'a' T [1]")
    assert possible_tokens(grammar, ["a", "b"])["a",] == [{"a"}, {END}]


class RandomScanner:
    """Rules over the tokens A, B and C, whose patterns are over `ab`. W may be ignored."""

    def __init__(self, rules, patterns):
        self.rules, self.patterns = rules, patterns
        lines = ["top: r0 EOF;"]
        for head, indices in enumerate(rules.alternatives):
            bodies = [rules.rules[index].body for index in indices]
            spelled = (" ".join(s if s in patterns else f"r{s}" for s in body) for body in bodies)
            lines.append(f"r{head}: {' | '.join(spelled)};")
        for name, pattern in patterns.items():
            quoted = re.sub("[ab]", r" '\g<0>'", pattern)
            lines.append(f"{name}: ({quoted}){' -> skip' if name == 'W' else ''};")
        self.text = "\n".join(lines)
        self.grammar = antlr(self.text, start="top")
        self.sentences = set(language(rules, "ABC", 5))
        self.allows = cache(lambda types: continues(rules, types, "ABC"))
        texts = ["".join(text) for text in all_strings("ab", 9)]
        self.matches = {n: set(filter(re.compile(p).fullmatch, texts)) for n, p in patterns.items()}
        self.proper_prefixes = {
            name: {text[:length] for text in own for length in range(len(text))}
            for name, own in self.matches.items()
        }

    def cuttings(self, text):
        """Each row of whole tokens that the lexer finds in `text` so far, and the rest of it."""
        types = ()
        while True:
            yield types, text
            matches = (
                (name, length)
                for length in range(len(text), 0, -1)
                for name in self.patterns
                if text[:length] in self.matches[name]
            )
            name, length = next(matches, (None, 0))
            if not name:
                return
            types, text = types if name == "W" else (*types, name), text[length:]

    def has_reading(self, text):
        return any(
            self.allows(types if name == "W" else (*types, name))
            for types, rest in self.cuttings(text)
            for name in self.patterns
            if rest in self.proper_prefixes[name] and rest
        ) or any(self.allows(types) for types, rest in self.cuttings(text) if not rest)

    def possible_after(self, text):
        *_, (types, rest) = self.cuttings(text)
        ends = {END} if not rest and types in self.sentences else set()
        return {character for character in "ab" if self.has_reading(text + character)} | ends


def random_scanner(random):
    shapes = ["x", "x", "xx", "xxx", "x+", "xx*", "xx?", "x(xx)?", "x+x", "(xx)+", "x|xxx", "xx*x"]
    names = random.sample("ABCW", 4) if random.random() < 0.5 else "ABC"
    patterns = {
        name: re.sub("x", lambda _: random.choice("ab"), random.choice(shapes)) for name in names
    }
    return RandomScanner(random_grammar(random, words="ABC"), patterns)


@pytest.mark.parametrize("seed", range(3))
def test_random_grammars_with_small_scanners(seed):
    random, proper = Random(seed), 0
    for _ in range(25):
        scanner = random_scanner(random)
        for prefix, found in after_each(scanner.grammar, all_strings("ab", 5)).items():
            assert found == scanner.possible_after("".join(prefix)), (scanner.text, prefix)
            proper += 0 < len(found) < 3
    assert proper > 100


@pytest.mark.parametrize("name", LANGUAGES)
def test_with_modes_and_predicates_the_end_is_possible_after_just_the_covered_texts(name):
    rules, good, bad = LANGUAGES[name]
    random, texts = Random(0), good + bad
    for text in (good + bad) * 10:
        cut = random.randrange(len(text) + 1)
        texts += [text[:cut], text[:cut] + random.choice(good + bad)[random.randrange(2) :]]
    grammar = antlr(rules)
    found = possible_tokens(grammar, texts)
    for text, is_covered in zip(texts, covered(grammar, texts, engine="compiled"), strict=True):
        sets = found[tuple(text)]
        assert (END in sets[-1]) == is_covered, text
        if is_covered:
            assert all(character in own for character, own in zip(text, sets, strict=False)), text


def test_a_longer_match_rules_a_cut_out_only_once_it_is_complete():
    grammar = antlr("s: INT '.' (INT | 'x') EOF; INT: '1'+; REAL: '1.11';")
    found = after_each(grammar, ["1.", "1.1", "11.1", "x"])
    assert found[tuple("1.")] == {"1", "x"}
    assert found[tuple("1.1")] == {END}
    assert found[tuple("11.1")] == {"1", END}


def test_a_token_that_the_lexicon_cannot_spell_allows_nothing():
    grammar = antlr("s: (A | 'b' C | 'c') EOF; A: 'aé'; C: 'é'; D: 'd';")
    assert after_each(grammar, ["", "abcd"])[()] == {"c"}
    grammar = antlr("s: A EOF; A: 'a' ('bé' | 'c');")
    assert after_each(grammar, ["a", "bc"])["a",] == {"c"}


def test_a_token_that_goes_on_in_another_mode_may_begin_only_where_it_is_allowed():
    rules = """s: 'x' STR EOF; X: 'x'; Q: '"' -> more, pushMode(S);
    mode S; STR: '"' -> popMode; E: 'e' -> more, pushMode(T); ANY: . -> more;
    mode T; ESCAPED: 'x' -> more, popMode;"""
    sets = possible_tokens(antlr(rules), ['x"ex"'])[tuple('x"ex"')]
    assert sets == [{"x"}, {'"'}, set('xe"'), {"x"}, set('xe"'), {END}]


def test_a_memory_that_fills_again_and_again_changes_nothing(monkeypatch):
    grammar = parse_grammar("S -> S S | 'a' S 'b' | 'a' | 'c'")
    scanned = antlr("s: e EOF; e: e '+' e | '(' e ')' | ID; ID: [ab]+; WS: ' ' -> skip;")
    jobs = [(own, list(sample(own, 100, free_choices=30))) for own in (grammar, scanned)]
    wanted = [possible_tokens(*job) for job in jobs]
    monkeypatch.setattr(finding, "FIRST_ROOM", 2**6)
    monkeypatch.setattr(finding, "AMPLE_ROOM", 2**6)
    assert [possible_tokens(*job) for job in jobs] == wanted


@pytest.mark.parametrize(
    ("rules", "text"),
    [
        ("S -> 'a' S | 'b' S |", "a b " * 50_000),
        ("S -> W S |\nW -> 'a' W | 'a' | 'b'", "a a a a b " * 20_000),
        ("S -> '(' S ')' S |", "( " * 20_000 + ") " * 20_000),
    ],
    ids=["right recursion", "ambiguous right recursion", "nesting"],
)
def test_the_work_is_linear(rules, text, monkeypatch):
    monkeypatch.setattr(limits, "CHART_PATIENCE", 1000)
    monkeypatch.setattr(limits, "CHART_OPERATIONS", 20 * len(text))
    model = TextModel(Corpus([text]).tokenised("words"))
    assert saving(parse_grammar(rules), model, Execution()).covered == [True]


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [("CHART_OPERATIONS", 10_000, "10,000 operations"), ("CHART_BYTES", 2**21, "MiB")],
)
def test_a_sentence_past_a_limit_is_refused_with_its_line(limit, value, cause, monkeypatch):
    monkeypatch.setattr(limits, "CHART_PATIENCE", 1000)
    monkeypatch.setattr(limits, limit, value)
    grammar = parse_grammar("S -> S S | 'a'")
    model = TextModel(Corpus(["a", "a", "a " * 2000]).tokenised("words"))
    with pytest.raises(GrambitsError, match=cause) as refusal:
        saving(grammar, model, Execution())
    assert refusal.value.place.line == 3
