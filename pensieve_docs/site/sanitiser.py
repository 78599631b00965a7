"""What HTML in a note may do: about what GitHub allows, and nothing that runs or fetches."""

import html
import re
from collections import Counter
from html import escape

import nh3

from pensieve_docs.corpus.note import Rendering
from pensieve_docs.schema import SCHEMA

_TAGS = (
    "a|abbr|b|bdo|blockquote|br|caption|cite|code|col|colgroup|dd|del|details|dfn|div|dl|dt|em|"
    "figcaption|figure|h1|h2|h3|h4|h5|h6|hr|i|img|input|ins|kbd|li|mark|ol|p|pre|q|rp|rt|ruby|s|"
    "samp|section|small|span|strike|strong|sub|summary|sup|table|tbody|td|tfoot|th|thead|time|tr|"
    "tt|u|ul|var|wbr"
)
_WRAPPERS = "center|font|picture|source"  # Dropped; their content stays.
_ATTRIBUTES = {
    "*": {"align", "class", "dir", "id", "lang", "title"},
    "a": {"href", "name"},
    "details": {"open"},
    "img": {"alt", "height", "src", "width"},
    "input": {"checked"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
# Those that the Markdown parser writes. Any other could pass a note's text off as our interface.
_CLASS = re.compile(
    r"language-\S+|markdown-alert(?:-title| markdown-alert-[a-z]+)|footnote(?:s|-ref|-backref)"
    r"|task-list-item(?:-checkbox)?|math-inline|math-display|tag"
)
# An unknown name is not meant as a tag. Nor is a capitalised one that touches a word: `Box<A>`.
_NOT_A_TAG = re.compile(
    rf"<(?=/?[A-Za-z])(?:(?!/?(?i:{_TAGS}|{_WRAPPERS})[\s/>])|(?<=[A-Za-z]<)(?=[A-Z][a-z]*>))",
    re.ASCII,
)
_PLAYER = re.compile(
    r"""<(iframe|video|audio)\s[^<>]*?(?<=\s)src=["'](https?://[^\s"'<>]++)["'][^<>]*+>\s*+</\1>"""
)
_MARKUP = re.compile(r"<!--.*?(?:-->|\Z)|<[^<>]*>", re.DOTALL)

# Any tag but those that plain Markdown gives, in the one form that the sanitiser would leave them.
_UNUSUAL_TAG = re.compile(
    r"""<(?!
        /?(?:p|li|[uo]l|code|pre|strong|em|del|mark|blockquote|table|thead|tbody|t[rdh])>
      | /(?:a|h[1-6])>
      | h[1-6]\ id="[^\W_][\w-]*">
      | a\ href="(?:link:\d+|https?://[a-z0-9-]+(?:\.[a-z][a-z0-9-]*)+(?:/[\w./%#?=+~:@-]*)?)">
      | code\ class="language-[\w+#-]+">
      | t[dh]\ align="[a-z]+">
      | ol\ start="\d+">
      | [bh]r\ />
    )""",
    re.VERBOSE,
)
# Either way gives the same bytes, or a comparison of two revisions would show a change.
_SPELLINGS = ((" />", ">"), ("&quot;", '"'), ("&#x27;", "'"), ("\xa0", "&nbsp;"))

_NESTING_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(/?)(?!(?:br|col|d[dt]|hr|img|input|li|p|source|t[dhr]|wbr)\b)"
    r"""([a-z]\w*+)(?>(?:"[^"]*+"|'[^']*+'|[^<>])*)>""",
    re.DOTALL | re.IGNORECASE,
)
_DEEPEST = 2 * SCHEMA.limits.nesting
_FEW_TAGS = 1000  # These cannot nest deeply enough to matter.

_CODE_SPAN = re.compile(r"`([^`]+)`")


def _keep(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "class":
        return value if _CLASS.fullmatch(value) else None
    if attribute in ("id", "name"):  # Material's scripts find their own elements by such ids.
        return None if value.startswith("__") else value
    return value


_CLEANER = nh3.Cleaner(
    tags=set(_TAGS.split("|")),
    attributes=_ATTRIBUTES,
    attribute_filter=_keep,
    link_rel=None,
    set_tag_attribute_values={"input": {"type": "checkbox"}},
    url_schemes={"data", "ftp", "http", "https", "link", "mailto", "tel"},
)


def safe_html(rendering: Rendering) -> str:
    """Sanitise a body, unless it holds only what the parser wrote and escaped, as most do.

    Skipping it saves a tenth of writing every page of a thousand notes.
    """
    rendered = rendering.html
    if _UNUSUAL_TAG.search(rendered) or rendering.has_typed_html:
        return sanitise(rendered)
    for as_parsed, as_sanitised in _SPELLINGS:
        rendered = rendered.replace(as_parsed, as_sanitised)
    return rendered


def sanitise(rendered: str) -> str:
    """Return safe, normalised HTML: values are in double quotes, and each `<` opens a real tag.

    Text such as `Vec<String>` or `<your-name>` shows as it was typed.
    """
    tagged = _NOT_A_TAG.sub("&lt;", _players_as_links(rendered))
    if tagged.count("<") >= _FEW_TAGS:
        tagged = _shallow(tagged)
    return _CLEANER.clean(tagged)


def plain_text(rendered: str) -> str:
    """Return what a reader sees of some rendered Markdown."""
    if "<" in rendered:
        rendered = _MARKUP.sub("", _NOT_A_TAG.sub("&lt;", _players_as_links(rendered)))
    return html.unescape(rendered)


def _players_as_links(rendered: str) -> str:
    """Replace another site's player with a link: it would tell that site who reads the page."""
    return _PLAYER.sub(r'<a href="\2">\2</a>', rendered)


def _shallow(tagged: str) -> str:
    """Escape the tags past the limit of nesting: parsing HTML is quadratic in its depth."""
    unclosed = Counter[str]()

    def admit(tag: re.Match[str]) -> str:
        name = (tag[2] or "").lower()
        if tag[1]:
            unclosed[name] = max(unclosed[name] - 1, 0)
        elif name and unclosed.total() >= _DEEPEST:
            return html.escape(tag[0])
        elif name:
            unclosed[name] += 1
        return tag[0]

    return _NESTING_TAG.sub(admit, tagged)


def without_code(title: str) -> str:
    """Take the backticks off a title's `code` spans, for a place that shows no markup."""
    return _CODE_SPAN.sub(r"\1", title) if "`" in title else title


def with_code(text: str) -> str:
    """Escape a title or message, and turn its `code` spans into HTML."""
    escaped = escape(text)
    return _CODE_SPAN.sub(r"<code>\1</code>", escaped) if "`" in text else escaped
