"""The examples in the README and the docs run, and print what they show."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from grambits import limits
from grambits.cli import grambits

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pages
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "grammars", tmp_path / "grammars")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(
        "PATH", os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    )
    names = {}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            example = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            failed, tried = runner.run(example, clear_globs=False)
            assert tried and not failed
            names = example.globs
        else:
            for command, shown in COMMAND.findall(block):
                check(command, shown)


def check(command, shown):
    ran = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8")
    printed = re.sub(r"Compiling for this machine.*\n", "", ran.stderr) + ran.stdout
    lines = (
        "(?:.*\n)*?" if line == "..." else re.escape(line + "\n") for line in shown.splitlines()
    )
    assert re.fullmatch("".join(lines), printed), f"$ {command}\n{printed}"
    shows_an_error = re.search("^Error", printed, re.MULTILINE) is not None
    assert (ran.returncode != 0) == shows_an_error, f"$ {command}\nexit status {ran.returncode}"


@pages
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([\w./-]+\.\w+)[^)]*\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pages
def test_links_to_sections_find_their_heading(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", page.read_text("utf-8")):
        text = (page.parent / (target or page.name)).read_text("utf-8")
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", line).replace(" ", "-") for line in headings]


def test_the_readme_lists_every_page():
    _, manual = (ROOT / "README.md").read_text("utf-8").split("## Manual")
    listed = re.findall(r"\]\(docs/([\w-]+\.md)\)", manual)
    assert sorted(listed) == sorted(page.name for page in (ROOT / "docs").glob("*.md"))


def commands(group=grambits):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield command
        if isinstance(command, click.Group):
            yield from commands(command)


@pytest.mark.parametrize("command", list(commands()), ids=lambda command: command.name)
def test_each_command_has_an_example_and_its_options_are_in_the_reference(command):
    assert re.search(rf"Examples?:\s+grambits (treebank )?{command.name}", command.help)
    reference = (ROOT / "docs/commands.md").read_text("utf-8")
    flags = [option.opts for option in command.params if isinstance(option, click.Option)]
    assert [names for names in flags if not any(f"`{name}" in reference for name in names)] == []


def test_each_limit_is_stated():
    page = (ROOT / "docs/limits.md").read_text("utf-8")
    rows = re.findall(r"\| ([\d,]+(?: MiB)?) \| `(\w+)` \|$", page, re.MULTILINE)
    stated = {name: value for value, name in rows}
    assert stated == {
        name: f"{value >> 20:,} MiB" if name.endswith("BYTES") else f"{value:,}"
        for name, value in vars(limits).items()
        if name.isupper()
    }
