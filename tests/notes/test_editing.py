from datetime import date

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pensieve_docs.errors import PensieveError
from pensieve_docs.tools.shared import editor, note_names
from pensieve_docs.tools.shared.editor import Span

BOM = b"\xef\xbb\xbf"


def test_splices_keep_the_bom_and_each_line_end():
    data = BOM + "一 two\r\nthree\nfour\rfive".encode()
    spans = [Span(1, 2, 5, "2"), Span(1, 0, 1, "one"), Span(4, 0, 4, "5")]
    assert editor.replace_spans(data, spans) == BOM + b"one 2\r\nthree\nfour\r5"
    assert editor.replace_lines(data, 1, 1, "a\nb") == BOM + b"a\r\nb\r\nthree\nfour\rfive"
    assert editor.replace_lines(data, 2, 3, "") == BOM + "一 two\r\nfive".encode()
    assert editor.append(b"a\r\nb", "c\nd") == b"a\r\nb\r\n\r\nc\r\nd\r\n"


@pytest.mark.parametrize(
    ("before", "values", "after"),
    [
        (
            "status: draft  # why\n# note\nx: 1",
            {"status": "active"},
            "status: active  # why\n# note\nx: 1",
        ),
        (
            "x: 1\ncreated: '2026-01-01'",
            {"created": date(2026, 1, 1)},
            "x: 1\ncreated: '2026-01-01'",
        ),
        ("id: a\ntags: [t]", {"title": "a: b"}, "id: a\ntitle: 'a: b'\ntags: [t]"),
        ("title: Fix #12", {"title": "no"}, "title: 'no'"),
        ("tags:\n  - a # first\n  - b\nx: 1", {"tags": ["c"]}, "tags: [c]\n# first\nx: 1"),
        ("review_by: 2026-01-01 # soon\nx: 1", {"review_by": None}, "# soon\nx: 1"),
    ],
)
def test_setting_a_field_keeps_the_rest(before, values, after):
    def file(block):
        return f"---\n{block}\n---\nBody".replace("\n", "\r\n").encode()

    assert editor.set_fields(file(before), values, "a.md") == file(after)


def test_a_broken_block_is_not_edited():
    with pytest.raises(PensieveError, match=r"a\.md:1: The frontmatter is not closed"):
        editor.set_fields(b"---\nid: a\n\nText", {"status": "active"}, "a.md")


WORDS = st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from(" #:'\",[]\\-")).map(
    lambda text: " ".join(text.split())
)


@given(title=WORDS, tags=st.lists(WORDS.filter(lambda tag: tag and tag[:2] != "[["), max_size=3))
def test_any_value_reads_back_the_same_for_us_and_for_yaml(title, tags):
    values = {"title": title, "tags": tags}
    data = editor.set_fields(b"", values, "a.md")
    assert editor.fields_of(data, "a.md") == values
    assert yaml.safe_load(data.decode()[4:-4]) == values


@pytest.mark.parametrize(
    "value",
    [
        "no",
        "On",
        "null",
        "1_000",
        "0x1F",
        "1.5",
        "2026-01-01",
        "010",
        "a - b",
        "v1.2/x",
        "中 文",
        "e",
    ],
)
def test_plain_words_are_written_as_yaml_would(value):
    for field in ({"title": value}, {"tags": [value, "a"]}, {value: date(2026, 1, 1)}):
        as_yaml = yaml.safe_dump(field, allow_unicode=True, default_flow_style=None).strip()
        assert editor.field_text(*field.popitem()) == as_yaml.strip("{}")


@given(st.text(st.characters(exclude_categories=["Cs"])))
def test_any_title_gives_a_usable_key_and_a_valid_id(title):
    key = f"knowledge/{note_names.name_from(title)}-abc123"
    assert note_names.is_usable(key)
    assert set(note_names.id_for(key, ())) <= set("abcdefghijklmnopqrstuvwxyz0123456789-")


def test_a_list_of_mappings_gets_a_line_for_each_key():
    guards = [{"forbid": "^a\\b: #", "in": ["Cargo.toml", "**/*.rs"]}, {"forbid_file": "x"}]
    edited = editor.set_fields(b"---\nguards: [] # why\n---\n", {"guards": guards}, "a.md")
    assert edited.decode().split("\n")[1:-2] == [
        "guards: # why",
        "  - forbid: '^a\\b: #'",
        "    in: [Cargo.toml, '**/*.rs']",
        "  - forbid_file: x",
    ]
    assert editor.fields_of(edited, "a.md") == {"guards": guards}


def test_a_new_value_keeps_the_html_comment_beside_the_old_one():
    before = b"---\nstatus: active <!-- or archived -->\n---\n"
    edited = editor.set_fields(before, {"status": "draft"}, "a.md")
    assert edited == before.replace(b"active", b"draft")
