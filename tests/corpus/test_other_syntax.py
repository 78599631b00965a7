"""What Obsidian, MkDocs and Serena add to Markdown, and the text that only looks like it."""

import re
from importlib.metadata import version

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pensieve_docs.corpus import comments
from pensieve_docs.corpus.layout import place_of
from pensieve_docs.corpus.markdown import Document
from pensieve_docs.corpus.parse import read_note


def html(body, dialect=""):
    return Document(body, dialect).html().replace("\n", "")


def box(kind, title, content):
    return (
        f'<div class="markdown-alert markdown-alert-{kind}">'
        f'<p class="markdown-alert-title">{title}</p>{content}</div>'
    )


def folded(kind, title, content, state=""):
    return (
        f'<details class="markdown-alert markdown-alert-{kind}"{state}>'
        f'<summary class="markdown-alert-title">{title}</summary>{content}</details>'
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("> [!NOTE]\n> a", box("note", "Note", "<p>a</p>")),
        ("> [!question]- *Why*?\n> a", folded("question", "<em>Why</em>?", "<p>a</p>")),
        ("> [!faq]+\n> 2. a", folded("faq", "Faq", '<ol start="2"><li>a</li></ol>', ' open=""')),
        (">[!提示] 注意", box("note", "注意", "")),
        ("> [!a] A\n> > [!b] B\n>\n> c", box("a", "A", box("b", "B", "") + "<p>c</p>")),
        ("> [!a] A\n> > q", box("a", "A", "<blockquote><p>q</p></blockquote>")),
        ("- > [!tip] T", f"<ul><li>{box('tip', 'T', '')}</li></ul>"),
        ('!!! warning "Careful"\n\n    a\nb', box("warning", "Careful", "<p>ab</p>")),
        ("??? tip\n\ta\n\nb", folded("tip", "Tip", "<p>a</p>") + "<p>b</p>"),
        ("!!! a\n    x\n!!! b\n    y", box("a", "A", "<p>x</p>") + box("b", "B", "<p>y</p>")),
        ("!!! a\n\n    !!! b inline end\n\n        x", box("a", "A", box("b", "B", "<p>x</p>"))),
        ("!!! a\n\n    ```\n    !!! b\n    ```", box("a", "A", "<pre><code>!!! b</code></pre>")),
        ("::: tip Do *it*\na\n:::\nb", box("tip", "Do <em>it</em>", "<p>a</p>") + "<p>b</p>"),
        (":::tip[注意]\n\na\n\n:::", box("tip", "注意", "<p>a</p>")),
        (":::{note} T\n:class: wide\na\n:::", box("note", "T", "<p>a</p>")),
        ("::: details\na\n:::", folded("details", "Details", "<p>a</p>")),
        ("::::a\n:::b\nx\n:::\ny\n::::", box("a", "A", box("b", "B", "<p>x</p>") + "<p>y</p>")),
        (":::a\n```\n:::\n```\n:::", box("a", "A", "<pre><code>:::</code></pre>")),
        ("- x\n  :::a\n  y\n  :::", f"<ul><li>x{box('a', 'A', '<p>y</p>')}</li></ul>"),
        pytest.param(
            "a ==b *c*==, 很==重要==的",
            "<p>a <mark>b <em>c</em></mark>, 很<mark>重要</mark>的</p>",
            marks=pytest.mark.skipif(version("comrak") == "0.0.12", reason="it has no marks"),
        ),
        ("$a_1 * b_1$", '<p><span class="math-inline">a_1 * b_1</span></p>'),
        ("设$x<1$时", '<p>设<span class="math-inline">x&lt;1</span>时</p>'),
        ("$`a`$", '<p><span class="math-inline">a</span></p>'),
        ("$$\na \\\\\n- b\n$$", '<p><span class="math-display">a \\\\- b</span></p>'),
        ("> $$\n> a\n> $$", '<blockquote><p><span class="math-display">a</span></p></blockquote>'),
        ("so $$ a = b $$.", '<p>so <span class="math-display">a = b</span>.</p>'),
        ("## Name {#backoff}", '<h2 id="backoff">Name</h2>'),
        ("Five times. ^cap", '<p id="^cap">Five times.</p>'),
        ("- a ^one\n  - b", '<ul><li id="^one">a<ul><li>b</li></ul></li></ul>'),
        ("- a\n\n^list", '<ul id="^list"><li>a</li></ul>'),
        ("> a\n^quote", '<blockquote id="^quote"><p>a</p></blockquote>'),
        ("Needs React ^18", '<p id="^18">Needs React ^18</p>'),
    ],
)
def test_syntax_is_rendered(body, expected):
    assert html(body) == expected


