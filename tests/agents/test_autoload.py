"""What each agent loads by itself, and so need not be told."""

import pytest

from pensieve_docs import autoload
from pensieve_docs.autoload.imports import imports_in
from pensieve_docs.autoload.rule_scope import RuleScope, field_items

FILES = {
    "CLAUDE.md": "See @docs/a.md, `@docs/inert.md`\n@docs/a.md\n",
    "docs/a.md": "@b.md\n",
    "docs/b.md": "@a.md\n",
    "docs/inert.md": "x\n",
    "AGENTS.md": "x\n",
    "GEMINI.md": "@./docs/b.md\n",
    "svc/AGENTS.md": "x\n",
    "svc/CLAUDE.md": "x\n",
    ".claude/rules/all.md": "x\n",
    ".claude/rules/py.md": '---\npaths:\n  - "*.py"\n---\nx\n',
    ".cursor/rules/always.mdc": "---\nalwaysApply: true\n---\nx\n",
    ".cursor/rules/asked.mdc": "---\ndescription: x\n---\nx\n",
    ".github/instructions/py.instructions.md": "---\napplyTo: '**/*.py'\n---\nx\n",
}
IMPORTED = "docs/a.md docs/b.md"


@pytest.mark.parametrize(
    ("client", "at_start", "on_reading"),
    [
        (
            "claude",
            f"CLAUDE.md {IMPORTED} .claude/rules/all.md",
            "svc/CLAUDE.md .claude/rules/py.md",
        ),
        ("codex", "AGENTS.md", ""),
        (
            "copilot",
            f"AGENTS.md CLAUDE.md GEMINI.md {IMPORTED}",
            "svc/AGENTS.md svc/CLAUDE.md .github/instructions/py.instructions.md",
        ),
        ("cursor", "AGENTS.md CLAUDE.md .cursor/rules/always.mdc", "svc/AGENTS.md svc/CLAUDE.md"),
        ("gemini", f"GEMINI.md {IMPORTED}", ""),
        ("opencode", "AGENTS.md", "svc/AGENTS.md"),
    ],
)
def test_what_each_agent_loads(folder, client, at_start, on_reading):
    for path, text in FILES.items():
        folder.write(path, text)
    root = str(folder.root)
    assert autoload.loaded_files(client, folder.corpus().tree) == set(at_start.split())
    loaded = autoload.loaded_on_disk(client, root, root, [f"{root}/svc/z.py"])
    assert loaded == {*at_start.split(), *on_reading.split()}


