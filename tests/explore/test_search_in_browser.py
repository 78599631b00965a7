import re

import pytest
from playwright.sync_api import expect

from mkdocs_pensieve.runner import build_site
from pensieve_docs.recall.query import correction
from pensieve_docs.text import words
from tests.browser import held_back
from tests.support import FAKE_TOKEN, REPOSITORY

MARKUP = '<img src=x onerror="alert(1)"> {{ 7*7 }} </script>'
TITLES = "[role=option] strong"
PADDING = "Nothing to see.\n\n" * 60
LONG_PAGE = (
    f"## Zoo\n{PADDING}<details><summary>More</summary>\n\nQuokkas are fed at dawn.\n\n"
    f"</details>\n\n{PADDING}"
)


def write_notes(folder):
    memory = {"title": "Memory", "aliases": "[Out of room, 内存不足]"}
    folder.note("knowledge/a", "Eviction eviction eviction, of a cache.", **memory)
    folder.note("knowledge/b", "Short.", title="Why the cache needs eviction at all")
    folder.note("knowledge/c", "Short.", title="Cache eviction", tags="[speed, two words]")
    folder.note("maxims/d", "Short.", title="Cache eviction comes last", tags="[speed]")
    folder.note("knowledge/e", "Intro.\n\n## Calls\n\nUse `ade.maeSetVar(x)` here.", title="API")
    folder.note("knowledge/new", title="Successor", supersedes="[knowledge/e]")
    folder.note("knowledge/f", "It fails with OSSHNL-109 at the café.", title="Netlist")
    folder.note("knowledge/g", "OSSHNL 109 OSSHNL 109 OSSHNL-116 session_id", title="Codes")
    folder.note("knowledge/h", "修改会话配置之前先加锁，再调用API。", title="中文笔记")
    folder.note("knowledge/i", "开会的话题。", title="另一篇")
    folder.note("knowledge/j", f"`{MARKUP}` hostile", title=f"Hostile {MARKUP}", tags="['<b>\"']")
    folder.note("knowledge/k 100% #1", f"[[c]] <!-- commented --> {FAKE_TOKEN}", title="Odd name")
    folder.note("knowledge/l", "[[knowledge/plans]]", title="Linker")
    folder.note("knowledge/plans", "zeppelin", title="Acquisition", publish="false")
    folder.note("knowledge/m", "Built with C++17. %%ask about the budget%%", title="Compilers")
    folder.note("knowledge/o", "C# on .NET calls it.", title="Runtimes")
    folder.note("knowledge/p", "Plain C, and a net. See `auth.refreshToken`.", title="Sign-in")
    folder.note("knowledge/q", LONG_PAGE, title="Handbook")
    folder.note("knowledge/r", "[[o]]\n\nAny runtime.", title="Hosting")
    for number in range(300):
        folder.note(f"knowledge/n{number}", f"Filler word{number}x.", title=f"Number {number}")


@pytest.fixture(scope="module")
def site(published):
    return published(write_notes)


def search(page, query):
    if not page.locator(".pv-search").is_visible():
        page.keyboard.press("/")
    page.get_by_role("combobox", name="Search").fill(query)
    return titles(page)


def titles(page):
    page.wait_for_selector(".pv-search:is([data-state=results], [data-state=none])")
    return page.locator(TITLES).all_text_contents()


def test_what_each_kind_of_query_finds(page, site):
    page.goto(site)
    by_title = [
        "Cache eviction",
        "Cache eviction comes last",
        "Why the cache needs eviction at all",
    ]
    expected = {
        "cache eviction": [*by_title, "Memory"],
        "CACHE EVIC": [*by_title, "Memory"],
        "evictions": [by_title[2], *by_title[:2], "Memory"],
        "cache evicti": [*by_title, "Memory"],
        "memroy": ["Memory"],
        "out of room": ["Memory"],
        "内存不足": ["Memory"],
        "C++": ["Compilers"],
        "C#": ["Runtimes"],
        ".NET": ["Runtimes"],
        "refreshtoken": ["Sign-in"],
        "budget": [],
        "maeSetVar": ["API"],
        "maesetvar": ["API"],
        "setVar": ["API"],
        "ade.maeSetVar": ["API"],
        "sessionId": ["Codes"],
        "OSSHNL-109": ["Netlist", "Codes"],
        "ＯＳＳＨＮＬ－１１６": ["Codes"],
        "cafe": ["Netlist"],
        "锁": ["中文笔记"],
        "会话": ["中文笔记"],
        "会话配置": ["中文笔记"],
        "调用api": ["中文笔记"],
        "会": ["中文笔记", "另一篇"],
        "od": ["Odd name"],
        "word299x": ["Number 299"],
        "netlist unheard": ["Netlist"],
        "zeppelin": [],
        "acquisition": [],
        "plans": [],
        "commented": [],
        FAKE_TOKEN[4:]: [],
        "(*[\\": [],
    }

    assert {query: search(page, query) for query in expected} == expected


