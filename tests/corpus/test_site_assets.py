"""Links from an included site's pages to the files that its generator serves at the top."""


def test_a_picture_in_public_or_static_is_found(folder):
    folder.write("site/static/img/a.png", "a")
    folder.write("site/docs/public/b.png", "b")
    folder.write("site/docs/page.md", "# Page\n\n![](/img/a.png) ![](/b.png) ![](/c.png)\n")
    folder.run("include", "site/docs")
    findings = folder.json("doctor")["findings"]
    assert [each["subject"] for each in findings if each["code"] == "GRAPH-006"] == ["/c.png"]
