"""A guard checks a file, or says that it could not."""

import os
import shutil
from unicodedata import normalize

import pytest

from pensieve_docs.doctor import examine
from pensieve_docs.guards import code_files

PICTURE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR eval(x)"
TEXT = "a\r\neval('缓存')\r\n"


@pytest.mark.parametrize("kind", ["forbid", "forbid_code"])
@pytest.mark.parametrize(
    "data",
    [
        f"\ufeff{TEXT}".encode("utf-16-le"),
        f"\ufeff{TEXT}".encode("utf-16-be"),
        TEXT.encode("gbk"),
        TEXT.replace("\n", "").encode(),
    ],
)
def test_a_file_as_people_save_it_is_checked(guarded, kind, data):
    guarded.guard({kind: "^eval" if kind == "forbid" else "eval($X)", "in": "*.py"})
    guarded.folder.write("a.py", data)
    assert guarded.places() == ["GUARD-001 a.py:2"]


@pytest.mark.parametrize(
    ("guard", "path", "data", "cause"),
    [
        ({"forbid": "eval"}, "src/a.ps1", "eval\n".encode("utf-16-le"), "NUL bytes"),
        ({"forbid": "eval"}, "src/a.ps1", "eval\n".encode("utf-32"), "NUL bytes"),
        ({"require": "a", "in": "src/*.{py,dat}"}, "src/a.dat", PICTURE, "NUL bytes"),
        ({"forbid": "缓存"}, "src/a.py", TEXT.encode("gbk"), "not UTF-8"),
        ({"forbid": r"\p{Han}"}, "src/a.py", TEXT.encode("gbk"), "not UTF-8"),
        ({"forbid": "eval"}, "src/a.log", b"a\n" * 600, "larger than the limit"),
        ({"forbid_code": "eval($X)", "in": "src/*.{py,elm}"}, "src/a.elm", b"a", "its language"),
        ({"forbid_code": "eval($X)"}, "src/a.svelte", b"{eval(a)}", "its language"),
        ({"forbid_code": "eval($X)"}, "src/a.py", b"a = 1\nb = eval(a\n", "parse line 2"),
    ],
)
def test_a_file_that_cannot_be_checked_is_a_finding(guarded, monkeypatch, guard, path, data, cause):
    monkeypatch.setattr(code_files, "_LARGEST_BYTES", 1000)
    guarded.guard({"in": "src", **guard})
    guarded.folder.write("src/fine.py", "a = 1\n")
    guarded.folder.write(path, data)
    guarded.folder.commit()
    for _ in ("cold", "warm"):
        [finding] = guarded.findings()
        assert finding.code == "GUARD-002"
        assert f"`{path}`" in finding.message
        assert cause in finding.message
    guarded.guard({"in": "src", "except": path, **guard})
    assert guarded.places() == []


def test_what_a_broad_glob_happens_to_cover_is_no_finding(guarded, monkeypatch):
    monkeypatch.setattr(code_files, "_LARGEST_BYTES", 1000)
    guarded.guard({"forbid_code": "eval($X)", "in": "src"}, {"forbid": "exec", "in": "src/**/*"})
    files = {"a.py": "a = (", "a.md": "eval(x)", "a.svelte": "<p>", "a.png": PICTURE}
    for name, data in {**files, "a.mo": b"\xde\x12\x04\x95\0\0", "a.zip": PICTURE * 99}.items():
        guarded.folder.write(f"src/{name}", data)
    (guarded.folder.root / "src/link").symlink_to("nowhere")
    assert guarded.places() == []


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="Any file can be read.")
def test_a_file_without_permission_to_read_is_a_finding(guarded):
    guarded.guard({"forbid": "eval", "in": "src"})
    guarded.folder.write("src/a.py", "a\n")
    (guarded.folder.root / "src/a.py").chmod(0)
    assert "Permission denied" in guarded.findings()[0].message


def test_a_symlink_is_checked_where_its_target_would_not_be(guarded):
    guarded.guard({"forbid": "eval", "in": "src"})
    guarded.folder.write("lib/a.py", "a\n")
    guarded.folder.write("src/b.py", "b\n")
    (guarded.folder.root / "src/a.py").symlink_to("../lib/a.py")
    guarded.folder.commit()
    assert guarded.places() == []
    guarded.folder.write("lib/a.py", "eval\n")
    assert guarded.places() == ["GUARD-001 src/a.py:1"]