def test_a_question_need_not_have_every_word_in_the_page(page, site):
    page.goto(site)
    assert search(page, "why does my netlist always fail on Tuesdays?") == ["Netlist"]
    assert search(page, "为什么改配置要加锁") == ["中文笔记"]


def test_filters_narrow_a_query_or_list_by_themselves(page, site):
    page.goto(f"{site}?q=cache")
    assert len(titles(page)) == 4

    page.get_by_role("combobox", name="Tags").select_option(label="speed")
    assert titles(page) == ["Cache eviction", "Cache eviction comes last"]
    page.get_by_role("radio", name="Maxims").check()
    assert titles(page) == ["Cache eviction comes last"]

    page.get_by_role("radio", name="All").check()
    page.get_by_role("combobox", name="Tags").select_option(label="two words")
    assert search(page, "") == ["Cache eviction"]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


@pytest.mark.parametrize("late", ["dialog.js", "index.json", "pages/*"])
def test_the_keyboard_is_enough_whatever_arrives_late(page, site, late):
    page.goto(f"{site}knowledge/a/")
    with held_back(page, f"**/search/{late}"):
        press(page, "Control+k", "Escape")
        expect(page.locator(".pv-search")).to_be_hidden()

        page.keyboard.type("/cache")
        press(page, "ArrowDown")  # The next letter starts from the top again.
        page.keyboard.type(" eviction")
        press(page, "ArrowDown", "ArrowDown", "ArrowUp", "Enter", "x")

    page.wait_for_url(f"{site}maxims/d/")


def test_early_keys_go_past_the_first_results_and_escape_takes_enter_back(page, site):
    page.goto(site)
    with held_back(page, "**/search/dialog.js"):
        page.keyboard.type("/filler")
        press(page, *["ArrowDown"] * 10, "Enter", "Escape")
        page.evaluate("addEventListener('click', () => console.error('followed'))")

    expect(page.locator("#pv-results [aria-selected=true]")).to_have_id("pv-result-10")


def test_the_shortcut_works_in_the_very_frame_in_which_the_dialog_closed(page, site):
    page.goto(site)
    page.keyboard.press("/")
    page.evaluate("""() => {
      document.querySelector(".pv-search").close();
      document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "/", bubbles: true}));
    }""")

    assert page.locator(".pv-search").is_visible()


def test_a_click_before_the_script_still_opens_the_dialog(page, site):
    with held_back(page, "**/search/search.js"):
        page.goto(site, wait_until="commit")
        page.get_by_role("button", name="Search").click()

    expect(page.get_by_role("combobox", name="Search")).to_be_focused()


def test_an_excerpt_marks_the_match_and_leads_to_its_section(page, site):
    page.goto(f"{site}?q=maeSetVar")
    expect(page.locator("[role=option] p")).to_have_text("Calls Use ade.maeSetVar(x) here.")
    expect(page.locator("[role=option] mark")).to_have_text("maeSetVar")
    expect(page.locator("[role=option] small")).to_have_text("Knowledge · Superseded")
    expect(page.locator("a[role=option]")).to_have_attribute("href", re.compile("/e/.*#calls$"))

    search(page, "会话配置")
    expect(page.locator("[role=option] mark")).to_have_text("会话配置")


def test_a_result_opens_at_its_passage_with_the_words_marked(page, site):
    page.goto(site)
    page.keyboard.type("/when is the handbook qoukka fed")
    page.keyboard.press("Enter")  # Before the excerpt has arrived.

    expect(page.locator("[data-pensieve-body] mark")).to_have_text(["Quokkas", "fed"])
    expect(page.locator("[data-pensieve-body] mark").first).to_be_in_viewport()
    assert page.url.partition("#")[0] == f"{site}knowledge/q/"


def test_an_excerpt_is_not_the_title_of_a_linked_note(page, site):
    page.goto(f"{site}?q=runtimes")
    expect(page.get_by_role("option", name="Hosting").locator("p")).to_have_text("Any runtime.")


def test_a_page_that_matches_by_a_tag_alone_shows_the_tag(page, site):
    page.goto(f"{site}?q=speed")
    excerpt = page.get_by_role("option", name="comes last").locator("p")
    expect(excerpt).to_have_text("#speed · Short.")
    expect(excerpt.locator("mark")).to_have_text("speed")


