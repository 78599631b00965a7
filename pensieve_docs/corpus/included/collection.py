"""One `[[include]]` table and the files that it stands for."""

import logging
import posixpath
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from math import ceil
from pathlib import Path, PurePosixPath

from pensieve_docs import git
from pensieve_docs.corpus.config import IncludeConfig
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.corpus.included import families
from pensieve_docs.corpus.included.families import (
    EXTENSIONS,
    Family,
    documents_among,
    record_number,
    stem_of,
)
from pensieve_docs.corpus.layout import SITE_MARKER, Place, place_of, standard_key
from pensieve_docs.corpus.project import Project
from pensieve_docs.corpus.tree import DiskTree, Tree
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import utf8
from pensieve_docs.text import globs

log = logging.getLogger(__name__)

# Every command pays for this reading, so it is a sample. Two dozen files tell a habit well enough.
_SAMPLE_SIZE = 24
# Many pages of a vault link to nothing, while other Markdown hardly ever has a wikilink.
_VAULT_SHARE = 0.25

_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_NAME = re.compile(r"(?!\d{1,3}\Z)\S")  # Not a shell's `[[ -f x ]]`, or a citation's `[[1]]`.
_STATUS = re.compile(r"^[-*#|> \t]{0,9}(?:status|状态)[* \t]{0,30}(?:[:：|]|\r?$)", re.I | re.M)
_DECISION = re.compile(
    r"^#{1,3} [\d. ]{0,6}(?:decision(?: outcome)?|considered options|决策|决定)\s*$", re.I | re.M
)


@dataclass(frozen=True, eq=False)
class Collection:
    project: Project
    path: str  # A folder or one file. `.` is the project's root.
    name: str
    family: Family
    layer: str
    publish: bool | None  # The setting, if there is one. `Corpus.policy` knows what follows.
    top: str  # `path` itself, or the folder of a single file.
    files: Sequence[str] = ()  # Sorted. Attachments, templates and indexes too.
    documents: Mapping[str, Place] = field(default_factory=dict)
    exclusions: Sequence[str] = ()  # Globs, from the project's root.
    problem: str = ""  # Why nothing could be read, as a sentence.
    unfetched: int = 0  # How many files it has, if a sparse checkout of a partial clone lacks it.
    deliver: bool | None = None  # The setting, if there is one. `genres` knows what follows.

    @property
    def is_for_agents(self) -> bool:
        return not self.family.publish or families.is_private(self.path)

    def holds(self, path: str) -> bool:
        return _is_within(path, self.path)

    @cached_property
    def reading(self) -> str:
        """All that a document's note depends on, other than the file's path and content."""
        return f"{self.name}\0{self.layer}\0{self.family.name}\0{self.path}\0"

    def revision_of(self, data: bytes) -> str:
        """Hash a document together with how it is read, so that what is derived follows both."""
        return revision_of(self.reading.encode(errors="replace") + data)

    def excludes(self, path: str) -> bool:
        return any(globs.covers(pattern, path) for pattern in self.exclusions)


def read_collections(
    project: Project, tree: Tree, tables: Sequence[IncludeConfig]
) -> tuple[Collection, ...]:
    """Return a collection for each path among `tables`.

    Of two that hold a file, the inner one has it.
    """
    by_path: dict[str, IncludeConfig] = {}
    for table in tables:
        by_path.setdefault(standard_path(project, tree, table.path), table)

    if isinstance(tree, DiskTree):
        tree.show_hidden(by_path)

    taken = {table.name.casefold() for table in tables if table.name}
    collections = []
    for path, table in by_path.items():
        name = table.name or unique_name(path, taken)
        taken.add(name.casefold())
        others = [other for other in by_path if other != path]
        collection = _read_collection(project, tree, path, name, table, others)
        log.debug(
            "%s: %d documents, as %s", path, len(collection.documents), collection.family.name
        )
        collections.append(collection)
    return tuple(collections)


def standard_path(project: Project, tree: Tree, typed: str) -> str:
    """Return `typed` as the corpus spells paths. Another project stands for its `.pensieve/`."""
    path = posixpath.normpath(typed.replace("\\", "/"))
    notes = f"{path}/{SCHEMA.folder}"
    if path != "." and notes != project.data_path and tree.has_folder(notes):
        return notes
    return path


def default_name(path: str) -> str:
    return _name_parts(path)[-1]


def unique_name(path: str, taken: set[str]) -> str:
    """Return the last part of `path`. If that is taken, folders above it or a number are added."""
    parts = _name_parts(path)
    for first in reversed(range(len(parts))):
        name = "-".join(parts[first:])
        if name.casefold() not in taken:
            return name
    numbered = (f"{parts[-1]}-{number}" for number in count(2))
    return next(name for name in numbered if name.casefold() not in taken)


