import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pensieve_docs.corpus.markdown import Document
from pensieve_docs.errors import UnreadableError


def targets(body):
    return [link.target for link in Document(body).links]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("[[a]]", ("a", "", "")),
        ("[[ a | the label ]]", ("a", "", "the label")),
        ("[[a#Some heading|`x`]]", ("a", "Some heading", "`x`")),
        ("[[#here]]", ("", "here", "")),
        ("见[[缓存]]。", ("缓存", "", "")),
        ("[[__init__]]", ("__init__", "", "")),
        ("| x |\n|---|\n| [[a|b]] |", ("a", "", "b")),
        ("| x |\n|---|\n| [[a\\|b]] |", ("a", "", "b")),
        ("<details>\n[[a]]\n</details>", ("a", "", "")),
        ("<a name='x'>[[a]]", ("a", "", "")),
        ("`[[` then [[a]] then `]]`", ("a", "", "")),
        ("[t](../a%20b.md#c)", ("../a b.md", "c", "")),
        ('[t](<a b.md> "title")', ("a b.md", "", "")),
        ("[t](..\\decisions\\a.md)", ("../decisions/a.md", "", "")),
        ("[t][r]\n\n[r]: a.md", ("a.md", "", "")),
        ('<img width="9" src="a.png">', ("a.png", "", "")),
        ("[unused]: a.md", ("a.md", "", "")),
        ("[[pool\\_size#A\\*|b\\_c]]", ("pool_size", "A*", "b_c")),
        ("[[a#`b`|c]]", ("a", "`b`", "c")),
        ("<prefix> [[a]]", ("a", "", "")),
        ("![[a#^b]]", ("a", "^b", "")),
        ("[t](mdc:src/a.ts)", ("/src/a.ts", "", "")),
    ],
)
def test_every_link_form(body, expected):
    assert [(link.target, link.fragment, link.label) for link in Document(body).links] == [expected]


@pytest.mark.parametrize(
    "body",
    [
        "`[[a]]`",
        "``x ` [[a]]``",
        "```bash\nif [[ -f a ]]; then [t](a.md)\n```",
        "- item\n\n  ~~~\n  [[a]]\n  ~~~",
        "text\n\n    [[a]]",
        "<!-- [[a]] -->",
        "text <!-- x\n[[a]] <img src='a.png'> --> text",
        "<pre>[[a]]</pre>",
        "\\[[a]]",
        "[[ ]]",
        "type `[[#` and then `]]`",
        "`a[[` or `]]`",
        "[[1]](https://example.com)",
        "[t](https://example.com/a.md) [m](mailto:a@example.com)",
        "[TODO]: later",
        "[//]: # (a comment)",
        "list[0]: a.md",
    ],
)
def test_what_is_not_a_link(body):
    assert targets(body) == []


@pytest.mark.parametrize(
    ("body", "relations"),
    [
        ("- Based on: [[a]], [[b]]", ["based-on"] * 2),
        ("**LEADS TO:** [[a]]", ["leads-to"]),
        ("- **related**: [t](a.md)", ["related"]),
        ("- **相关：**见[[a]]", ["related"]),
        ("1. 基于：[[a]]\n2. 导致:[[b]]", ["based-on", "leads-to"]),
        (
            "- based-on:\n  - [[a]]\n  - Related: [[b]]\n- [[c]]",
            ["based-on", "related", "mentions"],
        ),
        ("- Based on\n\n  - [[a]]", ["based-on"]),
        ("- Based on: [[a]],\n  [[b]]", ["based-on"] * 2),
        ("Based on: [[a]]\nRelated: [[b]]\nSee [[c]]", ["based-on", "related", "mentions"]),
        ("Based on what [[a]] says", ["mentions"]),
        ("It is not based on: [[a]]", ["mentions"]),
    ],
)
def test_the_opening_label_types_a_link(body, relations):
    assert [link.relation for link in Document(body).links] == relations


def test_headings_get_distinct_github_anchors():
    body = "# A & `b`\n\n缓存 策略\n---\n\n## A & b\n\n## [[x|See]] it\n\n## __config\n\n## ?"
    headings = Document(body).headings
    assert [(heading.anchor, heading.line) for heading in headings] == [
        ("a--b", 1),
        ("缓存-策略", 3),
        ("a--b-1", 6),
        ("see-it", 8),
        ("config", 10),
        ("section", 12),
    ]


def test_code_keeps_what_looks_like_a_link():
    assert Document("`[[a|<b>]] [t](x.md)`").html() == (
        "<p><code>[[a|&lt;b&gt;]] [t](x.md)</code></p>\n"
    )


@pytest.mark.parametrize("body", [">" * 10_000, "- " * 100 + "x", "[[a]] " * 5001], ids=len)
def test_limits(body):
    with pytest.raises(UnreadableError, match="more than"):
        Document(body)


_PIECES = [
    *["[[a]]", "[[b c|l]]", "[[d#h]]", "[t](e.md)", "![i](f.png)", "[[", "]]", "`", "```\n", "\n"],
    *["\n\n", "- ", "> ", "    ", "|", "|---|\n", "<!--", "-->", "**", "# ", "字", "\\", "<b>"],
]


@given(st.lists(st.sampled_from(_PIECES), max_size=14).map("".join))
def test_the_links_that_we_check_are_those_that_we_render_and_can_rewrite(body):
    document = Document(body)
    rendered = document.html()
    assert re.findall(r'"link:(\d+)"', rendered) == [str(n) for n in range(len(document.links))]
    assert not re.search(r"q[0-9a-f]{12}", rendered)
    for link in document.links:
        typed = body.split("\n")[link.line - 1][link.start : link.end]
        assert typed.replace("\\", "/") == link.target
