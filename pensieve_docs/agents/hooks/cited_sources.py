"""Whether the code in a note's `sources` has changed, also since the index was built."""

import os

from pensieve_docs.agents.hooks.hook_index import IndexedSource
from pensieve_docs.system import utf8
from pensieve_docs.system.roots import Roots

_LARGEST_BYTES = 2 << 20  # A larger file is data, and the doctor can take its time over it.


def read_code(roots: Roots, path: str) -> bytes | None:
    """Return a file's content. None if it is absent, a symlink, or too large."""
    file = os.path.join(roots.root, path)
    if os.path.islink(file) or not os.path.isfile(file) or os.path.getsize(file) > _LARGEST_BYTES:
        return None
    with open(file, "rb") as stream:
        return stream.read()


def altered(roots: Roots, sources: list[IndexedSource]) -> list[IndexedSource]:
    """Return the sources that are no longer as the index has them."""
    if not sources:
        return []
    from pensieve_docs.text import definitions

    contents = {path: read_code(roots, path) for path in {each.path for each in sources}}
    verdicts: dict[str, bool] = {}  # Many notes may cite one symbol.
    found = []
    for each in sources:
        data, identity = contents[each.path], f"{each.path} {each.fingerprints}"
        if data is None:
            continue
        if identity not in verdicts:
            verdicts[identity] = definitions.are_intact(each.fingerprints, utf8.text_of(data))
        if not verdicts[identity]:
            found.append(each)
    return found
