"""The whole search, on small languages whose answer is known."""

import re
import shlex
import signal
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random

import pytest

from grambits import GrambitsError, infer, load_grammar, parse_grammar, score
from grambits.learning import rounds as loop
from grambits.learning.asking import learner as asking
from grambits.learning.budget import Budget
from grambits.learning.measuring import held_out_recall
from grambits.learning.result import Share
from grambits.report.learning import inference_text
from grambits.scoring.settings import Settings

LISTS = (Path(__file__).parents[2] / "grammars/lists/samples.txt").read_text().split()
QUICK = {"effort": 0.15, "jobs": 1}
GOLDEN = "%tokens chars\nL -> '[' (V (',' V)*)? ']'\nV -> L | %/[0-9]+/"
PAIRS = ["(" * n + ")" * n for n in range(1, 21)]


def derived(grammar, texts):
    return [text for text in texts if score(grammar, [text], engine="compiled").covered]


@pytest.fixture(scope="module")
def lists():
    return infer(LISTS, **QUICK)


def test_nested_lists_are_learned(lists):
    valid, invalid = ["[[[[0,0],[]]],123456]", "[[],[]]"], ["[1,]", "[[1]", "[,]", "1]", "[1 2]"]
    assert derived(lists.grammar, valid + invalid) == valid
    assert lists.score.covered == len(LISTS)


def test_the_grammar_has_lists_and_patterns(lists):
    assert re.search(r'\("," \w+\)\*', lists.text())
    assert "[0-9]" in lists.text()


def configuration(random):
    """Return a file with a licence, sections of settings, and now and then something odd."""

    def word():
        return "".join(random.choices("abcdefghij", k=random.randint(3, 7)))

    def setting():
        values = [f'"{word()} {word()}"', str(random.randint(0, 999)), f"[{word()}, {word()}]"]
        return f"  {word()} = {random.choice(values)}\n"

    def section():
        settings = "".join(setting() for _ in range(random.randint(1, 5)))
        return f"section {word()} {{\n{settings}}}\n"

    sections = "".join(section() for _ in range(random.randint(1, 4)))
    return f"# Free Software (see the licence)\nversion {random.randint(1, 9)}\n{sections}"


def test_files_with_a_licence_and_oddities_give_a_cautious_grammar():
    random = Random(0)
    files = [configuration(random) for _ in range(60)]
    oddities = ["section odd {\n  a = 1 ? 2 : 3\n}\n", "section odd {\n  b = -1\n}\n"]
    odd = [text + oddity for text, oddity in zip(files, oddities, strict=False)]
    result = infer([*odd, *files[2:40]], **QUICK)
    assert derived(result.grammar, files[40:]) == files[40:]
    assert "Software" not in result.text()
    invalid = [
        "section a {\n  b = 1\n}\n",
        "version 1\nsection a {\n  b = 1 ? 2\n}\n",
        "version 1\nsection a {\n  b = 1 c = 2\n}\n",
        'version 1\nsection a {\n  b = -"c"\n}\n',
    ]
    assert not derived(result.grammar, invalid)


def test_all_sentences_up_to_a_length_are_not_taken_for_the_whole_language():
    def balanced(pairs):
        inner = ((a, b) for n in range(pairs) for a in balanced(n) for b in balanced(pairs - 1 - n))
        return [f"{o} {a}{c} {b}" for a, b in inner for o, c in ("()", "[]")] if pairs else [""]

    result = infer([text for n in range(5) for text in balanced(n)], tokens="words", **QUICK)
    deep = "( [ " * 5 + "] ) " * 5
    assert derived(result.grammar, [deep, "( ]"]) == [deep]


def test_the_language_over_words_is_exact():
    result = infer(["a " * n + "b " * n for n in range(1, 8)], tokens="words", **QUICK)
    rows = [" ".join(row) for n in range(1, 7) for row in product("ab", repeat=n)]
    assert derived(result.grammar, rows) == ["a b", "a a b b", "a a a b b b"]


def test_neither_the_order_nor_repeats_nor_the_cores_change_the_grammar(lists, monkeypatch):
    monkeypatch.setattr(loop, "WORK_FOR_PROCESSES", 0)
    assert infer([*reversed(LISTS), *LISTS[:3]], effort=0.15, jobs=2).text() == lists.text()


