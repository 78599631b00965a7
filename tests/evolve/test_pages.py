import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from mkdocs_pensieve.runner import build_site
from pensieve_docs import evolve
from pensieve_docs.doctor import examine
from pensieve_docs.site import Site, activity
from pensieve_docs.site.publication import Publication
from pensieve_docs.store.checkout import own_buffer
from tests.store.faults import killed
from tests.support import FAKE_TOKEN

MARKUP = '<img src=x onerror="alert(1)"> {{ 7*7 }}'


@pytest.fixture
def journal(folder):
    """Five finished runs, an open task, a key and a transaction."""
    journal = evolve.Journal(folder.root)
    for _ in range(5):
        with evolve.task("r", f"release {MARKUP}", project=folder.root) as task:
            task.log(MARKUP, issue=MARKUP)
            task.log("publish")
    journal.begin("localtask 1", "import", goal=MARKUP)
    journal.log("localtask 1", "fetch", {"rows": MARKUP})
    evolve.Buffer(folder.root).set(f"localkey {MARKUP}", MARKUP)
    evolve.learn("error", f"Localerror {MARKUP}", {"cause": MARKUP}, project=folder.root)
    return journal


@contextmanager
def serving(folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"http://127.0.0.1:{port}/activity/"
    command = [sys.executable, "-m", "pensieve_docs", "serve", "--port", str(port)]
    with subprocess.Popen(command, cwd=folder.root, stderr=subprocess.DEVNULL) as server:
        try:
            while not is_listening(port):
                assert server.poll() is None
                time.sleep(0.1)
            yield address
        finally:
            server.kill()


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def published(folder):
    site = build_site(folder.project).folder
    files = (path for path in site.rglob("*") if path.is_file())
    return {path.relative_to(site).as_posix(): path.read_bytes().lower() for path in files}


def test_the_activity_page_is_live_and_its_text_stays_text(folder, journal, page, axe):
    with serving(folder) as address:
        page.goto(address)
        shown = page.locator(".pv-activity")
        for text in ("task resume 'localtask 1'", "task abort 'localtask 1'", "pensieve undo "):
            expect(shown).to_contain_text(text)
        expect(shown).to_contain_text("followed by 5 of 5")
        assert shown.locator("img").count() == 0

        page.locator("summary", has_text="learn").click()
        added = shown.locator('[data-line="+"]', has_text="Localerror")
        expect(added).to_be_visible()
        journal.log("localtask 1", "a later step")
        expect(shown).to_contain_text("a later step")
        expect(added).to_be_visible()
        assert axe(page) == []

        own_buffer(folder.project).write_text("no database" * 50)
        expect(shown).to_contain_text("It is damaged")
        page.close()


def test_a_build_holds_no_activity_and_by_default_no_learnings(folder, journal):
    evolve.resume(project=folder.root)
    files = published(folder)
    assert "knowledge/start/index.html" in files
    for name, content in files.items():
        assert not any(word in name for word in ("activity", "learnings"))
        assert not any(word in content for word in (b"localtask", b"localkey", b"localerror"))


def test_a_setting_publishes_the_learnings(folder):
    folder.note("knowledge/hidden", publish="false")
    folder.write(".pensieve/config.toml", "[site]\nlearnings = true\n")
    folder.write(
        ".learnings/ERRORS.md",
        "## 2026-03-01: Disk full\n- Seen again: 2026-03-02\n- Promoted to: `knowledge/hidden`\n\n"
        f"### Root cause\n{MARKUP} {FAKE_TOKEN} <script>alert(1)</script>\n",
    )
    files = published(folder)
    assert b"learnings/error-2026-03-01-disk-full/" in files["learnings/index.html"]
    entry = files["learnings/error-2026-03-01-disk-full/index.html"].decode()
    assert "met 2 times" in entry
    assert "root cause" in entry
    for absent in ("onerror", "<script>alert", FAKE_TOKEN.lower(), "knowledge/hidden"):
        assert absent not in entry


def test_an_interrupted_write_shows_with_its_diff_and_its_remedy(folder):
    evolve.learn("lesson", "First", {}, project=folder.root)
    assert killed(0, lambda: evolve.learn("lesson", "Torn", {}, project=folder.root), ["swap"])
    corpus = folder.corpus()
    html = activity.content(Site(Publication(corpus), lambda: examine(corpus)))
    assert html.count("pensieve wal recover") == 2
    assert ": Torn" in html
