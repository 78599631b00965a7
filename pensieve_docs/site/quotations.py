"""One line of a note, to show on another page."""

import re
from html import escape

from markupsafe import Markup

from pensieve_docs.corpus import Corpus, Note, hidden_text
from pensieve_docs.corpus.markdown import Document
from pensieve_docs.site.sanitiser import plain_text

_LONGEST = 400  # Characters: a long sentence, not a whole paragraph on one line.
_CODE_SPAN = re.compile(r"<code>(.*?)</code>", re.DOTALL)
_CELL_BORDER = re.compile(r"\s*(?<!\\)\|\s*")


def quoted_line(corpus: Corpus, note: Note, number: int) -> Markup:
    """The line as a reader sees it, with code as code. Empty for frontmatter and comments."""
    body = hidden_text.blanked(corpus.body(note))
    lines = body.split("\n")
    line = lines[number - 1].strip() if 0 < number <= len(lines) else ""
    if len(line) > _LONGEST:
        line = f"{line[:_LONGEST]}…"
    if any(first <= number <= last for first, last in note.code_lines):
        return Markup("<code>%s</code>") % line
    if line.startswith("|"):
        line = _CELL_BORDER.sub(" · ", line.strip("| "))
    # Prose and code alternate.
    pieces = [escape(plain_text(piece)) for piece in _CODE_SPAN.split(Document(line).html())]
    pieces[1::2] = [f"<code>{piece}</code>" for piece in pieces[1::2]]
    return Markup("".join(pieces).strip())
