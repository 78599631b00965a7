"""One of our pages as a MkDocs page. It arrives as HTML, so Python-Markdown never sees it."""

from collections.abc import Sequence
from html import escape

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure import pages
from mkdocs.structure.files import File, Files
from mkdocs.structure.toc import AnchorLink, TableOfContents

from pensieve_docs.corpus.note import Heading
from pensieve_docs.site import Page
from pensieve_docs.site.site_contents import materialise


class GeneratedPage(pages.Page):
    def __init__(self, page: Page, file: File, config: MkDocsConfig, *, eager: bool) -> None:
        """Wrap `page`. An `eager` one is filled as MkDocs renders it; others wait for `fill`."""
        # Themes print titles and descriptions as they are.
        title = escape(page.title)
        super().__init__(title, file, config)
        self.source = page
        self.edit_url = None
        self._eager = eager
        self._config = config
        self.meta["render_macros"] = False  # mkdocs-macros would run a title as a template.
        if file.dest_uri != "index.html":
            self.meta["title"] = title
        if page.description:
            self.meta["description"] = escape(page.description)
        if page.wide:
            self.meta["hide"] = ["toc"]

    def read_source(self, config: MkDocsConfig) -> None:
        self.markdown = ""

    def render(self, config: MkDocsConfig, files: Files) -> None:
        self.content = ""
        if self._eager:
            self.fill()

    def fill(self) -> None:
        self.content = (self.file.content_string or materialise(self.source.html)).strip()
        if self._config.theme.name != "material":  # Our styles count on Material's class.
            self.content = f'<div class="md-typeset">{self.content}</div>'
        self.toc = table_of_contents(self.source.headings())


def table_of_contents(headings: Sequence[Heading]) -> TableOfContents:
    top: list[AnchorLink] = []
    parents: list[AnchorLink] = []
    for heading in headings:
        # Material takes a first entry of level 1 for the title, and shows only its children.
        link = AnchorLink(escape(heading.text), escape(heading.anchor), heading.level + 1)
        while parents and parents[-1].level >= link.level:
            parents.pop()
        siblings = parents[-1].children if parents else top
        siblings.append(link)
        parents.append(link)
    return TableOfContents(top)
