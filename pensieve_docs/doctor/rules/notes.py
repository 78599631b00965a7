"""The rules that need one note and no other, so that their findings can be cached with it."""

from collections.abc import Iterator

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.doctor.findings import Finding, in_note
from pensieve_docs.doctor.rules import content, frontmatter, names


def check(corpus: Corpus) -> Iterator[Finding]:
    readable = [note for note in corpus.files if note.readable]
    of_texts = corpus.derive(
        "sections", lambda note: in_text(note, corpus.text(note)), list[Finding], readable
    )
    # Cached apart, so that an edit of a body does not wait for jsonschema to load.
    blocks = {f"{note.block_revision} {note.path}": note for note in readable}
    of_blocks = corpus.cache.derive("frontmatter", blocks, in_block, list[Finding])
    for of_text, of_block in zip(of_texts, of_blocks, strict=True):
        yield from of_text
        if of_block and all(finding.code != "IO-002" for finding in of_text):
            yield from of_block
    # A file that cannot be opened has no revision to cache by.
    for note in corpus.files:
        if not note.readable:
            flaw = note.flaws[0]
            yield in_note(flaw.code, note, flaw.line, flaw.message, fix=flaw.fix)


def in_text(note: Note, text: str) -> list[Finding]:
    in_any_file = [*content.secrets(note), *content.stray_comments(note, text)]
    if note.included:  # It need not follow our format.
        return [*in_any_file, *content.conflicts(note, text)]
    # Half of a conflicted note is the other side's, so its other faults mean little.
    faults = list(content.conflicts(note, text)) or content.check(note, text)
    return [*names.check(note), *in_any_file, *faults]


def in_block(note: Note) -> list[Finding]:
    return [] if note.included else list(frontmatter.check(note))
