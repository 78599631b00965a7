import json

import pytest

from pensieve_docs.system import origin
from pensieve_docs.system.origin import Origin

GIT = {"vcs_info": {"vcs": "git", "commit_id": "abc", "requested_revision": "main"}}


@pytest.mark.parametrize(
    ("record", "address"),
    [
        (
            {"url": "https://me:pw@example.com/p.git?key=x", **GIT},
            "git+https://example.com/p.git@abc",
        ),
        ({"url": "https://token@example.com/p", **GIT}, "git+https://example.com/p@abc"),
        ({"url": "ssh://git:pw@example.com:22/p", **GIT}, "git+ssh://git@example.com:22/p@abc"),
        ({"url": "file:///p", "subdirectory": "x", **GIT}, "git+file:///p@abc#subdirectory=x"),
        ({"url": "file:///my%20p", "dir_info": {}}, "file:///my%20p"),
        ({"url": "file:///C:/p.whl", "archive_info": {}}, "file:///C:/p.whl"),
    ],
)
def test_the_requirement_has_an_address_and_no_credential(record, address):
    assert origin.from_record(json.dumps(record)).requirement == f"pensieve-docs @ {address}"


def test_a_checkout_stands_for_its_remote_only_when_clean_and_pushed(folder, monkeypatch):
    checkout = Origin("checkout", folder.root.as_uri())
    monkeypatch.setattr(origin, "installed", lambda: checkout)
    folder.write("a", "one")
    commit = folder.commit()
    folder.git("remote", "add", "origin", "git@example.com:team/p.git")
    assert origin.shareable() == checkout
    folder.git("update-ref", "refs/remotes/origin/main", commit)
    assert origin.shareable() == Origin("git", "ssh://git@example.com/team/p.git", commit)
    folder.write("a", "two")
    assert origin.shareable() == checkout
