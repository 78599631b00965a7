from datetime import date
from pathlib import Path

import pytest

from pensieve_docs.corpus import seeds
from pensieve_docs.doctor import examine
from pensieve_docs.schema import SCHEMA
from pensieve_docs.tools import init, migrate
from pensieve_docs.tools.migrate.scripts import modernised
from pensieve_docs.tools.shared.apply import apply
from tests.support import Folder, note_text

OLD = ".claude/skills/pensieve"


def migrated(folder, **options):
    """Migrate, and check the two promises: no byte is lost, and a second run changes nothing."""
    before = folder.snapshot()
    outcome = migrate.run(folder.project, **options)
    after = folder.snapshot()
    for path, data in before.items():
        if after.get(path) != data:
            assert (folder.root / outcome.result.backup / path).read_bytes() == data
    assert migrate.run(folder.project, **options).changes == ()
    assert folder.snapshot() == after
    assert (outcome.result.backup or "") in folder.read(
        ".pensieve/.state/pensieve-migrate-report.md"
    )
    return outcome


def steps(outcome, action):
    return {step.path: step.destination for step in outcome.result.steps if step.action == action}


def codes(folder, *severities):
    return sorted(f.code for f in examine(folder.corpus()).findings if f.severity in severities)


def test_a_real_legacy_folder_migrates_to_no_must_fix(ai_tools):
    maxims = {p.name: p.read_bytes() for p in (ai_tools.root / OLD / "maxims").iterdir()}
    outcome = migrated(ai_tools)
    assert codes(ai_tools, "MUST_FIX", "SHOULD_FIX") == ["STR-701"]
    assert not (ai_tools.root / OLD).exists()
    assert {
        p.name: p.read_bytes() for p in (ai_tools.root / ".pensieve/maxims").iterdir()
    } == maxims
    assert OLD not in ai_tools.read(".pensieve/pipelines/run-when-reviewing-code.md")
    assert "\n+   pensieve status\n" in outcome.as_text()
    assert "Phase 1" not in ai_tools.read(".pensieve/pipelines/run-when-committing.md")


def test_a_real_current_folder_changes_only_where_it_must(virtuoso):
    before = virtuoso.snapshot()
    outcome = migrated(virtuoso)
    changed = {path for path, data in before.items() if virtuoso.snapshot()[path] != data}
    assert changed == {".pensieve/pipelines/run-when-committing.md", ".pensieve/state.md"}
    assert outcome.caused == []
    assert codes(virtuoso, "MUST_FIX") == ["GRAPH-002"] * 3
    assert not {"STR-201", "STR-203", "STR-601"} & set(codes(virtuoso, "SHOULD_FIX"))


@pytest.mark.parametrize("old", SCHEMA.legacy.folders)
def test_every_layout(folder, old):
    files = {
        "maxims/custom.md": "\ufeff# 我的准则\r\nSee [[pipelines/review]].\r\n",
        "maxims/_system.md": "generated",
        "decisions/2025-02-03-queue.md": "# Queue\nBased on: [[knowledge/db]]\n",
        "knowledge/db/content.md": "# Database\n![Plan](source/plan.png)\n",
        "knowledge/db/source/plan.png": b"\x89PNG\0",
        "pipelines/review.md": "# Our review\n[[db]]\n",
        "pipelines/pipeline.deploy.md": f"# Deploy\n[First](review.md) {old}/scripts/tidy.sh\n",
        "loop/run/notes.md": "a run",
        "scripts/tidy.sh": "echo",
        "SKILL.md": "# Auto Generated",
        "README.md": "generated",
        "graph.md": "generated",
    }
    for path, content in files.items():
        folder.write(f"{old}/{path}", content)
    folder.commit(when="2025-06-07T12:00:00")

    migrated(folder)

    notes = folder.corpus().notes
    assert set(notes) - set(seeds.KEYS) == {
        "maxims/custom",
        "decisions/2025-02-03-queue",
        "knowledge/db",
        "pipelines/run-when-deploy",
    }
    assert notes["pipelines/run-when-reviewing-code"].title == "Our review"
    assert (notes["maxims/custom"].title, notes["maxims/custom"].created) == (
        "我的准则",
        date(2025, 6, 7),
    )
    assert notes["pipelines/run-when-deploy"].created == date(2025, 6, 7)
    assert examine(folder.corpus()).graph.unresolved == 0
    assert codes(folder, "MUST_FIX") == []
    assert folder.read(".pensieve/loop/run/notes.md") == "a run"
    assert " .pensieve/scripts/tidy.sh" in folder.read(notes["pipelines/run-when-deploy"].path)
    assert not (folder.root / old).exists()


