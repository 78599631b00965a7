"""The syntax of links: finding candidates in Markdown source, and the labels that type them."""

import html
import re
from urllib.parse import unquote

from pensieve_docs.corpus.layout import is_image
from pensieve_docs.corpus.note import Link
from pensieve_docs.schema import SCHEMA

_RELATIVE = r"(?![A-Za-z][A-Za-z0-9+.-]{0,30}:|//)"
_BARE = r"(?>(?:[^\s()<>`|\\]|\\\S|\([^\s()<>`|]{0,200}\)){1,1000})"
_ANGLED = r"[^<>`|\n]{1,1000}+(?=>)"

# Each alternative starts with a literal, which lets `re` skip ahead. The parser has the last word
# on whether a candidate is a link; every repetition is bounded so that the search stays linear.
CANDIDATE = re.compile(
    rf"""
      \[(?<!\\\[)\[(?P<wiki>(?>(?:[^\[\]`|\n\\]|\\(?!\|)){{1,500}}))
        (?:\\?\|(?P<label>(?>(?:[^\[\]`\n]|`[^`\[\]\n]{{1,200}}`){{0,500}})))?
        \]\](?!\((?:https?:|\#|\.{{0,2}}/))
    | \]\([ \t]{{0,9}}(?:<{_RELATIVE}(?P<angled>{_ANGLED})|{_RELATIVE}(?P<bare>{_BARE}))
    | \]:[ \t]{{0,9}}(?:<{_RELATIVE}(?P<defined_angled>{_ANGLED})
        |{_RELATIVE}(?P<defined>(?!\[\[){_BARE})(?=[ \t]*$|[ \t]+["'(]))
    | =(?:(?<=src=)|(?<=href=))["']{_RELATIVE}(?P<attribute>[^"'<>`|\n]{{1,1000}}+)
    """,
    re.VERBOSE | re.MULTILINE,
)

_RELATION_OF_LABEL = {
    label.lower(): name for name, relation in SCHEMA.relations.items() for label in relation.labels
}
_LABEL = re.compile(
    rf"(?>(?:\s|<[^<>]*>)*)(?a:({'|'.join(_RELATION_OF_LABEL)}))"
    r"(?>(?:[ \t]|</[^<>]*>)*)(?:[:：]|\n<[uo]l)",
    re.IGNORECASE,
)
_DEFINITION = re.compile(r"[ \t>]*\[[^\^\[\]][^\[\]]*\]:")


def is_candidate(match: re.Match[str]) -> bool:
    """Rule out what the pattern cannot: blank wikilinks, and `]:` that defines no reference."""
    if match["wiki"]:
        return bool(match["wiki"].strip())
    if match["defined"] or match["defined_angled"]:
        line_start = match.string.rfind("\n", 0, match.start()) + 1
        return bool(_DEFINITION.fullmatch(match.string, line_start, match.start() + 2))
    return True


def span_of(match: re.Match[str]) -> tuple[int, int]:
    """What a marker stands in for: all of a wikilink, or just the destination of another link."""
    if not match["wiki"]:
        return match.span(match.lastgroup or 0)
    start, end = match.span()
    embeds = match.string[start - 1 : start] == "!" and is_image(match["wiki"].strip())
    return start - bool(embeds), end


def relation_at(rendered: str, position: int) -> str | None:
    """The relation whose label opens the rendered HTML at `position`."""
    match = _LABEL.match(rendered, position)
    return _RELATION_OF_LABEL[match[1].lower()] if match else None


def to_link(match: re.Match[str], line: int, relation: str, *, embed: bool) -> Link:
    wiki = bool(match["wiki"])
    group = "wiki" if wiki else match.lastgroup or 0
    typed, _, fragment = match[group].partition("#")
    start = match.start(group) - match.string.rfind("\n", 0, match.start()) - 1
    if wiki:
        start += len(typed) - len(typed.lstrip())
        target = typed = typed.strip()
    else:
        typed = typed.partition("?")[0]
        unescaped = re.sub(r"\\([!-\-:-@\[\]_{-~])", r"\1", typed)
        target, fragment = unquote(html.unescape(unescaped)), unquote(fragment)
    return Link(
        target=target.replace("\\", "/"),
        fragment=fragment.strip(),
        label=(match["label"] or "").replace("\\|", "|").strip(),
        relation=relation,
        wiki=wiki,
        embed=embed,
        line=line,
        start=start,
        end=start + len(typed),
    )
