"""No edit that changes a note's page may be hidden on Changes."""

import random
import re

import pytest

from mkdocs_pensieve.runner import build_site
from tests.changes.test_preview import preview
from tests.site.test_translation import words_shown

RED, BLUE = (
    f'<svg xmlns="http://www.w3.org/2000/svg" width="900" height="90" fill="{colour}">'
    '<rect width="900" height="90"/></svg>'
    for colour in ("red", "blue")
)

# Each row holds spellings of one piece of a note that differ as little as possible.
PIECES = [
    ["- [ ] task", "- [x] task", "- task", "1. task", "2. task"],
    ["[a](http://a.test)", "[a](http://b.test)", '[a](http://a.test "t")', "<http://a.test>"],
    ["[[cache|it]]", "[[simple|it]]", "[[nowhere|it]]", "[[cache]]", "![[cache]]", "![[simple]]"],
    ["[up](#one)\n\n## One\n\n## Two", "[up](#two)\n\n## One\n\n## Two"],
    [f"<details{o}><summary>A</summary>\n\n{n}\n\n</details>" for o in ("", " open") for n in "12"],
    ["> [!note]- Why\n> so", "> [!note]- Why\n> no", "> [!warning]- Why\n> so", "> so", "so"],
    ["#### It", "##### It", "###### It", "**It**", "*It*", "`It`", "==It==", "~~It~~"],
    ["a b", "a  \nb", "ab", "a\n\nb", "a\n\n---\n\nb", "a&nbsp;b", "a > b", "a < b"],
    [f"```{code}\n```" for code in ("py\nif a:\n b", "py\nif a:\nb", "\nif a:\nb", "\nif a:\n\nb")],
    [f"|h|i|\n|-{rows}" for rows in ("|-|\n|a|b|", ":|-|\n|a|b|", ":|-|\n|a|b|\n|||", "|-|\n|a||")],
    ["![a](../red.svg)", "![b](../red.svg)", "![a](../blue.svg)", "![a|20](../red.svg)", ""],
    ["$x^2$", "$x_2$", "$x^3$", "$$x^2$$", "x2"],
    ["a[^1]\n\n[^1]: one", "a[^1]\n\n[^1]: two"],
    ['<abbr title="x">a</abbr>', '<abbr title="y">a</abbr>'],
    ["- a\n- b", "- a\n  - b", "- a\n-\n- b", "- b\n- a", "会话超时", "会话断开"],
    ["```mermaid\ngraph LR\na-->b\n```", "```mermaid\ngraph LR\nb-->a\n```"],
]  # fmt: skip
FIELDS = [
    {"title": "Other"},
    {"tags": "[other]"},
    {"status": "draft"},
    {"description": "More"},
    {"created": "2026-02-02"},
    {"sources": "[src/cache.py]"},
]

# For each note on the page: whether a mark with something in it can be seen without a click.
SHOWS_A_MARK = """Object.fromEntries([...document.querySelectorAll('.pv-change')].map(note => [
  note.dataset.key,
  [...note.querySelectorAll('ins.pv-ins, del.pv-del')].some(mark =>
    mark.checkVisibility() && !mark.closest('details:not([open]) > :not(summary)') &&
    mark.getBoundingClientRect().width > 2 &&
    (mark.innerText.trim() || mark.querySelector('img, math'))),
]))"""


def edits():
    """Pairs of a note's body and fields: each spelling to the next, amid pieces that stay."""
    chance = random.Random(0)
    for row in PIECES:
        for old, new in zip(row, [*row[1:], row[0]], strict=True):
            above, below = (chance.choice(chance.choice(PIECES)) for _ in range(2))
            frame = chance.choice(["{}", "Text.\n\n" * 4 + "{}", f"{above}\n\n{{}}\n\n{below}"])
            yield (frame.replace("{}", old), {}), (frame.replace("{}", new), {})
    for fields in FIELDS:
        yield ("Text.", {}), ("Text.", fields)


def article(site, key):
    html = (site / key / "index.html").read_text("utf-8")
    own = html[html.index('class="pv-note-head"') :].split('class="pv-connections"')[0]
    return " ".join(re.split(r"</article>|<footer", own)[0].split())


