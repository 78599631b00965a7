"""Reading the documents that a team already has, in each family's own way of writing them."""

from datetime import date

import pytest

from pensieve_docs.changes.repository import Repository
from pensieve_docs.changes.trees import GitTree
from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.included import families
from pensieve_docs.errors import PensieveError
from tests.support import note_text

SETTINGS = ".pensieve/config.toml"


def including(folder, path, files, settings=""):
    for name, text in files.items():
        folder.write(f"{path}/{name}", text)
    folder.write(SETTINGS, f'[[include]]\npath = "{path}"\n{settings}')
    return folder.corpus()


def record(folder, text, name="0007-kafka.md"):
    (note,) = including(folder, "docs/adr", {name: text}).files
    return note


@pytest.mark.parametrize(
    ("text", "status", "word"),
    [
        ("## Status\n\n✅ Accepted\n\n## Context\n\nStatus: rejected", "active", "Accepted"),
        ("## Status\n\nPending\n\nAmended by a later meeting of the team", "draft", "Pending"),
        ("## Status\n\n2020-01-01 Proposed\n\n2020-02-01 Rejected", "archived", "Rejected"),
        ("## Status\n\nAccepted\n\nDeprecated calls will go in May.", "active", "Accepted"),
        ("## Status\n\nPartly superseded", "active", "Partly superseded"),
        ("## Status\n\nSuperseded in part", "active", "Superseded in part"),
        ("## Status\n\n- [ ] Proposed\n- [x] Accepted", "active", "Accepted"),
        ("## Status: Accepted", "active", "Accepted"),
        ("* Status: on hold\r\n* Deciders: A", "draft", "on hold"),
        ("- Status: accepted <!-- or rejected -->", "active", "accepted"),
        ("- Status: ~~accepted~~ deprecated", "archived", "deprecated"),
        ("- Status: proposed → accepted", "active", "accepted"),
        ("**Date:** 2024-01-01 | **Status:** Final", "active", "Final"),
        ("| | |\n|-|-|\n| **Status** | Review |", "draft", "Review"),
        ("| Status | Date |\n|-|-|\n| Withdrawn | 2024-01-01 |", "archived", "Withdrawn"),
        ("| Status | Author |\n|-|-|\n| Rejected | Me |", "archived", "Rejected"),
        ("## Metadata\n\n- Status: Living", "active", "Living"),
        ("- **状态**：🟢 已采纳（2026-01-02；原为提议）", "active", "已采纳"),
        ("## 状态 (Status)\n\n已采纳 / Accepted", "active", "已采纳"),
        ("- **状态**：已采纳\n\n> ⛔ **本决策已废弃**，勿用。", "archived", "已废弃"),
        ("- **状态**：已采纳\n\n> 已废弃的仅是缓存部分。", "active", "已采纳"),
        ("> **Note:** This ADR is deprecated.\n\nStatus: accepted", "archived", "deprecated"),
        ("Status: accepted\n\n> Deprecated calls are in the wiki.", "active", "accepted"),
        ("## Status\n\nAccepted\n\nRejected alternatives:", "active", "Accepted"),
        ("## 一、状态\n\n未采纳", "archived", "未采纳"),
        ("**Status**\n\nThis ADR has been rejected.", "archived", "rejected"),
        ("## ADR-7\n\n**Author:** Me | **Status:** Accepted", "active", "Accepted"),
        ("Status: [proposed | rejected | superseded by [ADR-5](0005-x.md)]", "", ""),
        ("Status: Proposed, Accepted, Rejected", "", ""),
        ("> Proposed at the offsite.", "", ""),
        ("Status: [proposed | rejected | accepted]", "", ""),
        ("| Status | TBD |", "", ""),
        ("| Status | Work finished. Ships in 3.4 |", "", ""),
        ("Status: Accepted, now deprecated", "archived", "deprecated"),
        ("Status: Proposed 2020-01-01, accepted 2020-02-01", "active", "accepted"),
        ("Status: Accepted (v1 -> draft 2 of the RFC)", "active", "Accepted"),
        ("Status: under_review", "draft", "under_review"),
        ("## Status\n\nAccepted\n\nSuperseded: no", "active", "Accepted"),
        ("> 拒绝服务攻击是本文的主题。\n\n状态：已采纳", "active", "已采纳"),
        ("> 本决策已废弃，仅作存档。\n\n状态：已采纳", "archived", "已废弃"),
        ("Status: accepted\n## Links\n- Redis was replaced by https://a.io", "active", "accepted"),
        ("Status: Finalising", "", "Finalising"),
        ("```\nStatus: accepted\n```", "", ""),
        ("<!--\nStatus: accepted\n-->\n%%\nStatus: accepted\n%%", "", ""),
        pytest.param("Status: " * 2000, "", "", id="a label repeated without end"),
        ("## Example\n\nStatus: accepted", "", ""),
    ],
)
def test_status(folder, text, status, word):
    note = record(folder, f"# Kafka\n\n{text}\n")
    assert (note.status, note.status_word) == (status, word)


