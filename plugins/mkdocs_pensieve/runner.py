"""Building and serving from Python, with or without a `mkdocs.yml`."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from markupsafe import Markup
from mkdocs.commands import build as mkdocs_build
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException

from mkdocs_pensieve.build import NAME, Build, Part, enable
from mkdocs_pensieve.doctor import DoctorPlugin, FindingsError
from mkdocs_pensieve.settings import Configuration, remove_empty_docs_dir, site_url
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.doctor import Finding, Report
from pensieve_docs.doctor.formats import text
from pensieve_docs.errors import PensieveError
from pensieve_docs.site import Site
from pensieve_docs.site.output import Output, owned_output
from pensieve_docs.text.escape import terminal_text

_NOT_BUILT = (
    "The site was not built. Fix these findings, accept all but credentials with "
    "`pensieve doctor --write-baseline`, or pass `--fail-on never`."
)

_LINK = Markup('<a class="pv-back" href="%s">← %s</a>')


class Built(NamedTuple):
    """The result of `pensieve build`."""

    folder: Path
    report: Report
    failures: Sequence[Finding] = ()  # If there are any, nothing was written.
    pages: int = 0
    written: int = 0  # How many of the pages had changed.
    left_out: Sequence[str] = ()  # A sentence for each folder or attachment.

    @property
    def out(self) -> str:
        """The folder as JSON names it: from the project's root, if it is inside."""
        project = self.report.corpus.project
        if self.folder.is_relative_to(project.root):
            return project.relative(self.folder)
        return self.folder.as_posix()

    def as_text(self) -> str:
        verdict = text.verdict(self.report)
        if self.failures:
            return f"{text.describe(self.failures)}\n{verdict}\n{_NOT_BUILT}"
        done = f"Built {self.pages:,} pages in {self.out} ({self.written:,} written)."
        return "\n".join([verdict, *map(terminal_text, [*self.left_out, done])])

    def as_json(self) -> dict[str, Any]:
        counts = {"pages": self.pages, "written": self.written, "left_out": list(self.left_out)}
        return {"built": not self.failures, "out": self.out, **counts, **self.report.as_json()}


def build_site(
    project: Project,
    out: Path | None = None,
    *,
    fail_on: str | None = None,
    parts: Sequence[Part] = (),
    corpus: Corpus | None = None,
    back_to: str | None = None,
) -> Built:
    """Bring `out` up to date. `parts` join the configured ones; `corpus` replaces the disk's.

    With `back_to`, the address of a site that this one lives in, only the notes are built.
    """
    corpus = corpus or Corpus.load(project, for_pages=True)
    corpus.require_folder()
    with _plain_errors(), ExitStack() as cleanup:
        cleanup.callback(remove_empty_docs_dir, project)  # A forked process would leave it behind.
        configuration = Configuration(corpus)
        if out and not back_to:
            back_to = configuration.back_link_from(out)
        if back_to:
            config = configuration.load_notes_only()
            parts = [*parts, LinkBackPlugin(back_to)]
        else:
            config = configuration.load()
        if not out:
            out = Path(config.site_dir) if config.config_file_path else project.state_path("site")
        with owned_output(project, out, sources=Path(config.docs_dir)) as output:
            build = _prepare(config, corpus, output, fail_on, parts)
            cleanup.enter_context(_started(config, "build"))
            try:
                _run(config)
            except FindingsError as error:
                return Built(output.folder, build.report, error.failures)
    pages = len(build.site.pages)
    left_out = list(dict.fromkeys(build.site.notices))
    return Built(output.folder, build.report, (), pages, pages - output.skipped_pages, left_out)


