"""Running the note tools in this process."""

from pensieve_docs.doctor import examine
from pensieve_docs.tools import self_improve
from pensieve_docs.tools.shared.apply import apply

JANUARY_1, MARCH_1 = "1767225600", "1772323200"  # Of 2026, for SOURCE_DATE_EPOCH.


def started(folder):
    folder.note("knowledge/base", "# Base\n\nThe first note.", title="Base")
    return folder


def fact(title="Tokens last an hour", body="The gateway drops them after that.", **more):
    return {"type": "knowledge", "title": title, "body": body, **more}


def capture(folder, request, **options):
    written = self_improve.run(folder.project, request, **options).result.written
    return written if isinstance(request, list) else written[0]


def run(folder, tool, *arguments, **options):
    return apply(folder.project, "test", lambda corpus: tool(corpus, *arguments, **options))


def note(folder, key):
    return folder.corpus().notes[key]


def text(folder, key):
    return folder.read(note(folder, key).path)


def codes(folder):
    return {finding.code for finding in examine(folder.corpus(), history=False).findings}


def destinations(folder, key):
    """Where each of a note's links leads: a key, or the content of a file."""
    corpus = folder.corpus()
    return [
        each.target.key
        if each.target
        else each.kind != "missing" and each.file and _at(folder, each)
        for each in corpus.graph.outgoing(corpus.notes[key])
    ]


def _at(folder, reference):
    return "folder" if (folder.root / reference.file).is_dir() else folder.read(reference.file)
