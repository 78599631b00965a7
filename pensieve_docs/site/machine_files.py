"""The site for programs: each note's Markdown, llms.txt and an Atom feed."""

import re
from collections.abc import Mapping
from functools import partial
from itertools import islice
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5

from markupsafe import Markup

from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.markdown_copy import markdown_copy
from pensieve_docs.site.rows import Row
from pensieve_docs.site.site_contents import Lazy, Site

_FEED = "feed.xml"
_IN_THE_FEED = 50
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_OPENS_LINK_OR_TAG = re.compile(r"[\\\[\]<]")
# Material takes a plain `alternate` for a translation of the site, and fetches its sitemap.
_FEED_LINK = Markup('<link rel="alternate feed" type="application/atom+xml" title="%s" href="%s">')


def add_files_for_machines(site: Site, rows: Mapping[str, Row]) -> None:
    """Add each note's Markdown, llms.txt and the feed. `rows` are the newest first."""
    publication = site.publication
    for key, note in publication.notes.items():
        site.add_file(f"{key}.md", markdown_copy(publication, note))
    inputs = site.name, site.url, "graph.json" in site.files, list(rows.values())
    site.add_file("llms.txt", Lazy(inputs, partial(_llms_txt, site, rows)))
    site.add_file(_FEED, _feed(site, rows))
    site.head.append(lambda root: _FEED_LINK % (site.name, root + publication.file_url(_FEED)))


def _llms_txt(site: Site, rows: Mapping[str, Row]) -> str:
    strings = site.publication.strings
    # Without the site's address, links are relative to this file.
    base = site.url + site.publication.file_url("") if site.url else ""

    by_layer: dict[str, list[str]] = {name: [] for name in SCHEMA.layers}
    for key in site.publication.notes:
        row = rows[key]
        marks = "".join(f" ({strings[mark]})" for mark in row.marks)
        title, summary = _escape_links(row.title), _escape_links(row.summary)
        line = f"- [{title}]({base}{quote(key)}.md): {summary}{marks}"
        by_layer[row.layer].append(line.rstrip(": "))

    lines = [f"# {_escape_links(site.name)}", "", f"> {strings['llms_about']}"]
    for name, listed in by_layer.items():
        if listed:
            heading = f"## {strings[f'{name}_plural']} ({strings[f'{name}_meaning']})"
            lines += ["", heading, "", *listed]
    if "graph.json" in site.files:
        # The format fixes this heading, in any language.
        lines += ["", "## Optional", "", f"- [{strings['connections']}]({base}graph.json)"]
    return "\n".join([*lines, ""])


def _escape_links(text: str) -> str:
    """Return one line that opens no link or tag. Other Markdown is harmless, and stays."""
    return _OPENS_LINK_OR_TAG.sub(r"\\\g<0>", " ".join(text.split()))


def _feed(site: Site, rows: Mapping[str, Row]) -> str:
    def identity(path: str) -> str:
        return uuid5(NAMESPACE_URL, ascii(f"{site.name}/{path}")).urn

    dated = ((key, row) for key, row in rows.items() if row.updated)
    newest = list(islice(dated, _IN_THE_FEED))
    xml = site.render(
        _FEED,
        "",
        name=site.name,
        base=site.url or site.publication.root_from(""),
        identity=identity,
        newest=newest,
        updated=max((row.updated for _, row in newest), default="1970-01-01"),
    )
    return _NOT_IN_XML.sub("", xml)
