"""What a nox session runs: a command and then, if that wrote anything, a build of the site."""

import subprocess
import sys
from pathlib import Path

from pensieve_docs import store
from pensieve_docs.cli import main, output
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import utf8


def run(noxfile_folder: str, *arguments: str) -> int:
    try:
        project = Project.find(start=Path(noxfile_folder))
    except PensieveError as error:
        output.notice(f"error: {error}")
        return output.REFUSED
    in_project = ["-C", str(project.root)]
    before = store.last_transaction(project)
    try:
        main([*in_project, *(argument for argument in arguments if argument != "--no-site")])
    except SystemExit as exit_:
        code = int(exit_.code or 0)
    if "--no-site" not in arguments and store.last_transaction(project) != before:
        # In a new process, since after an upgrade this one holds the old code.
        build = ["build", "--fail-on", "never", "--out", str(project.state_root / "site")]
        command = [sys.executable, "-P", "-m", "pensieve_docs", *in_project, *build]
        if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
            output.notice("The change was written, but the site was not rebuilt. Do not retry it.")
    return code


if __name__ == "__main__":
    sys.exit(run(*utf8.start()))
