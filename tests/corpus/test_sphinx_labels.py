from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.markdown import Document
from pensieve_docs.doctor import examine

TARGETS = "(Set-up)=\n(other_name)=\n# Installing\n\n(step)=\nRun it. [here](#step)\n"
LINKS = """# Guide

[a](#set-up) [b](other_name) [c](install.md#step) [d](#guide)

[e](#in-code) [f](absent)

```
(in-code)=
```
"""


def test_a_label_becomes_an_anchor():
    document = Document(TARGETS)
    assert document.labels == ["Set-up", "other_name", "step"]
    assert '<p><a id="step"></a>Run it.' in document.html()
    assert ")=" not in document.html()
    assert not Document("(x)=1, and\nf(y)=\n").labels


def test_only_links_to_absent_labels_are_broken(folder):
    folder.write(".pensieve/config.toml", '[[include]]\npath = "docs"\n')
    folder.write("docs/install.md", TARGETS)
    folder.write("docs/guide.md", LINKS)
    corpus = Corpus.load(folder.project)
    findings = examine(corpus, history=False).findings
    assert {finding.subject for finding in findings} == {"#in-code", "absent"}
    references = corpus.graph.outgoing(corpus.note_at("docs/guide.md"))
    assert [each.target.name for each in references[:4]] == [*["install"] * 3, "guide"]
