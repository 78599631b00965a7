"""Where links lead, in our notes and in included documents."""

import pytest

from pensieve_docs.corpus.sections import anchor_in

RETRY = """
## Limits
### Per host
## Other
### Per host
## Name {#backoff}
## Is it C#?
Five at most. ^cap

<p id="typed">and <a name="named"></a></p>
"""


def destination(folder, key):
    corpus = folder.corpus()
    (reference,) = corpus.graph.outgoing(corpus.notes[key])
    if not reference.target:
        return f"{reference.kind} {reference.file}".strip()
    anchor = reference.link.fragment and anchor_in(reference.target, reference.link.fragment)
    return f"{reference.target.key}#{anchor}" if reference.link.fragment else reference.target.key


def findings(folder):
    report = folder.json("doctor", "--fail-on", "never")
    return [each for each in report["findings"] if each["code"].startswith("GRAPH")]


@pytest.fixture
def notes(folder):
    folder.note("knowledge/ops/retry", RETRY, aliases="[Backoff rules, setup]")
    folder.note("knowledge/ops/setup")
    folder.note("knowledge/web/setup", id="web-setup")
    folder.note("knowledge/pool_size", id="pool")
    folder.note("knowledge/C# tips", "## Spans", id="sharp")
    folder.note("knowledge/C", id="c")
    folder.write(".pensieve/knowledge/web/source/flow.png", b"png")
    folder.write(".pensieve/knowledge/web/source/twice.png", b"png")
    folder.write(".pensieve/assets/twice.png", b"png")
    return folder


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("[[Backoff rules]]", "knowledge/ops/retry"),
        ("[[backoff RULES]]", "knowledge/ops/retry"),
        ("[[ops/retry]]", "knowledge/ops/retry"),
        ("[[s/retry]]", "note"),
        ("[[setup]]", "knowledge/ops/setup"),
        ("[[web/setup]]", "knowledge/web/setup"),
        ("[[pool\\_size]]", "knowledge/pool_size"),
        ("[[C# tips]]", "knowledge/C# tips"),
        ("[[C\\# tips#Spans]]", "knowledge/C# tips#spans"),
        ("[[retry#Limits#Per host]]", "knowledge/ops/retry#per-host"),
        ("[[retry#Other#Per host]]", "knowledge/ops/retry#per-host-1"),
        ("[[retry#Per host#Limits]]", "knowledge/ops/retry#None"),
        ("[[retry#^cap]]", "knowledge/ops/retry#^cap"),
        ("[[retry#^limits]]", "knowledge/ops/retry#None"),
        ("[[retry#backoff]]", "knowledge/ops/retry#backoff"),
        ("[[retry#Name]]", "knowledge/ops/retry#backoff"),
        ("[t](../retry/content.md#name-backoff)", "knowledge/ops/retry#backoff"),
        ("[[retry#Is it C#?]]", "knowledge/ops/retry#is-it-c"),
        ("[[retry#typed]]", "knowledge/ops/retry#typed"),
        ("[[retry#named]]", "knowledge/ops/retry#named"),
        ("![[retry#Limits]]", "knowledge/ops/retry#limits"),
        ("![[Flow.png|200]]", "attachment .pensieve/knowledge/web/source/flow.png"),
        ("![](flow.png)", "attachment .pensieve/knowledge/web/source/flow.png"),
        ("![[assets/twice.png]]", "attachment .pensieve/assets/twice.png"),
        ("![[twice.png]]", "missing .pensieve/knowledge/ops/from/twice.png"),
    ],
)
def test_a_link_in_one_of_our_notes(notes, link, expected):
    notes.note("knowledge/ops/from", link)
    assert destination(notes, "knowledge/ops/from") == expected


def test_namesakes_elsewhere_are_ambiguous(notes):
    notes.note("maxims/from", "[[setup]] ![[twice.png]]")
    assert [each["code"] for each in findings(notes)] == ["GRAPH-005"] * 2


@pytest.fixture
def vault(folder):
    folder.note("knowledge/setup")
    folder.note("maxims/only-ours")
    folder.write("vault/.obsidian/app.json", "{}")
    for path in ("setup", "Home", "ops/Home", "ops/Run book", "web/Run book", "Knowledge/setup"):
        folder.write(f"vault/{path}.md", "Text.")
    folder.write("vault/files/plan.pdf", b"%PDF")
    folder.write("vault/files/keys.json", "{}")
    folder.write("src/app.py", "")
    folder.write("company/.pensieve/maxims/only-ours.md", "---\nid: theirs\n---\n")
    tables = '[[include]]\npath = "vault"\n[[include]]\npath = "company"\n'
    folder.write(".pensieve/config.toml", tables)
    return folder


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("[[setup]]", "knowledge/vault/setup"),
        ("[[Knowledge/setup]]", "knowledge/vault/Knowledge/setup"),
        ("[[home]]", "knowledge/vault/ops/Home"),
        ("[[/Home]]", "knowledge/vault/Home"),
        ("[[web/run book]]", "knowledge/vault/web/Run book"),
        ("[t](Run%20book.md)", "knowledge/vault/ops/Run book"),
        ("[t](web/Run%20book.md)", "knowledge/vault/web/Run book"),
        ("[t](../setup)", "knowledge/vault/setup"),
        ("[[maxims/only-ours]]", "maxims/only-ours"),
        ("[t](../../.pensieve/knowledge/setup/content.md)", "knowledge/setup"),
        ("![[plan.pdf#page=2]]", "attachment vault/files/plan.pdf"),
        ("[[keys.json]]", "file vault/files/keys.json"),
        ("[t](src/app.py)", "file src/app.py"),
        ("[t](mdc:src/app.py)", "file src/app.py"),
        ("[t](../../src)", "file src"),
        ("[[Nowhere]]", "note"),
    ],
)
def test_a_link_in_a_vault(vault, link, expected):
    vault.write("vault/ops/from.md", link)
    assert destination(vault, "knowledge/vault/ops/from") == expected


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("[[Store]]", "knowledge/vault/api/Store"),
        ("[t](Store)", "knowledge/vault/api/Store"),
        ("[[Run book]]", "note"),
        ("[t](Editor)", "knowledge/vault/Editor/Editor"),
        ("[t](files)", "file vault/files"),
        ("[t](Node.js)", "knowledge/vault/web/Node.js"),
        ("[[Meeting]]", "file vault/Templates/Meeting.md"),
        ("[t](Meeting.md)", "file vault/Templates/Meeting.md"),
    ],
)
def test_a_vault_names_what_lies_in_other_folders(vault, link, expected):
    for path in ("api/Store", "guides/Store", "Editor/Editor", "Templates/Meeting", "web/Node.js"):
        vault.write(f"vault/{path}.md", "Text.")
    vault.write("vault/api/Store/read.md", link)
    assert destination(vault, "knowledge/vault/api/Store/read") == expected


