"""The kinds of folder that we understand, and what a file's name says in each.

To add a kind, add a row to `FAMILIES`.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from pensieve_docs.text import lazy_re

EXTENSIONS = (".md", ".markdown", ".mdc", ".mdx")

# `0007-kafka`, `ADR-7` or `20240219-kafka`. Chapters, as in `01-intro`, have fewer digits.
_RECORD_NUMBER = lazy_re.compile(
    r"(?:.*\badr[-_ ]?(?:[a-z]+-)?(\d+)|(?!\d{4}[-_]\d\d[-_]\d\d)(\d{3,}))(?:[-_ .]|$)", re.I
)
# The same with what tells a record from its siblings, as in `ADR-040a`, `0040.1` or `040-b-cache`.
_NUMBER_AND_PART = lazy_re.compile(
    r"(?:.*\badr[-_ ]?(?:[a-z]+-)?|(?!\d{4}[-_]\d\d[-_]\d\d)(?=\d{3}))(\d+)"
    r"(?:(\.\d{1,2}|[a-z]{1,3}\d?)|-([a-z]))?(?:[-_ .]|$)"
)
_INDEX = lazy_re.compile(
    r"(?:_?index|readme(?:[._-][a-z_-]{2,7})?|current|toc|目录|索引)\.mdx?", re.I
)
_OUR_CURSOR_RULE, _OUR_SKILL = "pensieve.mdc", "pensieve/"  # `agents install` writes them.
_TESTS_OF_A_SKILL = lazy_re.compile(r"(?:^|/)(?:evals|fixtures)/")
_TEMPLATE_WORDS = {"template", "模板", "模版"}
# Beside only these words, "template" names a blank form. In `use-go-template` it is a topic.
_FILLER = lazy_re.compile(
    r"\d*|x+|n+|[ymd]+|m?adr|rfc|decisions?|records?|notes?|bare|minimal|short|long|full|决策"
    r"|en|zh|cn"
)
# A form that has letters where a record has its number, such as `NNNN-title.md`.
_UNNUMBERED = lazy_re.compile(r"(?:adr[-_ ]?)?(?:n{3,}|x{3,}|yyyy-?mm-?dd)[-_ .]")


class Family(NamedTuple):
    name: str
    usual_paths: tuple[str, ...] = ()  # How its folder's or file's path ends.
    layer: str = "knowledge"
    publish: bool = True
    # Where the status of a document is written. In a journal, "Status:" is about the work.
    status_in: Literal["header", "frontmatter", "nowhere"] = "nowhere"
    dated: bool = True
    dialect: str = ""  # The name of Markdown syntax that only this family has.
    globs_field: str = ""  # Its value becomes `sources`.
    teaches: bool = False  # Each document is a lesson or a rule, whatever its name.

    @property
    def is_vault(self) -> bool:
        return self in (VAULT, DENDRON)


RECORDS = Family(
    "adr",
    (
        "adr", "adrs", "madr", "decisions", "decision-records", "decision-log",
        "architecture-decisions", "architecture-decision-records", "决策", "决策记录", "架构决策",
    ),
    layer="decision",
    status_in="header",
)  # fmt: skip
PENSIEVE = Family("pensieve", (".pensieve",), teaches=True)
VAULT = Family("obsidian", status_in="frontmatter", dialect="obsidian")
DENDRON = Family("dendron", status_in="frontmatter", dialect="dendron")
PLAIN = Family("markdown", status_in="header")
INSTRUCTIONS = Family(
    "instructions",
    (
        "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md",
        ".github/copilot-instructions.md", ".cursorrules", ".windsurfrules",
    ),
    publish=False,
    dated=False,
    teaches=True,
)  # fmt: skip
SKILL_FILE = "SKILL.md"
_WITH_SKILLS = (
    "agents", "claude", "cline", "codex", "cursor", "gemini", "github", "kiro", "opencode",
    "rulesync", "windsurf",
)  # fmt: skip
SKILLS = Family(
    "skills",
    (SKILL_FILE, *(f".{agent}/skills" for agent in _WITH_SKILLS)),
    publish=False,
    dated=False,
)


def _rules(name: str, folder: str, globs_field: str) -> Family:
    return Family(
        name, (folder,), publish=False, dated=False, globs_field=globs_field, teaches=True
    )


FAMILIES = (
    PENSIEVE,
    Family("serena", (".serena/memories",), publish=False, dialect="serena"),
    Family("cline", ("memory-bank", "cline-docs"), publish=False),
    Family("solutions", ("docs/solutions",), status_in="frontmatter", teaches=True),
    _rules("cursor-rules", ".cursor/rules", "globs"),
    _rules("claude-rules", ".claude/rules", "paths"),
    _rules("copilot-instructions", ".github/instructions", "applyTo"),
    _rules("cline-rules", ".clinerules", "paths"),
    _rules("windsurf-rules", ".windsurf/rules", "globs"),
    _rules("kiro-steering", ".kiro/steering", "fileMatchPattern"),
    _rules("ruler", ".ruler", "globs"),
    _rules("rulesync", ".rulesync/rules", "globs"),
    SKILLS,
    INSTRUCTIONS,
    RECORDS,
    VAULT,
    DENDRON,
    PLAIN,
)


_FAMILY_OF_ENDING = {ending: family for family in FAMILIES for ending in family.usual_paths}


def family_at(path: str) -> Family | None:
    """Return the family that is usually kept at exactly this path, in any project's folder."""
    *_, parent, name = f"/{path}".split("/")
    for ending in (name, f"{parent}/{name}"):
        # A file's name must match exactly: docs/agents.md is a page about agents.
        loose = ending.lower().replace("_", "-").replace(" ", "-")
        if family := _FAMILY_OF_ENDING.get(ending) or _FAMILY_OF_ENDING.get(loose):
            return family
    return None


