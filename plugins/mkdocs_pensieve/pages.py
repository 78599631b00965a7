"""`pensieve-pages`: a page for each note, the index pages, and the files for machines."""

from mkdocs_pensieve.part import Part
from pensieve_docs.site import Site
from pensieve_docs.site.pages import add_pages


class PagesPlugin(Part):
    makes_note_pages = True

    def contribute(self, site: Site) -> None:
        add_pages(site)
