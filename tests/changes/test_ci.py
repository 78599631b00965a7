import shutil
import sys

import pytest
import yaml

from pensieve_docs.errors import PensieveError
from pensieve_docs.system import origin
from pensieve_docs.tools.admin.ci import updates, write_pipeline
from pensieve_docs.tools.admin.ci_pipeline import GITLAB_JOBS, Pipeline
from tests.support import REPOSITORY, Folder

SOURCE = "git+https://git.example.test/tools/pensieve-docs@v1"
BUILD, REPORT = ".github/workflows/pensieve.yml", ".github/workflows/pensieve-report.yml"


def write(folder, service="github", source=SOURCE, **options):
    return write_pipeline(folder.project, service, source=source, **options)


def test_this_repository_runs_what_the_command_writes():
    for path, text in Pipeline("github", ".", "main").files().items():
        assert (REPOSITORY / path).read_text("utf-8") == text, "Run `pensieve ci github --source .`"


@pytest.mark.skipif(not shutil.which("actionlint"), reason="there is no actionlint on PATH")
@pytest.mark.parametrize("publish", [False, True])
def test_actionlint_accepts_the_workflows(repo, publish):
    write(repo, publish=publish, branch="发布/1+1")

    tests = REPOSITORY / ".github/workflows/tests.yml"
    assert repo.call("actionlint", BUILD, REPORT, tests).stdout == ""


@pytest.mark.parametrize(
    ("service", "schema"), [("github", "github-workflows"), ("gitlab", "gitlab-ci")]
)
def test_the_service_s_schema_accepts_the_files(repo, service, schema):
    files = [
        repo.write(f"{publish}/{path}", text)
        for publish in (False, True)
        for path, text in Pipeline(service, SOURCE, "main", publish, "a b", "notes", True)
        .files()
        .items()
    ]

    checker = (sys.executable, "-m", "check_jsonschema", "--builtin-schema", f"vendor.{schema}")
    assert "ok" in repo.call(*checker, *files).stdout


@pytest.mark.parametrize("publish", [False, True])
def test_what_can_write_runs_nothing_from_a_pull_request(publish):
    files = Pipeline("github", SOURCE, "main", publish).files()
    build, report = yaml.safe_load(files[BUILD]), yaml.safe_load(files[REPORT])

    assert build["permissions"] == {"contents": "read"}
    assert not any("permissions" in job for job in build["jobs"].values())
    assert "secrets." not in files[BUILD] + files[REPORT]
    assert report["permissions"] == {}
    assert "pull_request_target" not in files[BUILD] + files[REPORT]
    steps = [step for job in report["jobs"].values() for step in job["steps"]]
    assert not any("uses" in step or "${{" in step["run"] or "pip" in step["run"] for step in steps)
    assert ("contents: write" in files[REPORT]) == publish


def test_publishing_warns_and_a_dry_run_writes_nothing(repo):
    before = repo.snapshot()

    result = repo.run("ci", "github", "--source", SOURCE, "--publish", "--dry-run")

    assert "Anyone on the internet can read" in result.stderr
    assert '+    branches: ["main"]' in result.stdout
    assert repo.snapshot() == before


def test_the_default_source_is_the_commit_that_the_package_came_from(repo, monkeypatch):
    cloned = origin.Origin("git", "https://git.example.test/p.git", "abc123", "main")
    monkeypatch.setattr(origin, "installed", lambda: cloned)
    assert write(repo, source=None).result.source == "git+https://git.example.test/p.git@abc123"

    for unknown in (None, origin.Origin("checkout", repo.root.as_uri())):
        monkeypatch.setattr(origin, "installed", lambda unknown=unknown: unknown)
        with pytest.raises(PensieveError, match=r"did not come from a git URL.*\nPass --source"):
            write(repo, source=None)


@pytest.mark.parametrize(
    ("given", "installed"),
    [
        ("vendored", "./vendored"),
        ("https://git.example.test/p.git@v1", "git+https://git.example.test/p.git@v1"),
        ("ssh://git@git.example.test/p.git", "git+ssh://git@git.example.test/p.git"),
        ("git@git.example.test:p.git", "git+ssh://git@git.example.test/p.git"),
        ("https://example.test/p-1.whl", "https://example.test/p-1.whl"),
    ],
)
def test_a_source_is_written_so_that_pip_cannot_take_it_for_a_name(repo, given, installed):
    repo.write("vendored/pyproject.toml", "")

    write(repo, source=given)

    assert yaml.safe_load(repo.read(BUILD))["env"]["PENSIEVE_SOURCE"] == installed


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("pensieve-docs", "neither a URL"),
        ("", "neither a URL"),
        ("https://token@git.example.test/p.git", "holds a login"),
        ("https://git.example.test/${{ github.token }}", "CI would interpret"),
    ],
)
def test_an_unusable_source_is_refused(repo, source, cause):
    with pytest.raises(PensieveError, match=cause):
        write(repo, source=source)
    assert not (repo.root / ".github").exists()


