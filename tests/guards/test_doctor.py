import random
import shutil

import pytest

from tests.support import FAKE_TOKEN

NO_TOKIO = "forbid: '^tokio\\b'\n    in: [Cargo.toml]"
NO_EVAL = {"forbid": r"\beval\(", "in": "src/**"}


def test_a_breach_fails_the_doctor_on_its_line_and_names_the_ways_out(guarded):
    folder = guarded.folder
    guarded.guard(NO_TOKIO)
    folder.write("Cargo.toml", '[dependencies]\nnot-tokio = "1"\ntokio_stream = "1"\n')
    folder.run("doctor")
    folder.write("Cargo.toml", '[dependencies]\nserde = "1"\ntokio = "1"\n')
    finding = folder.json("doctor", code=3)["findings"][0]
    assert (finding["code"], finding["path"], finding["line"]) == ("GUARD-001", "Cargo.toml", 3)
    assert finding["key"] == guarded.key
    assert '"We use no async runtime."' in finding["message"]
    for way_out in ("Fix the code", "pensieve:allow 2026-05-07-no-runtime: REASON", "supersede"):
        assert way_out in finding["fix"]
    annotations = folder.run("doctor", "--format", "github", code=3).stdout
    assert "::error file=Cargo.toml,line=3,title=GUARD-001::" in annotations


def test_a_breach_stops_neither_a_write_nor_a_build(guarded):
    guarded.guard(NO_TOKIO, {"forbid": "("})
    guarded.folder.write("Cargo.toml", "tokio = 1\n")
    guarded.folder.run("self-improve", "--type", "knowledge", "--title", "A fact", "--body", "x")
    guarded.folder.run("build")
    guarded.folder.run("doctor", code=3)


@pytest.mark.parametrize("fields", [{"status": "draft"}, {"status": "archived"}, {"short_term": 1}])
def test_only_a_reviewed_active_note_binds(guarded, fields):
    guarded.guard(NO_TOKIO, {"forbid": "("}, **fields)
    guarded.folder.write("Cargo.toml", "tokio = 1\n")
    assert guarded.places() == []


def test_a_successor_lifts_the_guard_once_it_is_approved(guarded):
    guarded.guard(NO_TOKIO)
    guarded.folder.write("Cargo.toml", "tokio = 1\n")
    guarded.folder.note("maxims/async", supersedes=f"[{guarded.key}]", status="draft")
    assert guarded.places() == ["GUARD-001 Cargo.toml:1"]
    guarded.folder.note("maxims/async", supersedes=f"[{guarded.key}]")
    assert guarded.places() == []


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        ("eval(x)  # pensieve:allow no-runtime: trusted input", []),
        ("# pensieve:allow 2026-05-07-no-runtime: trusted\neval(x)\neval(y)", [3]),
        ("eval(x) # pensieve:allow decisions/2026-05-07-no-runtime：输入可信", []),
        ("eval(x)  # pensieve:allow no-runtime", [1]),
        ("eval(x) /* pensieve:allow no-runtime: */", [1]),
        ("eval(x)  # pensieve:allow another: trusted", [1]),
        ("eval(x)  # pensieve:allow no-runtime: trusted\neval(y)", [2]),
        ("# pensieve:allow no-runtime: this eval() is safe\neval(x)", []),
        ("if a:  # pensieve:allow no-runtime: trusted\n    eval(x)", []),
        ("eval(x)  # pensieve:allow [[decisions/2026-05-07-no-runtime]]: trusted", []),
        ("eval(x)  # pensieve:allow `2026-05-07-no-runtime.md`: trusted", []),
        ("# pensieve:allow no-runtime: too far\n\neval(x)", [3]),
    ],
)
def test_a_comment_with_a_reason_allows_a_line(guarded, code, lines):
    guarded.guard(NO_EVAL)
    guarded.folder.write("src/a.py", code)
    assert [finding.line for finding in guarded.findings()] == lines


@pytest.mark.parametrize(
    "data",
    [b"a\nend\n", b"a\r\nend\r\n", b"\xef\xbb\xbfa\nend", "缓存\nend\n".encode("gbk")],
)
def test_files_as_people_save_them(guarded, data):
    guarded.guard({"forbid": "^end$", "in": "a.txt"}, {"forbid": r"a\s+end", "in": "a.txt"})
    guarded.folder.write("a.txt", data)
    assert guarded.places() == ["GUARD-001 a.txt:2"]


