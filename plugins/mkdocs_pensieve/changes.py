"""`pensieve-changes`: turns a build into a preview of the changes since a revision."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mkdocs.config import config_options as options
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import event_priority

from mkdocs_pensieve.build import Options, Part
from mkdocs_pensieve.runner import Built, build_site
from pensieve_docs.changes import Comparison, compare, preview_pages
from pensieve_docs.changes.phrases import headline
from pensieve_docs.changes.redaction import public
from pensieve_docs.errors import PensieveError
from pensieve_docs.site import Site
from pensieve_docs.tools.admin.ci_pipeline import ENTRY_PAGE


class ChangesOptions(Options):
    base = options.Optional(options.Type(str))


class PreviewPlugin(Part):
    """Adds a comparison that is already made. It must be public."""

    def __init__(self, comparison: Comparison | None = None) -> None:
        self.comparison = comparison

    def contribute(self, site: Site) -> None:
        if self.comparison:
            preview_pages.add_changes(site, self.comparison)

    def on_post_build(self, config: MkDocsConfig) -> None:
        if self.comparison:
            # Outside the prefix, which a pipeline does not know.
            site = self.build.site
            template = site.templates.get_template("changes/entry.html")
            html = template.render(language=site.publication.language)
            Path(config.site_dir, ENTRY_PAGE).write_text(html, encoding="utf-8")


class ChangesPlugin(PreviewPlugin):
    """Without `base` it does nothing, so that `base: !ENV NAME` can switch it on."""

    config_class = ChangesOptions

    @event_priority(90)
    def on_config(self, config: MkDocsConfig) -> None:
        super().on_config(config)
        self.comparison = None
        # `pensieve preview` brings a comparison of its own.
        is_overruled = any(type(plugin) is PreviewPlugin for plugin in config.plugins.values())
        if self.config["base"] and not is_overruled:
            try:
                self.comparison = public(compare(self.build.project, self.config["base"]))
            except PensieveError as error:
                raise PluginError(str(error)) from None
            self.build.corpus, self.build.fail_on = self.comparison.after, "never"


@dataclass(frozen=True)
class Preview:
    """The result of `pensieve preview`."""

    comparison: Comparison
    built: Built

    @property
    def notices(self) -> Sequence[str]:
        return self.comparison.notices

    def as_json(self) -> dict[str, Any]:
        return {"out": self.built.out, "page": ENTRY_PAGE, "status": self.built.report.status}

    def as_text(self) -> str:
        folder = self.built.folder
        if folder.is_relative_to(Path.cwd()):
            folder = folder.relative_to(Path.cwd())
        lines = (
            f"Doctor: {self.built.report.status}.",
            f"Built the preview in {folder.as_posix()}: {headline(self.comparison)}.",
            f"Run `python -m http.server -b 127.0.0.1 -d {shlex.quote(folder.as_posix())}`,",
            f"then open http://127.0.0.1:8000/{ENTRY_PAGE}",
        )
        return "\n".join(lines)


def build_preview(comparison: Comparison, out: Path | None = None) -> Built:
    """Build the site of the comparison's head, whatever the doctor says of it."""
    comparison = public(comparison)
    corpus, parts = comparison.after, [PreviewPlugin(comparison)]
    if not corpus.exists:  # The change deletes the folder, and that most of all needs a look.
        corpus = corpus.with_changes({corpus.path(".gitkeep"): b""})
    out = out or corpus.project.state_path("preview")
    return build_site(corpus.project, out, fail_on="never", parts=parts, corpus=corpus)