@pytest.mark.parametrize(
    ("line", "name", "expected"),
    [
        ("Date: 2024-02-19", "20230101-a.md", date(2024, 2, 19)),
        ("", "20230101-a.md", date(2023, 1, 1)),
        ("- Date: 01.02.2020", "0001-a.md", date(2020, 2, 1)),
        ("- Date: 1/31/2022", "0001-a.md", date(2022, 1, 31)),
        ("- Date: 3/4/2022", "20220303-a.md", date(2022, 3, 4)),
        ("- Date: 3/4/2022", "20220402-a.md", date(2022, 4, 3)),
        ("- Date: 3/4/2022", "0001-a.md", None),
        ("| Date | 11-April-2023", "0001-a.md", date(2023, 4, 11)),
        ("| Date | Sep 5th, 2023 |", "0001-a.md", date(2023, 9, 5)),
        ("Date: 4th of March 2021", "0001-a.md", date(2021, 3, 4)),
        ("Date: 2021-Mar-04", "0001-a.md", date(2021, 3, 4)),
        ("日期：２０２１／３／４", "0001-a.md", date(2021, 3, 4)),
        ("*2021-03-04*", "0001-a.md", date(2021, 3, 4)),
        ("We met on 2021-03-04.", "0001-a.md", None),
        ("| Date | May, 2026 |", "0001-a.md", None),
        ("Date: 2021-02-30", "0001-a.md", None),
        ("- **日期**：2026年3月1日（初稿）", "0001-a.md", date(2026, 3, 1)),
        ("## Date\n\n8 Jun 2024", "0001-a.md", date(2024, 6, 8)),
        ("*Last updated: 2025-01-02*", "0001-a.md", date(2025, 1, 2)),
        ("_Last updated 2025-01-02 10:30_", "0001-a.md", date(2025, 1, 2)),
        ("## Work\n\nDone.\n\n---\n*Last update: March 3, 2025*", "0001-a.md", date(2025, 3, 3)),
        ("## Work\n\nDate: 2025-03-03", "0001-a.md", None),
        ("- Decision made: 2021-03-04", "0001-a.md", date(2021, 3, 4)),
        ("Status: accepted (2025-01-02)", "0001-a.md", date(2025, 1, 2)),
        ("Status: superseded (2025-01-02)\nDate: 2024-01-01", "0001-a.md", date(2024, 1, 1)),
        ("Status: superseded (2025-01-02)", "0001-a.md", None),
    ],
)
def test_date(folder, line, name, expected):
    assert record(folder, f"# Kafka\n\n{line}\n", name).created == expected


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("\ufeff # 7. Use `Kafka`\r\n", "7. Use Kafka"),
        ("---\ntitle: Queues: a choice\n---\n# Other\n", "Queues: a choice"),
        ("## Use Kafka\n", "Use Kafka"),
        ("Text.\n\n## Use Kafka\n", "0007-kafka"),
        ("# Context and Problem Statement\n", "0007-kafka"),
        ("# Decision\n\n# Notes\n", "0007-kafka"),
        ("# Decision\n", "0007-kafka"),
        ("# Decision: Kafka\n", "Decision: Kafka"),
        ("---\nname: Queue\n---\nText.\n", "Queue"),
    ],
)
def test_title(folder, text, title):
    assert record(folder, text).title == title


