"""No word of the interface bypasses `strings.toml`: not in a template, a script or Python."""

import re
import tomllib

import jinja2
import pytest

from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.publication import SITE_TEMPLATES
from tests.site.reading import Html, Published

_SPOKEN_ATTRIBUTES = ("alt", "aria-label", "placeholder", "title")
_NOT_PROSE = re.compile(r"<(script|style|code|samp|kbd|pre)\b.*?</\1>", re.DOTALL)
_WORD = re.compile(r"[A-Za-z][A-Za-z.]*[A-Za-z]")
# Names, which no language translates.
_NAMES = {"Markdown", "Material", "for", "MkDocs", "HTTP", "JavaScript"}
_FILES = {"llms.txt", "feed.xml", "graph.json"}
_KEYS = {"Enter", "Escape", "Esc", "Tab", "Home", "End", "Backspace", "Shift", "Control", "Ctrl"}
_RULE_CODE = re.compile(r"\b[A-Z]+-\d{3}\b")
_SCRIPT_TOKEN = re.compile(r"""//.*|/\*[\s\S]*?\*/|"((?:\\.|[^"\\\n])*)"|`([^`]*)`""")
# Where a script puts a literal in front of the reader, whatever its letter case.
_SHOWN_BY_SCRIPT = re.compile(
    r"""(?:\.(?:textContent|innerText|title|placeholder|alt) = |"(?:aria-label|title)", )"""
    r"""["`]([^"`$]*)"""
)


def words_shown(html):
    page = Html(_NOT_PROSE.sub(" ", html).replace("<", " <"))
    texts = [page.text]
    for attribute in _SPOKEN_ATTRIBUTES:
        texts += page.values(attribute)
    return set(_WORD.findall(_RULE_CODE.sub("", " ".join(texts)))) - _NAMES - _FILES - _KEYS


def words_in_template(source):
    tokens = jinja2.Environment().lex(source)
    return words_shown("".join(text for _, kind, text in tokens if kind == "data"))


def words_in_script(source):
    source = re.sub(r"new Error\(.*", "", source)  # For the console.
    found = set()
    for token in _SCRIPT_TOKEN.finditer(source):
        literal = re.sub(r"\$\{[^}]*\}", "", token[1] or token[2] or "")
        if re.fullmatch(r"[A-Z][a-z]+(?: [\w ,']+)?[.…:]?", literal.strip()):
            found.add(literal)
    for literal in _SHOWN_BY_SCRIPT.findall(source):
        found.update(_WORD.findall(literal))
    return found - _KEYS - _NAMES


def test_the_searches_find_what_they_are_for():
    template = '<p title="Hint {{ t.a }}">{{ t["Not this"] }} Text <code>nor this</code></p>'
    assert words_in_template(template) == {"Hint", "Text"}
    script = 'a.textContent = "loading"; b.append(`No results ${x}`); c.key === "Enter"; // "No"'
    assert words_in_script(script) == {"loading", "No results "}


@pytest.mark.parametrize(
    ("pattern", "words_in"), [("*.html", words_in_template), ("*.js", words_in_script)]
)
def test_no_file_holds_words_of_its_own(pattern, words_in):
    found = {file.name: words_in(file.read_text("utf-8")) for file in SITE_TEMPLATES.rglob(pattern)}
    assert {name: words for name, words in found.items() if words} == {}


def test_every_string_and_rule_is_in_chinese():
    for file in SITE_TEMPLATES.rglob("strings.toml"):
        strings = tomllib.loads(file.read_text("utf-8"))
        if file.parent.name == "health":  # In English, the schema describes the rules.
            assert strings["zh"].keys() == {f"rule_{code}" for code in SCHEMA.rules}
        else:
            assert strings["en"].keys() == strings["zh"].keys(), file
        for name, text in strings["zh"].items():
            prose = re.sub(r"`[^`]*`|\{[^}]*\}", "", text)
            assert set(_WORD.findall(prose)) <= _NAMES | _KEYS, name


def test_a_chinese_site_shows_no_english(folder, page, host):
    folder.write(".pensieve/config.toml", '[site]\nlanguage = "zh"\nname = "知识库"\n')
    folder.write("源码/甲.py", "x = 1\n")
    folder.write("源码/乙.py", "y = 2\n")
    body = "## 背景\n- 基于：[[锁]]\n- [ ] 见 [[没有]]\n\n> [!NOTE]\n> 注意[^1]\n\n[^1]: 脚注"
    guards = "[{forbid: x, in: [源码]}]"
    folder.note("decisions/2026-01-01-旧", body, title="旧", tags="[甲]", guards=guards)
    folder.note("knowledge/锁", "内容", tags="[甲]", sources="[源码/乙.py]", review_by="2026-01-02")
    folder.note("maxims/新", "[[锁]]", tags="[甲]", status="draft", short_term=True)
    folder.commit()
    folder.git("rm", "源码/乙.py")
    folder.commit()
    site = Published.of(folder)

    author_and_extension = {"Test", "py"}
    for path in site.files():
        if path.endswith(".html"):
            assert words_shown(site.read(path)) <= author_and_extension, path
    address = host(site.root)
    for path, ready in (("tags/甲/?sort=title", ".pv-filtered .pv-row"), ("graph/", "canvas")):
        page.goto(address + path)
        page.locator(ready).first.wait_for()
        assert words_shown(page.content()) == set(), path
