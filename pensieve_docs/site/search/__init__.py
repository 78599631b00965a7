"""Search: an index in many small files, of which a query loads a few."""

from pensieve_docs.site.search.publish import FOLDER, HostPage, add_interface, index_of

__all__ = ["FOLDER", "HostPage", "add_interface", "index_of"]
