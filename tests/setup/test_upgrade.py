import json
import shutil
import sys
import sysconfig
import venv
from functools import partial
from pathlib import Path

import pytest
import yaml

from pensieve_docs import __version__
from pensieve_docs.agents.install import install
from pensieve_docs.corpus import seeds, site_configs
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import origin
from pensieve_docs.system.origin import Origin
from pensieve_docs.tools import init, upgrade
from pensieve_docs.tools.shared import generated_text, project_files
from pensieve_docs.tools.shared.apply import apply
from pensieve_docs.tools.shared.reports import ReportFiles
from tests.support import REPOSITORY, Folder

COMMITTING = "pipelines/run-when-committing"
REFACTORING = "pipelines/run-when-refactoring"
FIXTURES = REPOSITORY / "tests/fixtures/v1/generated"
# Our dependencies come from the environment that runs the tests.
OFFLINE_PIP = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "PIP_NO_COMPILE": "0"}


def add(file, text):
    file.write_bytes(file.read_bytes() + text.encode())


def refresh(folder, *reset):
    return upgrade.refresh(folder.project, "0", reset, ReportFiles("upgrade")).result


@pytest.fixture
def templates(folder, tmp_path, monkeypatch):
    """Those of a later release, for `folder`, which this one set up."""
    apply(folder.project, "init", init.plan, creates=True)
    copy = shutil.copytree(REPOSITORY / "templates", tmp_path / "t", ignore=lambda *_: ["site"])
    for module in (seeds, generated_text):
        monkeypatch.setattr(module, "TEMPLATES", copy)
    return copy


@pytest.fixture
def upstream(tmp_path):
    repository = Folder(tmp_path / "upstream")
    repository.write("README.md", "One")
    repository.commit()
    return repository


def clone_of(upstream):
    upstream.git("clone", ".", "../clone")
    return Folder(upstream.root.parent / "clone")


@pytest.mark.parametrize("kind", ["git", "checkout"])
def test_the_new_code_refreshes_the_seeds(folder, upstream, tmp_path, kind):
    for name in ("pensieve_docs", "plugins", "templates"):
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(REPOSITORY / name, upstream.root / name, ignore=ignore)
    for name in ("pyproject.toml", "schema.json"):
        shutil.copy(REPOSITORY / name, upstream.root)
    upstream.commit()
    places = {"base": tmp_path / "env", "platbase": tmp_path / "env"}
    venv.create(places["base"], symlinks=sys.platform != "win32")
    Path(sysconfig.get_path("purelib", vars=places), "ours.pth").write_text(
        sysconfig.get_path("purelib")
    )
    python = Path(sysconfig.get_path("scripts", vars=places), "python")
    address = f"git+{upstream.root.as_uri()}" if kind == "git" else clone_of(upstream).root
    folder.call(python, "-m", "pip", "install", "--no-deps", address, env=OFFLINE_PIP)
    folder.call(python, "-m", "pensieve_docs", "init")
    add(upstream.root / f"templates/seeds/{COMMITTING}.md", "\nA new step.\n")
    if kind == "checkout":  # The other case is the harder one: new code under the same number.
        upstream.write("pensieve_docs/__init__.py", '__version__ = "99.0"\n')
    latest = upstream.commit()

    command = [python, "-m", "pensieve_docs", "upgrade", "--format=json"]
    result = json.loads(folder.call(*command, env=OFFLINE_PIP | {"PIP_NO_DEPS": "1"}).stdout)

    assert result["previous_version"].startswith(__version__)
    assert result["version"] == (f"{__version__} ({latest[:7]})" if kind == "git" else "99.0")
    assert folder.read(f".pensieve/{COMMITTING}.md").endswith("A new step.\n")
    assert (latest in folder.read("noxfile.py")) == (kind == "git")
    assert json.loads(folder.read(".pensieve/.state/pensieve-upgrade-summary.json")) == result


def test_a_git_url_is_followed_by_fast_forward_only(upstream):
    first = upstream.git("rev-parse", "HEAD")
    source = Origin("git", upstream.root.as_uri(), first, revision=first)
    assert "nothing newer" in upgrade.update(source).message
    second = upstream.commit()
    assert second[:7] in upgrade.update(source, dry_run=True).message
    upstream.git("switch", "--orphan", "rewritten")
    upstream.commit("Another history")
    with pytest.raises(PensieveError, match=r"(?s)no fast-forward.*install --force-reinstall"):
        upgrade.update(source)


