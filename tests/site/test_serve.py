"""`pensieve serve` and `mkdocs serve`, through every mistake that a user can make meanwhile."""

import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from pensieve_docs import evolve, store
from pensieve_docs.doctor import examine
from pensieve_docs.site import Publication, Site, activity

_ATTEMPTS = 900  # Of a tenth of a second. Only a test that fails waits this long.
_STOPPING_HOOK = """\
import os, signal

def on_pre_build(config):
    if os.path.exists(".pensieve/knowledge/stop"):
        signal.raise_signal(signal.SIGTERM)
"""


class Server:
    def __init__(self, port, log):
        self.address = f"http://127.0.0.1:{port}/"
        self._log = log

    @property
    def log(self):
        return self._log.read_text()

    def read(self, path):
        try:
            with build_opener(ProxyHandler({})).open(f"{self.address}{path}/", timeout=90) as page:
                return page.read().decode()
        except URLError as error:
            getattr(error, "close", bool)()
            return ""

    def wait_until(self, holds):
        for _ in range(_ATTEMPTS):
            if holds():
                return
            time.sleep(0.1)
        pytest.fail(f"It never happened:\n{self.log}")

    def wait_for(self, path, text):
        self.wait_until(lambda: text in self.read(path))


@contextmanager
def serving(folder, tmp_path, program="pensieve_docs", at=""):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = ["--port", str(port)]
    if program == "mkdocs":
        if not (folder.root / "mkdocs.yml").exists():
            folder.write("mkdocs.yml", "site_name: x\ndocs_dir: .pensieve\nplugins: [pensieve]")
        address = ["--dev-addr", f"127.0.0.1:{port}"]
    server = Server(port, tmp_path / "log")
    command = [sys.executable, "-m", program, "serve", *address]
    with (tmp_path / "log").open("w") as output:
        process = subprocess.Popen(command, cwd=folder.root, stdout=output, stderr=output)
    try:
        server.wait_for(f"{at}health", "Health")
        yield server
    finally:
        process.terminate()
        process.wait()
    assert "Traceback" not in server.log


@pytest.mark.parametrize("program", ["pensieve_docs", "mkdocs"])
def test_it_shows_findings_and_keeps_reloading(folder, tmp_path, program):
    folder.note("decisions/2026-01-01-alone")
    folder.write("docs/adr/0001-first.md", "# 1. First\n\n## Status\n\nAccepted\n")
    with serving(folder, tmp_path, program) as server:
        server.wait_for("decisions/2026-01-01-alone", "GRAPH-002")

        folder.write(".pensieve/config.toml", "[[include]\n")
        server.wait_until(lambda: "not valid TOML" in server.log)
        assert "GRAPH-002" in server.read("decisions/2026-01-01-alone")
        folder.write(".pensieve/config.toml", '[[include]]\npath = "docs/adr"\n')
        server.wait_for("decisions/adr/0001-first", "Accepted")
        folder.write("docs/adr/0001-first.md", "# 1. First\n\n## Status\n\nRejected\n")
        server.wait_for("decisions/adr/0001-first", "Rejected")

        logged = len(server.log)
        (folder.root / ".pensieve").rename(folder.root / "away")
        server.wait_until(lambda: "error" in server.log[logged:].lower())
        (folder.root / "away").rename(folder.root / ".pensieve")
        folder.note("knowledge/new", "In a new folder", short_term=True)
        server.wait_for("knowledge/new", "In a new folder")

        assert "Unfinished tasks" in server.read("activity")
        folder.write(".pensieve/config.toml", '[site]\nlanguage = "zh"\n')
        server.wait_for("activity", "未完成的任务")
        folder.write(".pensieve/config.toml", "")
        server.wait_for("activity", "Unfinished tasks")
        server.wait_for("health", "Health")

        time.sleep(1)
        builds = server.log.count("FAIL:")
        folder.write(".pensieve/.state/report.md", "Our own writes are no reason to build.")
        folder.write("src/main.py", "Nor is code that nothing guards or tracks.")
        time.sleep(1.5)
        assert server.log.count("FAIL:") == builds


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal.")
def test_sigterm_ends_even_a_rebuild_and_leaves_no_temporary_folder(folder, tmp_path, monkeypatch):
    folder.note("knowledge/one")
    folder.write(
        "mkdocs.yml", "site_name: x\ndocs_dir: .pensieve\nplugins: [pensieve]\nhooks: [stop.py]"
    )
    folder.write("stop.py", _STOPPING_HOOK)
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    with serving(folder, tmp_path) as server:
        assert list(temporary.glob("pensieve-*"))
        folder.note("knowledge/stop")
        server.wait_until(lambda: not list(temporary.glob("pensieve-*")))


def test_open_pages_stay_current(folder, tmp_path, new_page):
    folder.note("knowledge/a")
    journal = evolve.Journal(folder.root)
    journal.begin("first", "import")
    missing, page = new_page(), new_page()
    missing.excused.append("404")
    with serving(folder, tmp_path) as server:
        page.goto(f"{server.address}activity/")
        page.get_by_text("task resume first").select_text()
        journal.begin("second", "import")
        journal.log("first", "a later step")
        expect(page.locator(".pv-activity")).to_contain_text("a later step")
        expect(page.locator(".pv-activity h3")).to_have_count(2)
        assert page.evaluate("getSelection().toString()").endswith("task resume first")
        page.close()

        missing.goto(f"{server.address}knowledge/late/")
        expect(missing.locator("h1")).to_contain_text("404")
        folder.note("knowledge/late", title="Here at last")
        expect(missing.locator("h1")).to_have_text("Here at last")
        missing.close()


