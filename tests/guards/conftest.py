import json

import pytest

from pensieve_docs.doctor import examine
from tests.support import DECISION_SECTIONS

KEY = "decisions/2026-05-07-no-runtime"
BODY = (
    "## One-line Conclusion\nWe use no async runtime.\n\nRelated: [[threads]]" + DECISION_SECTIONS
)


class Guarded:
    """A committed project with one decision, whose guards a test sets."""

    key = KEY

    def __init__(self, folder):
        self.folder = folder
        folder.note("knowledge/threads")
        folder.commit()

    def guard(self, *guards, **fields):
        """Each guard is a dictionary, or YAML as a user would type it."""
        items = [each if isinstance(each, str) else json.dumps(each) for each in guards]
        self.folder.note(KEY, BODY, guards="".join(f"\n  - {item}" for item in items), **fields)

    def findings(self, code="GUARD-"):
        return [each for each in examine(self.folder.corpus()).open if each.code.startswith(code)]

    def places(self):
        return [f"{each.code} {each.path}:{each.line}" for each in self.findings()]


@pytest.fixture
def guarded(folder):
    return Guarded(folder)
