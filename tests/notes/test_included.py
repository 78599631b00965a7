"""No tool rewrites an included document."""

import pytest

from pensieve_docs.errors import PensieveError
from pensieve_docs.tools import refine
from pensieve_docs.tools.shared.apply import apply
from pensieve_docs.tools.shared.plan import Plan
from tests.notes.helpers import started

GUIDE = "docs/guide.md"
LINKS = "# Guide\n\n[[auth]]\n[a](../.pensieve/short-term/knowledge/auth/content.md)\n[[base]]\n"


@pytest.fixture
def project(folder):
    folder.write(".pensieve/config.toml", '[[include]]\npath = "docs"\n')
    folder.write(GUIDE, LINKS)
    folder.note("knowledge/auth", short_term=True, id="other")
    return started(folder)


@pytest.mark.parametrize(
    ("action", "key", "into"),
    [
        *((action, GUIDE, "") for action in ("promote", "keep", "archive", "delete")),
        ("move", "knowledge/docs/guide", "other"),
        ("merge", GUIDE, "base"),
        ("merge", "base", GUIDE),
    ],
)
def test_refine_refuses_and_names_the_file(project, action, key, into):
    files = project.snapshot()
    with pytest.raises(PensieveError, match=f"Edit {GUIDE} yourself"):
        refine.run(project.project, action, [key], into=into, yes=True)
    assert project.snapshot() == files


@pytest.mark.parametrize("data", [b"# Other\n", None])
def test_so_does_any_plan(project, data):
    with pytest.raises(PensieveError, match=f"Edit {GUIDE} yourself"):
        apply(project.project, "test", lambda _: Plan(None, {GUIDE: data}))


@pytest.mark.parametrize(
    ("action", "into", "edits"),
    [
        ("promote", "", {4: "../.pensieve/knowledge/auth/content.md"}),
        ("move", "in", {3: "knowledge/in", 4: "../.pensieve/short-term/knowledge/in/content.md"}),
        ("merge", "base", {3: "knowledge/base", 4: "../.pensieve/knowledge/base/content.md"}),
    ],
)
def test_a_move_says_which_links_to_edit(project, action, into, edits):
    notices = refine.run(project.project, action, ["auth"], into=into).notices
    assert project.read(GUIDE) == LINKS
    for notice, (line, destination) in zip(notices, edits.items(), strict=True):
        assert notice.startswith(f"{GUIDE}:{line}: ")
        assert notice.endswith(f"should now be `{destination}`.")


def test_the_block_of_routes_stays_ours_in_an_included_instruction_file(project):
    project.write(".pensieve/config.toml", '[[include]]\npath = "CLAUDE.md"\n')
    project.write("CLAUDE.md", "# Rules\n\nBe brief.\n")
    project.run("sync-instructions", "--target", "claude")
    assert project.read("CLAUDE.md").startswith("# Rules\n\nBe brief.\n")
    assert "pensieve:instructions:start" in project.read("CLAUDE.md")
