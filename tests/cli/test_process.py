"""The command as a real process, in the conditions that real processes meet."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-m", "grambits"]
PAPER = Path(__file__).parents[2] / "grammars/grambits_paper"
FILES = [PAPER / "grammar3.cfg", PAPER / "corpus.txt"]


def process(*arguments, command=COMMAND, stdout=subprocess.PIPE, preexec_fn=None, **variables):
    result = subprocess.run(
        [*command, *map(str, arguments)],
        stdout=stdout,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        env=os.environ | variables,
        preexec_fn=preexec_fn,
        timeout=300,
    )
    assert "Traceback" not in result.stderr
    assert "Exception" not in result.stderr
    return result


def test_numba_without_its_compiler_is_refused_in_a_line():
    result = process("score", *FILES, "--engine", "compiled", NUMBA_DISABLE_JIT="1")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "unset NUMBA_DISABLE_JIT" in result.stderr


def test_a_small_job_imports_no_compiler():
    timed = [sys.executable, "-X", "importtime", "-m", "grambits"]
    result = process("score", *FILES, "--json", command=timed)
    assert json.loads(result.stdout)["engine"] == "prolog"
    assert "numpy" not in result.stderr


def test_without_prolog():
    assert process("--help", PATH="").returncode == 0
    assert "-->" in process("export", FILES[0], PATH="").stdout
    assert json.loads(process("score", *FILES, "--json", PATH="").stdout)["engine"] == "compiled"
    refusal = process("derive", *FILES, PATH="")
    assert refusal.returncode == 1
    assert "apt-get install swi-prolog" in refusal.stderr


def test_a_c_locale_an_awkward_folder_and_a_personal_init_file(write, tmp_path):
    write(".config/swi-prolog/init.pl", ":- halt(3).")
    grammar = write('l\'été "1" b/g.cfg', "S -> 'été'")
    corpus = write('l\'été "1" b/c.txt', "été")
    result = process("derive", grammar, corpus, LC_ALL="C", HOME=str(tmp_path))
    assert '└─ "été"' in result.stdout


def test_standard_input_cannot_be_read_twice():
    arguments = ["score", FILES[0], "-", "--lexicon", "-"]
    result = subprocess.run([*COMMAND, *arguments], input=b"the cat", capture_output=True)
    assert (result.returncode, b"name each input once" in result.stderr) == (1, True)


def test_a_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    assert process("score", *FILES, stdout=writer).stderr == ""
    os.close(writer)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk():
    with Path("/dev/full").open("w") as full:
        result = process("score", *FILES, stdout=full)
    assert (result.returncode, "No space left" in result.stderr) == (1, True)


def test_a_failed_write_leaves_the_old_file(write):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

    target = write("out/g.pl", "old")
    result = process(
        "export", FILES[0], "-o", target, preexec_fn=small_files, PYTHONDONTWRITEBYTECODE="1"
    )
    assert result.returncode == 1
    assert [path.read_text() for path in target.parent.iterdir()] == ["old"]


@pytest.mark.parametrize("engine", ["prolog", "compiled"])
def test_ctrl_c_stops_a_long_parse(write, engine):
    grammar, corpus = write("g.cfg", "S -> S S | 'a'\nS -> 'a'"), write("c.txt", "a " * 3000)
    arguments = ["score", grammar, corpus, "--engine", engine, "--ambiguity", "sum"]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as running:
        assert "Warning" in running.stderr.readline()  # Of the repeated rule: it has begun.
        time.sleep(1.5)
        running.send_signal(signal.SIGINT)
        assert running.wait(10) == -signal.SIGINT
        assert "Traceback" not in running.stderr.read()


def test_shell_completion():
    result = process(_GRAMBITS_COMPLETE="bash_complete", COMP_WORDS="grambits sc", COMP_CWORD="1")
    assert result.stdout == "plain,score\n"


@pytest.mark.parametrize(("descriptor", "stream"), [(0, "input"), (1, "output")])
def test_a_closed_stream_gives_a_message(descriptor, stream):
    corpus = "-" if stream == "input" else FILES[1]
    result = process("score", FILES[0], corpus, preexec_fn=lambda: os.close(descriptor))
    assert (result.returncode, f"standard {stream} is closed" in result.stderr) == (1, True)


def test_no_control_character_reaches_a_terminal(write):
    model, trees = write("m.cfg", "S -> %any"), write("\x1b[0m/t.mrg", "(S \x1b[31m\x9bx)")
    write("\x1b[0m/README", "")
    screen, terminal = os.openpty()
    result = process("treebank", "parse", model, trees.parent, stdout=terminal)
    assert os.read(screen, 1000) == b"(S \\u001b[31m\\u009bx)\r\n"
    assert "README" in result.stderr and "\x1b" not in result.stderr
    os.close(screen)
    os.close(terminal)


def test_an_output_that_names_a_stream_does_not_replace_the_file_behind_it(write):
    with write("log", "earlier\n").open("a") as log:
        process("export", FILES[0], "--to", "cfg", "-o", "/dev/stdout", stdout=log)
    assert Path(log.name).read_text("utf-8").startswith("earlier\n%start")
