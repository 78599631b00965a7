import pytest

from mkdocs_pensieve.runner import build_site
from tests.support import Folder


@pytest.fixture(scope="module")
def published(tmp_path_factory, host):
    """Builds the notes that `write(folder)` makes, and gives the site's address."""

    def publish(write):
        folder = Folder(tmp_path_factory.mktemp("project"))
        write(folder)
        return host(build_site(folder.project, fail_on="never").folder)

    return publish
