"""The `include` command. How documents are read is in tests/corpus/test_included.py."""

import tomllib

import pytest

from tests.support import FAKE_TOKEN, Folder, note_text

SETTINGS = ".pensieve/config.toml"
RECORD = "# 1. Use Kafka\n\nDate: 2024-02-19\n\n## Status\n\nAccepted\n\n## Decision\n\nKafka.\n"


@pytest.fixture
def team(folder):
    folder.write("docs/adr/0001-kafka.md", RECORD)
    folder.write("docs/adr/template.md", "# Title\n")
    folder.write("docs/guide.md", "# Guide\n")
    folder.write(".serena/memories/style.md", "# Style\n")
    folder.write(".cursor/rules/web.mdc", "---\nglobs: *.ts\n---\nUse fetch.\n")
    folder.write(".claude/rules/git.md", "Commit often.\n")
    folder.write("CLAUDE.md", "# Project\n\nRun make.\n")
    folder.write("AGENTS.md", "# Project\n\n@CLAUDE.md\n")
    folder.write("brain/.obsidian/app.json", "{}")
    folder.write("brain/Decisions/Idea.md", "An idea.\n")
    folder.write("tests/fixtures/adr/0001-sample.md", RECORD)
    folder.write(".gitignore", ".serena/\n.obsidian/\n")
    folder.commit()
    return folder


def tables(folder):
    return tomllib.loads(folder.read(SETTINGS).lstrip("\ufeff")).get("include", [])


def test_with_no_path_it_lists_what_it_finds_and_writes_nothing(team):
    found = team.json("include")["collections"]
    assert {row["path"]: (row["family"], row["layer"], row["documents"]) for row in found} == {
        "docs/adr": ("adr", "decision", 1),
        "docs": ("markdown", "knowledge", 1),
        "brain": ("obsidian", "knowledge", 1),
        ".serena/memories": ("serena", "knowledge", 1),
        ".cursor/rules": ("cursor-rules", "knowledge", 1),
        ".claude/rules": ("claude-rules", "knowledge", 1),
        "CLAUDE.md": ("instructions", "knowledge", 1),
    }
    assert not any(row["included"] for row in found)
    assert "`pensieve include docs/adr`" in team.run("include").stdout
    assert not (team.root / ".pensieve").exists()


def test_before_init_it_creates_only_the_settings_and_can_be_undone(team):
    before = team.snapshot()
    assert "+[[include]]" in team.run("include", "docs/adr/", "--dry-run").stdout
    assert team.snapshot() == before
    team.run("include", "docs/adr/")
    after = team.snapshot()
    assert after.keys() - before.keys() == {SETTINGS, ".pensieve/.gitignore"}
    assert all(after[path] == data for path, data in before.items())
    assert team.json("doctor")["findings"] == []
    assert team.json("show", "docs/adr/0001-kafka.md")["key"] == "decisions/adr/0001-kafka"
    team.run("undo")
    assert team.snapshot() == before


def test_all_takes_every_candidate_under_a_name_of_its_own(team):
    listed = {row["path"]: row["name"] for row in team.json("include")["collections"]}
    team.run("include", "--all")
    assert {each.path: each.name for each in team.corpus().collections} == listed
    assert len(set(listed.values())) == len(listed)
    assert team.json("include", "--all")["changed"] == []

    team.run("include", "--remove", ".claude/rules")
    assert "knowledge/cursor-rules/web" in team.corpus().notes


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_comments_and_line_ends_survive_each_edit(team, start, line_end):
    text = '# Ours.\n[[include]]\npath = "brain"\n\n# Slow team.\n[short_term]\nreview_days = 14\n'
    original = start + text.replace("\n", line_end)
    team.write(SETTINGS, original)
    team.run("include", "docs/adr", "--name", "log", "--exclude", "old/")
    assert team.read(SETTINGS).startswith(original)
    team.run("include", "brain", "--no-publish")
    assert tables(team) == [
        {"path": "brain", "publish": False},
        {"path": "docs/adr", "layer": "decision", "name": "log", "exclude": ["old/"]},
    ]
    team.run("include", "--remove", "brain", "log")
    rest = "# Ours.\n\n# Slow team.\n[short_term]\nreview_days = 14\n"
    assert team.read(SETTINGS).rstrip() == (start + rest.replace("\n", line_end)).rstrip()


def test_tables_written_inline_are_edited_as_such(team):
    team.write(SETTINGS, 'include = [{path = "brain"}]  # Ours.\n')
    team.run("include", "CLAUDE.md")
    team.run("include", "--remove", "brain")
    assert tables(team) == [{"path": "CLAUDE.md"}]
    assert "# Ours." in team.read(SETTINGS)


def test_a_path_may_start_at_the_current_folder(team):
    Folder(team.root / "docs").run("include", "adr")
    assert tables(team)[0]["path"] == "docs/adr"


