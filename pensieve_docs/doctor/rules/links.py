"""GRAPH and FM-206: where links lead, and that the keys and ids that they name are unique."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from msgspec.structs import replace

from pensieve_docs import git
from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.destinations import without_parents
from pensieve_docs.corpus.graph import Reference
from pensieve_docs.corpus.layout import fold
from pensieve_docs.corpus.sections import lacks_place
from pensieve_docs.doctor.findings import Finding, in_note
from pensieve_docs.doctor.rules.link_examples import LinkExamples
from pensieve_docs.doctor.rules.notes import is_guarded_decision
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text.budget import listed

_STAGING = f"{SCHEMA.short_term.folder}/"
_MOST_CANDIDATES = 10  # In one message.

_SKILL_FILE = "SKILL.md"
_SIBLING_SKILL = re.compile(r"\.\./([\w-]+)/SKILL\.md")
_SKILL_FOLDERS = (".claude/skills", ".agents/skills", ".codex/skills", ".cursor/skills", "skills")


class _OtherFiles:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def named(self, target: str) -> str | None:
        """Return the path of the one skill or file that `target` names."""
        tree, name = self._corpus.tree, target.strip("/")
        likely = [f"{folder}/{name}/{_SKILL_FILE}" for folder in _SKILL_FOLDERS]
        for path in (*likely, f"{name}/{_SKILL_FILE}", f"{name}.md", name):
            if ".." not in path and tree.locate(path) and not tree.has_folder(path):
                return path
        for ending in (f"/{name}/{_SKILL_FILE}", f"/{name}.md", f"/{name}"):
            ending = fold(ending)
            namesakes = self._tracked.get(ending.rpartition("/")[2], ())
            found = [path for path in namesakes if fold(f"/{path}").endswith(ending)]
            if len(found) == 1:
                return found[0]
        return None

    @cached_property
    def generated(self) -> set[str]:
        """The missing files that documents link to and git ignores, since a build makes them."""
        files: dict[str, str] = {}
        for note in doubtful_notes(self._corpus):
            for each in self._corpus.graph.outgoing(note):
                if each.kind == "missing" and each.file and not each.leaves_project:
                    files |= {each.file: each.file, f"{each.file}.md": each.file}
        ignored = git.matching_ignore_rules(self._corpus.project.root, files)
        return {files[path] for path in ignored if path in files}

    @cached_property
    def _tracked(self) -> dict[str, list[str]]:
        """The files that git tracks outside the notes' folder, by lowercase name."""
        project = self._corpus.project
        try:
            tracked = git.tracked_files(project.root)
        except git.GitError:
            return {}
        notes_folder = f"{project.data_path}/"
        by_name: dict[str, list[str]] = {}
        for path in tracked:
            if not path.startswith(notes_folder):
                by_name.setdefault(posixpath.basename(path).casefold(), []).append(path)
        return by_name


class _Triage(NamedTuple):
    doubtful: list[int]  # The positions in `corpus.files` of the notes to check on every run.
    sound_links: int  # In all the others.


def check(corpus: Corpus) -> Iterator[Finding]:
    """Check where links lead. A link that is repeated on its line is reported once."""
    return iter(dict.fromkeys(_findings(corpus)))


def count(corpus: Corpus) -> tuple[int, int]:
    """Count the links between notes, and those of them that are resolved."""
    triage = _triage(corpus)
    links = resolved = triage.sound_links
    for position in triage.doubtful:
        for reference in filter(_is_counted, corpus.graph.outgoing(corpus.files[position])):
            links += 1
            resolved += reference.target is not None
    return links, resolved


def doubtful_notes(corpus: Corpus) -> list[Note]:
    """Return the notes whose links must be followed on every run.

    The links of all others lead where they did, until the graph's revision changes.
    """
    return [corpus.files[position] for position in _triage(corpus).doubtful]


def _is_counted(reference: Reference) -> bool:
    """Return whether it is a link between notes. `[text](#heading)` is only checked."""
    return reference.kind == "note" and bool(reference.link.wiki or reference.link.target)