def test_any_edit_that_changes_a_page_is_visible_on_changes(repo, page, host, tmp_path):
    cases = {f"knowledge/n{number}": edit for number, edit in enumerate(edits())}
    repo.write(".pensieve/knowledge/red.svg", RED)
    repo.write(".pensieve/knowledge/blue.svg", BLUE)
    for key, ((body, fields), _) in cases.items():
        repo.note(key, body, **fields)
    base = repo.commit()
    before = build_site(repo.project, tmp_path / "before", fail_on="never").folder
    for key, (_, (body, fields)) in cases.items():
        repo.note(key, body, **fields)
    after = preview(repo, base).root
    plain = build_site(repo.project, tmp_path / "after", fail_on="never").folder
    differing = [key for key in cases if article(before, key) != article(plain, key)]

    address, shown = host(after), {}
    for path in sorted(after.glob("changes/**/index.html")):
        page.goto(address + path.relative_to(after).as_posix())
        shown |= page.evaluate(SHOWS_A_MARK)

    assert len(differing) > 0.9 * len(cases)
    assert [cases[key] for key in differing if not shown.get(key)] == []


@pytest.mark.parametrize("width", [1280, 380])
def test_a_replaced_picture_stands_beside_the_old_one(repo, new_page, host, width):
    repo.note("knowledge/flow", "The flow: \n\n![Flow](flow.svg)")
    repo.write(".pensieve/knowledge/flow/flow.svg", RED)
    base = repo.commit()
    repo.write(".pensieve/knowledge/flow/flow.svg", BLUE)

    page = new_page(viewport={"width": width, "height": 800})
    page.goto(host(preview(repo, base).root) + "changes/")

    pictures = page.locator("del img"), page.locator("ins img")
    pictures[1].scroll_into_view_if_needed()
    page.wait_for_function(
        "[...document.querySelectorAll('.pv-change img')].every(i => i.width > 99)"
    )
    old, new = (picture.bounding_box() for picture in pictures)
    assert old["y"] == new["y"]
    assert old["x"] + old["width"] < new["x"]
    files = [page.request.get(picture.evaluate("i => i.src")).body() for picture in pictures]
    assert files[0] != files[1]


def test_the_page_puts_a_broken_link_first_and_folds_a_rename_s_links(repo, page, host):
    repo.note("maxims/simple", "Keep [[knowledge/cache|the cache]] small.")
    repo.note("knowledge/mixed", "See [[knowledge/cache]] today.")
    repo.note(
        "decisions/2026-02-02-limit", "[[simple]]\n\n## Decision\n\nWait if load > 5.", title="Wait"
    )
    base = repo.commit()
    repo.run("refine", "move", "cache", "store")
    repo.note("knowledge/mixed", "See [[knowledge/store]] tomorrow.")
    repo.note("knowledge/zone", "[[nowhere]]")
    repo.note(
        "decisions/2026-02-02-limit", "[[simple]]\n\n## Decision\n\nWait if load < 5.", title="Wait"
    )

    page.goto(host(preview(repo, base).root) + "changes/")

    names = page.locator("section[data-section]").evaluate_all("a => a.map(s => s.dataset.section)")
    assert names[:3] == ["new_findings", "first", "notes"]
    assert page.locator("[data-section=first] li b").all_inner_texts() == ["Decision rewritten"]
    assert page.locator(".pv-change :is(ins, del)").all_inner_texts() == [
        ">",
        "<",
        "today",
        "tomorrow",
    ]
    followers = page.locator("[data-key='knowledge/store'] [data-section=followers] li")
    assert followers.all_text_contents() == ["simple", "2026-01-01-lru"]


