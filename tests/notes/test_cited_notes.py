"""A note's path, cited outside any link, follows it wherever `refine` moves it."""

import pytest

from tests.support import note_text

BODY = "`.pensieve/{0}/content.md:3`, ./.pensieve/{0}/ and {0}/content.md. Not `.pensieve/{1}-2`."
OLD = "short-term/knowledge/b"


@pytest.mark.parametrize(
    ("action", "new"),
    [
        (["promote", "knowledge/b"], "knowledge/b"),
        (["move", "knowledge/b", "c"], "short-term/knowledge/c"),
        (["merge", "knowledge/b", "--into", "knowledge/d"], "knowledge/d"),
    ],
)
def test_a_cited_path_follows_its_note(folder, action, new):
    folder.note("knowledge/b", "A fact.", short_term=True)
    folder.note("knowledge/d", "Another.")
    file = folder.note(
        "knowledge/a", BODY.format(OLD, OLD), sources=f"[.pensieve/{OLD}/content.md]"
    )
    folder.write("docs/x.md", f"# X\n\n`.pensieve/{OLD}/content.md`\n")
    folder.run("include", "docs")
    result = folder.run("refine", *action)
    sources = f"[.pensieve/{new}/content.md]"
    assert file.read_text() == note_text("knowledge/a", BODY.format(new, OLD), sources=sources)
    assert "docs/x.md:3" in result.stderr
    assert f"is now `.pensieve/{new}/content.md`" in result.stderr
