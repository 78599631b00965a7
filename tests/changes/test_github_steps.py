import io
import tarfile

import pytest
import yaml

from pensieve_docs.tools.admin.ci import write_pipeline
from pensieve_docs.tools.admin.ci_pipeline import ENTRY_PAGE, PAGES_BRANCH, UNCHANGED
from tests.changes.runners import GitHub, needs_a_shell
from tests.support import REPOSITORY

pytestmark = needs_a_shell

SOURCE = "git+https://git.example.test/p.git@v1"
PAGES = {"source": {"branch": PAGES_BRANCH}, "html_url": "https://pages.test/notes/", "builds": 0}
QUOTE = {"id": 0, "user": {"login": "someone"}, "body": "<!-- pensieve:changes --> quoted"}


@pytest.fixture
def github_with(repo, tmp_path):
    def set_up(**options):
        write_pipeline(repo.project, "github", source=SOURCE, **options)
        repo.git("branch", "--force", "main", repo.commit())
        return GitHub(tmp_path / "github", repo)

    return set_up


def on_pages(github):
    return set(github.bare.git("ls-tree", "-r", "--name-only", PAGES_BRANCH).split("\n"))


def test_a_pull_request_from_opening_to_closing(repo, github_with):
    github = github_with(publish=True)
    github.set(comments=[QUOTE], pages=PAGES)

    repo.note("knowledge/first", "[[cache]]")
    repo.note("maxims/why: this?", id="why", title="Why")
    repo.commit()
    first_run = github.push("topic")
    assert github.build(first_run) == {"doctor": True, "preview": True}
    assert (github.home / "pip").read_text() == f"pensieve-docs[syntax] @ {SOURCE}\n"
    assert github.report(first_run) == {"plan": True, "pages": True, "comment": True}
    _, comment = github.state["comments"]
    assert f"(https://pages.test/notes/pr-preview/7/{ENTRY_PAGE})" in comment["body"]
    assert "## Knowledge: 2 added" in comment["body"]
    assert "pr-preview/7/maxims/why: this?/index.html" in on_pages(github)

    # The site is deployed around the preview, after a push that another run won.
    site_run = github.push("main")
    hook = github.bare.write("hooks/pre-receive", '#!/bin/sh\nrm "$0"\nexit 1\n')
    hook.chmod(0o755)
    assert github.build(site_run) == {"doctor": True, "site": True}
    assert github.report(site_run) == {"plan": True, "pages": True}
    assert not hook.exists()
    assert {"index.html", ".nojekyll", f"pr-preview/7/{ENTRY_PAGE}"} <= on_pages(github)

    # The doctor fails, the preview is replaced all the same, and the older run is ignored.
    repo.git("rm", "-r", ".pensieve/knowledge")
    repo.commit()
    second_run = github.push("topic")
    assert github.build(second_run) == {"doctor": False, "preview": True}
    github.report(second_run)
    assert github.report(first_run) == {"plan": True}
    quote, comment = github.state["comments"]
    assert quote == QUOTE
    assert "Doctor: **FAIL**" in comment["body"]
    assert "pr-preview/7/knowledge/first/index.html" not in on_pages(github)

    github.close()
    assert github.build(second_run, "closed") == {"closed": True}
    assert github.report(second_run) == dict.fromkeys(("plan", "pages", "comment", "clean"), True)
    assert "index.html" in on_pages(github)
    assert not any(path.startswith("pr-preview") for path in on_pages(github))
    assert not any("preview" in artifact["name"] for artifact in github.state["artifacts"])
    _, comment = github.state["comments"]
    assert "closed, and its preview is removed.\n\n## Knowledge: 1 removed" in comment["body"]
    assert github.state["pages"]["builds"] == 4
    assert github.bare.git("rev-list", "--count", PAGES_BRANCH) == "4"