def test_a_cluster_gives_the_same_grammar(lists):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        result = infer(LISTS, effort=0.15, scheduler=cluster.scheduler_address)
    assert result.text() == lists.text()


@pytest.mark.parametrize("extension", ["cfg", "lark", "g4", "gbnf", "json", "pl"])
def test_each_format_reads_back_with_the_same_language(lists, tmp_path, extension):
    lists.save(path := tmp_path / f"lists.{extension}")
    texts = [*LISTS, "[[0],[]]", "[1,]", "[ 1]", "7", "[[]"]
    assert derived(load_grammar(path, tokens="chars"), texts) == derived(lists.grammar, texts)


@pytest.mark.parametrize(
    "texts",
    [["one"], [""], ["", " ", "a"], ['"', "\\", "/\n", "%'"], ["né à", "日本 語", "\x00\t"]],
    ids=["one", "empty", "blank", "quotes", "unicode"],
)
@pytest.mark.parametrize(
    "golden", [None, "%tokens chars\nS -> %/[\\s\\S]*/"], ids=["alone", "oracle"]
)
def test_any_corpus_is_covered(texts, golden):
    golden = golden and parse_grammar(golden)
    assert infer(texts, golden=golden, max_queries=500, **QUICK).score.covered == len(texts)


def test_a_search_that_runs_out_of_time_still_covers_the_corpus():
    result = infer(LISTS, seconds=1e-6, jobs=1)
    assert (result.stopped, result.score.covered) == ("seconds", len(LISTS))


def test_an_oracle_shows_what_the_samples_lack():
    result = infer(
        ["[1]", "[27,4]", "[[3],85]"], golden=parse_grammar(GOLDEN), max_queries=300, **QUICK
    )
    assert derived(result.grammar, ["[]", "[1,[2,[]],3]", "[1,]"]) == ["[]", "[1,[2,[]],3]"]
    assert 0 < result.queries <= 300
    assert result.precision.passed == result.precision.of > 0


def oracle_that_knows_only(texts):
    code = f"import sys, time; sys.stdin.read() in {texts!r} or time.sleep(60)"
    return shlex.join([sys.executable, "-S", "-c", code])


def test_timeouts_are_counted_and_teach_nothing(lists):
    oracle = oracle_that_knows_only(LISTS)
    result = infer(LISTS, oracle=oracle, oracle_timeout=0.5, max_queries=7, **QUICK)
    assert result.timeouts > 0
    assert f"timed out on {result.timeouts} of {result.queries}" in result.warnings[0].cause
    assert derived(result.grammar, ["[[],[]]", "[1,]"]) == ["[[],[]]"]


def test_the_time_limit_ends_a_slow_oracle():
    result = infer(LISTS, oracle=oracle_that_knows_only(LISTS), seconds=2, **QUICK)
    assert (result.stopped, result.timeouts, result.score.covered) == ("seconds", 0, len(LISTS))


def test_recall_is_measured_on_a_fifth_of_the_samples(lists):
    result = infer(PAIRS, **QUICK)
    assert (result.recall, result.is_poor, result.beats_baselines) == ((4, 4), False, True)
    assert lists.recall is None


def test_a_grammar_that_derives_no_new_sample_is_called_poor():
    poor = replace(infer(PAIRS, **QUICK), recall=Share(0, 4))
    assert poor.is_shorter_than_baselines
    assert (poor.as_dict()["poor"], poor.as_dict()["beats_baselines"]) == (True, False)
    assert "is poor" in inference_text(poor)


def test_samples_beyond_what_the_search_sees_are_derived(monkeypatch):
    monkeypatch.setattr(loop, "FIRST_TOKENS", 20)
    monkeypatch.setattr(loop, "JOINING_TOKENS", 1)
    texts = [*LISTS, "", "{1:2}", "[1;2]", "<>", "[-1]"]
    assert infer(texts, **QUICK).score.covered == len(texts)


