"""`pensieve-hook`: an agent's event on stdin, and context for that agent on stdout.

It is not a subcommand, because a usage error exits with 2 and that blocks the agent.
"""

import gc
import json
import os
import sys
from typing import Any

from pensieve_docs.system import utf8


def main() -> None:
    utf8.start()
    gc.disable()  # The process is short, and a corpus is many small objects that all stay alive.
    try:
        fields = {} if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read())
        if reply := respond(fields):
            print(json.dumps(reply), flush=True)
    except Exception as error:
        from pensieve_docs.text import credentials

        print(credentials.mask(f"pensieve-hook: {error}"), file=sys.stderr, flush=True)
    os._exit(0)  # All is written. Tearing the modules down would add a tenth to a silent hook.


def respond(fields: dict[str, Any]) -> dict[str, Any] | None:
    """Return the reply to an event, in its client's form, or None for silence."""
    # Here, so that the collector is off while they load.
    from pensieve_docs.agents.hooks.events import Event

    event = Event(fields)
    if event.kind == "stop" or event.command or event.edited:
        from pensieve_docs.agents.hooks import refusals

        if event.kind == "tool":
            refusals.record(event)
        elif reason := refusals.reason(event):
            return event.refusal(reason)
    if event.kind in (None, "before_tool"):
        return None
    from pensieve_docs.agents.hooks import dispatch

    return event.reply(dispatch.answer(event))


if __name__ == "__main__":
    main()
