import pytest


@pytest.fixture
def folder(folder):
    """A project that has its `.pensieve/`."""
    folder.note("knowledge/start", "A fact.")
    return folder