GUARDED = "decisions/2026-01-01-no-eval"
GUARDS = "[{forbid: 'eval\\(', in: [src]}]"


def test_it_follows_the_code_and_the_first_learning(folder, tmp_path):
    folder.write(".pensieve/config.toml", "[site]\nlearnings = true\n")
    folder.write("src/a.py", "def drain_queue():\n    pass\n")
    folder.write("src/other.py", "a = 1\n")
    folder.note(GUARDED, guards=GUARDS)
    folder.note("knowledge/queue", "Call `drain_queue` in `src/a.py`.")
    folder.commit()
    with serving(folder, tmp_path) as server:
        assert "Holds" in server.read(GUARDED)
        assert "pv-outdated" not in server.read("knowledge/queue")
        folder.write("src/a.py", "eval(x)\n")
        folder.commit()
        server.wait_for(GUARDED, "Broken")
        server.wait_for("knowledge/queue", "pv-outdated")
        folder.write("src/a.py", "def drain_queue():\n    return 1\n")  # Not committed.
        server.wait_for(GUARDED, "Holds")
        server.wait_until(lambda: "pv-outdated" not in server.read("knowledge/queue"))

        folder.run("learn", "lesson", "Quokkas need quoting")
        server.wait_for("learnings", "Quokkas need quoting")

        def version():
            return re.search(r"livereload\((\d+),", server.read(GUARDED))[1]

        shown, builds = version(), server.log.count("Serving on")
        folder.write("src/other.py", "a = 2\n")
        server.wait_until(lambda: server.log.count("Serving on") > builds)
        assert version() == shown  # So no open page reloads.


def test_it_follows_guarded_code_without_git(folder, tmp_path):
    folder.write("src/a.py", "a = 1\n")
    folder.note(GUARDED, guards=GUARDS)
    with serving(folder, tmp_path, "mkdocs") as server:
        assert "Holds" in server.read(GUARDED)
        folder.write("src/new.py", "eval(x)\n")
        server.wait_for(GUARDED, "Broken")


BLOG = """site_name: x
theme: {name: material}
plugins: [blog, pensieve]
hooks: [hook.py]
nav: [index.md, blog/index.md, Team knowledge: pensieve/index.md]
"""
HOOK = """def on_page_markdown(markdown, **_):
    assert "crash" not in markdown, "a hook's own bug"
"""


@pytest.mark.parametrize("program", ["pensieve_docs", "mkdocs"])
def test_the_last_site_outlives_other_plugins_errors(folder, tmp_path, program):
    folder.write("mkdocs.yml", BLOG)
    folder.write("hook.py", HOOK)
    folder.write("docs/index.md", "# Host")
    folder.write("docs/blog/index.md", "# Posts")
    folder.note("knowledge/a", "First")
    with serving(folder, tmp_path, program, at="pensieve/") as server:
        assert 'href="../pensieve/activity/"' in server.read("blog")
        folder.note("knowledge/a", "Second")
        server.wait_for("pensieve/knowledge/a", "Second")

        dated = "---\ndate: 2026-01-01\n---\n# Post\n"
        for text, error in (("# Undated", "metadata"), (f"{dated}crash", "a hook's own bug")):
            logged = len(server.log)
            folder.write("docs/blog/posts/one.md", text)
            server.wait_until(lambda new=logged, error=error: error in server.log[new:])
            assert "Second" in server.read("pensieve/knowledge/a")
            assert "Posts" in server.read("blog")
        folder.write("docs/blog/posts/one.md", f"{dated}Mended")
        server.wait_for("blog", "Mended")


def test_activity_offers_only_the_undos_that_work(folder):
    def write(path, before, after):
        with store.writer(folder.project) as writer:
            writer.commit("test", [store.Change(path, before, after)])
        return store.last_event(folder.project).id

    note = folder.note("knowledge/a", short_term=True)
    folder.commit()
    evolve.Journal(folder.root).begin("job", "import")
    folder.git("switch", "--create", "side")
    made = [write("side.md", None, b"text")]
    folder.commit()
    folder.git("switch", "main")
    made.append(write(note.relative_to(folder.root).as_posix(), note.read_bytes(), None))
    folder.note("knowledge/a")
    made += write("a.md", None, b"one"), write("a.md", b"one", b"two")

    corpus = folder.corpus()
    page = activity.content(Site(Publication(corpus), lambda: examine(corpus)))

    works = [not folder.run("undo", id_, "--dry-run", code=None).returncode for id_ in made]
    assert [f"undo {id_}" in page for id_ in made] == works == [False, False, False, True]
    for reason in ("another branch", "taken its key", "not as it left them"):
        assert reason in page


def test_an_undo_that_skipped_a_file_is_called_partial(folder):
    with store.writer(folder.project) as writer:
        writer.commit("test", [store.Change(name, None, b"text") for name in ("a.md", "b.md")])
        made = store.last_event(folder.project)
        writer.revert("undo", made, [made.steps[0].inverse()])
    corpus = folder.corpus()
    assert ">partly undone<" in activity.content(Site(Publication(corpus), lambda: examine(corpus)))
