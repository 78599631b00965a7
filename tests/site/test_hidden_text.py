"""What a page leaves out is in no other file of the site."""

import pytest

from pensieve_docs.site.markdown_copy import shown_markdown

HIDDEN = [
    "<!-- zebra -->",
    "Text <!-- zebra\nzebra --> more.",
    "<!--\n\n`zebra.py` and `zebra_name` [[other]] zebra\n\n```\nzebra\n```\n-->",
    "`<!--` shown <!-- zebra -->",
    "<div>\n<!-- zebra -->\n</div>",
    "[//]: # (zebra, see `src/zebra.py`)",
    '[comment]: <> "zebra"\nShown.',
    "[zebra]: #",
    "[//]: # (zebra\nzebra)",
    "> [//]: # 'zebra'",
    "[unused]: https://example.com/zebra",
    "[^unused]: zebra\n\n    zebra too",
    "{% comment %}\nzebra\n\n`zebra`\n{%- endcomment -%}",
    "Shown {/* zebra */} and {# zebra #}.",
    "{::comment}\nzebra\n{:/}",
    "- Shown\n  #+BEGIN_COMMENT\n  zebra\n  #+END_COMMENT",
    "<div hidden>\n\n<div>zebra</div>\n\n`</div>` zebra\n\n</div>",
    "<div>\n    <p hidden>zebra</p>\n</div>",
    'Shown <span style="color: red; display: none">zebra</span>.',
    "<div hidden>\n\n<!-- </div> -->\n\nzebra\n\n</div>",
    "<?php zebra ?>",
    "<![CDATA[ zebra ]]>",
    "<!ZEBRA zebra>",
    '<span data-owner="zebra" style=zebra>Shown</span>',
    "| a |\n|---|\n| b | zebra |",
    "```py zebra\nx = 1\n```",
]


def test_no_file_holds_what_the_page_hides(folder, publish):
    folder.write("src/zebra.py", "zebra_name = 1\n")
    folder.note("knowledge/other")
    for number, text in enumerate(HIDDEN):
        folder.note(f"knowledge/n{number}", f"{text}\n\nSee [[other]].")
        folder.write(f"docs/d{number}.md", f"{text}\n\nThe end.\n")
    folder.note("knowledge/raw", "[Raw](source/raw.md)")
    folder.write(
        ".pensieve/knowledge/raw/source/raw.md", "---\na: zebra\n---\nRaw text <!-- zebra -->"
    )
    folder.note("knowledge/unclosed", "Shown.\n\n<!-- zebra")
    folder.note("knowledge/zebra", publish="false")
    folder.note(
        "knowledge/fields",
        "[[zebra#zebra|words]] and [words](../zebra/content.md#zebra)",
        customer="zebra",
        tags="[a] # zebra\n# zebra",
        supersedes="[zebra]",
    )
    folder.write("docs/yaml.md", "<!-- zebra -->\n---\ntitle: T\nid: zebra\n# zebra\n---\nText\n")
    folder.write(".pensieve/config.toml", '[[include]]\npath = "docs"\npublish = true\n')
    folder.commit()

    site = publish()

    assert site.holding("zebra") == []
    assert [site.read(path) for path in site.holding("Raw text")] == ["Raw text "]
    assert site.read("knowledge/docs/yaml.md") == "---\ntitle: T\n---\nText\n"


@pytest.mark.parametrize(
    "text",
    [
        "`<!-- a -->`\n\n```html\n<!-- b -->\n[//]: # (c)\n```\n\n    <?php d ?>\n",
        'See [a], [b][] and c[^1].\n\n[a]: https://a.test "A"\n[b]: <b.md>\n[^1]: [a]\n\n    B',
        "`{/* a */}` ${#b} {#c}\n\n```\n{% comment %}d{% endcomment %}\n```\n\n{/* unclosed",
        '`<p hidden>a</p>`\n\n```\n<p hidden>b</p>\n```\n\n<p title="a hidden one">c</p>',
        "Write \\<p hidden>a\\</p>.",
        "Text\n[not]: a definition, in a paragraph\n\n\\<!-- escaped -->",
        '<img src="a.png" alt="A" width=3> <details open><summary>S</summary></details> Vec<T>',
        "| a | b |\n|---|---|\n| [[c|d]] | $|x|$ \\| e |\n",
    ],
)
def test_the_copy_keeps_what_the_page_shows(text):
    assert shown_markdown(text) == text


@pytest.mark.parametrize("comment", ["<!-- {} -->", "%% {} %%"])
def test_a_tag_in_a_comment_hides_nothing(comment):
    opening, closing = map(comment.format, ("<div hidden>", "</div>"))
    assert shown_markdown(f"{opening}\n\nShown\n\n{closing}").strip() == "Shown"
