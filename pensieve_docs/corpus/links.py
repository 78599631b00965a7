"""The syntax of links: finding candidates in Markdown source, and the labels that type them."""

import html
import re
from collections.abc import Iterator
from urllib.parse import unquote

from pensieve_docs.corpus.comments import HIDDEN
from pensieve_docs.corpus.note import Link
from pensieve_docs.schema import SCHEMA

# Cursor writes `mdc:` before a path from the root of the project.
_RELATIVE = r"(?!(?!mdc:)[A-Za-z][A-Za-z0-9+.-]{0,30}:|//)"
_BARE = r"(?>(?:[^\s()<>`|\\]|\\\S|\([^\s()<>`|]{0,200}\)){1,1000})"
_CODE = r"`[^`\[\]\n]{1,200}`"  # As in a link to a heading that is code.
_ANGLED = r"[^<>`|\n]{1,1000}+(?=>)"

# Each alternative starts with a literal, which lets `re` skip ahead. The parser has the last word
# on whether a candidate is a link; every repetition is bounded so that the search stays linear.
_CANDIDATE = re.compile(
    rf"""
      \[(?<!\\\[)\[(?P<wiki>(?>(?:[^\[\]`|\n\\]|\\(?!\|)|{_CODE}){{1,500}}))
        (?:\\?\|(?P<label>(?>(?:[^\[\]`\n]|{_CODE}){{0,500}})))?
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
_DEFINITION = re.compile(r"(?:[ \t>]|[-*+] ){0,200}\[[^\^\[\]][^\[\]]{0,999}\]:")
# A backslash before `.`, `/` or another backslash belongs to a Windows path.
_ESCAPE = re.compile(r"\\([!-\-:-@\[\]_`{-~])")
_MEMORY = re.compile(r"(?<![\w`/])(`?)mem:(?P<wiki>[\w/-]+(?:\.[\w-]+)*)\1(?!`)")
_INTRODUCES_EXAMPLE = re.compile(r"\be\.g\.|\bfor example\b|\b(?:references?|names?) like\b|例如")
_LONGEST_SENTENCE = 120


def find(text: str) -> Iterator[re.Match[str]]:
    """Yield whatever looks like a link.

    The parser has the last word, since it may stand in code.
    """
    for match in _CANDIDATE.finditer(text):
        if match["wiki"]:
            if match["wiki"].strip(f" \t{HIDDEN}") and not _opens_inside_code(match):
                yield match
        elif not is_definition(match) or _has_reference_name(match):
            yield match


def find_memories(text: str) -> Iterator[re.Match[str]]:
    """Find Serena's `mem:name`, less the examples in its guide, which name nothing."""
    for match in _MEMORY.finditer(text):
        before = text[max(match.start() - _LONGEST_SENTENCE, 0) : match.start()]
        if not _INTRODUCES_EXAMPLE.search(before.rpartition("\n")[2]):
            yield match


def is_wikilink(match: re.Match[str]) -> bool:
    return match.lastgroup in ("wiki", "label")


def is_definition(match: re.Match[str]) -> bool:
    return match.lastgroup in ("defined", "defined_angled")


def span_of(match: re.Match[str]) -> tuple[int, int]:
    """Return what a marker stands in for: all of a wikilink, or another link's destination."""
    if not is_wikilink(match):
        return match.span(match.lastgroup or 0)
    start, end = match.span()
    return (start - 1, end) if is_embed(match) else (start, end)


def is_embed(wikilink: re.Match[str]) -> bool:
    text, start = wikilink.string, wikilink.start()
    return text.endswith("!", 0, start) and not text.endswith("\\!", 0, start)


def relation_at(rendered: str, position: int) -> str | None:
    """Return the relation whose label opens the rendered HTML at `position`."""
    match = _LABEL.match(rendered, position)
    return _RELATION_OF_LABEL[match[1].lower()] if match else None


def relation_named(field: str) -> str:
    """Return the relation of the links in a field of the frontmatter, such as `based_on`."""
    return _RELATION_OF_LABEL.get(field.lower().replace("_", "-"), "mentions")


def to_link(match: re.Match[str], line: int, relation: str, *, embed: bool) -> Link:
    wiki = is_wikilink(match)
    group = "wiki" if wiki else match.lastgroup or 0
    start = match.start(group) - match.string.rfind("\n", 0, match.start()) - 1
    whole, label = match[group], ""
    if wiki:
        start += len(whole) - len(whole.lstrip())
        whole = whole.strip()
        typed, sign, fragment = whole.partition("#")
        if typed.endswith("\\") and sign:
            typed = typed[:-1]  # A formatter has escaped the `#`.
        typed = typed.rstrip(f" \t{HIDDEN}")
        target, fragment = unescape(typed), unescape(fragment)
        if match.lastgroup == "label":
            label = unescape(match["label"])
    else:
        typed, sign, fragment = whole.partition("#")
        typed = typed.partition("?")[0]
        target, fragment = unquote(html.unescape(unescape(typed))), unquote(unescape(fragment))
        if target.startswith("mdc:"):
            target = "/" + target.removeprefix("mdc:").lstrip("/")
    return Link(
        target=target.replace("\\", "/"),
        fragment=fragment.strip(),
        label=label.strip(),
        relation=relation,
        wiki=wiki,
        embed=embed,
        line=line,
        start=start,
        end=start + len(typed),
        typed=whole if wiki and sign and typed else "",
    )


def unescape(typed: str) -> str:
    """Remove comments, and Markdown's escapes, which formatters add."""
    if "\\" in typed:
        typed = _ESCAPE.sub(r"\1", typed)
    return typed.replace(HIDDEN, "")


def _opens_inside_code(wikilink: re.Match[str]) -> bool:
    """Return whether the brackets stand in two code spans, as in "type `[[` and then `]]`"."""
    name, backtick, _ = wikilink["wiki"].partition("`")
    if not backtick:
        return False
    return "#" not in name or wikilink.string.endswith("`", 0, wikilink.start())


def _has_reference_name(definition: re.Match[str]) -> bool:
    """Return whether `[name]` opens the line: `list[0]: a.md` defines nothing."""
    text, bracket = definition.string, definition.start()
    return bool(_DEFINITION.fullmatch(text, text.rfind("\n", 0, bracket) + 1, bracket + 2))