@pytest.mark.parametrize(("publish", "owner"), [(False, "team"), (True, "stranger")])
def test_without_publish_or_from_a_fork_the_preview_is_an_artifact(
    repo, github_with, publish, owner
):
    github = github_with(publish=publish)
    run = github.push("topic", owner)
    github.upload("pensieve-summary-7", repo.write("summary.md", f"No change.\n\n{UNCHANGED}\n"))
    summary = github.home / github.state["artifacts"][0]["id"] / "summary.md"

    assert github.report(run) == {"plan": True, "comment": True}
    assert github.state["comments"] == []

    summary.write_text("@everyone " * 10_000)
    github.report(run)
    (comment,) = github.state["comments"]
    assert "/actions/runs/1#artifacts" in comment["body"]
    assert "@everyone" not in comment["body"]
    assert len(comment["body"]) <= 65_536

    github.set(artifacts=[])
    github.report(run)
    assert "The latest preview failed" in github.state["comments"][0]["body"]
    github.close()
    assert all(github.report(run).values())
    assert PAGES_BRANCH not in github.bare.git("branch")


def upload_archive(github, name, *members):
    """Each member is a file's name, or the name and the target of a symlink."""
    file = github.home / "site.tar"
    with tarfile.open(file, "w") as archive:
        for member in members:
            info = tarfile.TarInfo(member if isinstance(member, str) else member[0])
            if not isinstance(member, str):
                info.type, info.linkname = tarfile.SYMTYPE, member[1]
            archive.addfile(info, io.BytesIO())
    github.upload(name, file)


def deploy_preview(github, *members):
    run = github.push("topic")
    github.upload("pensieve-summary-7", github.author.write("summary.md", "A change."))
    upload_archive(github, "pensieve-preview-7", *members)
    return github.report(run)["pages"]


def test_only_plain_files_of_the_archive_are_deployed(github_with):
    github = github_with(publish=True)

    assert not deploy_preview(github, "index.html", ("link", "index.html"))
    assert not deploy_preview(github, "index.html", "../beside.html")
    assert PAGES_BRANCH not in github.bare.git("branch")
    assert not list(github.home.rglob("beside.html"))

    assert deploy_preview(github, "index.html", ".gitattributes", "a/.git/config")
    assert on_pages(github) == {".nojekyll", "pr-preview/7/index.html"}


def test_a_request_that_closes_without_a_run_loses_its_preview_at_the_next(github_with):
    github = github_with(publish=True)
    deploy_preview(github, "index.html")
    github.close()

    run = github.push("main")
    upload_archive(github, "pensieve-site", "index.html")
    github.report(run)

    assert on_pages(github) == {".nojekyll", "index.html"}


def test_the_workflows_of_the_first_release_still_report(repo, tmp_path):
    for name in ("pensieve.yml", "pensieve-report.yml"):
        released = REPOSITORY / "tests/changes/released_pipelines" / name
        repo.write(f".github/workflows/{name}", released.read_bytes())
    repo.git("branch", "--force", "main", repo.commit())
    github = GitHub(tmp_path / "github", repo)
    repo.note("knowledge/first", "[[cache]]")
    repo.commit()

    run = github.push("topic")

    assert github.build(run) == {"doctor": True, "preview": True}
    assert github.report(run) == {"plan": True, "pages": True, "comment": True}
    assert "## Knowledge: 1 added" in github.state["comments"][0]["body"]
    assert f"pr-preview/7/{ENTRY_PAGE}" in on_pages(github)


def test_a_merge_queue_gets_the_doctor_s_verdict_and_nothing_is_deployed(repo, github_with):
    github = github_with(publish=True)
    workflow = yaml.safe_load(repo.read(".github/workflows/pensieve.yml"))
    assert "merge_group" in workflow[True]  # YAML reads `on` as true.

    run = github.push("main") | {"event": "merge_group"}

    assert github.build(run, action="checks_requested") == {"doctor": True}
    assert github.report(run) == {"plan": True}
