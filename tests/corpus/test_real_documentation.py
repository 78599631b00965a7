"""Documents that were written for GitHub, a site's generator, Logseq or Dendron."""

import pytest

from pensieve_docs.corpus import comments, mdx
from pensieve_docs.corpus.markdown import Document
from pensieve_docs.doctor.rules import links


def including(folder, files, *paths):
    for path, text in files.items():
        folder.write(path, text)
    folder.write(".pensieve/config.toml", "".join(f'[[include]]\npath = "{p}"\n' for p in paths))
    return folder.corpus()


def reported(corpus):
    return [finding.subject for finding in links.check(corpus)]


def destinations(corpus, path):
    references = corpus.graph.outgoing(corpus.note_at(path))
    return [each.target.path if each.target else f"{each.kind} {each.file}" for each in references]


def linking(*targets):
    return "# A\n\n" + "".join(f"[x]({target})\n" for target in targets)


def test_addresses_on_a_site_lead_to_their_files(folder):
    expected = {
        "/img/a.png": "attachment web/static/img/a.png",
        "/b.png": "attachment web/docs/public/b.png",
        "/docs/guide/b": "web/docs/guide/b.md",
        "/product/guide/b/": "web/docs/guide/b.md",
        "../b/": "web/docs/guide/b.md",
        "./c": "web/docs/guide/c.mdx",
        "/blog/hello": "web/docs/2026-01-05-hello.md",
        "/guide/chosen": "web/docs/guide/b.md",
        "/guide/spec-v01/": "web/docs/guide/spec-v0.1.md",
        "/adr/ADR-12": "records/ADR-012-queue.md",
    }
    dead = ["/img/gone.png", "/guide/gone", "/adr/ADR-13", "../gone/"]
    files = {
        "web/docs/guide/a.md": linking(*expected, *dead, "/login", "/guide/old", "/guide/v1/a"),
        "web/vercel.json": '[{"source": "/guide/old"}, {"source": "/guide/v1/:rest*"}]',
        "web/docs/guide/pictures.md": "![a](img/a.png)",
        "web/docs/guide/b.md": "---\nslug: /guide/chosen\n---\n",
        "web/docs/guide/c.mdx": "",
        "web/docs/guide/spec-v0.1.md": "",
        "web/docs/2026-01-05-hello.md": "",
        "web/static/img/a.png": "png",
        "web/docs/public/b.png": "png",
        "records/ADR-012-queue.md": "",
    }
    corpus = including(folder, files, "web/docs", "records")
    assert destinations(corpus, "web/docs/guide/a.md")[: len(expected)] == list(expected.values())
    assert reported(corpus) == dead


def test_a_picture_is_found_in_another_part_of_its_vault(folder):
    files = {"notes/a.md": "![[flow.png]] ![[gone.png]]", "files/2026/flow.png": "png"}
    corpus = including(folder, files, "notes")
    assert destinations(corpus, "notes/a.md")[0] == "attachment files/2026/flow.png"
    assert reported(corpus) == ["gone.png"]


def test_only_places_that_nothing_serves_are_reported(folder):
    served = ["L3", "L3C1-L5C2", "top", "readme", "user-content-launch", "launch:~:text=a", "fn-1"]
    targets = [f"b.md#{fragment}" for fragment in (*served, "user-content-gone")]
    targets += ["../../../issues/12", "made.md", "snippet.md#any", "fenced.md#gone", "../../b.md"]
    files = {
        "docs/a.md": linking(*targets),
        "docs/b.md": "## Launch",
        "docs/snippet.md": '--8<-- "README.md"',
        "docs/fenced.md": '```\n--8<-- "a.py"\n```',
        ".gitignore": "made.md",
    }
    corpus = including(folder, files, "docs")
    folder.commit()
    assert reported(corpus) == ["#user-content-gone", "#gone", "../../b.md"]


def test_examples_of_the_syntax_are_not_reported(folder):
    examples = "[a](url) ![a](path/to/a.png) [a]({{base}}/a) `[a](b.md)` gives [a](b.md)"
    files = {f"docs/{name}.md": "Text." for name in "cdef"}
    files["docs/a.md"] = f"{examples}\n\n[[Some note]] [[knowledge/gone]] [a](gone.md)"
    assert reported(including(folder, files, "docs")) == ["knowledge/gone", "gone.md"]
    files["docs/a.md"] = "[[c]] [[Some note]]"
    assert reported(including(folder, files, "docs")) == ["Some note"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("[[1]]\n\n[1]: https://example.com", []),
        ("[[RFC]][1]\n\n[1]: https://example.com", []),
        ("[[1]](notes.md)", [("notes.md", False)]),
        ("[[retry]](twice)", [("retry", True)]),
        ("[[retry]]\n\n[retry]: ops/retry", [("retry", True)]),
        ("[[_TOC_]]\n\n[[toc]]\n\nSee [[toc]].", [("toc", True)]),
    ],
)
def test_brackets_that_mean_something_else_are_no_wikilink(body, expected):
    assert [(link.target, link.wiki) for link in Document(body).links] == expected


