"""One run of MkDocs: the parts of the suite, and the state that they share."""

import html
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import cached_property
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from jinja2 import Environment
from mkdocs.config import config_options as options
from mkdocs.config.base import Config, LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import Abort
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils.templates import TemplateContext

from mkdocs_pensieve import translations
from mkdocs_pensieve.frames import Frames
from mkdocs_pensieve.generated_page import GeneratedPage
from mkdocs_pensieve.host_files import HostFiles
from mkdocs_pensieve.settings import Settings
from mkdocs_pensieve.site_pages import SitePages, extend_navigation, link_from_navigation
from mkdocs_pensieve.theme import drop_unused_files, translated, with_header
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.doctor import FAIL_ON, Report, examine
from pensieve_docs.errors import PensieveError
from pensieve_docs.guards import declared
from pensieve_docs.guards.guard import Guard
from pensieve_docs.site import Site
from pensieve_docs.site.leftovers import remove_earlier_site
from pensieve_docs.site.output import Output
from pensieve_docs.system import progress

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer

NAME = "pensieve-build"

log = logging.getLogger("mkdocs.plugins.pensieve")


class Turn(IntEnum):
    """When a part adds its share to the site."""

    EARLY = 1  # It starts a long job, which goes on beside the others.
    USUAL = 2
    NOTE_PAGES = 3  # For the one part that makes them: they hold what the others put in slots.