@pytest.mark.parametrize(
    "text",
    [
        "$5 or $6",
        "$5-$10, US$3 or 4$",
        "$5, or 4$",
        "$HOME/$USER and ${A}/${B} and $(a)$(b)",
        "kill $$ or wait for $$",
        "价格是$5，折后$4",
        "a==1 or b==2",
        "a == b and c == d",
        "x === y or y === z",
        "100%% sure",
        "!!! Do not edit",
        "??? really",
        "::: package",
        "see #12 and #include",
        "matches ^[a-z]",
        "mem:core",
    ],
)
def test_what_only_looks_like_it_stays_text(text):
    assert html(text) == f"<p>{text}</p>"


@pytest.mark.parametrize(
    "code",
    ["> [!note] a", "!!! note\n    a", "$a$ ==b== %%c%%", "$$\n  a\n$$", "#tag ^block", "`mem:a`"],
)
@pytest.mark.parametrize("dialect", ["obsidian", "serena"])
def test_code_stays_as_it_was_typed(code, dialect):
    document = Document(f"```\n{code}\n```", dialect)
    assert document.html() == f"<pre><code>{code.replace('>', '&gt;')}\n</code></pre>\n"
    assert (document.links, document.tags, document.anchors) == ([], [], [])


def test_dollars_in_two_pieces_of_code_make_no_formula():
    assert html("`$` or `$`, `^.*$`,`$`") == (
        "<p><code>$</code> or <code>$</code>, <code>^.*$</code>,<code>$</code></p>"
    )


def test_links_and_headings_keep_their_lines_and_columns():
    body = '%%a\nb%% [[x]]\n\n$$\n[[1]]\n$$\n\n!!! note "[[y]]"\n\n    %%[[no]]%% [t](z.md)\n\n# H'
    document = Document(body)
    found = [(link.target, link.line, link.start) for link in document.links]
    assert found == [("x", 2, 6), ("y", 8, 12), ("z.md", 10, 19)]
    assert document.headings[0].line == 12


def test_only_a_vault_has_tags():
    body = "# T\n#todo #ops/retry, #中文 not #12, a#b, `#c`, [[x #y]], \\#z or %%#secret%%"
    assert Document(body, "obsidian").tags == ["todo", "ops/retry", "中文"]
    assert Document(body).tags == []


def test_serena_names_a_memory_in_backticks():
    body = "Read `mem:ops/core`, then mem:style.\nA reference looks so, e.g. `mem:example`."
    links = Document(body, "serena").links
    assert [(link.target, link.start, link.end) for link in links] == [
        ("ops/core", 10, 18),
        ("style", 30, 35),
    ]


