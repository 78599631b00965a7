import pytest

from pensieve_docs.guards import languages, syntax


def matching_lines(pattern, path, code):
    found = syntax.find_matches([pattern], path, code)
    assert found.unparsed == {}
    return sorted({first for first, _ in found.spans.get(pattern, [])})


VUE = """<template>
  <p class="alert" @click="alert(1)">alert(2) {{ alert(3) }}</p>
  <!-- <script>alert(4)</script> -->
  <p>{{ a }} alert(5)</p>
</template>
<script setup lang="ts" generic="T extends A<B>">
const a: number = 1 // alert(6)
alert(a as T)
</script>
"""
GO = """package a
// exec.LookPath("comment")
func f() {
	path, err := exec.LookPath("git")
	exec.LookPath(
		name,
	)
	log("exec.LookPath(text)")
	other.LookPath("x")
}
var found = must(exec.LookPath("go"))
"""


@pytest.mark.parametrize(
    ("path", "pattern", "code", "lines"),
    [
        ("a.go", "exec.LookPath($$$)", GO, [4, 5, 11]),
        ("a.go", "exec.LookPath($NAME)", GO, [4, 5, 11]),
        ("a.go", "go $F($$$)", "package a\nfunc f() {\n go g(1)\n g(2)\n}", [3]),
        ("a.c", "gets($$$)", "void f() {\n gets(a);\n int x = gets(b);\n fgets(c);\n}", [2, 3]),
        ("a.cpp", "new $T($$$)", "void f() {\n auto a = new B(1);\n}", [2]),
        ("a.py", "print($$$)", "# print(1)\n'缓存'; print(1, 2)\nlog.print(3)", [2]),
        ("a.py", "from $M import *", "import a\nfrom b import *\nfrom c import d", [2]),
        ("a.py", "except: $$$", "try:\n  a\nexcept:\n  pass\ntry: b\nexcept E: pass", [3]),
        ("a.rs", "$X.unwrap()", "fn f() {\n a().unwrap();\n a.unwrap_or(1);\n}", [2]),
        ("a.ts", "$X as any", "let a = 1\nf(a as any)", [2]),
        ("a.tsx", "console.log($$$)", "const A = <b>\n{console.log(1)}</b>", [2]),
        ("a.js", "import $X from 'moment'", "import a from 'b'\nimport m from 'moment'", [2]),
        ("a.js", "var $X = $Y", "let a = 1\nvar b = 2;", [2]),
        ("A.java", "System.exit($C)", "class A {\n void f() { System.exit(1); }\n}", [2]),
        ("a.cs", "Thread.Sleep($$$)", "class A {\n void F() { Thread.Sleep(1); }\n}", [2]),
        ("a.php", "var_dump($$$)", "<?php\nvar_dump($a);", [2]),
        ("a.rb", "binding.pry", "def a\n  binding.pry\nend", [2]),
        ("a.json", '"strict": false', '{"options": {\n"strict": false}}', [2]),
        ("a.tf", "encrypted = false", 'resource "a" "b" {\n encrypted = false\n}', [2]),
        ("a.js", "import $X from 'moment'", 'import a from "b"\nimport m from "moment"', [2]),
        ("a.py", """f("a", 'b')""", """f('a', "c")\nf('a', "b")""", [2]),
        ("a.vue", "alert($$$)", VUE, [2, 8]),
        ("a.vue", "$X as T", VUE, [8]),
        ("a.html", "eval($X)", '<p>eval(a)</p>\n<a onclick="eval(a)">\n<SCRIPT>eval(b)', [2, 3]),
        ("a.rs", "$X.unwrap()", 'fn f() {\n println!("{}",\n vec![a.unwrap(), 1]);\n}', [3]),
        ("a.rs", "$X.unwrap()", 'fn f() {\n println!("a.unwrap()");\n}', []),
        ("a.c", "gets($$$)", "int a;\n#define READ(a) gets(a)\n", [2]),
        ("a.ts", "import { a } from 'm'", "let b\nimport { a as B } from 'm'", [2]),
        ("a.py", "os.system($$$)", "(os  # B\n .  system\n (A))", [1]),
        ("a.py", "run($$$, shell=True)", "a\nrun(A, shell = True,)", [2]),
        ("A.java", "public void $F() {}", "class A {\npublic static final void f() {}\n}", [2]),
        ("a.ts", "import { $A } from 'm'", "import { a, b } from 'm'\nf(async () => {\n(", []),
        ("a.php", "echo $X", "<?php\nECHO $a;", [2]),
        ("bin/deploy", "eval($X)", "#!/usr/bin/env python3\neval(a)", [2]),
    ],
)
def test_a_pattern_matches_code_and_not_comments_or_text(path, pattern, code, lines):
    assert matching_lines(pattern, path, code) == lines


def test_in_no_language_does_a_name_match_another():
    for language in languages.LANGUAGES:
        extension = language.extensions.split()[0]
        assert matching_lines("absent", f"a.{extension}", "x") == []


def test_a_file_is_parsed_once_for_all_patterns_and_not_without_their_words(monkeypatch):
    patterns = ["eval($X)", "os.system($$$)", "exec($X)"]
    code = "eval(os.system(a))\nliteral_eval(b)\n"
    expected = {"eval($X)": [(1, 1)], "os.system($$$)": [(1, 1)]}
    assert syntax.find_matches(patterns, "a.py", code).spans == expected
    parsed, parse = [], syntax._parse
    monkeypatch.setattr(syntax, "_parse", lambda *both: parsed.append(both[0]) or parse(*both))
    assert syntax.find_matches(patterns, "a.py", code).spans == expected
    assert syntax.find_matches(patterns, "a.py", "literal_eval(os, A, system)\n").spans == {}
    assert parsed == [code]
