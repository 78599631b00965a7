import pytest

from tests.staleness.helpers import AUTH


@pytest.fixture
def project(folder):
    """A repository with one file of code, and no note yet."""
    folder.write("src/auth.rs", AUTH)
    folder.commit()
    return folder
