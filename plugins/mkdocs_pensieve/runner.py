"""Building and serving from Python, with or without a `mkdocs.yml`."""

import html
import io
import logging
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from logging.handlers import BufferingHandler
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from mkdocs.commands import build as mkdocs_build
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException
from mkdocs.livereload import LiveReloadServer

from mkdocs_pensieve.build import NAME, Build
from mkdocs_pensieve.doctor import DoctorPlugin, FindingsError
from mkdocs_pensieve.part import Part, enable
from mkdocs_pensieve.settings import NO_DOCS, as_written, site_url
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.doctor import Finding, Report
from pensieve_docs.errors import PensieveError
from pensieve_docs.site.output import Output
from pensieve_docs.site.ownership import owned_output


class Built(NamedTuple):
    folder: Path
    report: Report
    failures: Sequence[Finding] = ()  # If there are any, nothing was written.
    pages: int = 0
    written: int = 0  # How many of the pages had changed.

    @property
    def out(self) -> str:
        """The folder as JSON names it: from the project's root, if it is inside."""
        project = self.report.corpus.project
        inside = self.folder.is_relative_to(project.root)
        return project.relative(self.folder) if inside else self.folder.as_posix()


def build_site(
    project: Project,
    out: Path | None = None,
    *,
    fail_on: str | None = None,
    parts: Sequence[Part] = (),
    corpus: Corpus | None = None,
) -> Built:
    """Bring `out` up to date. `parts` join the configured ones; `corpus` replaces the disk's."""
    corpus = corpus or Corpus.load(project)
    corpus.require_folder()
    with _plain_errors():
        config = _configuration(corpus)
        if not out:
            out = Path(config.site_dir) if config.config_file_path else project.state_path("site")
        with owned_output(project, out, sources=Path(config.docs_dir)) as output:
            build = _prepare(config, corpus, output, fail_on, parts)
            try:
                _run(config, "build")
            except FindingsError as error:
                return Built(output.folder, build.report, error.failures)
    pages = len(build.site.pages)
    return Built(output.folder, build.report, (), pages, pages - output.skipped_pages)


def serve_site(
    project: Project,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    fail_on: str | None = None,
    on_built: Callable[[str, Built | PensieveError], None],
) -> None:
    """Serve until interrupted. `on_built` gets the address and the outcome of every build."""

    def rebuild() -> MkDocsConfig:
        corpus = Corpus.load(project)
        with _plain_errors():
            config = _configuration(corpus)
            config.site_url = server.url
            output = Output(folder, record=folder.with_name("record"))
            build = _prepare(config, corpus, output, fail_on, ())
            build.serving = True
            _run(config, "serve")
        on_built(server.url, Built(folder, build.report, build.report.failures(build.threshold)))
        return config

    def rebuild_or_tell() -> None:
        try:
            rebuild()
        except PensieveError as error:
            on_built(server.url, error)

    corpus = Corpus.load(project)
    corpus.require_folder()
    with _plain_errors():
        mount = urlsplit(site_url(_configuration(corpus), corpus) or "/").path
    with TemporaryDirectory(prefix="pensieve-") as temporary:
        folder = Path(temporary, "site")
        server = LiveReloadServer(rebuild_or_tell, host, port, str(folder), mount)
        server.error_handler = lambda code: (folder / "404.html").read_bytes()
        try:
            config = rebuild()
            config.plugins.on_serve(server, config=config, builder=rebuild_or_tell)
            own = config.docs_dir, config.config_file_path, config.theme.custom_dir, *config.watch
            for path in dict.fromkeys(filter(None, own)):
                server.watch(path)
            with suppress(KeyboardInterrupt):
                _listen(server, f"{host}:{port}")
        finally:
            server.shutdown()


def _listen(server: LiveReloadServer, address: str) -> None:
    try:
        server.serve()
    except OSError as error:
        cause = f"Cannot listen on {address}: {error.strerror}."
        raise PensieveError(cause, "Choose another address with `--host` or `--port`.") from None


def _configuration(corpus: Corpus) -> MkDocsConfig:
    """The project's own `mkdocs.yml` if it enables us, else one that needs no file."""
    root = corpus.project.root
    for file in (root / "mkdocs.yml", root / "mkdocs.yaml"):
        # One that is about other docs need not even be valid here.
        is_candidate = file.is_file() and re.search(rb"pensieve|INHERIT", file.read_bytes())
        written = as_written(file) if is_candidate else {}
        if _enables_us(written.get("plugins")):
            has_docs = "docs_dir" in written or (root / "docs").is_dir()
            return load_config(str(file), docs_dir=None if has_docs else NO_DOCS)
    name = html.escape(corpus.config.site.name or root.name)
    return load_config(
        io.StringIO("{}"), site_name=name, theme="material", docs_dir=NO_DOCS, plugins=["pensieve"]
    )


def _enables_us(plugins: Any) -> bool:
    # `plugins: pensieve` means us too. MkDocs then says that it must be a list.
    listed = plugins if isinstance(plugins, list | dict) else [plugins]
    names = (next(iter(each), "") if isinstance(each, dict) else each for each in listed)
    return any(name in ("pensieve", "pensieve-pages") for name in names)


def _prepare(
    config: MkDocsConfig, corpus: Corpus, output: Output, fail_on: str | None, parts: Sequence[Part]
) -> Build:
    config.site_dir = str(output.folder)
    build = config.plugins[NAME] = Build(corpus.project, output)
    build.corpus, build.fail_on = corpus, fail_on
    for part in (DoctorPlugin(), *parts):
        if not any(type(other) is type(part) for other in config.plugins.values()):
            enable(config, f"pensieve-{type(part).__name__.removesuffix('Plugin').lower()}", part)
    return build


def _run(config: MkDocsConfig, command: Any) -> None:
    # A "dirty" build is how MkDocs leaves the output folder to us. Ours is exact all the same.
    def is_news(record: logging.LogRecord) -> bool:
        return not record.getMessage().startswith("A 'dirty' build")

    mkdocs_build.log.addFilter(is_news)
    config.plugins.on_startup(command=command, dirty=False)
    try:
        mkdocs_build.build(config, dirty=True)
    finally:
        config.plugins.on_shutdown()
        mkdocs_build.log.removeFilter(is_news)


@contextmanager
def _plain_errors() -> Iterator[None]:
    """MkDocs logs a cause and then aborts. Make one error of the two, and pass warnings on."""
    logger, logged = logging.getLogger("mkdocs"), BufferingHandler(sys.maxsize)
    logger.addHandler(logged)
    try:
        yield
    except MkDocsException as error:
        causes = [each.getMessage() for each in logged.buffer if each.levelno >= logging.ERROR]
        raise PensieveError("\n".join([*causes, error.message]), "Check mkdocs.yml.") from None
    finally:
        logger.removeHandler(logged)
        for record in logged.buffer:
            if record.levelno == logging.WARNING:
                print(f"warning: {record.getMessage()}", file=sys.stderr)
