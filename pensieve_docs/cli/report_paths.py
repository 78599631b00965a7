"""The files that a user names for reports. They are written around the log, so with no undo."""

import os
import re
from pathlib import Path

from pensieve_docs.corpus import Project, config
from pensieve_docs.corpus.layout import place_of
from pensieve_docs.corpus.project import outside_git
from pensieve_docs.doctor import baseline
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import utf8
from pensieve_docs.tools.shared import state_file

_OUR_FILES = (config.FILE_NAME, baseline.FILE_NAME, state_file.FILE_NAME, ".gitignore")
# How an earlier report starts, be it ours or the bash tool's.
_REPORT = re.compile(
    r"""(?:\s|<!--[^>]*-->)*
    (?: \#\ Pensieve\ (?:(?:Doctor|Migrate|Upgrade)\ (?:Report|报告)|(?:User\ Data\ )?Graph)\s
      | \{\s*(?:"status":\s*"(?:PASS|FAIL|DONE)|"transaction":\s*(?:null|"))
    )""",
    re.VERBOSE,
)
_START_BYTES = 1000  # Room for a comment above the title.


def require_replaceable(project: Project, *destinations: Path | None) -> None:
    """Raise if a report would replace a note or other text.

    Call it before anything changes. None is a flag that was not given.
    """
    for file in filter(None, destinations):
        if _is_reserved(project, outside_git(file)) or _holds_other_text(file):
            raise PensieveError(
                "Nothing was written: a report here would take the place of a note or other text.",
                "Name a new file outside the notes' folders, or an earlier report.",
                path=str(file),
            )


def _is_reserved(project: Project, file: Path) -> bool:
    """Return whether a note or a file of ours belongs there, even if there is none yet."""
    real, folder = Path(os.path.realpath(file)), Path(os.path.realpath(project.data_root))
    if not real.is_relative_to(folder):
        return False
    inner = real.relative_to(folder).as_posix()
    return inner in _OUR_FILES or bool(place_of(inner))


def _holds_other_text(file: Path) -> bool:
    if not file.is_file():  # Such as /dev/stdout, which reading would block.
        return False
    with file.open("rb") as stream:
        start = utf8.text_of(stream.read(_START_BYTES))
    return bool(start.strip()) and not _REPORT.match(start)
