"""New environments, with a revision of this repository installed as a user would."""

import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

_REPOSITORY = Path(__file__).resolve().parent.parent


def install_revision(environment: Path, revision: str) -> Path:
    """Install a tag or commit from git, and return the folder of its programs."""
    commit = call("git", "-C", _REPOSITORY, "rev-parse", f"{revision}^{{commit}}")
    return install(environment, f"git+{_REPOSITORY.as_uri()}@{commit}")


def install(environment: Path, requirement: str) -> Path:
    """Install a requirement, and return the folder of its programs."""
    uv = find_uv_bin()
    call(uv, "venv", "--python", sys.executable, environment)
    call(uv, "pip", "install", "--compile-bytecode", "--python", environment, requirement)
    return environment / "bin"


def call(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()