def test_outside_a_decision_log_any_first_heading_is_a_title(folder):
    (note,) = including(folder, "guide", {"01-intro.md": "# Overview\n"}).files
    assert note.title == "Overview"


def test_frontmatter_below_a_comment(folder):
    block = "status: Stagnant # or Final\ndate: 2021-03-04\nupdated: 2022-01-01\ntags: ['#a']"
    note = record(folder, f"<!-- lint -->\n---\n{block}\n---\n# Kafka\n\n- Tags: b, c\n")
    assert (note.status, note.created, note.updated) == (
        "draft",
        date(2021, 3, 4),
        date(2022, 1, 1),
    )
    assert (note.tags, note.flaws, note.publish) == (("a", "b", "c"), (), True)


WHOLE, PART, NOT = "whole", "part", "not"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("## Status\n\nSuperseded by [2. New](0002-new.md)", "", WHOLE),
        ("## Status\n\nSuperseded [2. New](./0002-new.md#top)", "", WHOLE),
        ("## Status\n\nSuperseded by\n[2. Only a section](0002-new.md)", "", WHOLE),
        ("## Status\n\nSuperseded by:\n\n- [2. New](0002-new.md)", "", WHOLE),
        ("## Status\n\nSuperseded (see [2. New](0002-new.md))", "", WHOLE),
        ("Status: accepted; the cache is superseded by decision 2", "", PART),
        ("Status: superseded by ADR 2", "Status: proposed", WHOLE),
        ("Status: superseded by [ADR-0002]", "", WHOLE),
        ("Status: superseded by [[0002-new]]", "", WHOLE),
        ("Status: superseded by https://example.com/blob/main/docs/adr/0002-new.md", "", WHOLE),
        ("| Status | Approved |\n| Superseded by: | 0002 |", "", WHOLE),
        ("Status: accepted\n## Links\n- Superseded by [new](0002-new.md)", "", WHOLE),
        ("Status: superseded\n## Why\nIt was replaced by [new][2].\n\n[2]: 0002-new.md", "", WHOLE),
        ("- 状态：已采纳\n\n> 本决策已被 [ADR-0002](0002-new.md) 取代。", "", WHOLE),
        ("Status: accepted", "## Links\n- Supersedes [old](0001-old.md)", WHOLE),
        ("", "- **取代**：[ADR-0001](0001-old.md)（已废弃）", WHOLE),
        ("", "## Decision\nThis ADR supersedes the proposal in\nADR-0001.", WHOLE),
        ("", "This ADR supersedes ADR-1, which polling was replaced by.", WHOLE),
        ("Status: superseded", "Supersedes: ADR-0001 (one section only)", WHOLE),
        ("Status: accepted; one section superseded by ADR-0002", "Supersedes: ADR-1", PART),
        ("## Status\nPartly superseded", "Supersedes: ADR-1", PART),
        ("## Status\nPartly superseded\n## Why\nIts ranges were superseded by ADR-2.", "", PART),
        ("Status: accepted", "## Status\nThis ADR in part supersedes [1](0001-old.md).", PART),
        ("- 状态：已采纳（缓存部分被 ADR-0002 取代）", "", PART),
        ("Status: superseded by ADR-2. Kept for reference only.", "", WHOLE),
        ("Status: superseded on 1.2.2022 by ADR-2 (see its last section)", "", WHOLE),
        ("Status: superseded\n## Why\nThe queue was replaced by ADR-2.", "", WHOLE),
        ("## Status\nSuperseded\n\nKafka was replaced by NATS in ADR-2.", "", WHOLE),
        ("Status: accepted\n\n> This design has been superseded by ADR-2.", "", WHOLE),
        ("状态：已被 ADR-0002 取代，仅供参考", "", WHOLE),
        ("状态：已废弃，取代者：ADR-0002", "", WHOLE),
        ("Status: accepted\n\nPolling is replaced by webhooks, as in ADR-2.", "", PART),
        ("## 背景\n本决策由 ADR-0002 细化，内存缓存未被取代。", "", NOT),
        ("Status: accepted", "Status: proposed\nSupersedes: ADR-1", NOT),
        ("## Status\nAccepted\n\nAmended by [2](0002-new.md)", "Amends [1](0001-old.md)", NOT),
        ("| Supersedes | N/A |\n| Superseded by: | N/A |", "", NOT),
        ("## Context\nPolling was superseded by [queues](0002-new.md).", "", NOT),
        ("Related: ADR-9 (superseded by ADR-2)", "", NOT),
        ("This is not superseded by ADR-2.", "", NOT),
        ("", "Supersedes: the wiki. See ADR-1", NOT),
        ("", "| Supersedes | https://example.com/pull/1 |", NOT),
    ],
)
def test_supersession(folder, old, new, expected):
    files = {"0001-old.md": f"# Old\n\n{old}\n", "0002-new.md": f"# New\n\n{new}\n"}
    corpus = including(folder, "docs/adr", files)
    (earlier, later), standing = corpus.files, corpus.standing
    assert list(standing.successors(earlier)) == [later] * (expected == WHOLE)
    assert list(standing.partial_successors(earlier)) == [later] * (expected == PART)
    assert standing.is_current(earlier) == (expected != WHOLE)
    assert standing.is_current(later)


