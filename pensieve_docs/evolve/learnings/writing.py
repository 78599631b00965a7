"""Adding an entry, counting a known error again, and promoting an entry to a note."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import Struct

from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.layout import fold
from pensieve_docs.corpus.markdown import Document
from pensieve_docs.corpus.project import ProjectLike, project_of
from pensieve_docs.errors import PensieveError, UnreadableError
from pensieve_docs.evolve import display, values
from pensieve_docs.evolve.learnings import kinds, union_merge
from pensieve_docs.evolve.learnings.kinds import KINDS
from pensieve_docs.evolve.learnings.parser import Learning, parse, read_entries, read_file
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import clock
from pensieve_docs.text.budget import listed
from pensieve_docs.text.escape import markdown_block
from pensieve_docs.tools.shared import editor
from pensieve_docs.tools.shared.apply import apply
from pensieve_docs.tools.shared.plan import Outcome, Plan

if TYPE_CHECKING:
    from pensieve_docs.tools.self_improve import Captured


class Learned(Struct, frozen=True):
    entry: Learning
    action: Literal["added", "counted", "unchanged"]

    def as_json(self) -> dict[str, Any]:
        return {"entry": msgspec.to_builtins(self.entry), "action": self.action}

    def as_text(self) -> str:
        entry = self.entry
        said = f"{self.action} {entry.key} ({entry.path}:{entry.line})"
        if entry.count == 1:
            return said
        said += f"\nThis error has been met {entry.count} times."
        if self.action == "counted" and "solution" in entry.fields:
            said += f" The known solution: {entry.fields['solution']}"
        return said


def learn(
    kind: str,
    title: str,
    fields: Mapping[str, str],
    *,
    project: ProjectLike = None,
    dry_run: bool = False,
) -> Outcome[Learned]:
    """Add a dated entry. `kind` is lesson, error or feature, and decides the fields' names."""
    tool = partial(_plan, kind, values.checked_name(title, "title"), _checked(kind, fields))
    return apply(project_of(project), "learn", tool, dry_run=dry_run)


def _annotated(
    corpus: Corpus, entry: Learning, labels: tuple[str, str], text: str
) -> dict[str, bytes]:
    """Return the files to write so that one more line stands right below the entry's heading.

    There it is clear of the end of the file, where another branch may be adding entries.
    """
    data = corpus.tree.read(entry.path) or b""
    old = decode(data, entry.path)
    line = f"- {labels[_is_chinese(corpus, entry.kind, old)]}: {text} {union_merge.new_tag()}\n"
    below = "".join(old.split("\n")[entry.line : entry.line + 1])
    if below.strip() and not below.startswith("- "):
        line += "\n"
    new = editor.replace_lines(data, entry.line + 1, entry.line, line)
    return {entry.path: new} | _attributes(corpus)


def _checked(kind: str, fields: Mapping[str, str]) -> dict[str, str]:
    if kind not in KINDS:
        raise PensieveError(f"`{kind}` is not a kind of entry.", f"Use one of: {', '.join(KINDS)}.")
    known = KINDS[kind].fields
    if unknown := sorted(fields.keys() - known.keys()):
        cause = f"An entry of the kind `{kind}` has no field `{unknown[0]}`."
        raise PensieveError(cause, f"Its fields are: {', '.join(known)}.")
    texts = {}
    for name in known:
        typed = fields.get(name, "")
        if typed.strip():
            checked = values.checked_text(typed, f"`{name}` text")
            texts[name] = decode(checked.encode(), name).rstrip().lstrip("\n")
    return texts


def _plan(kind: str, title: str, fields: dict[str, str], corpus: Corpus) -> Plan[Learned]:
    path = KINDS[kind].path
    entries = parse(decode(read_file(corpus.tree, path), path), kind)
    stored = {name: _stored(name, text) for name, text in fields.items()}
    known = _covering(entries, title, stored)
    if known and kind != "error":
        return Plan(Learned(known, "unchanged"))
    if known:
        sighting = str(clock.today())
        if title != known.title:
            sighting += f" ({_as_text(title)})"
        files = _annotated(corpus, known, kinds.SEEN_AGAIN, sighting)
    else:
        files = _appended(corpus, kind, title, stored)
    if len(files[path]) > SCHEMA.limits.note_bytes:
        cause = f"The file would pass the limit of {SCHEMA.limits.note_bytes >> 20} MiB."
        raise PensieveError(cause, "Move older entries to another file.", path=path)

    after = parse(decode(files[path], path), kind)
    if known:
        return Plan(Learned(after[entries.index(known)], "counted"), files)
    if len(after) != len(entries) + 1:
        cause = "The file ends inside a code block or a comment, which would hide a new entry."
        raise PensieveError(cause, "Close it.", path=path, line=entries[-1].line if entries else 1)
    return Plan(Learned(after[-1], "added"), files)


