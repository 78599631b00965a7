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
# By a word in the host's name, what follows the repository to edit a file, and to read one.
_FILE_PAGES = {
    "github": ("edit", "blob"),
    "gitlab": ("-/edit", "-/blob"),
    "bitbucket.org": ("src", "src"),
}
# The host, the owner and the repository come first, and any of them may be called `edit`.
_EDIT_PART = re.compile(r"^(\w+://(?:[^/]+/){3,}?)edit/")


class RepositoryLinks(NamedTuple):
    """The addresses to which a path from the project's root is added. Empty if not known."""

    editor: str = ""
    viewer: str = ""
    around_commit: tuple[str, str] | None = None  # The viewer's address, less its branch.

    @classmethod
    def find(cls, root: Path, repository_url: str | None = None) -> Self:
        """Work out the links from `repository_url`, else from the remote `origin`."""
        url = repository_url or git.origin_url(root) or ""
        starts = _starts_of_file_pages(url)
        if not starts:
            return cls()
        editor, viewer = starts
        branch = quote(git.default_branch(root) or git.current_branch(root) or "main")
        folder = quote(f"/{git.prefix(root)}")
        return cls(editor + branch + folder, viewer + branch + folder, (viewer, folder))

    @classmethod
    def from_editor(cls, editor: str) -> Self:
        """Work out the links from a user's address. One without `edit/` serves as viewer too."""
        return cls(editor, _EDIT_PART.sub(r"\1blob/", editor))

    def edit_url(self, file: str) -> str:
        return self.editor + quote(file) if self.editor else ""

    def source_url(self, file: str, line: int = 0) -> str:
        return _with_line(self.viewer + quote(file), line) if self.viewer else ""

    def commit_url(self, commit: str | None, file: str, line: int = 0) -> str:
        """Return the address of a line as one commit has it. Empty if that is not known."""
        if not commit or not self.around_commit:
            return ""
        url = commit.join(self.around_commit) + quote(file)
        # A rendered document has no lines to go to.
        is_rendered = line and file.endswith((".md", ".mdx", ".markdown"))
        return _with_line(f"{url}?plain=1" if is_rendered else url, line)


def _with_line(url: str, line: int) -> str:
    anchor = "lines-" if url.startswith("https://bitbucket.org/") else "L"
    return f"{url}#{anchor}{line}" if line else url


def _starts_of_file_pages(url: str) -> tuple[str, str] | None:
    remote = _REMOTE.fullmatch(url)
    if not remote:
        return None
    host = remote["host"]
    if remote["port"] and url.startswith("http"):  # The port of SSH is not that of the web.
        host += remote["port"]
    for word, (edit, view) in _FILE_PAGES.items():
        if word in host.lower():
            start = f"https://{host}/{remote['name']}"
            return f"{start}/{edit}/", f"{start}/{view}/"
    return None
