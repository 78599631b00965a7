import pytest

from pensieve_docs.corpus import seeds
from pensieve_docs.corpus.layout import path_of
from pensieve_docs.doctor import examine
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import clock


@pytest.fixture
def healthy(folder):
    """A project with no finding at all."""
    for key in seeds.KEYS:
        folder.write(f".pensieve/{path_of(key)}", seeds.planted(key, clock.today()))
    folder.write(".pensieve/decisions/.gitkeep", "")
    markers = SCHEMA.markers["instructions"]
    routes = [path_of(key) for key in seeds.KEYS if key.startswith("pipelines/")]
    folder.write("AGENTS.md", "\n".join([markers.start, *routes, markers.end]))
    assert not examine(folder.corpus()).findings
    return folder