def _appended(corpus: Corpus, kind: str, title: str, fields: dict[str, str]) -> dict[str, bytes]:
    path = KINDS[kind].path
    data = read_file(corpus.tree, path)
    text = decode(data, path)
    chinese = _is_chinese(corpus, kind, text or title)
    if not text.strip():
        data = f"# {KINDS[kind].titles[chinese]}\n".encode()
    entry = union_merge.tagged(_render(kind, title, fields, chinese=chinese))
    return {path: editor.append(data, f"{entry}\n")} | _attributes(corpus)


def _covering(entries: list[Learning], title: str, fields: dict[str, str]) -> Learning | None:
    """Return the entry that already says all of this.

    New words about a known error get their own.
    """
    signature = values.signature(fields.get("message") or title)
    details = {name: text for name, text in fields.items() if name != "message"}
    for entry in entries:
        theirs = entry.signature if "message" in fields else values.signature(entry.title)
        if theirs == signature and details.items() <= entry.fields.items():
            return entry
    return None


def _stored(name: str, text: str) -> str:
    """Fence `text` as code if it would open an entry or a field, or swallow the next one."""
    if name == "message":
        return text
    # Harmless text adds no high heading, and leaves one that follows it standing.
    trial = f"{text}\n\n# End"
    high_headings = [heading.line for heading in Document(trial).headings if heading.level <= 3]
    if high_headings == [trial.count("\n") + 1]:
        return text
    return markdown_block(text, "markdown")


def _as_text(title: str) -> str:
    """Escape a title only if it would not read back as typed: people read the raw file too."""
    if [found.text for found in Document(f"## {title}").headings] == [title] and "<" not in title:
        return title
    return re.sub(r"[\\`*_\[\]<~&#]", r"\\\g<0>", title)


def _render(kind: str, title: str, fields: dict[str, str], *, chinese: bool) -> str:
    parts = [f"## {clock.today()}: {_as_text(title)}"]
    for name, text in fields.items():
        parts.append(f"### {KINDS[kind].fields[name][chinese]}")
        parts.append(markdown_block(text) if name == "message" else text)
    return "\n\n".join(parts)


def _is_chinese(corpus: Corpus, kind: str, sample: str) -> bool:
    """Tell the language by the file's field headings, else the site's, else by `sample`."""
    english = chinese = 0
    for in_english, in_chinese, *_ in KINDS[kind].fields.values():
        english += sample.count(in_english)
        chinese += sample.count(in_chinese)
    if english or chinese:
        return chinese > english
    if language := corpus.config.site.language:
        return language == "zh"
    return editor.has_chinese(sample)


def _attributes(corpus: Corpus) -> dict[str, bytes]:
    """Return `.gitattributes` if it lacks a merge driver. Of a file's lines, the last wins."""
    path = f"{kinds.FOLDER}/.gitattributes"
    data = corpus.tree.read(path) or b""
    present = decode(data, path)
    absent = ""
    for name, kind in KINDS.items():
        line = f"{kind.file} merge={'union' if _has_only_our_entries(corpus, name) else 'text'}"
        if line not in present:
            absent += f"{line}\n"
    return {path: editor.append(data, absent)} if absent else {}


def _has_only_our_entries(corpus: Corpus, kind: str) -> bool:
    path = KINDS[kind].path
    try:
        text = decode(read_file(corpus.tree, path), path)
        return {entry.line for entry in parse(text, kind)} <= union_merge.tagged_lines(text)
    except UnreadableError:
        return False


def promote(
    entry: str, *, project: ProjectLike = None, dry_run: bool = False
) -> "Outcome[Captured]":
    """Write a draft knowledge note from the entry with this key, title, or part of either."""
    return apply(
        project_of(project), "learn promote", partial(_plan_promotion, entry), dry_run=dry_run
    )


def _plan_promotion(name: str, corpus: Corpus) -> "Plan[Captured]":
    from pensieve_docs.tools import self_improve

    entry = _find(read_entries(corpus.tree), name)
    if entry.promoted_to in corpus.notes:
        cause = f"`{entry.key}` is already the note `{entry.promoted_to}`."
        raise PensieveError(cause, "Change that note with `pensieve self-improve --update`.")
    body = display.render_template("promoted.md", entry=entry)
    request = {"type": "knowledge", "title": entry.title, "tags": [entry.kind], "body": body}
    capture = self_improve.plan(corpus, request)
    mark = _annotated(corpus, entry, kinds.PROMOTED, f"`{capture.result.written[0].key}`")
    return replace(capture, files={**capture.files, **mark})


def _find(entries: list[Learning], name: str) -> Learning:
    wanted = fold(" ".join(name.split()))
    hits = (
        [entry for entry in entries if fold(entry.key) == wanted]
        or [entry for entry in entries if fold(entry.title) == wanted]
        or [entry for entry in entries if wanted and wanted in fold(f"{entry.key}\n{entry.title}")]
    )
    if len(hits) > 1:
        keys = listed([entry.key for entry in hits], 10)
        raise PensieveError(f"`{name}` could mean several entries.", f"Name one of: {keys}.")
    if not hits:
        raise PensieveError(f"There is no entry `{name}`.", "See `pensieve learn list`.")
    return hits[0]
