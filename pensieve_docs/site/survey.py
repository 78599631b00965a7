"""How a site's folder differs from what the last build left there."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from pensieve_docs.system.state import Signature, signature_of


class Written(Struct, array_like=True, gc=False):
    digest: str  # Of what the file was made from.
    signature: Signature


class Survey(NamedTuple):
    strays: list[str]  # Files and whole folders that the last build did not leave exactly so.
    lost: set[str]  # Recorded files that are absent or changed.


def survey(root: str, recorded: Mapping[str, Written]) -> Survey:
    """`root` ends in `/`. Symlinks are strays."""
    found = Survey(strays=[], lost=set(recorded))

    def visit(folder: str) -> int:
        """Sort what the folder holds into `found`, and return how many of its files can stay."""
        lost_before = len(found.lost)
        for entry in list(os.scandir(root + folder)):
            path = folder + entry.name
            if path.startswith("."):  # Such as `.git` or `.nojekyll`; MkDocs keeps them too.
                continue
            if entry.is_dir(follow_symlinks=False):
                staying = visit(f"{path}/")
                if not staying:
                    found.strays.append(path)
            elif path in recorded and _is_as_left(entry, recorded[path]):
                found.lost.remove(path)
            else:
                found.strays.append(path)
        return lost_before - len(found.lost)

    if os.path.isdir(root):
        visit("")
    return found


def _is_as_left(entry: os.DirEntry[str], written: Written) -> bool:
    # On Windows, `entry.stat` leaves out the inode.
    return signature_of(os.lstat(entry)) == written.signature
