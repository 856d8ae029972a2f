"""Read sentences or trees from a file or a folder, in whatever form it has them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from grambits import limits
from grambits.base.files import (
    BYTE_ORDER_MARK,
    LINE_END,
    AnyPath,
    path_name,
    read_leniently,
    refuse_stray_bytes,
    require_text,
    suffix_of,
    visible_files,
)
from grambits.base.progress import warn
from grambits.base.tokens import Unit, normalised, tokenise
from grambits.corpus import conllu, forms, records, tables
from grambits.corpus.corpus import Corpus, RawSentence, refuse_too_many
from grambits.corpus.forms import Form, Input
from grambits.errors import GrambitsError, Notice, Place, listed
from grambits.grammar.trees.corpus_search import CorpusSearchParser, is_corpus_search
from grambits.grammar.trees.penn import Cleaning, penn_parser
from grambits.grammar.trees.tree import Tree

PlacedSentence = tuple[RawSentence | Tree, Place]


class BlankLine(str):
    """A blank line of a file. It is not a sentence, unlike the empty string in JSON.

    It is kept only so that a parser's output can stay in step with the lines of its input.
    """


class CorpusOptions(NamedTuple):
    """How to read a corpus.

    With `expects_trees`, text that could be either trees or Lisp is read as trees. With
    `blank_lines`, each blank line becomes a `BlankLine`.
    """

    input: Input = "auto"
    column: str | None = None
    encoding: str | None = None
    strip: bool = False
    cleaning: Cleaning = Cleaning()
    expects_trees: bool = False
    blank_lines: bool = False


def load_corpus(
    path: AnyPath,
    *,
    tokens: Unit | None = None,
    encoding: str | None = None,
    lexicon: AnyPath | None = None,
    strip: bool = False,
    normalise: bool = False,
    input: Input = "auto",
    column: str | None = None,
) -> Corpus:
    """Read a corpus. `strip` drops the white space around each sentence.

    `input` says what the file holds, and `column` which column or JSON field has the sentences.
    `normalise` makes line ends LF, composes accents and drops byte-order marks.
    """
    items = read_items(path, CorpusOptions(input, column, encoding, strip))
    if normalise:
        items = [(_normalised(item, strip), place) for item, place in items]
    words = () if lexicon is None else load_lexicon(lexicon, encoding, tokens)
    return corpus_of_items(items, tokens, words)


def _normalised(item: RawSentence | Tree, strip: bool) -> RawSentence | Tree:
    if isinstance(item, str):
        return normalised(item).strip() if strip else normalised(item)
    return item if isinstance(item, Tree) else list(map(normalised, item))


def corpus_of_items(
    items: list[PlacedSentence], tokens: Unit | None = None, lexicon: Iterable[str] = ()
) -> Corpus:
    texts = [with_words(item) if isinstance(item, Tree) else item for item, _ in items]
    return Corpus(texts, tokens, lexicon, [place for _, place in items])


def with_words(tree: Tree) -> Tree:
    """Return the tree, or raise an error if it has no words."""
    if not tree.children:
        cause = "this tree has no words: it is a parser's mark for no parse"
        raise GrambitsError(cause, "remove it", tree.place)
    return tree


def load_lexicon(path: AnyPath, encoding: str | None, unit: Unit | None) -> list[str]:
    """Return the words of a file in order. Only JSON can give tokens that are white space."""
    is_json = forms.form_by_name(path_name(path)) in ("json", "jsonl")
    words: list[str] = []
    for text in corpus_of_items(read_items(path, CorpusOptions(encoding=encoding))).texts:
        if not isinstance(text, str):
            words += text
        elif is_json:
            words.append(text)
        else:
            words += tokenise(text, unit) if unit == "text" else text.split()
    return words


def read_trees(
    *paths: AnyPath,
    keep_empty: bool = False,
    keep_function_tags: bool = False,
    drop_indices: bool = False,
    encoding: str | None = None,
) -> list[Tree]:
    """Return the trees of files and folders, in order. A root without a label becomes TOP.

    Empty elements are removed, with the nodes that they leave empty, unless `keep_empty` is set.
    Phrase labels are cut at the first `-`, `=` or `|`, unless `keep_function_tags` is set.
    `drop_indices` cuts the numbers off whatever is kept.
    """
    cleaning = Cleaning(keep_empty, keep_function_tags, drop_indices)
    return trees_in(paths, CorpusOptions("trees", encoding=encoding, cleaning=cleaning))


def trees_in(paths: Iterable[AnyPath], reading: CorpusOptions) -> list[Tree]:
    items = (item for path in paths for item, _ in read_items(path, reading))
    return [item for item in items if isinstance(item, Tree)]


def parse_trees(
    text: str,
    *,
    keep_empty: bool = False,
    keep_function_tags: bool = False,
    drop_indices: bool = False,
    path: str = "",
) -> list[Tree]:
    """Return the trees of a text, cleaned as by `read_trees`."""
    return _trees(require_text(text), path, Cleaning(keep_empty, keep_function_tags, drop_indices))


def _trees(text: str, path: str, cleaning: Cleaning) -> list[Tree]:
    refuse_too_many(text.count("("), limits.FILE_BRACKETS, "opening brackets", path)
    if is_corpus_search(text, path) and not cleaning.as_written:
        return CorpusSearchParser(text, path, cleaning).trees()
    return penn_parser(text, path, cleaning).trees()


def read_items(path: AnyPath, reading: CorpusOptions) -> list[PlacedSentence]:
    """Return the sentences or trees of a file or a folder. Raise an error if there are none."""
    name = path_name(path)
    if reading.input not in forms.INPUTS:
        raise GrambitsError(f"there is no input {reading.input}", f"use {listed(forms.INPUTS, 20)}")
    items = [*_folder(name, reading)] if os.path.isdir(name) else _file(name, reading)  # noqa: PTH112
    if all(isinstance(item, BlankLine) for item, _ in items):
        if reading.input == "trees" or forms.form_by_name(name) == "trees":
            raise GrambitsError("there are no trees", "write them as (S (N a) (V b))", Place(name))
        remedy = "give one sentence a line, or a folder with one sentence a file"
        raise GrambitsError("the corpus has no sentences", remedy, Place(name))
    if reading.strip:
        return [(item.strip() if type(item) is str else item, place) for item, place in items]
    return items


def _stated_form(reading: CorpusOptions) -> Form | None:
    return None if reading.input == "auto" or reading.input == "sentences" else reading.input


def _file(path: str, reading: CorpusOptions) -> list[PlacedSentence]:
    stated = _stated_form(reading)
    if stated is None and not forms.is_text(path):
        cause = f"a {suffix_of(path)} file is not text"
        raise GrambitsError(cause, "unpack it, or save it as text or CSV", Place(path))
    text = _text(path, reading)
    form = stated or forms.form_by_name(path) or _form_by_content(text, path, reading)
    try:
        return [*_items(form, text, path, reading)]
    except GrambitsError as error:
        if stated is None and form == "json":  # It may be a sample of the language JSON.
            other_way = "--input whole"
        elif stated is None and form == "trees" and forms.form_by_name(path) is None:
            other_way = "--input sentences"
        else:
            raise
        remedy = f"{error.remedy}, or use {other_way}"
        raise GrambitsError(error.cause, remedy, error.place) from None


def _form_by_content(text: str, path: str, reading: CorpusOptions) -> Form:
    """Guess the form of a file whose suffix says nothing, and warn if the guess is doubtful."""
    if reading.input == "auto" and forms.holds_trees(text, reading.expects_trees):
        if not reading.expects_trees:
            warn(Notice("read as trees", "to read it as text, use --input lines", Place(path)))
        return "trees"
    if conllu.stated_columns(text):
        return "conllu"
    if reading.column is not None:
        if text.lstrip().startswith(("{", "[")):
            return "json"
        if tables.has_column(text, reading.column):
            return "csv"
        warn(Notice(f"read as lines, since it has no column {reading.column!r}", "", Place(path)))
    elif tables.looks_like_a_table(text) or records.looks_like_records(text):
        remedy = "choose a column with --column, use --input conllu, or confirm with --input lines"
        warn(Notice("this looks like a table, but is read as lines", remedy, Place(path)))
    return "lines"


def _folder(folder: str, reading: CorpusOptions) -> Iterator[PlacedSentence]:
    """Yield the sentences or trees of a folder. A file of no known form is one sentence."""
    stated = _stated_form(reading)
    files, top = visible_files(folder), Path(folder)
    wanted = [file for file in files if not forms.is_clutter(file, top)]
    if stated == "whole" or not wanted:
        wanted = files
    texts = _texts(wanted, folder, reading)
    if trees := _tree_files(texts, reading):
        texts, stated = {path: texts[path] for path in trees}, "trees"
    if left_out := [os.path.relpath(file, folder) for file in files if str(file) not in texts]:
        cause = f"read {'as a treebank, ' if trees else ''}without {listed(left_out)}"
        warn(Notice(cause, "--input whole takes each file as a sentence", Place(folder)))
    unread_tables = []
    for path, text in texts.items():
        form = stated or forms.form_by_name(path) or "whole"
        if stated is None and reading.column is None and form in ("json", "csv", "tsv"):
            # Most likely these are samples of the language JSON or CSV.
            if form != "json":
                unread_tables.append(os.path.relpath(path, folder))
            form = "whole"
        yield from _items(form, text, path, reading)
    if unread_tables:
        remedy = "choose a column with --column, or confirm with --input whole"
        cause = f"a table is one sentence here: {listed(unread_tables)}"
        warn(Notice(cause, remedy, Place(folder)))


def _texts(files: Iterable[Path], folder: str, reading: CorpusOptions) -> dict[str, str]:
    texts, size = {}, 0
    for file in files:
        texts[str(file)] = text = _text(file, reading)
        size += len(text)
        if size > limits.FOLDER_BYTES:
            cause = f"its files hold more than {limits.FOLDER_BYTES >> 20:,} MiB"
            raise GrambitsError(cause, "use a part of them", Place(folder))
    return texts


def _tree_files(texts: dict[str, str], reading: CorpusOptions) -> list[str]:
    """Return the files that hold trees if the folder is a treebank, and otherwise none."""
    if _stated_form(reading) not in (None, "trees"):
        return []
    named = {path for path in texts if forms.form_by_name(path) == "trees"}
    if not named and reading.input != "trees":
        like_trees = sum(forms.holds_trees(text, reading.expects_trees) for text in texts.values())
        if reading.input == "sentences" or 2 * like_trees < len(texts):
            return []
    found = [path for path, text in texts.items() if path in named or forms.holds_trees(text, True)]
    return found or [*texts]


def _text(path: AnyPath, reading: CorpusOptions) -> str:
    text = read_leniently(path, reading.encoding, "corpus")
    if reading.encoding is None and (encoding := forms.wide_encoding(text)):
        remedy = f"use --corpus-encoding {encoding}"
        raise GrambitsError("this looks like UTF-16", remedy, Place(os.fspath(path), 1))
    return text


def _items(form: Form, text: str, path: str, reading: CorpusOptions) -> Iterable[PlacedSentence]:
    if form == "trees":
        return [(tree, tree.place) for tree in _trees(text, path, reading.cleaning)]
    refuse_stray_bytes(text, Place(path, 1), "corpus")
    if form == "whole":
        return [(text, Place(path))]
    refuse_too_many(max(text.count("\n"), text.count("\r")), limits.FILE_SENTENCES, "lines", path)
    match form:
        case "jsonl" | "json" | "token-lists" | "sentence-lists":
            return records.read_records(text, path, reading.column, form)
        case "csv" | "tsv" | "plain-tsv" | "quoted-tsv":
            return tables.read_table(text, path, reading.column, form)
        case "conllu":
            return conllu.read_conllu(text, path, reading.column)
    return _lines(text, path, reading.blank_lines)


def _lines(text: str, path: str, blank_lines: bool) -> Iterator[PlacedSentence]:
    lines = LINE_END.split(text)
    if BYTE_ORDER_MARK in text:  # Concatenated files can have one at the start of any line.
        lines = [line.lstrip(BYTE_ORDER_MARK) for line in lines]
    for number, line in enumerate(lines, 1):
        if line and not line.isspace():
            yield line, Place(path, number)
        elif blank_lines and (line or number < len(lines)):
            yield BlankLine(), Place(path, number)
