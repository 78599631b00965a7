"""What a note can name, and when the repository has lost it."""

# ruff: noqa: E501

import pytest

from pensieve_docs.doctor import examine
from pensieve_docs.staleness import Scan
from tests.staleness.helpers import KEY, reasons, rename_function, replace, subjects

# The file, its text before and after, what the note says, and the finding's subject and new name.
LOST = {
    "function": ("a.py", "def load_user(id):\n    return db[id]\n", "def fetch(id):\n    return db[id]\n", "`load_user()` reads it.", "load_user", "fetch"),
    "type in prose": ("b.rs", "pub struct JobQueue {}\n", "", "All of it is in JobQueue.", "JobQueue", None),
    "type in a fence": ("c.go", "type RingBuffer struct {}\n", "", "```go\nvar b RingBuffer\n```", "RingBuffer", None),
    "in chinese": ("d.ts", "export function parseHeader() {}\n", "", "由parseHeader解析。", "parseHeader", None),
    "plain word": ("e.py", "class Scheduler:\n    pass\n", "", "The `Scheduler` runs it.", "Scheduler", None),
    "method": ("engine.py", "class Engine:\n    def drain(self): pass\n", "class Engine:\n    pool.drain()\n", "Call `engine.drain()`.", "engine.drain", None),
    "left in a comment": ("f.js", "function oldHash() {}\n", "// oldHash was here.\n", "`oldHash` hashes.", "oldHash", None),
    "flag": ("g.py", 'p.add_argument("--dry-run")\n', 'p.add_argument("--preview")\n', "Pass --dry-run first.", "--dry-run", "--preview"),
    "derived flag": ("h.rs", "#[arg(long)]\n    keep_going: bool,\n", "", "Pass `--keep-going`.", "--keep-going", None),
    "shell flag": ("p.sh", "case $1 in\n  -q|--quiet) v=0 ;;\nesac\n", "", "Pass `--quiet`.", "--quiet", None),
    "setting": ("i.toml", "pool_size = 4\n", "pool_limit = 4\n", "Raise `db.pool_size`.", "pool_size", "pool_limit"),
    "dashed setting": ("j.yml", "max-idle: 4\n", "other: 1\nmore: 2\n", "Raise `max-idle`.", "max-idle", None),
    "variable": ("k.py", 'x = os.environ["APP_HOST"]\n', "", "Set `APP_HOST`.", "APP_HOST", None),
    "dependency": ("Cargo.toml", '[dependencies]\nrayon = "1"\n', "[dependencies]\n", "We use `rayon`.", "rayon", None),
    "go module": ("go.mod", "require github.com/a/cli v1.0.0\n", "", "On `github.com/a/cli`.", "github.com/a/cli", None),
    "go flag": ("q.go", 'flag.Bool("no-pager", false, "")\n', "", "Pass `--no-pager`.", "--no-pager", None),
    "target": ("Makefile", "ship-prod:\n\t./ship --all\n", "ship-live:\n\t./ship --all\n", "Run `make ship-prod`.", "ship-prod", "ship-live"),
    "go flag beside its word": ("u.go", 'var plain = flag.Bool("no-color", false, "")\nvar color = 1\n', "var color = 1\n", "Pass `--no-color`.", "--no-color", None),
    "target whose word lives on": ("tasks.mk", "color:\n\t./paint\n", "", "Run `make color`.", "color", None),
    "target in a fence": ("justfile", "bundle mode:\n  ./pack\n", "", "```sh\n$ just bundle  # Slow.\n```", "bundle", None),
    "script": ("web/package.json", '{\n  "lint:css": "stylelint"\n}\n', '{\n  "lint:style": "stylelint"\n}\n', "`npm run lint:css`", "lint:css", "lint:style"),
    "one-line field": ("v.ts", "export interface Page { a: string; maxItems?: number }\n", "", "Raise `maxItems`.", "maxItems", None),
    "one-line method": ("w.ts", "class Box {\n  isFull(): boolean { return true }\n}\n", "", "Ask `isFull()`.", "isFull", None),
    "one-line class": ("x.ts", "export class Bag { takeAll() { return 1; } }\n", "", "Call `takeAll()`.", "takeAll", None),
    "signature": ("y.ts", "interface Tap {\n  turnOff(now: boolean): void;\n}\n", "", "Call `turnOff`.", "turnOff", None),
    "type with a number": ("af.py", "class Base64Reader: pass\n", "", "Use `Base64Reader`.", "Base64Reader", None),
    "one-line enum": ("z.ts", "enum Mode { Quick, DeepScan }\n", "", "Pick `DeepScan`.", "DeepScan", None),
    "product": ("aa.py", "TTL_A = 60 * 60\n", "TTL_A = 2 * 60 * 60\n", "`TTL_A = 60 * 60`", "TTL_A", None),
    "large number": ("ag.py", "WEI_UNIT = 1e18\n", "WEI_UNIT = 1e9\n", "`WEI_UNIT = 1e18`", "WEI_UNIT", None),
    "method of another class now": ("ah.py", "class Pump:\n    def go(self):\n        self.prime()\n    def prime(self): pass\n", "class Pump:\n    def go(self):\n        self.motor.prime()\nclass Motor:\n    def prime(self): pass\n", "Call `Pump.prime()`.", "Pump.prime", None),
    "now a product": ("ab.py", "TTL_B = 300\n", "TTL_B = 60 * 60\n", "By default we set `TTL_B` to 300.", "TTL_B", None),
    "table": ("r.sql", "CREATE TABLE old_visits (id int);\n", "", "See `old_visits`.", "old_visits", None),
    "dashed value": ("s.yml", "idle-timeout: 30\n", "idle-timeout: 60\n", "`idle-timeout: 30`", "idle-timeout", None),
    "full-width value": ("t.py", "BUF_LEN = 256\n", "BUF_LEN = 512\n", "`BUF_LEN` 的值为 256", "BUF_LEN", None),
    "version": ("package.json", '{\n  "react": "^18.2.0"\n}\n', '{\n  "react": "^19.0.0"\n}\n', "It runs on React 18.", "React", None),
    "constant": ("l.py", "MAX_RETRIES = 3\n", "MAX_RETRIES = 5\n", "`MAX_RETRIES = 3` bounds it.", "MAX_RETRIES", None),
    "constant in words": ("m.rs", "const MAX_ROWS: u32 = 10_000;\n", "const MAX_ROWS: u32 = 500;\n", "`MAX_ROWS` is 10,000.", "MAX_ROWS", None),
    "constant in a table": ("n.go", 'const DefaultZone = "eu"\n', 'const DefaultZone = "us"\n', '| `DefaultZone` | `"eu"` |', "DefaultZone", None),
    "a library's namesake": ("ac.py", "import ssl\nclass SSLContext(ssl.SSLContext): pass\n", "import ssl\nc = ssl.SSLContext()\n", "`SSLContext` sets it up.", "SSLContext", None),
    "left in a string": ("ad.py", "def sign_in(): pass\n", 'SAMPLE = \'{"tool": "sign_in"}\'\n', "Call `sign_in`.", "sign_in", None),
    "another type's method": ("pump.py", "class Pump:\n\n    def stop(self): pass\nclass Tank:\n    def stop(self): pass\n", "class Pump:\n    on = 1\nclass Tank:\n    def stop(self): pass\n", "Call `pump.stop()`.", "pump.stop", None),
    "two gave way to one": ("ae.py", "def f(\n    lint_hits: list,\n    lint_misses: list,\n): pass\n", "def f(\n    findings: list,\n): pass\n", "Pass `lint_hits`.", "lint_hits", None),
    "constant in chinese": ("o.c", "#define WAIT_MS 30\n", "#define WAIT_MS 60\n", "`WAIT_MS` 默认为 30。", "WAIT_MS", None),
}  # fmt: skip

