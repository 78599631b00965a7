"""Edits from bytes to bytes, which leave alone every byte that they are not about.

Each takes a file that `corpus.file_text.decode` accepts, and counts lines and columns as it does.
"""

from pensieve_docs.tools.editor.completion import Dates, fill_frontmatter, git_dates
from pensieve_docs.tools.editor.fields import field_text, fields_of, set_fields, standardise
from pensieve_docs.tools.editor.splice import (
    Span,
    append,
    holds_lines,
    replace_lines,
    replace_spans,
)

__all__ = [
    "Dates",
    "Span",
    "append",
    "field_text",
    "fields_of",
    "fill_frontmatter",
    "git_dates",
    "holds_lines",
    "replace_lines",
    "replace_spans",
    "set_fields",
    "standardise",
]
