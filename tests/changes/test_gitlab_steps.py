import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
import yaml

from pensieve_docs.tools.admin.ci import write_pipeline
from pensieve_docs.tools.admin.ci_pipeline import ENTRY_PAGE, GITLAB_JOBS, Pipeline
from tests.changes.runners import needs_a_shell, run_gitlab_jobs
from tests.support import Folder

pytestmark = needs_a_shell

NOTES = "/projects/1/merge_requests/7/notes"


class Api(BaseHTTPRequestHandler):
    """The three calls that the comment job makes."""

    def answer(self):
        notes, url = self.server.notes, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        fields = dict(parse_qsl(sent or url.query))
        assert self.headers["PRIVATE-TOKEN"] == "stand-in"
        data = {"id": 42}
        if self.command == "POST":
            notes.append({"id": len(notes), "author": data} | fields)
        elif self.command == "PUT":
            notes[int(url.path.removeprefix(f"{NOTES}/"))] |= fields
        elif url.path == NOTES:
            size = int(fields["per_page"])
            data = notes[size * (int(fields["page"]) - 1) :][:size]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(data).encode())

    do_GET = do_POST = do_PUT = answer  # noqa: N815


@pytest.fixture
def api():
    with HTTPServer(("127.0.0.1", 0), Api) as server:
        quote = {"author": {"id": 1}, "body": "<!-- pensieve:changes --> quoted"}
        server.notes = [quote | {"id": number} for number in range(100)]
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_merge_request_and_the_main_branch(folder, api, tmp_path):
    project = Folder(folder.root / "sub folder")
    project.note("knowledge/old")
    folder.commit()
    write_pipeline(project.project, "gitlab", source="https://git.example.test/p", publish=True)
    base = folder.commit()
    project.note("knowledge/新", "[[nowhere]]")
    head = folder.commit()
    bare = Folder(tmp_path / "gitlab/notes.git")
    folder.git("clone", "--bare", ".", bare.root)
    request = {
        "CI_API_V4_URL": f"http://127.0.0.1:{api.server_port}",
        "CI_JOB_URL": "https://gitlab.test/jobs/5",
        "CI_PAGES_URL": "https://pages.test/mr-7",
        "CI_PROJECT_ID": "1",
        "CI_MERGE_REQUEST_IID": "7",
        "CI_MERGE_REQUEST_PROJECT_ID": "1",
        "CI_MERGE_REQUEST_SOURCE_PROJECT_ID": "1",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": base,
        "PENSIEVE_GITLAB_TOKEN": "stand-in",
        "PENSIEVE_PAGES_PREVIEWS": "true",
        "no_proxy": "127.0.0.1",
    }

    def run(variables, **options):
        return run_gitlab_jobs(bare.root.parent, bare, head, variables, **options)

    jobs = run(request)
    assert all(jobs.values())
    assert (jobs["pensieve-preview-pages"].root / "pensieve-preview" / ENTRY_PAGE).is_file()
    quality = json.loads(jobs["pensieve-doctor"].read("pensieve-quality.json"))
    assert "sub folder/.pensieve/knowledge/新/content.md" in [
        q["location"]["path"] for q in quality
    ]
    (note,) = api.notes[100:]
    assert f"(https://pages.test/mr-7/{ENTRY_PAGE})" in note["body"]
    assert "`knowledge/新`" in note["body"]

    assert run(request, manual=True)["pensieve-close"]
    (note,) = api.notes[100:]
    assert "its preview has ended.\n\n## Knowledge: 1 added" in note["body"]

    assert run(request | {"CI_MERGE_REQUEST_SOURCE_PROJECT_ID": "2"}) == {}
    site = run({"CI_COMMIT_BRANCH": "main"})["pensieve-site"]
    assert (site.root / "pensieve-site/knowledge/old/index.html").is_file()


def test_no_guard_sees_the_job_s_own_report(folder, tmp_path):
    folder.write("package.json", "{}\n")
    guards = "[{forbid: 'nowher[e]', in: ['**/*.json']}]"
    folder.note("maxims/m", "[[nowhere]]", guards=guards)
    folder.commit()
    write_pipeline(folder.project, "gitlab", source="https://git.example.test/p")
    head = folder.commit()
    bare = Folder(tmp_path / "gitlab/notes.git")
    folder.git("clone", "--bare", ".", bare.root)

    jobs = run_gitlab_jobs(bare.root.parent, bare, head, {"CI_COMMIT_BRANCH": "main"})

    assert "nowhere" in jobs["pensieve-doctor"].read("pensieve-quality.json")
    assert jobs["pensieve-site"]


def test_jobs_take_only_the_runner_from_the_project_s_defaults():
    pipeline = Pipeline("gitlab", "https://git.example.test/p", "main", publish=True)
    jobs = yaml.safe_load(pipeline.files()[GITLAB_JOBS])
    for own in jobs.values():
        inherited = (jobs.get(own.get("extends"), {}) | own)["inherit"]
        assert inherited["default"] == ["tags"]
        assert inherited["variables"] in (False, ["PENSIEVE_PAGES_PREVIEWS"])
