"""Where a pipeline installs this package from."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from pensieve_docs.errors import PensieveError
from pensieve_docs.system import origin

REMEDY = "Pass --source git+https://HOST/PATH@COMMIT, or a folder of this repository."

_SCP_ADDRESS = re.compile(r"^(\w+@[\w.-]+):/?")  # git@host:path, which pip does not know.
_SCHEME = re.compile(r"[a-z+]{3,}://")
# A password in any URL, or a user in an HTTP one, where that is often a token.
_LOGIN = re.compile(r"[^/]*//[^/]*:[^/]*@|[a-z+]*https?://[^/]*@")
_PINNED_COMMIT = re.compile(r"@[0-9a-f]{40,64}(?=#|$)")


def resolve(top: Path, given: str | None) -> str:
    """A URL or a path. Never a bare name, which pip would look up on an index that is not ours."""
    if given is None:
        known = origin.shareable()
        if known is None or known.kind != "git":
            cause = "This copy of Pensieve Docs did not come from a git URL, so CI cannot get it."
            raise PensieveError(cause, REMEDY)
        return known.address(known.commit)
    given = given.strip().removeprefix(f"{origin.DISTRIBUTION} @ ")
    given = _SCP_ADDRESS.sub(r"ssh://\1/", given)
    if _SCHEME.match(given):
        return _url(given)
    return _path(top, given)


def upgraded(source: str) -> str:
    """`source` with this copy's commit, if it pins another commit of the same repository."""
    known = origin.shareable()
    if not known or known.kind != "git" or not _PINNED_COMMIT.search(source):
        return source
    if _PINNED_COMMIT.sub("", source) != known.address():
        return source
    return known.address(known.commit)


def _url(given: str) -> str:
    if _LOGIN.match(given):
        cause = "The source URL holds a login, which would be committed with the pipeline."
        remedy = "Leave it out, and give the runner access through git's settings."
        raise PensieveError(cause, remedy)
    is_archive = urlsplit(given).path.endswith((".whl", ".zip", ".tar.gz"))
    if is_archive or given.startswith("git+"):
        return given
    return f"git+{given}"


def _path(top: Path, given: str) -> str:
    path = Path(os.path.normpath(top / given))
    is_package = path.is_file() or (path / "pyproject.toml").is_file()
    if not given or not is_package:
        cause = f"`{given}` is neither a URL, nor a package's folder or file in {top}."
        raise PensieveError(cause, REMEDY)
    if path == top:
        return "."
    if path.is_relative_to(top):
        return f"./{path.relative_to(top).as_posix()}"
    return str(path)
