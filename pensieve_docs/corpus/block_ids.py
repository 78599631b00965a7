"""The names by which links point to a block: Obsidian's `^name`, and Sphinx's `(label)=`."""

import re

_BLOCKS = r"p|li|[uo]l|blockquote|table|pre"
_ID = r"\^(?P<id>[A-Za-z0-9-]{1,100}+)"
_HAS_ID = re.compile(rf"{_ID}(?:</(?:p|li|td)>|\n<[uo]l)")
# An id below a block, or in the row that it makes below a table; a block's opening or closing tag;
# or an id at the end of a line, where it may touch the marker of an embed.
_TAG_OR_ID = re.compile(
    rf"""
      <p\ data-sourcepos[^<>]*>\^(?P<below>[A-Za-z0-9-]{{1,100}}+)</p>
    | <tr[^<>]*>\n<td[^<>]*>\^(?P<last_row>[A-Za-z0-9-]{{1,100}}+)</td>\n
      (?>(?:<td[^<>]*></td>\n)*)</tr>
    | <(?P<opening>{_BLOCKS})\ data-sourcepos[^<>]*(?=>)
    | </(?P<closing>{_BLOCKS})>
    | (?P<gap>[ \n]|(?<=\dz)){_ID}(?=</(?:p|li)>(?P<ends_quote>\n</blockquote>)?|\n<[uo]l)
    """,
    re.VERBOSE,
)
# Outside a vault, "press ^C" and "needs React ^18" are words of the sentence.
_READS_AS_TEXT = re.compile(r".{1,2}|\d{1,5}")
_LABEL = re.compile(r"\(([^\W_][\w.:/-]{0,99}+)\)=(?:\n|(?=</p>))")
_OPENING_LABELS = re.compile(rf"<p data-sourcepos[^<>]*>(?:{_LABEL.pattern})+")


def attach_labels(rendered: str) -> tuple[str, list[str]]:
    """Turn each `(label)=` that opens a paragraph into an anchor. Also return those labels."""
    labels: list[str] = []

    def to_anchors(opening: re.Match[str]) -> str:
        paragraph = rendered[opening.start() : opening.end() + len("</p>")]
        labels.extend(_LABEL.findall(paragraph))
        return re.sub(r"\((.+)\)=\n?", r'<a id="\1"></a>', opening[0])

    return _OPENING_LABELS.sub(to_anchors, rendered), labels


def attach(rendered: str, *, in_vault: bool) -> tuple[str, list[str]]:
    """Move each name from the text to the `id` of its block. Also returns those ids."""
    if not _HAS_ID.search(rendered):
        return rendered, []
    pieces: list[str] = []
    ids: dict[int, str] = {}  # By the index of the piece that ends in the block's opening tag.
    open_blocks: list[int] = []
    last_closed, done = None, 0
    for match in _TAG_OR_ID.finditer(rendered):
        pieces.append(rendered[done : match.end()])
        done = match.end()
        if match["opening"]:
            open_blocks.append(len(pieces) - 1)
            continue
        if match["closing"]:
            last_closed = open_blocks.pop() if open_blocks else None
            continue

        name = match["below"] or match["last_row"] or match["id"]
        if match["below"]:
            block = last_closed
        elif match["gap"] == "\n" and match["ends_quote"] and len(open_blocks) > 1:
            block = open_blocks[-2]  # On the line below a quote, it names the whole quote.
        else:
            block = open_blocks[-1] if open_blocks else None
        if block is None or block in ids:
            continue
        ids[block] = f"^{name}"
        if in_vault or not _READS_AS_TEXT.fullmatch(name):
            pieces[-1] = pieces[-1].removesuffix(match[0])
    for block, anchor in ids.items():
        pieces[block] += f' id="{anchor}"'
    return "".join([*pieces, rendered[done:]]), list(ids.values())
