"""One run of MkDocs: the state that the parts share, and its way into the generator."""

import html
import logging
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from jinja2 import Environment
from mkdocs.config.base import LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import Abort
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from mkdocs_pensieve import generated, navigation, watcher
from mkdocs_pensieve.frames import Frames
from mkdocs_pensieve.generated import GeneratedPage
from mkdocs_pensieve.header import with_header
from mkdocs_pensieve.settings import Settings
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.doctor import Report, examine
from pensieve_docs.errors import PensieveError
from pensieve_docs.site import Site
from pensieve_docs.site.output import Output
from pensieve_docs.system import progress

if TYPE_CHECKING:
    from mkdocs_pensieve.part import Part

NAME = "pensieve-build"

log = logging.getLogger("mkdocs.plugins.pensieve")


class Build(BasePlugin[LegacyConfig]):
    """Registered once for each configuration, by `pensieve build` or else by the first part."""

    site: Site  # From `on_files` on.

    def __init__(self, project: Project, output: Output | None = None) -> None:
        """Only our own commands give `output`. They also print errors their own way."""
        self.project = project
        self.serving = False
        self.prefix: str | None = None
        self.fail_on: str | None = None
        self._output = output
        self._under_mkdocs = output is None
        self._parts: list[Part] = []

    @classmethod
    def of(cls, config: MkDocsConfig) -> Self:
        build = config.plugins.get(NAME)
        if not isinstance(build, cls):
            start = Path(config.config_file_path or config.docs_dir).parent
            build = config.plugins[NAME] = cls(Project.find(start=start))
        return build

    def join(self, part: "Part", *, serving: bool) -> None:
        if part not in self._parts:
            self._parts.append(part)
        self.serving |= serving
        self.fail_on = self.fail_on or part.config.fail_on
        self.prefix = part.config.prefix if self.prefix is None else self.prefix

    @cached_property
    def corpus(self) -> Corpus:
        """A part may assign another one in its `on_config`."""
        return Corpus.load(self.project)

    @cached_property
    def report(self) -> Report:
        return examine(self.corpus)

    @property
    def threshold(self) -> str:
        return self.fail_on or "must-fix"

    @event_priority(80)
    def on_config(self, config: MkDocsConfig) -> None:
        self._settings = Settings(config, self.corpus)
        self._settings.prepare()

    # Late, so that pages which other plugins generate count as the host's.
    @event_priority(-75)
    def on_files(self, files: Files, config: MkDocsConfig) -> Files:
        self._settings.keep_notes_out_of(files)
        self.site = site = Site(
            self._settings.publication(files, self.prefix),
            lambda: self.report,
            name=html.unescape(config.site_name),
            url=config.site_url or "",
            serving=self.serving,
            has_note_pages=any(part.makes_note_pages for part in self._parts),
        )
        progress.stage("Laying out", len(site.publication.notes))
        site.add_stylesheet("assets/base.css")
        site.add_stylesheet("assets/palette.css")
        # A note's page holds what the other parts put in its slots, so it is made last.
        for part in sorted(self._parts, key=lambda part: part.makes_note_pages):
            part.contribute(site)
        self._settings.link_assets(site)

        self._host_paths = [file.dest_uri for file in files if file.inclusion.is_in_serve()]
        self._pages = generated.Pages(site, config)
        self._output = self._output or Output(Path(config.site_dir))
        return self._pages.added_to(files)

    @event_priority(50)
    def on_nav(self, nav: Navigation, config: MkDocsConfig, files: Files) -> Navigation:
        self._nav = navigation.extended(nav, self._pages, self.site, config)
        self.output.sweep()
        return self._nav

    @event_priority(-100)
    def on_env(self, env: Environment, config: MkDocsConfig, files: Files) -> None:
        site = self.site
        site.refuse_collisions(self._host_paths)
        frames = Frames(env, config, self._nav, site)
        unchanged = self.output.plan(site, self._pages.frame_in(frames))
        self._pages.skip(unchanged)

    @event_priority(100)
    def on_post_page(self, output: str, page: Page, config: MkDocsConfig) -> str:
        if not isinstance(page, GeneratedPage):
            return with_header(output, self.site, page.url)
        self.output.advance()
        return output if page.frame else with_header(output, self.site, page.url, ours=True)

    def on_post_template(self, output: str, template_name: str, config: MkDocsConfig) -> str:
        return with_header(output, self.site, "") if template_name == "404.html" else output

    @event_priority(100)
    def on_post_build(self, config: MkDocsConfig) -> None:
        self._pages.close()
        self.output.finish()

    def on_build_error(self, error: Exception) -> None:
        if hasattr(self, "_pages"):
            self._pages.close()
            self.output.close()
        if self._under_mkdocs and isinstance(error, PensieveError):
            log.error(error)
            raise Abort("Aborted by the pensieve plugin.")

    @event_priority(100)
    def on_serve(
        self, server: LiveReloadServer, config: MkDocsConfig, builder: Callable[[], None]
    ) -> None:
        watcher.watch_notes(server, config, self.project)

    @property
    def output(self) -> Output:
        assert self._output, "There is none before `on_files`."
        return self._output
