import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pensieve_docs.corpus.frontmatter import read_block


def read(*lines):
    return read_block("\n".join(["---", *lines, "---", "Body"]))


def codes(block):
    return sorted({flaw.code for flaw in block.flaws})


@pytest.mark.parametrize(
    ("typed", "name", "value"),
    [
        ("title: 1.10", "title", "1.10"),
        ("title: no", "title", "no"),
        ("title: Fix #12", "title", "Fix #12"),
        ('title: "A: b"', "title", "A: b"),
        ("title: 'It''s'", "title", "It's"),
        ("title: 两层：架构", "title", "两层：架构"),
        ("description: >\n  one\n  two", "description", "one two"),
        ("description: one\n  two", "description", "one two"),
        ("description: one\n  # why\n  two", "description", "one two"),
        ("description: |\n  one\n  # two", "description", "one\n# two"),
        ("description: |\n  one:\n\t", "description", "one:"),
        ('title: "A: b"\n\t# why', "title", "A: b"),
        ("status: active # for now", "status", "active"),
        ("status: active <!-- or archived -->", "status", "active"),
        ("<!-- pick one -->\nstatus: active %%for now%%", "status", "active"),
        ("tags:\n  - a <!-- why -->\n<!-- more? -->\n  - b", "tags", ["a", "b"]),
        ('created: "2026-03-01" <!-- today -->', "created", "2026-03-01"),
        ("title: Hide with <!-- -->", "title", "Hide with <!-- -->"),
        ('created: "2026-03-01"', "created", "2026-03-01"),
        ("tags: [010, no, 1.10] # three", "tags", ["010", "no", "1.10"]),
        ("tags:\n- a\n# between\n- b", "tags", ["a", "b"]),
        ("tags: [\n  a,\n  b\n]", "tags", ["a", "b"]),
        ('supersedes: ["[[decisions/a]]"]', "supersedes", ["decisions/a"]),
        ("content: kept", "content", "kept"),
        ("extra:\n  nested: [1]", "extra", {"nested": ["1"]}),
    ],
)
def test_standard_forms_need_no_finding(typed, name, value):
    block = read(typed)
    assert (block.fields, block.flaws) == ({name: value}, [])


@pytest.mark.parametrize(
    ("typed", "name", "value"),
    [
        ("title: A: b", "title", "A: b"),
        ("title: [WIP] cache", "title", "[WIP] cache"),
        ("title: `x` is slow", "title", "`x` is slow"),
        ('title: "Fast" is not "safe"', "title", '"Fast" is not "safe"'),
        ("title: *nix tools", "title", "*nix tools"),
        ("title:tight", "title", "tight"),
        ("title：全角", "title", "全角"),
        ("Status: Active", "status", "active"),
        ("Review-By: 2026-03-01", "review_by", "2026-03-01"),
        ("tags: a, b", "tags", ["a", "b"]),
        ("tags: 缓存，性能", "tags", ["缓存", "性能"]),
        ("tags: [缓存、性能]", "tags", ["缓存", "性能"]),
        ("tags:\n\t- a", "tags", ["a"]),
        ("sources: **/*.py, *.md", "sources", ["**/*.py", "*.md"]),
        ("supersedes: [[a]], [[b]]", "supersedes", ["a", "b"]),
        ("owner: team: core", "owner", "team: core"),
        ("see: [[a]], [[b]]", "see", "[[a]], [[b]]"),
        ("summary: [WIP] it's **slow** # why?", "summary", "[WIP] it's **slow**"),
        ("note: **Careful**", "note", "**Careful**"),
        ('source: "Dune", page 3', "source", '"Dune", page 3'),
        ("tags: \"a, b\", 'c'", "tags", ["a, b", "c"]),
        ("tags: [a,, b]", "tags", ["a", "b"]),
        ("triggers: [fix: typo, ship]", "triggers", ["fix: typo", "ship"]),
        ("sources: [**/*.py, app/[id].ts]", "sources", ["**/*.py", "app/[id].ts"]),
        ("sources:\n  - *.py\n  - src", "sources", ["*.py", "src"]),
        ("sources: src/*.{ts,tsx}, a.py", "sources", ["src/*.{ts,tsx}", "a.py"]),
        *(
            (f"created: {date}", "created", "2026-03-01")
            for date in [
                "2026/3/1",
                "2026.03.01",
                "2026年3月1日",
                "2026-03-01T23:30:00-08:00",
                "2026-03-01 9:05",
                "20260301",
                "March 1, 2026",
                "1 Mar 2026",
            ]
        ),
        ("created: 25/03/2026", "created", "2026-03-25"),
    ],
)
def test_loose_forms_read_as_the_clean_one(typed, name, value):
    block = read(typed)
    assert (block.fields, codes(block)) == ({name: value}, ["FM-105"])


