"""Only notes and their attachments are published, and a note's text stays text."""

import base64
import re

import pytest

from pensieve_docs.site.sanitiser import sanitise
from tests.site.reading import Html
from tests.support import FAKE_TOKEN, note_text

MARKUP = "<img src=x onerror=alert(1)> \"'{{ 7*7 }}"


def test_nothing_tells_of_a_withheld_note(folder, publish):
    folder.write(".pensieve/knowledge/zanzibar/plan.png", b"qqpicture")
    folder.note(
        "knowledge/zanzibar",
        "qqbody [[open]] [[qqlink]] ![](plan.png)",
        id="same",
        title="qqtitle",
        tags="[qqtag]",
        publish="false",
        supersedes="[knowledge/open]",
    )
    folder.note("knowledge/open", "A typing slip: [[zanzibor]].", id="same")
    folder.note("pipelines/run-when-qqroute", publish="no")
    folder.write(
        "AGENTS.md", "<!-- pensieve:instructions:start -->\n<!-- pensieve:instructions:end -->\n"
    )
    site = publish()

    for secret in ("zanzibar", "qqbody", "qqtitle", "qqtag", "qqlink", "qqpicture", "qqroute"):
        assert site.holding(secret) == [], secret
    assert "GRAPH-001" in site.article("health").text


def test_a_link_to_a_withheld_note_shows_only_what_was_typed(folder, publish):
    folder.note("knowledge/b", title="qqtitle", publish="false")
    folder.note("knowledge/a", "- Based on: [[b]], [[c]]")
    folder.note("knowledge/c")
    site = publish()
    assert "pv-not-published" in site.body("knowledge/a").values("class")
    assert site.holding("qqtitle") == site.dead_links() == []


def test_only_the_attachments_that_notes_name_are_published(folder, publish, tmp_path):
    (tmp_path / "outside.txt").write_text("qqoutside")
    folder.write(".pensieve/knowledge/a/source/named.log", f"qqnamed {FAKE_TOKEN}")
    folder.write(".pensieve/knowledge/a/source/other.log", "qqother")
    folder.write(".pensieve/knowledge/a/page.html", "<script>qqscript</script>")
    folder.write(".pensieve/.state/log.txt", "qqstate")
    folder.write("secrets.env", "qqproject")
    (folder.root / ".pensieve/knowledge/a/link.txt").symlink_to(tmp_path / "outside.txt")
    targets = "source/named.log", "page.html", "link.txt", "../../.state/log.txt", "/secrets.env"
    folder.note("knowledge/a", " ".join(f"[x]({target})" for target in targets) + f" {FAKE_TOKEN}")
    site = publish()

    assert [path.rpartition("/")[2] for path in site.holding("qqnamed")] == ["named.log.txt"]
    assert [path.rpartition("/")[2] for path in site.holding("qqscript")] == ["page.html.txt"]
    for secret in ("qqother", "qqoutside", "qqstate", "qqproject", FAKE_TOKEN):
        assert site.holding(secret) == [], secret
    assert site.dead_links() == []


def test_a_credential_in_a_drawing_is_masked(folder, publish):
    folder.write(
        ".pensieve/knowledge/a/x.svg", f'<svg viewBox="5 5 20 10"><text>{FAKE_TOKEN}</text></svg>'
    )
    folder.note("knowledge/a", "![](x.svg)")
    (svg,) = (data for path, data in publish().files().items() if path.endswith("/x.svg"))
    inner = base64.b64decode(re.search(rb'base64,([^"]+)', svg)[1]).decode()
    assert b'viewBox="0 0 20 10"' in svg
    assert "<text>•••" in inner


def test_html_in_a_note_neither_runs_nor_fetches(folder, publish):
    attempts = [
        "<script>alert(1)</script>",
        '<b onclick="alert(1)" style="position:fixed" class="pv-banner" id="__config">x</b>',
        "[x](javascript:alert(1)) <a href=' JaVaScRiPt:alert(1)'>x</a> [x](data:text/html,x)",
        '<iframe src="https://example.com"></iframe><form action="x"><input type="text"></form>',
        "![tracker](https://example.com/x.png) [![badge](//example.com/y.png)](https://example.com)",
        '<svg><a xlink:href="javascript:alert(1)">x</a></svg><base href="https://example.com">',
        '<a href="link:99">forged</a> <img src="link:99"> <a href="link:' + "9" * 5000 + '">x</a>',
        '<b title="<pre><code>">x</b><pre><code>y</code></pre>',
    ]
    folder.note("knowledge/a", "\n\n".join(attempts))
    body = publish().body("knowledge/a")

    assert {tag for tag, _ in body.tags} <= {"div", "p", "b", "a", "span", "input", "pre", "code"}
    names = {name for _, attributes in body.tags[1:] for name in attributes}
    assert names <= {"class", "title", "href", "type", "disabled", "aria-label"}
    assert set(body.values("href")) == {"https://example.com/x.png", "https://example.com"}
    assert "pv-banner" not in body.values("class")


def test_the_sanitiser_leaves_no_bracket_inside_a_value():
    """What rewrites links and code afterwards depends on it."""
    assert sanitise('<b title="<i>">x</b>') == '<b title="&lt;i&gt;">x</b>'


def test_tags_past_the_limit_of_nesting_show_as_text():
    nested = Html(sanitise("<div>" * 2000 + "x"))
    assert len(nested.tags) == 128
    assert nested.text == "<div>" * 1872 + "x"
    flat = "<table><tr><td><b>x</b><br></table>" * 500
    assert Html(sanitise(flat)).text == "x" * 500


@pytest.mark.parametrize(
    "text", ["a Vec<String> here", "run <your-name> now", "a Box<A> and Option<Table>", "1 < 2 > 0"]
)
def test_text_that_looks_like_a_tag_stays_visible(text):
    assert Html(sanitise(f"<p>{text}</p>")).text == text


def test_markup_in_any_field_or_name_stays_text(folder, publish):
    quoted = "'" + MARKUP.replace("'", "''") + "'"
    key = "knowledge/a #?%&' 中"
    heading = MARKUP.replace("<", "\\<")
    fields = {"title": quoted, "description": quoted, "tags": f"[{quoted}, ../..]"}
    text = note_text(key, f"## {heading}\n{heading} [[b]]", id="a", sources=f"[{quoted}]", **fields)
    folder.write(f".pensieve/{key}.md", text)
    folder.note("knowledge/b", f"[[a]] [[{MARKUP}]]", title="b", status=quoted)
    folder.write(".pensieve/config.toml", f"[site]\nname = '''{MARKUP}'''\n")
    site = publish()

    for path in (path for path in site.files() if path.endswith(".html")):
        page = Html(site.read(path))
        assert page.values("onerror") == [], path
        assert "img" not in {tag for tag, _ in page.tags}, path
    assert site.page(key).between("<title", "</title>").text == f"{MARKUP} - {MARKUP}"
    assert MARKUP in site.page(key).between("md-nav--secondary", "</nav>").text
    assert site.dead_links() == []
