"""Looking through a repository for documents that are worth including."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from pensieve_docs import git
from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.included import families
from pensieve_docs.corpus.included.collection import recognise
from pensieve_docs.corpus.included.families import EXTENSIONS, record_number
from pensieve_docs.corpus.layout import is_image
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import utf8

# What is in these is another project's, or the input of a test.
_NOT_THE_TEAMS = re.compile(
    r"(?:^|/)(?:node_modules|vendor|third[_-]party|site-packages|\.git|\.?venv|\.nox"
    r"|(?:testdata|fixtures)/[^/]+)/"
)
# Markdown in these is a sample or a build's output, unless it instructs the agents that work there.
_SAMPLES = re.compile(
    r"(?:^|/)(?:(?:[\w-]+-)?tests?|__tests__|testdata|fixtures|examples?|samples?|templates?"
    r"|dist|build)/"
)
_DOCS_FOLDERS = ("docs", "doc", "documentation", "wiki", "notes", "handbook", "文档")
_FEWEST_PAGES = 3  # A folder that is known by its content alone needs this many to be telling.
_ROUTES = SCHEMA.markers["instructions"]
_NOTHING_TO_READ = re.compile(
    rf"{re.escape(_ROUTES.start)}.*?{re.escape(_ROUTES.end)}|^[#@][^\n]*", re.DOTALL | re.MULTILINE
)


def discover(corpus: Corpus) -> list[str]:
    """Find likely folders and files, the outer ones first. Some may hold no document."""
    everything = _repository_files(corpus)
    ours = (corpus.path(""), *(f"{folder}/" for folder in SCHEMA.legacy.folders))
    teams = [path for path in everything if not path.startswith(ours)]
    teams = [path for path in teams if not _NOT_THE_TEAMS.search(path)]
    files = [path for path in teams if not _SAMPLES.search(path)]
    skills = {_home_of_skill(path) for path in files if _is_skill(path)}
    files = [path for path in files if "/skills/" not in f"/{path}" and not _is_skill(path)]
    instructions = [path for path in teams if families.family_at(path) is families.INSTRUCTIONS]
    pages = [path for path in files if path.lower().endswith(EXTENSIONS)]

    found = {
        *_usual_places(corpus, [*pages, *instructions]),
        *skills,
        *_submodules_with_notes(corpus, everything),
    }
    vaults = set(_vaults(corpus, pages))
    unplaced = [page for page in pages if not families.family_by_path(page)]
    found |= vaults | _folders_of_records(corpus, unplaced)
    if "." not in vaults:
        found |= set(_folders_of_markdown(files))
    for page in pages:
        is_guide = posixpath.basename(page).lower() == "contributing.md"
        if is_guide and found.isdisjoint(_with_parents(page)):
            found.add(page)
    found = {path for path in found if not _is_part_of_vault(path, vaults)}

    by_real_path: dict[str, str] = {}  # CLAUDE.md is often a symlink to AGENTS.md.
    for path in sorted(found):
        real = corpus.tree.locate(path)
        if real and real != corpus.project.data_path and _has_content(corpus, path):
            by_real_path.setdefault(real, real if real in found else path)
    return sorted(by_real_path.values(), key=lambda path: (path.count("/"), path))


def _repository_files(corpus: Corpus) -> list[str]:
    try:
        paths = git.unignored_files(corpus.project.root)
    except git.GitError:
        return list(corpus.tree.walk("."))
    return [path.removesuffix("/") for path in paths]


def _usual_places(corpus: Corpus, pages: list[str]) -> Iterator[str]:
    for page in pages:
        above = [path for path in _with_parents(page) if families.family_at(path)]
        if above:
            yield above[-1]
    # Git is often told to ignore an agent's own files.
    for family in families.FAMILIES:
        if not family.publish:
            yield from filter(corpus.tree.locate, family.usual_paths)


def _is_skill(path: str) -> bool:
    return posixpath.basename(path) == families.SKILL_FILE


def _home_of_skill(path: str) -> str:
    """Return the `skills` folder that holds a SKILL.md, or else the skill's own folder."""
    holders = [each for each in _with_parents(path) if posixpath.basename(each) == "skills"]
    return holders[-1] if holders else posixpath.dirname(path) or path


def _submodules_with_notes(corpus: Corpus, files: list[str]) -> Iterator[str]:
    """Find the notes of submodules and inner repositories, which git lists as files."""
    root = corpus.project.root
    for path in files:
        if not path.lower().endswith(EXTENSIONS) and (root / path / ".git").exists():
            if git.first_commits(root / path) & git.first_commits(root):
                continue  # A clone of this project, as some agents make for each task.
            notes = f"{path}/{SCHEMA.folder}"
            if corpus.tree.has_folder(notes):
                yield notes
            elif corpus.tree.has_folder(f"{path}/maxims"):
                yield path  # The submodule is the folder of notes itself.


def _vaults(corpus: Corpus, pages: list[str]) -> Iterator[str]:
    folders = {"."}
    for page in pages:
        folders.update(_with_parents(posixpath.dirname(page)))
    return (folder for folder in folders if (corpus.project.root / folder / ".obsidian").is_dir())


def _is_part_of_vault(path: str, vaults: set[str]) -> bool:
    """Return whether the path belongs to a vault.

    A vault stays whole, so that its links and attachments resolve as they do in Obsidian.
    """
    family = families.family_at(path)
    if path in vaults or (family and family is not families.RECORDS):
        return False
    return not vaults.isdisjoint((".", *_with_parents(path)))


def _folders_of_records(corpus: Corpus, pages: list[str]) -> set[str]:
    """Find folders of numbered records that have none of the usual names."""
    numbered: dict[str, list[str]] = {}
    for page in pages:
        folder, name = posixpath.split(page)
        if record_number(name) is not None:
            numbered.setdefault(folder or ".", []).append(page)
    found: set[str] = set()
    for folder, records in sorted(numbered.items()):
        is_new = len(records) >= _FEWEST_PAGES and found.isdisjoint(_with_parents(folder))
        if is_new and recognise(corpus.tree, folder, records) is families.RECORDS:
            found.add(folder)
    return found


def _folders_of_markdown(files: list[str]) -> Iterator[str]:
    """Find the top-level folders that are named for documents, or hold little else."""
    contents: dict[str, list[str]] = {}
    for path in files:
        folder, slash, _ = path.partition("/")
        if slash and not folder.startswith("."):
            contents.setdefault(folder, []).append(path.lower())
    for folder, paths in contents.items():
        pages = sum(path.endswith(EXTENSIONS) for path in paths)
        pictures = sum(map(is_image, paths))
        is_mostly_markdown = pages >= _FEWEST_PAGES and pages > (len(paths) - pictures) / 2
        if is_mostly_markdown or folder.lower() in _DOCS_FOLDERS:
            yield folder


def _has_content(corpus: Corpus, path: str) -> bool:
    """Return false for an instruction file that holds only our routes, headings and imports."""
    if families.family_at(path) is not families.INSTRUCTIONS:
        return True
    with suppress(UnreadableError):
        text = utf8.text_of(corpus.tree.read(path) or b"")
        return bool(_NOTHING_TO_READ.sub("", text).strip())
    return False


def _with_parents(path: str) -> Iterator[str]:
    """Yield `path`, then each folder above it, short of the root."""
    while path:
        yield path
        path = posixpath.dirname(path)