# The same, where the change makes nothing untrue.
SOUND = {
    "outside api": ("a.py", "x = requests.get_adapter(url)\n", "", "`get_adapter` is slow."),
    "still used": ("b.py", "def slug_of(): pass\n", "from lib import slug_of\n", "Use `slug_of`."),
    "never there": ("c.py", "def real_one(): pass\n", "", "`real_one_too` does it."),
    "borrowed": ("vendor/d.js", "function setSize() {}\n", "", "Call `setSize`."),
    "test's own": ("tests/e.py", "tmp_user = 1\n", "", "Given `tmp_user`, it fails."),
    "flag respelled": ("f.py", 'add("--no-wait")\n', "def run(no_wait, wait): pass\n", "`--no-wait`"),
    "another program's flag": ("k.py", 'run(["gh", "--body-file", path])\n', "", "Pass `--body-file`."),
    "word in a message": ("l.py", 'print("unknown type aliases")\n', "", "Run `aliases`."),
    "a file to write": ("plan.md", "", None, "Keep the list in `plan.md`."),
    "same value": ("g.py", "LIMIT_A = 1000\n", "LIMIT_A: int = 1_000\n", "`LIMIT_A` is 1000."),
    "another base": ("m.py", "LIMIT_C = 1024\nLIMIT_D = 1000\n", "LIMIT_C = 0x400\nLIMIT_D = 1e3\n", "`LIMIT_C` is 1024, `LIMIT_D` is 1000."),
    "git's flag": ("n.py", 'p.add_argument("--force")\n', "", "Use `git push --force` with care."),
    "computed value": ("h.py", "LIMIT_B = 300\n", "LIMIT_B = 5 * 60\n", "`LIMIT_B` is 300."),
    "example's value": ("i.py", "max_jobs = 4\n", "max_jobs = 8\n", "```\nrun(max_jobs=4)\n```"),
    "value to try": ("o.py", "LIMIT_E = 4\n", "LIMIT_E = 8\n", "For example, `LIMIT_E=4` is gentle. Set `LIMIT_E` to 4 on a laptop.\n\n```sh\nLIMIT_E=4 ./run\n```"),
    "another unit": ("p.py", "LIMIT_F = 30\n", "LIMIT_F = 30 * 1000\n", "`LIMIT_F` is 30 seconds."),
    "variable read into a field": ("q.py", 'environ["DB_URL"], environ["APP_PORT"]\n', 'class Env(BaseSettings, env_prefix="app_"):\n    db_url: str\n    port: int\n', "Set `DB_URL` and `APP_PORT`."),
    "derived negation": ("s.py", 'p.add_argument("--no-tint")\n', "import typer\ndef main(tint: bool): pass\n", "Pass `--no-tint`."),
    "pattern rule": ("Makefile", "check-unit:\n\t./t\n", "check-%:\n\t./t\n", "Run `make check-unit`."),
    "call in a condition": ("t.go", "\tif isReady(x) { return }\n", "", "`isReady` blocks."),
    "an action's input": (".github/workflows/ci.yml", "with:\n  fetch-tags: true\n", "", "Pass `fetch-tags`."),
    "a tool's folder": (".github/prompts/a.txt", "", None, "Agents read `.github/prompts/`."),
    "tells of the bump": ("Cargo.toml", 'tower = "0.6.11"\n', 'tower = "0.7.0"\n', "`tower` 0.6.11 → 0.7.0 needs a shim. Mind tower 0.6 to 0.7."),
    "pattern rule, long word": ("b/Makefile", "qa-integration:\n\t./t\n", "qa-%:\n\t./t\n", "Run `make qa-integration`."),
    "minor version": ("package.json", '"vue": "3.4.0"\n', '"vue": "3.5.0"\n', "Vue 3.4"),
    "means the library's": ("u.py", "import ssl\nclass SSLSocket: pass\n", "import ssl\nc = ssl.SSLSocket()\n", "It gives an `ssl.SSLSocket`."),
    "setting in a string": ("v.py", "class Row:\n    born_at: int\n", 'Q = "SELECT born_at FROM t"\n', "Sort by `born_at`."),
    "proper noun": ("colours.js", "const c = {\n  TypeScript: 1,\n  'PowerShell': 2,\n}\n", "", "We like `TypeScript` and `PowerShell`."),
    "key of a table": ("colours.yml", "Dockerfile: blue\n", "", "Write a `Dockerfile`."),
    "sample's variable": ("w.js", "const pageTitle = 1\n", "", "```js\nconst pageTitle = get()\nshow(pageTitle)\n```"),
    "placeholder": ("x.py", "task_key = 1\ndef my_step(): pass\n", "", "Run `go <task_key>` on `my_step`, in `{task_key}.txt`."),
    "a folder's name": ("lint/y.py", "def lint(): pass\n", "", "Use the `lint` skill."),
    "a script's program": ("cli/package.json", '"x": "bunx --bun tool"\n', "", "Start it with `bunx`."),
    "private comment": ("j.py", "def secret_plan(): pass\n", "", "%% `secret_plan` %%"),
}  # fmt: skip


