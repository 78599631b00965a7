"""A package's folder inherits from those above it."""

import re

import pytest

from tests.support import Folder

MAXIM = "maxims/no-requests"
GUARDS = [{"forbid": "^import requests", "in": ["**/*.py"]}]


@pytest.fixture
def package(folder):
    package = Folder(folder.root / "pkg")
    folder.note(MAXIM, "Use httpx for every request.", guards=GUARDS)
    folder.note("knowledge/shared", "The root retries `pkg/a.py` twice.", sources=["pkg/a.py"])
    package.note("knowledge/shared", "The package caches `a.py` on disk.", sources=["a.py"])
    package.note("knowledge/local", "A fact about this package.")
    package.write("a.py", "x = 1\n")
    folder.commit()
    return package


@pytest.mark.parametrize("start", ["", "pkg"])
def test_hooks_inherit_and_each_key_works_in_show(folder, package, agent, start):
    here = Folder(folder.root / start)
    told = agent.but(cwd=str(here.root)).edits("pkg/a.py", "import requests\n")
    assert f"{'' if start else 'pkg/'}a.py:1 breaks a guard of" in told
    keys = re.findall(r"[\w./]*(?:maxims|knowledge)/[\w-]+", told)
    bodies = " ".join(here.json("show", key)["body"] for key in keys)
    assert all(words in bodies for words in ("Use httpx", "root retries", "package caches"))


def test_a_note_that_the_root_includes_from_a_package_is_told_once(folder, package, agent):
    package.note("knowledge/shared", "The package caches `a.py` on disk.")
    folder.run("include", "pkg")
    assert agent.reads("pkg/a.py").count("package caches") == 1
    found = package.json("recall", "package caches on disk")["results"]
    assert [each["key"] for each in found if "caches" in each["excerpt"]] == ["knowledge/shared"]


def test_a_package_speaks_again_after_a_compaction_at_the_root(package, agent):
    assert "package caches" in agent.reads("pkg/a.py")
    assert agent.reads("pkg/a.py") is None
    agent.told("SessionStart", source="compact")
    assert "package caches" in agent.reads("pkg/a.py")


def test_the_brief_in_a_package_has_the_maxims_above(package, agent):
    brief = agent.but(cwd=str(package.root)).told("SessionStart")
    assert brief.count("This project keeps") == 1
    assert "and inherits those above it" in brief
    assert f"(../.pensieve/{MAXIM})" in brief


def test_recall_and_show_look_upward(folder, package):
    answer = package.run("recall", "httpx").stdout
    assert f"{MAXIM} | ../.pensieve/{MAXIM}.md" in answer
    assert "No note" not in answer
    for name in (MAXIM, "no-requests", f"../.pensieve/{MAXIM}.md"):
        assert package.json("show", name)["key"] == MAXIM
    (first, *_) = package.json("recall", "root retries twice")["results"]
    assert first["key"] == "../.pensieve/knowledge/shared"
    assert "package caches" in package.json("show", "knowledge/shared")["body"]
    assert folder.json("show", "knowledge/local")["key"] == "pkg/.pensieve/knowledge/local"
    assert "package caches" not in folder.run("recall", "package caches").stdout


@pytest.mark.parametrize("options", [[], ["--relative"]])
def test_check_holds_a_diff_to_the_guards_above(package, options):
    package.write("a.py", "import requests\n")
    answer = package.run("check", "-", stdin=package.git("diff", *options) + "\n").stdout
    assert "Guard broken at a.py:1" in answer


def test_impact_has_the_notes_and_guards_above_but_its_page_does_not(package):
    answer = package.json("impact", "a.py")
    keys = ["knowledge/shared", "../.pensieve/knowledge/shared"]
    assert [(each["key"], each["paths"]) for each in answer["affected"]] == [
        (key, ["a.py"]) for key in keys
    ]
    assert [each["key"] for each in answer["guards"]] == [MAXIM]
    assert "no-requests" not in package.run("impact", "a.py", "--format", "html").stdout


def test_another_repository_inherits_nothing(package):
    package.commit()
    assert "Use httpx" not in package.run("recall", "httpx").stdout
    package.run("show", MAXIM, code=1)


def test_unreadable_settings_above_are_reported(folder, package):
    folder.write(".pensieve/config.toml", "[[include]\n")
    answer = package.run("recall", "fact about this package").stdout
    assert "A fact about" in answer
    assert "The notes in ../.pensieve were not read." in answer


def test_links_lead_upward_and_the_site_has_only_its_own(folder, package):
    folder.note("knowledge/CANARYkey", "CANARYtext", title="CANARYtitle", publish=False, id="vault")
    links = (
        f"[[{MAXIM}]] ![[{MAXIM}]] [rule](../../../../.pensieve/{MAXIM}.md) "
        "[[knowledge/CANARYkey|there]] ![[vault]] [[vault#nowhere]] [[absent]]"
    )
    package.note("knowledge/local", links)
    found = [each for each in package.json("doctor")["findings"] if "GRAPH" in each["code"]]
    assert sorted(each["message"] for each in found) == [
        "`absent` names no note.",
        "`vault` has no heading `nowhere`.",
    ]
    assert package.json("show", "local")["links"][0]["key"] == MAXIM

    package.run("build", "--fail-on", "never", "--out", "site")
    files = [path for path in (package.root / "site").rglob("*") if path.is_file()]
    site = b"".join(path.read_bytes() for path in files)
    assert b"package caches" in site
    assert not re.findall(b"CANARY|Use httpx|root retries", site)
