import pytest

from tests.support import DECISION_SECTIONS, note_text


@pytest.fixture
def repo(folder):
    """A few linked notes committed on main, with the branch topic checked out."""
    folder.note("maxims/simple", "Prefer the simple thing.")
    folder.note("knowledge/cache", "The cache holds ten entries. See `src/cache.py`.")
    folder.note("decisions/2026-01-01-lru", f"Based on: [[knowledge/cache]]\n{DECISION_SECTIONS}")
    folder.note("pipelines/run-when-tuning", "Based on: [[decisions/2026-01-01-lru]]")
    folder.write("src/cache.py", "SIZE = 10\n")
    folder.commit()
    folder.git("switch", "--create", "topic")
    return folder


@pytest.fixture
def virtuoso_branch(virtuoso):
    """The real notes, and a branch that adds, edits, promotes, renames and deletes some."""
    notes = virtuoso.root / ".pensieve"

    def extend(path, text):
        with (notes / path).open("ab") as file:
            file.write(text.encode())

    virtuoso.note("knowledge/staged", "会话超时之后需要重新连接。", short_term=True, status="draft")
    virtuoso.commit()
    virtuoso.git("switch", "--create", "topic")

    virtuoso.note("knowledge/fresh", "A new fact.\n\nRelated: [[knowledge/staged]]")
    extend("maxims/skill-nil-is-not-an-error.md", "\nAn appended sentence about quokkas.\n")
    (notes / "short-term/knowledge/staged").rename(notes / "knowledge/staged")
    virtuoso.write(
        ".pensieve/knowledge/staged/content.md",
        note_text("knowledge/staged", "会话断开之后需要重新连接。"),
    )
    (notes / "knowledge/ratatui-tui-architecture").rename(notes / "knowledge/terminal-ui")
    extend("knowledge/terminal-ui/content.md", "\nAlso edited while renamed.\n")
    (notes / "decisions/2026-05-07-async-deferred.md").unlink()
    virtuoso.commit()
    return virtuoso
