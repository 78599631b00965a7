import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mkdocs.commands.build import build
from mkdocs.config import load_config

from mkdocs_pensieve.runner import build_site
from pensieve_docs.site.search_index import MAX_PAGES, FindablePage, PageText, index_files
from pensieve_docs.site.site_search import content_of
from tests.support import REPOSITORY


def built(folder):
    site = build_site(folder.project, fail_on="never").folder
    files = (path for path in site.rglob("*") if path.is_file())
    return {path.relative_to(site).as_posix(): path.read_bytes() for path in files}


@settings(max_examples=100)
@given(st.text(), st.text(), st.text())
def test_no_text_can_break_the_format_of_a_shard(title, tag, text):
    class NoCache:
        def derive(self, kind, inputs, compute, type_, are_all):
            return list(map(compute, inputs.values()))

    entry = FindablePage("a/", title, "1", "maxim", (tag,))
    shard = index_files([entry], lambda _: PageText(text), NoCache())["terms/0.txt"].decode()

    assert "\n" not in shard
    assert all(len(item.split("\v")[1]) == 1 for item in shard.split("\t")[1:])


def test_a_new_page_costs_the_indexing_of_its_segment_only(folder):
    folder.note("maxims/a")
    cache, read = folder.corpus().cache, []
    entries = [FindablePage(f"page-{number}/", "Title", "1") for number in range(1500)]

    def content(entry):
        read.append(entry)
        return PageText(entry.url)

    index_files(entries, content, cache)
    read.clear()
    index_files([*entries, FindablePage("page-1-new/", "New", "1")], content, cache)

    assert 0 < len(read) <= 2 * MAX_PAGES


def test_an_edit_changes_few_files_of_the_index(folder):
    folder.note("maxims/a")
    cache = folder.corpus().cache
    pages = [FindablePage(f"page-{number}/", "Title", "common") for number in range(1500)]

    def files():
        return index_files(pages, lambda page: PageText(f"{page.url} {page.revision}"), cache)

    before = files()
    pages[700] = FindablePage("page-700/", "Title", "common quokka")
    changed = [path for path, data in files().items() if data != before.get(path)]

    assert sorted(path.partition("/")[0] for path in changed) == ["index.json", "terms", "words"]


def test_a_comment_or_a_withheld_name_never_reaches_the_index(folder):
    body = "Open. %%zeppelin%%\n\n## Plan %%zeppelin%%\n\n%%\nzeppelin\n%%\n[[zeppelin]]"
    folder.note("knowledge/open", body, description="See [[zeppelin]]. %%zeppelin%%")
    folder.note("knowledge/zeppelin", publish="false")

    index = [data for path, data in built(folder).items() if "/search/" in path]

    assert any(b"\tplan\v" in data for data in index)
    assert not any(b"zeppelin" in data for data in index)


def test_host_pages_can_keep_parts_out():
    content = content_of(
        "<h1>One</h1><p>k<b>ep</b>t</p><div data-search-exclude><div>no</div>no</div>too"
        "<h2 data-search-exclude>no</h2>no<h3>no</h3>no<h2>Two</h2><script>no</script>last"
    )

    assert content.text.split() == ["kept", "too", "last"]
    assert content.headings.split() == ["One", "Two"]


def test_graph_json_keeps_its_format(folder):
    folder.note("knowledge/auth", "- Leads to: [[tokens]]", title="登录", updated="2026-02-11")
    folder.note("decisions/tokens", "- Based on: [[auth]]", short_term=True, status="draft")

    fixture = REPOSITORY / "tests/fixtures/v1/graph/graph.json"
    assert json.loads(built(folder)["graph.json"]) == json.loads(fixture.read_bytes())


def test_a_withheld_note_leaves_no_trace(folder):
    folder.note("knowledge/open", "[[x1]]")
    folder.note(
        "knowledge/x1", "zeppelin [[open]]", title="Takeover", tags="[hushhush]", publish="no"
    )

    files = built(folder)

    for path, data in files.items():
        if "search/" in path or "graph" in path or path.startswith("knowledge/"):
            assert not any(
                word in data.lower() for word in (b"zeppelin", b"takeover", b"hushhush")
            ), path
    assert json.loads(files["graph.json"])["edges"] == []
    assert b"pv-local" not in files["knowledge/open/index.html"]


def test_an_incremental_build_equals_a_cold_one(folder):
    for number in range(90):
        folder.note(f"knowledge/n{number}", f"word{number} [[n{number // 3}]]")
    built(folder)
    folder.note("knowledge/n1", "other [[n50]]", title="Renamed", tags="[new]")
    folder.note("knowledge/n2", publish="false")
    folder.note("maxims/added", "[[n7]]")
    shutil.rmtree(folder.root / ".pensieve/knowledge/n9")

    incremental = built(folder)

    shutil.rmtree(folder.project.state_root)
    assert incremental == built(folder)


@pytest.mark.parametrize("part", ["graph", "search"])
def test_each_part_works_alone(folder, part):
    folder.note("maxims/a")
    folder.write("docs/index.md", "# Home")
    folder.write("mkdocs.yml", f"site_name: Host\ntheme: material\nplugins: [pensieve-{part}]\n")

    build(load_config(str(folder.root / "mkdocs.yml"), strict=True))

    if part == "graph":
        assert json.loads(folder.read("site/pensieve/graph.json"))["nodes"][0]["url"] is None
    else:
        index = json.loads(folder.read("site/pensieve/assets/pensieve/search/index.json"))
        assert (index["pages"], index["layers"]) == (1, [""])
