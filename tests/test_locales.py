"""The same notes on machines with other locales, time zones and shells."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from pensieve_docs.system import utf8
from tests.support import Folder

ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
# 25 hours apart, so never on the same day. In POSIX form, which needs no database of zones.
FAR_EAST, FAR_WEST = {"TZ": "EAST-14"}, {"TZ": "WEST+11"}
KEY = "knowledge/缓存 été"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names are UTF-8 in any locale")


def test_a_round_trip_in_ascii_from_one_end_of_the_world_to_the_other(tmp_path):
    folder = Folder(tmp_path / "项目 é")
    folder.note("knowledge/手写", "By hand.")
    folder.commit()
    note = {
        "type": "knowledge",
        "name": "缓存",
        "title": "过期",
        "body": "[[手写]]",
        "tags": "标签",
    }
    folder.run("self-improve", stdin=json.dumps(note), env=ASCII | FAR_EAST)
    west = ASCII | FAR_WEST
    folder.run("refine", "move", "缓存", KEY, env=west)
    folder.run("refine", "promote", KEY, env=west)

    written = folder.corpus().notes[KEY]
    assert (written.title, written.updated) == ("过期", written.created)
    assert KEY in folder.run("diff", "HEAD", env=west).stdout
    assert KEY in folder.run("recall", "过期", env=west).stdout
    built = folder.json("build", "--out", "站点", env=west)
    assert [each for each in built["findings"] if not each["code"].startswith("STR")] == []
    assert "过期" in folder.read("站点/tags/标签/index.html")

    edited = {"file_path": str(folder.note(KEY, status="wrong"))}
    event = json.dumps({"hook_event_name": "PostToolUse", "tool_input": edited})
    hook = folder.call(sys.executable, "-m", "pensieve_docs.agents.hook", stdin=event, env=west)
    assert f"{KEY}/content.md:5" in str(json.loads(hook.stdout))


def test_in_a_legacy_locale_a_path_keeps_its_bytes_and_words_must_be_utf8(folder, tmp_path):
    define = ["localedef", "-i", "en_US", "-f", "ISO-8859-1", tmp_path / "legacy"]
    if not shutil.which("localedef") or subprocess.run(define, capture_output=True).returncode:
        pytest.skip("this machine cannot compile a locale")

    def typed(text):
        return os.fsdecode(text.encode("latin-1"))

    folder.note("knowledge/other")
    folder.write(typed("entrée.md"), "It is hot.")
    capture = ["self-improve", typed("entrée.md"), "--type", "knowledge", "--name", "été"]
    legacy = {"LOCPATH": str(tmp_path), "LC_ALL": "legacy"}
    refused = folder.run(*capture, "--title", typed("L'été"), env=legacy, code=1)
    assert "not UTF-8" in refused.stderr
    for question in (["recall"], ["check", "--text"]):
        assert "not UTF-8" in folder.run(*question, typed("été"), env=legacy, code=1).stderr
    folder.run(*capture, "--title", "L'été", env=legacy)
    assert folder.corpus().notes["knowledge/été"].title == "L'été"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_bom_and_line_ends_are_no_part_of_a_searched_text(encoding):
    assert utf8.text_of("\ufeffé\r\n缓存\r\n".encode(encoding)) == "é\n缓存\n"


def test_mkdocs_names_the_cause(folder):
    folder.note(KEY)
    folder.write("mkdocs.yml", "site_name: a\ndocs_dir: .pensieve\nplugins: [pensieve]")
    result = folder.call(sys.executable, "-m", "mkdocs", "build", env=ASCII, code=1)
    assert "Set PYTHONUTF8=1" in result.stderr


def test_a_closed_stdin_is_an_empty_one(folder):
    folder.note("knowledge/other")
    result = folder.call("sh", "-c", '"$0" -m pensieve_docs check <&-', sys.executable)
    assert "empty" in result.stdout
