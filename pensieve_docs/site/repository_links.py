"""Where a project's files can be read and edited in a browser."""

import re
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import quote

from pensieve_docs import git

# The user name and password of a remote stay behind: they are often a token.
_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git)://)?(?:[^/]*@)?(?P<host>[\w.-]+)(?P<port>:\d+(?=/))?[:/]"
    r"(?P<name>[\w.~/-]+?)(?:\.git)?/?"
)
# By a word in the host's name, what stands between the repository and `edit/` or `blob/`.
_SEPARATORS = {"github": "/", "gitlab": "/-/"}
# The host, the owner and the repository come first, and any of them may be called `edit`.
_EDIT_PART = re.compile(r"^(\w+://(?:[^/]+/){3,}?)edit/")


class RepositoryLinks(NamedTuple):
    """The addresses to which a path from the project's root is added. Empty if not known."""

    editor: str = ""
    viewer: str = ""

    @classmethod
    def find(cls, root: Path, repository_url: str | None = None) -> Self:
        """Work out the links from `repository_url`, else from the remote `origin`."""
        url = repository_url or git.origin_url(root) or ""
        start = _start_of_file_pages(url)
        if not start:
            return cls()
        branch = git.default_branch(root) or git.current_branch(root) or "main"
        folder = quote(f"{branch}/{git.prefix(root)}")
        return cls(f"{start}edit/{folder}", f"{start}blob/{folder}")

    @classmethod
    def from_editor(cls, editor: str) -> Self:
        """Work out the links from a user's address. One without `edit/` serves as viewer too."""
        return cls(editor, _EDIT_PART.sub(r"\1blob/", editor))

    def edit_url(self, file: str) -> str:
        return self.editor + quote(file) if self.editor else ""

    def source_url(self, file: str, line: int = 0) -> str:
        if not self.viewer:
            return ""
        url = self.viewer + quote(file)
        return f"{url}#L{line}" if line else url


def _start_of_file_pages(url: str) -> str | None:
    remote = _REMOTE.fullmatch(url)
    if not remote:
        return None
    host = remote["host"]
    if remote["port"] and url.startswith("http"):  # The port of SSH is not that of the web.
        host += remote["port"]
    for word, separator in _SEPARATORS.items():
        if word in host.lower():
            return f"https://{host}/{remote['name']}{separator}"
    return None