def test_which_files_are_matched(guarded):
    folder = guarded.folder
    guarded.guard({"forbid": "eval", "in": ["**"], "except": "./src/{old,vendor}/"})
    folder.write(".gitignore", "built/\n")
    for path in ("built/a.js", "src/old/a.js", "src/vendor/b/a.js", "src/新/a.js"):
        folder.write(path, "eval")
    folder.write("src/picture.png", b"\x89PNG\0eval")
    assert guarded.places() == ["GUARD-001 src/新/a.js:1"]
    shutil.rmtree(folder.root / ".git")
    assert guarded.places() == ["GUARD-001 built/a.js:1", "GUARD-001 src/新/a.js:1"]


def test_a_symlink_does_not_repeat_the_breaches_of_its_target(guarded):
    guarded.guard(NO_EVAL)
    guarded.folder.write("src/a.py", "eval(x)\n")
    (guarded.folder.root / "src/link.py").symlink_to("a.py")
    guarded.folder.commit()
    assert guarded.places() == ["GUARD-001 src/a.py:1"]
    guarded.folder.write("src/a.py", "int(x)\n")
    assert guarded.places() == []


def test_required_lines_and_forbidden_files(guarded):
    folder = guarded.folder
    guarded.guard(
        {"require": "^set -eu", "in": "*.sh", "message": "Scripts stop at an error."},
        {"forbid_file": ["yarn.lock", "**/*.jar"], "except": "gradle/**"},
    )
    folder.write("good.sh", "#!/bin/sh\nset -eu\n")
    folder.write("excused.sh", "#!/bin/sh\n# pensieve:allow no-runtime: it is sourced\n")
    folder.write("gradle/wrapper.jar", b"PK\0")
    assert guarded.places() == []
    for path, data in {"bad.sh": "echo", "yarn.lock": "", "lib/a.jar": b"PK\0"}.items():
        folder.write(path, data)
    assert [finding.path for finding in guarded.findings()] == ["bad.sh", "lib/a.jar", "yarn.lock"]
    assert "Scripts stop at an error." in guarded.findings()[0].message


def test_the_baseline_accepts_old_breaches_and_no_new_one(guarded):
    folder = guarded.folder
    guarded.guard(NO_EVAL)
    folder.write("src/a.py", f"eval(a)\neval('{FAKE_TOKEN}')\n")
    folder.run("doctor", "--write-baseline")
    assert FAKE_TOKEN not in folder.read(".pensieve/baseline.json")
    accepted = f"import x\nif x:\n    eval(a)\neval('{FAKE_TOKEN}')\n"
    folder.write("src/a.py", accepted)
    assert guarded.places() == []
    for new in ("eval(c)", "eval(a)"):
        folder.write("src/a.py", accepted + new)
        assert guarded.places() == ["GUARD-001 src/a.py:5"]


@pytest.mark.parametrize(
    ("guard", "cause"),
    [
        ({"forbid": "(", "in": "a.py"}, "missing )"),
        ({"forbid": "a(?!b)", "in": "a.py"}, "RE2"),
        ('forbid: "^tokio\\b"\n    in: a.py', "backspace"),
        ("forbid: [^x]\n    in: a.py", "is not text"),
        ({"forbid": "", "in": "a.py"}, "is empty"),
        ({"forbid": "x"}, "has no `in`"),
        ({"in": "a.py"}, "has no pattern"),
        ({"forbid": "x", "in": "a.py", "run": "make"}, "`run` is not a field"),
        ("no tokio", "not a set of fields"),
        ({"forbid": "x", "in": "*.rs"}, "could never fail"),
        ({"forbid": "x", "in": "a.py", "except": "*.py"}, "could never fail"),
        ({"forbid": r"try:\n\s+print", "in": "a.py"}, "needs a line end"),
        ({"forbid": r"\r$", "in": "a.py"}, "needs a line end"),
        ({"forbid": "x", "in": ["**", "!a.py"]}, "cannot negate"),
        ({"forbid_file": "*.js", "in": "src/**"}, "could never fail"),
        ({"forbid_file": "a.lock, b.lock"}, "could never fail"),
        ({"forbid_file": "**/*.@(pem|key)"}, "could never fail"),
        ({"forbid_file": "../a.lock"}, "could never fail"),
        ({"forbid": "x", "in": ["a.py", "lib/**"]}, "`lib/**` leaves no text file"),
        ({"forbid": "x", "in": "{a,b}.py"}, "`b.py` leaves no text file"),
        ({"forbid_code": "print($$$", "in": "a.py"}, "cannot read"),
        ({"forbid_code": "print($$$)", "in": "a.toml"}, "cannot read"),
    ],
)
def test_a_guard_that_could_never_fail_is_a_finding(guarded, guard, cause):
    guarded.guard(guard)
    guarded.folder.write("a.py", "print(1)\n")
    guarded.folder.write("a.toml", "a = 1\n")
    [finding] = guarded.findings()
    assert (finding.code, finding.key, finding.line) == ("GUARD-002", guarded.key, 8)
    assert cause in finding.message


