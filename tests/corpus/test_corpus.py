import os
import shutil

import pytest

from pensieve_docs.corpus import Project
from pensieve_docs.corpus.layout import place_of
from pensieve_docs.corpus.routes import triggers_of
from pensieve_docs.errors import PensieveError
from tests.support import FAKE_TOKEN, note_text


@pytest.mark.parametrize(
    ("path", "key"),
    [
        ("knowledge/auth/content.md", "knowledge/auth"),
        ("short-term/knowledge/auth.md", "knowledge/auth"),
        ("Knowledge/Auth/Content.MD", "knowledge/Auth"),
        ("knowledge/net/tls/notes.md", "knowledge/net/tls/notes"),
        ("knowledge/content.md", "knowledge/content"),
        ("knowledge/source/content.md", "knowledge/source"),
        ("maxims/readme-first.md", "maxims/readme-first"),
        ("maxims/cafe\u0301.md", "maxims/caf\u00e9"),
        ("maxims/README.md", None),
        ("maxims/readme.zh-CN.md", None),
        ("maxims/._a.md", None),
        ("knowledge/auth/source/content.md", None),
        ("knowledge/auth/picture.png", None),
        ("loop/a.md", None),
        ("state.md", None),
    ],
)
def test_keys(path, key):
    place = place_of(path)
    assert (place and place.key) == key


@pytest.fixture
def linked(folder):
    folder.note("knowledge/auth", "## Tokens", id="login", short_term=True)
    folder.note("decisions/2026-01-01-café", id="cafe")
    folder.note("knowledge/a/cache")
    folder.note("knowledge/b/cache")
    folder.note("maxims/login-page", id="auth")
    return folder


@pytest.mark.parametrize(
    ("link", "key"),
    [
        *(
            (link, "knowledge/auth")
            for link in [
                "[[knowledge/auth]]",
                "[[knowledge/auth/content.md]]",
                "[[/.pensieve/knowledge/auth/content]]",
                "[[.claude/skills/pensieve/knowledge/auth.md]]",
                "[[short-term/knowledge/auth]]",
                "[[auth]]",
                "[[login]]",
                "[[Knowledge/AUTH]]",
                "[[../knowledge/auth]]",
                "[t](../short-term/knowledge/auth/content.md)",
                "[t](../knowledge/auth/content.md#tokens)",
                "[t](/.pensieve/knowledge/auth/)",
            ]
        ),
        ("[[decision/2026-01-01-café]]", "decisions/2026-01-01-café"),
        ("[[2026-01-01-CAFE\u0301]]", "decisions/2026-01-01-café"),
        ("[[page]]", None),
        ("[[b/cache]]", "knowledge/b/cache"),
        ("[[maxims/auth]]", None),
        ("[[cache]]", None),
        ("[t](gone.md)", None),
    ],
)
def test_resolution(linked, link, key):
    linked.note("maxims/from", link)
    corpus = linked.corpus()
    (reference,) = corpus.graph.outgoing(corpus.notes["maxims/from"])
    assert (reference.kind, reference.target and reference.target.key) == ("note", key)


def test_one_dependency_said_from_both_ends_is_one_edge(folder):
    folder.note("decisions/a", "Based on: [[b]]\n\nSee [[b]].\n\nRelated: [[c]]")
    folder.note("decisions/b", "Leads to: [[a]]")
    folder.note("decisions/c", "Related: [[a]]")
    assert folder.corpus().graph.edges == [
        ("decisions/a", "based-on", "decisions/b"),
        ("decisions/a", "related", "decisions/c"),
    ]


@pytest.mark.parametrize(
    ("target", "kind"),
    [
        ("source/log.txt", "attachment"),
        ("../../../docs/plan.png", "attachment"),
        ("../../../src/main.py", "file"),
        ("../../../.env", "file"),
        ("../../baseline.json", "file"),
        ("../../.state/picture.png", "file"),
        ("to-private.txt", "file"),
        ("to-outside.png", "missing"),
        ("../../../../outside.png", "missing"),
    ],
)
def test_what_may_be_published_with_a_note(folder, target, kind):
    here = folder.note("knowledge/a", f"[t]({target})").parent
    for path in ["docs/plan.png", "src/main.py", ".env", ".pensieve/baseline.json"]:
        folder.write(path, "x")
    folder.write(".pensieve/.state/picture.png", "x")
    folder.write(".pensieve/knowledge/a/source/log.txt", "x")
    (here / "to-outside.png").symlink_to(folder.write("../outside.png", "x"))
    (here / "to-private.txt").symlink_to(folder.note("maxims/private", publish="false"))
    assert [reference.kind for reference in folder.corpus().graph.references()] == [kind]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-8", "\r")])
def test_line_ends_and_a_bom_change_nothing(folder, encoding, newline):
    text = note_text("maxims/a", "# 标题\n\n- Related: [[b]]")
    folder.write(".pensieve/maxims/a.md", text)
    folder.write(".pensieve/maxims/b.md", text.replace("\n", newline).encode(encoding))
    clean, saved = folder.corpus().files
    assert (saved.fields, saved.links, saved.flaws) == (clean.fields, clean.links, ())


