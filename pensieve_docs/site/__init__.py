"""Publishing: what each page and file of the site holds, whatever generator frames it."""

from pensieve_docs.site.publication import Publication
from pensieve_docs.site.site_contents import Lazy, Page, Site

__all__ = ["Lazy", "Page", "Publication", "Site"]