def test_successors_in_frontmatter_by_number_and_elsewhere(folder):
    files = {
        "a/ADR-1.md": "---\nstatus: accepted\nsuperseded-by: [2, 3]\n---\n",
        "a/ADR-2.md": "Status: superseded by [ADR 3](https://example.com/their/0003-x.md)",
        "a/ADR-3.md": "",
        "b/ADR-2.md": "",
    }
    corpus = including(folder, "content", files)
    first, second, third, _ = corpus.files
    assert (first.status, list(corpus.standing.successors(first))) == ("archived", [second, third])
    assert (second.status, list(corpus.standing.successors(second))) == ("archived", [])


def test_templates_and_indexes_are_passed_over(folder):
    documents = ["0000-use-records.md", "0004-use-go-template.md", "0005-plain", "0006/README.md"]
    others = [
        "README.md", "index.md", "CURRENT.md", "template.md", "adr-template.md", ".TEMPLATE.md",
        "X-ADR-0000-template.md", "0000-模板.md", "templates/short.md", "Makefile", "0007-a.png",
        "node_modules/a/0001-a.md", "NNNN-title.md", "ADR-XXX-title.md", "template.zh-CN.md",
        "99 - Templates/short.md",
    ]  # fmt: skip
    corpus = including(folder, "docs/adr", dict.fromkeys(documents + others, "Text.\n"))
    assert [note.path for note in corpus.files] == [f"docs/adr/{name}" for name in documents]
    assert (corpus.files[-1].key, corpus.files[-1].title) == ("decisions/adr/0006/README", "0006")


@pytest.mark.parametrize(
    ("path", "line", "globs"),
    [
        (".cursor/rules", "globs: *.ts,*.tsx\nalwaysApply: true", ["*.ts", "*.tsx"]),
        (".cursor/rules", "globs: **/*.ts, src/**", ["**/*.ts", "src/**"]),
        (".cursor/rules", 'globs: ["a/**", "b/*.{c,h}"]', ["a/**", "b/*.{c,h}"]),
        (".cursor/rules", "globs:\nalwaysApply: true", []),
        (".claude/rules", 'paths:\n  - "*.{a,b}"\n  - src/**', ["*.{a,b}", "src/**"]),
        (".claude/rules", "description: none", []),
        (".github/instructions", 'applyTo: "a.json,**/*.{x,y}"', ["a.json", "**/*.{x,y}"]),
    ],
)
def test_a_rules_globs_are_its_sources(folder, path, line, globs):
    text = f"---\n{line}\n---\nStatus: accepted\nDate: 2024-01-01\n"
    (note,) = including(folder, path, {"index.mdc": text}).files
    assert list(note.listed("sources")) == globs
    assert (note.layer, note.status, note.created) == ("knowledge", "", None)
    assert not folder.corpus().policy.allows(note)


