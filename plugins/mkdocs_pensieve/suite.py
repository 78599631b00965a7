"""`pensieve`: every part that a site needs."""

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import event_priority

from mkdocs_pensieve.activity import ActivityPlugin
from mkdocs_pensieve.doctor import DoctorPlugin
from mkdocs_pensieve.graph import GraphPlugin
from mkdocs_pensieve.pages import PagesPlugin
from mkdocs_pensieve.part import Part, enable
from mkdocs_pensieve.search import SearchPlugin

_PARTS: dict[str, type[Part]] = {
    "pensieve-doctor": DoctorPlugin,
    "pensieve-pages": PagesPlugin,
    "pensieve-graph": GraphPlugin,
    "pensieve-search": SearchPlugin,
    "pensieve-activity": ActivityPlugin,
}


class SuitePlugin(Part):
    @event_priority(100)
    def on_config(self, config: MkDocsConfig) -> None:
        super().on_config(config)
        for name, part in _PARTS.items():
            if name not in config.plugins:
                enable(config, name, part())
