"""The text and the fields of a changed note, with what differs marked."""

import re
from collections.abc import Container, Mapping
from dataclasses import replace
from html import escape

from markupsafe import Markup

from pensieve_docs.changes.comparison import Comparison
from pensieve_docs.changes.note_changes import NoteChange, moved_keys
from pensieve_docs.changes.redline import redline
from pensieve_docs.corpus import Note
from pensieve_docs.schema import FIELD_SCHEMAS, SCHEMA
from pensieve_docs.site import Site
from pensieve_docs.site.attachments import add_attachments
from pensieve_docs.site.body import body_html
from pensieve_docs.site.body_links import ID_ATTRIBUTE
from pensieve_docs.site.publication import Publication
from pensieve_docs.site.site_contents import inputs_of

# A note's page shows no other field's value, and `supersedes` may name a withheld note.
_SHOWN_FIELDS = FIELD_SCHEMAS.keys() - {"supersedes"}
_OUR_WORDS = (*FIELD_SCHEMAS["status"]["enum"], *SCHEMA.layers)  # Each has a translation.
_OLD_FILES = "changes/before"

# These read sanitised HTML only.
_ADDRESS = re.compile(r'(?<= href=")([^"#<>]*)([^"<>]*)(?="[^<>]*>)')  # A page, and a place in it.
_HEADING_LEVEL = re.compile(r"(?<=<h)[1-6]\b|(?<=</h)[1-6]\b")
_CLOSED_DETAILS = re.compile(r"<details(?![^<>]* open\b)")


class MarkedTexts:
    """Only what the head publishes can be linked to, from the old text too."""

    def __init__(self, site: Site, comparison: Comparison, pages: Container[str]) -> None:
        self._after = site.publication
        # A link reads as its target's title, and a new title there is no edit of the linking note.
        titles = {
            each.old.key: each.new.title for each in comparison.changes if each.old and each.new
        }
        self._before = replace(site.publication, corpus=comparison.before, titles=titles)
        self._moved = moved_keys(comparison.changes)
        self._pages = pages
        self._old_pages = {key for key in self._before.notes if self._moved.get(key, key) in pages}
        self._attachments = add_attachments(site)
        self._old_attachments = self._add_old_attachments(site, comparison)

    def text_of(self, change: NoteChange, at: str) -> Markup:
        """Render a note's marked text for the page at `at`. Empty if both sides read the same."""
        old = new = ""
        if change.old:
            old = body_html(
                self._before,
                change.old,
                at=at,
                pages=self._old_pages,
                attachments=self._old_attachments,
            )
            old = self._for_a_shared_page(old, change.note, at, self._moved)
        if change.new:
            new = body_html(
                self._after, change.new, at=at, pages=self._pages, attachments=self._attachments
            )
            new = self._for_a_shared_page(new, change.note, at, {})

        if change.old and change.new:
            strings = self._after.strings
            html = redline(old, new, strings["changes_unchanged"], strings)
        else:
            html = _CLOSED_DETAILS.sub("<details open", old or new)
        # The note's own title is an H3 here.
        return Markup(_HEADING_LEVEL.sub(lambda level: str(min(int(level[0]) + 2, 6)), html))

    def _for_a_shared_page(self, html: str, note: Note, at: str, moved: Mapping[str, str]) -> str:
        """Drop the ids, which would clash, and point links to where the notes are now."""
        root, url = self._after.root_from(at), self._after.url
        new_addresses = {root + url(old): root + url(new) for old, new in moved.items()}
        if note.key in self._pages:
            new_addresses[""] = root + url(note.key)

        def address(match: re.Match[str]) -> str:
            return new_addresses.get(match[1], match[1]) + match[2]

        return _ADDRESS.sub(address, ID_ATTRIBUTE.sub("", html))

    def _add_old_attachments(self, site: Site, comparison: Comparison) -> dict[str, str]:
        """Map each file of the base to a path on the site. One that is gone is published again."""
        old_site = replace(site, publication=self._before, files={}, notices=[])
        paths = add_attachments(old_site)
        by_content = {inputs_of(site.files[path]): path for path in self._attachments.values()}
        shown = _files_shown_before(self._before, comparison)
        found = {}
        for file, path in paths.items():
            content = old_site.files[path]
            if file in self._attachments and inputs_of(site.files[path]) == inputs_of(content):
                found[file] = path
            elif inputs_of(content) in by_content:  # It has only moved.
                found[file] = by_content[inputs_of(content)]
            elif file in shown and not comparison.after.policy.withdraws(file):
                found[file] = f"{_OLD_FILES}/{path}"
                site.add_file(found[file], content)
        return found


def marked_fields(change: NoteChange, strings: Mapping[str, str]) -> dict[str, Markup]:
    """Return each field that differs, with its marked value if that may be shown."""
    if not change.old or not change.new:
        return {}
    values = dict(change.fields)
    # A page shows these too, and many documents have them in their text or their file's name.
    for name, attribute in (("title", "title"), ("status", "status_word"), ("tags", "tags")):
        was, now = getattr(change.old, attribute), getattr(change.new, attribute)
        if was != now:
            values.setdefault(name, (was, now))

    fields = {}
    for name, (was, now) in values.items():
        if name in ("status", "type"):
            was, now = (strings[each] if each in _OUR_WORDS else each for each in (was, now))
        fields[name] = Markup()
        if name in _SHOWN_FIELDS:
            fields[name] = Markup(redline(escape(_as_text(was)), escape(_as_text(now)), ""))
    return fields


def _files_shown_before(before: Publication, comparison: Comparison) -> set[str]:
    files: set[str] = set()
    for change in comparison.own_changes:
        if change.old:
            files.update(each.file for each in before.corpus.graph.outgoing(change.old))
    return files


def _as_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_as_text, value))
    if isinstance(value, dict):
        return "{" + "; ".join(f"{name}: {_as_text(each)}" for name, each in value.items()) + "}"
    return "" if value is None else str(value)