def test_a_diverged_checkout_is_left_alone(upstream):
    clone = clone_of(upstream)
    source = Origin("checkout", clone.root.as_uri(), editable=True)
    mine = clone.commit("Mine")
    assert "up to date" in upgrade.update(source).message
    upstream.commit("Theirs")
    with pytest.raises(PensieveError, match=r"(?s)diverged.*pull --rebase"):
        upgrade.update(source)
    assert clone.git("rev-parse", "HEAD") == mine


def test_otherwise_it_says_what_to_run(upstream, tmp_path):
    for source in (
        None,
        Origin("archive", "file:///a.whl"),
        Origin("checkout", upstream.root.as_uri()),
    ):
        installed, message = upgrade.update(source)
        assert not installed
        assert "pip install" in message
        assert "install pensieve" not in message
    with pytest.raises(PensieveError, match="--no-update"):
        upgrade.update(Origin("git", (tmp_path / "gone").as_uri(), "abc"))


def test_edited_seeds_are_kept_until_reset(folder, templates):
    for key in (COMMITTING, REFACTORING):
        add(templates / f"seeds/{key}.md", "Newer\n")
    unedited, edited = (f".pensieve/{key}.md" for key in (COMMITTING, REFACTORING))
    folder.write(unedited, folder.read(unedited).replace("\n", "\r\n"))
    add(folder.root / edited, "Mine\n")

    result = refresh(folder)

    assert result.refreshed == [unedited]
    assert folder.read(unedited).endswith("]]\r\nNewer\r\n")
    assert folder.read(edited).endswith("Mine\n")
    assert "\n-Mine\n+Newer\n" in result.as_text()
    assert refresh(folder, "run-when-refactoring")[2:4] == ([edited], [])
    assert seeds.state_of(folder.corpus(), REFACTORING) == seeds.SeedState.CURRENT


def test_an_absent_seed_comes_back_only_on_request(folder, templates):
    key = seeds.KEYS[-1]
    (folder.root / f".pensieve/{key}.md").unlink()
    assert refresh(folder).refreshed == []
    assert refresh(folder, key).refreshed == [f".pensieve/{key}.md"]
    with pytest.raises(PensieveError, match="is not a seed"):
        refresh(folder, "knowledge/other")


def test_generated_files_are_refreshed_unless_edited(folder, templates):
    for name in ("routes.md", "mkdocs.yml.in", "noxfile.py.in"):
        add(templates / "project" / name, "# Newer\n")
    folder.write("mkdocs.yml", folder.read("mkdocs.yml").replace('"project"', "Renamed"))
    folder.write("CLAUDE.md", "Mine\n" + folder.read("CLAUDE.md").replace("- commit,", "- save,"))
    folder.write("AGENTS.md", folder.read("AGENTS.md").replace("Before", "Ere"))
    add(folder.root / "noxfile.py", "# Mine\n")

    result = refresh(folder)

    assert result.refreshed == ["mkdocs.yml", "CLAUDE.md"]
    assert [change.path for change in result.kept] == ["noxfile.py", "AGENTS.md"]
    assert "site_name: Renamed" in folder.read("mkdocs.yml")
    assert all(text in folder.read("CLAUDE.md") for text in ("Mine\n", "- save,", "# Newer"))


def test_a_shared_address_is_not_replaced_by_a_local_one(folder, monkeypatch):
    monkeypatch.setattr(origin, "shareable", lambda: Origin("git", "https://example.com/p", "ab"))
    apply(folder.project, "init", init.plan, creates=True)
    monkeypatch.setattr(origin, "shareable", lambda: Origin("checkout", "file:///mine"))
    assert refresh(folder).refreshed == []


def test_what_the_first_release_wrote_counts_as_unedited(folder):
    for name in ("routes.txt", "noxfile.txt", "mkdocs.txt"):
        assert generated_text.is_unedited((FIXTURES / name).read_text("utf-8"))
    key = "maxims/reduce-complexity-before-adding-branches"
    folder.write(f".pensieve/{key}.md", (FIXTURES / "seed.txt").read_bytes())
    assert seeds.state_of(folder.corpus(), key).name in ("CURRENT", "OLDER")


