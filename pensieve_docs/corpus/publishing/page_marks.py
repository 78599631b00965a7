"""Whether a note's own text allows publishing it. When in doubt, it does not.

This reads the text and not the parsed fields, so that no typing slip can publish a secret.
"""

import re

from pensieve_docs.corpus.fields import without_markdown_comments
from pensieve_docs.corpus.publishing import marks
from pensieve_docs.text import lazy_re

# YAML lets a value stand on a later line, indented or as a list's item.
_TO_VALUE_BELOW = r"(?>(?:[ \t]*+(?:#.*)?\n){1,20})(?=(?:[ \t]|- )[^:：=#\n]*+(?:#|$))"
# Also as TOML or JSON spell it, with a Chinese colon, or indented by mistake.
_SETTING = lazy_re.compile(
    r"""(?:^|[{,])[ \t"'\ufeff\u200b\u3000\xa0]*+(publish|draft)[ \t"']*+(?:::|[:：=])"""
    rf"(?:{_TO_VALUE_BELOW})?([^,}}\n]*)",
    re.IGNORECASE | re.MULTILINE,
)
_YES = lazy_re.compile(r"""\s*(["']?)(?:true|yes)\1\s*(?:#.*)?""", re.IGNORECASE)
_NO = lazy_re.compile(r"""\s*(["']?)(?:false|no|)\1\s*(?:#.*)?""", re.IGNORECASE)
_ONE_WORD = lazy_re.compile(r"""\s*["']?\w+["']?\s*(?:#.*)?""")
# Lines that could belong to a second block: rules, headings, fields, list items and indented ones.
_LIKE_A_FIELD = r"""["']?\w[\w ./-]{0,79}["']?[ \t]*[:：=].*"""
_LIKE_FRONTMATTER = lazy_re.compile(
    rf"(?>(?:(?:[-+.=—–]{{2,}}[ \t]*|[#{{}} \t].*|- .*|{_LIKE_A_FIELD}|)\n)*)"
)
_PLAINLY_NO = lazy_re.compile(
    r"""\s*(["']?)(?:false|no|off|never|0|否|不)\1\s*(?:#.*)?""", re.IGNORECASE
)
_FENCED = lazy_re.compile(r"^[ \t>]*(```|~~~).*?^[ \t>]*\1", re.MULTILINE | re.DOTALL)
# Also as Logseq, Dataview and Org write a property.
_FIELD = lazy_re.compile(
    r"""(?:^(?P<indent>[ \t]*+)(?:- (?=[\w-]+::)|#\+)?|[{,][ \t]*+)["']?(?P<name>[\w-]++)"""
    rf"""["' \t]*+(?:::|[:：=])(?:{_TO_VALUE_BELOW})?(?P<value>[^,{{}}\n]*)""",
    re.MULTILINE,
)
_PLAINLY_YES = lazy_re.compile(r"""\s*(["']?)(?:true|yes|on|1|是)\1\s*(?:#.*)?""", re.IGNORECASE)
_IF_FALSE = frozenset(name for tool in marks.TOOLS for name in tool.if_false)
_IF_TRUE = frozenset(name for tool in marks.TOOLS for name in tool.if_true)
_IF_SET = frozenset(name for tool in marks.TOOLS for name in tool.if_set)
# Inside another field these are about a part of the page, as in `cover: {hidden: true}`.
_ONLY_AT_THE_TOP = frozenset(
    {"hidden", "visible", "secret", "internal", *_IF_SET, *marks.AUDIENCE_FIELDS}
)
_BUILD_TABLE = lazy_re.compile(r"\b_?build\b")
_BLOCK = lazy_re.compile(r"\s*(---|\+\+\+)[ \t]*\n.*?^(?:\1|\.\.\.)", re.MULTILINE | re.DOTALL)


def is_yes(value: str) -> bool:
    return bool(_PLAINLY_YES.fullmatch(value))


def is_no(value: str) -> bool:
    return bool(_PLAINLY_NO.fullmatch(value))