def _triage(corpus: Corpus) -> _Triage:
    """Find the doubtful notes. Cached, since resolving every link is a quarter of a warm run."""

    def compute(_: object) -> _Triage:
        doubtful, sound_links = [], 0
        for position, note in enumerate(corpus.files):
            references = corpus.graph.outgoing(note)
            if _is_sound(corpus, note, references):
                sound_links += sum(map(_is_counted, references))
            else:
                doubtful.append(position)
        return _Triage(doubtful, sound_links)

    return corpus.cache.latest("sifted links", corpus.graph.revision, compute, _Triage)


def _is_sound(corpus: Corpus, note: Note, references: Sequence[Reference]) -> bool:
    """Return whether the note's links give no finding, whatever other files come and go.

    The site relies on this too: a rebuild does not follow a sound note's links again.
    """
    for reference in references:
        link = reference.link
        if not reference.target or _check_resolved(reference, reference.target):
            return False
        is_by_name = link.wiki and not link.embed and not link.target.startswith(".")
        if link.target and not (is_by_name and corpus.resolver.resolve(link.target, note)):
            return False
    if SCHEMA.layers[note.layer].must_link and not any(map(_leads_to_another_note, references)):
        return False
    return not note.has_field("supersedes")


def _findings(corpus: Corpus) -> Iterator[Finding]:
    other_files, examples = _OtherFiles(corpus), LinkExamples(corpus)
    for note in doubtful_notes(corpus):
        references = corpus.graph.outgoing(note)
        for reference in references:
            link = reference.link
            # A note above goes by the name that was typed, since findings may be published.
            above = reference.above and replace(reference.above, key=link.target)
            if target := reference.target or above:
                yield from _check_resolved(reference, target)
            elif reference.candidates:
                yield _ambiguous(note, link.line, link.target, _keys(reference.candidates))
            elif reference.namesakes:
                yield _ambiguous(note, link.line, link.target, reference.namesakes)
            elif reference.kind in ("note", "missing") and not examples.has(reference):
                yield from _check_dead(corpus, reference, other_files)
        if note.has_field("supersedes"):
            yield from _check_supersedes(corpus, note, other_files)
        if _must_link(corpus, note) and not any(map(_leads_to_another_note, references)):
            yield in_note("GRAPH-002", note, 1, f"The {note.layer} has no link to another note.")


def _check_dead(
    corpus: Corpus, reference: Reference, other_files: _OtherFiles
) -> Iterator[Finding]:
    link = reference.link
    if reference.kind == "note":
        yield _unresolved(corpus, reference.source, link.line, link.target, other_files)
    elif _is_broken(corpus, reference, other_files):
        yield _missing_file(reference, other_files)


def _must_link(corpus: Corpus, note: Note) -> bool:
    """Return whether the note must link to its grounds. Nothing rests on a retired one."""
    if not SCHEMA.layers[note.layer].must_link or not note.readable or note.included:
        return False
    if not corpus.config.seeds:  # Its first decision would have nothing to link to.
        return False
    return corpus.standing.is_current(note) and not is_guarded_decision(note)


def _leads_to_another_note(reference: Reference) -> bool:
    """Return whether it leaves its note. An unresolved link does: GRAPH-001 reports it."""
    if reference.target:
        return reference.target.key != reference.source.key
    return reference.kind in ("note", "inherited")


def _check_resolved(reference: Reference, target: Note) -> list[Finding]:
    note, link = reference.source, reference.link
    found = []
    if link.fragment and lacks_place(target, link.fragment):
        place = "block" if link.fragment.startswith("^") else "heading"
        message = f"`{target.key}` has no {place} `{link.fragment}`."
        found.append(in_note("GRAPH-006", note, link.line, message, subject=f"#{link.fragment}"))
    if note.included:
        return found  # The rest are rules of our own format.

    # A relative Markdown link has to spell out the real path to work on GitHub.
    if link.wiki and _STAGING in link.target.lower() and _STAGING not in target.key.lower():
        message = f"The link names `{_STAGING}`; the key is `{target.key}`."
        found.append(in_note("GRAPH-004", note, link.line, message, subject=target.key))
    relation = SCHEMA.relations[link.relation]
    if target.layer not in relation.targets and link.target:
        message = (
            f'"{relation.labels[0]}" points to {" or ".join(relation.targets)} notes, '
            f"and `{target.key}` is a {target.layer} note."
        )
        found.append(in_note("GRAPH-003", note, link.line, message, subject=target.key))
    return found


