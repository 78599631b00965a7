"""Search: an index in many small files, of which a query loads a few."""

from pensieve_docs.site.search.publish import HostPage, add_index, add_interface

__all__ = ["HostPage", "add_index", "add_interface"]
