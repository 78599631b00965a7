"""Reading: from files to an immutable `Corpus` of notes and the links between them."""

from pensieve_docs.corpus.corpus import Corpus
from pensieve_docs.corpus.note import Note
from pensieve_docs.corpus.project import Project

__all__ = ["Corpus", "Note", "Project"]
