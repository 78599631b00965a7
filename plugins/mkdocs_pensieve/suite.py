"""`pensieve`: every part that a site needs, with the learnings and the Activity page."""

import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, ClassVar
from urllib.parse import parse_qs, unquote
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import event_priority

from mkdocs_pensieve.build import Part, enable
from mkdocs_pensieve.doctor import DoctorPlugin
from mkdocs_pensieve.graph import GraphPlugin
from mkdocs_pensieve.pages import PagesPlugin
from mkdocs_pensieve.search import SearchPlugin
from pensieve_docs.site import Site

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer

_HEADERS = [("Content-Type", "text/html; charset=utf-8"), ("Cache-Control", "no-store")]


class ActivityPlugin(Part):
    """The learnings, if `config.toml` publishes them, and while serving the Activity page."""

    # Each build has a plugin of its own, and only the first of them meets the server.
    _latest: ClassVar[tuple[Site, float]]  # With the time at which it was built.

    def contribute(self, site: Site) -> None:
        if site.publication.corpus.config.site.learnings:
            from pensieve_docs.site.learnings import add_learnings_pages

            add_learnings_pages(site)
        if site.serving:
            from pensieve_docs.site.activity import add_activity_page

            add_activity_page(site)
            ActivityPlugin._latest = site, time.time()

    def on_serve(
        self, server: "LiveReloadServer", config: MkDocsConfig, builder: Callable[[], None]
    ) -> None:
        server.set_app(_filling(server.serve_request, lambda: self._latest, server.mount_path))


def _filling(
    files: WSGIApplication, latest: Callable[[], tuple[Site, float]], mount: str
) -> WSGIApplication:
    """Fill the Activity page's frame, and answer its script's `?since=REVISION`."""
    from pensieve_docs.site import activity

    def application(environ: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        site, built = latest()
        address = unquote(mount + site.publication.file_url(f"{activity.PATH}/"), "latin-1")
        if environ["PATH_INFO"].removesuffix("index.html") != address:
            return files(environ, respond)
        since = parse_qs(environ.get("QUERY_STRING", "")).get("since")
        if since == [activity.revision(site.publication.corpus.project, built)]:
            page = b""  # No news is an empty 200, since MkDocs logs every other status.
        else:
            page = activity.content(site, built).encode(errors="replace")
        if not since:
            frame = b"".join(files(environ, _ignore_response))
            page = frame.replace(activity.PLACEHOLDER.encode(), page)
        respond("200 OK", list(_HEADERS))
        return [page]

    return application


def _ignore_response(*_: object, **__: object) -> Callable[[bytes], object]:
    """Stand in for WSGI's `start_response`, where only the body is wanted."""
    return len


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