@pytest.mark.parametrize("pattern", [r"x\r?$", r"x[^\n]*", r"x(\n|$)", r"x[\f-\r]?", r"x|\\r"])
def test_a_pattern_may_mention_a_line_end_that_it_does_not_need(guarded, pattern):
    guarded.guard({"forbid": pattern, "in": "a.py"})
    guarded.folder.write("a.py", "x\r\n")
    assert guarded.places() == ["GUARD-001 a.py:1"]


def test_a_unicode_escape_gets_its_own_remedy(guarded):
    guarded.guard({"forbid": r"[\u4e00-\u9fff]", "in": "a.py"})
    assert r"\x{4e00}" in guarded.findings()[0].fix


def test_a_guard_under_the_singular_field_is_a_finding(guarded):
    guarded.folder.note("maxims/plain", guard="[{forbid_file: moat}]")
    guarded.folder.note("knowledge/castle", guard="{name: Tom}")
    assert guarded.places() == ["GUARD-002 .pensieve/maxims/plain.md:8"]


def test_knowledge_holds_no_guard_but_may_have_a_field_of_that_name(guarded):
    guarded.folder.note("knowledge/castle", guards="[day, night]")
    assert guarded.places() == []
    guarded.folder.note("knowledge/castle", guards="[{forbid_file: moat}]")
    assert guarded.places() == ["GUARD-002 .pensieve/knowledge/castle/content.md:8"]


def test_without_ast_grep_the_doctor_says_so_and_fails(guarded, tmp_path):
    guarded.guard({"forbid_code": "print($$$)", "in": "a.py"})
    guarded.folder.write("a.py", "x = 1\n")
    guarded.folder.run("doctor")
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['ast_grep_py'] = None")
    result = guarded.folder.run("doctor", env={"PYTHONPATH": str(tmp_path)}, code=3)
    assert "GUARD-002 `forbid_code` cannot be checked" in result.stdout


def test_guards_in_the_settings(guarded):
    folder = guarded.folder
    folder.write("docs/adr/0001-npm.md", "# 1. Use npm\n\n## Decision\n\nWe use npm, not yarn.\n")
    folder.write("yarn.lock", "")
    folder.write(
        ".pensieve/config.toml",
        '[[include]]\npath = "docs/adr"\n\n'
        '[[guards]]\nnote = "docs/adr/0001-npm.md"\nforbid_file = "yarn.lock"\n\n'
        '[[guards]]\nnote = "decisions/adr/0001-npm"\nforbid = "yarn"\nin = "**"\n\n'
        '[[guards]]\nnote = "nowhere"\nforbid_file = "x"\n',
    )
    assert guarded.places() == ["GUARD-002 .pensieve/config.toml:13", "GUARD-001 yarn.lock:1"]
    assert "We use npm, not yarn." in guarded.findings("GUARD-001")[0].message


def test_a_pattern_that_would_backtrack_for_ever_finishes(guarded):
    guarded.guard({"forbid": "^(a+)+$", "in": "a.txt"})
    guarded.folder.write("a.txt", "a" * 100_000 + "!\naaa\n")
    assert guarded.places() == ["GUARD-001 a.txt:2"]


def test_a_warm_run_finds_what_a_cold_one_does(guarded):
    folder, chance = guarded.folder, random.Random(7)
    guarded.guard(NO_EVAL)

    def some_path():
        return f"src/{chance.choice('abc')}.py"

    steps = [
        lambda: folder.write(some_path(), chance.choice(["eval(1)", "exec(1)", "\neval(1)", "\0"])),
        lambda: folder.write(some_path(), "eval(2)"),
        lambda: (folder.root / some_path()).unlink(missing_ok=True),
        lambda: folder.write(".gitignore", some_path()),
        lambda: folder.git("rm", "--cached", "--force", some_path(), code=None),
        lambda: folder.git("checkout", "HEAD~", "--", "src", code=None),
        lambda: folder.git("reset", "--soft", "HEAD~", code=None),
        folder.commit,
    ]
    seen = set()
    for _ in range(70):
        chance.choice(steps)()
        warm = guarded.places()
        if chance.random() < 0.6:
            shutil.rmtree(folder.root / ".pensieve/.state")
            assert guarded.places() == warm
        seen.add(tuple(warm))
    assert len(seen) > 4


def test_untracking_and_ignoring_a_forbidden_file_cures_it_at_once(guarded):
    guarded.guard({"forbid_file": ".env"})
    guarded.folder.write(".env", "MODE=test\n")
    guarded.folder.commit()
    assert guarded.places() == ["GUARD-001 .env:1"]
    guarded.folder.git("rm", "--cached", ".env")
    guarded.folder.write(".gitignore", ".env\n")
    assert guarded.places() == []
