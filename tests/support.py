"""A project on disk, and the real commands that run in it."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.corpus.layout import LAYER_OF_FOLDER, path_of
from tests import forked

REPOSITORY = Path(__file__).parent.parent

DECISION_SECTIONS = """
## Context
## Problem
## Alternatives Considered
## Decision
## Exploration Reduction
- What to ask less: nothing
- What to look up less: nothing
- Invalidation condition: never
"""

# In two pieces, so that no scanner takes this file for a leak.
FAKE_TOKEN = "ghp" + "_Zq81mKd04Lw7Tn3Rb6Vc9Hs2Jf5Ye8Ua1Xo4"


def as_typed_here(text):
    """Generated commands go through nox when nox made the environment, as it does in CI."""
    return text.replace("nox -s pensieve --", "pensieve")


def note_text(key, body="", **fields):
    """A note with valid frontmatter. A field given as None is left out."""
    name = key.rpartition("/")[2]
    layer = LAYER_OF_FOLDER[key.partition("/")[0]]
    defaults = {
        "id": "-".join(name.lower().split()) if name.isascii() else name.encode().hex(),
        "type": layer,
        "title": name,
        "status": "active",
        "created": "2026-01-01",
        "tags": "[test]",
    }
    if layer == "pipeline":
        defaults["description"] = "A test pipeline."
    lines = [f"{k}: {v}\n" for k, v in (defaults | fields).items() if v is not None]
    return f"---\n{''.join(lines)}---\n{body}\n"


@dataclass
class Folder:
    root: Path

    @property
    def project(self):
        return Project.find(self.root)

    def corpus(self):
        return Corpus.load(self.project)

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def note(self, key, body="", *, short_term=False, **fields):
        path = f".pensieve/{path_of(key, short_term=short_term)}"
        return self.write(path, note_text(key, body, **fields))

    def snapshot(self):
        """The content of every file that is the user's."""
        files = (path for path in self.root.rglob("*") if path.is_file())
        by_path = {path.relative_to(self.root).as_posix(): path for path in files}
        return {
            name: path.read_bytes()
            for name, path in by_path.items()
            if not {".git", ".state", "__pycache__"} & set(name.split("/"))
        }

    def call(self, *command, stdin="", env=None, code=0):
        """Run a program here, and check its exit code unless `code` is None."""
        result = subprocess.run(
            [str(part) for part in command],
            cwd=self.root,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
        )
        return _checked(result, code)

    def run(self, *arguments, stdin="", env=None, code=0):
        """Run `pensieve` in a process of its own. With `env`, that is a new interpreter."""
        if env is None and forked.IS_POSSIBLE:
            return _checked(forked.run(list(map(str, arguments)), self.root, stdin), code)
        command = sys.executable, "-m", "pensieve_docs", *arguments
        return self.call(*command, stdin=stdin, env=env, code=code)

    def run_in_terminal(self, *arguments, typed=b""):
        """What a terminal shows."""
        ours, theirs = pytest.importorskip("pty").openpty()
        os.write(ours, typed)
        command = sys.executable, "-m", "pensieve_docs", *arguments
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        with subprocess.Popen(command, cwd=self.root, **streams) as process:
            os.close(theirs)
            shown = b""
            with suppress(OSError):  # How Linux says that the other end has closed.
                while chunk := os.read(ours, 4096):
                    shown += chunk
        os.close(ours)
        assert process.returncode == 0, shown
        return shown

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--format", "json", **options).stdout)

    def git(self, *arguments, **options):
        return self.call("git", *arguments, **options).stdout.strip()

    def commit(self, message="Change", *, when=None):
        """Commit everything, in a repository that is created if need be."""
        if not (self.root / ".git").exists():
            self.git("init", "--initial-branch=main")
        dates = {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when} if when else None
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message, env=dates)
        return self.git("rev-parse", "HEAD")


def _checked(result, code):
    assert "Traceback" not in result.stderr, result.stderr
    assert "This is a bug" not in result.stderr, result.stderr
    assert code in (None, result.returncode), result.stdout + result.stderr
    return result
