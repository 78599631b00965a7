"""Other tools' Markdown, as the built site shows it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pensieve_docs.corpus.markdown import Document
from pensieve_docs.site import body_links
from pensieve_docs.site.body import body_html
from pensieve_docs.site.excerpts import Excerpts
from pensieve_docs.site.mathml import typeset
from pensieve_docs.site.publication import Publication
from pensieve_docs.site.sanitiser import safe_html, sanitise
from pensieve_docs.staleness import Reason
from tests.site.reading import Html

RETRY = """# retry
Opening words.

## Limits
Five tries, says [[pool]]. See [[#Other]].[^1]

### Per host
- one
- two ^item

## Other
A last paragraph. ^last

[^1]: A footnote.
"""


def body_of(folder, key, **options):
    corpus = folder.corpus()
    return Html(body_html(Publication(corpus), corpus.notes[key], **options))


@pytest.mark.parametrize(
    ("embed", "shown"),
    [
        (
            "![[retry#Limits]]",
            "retry › Limits Limits Five tries, says pool. See Other.1 Per host one two",
        ),
        ("![[retry#Limits#Per host|Hosts]]", "HostsPer host one two"),
        ("![[retry#^item]]", "retrytwo"),
        ("Before ![[retry#^last]] after", "Before retryA last paragraph. after"),
        ("![](../retry/content.md#other)", "retryOther A last paragraph."),
        ("![[retry#Nowhere]]", "retry › Nowhere"),
    ],
)
def test_an_embed_shows_its_part_in_place(folder, embed, shown):
    folder.note("knowledge/retry", RETRY)
    folder.note("knowledge/pool")
    folder.note("knowledge/outer", embed)
    body = body_of(folder, "knowledge/outer")
    assert body.text.replace(" ", "") == shown.replace(" ", "")
    assert body.values("id") == []
    assert not re.search(r"<p>[^<]*<div", body.source)


def test_the_links_in_an_embed_lead_where_they_do_at_home(folder, publish):
    folder.note("knowledge/retry", RETRY)
    folder.note("knowledge/pool")
    folder.note("maxims/deep/outer", "![[retry]] and [[retry#^item]]")
    site = publish()
    assert "../../../knowledge/retry/#other" in site.body("maxims/deep/outer").values("href")
    assert site.dead_links() == []


def test_embeds_end_at_a_loop_and_at_the_stated_depth(folder):
    folder.note("knowledge/loop", "Round. ![[loop]]\n\n## A\nInside. ![[#A]]")
    for number in range(6):
        folder.note(f"knowledge/n{number}", f"Text{number} " + f"![[n{number + 1}]] " * 10)

    assert body_of(folder, "knowledge/loop").text.count("Round.") == 1
    assert body_of(folder, "knowledge/loop").text.count("Inside.") == 2
    deep = body_of(folder, "knowledge/n0")
    assert set(re.findall(r"Text(\d)", deep.text)) == set("0123")
    assert deep.values("class").count("pv-embed") == body_links.MOST_EMBEDS


def test_a_page_follows_what_it_embeds_and_never_shows_a_withheld_note(folder, publish):
    folder.note("knowledge/outer", "![[middle]]")
    folder.note("knowledge/middle", "Middle. ![[inner]]")
    folder.note("knowledge/inner", "First wording.")
    assert "First wording." in publish().body("knowledge/outer").text

    folder.note("knowledge/inner", "Second wording.")
    assert "Second wording." in publish().body("knowledge/outer").text

    folder.note("knowledge/inner", "Second wording.", draft="true")
    assert publish().holding("wording.") == []


def test_no_comment_and_no_doubtful_note_is_in_any_output(folder, publish):
    body = (
        "# Open %%zebra%%\n%%\nzebra ![[pic.png]] [[other]]\n%%\n"
        "Shown %%zebra%% words, and [[other]] %%zebra%% here. `%%in code%%`\n"
        "## Summary %%zebra%%\n> [!note] %%zebra%%\n> More."
    )
    folder.note("knowledge/open", body, title="Open %%zebra%%", description="About %%zebra%%")
    folder.note("knowledge/other", "%%zebra%% ![[open]]", tags="[a, b] %%zebra%%")
    folder.write(".pensieve/knowledge/open/pic.png", b"zebra")
    folder.note("knowledge/draft", "zebra", draft="true")
    folder.write(".pensieve/knowledge/draft/source/plan.png", b"zebra")
    folder.write(".pensieve/knowledge/files/source/raw.md", "Raw %%zebra%%.")
    folder.note("knowledge/files", "![[plan.png]] [Raw](source/raw.md)")
    folder.write(".pensieve/knowledge/twice.md", "---\n---\npublish: false\n---\nzebra")
    folder.write(".pensieve/knowledge/unclosed.md", "---\nid: a\n\n# zebra")
    folder.write("docs/page.md", "# Page\nText %%zebra%%.")
    folder.write("docs/draft.md", "---\ndraft: true\n---\nzebra")
    folder.write(".pensieve/config.toml", '[[include]]\npath = "docs"\npublish = true\n')

    site = publish()

    assert site.holding("zebra") == []
    assert "Shown words, and other here. %%in code%%" in site.body("knowledge/open").text
    assert len(site.holding("Raw .")) == 1
    assert "`%%in code%%`" in site.read("knowledge/open.md")


def test_links_inside_callouts_and_the_description_work(folder, publish):
    folder.note("knowledge/a", '!!! tip "T"\n\n    [[b]]\n\n> [!faq]- [[b]]', description="[[b|B]]")
    folder.note("knowledge/b")
    site = publish()
    assert site.body("knowledge/a").values("href").count("../../knowledge/b/") == 2
    assert "[[" not in site.article("knowledge/a").text


def test_a_picture_takes_the_size_after_its_bar(folder, publish):
    folder.write(".pensieve/knowledge/other/source/flow.png", b"png")
    folder.note("knowledge/a", "![[flow.png|200]] ![[flow.png|A flow|30x40]] ![B|50](flow.png)")
    images = [values for tag, values in publish().body("knowledge/a").tags if tag == "img"]
    sizes = [(image["alt"], image["width"], image.get("height")) for image in images]
    assert sizes == [("", "200", None), ("A flow", "30", "40"), ("B", "50", None)]


def test_a_vault_publishes_its_tags_and_only_the_files_that_git_keeps(folder, publish):
    folder.write("vault/.obsidian/app.json", "{}")
    links = "![[kept.png]] ![[ignored.png]] ![[excluded.png]] ![](../outside.png) [[keys.json]]"
    folder.write("vault/a.md", f"On #ops/retry. ![[talk.ogg]] {links}")
    for name in ("kept.png", "talk.ogg"):
        folder.write(f"vault/files/{name}", b"shown")
    for path in ("vault/ignored.png", "vault/excluded.png", "outside.png", "vault/keys.json"):
        folder.write(path, b"zebra")
    folder.write(".gitignore", "ignored.png\noutside.png\n")
    folder.write(
        ".pensieve/config.toml",
        '[[include]]\npath = "vault"\npublish = true\nexclude = ["excl*"]\n',
    )
    folder.commit()

    site = publish()

    body = site.body("knowledge/vault/a")
    assert [len(body.values("src", tag)) for tag in ("img", "audio")] == [1, 1]
    assert body.values("class", "a") == ["pv-tag"]
    assert site.holding("zebra") == site.dead_links() == []


def test_formulas_are_mathml(folder):
    formulas = (
        "$a_1 * b_1$\n\n$$\nx \\\\ y\n$$\n\n```math\n\\frac{1}{2}\n```\n\n$5 or $6, $\\frac{$"
    )
    folder.note("knowledge/a", formulas)
    body = body_of(folder, "knowledge/a")
    tags = [tag for tag, _ in body.tags]
    assert [tags.count(tag) for tag in ("msub", "mtr", "mfrac", "em")] == [2, 2, 1, 0]
    assert body.values("display", "math") == ["inline", "block", "block"]
    assert body.text.endswith("$5 or $6, \\frac{")


@pytest.mark.parametrize(
    "tex",
    [
        r"\text{<script>alert(1)</script>}",
        r"\text{</math><img src=x onerror=alert(1)>}",
        r"\href{javascript:alert(1)}{x}",
        r"\style{position:fixed}{x}",
        r'\color{red" onclick="alert(1)}{x}',
        r"\text{<mtext><mglyph><style><img src=x>}",
        "{" * 4000 + "x" + "}" * 4000,
        r"\def\a{\a\a}\a",
    ],
    ids=lambda tex: tex[:20],
)
def test_a_formula_holds_only_mathml(tex):
    typeset_html = Html(typeset(tex.replace("<", "&lt;"), is_display=False))
    for tag, attributes in typeset_html.tags:
        assert re.fullmatch("m[a-z]+|code", tag)
        assert set(attributes) <= {"display", "mathcolor", "class", "width"}


_PIECES = [
    *[
        "a",
        " ",
        "\n",
        "\n\n",
        "# ",
        "- ",
        "2. ",
        "> ",
        "*",
        "`",
        "```\n",
        '```a"b\n',
        "|",
        "|:-|\n",
    ],
    *["[[l]]", "[t](u.md)", "[t](javascript:x)", "https://e.example/a?b=1&c='", "![i](p.png)"],
    *["<", ">", "<b>", "</p>", "</ul>", "<!--", "&", "&lt;", "&quot;", '"', "'", "\xa0", " />"],
    *["---\n", "  \n", "==", "$", "%%", "[!n]", " {#__x}", "\\", "|", "|:-|\n"],
]


@given(st.lists(st.sampled_from(_PIECES), max_size=12).map("".join))
def test_skipping_the_sanitiser_changes_no_byte(text):
    document = Document(text)
    assert safe_html(document.rendering()) == sanitise(document.html())


def test_plain_markdown_skips_the_sanitiser(monkeypatch):
    monkeypatch.setattr("pensieve_docs.site.sanitiser.sanitise", None)
    rendering = Document("# A\n[[b]] `Vec<T>`").rendering()
    assert safe_html(rendering).endswith("<code>Vec&lt;T&gt;</code></p>\n")


def test_what_the_code_has_lost_is_marked_wherever_the_text_has_it(folder):
    folder.note("knowledge/a", "`JobQueue::new`, JobQueue and `MyJobQueue` in `src/old.rs`.")
    outdated = [
        Reason("CODE-001", 9, "", "JobQueue", renamed_to="App"),
        Reason("CODE-001", 9, "", "crate/src/old.rs", typed="src/old.rs"),
    ]
    titles = body_of(folder, "knowledge/a", outdated=outdated).values("title")
    renamed = "JobQueue is gone in the work tree: it is now App."
    assert titles == [renamed, renamed, "crate/src/old.rs is gone in the work tree."]


def test_an_address_without_its_scheme_is_no_missing_file(folder):
    player = '<iframe width="9" src="https://example.com/film"></iframe>'
    folder.note("maxims/a", f"[A](@a) [B](b@example.com) [C](www.example.com)\n\n{player}")
    body = body_of(folder, "maxims/a")
    assert body.values("href") == [
        "mailto:b@example.com",
        "https://www.example.com",
        "https://example.com/film",
    ]
    assert body.values("class") == []
    assert "GRAPH" not in folder.run("doctor").stdout


@pytest.mark.parametrize(
    "text",
    [
        "Date: 2022-10-10\n\n## Status\nAccepted\n## Context\nWhy.\n## Decision\nWe use it.",
        "- **Status**: done\n- 日期：2022-10-10\n\n> [!note]\n> We use it.",
    ],
)
def test_the_summary_of_a_record_is_not_its_metadata(folder, text):
    folder.write("docs/0001-a.md", f"# A\n{text}")
    folder.write(".pensieve/config.toml", '[[include]]\npath = "docs"\npublish = true\n')
    publication = Publication(folder.corpus())
    (note,) = publication.notes.values()
    assert Excerpts(publication).summary(note) == "We use it."


def test_code_in_a_title_is_code_in_a_link_to_it(folder, publish):
    folder.note("knowledge/a", "See [[b]].")
    folder.note("knowledge/b", title="Why `x<y` fails")
    site = publish()
    assert "Why <code>x&lt;y</code> fails</a>" in site.body("knowledge/a").source
    assert "`" not in site.article("knowledge/a").text + site.article("knowledge/b").text
