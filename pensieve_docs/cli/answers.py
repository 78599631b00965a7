"""What recall, show, impact and check share: their options, and how they print."""

from collections.abc import Callable
from typing import Any

import click

from pensieve_docs.cli import options, output
from pensieve_docs.cli.options import Command
from pensieve_docs.text.escape import terminal_text
from pensieve_docs.tools.replies import Reply


def narrowing(
    items: str, *formats: str, budget: int | None = None, limit: int | None = None
) -> Callable[[Command], Command]:
    """`--budget`, `--limit`, `--layer`, `--tag` and `--format`."""
    bounded: dict[str, Any] = {"type": click.IntRange(min=1), "show_default": True}
    decorators = [
        click.option(
            "--budget",
            metavar="TOKENS",
            default=budget,
            help="The most to print. A token is four ASCII characters, or one of any other. "
            "Without this, only the text has a budget, and JSON is whole.",
            **bounded,
        ),
        click.option("--limit", metavar="N", default=limit, help=f"The most {items}.", **bounded),
        click.option(
            "--layer",
            "layers",
            metavar="LAYER",
            multiple=True,
            help=f"Only {items} in this layer. Repeat it to allow several.",
        ),
        click.option(
            "--tag",
            "tags",
            metavar="TAG",
            multiple=True,
            help=f"Only {items} with this tag. Repeat it to require several.",
        ),
        options.formats(*formats),
    ]

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def report(answer: Reply) -> None:
    output.result(answer.as_json(), lambda: terminal_text(answer.as_text()))
