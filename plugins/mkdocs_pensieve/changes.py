"""`pensieve-changes`: turns a build into a preview of the changes since a revision."""

from pathlib import Path

from mkdocs.config import config_options as options
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import event_priority

from mkdocs_pensieve.part import Options, Part
from mkdocs_pensieve.runner import Built, build_site
from pensieve_docs.changes import Comparison, compare, page
from pensieve_docs.changes.redaction import public
from pensieve_docs.errors import PensieveError
from pensieve_docs.site import Site
from pensieve_docs.tools.ci_contract import ENTRY_PAGE


class ChangesOptions(Options):
    base = options.Optional(options.Type(str))


class PreviewPlugin(Part):
    """Adds a comparison that is already made. It must be public."""

    def __init__(self, comparison: Comparison | None = None) -> None:
        self.comparison = comparison

    def contribute(self, site: Site) -> None:
        if self.comparison:
            page.add_changes(site, self.comparison)

    def on_post_build(self, config: MkDocsConfig) -> None:
        if self.comparison:
            # Outside the prefix, which a pipeline does not know.
            html = self.build.site.templates.get_template("changes/entry.html").render()
            Path(config.site_dir, ENTRY_PAGE).write_text(html, encoding="utf-8")


class ChangesPlugin(PreviewPlugin):
    """Without `base` it does nothing, so that `base: !ENV NAME` can switch it on."""

    config_class = ChangesOptions

    @event_priority(90)
    def on_config(self, config: MkDocsConfig) -> None:
        super().on_config(config)
        self.comparison = None
        overruled = any(type(plugin) is PreviewPlugin for plugin in config.plugins.values())
        if self.config["base"] and not overruled:
            try:
                self.comparison = public(compare(self.build.project, self.config["base"]))
            except PensieveError as error:
                raise PluginError(str(error)) from None
            self.build.corpus, self.build.fail_on = self.comparison.after, "never"


def build_preview(comparison: Comparison, out: Path | None = None) -> Built:
    """Build the site of the comparison's head, whatever the doctor says of it."""
    comparison = public(comparison)
    corpus, parts = comparison.after, [PreviewPlugin(comparison)]
    if not corpus.exists:  # The change deletes the folder, and that most of all needs a look.
        corpus = corpus.with_changes({corpus.path(".gitkeep"): b""})
    out = out or corpus.project.state_path("preview")
    return build_site(corpus.project, out, fail_on="never", parts=parts, corpus=corpus)