def change_under_notes(folder, cases):
    for number, (path, before, _, body, *_) in enumerate(cases.values()):
        folder.write(path, before)
        folder.note(f"knowledge/case-{number}", body)
    folder.commit()
    assert not Scan(folder.corpus()).freshness().reasons
    for path, _, after, *_ in cases.values():
        if after is None:
            (folder.root / path).unlink()
        else:
            folder.write(path, after)


def by_case(folder, cases):
    found = Scan(folder.corpus()).freshness().reasons
    return {
        case: [(each.subject, each.renamed_to) for each in found.get(f"knowledge/case-{n}", ())]
        for n, case in enumerate(cases)
    }


def test_each_kind_of_name_is_missed_before_and_after_the_commit(folder):
    change_under_notes(folder, LOST)
    expected = {case: [row[4:]] for case, row in LOST.items()}
    assert by_case(folder, LOST) == expected
    folder.commit()
    assert by_case(folder, LOST) == expected


def test_when_in_doubt_nothing_is_reported(folder):
    change_under_notes(folder, SOUND)
    folder.commit()
    assert by_case(folder, SOUND) == {case: [] for case in SOUND}


def test_a_finding_gives_the_line_the_name_the_commit_and_the_new_name(project):
    project.note(KEY, "Tokens expire.\n\n`verify_token` checks that.")
    project.commit()
    rename_function(project)
    sha = project.commit()
    project.write("src/auth.rs", project.read("src/auth.rs") + "// Later.\n")
    project.commit()

    findings = project.json("doctor")["findings"]
    [found] = [each for each in findings if each["code"].startswith("CODE")]
    assert (found["code"], found["line"], found["subject"]) == ("CODE-001", 11, "verify_token")
    assert (found["commit"], found["renamed_to"]) == (sha, "check_token")
    now = "it is now `check_token`, in `src/auth.rs`"
    assert found["message"] == f"`verify_token` is gone since {sha[:7]}: {now}."


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("ADMIN_PASSWORD", '"admin"', '"hunter2"'),
        ("DOOR_PIN", "1234", "9876"),
        ("DEFAULT_LOGIN", '"admin"', '"Tr0ub4dor"'),
        ("SENTRY_URL", '"https://old@x.test/1"', '"https://3f9a@x.test/1"'),
        ("DATABASE_URL", '"sqlite://"', '"postgres://app:hunter@db"'),
    ],
)
def test_a_secret_is_reported_with_neither_value(folder, name, old, new):
    folder.write("settings.py", f"{name} = {old}\n")
    folder.note(KEY, f"It has `{name} = {old}`.")
    folder.commit()
    folder.write("settings.py", f"{name} = {new}\n")
    sha = folder.commit()
    assert reasons(folder)[0].message == f"`{name}` has another value since {sha[:7]}."


