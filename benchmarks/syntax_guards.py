"""What `forbid_code` guards cost on a cold cache, against the ast-grep command with the same rules.

The code is real: a seeded sample of this Python's standard library and installed packages.
Alone: `python benchmarks/syntax_guards.py [FILES]`.
"""

import json
import random
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from timer import PENSIEVE, Ratio, cpu_seconds

FILES = 3000
_ROUNDS = 3
_DOCTOR = (*PENSIEVE, "doctor", "--fail-on", "never", "--format", "json")
_AST_GREP = Path(sysconfig.get_path("scripts"), "ast-grep")
_PATTERNS = (
    "eval($$$)",
    "exec($$$)",
    "print($$$)",
    "breakpoint()",
    "os.system($$$)",
    "os.getenv($$$)",
    "sys.exit($$$)",
    "time.sleep($$$)",
    "pickle.loads($$$)",
    "yaml.load($$$)",
    "hashlib.md5($$$)",
    "tempfile.mktemp($$$)",
    "requests.get($$$)",
    "logging.warn($$$)",
    "datetime.utcnow()",
    "subprocess.run($$$, shell=True)",
    "from $MODULE import *",
    "raise Exception($$$)",
    "$VALUE == None",
    "assert False",
)


def measure(scratch: Path, files: int = FILES) -> Iterator[Ratio]:
    project = _project(scratch, files)
    scan = (_AST_GREP, "scan", "--rule", scratch / "rules.yml", "--json", "src")
    ours, theirs = [], []
    for _ in range(_ROUNDS):
        shutil.rmtree(project / ".pensieve/.state", ignore_errors=True)
        seconds, report = cpu_seconds(_DOCTOR, project)
        ours.append(seconds)
        seconds, matches = cpu_seconds(scan, project)
        theirs.append(seconds)
    _require_same_places(report, matches)
    name = f"CPU time of {len(_PATTERNS)} `forbid_code` guards on {files:,} files / ast-grep scan"
    yield Ratio(name, len(_PATTERNS), median(ours), median(theirs))


def _require_same_places(report: bytes, matches: bytes) -> None:
    """Make sure that we are not quicker for finding less."""
    ours = set()
    for finding in json.loads(report)["findings"]:
        if finding["code"] == "GUARD-001":
            ours.add((finding["key"], finding["path"], finding["line"]))
    theirs = set()
    for match in json.loads(matches):
        line = match["range"]["start"]["line"] + 1
        theirs.add((f"maxims/{match['ruleId']}", Path(match["file"]).as_posix(), line))
    if ours != theirs:
        raise RuntimeError(f"Only one of the two finds these: {sorted(ours ^ theirs)[:10]}")


def _project(scratch: Path, files: int) -> Path:
    project = scratch / "project"
    (project / ".pensieve/maxims").mkdir(parents=True)
    (project / "src").mkdir()
    for number, source in enumerate(_sample(files)):
        shutil.copyfile(source, project / f"src/module_{number}.py")
    rules = []
    for number, pattern in enumerate(_PATTERNS):
        name = f"rule-{number}"
        rules.append(json.dumps({"id": name, "language": "python", "rule": {"pattern": pattern}}))
        fields = f"id: {name}\ntype: maxim\ntitle: Rule {number}\nstatus: active\ntags: [code]"
        guards = json.dumps([{"forbid_code": pattern, "in": "src/**/*.py"}])
        note = f"---\n{fields}\ncreated: 2026-01-05\nguards: {guards}\n---\n\nDo not write it.\n"
        (project / f".pensieve/maxims/{name}.md").write_text(note, encoding="utf-8")
    (scratch / "rules.yml").write_text("\n---\n".join(rules), encoding="utf-8")
    git = ("git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
    for arguments in (["init"], ["add", "--all"], ["commit", "-m", "Add code"], ["status"]):
        subprocess.run([*git, *arguments], cwd=project, check=True, capture_output=True)
    return project


def _sample(files: int) -> list[Path]:
    """Choose files that are UTF-8, since the ast-grep command reads no others."""
    folders = {sysconfig.get_path("stdlib"), sysconfig.get_path("purelib")}
    paths = sorted({path for folder in folders for path in Path(folder).rglob("*.py")})
    random.Random(0).shuffle(paths)
    chosen = []
    for path in paths:
        if "\ufffd" not in path.read_text("utf-8", "replace"):
            chosen.append(path)
        if len(chosen) == files:
            return chosen
    raise RuntimeError(f"This Python has only {len(chosen):,} source files.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for ratio in measure(Path(temporary), *map(int, sys.argv[1:])):
            print(f"{ratio.name}: {ratio.ours:.2f} s / {ratio.peer:.2f} s = {ratio.value:.2f}")
