"""What other tools' documents hold shows as they meant it, on their pages and wherever quoted."""

import pytest

from tests.site.reading import Published

RETRY = r"""---
title: The `retry` limit
tags: [ops/retry]
---
[[_TOC_]]

Wait $\frac{a+b}{2} \le x^2$ seconds, as [[limits|the *hard* cap]] says.

$$
a = \sqrt{b}

+ c
$$

- [x] done
- [/] begun
- [-] cancelled
"""


@pytest.fixture
def site(folder):
    folder.write("vault/retry.md", RETRY)
    folder.write("vault/limits.md", "#ops See [[retry]].")
    folder.write("vault/card.mdx", 'import A from "qqscript";\n\n<A b="qqprop">Shown.</A>')
    folder.write("d/dendron.yml", "")
    folder.write("d/a.md", "See [[the rest|qqsecret#Part]].")
    folder.write("d/qqsecret.md", "#private\n\n## Part")
    folder.write("adr/0001-old.md", "# Old\n\nStatus: Superseded\n")
    tables = [f'[[include]]\npath = "{path}"\npublish = true\n' for path in ("vault", "d", "adr")]
    folder.write(".pensieve/config.toml", "".join(tables))
    folder.commit()
    return Published(folder.root / folder.json("build")["out"])


def test_no_raw_syntax_or_script_is_published(site):
    for path in ("knowledge", "knowledge/vault/limits"):  # A summary, and a backlink.
        assert "Wait (a+b)/2 ≤ x^2 seconds, as the hard cap says." in site.article(path).text
    assert "$$" not in site.article("knowledge/vault/retry").text
    assert "Shown." in site.article("knowledge/vault/card").text
    assert not [path for path in site.holding("`retry`") if path.startswith("assets/")]
    assert site.holding("qqscript") == site.holding("qqprop") == site.holding("qqsecret") == []
    assert "See [[the rest]]." in site.read("knowledge/d/a.md")


def test_lists_have_all_that_belongs_in_them(site):
    assert "Wait (a+b)/2" in site.article("tags/ops").text
    assert "superseded" in site.article("decisions").values("data-mark")
