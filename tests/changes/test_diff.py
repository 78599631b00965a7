import os
import shutil

import pytest

from pensieve_docs.changes import compare
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from tests.support import DECISION_SECTIONS, FAKE_TOKEN, Folder

CACHE = ".pensieve/knowledge/cache/content.md"
LRU = "decisions/2026-01-01-lru"
BASED = "Based on: [[knowledge/cache]]\n"
LONG = " ".join(f"word{number}" for number in range(60))


def diff(folder, base="main", head=None):
    return compare(folder.project, base, head).as_json()


def kinds(data):
    return [(change["kind"], change["key"], change["old_key"]) for change in data["changes"]]


def test_a_real_branch_is_named_exactly(virtuoso_branch):
    data = virtuoso_branch.json("diff", "main")

    assert kinds(data) == [
        ("edited", "maxims/skill-nil-is-not-an-error", None),
        ("removed", "decisions/2026-05-07-async-deferred", None),
        ("renamed", "knowledge/terminal-ui", "knowledge/ratatui-tui-architecture"),
        ("promoted", "knowledge/staged", None),
        ("added", "knowledge/fresh", None),
    ]
    maxim, decision, renamed, promoted, _ = data["changes"]
    assert (maxim["alert"], decision["alert"]) == ("maxim changed", "decision reversed")
    assert (maxim["words_added"], maxim["words_removed"]) == (5, 0)
    assert renamed["edited"]
    assert (promoted["old_status"], promoted["status"]) == ("draft", "active")
    assert (promoted["words_added"], promoted["words_removed"]) == (2, 2)
    assert diff(virtuoso_branch, head="topic")["changes"] == data["changes"]
    text = virtuoso_branch.run("diff", "main").stdout
    assert "1 removed, 1 edited, 1 renamed, 1 promoted, 1 added" in text
    assert text.index("[maxim changed]") < text.index("knowledge/fresh")


def test_later_commits_on_the_base_are_not_this_branch_s_changes(repo):
    repo.git("switch", "main")
    repo.note("knowledge/theirs")
    repo.commit()
    repo.git("switch", "topic")
    repo.note("knowledge/ours")
    repo.commit()
    repo.note("knowledge/uncommitted")

    assert [key for _, key, _ in kinds(diff(repo))] == ["knowledge/ours", "knowledge/uncommitted"]
    assert kinds(diff(repo, head="HEAD")) == [("added", "knowledge/ours", None)]


def test_the_checkout_and_the_index_are_left_alone(repo):
    repo.note("knowledge/new")
    os.utime(repo.root / "src/cache.py", (1, 1))
    index = (repo.root / ".git/index").read_bytes()
    files = repo.snapshot()

    assert diff(repo)["citing"] == []
    assert (repo.root / ".git/index").read_bytes() == index
    assert repo.snapshot() == files


def test_what_git_would_not_commit_is_no_change(repo):
    repo.write(CACHE, "\ufeff" + repo.read(CACHE).replace("\n", "\r\n"))
    repo.write(".git/info/exclude", "short-term/\n")
    repo.note("knowledge/private", short_term=True)
    repo.git("rm", "--quiet", ".pensieve/maxims/simple.md")
    repo.git("commit", "--message", "Leave no maxim")
    (repo.root / ".pensieve/maxims").mkdir()

    comparison = compare(repo.project, "HEAD")

    assert comparison.is_empty
    assert comparison.notices == ["Git ignores 1 note, so it is left out."]


@pytest.mark.parametrize(
    ("body", "fields", "expected"),
    [
        ("Wholly rewritten.", {"id": "old"}, ["renamed"]),
        (LONG.replace("word7 ", "改写 "), {}, ["renamed"]),
        (LONG[:100], {}, ["removed", "added"]),
        (LONG[::-1], {"title": "old"}, ["removed", "added"]),
    ],
)
def test_a_rename_is_known_by_id_or_by_text(repo, body, fields, expected):
    old = repo.note("knowledge/old", LONG)
    base = repo.commit()
    old.unlink()
    repo.note("knowledge/新 name", body, **fields)

    assert [kind for kind, _, _ in kinds(diff(repo, base))] == expected


