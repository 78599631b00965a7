"""Search and the graph in Debian's Firefox, which Playwright cannot drive, over WebDriver BiDi."""

import json
import re
import shutil
import subprocess
import time

import pytest

from tests.browser import unavailable

PATIENCE = 60  # Seconds. Only a test that fails waits this long.
ENTER = "\ue007"
IS_PAINTED = """document.querySelector("pensieve-graph canvas").getContext("2d")
  .getImageData(0, 0, 2000, 2000).data.some(Boolean)"""


class Tab:
    def __init__(self, socket):
        self._socket = socket
        self._call("session.new", capabilities={})
        self._context = self._call("browsingContext.create", type="tab")["result"]["context"]

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def type(self, text):
        strokes = [{"type": move, "value": key} for key in text for move in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": strokes}
        self._call("input.performActions", context=self._context, actions=[keyboard])

    def evaluate(self, script):
        """Return a plain value, or None while the page is being replaced."""
        target = {"context": self._context}
        answer = self._call("script.evaluate", expression=script, target=target, awaitPromise=False)
        return answer.get("result", {}).get("result", {}).get("value")

    def expect(self, selector, texts):
        script = f"Array.from(document.querySelectorAll({selector!r}), e => e.textContent).join()"
        deadline = time.monotonic() + PATIENCE
        while (shown := self.evaluate(script)) != ",".join(texts):
            assert time.monotonic() < deadline, f"{selector} shows {shown!r}"
            time.sleep(0.1)

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        return json.loads(self._socket.recv(PATIENCE))


@pytest.fixture
def tab(tmp_path):
    program = shutil.which("firefox-esr")
    if not program:
        unavailable("there is no firefox-esr on PATH")
    from websockets.sync.client import connect

    command = [program, "--headless", "--profile", tmp_path, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as firefox:
        try:
            announced = (re.search(r"ws://127\.0\.0\.1:\d+", line) for line in firefox.stderr)
            address = next(filter(None, announced))[0]
            with connect(f"{address}/session", proxy=None, open_timeout=PATIENCE) as socket:
                yield Tab(socket)
        finally:
            firefox.kill()


def write_notes(folder):
    folder.note("maxims/a", "- Based on: [[b]]", title="Alpha")
    folder.note("knowledge/b", "Quokkas are fed at dawn.", title="Beta")
    folder.note("knowledge/c", title="Gamma")


def test_search_and_the_graph_work(published, tab):
    site = published(write_notes)

    tab.goto(site)
    tab.type("/quokkas")
    tab.expect(".pv-search[data-state=results] [role=option] strong", ["Beta"])
    tab.type(ENTER)
    tab.expect("h1", ["Beta"])

    tab.goto(f"{site}graph/")
    tab.expect("pensieve-graph[data-state=ready] [role=status]", ["Notes: 3 · Links: 1"])
    assert tab.evaluate(IS_PAINTED)
    tab.evaluate("document.querySelector('[name=find]').focus()")
    tab.type(f"alp{ENTER}")
    tab.expect("pensieve-graph li a", ["Alpha", "Beta"])