def test_a_reviewer_reads_only_the_news(repo, page, host):
    old, new, guarded = (f"decisions/2026-02-02-{name}" for name in ("old", "new", "guarded"))
    links = "See [[cache]], [[cache|Old name]] and ![[cache]]\n\n"
    callouts = "> [!note]\n> Plain.\n\nBetween.\n\n> [!tip] Own title\n> Titled."
    repo.note(old, title="Poll")
    repo.note(new, title="Push", short_term=True, status="draft", supersedes=f"[{old}]")
    repo.note(guarded, guards="[{forbid: eval, in: ['src/**']}]")
    repo.note("knowledge/cache", "Text.", title="Old name")
    repo.note("knowledge/reader", f"{links}Today.\n\n{callouts}")
    repo.write("src/unrelated.py", "a = 1\n")
    base = repo.commit()
    repo.run("refine", "promote", new)
    repo.note("knowledge/cache", "Text.", title="New name")
    callouts = callouts.replace("!note", "!warning").replace("!tip", "!danger")
    repo.note("knowledge/reader", f"{links}Today. Soon.\n\n{callouts}")
    repo.write("src/unrelated.py", "a = 2\n")

    page.goto(host(preview(repo, base).root) + "changes/")

    first = page.locator("[data-section=first] li")
    assert first.locator("a").all_inner_texts() == ["Poll", "Push"]
    assert first.locator("b").all_inner_texts() == ["Decision reversed"]
    assert "reversed" not in page.inner_text(f".pv-change[data-key='{new}']")
    assert page.locator("[data-section=governing]").count() == 0
    marks = page.locator("[data-key='knowledge/reader'] :is(ins, del)").all_text_contents()
    assert [mark.strip() for mark in marks] == ["Soon.", "Note", "Warning", "Tip", "Danger"]
    comment = repo.run("diff", base, "--format", "markdown").stdout
    assert f"**Decision reversed:** Poll · `{old}` · superseded by Push · `{new}`" in comment
    assert f"{old}  [decision reversed]" in repo.run("diff", base).stdout
    changes = {each["key"]: each for each in repo.json("diff", base)["changes"]}
    assert (changes[new]["alert"], changes[new]["supersedes"]) == ("decision reversed", [old])


def test_the_page_tells_notes_apart_and_names_the_published_twin(repo, page, host):
    gone = repo.note("knowledge/tokens", "Tokens last an hour.", id="content")
    repo.note("knowledge/twin", "zebra", short_term=True, publish="false")
    base = repo.commit()
    gone.unlink()
    repo.note("knowledge/fonts", "The site loads no font.", id="content")
    repo.note("knowledge/twin")
    repo.run("refine", "move", "2026-01-01-lru", "knowledge/lru")

    page.goto(host(preview(repo, base).root) + "changes/")

    kinds = page.locator(".pv-change").evaluate_all("a => a.map(each => each.dataset.kind)")
    assert kinds == ["renamed", "added", "removed", "added"]
    assert page.inner_text("[data-section=first] li b") == "Decision moved to another layer"
    first_finding = page.inner_text("[data-section=new_findings] li")
    assert "GRAPH-007" in first_finding
    assert ".pensieve/knowledge/twin/content.md:1" in first_finding


def test_a_chinese_preview_shows_no_english(folder, new_page, host, axe):
    folder.write(".pensieve/config.toml", '[site]\nlanguage = "zh"\nname = "知识库"\n')
    folder.write("源码/甲.py", "x = 1\n")
    folder.write("源码/乙.py", "y = 2\n")
    fields = {"tags": "[甲]", "guards": "[{forbid: z, in: [源码], message: 不可}]"}
    folder.note("decisions/2026-01-01-旧", "基于：[[knowledge/锁]]", title="旧", **fields)
    folder.note("knowledge/锁", "内容", tags="[甲]", sources="[源码/乙.py]")
    folder.note("maxims/简", "- [ ] 从简", tags="[甲]")
    folder.commit()
    folder.git("mv", "源码/乙.py", "源码/丙.py")
    folder.write("源码/甲.py", "z = 1\n")
    folder.run("refine", "move", "锁", "钥")
    folder.note("maxims/简", "- [x] 从简 [[没有]]", tags="[乙]", status="draft")
    site = preview(folder)

    page = new_page(viewport={"width": 380, "height": 700})
    page.goto(host(site.root) + "changes/")
    page.wait_for_selector("pensieve-graph[data-state=ready]")

    names = page.locator("section[data-section]").evaluate_all("a => a.map(s => s.dataset.section)")
    assert names[:3] == ["broken_guards", "outdated", "governing"]
    assert words_shown(page.content()) == set()
    assert '<html lang="zh">' in site.read("pensieve-changes.html")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert axe(page) == []
