import os

import pytest

from pensieve_docs.changes.repository import Repository
from pensieve_docs.changes.trees import GitTree
from pensieve_docs.corpus import Corpus
from pensieve_docs.doctor import examine
from pensieve_docs.schema import SCHEMA
from tests.support import Folder, note_text


@pytest.mark.skipif(os.name == "nt", reason="git for Windows stores symlinks as files")
@pytest.mark.parametrize("place", [".", "sub folder"])
@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_a_commit_reads_as_its_checkout_does(folder, place, object_format):
    folder.git("init", f"--object-format={object_format}")
    project = Folder(folder.root / place)
    project.note("knowledge/图 a\tb", "![](pic.png) ![](gone.png) [code](../../../docs/real.md)")
    project.write(".pensieve/knowledge/图 a\tb/pic.png", b"\x89PNG")
    project.write(".pensieve/knowledge/huge.md", b"x" * (SCHEMA.limits.note_bytes + 1))
    project.write(".pensieve/knowledge/.hidden/note.md", "")
    project.write(".pensieve/knowledge/latin.md", b"caf\xe9")
    project.write("docs/real.md", note_text("knowledge/real"))
    project.write("AGENTS.md", "No routes.")
    Folder(folder.root.parent).write("outside.md", note_text("knowledge/outside"))
    links = {
        "CLAUDE.md": "AGENTS.md",
        ".pensieve/knowledge/linked.md": "../../docs/real.md",
        ".pensieve/knowledge/shared": "../../docs",
        ".pensieve/knowledge/up": "..",
        ".pensieve/knowledge/top": "../..",
        ".pensieve/knowledge/loop.md": "loop.md",
        ".pensieve/knowledge/dangling.md": "nowhere.md",
        ".pensieve/knowledge/leaving.md": os.path.relpath(
            folder.root.parent / "outside.md", project.root / ".pensieve/knowledge"
        ),
        ".pensieve/maxims": "/nowhere",
    }
    for path, target in links.items():
        (project.root / path).symlink_to(target)
    commit = folder.commit()

    on_disk = project.corpus()
    in_git = Corpus.load(project.project, GitTree(Repository(project.project), commit))

    assert len(on_disk.files) == 8
    assert in_git.files == on_disk.files
    assert list(in_git.graph.references()) == list(on_disk.graph.references())
    reports = [examine(corpus, history=False, log=False) for corpus in (in_git, on_disk)]
    assert reports[0].findings == reports[1].findings
