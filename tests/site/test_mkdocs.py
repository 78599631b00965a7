"""The plugins in the hands of a MkDocs user."""

import sys

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config

from pensieve_docs.errors import PensieveError
from pensieve_docs.system.resources import PACKAGE, TEMPLATES
from tests.site.reading import Published


@pytest.fixture
def project(folder):
    folder.note("knowledge/a", "## One\n### Two\nSee [[b#part]] and [[nowhere]].", title="Note A")
    folder.note("knowledge/b", "## Part", title="Note B")
    return folder


def configure(folder, settings="", plugins="[pensieve]"):
    folder.write("mkdocs.yml", f"site_name: Docs\nplugins: {plugins}\n{settings}")


def mkdocs_build(folder, *options, code=0):
    return folder.call(sys.executable, "-m", "mkdocs", "build", *options, code=code)


def test_one_line_is_the_whole_set_up_and_warnings_pass_strict(project):
    project.write("docs/index.md", "# Host\n[A note](pensieve/knowledge/a.md#two)")
    configure(project)
    mkdocs_build(project, "--strict")
    site = Published(project.root / "site")

    assert "Host" in site.article("").text
    assert "Note A" in site.article("pensieve/knowledge/a").text
    assert "pensieve/decisions/" in site.page("").values("href")
    assert "fonts.g" not in site.page("").source
    assert site.dead_links() == []


def test_the_folder_as_docs_dir_publishes_only_notes(project):
    project.note("knowledge/c", "qqwithheld", publish="false")
    project.write(".pensieve/state.md", "qqstate")
    project.write(".pensieve/extra.css", "/* qqstyle */")
    configure(project, "docs_dir: .pensieve\nextra_css: [extra.css]")
    mkdocs_build(project, "--strict")
    site = Published(project.root / "site")

    assert "Note A" in site.article("knowledge/a").text
    assert site.holding("qqwithheld") == site.holding("qqstate") == []
    assert site.page("").values("href", "link").count("extra.css") == 1
    assert site.dead_links() == []
    assert Published.of(project).files() == site.files()


def test_broken_knowledge_fails_the_build_until_it_is_baselined(project):
    project.note("decisions/2026-01-01-alone")
    project.write("site/index.html", "The last good site")
    configure(project, "docs_dir: .pensieve")

    failure = mkdocs_build(project, code=1).stderr
    assert ".pensieve/decisions/2026-01-01-alone.md:1: MUST_FIX GRAPH-002" in failure
    assert project.read("site/index.html") == "The last good site"
    project.run("doctor", "--write-baseline", code=None)
    mkdocs_build(project, "--strict")


@pytest.mark.parametrize(
    ("part", "pages"),
    [("doctor", set()), ("search", set()), ("graph", {"graph"}), ("pages", {"knowledge/a"})],
)
def test_each_part_works_alone(project, part, pages):
    project.write("docs/index.md", "# Host")
    configure(project, "theme: material", f"[pensieve-{part}]")
    build(load_config(str(project.root / "mkdocs.yml"), strict=True))
    site = Published(project.root / "site")

    files = site.files()
    assert {p for p in ("graph", "knowledge/a") if f"pensieve/{p}/index.html" in files} == pages
    assert site.dead_links() == []


@pytest.mark.parametrize(
    "settings",
    [
        "use_directory_urls: false",
        "theme: readthedocs",
        "theme: {name: material, features: [navigation.tabs, navigation.path, toc.integrate]}",
    ],
)
def test_other_settings_leave_no_dead_link(project, settings):
    project.note("knowledge/index", "[[a]]")
    project.write("docs/index.md", "# Host")
    configure(project, settings, "[pensieve: {prefix: /team/kb}]")
    site = Published.of(project)
    assert "Note B" in site.page("team/kb/knowledge/a").text
    assert site.dead_links() == []
    if "use_directory_urls" in settings:
        assert [url for url in site.article("team/kb").values("href") if url.endswith("/")] == []


@pytest.mark.parametrize(
    ("source", "settings", "output"),
    [
        ("code.md", "", "code/index.html"),
        ("code.md", "use_directory_urls: false", "code.html"),
        ("Code/src/a.py.md", "", "Code/src/a.py/index.html"),
    ],
)
def test_the_pages_of_cited_code_give_way_to_the_hosts(project, source, settings, output):
    project.write("src/a.py", "")
    project.note("knowledge/c", "See `src/a.py`.", title="Note C")
    project.write(f"docs/{source}", "# Our code")
    configure(project, settings, "[pensieve: {prefix: ''}]")
    site = Published.of(project)

    assert "Our code</h1>" in site.read(output)
    assert "Note C" in site.article("pages/code/src/a.py").text
    assert site.dead_links() == []


def test_a_url_collision_is_an_error(project):
    project.write("docs/knowledge/a/index.md", "# Mine")
    configure(project, plugins="[pensieve: {prefix: ''}]")
    with pytest.raises(PensieveError, match=r"both have the URL `knowledge/a/index\.html`"):
        Published.of(project)


def test_the_users_navigation_is_left_alone_once_it_names_our_pages(project):
    project.write("docs/index.md", "# Host")
    configure(project, "nav: [index.md, Why: pensieve/decisions.md]")
    navigation = Published.of(project).page("").between("md-nav--primary", "md-sidebar--secondary")
    assert "Why" in navigation.text
    assert "Maxims" not in navigation.text


