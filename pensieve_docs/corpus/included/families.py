"""The kinds of folder that we understand. To add one, add a row to `FAMILIES`."""

from typing import Literal, NamedTuple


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


RECORDS = Family(
    "adr",
    (
        "adr", "adrs", "madr", "decisions", "decision-records", "decision-log",
        "architecture-decisions", "architecture-decision-records", "决策", "决策记录", "架构决策",
    ),
    layer="decision",
    status_in="header",
)  # fmt: skip
PENSIEVE = Family("pensieve", (".pensieve",))
VAULT = Family("obsidian", status_in="frontmatter", dialect="obsidian")
PLAIN = Family("markdown", status_in="header")
INSTRUCTIONS = Family(
    "instructions",
    ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", ".github/copilot-instructions.md"),
    publish=False,
    dated=False,
)

FAMILIES = (
    PENSIEVE,
    Family("serena", (".serena/memories",), publish=False, dialect="serena"),
    Family("cline", ("memory-bank", "cline-docs"), publish=False),
    Family("solutions", ("docs/solutions",), status_in="frontmatter"),
    Family(
        "cursor-rules",
        (".cursor/rules",),
        publish=False,
        dated=False,
        globs_field="globs",
    ),
    Family(
        "claude-rules",
        (".claude/rules",),
        publish=False,
        dated=False,
        globs_field="paths",
    ),
    Family(
        "copilot-instructions",
        (".github/instructions",),
        publish=False,
        dated=False,
        globs_field="applyTo",
    ),
    INSTRUCTIONS,
    RECORDS,
    VAULT,
    PLAIN,
)


_FAMILY_OF_ENDING = {ending: family for family in FAMILIES for ending in family.usual_paths}


def family_at(path: str) -> Family | None:
    """The family that is usually kept at exactly this path, in any project's folder."""
    *_, parent, name = f"/{path}".split("/")
    for ending in (name, f"{parent}/{name}"):
        # A file's name must match exactly: docs/agents.md is a page about agents.
        loose = ending.lower().replace("_", "-").replace(" ", "-")
        if family := _FAMILY_OF_ENDING.get(ending) or _FAMILY_OF_ENDING.get(loose):
            return family
    return None


def family_by_path(path: str) -> Family | None:
    """The family that is usually kept at `path`, or in a folder above it. The nearest wins."""
    while path:
        if family := family_at(path):
            return family
        path = path.rpartition("/")[0]
    return None


def is_private(path: str) -> bool:
    """Whether the file is an agent's memory or rule, by its name or by any folder above it."""
    if path.lower().endswith(".mdc"):  # Only Cursor's rules end so.
        return True
    while path:
        if (family := family_at(path)) and not family.publish:
            return True
        path = path.rpartition("/")[0]
    return False
