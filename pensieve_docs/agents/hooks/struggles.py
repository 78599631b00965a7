"""Noticing a turn in which a command failed repeatedly and then worked, with nothing captured."""

import re
import zlib

from pensieve_docs.agents.hooks.conversation import Fact
from pensieve_docs.agents.hooks.delivery import CONVERSATION_BUDGET, Delivery
from pensieve_docs.agents.hooks.events import Event, Run
from pensieve_docs.text.budget import shortened

BUDGET = 60
_PROGRAM_TOKENS = 6
_REPEATED = 2  # Failing once is the ordinary way to find out what to fix.
_CAPTURE = re.compile(r"self[-_]improve|(?:pensieve\W*|__)learn\b")
_TURN_FACTS = (Fact.FAILURES, Fact.NOTES_BEFORE, Fact.SOLVED, Fact.CAPTURED)


def is_capture(event: Event) -> bool:
    """Whether the tool or command that the agent called writes a note or a learning."""
    called = [event.text("tool_name")]
    if event.run:
        called += [" ".join(step) for step in event.run.working_steps]
    return any(_CAPTURE.search(each) for each in called)


def record(delivery: Delivery, run: Run) -> None:
    conversation = delivery.conversation
    if run.failed:
        conversation.claim(Fact.NOTES_BEFORE, value=delivery.index.notes_digest())
        conversation.add(Fact.FAILURES, _identity(run.working_steps[-1]), 1)
        return
    for step in run.working_steps:
        failures = conversation.number(Fact.FAILURES, _identity(step))
        if failures >= _REPEATED:
            program = shortened(step[0], _PROGRAM_TOKENS)
            conversation.claim(Fact.SOLVED, value=f"`{program}` failed {failures} times")
        if failures:
            conversation.forget_one(Fact.FAILURES, _identity(step))


def reminder(delivery: Delivery) -> str:
    """What to say as a turn ends. A conversation hears it once."""
    conversation = delivery.conversation
    solved = conversation.take(Fact.SOLVED)
    if not solved or conversation.has(Fact.CAPTURED):
        return ""
    if delivery.room(CONVERSATION_BUDGET) < BUDGET:
        return ""
    have_notes_changed = conversation.take(Fact.NOTES_BEFORE) != [delivery.index.notes_digest()]
    if have_notes_changed or not conversation.claim(Fact.REMINDED):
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
