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
        \]\](?!\((?:\#|[^\s()]{{0,300}}(?:/|:\S|\.[A-Za-z])))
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
    # comrak 0.0.12 leaves the stars of a bold label that Chinese text follows.
    rf"(?>(?:\s|\*\*|<[^<>]*>)*)(?a:({'|'.join(_RELATION_OF_LABEL)}))"
    r"(?>(?:[ \t]|</[^<>]*>)*)(?:[:：]|\n<[uo]l)",
    re.IGNORECASE,
)
_DEFINITION = re.compile(r"(?:[ \t>]|[-*+] ){0,200}\[[^\^\[\]][^\[\]]{0,999}\]:")
# A backslash before `.`, `/` or another backslash belongs to a Windows path.
_ESCAPE = re.compile(r"\\([!-\-:-@\[\]_`{-~])")
_MEMORY = re.compile(r"(?<![\w`/])(`?)mem:(?P<wiki>[\w/-]+(?:\.[\w-]+)*)\1(?!`)")
_INTRODUCES_EXAMPLE = re.compile(r"\be\.g\.|\bfor example\b|\b(?:references?|names?) like\b|例如")
_LONGEST_SENTENCE = 120
_DEFINED = re.compile(r"^ {0,3}\[([^\^\[\]\n][^\[\]\n]{0,200})\]:[ \t]*<?([^\s<>]+)", re.MULTILINE)
_REFERENCE_NAME = re.compile(r"\[([^\[\]\n]{1,200})\]")
# As in `[[dendron://vault/note]]`, and `![[note#first,1:#last]]`.
_DENDRON_VAULT = re.compile(r"\Adendron://[^/]*/")
_DENDRON_RANGE = re.compile(r"(?:,\d+)?(?::#.*)?\Z|\A\^(?:begin|end)\b.*")


def find(text: str) -> Iterator[re.Match[str]]:
    """Yield whatever looks like a link.

    The parser has the last word, since it may stand in code.
    """
    defined = _definitions(text) if "]:" in text and "[[" in text else {}
    for match in _CANDIDATE.finditer(text):
        if match["wiki"]:
            is_text = not match["wiki"].strip(f" \t{HIDDEN}") or _opens_inside_code(match)
            if not is_text and not (defined and _is_reference_link(match, defined)):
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


def is_macro(match: re.Match[str]) -> bool:
    """Tell whether it asks GitLab, Azure DevOps or VitePress for a table of contents."""
    if match[0] in ("[[_TOC_]]", "[[_TOSP_]]"):
        return True
    text, (start, end) = match.string, match.span()
    is_alone = not (text[max(start - 1, 0) : start] + text[end : end + 1]).strip("\n")
    return is_alone and match[0].lower() == "[[toc]]"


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


def parts_of(wikilink: re.Match[str], dialect: str) -> tuple[str, str]:
    """Return the name of the group that holds the target, and the label as it was typed."""
    label = wikilink.groupdict().get("label") or ""
    if label and dialect == "dendron" and not is_embed(wikilink):
        return "label", wikilink["wiki"]
    return "wiki", label


def to_link(
    match: re.Match[str], line: int, relation: str, *, embed: bool, dialect: str = ""
) -> Link:
    wiki = is_wikilink(match)
    group, label = parts_of(match, dialect) if wiki else (match.lastgroup or "", "")
    start = match.start(group) - match.string.rfind("\n", 0, match.start()) - 1
    whole = match[group]
    if wiki:
        start += len(whole) - len(whole.lstrip())
        whole = whole.strip()
        typed, sign, fragment = whole.partition("#")
        if typed.endswith("\\") and sign:
            typed = typed[:-1]  # A formatter has escaped the `#`.
        typed = typed.rstrip(f" \t{HIDDEN}")
        target, fragment = unescape(typed), unescape(fragment)
        if dialect == "dendron":
            target, fragment = _DENDRON_VAULT.sub("", target), _DENDRON_RANGE.sub("", fragment)
    else:
        typed, sign, fragment = whole.partition("#")
        typed = typed.partition("?")[0]
        target, fragment = unquote(html.unescape(unescape(typed))), unquote(unescape(fragment))
        if target.startswith("mdc:"):
            target = "/" + target.removeprefix("mdc:").lstrip("/")
    return Link(
        target=target.replace("\\", "/"),
        fragment=fragment.strip(),
        label=unescape(label).strip(),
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


def _definitions(text: str) -> dict[str, str]:
    return {name.casefold(): destination for name, destination in _DEFINED.findall(text)}


def _is_reference_link(wikilink: re.Match[str], defined: dict[str, str]) -> bool:
    """Tell whether CommonMark reads a link there: `[[1]]` or `[[text]][1]`, with `[1]: URL`."""
    following = _REFERENCE_NAME.match(wikilink.string, wikilink.end())
    if following and following[1].casefold() in defined:
        return True
    name = wikilink["wiki"].casefold()
    if name not in defined:
        return False
    # Foam adds a definition for each wikilink, which leads to the note of that name.
    path = unquote(defined[name]).casefold().removesuffix(".md")
    return ":" in path or not f"/{path}".endswith(f"/{name}")


def _has_reference_name(definition: re.Match[str]) -> bool:
    """Return whether `[name]` opens the line: `list[0]: a.md` defines nothing."""
    text, bracket = definition.string, definition.start()
    return bool(_DEFINITION.fullmatch(text, text.rfind("\n", 0, bracket) + 1, bracket + 2))