def test_the_site_is_built_from_the_default_branch(repo):
    repo.git("branch", "--move", "main", "trunk")
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")

    assert write(repo).result.branch == "trunk"
    with pytest.raises(PensieveError, match="not a name for a branch"):
        write(repo, branch="a: b")


def test_only_unedited_files_are_rewritten(repo):
    write(repo)
    repo.write(BUILD, repo.read(BUILD).replace("\n", "\r\n"))
    assert not write(repo).changes
    assert [change.path for change in write(repo, publish=True).changes] == [REPORT]

    repo.write(BUILD, repo.read(BUILD) + "# Ours.\n")
    with pytest.raises(PensieveError, match="was edited"):
        write(repo)
    write(repo, force=True)
    repo.run("undo")
    assert repo.read(BUILD).endswith("# Ours.\n")


def test_files_of_the_first_release_are_known_as_unedited(repo):
    written = (REPOSITORY / "tests/fixtures/v1/pipeline/pensieve.yml").read_bytes()
    repo.write(BUILD, written)

    write(repo)

    assert SOURCE in repo.read(BUILD)


@pytest.fixture
def released(repo):
    """Both services' pipelines, as the first release wrote them with --publish."""
    files = {BUILD: "pensieve.yml", REPORT: "pensieve-report.yml", GITLAB_JOBS: "gitlab.yml"}
    for path, name in files.items():
        repo.write(path, (REPOSITORY / "tests/changes/released_pipelines" / name).read_bytes())
    return repo


def test_released_pipelines_get_today_s_text_and_commit(released, monkeypatch):
    cloned = origin.Origin("git", "https://git.example.test/p.git", "2" * 40)
    monkeypatch.setattr(origin, "installed", lambda: cloned)
    expected = {}
    for service in ("github", "gitlab"):
        expected |= Pipeline(service, cloned.address("2" * 40), "main", publish=True).files()

    offered = list(updates(released.corpus()))

    assert {change.path: change.after.decode() for change, _ in offered} == expected
    assert all(accepted for _, accepted in offered)


def test_one_edited_workflow_holds_back_the_other(released):
    released.write(BUILD, released.read(BUILD) + "# Ours.\n")

    offered = {change.path: accepted for change, accepted in updates(released.corpus())}

    assert offered == {BUILD: False, REPORT: False, GITLAB_JOBS: True}


@pytest.mark.parametrize("service", ["github", "gitlab"])
def test_a_current_pipeline_needs_no_update(repo, service):
    write(repo, service, branch="发布/1+1")
    assert list(updates(repo.corpus())) == []


def test_submodules_are_fetched_only_for_included_documents(repo):
    gitlink = f"160000,{repo.git('rev-parse', 'HEAD')},vendor/company"
    repo.git("update-index", "--add", "--cacheinfo", gitlink)
    assert not write(repo).result.submodules

    repo.write(".pensieve/config.toml", '[[include]]\npath = "vendor/company/.pensieve"\n')
    write(repo)
    assert "submodules: recursive" in repo.read(BUILD)


def test_a_project_in_a_sub_folder_gets_its_workflows_at_the_top(repo):
    inner = Folder(repo.root / "services/a b")
    inner.note("knowledge/a")

    assert write(inner, dry_run=True).changes[0].path == f"../../{BUILD}"
    assert not (repo.root / ".github").exists()
    write(inner)
    assert yaml.safe_load(repo.read(BUILD))["env"]["PENSIEVE_PROJECT_ROOT"] == "services/a b"


def test_an_existing_gitlab_pipeline_is_kept(repo):
    repo.write(".gitlab-ci.yml", "# Ours.\r\nunit:\r\n  script: make\r\n")
    write(repo, "gitlab")
    assert repo.read(".gitlab-ci.yml") == (
        "# Ours.\r\nunit:\r\n  script: make\r\n\r\ninclude:\r\n  - local: .gitlab/pensieve.yml\r\n"
    )
    assert not write(repo, "gitlab").changes

    repo.write(".gitlab-ci.yml", "include: other.yml\n")
    assert "add `- local: .gitlab/pensieve.yml`" in " ".join(write(repo, "gitlab").notices)
    assert repo.read(".gitlab-ci.yml") == "include: other.yml\n"