@pytest.mark.parametrize(
    "body",
    [
        "shown %%secret%% shown",
        "%%\nsecret\n\n# secret\n%%\nshown",
        "shown %% secret\n\nsecret %% shown",
        "shown\n\n%% secret\n\nsecret",
        "shown %%secret%% shown %%secret%%",
        "shown 100%% and %%secret%%",
        "shown 100%%\n\n%%secret%%\n\n50%%",
        "shown 100%%\n\n%%\nsecret\n%%",
        "%% a ` secret %% `shown` and %%secret%%",
        "%% use `%%` for a secret %% shown",
        "%% ` %%\n%%secret%% ` shown",
        "shown\n\n%%\n```mermaid\n%% secret\n```\nsecret\n%%",
        "shown\n\n%%\n```\n%%\n%%secret%%",
        "!!! note\n\n    shown %%secret%%",
        ":::note %%secret%%\nshown %%secret\n:::\nsecret%%",
        "> shown %%secret\n> secret%%",
        "[[a|shown %%secret%%]] $a %%secret%%$",
        "# shown %%secret%%",
        "| shown |\n|-|\n| %%secret | secret%% |",
        "<div title='%%secret%%'>shown</div>",
        "<!-- %%secret%% -->\n\nshown",
        "<code> %%secret%% *shown*",
        "[shown](https://example.com '%%secret%%')",
        "shown %%%secret%%%",
    ],
)
def test_a_comment_is_in_no_reading_of_the_note(body):
    document = Document(body)
    blanked = comments.blanked(body)
    for reading in (document.html(), blanked, comments.without_hidden(comments.hidden(body))):
        assert "secret" not in reading
        assert "shown" in reading
    assert "secret" not in repr((document.headings, document.links))
    assert list(map(len, blanked.split("\n"))) == list(map(len, body.split("\n")))


def test_the_published_copy_loses_only_the_comments():
    hidden = comments.hidden("- a\n%% c %%\n- `%%d%%`\n")
    assert comments.without_hidden(hidden) == "- a\n- `%%d%%`\n"


_PIECES = [
    *["%%", "$", "$$", "a", " ", "\n", "\n\n", "> ", "[!n]- ", "!!! n\n", "    ", "`", "```\n"],
    *["==", " ^id1", "# ", " {#i}", "#t", "[[l]]", "!", "- ", "|", "|-|\n", "<b>", "`mem:m`", "\\"],
    *[":::n\n", "\n:::\n"],
]


@given(
    st.lists(st.sampled_from(_PIECES), max_size=16).map("".join),
    st.sampled_from(["", "obsidian", "serena"]),
)
def test_any_mixture_leaves_no_marker_behind(body, dialect):
    document = Document(body, dialect)
    assert not re.search(r"q[0-9a-f]{12}|\0|######", document.html() + repr(document.headings))
    for link in document.links:
        assert body.split("\n")[link.line - 1][link.start : link.end] == link.target


_LINKS_AND_CODE = [
    *["[[a]]", "`[[b]]`", "[t][r]", "\n\n[r]: r.md\n", "\n\n[u]: u.md\n", "$x$", "\n# H\n", " "],
    *["[^1]", "\n\n[^1]: [[f]]\n", "\n```\n", "\n    ", "\n- ", "\n!!! note\n"],
]


@given(st.lists(st.sampled_from(_LINKS_AND_CODE), max_size=8).map("".join))
def test_knowing_the_note_changes_nothing_in_a_second_reading(body):
    text = f'---\nsee: "[[s]]"\n---\n{body}'
    note = read_note("maxims/a.md", place_of("maxims/a.md"), text.encode())
    first, second = (Document(f"\n\n\n{body}", "", known) for known in (None, note))
    assert (second.html(), second.links) == (first.html(), first.links)


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("Use %%i or %%j.", [(1, 1)]),
        ("From 50%% to 70%% of it.", [(1, 1)]),
        ("%%time\n\nText\n\n%%bash", [(1, 5)]),
        ("A literal %% here.\n\n## B\n\nAnd %% there.", [(1, 5)]),
        ("Text\n\n%% an Erlang comment\n\nMore\n", [(3, 5)]),
        ("Text %%aside%% and 文字%%注释%%文字, `%%i` and `%%j`.\n\n100%%.", []),
        ("%%\nOne.\n\nTwo.\n%%\n\n%% Three.\n\nFour. %%", []),
    ],
)
def test_marks_that_were_not_meant_as_a_comment(body, lines):
    assert comments.strays(body) == lines