def serve_site(
    project: Project,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    fail_on: str | None = None,
    on_built: Callable[[str, Built | PensieveError], None],
) -> None:
    """Serve until interrupted. `on_built` gets the address and the outcome of every build."""
    from mkdocs.livereload import LiveReloadServer

    from mkdocs_pensieve.live_reload import survive_errors

    def rebuild() -> MkDocsConfig:
        corpus = Corpus.load(project, for_pages=True)
        corpus.require_folder()
        with _plain_errors():
            config = Configuration(corpus).load()
            config.site_url = server.url
            output = Output(folder, record=folder.with_name("record"))
            build = _prepare(config, corpus, output, fail_on, ())
            build.serving, build.host = True, host
            _run(config)
        failures = build.report.build_failures(build.threshold)
        on_built(server.url, Built(folder, build.report, failures))
        return config

    def rebuild_only() -> None:
        rebuild()

    corpus = Corpus.load(project)
    corpus.require_folder()
    with _plain_errors():
        first = Configuration(corpus).load()
        mount = urlsplit(site_url(first, corpus) or "/").path
    # MkDocs keeps plugins from one build to the next, so they are started and shut down once.
    with TemporaryDirectory(prefix="pensieve-") as temporary, _started(first, "serve"):
        folder = Path(temporary, "site")
        server = LiveReloadServer(rebuild_only, host, port, str(folder), mount)
        server.error_handler = lambda code: Path(server.root, "404.html").read_bytes()
        try:
            config = rebuild()
            for path in (config.docs_dir, config.config_file_path, config.theme.custom_dir):
                if path:
                    server.watch(path)
            config.plugins.on_serve(server, config=config, builder=rebuild_only)
            survive_errors(server, lambda error: on_built(server.url, error))
            for path in config.watch:
                server.watch(path)
            with suppress(KeyboardInterrupt), _listening_errors(f"{host}:{port}"):
                server.serve()
        finally:
            server.shutdown()


@contextmanager
def _listening_errors(address: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"Cannot listen on {address}: {error.strerror}."
        raise PensieveError(cause, "Choose another address with `--host` or `--port`.") from None


def _prepare(
    config: MkDocsConfig, corpus: Corpus, output: Output, fail_on: str | None, parts: Sequence[Part]
) -> Build:
    config.site_dir = str(output.folder)
    build = config.plugins[NAME] = Build(corpus.project, output)
    build.corpus, build.fail_on = corpus, fail_on
    for part in (DoctorPlugin(), *parts):
        is_configured = any(type(other) is type(part) for other in config.plugins.values())
        if not is_configured:
            name = type(part).__name__.removesuffix("Plugin").lower()
            enable(config, f"pensieve-{name}", part)
    return build


@contextmanager
def _started(config: MkDocsConfig, command: Literal["build", "serve"]) -> Iterator[None]:
    with _plain_errors():
        config.plugins.on_startup(command=command, dirty=False)
    try:
        yield
    finally:
        config.plugins.on_shutdown()


def _run(config: MkDocsConfig) -> None:
    # A "dirty" build is how MkDocs leaves the output folder to us. Ours is exact all the same.
    def is_news(record: logging.LogRecord) -> bool:
        return not record.getMessage().startswith("A 'dirty' build")

    mkdocs_build.log.addFilter(is_news)
    try:
        mkdocs_build.build(config, dirty=True)
    finally:
        mkdocs_build.log.removeFilter(is_news)


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.warnings: list[str] = []
        self.errors: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        messages = self.errors if record.levelno >= logging.ERROR else self.warnings
        messages.append(record.getMessage())


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Make one error of the cause that MkDocs logs and its abort, and pass warnings on."""
    logger, logged = logging.getLogger("mkdocs"), _Collector()
    logger.addHandler(logged)
    try:
        yield
    except MkDocsException as error:
        cause = "\n".join([*logged.errors, error.message])
        raise PensieveError(cause, "Check mkdocs.yml.") from None
    finally:
        logger.removeHandler(logged)
        for warning in logged.warnings:
            print(f"warning: {warning}", file=sys.stderr)


class LinkBackPlugin(Part):
    """The way out of our site, when it lives inside one that another generator builds."""

    def __init__(self, address: str) -> None:
        """Take a full address, a path from the server's root, or a path from our own."""
        scheme = urlsplit(address.partition("/")[0]).scheme
        if scheme not in ("", "http", "https"):
            raise PensieveError(
                f"`{address}` is not the address of a site.",
                "Give one that starts with https://, or a path such as `../`.",
            )
        self._address = address
        self._is_relative = not scheme and not address.startswith("/")

    def contribute(self, site: Site) -> None:
        label = site.publication.strings["back"]

        def link(root: str) -> str:
            start = root if self._is_relative else ""
            return str(_LINK % (start + self._address, label))

        site.add_to_header(link)
