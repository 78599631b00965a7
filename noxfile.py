"""This project's sessions. They need only nox: each installs the checkout if it has to."""

import os
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path

import nox

sys.path.insert(0, str(Path(__file__).parent))

from pensieve_docs import sessions

AGENTS = {
    "claude": "@anthropic-ai/claude-code@2.1.358",
    "codex": "@openai/codex@0.177.4",
    "copilot": "@github/copilot@1.0.102",
    "gemini": "@google/gemini-cli@0.72.0",
    "opencode": "opencode-ai@1.19.5",
}

SYSTEMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "x86_64-pc-windows-msvc",
)
OLDEST_MACOS = "15.0"

nox.options.default_venv_backend = "uv|venv"
sessions.register(install=() if find_spec("mkdocs_pensieve") else ("--editable", "."))


@nox.session(default=False, reuse_venv=True)
def tests(session: nox.Session) -> None:
    """Run the tests. Arguments go to pytest."""
    session.install("--editable", ".[test]")
    # A container may count its host's cores. One more, since one usually waits for a download.
    workers = min(os.cpu_count() or 1, 4) + 1
    session.run("pytest", *(session.posargs or [f"--numprocesses={workers}", "--dist=worksteal"]))


@nox.session(default=False, reuse_venv=True)
def agents(session: nox.Session) -> None:
    """Drive real agents against a stand-in model. Arguments: which ones, then pytest's."""
    session.install("--editable", ".[test]")
    chosen = [name for name in AGENTS if name in session.posargs] or list(AGENTS)
    folder = Path(session.create_tmp()).resolve()
    packages = [AGENTS[name] for name in chosen]
    session.run("npm", "install", "--prefix", folder, "--silent", *packages, external=True)
    left_out = " and ".join(f"not {name}" for name in AGENTS if name not in chosen)
    arguments = ["-k", left_out, *(word for word in session.posargs if word not in AGENTS)]
    installed = {"PENSIEVE_TEST_AGENTS": str(folder / "node_modules")}
    session.run("pytest", "tests/agents/test_real_agents.py", *arguments, env=installed)


@nox.session(default=False, reuse_venv=True)
def model(session: nox.Session) -> None:
    """Run the stateful model of the tools, git and editors for some minutes."""
    session.install("--editable", ".[test]")
    examples = os.environ.get("PENSIEVE_TEST_EXAMPLES", "300")
    session.run("pytest", "tests/notes/test_model.py", env={"PENSIEVE_TEST_EXAMPLES": examples})


@nox.session(default=False, reuse_venv=True)
def lint(session: nox.Session) -> None:
    """Check style, types, the direction of imports and our own notes and guards."""
    session.install("--editable", ".[test,lint]")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy", "--strict")
    session.run("lint-imports")
    session.run("pensieve", "doctor")


@nox.session(default=False, reuse_venv=True)
def wheels(session: nox.Session) -> None:
    """Check that each Python in our classifiers installs us from wheels, on each system."""
    session.install("uv")
    project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
    claimed = [each.split()[-1] for each in project["classifiers"] if "Python :: 3." in each]
    resolve = ("uv", "pip", "compile", "--no-header", "--no-annotate")
    # pip takes the newest release even if it has no wheel, so the choice must not look at wheels.
    newest = Path(session.create_tmp(), "newest.txt")
    newest.unlink(missing_ok=True)
    everywhere = ("--universal", f"--python-version={claimed[0]}", f"--output-file={newest}")
    session.run(*resolve, *everywhere, "--extra=syntax", "pyproject.toml", silent=True)
    # That has cached the list of files of each package, so the rest needs no network.
    for python in claimed:
        for system in SYSTEMS:
            target = (f"--python-version={python}", f"--python-platform={system}")
            command = (*resolve, *target, "--only-binary=:all:", "--no-deps", "--offline", newest)
            session.run(*command, env={"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}, silent=True)


@nox.session(default=False, reuse_venv=True)
def docs(session: nox.Session) -> None:
    """Refresh the manual's generated parts: the rules and the commands."""
    session.install("--editable", ".")
    session.run("python", "docs/generate.py")


@nox.session(default=False, reuse_venv=True)
def fuzz(session: nox.Session) -> None:
    """Fuzz one of our parsers. Arguments: a target in tests/fuzzing.py, then libFuzzer's flags."""
    session.install("--editable", ".", "atheris")
    session.run("python", "-m", "tests.fuzzing", *(session.posargs or ["note", "-runs=100000"]))


@nox.session(default=False, reuse_venv=True)
def bench(session: nox.Session) -> None:
    """Measure us against our peers. Arguments go to benchmarks/run.py."""
    # Not editable: what users run is a wheel with compiled bytecode.
    session.install(".[bench,syntax]")
    with session.chdir("benchmarks"):
        session.run("python", "run.py", *session.posargs)
