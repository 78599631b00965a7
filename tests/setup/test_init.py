import sys

import pytest
import yaml

from pensieve_docs.corpus import seeds
from pensieve_docs.doctor import examine
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import origin
from pensieve_docs.system.origin import Origin
from pensieve_docs.tools import init
from pensieve_docs.tools.shared import project_files
from tests.support import FAKE_TOKEN, Folder, note_text


def run(folder, dry_run=False, **options):
    return init.run(folder.project, dry_run=dry_run, **options)


def codes(folder):
    return [finding.code for finding in examine(folder.corpus()).findings]


@pytest.mark.parametrize("present", [[], ["CLAUDE.md"], ["AGENTS.md"], ["CLAUDE.md", "AGENTS.md"]])
def test_a_fresh_init_has_no_finding_even_after_a_clone(folder, tmp_path, present):
    for name in present:
        folder.write(name, "# Ours\r\nBe kind.")
    run(folder)
    folder.commit()
    folder.git("clone", "--config=core.autocrlf=true", ".", tmp_path / "clone")
    clone = Folder(tmp_path / "clone")

    assert codes(folder) == codes(clone) == []
    assert examine(clone.corpus()).state == "ALIGNED"
    assert set(clone.corpus().notes) == set(seeds.KEYS)
    assert not (clone.root / ".pensieve/.state/wal").exists()
    assert not run(clone).changes
    assert all(folder.read(name).startswith("# Ours\r\nBe kind.\r\n") for name in present)


def test_it_replaces_nothing_and_says_what_to_add(folder):
    folder.write("noxfile.py", "import nox\n")
    folder.write("mkdocs.yaml", "site_name: pensieve\n")
    folder.write(".pensieve/.gitignore", "mine\n")
    folder.write(".pensieve/knowledge/taste-review.md", note_text("knowledge/taste-review", "Mine"))
    before = folder.snapshot()

    advice = "\n".join(run(folder).result.advice)

    assert folder.snapshot().items() >= before.items()
    assert not (folder.root / "mkdocs.yml").exists()
    assert codes(folder) == ["STR-202"]
    assert "sessions.register()" in advice
    assert "- pensieve" in advice


@pytest.mark.parametrize("plugins", ["[search, pensieve]", "\n  - pensieve:\n      prefix: x"])
def test_no_advice_where_the_lines_are_there(folder, plugins):
    folder.write("noxfile.py", "from pensieve_docs import sessions\nsessions.register()\n")
    folder.write("mkdocs.yml", f"site_name: x\nplugins: {plugins}\n")
    assert run(folder, instructions=False).result.advice == []
    assert codes(folder) == ["STR-701"]


def test_a_dry_run_leaves_no_trace(folder):
    assert "+++ b/.pensieve/state.md" in run(folder, dry_run=True).diff()
    assert list(folder.root.iterdir()) == []


def test_malformed_markers_refuse_all_of_it(folder):
    folder.write("CLAUDE.md", "<!-- pensieve:instructions:start -->\nMine\n")
    with pytest.raises(PensieveError, match=r"CLAUDE\.md:1: The markers are malformed") as refusal:
        run(folder)
    assert "--no-instructions" in str(refusal.value)
    assert list(folder.snapshot()) == ["CLAUDE.md"]


@pytest.mark.parametrize("has_docs", [False, True])
def test_the_site_is_named_after_any_folder(tmp_path, has_docs):
    folder = Folder(tmp_path / "知识 #1 'a' ${b}")
    folder.write("docs/index.md" if has_docs else "main.py", "")
    run(folder)
    config = yaml.safe_load(folder.read("mkdocs.yml"))
    assert config["site_name"] == folder.root.name
    assert config.get("docs_dir") == (None if has_docs else ".pensieve")
    assert config.get("exclude_docs") == (None if has_docs else "*")


@pytest.mark.parametrize(
    ("source", "dependency", "warning"),
    [
        (Origin("git", "https://example.com/p.git", "ab"), "git+https://example.com/p.git@ab", ""),
        (Origin("checkout", "file:///src/p"), "file:///src/p", "only this machine"),
        (None, None, "not known where"),
    ],
)
def test_the_noxfile_names_the_origin(folder, monkeypatch, source, dependency, warning):
    monkeypatch.setattr(origin, "shareable", lambda: source)
    advice = run(folder, instructions=False).result.advice
    expected = dependency and f"pensieve-docs @ {dependency}"
    assert project_files.requirement_in(folder.read("noxfile.py")) == expected
    assert [warning in line for line in advice] == ([True] if warning else [])


