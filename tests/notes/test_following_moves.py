"""Cited paths follow the code that has moved, through `doctor --fix`."""

import pytest

from tests.support import note_text

LINES = """\
`{0}/pool.py:3` and `{0}/` hold it.
Run `pytest {0} -q`, or **{0}/wire.py**.
All of `{0}/**/*.py`, and `{0}/{{pool,wire}}.py`.
See [the page](../../../{0}/README.md) and `{0}/[id]/page.py`.

```sh
cd {0} && python ./{0}/pool.py
```

`src/net/pool.py` was slow. `src/network/a.py` and `lib/src/net/pool.py` are others.

In `{0}`, `src/net/never.py` is no file.
"""
GUARDS = """
  - forbid: 'src/net'
    in: ['{0}/**', src/network]
    except:
      - {0}/wire.py
    message: Not src/net
  - forbid_file: 'src/net/**'"""
SETTINGS = '[[guards]]\nnote = "maxims/m"\nforbid = "src/net"\nin = "{0}"\n'


def move(folder):
    (folder.root / "lib").mkdir()
    folder.git("mv", "src/net", "lib/io")
    folder.commit()


@pytest.fixture
def project(folder):
    for name in ("pool.py", "wire.py", "early.py", "README.md", "[id]/page.py", "../network/a.py"):
        folder.write(f"src/net/{name}", f"# The text of {name}\n")
    folder.commit()
    folder.git("mv", "src/net/early.py", "src/early.py")
    folder.commit()
    return folder


def test_every_line_the_sources_and_the_guards_follow_a_folder(project):
    def files(place):
        sources = f'\n  - "{place}/**/*.py"\n  - {place}\n  - {place}/pool.py'
        return {
            "knowledge/a/content.md": note_text(
                "knowledge/a", LINES.format(place), sources=sources
            ),
            "maxims/m.md": note_text("maxims/m", "[[knowledge/a]]", guards=GUARDS.format(place)),
            "config.toml": SETTINGS.format(place),
        }

    for path, text in files("src/net").items():
        project.write(f".pensieve/{path}", text)
    project.commit()
    move(project)
    report = project.json("doctor", "--fix", code=None)
    for path, text in files("lib/io").items():
        assert project.read(f".pensieve/{path}") == text
    assert not {"CODE-001", "GUARD-002"} & {each["code"] for each in report["findings"]}


def test_included_documents_change_only_when_asked(project):
    before = {
        "CLAUDE.md": "@src/net/README.md\r\n\r\nSee `src/net/pool.py`.\r\n",
        "src/AGENTS.md": "See [it](net/pool.py) and `net/`.\n",
        ".claude/rules/r.md": '---\npaths: ["src/net/**"]\n---\nText.\n',
    }
    for path, text in before.items():
        project.write(path, text)
    project.run("include", "CLAUDE.md", "src/AGENTS.md", ".claude/rules")
    project.commit()
    move(project)
    findings = project.json("doctor", "--fix")["findings"]
    assert [each["code"] for each in findings if each["path"] == "CLAUDE.md"] == ["CODE-001"] * 2
    assert {path: project.read(path) for path in before} == before

    assert project.json("doctor", "--fix", "--included")["findings"] == []
    assert project.read("CLAUDE.md") == before["CLAUDE.md"].replace("src/net", "lib/io")
    assert project.read("src/AGENTS.md") == "See [it](../lib/io/pool.py) and `../lib/io/`.\n"
    assert '["lib/io/**"]' in project.read(".claude/rules/r.md")
    project.run("undo")
    assert {path: project.read(path) for path in before} == before


def test_the_finding_names_the_command_that_follows_the_move(project):
    project.note("knowledge/pool", "It is in `src/net/pool.py`.")
    project.commit()
    move(project)
    assert "Follow the move with `pensieve doctor --fix`" in project.run("doctor").stdout
