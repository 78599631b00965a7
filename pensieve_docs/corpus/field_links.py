"""Links in the frontmatter, such as `see: "[[pool_size]]"`."""

import re
from collections.abc import Iterator

from pensieve_docs.corpus import comments, links
from pensieve_docs.corpus.frontmatter import Block
from pensieve_docs.corpus.note import Link
from pensieve_docs.schema import FIELD_SCHEMAS

# These hold names, patterns, or keys that are checked and rewritten on their own.
_WITHOUT_LINKS = {*FIELD_SCHEMAS, "guards", "globs", "paths", "applyTo"} - {"description"}
_UP_TO_COMMENT = re.compile(r"""(?>(?:"[^"]*"|'[^']*'|\[\[[^\[\]]*\]\]|(?<=\S)#|[^#])*)""")
_ROW_OF_A_NESTED_LIST = re.compile(r"""[\d\s.-]*|["'].*|.*,.*""")


def links_in_fields(block: Block, text: str) -> Iterator[Link]:
    """A field named like a relation, such as `based_on`, types its links."""
    for field in block.entries:
        if field.name in _WITHOUT_LINKS or "]" not in field.typed:
            continue
        relation = links.relation_named(field.name)
        lines = text.split("\n", field.last_line)
        for number in range(field.first_line, field.last_line + 1):
            line = comments.hidden_in_line(lines[number - 1])
            if field.name != "description" and (value := _UP_TO_COMMENT.match(line)):
                line = value[0]
            for match in filter(_is_link, links.find(line)):
                yield links.to_link(match, number, relation, embed=False)


def _is_link(match: re.Match[str]) -> bool:
    before = match.string[: match.start()]
    if before.count("`") % 2:
        return False
    if not links.is_wikilink(match):
        return match.lastgroup in ("bare", "angled") and "[" in before
    target = match["wiki"]
    if target != target.strip() or target.startswith(":"):
        return False  # A shell's `[[ -f x ]]`, or a pattern's `[[:alpha:]]`.
    is_quoted = '"' in before or "'" in before
    return is_quoted or not _ROW_OF_A_NESTED_LIST.fullmatch(target)