def opening_fields(text: str) -> dict[str, str]:
    """Return the outermost fields that open a page, in any syntax, by their names in lower case."""
    fields: dict[str, str] = {}
    for field in _FIELD.finditer(_opening(text)):
        if _is_outermost(field):
            fields.setdefault(field["name"].lower(), _value_of(field))
    return fields


def withheld_by_block(block: str) -> bool:
    """Tell whether a frontmatter block says `publish: false`, `draft: true` or the like."""
    for setting in _settings(block):
        name, value = setting[1].lower(), without_markdown_comments(setting[2])
        if setting[0].startswith(",") and not _ONE_WORD.fullmatch(value):
            continue  # Prose, as in "title: Build, publish: then tag".
        allows = _YES if name == "publish" else _NO
        if not allows.fullmatch(value):
            return True
    return any(map(_is_a_mark, _FIELD.finditer(block)))


def stray_setting(below_block: str) -> int | None:
    """Find a setting that would withhold the note, had the block not ended above it."""
    head = _LIKE_FRONTMATTER.match(f"{below_block}\n")
    for setting in _settings(head[0] if head else ""):
        # Below a sound block, "Publish: weekly" is a line of the note.
        withholds = _YES if setting[1].lower() == "draft" else _PLAINLY_NO
        if withholds.fullmatch(without_markdown_comments(setting[2])):
            return setting.start()
    return None


def withheld_without_block(text: str) -> bool:
    """Tell whether a block that we do not recognise withholds the page. One in code does not."""
    opening = _opening(text)
    is_fenced_off = text.lstrip().startswith(("---", "+++", "{"))
    for field in filter(_is_a_mark, _FIELD.finditer(opening)):
        # "Password: required" below a heading is a line of the page.
        if is_fenced_off or "::" in field[0] or "# " not in opening[: field.start()]:
            return True
    if not text.lstrip().startswith(("```", "~~~")) and _settings(text):
        text = _FENCED.sub("", text)
    return any(map(_says_withhold, _settings(text)))


def _opening(text: str) -> str:
    """Return the page's block, or else its first lines as far as they could be fields."""
    match = _BLOCK.match(text) or _LIKE_FRONTMATTER.match(f"{text}\n")
    return match[0] if match else ""


def _is_outermost(field: re.Match[str]) -> bool:
    return field["indent"] == "" or field.string.startswith("{")  # JSON indents them all.


def _value_of(field: re.Match[str]) -> str:
    value = without_markdown_comments(field["value"]).partition(" #")[0]
    return value.strip().removeprefix("- ").strip("\"'[] ")


def _is_a_mark(field: re.Match[str]) -> bool:
    """Tell whether a field says what some other tool takes for "do not publish this"."""
    name = field["name"].lower().replace("_", "-")
    if name.startswith("is"):
        name = name.removeprefix("is").removeprefix("-")
    if name in _ONLY_AT_THE_TOP and not _is_outermost(field):
        return False
    if name in marks.BUILD_OPTIONS and not _BUILD_TABLE.search(field.string):
        return False
    if name in _IF_SET:
        # A password may start with a sign at which other values end.
        typed = field.string[field.start("value") :].partition("\n")[0].strip("\"' ")
        return typed not in ("", "null", "~") and not is_no(typed)
    if name in marks.AUDIENCE_FIELDS:
        return _value_of(field).lower() in marks.CLOSED_AUDIENCES
    if name in _IF_FALSE:
        return is_no(_value_of(field))
    return name in _IF_TRUE and is_yes(_value_of(field))


def _says_withhold(setting: re.Match[str]) -> bool:
    """Outside a block, "Draft: see the wiki" is a sentence, and only one word is a value."""
    value = without_markdown_comments(setting[2])
    if setting[1].lower() == "draft":
        return bool(_YES.fullmatch(value))
    return bool(_ONE_WORD.fullmatch(value)) and not _YES.fullmatch(value)


def _settings(text: str) -> list[re.Match[str]]:
    lowered = text.lower()
    if "publish" not in lowered and "draft" not in lowered:
        return []  # Nearly always, and several times faster than the pattern.
    return list(_SETTING.finditer(text))
