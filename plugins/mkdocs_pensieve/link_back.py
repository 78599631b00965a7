"""The way out of our site, when it lives inside one that another generator builds."""

from urllib.parse import urlsplit

from markupsafe import Markup

from mkdocs_pensieve.part import Part
from pensieve_docs.errors import PensieveError
from pensieve_docs.site import Site

_LINK = Markup('<a class="pv-back" href="%s">← %s</a>')


class LinkBackPlugin(Part):
    def __init__(self, address: str) -> None:
        """`address` is a full one, a path from the server's root, or a path from our own."""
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