def test_overrides_and_colours_apply_and_the_shared_frame_changes_nothing(project):
    theme = "theme: {name: material, custom_dir: overrides, palette: {primary: teal}}"
    configure(project, f"{theme}\nsite_url: https://example.com/\nrepo_url: https://github.com/a/b")
    override = '{% extends "base.html" %}{% block announce %}Hello{% endblock %}'
    project.write("overrides/main.html", override)
    site = Published.of(project)
    shared = site.page("knowledge/a")
    assert "Hello" in shared.text
    assert shared.values("data-md-color-primary") == ["teal"]
    assert "source" not in shared.values("data-md-component")

    project.write("overrides/main.html", override.replace("Hello", "{{ page.title|upper }}"))
    own = Published.of(project).page("knowledge/a")
    assert "NOTE A" in own.text
    assert own.text.replace("NOTE A", "Hello") == shared.text
    assert [tag for tag, _ in own.tags] == [tag for tag, _ in shared.tags]
    assert site.dead_links() == []


def test_an_override_may_need_what_a_hook_gives_each_page(project):
    configure(project, "theme: {name: material, custom_dir: overrides}\nhooks: [owner.py]")
    hook = "def on_page_context(context, **_):\n    context['owner'] = {'name': 'Platform'}\n"
    project.write("owner.py", hook)
    block = "{% block announce %}{% if page %}{{ owner.name }}{% endif %}{% endblock %}"
    project.write("overrides/main.html", '{% extends "base.html" %}' + block)
    assert "Platform" in Published.of(project).page("knowledge/a").text


def test_other_plugins_see_and_change_every_page(project):
    hook = "def on_page_content(html, **_):\n    return html.replace('Part', '{}')\n"
    configure(project, "hooks: [first.py]")
    project.write("first.py", hook.format("Piece"))
    assert "Piece" in Published.of(project).body("knowledge/b").text
    configure(project, "hooks: [second.py]")
    project.write("second.py", hook.format("Share"))
    assert "Share" in Published.of(project).body("knowledge/b").text


def test_a_configuration_for_other_docs_is_ignored_and_ours_may_use_any_tag(project):
    project.write("mkdocs.yml", "site_name: !!python/name:absent.module.name")
    assert Published.of(project).root.name == "site"
    configure(project, "site_dir: public\nextra: {base: !relative $config_dir}")
    assert Published.of(project).root == project.root / "public"


def test_edit_uri_is_read_from_the_docs_folder(project):
    project.write("docs/index.md", "# Host")
    configure(project, "repo_url: https://example.com/a/b\nedit_uri: edit/dev/docs/")
    links = Published.of(project).article("pensieve/knowledge/a").values("href")
    assert "https://example.com/a/b/edit/dev/.pensieve/knowledge/a/content.md" in links


def test_plugins_that_are_not_a_list_get_mkdocs_own_message(project):
    configure(project, plugins="pensieve")
    with pytest.raises(PensieveError, match="Expected a list or dict"):
        Published.of(project)
    configure(project, plugins="3  # Not pensieve.")
    assert Published.of(project).root.parent.name == ".state"


@pytest.mark.parametrize(
    ("theme", "ours"), [("", True), ("theme: material", True), ("theme: mkdocs", False)]
)
def test_only_under_material_does_our_search_replace_a_listed_one(project, theme, ours):
    configure(project, theme, "[search, pensieve]")
    site = Published.of(project)
    assert ("data-pensieve-search" in site.page("knowledge/a").source) == ours
    assert ("search/search_index.json" in site.holding("Note B")) != ours


def test_a_doubled_extension_is_named_as_the_cause_of_a_collision(project):
    project.write(".pensieve/knowledge/a.md.md", project.read(".pensieve/knowledge/b/content.md"))
    with pytest.raises(PensieveError, match=r"`knowledge/a\.md` has the URL of another note"):
        Published.of(project)


@pytest.mark.parametrize("url", ['https://example.com/"><qqtag>', "http://[<qqtag>"])
def test_the_sites_address_stays_an_address(folder, url):
    folder.note("knowledge/a")
    folder.write(".pensieve/config.toml", f"[site]\nurl = '{url}'")
    site = Published.of(folder)
    assert site.holding("<qqtag>") == []
    assert "knowledge/a/index.html" in site.holding("%3Cqqtag%3E/knowledge/a/")


@pytest.mark.parametrize(
    ("command", "settings"),
    [("pensieve_docs", ""), ("mkdocs", 'docs_dir: .pensieve\nexclude_docs: "*"\n')],
)
def test_no_plugin_gets_to_write_into_our_installation(folder, tmp_path, command, settings):
    def installed():
        files = (*TEMPLATES.rglob("*"), *PACKAGE.rglob("*"))
        return {file for file in files if "__pycache__" not in file.parts}

    folder.note("knowledge/auth")
    folder.write(
        "mkdocs.yml", f"site_name: S\ntheme: material\nplugins: [blog, pensieve]\n{settings}"
    )
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    before = installed()
    folder.call(sys.executable, "-m", command, "build", env={"TMPDIR": str(scratch)})
    assert installed() == before
    assert not list(scratch.glob("pensieve*"))
    for page in ("", "blog/", "knowledge/auth/"):
        assert (folder.root / f"site/{page}index.html").is_file()
