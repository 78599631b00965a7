from collections.abc import Iterator
from datetime import datetime
from typing import Any

import click

from pensieve_docs.cli import options, output
from pensieve_docs.corpus import Corpus
from pensieve_docs.text.escape import terminal_text


@click.command()
@options.formats()
def command() -> None:
    """Show the state of the notes at a glance.

    Findings never fail it: the gate is `pensieve doctor`.

    \b
    Examples:
      pensieve status
      pensieve status --format json
    """
    from pensieve_docs import store
    from pensieve_docs.tools.status import status

    project = options.project()
    data = status(Corpus.load(project))
    for notice in store.left_behind(project):
        output.notice(notice)
    lines = (f"{click.style(f'{k:<12}', bold=True)}{terminal_text(v)}" for k, v in _rows(data))
    output.result(data, "\n".join(lines))


def _rows(data: dict[str, Any]) -> Iterator[tuple[str, str]]:
    graph, queue = data["graph"], data["short_term"]
    accepted = f", {data['baselined']} in the baseline" if data["baselined"] else ""
    upcoming = f", the next on {queue['next_due']}" if queue["next_due"] else ""
    yield "State", data["state"]
    yield (
        "Doctor",
        (
            f"{data['status']}: {data['must_fix']} must fix, {data['should_fix']} should fix, "
            f"{data['info']} info{accepted}"
        ),
    )
    yield "Long-term", ", ".join(f"{layer} {count}" for layer, count in data["layers"].items())
    yield "Short-term", f"{queue['notes']} note(s), {queue['due']} due{upcoming}"
    yield "Links", f"{graph['links']}, {graph['unresolved']} unresolved"
    if event := data["last_event"]:
        time = datetime.fromisoformat(event["time"]).astimezone()
        files = f"{len(event['changes'])} file(s), {event['status']}"
        yield "Last write", f"{event['tool']} at {time:%Y-%m-%d %H:%M}: {files} ({event['id']})"
    yield "Next step", "none" if data["next_step"] == "none" else f"pensieve {data['next_step']}"
