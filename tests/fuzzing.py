"""What must hold of our parsers for any bytes.

`nox -s fuzz -- TARGET` explores these with atheris, and test_fuzzing.py replays seeded mutations.
"""

import re
import sys
import zlib
from contextlib import nullcontext, suppress

if __name__ == "__main__":
    import atheris

with atheris.instrument_imports(["pensieve_docs"]) if __name__ == "__main__" else nullcontext():
    from pensieve_docs.corpus.file_text import blank_out, decode
    from pensieve_docs.corpus.frontmatter import read_block
    from pensieve_docs.corpus.layout import place_of
    from pensieve_docs.corpus.links import unescape
    from pensieve_docs.corpus.markdown import Document
    from pensieve_docs.corpus.markers import find_markers
    from pensieve_docs.corpus.parse import read_note
    from pensieve_docs.doctor.rules.notes import in_block, in_text
    from pensieve_docs.errors import PensieveError
    from pensieve_docs.schema import SCHEMA
    from pensieve_docs.store import record
    from pensieve_docs.tools.shared import editor

PATH = "decisions/2026-01-01-a.md"
MARKERS = SCHEMA.markers["instructions"]


def note(data):
    """It is read and judged without an exception, and each link is where we say it is."""
    read = read_note(PATH, place_of(PATH), data)
    if not read.readable or read.credentials:
        return
    text = decode(data, PATH)
    lines = text.split("\n")
    findings = in_text(read, text) + in_block(read)
    assert all(1 <= finding.line <= len(lines) for finding in findings)
    for link in read.links:
        assert link.end <= len(lines[link.line - 1])
        if link.wiki:
            typed = lines[link.line - 1][link.start : link.end]
            assert "%%" in typed or unescape(typed).replace("\\", "/") == link.target
    rendered = Document(blank_out(text, *read.block_lines)).html()
    assert not re.search(r"q[0-9a-f]{12}", rendered, re.IGNORECASE)


def frontmatter(data):
    """Putting it in standard form changes no value."""
    with suppress(PensieveError):
        before = read_block(decode(data, PATH))
        after = read_block(decode(editor.standardise(data, PATH), PATH))
        assert (after.fields, after.publish) == (before.fields, before.publish)


def markers(data):
    """A block that is found has exactly the two markers around it."""
    with suppress(PensieveError):
        text = decode(data, PATH)
        if found := find_markers(text, MARKERS, PATH):
            lines = [line.strip() for line in text.split("\n")]
            assert (lines[found.start - 1], lines[found.end - 1]) == (MARKERS.start, MARKERS.end)


def log_record(data):
    """Even with a checksum that fits, a line is a record that we could have written, or damage."""
    with suppress(PensieveError):
        if found := record.decode(b"%08x %b\n" % (zlib.crc32(data), data)):
            assert record.decode(record.encode(found)) == found


SAMPLES = {
    note: "---\nid: a\ntitle: 缓存: a\ntags: [a, b]\ncreated: 2026/3/1\n---\n# T [[h]]\n\n"
    "- 基于：[[a#b|c]]\n  - [t](<a b.md> 'x') `[[n]]` ![[p.png]]\n\n| a |\n|-|\n| [[a\\|b]] |\n\n"
    "<!-- [[x]] --> <img src='a.png'> [r] [^1]\n\n[r]: b.md\n"
    "[^1]: www.a.example\n```\n[[y]]\n```\n"
    "> [!a]- b %%c%%\n> $d$ ==e== ^f1\n\n!!! g\n    $$\n    h\n    $$\n## i {#j}\n",
    frontmatter: "# T\n---\nID: a # c\ntitle: A: \"b\"\n  more\nStatus：Active\ntags: a，'b'\n"
    "created: 2026年3月1日\nsources:\n\t- *.py\nx: {a: [1]}\n"
    "description: |\n  d\npublish: no\n---\n",
    markers: f"a\n```\n{MARKERS.start}\n```\n{MARKERS.start}\nb\n{MARKERS.end}\n",
    log_record: '{"version":1,"sequence":1,"time":"2026-01-01T00:00:00Z","stream":"s","id":"a",'
    '"kind":"BEGIN","data":{"a":[1]}}',
}

if __name__ == "__main__":
    import tempfile
    from pathlib import Path

    target = next(each for each in SAMPLES if each.__name__ == sys.argv[1])
    with tempfile.TemporaryDirectory() as corpus:
        Path(corpus, "sample").write_bytes(SAMPLES[target].encode())
        atheris.Setup([sys.argv[0], *sys.argv[2:], corpus], target)
        atheris.Fuzz()
