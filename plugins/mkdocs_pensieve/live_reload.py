"""Keeping MkDocs's server, and the pages that it has served, alive through any mistake."""

import logging

from mkdocs.exceptions import MkDocsException
from mkdocs.livereload import LiveReloadServer

from pensieve_docs.errors import PensieveError

log = logging.getLogger("mkdocs.plugins.pensieve")


def survive_errors(server: LiveReloadServer) -> None:
    """Go on serving the last site if a rebuild fails. MkDocs would answer no request at all."""
    rebuild = server.builder

    def rebuild_or_tell() -> None:
        try:
            rebuild()
        except (MkDocsException, PensieveError) as error:
            log.error("%s The last site is still served.", error)

    server.builder = rebuild_or_tell


def reload_error_pages(server: LiveReloadServer) -> None:
    """Have a page that was not found reload after each build, since it may exist by then."""
    error_page = server.error_handler

    def reloading_error_page(code: int) -> bytes | None:
        page = error_page(code) or str(code).encode()
        return bytes(server._inject_js_into_html(page, server._visible_epoch))

    server.error_handler = reloading_error_page
