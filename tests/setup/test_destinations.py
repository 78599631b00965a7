import pytest

from pensieve_docs.cli.report_paths import require_replaceable
from pensieve_docs.errors import PensieveError

NOTE = ".pensieve/maxims/mine.md"
REFUSAL = "would take the place of a note"
TEXTS = {
    ".pensieve/state.md": "# Pensieve Project State\n",
    ".pensieve/knowledge/a/diagram.svg": "<svg/>",
    ".claude/skills/pensieve/maxims/old.md": "# Old\n",
    "README.md": "# Pensieve Docs\n",
    "package.json": '{"name": "app"}',
    "app.json": '{"status": "beta"}',
    "mine.md": "# Mine\n\n# Pensieve Doctor Report\n",
    "adoption.md": "# Pensieve Adoption Report\n",
}


@pytest.mark.parametrize(
    "command",
    [
        "doctor --fix --report",
        "doctor --summary-json",
        "doctor --graph-output",
        "migrate --report",
        "migrate --summary-json",
        "upgrade --no-update --report",
        "upgrade --no-update --summary-json",
    ],
)
def test_a_report_never_replaces_a_note(folder, command):
    folder.write(NOTE, "# Without frontmatter, so that there is something to fix\n")
    before = folder.snapshot()
    assert REFUSAL in folder.run(*command.split(), NOTE, code=1).stderr
    assert folder.snapshot() == before


@pytest.mark.parametrize(
    "destination",
    [
        "alias.md",
        "docs/shared.md",
        f"docs/../{NOTE}",
        ".pensieve/short-term/maxims/new.md",
        ".pensieve/config.toml",
        *TEXTS,
    ],
)
def test_nor_other_text_by_any_path(folder, destination):
    for path, text in TEXTS.items():
        folder.write(path, text)
    note = folder.note("maxims/mine")
    (folder.root / "alias.md").symlink_to(note)
    note.with_name("linked.md").symlink_to(folder.write("docs/shared.md", "# Shared\n"))
    with pytest.raises(PensieveError, match=REFUSAL):
        require_replaceable(folder.project, None, folder.root / destination)


@pytest.mark.parametrize("tool", ["doctor --fail-on never", "migrate", "upgrade --no-update"])
def test_an_empty_file_or_an_earlier_report_is_replaced(folder, tool):
    folder.note("maxims/mine")
    files = {"--report": folder.write("report.md", ""), "--summary-json": folder.root / "a.json"}
    if tool.startswith("doctor"):
        files["--graph-output"] = folder.root / ".pensieve/graph.md"
    folder.run(*tool.split(), *(f"{flag}={file}" for flag, file in files.items()))
    assert all(file.read_bytes().startswith((b"# Pensieve", b"{")) for file in files.values())
    require_replaceable(folder.project, *files.values())


@pytest.mark.parametrize(
    "start", ["# Pensieve Doctor 报告\r\n", "<!-- generated -->\n\n# Pensieve User Data Graph\n"]
)
def test_so_is_one_of_the_bash_tools(folder, start):
    folder.note("maxims/mine")
    folder.run("doctor", "--report", folder.write("report.md", start))
    assert folder.read("report.md").startswith("# Pensieve Doctor Report")


def test_a_report_stays_out_of_git(folder):
    with pytest.raises(PensieveError, match="only git may write"):
        require_replaceable(folder.project, folder.root / ".git/hooks/pre-commit")
