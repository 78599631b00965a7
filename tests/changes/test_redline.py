import html
import re

import nh3
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pensieve_docs.changes.redline import redline
from pensieve_docs.corpus.markdown import Document


def rendered(markdown):
    return nh3.clean(Document(markdown).html(), link_rel=None)


def marked(old, new):
    result = redline(rendered(old), rendered(new), "Unchanged")
    return re.sub(r' class="pv-\w+"', "", result)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            "Keep ten entries",
            "Keep six entries",
            "<p>Keep <del>ten</del><ins>six</ins> entries</p>",
        ),
        (
            "会话超时之后重连",
            "会话断开之后重连",
            "<p>会话<del>超时</del><ins>断开</ins>之后重连</p>",
        ),
        ("So a b ends it", "So c d ends it", "<p>So <del>a b</del><ins>c d</ins> ends it</p>"),
        ("one two\nthree", "one\ntwo three.", "<p>one two three<ins>.</ins></p>"),
        ("is it so", "is **it** so", "<p>is <del>it</del><ins><strong>it</strong></ins> so</p>"),
        ("- a\n- b\n- c", "- a\n- c", "<ul><li>a</li><li><del>b</del></li><li>c</li></ul>"),
        (
            "|h|i|\n|-|-|\n|a|b|",
            "|h|i|\n|-|-|\n|a|c|",
            "<td>a</td><td><del>b</del><ins>c</ins></td>",
        ),
        (
            "see [it](http://a.test)",
            "see [it](http://b.test)",
            "it</a><del><span>http://a.test</span></del><ins><span>http://b.test</span></ins>",
        ),
        ("a b", "a\\\nb", "<p>a<ins><span>↵</span><br></ins> b</p>"),
        ("1. a\n2. b", "3. a\n4. b", '<ol start="3"><li><ins><span>start=3</span></ins>a</li>'),
        ("a\n\nb", "a\n\n---\n\nb", "<ins><span>&lt;hr&gt;</span></ins><hr>"),
        ("```\nif a:\n b\n```", "```\nif a:\nb\n```", "<del><span>↵</span>\n </del>"),
        ("```\nx <b> 1\n```", "```\nx <b> 2\n```", "<code>x &lt;b&gt; <del>1</del><ins>2</ins>"),
        ("A\n\nB\n\nC\n\n## D\n\nE", "A\n\nB\n\nC\n\n## D\n\nF", "<p>C</p></details><h2>D</h2>"),
    ],
)
def test_only_the_words_that_differ_are_marked(old, new, expected):
    assert expected in marked(old, new)


def test_markup_nested_past_any_limit_keeps_its_text():
    assert "<ins>b" in marked("<div>" * 3000 + "a", "<div>" * 3000 + "b")


_PIECES = [
    "one ",
    "two ",
    "中文",
    "\n\n",
    "\n- ",
    "\n> ",
    "\n## ",
    "**",
    "`",
    "\n```\n",
    "&",
    "<b>",
]
_PIECES += ["\n\n|a|b|\n|-|-|\n|", "|", "\n|", "<div>", "</div>", "<br>", "\n---\n"]
_NOTES = st.lists(st.sampled_from(_PIECES), max_size=25).map("".join)


def text_of(markup, without=None):
    markup = re.sub(
        rf"<{without}>.*?</{without}>|<summary>Unchanged|<span>.*?</span>",
        "",
        markup,
        flags=re.DOTALL,
    )
    return "".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


@settings(max_examples=200)
@given(_NOTES, _NOTES, _NOTES, _NOTES)
def test_both_versions_can_be_read_back_from_well_formed_markup(start, was, now, end):
    old, new = f"Old\n\n{start}{was}{end}", f"New\n\n{start}{now}{end}"

    result = marked(old, new)

    assert text_of(result, without="ins") == text_of(rendered(old))
    assert text_of(result, without="del") == text_of(rendered(new))
    assert nh3.clean(result, link_rel=None) == result
