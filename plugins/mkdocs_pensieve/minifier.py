"""Material's frame in fewer bytes. As it comes, it is larger than the note that it holds.

Indentation goes, and what is the same on every page moves to files that a browser fetches once.
"""

import json
import re
from urllib.parse import quote

from pensieve_docs.site import Site
from pensieve_docs.site.site_contents import ASSETS

# The article is a user's text, and in the other elements white space has a meaning.
_KEPT_AS_IT_IS = re.compile(
    r"(<article\b.*</article>|<pre\b.*?</pre>|<textarea\b.*?</textarea>|<script\b.*?</script>)",
    re.DOTALL,
)
_LINE_BREAK = re.compile(r"[ \t]*\n[ \t\n]*")
_BLOCK_TAG = r"</?(?:body|div|footer|form|head|header|html|li|link|main|meta|nav|title|ul)\b[^<>]*>"
_BREAKS_AROUND_A_BLOCK = re.compile(rf"\n?({_BLOCK_TAG})\n?")
# Only an icon of one colour can be drawn as a mask.
_ICON = re.compile(r'<svg xmlns="[^"]+" viewBox="0 0 24 24"><path d="[^"]+"/></svg>')
# The switch between light and dark, which Material hides from a browser without scripts.
_PALETTE = re.compile(
    r'(<form class="md-header__option" data-md-component="palette">.*?</form>)\s*'
    r"<script>(var palette=__md_get\(.*?)</script>",
    re.DOTALL,
)
# The span only cuts a word that is wider than the sidebar, and a style can break it instead.
_LINK_OF_PLAIN_TEXT = re.compile(
    r'(?<=class="md-nav__link">)\s*<span class="md-ellipsis">\s*([^<>]*?)\s*</span>\s*(?=</a>)'
)
# It opens the content tab that the address names. No page of ours has such tabs.
_TABS_SCRIPT = re.compile(r'<script>var target=[^<>]*"__tabbed_"\)\)</script>')
_SEARCH_WORDS = re.compile(r'"search\.result\.[\w.]+": "[^"]*", ')

_PALETTE_FILE = f"{ASSETS}/palette.js"
_STYLE = """\
svg[data-pv-icon] { background: currentcolor; forced-color-adjust: none; }
a.md-nav__link { overflow-wrap: anywhere; }
"""


class Minifier:
    def __init__(self, site: Site, sample: str) -> None:
        """Publish the icons and the palette switch that `sample`, a page of the theme's, holds."""
        self._site = site
        self._icons: dict[str, str] = {}
        site.add_style(_STYLE)
        for number, icon in enumerate(dict.fromkeys(_ICON.findall(sample))):
            self._icons[icon] = f'<svg data-pv-icon="{number}" viewBox="0 0 24 24"></svg>'
            picture = f'url("data:image/svg+xml,{quote(icon, safe=" ,=:/")}")'
            site.add_style(
                f'svg[data-pv-icon="{number}"] {{ mask: {picture} center / contain no-repeat; }}\n'
            )
        self._palette = _PALETTE.search(sample)
        if self._palette:
            form, script = json.dumps(self._markup(self._palette[1])), self._palette[2]
            insertion = f'document.currentScript.insertAdjacentHTML("beforebegin", {form});'
            site.add_file(_PALETTE_FILE, f"{insertion}\n{script}")
        self._has_themes_search = 'data-md-component="search"' in sample

    def minify(self, html: str, root: str) -> str:
        if self._palette:
            address = root + self._site.publication.file_url(_PALETTE_FILE)
            html = html.replace(self._palette[0], f'<script src="{address}"></script>', 1)
        pieces = _KEPT_AS_IT_IS.split(html)
        pieces[::2] = [self._markup(piece) for piece in pieces[::2]]
        pieces[1::2] = [self._element(piece) for piece in pieces[1::2]]
        return "".join(pieces).lstrip()

    def _markup(self, html: str) -> str:
        html = _ICON.sub(lambda icon: self._icons.get(icon[0], icon[0]), html)
        html = _LINK_OF_PLAIN_TEXT.sub(r"\1", html)
        return _BREAKS_AROUND_A_BLOCK.sub(r"\1", _LINE_BREAK.sub("\n", html))

    def _element(self, element: str) -> str:
        if element.startswith("<article"):
            opening, _, content = element.removesuffix("</article>").partition(">")
            return f"{opening}>{content.strip()}</article>"
        if _TABS_SCRIPT.fullmatch(element):
            return ""
        if element.startswith('<script id="__config"') and not self._has_themes_search:
            return _SEARCH_WORDS.sub("", element)
        return element
