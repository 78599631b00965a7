"""A plan or a diff, as the text that it proposes and the files that it touches."""

import re
from typing import NamedTuple

from pensieve_docs.errors import PensieveError
from pensieve_docs.guards.patches import paths_in_diff, without_colour
from pensieve_docs.schema import SCHEMA
from pensieve_docs.staleness.cited_paths import paths_in
from pensieve_docs.text import credentials

_DIFF_START = re.compile(r"^(?:diff --(?:git|cc) |--- .*\n\+\+\+ .*\n@@ -\d|@@ -\d)", re.MULTILINE)
_ADDED_LINE = re.compile(r"^\+(?!\+\+ )(.*)", re.MULTILINE)
_REMOVED_LINE = re.compile(r"^-(?!-- )(.*)", re.MULTILINE)

# Beyond these, a diff is mostly generated files. Guards are still checked on all of it.
_MAX_TEXT = 500_000  # Characters.
_MAX_PATHS = 2000


class Proposal(NamedTuple):
    proposed: str  # Of a diff, the added lines only: removing a thing is not proposing it.
    topic: str  # Also the removed lines, and the names of the files.
    paths: list[str]
    diff: str  # Empty for a plan. Not masked, since guards must see the code as it is.


def read_proposal(text: str) -> Proposal:
    """`text` is a plan, a diff, or a plan and then a diff."""
    if len(text) > (limit := SCHEMA.limits.input_bytes):
        cause = f"The plan or diff is larger than the limit of {limit / 2**20:g} MiB."
        raise PensieveError(cause, "Check it in parts, and leave out generated files.")
    text = without_colour(text).replace("\r\n", "\n")
    diff_start = _DIFF_START.search(text)
    boundary = diff_start.start() if diff_start else len(text)
    plan, diff = credentials.mask(text[:boundary]), credentials.mask(text[boundary:])

    touched = paths_in_diff(diff)
    proposed = "\n".join([plan, *_ADDED_LINE.findall(diff)])
    topic = "\n".join([*touched, proposed, *_REMOVED_LINE.findall(diff)])
    paths = list(dict.fromkeys([*touched, *paths_in(plan)]))
    return Proposal(proposed[:_MAX_TEXT], topic[:_MAX_TEXT], paths[:_MAX_PATHS], text[boundary:])
