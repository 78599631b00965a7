"""Publishing: what each page and file of the site holds, whatever generator frames it."""

from pensieve_docs.site.contents import Lazy, Page, Site
from pensieve_docs.site.publication import Publication

__all__ = ["Lazy", "Page", "Publication", "Site"]