def test_two_notes_that_share_only_a_skeleton_are_not_one(repo):
    (repo.root / f".pensieve/{LRU}.md").unlink()
    repo.note("decisions/2026-02-02-other", BASED + DECISION_SECTIONS)

    assert [kind for kind, _, _ in kinds(diff(repo))] == ["removed", "added"]


def test_a_promotion_under_a_new_name_keeps_its_links_and_findings(repo):
    old = repo.note("knowledge/draft", "[[cache]] [[nowhere]]", short_term=True)
    base = repo.commit()
    old.unlink()
    repo.note("knowledge/final", "More.\n\n[[cache]] [[nowhere]]", id="draft")

    data = diff(repo, base)

    assert kinds(data) == [("promoted", "knowledge/final", "knowledge/draft")]
    assert data["links_gained"] == data["links_lost"] == []
    assert [f["code"] for f in data["fixed_findings"]] == ["STM-001"]
    assert data["new_findings"] == []


def test_a_removal_shows_lost_links_new_findings_and_dependents(repo):
    (repo.root / CACHE).unlink()
    repo.note("knowledge/other", "Related: [[simple]]")

    data = diff(repo)

    assert data["links_lost"] == [
        {"source": LRU, "relation": "based-on", "target": "knowledge/cache"}
    ]
    assert data["links_gained"] == [
        {"source": "knowledge/other", "relation": "related", "target": "maxims/simple"}
    ]
    assert [(f["code"], f["key"]) for f in data["new_findings"]] == [("GRAPH-001", LRU)]
    assert [each["via"] for each in data["affected"]] == [
        ("knowledge/cache", LRU),
        ("knowledge/cache", LRU, "pipelines/run-when-tuning"),
    ]


@pytest.mark.parametrize(
    ("key", "body", "fields", "alert"),
    [
        (LRU, BASED + DECISION_SECTIONS, {"status": "archived"}, "decision reversed"),
        ("decisions/2026-02-02-fifo", BASED, {"supersedes": f"[{LRU}]"}, "decision reversed"),
        (
            LRU,
            BASED + DECISION_SECTIONS.replace("## Expl", "FIFO.\n## Expl"),
            {},
            "decision rewritten",
        ),
        (LRU, BASED + DECISION_SECTIONS.replace("## Prob", "More.\n## Prob"), {}, None),
        ("maxims/simple", "Prefer the clever thing.", {}, "maxim changed"),
    ],
)
def test_what_binds_the_team_stands_first(repo, key, body, fields, alert):
    repo.note("maxims/another")
    repo.note(key, body, **fields)

    first = diff(repo)["changes"][0]

    assert (first["key"], first["alert"]) == (key if alert else "maxims/another", alert)


def test_notes_that_cite_changed_code_are_listed(repo):
    repo.write("src/cache.py", "SIZE = 20\n")
    assert [(each["key"], each["paths"]) for each in diff(repo)["citing"]] == [
        ("knowledge/cache", ["src/cache.py"])
    ]
    repo.git("mv", "src/cache.py", "src/store.py")
    repo.commit()
    assert "src/cache.py" in diff(repo, head="HEAD")["citing"][0]["paths"]


def test_a_finding_that_the_branch_accepts_is_still_new(repo):
    repo.note("knowledge/loose", "[[nowhere]]")
    repo.run("doctor", "--write-baseline")

    assert [(f["code"], f["baselined"]) for f in diff(repo)["new_findings"]] == [
        ("GRAPH-001", True)
    ]


def test_a_branch_that_repairs_the_settings_can_be_compared(repo):
    settings = repo.write(".pensieve/config.toml", "not toml")
    base = repo.commit()
    settings.unlink()

    assert "config.toml is invalid in the base" in compare(repo.project, base).notices[0]


def test_credentials_are_masked(repo):
    repo.note("knowledge/leak", FAKE_TOKEN, title=FAKE_TOKEN)

    data = diff(repo)

    assert data["new_findings"][0]["code"] == "SEC-001"
    assert FAKE_TOKEN not in str(data)