def test_agents_md_is_a_fallback_or_is_overridden(folder):
    for path in ("AGENTS.md", "svc/AGENTS.md", "svc/AGENTS.override.md"):
        folder.write(path, "x\n")
    tree = folder.corpus().tree
    assert autoload.instruction_files("claude", tree, "svc") == ["AGENTS.md", "svc/AGENTS.md"]
    assert autoload.instruction_files("codex", tree, "svc") == [
        "AGENTS.md",
        "svc/AGENTS.override.md",
    ]
    (folder.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert autoload.loaded_files("claude", tree, "svc") == {"CLAUDE.md", "AGENTS.md"}


def test_imports_are_not_in_code_comments_or_addresses():
    text = "a@b.md `@c.md`\n```\n@d.md\n```\n<!-- @e.md -->\n- @../f\\ g.md#top @~/h.md @../../i.md"
    assert [(each.line, each.path) for each in imports_in(text, "x/CLAUDE.md")] == [(6, "f g.md")]


@pytest.mark.parametrize(
    ("paths", "covered"),
    [
        ('\n  - "*.ts"', True),
        ('\n  - "app/**"  # the app', True),
        (' ["/web/**"]', True),
        (" app", True),
        (' "docs/**, WEB/**/*.{ts,tsx}"', True),
        ('\n- "./web/**"', False),
        (" app/*.ts", False),
        (' [\n  "web/**",\n  "!x.ts"\n]', False),
    ],
)
def test_claude_matches_as_git_does(paths, covered):
    typed = field_items(f"---\npaths:{paths}\nname: y\n---\n", "paths")
    assert RuleScope(".claude/rules/a.md", typed).covers("web/app/x.ts") is covered
    nested = RuleScope("pkg/.claude/rules/a.md", typed)
    assert (nested.covers("pkg/web/app/x.ts"), nested.covers("web/app/x.ts")) == (covered, False)


def test_a_hook_gives_only_what_is_not_loaded(folder, agent):
    folder.write("svc/z.py", "z = 1\n")
    folder.write("CLAUDE.md", "@svc/imported.md\n\nRun COPIED before you edit `svc/z.py`.\n")
    folder.write(".ruler/a.md", "Run COPIED before you edit `svc/z.py`.\n")
    folder.write("svc/imported.md", "---\ndeliver: true\n---\nKeep `svc/z.py` IMPORTED.\n")
    folder.write("svc/AGENTS.md", "# Svc\n\nNESTED: never edit `svc/z.py` by hand.\n")
    folder.write(".claude/rules/a.md", "---\npaths: [SVC/**]\n---\nAlways use RULE.\n")
    folder.write(".claude/rules/b.md", "---\npaths: [svc/**, '!z.py']\n---\nUse EXCEPTED.\n")
    folder.commit()
    folder.run("include", "--all")
    folder.run("include", "svc/imported.md")

    def words(told):
        every = ("COPIED", "IMPORTED", "NESTED", "RULE", "EXCEPTED")
        return [word for word in every if word in told]

    assert words(agent.reads("svc/z.py")) == ["NESTED"]
    assert words(agent.but(session_id="shell").runs("cat svc/z.py")) == ["NESTED", "RULE"]
    assert "IMPORTED" in agent.but(session_id="codex", turn_id="1").runs("cat svc/z.py")


def test_include_finds_agents_files_and_publishes_none(folder):
    offered = {
        "tests/AGENTS.md": "tests/AGENTS.md",
        "templates/web/CLAUDE.md": "templates/web/CLAUDE.md",
        "CONTRIBUTING.md": "CONTRIBUTING.md",
        ".claude/skills/ship/SKILL.md": ".claude/skills",
        "tools/skills/lint/SKILL.md": "tools/skills",
        ".clinerules": ".clinerules",
        "api/.cursorrules": "api/.cursorrules",
        ".windsurf/rules/a.md": ".windsurf/rules",
        ".kiro/steering/a.md": ".kiro/steering",
        ".ruler/AGENTS.md": ".ruler",
        ".rulesync/rules/a.md": ".rulesync/rules",
    }
    others = [
        "vendor/x/AGENTS.md",
        "tests/fixtures/x/AGENTS.md",
        ".agents/skills/pensieve/SKILL.md",
    ]
    for path in (*offered, *others):
        folder.write(path, "# Rules\n\nUse tabs.\n")
    (folder.root / ".agents/skills/ship").symlink_to("../../.claude/skills/ship")
    folder.commit()
    rows = folder.json("include", "--all")["collections"]
    assert {row["path"]: row["publish"] for row in rows} == dict.fromkeys(offered.values(), False)
    assert {note.path for note in folder.corpus().files} == set(offered)


@pytest.mark.parametrize(
    ("path", "field"),
    [
        (".archgate/adrs/ARCH-001-a.md", "files"),
        (".kiro/steering/a.md", "fileMatchPattern"),
        (".windsurf/rules/a.md", "globs"),
        (".clinerules/a.md", "paths"),
    ],
)
def test_a_rules_globs_are_its_sources(folder, path, field):
    folder.write(path, f'---\n{field}: ["src/**/*.py"]\n---\n\n# Rule\n\nOne file each.\n')
    folder.commit()
    folder.run("include", "--all")
    assert folder.json("show", path)["sources"] == ["src/**/*.py"]
