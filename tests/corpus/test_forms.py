"""Each form of file gives the same corpus as plain lines, or a message that names its form."""

import bz2
import gzip
import lzma

import pytest

from grambits import GrambitsError, limits, load_corpus
from grambits.treebank.data import are_trees, as_data

SENTENCES = [("cats", "run"), ("café", "run")]
LINES = "cats run\ncafé run\n"
TREES = "(S (N cats) (V run))\n(S (N café) (V run))\n"
CONLLU = "# text = x\n1\tcats\t_\n2\trun\t_\n\n1-2\tx\t_\n1\tcafé\t_\n1.1\ty\t_\n2\trun\t_"


def sentences(path, **options):
    return list(load_corpus(path, **options).tokenised("words").sentences)


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("c.txt.gz", gzip.compress(LINES.encode()), {}),
        ("c", gzip.compress(b"cats run\n") + gzip.compress("café run".encode()), {}),
        ("c.MRG.bz2", bz2.compress(TREES.encode()), {}),
        ("c.csv.xz", lzma.compress(f"text\n{LINES}".encode()), {}),
        ("c.txt", "\ufeffcats run\n\ufeffcafé run\n", {}),
        ("c.ndjson", '"cats run"\n\ufeff["café", "run"]', {}),
        ("c.jsonl", '{"id": 1, "Text": "cats run"}\n{"tokens": ["café", "run"]}', {}),
        ("c.jsonl", '{"a": {"en": "cats run"}}\n{"a.en": "café run"}', {"column": "a.en"}),
        ("c.jsonl", '{"sentences": [["cats", "run"], ["café", "run"]]}', {}),
        ("c.json", '[\n  "cats run",\n  ["café", "run"]\n]', {}),
        ("c.json", '{"n": 2, "sentences": ["cats run", "café run"]}', {}),
        ("c.json", '{"data": [{"s": "cats run"}, {"s": "café run"}]}', {"column": "s"}),
        ("c.json", '{"text": "cats run"}\n{"text": "café run"}', {}),
        ("c.txt", '{"s": "cats run"}\n{"s": "café run"}', {"column": "s"}),
        ("c.txt", '"cats run"\n"café run"', {"input": "jsonl"}),
        ("c.csv", "sentence\r\ncats run\r\ncafé run\r\n", {}),
        ("c.csv", '\ufeffid, Sentence ,x\n1,"cats\nrun","a, ""b"""\n,,\n2,café run', {}),
        ("c.csv", "id;text\n1,5;cats run\n2;café run\n", {}),
        ("c.csv", "sep=|\nid|text\n1|cats run\nid|text\n2|café run\n", {}),
        ("c.csv", "text,Text\nx,cats run\ny,café run\n", {"column": "Text"}),
        ("c.csv", "id,text\n1,cats run\n2,café run\n", {"column": "2"}),
        ("c.tsv", 'x\ttext\n"a\tcats run\nb"c\tcafé run\n', {}),
        ("c.tsv", '"x"\t"text"\n1\t"cats run"\n2\t"café run"\n', {}),
        ("c.txt", "x\ten\n1\tcats run\n2\tcafé run\n", {"column": "en"}),
        ("c.csv", LINES, {"input": "lines"}),
        ("c.tsv", "id;text\n1;cats run\n2;café run\n", {}),
        ("c.jsonl", '[\n"cats run",\n"café run"]', {}),
        ("c.conllu", CONLLU, {}),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("c.") else "",
)
def test_the_same_corpus_without_a_word(write, caplog, name, content, options):
    assert (sentences(write(name, content), **options), caplog.text) == (SENTENCES, "")


@pytest.mark.parametrize(
    ("name", "content", "options", "warning"),
    [
        ("c.csv", LINES, {}, "'cats run' is read as a sentence"),
        ("c.tsv", "1\tcats run\n2\tcafé run", {"column": "2"}, "is read as a sentence"),
        ("c.csv", "Our data,\n\nid,text\n1,cats run\n2,café run", {}, "'Our data'"),
        ("c.csv", "id,text\n1,cats run\n2,\n3,café run", {}, "c.csv:3: rows without a sentence"),
        ("c.txt", TREES, {}, "read as trees"),
        ("c.txt", LINES, {"column": "text"}, "no column 'text'"),
    ],
)
def test_the_same_corpus_with_a_warning(write, caplog, name, content, options, warning):
    assert sentences(write(name, content), **options) == SENTENCES
    assert warning in caplog.text


