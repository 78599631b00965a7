"""A marker is planted in each withheld position, and no output may hold one."""

import random
import re
import sys
from pathlib import Path

import pytest

from mkdocs_pensieve.runner import serve_site
from pensieve_docs.schema import SCHEMA
from tests.site.reading import Published
from tests.site.test_serve import serving
from tests.support import note_text

SETTINGS = ".pensieve/config.toml"
MARKS = (
    "publish: false", "draft: true", "published: false", "private: true", "Private: 'yes'",
    "unlisted: true", "hidden: true", "password: hunter2", "password: '{x}'", "headless: true",
    "visibility: private", "dg-publish: false", "public: false", "is_private: true",
    "build:\n  render: never", "_build: {list: never}", "publishDate: 2999-01-01",
    "expiryDate: 2001-01-01T00:00:00Z", "isDraft: true", "isPublished: false", "use_secret: A",
    "internal: true", "status: unpublished",
)  # fmt: skip


def page(fields="", word="SECRET"):
    block = f"---\n{fields}\n---\n" if fields else ""
    return f"{block}# {word}\n\nThe {word} text.\n"


def included(*paths, settings="publish = true\n"):
    return "".join(f'[[include]]\npath = "{path}"\n{settings}' for path in paths)


OPEN = page(word="OPEN")
# Each is the files of a published folder. A Path is a symlink.
POSITIONS = [
    *({"x.md": page(mark)} for mark in MARKS),
    {"x.md": "+++\nprivate = true\n+++\nSECRET"},
    {"x.md": '{\n  "password": "a"\n}\nSECRET'},
    {"x.md": "title:: X\npublic:: false\n\n- SECRET"},
    {"_drafts/x.md": page()},
    {"a/Private/x.md": page()},
    {"CLAUDE.md": page(), "memory-bank/x.md": page()},
    {"a/_index.md": page("cascade:\n  draft: true"), "a/b/x.md": page()},
    {"a/.meta.yml": "draft: true\n", "a/x.md": page()},
    {"x.md": page(), ".gitignore": "x.md\n"},
    {"a.md": f"{OPEN}![](x.png)", "x.png": "SECRET", ".gitignore": "*.png\n"},
    {"a.md": Path(".mine/x.md"), ".mine/x.md": page(), ".gitignore": ".mine/\n"},
    {"a": Path(".mine"), ".mine/x.md": page(), ".gitignore": ".mine/\n"},
    {"a.md": Path("_drafts/x.md"), "_drafts/x.md": page()},
    {"x.md": page("draft: true") + "![](x.png)", "x.png": "SECRET"},
    {
        "mkdocs.yml": "INHERIT: base.yml\ndocs_dir: .\ndraft_docs: |\n  x*.md\n  !xopen.md\n",
        "base.yml": "name: !ENV N\nexclude_docs: /a/\nplugins:\n- exclude: {regex: ['b.*']}",
        "c/x.md": page(), "a/y.md": page(), "b.md": page(), "xopen.md": OPEN,
    },
    {
        "mkdocs.yml": "plugins:\n- encryptcontent: {password_file: passwords.yml}",
        "docs/x.md": page("level: staff"), "docs/a.md": OPEN,
    },
    {"mkdocs.yml": "exclude_docs: [", "docs/x.md": page()},
    {
        "_config.yml": "exclude: [a/]\ncollections: {guides: {output: true}, staff: {}}\n"
        "defaults:\n- scope: {path: b}\n  values: {published: false}",
        "a/x.md": page(), "b/x.md": page(), "_staff/x.md": page(), "_guides/a.md": OPEN,
        "_posts/2999-01-01-x.md": page(), "_posts/2001-01-01-a.md": OPEN,
    },
    {
        "hugo.toml": "ignoreFiles = ['/a/']\n[[cascade]]\ndraft = true\ntarget.path = '/b/**'",
        "content/a/x.md": page(), "content/b/x.md": page(),
        "content/x.md": page("date: 2999-01-01"), "content/c/a.md": OPEN,
        "content/c/_index.md": "---\nbuild:\n  render: never\n---\n",
    },
    {
        "docusaurus.config.js": "export default {docs: {exclude: ['**/a/**']}}",
        "docs/_x.md": page(), "docs/a/x.md": page(), "docs/b.md": OPEN,
    },
    {".obsidian/publish.json": '{"excluded": ["a"]}', "a/x.md": page()},
    {".obsidian/app.json": "", "x.md": page("share: false"), "y.md": page("tags: [private]")},
    {"quartz.config.ts": 'ignorePatterns: ["a"]', "content/a/x.md": page()},
    {
        "logseq/config.edn": '{;; :hidden ["/b"]\n :hidden ["/a"]}',
        "a/x.md": page(), "logseq/bak/x.md": page(), "b/a.md": OPEN,
    },
    *(
        {".obsidian/app.json": "", "open.md": page(f"{name}: true", "OPEN"), "x.md": page()}
        for name in ("publish", "dg-publish", "share")
    ),
    {"logseq/config.edn": "{}", "open.md": "public:: true\n\n- OPEN", "x.md": page()},
    # These only look like marks.
    {"a.md": page("published: 2001-01-01\ncover:\n  hidden: true\nshare: false", "OPEN")},
    {"a.md": page("status: draft\nprivate: false\npassword:\nlist: false", "OPEN")},
    {"a.md": "# Logging in\n\nPassword: required\nPrivate: yes\n\nOPEN"},
]  # fmt: skip