def test_a_journals_status_is_about_the_work(folder):
    text = "# Setup\n\n**Status**: Rejected by the server\n"
    (note,) = including(folder, "memory-bank", {"journal/2025_07_02_setup.md": text}).files
    assert (note.key, note.status) == ("knowledge/memory-bank/journal/2025_07_02_setup", "")
    assert (note.created, folder.corpus().policy.allows(note)) == (date(2025, 7, 2), False)


@pytest.mark.parametrize(
    ("files", "family"),
    [
        ({"a.md": "[[b]]", "b.md": ""}, "obsidian"),
        ({".obsidian/app.json": "", "a.md": ""}, "obsidian"),
        ({"a.md": "`[[b]]`\n```toml\n[[include]]\n```", "01-intro.md": ""}, "markdown"),
        ({"001-a.md": "Status: accepted", "002-b.md": "## Status\r\n"}, "adr"),
        ({"a.md": "Status: accepted\n## Decision"}, "adr"),
        ({"001-a.md": "", "002-b.md": ""}, "markdown"),
        ({"guide.md": "", "adr/ADR-1.md": "", "adr/ADR-2.md": ""}, "markdown"),
        ({"maxims/a.md": ""}, "pensieve"),
    ],
)
def test_a_folder_with_no_usual_name_is_known_by_its_content(folder, files, family):
    assert including(folder, "stuff", files).collections[0].family.name == family


def test_a_vault(folder):
    files = {
        "Home.md": "---\nsources: [A book]\n---\n# Welcome\n#ops/oncall, not #12. [[Templates]]",
        "index.md": "[[Home]]",
        "Templates.md": "Status: rejected [[Home]]",
        "Templates/Daily.md": "{{date}}",
    }
    corpus = including(folder, "brain", files)
    assert [note.title for note in corpus.files] == ["Home", "Templates", "index"]
    home, templates, _ = corpus.files
    assert (home.tags, home.listed("sources"), templates.status) == (("ops/oncall",), (), "")


def test_another_projects_notes_keep_their_layers_and_retire_none_of_ours(folder):
    folder.note("maxims/ours")
    files = {
        "maxims/old.md": note_text("maxims/old"),
        "maxims/new.md": note_text("maxims/new", supersedes="[maxims/old, maxims/ours]"),
        "knowledge/auth/content.md": note_text("knowledge/auth"),
        "short-term/maxims/idea.md": note_text("maxims/idea"),
    }
    corpus = including(folder, "company/.pensieve", files)
    binding = [note.key for note in corpus.files if corpus.standing.is_binding(note)]
    assert binding == ["knowledge/company/auth", "maxims/company/new", "maxims/ours"]
    assert len(corpus.files) == 4


def test_what_git_ignores_or_the_settings_withhold_is_a_note_that_is_not_published(folder):
    folder.commit()
    folder.write(".gitignore", "private/\nmine.md\n")
    names = ["open.md", "mine.md", "private/a.md", "CLAUDE.md", "agents.md", "drafts/b.md"]
    files = dict.fromkeys(names, "") | {"shy.md": "---\npublish: false\n---\n"}

    def published(settings):
        corpus = including(folder, "docs", files, f'exclude = ["drafts/"]\n{settings}')
        assert len(corpus.files) == 6
        return {note.name for note in corpus.files if corpus.policy.allows(note)}

    assert published("") == set()
    assert published("publish = true") == {"open", "agents"}
    assert published("publish = false") == set()
    folder.write(".gitignore", "docs/\n")
    assert published("publish = true") == set()


