"""What every command does with the files that it reads and writes."""

import gzip
import json
import os
import re
import stat

import click
import pytest

from grambits import load_corpus
from grambits.cli import grambits, options

GRAMMAR = "S -> N 'run'\nN -> 'cats' | 'café'\n"
TREES = "(S (N cats) (V run))\n(S (N dogs) (V run))\n"


def commands(group=grambits):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield from commands(command) if isinstance(command, click.Group) else [command]


@pytest.mark.parametrize("command", list(commands()), ids=lambda command: command.name)
def test_a_command_has_the_shared_options_whole(command):
    by_flag = {flag: parameter for parameter in command.params for flag in parameter.opts}
    if "-o" in by_flag:
        assert by_flag["-o"].type is options.OUTPUT
    if {"corpus", "--corpus", "--strip"} & by_flag.keys():
        assert {"--input", "--column", "--corpus-encoding"} <= by_flag.keys()
    if "--format" in by_flag:
        assert "--grammar-encoding" in by_flag


@pytest.mark.parametrize("command", list(commands()), ids=lambda command: command.name)
def test_help_lists_every_option_and_starts_with_a_few(command):
    text = command.get_help(click.Context(command))
    _, main, *others = re.split(r"^\w.*:$", text, flags=re.MULTILINE)
    listed = re.findall(r"^  (-[\w-]+)", "".join([main, *others]), re.MULTILINE)
    flags = [option.opts[0] for option in command.params if isinstance(option, click.Option)]
    assert set(listed) - {"-h", "--help"} == set(flags)
    assert len(re.findall("^  -", main, re.MULTILINE)) <= 10


@pytest.fixture
def folder(write, tmp_path, monkeypatch):
    write("g.cfg", GRAMMAR)
    write("gs/g.cfg", GRAMMAR)
    write("c.txt", "cats run\ncafé run\n")
    write("samples/1", "cats run")
    write("t.mrg", TREES)
    write("top.g4", "grammar top; import part; s: t;")
    write("part.g4", "grammar part; t: 'a';")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "link").symlink_to("c.txt")
    os.link("c.txt", "hard")
    return tmp_path


@pytest.mark.parametrize(
    "line",
    [
        "score g.cfg c.txt -o ./g.cfg",
        "score g.cfg c.txt -o link",
        "score g.cfg c.txt -o hard",
        "score g.cfg samples -o samples/1",
        "generate g.cfg --sample 1 --lexicon c.txt -o c.txt",
        "compare gs --corpus c.txt -o gs/g.cfg",
        "compare g.cfg --corpus c.txt --html c.txt",
        "check g.cfg gs/g.cfg -o g.cfg",
        "export top.g4 -o part.g4",
        "pack g.cfg c.txt -o c.txt",
        "treebank estimate t.mrg -o t.mrg",
        "treebank evaluate t.mrg t.mrg -o t.mrg",
    ],
)
def test_no_output_replaces_an_input(run, folder, line):
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert "would replace an input" in run(*line.split(), status=1).stderr
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("score missing.cfg c.txt -o nowhere/out", "no such folder"),
        ("score missing.cfg c.txt -o samples", "it is a folder"),
        ("score missing.cfg c.txt -o new/", "it is a folder"),
        ("unpack missing.gbz -o out --rules ./out", "two outputs"),
    ],
)
def test_an_output_that_cannot_be_is_refused_before_the_work(run, folder, line, message):
    assert message in run(*line.split(), status=1).stderr


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_replaced_file_keeps_its_mode_and_its_link(run, folder, write, mode):
    (target := write("out", "old")).chmod(mode)
    (folder / "alias").symlink_to("out")
    run("export", "g.cfg", "--to", "cfg", "-o", "alias")
    assert (stat.S_IMODE(target.stat().st_mode), "cats" in target.read_text()) == (mode, True)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize(("role", "name"), [("corpus", "c.txt"), ("grammar", "g.cfg")])
def test_following_the_advice_on_an_encoding_gives_the_same_score(
    run, folder, role, name, encoding
):
    clean = run("score", "g.cfg", "c.txt").stdout
    (folder / name).write_bytes((folder / name).read_text("utf-8").encode(encoding))
    assert f"--{role}-encoding" in run("score", "g.cfg", "c.txt", status=1).stderr
    again = run("score", "g.cfg", "c.txt", f"--{role}-encoding", encoding)
    assert (again.stdout, again.stderr) == (clean, "")


def test_one_encoding_for_both_does_not_garble_in_silence(run, folder, write):
    write("c.txt", "café run".encode("cp1252"))
    assert "--corpus-encoding" in run("score", "g.cfg", "c.txt", "--encoding", "cp1252").stderr


@pytest.mark.parametrize("name", ["o", "o.jsonl", "o.json", "o.csv", "o.tsv.gz", "o.mrg"])
@pytest.mark.parametrize(
    ("rule", "tokens", "fits_a_line"),
    [
        ('"می\u200cخواهم" | "a,\\"b\\"" | "\\u001b[31m"', "words", True),
        ('" a\\tb" | "\\u0085x"', "chars", True),
        ('"a" S |', "words", False),
        ('"a\\r\\nb"', "chars", False),
        ('"\\ufeffa"', "chars", False),
        ('"(S (N a))"', "chars", False),
    ],
)
def test_generated_text_reads_back_or_says_why_not(run, folder, name, rule, tokens, fits_a_line):
    (folder / "g.cfg").write_text(f"%tokens {tokens}\nS -> {rule}", "utf-8")
    line = ("generate", "g.cfg", "--tokens", tokens, "--sample", 20)
    meant = [*map(tuple, json.loads(run(*line, "--json").stdout)["sentences"])]
    if warning := run(*line, "-o", name).stderr:
        assert ".jsonl" in warning
        assert "json" not in name and (name == "o.mrg" or not fits_a_line)
    else:
        assert load_corpus(name).tokenised(tokens).sentences == meant


def test_a_compressed_name_gets_compressed_content(run, folder):
    run("export", "g.cfg", "-o", "g.pl.gz")
    assert gzip.decompress((folder / "g.pl.gz").read_bytes()) == run("export", "g.cfg").stdout_bytes


@pytest.mark.parametrize(
    "line",
    ["treebank estimate t.mrg --model dop1", "treebank estimate t.mrg", "treebank parse m t.mrg"],
)
def test_a_pipe_gets_the_same_bytes_as_a_file(run, folder, write, line):
    write("t.mrg", "(S (A \x1b[31mx) (B y))")
    run("treebank", "estimate", "t.mrg", "-o", "m")
    run(*line.split(), "-o", "out")
    assert run(*line.split()).stdout_bytes == (folder / "out").read_bytes()
    assert b"[31mx" in (folder / "out").read_bytes()


def test_a_parse_stands_on_the_line_of_its_sentence(run, folder):
    run("treebank", "estimate", "t.mrg", "--smoothing", "none", "-o", "m")
    text = "\ncats run\n \r\n\ndogs run\n\n"
    lines = run("treebank", "parse", "m", "-", "--strip", input=text).stdout.splitlines()
    assert lines == ["", TREES.splitlines()[0], "", "", TREES.splitlines()[1], ""]
    trees = json.loads(run("treebank", "parse", "m", "-", "--json", input=text).stdout)["trees"]
    assert [tree["sentence"] for tree in trees] == [2, 5]