def test_both_sides_of_a_conflict_are_kept(folder):
    for base, text in ((".pensieve", "New"), (OLD, "Old"), ("skills/pensieve", "Older")):
        body = f"{text} ![](plan.png)"
        folder.write(f"{base}/knowledge/db/content.md", note_text("knowledge/db", body))
        folder.write(f"{base}/knowledge/db/plan.png", text)
        folder.write(f"{base}/maxims/same.md", "# Same\n")

    outcome = migrated(folder)

    for name, text in (("db", "New"), ("db-legacy", "Old"), ("db-legacy-2", "Older")):
        assert f"\n{text} ![]" in folder.read(f".pensieve/knowledge/{name}/content.md")
        assert folder.read(f".pensieve/knowledge/{name}/plan.png") == text
    assert len(steps(outcome, "duplicate")) == 2
    assert codes(folder, "MUST_FIX", "SHOULD_FIX") == ["STR-701"]


@pytest.mark.parametrize("base", [OLD, ".pensieve"])
@pytest.mark.parametrize(("edited", "name"), [(False, "code"), (True, "code-legacy")])
def test_a_customised_pipeline_displaces_only_an_unedited_seed(folder, base, edited, name):
    apply(folder.project, "init", init.plan, creates=True)
    seed = ".pensieve/pipelines/run-when-reviewing-code.md"
    folder.write(seed, folder.read(seed) + "Mine\n" * edited)
    folder.write(f"{base}/pipelines/review.md", "# Ours\n[[taste-review]]\n")

    migrated(folder)

    assert folder.corpus().notes[f"pipelines/run-when-reviewing-{name}"].title == "Ours"
    assert folder.read(seed).endswith("Mine\n") == edited
    assert codes(folder, "MUST_FIX", "SHOULD_FIX") == ["FM-406"]


def test_names_as_people_type_them(folder):
    folder.write(f"{OLD}/Pipelines/Review.MD", "# Review\n[[run-when-发布 流程]]\n")
    folder.write(f"{OLD}/Pipelines/发布 流程.md", "# 发布\n[[pipelines/Review]]\n")
    migrated(folder)
    assert folder.corpus().find("run-when-发布 流程").path.startswith(".pensieve/pipelines/")
    assert codes(folder, "MUST_FIX") == []


def test_links_to_code_still_lead_there(folder):
    folder.write("src/a b.py", "")
    folder.write(f"{OLD}/maxims/m.md", "# M\n[code](../../../../src/a%20b.py#L1)\n")
    migrated(folder)
    assert "[code](../../src/a%20b.py#L1)" in folder.read(".pensieve/maxims/m.md")


def test_what_is_not_legacy_data_stays(folder):
    staying = [f"{OLD}/.src/run.sh", f"{OLD}/README.md", f"{OLD}/docs/a.md"]
    staying += ["skills/pensieve/SKILL.md", ".claude/pensieve/SKILL.md", ".claude/pensieve/a.txt"]
    for path in (*staying, f"{OLD}/maxims/a.md", ".claude/pensieve/maxims/b.md"):
        folder.write(path, "# Text\n")
    migrated(folder)
    assert [path for path in sorted(folder.snapshot()) if "/pensieve/" in path] == sorted(staying)


def test_symlinks_lose_nothing(folder, tmp_path):
    folder.write(f"{OLD}/maxims/a.md", "# A\n")
    folder.write("docs/b.md", "# B\n")
    (tmp_path / "outside.md").write_text("# Outside\n")
    (folder.root / OLD / "knowledge").symlink_to("../../../docs")
    (folder.root / OLD / "maxims/out.md").symlink_to(tmp_path / "outside.md")
    (folder.root / "skills").mkdir()
    (folder.root / "skills/pensieve").symlink_to(f"../{OLD}")

    outcome = migrated(folder)

    assert set(folder.corpus().notes) - set(seeds.KEYS) == {"maxims/a", "knowledge/b"}
    assert folder.read("docs/b.md") == "# B\n"
    assert list(steps(outcome, "left")) == [f"{OLD}/maxims/out.md"]


