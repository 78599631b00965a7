"""Our site beside other generators and plugins, each of them the real one."""

import json
import sys

import pytest

from tests.site.reading import Published

ADR = "# 1. Use Kafka\n\n## Status\n\nAccepted\n\n## Context\n\nQqqueues. %%qqaside%%\n"


@pytest.fixture
def project(folder):
    folder.note("knowledge/a", "See [[b]].", title="Note A")
    folder.note("knowledge/b", title="Note B")
    return folder


@pytest.fixture
def with_docs(project):
    project.write("docs/index.md", "# Host")
    return project


def configure(folder, plugins, settings="", name="mkdocs.yml"):
    folder.write(
        name, f"site_name: Docs\ntheme: {{name: material}}\nplugins: {plugins}\n{settings}"
    )


def run(folder, program, *arguments):
    folder.call(sys.executable, "-m", program, *arguments)
    return Published(folder.root / "site")


def test_without_us_the_file_that_init_writes_publishes_no_note(folder):
    folder.run("init")
    folder.note("knowledge/private", "qqwithheld", publish="false")
    folder.note("knowledge/public", "qqpublic")
    folder.write(".pensieve/assets/notes.md", "qqwithheld")
    site = run(folder, "zensical", "build")
    assert "404.html" in site.files()
    assert site.holding("qqwithheld") == site.holding("qqpublic") == []

    site = run(folder, "mkdocs", "build", "--strict")
    assert site.holding("qqwithheld") == []
    assert "qqpublic" in site.body("knowledge/public").text
    assert site.dead_links() == []

    folder.write("mkdocs.yml", folder.read("mkdocs.yml").replace("- pensieve", "- search"))
    site = run(folder, "mkdocs", "build")
    assert site.holding("qqwithheld") == site.holding("qqpublic") == []


@pytest.mark.parametrize("later_prefix", ["pensieve", "kb"])
def test_a_dirty_build_drops_all_of_a_note_that_is_now_withheld(with_docs, later_prefix):
    project = with_docs
    project.write(".pensieve/knowledge/qqsecret/qqpicture.png", b"\x89PNG\0qqsecret")
    project.write("docs/adr/0001-qqrecord.md", ADR)
    fields = {"body": "[[a]] ![](qqpicture.png) qqsecret", "title": "qqsecret", "tags": "[qqtag]"}
    project.note("knowledge/qqsecret", **fields)
    project.write(".pensieve/config.toml", '[[include]]\npath = "docs/adr"\n')
    configure(project, "[pensieve]")
    site = run(project, "mkdocs", "build")
    assert "Qqqueues" in site.article("adr/0001-qqrecord").text
    assert site.holding("qqaside") == []

    project.write("site/pensieve/mine.txt", "Not the build's")
    project.note("knowledge/qqsecret", **fields, publish="false")
    project.write("docs/adr/0001-qqrecord.md", f"---\ndraft: true\n---\n{ADR}")
    configure(project, f"[pensieve: {{prefix: {later_prefix}}}]")
    run(project, "mkdocs", "build", "--dirty")
    assert site.holding("qqsecret") == site.holding("qqtag") == site.holding("Qqqueues") == []
    assert list(site.root.rglob("*qq*")) == []
    assert site.read("pensieve/mine.txt") == "Not the build's"
    assert "Note A" in site.article(f"{later_prefix}/knowledge/a").text


def test_our_site_lives_inside_zensicals_at_the_same_urls(with_docs, page, host):
    project = with_docs
    settings = "site_url: https://example.com/docs/\ntheme: {name: material, font: false}"
    project.write("mkdocs.yml", f"site_name: Docs\nplugins: [pensieve]\n{settings}")
    before = Published.of(project, project.root / "earlier")
    site = run(project, "zensical", "build")
    project.run("build", "--out", "site/pensieve")

    def our_pages(published):
        return {path for path in published.files() if path.startswith("pensieve/knowledge/")}

    assert our_pages(site) == our_pages(before) != set()
    assert "(https://example.com/docs/pensieve/knowledge/a.md)" in site.read("pensieve/llms.txt")
    page.goto(f"{host(site.root)}pensieve/knowledge/a/")
    page.locator(".pv-body").get_by_role("link", name="Note B").click()
    page.get_by_role("link", name="Main site").click()
    assert page.locator("h1").text_content().startswith("Host")


@pytest.mark.parametrize(
    ("address", "link"),
    [("../..", "../../../.."), ("https://example.com/", "https://example.com/")],
)
def test_any_other_generator_can_copy_our_site_in(project, address, link):
    project.run("build", "--out", "static/team/notes", "--back-to", address)
    assert link in Published(project.root / "static/team/notes").page("knowledge/a").values("href")
    refused = project.run("build", "--back-to", "javascript:alert(1)", code=1)
    assert "is not the address of a site" in refused.stderr


@pytest.mark.parametrize("command", [("mkdocs", "build", "--strict"), ("pensieve_docs", "build")])
def test_a_translated_site_has_the_notes_once(with_docs, command):
    project = with_docs
    project.write("docs/index.zh.md", "# 主页")
    languages = "[{locale: en, name: English, default: true}, {locale: zh, name: 中文}]"
    settings = "site_url: https://example.com/"
    configure(project, f"[pensieve, i18n: {{languages: {languages}}}]", settings)
    site = run(project, *command)

    assert "主页" in site.article("zh").text
    assert "Note B" in site.body("pensieve/knowledge/a").text
    assert "../pensieve/decisions/" in site.page("zh").values("href")
    assert not (site.root / "zh/pensieve").exists()
    assert "https://example.com/pensieve/knowledge/a/" in site.read("sitemap.xml")
    assert [link for link in site.dead_links() if not link[1].startswith("/")] == []


def test_under_mike_links_lead_into_the_version(with_docs):
    project = with_docs
    configure(project, "[pensieve]", "site_url: https://example.com/docs/")
    project.commit()
    project.git("config", "user.name", "Test")
    project.git("config", "user.email", "test@example.com")
    project.call(sys.executable, "-c", "from mike.driver import main; main()", "deploy", "1.0")

    start = "https://example.com/docs/1.0/pensieve/knowledge/a"
    assert f"({start}.md)" in project.git("show", "gh-pages:1.0/pensieve/llms.txt")
    for file in ("pensieve/feed.xml", "sitemap.xml", "pensieve/knowledge/a/index.html"):
        assert f"{start}/" in project.git("show", f"gh-pages:1.0/{file}")


def test_macros_run_in_the_hosts_pages_and_never_in_a_note(with_docs):
    project = with_docs
    project.write("docs/index.md", "# Host {{ 6 * 7 }}")
    title = "Use {{ 111 * 111 }} {% if"
    project.note(
        "knowledge/c", "[[a]] {{ 111 * 111 }}", title=json.dumps(title), tags='["{{ 111 * 111 }}"]'
    )
    configure(project, "[macros, pensieve]")
    site = run(project, "mkdocs", "build", "--strict")

    assert "Host 42" in site.article("").text
    assert site.page("pensieve/knowledge/c").text.count(title) == 3  # Tab, header and heading.
    assert [path for path in site.holding("12321") if path.endswith(".html")] == []


@pytest.mark.parametrize("program", ["properdocs", "pensieve_docs"])
def test_properdocs_yml_is_the_configuration(with_docs, program):
    configure(with_docs, "[pensieve: {prefix: kb}]", name="properdocs.yml")
    site = run(with_docs, program, "build")
    assert "Note B" in site.body("kb/knowledge/a").text
    assert site.dead_links() == []
