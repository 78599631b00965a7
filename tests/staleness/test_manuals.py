import pytest

from pensieve_docs.staleness import Scan

CODE = """\
export function loadUser() {}
const options = {
  retryLimit: 1,
  updateOnChanges: true,
  key: process.env.MAPS_API_KEY,
}
"""


def lose_the_code(folder, text):
    """Write `text` as a manual, as agents' instructions and as a note, and then delete the code."""
    tables = [f'[[include]]\npath = "{path}"\n' for path in ("docs", "AGENTS.md")]
    folder.write(".pensieve/config.toml", "".join(tables))
    folder.write("packages/cli/src/index.ts", CODE)
    folder.write("tests/helpers.ts", "function makeFakeServer() {}\n")
    folder.write("setup.sh", "true\n")
    folder.write("packages/cli/main.ts", "start()\n")
    folder.write("docs/guide.md", f"# Guide\n\n{text}\n")
    folder.write("AGENTS.md", f"# Agents\n\n{text}\n")
    folder.note("knowledge/own", text)
    folder.commit()
    folder.git("rm", "packages/cli/src/index.ts", "tests/helpers.ts", "setup.sh")


@pytest.mark.parametrize(
    ("text", "counts_in_a_manual"),
    [
        ("See `packages/cli/src/index.ts`.", True),
        ("In `packages/cli/`, see `src/index.ts`.", True),
        ("See `src/index.ts`.", False),
        ("Run `setup.sh`.", False),
        ("Call `loadUser`.", True),
        ("```ts\nloadUser()\n```", False),
        ("Call `makeFakeServer`.", False),
        ("Set `updateOnChanges`.", True),
        ("Set `retryLimit`.", False),
        ("Set `MAPS_API_KEY`.", False),
    ],
)
def test_a_manual_needs_more_evidence_than_a_note(folder, text, counts_in_a_manual):
    lose_the_code(folder, text)
    corpus = folder.corpus()
    stale = {corpus.notes[key].path for key in Scan(corpus).freshness(["CODE-001"]).reasons}
    assert stale - {"docs/guide.md"} == {"AGENTS.md", ".pensieve/knowledge/own/content.md"}
    assert ("docs/guide.md" in stale) == counts_in_a_manual


def test_a_bare_file_name_is_rewritten_neither_in_a_sample_nor_in_a_manual(project):
    project.write(".pensieve/config.toml", '[[include]]\npath = "docs"\n')
    project.write("cli/validate.ts", "export const start = 1\n")
    project.write("docs/guide.md", "# Guide\n\nWe have `cli/`. Commit your `validate.ts`.\n")
    project.note("knowledge/sample", "```text\nMany changes in validate.ts\n```")
    project.note("knowledge/prose", "It starts in `validate.ts`.")
    project.commit()
    project.git("mv", "cli/validate.ts", "cli/doctor.ts")
    assert [move.key for move in Scan(project.corpus()).moved_citations()] == ["knowledge/prose"]