def family_by_path(path: str) -> Family | None:
    """Return the family that is usually kept at `path`, or in a folder above it.

    The nearest wins.
    """
    while path:
        if family := family_at(path):
            return family
        path = path.rpartition("/")[0]
    return None


def globs_field(path: str) -> str:
    """Return the field in which the document at `path` names the files that it governs, if any."""
    if "/.archgate/" in f"/{path}":
        return "files"
    family = family_by_path(path)
    return family.globs_field if family else ""


def is_private(path: str) -> bool:
    """Return whether the file is an agent's memory or rule, by its name or a folder above it."""
    if path.lower().endswith(".mdc"):  # Only Cursor's rules end so.
        return True
    while path:
        if (family := family_at(path)) and not family.publish:
            return True
        path = path.rpartition("/")[0]
    return False


def stem_of(path: str) -> str:
    name = posixpath.basename(path)
    return name.rpartition(".")[0] if name.lower().endswith(EXTENSIONS) else name


def record_number(name: str) -> int | None:
    match = _RECORD_NUMBER.match(name)
    return int(match[1] or match[2]) if match else None


def record_ids(name: str) -> list[str]:
    """Return what other records may call the one with this file name, such as `40` or `40a`."""
    match = _NUMBER_AND_PART.match(name.lower())
    if not match:
        return []
    number, part, letter = str(int(match[1])), match[2] or "", match[3]
    # A lone letter may as well be the first word of the title.
    return [number, number + letter] if letter else [number + part]


def documents_among(inner_paths: Iterable[str], family: Family) -> list[str]:
    """Return a collection's inner paths, less attachments, templates and indexes."""
    pages = []
    for path in inner_paths:
        if _is_markdown(path, family) and not _is_template(path, family):
            pages.append(path)
    if family.is_vault:
        return pages  # Its README or index is its home page, and other pages link to it.

    pages_below: Counter[str] = Counter()
    for path in pages:
        while path:
            path = path.rpartition("/")[0]
            pages_below[path] += 1
    documents = []
    for path in pages:
        folder, _, name = path.rpartition("/")
        # With nothing to list, as in `0007-kafka/README.md`, such a page is the document itself.
        if not _INDEX.fullmatch(name) or pages_below[folder] == 1:
            documents.append(path)
    return documents


def _is_markdown(path: str, family: Family) -> bool:
    if path == _OUR_CURSOR_RULE or (family is SKILLS and path.startswith(_OUR_SKILL)):
        return False
    if family is SKILLS and _TESTS_OF_A_SKILL.search(path) and not path.endswith(SKILL_FILE):
        return False
    if path.lower().endswith(EXTENSIONS):
        return True
    name = posixpath.basename(path)
    return family is RECORDS and "." not in name and record_number(name) is not None


def _is_template(path: str, family: Family) -> bool:
    path = path.lower()
    if family is RECORDS and _UNNUMBERED.match(posixpath.basename(path)):
        return True
    if not any(word in path for word in _TEMPLATE_WORDS):
        return False
    *folders, name = path.split("/")
    for folder in folders:
        # Vaults number their folders, as in `99 - Templates`.
        if folder.strip("_-. 0123456789").removesuffix("s") in _TEMPLATE_WORDS:
            return True
    if family.is_vault:
        return False  # Obsidian keeps templates in a folder. A page of that name is about them.
    words = re.split(r"[-_. ]+|(?=模[板版])", stem_of(name))
    if words[-1] in _TEMPLATE_WORDS and record_number(name) == 0:
        return True
    others = [word for word in words if word not in _TEMPLATE_WORDS]
    return len(others) < len(words) and all(map(_FILLER.fullmatch, others))
