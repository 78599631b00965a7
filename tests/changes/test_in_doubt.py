"""Advice on paragraphs whose words a branch takes out of the code, though it loses no name."""

import json

import pytest

from pensieve_docs.changes import compare
from pensieve_docs.changes.comment import render_comment
from pensieve_docs.changes.diff import render_text
from pensieve_docs.recall.verify import verify
from pensieve_docs.tools.admin.ci_pipeline import UNCHANGED
from tests.changes.test_preview import everything_in, preview

KEY = "knowledge/gateway"
SAYS = "The gateway listens on port 8421 by default."
CODE = '"""The gateway."""\n\nDEFAULT_PORT = 8421\nWORKERS = 2\n'
DOUBT = {"key": KEY, "line": 9, "phrase": "8421", "code": {"path": "src/gateway.py", "line": 3}}


def start(folder, body=SAYS, code=CODE, **fields):
    folder.note(KEY, body, **fields)
    folder.write("src/gateway.py", code)
    folder.git("branch", "--force", "main", folder.commit())


def change(folder, old="8421", new="9533"):
    folder.write("src/gateway.py", folder.read("src/gateway.py").replace(old, new))


def in_doubt(folder, head=None):
    return compare(folder.project, "main", head).as_json()["in_doubt"]


@pytest.mark.parametrize("head", [None, "topic"])
def test_a_changed_default_is_advice_and_no_reason_for_a_comment(repo, head):
    start(repo)
    status = compare(repo.project, "main").report.status
    change(repo)
    if head:
        repo.commit()
        repo.git("switch", "main")

    comparison = compare(repo.project, "main", head)

    data = comparison.as_json()
    assert data["in_doubt"] == [DOUBT]
    assert (data["status"], data["outdated"], data["new_findings"]) == (status, [], [])
    assert f"> {SAYS}\n    - DEFAULT_PORT = 8421\n    + DEFAULT_PORT = 9533" in render_text(
        comparison
    )
    comment = render_comment(comparison)
    assert f"`src/gateway.py:3` no longer has `8421`, which `{KEY}` says on line 9" in comment
    assert UNCHANGED in comment


@pytest.mark.parametrize(
    ("body", "code", "old", "new", "phrase"),
    [
        ("Uploads go to https://blobs.acme.test/v1.", 'URL = "https://blobs.acme.test/v1"\n',
         "blobs", "files", "https://blobs.acme.test/v1"),
        ("It prints quota\nexhausted for tenant.", 'fail("quota exhausted for tenant")\n',
         "exhausted for tenant", "is used up", "quota exhausted for tenant"),
        ("The timeout of an upload is 45 seconds.", "uploadTimeout = 45\n", "45", "90", "45"),
        ("提示：磁盘配额耗尽。", 'fail("磁盘配额耗尽")\n',
         "配额耗尽", "已满", "磁盘配额耗尽"),
    ],
)  # fmt: skip
def test_addresses_messages_and_numbers(repo, body, code, old, new, phrase):
    start(repo, body, code)
    change(repo, old, new)
    assert [each["phrase"] for each in in_doubt(repo)] == [phrase]


def test_a_file_that_is_renamed_and_saved_with_other_line_ends(repo):
    start(repo, code=CODE + "".join(f"LIMIT_{n} = {n}\n" for n in range(20)))
    repo.git("mv", "src/gateway.py", "src/door.py")
    text = "import os\n" + repo.read("src/door.py").replace("8421", "9533")
    (repo.root / "src/door.py").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert [each["code"] for each in in_doubt(repo)] == [{"path": "src/door.py", "line": 4}]


@pytest.mark.parametrize(
    "body",
    [
        "The gateway formerly listened on port 8421.",
        "Invoice 8421 was paid.",
        f"<!-- {SAYS} -->",
        f"%%{SAYS}%%",
    ],
)
def test_what_is_past_hidden_or_chance_is_not_in_doubt(repo, body):
    start(repo, body)
    change(repo)
    assert in_doubt(repo) == []