@pytest.mark.parametrize("above", ["\n\n", "# Title\n\n", "\n# Title\n"])
def test_the_block_may_stand_below_blank_lines_or_the_title(above):
    block = read_block(f"{above}---\nid: a\n---\n")
    assert (block.fields, codes(block)) == ({"id": "a"}, ["FM-105"])
    assert block.entries[0].first_line == above.count("\n") + 2


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("", "FM-102", 1),
        ("{\n}\n", "FM-102", 1),
        ("# Title\n\n---\nSome prose.\n\n---\n", "FM-102", 1),
        ("---\nid: a\n\n# Title\n", "FM-101", 1),
        ("---\nid: a\n\nSome prose.\n\n---\nMore.\n", "FM-101", 1),
        ("---\nid: a\nid: b\n---\n", "FM-103", 3),
        ("---\nid: a\nID: b\n---\n", "FM-103", 3),
        ("---\n- a\n---\n", "FM-103", 2),
        ("---\ntitle: a\n Publish：no\n---\n", "FM-103", 2),
        ("---\ntitle: a\n status: draft\n---\n", "FM-103", 2),
        ("---\nid: a\ntags: [a, b\n---\n", "FM-103", 3),
        ("---\ntags: [a] [b]\n---\n", "FM-103", 2),
        ("---\nx: [a, b\n---\n", "FM-103", 2),
        ("---\nx: 'open\n---\n", "FM-103", 2),
        ("<!-- Licence -->\n---\nid: a\n---\n", "FM-103", 2),
        ("# Format\n```\n---\nid: a\n---\n```\n", "FM-102", 1),
        ("---\nx: [&a [1], *a]\n---\n", "FM-103", 2),
        (f"---\nx: {'[' * 9000}{']' * 9000}\n---\n", "FM-103", 2),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_cannot_be_read_is_named_with_its_line(text, code, line):
    flaws = [flaw for flaw in read_block(text).flaws if flaw.code != "FM-105"]
    assert [(flaw.code, flaw.line) for flaw in flaws] == [(code, line)]


@pytest.mark.parametrize(
    ("text", "publish"),
    [
        ("---\nid: a\n---\nTo hide a note, write\npublish: false\n", True),
        ("---\nid: a\n---\n# Releases\nPublish: weekly\nDraft: see the wiki\n", True),
        ("---\nid: a\n---\n```yaml\npublish: false\n```\n", True),
        ("# CI\n```yaml\njobs:\n  publish:\n  draft: true\n```\n", True),
        ("---\ntitle: Build, publish: then tag\nstatus: draft\n---\n", True),
        ("---\npublish: true <!-- or false -->\ndraft: false\n---\n", True),
        ("---\ndraft: true\n---\n", False),
        ("---\npublish: true\nDraft: 'Yes'\n---\n", False),
        ("---\ndraft: ture\n---\n", False),
        ("---\ndraft:\n  true\n---\n", False),
        ("---\ndraft: # until: May\n\n  yes # why: unread\n---\n", False),
        ("---\ndraft:\n- true\n---\n", False),
        ("---\ndraft:\n  false\n---\n", True),
        ("---\ndraft:\ntitle: a\n---\n", True),
        ("---\ndraft:\n---\n  Indented text\n", True),
        ("+++\ndraft = true\n+++\n", False),
        ("---\n---\npublish: false\n---\n", False),
        ("---\n\n---\nid: a\nsome stray words\npublish: false\n---\n", False),
        ("---\nid: a\n---\npublish: false\n---\n", False),
        ("---\nid: a\n---\n\n---\ntags:\n  - a\ndraft: true\n---\n", False),
        ("---\nid: a\n\n# Not closed\n", False),
        ("---\nid: a\ntags: [a, b\n---\n", False),
        ("---\nid: a\npublish false\n---\n", False),
        ("```yaml\n---\npublish: false\n---\n```\n", False),
        ('{"title": "a", "publish": false}\n', False),
        ("---\npublish: true\n---\n", True),
        ("---\nPublish: 'Yes' # checked\n---\n", True),
        ("---\npublish: false\n---\n", False),
        ("---\npublish:\n---\n", False),
        ("---\npublish: ture\n---\n", False),
        ("---\npublish：否\n---\n", False),
        ("---\npublish: true\npublish: no\n---\n", False),
        ("---\npublish: false\n", False),
        ("---\ntitle: a\n  publish: false\n---\n", False),
        ("Intro\n---\npublish: false\n---\n", False),
        ("+++\npublish = false\n+++\n", False),
    ],
)
def test_any_doubt_about_publish_withholds_the_note(text, publish):
    assert read_block(text).publish is publish


@pytest.mark.parametrize(
    ("text", "fields", "publish"),
    [
        ("<!-- Licence -->\n---\nstatus: accepted\n---\n", {"status": "accepted"}, True),
        ("<!-- Licence -->\n---\ndate: soon\ndraft: true\n---\n", None, False),
        ("---\n\nA rule opens this page.\n\n---\n", {}, True),
        ("---\nglobs: *ts\nname: a\n---\n", {"name": "a"}, True),
        ("---\npublish: [true\n---\n", {}, False),
        ("---\nname: a\npublish false\n---\n", None, False),
        ("---\nname: a\n\nNot closed.\n", None, False),
    ],
)
def test_an_included_document_is_withheld_only_if_its_block_is_in_doubt(text, fields, publish):
    block = read_block(text, included=True)
    assert block.publish is publish
    assert fields in (None, block.fields)


_TEXT = st.text(st.characters(exclude_categories=["C", "Zl", "Zp"]), min_size=1).map(str.strip)
# After a tag, as in the cases above, these open a comment.
_TAG = _TEXT.filter(lambda tag: tag and "<!--" not in tag and "%%" not in tag)


@given(title=_TEXT.filter(bool), tags=st.lists(_TAG, min_size=1, max_size=3))
def test_what_a_yaml_writer_saves_reads_back(title, tags):
    fields = {"title": title, "tags": tags}
    assert read(yaml.safe_dump(fields, allow_unicode=True).rstrip("\n")).fields == fields


@given(st.lists(st.sampled_from([*"\n\n:#[]{}\"'-*&!|> \ta", "---\n", "title", "tags", "created"])))
def test_any_text_gives_flaws_on_its_own_lines(pieces):
    text = "---\n" + "".join(pieces)
    assert all(1 <= flaw.line <= text.count("\n") + 1 for flaw in read_block(text).flaws)
