"""A pipeline's settings, the files that they give, and the settings that such files had."""

import json
import re
from dataclasses import asdict, dataclass
from typing import Any

from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import origin
from pensieve_docs.system.resources import TEMPLATES
from pensieve_docs.tools.ci_contract import COMMENT_BYTES, ENTRY_PAGE, UNCHANGED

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
        """The text of each file, by its path from the top of the repository."""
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
        """pip's argument, with the extra that `forbid_code` guards need."""
        if "://" in self.source:
            return f"{origin.DISTRIBUTION}[syntax] @ $PENSIEVE_SOURCE"
        return "${PENSIEVE_SOURCE}[syntax]"


def read_pipeline(service: str, text: str) -> Pipeline | None:
    """The settings in the joined text of a service's files. None if an edit took one away."""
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
    """Whether the digest in the first line still fits the other lines."""
    return text == _stamped(text.partition("\n")[2])


def _stamped(text: str) -> str:
    return f"{_STAMP.format(revision_of(text.encode()))}\n{text}"


def _quoted(value: str) -> str:
    if "$" in value or not value.isprintable():
        cause = f"{value!r} holds `$` or a control character, which CI would interpret."
        raise PensieveError(cause, "Use a name without it.")
    return json.dumps(value, ensure_ascii=False)