def test_an_unedited_skill_is_refreshed_and_keeps_its_command(folder, templates):
    apply(folder.project, "install", partial(install, command="poetry run pensieve"))
    claude, codex, _ = project_files.SKILL_PATHS.values()
    add(folder.root / codex, "Mine.\n")
    add(templates / "agents/SKILL.md", "New: `$command status`\n")
    result = refresh(folder)
    assert result.refreshed == [claude]
    assert folder.read(claude).endswith("New: `poetry run pensieve status`\n")
    assert [change.path for change in result.kept] == [codex]
    assert "--reset-seed" not in result.as_text()


@pytest.mark.parametrize("own_line", ["", "site_url: https://example.com/"])
def test_the_first_release_s_mkdocs_file_is_mended_even_if_edited(folder, own_line):
    folder.note("knowledge/a")
    folder.write("mkdocs.yml", (FIXTURES / "mkdocs.txt").read_text("utf-8") + own_line)
    assert list(site_configs.exposing_notes(folder.corpus()))

    refresh(folder)

    assert yaml.safe_load(folder.read("mkdocs.yml"))["exclude_docs"] == "*"
    assert own_line in folder.read("mkdocs.yml")
    assert folder.read(".gitignore") == "/site/\n"
    assert refresh(folder).refreshed == []


def test_a_mkdocs_file_with_its_own_exclusions_gets_advice(folder):
    folder.note("knowledge/a")
    text = "docs_dir: .pensieve\nexclude_docs: drafts/\nplugins: [pensieve]\n"
    folder.write("mkdocs.yml", text)
    assert "a line that is just `*`" in folder.run("upgrade", "--no-update").stderr
    assert folder.read("mkdocs.yml") == text


def test_the_first_release_s_noxfile_keeps_its_address_and_leaves_the_header(folder, monkeypatch):
    monkeypatch.setattr(origin, "shareable", lambda: None)
    folder.note("knowledge/a")
    old = (FIXTURES / "noxfile.txt").read_text("utf-8")
    folder.write("noxfile.py", old)
    refresh(folder)
    assert f'REQUIREMENT = "{project_files.requirement_in(old)}"' in folder.read("noxfile.py")
    assert '# dependencies = ["nox"]' in folder.read("noxfile.py")


def test_an_earlier_install_gains_the_new_hooks(folder):
    folder.note("knowledge/a")
    start = [{"hooks": [{"type": "command", "command": "pensieve-hook"}]}]
    folder.write(".claude/settings.json", json.dumps({"hooks": {"SessionStart": start}}))
    folder.run("upgrade", "--no-update")
    assert "UserPromptSubmit" in json.loads(folder.read(".claude/settings.json"))["hooks"]


def test_an_unedited_pipeline_of_the_first_release_is_refreshed(folder):
    folder.note("knowledge/a")
    for name in ("pensieve.yml", "pensieve-report.yml"):
        released = REPOSITORY / "tests/changes/released_pipelines" / name
        folder.write(f".github/workflows/{name}", released.read_bytes())
    folder.commit()
    assert "pull_request_target" in folder.read(".github/workflows/pensieve-report.yml")
    refresh(folder)
    assert "pull_request_target" not in folder.read(".github/workflows/pensieve-report.yml")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("edit", ["", "Ask Kim first.\n"])
def test_the_numbered_comments_of_an_earlier_block_go(folder, edit, line_end):
    folder.run("init")
    released = (REPOSITORY / "tests/fixtures/v2/generated/routes.md").read_text("utf-8")
    text = "Mine\n<!-- 1 -->\n" + released.replace("<!-- 4 -->\n", f"<!-- 4 -->\n{edit}")
    folder.write("AGENTS.md", text.replace("\n", line_end))
    refresh(folder)
    new = folder.read("AGENTS.md").replace(line_end, "\n")
    if edit:
        assert edit in new
    else:
        assert new == "Mine\n<!-- 1 -->\n" + folder.read("CLAUDE.md")
    assert new.count("<!-- ") == 4  # The user's own, the two markers, and the stamp.
    assert new.count("run-when-") == 4
    assert "numbered" not in new
    assert "\r" not in new
