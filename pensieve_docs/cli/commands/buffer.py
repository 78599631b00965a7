import json

import click
import msgspec

from pensieve_docs import store
from pensieve_docs.cli import inputs, options, output
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve import display, values
from pensieve_docs.evolve.buffer import Buffer, parse_ttl
from pensieve_docs.text.escape import terminal_text

_expect = click.option(
    "--expect",
    type=click.IntRange(min=0),
    metavar="VERSION",
    help="Only if the key is at this version; 0 means absent.",
)


@click.group()
def command() -> None:
    """Keep JSON state on this machine, safe from crashes.

    \b
    Examples:
      pensieve buffer set plan '{"next": "write tests"}' --ttl 2d
      pensieve buffer get plan
      pensieve buffer set plan '{"next": "review"}' --expect 1
    """


@command.command("set", context_settings={"ignore_unknown_options": True})  # A value may be -1.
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
    item = _buffer().set(key, values.decode(value, "value"), ttl=parse_ttl(ttl), expect=expect)
    output.result(msgspec.to_builtins(item), f"Set {item.key}: version {item.version}.")


@command.command()
@click.argument("key")
@options.formats()
def get(key: str) -> None:
    """Print a value. With --format json, its version, access count and times too.

    \b
    Examples:
      pensieve buffer get plan
    """
    item = _buffer().item(key)
    if not item:
        raise PensieveError(
            f"There is no key `{key}`, or it expired.", "See `pensieve buffer list`."
        )
    output.result(msgspec.to_builtins(item), json.dumps(item.value, ensure_ascii=False))


@command.command()
@click.argument("key")
@_expect
@options.formats()
def delete(key: str, expect: int | None) -> None:
    """Remove a key.

    \b
    Examples:
      pensieve buffer delete plan --expect 2
    """
    deleted = _buffer().delete(key, expect=expect)
    said = f"Deleted {key}." if deleted else f"There was no key {key}."
    output.result({"key": key, "deleted": deleted}, terminal_text(said))


@command.command("list")
@click.argument("prefix", default="")
@options.formats()
def list_(prefix: str) -> None:
    """Show the keys, or those that start with PREFIX.

    \b
    Examples:
      pensieve buffer list plan
    """
    items = _buffer().items(prefix)
    output.result({"items": msgspec.to_builtins(items)}, terminal_text(display.items(items)))


@command.command()
@options.formats()
def cleanup() -> None:
    """Remove the expired keys now.

    \b
    Examples:
      pensieve buffer cleanup
    """
    removed = _buffer().cleanup()
    output.result({"removed": removed}, f"Removed {removed} expired key(s).")


@command.command()
@options.formats()
def stats() -> None:
    """Show how full the buffer is, and how much it is used.

    \b
    Examples:
      pensieve buffer stats
    """
    statistics = _buffer().stats()
    output.result(msgspec.to_builtins(statistics), display.statistics(statistics))


def _buffer() -> Buffer:
    project = options.project()
    for notice in store.left_behind(project):
        output.notice(notice)
    return Buffer(project)
