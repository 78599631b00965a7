"""The one place that decides whether a file may leave the machine, for every output."""

import logging
import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from pensieve_docs.corpus.corpus import Corpus
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.included import families
from pensieve_docs.corpus.included.collection import Collection
from pensieve_docs.corpus.layout import is_image
from pensieve_docs.corpus.note import Note
from pensieve_docs.corpus.publishing import marks, page_marks
from pensieve_docs.corpus.publishing.ignored import IgnoredFiles, is_ignored_by
from pensieve_docs.corpus.publishing.site_settings import READERS, SettingsFile, SiteRules
from pensieve_docs.corpus.tree import DiskTree
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import clock, utf8
from pensieve_docs.text import globs

log = logging.getLogger(__name__)

_PAGES = (".md", ".markdown", ".mdc", ".mdx", ".qmd", ".rmd", ".txt", ".html")
# Besides the folders above a file, a generator's settings are looked for in these.
_SITE_FOLDERS = ("website", "site", "config", "mkdocs")
_CLOSED_FOLDERS = tuple(f"/{folder}/" for tool in marks.TOOLS for folder in tool.folders)
_PARENT_PAGES = tuple(name for tool in marks.TOOLS for name in tool.parent_pages)
_BUILD_OPTION = re.compile(r"^\s*(?:render|list)\s*[:=].*\n", re.MULTILINE)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Withheld(StrEnum):
    """Why a file stays on this machine."""

    UNCHOSEN = "nobody has chosen to publish it"
    TURNED_OFF = "`publish` is false in config.toml"
    FOR_AGENTS = "it is an agent's memory, rule or instruction"
    EXCLUDED = "`exclude` in config.toml names it"
    IGNORED = "git ignores it"
    NOTES_IGNORED = "git ignores all the notes"
    MARKED = "it, or a folder or page above it, is marked as not to be published"
    NOT_OPTED_IN = "other pages are marked for publishing, and it is not"
    BY_MKDOCS = "mkdocs.yml keeps it off its site, or cannot be read"
    BY_GENERATOR = "its own generator's settings keep it off that site, or cannot be read"


_SHOWN_LOCALLY = {Withheld.UNCHOSEN, Withheld.NOTES_IGNORED}
# A site's own pages are there because someone chose so, and MkDocs applies its own settings.
_LEFT_TO_THE_HOST = {Withheld.UNCHOSEN, Withheld.EXCLUDED, Withheld.BY_MKDOCS}


class _Generator(NamedTuple):
    rules: SiteRules
    reason: Withheld


def withheld_by_setting(collection: Collection) -> Withheld | None:
    """Return why the `publish` setting, or the lack of one, withholds a whole collection."""
    if collection.publish is not None:
        return None if collection.publish else Withheld.TURNED_OFF
    if collection.is_for_agents:
        return Withheld.FOR_AGENTS
    return None if collection.family in (families.RECORDS, families.PENSIEVE) else Withheld.UNCHOSEN