def _name_parts(path: str) -> list[str]:
    parts = []
    for part in path.removesuffix(f"/{SCHEMA.folder}").split("/"):
        if name := stem_of(part).strip("."):
            parts.append(name)
    return parts or ["docs"]


def _read_collection(
    project: Project, tree: Tree, path: str, name: str, table: IncludeConfig, others: list[str]
) -> Collection:
    nested = [other for other in others if _is_within(other, path)]
    problem = _problem_with(project, tree, path)
    is_folder = not problem and tree.has_folder(path)
    exclusions = _exclusion_globs(path, table.exclude)
    files = []
    if is_folder:
        files = _files_in(project, tree, path, exclusions, [*nested, project.data_path])
        if not files and not nested and not table.exclude:
            problem = f"`{path}` is empty. If it is a submodule, it is not checked out."
    elif not problem:
        files = [path]
    unfetched = 0
    if problem and not tree.locate(path) and git.may_be_sparse(project.root):
        unfetched = len(git.placeholders(project.root, [path]).hidden)

    family = recognise(tree, path, files)
    layer = table.layer or family.layer
    if family is families.SKILLS:  # One agent's skills are often symlinks to another's.
        files = [file for file in files if not _leads_into(tree, file, others)]
    if family is families.PENSIEVE and is_folder:
        documents = _notes_of_project(path, name, files)
    elif is_folder:
        documents = _documents_in_folder(path, name, files, family, layer)
    else:
        documents = {file: _place(layer, name) for file in files}
    return Collection(
        project,
        path,
        name,
        family,
        layer,
        publish=table.publish,
        deliver=table.deliver,
        top=path if is_folder else posixpath.dirname(path) or ".",
        files=files,
        documents=documents,
        exclusions=exclusions,
        problem="" if unfetched else problem,
        unfetched=unfetched,
    )


def _leads_into(tree: Tree, file: str, folders: list[str]) -> bool:
    """Tell whether `file` is only a way, through a symlink, to a file in one of `folders`."""
    real = tree.locate(file) or file
    return any(_is_within(real, folder) and not _is_within(file, folder) for folder in folders)


def _problem_with(project: Project, tree: Tree, path: str) -> str:
    if posixpath.isabs(path) or _is_within(path, ".."):
        return f"`{path}` is not a path inside the project, from its root."
    real = tree.locate(path)
    if real is None:
        return f"`{path}` is absent, or is a symlink that leaves the project."
    if _is_within(real, project.data_path):
        return f"`{path}` is among the project's own notes."
    if real != "." and _work_trees(project, [f"{real}/"]):
        return f"`{path}` is in a linked work tree, which is a copy of a project."
    if not tree.has_folder(path) and not _may_be_markdown(path):
        return f"`{path}` is not a Markdown file."
    return ""


def _may_be_markdown(path: str) -> bool:
    return (
        path.lower().endswith(EXTENSIONS)
        or "." not in posixpath.basename(path)
        or bool(families.family_at(path))
    )


def _files_in(
    project: Project, tree: Tree, folder: str, patterns: Sequence[str], left_out: list[str]
) -> list[str]:
    # A tree other than the disk may spell the root's files as ./name.
    walked = [path.removeprefix("./") for path in tree.walk(folder)]
    copies = [*_built_sites(tree, walked), *_work_trees(project, walked)]
    others = tuple(f"{path}/" for path in (*left_out, *copies))
    files = []
    for path in walked:
        if f"{path}/".startswith(others) or "/node_modules/" in f"/{_inside(path, folder)}":
            continue
        if not any(globs.covers(pattern, path) for pattern in patterns):
            files.append(path)
    return sorted(files)


def _work_trees(project: Project, paths: list[str]) -> list[str]:
    """Find the linked work trees above `paths`. They hold a branch's copy of the project."""
    folders: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return [folder for folder in folders if _is_linked_work_tree(project.root / folder)]


def _is_linked_work_tree(folder: Path) -> bool:
    """Tell a linked work tree from a submodule, whose `.git` file leads to `modules/`."""
    pointer = folder / ".git"
    return pointer.is_file() and pointer.read_bytes().split(b"/")[-2:-1] == [b"worktrees"]


def _built_sites(tree: Tree, files: list[str]) -> list[str]:
    """Find the sites that we built. Their Markdown copies would bring back withheld notes."""
    homes = [posixpath.dirname(path) for path in files if path.endswith("/index.html")]
    sites: list[str] = []
    for folder in sorted(homes):
        is_in_last_site = bool(sites) and _is_within(folder, sites[-1])
        if not is_in_last_site and tree.locate(f"{folder}/{SITE_MARKER}"):
            sites.append(folder)
    return sites