def test_a_constant_is_reported_with_both_values(folder):
    folder.write("limits.py", "MAX_RETRIES = 3\n")
    folder.note(KEY, "`MAX_RETRIES` (3) bounds it.")
    folder.commit()
    folder.write("limits.py", "MAX_RETRIES = 5\n")
    sha = folder.commit()
    assert (
        reasons(folder)[0].message == f"`MAX_RETRIES` is no longer 3 since {sha[:7]}: it is now 5."
    )


def test_a_name_is_followed_through_a_move_and_two_renames(project):
    project.note(KEY, "`verify_token` checks it.")
    project.commit()
    project.git("mv", "src/auth.rs", "src/login.rs")
    project.commit()
    assert subjects(project) == []
    replace(project, "src/login.rs", "verify_token", "check_token")
    first = project.commit()
    replace(project, "src/login.rs", "check_token", "accept_token")
    project.commit()
    [reason] = reasons(project)
    assert (reason.commit, reason.renamed_to) == (first, "accept_token")


def test_a_string_keeps_a_lost_setting_alive_only_while_it_is_there(project):
    def reported():
        return [
            each.subject
            for own in Scan(project.corpus()).freshness().reasons.values()
            for each in own
        ]

    project.write("rows.py", "class Row:\n    born_at: int\n")
    project.note("knowledge/rows", "Sort by `born_at`.")
    project.commit()
    project.write("rows.py", "class Row: ...\n")
    project.write("query.py", "born_at_night = 1\n")
    project.commit()
    assert reported() == ["born_at"]
    project.write("query.py", 'QUERY = "SELECT born_at FROM t"\n')
    assert reported() == []
    project.commit()
    assert reported() == []
    project.write("query.py", "")
    assert reported() == ["born_at"]


def test_a_name_that_moves_to_an_untracked_file_is_not_gone(project):
    project.note(KEY, "`verify_token` checks it.")
    project.commit()
    project.write("src/auth.rs", "")
    assert subjects(project) == ["verify_token"]
    project.write("src/new.rs", "fn verify_token() {}\n")
    assert subjects(project) == []