class Policy:
    """Ask `Corpus.policy` for it. Paths start at the project's root, and need not exist."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._disk = DiskTree(corpus.project)
        self._disk.show_hidden(["."])  # A generator's settings count wherever they are.
        self._ignored = IgnoredFiles(corpus.project)
        self._reasons: dict[str, frozenset[Withheld]] = {}
        self._texts: dict[str, str | None] = {}
        self._generators: dict[str, list[_Generator]] = {}
        self._opt_ins: dict[tuple[str, str], bool] = {}
        self._closing_pages: dict[str, bool] = {}
        self._plain_paths = {"": True}

    def allows(self, file: Note | str, *, locally: bool = False) -> bool:
        """Tell whether an output may hold a note or file. `locally` is for a loopback server."""
        reasons = self.reasons(file if isinstance(file, str) else file.path)
        return reasons <= _SHOWN_LOCALLY if locally else not reasons

    def allows_attachment(self, path: str, *, locally: bool = False) -> bool:
        """Tell whether a file that a published note refers to may go with it."""
        collection = self._corpus.collection_of(self._real(path))
        # Records in docs/adr keep their pictures in docs/img, whether or not `docs` is included.
        if is_image(path) and collection and collection.family is families.PLAIN:
            locally = locally or self.reasons(path) == {Withheld.UNCHOSEN}
        return self.allows(path, locally=locally)

    def allows_on_host(self, path: str) -> bool:
        """Tell whether a file may stay among the pages of the MkDocs site that we are part of."""
        is_ours_to_judge = any(map(self._corpus.collection_of, (path, self._real(path))))
        return not is_ours_to_judge or self.reasons(path) <= _LEFT_TO_THE_HOST

    def would_withhold(self, note: Note) -> bool:
        """Tell whether this revision takes a note of an earlier one off the site.

        The file may be gone from the commit, as it is once git has been told to ignore it.
        """
        if note.included and not self._corpus.collection_of(note.path):
            return True
        return self.withdraws(note.path)

    def withdraws(self, path: str) -> bool:
        """Tell whether this revision takes any file of an earlier one off the site."""
        return not self.allows_attachment(path) or self._is_untracked(path)

    def _is_untracked(self, path: str) -> bool:
        """Tell whether a file is absent from this revision, and named by one of its .gitignore."""
        if self._corpus.tree.locate(path):
            return False
        for folder in _folders_above(path):
            lines = (self._text(_join(folder, ".gitignore")) or "").splitlines()
            if is_ignored_by(lines, _inside(path, folder)):
                return True
        return False

    def reasons(self, path: str) -> frozenset[Withheld]:
        """Return all that withholds a file, or the file that it is a symlink to."""
        if path not in self._reasons:
            reasons = set(self._reasons_at(path, path))
            if (real := self._real(path)) != path:
                reasons.update(self._reasons_at(real, path))
            if reasons:
                log.debug("%s is withheld: %s", path, "; ".join(sorted(reasons)))
            self._reasons[path] = frozenset(reasons)
        return self._reasons[path]

    def _reasons_at(self, path: str, link: str) -> Iterator[Withheld]:
        corpus = self._corpus
        note, collection = corpus.note_at(path), corpus.collection_of(path)
        is_ours = path.startswith(corpus.path(""))
        if path in self._ignored:
            is_all = is_ours and self._are_all_notes_ignored
            yield Withheld.NOTES_IGNORED if is_all else Withheld.IGNORED
        if not (note.publish if note else self._text_allows(path)):
            yield Withheld.MARKED
        if is_ours:
            return
        # A memory bank or a CLAUDE.md is no less private for lying in a folder of docs.
        chosen = corpus.collection_of(link)
        if families.is_private(path) and not (chosen and chosen.is_for_agents):
            yield Withheld.FOR_AGENTS
        if collection and (reason := withheld_by_setting(collection)):
            yield reason
        if collection and collection.excludes(path):
            yield Withheld.EXCLUDED
        if not (collection and collection.family is families.PENSIEVE):
            yield from self._by_other_tools(path, collection)

    def _by_other_tools(self, path: str, collection: Collection | None) -> Iterator[Withheld]:
        fields = self._fields.get(path, {})
        generators = list(self._generators_of(path))
        parent_pages = _PARENT_PAGES
        for rules, reason in generators:
            parent_pages += rules.parent_pages
            day = fields.get("date") or posixpath.basename(path)
            is_early = rules.waits_for_date and _is_ahead(day)
            if is_early or rules.excludes(_inside(path, rules.folder)):
                yield reason
        if self._is_in_closed_folder(path, collection, parent_pages) or _is_out_of_date(fields):
            yield Withheld.MARKED

        note = self._corpus.note_at(path)
        if not note or not collection:
            return
        opt_ins = [(rules.folder, rules.opt_in) for rules, _ in generators if rules.opt_in]
        opt_ins.append((collection.top, marks.OPT_IN_ANYWHERE))
        if collection.family.is_vault:
            opt_ins += [(collection.top, name) for name in marks.VAULT_OPT_INS]
            says_no = any(page_marks.is_no(fields.get(name, "")) for name in marks.VAULT_OPT_INS)
            if says_no or marks.PRIVATE_TAG in map(str.lower, note.tags):
                yield Withheld.MARKED
        in_use = [name for folder, name in opt_ins if self._is_opt_in(folder, name)]
        if in_use and not any(page_marks.is_yes(fields.get(name, "")) for name in in_use):
            yield Withheld.NOT_OPTED_IN

    def _is_in_closed_folder(
        self, path: str, collection: Collection | None, parent_pages: Sequence[str]
    ) -> bool:
        # The collection's own name does not count: whoever publishes `private/` means it.
        inner = _inside(path, collection.top) if collection else path
        if any(folder in f"/{inner.lower()}" for folder in _CLOSED_FOLDERS):
            return True
        pages = (_join(folder, name) for folder in _folders_above(path) for name in parent_pages)
        return any(map(self._closes_folder, pages))

    @cached_property
    def _are_all_notes_ignored(self) -> bool:
        """Someone who keeps `.pensieve/` out of git still wants to read it."""
        return all(note.path in self._ignored for note in self._corpus.files if not note.included)

    @cached_property
    def _fields(self) -> Mapping[str, Mapping[str, str]]:
        """The opening fields of each included document, as typed, by its path."""
        corpus = self._corpus
        notes = [note for note in corpus.files if note.included]

        def read(note: Note) -> dict[str, str]:
            return page_marks.opening_fields(corpus.text(note))

        fields = corpus.derive("opening fields", read, dict[str, str], notes)
        return {note.path: each for note, each in zip(notes, fields, strict=True)}

    def _is_opt_in(self, folder: str, name: str) -> bool:
        """Tell whether any document below `folder` says yes to this field."""
        if (folder, name) not in self._opt_ins:
            self._opt_ins[folder, name] = any(
                page_marks.is_yes(fields.get(name, "")) and globs.covers(folder, path)
                for path, fields in self._fields.items()
            )
        return self._opt_ins[folder, name]

    def _text_allows(self, path: str) -> bool:
        """Judge a file that is no note, such as an index page or raw material, by its own text."""
        if not path.lower().endswith(_PAGES):
            return True
        try:
            data = self._corpus.tree.read(path, SCHEMA.limits.attachment_bytes) or b""
        except UnreadableError:
            return True  # Nor can it be copied.
        text = utf8.text_of(data)
        is_page = not path.lower().endswith((".txt", ".html")) or text.startswith(("---", "+++"))
        return not is_page or _allows_publishing(text)

    def _closes_folder(self, page: str) -> bool:
        if page not in self._closing_pages:
            text = self._text(page) or ""
            if page.endswith(".yml"):
                text = f"---\n{text.removeprefix('---')}\n---\n"
            elif "cascade" not in text:
                text = _BUILD_OPTION.sub("", text)  # Those are for the section's own page.
            self._closing_pages[page] = bool(text.strip("-\n")) and not _allows_publishing(text)
        return self._closing_pages[page]

    def _generators_of(self, path: str) -> Iterator[_Generator]:
        for top in dict.fromkeys((*_folders_above(path), *_SITE_FOLDERS)):
            if top not in self._generators:
                self._generators[top] = list(self._read_generators(top))
            for generator in self._generators[top]:
                if globs.covers(generator.rules.folder, path):
                    yield generator

    def _read_generators(self, top: str) -> Iterator[_Generator]:
        for tool in marks.TOOLS:
            reason = Withheld.BY_MKDOCS if tool is marks.MKDOCS else Withheld.BY_GENERATOR
            for name in tool.settings_files:
                path = _join(top, name)
                if (text := self._text(path)) is None:
                    continue
                try:
                    rules = READERS[tool.tool](SettingsFile(path, top, text, self._text))
                except ValueError:
                    log.warning("%s cannot be read, so the pages of its site are withheld.", path)
                    usual = READERS[tool.tool](SettingsFile("hugo.yml", top, "", self._text))
                    rules = SiteRules(usual.folder if usual else top, lambda _: True)
                if rules:
                    yield _Generator(rules, reason)

    def _text(self, path: str) -> str | None:
        """Read a settings file or parent page. One that git ignores is in no commit, yet counts."""
        if path not in self._texts:
            try:
                tree = self._corpus.tree
                data = (self._disk if isinstance(tree, DiskTree) else tree).read(path)
                if data is None and not isinstance(tree, DiskTree) and path in self._ignored:
                    data = self._disk.read(path)
                self._texts[path] = None if data is None else decode(data, path)
            except UnreadableError:
                self._texts[path] = None  # No generator could read it either.
        return self._texts[path]

    def _real(self, path: str) -> str:
        """Follow symlinks. On the disk it is far quicker to see first that there are none."""
        tree = self._corpus.tree
        if not isinstance(tree, DiskTree):
            return tree.locate(path) or path
        # Not the tree's own answer: a comparison's work tree denies that an ignored file exists.
        return path if self._has_no_symlink(path) else self._disk.locate(path) or path

    def _has_no_symlink(self, path: str) -> bool:
        if path not in self._plain_paths:
            is_link = os.path.islink(os.path.join(self._corpus.project.root, path))
            self._plain_paths[path] = not is_link and self._has_no_symlink(path.rpartition("/")[0])
        return self._plain_paths[path]


def _allows_publishing(text: str) -> bool:
    from pensieve_docs.corpus.frontmatter import read_block

    try:
        return read_block(text, included=True).publish
    except UnreadableError:
        return False


def _is_out_of_date(fields: Mapping[str, str]) -> bool:
    """Tell whether the page's own dates say that it is not to be published yet, or any more."""
    if any(_is_ahead(fields.get(name, "")) for name in marks.START_DATES):
        return True
    ends = [fields.get(name, "") for name in marks.END_DATES]
    return any(_DAY.match(end) and not _is_ahead(end) for end in ends)


def _is_ahead(typed: str) -> bool:
    day = _DAY.match(typed)
    return bool(day and day[0] > clock.today().isoformat())


def _folders_above(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path
    yield "."


def _join(folder: str, name: str) -> str:
    return name if folder == "." else f"{folder}/{name}"


def _inside(path: str, folder: str) -> str:
    return path.removeprefix(f"{folder}/")
