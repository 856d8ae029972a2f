import re

import pytest

from grambits import Corpus, GrambitsError, parse_grammar, sample, score
from grambits.corpus.lexicon import Lexicon
from grambits.scoring.derivations.sampling import Sampler
from tests.engines.scanning.test_lexer import LANGUAGES, LET, antlr


@pytest.mark.parametrize("name", [name for name, (_, good, _) in LANGUAGES.items() if good])
def test_samples_are_in_the_language(name):
    grammar = antlr(LANGUAGES[name][0])
    assert score(grammar, Corpus(sample(grammar, 15, seed=1)), choices="uniform").covered == 15


def test_tokens_that_would_run_together_are_separated():
    texts = ["".join(words) for words in sample(antlr(LET), 60)]
    gap = r"(?:[ \n]|//[^\n]*\n)"
    assert all(re.fullmatch(rf"{gap}*let{gap}+[a-z]+{gap}*(?://.*)?", text) for text in texts)
    assert len(set(texts)) > 50


def test_an_ignored_token_is_added_where_it_leads_to_the_mode():
    grammar = antlr("s: A B; A: 'a'; GO: '~' -> skip, mode(M); mode M; B: 'b';")
    assert set(sample(grammar, 10)) == {("a", "~", "b")}


def test_nested_comments_do_not_exhaust_the_lexer():
    comments = "C: '/*' (C | C 'a' | C 'b')? '*/' -> skip; WS: ' ' -> skip;"
    grammar = antlr("s: " + "'/' '*' " * 15 + ";" + comments)
    assert score(grammar, Corpus(sample(grammar, 3)), choices="uniform").covered == 3


def test_a_grammar_whose_tokens_cannot_be_made_is_refused():
    with pytest.raises(GrambitsError, match="rules out each of 1,000"):
        sample(antlr("s: B; A: 'a'; B: 'a';"), 1)


def test_samples_obey_lookarounds():
    grammar = parse_grammar('start: (/if\\b/ /[a-z]+(?!!)/ "!"?)+\n%ignore " "')
    texts = ["".join(words) for words in sample(grammar, 40)]
    assert score(grammar, texts, choices="uniform").covered == 40
    assert not any(re.match(r" *if[a-z]", text) for text in texts)


@pytest.mark.parametrize(("ignored", "gap"), [('" "', " "), (r"/\t\t+|#/", "\t\t")])
def test_white_space_is_added_where_a_lookaround_needs_it(ignored, gap):
    grammar = parse_grammar(f'start: /if\\b/ "x" "+" /y\\b/\n%ignore {ignored}')
    without_ignored_text = Sampler(grammar, Lexicon("\t#"), max_depth=5)
    assert without_ignored_text.sentences(1, seed=0) == [tuple(f"if{gap}x+y")]
