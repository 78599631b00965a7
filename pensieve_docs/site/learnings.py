"""The entries of `.learnings/` as pages, for a team that chose to publish them."""

from datetime import date
from functools import partial

from markupsafe import Markup

from pensieve_docs.evolve.learnings.kinds import KINDS
from pensieve_docs.evolve.learnings.parser import Learning, read_entries
from pensieve_docs.site.body import markdown_html
from pensieve_docs.site.site_contents import Lazy, Page, Site

PATH = "learnings"


def add_learnings_pages(site: Site) -> None:
    corpus = site.publication.corpus
    found = [entry for entry in read_entries(corpus.tree) if corpus.policy.allows(entry.path)]
    entries = sorted(found, key=lambda entry: (entry.date or date.min, entry.line), reverse=True)
    groups: dict[str, list[object]] = {kind: [] for kind in KINDS}
    for entry in entries:
        groups[entry.kind].append(entry)
    html = site.render("activity/learnings.html", PATH, groups=groups, path_of=_path_of)
    site.add_page(Page(PATH, site.publication.strings["learnings"], html, nav=60))
    for entry in entries:
        note = site.publication.notes.get(entry.promoted_to or "")
        link = (note.key, note.title) if note and site.has_note_pages else None
        inputs = entry.title, entry.date, entry.count, entry.body, link
        article = Lazy(inputs, partial(_article, site, entry, link))
        site.add_page(Page(_path_of(entry), entry.title, article, parent=PATH))


def _path_of(entry: Learning) -> str:
    return f"{PATH}/{entry.key.replace('/', '-')}"


def _article(site: Site, entry: Learning, link: tuple[str, str] | None) -> str:
    path = _path_of(entry)
    body = Markup(markdown_html(site.publication, entry.body, at=path))
    return site.render("activity/entry.html", path, entry=entry, body=body, link=link)
