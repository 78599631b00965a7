"""Past a limit, the answer is quick and clear, under a cap on memory and processor time."""

import os
import sys

import pytest

from pensieve_docs.schema import SCHEMA
from tests.support import REPOSITORY, note_text

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's ulimit")

MEGABYTE = 2**20
BOMB = "[&a [x, x], " + ", ".join(
    f"&{chr(98 + n)} [*{chr(97 + n)}, *{chr(97 + n)}]" for n in range(24)
)

# What each note's name says is in it, and the finding that it gets, if any.
MAXIMS = ".pensieve/maxims"
NOTES = {
    "huge": ("x" * (SCHEMA.limits.note_bytes + 1), {}, "IO-001"),
    "quotes": (">" * 10_000, {}, "IO-001"),
    "links": ("[[huge]] " * 5001, {}, "IO-001"),
    "frontmatter": ("", {"extra": "x" * 70_000}, "IO-001"),
    "aliases": ("", {"extra": f"{BOMB}]"}, "FM-103"),
    "nested-field": ("", {"extra": "[" * 30_000 + "]" * 30_000}, "FM-103"),
    "brackets": ("[[" * (MEGABYTE // 2), {}, None),
    "comments": ("<!--" * (MEGABYTE // 4), {}, None),
    "elements": ("<div>\n" * 40_000, {}, None),
    "open-table": ("<table>\n\n" + "x\n\n" * 100_000, {}, "IO-001"),
    "emphasis": ("*a " * (MEGABYTE // 3), {}, None),
    "one-word": ("a" * MEGABYTE, {}, None),
}


def capped(folder, *arguments, **options):
    caps = 'ulimit -d 1000000; ulimit -t 60; exec "$@"'
    command = [sys.executable, "-m", "pensieve_docs", *arguments]
    return folder.call("sh", "-c", caps, "sh", *command, **options)


def test_every_reader_gets_past_notes_that_are_out_of_all_proportion(folder):
    for name, (body, fields, _) in NOTES.items():
        folder.note(f"maxims/{name}", body, **fields)
    folder.note("maxims/sound", "An ordinary note about giraffes.")
    os.mkfifo(folder.root / ".pensieve/maxims/pipe.md")
    (folder.root / ".pensieve/maxims/loop.md").symlink_to("loop.md")

    output = capped(folder, "doctor", code=3).stdout
    for name, code in [
        *((n, c) for n, (*_, c) in NOTES.items()),
        ("pipe", "IO-001"),
        ("loop", "IO-001"),
    ]:
        lines = [line for line in output.split("\n") if line.startswith(f"{MAXIMS}/{name}.md:")]
        assert [line.split()[2] for line in lines] == ([code] if code else [])
    assert "maxims/sound" in capped(folder, "recall", "giraffes").stdout
    capped(folder, "build", "--fail-on", "never", "--out", "site")
    assert "giraffes" in folder.read("site/maxims/sound/index.html")


@pytest.mark.parametrize("command", ["self-improve", "check"])
def test_endless_input_is_refused(folder, command):
    folder.write(".pensieve/maxims/a.md", note_text("maxims/a"))
    script = f'ulimit -d 1000000; yes | "$0" -m pensieve_docs {command} -'
    assert "16 MiB" in folder.call("sh", "-c", script, sys.executable, code=1).stderr


def test_the_manual_states_each_limit():
    page = (REPOSITORY / "docs/reference/limits.md").read_text("utf-8")
    for name in SCHEMA.limits.__struct_fields__:
        limit = getattr(SCHEMA.limits, name)
        assert (f"{limit // MEGABYTE} MiB" if name.endswith("bytes") else f"{limit:,}") in page