def _check_supersedes(corpus: Corpus, note: Note, other_files: _OtherFiles) -> Iterator[Finding]:
    line = note.line_of("supersedes")
    for target in note.listed("supersedes"):
        hits = corpus.resolver.resolve(target, note)
        if not hits:
            yield _unresolved(corpus, note, line, target, other_files)
        elif len(hits) > 1:
            yield _ambiguous(note, line, target, _keys(hits))


def _ambiguous(note: Note, line: int, target: str, candidates: Sequence[str]) -> Finding:
    names = ", ".join(f"`{candidate}`" for candidate in candidates[:_MOST_CANDIDATES])
    return in_note("GRAPH-005", note, line, f"`{target}` could mean {names}.", subject=target)


def _unresolved(
    corpus: Corpus, note: Note, line: int, target: str, other_files: _OtherFiles
) -> Finding:
    message, fix = f"`{target}` names no note.", ""
    if path := other_files.named(target):
        kind = "skill" if path.endswith(f"/{_SKILL_FILE}") else "file"
        message += f" There is a {kind} of that name, `{path}`."
        fix = f"To link to that {kind}, write `[{target}]({_relative_path(path, note)})`."
    elif (close := corpus.resolver.suggest(target)) and close.key != note.key:
        message += f" Did you mean `{close.key}`?"
    return in_note("GRAPH-001", note, line, message, subject=target, fix=fix)


def _is_broken(corpus: Corpus, reference: Reference, other_files: _OtherFiles) -> bool:
    """Tell whether a link to no file leads nowhere on the web, after a build, or in a full tree."""
    root = corpus.project.root
    if reference.address is not None or reference.may_be_served:
        return False
    if reference.leaves_project:  # We cannot look there, but it may only have a `..` too many.
        return bool(other_files.named(without_parents(reference.file)))
    if reference.source.included and reference.file in other_files.generated:
        return False
    sibling = _SIBLING_SKILL.fullmatch(reference.link.target)
    if sibling and reference.source.path.endswith(_SKILL_FILE) and other_files.named(sibling[1]):
        return False  # Skills from several packages are installed side by side.
    if not reference.file or not git.may_be_sparse(root):
        return True
    return not git.placeholders(root, [reference.file]).hidden


def _missing_file(reference: Reference, other_files: _OtherFiles) -> Finding:
    note, link = reference.source, reference.link
    message, fix = f"There is no file `{link.target}`.", ""
    from_the_root = posixpath.normpath(f"/{link.target}")
    if path := other_files.named(from_the_root):
        message += f" Did you mean `{path}`?"
        fix = f"From this note, the path to it is `{_relative_path(path, note)}`."
    return in_note("GRAPH-006", note, link.line, message, subject=link.target, fix=fix)


def _relative_path(path: str, note: Note) -> str:
    relative = posixpath.relpath(f"/{path}", f"/{posixpath.dirname(note.path)}")
    return relative if " " not in relative else quote(relative)


def _keys(notes: Sequence[Note]) -> list[str]:
    return [note.key for note in notes]


def check_unique_keys(corpus: Corpus) -> Iterator[Finding]:
    for note in corpus.files:
        if (first := corpus.notes[note.key]).path != note.path:  # Masked paths may be equal.
            yield in_note("GRAPH-007", note, 1, f"`{first.path}` has the same key, `{note.key}`.")

    for id_, (first, second, *rest) in repeated_ids(corpus).items():
        others = listed([f"`{note.key}`" for note in (first, *rest)], most=1)
        message = f"`id: {id_}` is also the id of {others}."
        yield in_note("FM-206", second, second.line_of("id"), message, subject=id_)


def repeated_ids(corpus: Corpus) -> dict[str, list[Note]]:
    by_id: dict[str, list[Note]] = {}
    for note in corpus.notes.values():
        if note.id and not note.included:
            by_id.setdefault(note.id, []).append(note)
    return {id_: notes for id_, notes in by_id.items() if len(notes) > 1}
