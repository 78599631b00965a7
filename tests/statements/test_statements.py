"""CODE-004 and STR-704, through the doctor, on files that never were true."""

import json

import pytest

from pensieve_docs.doctor import examine

CLI = """\
import click
@cli.command()
def serve(): ...
@cli.command("set-key")
def store(): ...
@queue_app.command("list")
def list_jobs(): ...
@queue_app.command()
def drain(): ...
cli.add_typer(queue_app, name="queue")
"""
FILES = {
    ".gitignore": "dist/\n*.log\n",
    "Makefile": "# deploy is manual\nGOALS = fmt\nlint $(GOALS):\n\techo ship\ndocker-%:\n",
    "justfile": 'bench size="1":\n    echo\n',
    "noxfile.py": "def unit_tests(session): ...\n",
    "tox.ini": "[testenv:docs]\n",
    "pyproject.toml": '[project]\nrequires-python = ">=3.12"\nscripts = {jobs = "app.cli:cli"}\n'
    "optional-dependencies = {Fast_Json = []}\n[dependency-groups]\nqa = []\n",
    "web/package.json": json.dumps({"scripts": {"lint": ""}, "dependencies": {"react": "^19.1"}}),
    "Dockerfile": "FROM python:3.13-slim\n",
    "src/app/cli.py": CLI,
    "src/app/names.py": 'ALIASES = ["up"]\n',
    "web/api.ts": "export function load() {}\nexport interface Page {}\n",
    "docs/guide.md": "# Guide\n",
}
TREE = "```\n{}\n├── src/\n│   └── app/   # Code\n├── docs/\n{}\n```"
JOBS = "`jobs serve`, `jobs set-key`, `jobs queue list`, `jobs queue drain`, "
OUTLINE = "```ts\nexport function load(): Page\nexport interface Page {{}}\n{}\n```"


def found(folder, code="CODE-004"):
    return [each for each in examine(folder.corpus()).findings if each.code == code]


@pytest.fixture
def project(folder):
    for path, text in FILES.items():
        folder.write(path, text)
    folder.note("knowledge/a", "Run `make nothing`.")
    folder.commit()
    return folder


WRONG = {
    TREE.format(".", "└── old/\n    └── b.py"): "old",
    TREE.format("jobs/", "└── setup.cfg"): "setup.cfg",
    "```\nsrc/\n  app/      Code\n  jobs.py   Old\n```": "src/jobs.py",
    "Tests are `src/app/*_test.py`.": "src/app/*_test.py",
    "See `docs/{lang}/guide.md`.": "docs/{lang}/guide.md",
    "Read @docs/spec.md.": "docs/spec.md",
    "Run `make deploy`.": "deploy",
    "```sh\ncd web && make ship V=1  # Last\n```": "ship",
    "Run `just release`.": "release",
    "Run `npm run e2e`.": "e2e",
    "Run `pnpm db:seed`.": "db:seed",
    "Run `uv run nox -s types`.": "types",
    "Run `tox -e py312-style`.": "py312-style",
    'Run `pip install -e ".[fast-json,qa]"`.': "extra qa",
    "Run `uv sync --group docs`.": "group docs",
    JOBS + "`jobs restart`.": "jobs restart",
    JOBS + "`jobs queue serve`.": "jobs queue serve",
    "Requires Python 3.10+.": "Python 3.10",
    "The site is React 18 with Vite.": "React 18",
    "The Dockerfile starts from python:3.11-slim.": "python:3.11-slim",
    OUTLINE.format("export function save(page: Page): void"): "save",
    "```python\nfrom app.cli import serve, shutdown\n```": "shutdown",
}
RIGHT = [
    TREE.format(".", "├── dist/\n├── my_module/\n├── cache/  # Optional\n└── ..."),
    "```\nsrc/\n├── hooks/\n└── pages/\n```",
    TREE.format("your-project/", "└── settings.json"),
    "See `src/**/*.py`, `app/*.py`, `src/*.log`, `vendor/*.c` and `*.spec.js`.",
    "Ask @ann about @scope/kit, or read @docs/guide.md, `@docs/a.md` and @dist/b.md.",
    "Run `make lint`, `make fmt`, `make docker-up`, `make my-target` and `make app.o`.",
    "```\nmake sure that it works\n```",
    "`make deploy` was removed.",
    "Run `just bench`, `pnpm vitest`, `pnpm lint`, `nox -s unit-tests` and `tox -e py312,docs`.",
    JOBS + "`jobs up`, `jobs help`.",
    "Run `jobs report` or `jobs export`.",
    "Requires Python 3.12 or later. We test with Python 3.13.",
    "Write unions with a bar (Python 3.10+). The language changed in Python 3.9.",
    "The site is React 19.0, and came from React 18.",
    OUTLINE.format("export function save(page: Page) {\n  return page\n}"),
    "```ts\nexport function open(): void\nexport function shut(): void\nexport type Door = 1\n```",
]