def test_a_word_may_hold_a_space(tmp_path):
    rows = [("saw", number, bird) for number in ("12 500", "12", "9") for bird in ("owls", "geese")]
    lines = ("".join(f"{i}\t{w}" + "\t_" * 8 + "\n" for i, w in enumerate(r, 1)) for r in rows)
    (path := tmp_path / "birds.conllu").write_text("\n".join(lines))
    assert infer(path, tokens="words", **QUICK).score.covered == 6


def test_a_lexer_of_ones_own_is_kept(tmp_path):
    (path := tmp_path / "tokens.lark").write_text('DIGITS: /[0-9]{1,4}/\nNIL: "nil"\n')
    result = infer(LISTS, lexer=path, **QUICK)
    assert derived(result.grammar, ["[0007]", "[12345]"]) == ["[0007]"]


def test_an_enumeration_says_when_the_time_ran_out():
    assert infer(PAIRS, method="enumerate", seconds=1e-6).stopped == "seconds"


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        ([], {}, "no sentences"),
        (["a"], {"weight": 0}, "weight cannot be 0"),
        (["a"], {"method": "guess"}, "method cannot be"),
        (["a"], {"negatives": ["a"]}, "in the corpus too"),
        (["a"], {"method": "sequitur", "negatives": ["b"]}, "from the samples alone"),
        (["a"], {"golden": parse_grammar("%tokens chars\nS -> 'b'")}, "refuses the samples"),
    ],
)
def test_refusals(corpus, options, message):
    with pytest.raises(GrambitsError, match=message):
        infer(corpus, **options)


def test_negatives_are_not_derived():
    texts = ["a", "a a", "a a a", "a a a a a", "a a a a a a"]
    assert derived(infer(texts, tokens="words", **QUICK).grammar, ["a a a a"])
    result = infer(texts, tokens="words", negatives=["a a a a"], **QUICK)
    assert not derived(result.grammar, ["a a a a"])


def test_a_negative_that_is_still_derived_gets_a_warning():
    result = infer(["x1", "ab", "q77", "zed"], negatives=["ac"], **QUICK)
    assert bool(derived(result.grammar, ["ac"])) == bool(result.warnings)


@pytest.mark.parametrize(
    "step",
    [
        "corpus.guess_lexer",
        "learner.merged_grammar",
        "rounds.spread",
        "corpus.text_grammar",
        "infer.measure",
    ],
)
def test_ctrl_c_at_any_step_gives_the_best_grammar_so_far(monkeypatch, step):
    module, name = f"grambits.learning.{step}".rsplit(".", 1)
    original, handler = getattr(sys.modules[module], name), signal.getsignal(signal.SIGINT)

    def interrupted(*arguments, **keywords):
        signal.raise_signal(signal.SIGINT)
        return original(*arguments, **keywords)

    monkeypatch.setattr(sys.modules[module], name, interrupted)
    result = infer(PAIRS, **QUICK)
    assert (result.stopped, result.score.covered) == ("interrupted", len(PAIRS))
    assert signal.getsignal(signal.SIGINT) is handler


@pytest.mark.parametrize("step", ["Teacher", "borrow", "refute", "compacted"])
def test_ctrl_c_while_asking_keeps_a_grammar_of_the_samples(monkeypatch, step):
    original = getattr(asking, step)

    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        return original(*arguments)

    monkeypatch.setattr(asking, step, interrupted)
    texts = [text for text in LISTS if "nil" not in text]
    result = infer(texts, golden=parse_grammar(GOLDEN), effort=0.01, jobs=1)
    assert (result.stopped, result.score.covered) == ("interrupted", len(texts))


def test_merging_is_measured_on_thirty_held_out_samples():
    random = Random(0)
    texts = [f"{configuration(random)}odd {'? ' * n}\n" for n in range(2)]
    texts += [configuration(random) for _ in range(48)]
    budget = Budget(1, 1, 0, None, Settings(jobs=1))
    recall = held_out_recall(texts, "chars", [], None, budget, searches=False)
    assert recall.of == 30
    assert recall.passed >= 28


def test_too_large_a_corpus_is_refused(monkeypatch):
    monkeypatch.setattr("grambits.limits.LEARNED_TOKENS", 10)
    with pytest.raises(GrambitsError, match="over 10 tokens"):
        infer(LISTS)