def test_the_status_says_how_a_typo_was_read(page, site):
    page.goto(f"{site}?q=netlsit")
    expect(page.locator(".pv-search [role=status]")).to_have_text(
        "1 result · netlsit read as netlist"
    )


def test_back_from_a_result_returns_to_the_search(page, site):
    page.goto(f"{site}?q=filler")
    page.get_by_role("combobox", name="Tags").select_option(label="test")
    page.get_by_role("radio", name="Knowledge").check()
    search(page, "filler number")
    press(page, *["ArrowDown"] * 11, "Enter")
    expect(page.locator("h1")).to_contain_text("Number")

    page.go_back()

    expect(page.locator("#pv-results [aria-selected=true]")).to_have_id("pv-result-11")
    expect(page.locator("#pv-result-11")).to_be_in_viewport()
    expect(page.get_by_role("combobox", name="Search")).to_have_value("filler number")
    expect(page.get_by_role("combobox", name="Tags")).to_have_value("#test")
    expect(page.get_by_role("radio", name="Knowledge")).to_be_checked()


def test_the_list_goes_to_its_end_and_a_new_query_starts_at_the_top(page, site):
    page.route("**/knowledge/**", lambda route: route.fulfill(body=""))  # Spare the excerpts.
    page.goto(f"{site}?q=filler")
    more = page.locator(".pv-search [data-more]")
    expect(more).to_have_text("8 shown, scroll for more")

    page.wait_for_function("""() => {
      const list = document.querySelector("#pv-results");
      list.scrollTop = list.scrollHeight;
      return list.children.length === 300;
    }""")
    expect(more).to_be_empty()

    search(page, "number")
    assert page.locator("#pv-results").evaluate("list => list.scrollTop") == 0


def test_a_slow_answer_is_announced(page, site):
    page.goto(site)
    with held_back(page, "**/search/dialog.js"):
        page.keyboard.type("/netlist")
        expect(page.locator(".pv-search [role=status]")).to_have_text("Searching…")
    assert titles(page) == ["Netlist"]


def test_a_tab_left_open_across_a_rebuild_never_mixes_the_builds(page, folder, host):
    for number in range(45):
        folder.note(f"knowledge/m{number}", f"word{number}x", title=f"Number {number}")
    folder.note("knowledge/z", "Zebra.", title="Stripes")
    page.goto(host(build_site(folder.project).folder))
    assert search(page, "word1x") == ["Number 1"]

    folder.note("knowledge/a", "Aardvark.", title="Ants")  # Every page gets another number.
    build_site(folder.project)

    assert search(page, "zebra") == ["Stripes"]
    assert search(page, "aardvark") == ["Ants"]


def test_the_browser_reads_words_as_python_does(page, site):
    sources = ("docs/reference/recall.md", "templates/site/strings.toml", "schema.json")
    texts = [(REPOSITORY / source).read_text(encoding="utf-8") for source in sources]
    texts += [
        "C++17 c# F#x ASP.NET .net .network a.net std::io::Error __init__ HTTPServer x1Y v1.2.3",
        "Café ﬁle ＡＢ－１ Привет ΟΔΟΣ İz ß カタカナ 한국어 ภาษาไทย 𠀀𠀁𠀂 我们的 API 锁 ½ ²",
        f"ties dies tried speed seeing sing classes status news add ing {'x' * 80}",
    ]
    typos = ["deamon", "nighlty", "brodcast", "metal", "paralelize", "transitor", "proccess"]
    vocabulary = words.terms("daemon nightly broadcast medal parallelize transistor process")
    page.goto(site)

    theirs = page.evaluate(
        """async ([texts, typos, vocabulary]) => {
          const folder = new URL("assets/pensieve/search/", location);
          const { terms, squeeze, isEveryday } = await import(`${folder}words.js`);
          const { correction } = await import(`${folder}spelling.js`);
          return {
            terms: texts.map(terms),
            squeezed: texts.map(squeeze),
            everyday: terms(texts[0]).map(isEveryday),
            corrected: typos.map((typo) => correction(typo, new Set(vocabulary)) ?? null),
          };
        }""",
        [texts, typos, vocabulary],
    )

    assert theirs == {
        "terms": list(map(words.terms, texts)),
        "squeezed": list(map(words.squeeze, texts)),
        "everyday": list(map(words.is_everyday, words.terms(texts[0]))),
        "corrected": [correction(typo, vocabulary) for typo in typos],
    }


def test_text_stays_text(page, site):
    page.goto(site)
    assert search(page, "hostile") == [f"Hostile {MARKUP}"]
    expect(page.locator("[role=option] p")).to_contain_text(MARKUP)
    assert page.locator(".pv-search img").count() == 0

    search(page, "odd name")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Odd name")


