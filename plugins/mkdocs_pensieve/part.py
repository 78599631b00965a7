"""What the parts of the suite have in common."""

from typing import Literal

from mkdocs.config import config_options as options
from mkdocs.config.base import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import BasePlugin, event_priority

from mkdocs_pensieve.build import Build, Turn
from pensieve_docs.doctor import FAIL_ON
from pensieve_docs.site import Site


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