@pytest.mark.parametrize(
    ("glob", "path"),
    [
        *((glob, "src/a/b.py") for glob in ("./src/", "/src/**", "src\\**\\*.py", "src/**.py")),
        *((glob, "src/b.py") for glob in ("src/*.{js, py}", "**/*.{js,{py,pyi}}", "src//b.py")),
        ("**/*.py", "src/B.PY"),
        ("**/*.py", ".hidden/a b/缓存.py"),
        ("app/[id]/*.py", "app/[id]/b.py"),
        ("app/\\[id\\]/*.py", "app/[id]/b.py"),
        ("**/(shop)/[[...all]]/*", "app/(shop)/[[...all]]/b.py"),
        ("café/*.py", normalize("NFD", "café/é.py")),
        (normalize("NFD", "café/*.py"), "café/é.py"),
    ],
)
def test_less_common_names_and_globs(guarded, glob, path):
    guarded.guard({"forbid": "eval", "in": glob}, {"forbid_file": glob})
    guarded.folder.write(path, "a\n")
    guarded.folder.commit()
    place = f"GUARD-001 {normalize('NFC', path)}"
    assert guarded.places() == [f"{place}:1"]
    guarded.folder.write(path, "a\neval\n")
    assert guarded.places() == [f"{place}:1", f"{place}:2"]


def test_a_rename_that_empties_one_glob_of_several(guarded):
    guarded.guard({"forbid": "eval", "in": "{src,lib}/**/*.{ts,tsx}"})
    guarded.folder.write("src/a.ts", "a\n")
    guarded.folder.write("lib/a.ts", "a\n")
    guarded.folder.commit()
    assert guarded.places() == []
    guarded.folder.git("mv", "lib", "library")
    [finding] = guarded.findings()
    assert "`lib/**/*.{ts,tsx}` leaves no text file" in finding.message


@pytest.mark.parametrize("is_partial", [False, True])
def test_a_sparse_checkout_before_and_after_it_is_widened(guarded, is_partial):
    folder = guarded.folder
    guarded.guard({"forbid_code": "eval($X)", "in": ["src", "lib"]}, {"forbid_file": "**/*.jar"})
    for path, text in {"src/a.py": "a\neval(a)\n", "lib/a.py": "a\n", "lib/a.jar": ""}.items():
        folder.write(path, text)
    folder.commit()
    whole = ["GUARD-001 lib/a.jar:1", "GUARD-001 src/a.py:2"]
    folder.git("sparse-checkout", "set", ".pensieve")
    if is_partial:
        folder.git("config", "remote.origin.promisor", "true")
    assert not (folder.root / "src").exists()
    shutil.rmtree(folder.root / ".pensieve/.state", ignore_errors=True)
    for _ in ("cold", "warm"):
        assert guarded.places() == (whole[:1] if is_partial else whole)
    assert ("did not check" in " ".join(examine(folder.corpus()).unchecked)) == is_partial
    folder.git("sparse-checkout", "disable")
    assert guarded.places() == whole


def test_the_guard_of_a_note_that_a_sparse_checkout_hides(guarded):
    folder = guarded.folder
    folder.note("maxims/no-eval", guards="[{forbid: eval, in: src}]")
    folder.note("knowledge/shown")
    folder.write("src/a.py", "eval(a)\n")
    folder.commit()
    folder.git("sparse-checkout", "set", ".pensieve/knowledge", "src")
    assert guarded.places() == ["GUARD-001 src/a.py:1"]


@pytest.mark.parametrize("is_partial", [False, True])
def test_the_guard_of_a_record_that_a_sparse_checkout_hides(guarded, is_partial):
    folder = guarded.folder
    folder.write("src/a.py", "eval(a)\n")
    folder.write("docs/adr/0001-a.md", "# 1. No eval\n\nStatus: accepted\n\n[b](../b.md)\n")
    folder.write("docs/b.md", "B\n")
    folder.write("docs/.meta.yml", "private: true\n")
    guard = '[[guards]]\nnote = "docs/adr/0001-a.md"\nforbid = "eval"\nin = "src"\n'
    folder.write(".pensieve/config.toml", f'[[include]]\npath = "docs/adr"\n{guard}')
    folder.commit()
    folder.git("sparse-checkout", "set", ".pensieve", "src")
    if is_partial:
        folder.git("config", "remote.origin.promisor", "true")
    assert guarded.places() == ([] if is_partial else ["GUARD-001 src/a.py:1"])
    assert guarded.findings("STR-003") == guarded.findings("GRAPH-006") == []
    assert ("did not check" in " ".join(examine(folder.corpus()).unchecked)) == is_partial
    if not is_partial:
        assert not folder.corpus().policy.allows("docs/adr/0001-a.md")
        assert "adr" not in folder.run("diff", "HEAD", code=None).stdout
