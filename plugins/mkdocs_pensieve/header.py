"""What the parts add to the head and the header of a page, ours or the host's."""

import re

from pensieve_docs.site import Site

_HEADER_END = re.compile(
    r'class="md-header__inner.*?(?=<div class="md-header__source"|</nav>)', re.DOTALL
)
_BODY_START = re.compile(r"<body[^>]*>")


def with_header(html: str, site: Site, url: str, *, ours: bool = False) -> str:
    """Add to the finished page, which works whichever of its templates the user overrides."""
    root = "../" * url.count("/") or "./"
    if ours:
        # Material would ask the repository's host for its number of stars.
        html = html.replace(' data-md-component="source"', "")
        head = "".join(tag(root) for tag in site.head)
        html = html.replace("</head>", f"{head}</head>", 1)
    if not site.header:
        return html
    # Other themes have no header that we know, so there it goes at the top of the page.
    place = _HEADER_END.search(html) or _BODY_START.search(html)
    if not place:
        return html
    additions = "".join(addition(root) for addition in site.header)
    return html[: place.end()] + additions + html[place.end() :]
