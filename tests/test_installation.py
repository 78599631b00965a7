"""What a newcomer gets: new environments, outside the checkout, from the package index."""

import json
import re
import shutil
import sys

import pytest
from uv import find_uv_bin

from pensieve_docs import __version__
from tests.support import REPOSITORY, Folder

pytestmark = pytest.mark.installs


@pytest.fixture(autouse=True)
def _one_download(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path_factory.getbasetemp().parent / "uv-cache"))


def install(folder, *requirements):
    """The programs' folder of a new environment."""
    environment = folder.root.parent / "environment"
    folder.call(find_uv_bin(), "venv", "--python", sys.executable, environment)
    folder.call(find_uv_bin(), "pip", "install", "--python", environment, *requirements)
    return environment / "bin"


def use_every_front(folder, programs):
    pensieve, nox = programs / "pensieve", programs / "nox"
    assert __version__ in folder.call(pensieve, "--version").stdout
    assert "'doctor'" in folder.call(pensieve, "docter", code=2).stderr
    folder.commit()
    folder.call(pensieve, "init")
    note = json.dumps({"type": "knowledge", "title": "缓存", "body": "```python\nx = 1\n```"})
    capture = folder.call(pensieve, "self-improve", "-", "--format", "json", stdin=note)
    key = json.loads(capture.stdout)["written"][0]["key"]
    assert key in folder.call(pensieve, "recall", "缓存").stdout
    assert folder.call(pensieve, "doctor").stdout.startswith("PASS:")
    folder.call(pensieve, "build", "--out", "built")
    folder.call(programs / "mkdocs", "build", "--strict")
    folder.call(nox, "-s", "doctor", "site")
    folder.call(nox, "-s", "refine", "--", "promote", key)
    for site in ["built", "site", ".pensieve/.state/site"]:
        assert "缓存" in folder.read(f"{site}/{key}/index.html")


def test_a_wheel_from_the_sdist_with_the_lowest_dependencies(folder, source_repository):
    source_repository.call(find_uv_bin(), "build")  # The sdist, and the wheel from that.
    (wheel,) = (source_repository.root / "dist").glob("*.whl")
    declared = source_repository.root / "pyproject.toml"
    # On a later Python, the oldest releases have no wheel and no longer compile.
    lowest = "--resolution=lowest-direct", "--only-binary=:all:"
    programs = install(folder, *lowest, wheel, "-r", declared)
    lowest_nox = re.search(r'"nox>=(.+)"', declared.read_text("utf-8"))[1]
    assert folder.call(programs / "nox", "--version").stderr.strip() == lowest_nox
    use_every_front(folder, programs)


def test_a_git_url_and_then_a_teammate_who_has_only_nox(folder, source_repository, tmp_path):
    use_every_front(folder, install(folder, f"git+{source_repository.root.as_uri()}"))
    teammate = Folder(tmp_path / "teammate/project")
    folder.commit()
    folder.git("clone", ".", teammate.root)
    nox = install(teammate, "nox[uv]") / "nox"
    first = teammate.call(nox, "-s", "doctor")
    assert first.stdout.startswith("PASS:")
    assert len(first.stderr.splitlines()) < 5  # None of them is the installer's.

    shutil.rmtree(source_repository.root)  # Any attempt to install would now fail.
    note = json.dumps({"type": "knowledge", "title": "Offline", "body": "It works."})
    offline = {"PIP_NO_INDEX": "1", "UV_OFFLINE": "1"}
    capture = nox, "-s", "self_improve", "--", "-", "--format=json"
    later = teammate.call(*capture, stdin=note, env=offline)
    key = json.loads(later.stdout)["written"][0]["key"]
    assert "Installing" not in later.stderr
    assert "It works." in teammate.read(f".pensieve/.state/site/{key}/index.html")


def test_the_readmes_command_builds_this_projects_site(source_repository):
    readme = (REPOSITORY / "README.md").read_text("utf-8")
    source_repository.call("sh", "-c", re.search(r"^python3 .* -s site$", readme, re.M)[0])
    assert "Call no model" in source_repository.read("site/decisions/index.html")
