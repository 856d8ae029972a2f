"""The classes behind the commands: they load a command on demand, and put headings in `--help`."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import Any

import click

from grambits.errors import GrambitsError
from grambits.report.terminal import printable


class HeadedOption(click.Option):
    """An option that `--help` lists under a heading, below the main options."""

    def __init__(self, *args: Any, heading: str, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.heading = heading


class Command(click.Command):
    """A command whose help lists the main options first, and then the others by their headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Main options": []}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (row := option.get_help_record(ctx)):
                heading = option.heading if isinstance(option, HeadedOption) else "Main options"
                sections.setdefault(heading, []).append(row)
        for heading, rows in sections.items():
            with formatter.section(heading if len(sections) > 1 else "Options"):
                formatter.write_dl(rows)


class LazyGroup(click.Group):
    """A group that imports only the command that is run, and turns its errors into messages.

    The command `name` is the function `name` in the module `package.name`. `sections` maps each
    heading of the help to the names of the commands under it.
    """

    def __init__(
        self, *args: Any, package: str, sections: Mapping[str, list[str]], **settings: Any
    ) -> None:
        super().__init__(*args, **settings)
        self.package, self.sections = package, sections

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in self.sections.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self._load(cmd_name) if cmd_name in self.list_commands(ctx) else None

    def _load(self, name: str) -> click.Command:
        command: click.Command = getattr(import_module(f"{self.package}.{name}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for heading, names in self.sections.items():
            with formatter.section(heading):
                # The limit is high, so that a summary is wrapped and never cut off.
                formatter.write_dl(
                    [
                        (name.ljust(width), self._load(name).get_short_help_str(200))
                        for name in names
                    ]
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GrambitsError as error:
            raise click.ClickException(printable(str(error))) from None
        except MemoryError:
            raise click.ClickException("out of memory; try a smaller input") from None
        except BrokenPipeError:
            raise  # click ends quietly.
        except OSError as error:
            raise click.ClickException(printable(str(error))) from None
