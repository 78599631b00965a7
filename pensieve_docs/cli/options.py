"""The options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from pensieve_docs.cli import console
from pensieve_docs.corpus import Project

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def project(data_root: Path | None = None, state_root: Path | None = None) -> Project:
    """Return the project that `-C`, the environment or the current folder names."""
    root = click.get_current_context().find_root().params.get("root")
    return Project.find(root, data_root=data_root, state_root=state_root)


def formats(*names: str, default: str | Callable[[], str] = "text") -> Callable[[Command], Command]:
    """Add `--format text|json|...`. `console.result` honours it, and `chosen_format` reads it."""
    return click.option(
        "--format",
        type=click.Choice(["text", "json", *names], case_sensitive=False),
        default=default,
        expose_value=False,
        callback=lambda ctx, _, value: ctx.meta.update({console.FORMAT: value}),
        help="How to print the result.",
    )


def chosen_format() -> str:
    return str(click.get_current_context().meta[console.FORMAT])


def is_verbose() -> bool:
    return bool(click.get_current_context().meta.get(console.VERBOSE))


dry_run = click.option("--dry-run", is_flag=True, help="Print the diff and change nothing.")
