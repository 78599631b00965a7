"""The site for programs: each note's Markdown, llms.txt and an Atom feed."""

import heapq
import re
from collections.abc import Mapping
from functools import partial
from uuid import NAMESPACE_URL, uuid5

from markupsafe import Markup

from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.contents import Lazy, Site
from pensieve_docs.site.entries import Entry

_FEED = "feed.xml"
_IN_THE_FEED = 50
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def add_files_for_machines(site: Site, entries: Mapping[str, Entry]) -> None:
    publication = site.publication
    for key, note in publication.notes.items():
        site.add_file(f"{key}.md", Lazy(note.revision, partial(publication.corpus.text, note)))
    site.add_file("llms.txt", _llms_txt(site, entries))
    site.add_file(_FEED, _feed(site, entries))
    # Material takes a plain `alternate` for a translation of the site, and fetches its sitemap.
    link = Markup('<link rel="alternate feed" type="application/atom+xml" title="%s" href="%s">')
    site.head.append(lambda root: link % (site.name, root + publication.file_url(_FEED)))


def _llms_txt(site: Site, entries: Mapping[str, Entry]) -> str:
    strings = site.publication.strings
    # Without the site's address, links are relative to this file.
    base = site.url and site.url + site.publication.file_url("")
    start = len(site.publication.file_url(""))

    def line(key: str, entry: Entry) -> str:
        url = base + site.publication.file_url(f"{key}.md")[start:]
        marks = "".join(f" ({strings[mark]})" for mark in entry.marks)
        return f"- [{_inert(entry.title)}]({url}): {_inert(entry.summary)}{marks}".rstrip(": ")

    lines = [f"# {_inert(site.name)}", "", f"> {strings['llms_about']}"]
    for name, layer in SCHEMA.layers.items():
        if listed := [line(key, entry) for key, entry in entries.items() if entry.layer == name]:
            lines += ["", f"## {strings[f'{name}_plural']} ({layer.meaning})", "", *listed]
    if "graph.json" in site.files:
        lines += ["", "## Optional", "", f"- [{strings['connections']}]({base}graph.json)"]
    return "\n".join([*lines, ""])


def _inert(text: str) -> str:
    """One line that opens no link or tag. Other Markdown is harmless, and cheaper to read as is."""
    return re.sub(r"[\\\[\]<]", r"\\\g<0>", " ".join(text.split()))


def _feed(site: Site, entries: Mapping[str, Entry]) -> str:
    def identity(path: str) -> str:
        return uuid5(NAMESPACE_URL, ascii(f"{site.name}/{path}")).urn

    dated = (item for item in entries.items() if item[1].updated)
    newest = heapq.nlargest(_IN_THE_FEED, dated, key=lambda item: item[1].updated)
    xml = site.render(
        _FEED,
        "",
        name=site.name,
        base=site.url or site.publication.root_from(""),
        identity=identity,
        newest=newest,
        updated=newest[0][1].updated if newest else "1970-01-01",
    )
    return _NOT_IN_XML.sub("", xml)