def test_each_kind_of_wrong_statement_and_its_right_look_alikes(project):
    texts = [*WRONG, *RIGHT]
    tables = ""
    for number, text in enumerate(texts):
        project.write(f".case{number}/AGENTS.md", f"# Rules\n\n{text}\n")
        tables += f'[[include]]\npath = ".case{number}/AGENTS.md"\n'
    project.write(".pensieve/config.toml", tables)
    subjects = {text: [] for text in texts}
    for each in found(project):
        number = int(each.path.partition("/")[0].removeprefix(".case"))
        subjects[texts[number]].append(each.subject.removeprefix(f".case{number}/"))
    assert subjects == {text: [WRONG[text]] if text in WRONG else [] for text in texts}


def test_a_file_at_the_root_is_checked_without_being_included_and_lists_its_lines(project):
    project.write(
        "AGENTS.md", "# Rules\r\n\r\nRun `make deploy`.\r\n\r\nThen `make deploy -j`.\r\n"
    )
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    findings = project.json("doctor", code=None)["findings"]
    [finding] = [each for each in findings if each["code"] == "CODE-004"]
    assert (finding["path"], finding["line"], finding["lines"]) == ("AGENTS.md", 3, [3, 5])
    project.write("Makefile", "deploy:\n")
    assert not found(project)


def test_what_history_explains_is_reported_once_and_keep_accepts_the_rest(project):
    project.write("AGENTS.md", "# Rules\n\nRun `just bench`, then `just release`.\n")
    project.run("include", "AGENTS.md")
    project.commit()
    project.write("justfile", "other:\n    echo\n")
    project.commit()
    assert [(each.subject, each.lines) for each in found(project, "CODE-001")] == [("bench", (3,))]
    [finding] = found(project)
    assert finding.subject == "release"
    project.run("refine", "keep", finding.key)
    assert [each.baselined for each in found(project)] == [True]


def test_rules_and_skills_need_more_evidence(project):
    project.write(".claude/rules/dead.md", '---\npaths: ["./src/**"]\n---\nText.\n')
    project.write(".claude/rules/live.md", '---\npaths: ["src/**", "lib/**"]\n---\n`make deploy`\n')
    own = "`make lint`, `make fmt`, `make deploy`\n"
    project.write(".claude/skills/ship/SKILL.md", own)
    project.write("skills/sold/SKILL.md", own)
    project.run("include", ".claude/rules", ".claude/skills", "skills")
    assert [(each.path, each.subject) for each in found(project)] == [
        (".claude/rules/dead.md", "./src/**"),
        (".claude/skills/ship/SKILL.md", "deploy"),
    ]


def test_tasks_from_a_file_out_of_sight_are_not_judged(project):
    project.write("Makefile", "include $(TOOLS)/common.mk\n")
    project.write("AGENTS.md", "Run `make deploy`.\n")
    assert not found(project)


def test_the_line_at_which_an_agent_stops_reading(project):
    kilobyte = "x" * 1023 + "\n"
    project.write("AGENTS.md", kilobyte * 30)
    project.write("web/AGENTS.md", kilobyte * 3)
    project.write("docs/AGENTS.md", kilobyte * 2)
    assert [(each.path, each.line) for each in found(project, "STR-704")] == [("web/AGENTS.md", 3)]
    project.write(".codex/config.toml", "project_doc_max_bytes = 65536\n")
    assert not found(project, "STR-704")


def test_no_commit_is_needed_and_an_unreadable_file_is_passed_over(folder):
    folder.git("init")
    folder.note("knowledge/a")
    folder.write("Makefile", "lint:\n")
    folder.write("AGENTS.md", "Run `make deploy`.\n")
    folder.write("GEMINI.md", b"\xff\xfe\x00")
    assert [each.subject for each in found(folder)] == ["deploy"]


def test_a_group_that_is_imported_under_the_name_of_another_keeps_its_commands(project):
    project.write("src/app/queue.py", '@app.command("pause")\ndef pause(): ...\n')
    project.write("src/app/cli.py", f"from app.queue import app as queue_app\n{CLI}")
    project.write("AGENTS.md", JOBS + "`jobs queue pause`.\n")
    assert not found(project)