@pytest.mark.parametrize("data", [b"\xef", b"\xef\xbb", b"\xef\xbb\xbfcut \xe4\xb8"])
def test_a_file_cut_inside_a_character_is_unreadable(folder, data):
    folder.write(".pensieve/maxims/a.md", data)
    assert not folder.corpus().files[0].readable


@pytest.mark.parametrize(
    ("fields", "triggers"),
    [
        ({"triggers": "[ship]", "description": "Trigger words: no"}, ["ship"]),
        ({"description": "Do it. Trigger phrases: ship it, v1.2. More."}, ["ship it", "v1.2"]),
        ({"description": "发布。触发词：发布、上线。"}, ["发布", "上线"]),
        ({}, ["cutting a release"]),
    ],
)
def test_triggers(folder, fields, triggers):
    folder.note("pipelines/run-when-cutting-a-release", **fields)
    assert triggers_of(folder.corpus().files[0]) == triggers


def test_a_planned_change_reads_like_the_same_change_on_disk(linked):
    added = note_text("maxims/new", "[[auth]] [[cache]]").encode()
    planned = linked.corpus().with_changes(
        {".pensieve/maxims/new.md": added, ".pensieve/knowledge/a/cache/content.md": None}
    )
    linked.write(".pensieve/maxims/new.md", added)
    shutil.rmtree(linked.root / ".pensieve/knowledge/a")
    real = linked.corpus()
    assert (planned.files, planned.graph.edges) == (real.files, real.graph.edges)


def test_the_cache_follows_content_and_not_times(folder):
    file = folder.note("maxims/a", title="old")
    folder.corpus()
    times = file.stat()
    folder.note("maxims/a", title="new")
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert folder.corpus().files[0].title == "new"


@pytest.mark.parametrize("damage", [lambda data: b"junk" * 999, lambda data: data[:5000]])
def test_a_damaged_cache_rebuilds_itself(linked, damage):
    before = linked.corpus().files
    cache = linked.root / ".pensieve/.state/cache.sqlite"
    cache.write_bytes(damage(cache.read_bytes()))
    assert linked.corpus().files == before
    linked.corpus().cache.get("test", "key", lambda: "stored", str)
    assert linked.corpus().cache.get("test", "key", lambda: "computed", str) == "stored"


def test_a_cache_that_came_with_a_clone_is_not_believed(linked, tmp_path):
    linked.corpus().cache.get("test", "key", lambda: "planted", str)
    clone = type(linked)(shutil.copytree(linked.root, tmp_path / "clone"))
    assert clone.corpus().cache.get("test", "key", lambda: "computed", str) == "computed"


def test_the_cache_holds_no_credential(folder):
    folder.note("maxims/a", f"# {FAKE_TOKEN}", title=FAKE_TOKEN)
    assert folder.corpus().files[0].credentials
    assert FAKE_TOKEN.encode() not in (folder.root / ".pensieve/.state/cache.sqlite").read_bytes()


def test_state_is_never_written_through_a_symlink(linked, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (linked.root / ".pensieve/.state").symlink_to(tmp_path / "elsewhere")
    assert "not saved" in linked.run("doctor", code=None).stderr
    assert not list((tmp_path / "elsewhere").iterdir())


def test_the_project_root(folder, tmp_path, monkeypatch):
    folder.note("maxims/a")
    inner = folder.write("vendor/inner/src/x", "").parent
    assert Project.find(start=inner).root == folder.root
    (inner.parent / ".git").mkdir()
    assert Project.find(start=inner).root == inner.parent
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(tmp_path))
    assert Project.find(start=inner).root == tmp_path
    assert Project.find(start=folder.root / "vendor").root == folder.root
    monkeypatch.setenv("PENSIEVE_PROJECT_ROOT", str(inner))
    assert Project.find(start=folder.root).root == inner
    assert Project.find(folder.root).root == folder.root


def test_the_two_folders_can_be_moved(folder, tmp_path):
    folder.write("../notes/maxims/a.md", note_text("maxims/a"))
    moved = {"PENSIEVE_DATA_ROOT": "../notes", "PENSIEVE_STATE_ROOT": str(tmp_path / "state")}
    assert folder.json("doctor", env=moved)["graph"]["notes"] == 1
    assert (tmp_path / "state/pensieve-doctor-report.md").exists()


def test_finding_a_note_that_a_user_named(linked):
    corpus = linked.corpus()
    assert corpus.find(".pensieve\\short-term\\knowledge\\auth\\content.md").id == "login"
    with pytest.raises(PensieveError, match="knowledge/a/cache, knowledge/b/cache"):
        corpus.find("cache")
    with pytest.raises(PensieveError, match="Did you mean `maxims/login-page`"):
        corpus.find("login-pag")
