"""A quotation says when the code under its note has changed."""

import os
import time

import pytest

from pensieve_docs.doctor import examine
from pensieve_docs.recall import check, recall, show
from pensieve_docs.recall.verify import verify
from pensieve_docs.staleness import Scan

KEY = "knowledge/retries"
FACT = "The gateway retries a declined charge."
CODE = """\
class Card:
    @retry(3)
    def charge(
        self,
    ):
        return 1


class Cash:
    def charge(self):
        return 2
"""


def cite(folder, source, code=CODE, **fields):
    folder.write(source.partition("::")[0], code)
    folder.note(KEY, FACT, sources=f'["{source}"]', **fields)
    folder.commit()


def changed(folder):
    return [each.source for each in Scan(folder.corpus()).changed_sources().get(KEY, [])]


def test_every_quotation_names_it_with_no_stale_mark(folder):
    cite(folder, "pay.py::Card.charge")
    assert folder.json("show", KEY)["changed_sources"] == []
    folder.write("pay.py", CODE.replace("return 1", "return 0"))
    sha = folder.commit()
    folder.write("pay.py", f"import os\n{folder.read('pay.py')}")
    folder.commit()
    corpus = folder.corpus()
    for reply in (recall(corpus, FACT), check(corpus, FACT), show(corpus, KEY)):
        assert "\nChanged since this note: pay.py::Card.charge\n" in reply.as_text()
        [data] = reply.as_json().get("results") or [reply.as_json()]
        assert data["changed_sources"] == [{"source": "pay.py::Card.charge", "commits": [sha]}]
        assert not data["stale"]
    assert {each.severity for each in examine(corpus).findings if "CODE" in each.code} == {"INFO"}


@pytest.mark.parametrize(
    ("source", "code", "old", "new", "counts"),
    [
        ("a.py", CODE, "return 2", "return 3", True),
        ("a.py::Card.charge", CODE, "return 2", "return 3", False),
        ("a.py::Cash::charge", CODE, "return 2", "return 2\n        log()", True),
        ("a.py::Card.charge", CODE, "retry(3)", "retry(4)", True),
        ("a.py::Card.charge", CODE, "return 1", "# Why.\n\n        return 1", False),
        ("a.py::f", "@a(\n    1,\n)\n@b\ndef f():\n    pass\n", "1", "2", True),
        ("a.py::f", "a(\n    1,\n)\ndef f():\n    pass\n", "1", "2", False),
        ("a.py::Card", CODE, "\n", "\r\n", False),
        ("a.py::LIMIT", "LIMIT = 3\nprint(LIMIT)\n", "3", "4", True),
        ("a.py::LIMIT", "LIMIT = 3\nprint(LIMIT)\n", "print", "log", False),
        ("a.rs::f", "pub fn f() {\n    1\n}\nfn g() {\n    f() + 2\n}\n", "2", "3", False),
        ("a.c::f", "int f(void)\n{\n  return 1;\n}\n", "1", "2", True),
        ("a.go::Run", "func (s *Job) Run() {\n\tgo1()\n}\n", "go1", "go2", True),
        ("a.yml::pool", "pool:\n  size: 1\nlog: 2\n", "1", "5", True),
        ("a.yml::pool", "pool:\n  size: 1\nlog: 2\n", "2", "5", False),
    ],
)
def test_a_symbol_counts_only_changes_inside_it(folder, source, code, old, new, counts):
    cite(folder, source, code)
    folder.write(source.partition("::")[0], code.replace(old, new))
    assert changed(folder) == [source] * counts
    folder.commit()
    assert changed(folder) == [source] * counts


def test_a_folder_or_glob_marks_no_quotation(folder):
    folder.write("src/a.py", CODE)
    folder.note(KEY, FACT, sources='[src, "src/*.py"]')
    folder.commit()
    folder.write("src/a.py", "")
    assert changed(folder) == []


def test_promoting_and_moving_do_not_clear_it_and_keeping_does(folder):
    folder.note("knowledge/other")
    cite(folder, "pay.py", short_term=True, status="draft", description='"[[other]]"')
    folder.run("refine", "keep", KEY)
    folder.commit()
    folder.write("pay.py", "")
    folder.commit()
    for step in (["promote", KEY], ["move", "other", "renamed"]):
        folder.run("refine", *step)
        assert changed(folder) == ["pay.py"]
        folder.commit()
        assert changed(folder) == ["pay.py"]
    folder.run("refine", "keep", KEY)
    assert changed(folder) == []
    folder.commit()
    assert changed(folder) == []


def test_promoting_a_draft_that_was_never_committed_does_not_clear_it(folder):
    folder.write("pay.py", CODE)
    folder.commit(when="2020-01-01T12:00:00Z")
    draft = folder.note(KEY, FACT, sources="[pay.py]", short_term=True, status="draft")
    os.utime(draft, (time.time() - 60,) * 2)
    folder.write("pay.py", "")
    assert changed(folder) == []  # Both may be one piece of work.
    folder.git("commit", "--message", "Only the code", "pay.py")
    folder.run("refine", "promote", KEY)
    assert changed(folder) == ["pay.py"]


def test_verify_looks_first_at_a_note_that_nothing_marks(folder):
    folder.write("old.py", CODE)
    folder.note("knowledge/marked", "See `old.py`.")
    cite(folder, "pay.py")
    folder.git("rm", "old.py")
    folder.write("pay.py", "")
    folder.commit()
    first, second = verify(folder.corpus()).notes
    assert (first.key, second.key) == (KEY, "knowledge/marked")
    assert "Changed since this note: pay.py." in first.why
