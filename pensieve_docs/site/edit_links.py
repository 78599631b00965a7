"""Where a project's files can be edited in a browser."""

import re
from pathlib import Path
from urllib.parse import quote

from pensieve_docs.system import git

# The user name and password of a remote stay behind: they are often a token.
_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git)://)?(?:[^/]*@)?(?P<host>[\w.-]+)(?P<port>:\d+(?=/))?[:/]"
    r"(?P<name>[\w.~/-]+?)(?:\.git)?/?"
)
_EDITORS = {"github": "edit", "gitlab": "-/edit"}


def edit_base(root: Path, repository_url: str | None = None) -> str:
    """The address to which a path below `root` is added. Empty if it cannot be known."""
    url = repository_url or git.ask(root, "config", "--get", "remote.origin.url") or ""
    remote = _REMOTE.fullmatch(url)
    editor = remote and next((v for k, v in _EDITORS.items() if k in remote["host"].lower()), None)
    if not remote or not editor:
        return ""
    port = remote["port"] if remote["port"] and url.startswith("http") else ""
    branch = (
        git.ask(root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
        or git.ask(root, "symbolic-ref", "--short", "HEAD")
        or "main"
    ).removeprefix("origin/")
    inner = git.prefix(root)
    return f"https://{remote['host']}{port}/{remote['name']}/{editor}/{quote(f'{branch}/{inner}')}"
