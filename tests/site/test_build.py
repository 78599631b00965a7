"""`pensieve build` and `pensieve serve`."""

import os
import re
import shutil
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mkdocs_pensieve.runner import build_site
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.site import output
from tests.site.reading import Published
from tests.support import REPOSITORY, Folder, note_text


def test_findings_stop_the_build_with_exit_code_3(folder):
    folder.note("decisions/2026-01-01-alone")
    refused = folder.json("build", "--out", "public", code=3)
    assert (refused["built"], refused["must_fix"]) == (False, 1)
    assert not (folder.root / "public").exists()

    built = folder.json("build", "--fail-on", "never")
    assert (built["built"], built["out"]) == (True, ".pensieve/.state/site")
    assert (folder.root / built["out"] / "decisions/2026-01-01-alone/index.html").is_file()


def test_a_long_build_shows_a_terminal_its_progress_and_writes_every_file(folder):
    for number in range(500):
        folder.note(f"maxims/n{number}")
    shown = folder.run_in_terminal("build", "--out", "site")
    assert re.search(rb"Reading notes .*100%.*Writing pages .*100%", shown, re.DOTALL)
    assert len(list(folder.root.glob("site/maxims/n*.md"))) == 500
    assert folder.read("site/maxims/n499.md") == folder.read(".pensieve/maxims/n499.md")
    assert folder.run("build", "--out", "site").stderr == ""


@pytest.mark.parametrize("out", ["mine", ".", "..", ".pensieve", ".pensieve/knowledge/new"])
def test_a_folder_that_we_did_not_create_is_never_emptied(folder, out):
    folder.note("knowledge/a")
    folder.write("mine/index.html", "Mine")
    before = folder.snapshot()
    with pytest.raises(PensieveError, match="--out"):
        build_site(folder.project, folder.root / out)
    assert folder.snapshot() == before


def test_a_folder_marked_by_the_first_release_is_ours(folder, publish):
    folder.note("knowledge/a")
    out = shutil.copytree(REPOSITORY / "tests/fixtures/v1/site", folder.root / "public")
    folder.write("public/old/index.html", "qqold")
    folder.write("public/.nojekyll", "qqkept")
    site = publish(out=out)
    assert (site.holding("qqold"), site.holding("qqkept")) == ([], [".nojekyll"])


def test_a_site_that_came_with_a_clone_leads_nowhere(folder, publish, tmp_path):
    folder.note("knowledge/a")
    (tmp_path / "victim").mkdir()
    (tmp_path / "victim/file").write_text("Intact")
    site = folder.write(".pensieve/.state/site/planted.html", "qqplanted").parent
    for name in (".pensieve-site", "llms.txt"):
        (site / name).symlink_to(tmp_path / "victim/file")
    (site / "knowledge").symlink_to(tmp_path / "victim")

    assert publish().holding("qqplanted") == []
    assert Published(tmp_path / "victim").files() == {"file": b"Intact"}


def test_it_builds_elsewhere_when_no_state_can_be_written(folder, tmp_path):
    folder.note("knowledge/a")
    folder.write(".pensieve/.state", "A file in the way stops even root, as permissions do not.")
    assert "knowledge/a/index.html" in Published.of(folder, tmp_path / "out").files()


def test_a_mistake_in_mkdocs_yml_is_named(folder):
    folder.note("knowledge/a")
    folder.write("mkdocs.yml", "site_name: x\nplugins: [pensieve: {fail_on: sometimes}]")
    with pytest.raises(PensieveError, match="sometimes"):
        build_site(folder.project)


@pytest.mark.parametrize("worth_a_helper", [1, 10**6])
def test_an_edit_rewrites_few_pages_and_a_damaged_page_is_repaired(
    folder, monkeypatch, worth_a_helper
):
    monkeypatch.setattr(output, "_LARGE_SITE", worth_a_helper)
    for number in range(30):
        folder.note(f"knowledge/n{number}", "Text", tags=f"[t{number}]")
    cold = build_site(folder.project)
    idle = build_site(folder.project)
    folder.note("knowledge/n0", "Other text", tags="[t0]")
    (cold.folder / "knowledge/n1/index.html").write_text("Damaged")
    warm = build_site(folder.project)

    assert cold.written == cold.pages
    assert idle.written < 12
    assert warm.written == idle.written + 3  # The note, its tag, and the damaged page.
    assert "Text" in Published(warm.folder).body("knowledge/n1").text


def test_a_large_site_that_helpers_rebuild_equals_a_cold_one(folder):
    # In a process of its own, because pytest's threads rule out forking.
    script = """
from mkdocs_pensieve import search
from pensieve_docs.cli import main
from pensieve_docs.site import output

output._LARGE_SITE = search._WORTH_A_HELPER = 1
main(["build", "--out", "warm"])
"""
    folder.note("knowledge/a", "Wombat")
    folder.run("build", "--out", "warm")
    folder.note("knowledge/a", "Quokka")
    assert folder.call(sys.executable, "-c", script).stderr == ""
    folder.run("build", "--out", "cold")

    warm = Published(folder.root / "warm")
    assert warm.files() == Published(folder.root / "cold").files()
    assert "assets/pensieve/search/terms/0.txt" in warm.holding("quokka")
    assert warm.holding("wombat") == []


