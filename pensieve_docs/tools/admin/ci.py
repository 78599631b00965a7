"""Writing the pipelines that check, publish and preview the notes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from pensieve_docs import git, store
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.tree import DiskTree, Tree
from pensieve_docs.errors import PensieveError, UnreadableError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.store.change import Change
from pensieve_docs.tools.admin import ci_pipeline
from pensieve_docs.tools.admin.ci_pipeline import (
    GITLAB_JOBS,
    PAGES_BRANCH,
    TEMPLATE_OF,
    Pipeline,
    is_unedited,
    read_pipeline,
)
from pensieve_docs.tools.shared import editor
from pensieve_docs.tools.shared.apply import apply
from pensieve_docs.tools.shared.plan import Outcome, Plan

_GITLAB_MAIN = ".gitlab-ci.yml"
_WHO_CAN_READ = {
    "github": "Anyone on the internet can read a GitHub Pages site, even that of a private "
    "repository, unless your plan has Pages access control and it is on.",
    "gitlab": "Anyone on the internet can read a GitLab Pages site, even that of a private "
    "project, unless Pages access control limits it to members.",
}
_BEFORE_PUBLISHING = {
    "github": f"After the first run, choose the branch {PAGES_BRANCH} under Settings > Pages.",
    "gitlab": "The pipeline needs GitLab 17.9 or later.",
}


@dataclass(frozen=True)
class WrittenPipeline(Pipeline):
    paths: Sequence[str] = ()  # Of the files that had to change, from the project's root.
    dry_run: bool = False

    def as_json(self) -> dict[str, Any]:
        return {"source": self.source, "branch": self.branch, "publish": self.publish}

    def as_text(self) -> str:
        verb = "Would write" if self.dry_run else "Wrote"
        lines = [f"{verb} {path}" for path in self.paths] or ["The pipeline is up to date."]
        where = "on Pages" if self.publish else "as an artifact"
        lines += [f"Source: {self.source}", f"Site: built from {self.branch}, {where}"]
        return "\n".join(lines)


class FileUpdate(NamedTuple):
    """What would bring one file of an existing pipeline up to date."""

    change: Change  # Its path starts with `../` if the project is in a sub-folder.
    accepted: bool  # False if any file of the pipeline was edited: they only work as a set.


def write_pipeline(
    project: Project,
    service: str,
    *,
    source: str | None = None,
    branch: str | None = None,
    publish: bool = False,
    force: bool = False,
    dry_run: bool = False,
) -> Outcome[WrittenPipeline]:
    """Write the pipeline files for `service`. An edited file is replaced only with `force`."""
    project.require_folder()
    repository = _repository_of(project)
    tree = DiskTree(repository)
    pipeline = Pipeline(
        service,
        ci_pipeline.resolve_source(repository.root, source),
        _branch(project.root, branch),
        publish,
        repository.relative(project.root),
    )
    pipeline = _with_project_settings(pipeline, Corpus.load(project))
    advice = list(_advice(pipeline, tree))

    def plan(_: Corpus) -> Plan[None]:
        return Plan(None, _files(pipeline, tree, force=force))

    if repository == project:
        done = apply(project, "ci", plan, dry_run=dry_run)
    else:
        files = _files(pipeline, tree, force=force)
        changes = [_change(project, repository, path, data) for path, data in files.items()]
        if not dry_run:
            write_above(project, changes)
        done = Outcome(None, changes, dry_run=dry_run)
    paths = [change.path for change in done.changes]
    result = WrittenPipeline(**asdict(pipeline), paths=paths, dry_run=dry_run)
    notices = [*done.notices, *advice]
    return Outcome(result, done.changes, done.transaction, dry_run, done.caused, notices)


def updates(corpus: Corpus) -> Iterator[FileUpdate]:
    """Yield, for `upgrade`, this release's text of the pipelines, with their settings kept."""
    project = corpus.project
    repository = _repository_of(project)
    tree = DiskTree(repository)
    for service, paths in TEMPLATE_OF.items():
        try:
            texts = {path: _text(tree, path) for path in paths}
        except UnreadableError:
            continue  # Then it is not one that we wrote.
        old = read_pipeline(service, "\n".join(texts.values()))
        if not old or old.project != repository.relative(project.root):
            continue
        new = _with_project_settings(
            replace(old, source=ci_pipeline.upgraded_source(old.source)), corpus
        )
        accepted = all(is_unedited(text) for text in texts.values())
        for path, text in new.files().items():
            if texts[path] and texts[path] != text:
                yield FileUpdate(_change(project, repository, path, text.encode()), accepted)