def test_each_way_to_cite_a_file_sees_it_go(folder):
    ways = [
        "See `src/auth.rs:28`.",
        "It is in src/auth.rs.",
        "(./src/auth.rs:28-40)",
        "详见src/auth.rs中的逻辑。",
        "文件:src/auth.rs负责校验",
        "详见docs/认证.txt中的说明",
        "`src\\auth.rs`",
        "`auth.rs`",
        "[the code](../../../src/auth.rs#L3)",
        "```sh\nrustc src/auth.rs --edition 2021\n```",
        "`rustc src/auth.rs`",
        "| **src/auth.rs** | login |",
        "`docs/设计 v2.txt`",
        "`Makefile`",
        "`bin/run`",
        "`net/pool.rs`",
        "`src/net/`",
    ]
    declared = ["[src/auth.rs]", "[src/]", '["src/**/*.rs"]', "src/auth.rs", '["src/auth.rs:28"]']
    files = ("src/auth.rs", "docs/设计 v2.txt", "Makefile", "bin/run", "src/net/pool.rs")
    files += ("docs/认证.txt",)
    for number, body in enumerate(ways):
        folder.note(f"knowledge/text-{number}", body)
    for number, sources in enumerate(declared):
        folder.note(f"knowledge/declared-{number}", sources=sources)
    for path in files:
        folder.write(path, "old")
    folder.commit()
    folder.git("rm", *files)
    folder.commit()
    corpus = folder.corpus()
    found = Scan(corpus).freshness().reasons
    codes = {key: [each.code for each in found.get(key, ())] for key in corpus.notes}
    assert codes == {key: ["CODE-001"] for key in corpus.notes}


def test_a_path_that_is_unclear_or_never_existed_causes_nothing(project):
    for path in ("lib/mod.rs", "src/mod.rs", "tests/fixtures/config.yaml", "made/out.js"):
        project.write(path, path)
    body = (
        "`vendor/src/auth.rs`, https://example.com/src/auth.rs, `mod.rs`, your `config.yaml`, "
        "and `made/out.js`."
    )
    project.note(KEY, body, sources='[nowhere/a.py, "*.go", ../../../../../etc/passwd]')
    project.commit()
    project.git("rm", "-r", "src", "tests", "made")
    project.write(".gitignore", "made/\n")
    project.commit()
    assert Scan(project.corpus()).freshness().reasons == {}


def test_a_file_is_followed_through_renames_staged_or_not(project):
    project.note(KEY, "See `src/auth.rs:28`.")
    project.commit()
    project.git("mv", "src/auth.rs", "src/login.rs")
    sha = project.commit()
    (project.root / "src/login.rs").rename(project.root / "src/signin.rs")
    for step in (("status",), ("add", "--all"), ("commit", "--message", "Move")):
        project.git(*step)
        [reason] = reasons(project)
        assert (
            reason.message == f"`src/auth.rs` is gone since {sha[:7]}: it is now `src/signin.rs`."
        )


def test_a_file_that_comes_back_is_not_gone(project):
    project.note(KEY, "See `src/auth.rs`.")
    project.commit()
    (project.root / "src/auth.rs").unlink()
    assert [(each.subject, each.commit) for each in reasons(project)] == [("src/auth.rs", None)]
    project.commit()
    project.write("src/auth.rs", "again")
    assert subjects(project) == []


def test_a_symbol_must_be_in_the_file_that_the_note_says(project):
    ways = [
        "`src/auth.rs::verify_token`",
        "`src/auth.rs:Auth::verify_token()`",
        "`verify_token()` in `src/auth.rs`",
        "`src/auth.rs` (`verify_token`)",
        "`src/auth.rs` 中的 `verify_token`",
    ]
    for number, body in enumerate(ways):
        project.note(f"knowledge/way-{number}", body)
    project.note(KEY, "`src/auth.rs::never_there`, `src/auth.rs::verify`, `src/auth.rs::refresh`")
    project.commit()
    project.write("src/auth.rs", "fn refresh() {}\n")
    project.write("src/token.rs", "fn verify_token() {}\n")
    project.commit()
    found = Scan(project.corpus()).freshness().reasons
    assert sorted(found) == [f"knowledge/way-{number}" for number in range(len(ways))]
    for [reason] in found.values():
        assert reason.message.startswith("`verify_token` is gone from `src/auth.rs` since ")


