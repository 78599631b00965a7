"""Where this package was installed from.

Its name on the package index is not ours, so whatever installs it must name this place instead.
"""

import re
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Literal
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

import msgspec

from pensieve_docs import git

DISTRIBUTION = "pensieve-docs"

# As in git@example.com:team/repo.git, which installers do not take.
_SCP_ADDRESS = re.compile(r"((?:[\w.-]+@)?[\w.-]{2,}):(?!//)/?(.+)")


@dataclass(frozen=True)
class Origin:
    kind: Literal["git", "checkout", "archive"]
    url: str  # Without credentials.
    commit: str = ""  # Only a git origin has this, and `revision`.
    revision: str = ""  # The branch, tag or commit that was asked for.
    subdirectory: str = ""
    editable: bool = False

    @property
    def is_local(self) -> bool:
        """Whether only this machine can install from it."""
        return self.url.startswith("file:")

    @property
    def path(self) -> Path:
        """The folder or file of a local origin."""
        return Path(url2pathname(urlsplit(self.url).path))

    @property
    def requirement(self) -> str:
        """What installs this very code."""
        return f"{DISTRIBUTION} @ {self.address(self.commit)}"

    def address(self, revision: str = "") -> str:
        """Return the URL as installers take it."""
        address = f"git+{self.url}" if self.kind == "git" else self.url
        if revision:
            address += f"@{revision}"
        if self.subdirectory:
            address += f"#subdirectory={self.subdirectory}"
        return address


def installed() -> Origin | None:
    """Return the origin that the installer recorded. None for a package merely on `sys.path`."""
    try:
        record = metadata.distribution(DISTRIBUTION).read_text("direct_url.json")
    except metadata.PackageNotFoundError:
        return None
    return from_record(record) if record else None


def shareable() -> Origin | None:
    """Return the origin to name in a tracked file: for a clean, pushed checkout, its remote."""
    origin = installed()
    if origin and origin.kind == "checkout":
        return _remote_of(origin.path) or origin
    return origin


def from_record(direct_url_json: str) -> Origin | None:
    record = msgspec.json.decode(direct_url_json)
    url, subdirectory = _public(record["url"]), record.get("subdirectory", "")
    match record:
        case {"vcs_info": {"vcs": "git", "commit_id": commit} as info}:
            return Origin("git", url, commit, info.get("requested_revision", ""), subdirectory)
        case {"dir_info": info}:
            return Origin("checkout", url, editable=info.get("editable", False))
        case {"archive_info": _}:
            return Origin("archive", url, subdirectory=subdirectory)
    return None


def commit_of_checkout(folder: Path) -> str | None:
    """Return HEAD if `folder` is the top of a repository. A vendored copy has no commit."""
    if not (folder / ".git").exists():
        return None
    return git.find_commit(folder, "HEAD")


def _remote_of(checkout: Path) -> Origin | None:
    commit = commit_of_checkout(checkout)
    if not commit or _is_edited(checkout):
        return None
    pushed = git.is_pushed(checkout, commit)
    remote = git.origin_url(checkout) or ""
    if short := _SCP_ADDRESS.fullmatch(remote):
        remote = f"ssh://{short[1]}/{short[2]}"
    if not pushed or "://" not in remote:
        return None
    return Origin("git", _public(remote), commit)


def _is_edited(checkout: Path) -> bool:
    uncommitted = git.uncommitted(checkout)
    return bool(uncommitted.changed or uncommitted.deleted)


def _public(url: str) -> str:
    """Remove any password, token or query. SSH needs its user name, which is no secret."""
    parts = urlsplit(url)
    login, _, host = parts.netloc.rpartition("@")
    user = f"{login.partition(':')[0]}@" if login and parts.scheme == "ssh" else ""
    return f"{parts.scheme}://{user}{host}{quote(parts.path, safe='/%:+~')}"