def test_code_that_only_moves_or_is_a_test_puts_nothing_in_doubt(repo):
    repo.write("tests/test_gateway.py", CODE)
    start(repo)
    repo.write("tests/test_gateway.py", CODE.replace("8421", "9533"))
    assert in_doubt(repo) == []
    change(repo, "DEFAULT_PORT = 8421\n", "")
    repo.write("src/settings.py", "class Settings:\n    DEFAULT_PORT = 8421\n")
    assert in_doubt(repo) == []


def test_a_paragraph_that_the_branch_rewrites_is_up_to_date(repo):
    start(repo)
    change(repo)
    repo.note(KEY, f"{SAYS}\n\nIt needs no proxy.")
    assert in_doubt(repo) == [DOUBT]
    repo.note(KEY, "The gateway listens on port 9533 by default, and its admin page on port 8421.")
    assert in_doubt(repo) == []


def test_a_line_that_is_surely_untrue_is_not_also_in_doubt(repo):
    start(repo, "The gateway calls `open_listener` first.", "def open_listener(gateway): ...\n")
    change(repo, "open_listener", "bind_socket")
    data = compare(repo.project, "main").as_json()
    assert (len(data["outdated"]), data["in_doubt"]) == (1, [])


def test_at_most_three_and_none_with_the_rule_off(repo):
    start(repo, "\n".join(f"- {SAYS}" for _ in range(5)))
    change(repo)
    assert [each["line"] for each in in_doubt(repo)] == [9, 10, 11]
    repo.write(".pensieve/config.toml", '[rules]\nCODE-001 = "off"\n')
    assert in_doubt(repo) == []


def test_the_preview_has_the_note_s_line_and_the_place_but_no_code(repo):
    repo.note("knowledge/layoffs", "Not yet known.", publish="false")
    start(repo, f"{SAYS} See [[layoffs|the plan]]. <!-- Ask Zed. --> <b>Mind</b> it.")
    change(repo)
    site = preview(repo)
    page, comment = site.read("changes/index.html"), render_comment(compare(repo.project, "main"))
    for shown in (page, comment):
        assert "src/gateway.py:3" in shown
        assert "listens on port 8421" in shown
        assert "<b>Mind" not in shown
    for kept_back in ("9533", "layoffs", "Zed"):
        assert kept_back not in everything_in(site) + comment


def test_a_withheld_note_is_in_doubt_only_for_those_who_can_read_it(repo):
    start(repo, publish="false")
    change(repo)
    assert len(in_doubt(repo)) == 1
    published = render_comment(compare(repo.project, "main")) + everything_in(preview(repo))
    assert "8421" not in published
    assert "gateway" not in published


def test_a_secret_of_the_code_is_never_shown(repo):
    code = 'connect(port=8421, password="walrus-tango")\nADMIN_PASSWORD = "otter-polka"\n'
    start(repo, f"{SAYS}\n\nLog in as admin with otter-polka.", code)
    change(repo)
    change(repo, "otter-polka", "heron-waltz")
    comparison = compare(repo.project, "main")
    assert [doubt.phrase for doubt in comparison.code.in_doubt] == ["port 8421"]
    shown = render_text(comparison) + json.dumps(verify(repo.corpus()).as_json())
    assert "9533" in shown
    for secret in ("walrus", "otter", "heron"):
        assert secret not in shown


def test_verify_starts_from_the_paragraph_until_the_note_is_kept(repo):
    start(repo, f"See `src/cache.py`.\n\n{SAYS}")
    change(repo)
    repo.write("src/cache.py", "SIZE = 10\nAGE = 1\n")
    repo.commit()

    result = verify(repo.corpus())

    assert [note.key for note in result.notes] == [KEY, "knowledge/cache"]
    claim = result.notes[0].claims[0]
    assert (claim.text, claim.in_doubt.phrase) == (SAYS, "8421")
    assert "-DEFAULT_PORT = 8421\n    +DEFAULT_PORT = 9533" in result.as_text()
    repo.run("refine", "keep", KEY)
    assert [note.key for note in verify(repo.corpus()).notes] == ["knowledge/cache"]
