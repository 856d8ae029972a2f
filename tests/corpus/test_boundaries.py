"""No sentence is merged, split or taken from the wrong column without a warning."""

import csv
import io
from random import Random

import pytest

from grambits import GrambitsError, load_corpus

DIALOGUE = 'id\ttext\n1\t"Go away.\n2\tLeave me.\n3\tNow."\n4\tHe left.\n'
ROWS = ('"Go away.', "Leave me.", 'Now."', "He left.")
PLUS = "# global.columns = ID UPOS FORM\n1\tNOUN\towls\n2\tVERB\thoot\n\n1\tNUM\t12 500\n"
OWLS = (("owls", "hoot"), ("12 500",))
SEARCH = """/~*
and he said that he was there
*~/
(0 (1 IP-MAT (2 CONJ and) (3 NP-SBJ (4 PRO he)) (6 VBD said)
     (8 CP-THT (9 C 0) (11 IP-SUB RMV:he_was_there...)) (20 . .))
  (ID X,1.1))
"""


@pytest.mark.parametrize(
    ("name", "content", "options", "texts", "warning"),
    [
        ("c.tsv", DIALOGUE, {}, ROWS, "c.tsv:2: this quotation closes in another cell"),
        ("c.csv", DIALOGUE.replace("\n", "\r\n"), {}, ROWS, "--input quoted-tsv"),
        ("c.tsv", f"Our data\n\n{DIALOGUE}", {}, ROWS, "c.tsv:4: this quotation"),
        ("c.tsv", DIALOGUE, {"input": "plain-tsv"}, ROWS, ""),
        (
            "c.tsv",
            DIALOGUE,
            {"input": "quoted-tsv"},
            ("Go away.\n2\tLeave me.\n3\tNow.", ROWS[3]),
            "",
        ),
        ("c.tsv", 'a\ttext\tb\n"x\ty"\tz\n', {}, ('y"',), "closes in another cell"),
        ("c.tsv", 'id\ttext\n1\t"a\nb"\n2\tc\n', {}, ("a\nb", "c"), ""),
        ("c.tsv", 'text\n"a\nb"\nc\n', {}, ("a\nb", "c"), "read as one cell"),
        ("c.tsv", 'text\n"a\nb"\nc\n', {"input": "plain-tsv"}, ('"a', 'b"', "c"), ""),
        ("c.tsv", '"id"\t"text"\n"1"\t"a\n2\tb"\n', {}, ("a\n2\tb",), "read as one cell"),
        ("c.tsv", 'id\ttext\n1\t"Go."\n', {}, ("Go.",), "--input plain-tsv"),
        ("c.jsonl", '{"sentences": ["a b", "c"]}\n{"sentences": ["d"]}', {}, ("a b", "c", "d"), ""),
        ("c.jsonl", '{"id": 1, "sentences": [["a", "b"], ["c"]]}', {}, (("a", "b"), ("c",)), ""),
        ("c.jsonl", '{"sentences": [{"text": "a b"}, {"text": "c"}]}', {}, ("a b", "c"), ""),
        ("c.jsonl", '[["a"], ["b"]]', {}, (("a",), ("b",)), ""),
        ("c.jsonl", '{"sentences": ["a", "b"]}', {}, ("a", "b"), "--input token-lists"),
        ("c.jsonl", '{"sentences": ["a", "b"]}', {"input": "token-lists"}, (("a", "b"),), ""),
        ("c.jsonl", '{"text": ["a b", "c"]}', {}, (("a b", "c"),), "--input sentence-lists"),
        ("c.jsonl", '["a b", "c"]', {"input": "sentence-lists"}, ("a b", "c"), ""),
        (
            "c.jsonl",
            '{"tokens": ["a b"]}\n["c d", "e", "f"]',
            {},
            (("a b",), ("c d", "e", "f")),
            "",
        ),
        ("c.json", '[{"sentences": ["a b", "c"]}]', {}, ("a b", "c"), ""),
        ("c.json", '{"tokens": ["a", "b"]}', {}, ("a", "b"), "--input token-lists"),
        ("c.json", '{\n"tokens": ["a", "b"]}', {"input": "token-lists"}, (("a", "b"),), ""),
        ("c.conllup", PLUS, {}, OWLS, ""),
        ("c.cupt", PLUS.replace("\n", " \r"), {}, OWLS, ""),
        ("c.psd", SEARCH.replace("\n", "\r"), {}, (("and", "he", "said", "."),), "c.psd:5: "),
        ("c.txt", PLUS, {}, OWLS, ""),
        ("c.cupt", PLUS, {"column": "upos"}, (("NOUN", "VERB"), ("NUM",)), ""),
        ("c.cupt", PLUS, {"column": "2"}, (("NOUN", "VERB"), ("NUM",)), ""),
        ("c.cupt", PLUS, {"column": "text"}, OWLS, "so FORM is read"),
        ("c.cupt", PLUS.replace("\n\n", "\n"), {}, OWLS, "c.cupt:4: this word has the number 1"),
        ("c.conllu", "1\ta\n\n2\tb\n", {}, (("a",), ("b",)), "where 1 was expected"),
        ("c.conllu", f"1\ta\n\n{PLUS}", {}, (("a",), *OWLS), ""),
        ("c.conllup", "# global.columns = FORM NE\n# id = 1\n#\tO\n5\tO\n", {}, (("#", "5"),), ""),
        ("c.psd", SEARCH, {}, (("and", "he", "said", "."),), "c.psd:5: remove_nodes"),
        ("c.out", "/~*\na\n*~/\n( (1 IP (2 N a))\n  )\n", {}, (("a",),), "read as trees"),
        ("c.out", SEARCH, {}, (("and", "he", "said", "."),), "read as trees"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("c.") else "",
)
def test_the_sentences_and_the_warning(write, caplog, name, content, options, texts, warning):
    assert load_corpus(write(name, content), **options).texts == texts
    assert warning in caplog.text if warning else not caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.json", '{"text": ["a"], "tokens": [["a"]]}', "could be in 'text', 'tokens'"),
        ("c.jsonl", '{"tokens": [{"text": "a"}]}', "not a sentence"),
        ("c.conllup", "# global.columns = ID LEMMA\n1\ta\n", "no column FORM.*--column"),
        ("c.conllup", f"{PLUS}2\tNOUN\n", r"c\.conllup:6: this line is not CoNLL-U"),
    ],
)
def test_refusals(write, name, content, message):
    with pytest.raises(GrambitsError, match=message):
        load_corpus(write(name, content))


@pytest.mark.parametrize("is_quoted", [False, True])
def test_a_random_table_is_read_as_written_or_with_a_warning(write, caplog, is_quoted):
    chance, pieces = Random(0), ["a", " b", '"', *("\t\n" if is_quoted else "")]
    for _ in range(300):
        cells = ["".join(chance.choices(pieces, k=chance.randint(1, 3))) for _ in range(6)]
        filled = [row for row in zip(cells[:3], cells[3:], strict=True) if row[1].strip()]
        rows = [("id", "text"), *filled, ("0", "end")]
        table = io.StringIO()
        if is_quoted:
            csv.writer(table, delimiter="\t").writerows(rows)
        else:
            table.writelines("\t".join(row) + "\n" for row in rows)
        caplog.clear()
        texts = load_corpus(write("c.tsv", table.getvalue())).texts
        assert texts == tuple(text for _, text in rows[1:]) or "--input" in caplog.text
