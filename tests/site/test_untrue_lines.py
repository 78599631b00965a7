"""The doctor, the site, the Changes page and the comment give one account of an untrue line."""

import pytest

from mkdocs_pensieve.changes import build_preview
from pensieve_docs.changes import compare
from pensieve_docs.changes.comment import render_comment
from pensieve_docs.changes.diff import render_text
from tests.site.reading import Published
from tests.support import Folder

BODY = """`verify_session` in `src/auth.py` checks the cookie.

We stop at `MAX_RETRIES = 3`. <!-- qqhidden -->

Jobs wait in `JobQueue`.
"""
FUNCTION = "def verify_session(cookie):\n    return bool(cookie)\n"


@pytest.fixture(scope="module")
def branch(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("untrue"))
    folder.write("src/auth.py", f"MAX_RETRIES = 3\n\n{FUNCTION}")
    folder.write("src/jobs.py", "import os\n\nclass JobQueue:\n    size = 100\n")
    folder.note("knowledge/auth", BODY)
    folder.note("maxims/quiet", guards="[{forbid: print, in: [src]}]")
    folder.note("knowledge/private", publish="false")
    folder.commit()
    folder.git("remote", "add", "origin", "git@github.com:team/app.git")
    folder.git("switch", "--create", "topic")
    folder.write("src/auth.py", "MAX_RETRIES = 5\n")
    folder.write("src/session.py", f"{FUNCTION}print(1)\n")
    folder.write("src/jobs.py", "import os\n\nclass RunQueue:\n    size = 100\n")
    return folder, folder.commit()


def test_all_say_what_the_doctor_says(branch):
    folder, commit = branch
    since, blob = f"since {commit[:7]}", f"https://github.com/team/app/blob/{commit}"
    accounts = [
        f"`verify_session` is gone from `src/auth.py` {since}: it is now in `src/session.py`.",
        f"`MAX_RETRIES` is no longer 3 {since}: it is now 5.",
        f"`JobQueue` is gone {since}: it is now `RunQueue`, in `src/jobs.py`.",
    ]
    findings = folder.json("doctor", code=None)["findings"]
    assert [each["message"] for each in findings if each["code"] == "CODE-001"] == accounts

    comparison = compare(folder.project, "main")
    site, comment = Published(build_preview(comparison).folder), render_comment(comparison)
    for account in accounts:
        assert account in render_text(comparison)
        assert account in comment.replace("\\", "")
        for path in ("knowledge/auth", "health", "changes"):
            assert account.replace("`", "") in site.article(path).text, path

    changes = site.article("changes")
    note = f"{blob}/.pensieve/knowledge/auth/content.md?plain=1#L13"
    for url in (note, f"{blob}/src/jobs.py#L3", f"{blob}/src/auth.py#L1"):
        assert url in changes.values("href")
        assert f"]({url})" in comment
    assert "Line 13: Jobs wait in JobQueue." in changes.text
    assert "Jobs wait in `JobQueue`." in comment
    assert "qqhidden" not in comment + changes.text

    assert "pensieve refine keep knowledge/auth" in site.article("health").text
    assert "pensieve:allow quiet: REASON" in changes.text
    assert "KEY" not in site.article("health").text + changes.text


def test_a_chinese_site_gives_the_same_account(branch):
    folder, commit = branch
    folder.write(".pensieve/config.toml", '[site]\nlanguage = "zh"\n')
    text = Published.of(folder).article("knowledge/auth").text
    since = f"自提交 {commit[:7]} 起"
    assert f"{since}，src/auth.py 中已没有 verify_session：现在位于 src/session.py。" in text
    assert f"{since}，MAX_RETRIES 不再是 3：现在是 5。" in text
