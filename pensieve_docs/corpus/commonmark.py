"""The Markdown parser, set up to render as GitHub does."""

import html
import re
import secrets

import comrak

# Starts each word that we put into a text to find it again in the HTML. No note can hold it.
TOKEN = f"q{secrets.token_hex(6)}"

_LIKE_A_TAG = re.compile(r"<[A-Za-z/!?]")
_CODE_BLOCK = re.compile(r'<pre data-sourcepos="(\d{1,7}):\d+-(\d{1,7})')
_TICKED_TASK = re.compile(
    r'(?P<opening><li [^<>]*?data-sourcepos="(?P<line>\d{1,7}):[^<>]*>\s*<input [^<>]*?)checked=""'
)
_TASK_MARK = re.compile(r"\[(.)\]")
_MAY_EMPHASISE = re.compile(r"[*_~]")
_ONLY_EMPHASIS = re.compile(r"<p>((?>(?:[^<]++|</?(?:em|strong|del|code)>)*))</p>\n")
# GitHub's tag filter is left out: comrak's is quadratic, and the site's sanitiser does its job.
_EVERYWHERE = (
    "autolink", "cjk_friendly_emphasis", "footnotes", "highlight", "strikethrough", "table",
    "tasklist",
)  # fmt: skip
# `a==1 or b==2` compares, so a mark must not touch a word or code on its outside.
_COMPARISON = re.compile(
    r"(?P<before>[A-Za-z0-9_)\]]|</code>)?"
    r"<mark data-sourcepos[^<>]*>(?P<inside>(?>(?:[^<]++|<(?!/?mark))*))</mark>"
    r"(?=(?P<after>[A-Za-z0-9=])?)"
)


def _extensions(*names: str) -> comrak.ExtensionOptions:
    options = comrak.ExtensionOptions()
    for name in names:
        # comrak 0.0.12, the last with wheels for Windows below Python 3.14, lacks three of them.
        if hasattr(options, name):
            setattr(options, name, True)
    return options


_EXTENSIONS = _extensions(*_EVERYWHERE)
# Outside a vault, `^[a-z]` is more often a pattern than a footnote, and `[?]` is no task.
_VAULT_EXTENSIONS = _extensions(*_EVERYWHERE, "inline_footnotes")
_VAULT_PARSING = comrak.ParseOptions()
_VAULT_PARSING.relaxed_tasklist_matching = True

_RENDERING = comrak.RenderOptions()
_RENDERING.unsafe_ = True  # Raw HTML is kept here, and sanitised by the site.
_RENDERING.sourcepos = True
_RENDERING.tasklist_classes = True


def render(text: str, *, in_vault: bool = False) -> str:
    """Render HTML in which each element that the parser made has `data-sourcepos`."""
    if in_vault:
        rendered = comrak.render_markdown(text, _VAULT_EXTENSIONS, _VAULT_PARSING, _RENDERING)
        if 'checked=""' in rendered:
            rendered = _with_task_marks(rendered, text.split("\n"))
    else:
        rendered = comrak.render_markdown(text, _EXTENSIONS, None, _RENDERING)
    if "<mark data-sourcepos" in rendered:
        return _COMPARISON.sub(_unmark_comparison, rendered)
    return rendered


def emphasised(words: str) -> str | None:
    """Return the HTML of some words if they have emphasis, and no other markup than code."""
    if not _MAY_EMPHASISE.search(words):
        return None
    rendered = comrak.render_markdown(words.strip(), _EXTENSIONS, None, None)
    match = _ONLY_EMPHASIS.fullmatch(rendered)
    return match[1] if match else None


def has_typed_html(text: str) -> bool:
    """Return whether any HTML in `text` would pass into the page.

    Code that looks like HTML would not.
    """
    if not _LIKE_A_TAG.search(text):
        return False
    return "<!-- raw HTML omitted -->" in comrak.render_markdown(text, _EXTENSIONS, None, None)


def code_lines(rendered: str) -> list[tuple[int, int]]:
    """Return the first and last line of each code block."""
    return [(int(first), int(last)) for first, last in _CODE_BLOCK.findall(rendered)]


def _with_task_marks(rendered: str, lines: list[str]) -> str:
    """Untick the tasks whose mark is not `x`, such as `[/]` and `[-]`, and name their mark."""

    def untick(task: re.Match[str]) -> str:
        line = "".join(lines[int(task["line"]) - 1 : int(task["line"])])
        mark = _TASK_MARK.search(line)
        if not mark or mark[1] in "xX":
            return task[0]
        return f'{task["opening"]}title="{html.escape(mark[0])}"'

    return _TICKED_TASK.sub(untick, rendered)


def _unmark_comparison(mark: re.Match[str]) -> str:
    if mark["before"] or mark["after"]:
        return f"{mark['before'] or ''}=={mark['inside']}=="
    return mark[0]
