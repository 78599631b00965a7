from playwright.sync_api import expect

from mkdocs_pensieve.runner import build_site


def test_a_reader_searches_follows_links_and_opens_a_note_from_the_graph(page, virtuoso, host):
    site = host(build_site(virtuoso.project, fail_on="never").folder)
    corpus = virtuoso.corpus()
    edge = next(edge for edge in corpus.graph.edges if edge.relation == "based-on")
    source, target = corpus.notes[edge.source], corpus.notes[edge.target]
    page.goto(site)

    page.get_by_role("button", name="Search").click()
    page.get_by_role("combobox", name="Search").fill(source.title)
    page.keyboard.press("Enter")
    page.wait_for_url(f"{site}{source.key}/")

    # By keyboard: a pointer left over a link would open a preview, which might cover the next.
    for links, note in (("[data-pensieve-body]", target), (".pv-backlinks", source)):
        page.locator(f"{links} a[href$='{note.key}/']").first.press("Enter")
        page.wait_for_url(f"{site}{note.key}/")
        expect(page.locator("h1").first).to_have_text(note.title)

    page.get_by_role("link", name="Graph", exact=True).press("Enter")
    graph = page.locator("pensieve-graph[data-state=ready]")
    expect(graph.get_by_role("status")).to_contain_text("Notes: 51")
    page.mouse.click(**graph.evaluate("(graph, key) => graph.pointOf(key)", target.key))
    page.wait_for_url(f"{site}{target.key}/")

    page.keyboard.press("/")
    for query in ("maeSetVar", "OSSHNL-109", "仿真"):
        page.get_by_role("combobox", name="Search").fill(query)
        expect(page.locator("a[role=option]").first).to_contain_text(query)
