"""Fixtures that drive a real Chromium."""

import os
import re
import shutil
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

SUB_PATH = "/team/notes/"
# The first opens a tab in a third of the time that the others take.
_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome")
_OUTSIDE = re.compile(r"^(?!file:)\w+://(?!127\.0\.0\.1:)")
_PATIENCE = 60_000  # Milliseconds. Only a test that fails waits this long.


def unavailable(reason):
    if os.environ.get("PENSIEVE_TEST_REQUIRE_BROWSER") == "1":
        pytest.fail(reason)
    pytest.skip(reason)


# Playwright keeps an event loop running, which would break later tests that start their own.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=_PATIENCE)
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if not program:
        unavailable("there is no Chromium on PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(browser):
    """Opens a tab with Playwright's context options, such as `color_scheme` or `viewport`.

    A console error, an uncaught exception or a request to another host fails the test. Such a
    request is never sent. A test that expects one adds a part of its text to `page.excused`.
    """
    pages = []

    def open_tab(**options):
        page = browser.new_context(**options).new_page()
        page.set_default_timeout(_PATIENCE)
        page.problems = problems = []
        page.excused = []

        def refuse(route):
            problems.append(f"outside request: {route.request.url}")
            route.abort()

        def record(message):
            if message.type == "error":
                problems.append(f"{message.text} ({message.location['url']})")

        page.context.route(_OUTSIDE, refuse)
        page.on("console", record)
        page.on("pageerror", lambda error: problems.append(str(error)))
        pages.append(page)
        return page

    yield open_tab
    for page in pages:
        page.context.close()
    for page in pages:
        assert [each for each in page.problems if not any(p in each for p in page.excused)] == []


@pytest.fixture
def page(new_page):
    return new_page()


@contextmanager
def held_back(page, pattern):
    """Requests whose address matches the glob `pattern` are answered only after the block."""
    waiting, is_held = [], True
    page.route(pattern, lambda route: waiting.append(route) if is_held else route.continue_())
    yield
    is_held = False
    for route in waiting:
        route.continue_()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # The default is less than one page asks for at once.


class _UnderSubPath(SimpleHTTPRequestHandler):
    def send_head(self):
        if self.path.startswith(SUB_PATH):
            return super().send_head()
        return self.send_error(404)

    def translate_path(self, path):
        return super().translate_path(path.removeprefix(SUB_PATH[:-1]))

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def host():
    """Serves a folder under a sub-path, and gives its address, which ends in `/`."""
    with ExitStack() as stack:

        def serve(folder):
            handler = partial(_UnderSubPath, directory=folder)
            server = stack.enter_context(_Server(("127.0.0.1", 0), handler))
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            stack.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}{SUB_PATH}"

        yield serve


@pytest.fixture(scope="session")
def node_modules():
    """A folder outside the repository that holds the npm packages axe-core and mermaid."""
    path = os.environ.get("PENSIEVE_TEST_NODE_MODULES")
    if not path:
        unavailable("PENSIEVE_TEST_NODE_MODULES does not name a folder with axe-core and mermaid")
    return Path(path)


@pytest.fixture
def axe(node_modules):
    """Lists a page's serious and critical accessibility violations."""

    def violations(page):
        # A colour that is still fading in would be measured halfway.
        page.add_style_tag(content="*, ::before, ::after { transition: none !important; }")
        page.add_script_tag(path=node_modules / "axe-core/axe.min.js")
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        return [
            f"{violation['id']}: {node['html'][:200]} {node['failureSummary']}"
            for violation in found
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]

    return violations