def markers(word, files):
    return {found for data in files.values() for found in re.findall(rf"{word}\d+x", data)}


def outputs(folder, tmp_path):
    """The text of each file of the preview against `main`, and of the comment."""
    folder.run("preview", "main", "--out", tmp_path / "preview")
    comment = folder.run("diff", "main", "--format", "markdown", code=None).stdout
    assert comment
    return texts(Published(tmp_path / "preview")) | {"comment": comment}


def texts(site):
    return {path: path + data.decode(errors="replace") for path, data in site.files().items()}


def plant(folder, generator):
    """Write every position into a folder of its own, and return the markers that may show."""
    tops, opened = [], set()
    for number, files in enumerate(generator.sample(POSITIONS, len(POSITIONS))):
        tops.append(generator.choice(["d{}", "a/b/d{}", "文 档{}"]).format(number))
        start, line_end = generator.choice([("", "\n"), ("\ufeff", "\r\n")])
        for index, (name, content) in enumerate(({"open.md": OPEN} | files).items()):
            path = f"{tops[-1]}/{name}"
            if isinstance(content, Path):
                (folder.root / path).symlink_to(content)
                continue
            text = re.sub("SECRET|OPEN", rf"\g<0>{number * 100 + index}x", content)
            opened |= markers("OPEN", {path: text})
            folder.write(path, start + text.replace("\n", line_end))

    folder.write("vault/.obsidian/app.json", "{}")
    folder.write("vault/x.png", "SECRET1x")
    for path in ("vault/x.md", "plain/x.md", "refused/adr/0001-x.md"):
        folder.write(path, page(word="SECRET2x"))
    others = included("vault", "plain", settings="")
    others += included("refused/adr", settings="publish = false\n")
    folder.write(SETTINGS, included(*tops) + others)

    links = "[a](source/raw.md) [b](source/x.env) ![](../../../vault/x.png) ![[mine]] ![[marked]]"
    folder.note("knowledge/open", f"{links} [c](source/plain.md)")
    plain = "---\ncustomer: SECRET7x\n---\nOPEN7x <!-- SECRET8x -->"
    folder.write(".pensieve/knowledge/open/source/plain.md", plain)
    folder.write(".pensieve/knowledge/open/source/raw.md", page("publish: false", "SECRET3x"))
    folder.write(".pensieve/knowledge/open/source/x.env", "SECRET4x")
    folder.note("knowledge/mine", "SECRET5x")
    folder.note("knowledge/marked", "SECRET6x", private="true")
    folder.write(".gitignore", "*.env\nmine/\n")
    return {*opened, "OPEN7x"}


@pytest.mark.skipif(sys.platform == "win32", reason="It needs symlinks.")
@pytest.mark.parametrize("seed", [1, 2])
def test_no_output_holds_what_is_withheld_and_all_else_is_published(folder, tmp_path, seed):
    folder.note("maxims/first")
    folder.commit()
    folder.git("checkout", "-b", "topic")
    opened = plant(folder, random.Random(seed))
    folder.commit()
    for files in (texts(Published.of(folder)), outputs(folder, tmp_path)):
        assert markers("SECRET", files) == set()
        assert markers("OPEN", files) == opened


def untrack(folder):
    folder.write(".gitignore", "hr/\n")
    folder.git("rm", "-r", "docs/hr")


WITHDRAWALS = {
    "exclude": lambda f: f.run("include", "docs", "--exclude", "hr/"),
    "unpublish": lambda f: f.run("include", "docs", "--no-publish"),
    "drop the setting": lambda f: f.write(SETTINGS, included("docs", settings="")),
    "remove the include": lambda f: f.run("include", "--remove", "docs"),
    "ignore": untrack,
    "mark": lambda f: f.write("docs/hr/pay.md", page("private: true")),
    "mark the folder": lambda f: f.write("docs/hr/.meta.yml", "draft: true"),
    "exclude in MkDocs": lambda f: f.write("mkdocs.yml", "exclude_docs: hr/"),
    "only delete": lambda f: f.git("rm", "-r", "docs/hr"),
    "move away": lambda f: f.git("mv", "docs/hr", "hr"),
}


@pytest.mark.parametrize("how", WITHDRAWALS)
def test_the_branch_that_takes_a_folder_off_the_site_does_not_print_it(folder, tmp_path, how):
    folder.write("docs/a.md", "# A")
    folder.write("docs/hr/pay.md", page(word="SECRET1x") + "![](x.png)")
    folder.write("docs/hr/x.png", "SECRET2x")
    folder.write(SETTINGS, included("docs"))
    folder.commit()
    folder.git("checkout", "-b", "topic")
    WITHDRAWALS[how](folder)
    folder.commit()
    # A plain deletion is a change like any other, which reviewers must see.
    shown = {"SECRET1x", "SECRET2x"} if how == "only delete" else set()
    assert markers("SECRET", outputs(folder, tmp_path)) == shown


