"""Documents that no longer hold, and those that only look so."""

from datetime import date

import pytest

from pensieve_docs.tools.shared import editor
from tests.corpus.test_included import including, record


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        ("Not accepted", "archived"),
        ("**NOT** approved by the board", "archived"),
        ("No longer valid", "archived"),
        ("no-longer-applies", "archived"),
        ("Never adopted", "archived"),
        ("Won't do", "archived"),
        ("Accepted, but no longer relevant", "archived"),
        ("Was not accepted", "archived"),
        ("Isn't valid any more", "archived"),
        ("Does not apply", "archived"),
        ("Formally rejected", "archived"),
        ("Proposal withdrawn", "archived"),
        ("Rolled back", "archived"),
        ("Accepted; deprecated since 2.0", "archived"),
        ("Accepted but later reverted", "archived"),
        ("Draft (abandoned)", "archived"),
        ("Accepted (rejected options are below)", "active"),
        ("Partially superseded", "active"),
        ("Under consideration", "draft"),
        ("不再有效", "archived"),
        ("未被接受", "archived"),
        ("不予采纳", "archived"),
        ("已失效", "archived"),
        ("Not yet accepted", "draft"),
        ("Not approved yet", "draft"),
        ("尚未通过", "draft"),
        ("Not deprecated", "active"),
        ("Accepted, not implemented", "active"),
        ("Accepted (no longer used for images)", "active"),
        ("已采纳，不再使用轮询", "active"),
    ],
)
def test_a_negated_status(folder, typed, status):
    assert record(folder, f"# 7. Kafka\n\nStatus: {typed}\n").status == status


@pytest.mark.parametrize(
    ("opening", "is_current"),
    [
        ("> This design has been superseded by [the new one](new.md).", False),
        ("> **Note**\n> This design page has been\n> superseded by [Caches only](new.md).", False),
        ("> [!WARNING]\n> Kept for history. This document is no longer accurate.", False),
        ("**This proposal was replaced with new.md.**", False),
        ("> 本设计文档已被 [新方案](new.md) 取代。", False),
        ("> This approach was abandoned in 2024.", False),
        ("> 注意：此页面已过时。", False),
        ("<p align=center><b>Status:</b> <span>Superseded</span></p>", False),
        ("<table><tr><th>Status</th><td>Rejected</td></tr></table>", False),
        ("![Status](https://img.shields.io/badge/status-not%20accepted-red)", False),
        ("> This option is deprecated.", True),
        ("> The cache in this design was replaced by Redis.", True),
        ("> This page has been superseded in part by [new](new.md).", True),
        ("> This page has not been superseded.", True),
        ("> Not used variables are errors.", True),
        ("We polled at first. This was replaced by a queue.", True),
        ("> 本文部分已被 [新方案](new.md) 取代。", True),
        ("## Old\n\n> This page is obsolete.", True),
    ],
)
def test_an_opening_remark(folder, opening, is_current):
    files = {"old.md": f"# Old\n\n{opening}\n\n## Design\n", "new.md": "# New\n"}
    corpus = including(folder, "design", files)
    note = corpus.note_at("design/old.md")
    assert corpus.standing.is_current(note) == is_current
    if not is_current and "new.md" in opening:
        assert [each.title for each in corpus.standing.successors(note)] == ["New"]


@pytest.mark.parametrize(
    ("cited", "retired"),
    [
        ("ADR-040a", ["ADR-040a-y"]),
        ("ADR 40A.", ["ADR-040a-y"]),
        ("040a", ["ADR-040a-y"]),
        ("ADR-040-a", ["ADR-040a-y"]),
        ("ADR-040.1", ["ADR-040.1-z"]),
        ("ADR-040", ["ADR-040-xyz"]),
        ("ADR-040-xyz", ["ADR-040-xyz"]),
        ("ADR-040b", []),
        ("ADR-SEC-040", []),
    ],
)
def test_a_record_is_retired_only_by_its_whole_number(folder, cited, retired):
    files = {f"{name}.md": "# Old\n" for name in ("ADR-040-xyz", "ADR-040a-y", "ADR-040.1-z")}
    files["ADR-041-next.md"] = f"# Next\n\nStatus: Accepted\n\nSupersedes: {cited}\n"
    corpus = including(folder, "docs/adr", files)
    assert [note.name for note in corpus.files if corpus.standing.is_superseded(note)] == retired


TOML = '+++\ntitle = "Kafka" # ours\ndate = 2024-02-19T10:00:00Z\ntags = [\n  "a",\n]\n'


def test_toml_frontmatter_is_frontmatter(folder):
    note = record(folder, f'{TOML}status = "Rejected"\n[extra]\nx = 1\n+++\n\nText.\n')
    assert (note.title, note.status, note.tags) == ("Kafka", "archived", ("a",))
    assert (note.created, note.line_of("status")) == (date(2024, 2, 19), 7)
    assert note.block_lines == (1, 10)
    assert not record(folder, f"{TOML}draft = true\n+++\n").publish
    broken = record(folder, f"{TOML}status = rejected\n+++\n")
    assert (broken.publish, broken.flaws[0].line) == (False, 7)


def test_an_edit_keeps_toml_frontmatter_toml():
    edited = editor.set_fields(f"{TOML}+++\nText".encode(), {"status": "active"}, "a.md")
    assert edited.decode() == f'{TOML}status = "active"\n+++\nText'
