"""Updating this package from the place that it was installed from, by fast-forward only."""

import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pensieve_docs import __version__, git
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import origin
from pensieve_docs.system.origin import Origin
from pensieve_docs.text import credentials

_WITHOUT_UPDATING = (
    "To refresh the seeds from the present version, run `pensieve upgrade --no-update`."
)


class PackageUpdate(NamedTuple):
    installed: bool  # If so, this process now holds old code.
    message: str


def current_version() -> str:
    """Return the version with its commit, since commits between two releases share one number."""
    source = origin.installed()
    commit = source.commit if source else None
    if source and source.editable:
        commit = origin.commit_of_checkout(source.path)
    return f"{__version__} ({commit[:7]})" if commit else __version__


def update(source: Origin | None, *, dry_run: bool = False) -> PackageUpdate:
    """Install the origin's newest commit. Raise if it is out of reach or has rewritten history."""
    if source and source.kind == "git":
        return _from_git_url(source, dry_run)
    if source and source.kind == "checkout":
        return _from_checkout(source, dry_run)
    return PackageUpdate(
        False,
        "This copy did not come from a git URL or a checkout, so it cannot update itself. "
        f"Run: {_as_typed(_installer())} --force-reinstall NEWER_WHEEL_OR_GIT_URL",
    )


def _from_git_url(source: Origin, dry_run: bool) -> PackageUpdate:
    # A commit has no newer version, so from one we follow the default branch.
    is_pinned = source.commit.startswith(source.revision)
    branch = "" if is_pinned else source.revision
    with TemporaryDirectory() as folder:
        mirror = Path(folder)
        git.create_repository(mirror)
        latest = _fetch(mirror, source.url, branch or "HEAD")
        is_ahead = git.is_ancestor(mirror, source.commit, latest)
    if latest == source.commit:
        return PackageUpdate(False, f"{source.address(branch)} has nothing newer.")
    address = source.address(branch or latest)
    if not is_ahead:
        command = _as_typed([*_installer(), "--force-reinstall", address])
        raise PensieveError(
            f"{source.url} no longer holds the installed commit, so this is no fast-forward.",
            f"If you trust its new history, run: {command}\n{_WITHOUT_UPDATING}",
        )
    if dry_run:
        return PackageUpdate(False, f"Would update to {latest[:7]} from {source.url}.")
    _install(address)
    return PackageUpdate(True, f"Updated from {source.url}.")


def _from_checkout(source: Origin, dry_run: bool) -> PackageUpdate:
    folder = source.path
    target = [str(folder)]
    if source.editable:
        target.insert(0, "--editable")
    commit = origin.commit_of_checkout(folder)
    if not commit or not git.find_commit(folder, "@{upstream}"):
        return PackageUpdate(
            False,
            f"{folder} is not on a git branch that has an upstream, so it cannot update itself. "
            f"Bring it up to date, then run: {_as_typed([*_installer(), *target])}",
        )
    latest = _fetch(folder)
    is_behind = not git.is_ancestor(folder, latest, commit)
    # An ordinary install is a copy, which lags if the checkout was pulled by hand.
    if not is_behind and (source.editable or dry_run):
        return PackageUpdate(False, f"{folder} is up to date.")
    if is_behind and not git.is_ancestor(folder, commit, latest):
        raise PensieveError(
            f"{folder} and its upstream have diverged, so this is no fast-forward.",
            f"Run `{_as_typed(['git', '-C', str(folder), 'pull', '--rebase'])}`, then upgrade "
            f"again.\n{_WITHOUT_UPDATING}",
        )
    if dry_run:
        return PackageUpdate(False, f"Would fast-forward {folder} to {latest[:7]}.")
    git.fast_forward(folder, latest)
    _install(*target)
    return PackageUpdate(True, f"Installed from {folder}, which is now up to date.")


def _fetch(repository: Path, *url_and_branch: str) -> str:
    try:
        return git.fetch(repository, *url_and_branch)
    except git.GitError as error:
        remedy = f"Check your access to it.\n{_WITHOUT_UPDATING}"
        raise PensieveError(error.cause, remedy) from None


def _as_typed(command: list[str]) -> str:
    if sys.platform == "win32":
        return subprocess.list2cmdline(command)
    return shlex.join(command)


def _installer() -> list[str]:
    if not find_spec("pip") and shutil.which("uv"):
        return ["uv", "pip", "install", "--python", sys.executable]
    return [sys.executable, "-P", "-m", "pip", "install"]


def _install(*target: str) -> None:
    # The first run adds new dependencies, but may skip a version number that it already has.
    for options in ([], ["--force-reinstall", "--no-deps"]):
        command = [*_installer(), *options, *target]
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        if result.returncode:
            reason = credentials.mask(result.stderr.decode(errors="replace").strip()[-1000:])
            raise PensieveError(
                f"The installer failed: {reason}", f"Run it yourself: {_as_typed(command)}"
            )
