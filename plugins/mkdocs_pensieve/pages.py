"""`pensieve-pages`: a page for each note, the index pages, and the files for machines."""

from mkdocs_pensieve.build import Part, Turn
from pensieve_docs.site import Site
from pensieve_docs.site.all_pages import add_pages


class PagesPlugin(Part):
    turn = Turn.NOTE_PAGES

    def contribute(self, site: Site) -> None:
        add_pages(site)