def test_a_name_is_gone_from_the_file_that_its_line_or_heading_gives(folder):
    folder.write("auth.py", "def load_token(): pass\n")
    folder.write("cli.py", "def parse_args(): pass\n")
    folder.note(
        "knowledge/heading", "## `auth.py`\n\n`load_token` reads.\n\n## All\n\n`load_token`"
    )
    folder.note("knowledge/line", "| `auth.py` | has `load_token()` |")
    folder.note("knowledge/import", "See `cli.py::parse_args`.")
    folder.note("knowledge/caller", "`cli.py` starts with `parse_args`.")
    folder.note("knowledge/aware", "`auth.py` is like `load_token`.\n\nSee `tokens.py`.")
    folder.commit()
    folder.write("auth.py", "x = 1\n")
    folder.write("cli.py", "from tokens import parse_args\nparse_args()\n")
    folder.write("tokens.py", "def load_token(): pass\ndef parse_args(): pass\n")
    found = Scan(folder.corpus()).freshness().reasons
    assert {key: (each.lines, each.new_value) for key, [each] in found.items()} == {
        "knowledge/heading": ((11,), "tokens.py"),
        "knowledge/line": ((9,), "tokens.py"),
        "knowledge/import": ((9,), "tokens.py"),
    }


def test_data_keeps_no_function_alive_but_a_test_keeps_a_variable_of_the_environment(folder):
    folder.write("net.py", 'def load_token():\n    return environ["ALL_PROXY"]\n')
    folder.write("tests/fixtures/sample.py", "def load_token(): pass\n")
    folder.write("calls.json", '{"tool": "load_token"}')
    folder.write("tests/test_net.py", 'setenv("ALL_PROXY", url)\n')
    folder.note(KEY, "`load_token` honours `ALL_PROXY`.")
    folder.commit()
    folder.write("net.py", "")
    assert subjects(folder) == ["load_token"]


def test_a_note_that_creates_a_file_claims_neither_it_nor_its_names(project):
    ways = ["Create `src/auth.rs`.", "```sh\ngit show old:src/auth.rs > src/auth.rs\n```"]
    for number, way in enumerate([*ways, "Calls go:\n\n> src/auth.rs\n\nmain -> src/auth.rs"]):
        project.note(f"knowledge/way-{number}", f"{way}\n\n`src/auth.rs` has `verify_token`.")
    project.commit()
    project.git("rm", "src/auth.rs")
    assert list(Scan(project.corpus()).freshness().reasons) == ["knowledge/way-2"]


def test_what_belongs_to_other_programs_does_not_go_with_our_mention_of_it(project):
    project.write(".env.example", "CRAWLER_KEY=\nAPP_HOST=\n")
    project.write("compose.yml", "environment:\n  DB_RETRIES: 3\n")
    project.write("app.py", 'use(os.getenv("APP_HOST"), "talker-3-mini", "max-idle")\n')
    project.write(".agents/rules.txt", "Be brief.\n")
    names = "`CRAWLER_KEY`, `DB_RETRIES`, `APP_HOST`, `talker-3-mini`, `max-idle` and `.agents/`"
    project.note(KEY, f"It takes {names}.")
    project.commit()
    project.git("rm", "-r", ".env.example", "compose.yml", "app.py", ".agents")
    assert subjects(project) == ["APP_HOST", "max-idle"]


def test_a_bare_file_name_lives_while_the_code_spells_it(project):
    project.write("tools/bridge.py", "x = 1\n")
    project.write("app.py", 'install(home / "bridge.py")  # Not "auth.rs".\n')
    project.note(KEY, "It runs `bridge.py` and `auth.rs`.")
    project.note("knowledge/whole", "It runs `tools/bridge.py`.")
    project.commit()
    project.git("rm", "tools/bridge.py", "src/auth.rs")
    assert subjects(project) == ["src/auth.rs"]
    assert subjects(project, "knowledge/whole") == ["tools/bridge.py"]


def test_a_minified_bundle_defines_nothing(project):
    project.write("out/app.cjs", "function parseRow(){}" + "a=1;" * 5000)
    project.write("src/rows.js", "function parseCell(){}" + "a=1;" * 500)
    project.note(KEY, "Call `parseRow` and `parseCell`.")
    project.commit()
    project.git("rm", "out/app.cjs", "src/rows.js")
    assert subjects(project) == ["parseCell"]