class Build(BasePlugin[LegacyConfig]):
    """Registered once for each configuration, by `pensieve build` or else by the first part."""

    # These exist from `on_files` on.
    site: Site
    output: Output
    # Each rebuild has a `Build` of its own, and only the first of them meets the server.
    _served: ClassVar[tuple[Corpus, Sequence[Guard]]]

    def __init__(self, project: Project, output: Output | None = None) -> None:
        """Start a build. Only our own commands give `output`, and they print errors themselves."""
        self.project = project
        self.serving = False
        self.host: str | None = None  # Where we listen, if not where mkdocs.yml says.
        self.prefix: str | None = None
        self.fail_on: str | None = None
        self._own_output = output
        self._parts: list[Part] = []

    @classmethod
    def of(cls, config: MkDocsConfig) -> Self:
        build = config.plugins.get(NAME)
        if not isinstance(build, cls):
            start = Path(config.config_file_path or config.docs_dir).parent
            build = config.plugins[NAME] = cls(Project.find(start=start))
        return build

    def join(self, part: "Part", *, prefix: str | None, fail_on: str | None, serving: bool) -> None:
        """Add a part. Where parts disagree about an option, the first one wins."""
        if part not in self._parts:
            self._parts.append(part)
        self.serving |= serving
        if self.fail_on is None:
            self.fail_on = fail_on
        if self.prefix is None:
            self.prefix = prefix

    @cached_property
    def corpus(self) -> Corpus:
        """The notes to publish. A part may assign others in its `on_config`."""
        return Corpus.load(self.project, for_pages=True)

    @cached_property
    def report(self) -> Report:
        return examine(self.corpus)

    @property
    def is_our_command(self) -> bool:
        """Whether `pensieve` runs the build. `mkdocs` empties the output before `on_files`."""
        return self._own_output is not None

    @property
    def threshold(self) -> str:
        return self.fail_on or "must-fix"

    @event_priority(80)
    def on_config(self, config: MkDocsConfig) -> None:
        if translations.is_further_language(config):
            return
        self._host_files = HostFiles(config, self.corpus)
        self._settings = Settings(config, self.corpus)
        self._settings.prepare()

    # Late, so that pages which other plugins generate count as the host's. Plugins that arrange
    # the navigation come later still, and find our index pages.
    @event_priority(-75)
    def _on_files(self, files: Files, config: MkDocsConfig) -> None:
        self._host_files.remove_private(files)
        if not translations.are_enabled(config):
            self._lay_out(files, config)

    @event_priority(translations.AFTER_THEIR_FILES)
    def _on_translated_files(self, files: Files, config: MkDocsConfig) -> None:
        if translations.are_enabled(config) and not translations.is_further_language(config):
            self._lay_out(files, config)
            ours = self._pages.known_to_mkdocs.values()
            translations.add_to_sitemap(config, (page.file for page in ours))

    on_files = CombinedEvent(_on_files, _on_translated_files)

    def _lay_out(self, files: Files, config: MkDocsConfig) -> None:
        self.output = self._own_output or Output(Path(config.site_dir))
        drop_unused_files(files, config)
        host = config.dev_addr.host if self.host is None else self.host
        is_local = self.serving and _is_loopback(host)
        self.site = site = Site(
            replace(self._settings.publication(files, self.prefix), is_local=is_local),
            lambda: self.report,
            name=html.unescape(config.site_name),
            url=self._settings.public_url(),
            serving=self.serving,
            has_note_pages=any(part.turn == Turn.NOTE_PAGES for part in self._parts),
            host_files=[file.dest_uri for file in files if file.inclusion.is_in_serve()],
        )
        if self.serving:
            Build._served = self.corpus, declared.binding(self.corpus).guards
        progress.stage("Laying out", len(site.publication.notes))
        site.add_stylesheet("assets/base.css")
        site.add_stylesheet("assets/palette.css")
        for part in sorted(self._parts, key=lambda part: part.turn):
            part.contribute(site)
        self._settings.link_assets(site)
        for notice in dict.fromkeys(site.notices):
            log.info(notice)  # Not a warning, which `--strict` would turn into a failure.

        site.refuse_collisions()
        self._pages = SitePages(site, config)
        self._pages.add_to(files)

    @event_priority(50)
    def on_nav(self, nav: Navigation, config: MkDocsConfig, files: Files) -> Navigation:
        if translations.is_further_language(config):
            return link_from_navigation(self.site, nav)
        self._nav = extend_navigation(nav, self._pages.known_to_mkdocs, self.site, config)
        # MkDocs next asks which files are up to date, so this is the last moment to delete any.
        if not self.is_our_command:  # With `--dirty`, MkDocs has not emptied the folder.
            withheld = self._host_files.withheld_outputs
            remove_earlier_site(self.output.folder, self.site, withheld)
        self.output.sweep()
        return self._nav

    @event_priority(100)
    def on_page_markdown(
        self, markdown: str, page: Page, config: MkDocsConfig, files: Files
    ) -> str:
        return self._host_files.public_markdown(page, markdown, self.site)

    @event_priority(-100)
    def on_env(self, env: Environment, config: MkDocsConfig, files: Files) -> None:
        if translations.is_further_language(config):
            return
        self._frames = Frames(env, config, self._nav, self.site, self._pages.known_to_mkdocs)
        self.site.refuse_collisions()  # Parts may have added files since.
        self.output.plan(self.site, self._pages.take_over(files, self._frames))

    def on_template_context(
        self, context: TemplateContext, template_name: str, config: MkDocsConfig
    ) -> TemplateContext:
        if template_name == "sitemap.xml" and config.site_url:
            listed: list[Any] = [*context["pages"], *self._pages.sitemap_items()]
            context["pages"] = listed
        return context

    @event_priority(100)
    def on_post_page(self, output: str, page: Page, config: MkDocsConfig) -> str:
        if not isinstance(page, GeneratedPage):
            return with_header(output, self.site, page.url)
        self.output.advance()
        return self._frames.finish(output, page.url)

    def on_post_template(self, output: str, template_name: str, config: MkDocsConfig) -> str:
        if template_name == "404.html":
            return with_header(translated(output, self.site.publication.strings), self.site, "")
        return output

    @event_priority(100)
    def on_post_build(self, config: MkDocsConfig) -> None:
        if translations.is_further_language(config):
            self.output.write_changed(self.site)  # The search index now has that language too.
            return
        self._pages.close()
        self.output.finish()

    def on_build_error(self, error: Exception) -> None:
        if hasattr(self, "_pages"):
            self._pages.close()
        if hasattr(self, "output"):
            self.output.close()
        if not self.is_our_command and isinstance(error, PensieveError):
            log.error(error)
            raise Abort("Aborted by the pensieve plugin.")

    @event_priority(100)
    def on_serve(
        self, server: "LiveReloadServer", config: MkDocsConfig, builder: Callable[[], None]
    ) -> None:
        # The server's libraries take a tenth of a small build to import.
        from mkdocs_pensieve import live_reload

        live_reload.watch_project(server, config, self.project, self._guarded_files)
        if not self.is_our_command:  # Ours reports errors in its own way.
            live_reload.survive_errors(server)
        live_reload.reload_error_pages(server)

    @classmethod
    def _guarded_files(cls) -> list[str]:
        """List the files that the guards of the latest build cover."""
        from pensieve_docs.guards.code_files import CodeFiles

        corpus, guards = cls._served
        paths = CodeFiles(corpus).paths if guards else []
        return [path for path in paths if any(guard.covers(path) for guard in guards)]


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Options(Config):
    """Every part takes these, so that any of them can stand alone."""

    prefix = options.Optional(options.Type(str))
    fail_on = options.Optional(options.Choice(tuple(FAIL_ON)))


class Part(BasePlugin[Options]):
    """A plugin that adds to the site. The first one to be configured starts the shared build."""

    build: Build
    turn = Turn.USUAL
    _serving = False

    def contribute(self, site: Site) -> None:
        """Add pages, files and slots. Files may also be added later, up to `on_env`."""

    def on_startup(self, *, command: Literal["build", "gh-deploy", "serve"], dirty: bool) -> None:
        self._serving = command == "serve"

    @event_priority(90)
    def on_config(self, config: MkDocsConfig) -> None:
        self.build = Build.of(config)
        self.build.join(
            self, prefix=self.config.prefix, fail_on=self.config.fail_on, serving=self._serving
        )


def enable(config: MkDocsConfig, name: str, part: Part) -> None:
    """Add a part as if `mkdocs.yml` listed it, with the options that it already has, if any."""
    if not isinstance(part.config, Options):
        part.load_config({})
    config.plugins[name] = part
