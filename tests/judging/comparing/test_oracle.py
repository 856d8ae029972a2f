"""A user's program as the judge."""

import os
import shlex
import signal
import subprocess
import sys
import time

import psutil
import pytest

from grambits.errors import GrambitsError
from grambits.formats.loading import parse_grammar
from grambits.judging.comparing.compare import compare
from grambits.judging.comparing.oracle import Oracle, OracleAnswer

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses sh, cmp and grep")


@pytest.mark.parametrize("command", ["grep -qx a {file}", "grep -qx a"])
def test_a_program_judges_as_the_same_golden_grammar_does(command):
    grammar = parse_grammar("S -> 'a' | 'b' | 'a' 'c'")
    asked = compare(grammar, ["a"], oracle=command).best.accuracy
    assert (
        asked.precision
        == compare(grammar, ["a"], golden=parse_grammar("S -> 'a'")).best.accuracy.precision
    )
    assert (asked.wrongly_accepted, asked.recall, asked.f1) == (("b",), None, None)


def test_the_file_holds_exactly_the_text_and_no_shell_sees_it(write, tmp_path):
    text = f"é\r\n\0'; touch {tmp_path}/ran; $(touch {tmp_path}/ran)"
    wanted = shlex.quote(str(write("a b/wanted", text)))
    answers = Oracle(f"cmp {wanted} {{file}}", 30, 1).ask([text, text + "\n"])
    assert answers == {text: OracleAnswer.YES, text + "\n": OracleAnswer.NO}
    assert Oracle(f"echo {{file}} ; touch {tmp_path}/ran", 30, 1).ask([text]) == {
        text: OracleAnswer.YES
    }
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("suffix", [".c", ".tar.gz", ".c++"])
def test_a_suffix_after_the_placeholder_is_that_of_the_file(write, suffix):
    script = write("judge.sh", f'case "$1" in *{suffix}) grep -qx a "$1";; *) exit 0;; esac')
    answers = Oracle(f"sh {script} {{file}}{suffix}", 30, 1).ask(["a", "b", "a"])
    assert answers == {"a": OracleAnswer.YES, "b": OracleAnswer.NO}


def test_a_subjects_name_is_no_placeholder_but_can_be_a_suffix():
    assert Oracle("test {subject} = {file}", 30, 1, "{file}").ask(["a"]) == {"a": OracleAnswer.NO}
    assert Oracle("grep -q a {file}.{subject}", 30, 1, "json").ask(["a"]) == {"a": OracleAnswer.YES}


def test_a_deadline_ends_the_running_question_and_starts_no_other(write, tmp_path):
    script = write("slow.sh", f'cat "$1" >> {tmp_path}/asked\ngrep -q a "$1" || sleep 60')
    oracle = Oracle(f"sh {script} {{file}}", 60, 1)
    assert oracle.ask(["a", "b", "c"], time.monotonic() + 1.5) == {"a": OracleAnswer.YES}
    assert ((tmp_path / "asked").read_text(), oracle.timeouts) == ("ab", 0)


def test_an_oracle_that_accepts_everything_is_named_first():
    grammar = parse_grammar("S -> 'a' | 'b'")
    result = compare(grammar, ["a"], oracle="test -e {file}")
    assert result.verdict[0].startswith("Precision and F1 may be too high: the oracle accepts all")
    assert "{file}.c" in result.warnings[0].remedy
    assert not compare(grammar, ["a"], oracle="grep -q [ab] {file}").warnings


def test_an_oracle_that_accepts_a_known_negative_is_named():
    grammar = parse_grammar("S -> 'a'")
    result = compare(grammar, ["a"], oracle="grep -q a {file}", negatives=["a a", "b"])
    assert "the oracle accepts 1 known negative, such as 'a a'" in result.verdict[0]


def test_a_run_past_the_limit_is_invalid_and_leaves_no_process(write, tmp_path):
    script = write(
        "slow.sh", f'grep -qx b "$1" || exit 0\nsleep 60 & echo $! > {tmp_path}/pid\nwait'
    )
    grammar = parse_grammar("S -> 'a' | 'b'")
    result = compare(grammar, ["a"], oracle=f"sh {script} {{file}}", oracle_timeout=2)
    assert result.best.accuracy.wrongly_accepted == ("b",)
    assert "timed out on 1 " in result.warnings[0].cause
    pid = int((tmp_path / "pid").read_text())
    assert not any(
        process.pid == pid and process.info["status"] != psutil.STATUS_ZOMBIE
        for process in psutil.process_iter(["status"])
    )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "is empty"),
        ("'open", "not a command"),
        ("./no-such-program {file}", "cannot be run"),
        ("sleep 60", "did not end within 0.05 s"),
    ],
)
def test_an_unusable_oracle_is_refused(command, message):
    with pytest.raises(GrambitsError, match=message):
        Oracle(command, 0.05, 2).ask(list("abcdefghijklmnopqrstuvwxyz"))


def test_a_time_limit_must_be_a_positive_number():
    with pytest.raises(GrambitsError, match="--oracle-timeout"):
        Oracle("true", float("nan"), 1)


def test_ctrl_c_leaves_no_process_and_no_folder(write, tmp_path):
    script = write("slow.sh", f"echo $$ > {tmp_path}/pipe\nsleep 60")
    files = [write("g.cfg", "S -> 'a'"), "--corpus", write("c.txt", "a"), "--jobs", "1"]
    command = [sys.executable, "-m", "grambits", "compare", *files, "--oracle", f"sh {script}"]
    (scratch := tmp_path / "scratch").mkdir()
    os.mkfifo(tmp_path / "pipe")
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE) as running:
        pid = int((tmp_path / "pipe").read_text())
        running.send_signal(signal.SIGINT)
        assert (running.wait(30), running.stderr.read()) == (-signal.SIGINT, b"")
    assert not psutil.pid_exists(pid)
    assert not list(scratch.iterdir())