def test_it_goes_ahead_and_lists_the_findings_that_it_causes(folder):
    folder.write(f"{OLD}/decisions/2025-01-01-alone.md", "# Alone\n")
    folder.write(f"{OLD}/maxims/gbk.md", "# 准则\n".encode("gbk"))
    folder.write(f"{OLD}/maxims/open.md", "---\ntitle: Open\n\nText\n")
    assert {"GRAPH-002", "IO-001", "FM-101"} <= {each.code for each in migrated(folder).caused}


def test_the_home_folder_is_copied_on_request_and_never_removed(folder, monkeypatch):
    home = Folder(Path.home())
    home.write(".claude/pensieve/maxims/mine.md", "# Mine\n[[pipelines/review]]\n")
    home.write(".claude/pensieve/pipelines/review.md", "# Review\n[[mine]]\n")
    before = home.snapshot()
    migrated(folder)
    assert "maxims/mine" not in folder.corpus().notes

    migrated(folder, from_home=True)

    assert "maxims/mine" in folder.corpus().notes
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "4000000000")
    assert migrate.run(folder.project, from_home=True).changes == ()
    migrate.run(home.project)
    assert home.snapshot().items() >= before.items()


def test_the_command_line_from_dry_run_to_undo(folder, tmp_path):
    folder.write(f"{OLD}/maxims/a.md", "# A\n")
    before = folder.snapshot()
    assert "+++ b/.pensieve/maxims/a.md" in folder.run("migrate", "--dry-run").stdout
    assert not (folder.root / ".pensieve").exists()

    paths = ["--backup-dir=../saved", "--report=../r.md", "--summary-json=../s.json"]
    result = folder.json("migrate", *paths)

    assert [f"../saved/{run.name}" for run in (tmp_path / "saved").iterdir()] == [result["backup"]]
    assert (folder.root / result["backup"] / OLD / "maxims/a.md").read_text() == "# A\n"
    assert all(
        result["backup"] in (tmp_path / name).read_text("utf-8") for name in ("r.md", "s.json")
    )
    folder.run("undo")
    assert folder.snapshot() == before


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            'bash "$PENSIEVE_SKILL_ROOT/.src/scripts/run-doctor.sh" --strict',
            "pensieve doctor --strict",
        ),
        ('bash "${PENSIEVE_SKILL_ROOT:-.}"/.src/init.sh && ls', "pensieve init && ls"),
        (
            'sh .src/maintain-state.sh \\\r\n  --note "a b" --event x\r\nNext',
            "pensieve status\r\nNext",
        ),
        ("Read `.src/tools/refine.md` first", "Read `pensieve refine --help` first"),
        ("先读.src/references/，再写", "先读pensieve self-improve --from-diff --type TYPE，再写"),
        (
            "1. Read `.src/tools/refine.md` and execute its Phase 1 (a.b) + 2. Then rest.\r\n",
            "1. Run `pensieve refine` (`pensieve refine --help` shows how). Then rest.\r\n",
        ),
        (
            "读取 `.src/tools/refine.md`，按其 Phase 1 执行。然后提交",
            "运行 `pensieve refine`（用法见 `pensieve refine --help`）。然后提交",
        ),
        ("Read `pensieve init --help` and follow it", "Read `pensieve init --help` and follow it"),
        ('"See <SYSTEM_SKILL_ROOT>/other.md."', '"See pensieve --help."'),
        ("<SYSTEM_SKILL_ROOT>/knowledge/a/content.md", ".pensieve/knowledge/a/content.md"),
        (f"`{OLD}/decisions/`", "`.pensieve/decisions/`"),
        (
            "`.src/tools/_refine.md`: read `_refine.md`, then `init.md`",
            "`pensieve refine --help`: read `pensieve refine --help`, then `init.md`",
        ),
        ("my.src/a and ~/.claude/pensieve/maxims", "my.src/a and ~/.claude/pensieve/maxims"),
    ],
)
def test_replacement_lines(old, new):
    assert modernised(old, ".pensieve/", ["decisions", "maxims"]) == new


def test_included_documents_are_left_alone(folder):
    folder.write("runbooks/review.md", "Run `bash .src/scripts/run-doctor.sh`.\n")
    folder.run("include", "runbooks", "--layer", "pipeline")
    folder.write(f"{OLD}/maxims/old.md", "# Old\n")
    paths = [change.path for change in migrated(folder).changes]
    assert ".pensieve/maxims/old.md" in paths
    assert not any(path.startswith("runbooks/") for path in paths)