def test_a_namesake_in_another_folder_is_not_the_file_that_is_meant(folder):
    folder.write(".pensieve/config.toml", '[[include]]\npath = "web/AGENTS.md"\n')
    for path in ("web/menu.ts", "cli/menu.ts", "web/src/main.ts", "src/main.ts", "web/lib/a.ts"):
        folder.write(path, path)
    folder.write("web/AGENTS.md", "# Web\n\n`src/main.ts` starts `menu.ts` and `a.ts`.\n")
    folder.note(KEY, "## In `web/`\n\n- `menu.ts` draws it.")
    folder.note("knowledge/cli", "## In `cli/`\n\n- `menu.ts` draws it.")
    folder.commit()
    folder.git("rm", "web/menu.ts", "web/src/main.ts")
    folder.git("mv", "web/lib/a.ts", "a.ts")
    found = Scan(folder.corpus()).freshness(["CODE-001"]).reasons
    assert sorted([each.subject for each in own] for own in found.values()) == [
        ["web/menu.ts"],
        ["web/menu.ts", "web/src/main.ts"],
    ]


def test_a_file_that_moves_and_is_then_deleted_is_gone(project):
    project.note(KEY, "See `auth.rs`.")
    project.commit()
    project.git("mv", "src", "lib")
    project.commit()
    project.git("rm", "lib/auth.rs")
    project.commit()
    assert len(subjects(project)) == 1


def test_only_a_command_of_the_projects_own_program_can_go(folder):
    folder.write("pyproject.toml", '[project.scripts]\nshop = "cli:main"\n')
    kept = "@app.command()\ndef list_all(): pass\n"
    folder.write(
        "cli.py", kept + 'sub.add_parser("refund")\n@app.command("status")\ndef s(): pass\n'
    )
    folder.note(KEY, "Run `git status`, `shop list-all` and:\n\n```sh\nshop order refund 7\n```")
    folder.commit()
    folder.write("cli.py", kept)
    assert subjects(folder) == ["refund"]


@pytest.mark.parametrize("function", ["list_users_cmd", "list_users_command"])
def test_a_command_is_known_by_its_function_less_the_suffix(folder, function):
    folder.write("pyproject.toml", '[project.scripts]\nshop = "cli:main"\n')
    folder.write("cli.py", f"@app.command()\ndef {function}():\n    print(users)\n")
    folder.note(KEY, "Run `shop list-users`.")
    folder.commit()
    folder.write("cli.py", "")
    assert subjects(folder) == ["list-users"]


def test_each_link_to_deleted_code_is_one_finding(project):
    project.write("src/b.rs", "")
    project.note(KEY, "[a](../../../src/auth.rs), [b](../../../src/b.rs), [c](../../../x/src/b.rs)")
    project.commit()
    project.git("rm", "-r", "src")
    project.commit()
    findings = [(f.code, f.subject) for f in examine(project.corpus()).findings if f.key == KEY]
    assert findings == [
        ("CODE-001", "src/auth.rs"),
        ("CODE-001", "src/b.rs"),
        ("GRAPH-006", "../../../x/src/b.rs"),
    ]


