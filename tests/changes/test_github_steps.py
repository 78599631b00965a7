import pytest

from pensieve_docs.tools.ci import PAGES_BRANCH, write_pipeline
from pensieve_docs.tools.ci_contract import ENTRY_PAGE, UNCHANGED
from tests.changes.runners import GitHub, needs_a_shell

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
    repo.commit()
    first_run = github.push("topic")
    assert github.build(first_run) == {"doctor": True, "preview": True}
    assert (github.home / "pip").read_text() == f"{SOURCE}\n"
    assert github.report(first_run) == {"plan": True, "pages": True, "comment": True}
    _, comment = github.state["comments"]
    assert f"(https://pages.test/notes/pr-preview/7/{ENTRY_PAGE})" in comment["body"]
    assert "## Knowledge: 1 added" in comment["body"]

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

    assert all(github.close().values())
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
    assert all(github.close().values())
    assert PAGES_BRANCH not in github.bare.git("branch")