@pytest.mark.parametrize(
    ("name", "content"),
    [("c.txt", "1\ta b\n2\tc d\n"), ("c", "id,text\n1,a b\n"), ("c", '{"text": "a"}')],
)
def test_a_table_is_not_read_as_lines_unawares(write, caplog, name, content):
    lines = tuple(content.splitlines())
    assert (load_corpus(write(name, content), input="lines").texts, caplog.text) == (lines, "")
    assert load_corpus(write(name, content)).texts == lines
    assert "--column" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("c.csv", "id,en\n1,a\n", {}, r"c\.csv:1: .*'id', 'en'.*--column"),
        ("c.csv", "id,en\n1,a\n", {"column": "fr"}, "no column 'fr'"),
        ("c.csv", "id,en\n1,text\n2,b\n", {}, "no column is named"),
        ("c.csv", "text,sentence\na,b\n", {}, "could be in 'text', 'sentence'"),
        ("c.csv", "id,text\n1,a\n2,b, c\n", {}, r"c\.csv:3: .*this one 3"),
        ("c.csv", "id,text\n1,a\n2\n", {}, r"c\.csv:3: .*this one 1"),
        ("c.csv", 'id,text\n1,"a\n2,b\n', {}, r"c\.csv:2: this is not CSV"),
        ("c.csv", "id,text\n", {}, "no sentences"),
        ("c.jsonl", '{"text": "a"}\n{"en": "b"}', {}, r"c\.jsonl:2: .*'en'.*--column"),
        ("c.json", '["a",\n"b"', {}, r"c\.json:2: this is not JSON"),
        ("c.json", '["a", null]', {}, "item 2: this is not a sentence"),
        ("c.json", '[{"id": 1, "en": "a"}]', {}, "'id', 'en'.*--column"),
        ("c.conllu", "1\ta\t_\nb\n", {}, r"c\.conllu:2: "),
        ("c.xlsx", b"PK\3\4", {}, r"\.xlsx file is not text"),
        ("c.gz", gzip.compress(LINES.encode())[:-9], {}, "cannot be expanded"),
        ("c.txt", LINES.encode("utf-16-le"), {}, "--corpus-encoding utf-16-le"),
        ("c.txt", LINES.encode("utf-16-be"), {}, "--corpus-encoding utf-16-be"),
        ("c.txt", "a", {"input": "xml"}, "there is no input xml"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("c.") else "",
)
def test_refusals(write, name, content, options, message):
    with pytest.raises(GrambitsError, match=message):
        load_corpus(write(name, content), **options)


def test_the_limit_holds_for_the_expanded_file(write, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    with pytest.raises(GrambitsError, match="larger than"):
        load_corpus(write("c.gz", gzip.compress(b"a\n" * 501)))


@pytest.mark.parametrize(
    ("name", "text"),
    [("c", "a\n" * 4), ("c", "a\r" * 4), ("c.json", "[[],[],[],[]]"), ("c.mrg", "(S (A a))" * 2)],
)
def test_too_many_sentences_are_refused_before_they_are_made(write, name, text, monkeypatch):
    monkeypatch.setattr(limits, "FILE_SENTENCES", 3)
    monkeypatch.setattr(limits, "FILE_BRACKETS", 3)
    with pytest.raises(GrambitsError, match="more than 3 "):
        load_corpus(write(name, text.encode()))


def test_a_folder_is_limited_by_what_its_files_expand_to(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FOLDER_BYTES", 2500)
    for name in "abc":
        (tmp_path / f"{name}.txt.gz").write_bytes(gzip.compress(b"a" * 1000))
    with pytest.raises(GrambitsError, match="its files hold more than"):
        load_corpus(tmp_path)


def test_lisp_is_text_unless_trees_are_needed(write, caplog):
    path = write("c.txt", "(define (f x) (g x))")
    assert (load_corpus(path).texts, caplog.text) == (("(define (f x) (g x))",), "")
    assert are_trees(as_data(path))


@pytest.mark.parametrize(
    "clutter",
    ["README.md", "LICENSE", "Desktop.ini", "Thumbs.db", "1.txt~", "a/1.bak", "__MACOSX/2.txt"],
)
def test_clutter_in_a_folder_is_left_out_by_name(write, caplog, clutter):
    folder = write("c/1.txt", "cats run").parent
    write("c/a/readme_parser.txt", "café run")
    write(f"c/{clutter}", "no sentence")
    assert sentences(folder) == SENTENCES
    assert repr(clutter) in caplog.text
    assert len(load_corpus(folder, input="whole")) == 3


def test_a_folder_leaves_out_nothing_that_belongs(write, caplog):
    folder = write("c/a.jsonl", '"a"\n"b"').parent
    write("c/b.txt.gz", gzip.compress(b"c"))
    (folder / "linked").symlink_to(write("elsewhere/d", "d").parent)
    (folder / "loop").symlink_to(folder)
    assert (load_corpus(folder).texts, caplog.text) == (("a", "b", "c", "d"), "")


def test_a_treebank_has_trees_under_any_name(write, caplog):
    first, second = TREES.splitlines()
    folder = write("c/1.mrg", first).parent
    write("c/2.txt", second)
    assert (sentences(folder), caplog.text) == (SENTENCES, "")


def test_a_folder_may_hold_samples_of_json_or_csv(write, caplog):
    samples = write("j/1.json", '["a", "b"]').parent
    assert (load_corpus(samples).texts, caplog.text) == (('["a", "b"]',), "")
    tables = write("t/1.csv", "id,text\n1,a\n2,b").parent
    assert load_corpus(tables, column="text").texts == ("a", "b")
    assert load_corpus(tables).texts == ("id,text\n1,a\n2,b",)
    assert "--column" in caplog.text


@pytest.mark.parametrize(
    "start", ["/* a */\n// b\n\n/** c */\n", "// b\n<a>x</a>\n<b>\n", "#!/bin/sh\n  ; a\n/* open\n"]
)
def test_a_program_that_begins_with_comments_is_a_sample(write, caplog, start):
    text = f"{start}class A {{ }}\n"
    assert (load_corpus(write("c/A.java", text).parent).texts, caplog.text) == ((text,), "")
