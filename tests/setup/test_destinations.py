import pytest

NOTE = ".pensieve/maxims/mine.md"
REFUSAL = "would take the place of a note"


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
    ["alias.md", "docs/shared.md", f"docs/../{NOTE}", ".pensieve/short-term/maxims/new.md"],
)
def test_a_note_is_known_by_any_path(folder, destination):
    note = folder.note("maxims/mine")
    (folder.root / "alias.md").symlink_to(note)
    note.with_name("linked.md").symlink_to(folder.write("docs/shared.md", "# Shared\n"))
    before = folder.snapshot()
    assert REFUSAL in folder.run("doctor", "--report", destination, code=1).stderr
    assert folder.snapshot() == before


@pytest.mark.parametrize("destination", ["report.md", ".pensieve/report.md"])
def test_an_earlier_report_is_replaced(folder, destination):
    folder.note("maxims/mine").with_name("dangling.md").symlink_to("nowhere.md")
    folder.write(destination, "Earlier")
    folder.run("doctor", "--fail-on", "never", "--report", destination)
    assert folder.read(destination).startswith("# ")
