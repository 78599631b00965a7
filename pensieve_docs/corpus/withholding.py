"""Whether a note's own text allows publishing it. When in doubt, it does not.

This reads the text and not the parsed fields, so that no typing slip can publish a secret.
"""

import re

from pensieve_docs.corpus.fields import without_markdown_comments

# YAML lets a value stand on a later line, indented or as a list's item.
_TO_VALUE_BELOW = r"(?>(?:[ \t]*+(?:#.*)?\n){1,20})(?=(?:[ \t]|- )[^:：=#\n]*+(?:#|$))"
# Also as TOML or JSON spell it, with a Chinese colon, or indented by mistake.
_SETTING = re.compile(
    r"""(?:^|[{,])[ \t"'\ufeff\u200b\u3000\xa0]*+(publish|draft)[ \t"']*+[:：=]"""
    rf"(?:{_TO_VALUE_BELOW})?([^,}}\n]*)",
    re.IGNORECASE | re.MULTILINE,
)
_YES = re.compile(r"""\s*(["']?)(?:true|yes)\1\s*(?:#.*)?""", re.IGNORECASE)
_NO = re.compile(r"""\s*(["']?)(?:false|no|)\1\s*(?:#.*)?""", re.IGNORECASE)
_ONE_WORD = re.compile(r"""\s*["']?\w+["']?\s*(?:#.*)?""")
# Lines that could belong to a second block: rules, headings, fields, list items and indented ones.
_LIKE_A_FIELD = r"""["']?\w[\w ./-]{0,79}["']?[ \t]*[:：=].*"""
_LIKE_FRONTMATTER = re.compile(
    rf"(?>(?:(?:[-+.=—–]{{2,}}[ \t]*|[#{{}} \t].*|- .*|{_LIKE_A_FIELD}|)\n)*)"
)
_PLAINLY_NO = re.compile(
    r"""\s*(["']?)(?:false|no|off|never|0|否|不)\1\s*(?:#.*)?""", re.IGNORECASE
)
_FENCED = re.compile(r"^[ \t>]*(```|~~~).*?^[ \t>]*\1", re.MULTILINE | re.DOTALL)


def withheld_by_block(block: str) -> bool:
    """Whether the lines of a frontmatter block say `publish: false`, `draft: true` or the like."""
    for setting in _settings(block):
        name, value = setting[1].lower(), without_markdown_comments(setting[2])
        if setting[0].startswith(",") and not _ONE_WORD.fullmatch(value):
            continue  # Prose, as in "title: Build, publish: then tag".
        allows = _YES if name == "publish" else _NO
        if not allows.fullmatch(value):
            return True
    return False


def stray_setting(below_block: str) -> int | None:
    """The position of a setting that would withhold the note, had the block not ended above it."""
    head = _LIKE_FRONTMATTER.match(f"{below_block}\n")
    for setting in _settings(head[0] if head else ""):
        # Below a sound block, "Publish: weekly" is a line of the note.
        withholds = _YES if setting[1].lower() == "draft" else _PLAINLY_NO
        if withholds.fullmatch(without_markdown_comments(setting[2])):
            return setting.start()
    return None


def withheld_without_block(text: str) -> bool:
    """The settings may be in a block that we do not recognise. An example in code is not one."""
    if not text.lstrip().startswith(("```", "~~~")) and _settings(text):
        text = _FENCED.sub("", text)
    return any(map(_says_withhold, _settings(text)))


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
