"""Which files a study expects."""

import pytest

from grambits.errors import GrambitsError
from grambits.judging.studying.layout import PathPattern, find_runs


@pytest.fixture
def found(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def found(files, *patterns, inputs=(), only=()):
        for name in files.split():
            write(name, "")
        patterns = [PathPattern(pattern, "subject", "tool", "run") for pattern in patterns]
        slots = find_runs(patterns, [PathPattern(own, "subject") for own in inputs], only)
        return [tuple(slot) for own in slots.values() for slot in own]

    return found


def test_names_may_hold_hyphens_dots_and_brackets(found):
    assert found(
        "r[1]/c++/gpt-4.1-10.g4 r[1]/c++/gpt-4.1-9.lark", "./r[1]//{subject}/{tool}-{run}.*"
    ) == [
        ("c++", "gpt-4.1", "9", "./r[1]/c++/gpt-4.1-9.lark", True),
        ("c++", "gpt-4.1", "10", "./r[1]/c++/gpt-4.1-10.g4", True),
    ]


def test_a_run_right_after_a_name_is_the_digits(found):
    assert found("llm10.g4", "{tool}{run}.g4") == [("", "llm", "10", "llm10.g4", True)]


def test_a_field_may_stand_twice_and_in_the_start_symbol(found):
    assert found("a/a-t.g4 a/b-t.g4", "{subject}/{subject}-{tool}.g4:{subject}") == [
        ("a", "t", None, "a/a-t.g4:a", True)
    ]


def test_a_tool_should_have_as_many_runs_everywhere(found):
    slots = found("a/x-1 a/x-2 a/y-1 b/x-2 c/x-7 c/x-8 c/y-1", "{subject}/{tool}-{run}")
    assert [path for *_, path, exists in slots if not exists] == ["b/x-1", "b/y-1"]
    assert len(slots) == 9


def test_a_subject_without_grammars_counts_if_it_has_every_input(found):
    files, inputs = "r/a.t s/a/1 s/b/1 s/README g/a g/b g/lexer", ["s/{subject}/", "g/{subject}"]
    assert found(files, "r/{subject}.{tool}", inputs=inputs)[1:] == [
        ("b", "t", None, "r/b.t", False)
    ]
    assert len(found(files, "r/{subject}.{tool}", inputs=inputs, only=["a"])) == 1


def test_a_pattern_without_a_tool_is_one(found):
    tools = [tool for _, tool, *_ in found("x/a y/a", "x/{subject}", "y/{subject}")]
    assert tools == ["x/{subject}", "y/{subject}"]


@pytest.mark.parametrize(
    ("pattern", "only", "message"),
    [
        ("{language}/t.g4", [], r"\{language\} is not a field of this pattern; use \{subject\}"),
        ("{subject}/{tool}.bnf", [], "no file fits"),
        ("{subject}/{tool}.*", [], "a/t.lark: this and a/t.g4 are the same run"),
        ("{subject}/{tool}.g4", ["b"], "no subject b"),
    ],
)
def test_refusals(found, pattern, only, message):
    with pytest.raises(GrambitsError, match=message):
        found("a/t.g4 a/t.lark", pattern, only=only)