def write_above(project: Project, changes: Sequence[Change]) -> None:
    """Write files above the project's folder, with backups: the log does not reach there."""
    for change in changes:
        store.write_outside(project, project.root / change.path, change.before, change.after or b"")


def _repository_of(project: Project) -> Project:
    """Return `project`, with the top of its git repository as the root."""
    return replace(project, root=git.top(project.root))


def _with_project_settings(pipeline: Pipeline, corpus: Corpus) -> Pipeline:
    """Return `pipeline` with the settings that follow from the project."""
    data_path = corpus.project.data_path
    return replace(
        pipeline,
        data_root="" if data_path == SCHEMA.folder else data_path,
        submodules=_includes_a_submodule(corpus),
    )


def _includes_a_submodule(corpus: Corpus) -> bool:
    """Return whether to fetch submodules. A private one would fail the whole checkout."""
    included = [Path(each.path) for each in corpus.config.include]
    if not included:
        return False
    for submodule in map(Path, git.submodules(corpus.project.root)):
        if any(p.is_relative_to(submodule) or submodule.is_relative_to(p) for p in included):
            return True
    return False


def _change(project: Project, repository: Project, path: str, data: bytes) -> Change:
    """Return the change to `path`, given from the repository's top, as the project names it."""
    file = repository.root / path
    if not repository.contains(file):
        cause = "This path is reached through a symlink that leaves the repository."
        raise PensieveError(cause, "Replace the symlink with a folder.", path=path)
    return Change(project.relative(file), DiskTree(repository).read(path), data)


def _files(pipeline: Pipeline, tree: Tree, *, force: bool) -> dict[str, bytes]:
    """Return the files that have to change."""
    files = {}
    for path, text in pipeline.files().items():
        current = _text(tree, path)
        if current and not force and not is_unedited(current):
            cause = "This file was edited, or `pensieve ci` did not write it."
            remedy = "See the difference with --force --dry-run, and replace it with --force."
            raise PensieveError(cause, remedy, path=path)
        if current != text:
            files[path] = text.encode()
    if pipeline.service == "gitlab" and not _has_key(_text(tree, _GITLAB_MAIN), "include"):
        include = f"include:\n  - local: {GITLAB_JOBS}\n"
        if existing := tree.read(_GITLAB_MAIN):
            files[_GITLAB_MAIN] = editor.append(existing, include)
        else:
            files[_GITLAB_MAIN] = include.encode()
    return files


def _advice(pipeline: Pipeline, tree: Tree) -> Iterator[str]:
    if pipeline.publish:
        yield f"Warning: {_WHO_CAN_READ[pipeline.service]} Only withheld notes stay off the site."
        yield _BEFORE_PUBLISHING[pipeline.service]
    if "file:" in pipeline.source or Path(pipeline.source).is_absolute():
        yield f"Warning: a hosted runner cannot reach {pipeline.source}. {ci_pipeline.REMEDY}"
    if pipeline.submodules:
        yield "Included documents lie in a submodule. If it is private, give the checkout access."
    if pipeline.service == "gitlab":
        yield from _gitlab_advice(_text(tree, _GITLAB_MAIN))


def _gitlab_advice(main_file: str) -> Iterator[str]:
    yield f"Comments need a token: the top of {GITLAB_JOBS} says which, also for a free plan."
    if main_file and GITLAB_JOBS not in main_file:
        if _has_key(main_file, "include"):
            yield f"To finish, add `- local: {GITLAB_JOBS}` under `include` in {_GITLAB_MAIN}."
        yield "Merge requests now get pipelines of their own: see that your jobs run in those."
    if _has_key(main_file, "stages"):
        yield f"The jobs run in the stage `test`: see that `stages` in {_GITLAB_MAIN} lists it."


def _branch(folder: Path, given: str | None) -> str:
    """Return the branch that the user named, else the repository's default one."""
    if given:
        if not git.is_branch_name(folder, given):
            raise PensieveError(f"`{given}` is not a name for a branch.", "Correct --branch.")
        return given
    if remote := git.default_branch(folder):
        return remote
    for name in ("main", "master"):
        if git.branch_tip(folder, name):
            return name
    return git.current_branch(folder) or "main"


def _text(tree: Tree, path: str) -> str:
    """Read a file's text, which is empty if there is no such file."""
    return decode(tree.read(path) or b"", path)


def _has_key(yaml: str, key: str) -> bool:
    """Return whether the YAML has `key` at its top level. GitLab's own tags rule out parsing it."""
    return bool(re.search(rf"""^["']?{key}["']?[ \t]*:""", yaml, re.MULTILINE))
