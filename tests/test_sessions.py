import json
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from pensieve_docs.corpus import seeds
from tests.support import REPOSITORY, Folder

NOXFILE = "from pensieve_docs import sessions\n\nsessions.register({})\n"
CAPTURE = json.dumps({"type": "knowledge", "title": "缓存 expiry", "body": "An hour."})
PAGES = ".pensieve/.state/site"
NOX = Path(sysconfig.get_path("scripts"), "nox")


def nox(folder, *arguments, **options):
    return folder.call(NOX, *arguments, **options)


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


@pytest.mark.parametrize(
    ("program", "preamble"),
    [
        ([NOX], ""),
        ([sys.executable, "-m", "nox"], ""),
        ([NOX], "import sys\nsys.path.insert(0, 'src')\n"),
    ],
)
def test_a_projects_module_is_not_taken_for_a_library(project, program, preamble):
    project.write("noxfile.py", preamble + NOXFILE.format(""))
    for path in ("yaml.py", "src/yaml.py"):
        project.write(path, "raise SystemExit('not the library')")
    assert "Built" in project.call(*program, "-s", "site").stdout


def test_a_later_session_takes_none_of_our_modules_from_nox(project):
    """After `upgrade`, those that nox holds are the old ones."""
    outdate = "@nox.session(python=False)\ndef outdate(session):\n    del errors.PensieveError\n"
    imports = "import nox\nfrom pensieve_docs import errors\n"
    project.write("noxfile.py", imports + NOXFILE.format("") + outdate)
    assert nox(project, "-s", "doctor", "outdate", "site").stdout.count("PASS") == 2


@pytest.mark.skipif(sys.platform == "win32", reason="Windows interrupts only whole consoles")
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_that_reaches_only_nox_ends_the_session_too(project, sent):
    # A shell's background job, which the tests may be, ignores interrupts.
    listen = "import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
    project.write("noxfile.py", listen + NOXFILE.format(""))
    command = NOX, "-s", "self_improve", "--", "-", "--no-site"
    with subprocess.Popen(command, cwd=project.root, stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b" " * 2**20)  # More than a pipe holds, so the capture is reading.
        process.send_signal(sent)
        assert process.wait(timeout=30) == 128 + sent
        with pytest.raises(BrokenPipeError):
            process.stdin.write(b" ")
