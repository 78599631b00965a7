"""The skill that `agents install` gives each coding agent, and that `upgrade` refreshes."""

import re

from pensieve_docs.corpus import Corpus
from pensieve_docs.tools import generated, launcher

PATHS = {
    "claude": ".claude/skills/pensieve/SKILL.md",
    "codex": ".agents/skills/pensieve/SKILL.md",
    "cursor": ".cursor/rules/pensieve.mdc",
}

_EXAMPLE = re.compile(r'^(.+) recall "', re.MULTILINE)


def render(corpus: Corpus, path: str, command: str) -> str:
    is_cursor_rule = path == PATHS["cursor"]
    first_line = "alwaysApply: false" if is_cursor_rule else "name: pensieve"
    return generated.render(
        "agents/SKILL.md", first_line=first_line, command=command, folder=corpus.path("")
    )


def regenerated(corpus: Corpus, path: str, text: str) -> str:
    """Today's skill, with the command that `text` names: the user may have chosen it."""
    example = _EXAMPLE.search(text)
    return render(corpus, path, example[1] if example else launcher.command(corpus))