def test_a_change_two_links_away_reaches_a_backlink(folder, publish):
    folder.note("knowledge/a")
    folder.note("knowledge/b", "See [[a]] and [[c]].")
    folder.note("knowledge/c", title="Before")
    publish()
    folder.note("knowledge/c", title="After")
    assert "See a and After." in publish().article("knowledge/a").text
    folder.note("knowledge/d", supersedes="[knowledge/b]")
    assert "b Superseded" in publish().article("knowledge/a").between("pv-backlinks", "</ul>").text


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".pensieve/knowledge/a/picture.png", "A file that was absent"),
        (".pensieve/maxims/m.md", note_text("maxims/m", "## Another heading")),
        (".pensieve/maxims/m.md", note_text("maxims/m", "## Part", publish="false")),
        (".pensieve/maxims/m.md", note_text("maxims/m", "## Part", aliases="[later]")),
        (".pensieve/maxims/later.md", note_text("maxims/later")),
        (".pensieve/maxims/e.md", note_text("maxims/e", "Other embedded words")),
        ("docs/guide.md", "# Another title"),
    ],
)
def test_a_page_follows_what_its_links_lead_to(folder, path, text):
    folder.write(".pensieve/config.toml", '[[include]]\npath = "docs"\npublish = true')
    folder.write("docs/guide.md", "# Guide")
    folder.note("maxims/m", "## Part")
    folder.note("maxims/e", "Embedded words")
    folder.note("knowledge/a", "[[later]] ![](picture.png) ![[e]]")
    folder.note("knowledge/b", "[[m#Part]] [[guide]]")
    before = Published.of(folder).files()
    folder.write(path, text)
    warm = Published.of(folder).files()
    shutil.rmtree(folder.project.state_root)
    assert warm == Published.of(folder).files()
    pages = ["knowledge/a/index.html", "knowledge/b/index.html"]
    assert any(warm[page] != before[page] for page in pages)


KEYS = st.sampled_from(["knowledge/a", "knowledge/a/b", "maxims/c", "decisions/2026-01-01-d"])
WRITES = st.fixed_dictionaries(
    {
        "key": KEYS,
        "body": st.lists(
            st.sampled_from(
                [
                    "## Part",
                    "See [[a#part]] and [[c]].",
                    "- Based on: [[b]]",
                    "![[c]] %%private%%",
                    "![](/.pensieve/knowledge/x.png)",
                ]
            )
            | KEYS.map("- Related: [[{}]]".format),
            max_size=4,
        ).map("\n\n".join),
        "title": st.sampled_from(["One", "Two"]),
        "tags": st.sampled_from(["[x]", "[X, y]"]),
        "publish": st.sampled_from([None, None, "false"]),
        "supersedes": st.none() | KEYS.map("[{}]".format),
        "short_term": st.booleans(),
    }
)
CHANGES = st.one_of(
    st.tuples(st.just("write"), WRITES),
    st.tuples(st.just("delete"), st.integers(0, 9)),
    st.tuples(st.just("rename"), st.integers(0, 9)),
    st.tuples(st.just("picture"), st.binary(max_size=2)),
    st.tuples(st.just("language"), st.sampled_from(["en", "zh"])),
    st.tuples(st.just("day"), st.sampled_from(["1767225600", "1799999999"])),
)


def apply_change(folder, kind, value):
    files = sorted((folder.root / ".pensieve").glob("[!.]*/**/*.md"))
    if kind == "write":
        folder.note(**value)
    elif kind == "picture":
        folder.write(".pensieve/knowledge/x.png", value)
    elif kind == "language":
        folder.write(".pensieve/config.toml", f'[site]\nlanguage = "{value}"')
    elif kind == "day":
        os.environ["SOURCE_DATE_EPOCH"] = value
    elif files and kind == "delete":
        files[value % len(files)].unlink()
    elif files:
        files[value % len(files)].replace(files[value % len(files)].with_name("c.md"))


@settings(max_examples=5)
@given(st.lists(WRITES, min_size=4, max_size=6), st.lists(CHANGES, min_size=2, max_size=3))
def test_an_incremental_build_equals_a_cold_one(tmp_path_factory, monkeypatch, notes, changes):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1767225600")
    work = tmp_path_factory.mktemp("builds")
    folder = Folder(work / "warm/project")
    for note in notes:
        folder.note(**note)
    for change in changes:
        Published.of(folder)
        apply_change(folder, *change)
    warm = Published.of(folder)

    shutil.copytree(folder.root, work / "project", ignore=shutil.ignore_patterns(".state"))
    cold = Published(build_site(Project.find(work / "project"), fail_on="never").folder)
    assert warm.files() == cold.files()
    assert [
        path for path in warm.root.rglob("*") if path.is_dir() and not any(path.iterdir())
    ] == []


def test_git_s_own_folder_is_no_place_for_a_site(folder):
    folder.note("knowledge/a")
    folder.commit()
    assert "only git may write" in folder.run("build", "--out", ".git/x", code=1).stderr
    assert not (folder.root / ".git/x").exists()