def test_a_macro_makes_no_vault_and_no_text(folder):
    corpus = including(folder, {"docs/a.md": "# Real\n\n[[_TOC_]]\n\nText."}, "docs")
    (note,) = corpus.files
    assert (note.title, note.dialect) == ("Real", "")
    assert corpus.rendering(note).html == '<h1 id="real">Real</h1>\n<p>Text.</p>\n'


def test_logseq_names_resolve(folder):
    files = {
        "g/pages/a.md": "- [[BP]] [[b, c]] [[ops/retry]] [[ops/old]] [[Jan 2nd, 2026]] [[late]]",
        "g/pages/Back.md": "alias:: BP, [[b, c]]\n\n- text\n  alias:: late",
        "g/pages/ops___retry.md": "- [[a]]",
        "g/pages/ops%2Fold.md": "- [[a]]",
        "g/journals/2026_01_02.md": "- [[a]]",
    }
    corpus = including(folder, files, "g")
    assert reported(corpus) == ["late"]
    assert corpus.note_at("g/pages/ops___retry.md").title == "ops/retry"


def test_dendron_puts_the_label_first(folder):
    body = "[[the *cap*|ops.limits#cap]] [[dendron://notes/ops.limits]] ![[ops.limits#cap,1:#*]]"
    files = {"d/dendron.yml": "", "d/notes/a.md": body, "d/notes/ops.limits.md": "## Cap"}
    corpus = including(folder, files, "d/notes")
    assert destinations(corpus, "d/notes/a.md") == ["d/notes/ops.limits.md"] * 3
    assert reported(corpus) == []
    assert ">the <em>cap</em></a>" in corpus.rendering(corpus.note_at("d/notes/a.md")).html


MDX = """\
import {
  Tabs,
} from "./tabs";
export const meta = {
  a: 1,

  b: "}",
};

# Title

<Tabs items={["a", "b"]} on={() => a > b}>
    <Tab
      label="Don't"
    >
        See [b](b.mdx), `<Tab>` and <Badge text="new" />more.

        ```js
        import a from "a";
        ```
    </Tab>
</Tabs>

{items.map((item) => <Card {...item} />)}

import duties are high.
"""


def test_mdx_is_read_without_its_script(folder):
    corpus = including(folder, {"docs/a.mdx": MDX, "docs/b.mdx": "", "docs/index.mdx": ""}, "docs")
    note = corpus.note_at("docs/a.mdx")
    assert [each.key for each in corpus.files] == ["knowledge/docs/a", "knowledge/docs/b"]
    assert (note.title, note.links[0].line) == ("Title", 16)
    assert corpus.rendering(note).html == (
        '<h1 id="title">Title</h1>\n'
        '<p>See <a href="link:0">b</a>, <code>&lt;Tab&gt;</code> and more.</p>\n'
        '<pre><code class="language-js">import a from &quot;a&quot;;\n</code></pre>\n'
        "<p>import duties are high.</p>\n"
    )


@pytest.mark.parametrize("text", ["<Tab a={", "{ a", "a < B", "```\n<Tab>"])
def test_mdx_that_is_not_closed_stays_text(text):
    assert comments.HIDDEN not in mdx.markdown_of("a.mdx", text)


@pytest.mark.parametrize(
    ("field", "has_successor"),
    [
        ("deprecated-reason: The client is gone. It was replaced by a new one. See ADR-2.", True),
        ("note: Unlike ADR-3, this was slow. Replaced by [it](/adr/ADR-2).", True),
        ("note: The client is gone. See ADR-2.", False),
    ],
)
def test_a_successor_is_read_from_free_text(folder, field, has_successor):
    files = {
        "adr/ADR-1-old.md": f"---\nstatus: Deprecated\n{field}\n---\n",
        "adr/ADR-2-new.md": "---\nstatus: Final\n---\n",
    }
    corpus = including(folder, files, "adr")
    old, new = corpus.files
    assert list(corpus.standing.successors(old)) == [new] * has_successor


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("$$\na\n\n    b\n$$", '<p><span class="math-display">a\nb</span>\n</p>\n'),
        ("kill $$\n\n$$a$$", '<p>kill $$</p>\n<p><span class="math-display">a</span></p>\n'),
        ("$$\n$\n$$\n\nb\n\n$$\n", "<p>$$\n$\n$$</p>\n<p>b</p>\n<p>$$</p>\n"),
        ("[[a|**b** `c`]]", '<p><a href="link:0"><strong>b</strong> <code>c</code></a></p>\n'),
        ("[[a|<b>*c*]]", '<p><a href="link:0">&lt;b&gt;*c*</a></p>\n'),
        ("[[a|\\*b\\* c_d_e]]", '<p><a href="link:0">*b* c_d_e</a></p>\n'),
    ],
)
def test_no_raw_syntax_shows(body, expected):
    assert Document(body).html() == expected


def test_only_an_x_ticks_a_task():
    html = Document("- [x] a\n- [/] b\n\n> 1. [-] c\n>\n> 2. [X] d", "obsidian").html()
    assert (html.count("checked"), html.count('title="[/]"'), html.count('title="[-]"')) == (
        2,
        1,
        1,
    )
