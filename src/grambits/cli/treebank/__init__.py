"""The commands for treebanks, each in the module of its name."""

from __future__ import annotations

import click

from grambits.cli.groups import LazyGroup


@click.group(
    cls=LazyGroup,
    package=__name__,
    sections={
        "Train and test a model": ["estimate", "parse", "evaluate", "probability"],
        "Study treebanks and estimators": ["growth", "experiment"],
    },
)
def treebank() -> None:
    """Estimate grammars from treebanks, and test them.

    \b
    Example:
      grambits treebank estimate train.mrg --model markov-pcfg -o model.pcfg
      grambits treebank parse model.pcfg test.mrg -o parsed.mrg
      grambits treebank evaluate test.mrg parsed.mrg
    """
