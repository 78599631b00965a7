import json
import sys

import pytest

from pensieve_docs.corpus import seeds
from tests.support import REPOSITORY, Folder

NOXFILE = "from pensieve_docs import sessions\n\nsessions.register({})\n"
CAPTURE = json.dumps({"type": "knowledge", "title": "缓存 expiry", "body": "An hour."})
PAGES = ".pensieve/.state/site"


def nox(folder, *arguments, **options):
    return folder.call(sys.executable, "-m", "nox", *arguments, **options)


@pytest.fixture
def project(folder):
    folder.run("init")
    folder.write("noxfile.py", NOXFILE.format(""))
    return folder


def test_bare_nox_lists_the_sessions_and_writes_nothing(folder):
    folder.write("noxfile.py", NOXFILE.format("prefix='kb_'"))
    listing = nox(folder).stdout
    assert all(f"kb_{name} " in listing for name in ["self_improve", "self-improve", "site"])
    assert list(folder.snapshot()) == ["noxfile.py"]


def test_the_doctor_keeps_its_exit_code_and_builds_nothing(project):
    nox(project, "-s", "doctor")
    project.note("maxims/a", status="wrong")
    assert json.loads(nox(project, "-s", "doctor", "--", "--format", "json", code=3).stdout)
    assert not (project.root / PAGES).exists()


def test_a_write_rebuilds_the_site_even_when_the_doctor_fails(project):
    project.note("maxims/a", status="wrong")
    result = nox(project, "-s", "self_improve", "--", "-", "--format", "json", stdin=CAPTURE)
    (written,) = json.loads(result.stdout)["written"]
    assert "An hour." in project.read(f"{PAGES}/{written['key']}/index.html")


def test_no_site_and_paths_from_the_callers_folder(project):
    elsewhere = Folder(project.write("../elsewhere/note.json", CAPTURE).parent)
    noxfile = project.root / "noxfile.py"
    nox(elsewhere, "-f", noxfile, "-s", "self-improve", "--", "note.json", "--no-site")
    assert len(project.corpus().notes) == len(seeds.KEYS) + 1
    assert not (project.root / PAGES).exists()


def test_a_broken_build_does_not_fail_a_committed_write(project):
    project.write("mkdocs.yml", "site_name: a\nplugins: [pensieve, not-installed]")
    result = nox(project, "-s", "self_improve", "--", "-", stdin=CAPTURE)
    assert "was written, but the site was not rebuilt" in result.stderr
    assert len(project.corpus().notes) == len(seeds.KEYS) + 1


def test_this_projects_own_notes_are_sound():
    report = json.loads(nox(Folder(REPOSITORY), "-s", "doctor", "--", "--format", "json").stdout)
    assert [finding for finding in report["findings"] if finding["severity"] != "INFO"] == []


def test_a_refused_capture_builds_nothing(project):
    nox(project, "-s", "self_improve", "--", "-", stdin="{}", code=1)
    assert not (project.root / PAGES).exists()


def test_neither_the_projects_modules_nor_noxs_log_get_into_a_session(project):
    project.write("yaml.py", "raise SystemExit('not the library')")
    result = nox(project, "-s", "self_improve", "--", "-", stdin=CAPTURE)
    assert "Built" in result.stderr
    of_nox = [line for line in result.stderr.splitlines() if line.startswith("nox >")]
    assert len(of_nox) == 2  # That the session starts, and that it ends.


def test_each_session_starts_afresh_even_if_the_noxfile_uses_our_library(project):
    project.write("noxfile.py", f"from pensieve_docs import Project\n{NOXFILE.format('')}")
    assert nox(project, "-s", "doctor", "site").stdout.count("PASS") == 2
