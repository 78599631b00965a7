import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect

from mkdocs_pensieve.changes import build_preview
from mkdocs_pensieve.runner import build_site
from pensieve_docs.changes import compare
from pensieve_docs.changes.comment import render_comment
from pensieve_docs.tools.admin.ci_pipeline import ENTRY_PAGE
from tests.support import FAKE_TOKEN, Folder

AWKWARD = '<img src=x onerror=alert(1)> {{ 7*7 }} "] --> & `x` 中文'


def preview(folder, base="main"):
    return Folder(build_preview(compare(folder.project, base)).folder)


def everything_in(site):
    return "\n".join(
        f"{name}\n{data.decode(errors='ignore')}" for name, data in site.snapshot().items()
    )


@contextmanager
def python_http_server(folder):
    command = [sys.executable, "-u", "-m", "http.server", "0", "-b", "127.0.0.1", "-d", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield re.search(r"http://[\d.:]+/", server.stdout.readline().decode())[0]
        finally:
            server.terminate()


def test_chromium_shows_a_real_branch_from_an_unzipped_artifact(virtuoso_branch, page, tmp_path):
    built = virtuoso_branch.json("preview", "main")
    assert (built["status"], built["out"]) == ("FAIL", ".pensieve/.state/preview")
    archive = shutil.make_archive(tmp_path / "a", "zip", virtuoso_branch.root / built["out"])
    shutil.unpack_archive(archive, tmp_path / "a")

    with python_http_server(tmp_path / "a") as address:
        page.goto(address + built["page"])
        page.wait_for_selector("pensieve-graph[data-state=ready]")

        def of(key):
            return page.locator(f".pv-change[data-key='{key}']")

        listed = "all => all.map(each => [each.dataset.kind, each.dataset.key])"
        assert page.locator(".pv-change").evaluate_all(listed) == [
            ["edited", "maxims/skill-nil-is-not-an-error"],
            ["removed", "decisions/2026-05-07-async-deferred"],
            ["renamed", "knowledge/terminal-ui"],
            ["promoted", "knowledge/staged"],
            ["added", "knowledge/fresh"],
        ]
        assert page.locator("[data-section=first] li").count() == 2
        assert page.locator("[data-section=failures] li").count() == 3
        marked = of("maxims/skill-nil-is-not-an-error").locator("ins, del")
        assert marked.all_inner_texts() == ["An appended sentence about quokkas."]
        chinese = of("knowledge/staged").locator(".pv-body").locator("del, ins")
        assert chinese.all_inner_texts() == ["超时", "断开"]
        for change, count in (("added", 1), ("removed", 1), ("changed", 3)):
            assert page.locator(f"pensieve-graph li[data-change={change}]").count() == count

        removed = of("decisions/2026-05-07-async-deferred")
        removed.locator("summary").click()
        assert "tokio" in removed.locator(".pv-body").inner_text()

        of("knowledge/terminal-ui").locator("h3 a").press("Enter")
        expect(page.locator(".pv-change-banner")).to_contain_text("renames this note")
        page.press(".pv-change-banner a", "Enter")
        target = page.locator(".pv-change:target")
        expect(target).to_have_attribute("data-key", "knowledge/terminal-ui")


def test_users_text_stays_text_under_a_sub_path_and_a_prefix(repo, new_page, host, axe):
    repo.write(
        "mkdocs.yml", "site_name: S\ntheme: {name: material, font: false}\nplugins: [pensieve]\n"
    )
    repo.write("docs/index.md", "# Host")
    body = f'<script>alert(1)</script>\n\n## Same\n\n[[cache]] say id="x"\n\n`{AWKWARD[:30]}`'
    repo.note("knowledge/a #1 & b", body, id="a", title=AWKWARD)
    repo.note("maxims/simple", body, title=AWKWARD, status=AWKWARD, tags=f"['{AWKWARD}']")
    address = host(preview(repo).root)

    page = new_page(color_scheme="dark", viewport={"width": 380, "height": 700})
    page.goto(address + ENTRY_PAGE)
    page.wait_for_selector("pensieve-graph[data-state=ready]")

    assert page.url == f"{address}pensieve/changes/"
    assert page.locator(".pv-change h3 a").all_inner_texts() == [AWKWARD, AWKWARD]
    assert page.locator(".pv-changes img, .pv-change script, .pv-change [id]").count() == 0
    assert 'say id="x"' in page.inner_text(".pv-change[data-kind=added]")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert [each for each in axe(page) if "md-copyright" not in each] == []  # The host's own.


def test_mermaid_parses_the_comment_s_picture(repo, page, node_modules):
    repo.note("knowledge/a", "Related: [[cache]]", title='"] --> x; %%{a}% <b>#1 中 `end`')
    (repo.root / ".pensieve/pipelines/run-when-tuning.md").unlink()
    picture = render_comment(compare(repo.project, "main")).split("```mermaid\n")[1].split("```")[0]

    page.add_script_tag(path=node_modules / "mermaid/dist/mermaid.min.js")
    page.set_content(page.evaluate("async text => (await mermaid.render('m', text)).svg", picture))

    assert page.locator(".node").count() == 4
    assert page.text_content(".node.added").strip().startswith('+ "] --> x; %%{a}% <b>#1')


def test_nothing_of_a_note_withheld_on_either_side_is_built(repo):
    hidden = {"publish": "false"}
    gone = repo.note("knowledge/zebra-gone", "zebra [[cache]]", **hidden)
    renamed = repo.note("knowledge/zebra-old", "zebra", **hidden)
    repo.note("knowledge/closing", "zebra. Based on: [[cache]]", title="zebra")
    repo.note("knowledge/opening", "zebra before", title="zebra", **hidden)
    repo.note("maxims/simple", f"Old: [[closing]] [[opening]] {FAKE_TOKEN}", owner="zebra")
    base = repo.commit()
    gone.unlink()
    renamed.unlink()
    repo.note("knowledge/zebra-new", "zebra [[cache]]", id="zebra-old")
    repo.note("knowledge/closing", "[[zebra]]", title="zebra", **hidden)
    repo.note("knowledge/opening", "zebra after [[cache]]", title="zebra")
    repo.note("decisions/2026-01-01-zebra", **hidden)
    repo.note("maxims/simple", "New: [[closing]] [[opening]]")

    site = preview(repo, base)

    published = everything_in(site)
    assert "zebra" not in published
    assert FAKE_TOKEN not in published
    changes = site.read("changes/index.html")
    assert "not shown here: 5" in changes
    assert "GRAPH-002" in changes


def test_a_large_change_continues_on_further_pages(repo):
    for number in range(41):
        repo.note(f"knowledge/n{number:02}", f"Text {number}.")

    site = preview(repo)

    assert site.read("changes/index.html").count('class="pv-change"') == 40
    (anchor,) = re.findall(r'class="pv-change" id="([\w-]+)"', site.read("changes/2/index.html"))
    for page in ("changes", "knowledge/n40"):
        assert f'changes/2/#{anchor}"' in site.read(f"{page}/index.html")

    site = preview(repo, repo.commit())
    assert "leaves the notes as they are" in site.read("changes/index.html")
    assert "pv-change-banner" not in site.read("knowledge/n40/index.html")
    assert not (site.root / "changes/2").exists()


def test_the_plugin_previews_under_mkdocs_when_it_has_a_base(repo):
    plugins = "[pensieve, {pensieve-changes: {base: !ENV [BASE, null]}}]"
    repo.write("mkdocs.yml", f"site_name: S\ndocs_dir: .pensieve\nplugins: {plugins}\n")
    repo.note("decisions/2026-02-02-unlinked")
    build = (sys.executable, "-m", "mkdocs", "build", "--strict")

    repo.call(*build, env={"BASE": "main"})
    assert "Why the doctor fails" in repo.read("site/changes/index.html")
    assert "Did you mean `main`?" in repo.call(*build, env={"BASE": "mian"}, code=1).stderr
    assert "2026-02-02-unlinked" in preview(repo).read("changes/index.html")
    assert build_site(repo.project).failures


def test_a_branch_that_deletes_the_folder_is_previewed(repo):
    shutil.rmtree(repo.root / ".pensieve")
    page = preview(repo, repo.commit() + "~").read("changes/index.html")
    assert "STR-001" in page
    assert "knowledge/cache" in page
