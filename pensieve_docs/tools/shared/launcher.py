"""How an agent runs us from a project's root, in words that may be committed."""

import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from pensieve_docs.corpus import Corpus
from pensieve_docs.errors import UnreadableError

PLAIN = "pensieve"
NOXFILE = "noxfile.py"

# `sessions.register()`, with its prefix given first or by name.
_REGISTER = re.compile(
    rb"""\bsessions\.register\(\s*(?:(?:[^)]*\bprefix\s*=\s*)?["']([\w-]*)["'])?"""
)


def command(corpus: Corpus) -> str:
    """Return the command that runs `pensieve` in this project. It holds no absolute path."""
    root, environment = corpus.project.root, Path(sys.prefix).resolve()
    prefix = nox_prefix(corpus)
    through_nox = f"nox -s {prefix}{PLAIN} --"
    is_made_by_nox = bool({".nox", "_nox_script_mode"} & set(environment.parts[-2:]))
    if is_made_by_nox and prefix is not None:
        return through_nox  # We are on PATH now, but only because nox put us there.
    if environment == root / ".venv" and (root / "uv.lock").exists():
        return f"uv run {PLAIN}"
    is_virtual = sys.prefix != sys.base_prefix
    if is_virtual and environment.is_relative_to(root):
        scripts = Path(sysconfig.get_path("scripts")).resolve()
        return shlex.quote(corpus.project.relative(scripts / PLAIN))
    if not shutil.which(PLAIN) and shutil.which("nox") and prefix is not None:
        return through_nox
    return PLAIN


def nox_prefix(corpus: Corpus) -> str | None:
    """Return the prefix of our sessions' names, or None if the noxfile does not register them."""
    try:
        source = corpus.tree.read(NOXFILE) or b""
    except UnreadableError:
        return None
    match = _REGISTER.search(source)
    if not match or b"pensieve_docs" not in source:
        return None
    return (match[1] or b"").decode()
