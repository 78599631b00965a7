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


def test_a_path_that_promotion_could_not_rewrite_is_reported_and_fixed(folder):
    folder.note("knowledge/b", "A fact.\n\nAnd another.", short_term=True)
    folder.write("src/a.py", "x = 1\n")
    folder.write("docs/x.md", f"# X\n\nSee `.pensieve/{OLD}/content.md`.\n")
    folder.run("include", "docs")
    folder.commit()
    folder.run("refine", "promote", "knowledge/b")
    folder.commit()
    findings = folder.json("doctor")["findings"]
    assert [each["path"] for each in findings if each["code"] == "CODE-001"] == ["docs/x.md"]
    folder.run("doctor", "--fix", "--included")
    assert folder.read("docs/x.md").endswith("`.pensieve/knowledge/b/content.md`.\n")
