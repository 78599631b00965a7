"""`pensieve-graph`: the graph's page, `graph.json` and each note's local graph."""

from mkdocs_pensieve.build import Part
from pensieve_docs.site import Site
from pensieve_docs.site.graph_page import add_graph


class GraphPlugin(Part):
    def contribute(self, site: Site) -> None:
        add_graph(site)
