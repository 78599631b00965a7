"""What a file is, by its path alone: a document, code, a test, or a list of dependencies."""

import re
from functools import lru_cache

from pensieve_docs.text import lazy_re

_MARKDOWN = (".md", ".mdx", ".mdc", ".markdown")
# Prose, pictures, data, and what programs write. A name that survives only there is gone.
_NOT_CODE = (
    *_MARKDOWN,
    *(".rst", ".adoc", ".txt", ".pdf", ".po", ".log", ".patch", ".diff"),
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".svg", ".mp4", ".woff", ".woff2", ".ttf"),
    *(".drawio", ".excalidraw", ".mmd", ".puml", ".dot", ".csv", ".tsv", ".jsonl"),
    *(".zip", ".gz", ".jar", ".map", ".min.js", ".snap"),
    *(".lock", "-lock.json", "-lock.yaml", ".lock.yml", "go.sum"),
)
_MANIFEST = lazy_re.compile(
    r"package\.json|composer\.json|deno\.json|Cargo\.toml|pyproject\.toml|setup\.(?:py|cfg)"
    r"|requirements[\w.-]*\.(?:txt|in)|Pipfile|go\.mod|Gemfile|pom\.xml|build\.gradle(?:\.kts)?"
    r"|pubspec\.yaml|mix\.exs|.+\.csproj|Directory\.Packages\.props"
)
_TASK_FILES = {
    "make": r"(?i:(?:gnu)?makefile)(?:\.\w+)?|.+\.(?:mk|make)",
    "just": r"(?i:\.?justfile)|.+\.just",
    "npm": r"package\.json",
}
_TEST = lazy_re.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|e2e|testdata|fixtures|examples?)/"
    r"|(?:^|/)(?:test_[^/]*|conftest\.py)$"
    r"|(?:[._-](?:test|spec)s?|[a-z]Tests?)\.\w+$"
)
_DATA = lazy_re.compile(r"(?:^|/)_*(?:test[-_]?data|fixtures|snapshots|tests?/data)_*/|\.json$")
_ENVIRONMENT = lazy_re.compile(
    r"\.env(?:\..+)?|.+\.env(?:\.\w+)?|(?:docker-)?compose[\w.-]*\.ya?ml"
)
_BORROWED = lazy_re.compile(r"(?:^|/)(?:vendor|third[_-]party|\w+_modules|site-packages|dist)/")
_REMEMBERED = 4096  # Paths. A search of the log asks about each of them many times.


def is_markdown(path: str) -> bool:
    return path.endswith(_MARKDOWN)


def is_code(path: str) -> bool:
    """Tell whether it is code, which includes settings, scripts and tests."""
    if path.endswith(".txt"):
        return path.endswith("CMakeLists.txt") or is_manifest(path)
    return not path.endswith(_NOT_CODE)


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST.fullmatch(path.rpartition("/")[2]))


def lists_tasks(path: str, runner: str) -> bool:
    return bool(re.fullmatch(_TASK_FILES[runner], path.rpartition("/")[2]))


@lru_cache(maxsize=_REMEMBERED)
def is_test(path: str) -> bool:
    """Tell whether it is a test or an example. Both make up names, and keep using old ones."""
    return bool(_TEST.search(path))


def is_data(path: str) -> bool:
    """Tell whether programs only read it, so that it keeps no function or type alive."""
    return bool(_DATA.search(path)) and not is_manifest(path)


@lru_cache(maxsize=_REMEMBERED)
def is_borrowed(path: str) -> bool:
    """Tell whether it is a copy of other people's code, whose names live on elsewhere."""
    return bool(_BORROWED.search(path))


def sets_environment(path: str) -> bool:
    """Tell whether it only hands variables to whoever reads them, which may be a library."""
    return bool(_ENVIRONMENT.fullmatch(path.rpartition("/")[2]))


def is_settings(path: str) -> bool:
    return path.endswith((".json", ".toml", ".yaml", ".yml", ".ini", ".cfg"))