def test_each_collection_comes_first_for_its_own_notes(vault):
    vault.note("knowledge/from", "[[setup]]")
    vault.note("knowledge/by-path", "[t](../../../vault/setup.md)")
    vault.write("company/.pensieve/maxims/from.md", "---\nid: a\n---\n[[maxims/only-ours]]")

    assert destination(vault, "knowledge/from") == "knowledge/setup"
    assert destination(vault, "knowledge/by-path") == "knowledge/vault/setup"
    assert destination(vault, "maxims/company/from") == "maxims/company/only-ours"
    assert findings(vault) == []


def test_a_serena_memory_links_to_another(folder):
    folder.write(".serena/memories/core.md", "# Core\nRead `mem:web/style` first.")
    folder.write(".serena/memories/web/style.md", "# Style")
    folder.write(".pensieve/config.toml", '[[include]]\npath = ".serena/memories"\nname = "m"\n')
    assert destination(folder, "knowledge/m/core") == "knowledge/m/web/style"


@pytest.mark.parametrize(
    ("fields", "links"),
    [
        ({"see": '"[[a]]"'}, [("a", "mentions")]),
        ({"see": "[[a]], [[b|c]] # or [[d]]"}, [("a", "mentions"), ("b", "mentions")]),
        (
            {"based_on": '\n  - "[[a#H]]"\n  - "[t](b.md)"'},
            [("a", "based-on"), ("b.md", "based-on")],
        ),
        ({"description": "After #1, see [[a]] %%and [[b]]%%"}, [("a", "mentions")]),
        ({"matrix": "[[1, 2]]", "shell": "if [[ -f x ]]", "pattern": "'[[:alpha:]]'"}, []),
        ({"supersedes": '["[[a]]"]', "title": "About [[links]]"}, []),
    ],
)
def test_links_in_the_frontmatter(folder, fields, links):
    folder.note("knowledge/from", **fields)
    note = folder.corpus().notes["knowledge/from"]
    assert [(link.target, link.relation) for link in note.links] == links


def test_a_move_rewrites_every_form_of_link(notes):
    body = "![[pool\\_size#H]] [t][r]\n\n[r]: {0}\n[unused]: {0}"
    before = body.format("../pool_size/content.md")
    file = notes.note("knowledge/from", before, see='"[[pool_size]]" # kept')
    notes.note("knowledge/by-alias", "[[Backoff rules]] [[C# tips#Spans]]")

    notes.run("refine", "move", "pool_size", "knowledge/pools")
    notes.run("refine", "move", "retry", "knowledge/again")
    notes.run("refine", "move", "sharp", "knowledge/sharp")

    after = body.format("../pools/content.md").replace("pool\\_size", "knowledge/pools")
    assert file.read_text().endswith(f'see: "[[knowledge/pools]]" # kept\n---\n{after}\n')
    assert "[[Backoff rules]] [[knowledge/sharp#Spans]]" in notes.read(
        ".pensieve/knowledge/by-alias/content.md"
    )


def test_a_moved_note_keeps_the_neighbour_that_it_named(notes):
    notes.note("knowledge/ops/from", "[[setup]]")
    notes.run("refine", "move", "from", "knowledge/web/from")
    assert destination(notes, "knowledge/web/from") == "knowledge/ops/setup"


@pytest.mark.parametrize(
    ("link", "hint", "remedy"),
    [
        ("[[deploy]]", "skill of that name", "[deploy](../../.claude/skills/deploy/SKILL.md)"),
        ("[[cross-compile]]", "file of that name", "[cross-compile](../../docs/cross-compile.md)"),
        ("[[app.py]]", "`src/app.py`", "[app.py](../../src/app.py)"),
        ("[t](src/app.py)", "Did you mean `src/app.py`?", "`../../src/app.py`"),
    ],
)
def test_a_link_to_something_else_in_the_repository_gets_a_hint(folder, link, hint, remedy):
    for path in (".claude/skills/deploy/SKILL.md", "docs/cross-compile.md", "src/app.py"):
        folder.write(path, "")
    folder.note("maxims/from", link)
    folder.commit()

    (finding,) = findings(folder)

    assert hint in finding["message"]
    assert remedy in finding["fix"]
