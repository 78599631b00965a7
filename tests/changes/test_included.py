"""Included documents, on both sides of a comparison."""

import pytest

from pensieve_docs.changes import compare
from pensieve_docs.changes.comment import render_comment
from tests.changes.test_preview import everything_in, preview
from tests.support import Folder

RECORD = "# 1. Use Kafka\n\n## Status\n\nAccepted\n\n## Context\n\nLoad.\n\n## Decision\n\nKafka.\n"
KAFKA = "decisions/adr/0001-kafka"


def include(folder, *paths):
    folder.write(".pensieve/config.toml", "".join(f'[[include]]\npath = "{p}"\n' for p in paths))


def summary(comparison):
    return [(change.kind, change.note.key, change.alert) for change in comparison.changes]


def test_a_record_is_compared_like_a_note(repo):
    repo.write("docs/adr/0001-kafka.md", RECORD)
    include(repo, "docs/adr")
    assert summary(compare(repo.project, "main")) == [("added", KAFKA, None)]

    base = repo.commit()
    repo.write("docs/adr/0001-kafka.md", RECORD.replace("Use Kafka", "Avoid Kafka"))
    repo.commit()
    for head in (None, "HEAD"):
        assert summary(compare(repo.project, base, head)) == [
            ("edited", KAFKA, "decision rewritten")
        ]
    assert '<ins class="pv-ins">Avoid</ins>' in preview(repo, base).read("changes/index.html")

    repo.write("docs/adr/0001-kafka.md", RECORD.replace("Accepted", "Deprecated"))
    assert summary(compare(repo.project, base)) == [("edited", KAFKA, "decision reversed")]


def test_what_git_ignores_is_no_change(repo):
    repo.write("docs/adr/0001-kafka.md", RECORD + "\n![](../private/plan.png)\n")
    repo.write("docs/private/plan.png", b"PNG")
    repo.write(".gitignore", "*.local.md\nprivate/\n")
    include(repo, "docs/adr", "CLAUDE.local.md")
    base = repo.commit()
    repo.write("docs/adr/0002-mine.local.md", RECORD)
    repo.write("CLAUDE.local.md", "# Mine\n")

    assert compare(repo.project, base).is_empty


def test_nothing_withheld_reaches_a_preview_or_a_comment(repo):
    repo.write("memory/state.md", "# State\n\nzebra one\n")
    repo.write(".pensieve/config.toml", '[[include]]\npath = "memory"\npublish = false\n')
    repo.note("knowledge/inner", "zebra two ![](zebra.png)", title="zebra", draft="true")
    repo.write(".pensieve/knowledge/inner/zebra.png", b"\0one")
    repo.note("knowledge/opened", "zebra three", draft="true")
    outer = "![[inner]]\n\n![[opened]]\n\n%%zebra {0} [[zebra]]%% Seen {0}."
    repo.note("maxims/simple", outer.format("once"), description="A %%zebra 1%%", owner="zebra 1")
    removed = repo.note("knowledge/removed", "Text. %%zebra%%")
    base = repo.commit()
    repo.write("memory/state.md", "# State\n\nzebra four\n")
    repo.write(".pensieve/knowledge/inner/zebra.png", b"\0two")
    repo.note("knowledge/opened", "zebra five")
    repo.note("maxims/simple", outer.format("twice"), description="B %%zebra 2%%", owner="nobody")
    repo.note("knowledge/added", "Other words.\n\n%%\nzebra\n%%", title="Added %%zebra%%")
    removed.unlink()

    comment, site = render_comment(compare(repo.project, base)), preview(repo, base)

    assert "3 withheld" in comment
    assert '<ins class="pv-ins">twice</ins>' in site.read("changes/index.html")
    assert "zebra" not in comment + everything_in(site)


@pytest.fixture
def company(repo, tmp_path):
    """The checkout of a submodule with a company's maxims, after one of them was changed."""
    upstream = Folder(tmp_path / "company")
    upstream.note("maxims/review", "Two people review.")
    upstream.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", upstream.root, "company")
    include(repo, "company/.pensieve")
    repo.git("branch", "--force", "main", repo.commit())
    assert compare(repo.project, "main").is_empty

    checkout = Folder(repo.root / "company")
    checkout.note("maxims/review", "One person reviews.")
    checkout.commit()
    repo.commit()
    return checkout


@pytest.mark.parametrize("head", [None, "HEAD"])
def test_a_submodule_is_read_at_the_commit_that_each_side_names(repo, company, head):
    comparison = compare(repo.project, "main", head)
    assert summary(comparison) == [("edited", "maxims/company/review", "maxim changed")]
    assert comparison.unread_submodules == []


@pytest.mark.parametrize("head", [None, "HEAD"])
def test_a_changed_submodule_that_is_not_checked_out_is_named(repo, company, head):
    repo.git("submodule", "deinit", "--force", "company")

    comparison = compare(repo.project, "main", head)

    assert (comparison.changes, comparison.new_findings) == ([], [])
    assert comparison.unread_submodules == ["company"]
    assert "- `company`" in render_comment(comparison)
