import os
import sysconfig

import pytest


@pytest.fixture(autouse=True)
def _installed_on_path(monkeypatch):
    """The routes depend on how we are installed. These tests assume the usual way."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
