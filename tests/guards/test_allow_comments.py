import pytest

from pensieve_docs.guards.breaches import check_file
from pensieve_docs.guards.guard import read_guards

ALLOW = "pensieve:allow m: it is safe"


def verdict(path, code, **fields):
    guards = read_guards({"in": "**", **fields}, key="maxims/m", conclusion="", path="", line=1)
    return check_file(guards, path, code.replace("@", ALLOW).encode())


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        ("run(  # @\n  a,\n)", []),
        ("run(\n  a,  # @\n)", []),
        ("run(\n  a,\n)  # @", []),
        ("# @\nrun(\n  a,\n)", []),
        ("run(\n  a,\n)  # @\nrun(b)", [4]),
        ("run(\n  a,\n)\n# @", [1]),
        ('run(\n  "# @",\n)', [1]),
        ('run("""\n# @\n""")', [1]),
    ],
)
def test_a_comment_counts_on_any_line_of_a_wrapped_match(code, lines):
    found = verdict("a.py", code, forbid_code="run($$$)")
    assert [breach.line for breach in found.breaches] == lines


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "run('#')  # @"),
        ("a.js", "/* @ */ run()"),
        ("a.js", "/*\n * @ */\nrun()"),
        ("a.tsx", "<p>Don't</p>\n{/* @ */}\nrun('a')"),
        ("a.jsx", "<p>Don't</p>\n{/* @ */}\nrun('a')"),
        ("a.rs", "fn f<'a>(a: &'a str) { run() } // @"),
        ("a.rs", "/// @\nrun()"),
        ("a.c", "#include <run.h> // @"),
        ("a.sql", "select run() -- @"),
        ("a.md", "run <!-- @ -->"),
        ("a.vue", "<script>\nrun() // @\n</script>"),
        ("a.yml", "steps: |\n  run a  # @\n"),
        ("a.ini", "; @\nrun = 1"),
        ("a.bat", "REM @\nrun"),
        ("Dockerfile", "# @\nCMD run"),
        ("requirements.txt", "run==1  # @"),
        ("a.unknown", "run // @"),
    ],
)
def test_a_comment_of_any_language_allows_the_line_and_gives_its_reason(path, code):
    found = verdict(path, code, forbid="run")
    assert found.breaches == []
    assert [breach.reason for breach in found.allowed] == ["it is safe"]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", 'run("@")'),
        ("a.py", 'note = "# @"\nrun()'),
        ("a.py", '"""\n@\nrun()"""'),
        ("a.js", "run(`\n// @\nrun`)"),
        ("a.js", "run('// @')"),
        ("a.go", 'run("// @")'),
        ("a.sh", 'run "# @"'),
        ("a.json", '{"run": "// @"}'),
        ("a.yml", "run: @"),
        ("a.md", "run @"),
        ("a.unknown", 'run "a # @"'),
        ("a.unknown", "run 'a # @'"),
    ],
)
def test_the_same_words_outside_a_comment_allow_nothing(path, code):
    found = verdict(path, code, forbid="run")
    assert found.breaches
    assert found.allowed == []
    assert verdict(path, code, require="absent").breaches