def _exclusion_globs(folder: str, exclude: Sequence[str]) -> list[str]:
    """Return the globs from the project's root.

    As in .gitignore, a bare name matches at any depth.
    """
    top = "" if folder == "." else f"{folder}/"
    patterns = []
    for typed in exclude:
        for pattern in globs.expanded(typed.replace("\\", "/").removeprefix("./").rstrip("/")):
            if "/" not in pattern:
                patterns.append(f"{top}**/{pattern}")
            else:  # People write these from the collection's top, and from the project's root.
                patterns += [top + pattern.lstrip("/"), pattern]
    return patterns


def _documents_in_folder(
    folder: str, name: str, files: list[str], family: Family, layer: str
) -> dict[str, Place]:
    paths = {_inside(path, folder): path for path in files}
    documents = {}
    for inner in documents_among(paths, family):
        without_extension = posixpath.join(posixpath.dirname(inner), stem_of(inner))
        documents[paths[inner]] = _place(layer, f"{name}/{without_extension}")
    return documents


def _notes_of_project(folder: str, name: str, files: list[str]) -> dict[str, Place]:
    """Return the long-term notes of another `.pensieve/`.

    What it has in short-term is its own affair.
    """
    documents = {}
    for path in files:
        place = place_of(_inside(path, folder))
        if place and not place.short_term:
            documents[path] = _place(place.layer, f"{name}/{place.key.partition('/')[2]}")
    return documents


def _place(layer: str, rest_of_key: str) -> Place:
    key = standard_key(f"{SCHEMA.layers[layer].folder}/{rest_of_key}")
    return Place(key, layer, short_term=False)


def _is_within(path: str, folder: str) -> bool:
    return folder == "." or f"{path}/".startswith(f"{folder}/")


def _inside(path: str, folder: str) -> str:
    """Return `path` from `folder`, which holds or is it."""
    return path if folder == "." else path[len(folder) + 1 :] or "."


def recognise(tree: Tree, path: str, files: Sequence[str]) -> Family:
    """Return the family of `path`, which holds or is `files`."""
    if family := families.family_by_path(path):
        return family
    if _has_our_layout(path, files):
        return families.PENSIEVE
    if _holds_skills(path, files):
        return families.SKILLS
    markdown = [file for file in files if file.lower().endswith(EXTENSIONS)]
    # `docs` does not become a decision log by holding `docs/adr`.
    elsewhere = set(filter(families.family_by_path, set(map(posixpath.dirname, markdown))))
    own = [file for file in markdown if posixpath.dirname(file) not in elsewhere]
    pages = documents_among(own, families.PLAIN) or markdown
    if _most([_is_named_adr(page) for page in pages]):
        return families.RECORDS
    if _is_at_or_above(tree, path, "dendron.yml") or f"{path}/root.schema.yml" in files:
        return families.DENDRON
    if _is_at_or_above(tree, path, ".obsidian"):
        return families.VAULT

    sample = _sample(tree, pages)
    are_numbered = _most([record_number(posixpath.basename(page)) is not None for page in pages])
    has_statuses = _most([bool(_STATUS.search(text)) for text in sample])
    has_decisions = _most([bool(_DECISION.search(text)) for text in sample])
    if are_numbered + has_statuses + has_decisions >= 2:  # Other documents have any one of these.
        return families.RECORDS
    linking = sum(_has_wikilink(text) for text in sample if "[[" in text)
    if linking > len(sample) * _VAULT_SHARE:
        return families.VAULT
    return families.PLAIN


def _is_at_or_above(tree: Tree, path: str, name: str) -> bool:
    folders = (PurePosixPath(path), *PurePosixPath(path).parents)
    return any(tree.locate(str(folder / name)) for folder in folders)


def _has_wikilink(text: str) -> bool:
    from pensieve_docs.corpus import links

    found = filter(links.is_wikilink, links.find(text))
    return any(_NAME.match(match["wiki"]) and not links.is_macro(match) for match in found)


def _has_our_layout(path: str, files: Sequence[str]) -> bool:
    """Return whether `path` is itself a folder of notes. Only ours has `maxims/`."""
    return any(file.startswith(f"{path}/maxims/") for file in files)


def _holds_skills(path: str, files: Sequence[str]) -> bool:
    """Return whether `path` is a skill, or a `skills` folder with one."""
    if f"{path}/{families.SKILL_FILE}" in files:
        return True
    has_one = any(file.endswith(f"/{families.SKILL_FILE}") for file in files)
    return has_one and posixpath.basename(path) == "skills"


def _is_named_adr(path: str) -> bool:
    name = posixpath.basename(path).lower()
    return "adr" in name and record_number(name) is not None


def _most(answers: list[bool]) -> bool:
    return sum(answers) > len(answers) / 2


def _sample(tree: Tree, pages: Sequence[str]) -> list[str]:
    """Return the text, less its code, of some pages from all over the folder."""
    step = ceil(len(pages) / _SAMPLE_SIZE) or 1
    texts = []
    for path in pages[::step]:
        with suppress(UnreadableError):
            text = utf8.text_of(tree.read(path) or b"")
            texts.append(_CODE.sub("", text))
    return texts