def test_the_build_names_a_folder_until_someone_chooses(folder):
    folder.write("my docs/a.md", "# A")
    assert "`pensieve include 'my docs' --publish`" in folder.run("include", "my docs").stdout
    assert "`pensieve include 'my docs' --publish`" in folder.run("build").stdout
    for choice in ("--publish", "--no-publish"):
        folder.run("include", "my docs", choice)
        assert folder.json("build")["left_out"] == []


@pytest.mark.parametrize("program", ["pensieve_docs", "mkdocs"])
def test_a_loopback_server_shows_an_unchosen_folder_and_marks_it(folder, tmp_path, program):
    folder.write("notes/a.md", OPEN)
    folder.write("notes/x.md", page("private: true"))
    folder.write(SETTINGS, included("notes", settings=""))
    with serving(folder, tmp_path, program) as server:
        assert "pensieve include notes --publish" in server.read("knowledge/notes/a")
        assert server.read("knowledge/notes/x") == ""


@pytest.mark.parametrize(("host", "is_shown"), [("localhost", True), ("0.0.0.0", False)])
def test_a_server_that_others_can_reach_leaves_it_out(folder, host, is_shown):
    def stop_before_listening(address, built):
        raise InterruptedError(Published(built.folder).holding("OPEN text"))

    folder.write("notes/a.md", OPEN)
    folder.write(SETTINGS, included("notes", settings=""))
    with pytest.raises(InterruptedError) as stopped:
        serve_site(folder.project, host=host, on_built=stop_before_listening)
    assert bool(stopped.value.args[0]) is is_shown


def test_notes_that_git_ignores_altogether_are_left_out_with_a_word(folder):
    folder.note("maxims/a")
    folder.write(".gitignore", ".pensieve/\n")
    folder.commit()
    assert folder.json("build")["left_out"] == [".pensieve is left out, since git ignores it."]
    assert folder.corpus().policy.allows(".pensieve/maxims/a.md", locally=True)


def test_the_build_names_an_attachment_over_the_limit(folder):
    folder.note("knowledge/a", "[film](source/film.mp4)")
    with folder.write(".pensieve/knowledge/a/source/film.mp4", "").open("wb") as file:
        file.truncate(SCHEMA.limits.attachment_bytes + 1)
    assert "film.mp4 is left out. The file is larger than" in folder.run("build").stdout


def test_a_host_site_keeps_its_own_pages_and_loses_a_withheld_records_picture(folder):
    folder.write("mkdocs.yml", "site_name: x\nplugins: [pensieve]\n")
    folder.write("docs/index.md", "# Home\n\n![](img/logo.png)")
    folder.write("docs/guide.md", OPEN)
    pictures = "![](../img/x.png) ![](../img/logo.png) ![](../img/both.png)"
    folder.write("docs/adr/0001-x.md", page("draft: true") + pictures)
    folder.write("docs/adr/0002-a.md", f"{OPEN}![](../img/both.png)")
    for name, content in (("x", "SECRET"), ("logo", ""), ("both", "BOTH")):
        folder.write(f"docs/img/{name}.png", content)
    folder.write(SETTINGS, included("docs", "docs/adr", settings=""))
    site = Published.of(folder)
    assert site.holding("SECRET text") == []
    assert {"guide/index.html", "img/logo.png", "img/both.png"} <= site.files().keys()
    assert "img/x.png" not in site.files()
    assert any(path.startswith("pensieve/attachments/") for path in site.holding("BOTH"))


def test_a_linked_work_tree_is_no_other_project(folder):
    folder.note("maxims/a")
    folder.write("docs/a.md", "# A")
    folder.commit()
    for path in (".claude/worktrees/task", "docs/task"):
        folder.git("worktree", "add", "--detach", path)
        folder.write(f"{path}/.pensieve/maxims/idea.md", note_text("maxims/idea"))
    folder.git("clone", ".", ".agents/task")
    folder.run("include", "--all")
    assert list(folder.corpus().notes) == ["knowledge/docs/a", "maxims/a"]
    folder.write(SETTINGS, included(".claude/worktrees/task/.pensieve"))
    assert list(folder.corpus().notes) == ["maxims/a"]


def test_settings_that_hand_a_withheld_note_to_another_generator_fail_the_doctor(folder):
    folder.run("init")
    folder.write("mkdocs.yml", "site_name: x\ndocs_dir: .pensieve\nplugins: [pensieve]\n")
    folder.run("doctor", "--write-baseline")
    folder.run("doctor")
    folder.note("knowledge/x", "Mine.", publish="false")
    assert "STR-801" in folder.run("doctor", code=3).stdout
    folder.run("build")  # With our plugin, nothing leaks.