def test_an_agents_files_are_withheld_at_any_depth(folder):
    files = dict.fromkeys(["a.md", "rule.mdc", "memory-bank/decisions/0001-b.md"], "")
    corpus = including(folder, "docs", files, "publish = true")
    assert [note.name for note in corpus.files if corpus.policy.allows(note)] == ["a"]
    folder.write(SETTINGS, '[[include]]\npath = "docs/memory-bank/decisions"\n')
    corpus = folder.corpus()
    assert list(map(corpus.policy.allows, corpus.files)) == [False]


def test_the_whole_project_less_our_notes_and_our_site(folder):
    folder.note("maxims/a")
    files = {"a.md": "", "out/.pensieve-site": "", "out/index.html": "", "out/maxims/a.md": ""}
    assert list(including(folder, ".", files).notes) == ["knowledge/docs/a", "maxims/a"]


def test_nested_collections_single_files_and_names(folder):
    for path in ("docs/a.md", "docs/adr/0001-a.md", "api/adr/0001-a.md", "CLAUDE.md"):
        folder.write(path, "")
    paths = ("docs", "./docs/adr/", "api/adr", "CLAUDE.md", "docs")
    folder.write(SETTINGS, "".join(f'[[include]]\npath = "{path}"\n' for path in paths))
    corpus = folder.corpus()
    assert [note.key for note in corpus.files] == [
        "decisions/adr/0001-a", "decisions/api-adr/0001-a", "knowledge/CLAUDE", "knowledge/docs/a",
    ]  # fmt: skip
    assert [(each.top, each.family is families.VAULT) for each in corpus.collections] == [
        ("docs", False), ("docs/adr", False), ("api/adr", False), (".", False),
    ]  # fmt: skip
    assert corpus.collections[0].files == ["docs/a.md"]
    assert corpus.find("./api/adr/0001-a.md").included == "api-adr"
    assert corpus.collection_of("docs/adr/new.md").name == "adr"
    assert corpus.collection_of("docs-old/a.md") is None


@pytest.mark.parametrize("path", ["absent", "../outside", "/etc", "link", ".pensieve/maxims"])
def test_a_path_that_cannot_be_read_is_one_warning(folder, path):
    outside = folder.write("../outside/a.md", "A secret").parent
    (folder.root / "link").symlink_to(outside)
    folder.write(".pensieve/maxims/.gitkeep", "")
    assert including(folder, path, {}).files == ()
    (finding,) = folder.json("doctor")["findings"]
    assert (finding["severity"], finding["path"]) == ("SHOULD_FIX", SETTINGS)


def test_a_commit_and_a_plan_read_as_the_disk_does(folder):
    first = including(folder, "docs/adr", {"0001-a.md": "# A", "0002-b.md": "# B"})
    commit = folder.commit()
    planned = first.with_changes({"docs/adr/0001-a.md": None, "docs/adr/0003-c.md": b"# C"})
    folder.git("rm", "docs/adr/0001-a.md")
    assert planned.files == including(folder, "docs/adr", {"0003-c.md": "# C"}).files
    assert planned.files != first.files
    committed = Corpus.load(folder.project, GitTree(Repository(folder.project), commit))
    assert committed.files == first.files
    assert first.with_changes({SETTINGS: b""}).files == ()


def test_settings_as_people_type_them(folder):
    text = '[short_term]\nreview_days = "14"\n[hooks]\nfiles = "No"\n'
    folder.write(SETTINGS, f'{text}[include]\npath = "a"\nlayer = "Decisions"\nexclude = "b/"\n')
    config = folder.corpus().config
    assert (config.short_term.review_days, config.hooks.files) == (14, False)
    assert (config.include[0].layer, config.include[0].exclude) == ("decision", ("b/",))


def test_a_slip_in_the_second_table_names_its_line(folder):
    table = '[[include]]\npath = "a"\nlayer = "{}"\n'
    folder.write(SETTINGS, table.format("maxim") + table.format("rule"))
    with pytest.raises(PensieveError, match=r"config\.toml:6: `layer`"):
        folder.corpus()
