"""Where a pipeline installs this package from."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from pensieve_docs.errors import PensieveError
from pensieve_docs.system import origin

REMEDY = "Pass --source git+https://HOST/PATH@COMMIT, or a folder of this repository."


def resolve(top: Path, given: str | None) -> str:
    """Never a bare name, which pip would look up on an index where it is not ours."""
    if given is None:
        known = origin.shareable()
        if known is None or known.kind != "git":
            cause = "This copy of Pensieve Docs did not come from a git URL, so CI cannot get it."
            raise PensieveError(cause, REMEDY)
        return known.address(known.commit)
    given = given.strip().removeprefix(f"{origin.DISTRIBUTION} @ ")
    given = re.sub(r"^(\w+@[\w.-]+):/?", r"ssh://\1/", given)  # pip knows no scp-style address.
    if re.match(r"[a-z+]{3,}://", given):
        return _url(given)
    path = Path(os.path.normpath(top / given))
    if not given or not (path.is_file() or (path / "pyproject.toml").is_file()):
        cause = f"`{given}` is neither a URL, nor a package's folder or file in {top}."
        raise PensieveError(cause, REMEDY)
    if not path.is_relative_to(top):
        return str(path)
    return "." if path == top else f"./{path.relative_to(top).as_posix()}"


def _url(given: str) -> str:
    if re.match(r"[^/]*//[^/]*:[^/]*@|[a-z+]*https?://[^/]*@", given):
        cause = "The source URL holds a login, which would be committed with the pipeline."
        raise PensieveError(
            cause, "Leave it out, and give the runner access through git's settings."
        )
    is_archive = urlsplit(given).path.endswith((".whl", ".zip", ".tar.gz"))
    return given if is_archive or given.startswith("git+") else f"git+{given}"
