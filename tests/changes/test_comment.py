import re

import comrak

from pensieve_docs.changes import compare
from pensieve_docs.changes.comment import render_comment
from pensieve_docs.tools.admin.ci_pipeline import COMMENT_BYTES, UNCHANGED

AWKWARD = '@team #12 <img src=x> [a](http://b.test) `c` **d** </details> "] e --> f ```'


def comment(folder, base="main"):
    return render_comment(compare(folder.project, base))


def test_a_comment_leads_with_what_matters_and_draws_the_neighbourhood(repo):
    assert UNCHANGED in comment(repo)
    (repo.root / ".pensieve/decisions/2026-01-01-lru.md").unlink()
    repo.note("knowledge/new", "Related: [[cache]]")

    text = comment(repo)

    assert text.startswith("## Knowledge: 1 removed, 1 added\n\nDoctor: **FAIL** (1 must fix).")
    assert text.index("GRAPH-001") < text.index("Decision reversed") < text.index("**Added:**")
    picture = text.split("```")[1]
    assert 'n1["#43; new"]:::added' in picture
    assert "n0 -.->|based-on| n2" in picture
    assert UNCHANGED not in text


def test_users_text_is_neither_markup_nor_a_mention(repo):
    name = "@team `x` <b> #1"
    repo.note(f"knowledge/{name}", "[[cache]] [[@team <i>]]", title=AWKWARD, status=AWKWARD, id="a")
    repo.note("maxims/simple", title=AWKWARD, status=f"x {AWKWARD}")
    extensions, rendering = comrak.ExtensionOptions(), comrak.RenderOptions()
    extensions.autolink = rendering.unsafe_ = True

    html = comrak.render_markdown(comment(repo), extensions, None, rendering)

    ours = {"h2", "h3", "p", "ul", "li", "strong", "code", "pre", "details", "summary"}
    assert set(re.findall(r"</?(\w+)", html)) <= ours
    assert html.count("<details>") == html.count("</details>")
    prose = re.sub(r"<code.*?</code>", "", html, flags=re.DOTALL)
    assert "@\u200bteam" in prose
    assert not re.search(r"@\w|#\d", prose)


def test_a_comment_fits_however_large_the_change(repo):
    for number in range(150):
        key = f"knowledge/{'长' * 70}/{'名' * 70}{number}"
        links = f"[[cache]] [[simple]] [[{'缺' * 400}]]"
        repo.note(key, links, id=f"n{number}", title="题" * 3000)

    text = comment(repo)

    assert 20_000 < len(text.encode()) < COMMENT_BYTES
    assert "150 added" in text
    assert re.search(r"… and 1\d\d more", text)


def test_a_note_withheld_on_either_side_is_only_counted(repo):
    hidden = {"publish": "false"}
    gone = repo.note("knowledge/zebra-gone", "[[cache]]", **hidden)
    renamed = repo.note("knowledge/zebra-old", "[[cache]]", **hidden)
    repo.note("knowledge/zebra-closing", "Based on: [[cache]]")
    repo.note("knowledge/zebra-still", "Based on: [[cache]]", sources="[src/cache.py]", **hidden)
    repo.note("knowledge/behind", "Based on: [[zebra-still]]")
    base = repo.commit()
    gone.unlink()
    renamed.unlink()
    repo.note("knowledge/zebra-opening", "[[simple]]", id="zebra-old")
    repo.note("knowledge/zebra-closing", "[[zebra-nowhere]]", **hidden)
    repo.note("knowledge/zebra-new", **hidden)
    repo.note("knowledge/cache", "[[zebra-new]] [[zebr-new]]", supersedes="[zebra-still]")
    repo.write("src/cache.py", "SIZE = 20\n")

    text = comment(repo, base)

    assert "zebra" not in text
    assert "1 edited, 4 withheld" in text
    assert "**SHOULD_FIX GRAPH-001** (in unpublished notes" in text
    assert "**SHOULD_FIX GRAPH-001** `.pensieve/knowledge/cache/content.md:" in text