def test_only_what_a_query_needs_is_loaded(page, site):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(site)
    assert not [url for url in asked if "/search/" in url and not url.endswith((".js", ".css"))]

    assert len(search(page, "filler")) == 8
    expect(page.locator(".pv-search [role=status]")).to_have_text("300 results")
    assert 1 <= len([url for url in asked if "/search/terms/" in url]) <= 3
    assert len([url for url in asked if "/search/pages/" in url]) <= 2

    page.locator("a[role=option]").last.scroll_into_view_if_needed()
    expect(page.locator(TITLES)).to_have_count(16)


def test_a_long_query_loads_only_as_many_shards_as_a_large_site_can_afford(page, site):
    def as_if_large(route):
        manifest = route.fetch().json()
        route.fulfill(json=manifest | {"shard_bytes": [200_000] * manifest["shards"]})

    query = "quokkas dawn netlist hostile compilers runtime memory eviction"
    status = page.locator(".pv-search [role=status]")
    page.goto(site)
    assert {"Handbook", "Memory"} <= set(search(page, query))
    expect(status).not_to_contain_text("left out")

    asked = []
    page.route("**/search/index.json", as_if_large)
    page.goto(site)
    page.on("request", lambda request: asked.append(request.url))
    assert "Handbook" in search(page, query)
    expect(status).to_contain_text("some words left out")
    # Two for the words, one for whole titles, and one for the states of notes.
    assert len([url for url in asked if "/search/terms/" in url]) <= 4


def test_every_script_is_used(page, site):
    asked = set()
    page.on("request", lambda request: asked.add(request.url.rpartition("/")[2]))
    page.goto(site)
    search(page, "quokkas")
    page.keyboard.press("Enter")
    page.wait_for_selector(".pv-found")
    assert {file.name for file in (REPOSITORY / "templates/site/search").glob("*.js")} <= asked


def test_a_failed_download_is_reported_and_tried_again(page, site):
    page.goto(site)
    page.route("**/search/terms/*", lambda route: route.fulfill(status=503))
    page.excused.append("503")
    page.keyboard.press("/")
    page.get_by_role("combobox", name="Search").fill("netlist")
    expect(page.locator(".pv-search [role=status]")).to_contain_text("could not be loaded")

    page.unroute("**/search/terms/*")
    assert search(page, "memory") == ["Memory"]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_the_dialog_is_accessible(new_page, site, axe, scheme, width):
    page = new_page(color_scheme=scheme, viewport={"width": width, "height": 700})
    page.goto(f"{site}knowledge/a/")
    page.get_by_role("button", name="Search").click()
    search(page, "cache")
    page.wait_for_selector("[role=option] p mark")

    assert axe(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_it_replaces_the_search_of_a_host_site(page, folder, host):
    folder.note("knowledge/auth", "Tokens expire.", title="Auth")
    folder.write("docs/index.md", "# Welcome\n\nTokens & more.")
    folder.write("docs/old.md", "---\nsearch:\n  exclude: true\n---\n# Old tokens")
    folder.write("docs/guide/use.md", "# Q&A\n\n## Renewal\n\nRenew *tokens* daily.")
    settings = "site_name: Host\nuse_directory_urls: false\nplugins: [material/search, pensieve]\n"
    folder.write("mkdocs.yml", settings)
    site = host(build_site(folder.project).folder)

    page.goto(f"{site}guide/use.html")

    assert not (folder.root / "site/search").exists()
    assert page.locator(".md-search").count() == 0
    assert sorted(search(page, "tokens")) == ["Auth", "Q&A", "Welcome"]
    page.get_by_role("radio", name="Other pages").check()
    assert sorted(titles(page)) == ["Q&A", "Welcome"]
    page.get_by_role("radio", name="Knowledge").check()
    assert titles(page) == ["Auth"]
    page.get_by_role("option", name="Auth").click()
    page.wait_for_url(f"{site}pensieve/knowledge/auth/index.html")


@pytest.mark.parametrize("control", ["layer", "tag"])
def test_the_arrows_and_enter_work_from_a_filter(page, site, control):
    page.goto(site)
    search(page, "cache eviction")
    if control == "layer":
        page.locator(".pv-search label[data-layer=knowledge]").click()
    else:
        page.locator(".pv-search [name=tag]").focus()
        page.locator(".pv-search [name=tag]").select_option("#speed")
    second = titles(page)[1]

    page.keyboard.press("ArrowDown")
    expect(page.locator("[aria-selected=true] strong")).to_have_text(second)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(second)