def test_a_base_without_the_folder_and_a_project_in_a_sub_folder(folder):
    folder.note("knowledge/of-the-top")
    folder.write("src/a.py", "")
    folder.write("服务 a/src/a.py", "")
    folder.commit()
    inner = Folder(folder.root / "服务 a")
    inner.note("knowledge/first", sources="[src/a.py]")
    assert inner.corpus().files  # Leaves a state folder, which git ignores.
    assert kinds(diff(inner)) == [("added", "knowledge/first", None)]

    folder.commit()
    folder.write("src/a.py", "outside the project\n")
    assert compare(inner.project, "main").is_empty
    inner.write("src/a.py", "inside\n")
    assert diff(inner)["citing"][0]["paths"] == ["src/a.py"]


def test_two_commits_can_be_compared_from_a_checkout_without_notes(repo):
    shutil.rmtree(repo.root / ".pensieve")
    repo.commit()

    assert diff(repo, head="topic")["changes"][0]["alert"] == "maxim removed"
    assert not (repo.root / ".pensieve").exists()


@pytest.mark.parametrize(
    ("revision", "remedy"),
    [
        ("mian", "Did you mean `main`?"),
        ("main..topic", "separately"),
        ("--output=stolen", "Name a branch"),
        ("^main", "Did you mean `main`?"),
    ],
)
def test_an_unknown_revision_gets_the_remedy(repo, revision, remedy):
    with pytest.raises(PensieveError, match="There is no revision") as refusal:
        diff(repo, revision)
    assert remedy in refusal.value.remedy


def test_a_shallow_clone_gets_the_remedy(repo, tmp_path):
    repo.commit()
    repo.git("clone", "--depth=1", repo.root.as_uri(), tmp_path / "clone")
    clone = Folder(tmp_path / "clone")
    assert "git fetch --unshallow" in clone.run("diff", "origin/main", code=1).stderr

    clone.git("fetch", "--depth=1", "origin", "main:refs/remotes/origin/main")
    with pytest.raises(PensieveError, match=r"no commit in common.\n.*--unshallow"):
        diff(clone, "origin/main")
    with pytest.raises(PensieveError, match="Did you mean `origin/main`"):
        diff(clone, "main")

    clone.git("fetch", "--unshallow")
    assert compare(clone.project, "origin/main").is_empty


def test_notes_that_git_does_not_hold_are_refused(folder, tmp_path):
    folder.note("knowledge/a")
    with pytest.raises(PensieveError, match="run this in a clone"):
        diff(folder)
    folder.commit()
    with pytest.raises(PensieveError, match="not in the project's own git repository"):
        compare(Project.find(folder.root, data_root=tmp_path), "main")


def test_a_repeated_id_is_neither_new_nor_fixed_when_another_note_reports_it(folder):
    for name in "abc":
        folder.note(f"knowledge/{name}", id="content")
    folder.commit()
    shutil.rmtree(folder.root / ".pensieve/knowledge/a")
    data = diff(folder, "HEAD")
    assert data["new_findings"] == data["fixed_findings"] == []

    shutil.rmtree(folder.root / ".pensieve/knowledge/b")
    assert [finding["code"] for finding in diff(folder, "HEAD")["fixed_findings"]] == ["FM-206"]


def test_a_link_that_followed_a_rename_is_not_counted_as_changed_words(folder):
    folder.note("knowledge/old-long-name", "A fact that keeps its text.")
    folder.note("knowledge/reader", "See [[old-long-name]] now.")
    folder.commit()
    folder.run("refine", "move", "old-long-name", "new")
    path = ".pensieve/knowledge/reader/content.md"
    folder.write(path, folder.read(path).replace("now.", "now, please."))
    changes = {each["key"]: each for each in folder.json("diff", "HEAD")["changes"]}
    reader = changes["knowledge/reader"]
    assert (reader["words_added"], reader["words_removed"]) == (1, 0)
