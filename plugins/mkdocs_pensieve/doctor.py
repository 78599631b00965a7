"""`pensieve-doctor`: a build fails when the knowledge is broken."""

from collections.abc import Sequence

import click
from mkdocs.config.defaults import MkDocsConfig

from mkdocs_pensieve.build import Part, log
from pensieve_docs.doctor import Finding
from pensieve_docs.doctor.formats import text
from pensieve_docs.errors import PensieveError
from pensieve_docs.site import Site, health


class FindingsError(PensieveError):
    def __init__(self, failures: Sequence[Finding]) -> None:
        super().__init__(
            f"These findings fail the build:\n{click.unstyle(text.describe(failures))}",
            "Fix them, accept all but credentials with `pensieve doctor --write-baseline`, "
            "or set the plugin's `fail_on` to `never`.",
        )
        self.failures = failures


class DoctorPlugin(Part):
    """Checks the notes before any output changes, so that a failed build leaves the last site."""

    def on_pre_build(self, config: MkDocsConfig) -> None:
        if not self.build.is_our_command:  # MkDocs's commands empty the output next.
            self._check()

    def contribute(self, site: Site) -> None:
        if self.build.is_our_command:  # By now, another core is making the search index.
            self._check()
        health.show_on_notes(site, self._failures)

    def _check(self) -> None:
        report = self.build.report
        self._failures = report.build_failures(self.build.threshold)
        if self._failures and not self.build.serving:
            raise FindingsError(self._failures)
        # Not a warning, which `--strict` would turn into a failure.
        if self._failures:
            log.info(click.unstyle(text.describe(self._failures)))
        log.info(click.unstyle(text.verdict(report)))
