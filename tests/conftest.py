import os
import shutil
import tarfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import REPOSITORY, Folder

pytest_plugins = ["tests.browser"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _isolated(tmp_path_factory, monkeypatch):
    """No test sees the developer's settings, or touches their home folder."""
    for name in list(os.environ):
        ours = name.startswith("PENSIEVE_") and not name.startswith("PENSIEVE_TEST_")
        if ours or name.startswith(("CLAUDE_", "GIT_", "GITHUB_", "GITLAB_", "SOURCE_DATE")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PENSIEVE_HOOK_WAIT", "300")  # A loaded machine may index slowly.
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")


@pytest.fixture
def folder(tmp_path):
    """An empty project folder."""
    (tmp_path / "project").mkdir()
    return Folder(tmp_path / "project")


@pytest.fixture(scope="session")
def shared():
    """Other people's data, which is not in this repository."""
    path = os.environ.get("PENSIEVE_TEST_DATA")
    if not path:
        pytest.skip("PENSIEVE_TEST_DATA does not name the folder of real corpora")
    return Path(path)


@pytest.fixture
def virtuoso(shared, tmp_path):
    """A writable copy of a real folder of 51 notes."""
    root = tmp_path / "virtuoso-cli"
    shutil.copytree(shared / "corpora/virtuoso-cli", root, copy_function=shutil.copyfile)
    for path in (root, *root.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
    return Folder(root)


@pytest.fixture
def source_repository(tmp_path):
    """This checkout, with its uncommitted work, as a git repository to install from."""
    copy = Folder(tmp_path / "pensieve-docs")
    listing = Folder(REPOSITORY).git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in filter(None, listing.split("\0")):
        if (REPOSITORY / name).is_file():
            copy.write(name, (REPOSITORY / name).read_bytes())
    copy.commit()
    return copy


@pytest.fixture
def ai_tools(shared, tmp_path):
    """A real legacy folder."""
    with tarfile.open(shared / "corpora/ai-tools-v1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    return Folder(tmp_path / "ai-tools-v1")