def test_candidates_come_from_history_and_are_not_written(folder):
    messages = ["Start", "Fix typo", f"Fix leak of {FAKE_TOKEN}", "Use a queue instead of polling"]
    for number, message in enumerate(messages):
        for path in ("src/热 点.py", "src/known.py", "uv.lock", "docs/design.md"):
            folder.write(path, str(number))
        folder.commit(message)
    folder.write("docs/design.md", "Prose")
    folder.commit("Fix a link")
    folder.note("knowledge/known", sources="[src/known.py]")

    found = run(folder).result.candidates

    assert [candidate.type for candidate in found] == ["decision", "knowledge", "knowledge"]
    assert found[1].evidence.startswith("Fix leak")
    assert FAKE_TOKEN not in found[1].evidence
    assert found[2][1:3] == ("src/热 点.py", "changed in 4 of the last 4 commits to code")
    assert set(folder.corpus().notes) == {*seeds.KEYS, "knowledge/known"}


def test_the_generated_files_work(folder):
    assert "noxfile.py" in folder.json("init")["changed"]
    folder.commit()
    nox = [sys.executable, "-m", "nox"]
    assert "PASS" in folder.call(*nox, "-s", "doctor").stdout
    folder.call(sys.executable, "-m", "mkdocs", "build", "--strict")
    assert (folder.root / "site/knowledge/taste-review/index.html").exists()
    assert folder.git("status", "--porcelain", "--", "site") == ""


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({".gitignore": "build\r\n*.o"}, "build\r\n*.o\r\n/site/\r\n/.nox/\r\n"),
        ({".gitignore": "site/\n.nox\n"}, "site/\n.nox\n"),
        ({"site/app.js": "", ".gitignore": ""}, "/.nox/\n"),
    ],
)
def test_git_ignores_our_output_and_no_folder_of_the_users(folder, files, expected):
    for path, text in files.items():
        folder.write(path, text)
    run(folder)
    assert folder.read(".gitignore") == expected


def test_it_mentions_the_documents_that_could_be_included(folder):
    folder.write("docs/adr/0001-kafka.md", "# Kafka\n")
    assert "documents already: docs/adr (1).\n`pensieve include`" in run(folder).as_text()
    folder.run("include", "--all")
    assert "include" not in run(folder).as_text()


def test_from_a_sub_folder_it_says_where_it_writes(folder):
    service = Folder(folder.write("service/main.py", "").parent)
    folder.commit()
    assert f"root is {folder.root}," in service.run("init", "--dry-run").stderr
    assert "root is" not in folder.run("init", "--dry-run").stderr


def test_a_minimal_project_is_never_asked_for_seeds(folder):
    folder.run("init", "--minimal")
    written = folder.snapshot()
    own = {".pensieve/.gitignore", ".pensieve/config.toml"}
    assert written.keys() == own | {"AGENTS.md", "CLAUDE.md"}
    folder.run("init", "--minimal")
    assert folder.snapshot() == written
    assert folder.json("doctor")["findings"] == []
    folder.run("self-improve", "--type", "knowledge", "--title", "Pool", "--body", "It is small.")
    folder.run("migrate")
    folder.run("upgrade", "--no-update")
    assert len(folder.corpus().notes) == 1
    assert folder.json("doctor")["findings"] == []


def test_a_minimal_project_may_start_with_a_decision(folder):
    folder.run("init", "--minimal")
    folder.run("self-improve", "--type", "decision", "--title", "Use pools", "--body", "Always.")
    assert len(folder.corpus().notes) == 1
    folder.run("init")
    assert "GRAPH-002" not in [each["code"] for each in folder.json("doctor")["findings"]]


def test_minimal_keeps_the_settings_that_are_there(folder):
    folder.write(".pensieve/config.toml", "\ufeff[site]\r\nname = 'Ours'\r\n")
    folder.run("init", "--minimal")
    config = folder.corpus().config
    assert (config.seeds, config.site.name) == (False, "Ours")
