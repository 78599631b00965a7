"""The graph of all notes, and of each note's neighbours."""

from pensieve_docs.site.graph.network import Edge, Node
from pensieve_docs.site.graph.page import add_graph, embed_graph

__all__ = ["Edge", "Node", "add_graph", "embed_graph"]
