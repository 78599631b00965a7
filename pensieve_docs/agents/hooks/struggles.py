"""Noticing a turn in which a command failed repeatedly and then worked, with nothing captured."""

import re
import zlib

from pensieve_docs.agents.hooks.delivery import Delivery
from pensieve_docs.agents.hooks.events import Run
from pensieve_docs.text.budget import shortened

BUDGET = 60
_REPEATED = 2  # Failing once is the ordinary way to find out what to fix.
_CAPTURE = re.compile(r"self[-_]improve|(?:pensieve\W*|__)learn\b")
_TURN_FACTS = ("failures", "notes before", "solved", "captured")


def is_capture(tool_or_command: str) -> bool:
    return bool(_CAPTURE.search(tool_or_command))


def record(delivery: Delivery, run: Run) -> None:
    conversation = delivery.conversation
    if run.failed:
        conversation.claim("notes before", value=delivery.index.notes_digest())
        conversation.add("failures", _identity(run.working_steps[-1]), 1)
        return
    for step in run.working_steps:
        failures = conversation.number("failures", _identity(step))
        if failures >= _REPEATED:
            program = shortened(step[0], 6)
            conversation.claim("solved", value=f"`{program}` failed {failures} times")
        if failures:
            conversation.forget_one("failures", _identity(step))


def reminder(delivery: Delivery) -> str:
    """What to say as a turn ends. A conversation hears it once."""
    conversation = delivery.conversation
    solved = conversation.take("solved")
    if not solved or conversation.has("captured"):
        return ""
    have_notes_changed = conversation.take("notes before") != [delivery.index.notes_digest()]
    if have_notes_changed or not conversation.claim("reminded"):
        return ""
    message = (
        f"{solved[0]} and then worked, and nothing was captured. If the cause was hard to find, "
        f"it may be worth a note: `{delivery.index.summary.command} self-improve`."
    )
    return delivery.spend([shortened(message, BUDGET)])


def end_turn(delivery: Delivery) -> None:
    delivery.conversation.forget(*_TURN_FACTS)


def _identity(step: tuple[str, ...]) -> str:
    """The same for a retry with other options. A checksum, since a command may hold secrets."""
    return str(zlib.crc32(" ".join(step).encode(errors="replace")))