def test_a_name_is_not_taken_from_our_own_notes(team):
    team.note("knowledge/docs/guide")
    result = team.run("include", "docs")
    assert "knowledge/docs-2/guide" in team.corpus().notes
    assert "docs/adr holds decision records" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["nowhere"], 1, "is absent"),
        ([".."], 1, "inside the project"),
        ([".gitignore"], 1, "not a Markdown file"),
        (["brain/.obsidian"], 1, "no Markdown documents"),
        (["docs", "--name", "../x"], 1, "cannot be part of a key"),
        (["docs", "brain", "--name", "x"], 1, "several paths"),
        (["--remove", "docs"], 1, "is not included"),
        (["--all", "docs"], 2, "takes no PATH"),
        (["--publish"], 2, "Name the PATH"),
    ],
)
def test_a_refusal_writes_nothing(team, arguments, code, said):
    assert said in team.run("include", *arguments, code=code).stderr
    assert not (team.root / ".pensieve").exists()


def test_the_last_line_counts_what_the_code_has_outdated(folder):
    folder.write("auth.py", "def load_token(): pass\n")
    folder.write("docs/auth.md", "# Auth\n\nCall `load_token`. See [this](gone.md).\n")
    folder.commit()
    folder.write("auth.py", "")
    assert "2 new warnings" in folder.run("include", "docs", "--dry-run").stdout
    assert not (folder.root / ".pensieve").exists()
    assert "2 new warnings" in folder.run("include", "docs").stdout
    assert len(folder.json("doctor")["findings"]) == 2


def test_a_credential_in_a_document_is_reported_and_stops_nothing(team):
    team.write("docs/adr/0002-keys.md", f"# Keys\n\n{FAKE_TOKEN}\n\n[gone](gone.md)\n")
    shown = team.run("include", "docs/adr").stdout
    assert "SEC-001" in shown
    assert "1 new warning" in shown
    assert FAKE_TOKEN not in shown


def test_a_submodule_with_a_companys_maxims(team, tmp_path):
    company = Folder(tmp_path / "company")
    company.write(".pensieve/maxims/no-force-push.md", note_text("maxims/no-force-push"))
    company.commit()
    team.git("-c", "protocol.file.allow=always", "submodule", "add", company.root, "vendor/company")
    assert "vendor/company/.pensieve" in team.run("include").stdout
    team.run("include", "vendor/company")
    corpus = team.corpus()
    maxim = corpus.notes["maxims/company/no-force-push"]
    assert corpus.standing.is_binding(maxim)
    assert maxim.publish

    team.commit()
    team.git("submodule", "deinit", "--all")
    (finding,) = team.json("doctor")["findings"]
    assert finding["severity"] == "SHOULD_FIX"
    assert "vendor/company" in finding["message"]


def test_included_documents_are_notes_everywhere(folder):
    options = "## Considered Options\n\n* Kafka\n* RabbitMQ\n\n## Decision Outcome\n\n"
    record = (
        f"# Queue\n\n- Status: accepted\n- Date: 2024-02-19\n\n{options}Chosen option: Kafka.\n"
    )
    path, key = "docs/adr/0001-queue.md", "decisions/adr/0001-queue"
    folder.write(path, f"{record}\nSee [[brokers]].\n")
    folder.write("docs/adr/0002-private.md", "# Zanzibar\n")
    folder.write(".gitignore", "*-private.md\n")
    folder.note("knowledge/brokers", f"[The record](../../../{path})")
    folder.run("include", "docs/adr")
    folder.commit()
    folder.git("remote", "add", "origin", "https://github.com/example/shop.git")
    folder.write(path, folder.read(path) + "\nPartitions keep order.\n")

    shown = folder.json("show", path)
    assert (shown["included"], shown["created"]) == ("adr", "2024-02-19")
    assert all("knowledge/brokers" in str(shown[way]) for way in ("links", "backlinks"))
    assert folder.json("recall", "partitions")["results"][0]["key"] == key
    assert key in folder.run("check", "--text", "Move the queue to RabbitMQ").stdout
    assert [change["key"] for change in folder.json("diff", "HEAD")["changes"]] == [key]
    assert path in folder.run("refine", "archive", key, code=1).stderr

    folder.run("preview", "HEAD", "--out", "out")
    page = folder.read(f"out/{key}/index.html")
    assert "Partitions keep order" in page
    assert f"github.com/example/shop/edit/main/{path}" in page
    built = [data for name, data in folder.snapshot().items() if name.startswith("out/")]
    assert not any(b"anzibar" in data or b"0002-private" in data for data in built)


def test_finding_nothing_leaves_no_folder(folder):
    assert "`pensieve init`" in folder.run("include", "--all").stdout
    assert not (folder.root / ".pensieve").exists()
