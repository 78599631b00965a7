"""Writing the pipelines that check, publish and preview the notes."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pensieve_docs import store
from pensieve_docs.corpus import Project
from pensieve_docs.corpus.file_text import decode, revision_of
from pensieve_docs.corpus.tree import DiskTree, Tree
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.store.change import Change
from pensieve_docs.system import git
from pensieve_docs.system.resources import TEMPLATES
from pensieve_docs.tools import ci_source, editor
from pensieve_docs.tools.apply import apply
from pensieve_docs.tools.ci_contract import COMMENT_BYTES, ENTRY_PAGE, UNCHANGED
from pensieve_docs.tools.plan import Outcome, Plan

PAGES_BRANCH = "pensieve-pages"

_GITLAB_MAIN, _GITLAB_OURS = ".gitlab-ci.yml", ".gitlab/pensieve.yml"
_TEMPLATE_OF = {
    "github": {
        ".github/workflows/pensieve.yml": "github-build.yml",
        ".github/workflows/pensieve-report.yml": "github-report.yml",
    },
    "gitlab": {_GITLAB_OURS: "gitlab.yml"},
}
_STAMP = "# Written by `pensieve ci`, which rewrites this file unless you edit it ({})."
_READERS = {
    "github": (
        "Anyone on the internet can read a GitHub Pages site, even that of a private repository, "
        "unless your plan has Pages access control and it is on.",
        f"After the first run, choose the branch {PAGES_BRANCH} under Settings > Pages.",
    ),
    "gitlab": (
        "Anyone on the internet can read a GitLab Pages site, even that of a private project, "
        "unless Pages access control limits it to members.",
        "The pipeline needs GitLab 17.9 or later.",
    ),
}


@dataclass(frozen=True)
class Pipeline:
    service: str  # github or gitlab
    source: str  # What pip installs this package from.
    branch: str
    publish: bool = False
    project: str = "."  # The project's folder in the repository.
    data_root: str = ""  # The notes' folder in the project, unless it is the usual one.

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
        values = vars(self) | {
            "branch_pattern": re.sub(r"[+!]", r"\\\g<0>", self.branch),
            "pages_branch": PAGES_BRANCH,
            "marker": "<!-- pensieve:changes -->",
            "unchanged": UNCHANGED,
            "entry_page": ENTRY_PAGE,
            "comment_bytes": COMMENT_BYTES,
        }
        names = _TEMPLATE_OF[self.service].items()
        return {path: _stamped(templates.get_template(name).render(values)) for path, name in names}


def write_pipeline(
    project: Project,
    service: str,
    *,
    source: str | None = None,
    branch: str | None = None,
    publish: bool = False,
    force: bool = False,
    dry_run: bool = False,
) -> Outcome[Pipeline]:
    project.require_folder()
    top = project.root / (git.ask(project.root, "rev-parse", "--show-cdup") or "")
    repository = replace(project, root=top.resolve())
    pipeline = Pipeline(
        service,
        ci_source.resolve(repository.root, source),
        _branch(project.root, branch),
        publish,
        repository.relative(project.root),
        project.data_path if project.data_path != SCHEMA.folder else "",
    )
    tree = DiskTree(repository)
    notices = [*_advice(pipeline, tree)]

    def plan() -> Plan[Pipeline]:
        return Plan(pipeline, _files(pipeline, tree, force=force))

    if repository == project:
        outcome = apply(project, "ci", lambda _: plan(), dry_run=dry_run)
    else:
        outcome = _write_above(project, repository, plan(), dry_run=dry_run)
    return replace(outcome, notices=[*outcome.notices, *notices])


def _write_above(
    project: Project, repository: Project, plan: Plan[Pipeline], *, dry_run: bool
) -> Outcome[Pipeline]:
    """The log covers only a project's own folder, so these files get a backup instead."""
    tree, changes = DiskTree(repository), []
    for path, after in plan.files.items():
        file, before = repository.root / path, tree.read(path)
        if not repository.contains(file):
            cause = "This path is reached through a symlink that leaves the repository."
            raise PensieveError(cause, "Replace the symlink with a folder.", path=path)
        if after and after != before:
            changes.append(Change(project.relative(file), before, after))
    for change in () if dry_run else changes:
        store.write_outside(project, project.root / change.path, change.before, change.after or b"")
    return Outcome(plan.result, changes, dry_run=dry_run)


def _files(pipeline: Pipeline, tree: Tree, *, force: bool) -> dict[str, bytes]:
    files = {}
    for path, text in pipeline.files().items():
        current = decode(tree.read(path) or b"", path)
        if current and not force and current != _stamped(current.partition("\n")[2]):
            cause = "This file was edited, or `pensieve ci` did not write it."
            remedy = "See the difference with --force --dry-run, and replace it with --force."
            raise PensieveError(cause, remedy, path=path)
        if current != text:
            files[path] = text.encode()
    if pipeline.service == "gitlab" and not _sets(_gitlab_main(tree), "include"):
        include = f"include:\n  - local: {_GITLAB_OURS}\n"
        existing = tree.read(_GITLAB_MAIN)
        files[_GITLAB_MAIN] = editor.append(existing, include) if existing else include.encode()
    return files


def _advice(pipeline: Pipeline, tree: Tree) -> Iterator[str]:
    if pipeline.publish:
        readers, step = _READERS[pipeline.service]
        yield f"Warning: {readers} Only notes with `publish: false` stay off the site."
        yield step
    if "file:" in pipeline.source or Path(pipeline.source).is_absolute():
        yield f"Warning: a hosted runner cannot reach {pipeline.source}. {ci_source.REMEDY}"
    if pipeline.service == "gitlab":
        main = _gitlab_main(tree)
        yield f"Comments need a token: the top of {_GITLAB_OURS} says which."
        if _sets(main, "include") and _GITLAB_OURS not in main:
            yield f"To finish, add `- local: {_GITLAB_OURS}` under `include` in {_GITLAB_MAIN}."
        if main and _GITLAB_OURS not in main:
            yield "Merge requests now get pipelines of their own: see that your jobs run in those."
        if _sets(main, "stages"):
            yield f"The jobs run in the stage `test`: see that `stages` in {_GITLAB_MAIN} lists it."


def _branch(folder: Path, given: str | None) -> str:
    if given and git.ask(folder, "check-ref-format", f"refs/heads/{given}") is None:
        raise PensieveError(f"`{given}` is not a name for a branch.", "Correct --branch.")
    if given:
        return given
    if remote := git.ask(folder, "symbolic-ref", "--short", "refs/remotes/origin/HEAD"):
        return remote.removeprefix("origin/")
    usual = (name for name in ("main", "master") if git.ask(folder, "branch", "--list", name))
    return next(usual, None) or git.ask(folder, "branch", "--show-current") or "main"


def _quoted(value: str) -> str:
    if "$" in value or not value.isprintable():
        cause = f"{value!r} holds `$` or a control character, which CI would interpret."
        raise PensieveError(cause, "Use a name without it.")
    return json.dumps(value, ensure_ascii=False)


def _stamped(text: str) -> str:
    return f"{_STAMP.format(revision_of(text.encode()))}\n{text}"


def _gitlab_main(tree: Tree) -> str:
    return decode(tree.read(_GITLAB_MAIN) or b"", _GITLAB_MAIN)


def _sets(yaml: str, key: str) -> bool:
    return bool(re.search(rf"""^["']?{key}["']?[ \t]*:""", yaml, re.MULTILINE))
