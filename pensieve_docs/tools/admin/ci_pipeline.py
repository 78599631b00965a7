"""A CI pipeline's settings, the files that they give, and where it installs this package from."""

import json
import os
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import origin
from pensieve_docs.system.resources import TEMPLATES

# What pipelines expect of `diff` and `preview`. These three are fixed: pipelines outlive releases.
COMMENT_BYTES = 60_000  # GitHub takes 65,536 characters, and the pipeline adds a link.
UNCHANGED = "<!-- pensieve:unchanged -->"
ENTRY_PAGE = "pensieve-changes.html"

PAGES_BRANCH = "pensieve-pages"
GITLAB_JOBS = ".gitlab/pensieve.yml"

# For each service, its files' paths from the top of the repository, and their templates.
TEMPLATE_OF = {
    "github": {
        ".github/workflows/pensieve.yml": "github-build.yml",
        ".github/workflows/pensieve-report.yml": "github-report.yml",
    },
    "gitlab": {GITLAB_JOBS: "gitlab.yml"},
}

_STAMP = "# Written by `pensieve ci`, which rewrites this file unless you edit it ({})."

# Where the files of every release so far hold each setting.
_QUOTED = r'("(?:[^"\\\n]|\\.)*")'
_SOURCE = re.compile(rf"PENSIEVE_SOURCE: {_QUOTED}")
_PROJECT = re.compile(rf"PENSIEVE_PROJECT_ROOT: {_QUOTED}")
_BRANCH = re.compile(rf"(?:branches: \[|\$CI_COMMIT_BRANCH == ){_QUOTED}")
_PAGES_JOB = re.compile(r"^  pages:$", re.MULTILINE)

REMEDY = "Pass --source git+https://HOST/PATH@COMMIT, or a folder of this repository."

_SCP_ADDRESS = re.compile(r"^(\w+@[\w.-]+):/?")  # git@host:path, which pip does not know.
_SCHEME = re.compile(r"[a-z+]{3,}://")
# A password in any URL, or a user in an HTTP one, where that is often a token.
_LOGIN = re.compile(r"[^/]*//[^/]*:[^/]*@|[a-z+]*https?://[^/]*@")
_PINNED_COMMIT = re.compile(r"@[0-9a-f]{40,64}(?=#|$)")


@dataclass(frozen=True)
class Pipeline:
    service: str  # github or gitlab
    source: str  # What pip installs this package from.
    branch: str
    publish: bool = False
    project: str = "."  # The project's folder in the repository.
    data_root: str = ""  # The notes' folder in the project, unless it is the usual one.
    submodules: bool = False  # Whether included documents need them checked out.

    def files(self) -> dict[str, str]:
        """Return the text of each file, by its path from the top of the repository."""
        import jinja2

        # The usual delimiters mean something to GitHub and to the shell.
        templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(TEMPLATES / "ci"),
            variable_start_string="<{",
            variable_end_string="}>",
            block_start_string="<%",
            block_end_string="%>",
            comment_start_string="<#",
            trim_blocks=True,
            keep_trailing_newline=True,
            undefined=jinja2.StrictUndefined,
        )
        templates.filters["quoted"] = _quoted
        values = asdict(self) | {
            "requirement": self._requirement(),
            # In GitHub's filter on branches, `+` and `!` are operators.
            "branch_pattern": re.sub(r"[+!]", r"\\\g<0>", self.branch),
            "pages_branch": PAGES_BRANCH,
            "archive": "site.tar",
            "marker": "<!-- pensieve:changes -->",
            "unchanged": UNCHANGED,
            "entry_page": ENTRY_PAGE,
            "comment_bytes": COMMENT_BYTES,
        }
        files = {}
        for path, name in TEMPLATE_OF[self.service].items():
            files[path] = _stamped(templates.get_template(name).render(values))
        return files

    def _requirement(self) -> str:
        """Return pip's argument, with the extra that `forbid_code` guards need."""
        if "://" in self.source:
            return f"{origin.DISTRIBUTION}[syntax] @ $PENSIEVE_SOURCE"
        return "${PENSIEVE_SOURCE}[syntax]"


def read_pipeline(service: str, text: str) -> Pipeline | None:
    """Read the settings from the joined text of a service's files. None if an edit removed one."""
    source, project, branch = _SOURCE.search(text), _PROJECT.search(text), _BRANCH.search(text)
    if not (source and project and branch):
        return None
    try:
        values: list[Any] = [json.loads(found[1]) for found in (source, branch, project)]
    except ValueError:
        return None
    branch_name = values[1].replace("\\", "")
    return Pipeline(service, values[0], branch_name, bool(_PAGES_JOB.search(text)), values[2])


def is_unedited(text: str) -> bool:
    """Return whether the digest in the first line still fits the other lines."""
    return text == _stamped(text.partition("\n")[2])


def _stamped(text: str) -> str:
    return f"{_STAMP.format(revision_of(text.encode()))}\n{text}"


def _quoted(value: str) -> str:
    if "$" in value or not value.isprintable():
        cause = f"{value!r} holds `$` or a control character, which CI would interpret."
        raise PensieveError(cause, "Use a name without it.")
    return json.dumps(value, ensure_ascii=False)


def resolve_source(top: Path, given: str | None) -> str:
    """Return a URL or a path to install from.

    Never a bare name, which pip would look up on an index that is not ours.
    """
    if given is None:
        known = origin.shareable()
        if known is None or known.kind != "git":
            cause = "This copy of Pensieve Docs did not come from a git URL, so CI cannot get it."
            raise PensieveError(cause, REMEDY)
        return known.address(known.commit)
    given = given.strip().removeprefix(f"{origin.DISTRIBUTION} @ ")
    given = _SCP_ADDRESS.sub(r"ssh://\1/", given)
    if _SCHEME.match(given):
        return _source_url(given)
    return _source_path(top, given)


def upgraded_source(source: str) -> str:
    """Return `source` with this copy's commit, if it pins another commit of the same repository."""
    known = origin.shareable()
    if not known or known.kind != "git" or not _PINNED_COMMIT.search(source):
        return source
    if _PINNED_COMMIT.sub("", source) != known.address():
        return source
    return known.address(known.commit)


def _source_url(given: str) -> str:
    if _LOGIN.match(given):
        cause = "The source URL holds a login, which would be committed with the pipeline."
        remedy = "Leave it out, and give the runner access through git's settings."
        raise PensieveError(cause, remedy)
    is_archive = urlsplit(given).path.endswith((".whl", ".zip", ".tar.gz"))
    if is_archive or given.startswith("git+"):
        return given
    return f"git+{given}"


def _source_path(top: Path, given: str) -> str:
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
