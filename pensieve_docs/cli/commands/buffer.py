"""The `buffer` commands."""

import click

from pensieve_docs.cli import console, inputs, options
from pensieve_docs.evolve import actions, values

_expect = click.option(
    "--expect",
    type=click.IntRange(min=0),
    metavar="VERSION",
    help="Only if the key is at this version; 0 means absent.",
)


@click.group()
def buffer_command() -> None:
    """Keep JSON state on this machine, safe from crashes.

    \b
    Examples:
      pensieve buffer set plan '{"next": "write tests"}' --ttl 2d
      pensieve buffer get plan
      pensieve buffer set plan '{"next": "review"}' --expect 1
    """


@buffer_command.command(
    "set", context_settings={"ignore_unknown_options": True}
)  # A value may be -1.
@click.argument("key")
@click.argument("value", metavar="JSON|-")
@click.option("--ttl", default="7d", show_default=True, help="Such as 90s, 30m, 12h, 7d or never.")
@_expect
@options.formats()
def set_(key: str, value: str, ttl: str, expect: int | None) -> None:
    """Store a value, given here or on stdin.

    \b
    Examples:
      pensieve buffer set plan '{"next": "write tests"}' --ttl 2d
      pensieve buffer set plan - < plan.json
    """
    if value == "-":
        value = inputs.read(None, "Pipe the value in, or give it as an argument.").text
    decoded = values.decode(value, "value")
    console.show(actions.set_key(options.project(), key, decoded, ttl=ttl, expect=expect))


@buffer_command.command()
@click.argument("key")
@options.formats()
def get(key: str) -> None:
    """Print a value. With --format json, its version, access count and times too.

    \b
    Examples:
      pensieve buffer get plan
    """
    console.show(actions.get_key(options.project(), key))


@buffer_command.command()
@click.argument("key")
@_expect
@options.formats()
def delete(key: str, expect: int | None) -> None:
    """Remove a key.

    \b
    Examples:
      pensieve buffer delete plan --expect 2
    """
    console.show(actions.delete_key(options.project(), key, expect=expect))


@buffer_command.command("list")
@click.argument("prefix", default="")
@options.formats()
def list_(prefix: str) -> None:
    """Show the keys, or those that start with PREFIX.

    \b
    Examples:
      pensieve buffer list plan
    """
    console.show(actions.list_keys(options.project(), prefix))


@buffer_command.command()
@options.formats()
def cleanup() -> None:
    """Remove the expired keys now.

    \b
    Examples:
      pensieve buffer cleanup
    """
    console.show(actions.clean_buffer(options.project()))


@buffer_command.command()
@options.formats()
def stats() -> None:
    """Show how full the buffer is, and how much it is used.

    \b
    Examples:
      pensieve buffer stats
    """
    console.show(actions.buffer_stats(options.project()))