@pytest.mark.parametrize(
    ("is_claim", "bodies"),
    [
        (
            False,
            [
                "`verify_token` was the entry point.",
                "`verify_token` has been\nremoved.",
                "We previously called `verify_token` here.",
                "Remove `verify_token`.\n\n`verify_token` is slow.",
                "`verify_token` will be renamed.\n\nCall `verify_token` for now.",
                "Use the new check instead of `verify_token`.",
                "`verify_token` returned false for every user.",
                "- [ ] Test `verify_token`",
                "We will get there by the following\nprocedure:\n\n* extend `verify_token`",
                "Before:\n\n```rust\nverify_token(t)\n```",
                "```rust\n// Before\nverify_token(t)\n// After\nother(t)\n```",
                "```diff\n-verify_token(t)\n```",
                "## Alternatives Considered\n\n### Keep it\n\n`verify_token` stays.",
                "Removed:\n\n- `refresh_all`\n- `verify_token`",
                "`verify_token` (or `check_token`) checks it.",
                "`verify_token` 已删除。",
                "`verify_token`（已于五月迁移）",
                "- The `verify_token` hook (slow) → deleted; see below",
                "Removal of `verify_token`.",
                "Both `verify_token` and its tests have been removed and stay so.",
                "The old checks have been removed. Write no test for `verify_token`.",
                "Do not bring back helpers like `verify_token`.",
                "As of version 1.2, `verify_token` checks it.",
                "## Upgrading\n\nLook for `verify_token`.",
                "We removed `refresh_all` and `verify_token` last week.",
                "Remove `ink`, `verify_token`, and their types.",
                "移除了 `refresh_all` 和 `verify_token`。",
                "The crash was caused by `verify_token` reading the file twice.",
                "The root cause was a race in `verify_token`.",
                "`verify_token` read the file twice, so we deleted it.",
                "`verify_token` 导致了死锁，已经删掉。",
                "We stopped using `verify_token` in March.",
                "We tried `verify_token` first.",
                "It has migrated from a single helper (`verify_token`) to facades.",
                "Replaces the retired local `verify_token` check.",
                "Before the rewrite, `verify_token` cached tokens.",
                "## Root cause\n\n`verify_token` is slow.\n\n## Fix\n\nWe deleted `verify_token`.",
                "`verify_token` is slow.\n\nUpdate: `verify_token` was removed in March.",
                "以前由 `verify_token` 校验。",
            ],
        ),
        (
            True,
            [
                "`verify_token` checks that the token was signed.",
                "`verify_token` is used to check it.",
                "`verify_token` refuses a user whose token is dropped.",
                "`verify_token` removes expired tokens.",
                "`verify_token` 删除过期的令牌。",
                "We will rely on these:\n\n* `verify_token`",
                "Do not remove `verify_token`.",
                "If the token was refreshed, call `verify_token`.",
                "Tokens that were cached go through `verify_token`.",
                "It was slow and now calls `verify_token`.",
                "We switched from a regular expression to `verify_token`.",
                "We replaced `old_check` with `verify_token`.",
                "Never call `verify_token` from a handler.",
                "It was slow previously. `verify_token` checks it.",
                "## Before you start\n\nCall `verify_token`.",
                "```rust\n// Before\nother(t)\n// After\nverify_token(t)\n```",
                "## Root cause\n\n`verify_token` ignores the clock.",
                "Tokens are checked by the function named `verify_token`.",
            ],
        ),
    ],
)
def test_only_what_is_said_of_the_present_can_be_untrue(project, is_claim, bodies):
    for number, body in enumerate(bodies):
        project.note(f"knowledge/way-{number}", body)
    project.commit()
    rename_function(project)
    project.commit()
    found = Scan(project.corpus()).freshness().reasons
    wrong = [body for n, body in enumerate(bodies) if (f"knowledge/way-{n}" in found) != is_claim]
    assert wrong == []


def test_an_included_document_is_checked_like_a_note_unless_it_is_a_plan(project):
    project.write(".pensieve/config.toml", '[[include]]\npath = "src/docs"\n')
    project.write("src/docs/auth.md", "# Auth\n\n`verify_token` uses `tools/run.sh`.\n")
    project.write("src/docs/plans/next.md", "# Next\n\n`verify_token` gets a cache.\n")
    project.write("src/docs/specs/login.md", "# Login\n\n`verify_token` checks it.\n")
    project.write("src/docs/retro/05.md", "# May\n\n`verify_token` is badly named.\n")
    project.write("src/docs/tools/run.sh", "true")
    project.commit()
    rename_function(project)
    project.git("rm", "src/docs/tools/run.sh")
    project.commit()
    assert list(Scan(project.corpus()).freshness().reasons) == ["knowledge/docs/auth"]
    assert subjects(project, "knowledge/docs/auth") == ["src/docs/tools/run.sh", "verify_token"]


def test_a_skill_that_was_installed_from_elsewhere_is_not_checked(project):
    project.write(".pensieve/config.toml", '[[include]]\npath = "skills"\n')
    for name in ("ours", "theirs"):
        project.write(f"skills/{name}/SKILL.md", f"# {name}\n\nCall `verify_token`.\n")
    project.commit()
    rename_function(project)
    for lock, count in (('{"skills": {"theirs": {"sourceType": "github"}}}', 1), ("{broken", 2)):
        project.write("skills-lock.json", lock)
        found = Scan(project.corpus()).freshness().reasons
        assert len(found) == count
        assert any("ours" in key for key in found)


def test_a_decision_does_not_claim_its_own_background(project):
    body = (
        "## Context and Problem Statement\n\n`verify_token` is slow.\n\n## Decision\n\n`refresh()`"
    )
    project.note("decisions/2026-01-01-a", body)
    project.commit()
    project.write("src/auth.rs", "")
    assert subjects(project, "decisions/2026-01-01-a") == ["refresh"]
