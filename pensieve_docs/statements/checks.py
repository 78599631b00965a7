"""Which files instruct an agent, what is untrue in them, and where they are cut off."""

import posixpath
import re
from collections.abc import Iterator

from msgspec import Struct

from pensieve_docs import autoload, git
from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.corpus.included import families
from pensieve_docs.staleness import file_kinds
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.current_notes import current_notes
from pensieve_docs.staleness.sentences import NoteText
from pensieve_docs.statements.instruction_text import Instructions, Role, Untrue
from pensieve_docs.statements.present_files import PresentFiles
from pensieve_docs.text import credentials

_RULE_OR_SKILL = re.compile(
    r"(?:^|/)\.[\w-]+/(?:rules|instructions|skills/[^/]+(?=/SKILL\.md$))/|\.mdc$"
)
_CODEX_SETTINGS = ".codex/config.toml"


class Fault(Struct, frozen=True, array_like=True):
    code: str  # CODE-004 or STR-704.
    path: str
    lines: tuple[int, ...]
    subject: str
    message: str


def faults(corpus: Corpus) -> list[Fault]:
    """Check the files that instruct agents. Nothing is said where git cannot list the files."""
    with Codebase(corpus) as codebase:
        try:
            paths = _instructing(corpus)
            stamps = [(path, codebase.stamp(path)) for path in sorted({*paths, *codebase.dirty})]
            outside = [each for each in stamps if not each[0].startswith(corpus.path(""))]
            key = digest([codebase.uncommitted.head, outside])
            return corpus.cache.latest(
                "statements", key, lambda _: _check(codebase, paths), list[Fault]
            )
        except git.GitError:
            return []


def _instructing(corpus: Corpus) -> list[str]:
    """List the included files that instruct agents, and those that agents load at the root."""
    paths = {note.path for note in corpus.files if note.included and _role_of(note.path)}
    for client in autoload.HABITS:
        for path in autoload.instruction_files(client, corpus.tree):
            real = corpus.tree.locate(path) or path
            if file_kinds.is_markdown(real) and not corpus.collection_of(real):
                paths.add(real)
    return sorted(paths)


def _role_of(path: str) -> Role | None:
    if families.family_at(path) is families.INSTRUCTIONS:
        return Role.INSTRUCTIONS
    if _RULE_OR_SKILL.search(path):
        return Role.RULE
    return Role.PRODUCT if posixpath.basename(path) == "SKILL.md" else None


def _check(codebase: Codebase, paths: list[str]) -> list[Fault]:
    repository = PresentFiles(codebase)
    corpus = codebase.corpus
    return [*_untrue(corpus.of_documents(paths), repository), *_cut_off(corpus, repository)]


def _untrue(corpus: Corpus, repository: PresentFiles) -> Iterator[Fault]:
    from pensieve_docs.statements import commands, declarations, stated_files, subcommands, versions

    defined, pinned = commands.Commands(repository), versions.Versions(repository)
    programs = subcommands.Subcommands(repository)
    for note in current_notes(corpus, corpus.files):
        document = Instructions(corpus, note, _role_of(note.path) or Role.INSTRUCTIONS)
        found = list(programs.undefined(document))
        if document.role is not Role.PRODUCT:
            found += stated_files.wrong_tree_entries(document, repository)
            found += stated_files.empty_globs(document, repository)
            found += stated_files.idle_rule(document, repository)
            found += stated_files.dead_imports(document, repository)
            found += defined.undefined_tasks(document)
            found += defined.undefined_extras(document)
            found += pinned.outdated(document)
            found += declarations.absent_declarations(document, repository)
            found += declarations.absent_imports(document, repository)
        if found:
            yield from _claimed(note.path, NoteText(corpus, note), found)


def _claimed(path: str, text: NoteText, found: list[Untrue]) -> Iterator[Fault]:
    """Yield a fault for each subject, with the lines that say that it is so today."""
    by_subject: dict[str, list[Untrue]] = {}
    for each in found:
        if not each.typed or each.line in (place.line for place in text.claims(each.typed)):
            by_subject.setdefault(each.subject, []).append(each)
    for subject, own in by_subject.items():
        lines = tuple(sorted({each.line for each in own}))
        yield Fault("CODE-004", path, lines, *map(credentials.mask, (subject, own[0].message)))


def _cut_off(corpus: Corpus, repository: PresentFiles) -> Iterator[Fault]:
    """Find each file in which an agent stops reading, on the way to some folder."""
    for client, habits in autoload.HABITS.items():
        if not habits.most_bytes:
            continue
        raised = repository.table(_CODEX_SETTINGS).get("project_doc_max_bytes")
        most = raised if client == "codex" and isinstance(raised, int) else habits.most_bytes
        starts = [path for name in habits.names for path in repository.by_name.get(name, ())]
        found = {}
        for start in starts:
            way = autoload.instruction_files(client, corpus.tree, posixpath.dirname(start))
            left = most
            for number, path in enumerate(way):
                data = repository.text(corpus.tree.locate(path) or path).encode()
                if len(data) > left > 0:
                    earlier = f", and `{'`, `'.join(way[:number])}` comes first" if number else ""
                    message = (
                        f"{habits.title} stops reading here, {len(data) - left:,} bytes before the "
                        f"end: it loads {most:,} bytes of instructions{earlier}."
                    )
                    line = data.count(b"\n", 0, left) + 1
                    found[path] = Fault("STR-704", path, (line,), client, message)
                left -= len(data)
        yield from found.values()
