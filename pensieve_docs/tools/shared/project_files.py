"""The files that we write for a project: seeds, noxfile.py, mkdocs.yml, .gitignore and skills."""

import json
import re
import tomllib
from codecs import BOM_UTF8
from collections.abc import Sequence

from pensieve_docs.corpus import Corpus, config, seeds
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.layout import LAYER_OF_FOLDER, SITE_MARKER, path_of
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import clock
from pensieve_docs.tools.shared import generated_text, launcher

_STATE_GITIGNORE = f"# This machine's log, caches, reports and backups.\n{SCHEMA.state_folder}/\n"

EXCLUSION = (
    "# A generator that runs without the pensieve plugin, such as Zensical, must publish no note.\n"
    'exclude_docs: "*"'
)

_NO_SEEDS = b"seeds = false  # This project does without the seed notes.\n"

_PLUGIN = re.compile(rb"""(?m)^(?:[ \t]*-|plugins:.*[\[,])[ \t]*["']?pensieve\b""")
_REQUIREMENT = re.compile(r'"(pensieve-docs @ [^"\\]+)"')
_GITIGNORE = ".gitignore"

SKILL_PATHS = {
    "claude": ".claude/skills/pensieve/SKILL.md",
    "codex": ".agents/skills/pensieve/SKILL.md",
    "cursor": ".cursor/rules/pensieve.mdc",
}

_SKILL_EXAMPLE = re.compile(r'^(.+) recall "', re.MULTILINE)


def missing_scaffold(corpus: Corpus) -> dict[str, bytes]:
    """Return the seeds, layer folders and `.gitignore` that the notes' folder lacks."""
    files = {}
    for key in seeds.KEYS:
        if key not in corpus.notes:
            files[corpus.path(path_of(key))] = seeds.planted(key, clock.today()).encode()
    seeded = corpus.with_changes(files).tree
    for staging in ("", f"{SCHEMA.short_term.folder}/"):
        for layer in LAYER_OF_FOLDER:
            folder = corpus.path(staging + layer)
            if not any(seeded.walk(folder)):
                files[f"{folder}/.gitkeep"] = b""  # Git keeps no empty folder.
    absent = {path: data for path, data in files.items() if not corpus.tree.locate(path)}
    return absent | missing_gitignore(corpus)


def minimal_scaffold(corpus: Corpus) -> dict[str, bytes]:
    """Return the `.gitignore`, and the setting with which a project that has no seed wants none."""
    files = missing_gitignore(corpus)
    path = corpus.path(config.FILE_NAME)
    data = corpus.tree.read(path) or b""
    mark = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
    settings = data.removeprefix(mark)
    is_set = not corpus.config.seeds or "seeds" in tomllib.loads(decode(data, path))
    if not is_set and corpus.notes.keys().isdisjoint(seeds.KEYS):
        line = _NO_SEEDS.replace(b"\n", b"\r\n") if b"\r\n" in data else _NO_SEEDS
        files[path] = mark + line + settings  # Further down, it would belong to a table.
    return files


def missing_gitignore(corpus: Corpus) -> dict[str, bytes]:
    path = corpus.path(".gitignore")
    return {} if corpus.tree.locate(path) else {path: _STATE_GITIGNORE.encode()}


def noxfile(requirement: str | None) -> str:
    """Render noxfile.py. Without an address it installs nothing: an index may hold a namesake."""
    if requirement is None:
        return generated_text.render("project/noxfile-plain.py.in")
    return generated_text.render("project/noxfile.py.in", requirement=json.dumps(requirement))


def requirement_in(noxfile_text: str) -> str | None:
    """Return what a generated noxfile installs us from."""
    match = _REQUIREMENT.search(noxfile_text)
    return match[1] if match else None


def mkdocs(corpus: Corpus, settings: Sequence[str] = ()) -> str:
    """Render mkdocs.yml, with these lines for the site's name and folder or else fresh ones."""
    lines = list(settings or _fresh_settings(corpus))
    for line in lines:
        name, _, value = line.partition(": ")
        if name == "docs_dir" and corpus.project.data_path in value:
            lines.append(EXCLUSION)
            break
    return generated_text.render("project/mkdocs.yml.in", settings="\n".join(lines))


def enables_plugin(mkdocs_file: bytes) -> bool:
    return bool(_PLUGIN.search(mkdocs_file))


def ignoring_output(corpus: Corpus, *, site: bool, nox: bool) -> dict[str, bytes]:
    """Add to the project's .gitignore the folders that our mkdocs.yml or noxfile.py fills."""
    if (corpus.project.root / _GITIGNORE).is_symlink():
        return {}  # Git does not follow it.
    try:
        data = corpus.tree.read(_GITIGNORE) or b""
    except UnreadableError:
        return {}
    folders = []
    is_theirs = any(corpus.tree.walk("site")) and not corpus.tree.locate(f"site/{SITE_MARKER}")
    if site and not is_theirs:
        folders.append(b"site")
    if nox:
        folders.append(b".nox")
    # A line such as `!site/` is the user's word on that folder too.
    named = {line.strip(b" !/*") for line in data.removeprefix(BOM_UTF8).splitlines()}
    lines = [f"/{folder.decode()}/" for folder in folders if folder not in named]
    return {_GITIGNORE: appended(data, "\n".join(lines))} if lines else {}


def appended(data: bytes, text: str) -> bytes:
    """Return `data` with the lines of `text` at its end, in its own line ends."""
    line_end = b"\r\n" if b"\r\n" in data else b"\n"
    if data and not data.endswith(b"\n"):
        data += line_end
    return data + f"{text}\n".encode().replace(b"\n", line_end)


def _fresh_settings(corpus: Corpus) -> list[str]:
    values = {"site_name": corpus.config.site.name or corpus.project.root.name or "Notes"}
    # MkDocs refuses a missing docs/ before it loads any plugin. And where docs/ holds included
    # documents, a generator that runs without us would publish those that are withheld.
    holds_notes = any(note.path.startswith("docs/") for note in corpus.files)
    if holds_notes or not corpus.tree.has_folder("docs"):
        values["docs_dir"] = corpus.project.data_path
    return [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in values.items()]


def skill(corpus: Corpus, path: str, command: str) -> str:
    """Render the skill for the agent whose file is `path`."""
    is_cursor_rule = path == SKILL_PATHS["cursor"]
    first_line = "alwaysApply: false" if is_cursor_rule else "name: pensieve"
    return generated_text.render(
        "agents/SKILL.md", first_line=first_line, command=command, folder=corpus.path("")
    )


def regenerated_skill(corpus: Corpus, path: str, text: str) -> str:
    """Render today's skill with the command that `text` names: the user may have chosen it."""
    example = _SKILL_EXAMPLE.search(text)
    return skill(corpus, path, example[1] if example else launcher.command(corpus))
