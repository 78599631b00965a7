"""`pensieve-search`: one search over the notes and the host site's own pages."""

from functools import partial

from jinja2 import Environment
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import CombinedEvent, event_priority
from mkdocs.structure.files import Files
from mkdocs.structure.pages import Page

from mkdocs_pensieve.build import Part, Turn
from mkdocs_pensieve.generated_page import GeneratedPage
from mkdocs_pensieve.theme import SEARCH_PLUGINS
from pensieve_docs.corpus.note import text_items
from pensieve_docs.site import Site
from pensieve_docs.site.sanitiser import plain_text
from pensieve_docs.site.site_contents import LateFiles
from pensieve_docs.site.site_search import FOLDER, HostPage, add_interface, index_of
from pensieve_docs.system.parallel import Job

_WORTH_A_HELPER = 300  # Notes.


class SearchPlugin(Part):
    turn = Turn.EARLY
    _keeps_themes_search = False
    # By URL. mkdocs-static-i18n builds each language in turn, into the one site.
    _host_pages: dict[str, HostPage]
    _index_of_notes: Job[dict[str, bytes]]

    @event_priority(70)  # Once the theme is settled.
    def _replace_the_themes(self, config: MkDocsConfig) -> None:
        listed = [name for name in SEARCH_PLUGINS if name in config.plugins]
        # Other themes build their header and scripts around their own search, and break without.
        self._keeps_themes_search = bool(listed) and config.theme.name != "material"
        if not self._keeps_themes_search:
            for name in listed:
                _disable(config, name)

    on_config = CombinedEvent(Part.on_config, _replace_the_themes)

    def contribute(self, site: Site) -> None:
        if self._keeps_themes_search:
            return
        add_interface(site)
        self._host_pages = {}
        self._index_of_notes = Job(partial(index_of, site))
        # A host's pages are rendered only later, so only an index without any can start now.
        has_host_pages = any(path.endswith(".html") for path in site.host_files)
        if len(site.publication.notes) >= _WORTH_A_HELPER and not has_host_pages:
            self._index_of_notes = self.build.output.meanwhile(partial(index_of, site))

    def on_env(self, env: Environment, config: MkDocsConfig, files: Files) -> None:
        if self._keeps_themes_search:
            return
        for file in files.documentation_pages():
            if file.page and _is_searchable(file.page):
                self._host_pages[file.page.url] = _host_page(file.page)
        site = self.build.site
        if self._host_pages:
            site.files.update(index_of(site, self._host_pages.values()))
        else:
            site.late_files.append(LateFiles(FOLDER, self._index_of_notes))


def _disable(config: MkDocsConfig, name: str) -> None:
    """Remove a plugin whole: themes show their search box if it is listed at all."""
    plugin = config.plugins.pop(name)
    for handlers in config.plugins.events.values():
        handlers[:] = [each for each in handlers if getattr(each, "__self__", None) is not plugin]


def _is_searchable(page: Page) -> bool:
    settings = page.meta.get("search")
    is_excluded = isinstance(settings, dict) and settings.get("exclude")
    return not isinstance(page, GeneratedPage) and not is_excluded


def _host_page(page: Page) -> HostPage:
    title = plain_text(str(page.title or page.url))
    return HostPage(page.url, title, page.content or "", text_items(page.meta.get("tags")))
